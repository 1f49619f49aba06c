//! Replaces what a back end cannot print with what it can: addresses, images, formulas and forms of access.

pub mod address;
pub mod frame;
pub mod images;
pub mod math;
pub mod pairs;
pub mod poll;
