//! The finalizer extension: programs, and their way to code objects.

use crate::argument::{Out, Value, checked, require};
use crate::boundary::Reported;
use crate::callback::Visitor;
use crate::enums::{MachineModel, ToC};
use crate::handles::Isa;
use crate::writer::{self, Writer};
use crate::{code, entry_point, untrusted};
use gangway_code_object::{CodeObject, ControlDirectives, DefaultRounding, Metadata, Part, Profile};
use gangway_finalizer::{self as finalizer, Module, Options};
use gangway_host::sync::lock_briefly;
use gangway_runtime::trace::{Span, Track, json};
use gangway_runtime::{Error, HeldCode, Object, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex};

const TABLE: hsa_ext_finalizer_1_pfn_t = hsa_ext_finalizer_1_pfn_t {
    hsa_ext_program_create: Some(hsa_ext_program_create),
    hsa_ext_program_destroy: Some(hsa_ext_program_destroy),
    hsa_ext_program_add_module: Some(hsa_ext_program_add_module),
    hsa_ext_program_iterate_modules: Some(hsa_ext_program_iterate_modules),
    hsa_ext_program_get_info: Some(hsa_ext_program_get_info),
    hsa_ext_program_finalize: Some(hsa_ext_program_finalize),
    hsa_ext_code_object_writer_create_from_file: Some(writer::hsa_ext_code_object_writer_create_from_file),
    hsa_ext_code_object_writer_create_from_memory: Some(writer::hsa_ext_code_object_writer_create_from_memory),
    hsa_ext_code_object_writer_destroy: Some(writer::hsa_ext_code_object_writer_destroy),
    hsa_ext_program_code_object_finalize: Some(hsa_ext_program_code_object_finalize),
    hsa_ext_agent_code_object_finalize: Some(hsa_ext_agent_code_object_finalize),
};

/// The table of version 1.0 is the start of that of 1.1.
pub fn write_table(to: Value, length: usize, minor: u16) -> Result<()> {
    to.set_prefix(TABLE, if minor == 0 { length.min(size_of::<hsa_ext_finalizer_1_00_pfn_t>()) } else { length })
}

pub(crate) struct Program {
    model: MachineModel,
    profile: Profile,
    rounding: DefaultRounding,
    contents: Mutex<Contents>,
}

struct Contents {
    linked: finalizer::Program,
    sources: Vec<Source>,
}

/// Where a module came from. The hash tells it from a later module in the same buffer.
#[derive(PartialEq, Eq)]
pub(crate) struct Source {
    address: usize,
    hash: u64,
}

impl Object for Program {
    const INVALID: Error = Error::INVALID_PROGRAM;
    const KIND: &str = "programs";
}

impl Program {
    /// Only a module with a source is one of those that an iteration visits.
    pub fn add(&self, module: Module, source: Option<Source>) -> Result<(), Reported> {
        if self.model == MachineModel::Small {
            return Err(finalizer::Error::IncompatibleModule("only the large machine model is supported".into()).into());
        }
        let mut contents = lock_briefly(&self.contents);
        if source.as_ref().is_some_and(|source| contents.sources.contains(source)) {
            return Err(Error::MODULE_ALREADY_INCLUDED.into());
        }
        contents.linked.add_module(module)?;
        contents.sources.extend(source);
        Ok(())
    }

    /// Compiles every kernel of one part now.
    pub fn finalize(&self, part: Part, words: Option<String>) -> finalizer::Result<CodeObject> {
        let (linked, options) = self.prepare(words)?;
        traced(|| linked.finalize(&Options { part, ..options }))
    }

    /// Finalizes the whole program, whose kernels the options may defer.
    pub fn finalize_to_handle(
        &self,
        runtime: &Runtime,
        words: Option<String>,
        directives: ControlDirectives,
    ) -> finalizer::Result<hsa_code_object_t> {
        let (linked, options) = self.prepare(words)?;
        let options = Options { directives, ..options };
        let code = match linked.is_deferred(&options) {
            true => code::deferred(traced_as("link", || linked.defer(&options), |it| it.kernels.program())?),
            false => code::compiled(traced(|| linked.finalize(&options))?),
        };
        Ok(hsa_code_object_t { handle: runtime.code_objects.insert(HeldCode::new(runtime, code)) })
    }

