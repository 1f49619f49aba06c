//! Programs, and the steps from source to an executable.

mod binary;
mod compiler;
mod constructor;
mod kernel_code;
mod options;
mod spirv;

pub use binary::Binary;
pub use compiler::{Executable, Failure};
pub use kernel_code::{Compiled, KernelCode};
pub use spirv::Module;

use crate::context::Context;
use crate::device::Device;
use crate::error::{Result, because, require};
use crate::handle::{Handle, object};
use crate::thread;
use binary::Contents;
use gangway_host::sync::{Brief, lock_briefly};
use gangway_hsa::{Code, Header};
use hsa_sys::HSA_STATUS_ERROR_OUT_OF_RESOURCES;
use opencl_sys::*;
use options::{LinkOptions, Options};
use serde_bytes::ByteBuf;
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};

/// A program with at most this many kernels is taken to need them all, so compiling them starts when it is built.
/// Others wait until they are created.
const FEW_KERNELS: usize = 2;

pub struct Program {
    pub origin: Origin,
    build: Mutex<Build>,
    /// How many kernels it has. It cannot be built again while it has any.
    kernels: AtomicUsize,
    /// They all run the same code, so a build for any of them is one for all.
    pub devices: Vec<Arc<Device>>,
    pub context: Arc<Context>,
    handle: Handle<Program>,
}

object!(Program, CL_INVALID_PROGRAM);

pub enum Origin {
    Source(Vec<u8>),
    Il { given: Vec<u8>, specialized: Mutex<Module> },
    Binary(Arc<Binary>),
    Link,
}

/// The outcome of the last build, compile or link.
pub struct Build {
    pub status: cl_build_status,
    /// `None` if the program passed null.
    pub options: Option<CString>,
    pub log: Vec<u8>,
    pub binary: Option<Arc<Binary>>,
    pub executable: Option<Arc<Executable>>,
}

/// A kernel's hold on its program.
pub struct Attachment {
    program: Arc<Program>,
    pub must_be_uniform: bool,
}

impl Program {
    /// For all devices of the context.
    pub fn new(context: Arc<Context>, origin: Origin) -> Arc<Program> {
        Program::for_devices(context.devices.clone(), context, origin)
    }

    pub fn for_devices(devices: Vec<Arc<Device>>, context: Arc<Context>, origin: Origin) -> Arc<Program> {
        let binary = if let Origin::Binary(binary) = &origin { Some(binary.clone()) } else { None };
        let build = Build { status: CL_BUILD_NONE, options: None, log: Vec::new(), binary, executable: None };
        Arc::new(Program {
            origin,
            build: Mutex::new(build),
            kernels: Default::default(),
            devices,
            context,
            handle: Default::default(),
        })
    }

