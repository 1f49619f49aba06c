//! Building, compiling and linking. Each is over, and has called back, when its call returns.

use super::argument::Notify;
use super::prelude::*;
use crate::program::Failure;
use crate::program::{Origin, Program};

fn notify(callback: Callback<Notify>, program: Raw) {
    callback.closure().into_iter().for_each(|callback| callback(program));
}

#[entry_point]
fn clBuildProgram(program: Arc<Program>, devices: List<Raw>, options: Option<&CStr>, done: Callback<Notify>) -> Result {
    devices.devices_of(&program.context)?;
    let outcome = program.build(options)?;
    notify(done, program.raw());
    outcome.map_err(|failure| match failure {
        Failure::Options => CL_INVALID_BUILD_OPTIONS,
        Failure::Program => CL_BUILD_PROGRAM_FAILURE,
        Failure::Binary => CL_INVALID_BINARY,
        Failure::Resources => CL_OUT_OF_RESOURCES,
    })
}

#[entry_point]
unsafe fn clCompileProgram(
    program: Arc<Program>,
    devices: List<Raw>,
    options: Option<&CStr>,
    headers: List<Raw>,
    names: *mut *const c_char,
    done: Callback<Notify>,
) -> Result {
    devices.devices_of(&program.context)?;
    require(headers.0.is_empty() == names.is_null(), CL_INVALID_VALUE)?;
    // SAFETY: the program passes a name for each header.
    let names = unsafe { slice(names, headers.0.len()) };
    let headers = headers.objects::<Program>()?;
    let mut named = Vec::new();
    for (&name, header) in names.unwrap_or_default().iter().zip(&headers) {
        program.context.require_same(&header.context)?;
        require(!name.is_null(), CL_INVALID_VALUE)?;
        let Origin::Source(text) = &header.origin else { return Err(CL_INVALID_OPERATION) };
        // SAFETY: a name is a C string.
        let name = unsafe { CStr::from_ptr(name) };
        // Of two with one name, the first counts.
        if named.iter().all(|&(other, _)| other != name) {
            named.push((name, &text[..]));
        }
    }
    let outcome = program.compile(options.unwrap_or_default(), &named)?;
    notify(done, program.raw());
    outcome.map_err(|failure| match failure {
        Failure::Options => CL_INVALID_COMPILER_OPTIONS,
        Failure::Program | Failure::Binary => CL_COMPILE_PROGRAM_FAILURE,
        Failure::Resources => CL_OUT_OF_RESOURCES,
    })
}

#[entry_point]
fn clLinkProgram(
    context: Arc<Context>,
    devices: List<Raw>,
    options: Option<&CStr>,
    inputs: List<Raw>,
    done: Callback<Notify>,
) -> Created<(Raw, cl_int)> {
    let devices = devices.devices_of(&context)?;
    let inputs = inputs.not_empty()?.objects()?;
    let (program, is_linked) = Program::link(devices, context, options.unwrap_or_default(), &inputs)?;
    let raw = program.retain();
    notify(done, raw);
    Ok((raw, if is_linked { CL_SUCCESS } else { CL_LINK_PROGRAM_FAILURE }))
}

#[entry_point]
fn clGetProgramBuildInfo(
    program: Arc<Program>,
    device: Arc<Device>,
    name: cl_program_build_info,
    info: Info,
) -> Result {
    program.context.require_device(&device)?;
    let build = program.last_build();
    match name {
        CL_PROGRAM_BUILD_STATUS => info.set(build.status),
        CL_PROGRAM_BUILD_OPTIONS => info.set_text(build.options.as_deref().unwrap_or_default().to_bytes()),
        CL_PROGRAM_BUILD_LOG => info.set_text(&build.log),
        CL_PROGRAM_BINARY_TYPE => info.set(build.binary.as_ref().map_or(CL_PROGRAM_BINARY_TYPE_NONE, |it| it.kind())),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => info
            .set(build.executable.iter().flat_map(|it| &it.kernels).next().map_or(0, |kernel| kernel.variables_size)),
        _ => Err(CL_INVALID_VALUE),
    }
}
