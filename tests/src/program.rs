//! Finalizing, loading and finding kernels.

use crate::library::{AGENT, NO_OPTIONS, hsa, must};
use crate::queue::Queue;
use crate::report::with_time_limit;
use crate::{Buffer, Config, Grid, Module};
use gangway_code_object::{self as code_object, CodeObject, Path};
use hsa_sys::*;
use std::borrow::Borrow;
use std::ffi::{CString, c_void};
use std::sync::LazyLock;
use std::time::Duration;
use std::{fmt, ptr};

/// The call that turned a module down, and its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub call: &'static str,
    pub status: hsa_status_t,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} returned {:#x}", self.call, self.status)
    }
}

fn accepted(call: &'static str, status: hsa_status_t) -> Result<(), Refusal> {
    if status == HSA_STATUS_SUCCESS { Ok(()) } else { Err(Refusal { call, status }) }
}

const NO_SINK: hsa_ven_gangway_sink_t = hsa_ven_gangway_sink_t { write: None, data: ptr::null_mut() };

/// What OpenCL C is compiled to.
pub(crate) enum Format {
    Llvm,
    Spirv,
}

pub(crate) fn compile_opencl(source: &str, options: &str, format: Format) -> Vec<u8> {
    unsafe extern "C" fn write(bytes: *const c_void, size: usize, data: *mut c_void) {
        // SAFETY: `data` points to the vector below, and the library passes that many bytes.
        unsafe { (*data.cast::<Vec<u8>>()).extend(std::slice::from_raw_parts(bytes.cast::<u8>(), size)) };
    }
    LazyLock::force(&AGENT);
    let mut module = Vec::new();
    let sink = hsa_ven_gangway_sink_t { write: Some(write), data: (&raw mut module).cast() };
    let text = source.as_ptr().cast();
    let size = source.len();
    let options = CString::new(options).unwrap();
    // SAFETY: every pointer outlives the call.
    unsafe {
        match format {
            Format::Llvm => {
                must!(hsa_ven_gangway_compile_source(text, size, options.as_ptr(), ptr::null(), 0, sink, NO_SINK))
            }
            Format::Spirv => {
                must!(hsa_ven_gangway_compile_opencl(text, size, options.as_ptr(), ptr::null(), 0, sink, NO_SINK))
            }
        }
    };
    module
}

/// A code object.
pub struct Code {
    handle: hsa_code_object_t,
    config: Config,
    rounding: hsa_default_float_rounding_mode_t,
}

impl Code {
    pub(crate) fn finalize(modules: &[Buffer<u8>], settings: &Module, config: Config) -> Result<Code, Refusal> {
        let &Module { profile, rounding, directives, .. } = settings;
        let agent = *AGENT;
        let options = CString::new(config.options()).unwrap();
        let mut isa = hsa_isa_t::default();
        let mut program = Default::default();
        let mut handle = Default::default();
        // SAFETY: every pointer outlives the program.
        with_time_limit(&format!("finalizing for {config}"), || unsafe {
            must!(hsa_agent_get_info(agent, HSA_AGENT_INFO_ISA, (&raw mut isa).cast()));
            let model = HSA_MACHINE_MODEL_LARGE;
            must!(hsa_ext_program_create(model, profile, rounding, ptr::null(), &raw mut program));
            let added = modules.iter().try_for_each(|module| {
                let bytes = module.to_vec();
                let start = module.pointer();
                if gangway_finalizer::Module::is_spirv(&bytes) {
                    let status = hsa!(hsa_ven_gangway_program_add_spirv(program, start.cast(), bytes.len(), NO_SINK));
                    return accepted("hsa_ven_gangway_program_add_spirv", status);
                }
                if gangway_finalizer::Module::is_llvm(&bytes) {
                    let status =
                        hsa!(hsa_ven_gangway_program_add_compiled(program, start.cast(), bytes.len(), NO_SINK));
                    return accepted("hsa_ven_gangway_program_add_compiled", status);
                }
                accepted("hsa_ext_program_add_module", hsa!(hsa_ext_program_add_module(program, start.cast())))
            });
            let outcome = added.and_then(|()| {
                let kind = HSA_CODE_OBJECT_TYPE_PROGRAM;
                let status = hsa!(hsa_ext_program_finalize(
                    program,
                    isa,
                    0,
                    directives,
                    options.as_ptr(),
                    kind,
                    &raw mut handle
                ));
                accepted("hsa_ext_program_finalize", status)
            });
            must!(hsa_ext_program_destroy(program));
            outcome
        })?;
        Ok(Code { handle, config, rounding })
    }