    pub fn last_build(&self) -> Brief<MutexGuard<'_, Build>> {
        lock_briefly(&self.build)
    }

    /// Whether it was built from source with options, and without the one that asks for that information.
    pub fn withholds_argument_info(&self) -> bool {
        matches!(self.origin, Origin::Source(_))
            && self.last_build().options.as_deref().is_some_and(options::omit_argument_info)
    }

    /// Shows `look` the executable, and an attachment that it can clone for kernels.
    pub fn with_executable<T>(self: &Arc<Self>, look: impl FnOnce(&Executable, &Attachment) -> Result<T>) -> Result<T> {
        let build = self.last_build();
        let (Some(executable), Some(binary)) = (&build.executable, &build.binary) else {
            return Err(CL_INVALID_PROGRAM_EXECUTABLE);
        };
        let executable = executable.clone();
        let attachment = Attachment::new(self, binary.options.must_be_uniform);
        drop(build);
        look(&executable, &attachment)
    }

    /// The outer error says that the build could not begin.
    pub fn build(&self, options: Option<&CStr>) -> Result<Result<(), Failure>> {
        require(!matches!(self.origin, Origin::Link), CL_INVALID_OPERATION)?;
        self.run(options, |log| match &self.origin {
            Origin::Binary(binary) if binary.modules().is_none() => Ok(binary.clone()),
            Origin::Binary(binary) => finalize(binary, log),
            _ => finalize(&self.object(options.unwrap_or_default(), &[], log)?, log),
        })
    }

    pub fn compile(&self, options: &CStr, headers: &[Header<'_>]) -> Result<Result<(), Failure>> {
        require(matches!(self.origin, Origin::Source(_) | Origin::Il { .. }), CL_INVALID_OPERATION)?;
        self.run(Some(options), |log| self.object(options, headers, log).map(Arc::new))
    }

    /// Makes a program of compiled objects and libraries. If linking fails it is still made, for its log.
    pub fn link(
        devices: Vec<Arc<Device>>,
        context: Arc<Context>,
        options: &CStr,
        inputs: &[Arc<Program>],
    ) -> Result<(Arc<Program>, bool)> {
        let link = LinkOptions::parse(options).ok_or(CL_INVALID_LINKER_OPTIONS)?;
        let mut modules = Vec::new();
        let mut all_options = Vec::new();
        for input in inputs {
            context.require_same(&input.context)?;
            let binary = input.last_build().binary.clone().ok_or(CL_INVALID_OPERATION)?;
            modules.extend_from_slice(binary.modules().ok_or(CL_INVALID_OPERATION)?);
            all_options.push(binary.options.clone());
        }
        let library = Binary { contents: Contents::Library(modules), options: link.combine(all_options) };
        let program = Program::for_devices(devices, context, Origin::Link);
        let outcome = program.run(Some(options), |log| match link.creates_library {
            true => Ok(Arc::new(library)),
            false => finalize(&library, log),
        })?;
        require(!matches!(outcome, Err(Failure::Resources)), CL_OUT_OF_RESOURCES)?;
        Ok((program, outcome.is_ok()))
    }

    fn object(&self, text: &CStr, headers: &[Header<'_>], log: &mut Vec<u8>) -> Result<Binary, Failure> {
        let (module, options) = match &self.origin {
            Origin::Source(source) => (compiler::compile(source, text, headers, log)?, Options::for_source(text)),
            Origin::Il { specialized, .. } => (lock_briefly(specialized).bytes(), Options::for_il(text)),
            Origin::Binary(_) | Origin::Link => unreachable!("only source and IL are compiled"),
        };
        Ok(Binary { contents: Contents::Object(vec![ByteBuf::from(module)]), options })
    }

    /// Keeps the outcome of a step, and loads it if it is executable. The program is not locked meanwhile.
    fn run(
        &self,
        options: Option<&CStr>,
        step: impl FnOnce(&mut Vec<u8>) -> Result<Arc<Binary>, Failure>,
    ) -> Result<Result<(), Failure>> {
        let mut build = self.last_build();
        require(build.status != CL_BUILD_IN_PROGRESS && self.kernels.load(SeqCst) == 0, CL_INVALID_OPERATION)?;
        let given = if let Origin::Binary(binary) = &self.origin { Some(binary.clone()) } else { None };
        let status = CL_BUILD_IN_PROGRESS;
        let options = options.map(CString::from);
        let begun = Build { status, options, log: Vec::new(), binary: given, executable: None };
        let earlier = std::mem::replace(&mut *build, begun);
        drop(build);
        // Unloading its code is no brief step.
        drop(earlier);
        let mut log = Vec::new();
        let outcome = thread::contain(|| step(&mut log).and_then(|binary| Ok((self.load(&binary, &mut log)?, binary))));
        let mut build = self.last_build();
        build.status = CL_BUILD_ERROR;
        build.log = log;
        Ok(outcome.ok_or(CL_OUT_OF_RESOURCES)?.map(|(executable, binary)| {
            build.status = CL_BUILD_SUCCESS;
            build.binary = Some(binary);
            build.executable = executable.map(Arc::new);
        }))
    }

    fn load(&self, binary: &Binary, log: &mut Vec<u8>) -> Result<Option<Executable>, Failure> {
        let agent = self.context.device().agent;
        let loaded = match &binary.contents {
            Contents::Object(_) | Contents::Library(_) => return Ok(None),
            Contents::Executable(bytes) => Code::deserialize(bytes).and_then(|code| compiler::load(agent, &code)),
            Contents::Linked(code) => compiler::load(agent, code),
        };
        let executable = loaded.map_err(|error| self.refuse(error, log))?;
        if executable.kernels.len() <= FEW_KERNELS {
            executable.kernels.iter().for_each(|kernel| kernel.prefetch());
        }
        Ok(Some(executable))
    }

    fn refuse(&self, error: gangway_hsa::Error, log: &mut Vec<u8>) -> Failure {
        because(CL_INVALID_BINARY, error);
        log.extend(b"the program's code cannot be loaded here; standard error has the reason\n");
        if error.status == HSA_STATUS_ERROR_OUT_OF_RESOURCES {
            return Failure::Resources;
        }
        match self.origin {
            Origin::Binary(_) => Failure::Binary,
            Origin::Source(_) | Origin::Il { .. } | Origin::Link => Failure::Program,
        }
    }
}

fn finalize(binary: &Binary, log: &mut Vec<u8>) -> Result<Arc<Binary>, Failure> {
    let modules = Vec::from_iter(binary.modules().into_iter().flatten().map(|module| &module[..]));
    let code = compiler::link(&modules, &binary.options.for_finalizer(), log)?;
    Ok(Arc::new(Binary { contents: Contents::Linked(code), options: binary.options.clone() }))
}

impl Attachment {
    fn new(program: &Arc<Program>, must_be_uniform: bool) -> Attachment {
        program.kernels.fetch_add(1, SeqCst);
        Attachment { program: program.clone(), must_be_uniform }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }
}

impl Clone for Attachment {
    fn clone(&self) -> Attachment {
        Attachment::new(&self.program, self.must_be_uniform)
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.program.kernels.fetch_sub(1, SeqCst);
    }
}
