//! Optimizations of the code of one work-item.

pub mod canonical;
pub mod flatten;
pub mod inline;
pub mod objects;
pub mod promote;
pub mod resolve;
pub mod retype;
pub mod reuse;
pub mod simplify;
pub mod unroll;

pub use canonical::canonicalize;
pub use promote::promote;
pub use simplify::simplify;
