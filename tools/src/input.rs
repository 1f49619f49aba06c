//! The files that hold kernels: OpenCL C, whose name ends in `.cl`, and HSAIL text, BRIG or SPIR-V modules or a code
//! object, whose contents tell which. A code object may also be one of AMD's, alone or inside another file.

use crate::amdgpu::MachineCode;
use crate::failure::usage;
use crate::opencl::{self, Build};
use crate::{assembler, files, settings};
use anyhow::{Context, Result, bail};
use gangway_code_object::{CodeObject, DefaultRounding, Kernel, Profile};
use gangway_finalizer::opencl::Tools;
use gangway_finalizer::{Module, Options, Program};
use std::path::{Path, PathBuf};

const ELF_MAGIC: &[u8] = b"\x7fELF";
/// How the files start that `hipcc --genco` writes.
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// What the files of a command hold.
pub enum Contents {
    Own(Input),
    Amdgpu(MachineCode),
}

/// What can be finalized to a code object of ours.
pub enum Input {
    Modules(Program),
    Code(Box<CodeObject>),
}

impl Contents {
    pub fn read(paths: &[PathBuf], build: &Build) -> Result<Contents> {
        if build.needs_source() && !paths.iter().any(|path| opencl::is_source(path)) {
            return Err(usage!("-D, -I and --build-options are for OpenCL C, and no file's name ends in .cl"));
        }
        let mut modules = Vec::new();
        for path in paths {
            let bytes = files::read(path)?;
            let name = path.display().to_string();
            if !bytes.starts_with(ELF_MAGIC) && !bytes.starts_with(BUNDLE_MAGIC) {
                modules.push((name, module(bytes, path, build)?));
            } else if paths.len() == 1 {
                return Contents::of_binary(bytes).context(name);
            } else {
                return Err(usage!("{name} is a code object, which cannot be linked with other files"));
            }
        }
        let profile = modules.first().map_or(Profile::Full, |(_, module)| module.profile());
        let mut roundings = modules.iter().map(|(_, module)| module.rounding());
        let rounding = roundings.find(|&mode| mode != DefaultRounding::Default).unwrap_or(DefaultRounding::Default);
        let mut program = Program::new(profile, rounding);
        modules.into_iter().try_for_each(|(name, module)| program.add_module(module).context(name))?;
        Ok(Contents::Own(Input::Modules(program)))
    }

    fn of_binary(bytes: Vec<u8>) -> Result<Contents> {
        match MachineCode::find(&bytes)? {
            Some(code) => Ok(Contents::Amdgpu(code)),
            None => Ok(Contents::Own(Input::Code(CodeObject::parse(bytes)?.into()))),
        }
    }
}

impl Input {
    pub fn read(paths: &[PathBuf], build: &Build) -> Result<Input> {
        match Contents::read(paths, build)? {
            Contents::Own(input) => Ok(input),
            Contents::Amdgpu(_) => {
                Err(usage!("AMD's kernels need their program: run it with gangway exec --as-amdgpu"))
            }
        }
    }

    /// The program, and how to finalize it: as a code object was made, but for what the flags say.
    pub fn program(self, flags: &settings::Code, words: &str) -> Result<(Program, Options)> {
        let options = settings::options(words)?;
        let (program, options) = match self {
            Input::Modules(program) => (program, options),
            Input::Code(code) => {
                let code = code.metadata();
                let mut program = Program::new(code.profile, code.rounding);
                code.modules.iter().try_for_each(|bytes| program.add_module(Module::parse(bytes.to_vec())?))?;
                let target = code.target;
                let directives = code.directives.clone();
                let part = code.part;
                let debug = options.debug.max(code.debug);
                let check = options.check || code.is_checked;
                let relaxes_math = code.relaxes_math;
                let flushes = code.flushes;
                (program, Options { target, directives, part, debug, check, relaxes_math, flushes, ..options })
            }
        };
        Ok((program, flags.apply(options)))
    }
}

fn module(bytes: Vec<u8>, path: &Path, build: &Build) -> Result<Module> {
    let name = path.display().to_string();
    if opencl::is_source(path) {
        let tools = Tools::for_llvm().context(name.clone())?;
        return Module::parse(build.compile(&bytes, path, &tools)?).context(name);
    }
    let is_binary = bytes.starts_with(b"HSA BRIG") || opencl::is_spirv(&bytes);
    if is_binary || path.extension().is_some_and(|extension| extension == "brig" || extension == "spv") {
        return Module::parse(bytes).context(name);
    }
    let text = assembler::normalize(&bytes);
    if text.contains('\0') {
        bail!("{name} is not HSAIL text, a BRIG or SPIR-V module or a code object");
    }
    Module::parse(assembler::assemble(&text, path)?).context(name)
}

/// The kernel of this name, or with no name the only one. The `&` is optional, and so is a module's name.
pub fn choose<'a>(kernels: &'a [Kernel], name: Option<&str>) -> Result<&'a Kernel> {
    let kernels = Vec::from_iter(kernels.iter().filter(|kernel| !kernel.is_constructor));
    let bare = |name: &str| name.replace('&', "");
    let having = |spell: fn(&Kernel) -> String| -> Vec<_> {
        kernels.iter().copied().filter(|kernel| name.is_none_or(|name| bare(name) == bare(&spell(kernel)))).collect()
    };
    let mut found = having(|kernel| kernel.symbol.to_string());
    if found.is_empty() {
        found = having(|kernel| kernel.symbol.name.clone());
    }
    let known = kernels.iter().map(|kernel| bare(&kernel.symbol.to_string())).collect::<Vec<_>>().join(", ");
    match (&found[..], name) {
        ([kernel], _) => Ok(kernel),
        _ if kernels.is_empty() => bail!("the program defines no kernel"),
        ([], Some(name)) => Err(usage!("no kernel is named {name}; the program has: {known}")),
        _ => Err(usage!("choose one kernel with --kernel; the program has: {known}")),
    }
}
