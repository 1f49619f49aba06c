//! What is particular to SPIR-V. The tests of `opencl_c` go through its front end too.

mod assembly;
mod damaged;
