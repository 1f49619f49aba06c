//! Optimizations of the code of one work-item.

pub mod canonical;
pub mod cells;
pub mod copy;
pub mod dead_stores;
pub mod flatten;
pub mod forward;
pub mod hoist;
pub mod inline;
pub mod objects;
pub mod parameters;
pub mod promote;
pub mod resolve;
pub mod retype;
pub mod rotate;
pub mod simplify;
pub mod unroll;

pub use canonical::canonicalize;
pub use promote::promote;
pub use simplify::simplify;
