//! Finalizing, loading and finding kernels.

use crate::library::AGENT;
use crate::report::with_time_limit;
use crate::{Buffer, Config, Grid, Module, Refusal};
use gangway_code_object::{self as code_object, CodeObject, Path};
use gangway_hsa::{self as hsa, Executable, Format, Packet, Ring, Symbol, Ticket};
use hsa_sys::*;
use std::ffi::CString;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

pub(crate) fn compile_opencl(source: &str, options: &str, format: Format) -> Vec<u8> {
    LazyLock::force(&AGENT);
    hsa::compile(source.as_bytes(), &CString::new(options).unwrap(), &[], format, None).unwrap()
}

/// A code object.
pub struct Code {
    held: hsa::Code,
    config: Config,
    rounding: hsa_default_float_rounding_mode_t,
}

impl Code {
    pub(crate) fn finalize(modules: &[Buffer<u8>], settings: &Module, config: Config) -> Result<Code, Refusal> {
        let &Module { profile, rounding, directives, .. } = settings;
        let agent = &*AGENT;
        let options = CString::new(config.options()).unwrap();
        with_time_limit(&format!("finalizing for {config}"), || {
            let program = hsa::Program::new(profile, rounding).unwrap();
            for module in modules {
                add_module(&program, module.as_slice())?;
            }
            let held = program.finalize_with(agent, &options, directives)?;
            Ok(Code { held, config, rounding })
        })
    }

    pub fn load(self) -> Program {
        self.load_with(&[])
    }

    /// Loads other code objects into the same executable. Their kernels cannot be asked for.
    pub fn load_with(self, others: &[&Code]) -> Program {
        let object = CodeObject::parse(self.held.serialize().unwrap()).expect("the serialized code object parses");
        if let Config::Gangs(target) = self.config {
            assert_eq!(object.metadata().target, target);
        }
        let all = Vec::from_iter([&self].iter().chain(others).map(|code| &code.held));
        let executable = Executable::load(&AGENT, &all, HSA_PROFILE_FULL, self.rounding).unwrap();
        Program { code: self, object, executable, queue: new_queue(), one_thread: PhantomData }
    }
}

fn add_module(program: &hsa::Program, module: &[u8]) -> Result<(), Refusal> {
    if gangway_finalizer::Module::is_spirv(module) {
        program.add_spirv(module, None)
    } else if gangway_finalizer::Module::is_llvm(module) {
        program.add_compiled(module, None)
    } else {
        program.add_brig(module)
    }
}

fn new_queue() -> Arc<Ring> {
    Ring::new(&AGENT, false).unwrap()
}

/// A frozen executable, with a queue to run its kernels on.
pub struct Program {
    code: Code,
    object: CodeObject,
    executable: Executable,
    queue: Arc<Ring>,
    /// The queue takes one producer.
    one_thread: PhantomData<*const ()>,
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
        self.symbol(&format!("&{name}")).number(attribute).unwrap()
    }

    fn symbol(&self, name: &str) -> Symbol {
        self.executable.symbol(&AGENT, &CString::new(name).unwrap()).unwrap()
    }
}

pub struct Kernel<'a> {
    program: &'a Program,
    metadata: &'a code_object::Kernel,
    symbol: Symbol,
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
        self.symbol.kernel_info().unwrap().group_segment_size
    }

    /// Dispatches the kernel and waits for it. `arguments` is the kernarg segment.
    #[track_caller]
    pub fn run(&self, grid: Grid, arguments: &[u64]) {
        if let Err(error) = self.dispatch(self.program.queue.clone(), grid, arguments, Ticket::finish) {
            panic!("{self} on {grid} stopped its queue with {:#x}", error.status);
        }
    }

    /// Runs the kernel on a queue of its own, and gives that queue's error.
    pub fn try_run(&self, grid: Grid, arguments: &[u64]) -> Result<(), hsa_status_t> {
        self.dispatch(new_queue(), grid, arguments, Ticket::finish).map_err(|error| error.status)
    }

    /// Dispatches the kernel, and destroys its queue as soon as it `has_started`.
    pub fn cancel(&self, grid: Grid, arguments: &[u64], has_started: impl Fn() -> bool) {
        self.dispatch(new_queue(), grid, arguments, |_| {
            while !has_started() {
                std::thread::sleep(Duration::from_millis(1));
            }
        });
    }

    /// A queue that is given away is destroyed within the time limit, and while the arguments still exist.
    fn dispatch<T>(&self, queue: Arc<Ring>, grid: Grid, arguments: &[u64], then: impl FnOnce(&Ticket) -> T) -> T {
        let info = self.symbol.kernel_info().unwrap();
        let size = info.kernarg_segment_size as usize;
        assert_eq!(size.next_multiple_of(16), size_of_val(arguments).next_multiple_of(16), "the arguments of {self}");
        let arguments = Buffer::after_guard(arguments);
        let packet = Packet {
            kernel_object: info.object,
            grid: hsa::Grid {
                dimensions: grid.dimensions as u16,
                size: grid.size.map(u64::from),
                group: grid.group.map(|size| size as u16),
            },
            kernarg: std::ptr::with_exposed_provenance(arguments.address() as usize),
            group_segment_size: info.group_segment_size + grid.dynamic_group_bytes,
            private_segment_size: info.private_segment_size + grid.dynamic_private_bytes,
        };
        with_time_limit(&format!("{self} on {grid}"), move || {
            // SAFETY: the queue is this thread's and empty, and the packet is over or its queue is gone before the
            // arguments are. Kernels are trusted with their buffers.
            let ticket = unsafe { queue.submit(&packet) };
            then(&ticket)
        })
    }
}

impl fmt::Display for Kernel<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} for {}", self.metadata.symbol.name, self.program.config())
    }
}