    fn serialize(&self) -> Vec<u8> {
        unsafe extern "C" fn allocate(size: usize, data: hsa_callback_data_t, address: *mut *mut c_void) -> u32 {
            // SAFETY: `data` is the address of the vector below, and the library passes a place for the result.
            unsafe {
                let bytes = &mut *ptr::with_exposed_provenance_mut::<Vec<u8>>(data.handle as usize);
                bytes.resize(size, 0);
                address.write(bytes.as_mut_ptr().cast());
            }
            HSA_STATUS_SUCCESS
        }
        let mut bytes = Vec::<u8>::new();
        let mut start = ptr::null_mut();
        let mut size = 0;
        let data = hsa_callback_data_t { handle: (&raw mut bytes).expose_provenance() as u64 };
        let options = NO_OPTIONS.as_ptr();
        // SAFETY: every pointer outlives the call.
        unsafe {
            must!(hsa_code_object_serialize(self.handle, Some(allocate), data, options, &raw mut start, &raw mut size));
        }
        bytes.truncate(size);
        bytes
    }

    pub fn load(self) -> Program {
        self.load_with(&[])
    }

    /// Loads other code objects into the same executable. Their kernels cannot be asked for.
    pub fn load_with(self, others: &[&Code]) -> Program {
        let object = CodeObject::parse(self.serialize()).expect("the serialized code object parses");
        if let Config::Gangs(target) = self.config {
            assert_eq!(object.metadata().target, target);
        }
        let mut executable = hsa_executable_t::default();
        let options = NO_OPTIONS.as_ptr();
        // SAFETY: every pointer outlives its call.
        unsafe {
            if self.rounding == HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT {
                let state = HSA_EXECUTABLE_STATE_UNFROZEN;
                must!(hsa_executable_create(HSA_PROFILE_FULL, state, options, &raw mut executable));
            } else {
                must!(hsa_executable_create_alt(HSA_PROFILE_FULL, self.rounding, options, &raw mut executable));
            }
            for code in [&self].iter().chain(others) {
                must!(hsa_executable_load_code_object(executable, *AGENT, code.handle, options));
            }
            must!(hsa_executable_freeze(executable, options));
        }
        Program { code: self, object, executable, queue: Queue::new() }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer.
        unsafe { must!(hsa_code_object_destroy(self.handle)) }
    }
}

/// A frozen executable, with a queue to run its kernels on.
pub struct Program {
    code: Code,
    object: CodeObject,
    executable: hsa_executable_t,
    queue: Queue,
}

impl Program {
    pub fn config(&self) -> Config {
        self.code.config
    }

    /// A kernel that must have taken the path that the configuration asks for.
    #[track_caller]
    pub fn kernel(&self, name: &str) -> Kernel<'_> {
        let kernel = self.kernel_on_any_path(name);
        let config = self.config();
        let path = kernel.path();
        assert!((*path == Path::Gangs) == (config != Config::Scalar), "{name} for {config} took the path {path:?}");
        kernel
    }

    #[track_caller]
    pub fn kernel_on_any_path(&self, name: &str) -> Kernel<'_> {
        let name = format!("&{name}");
        let metadata = self.object.metadata().kernels.iter().find(|kernel| kernel.symbol.name == name);
        Kernel {
            program: self,
            metadata: metadata.expect("the code object has the kernel"),
            symbol: self.symbol(&name),
        }
    }

    /// The address of a variable of program linkage.
    pub fn variable_address(&self, name: &str) -> u64 {
        self.attribute(name, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)
    }

    /// A numeric attribute of a symbol of program linkage.
    pub fn attribute(&self, name: &str, attribute: hsa_executable_symbol_info_t) -> u64 {
        symbol_info(self.symbol(&format!("&{name}")), attribute)
    }

    fn symbol(&self, name: &str) -> hsa_executable_symbol_t {
        let name = CString::new(name).unwrap();
        let mut symbol = Default::default();
        // SAFETY: every pointer outlives the call.
        unsafe {
            must!(hsa_executable_get_symbol(self.executable, ptr::null(), name.as_ptr(), *AGENT, 0, &raw mut symbol));
        }
        symbol
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: none of its kernels is running.
        unsafe { must!(hsa_executable_destroy(self.executable)) }
    }
}

