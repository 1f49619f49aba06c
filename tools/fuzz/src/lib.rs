//! Fuzz targets for all that Gangway reads. Each takes any bytes, and panics on a finding.

// These two have the C functions that the targets call.
extern crate gangway_opencl;
extern crate hsa_runtime64;

mod amdgpu;
mod code_object;
mod hsail;
mod module;
mod program_binary;

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// Returns whether the input was accepted. gcc only sees the C if it `compiles`, since that takes far longer.
    pub run: fn(input: &[u8], compiles: bool) -> bool,
    /// Good inputs, beside the project's modules.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 7] = [
    Target { name: "hsail", run: hsail::run, seeds: || vec![module::HSAIL.into()] },
    Target { name: "brig", run: module::brig, seeds: || vec![module::BRIG.clone()] },
    Target { name: "spirv", run: module::spirv, seeds: || vec![module::SPIRV.clone()] },
    Target { name: "llvm", run: module::llvm, seeds: module::llvm_seeds },
    Target { name: "amdgpu", run: amdgpu::run, seeds: amdgpu::seeds },
    Target { name: "code_object", run: code_object::run, seeds: code_object::seeds },
    Target { name: "program_binary", run: program_binary::run, seeds: program_binary::seeds },
];

impl Target {
    pub fn named(name: &str) -> Target {
        TARGETS.into_iter().find(|target| target.name == name).unwrap_or_else(|| panic!("{name} is no target"))
    }
}
