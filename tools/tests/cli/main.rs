//! Drives the `gangway` command as a user does.

mod amdgpu;
mod assemble;
mod checks;
mod clients;
mod compile;
mod demo;
mod documents;
mod exec;
mod findings;
mod habits;
mod install;
mod machine;
mod numpy;
mod opencl;
mod refusals;
mod run;
mod sandbox;
mod starpu;
mod wheel;