    /// Compiling takes long, so it works on a copy of the program and holds no lock.
    fn prepare(&self, words: Option<String>) -> finalizer::Result<(finalizer::Program, Options)> {
        if self.model == MachineModel::Small {
            return Err(finalizer::Error::Failed("only the large machine model is supported".into()));
        }
        let options = Options::new(words.as_deref().unwrap_or_default())?;
        Ok((lock_briefly(&self.contents).linked.clone(), options))
    }
}

/// Puts a finalization on the timeline, if there is one.
pub fn traced(finalize: impl FnOnce() -> finalizer::Result<CodeObject>) -> finalizer::Result<CodeObject> {
    traced_as("finalize", finalize, CodeObject::metadata)
}

pub fn traced_as<T>(
    name: &str,
    work: impl FnOnce() -> finalizer::Result<T>,
    metadata: fn(&T) -> &Metadata,
) -> finalizer::Result<T> {
    let span = Span::start();
    let outcome = work();
    if let Some(span) = span {
        let kernels = outcome.iter().flat_map(|made| &metadata(made).kernels).map(|kernel| kernel.symbol.to_string());
        let error = outcome.as_ref().err().map(ToString::to_string);
        span.end(Track::Finalizer, name, json!({"kernels": Vec::from_iter(kernels), "error": error}));
    }
    outcome
}

checked!(Arc<Program>, |program: hsa_ext_program_t| Runtime::current()?.extension_table().get(program.handle));

impl From<finalizer::Error> for Reported {
    fn from(error: finalizer::Error) -> Reported {
        let status = match error {
            finalizer::Error::InvalidModule(_) => Error::INVALID_MODULE,
            finalizer::Error::IncompatibleModule(_) => Error::INCOMPATIBLE_MODULE,
            finalizer::Error::SymbolMismatch(_) => Error::SYMBOL_MISMATCH,
            finalizer::Error::DirectiveMismatch(_) => Error::DIRECTIVE_MISMATCH,
            finalizer::Error::Exhausted(_) => Error::OUT_OF_RESOURCES,
            finalizer::Error::Failed(_) => Error::FINALIZATION_FAILED,
        };
        status.because(error).into()
    }
}

#[entry_point(makes)]
fn hsa_ext_program_create(
    runtime: &Runtime,
    model: MachineModel,
    profile: Profile,
    rounding: DefaultRounding,
    _options: Option<String>,
    program: Out<hsa_ext_program_t>,
) -> Result<(), Reported> {
    let contents = Mutex::new(Contents { linked: finalizer::Program::new(profile, rounding), sources: Vec::new() });
    let handle = runtime.extension_table::<Program>().insert(Program { model, profile, rounding, contents });
    Ok(program.set(hsa_ext_program_t { handle })?)
}

#[entry_point]
fn hsa_ext_program_destroy(runtime: &Runtime, program: hsa_ext_program_t) -> Result<(), Reported> {
    runtime.extension_table::<Program>().remove(program.handle)?;
    Ok(())
}

#[entry_point(heavy)]
fn hsa_ext_program_add_module(program: Arc<Program>, module: hsa_ext_module_t) -> Result<(), Reported> {
    let bytes = copy_module(module.cast())?;
    let source = Source { address: module as usize, hash: BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes) };
    program.add(Module::parse(bytes)?, Some(source))
}

/// The API passes no size, so the module's own claim is all that there is.
fn copy_module(start: *const c_void) -> Result<Vec<u8>, Reported> {
    let read = |size| -> Result<_, Reported> {
        let bytes = untrusted::read(start, size)?;
        if bytes.len() < size {
            let cause = format!("it is truncated: only {} of {size} bytes can be read", bytes.len());
            return Err(finalizer::Error::InvalidModule(cause).into());
        }
        Ok(bytes)
    };
    if start.is_null() {
        return Err(finalizer::Error::InvalidModule("its address is null".into()).into());
    }
    read(Module::declared_size(&read(Module::PREFIX_SIZE)?)?)
}

