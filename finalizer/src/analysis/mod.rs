//! What is true of a function. Nothing here changes one.

pub mod affine;
pub mod alias;
pub mod alignment;
pub mod calls;
pub mod dataflow;
pub mod divergence;
pub mod induction;
pub mod interval;
pub mod loops;
pub mod provenance;
pub mod range;
pub mod shape;

pub use alignment::Alignments;
pub use calls::CallGraph;
pub use loops::{Loop, LoopData, Loops};
pub use shape::{Shape, Shapes, SlotData, Slots, Why};