/// An attribute that is a number of up to 64 bits.
fn symbol_info(symbol: hsa_executable_symbol_t, attribute: hsa_executable_symbol_info_t) -> u64 {
    let mut value = [0_u64];
    // SAFETY: there is room for the attribute.
    unsafe { must!(hsa_executable_symbol_get_info(symbol, attribute, value.as_mut_ptr().cast())) };
    u64::from_le(value[0])
}

pub struct Kernel<'a> {
    program: &'a Program,
    metadata: &'a code_object::Kernel,
    symbol: hsa_executable_symbol_t,
}

impl Kernel<'_> {
    pub fn path(&self) -> &Path {
        &self.metadata.path
    }

    pub fn is_transposed(&self) -> bool {
        self.metadata.is_transposed
    }

    /// The size of the kernel's own group variables, after which dynamic group memory starts.
    pub fn group_bytes(&self) -> u32 {
        symbol_info(self.symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE) as u32
    }

    /// Dispatches the kernel and waits for it. `arguments` is the kernarg segment.
    #[track_caller]
    pub fn run(&self, grid: Grid, arguments: &[u64]) {
        if let Err(status) = self.dispatch(&self.program.queue, grid, arguments, Queue::wait) {
            panic!("{self} on {grid} stopped its queue with {status:#x}");
        }
    }

    /// Runs the kernel on a queue of its own, and gives that queue's error.
    pub fn try_run(&self, grid: Grid, arguments: &[u64]) -> Result<(), hsa_status_t> {
        self.dispatch(Queue::new(), grid, arguments, |queue| queue.wait())
    }

    /// Dispatches the kernel, and destroys its queue as soon as it `has_started`.
    pub fn cancel(&self, grid: Grid, arguments: &[u64], has_started: impl Fn() -> bool) {
        self.dispatch(Queue::new(), grid, arguments, |_| {
            while !has_started() {
                std::thread::sleep(Duration::from_millis(1));
            }
        });
    }

    /// A queue that is given away is destroyed within the time limit, and while the arguments still exist.
    fn dispatch<T>(
        &self,
        queue: impl Borrow<Queue>,
        grid: Grid,
        arguments: &[u64],
        then: impl FnOnce(&Queue) -> T,
    ) -> T {
        let info = |attribute| symbol_info(self.symbol, attribute);
        let size = info(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE) as usize;
        assert_eq!(size.next_multiple_of(16), size_of_val(arguments).next_multiple_of(16), "the arguments of {self}");
        let arguments = Buffer::after_guard(arguments);
        let packet = hsa_kernel_dispatch_packet_t {
            header: 0,
            setup: grid.dimensions as u16,
            workgroup_size_x: grid.group[0] as u16,
            workgroup_size_y: grid.group[1] as u16,
            workgroup_size_z: grid.group[2] as u16,
            reserved0: 0,
            grid_size_x: grid.size[0],
            grid_size_y: grid.size[1],
            grid_size_z: grid.size[2],
            private_segment_size: info(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE) as u32
                + grid.dynamic_private_bytes,
            group_segment_size: self.group_bytes() + grid.dynamic_group_bytes,
            kernel_object: info(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT),
            kernarg_address: arguments.pointer().cast(),
            reserved2: 0,
            completion_signal: hsa_signal_t::default(),
        };
        with_time_limit(&format!("{self} on {grid}"), move || {
            queue.borrow().submit(packet);
            then(queue.borrow())
        })
    }
}

impl fmt::Display for Kernel<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} for {}", self.metadata.symbol.name, self.program.config())
    }
}
