//! BRIG, SPIR-V and LLVM IR, through to the C. A byte that the readers ignore picks the options.

use gangway_code_object::{DefaultRounding, Target};
use gangway_finalizer::opencl::{self, Tools};
use gangway_finalizer::{Debug, Module, Options, Program, Result};
use std::sync::LazyLock;

pub const HSAIL: &str = include_str!("../../kernels/mandelbrot.hsail");

pub static BRIG: LazyLock<Vec<u8>> = LazyLock::new(|| gangway_assembler::assemble(HSAIL).unwrap());

pub static SPIRV: LazyLock<Vec<u8>> = LazyLock::new(|| compile(&Tools::for_spirv().unwrap()));

const SOURCE: &[u8] = b"typedef struct { char c; float2 v; } Pair; constant int table[3] = {1, 2, 3};
    kernel void first(global int *out, local int *shared, Pair pair) {
        shared[get_local_id(0)] = table[pair.c]; barrier(CLK_LOCAL_MEM_FENCE); *out = *shared; }
    kernel void second(read_only image2d_t image, sampler_t sampler, global float4 *out, constant int2 *at) {
        *out = read_imagef(image, sampler, *at); }";

fn compile(tools: &Tools) -> Vec<u8> {
    let source = opencl::Source { text: SOURCE, path: None, headers: &[], options: b"" };
    opencl::compile(&source, tools, &DEFAULTS).unwrap().module
}

/// One from each clang.
pub fn llvm_seeds() -> Vec<Vec<u8>> {
    Tools::all_for_llvm().unwrap().iter().map(compile).collect()
}

/// The targets spoil `GANGWAY_CC`, so that a finalization through the API ends with the C.
pub static DEFAULTS: LazyLock<Options> =
    LazyLock::new(|| Options { compiler: "gcc".into(), cache: None, ..Options::new("").unwrap() });

pub fn brig(input: &[u8], compiles: bool) -> bool {
    // The first byte of the header's hash.
    !Module::is_spirv(input) && !Module::is_llvm(input) && run(input, 24, compiles)
}

pub fn spirv(input: &[u8], compiles: bool) -> bool {
    // The low byte of the generator's number.
    Module::is_spirv(input) && run(input, 8, compiles)
}

pub fn llvm(input: &[u8], compiles: bool) -> bool {
    // The first letter of the module's name, in a comment.
    Module::is_llvm(input) && run(input, 14, compiles)
}

pub fn program(input: &[u8]) -> Result<Program> {
    let module = Module::parse(input.to_vec())?;
    let rounding = Some(module.rounding()).filter(|&it| it != DefaultRounding::Default);
    let mut program = Program::new(module.profile(), rounding.unwrap_or(DefaultRounding::Near));
    program.add_module(module).map(|()| program)
}

/// The options that a byte of an input stands for.
pub fn options(choice: u8) -> Options {
    let choice = usize::from(choice);
    Options {
        target: Target::ALL[choice % Target::ALL.len()],
        vectorize: choice >> 5 != 1,
        check: choice >> 5 == 2,
        debug: [Debug::None, Debug::Lines, Debug::Full][(choice >> 5).saturating_sub(5)],
        relaxes_math: choice & 16 != 0,
        ..DEFAULTS.clone()
    }
}

fn run(input: &[u8], choice: usize, compiles: bool) -> bool {
    let options = options(input.get(choice).copied().unwrap_or(0));
    let Some(program) = accepted(program(input)) else { return false };
    let is_translated = accepted(program.translate(&options)).is_some();
    if is_translated && compiles {
        program.finalize(&options).unwrap();
    }
    is_translated
}

/// A refusal is fine, unless the finalizer blames itself.
pub fn accepted<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert!(!error.to_string().contains(": internal error"), "{error}")).ok()
}
