//! Back ends, which print what the pipeline has planned.

pub mod c;
