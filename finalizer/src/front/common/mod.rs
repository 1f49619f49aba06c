//! What the front ends for SPIR-V and for LLVM IR have in common, so that their modules link with each other.
//!
//! Both describe OpenCL programs. Each gives its modules the [`Module`] trait, and `lowering` walks from the kernels to
//! all that they reach. A value is a list of scalars, and a [`Body`] builds the IR for memory, pointers and calls.

mod arithmetic;
mod atomics;
mod body;
mod calls;
mod checks;
mod control;
mod convert;
mod copy;
mod integer;
mod link;
mod lowering;
mod memory;
mod pointers;
mod repack;
mod scalar;
mod signature;
mod variables;
mod wide;

pub use arithmetic::{FloatComparison, classify_float, compare_floats, dot, pick};
pub use body::Body;
pub use calls::{Passing, Signature};
pub use control::{Conditional, CountedLoop, switch};
pub use convert::{Conversion, clamp_to, convert_float};
pub use copy::Extent;
pub use integer::{Comparison, Integer, IntegerOp};
pub use link::{Id, Linkage, Linked, Module, Symbol};
pub use lowering::lower;
pub use memory::Pointer;
pub use pointers::{from_stored, null, to_stored};
pub use repack::{repack, repack_evenly};
pub use scalar::{Cells, MAX_PARTS, Parts, Row, Scalar, one};
pub use signature::{KernelSignature, Parameter};
pub use variables::{Image, VariableData};
