//! Finalizes a program's kernels apart from each other: when each is first needed, or again for one kind of dispatch.
//!
//! The code objects that this makes hold kernels alone. They use the variables of the program's own metadata.

use crate::front::amdgpu;
use crate::ir::Unit;
use crate::toolchain::Key;
use crate::translation::{Translator, log_path};
use crate::{Error, Options, Program, Result, Translation, fallback, limits, program};
use gangway_code_object::amdgpu::Object;
use gangway_code_object::{CodeObject, DefaultRounding, Metadata, Path, Profile, Variant};
use gangway_host::sync::lock_briefly;
use std::sync::{Arc, Mutex};

pub struct KernelFinalizer {
    program: Arc<Metadata>,
    options: Options,
    key: Memo<Option<Key>>,
    unit: Memo<Arc<Unit>>,
    /// Set if the program is one of AMD's code objects, and so carries no modules.
    machine_code: Option<Arc<Object>>,
}

impl KernelFinalizer {
    /// `unit` is what the program's modules are lowered to, if the caller has that.
    pub(crate) fn new(program: Arc<Metadata>, mut options: Options, unit: Option<Unit>) -> KernelFinalizer {
        // The host program may change its working folder before a kernel is compiled.
        options.cache = options.cache.and_then(|folder| std::path::absolute(folder).ok());
        let unit = Memo(Mutex::new(unit.map(Arc::new)));
        KernelFinalizer { program, options, key: Memo(Mutex::new(None)), unit, machine_code: None }
    }

    /// For one of AMD's code objects. Its [program](KernelFinalizer::program) has the kernels in the same order, and no
    /// variables. This reads no instruction yet.
    pub fn for_machine_code(object: Arc<Object>, options: Options) -> KernelFinalizer {
        let kernels = object.kernels.iter().enumerate().map(|(number, kernel)| amdgpu::signature(kernel, number));
        let empty = program::empty_metadata(Profile::Base, DefaultRounding::Default, &options);
        let program = Arc::new(Metadata { kernels: kernels.collect(), ..empty });
        KernelFinalizer { machine_code: Some(object), ..KernelFinalizer::new(program, options, None) }
    }

    /// For the variants of a program that is finalized. This reads the settings, and does no other work yet.
    pub fn for_variants(program: Arc<Metadata>) -> Result<KernelFinalizer> {
        let vectorize = program.kernels.iter().any(|kernel| kernel.path == Path::Gangs || kernel.is_fallback);
        let own = Options { vectorize, debug: program.debug, check: program.is_checked, ..Options::new("")? };
        let options = program::options_of(&program, own);
        Ok(KernelFinalizer::new(program, options, None))
    }

    pub fn program(&self) -> &Arc<Metadata> {
        &self.program
    }

    /// A code object with that kernel among its own, if the cache has one.
    pub fn cached(&self, wanted: &Variant) -> Option<CodeObject> {
        let object = self.key(wanted)?.read_object(&self.options)?;
        let symbol = &self.program.kernels.get(wanted.kernel)?.symbol;
        log_path(object.metadata().kernels.iter().find(|kernel| kernel.symbol == *symbol)?);
        Some(object)
    }

    /// One code object with all that is wanted, made on up to this many cores. The cache finds it by each of them.
    pub fn finalize(&self, wanted: &[Variant], cores: usize) -> Result<CodeObject> {
        limits::within(self.options.time_limit, || {
            self.options.find_compiler()?;
            let variant = match wanted {
                [only] if !only.is_plain() => Some(only.clone()),
                _ if wanted.iter().all(Variant::is_plain) => None,
                _ => return Err(Error::Failed("a variant has to be finalized alone".into())),
            };
            let options = Options { variant, ..self.options.clone() };
            let kernels = Vec::from_iter(wanted.iter().map(|variant| variant.kernel));
            let (object, code) = self.run_passes(&kernels, &options, false)?.build(cores, &options)?;
            for key in wanted.iter().filter_map(|variant| self.key(variant)) {
                key.write(object.metadata(), Some(code), &options);
            }
            Ok(object)
        })
    }

