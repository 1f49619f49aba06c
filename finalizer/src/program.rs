//! A program's way from modules to a code object.

use crate::front::{brig, common};
use crate::ir::Unit;
use crate::module::Language;
use crate::toolchain::Key;
use crate::translation::{Translator, log_path};
use crate::{Error, KernelFinalizer, Module, Options, Result, Translation, limits, outline, prune};
use gangway_code_object::{Allocation, ByteBuf, CodeObject, Debug, DefaultRounding, Metadata, Part, Profile, Variable};
use std::sync::Arc;

/// Modules that are finalized together. Cloning is cheap.
#[derive(Clone)]
pub struct Program {
    linked: brig::Linked,
    /// Empty unless that one is.
    opencl: common::Linked,
}

/// A program that has been checked, and whose kernels are not compiled yet.
pub struct Deferred {
    pub kernels: KernelFinalizer,
    /// Whether the cache knew nothing of it.
    pub is_new: bool,
}

impl Program {
    /// A program of the large machine model.
    pub fn new(profile: Profile, rounding: DefaultRounding) -> Program {
        Program { linked: brig::Linked::new(profile, rounding), opencl: common::Linked::default() }
    }

    /// The program of the modules that a code object carries.
    pub(crate) fn carried_by(code: &Metadata, rounding: DefaultRounding) -> Result<Program> {
        let mut program = Program::new(code.profile, rounding);
        for bytes in &code.modules {
            program.add_module(Module::parse(bytes.to_vec())?)?;
        }
        Ok(program)
    }

    /// Adds a module, or leaves the program as it was.
    pub fn add_module(&mut self, module: Module) -> Result<()> {
        match module.0 {
            Language::Brig(module) if self.opencl.modules.is_empty() => self.linked.add(module),
            Language::OpenCl(module) if self.linked.modules.is_empty() => self.opencl.add(module),
            _ => Err(Error::IncompatibleModule("a program holds either BRIG, or SPIR-V and LLVM IR".into())),
        }
    }

    /// Compiles every kernel now.
    pub fn finalize(&self, options: &Options) -> Result<CodeObject> {
        limits::within(options.time_limit, || {
            let key = self.key("whole", options);
            if let Some(object) = key.and_then(|key| key.read_object(options)) {
                object.metadata().kernels.iter().for_each(log_path);
                return Ok(object);
            }
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let (object, code) = self.run_passes(options, false)?.build(cores, options)?;
            if let Some(key) = key {
                key.write(object.metadata(), Some(code), options);
            }
            Ok(object)
        })
    }

    /// Whether the options ask for [`Program::defer`], and it is possible. Debuggers want all code from the start, and
    /// only BRIG has indirect functions, which any kernel may call.
    pub fn is_deferred(&self, options: &Options) -> bool {
        options.defers
            && options.debug == Debug::None
            && options.target.missing_feature().is_none()
            && !self.opencl.modules.is_empty()
    }

    /// Links the modules and reports what is wrong with them, but compiles no kernel.
    pub fn defer(&self, options: &Options) -> Result<Deferred> {
        limits::within(options.time_limit, || {
            let key = self.key("outline", options);
            if let Some(metadata) = key.and_then(|key| key.read_metadata(options)) {
                let kernels = KernelFinalizer::new(Arc::new(metadata), options.clone(), None);
                return Ok(Deferred { kernels, is_new: false });
            }
            let unit = self.lower(options)?;
            let metadata = Metadata { kernels: outline::kernels(&unit, options)?, ..self.metadata(&unit, options)? };
            options.find_compiler()?;
            if let Some(key) = key {
                key.write(&metadata, None, options);
            }
            let kernels = KernelFinalizer::new(Arc::new(metadata), options.clone(), Some(unit));
            Ok(Deferred { kernels, is_new: true })
        })
    }

    pub fn translate(&self, options: &Options) -> Result<Translation> {
        limits::within(options.time_limit, || self.run_passes(options, true))
    }

