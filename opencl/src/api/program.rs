//! Making programs, and asking about them.

use super::prelude::*;
use crate::error::require_room;
use crate::program::{Binary, Module, Origin, Program};
use gangway_host::sync::lock_briefly;

/// How often a program's text or binary is copied on its way in.
const COPIES: usize = 4;

/// Hashing and decoding need more stack than a thread may have.
fn apart<T>(work: impl FnOnce() -> T) -> Result<T> {
    gangway_host::stack::apart(work).map_err(|_| CL_OUT_OF_HOST_MEMORY)
}

#[entry_point]
unsafe fn clCreateProgramWithSource(
    context: Arc<Context>,
    count: cl_uint,
    strings: *mut *const c_char,
    lengths: *const usize,
) -> Created<Arc<Program>> {
    // SAFETY: the program passes that many of each.
    let (strings, lengths) = unsafe { (slice(strings, count as usize), slice(lengths, count as usize)) };
    let mut source = Vec::new();
    for (index, &string) in strings.filter(|all| !all.is_empty()).ok_or(CL_INVALID_VALUE)?.iter().enumerate() {
        require(!string.is_null(), CL_INVALID_VALUE)?;
        // SAFETY: a string has its length, or else ends in a NUL.
        let text = unsafe {
            match lengths.map_or(0, |lengths| lengths[index]) {
                0 => CStr::from_ptr(string).to_bytes(),
                length => std::slice::from_raw_parts(string.cast(), length),
            }
        };
        require_room(COPIES * (source.len() + text.len()))?;
        // Many programs count the NUL too.
        source.extend(text.iter().take_while(|&&byte| byte != 0));
    }
    Ok(Program::new(context, Origin::Source(source)))
}

#[entry_point]
unsafe fn clCreateProgramWithIL(context: Arc<Context>, il: *const c_void, size: usize) -> Created<Arc<Program>> {
    // SAFETY: the program passes that many bytes.
    let given = unsafe { slice(il.cast::<u8>(), size) }.filter(|il| !il.is_empty()).ok_or(CL_INVALID_VALUE)?;
    require_room(COPIES * size)?;
    let module = Module::parse(given).ok_or_else(|| because(CL_INVALID_VALUE, "the IL is no whole SPIR-V module"))?;
    Ok(Program::new(context, Origin::Il { given: given.to_vec(), specialized: module.into() }))
}

#[entry_point]
unsafe fn clCreateProgramWithBinary(
    context: Arc<Context>,
    devices: List<Raw>,
    sizes: *const usize,
    binaries: *mut *const u8,
    statuses: *mut cl_int,
) -> Created<Arc<Program>> {
    let distinct = devices.not_empty()?.devices_of(&context)?;
    require(!sizes.is_null() && !binaries.is_null(), CL_INVALID_VALUE)?;
    let read = |index: usize| {
        // SAFETY: the program passes a binary and its size for each device.
        let bytes = unsafe { slice(*binaries.add(index), *sizes.add(index)) }.filter(|bytes| !bytes.is_empty());
        let binary = bytes.ok_or(CL_INVALID_VALUE).and_then(|bytes| {
            require_room(COPIES * bytes.len())?;
            apart(|| Binary::decode(bytes))?
                .map_err(|why| because(CL_INVALID_BINARY, format_args!("a program's binary {why}")))
        });
        if !statuses.is_null() {
            // SAFETY: it has lent a place for each too.
            unsafe { statuses.add(index).write(binary.as_ref().err().copied().unwrap_or(CL_SUCCESS)) };
        }
        binary
    };
    // All devices run the same code, so the first binary serves them all.
    let mut all: Vec<_> = Vec::from_iter((0..devices.0.len()).map(read)).into_iter().collect::<Result<_>>()?;
    Ok(Program::for_devices(distinct, context, Origin::Binary(Arc::new(all.swap_remove(0)))))
}

#[entry_point]
unsafe fn clSetProgramSpecializationConstant(
    program: Arc<Program>,
    id: cl_uint,
    size: usize,
    value: *const c_void,
) -> Result {
    let Origin::Il { specialized, .. } = &program.origin else { return Err(CL_INVALID_PROGRAM) };
    // SAFETY: the program passes that many bytes.
    lock_briefly(specialized).specialize(id, unsafe { slice(value.cast(), size) }.ok_or(CL_INVALID_VALUE)?)
}

/// Empty if the program has none. The program is not locked while its kernels are compiled for this.
fn encoded_binary(program: &Program) -> Result<Vec<u8>> {
    let binary = program.last_build().binary.clone();
    binary.map_or(Ok(Vec::new()), |binary| apart(|| binary.encode())?)
}

/// # Safety
///
/// The place for the answer holds a pointer for each device, which is null or has room for the binary.
unsafe fn write_binaries(program: &Program, info: Info) -> Result {
    let count = program.devices.len();
    let Some(places) = info.reserve(count * size_of::<*mut u8>())? else { return Ok(()) };
    let bytes = encoded_binary(program)?;
    for index in 0..count {
        // SAFETY: the caller says so.
        unsafe {
            let to = places.cast::<*mut u8>().add(index).read_unaligned();
            if !to.is_null() {
                to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            }
        }
    }
    Ok(())
}

#[entry_point]
unsafe fn clGetProgramInfo(program: Arc<Program>, name: cl_program_info, info: Info) -> Result {
    let names = || program.with_executable(|code, _| Ok(Vec::from_iter(code.kernels.iter().map(|it| it.name.clone()))));
    match (name, &program.origin) {
        (CL_PROGRAM_REFERENCE_COUNT, _) => info.set(program.references()),
        (CL_PROGRAM_CONTEXT, _) => info.set(program.context.raw()),
        (CL_PROGRAM_NUM_DEVICES, _) => info.set(program.devices.len() as cl_uint),
        (CL_PROGRAM_DEVICES, _) => info.set_devices(&program.devices),
        (CL_PROGRAM_SOURCE, Origin::Source(source)) => info.set_text(source),
        (CL_PROGRAM_SOURCE, _) => info.set_text(""),
        (CL_PROGRAM_IL, Origin::Il { given, .. }) => info.set_all(given),
        (CL_PROGRAM_IL, _) => info.set_all::<u8>(&[]),
        (CL_PROGRAM_BINARY_SIZES, _) => info.set_all(&vec![encoded_binary(&program)?.len(); program.devices.len()]),
        // SAFETY: the program passes such pointers.
        (CL_PROGRAM_BINARIES, _) => unsafe { write_binaries(&program, info) },
        (CL_PROGRAM_NUM_KERNELS, _) => info.set(names()?.len()),
        (CL_PROGRAM_KERNEL_NAMES, _) => info.set_text(names()?.join(";")),
        (CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, _) => {
            program.with_executable(|executable, _| info.set_bool(executable.has_constructor))
        }
        (CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, _) => program.with_executable(|_, _| info.set_bool(false)),
        _ => Err(CL_INVALID_VALUE),
    }
}
