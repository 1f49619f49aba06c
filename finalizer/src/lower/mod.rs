//! Replaces what a back end cannot print with what it can: objects with offsets, images and mathematical functions with
//! code, and each access with the form that reaches its addresses best.

pub mod address;
pub mod broadcasts;
pub mod choices;
pub mod collect;
pub mod division;
pub mod forms;
pub mod frame;
pub mod halves;
pub mod images;
pub mod lanes;
pub mod laps;
pub mod math;
pub mod meetings;
pub mod one_lane;
pub mod poll;
pub mod records;
pub mod spacing;