    pub(crate) fn lower(&self, options: &Options) -> Result<Unit> {
        let mut unit = match self.opencl.modules.is_empty() {
            true => brig::lower(&self.linked, options)?,
            false => common::lower(&self.opencl, options)?,
        };
        if options.check {
            crate::check::mark_unit(&mut unit);
        }
        Ok(unit)
    }

    fn run_passes(&self, options: &Options, explains: bool) -> Result<Translation> {
        let unit = self.lower(options)?;
        let mut translator = Translator::new(&unit, self.metadata(&unit, options)?, options, explains);
        if options.part != Part::Program {
            for number in 0..unit.kernels.len() {
                translator.add_kernel(number)?;
            }
            translator.add_indirect_functions()?;
        }
        Ok(translator.finish())
    }

    /// Names one kind of result for this program in the cache.
    fn key(&self, kind: &str, options: &Options) -> Option<Key> {
        let modes = format!("{kind} {:?} {:?}", self.linked.profile, self.linked.rounding);
        let start = Key::new(options)?.with(modes.as_bytes());
        Some(self.modules().fold(start, |key, module| key.with(&module)))
    }

    fn modules(&self) -> impl Iterator<Item = Vec<u8>> {
        let brig = self.linked.modules.iter().map(|module| module.bytes().to_vec());
        brig.chain(self.opencl.modules.iter().map(|module| module.bytes()))
    }

    /// All of the metadata but the kernels and functions.
    fn metadata(&self, unit: &Unit, options: &Options) -> Result<Metadata> {
        let mut modules = Vec::from_iter(self.modules());
        if modules.iter().all(|module| Module::is_llvm(module)) {
            modules = prune::prune(&modules);
        }
        let modules = Vec::from_iter(modules.into_iter().map(ByteBuf::from));
        let initializers = unit.variables.iter().filter_map(|variable| variable.definition.as_ref());
        limits::check_modules(modules.iter().chain(initializers).map(|bytes| bytes.len()).sum())?;
        let empty = empty_metadata(self.linked.profile, self.linked.rounding, options);
        Ok(Metadata { variables: variables(unit, options.part), modules, ..empty })
    }
}

/// Finalizes the modules that a code object carries, as it was made but for the default rounding. The settings
/// may add debugging and checks.
pub fn finalize_again(code: &Metadata, rounding: DefaultRounding) -> Result<CodeObject> {
    let wanted = Options::new("")?;
    let debug = wanted.debug.max(code.debug);
    let check = wanted.check || code.is_checked;
    Program::carried_by(code, rounding)?.finalize(&options_of(code, Options { debug, check, ..wanted }))
}

/// Metadata that records the options, and lists nothing.
pub fn empty_metadata(profile: Profile, rounding: DefaultRounding, options: &Options) -> Metadata {
    Metadata {
        architecture: std::env::consts::ARCH.into(),
        target: options.target,
        profile,
        rounding,
        kernels: Vec::new(),
        variables: Vec::new(),
        modules: Vec::new(),
        directives: options.directives.clone(),
        part: options.part,
        indirect_functions: Vec::new(),
        debug: options.debug,
        is_checked: options.check,
        has_probes: options.check,
        relaxes_math: options.relaxes_math,
        flushes: options.flushes,
        kernel_objects: Vec::new(),
    }
}

/// The options that a code object records, but for debugging and checks, and the rest from `others`.
pub fn options_of(code: &Metadata, others: Options) -> Options {
    let Metadata { target, part, relaxes_math, flushes, .. } = *code;
    Options { target, part, relaxes_math, flushes, directives: code.directives.clone(), ..others }
}

/// The variables of one part. Code reaches them by index, so the agent's part keeps them all in order. One inside a
/// kernel or function is no symbol that could be linked, and stays with its code.
pub fn variables(unit: &Unit, part: Part) -> Vec<Variable> {
    let mut variables = unit.variables.clone();
    let is_shared = |variable: &Variable| variable.visible && variable.allocation == Allocation::Program;
    match part {
        Part::Whole => {}
        Part::Program => variables.retain(|variable| is_shared(variable) && variable.definition.is_some()),
        Part::Agent => variables.iter_mut().filter(|it| is_shared(it)).for_each(|variable| variable.definition = None),
    }
    variables
}