    /// The kernels with these numbers, as far as they get without a compiler. Machine code is translated for the
    /// work-groups that the first of them is likely to get.
    pub fn translate(&self, kernels: &[usize]) -> Result<Translation> {
        let variant = kernels.first().and_then(|&kernel| self.usual_variant(kernel));
        let options = Options { variant, ..self.options.clone() };
        limits::within(options.time_limit, || self.run_passes(kernels, &options, true))
    }

    /// For machine code, what a kernel's first dispatch is likely to ask for.
    pub fn usual_variant(&self, kernel: usize) -> Option<Variant> {
        let size = amdgpu::usual_group_size(self.machine_code.as_ref()?.kernels.get(kernel)?);
        Some(Variant { whole_groups: Some(size), ..Variant::plain(kernel) })
    }

    fn run_passes(&self, kernels: &[usize], options: &Options, explains: bool) -> Result<Translation> {
        let (unit, numbers) = match &self.machine_code {
            Some(object) => (Arc::new(amdgpu::lower(object, kernels, options)?), Vec::from_iter(0..kernels.len())),
            None => (self.unit()?, kernels.to_vec()),
        };
        let mut translator = Translator::new(&unit, self.empty_metadata(), options, explains);
        for number in numbers {
            translator.add_kernel(number)?;
        }
        Ok(translator.finish())
    }

    /// Whether a binary should have fallback code, and not wait this long for the real code of its remaining kernels.
    pub fn prefers_fallback(&self, remaining_milliseconds: u64) -> bool {
        fallback::is_wanted(&self.program, remaining_milliseconds, &self.options)
    }

    /// Fallback code for all kernels.
    pub fn fallback(&self) -> Result<CodeObject> {
        let options = &self.options;
        let key = self.program_key().map(|key| key.with(b"fallback"));
        if let Some(object) = key.and_then(|key| key.read_object(options)) {
            return Ok(object);
        }
        limits::within(options.time_limit, || {
            let translation = fallback::translate(&*self.unit()?, self.empty_metadata(), options)?;
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let (object, code) = translation.build(cores, options)?;
            if let Some(key) = key {
                key.write(object.metadata(), Some(code), options);
            }
            Ok(object)
        })
    }

    fn empty_metadata(&self) -> Metadata {
        program::empty_metadata(self.program.profile, self.program.rounding, &self.options)
    }

    fn key(&self, wanted: &Variant) -> Option<Key> {
        Some(self.program_key()?.with_variant(wanted))
    }

    fn program_key(&self) -> Option<Key> {
        self.key.get().unwrap_or_else(|| {
            let key = Key::new(&self.options).and_then(|key| match &self.machine_code {
                Some(object) => Some(key.with(object.bytes())),
                None => key.with_program(&self.program),
            });
            self.key.set(key)
        })
    }

    fn unit(&self) -> Result<Arc<Unit>> {
        if let Some(unit) = self.unit.get() {
            return Ok(unit);
        }
        let unit = Program::carried_by(&self.program, self.program.rounding)?.lower(&self.options)?;
        // Another release may have made the program, and have laid it out otherwise.
        let has_same_kernels =
            unit.kernels.iter().map(|it| &it.symbol).eq(self.program.kernels.iter().map(|it| &it.symbol));
        if !has_same_kernels || program::variables(&unit, self.program.part) != self.program.variables {
            return Err(Error::Failed("its kernels or variables have changed".into()));
        }
        Ok(self.unit.set(Arc::new(unit)))
    }
}

/// A value that is made on first use. No thread waits for another to make it, since a forked child would wait for ever.
struct Memo<T>(Mutex<Option<T>>);

impl<T: Clone> Memo<T> {
    fn get(&self) -> Option<T> {
        lock_briefly(&self.0).clone()
    }

    /// The first value stays, and is returned.
    fn set(&self, value: T) -> T {
        lock_briefly(&self.0).get_or_insert(value).clone()
    }
}
