//! OpenCL's built-in functions.

pub mod work_item;