/// A status that the callback returns is no failure, so this one cannot report all its errors.
#[entry_point]
fn hsa_ext_program_iterate_modules(
    runtime: &Runtime,
    handle: hsa_ext_program_t,
    callback: Visitor<(hsa_ext_program_t, hsa_ext_module_t)>,
    data: *mut c_void,
) -> Result<()> {
    let program =
        runtime.extension_table::<Program>().get(handle.handle).map_err(|error| error.clone().because(error))?;
    let modules: Vec<_> = lock_briefly(&program.contents).sources.iter().map(|source| source.address).collect();
    callback.visit(modules.into_iter().map(|address| (handle, address as hsa_ext_module_t)), data)
}

#[entry_point]
fn hsa_ext_program_get_info(
    program: Arc<Program>,
    attribute: hsa_ext_program_info_t,
    value: Value,
) -> Result<(), Reported> {
    Ok(value.set::<u32>(match attribute {
        HSA_EXT_PROGRAM_INFO_MACHINE_MODEL => program.model.to_c(),
        HSA_EXT_PROGRAM_INFO_PROFILE => program.profile.to_c(),
        HSA_EXT_PROGRAM_INFO_DEFAULT_FLOAT_ROUNDING_MODE => program.rounding.to_c(),
        _ => return Err(Error::INVALID_ARGUMENT.into()),
    })?)
}

#[entry_point(heavy)]
#[expect(clippy::too_many_arguments, reason = "the API has them")]
fn hsa_ext_program_finalize(
    runtime: &Runtime,
    program: Arc<Program>,
    _: Isa,
    _call_convention: i32,
    directives: hsa_ext_control_directives_t,
    options: Option<String>,
    kind: hsa_code_object_type_t,
    code: Out<hsa_code_object_t>,
) -> Result<(), Reported> {
    require(kind == HSA_CODE_OBJECT_TYPE_PROGRAM)?;
    let directives = control_directives(&directives);
    if let Some(problem) = directives.contradiction() {
        return Err(finalizer::Error::DirectiveMismatch(problem.into()).into());
    }
    Ok(code.set(program.finalize_to_handle(runtime, options, directives)?)?)
}

#[entry_point(heavy)]
fn hsa_ext_program_code_object_finalize(
    program: Arc<Program>,
    options: Option<String>,
    writer: Arc<Writer>,
) -> Result<(), Reported> {
    Ok(writer.write(&program.finalize(Part::Program, options)?)?)
}

#[entry_point(heavy)]
fn hsa_ext_agent_code_object_finalize(
    program: Arc<Program>,
    _: Isa,
    options: Option<String>,
    writer: Arc<Writer>,
) -> Result<(), Reported> {
    Ok(writer.write(&program.finalize(Part::Agent, options)?)?)
}

/// Takes only the fields that the mask names: programs leave the others uninitialised.
fn control_directives(raw: &hsa_ext_control_directives_t) -> ControlDirectives {
    // Bit n of the mask stands for the directive that BRIG numbers n, and 0 is none.
    let [_, breaks, detects, dynamic_group, flat_grid, flat_group, dimensions, grid, group, no_partial] =
        std::array::from_fn(|bit| raw.control_directives_mask >> bit & 1 == 1);
    let hsa_dim3_t { x, y, z } = raw.required_workgroup_size;
    ControlDirectives {
        break_exceptions: if breaks { raw.break_exceptions_mask.into() } else { 0 },
        detect_exceptions: if detects { raw.detect_exceptions_mask.into() } else { 0 },
        max_dynamic_group_size: dynamic_group.then_some(raw.max_dynamic_group_size),
        max_flat_grid_size: flat_grid.then_some(raw.max_flat_grid_size),
        max_flat_workgroup_size: flat_group.then_some(raw.max_flat_workgroup_size),
        required_dim: dimensions.then_some(raw.required_dim),
        required_grid_size: grid.then_some(raw.required_grid_size),
        required_workgroup_size: group.then_some([x, y, z]),
        require_no_partial_workgroups: no_partial,
    }
}
