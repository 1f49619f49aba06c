//! `gangway exec`: becomes another program, which finds our library in place of any other HSA runtime, and our
//! driver as its only OpenCL platform.

use crate::embedded::{self, DRIVER, ICD, LINK_NAME, SONAME};
use crate::failure::Status;
use crate::files::Staged;
use crate::findings::{FindingsFile, Tally};
use crate::settings::{self, Debugging};
use crate::supervisor;
use anyhow::{Context, Result, bail, ensure};
use gangway_code_object::amdgpu;
use gangway_finalizer::Options;
use gangway_runtime::trace;
use rustix::fs::StatVfsMountFlags;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const SYCL_SELECTOR: &str = "ONEAPI_DEVICE_SELECTOR";
/// Reading a larger program would delay its start.
const MAX_SEARCHED_SIZE: u64 = 64 << 20;

/// Run an HSA, OpenCL, HIP or OpenMP program on Gangway, with nothing installed
#[derive(clap::Args)]
#[command(after_help = "\
The exit status is the program's, or 127 if it was not found, 126 if it cannot run, and 125 if gangway failed.
With --check, a program that has no queue callback to hear of a fault is aborted, which gives 134.
Whatever the checks find turns a success into 3.

Examples:
  gangway exec -- ./vector_add vector_add.brig
  gangway exec -- clinfo
  gangway exec --as-gpu --check -- ctest
  gangway exec --check=races,bounds --findings faults.sarif -- pytest
  gangway exec --as-amdgpu -- ./saxpy")]
pub struct Arguments {
    /// Report the agent as a GPU, for programs that insist on one (GANGWAY_DEVICE_TYPE=gpu)
    #[arg(long)]
    as_gpu: bool,
    /// Emulate AMD's gfx1030, for HIP and OpenMP programs that are built for it (GANGWAY_DEVICE_TYPE=amdgpu)
    #[arg(long, conflicts_with = "as_gpu")]
    as_amdgpu: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
    #[command(flatten)]
    debugging: Debugging,
}

impl Arguments {
    fn device_type(&self) -> Option<&'static str> {
        self.as_gpu.then_some("gpu").or(self.as_amdgpu.then_some("amdgpu"))
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (mut command, tally) = prepare(arguments).map_err(|error| Status::ExecFailed.because(error))?;
    let error = match tally {
        None => command.exec(),
        Some(tally) => match command.spawn() {
            Ok(program) => std::process::exit(tally.wait(program).map_err(|error| Status::ExecFailed.because(error))?),
            Err(error) => error,
        },
    };
    let status = if error.kind() == ErrorKind::NotFound { Status::NotFound } else { Status::CannotExecute };
    Err(status.because(format_args!("cannot run {}: {error}", arguments.command[0].display())))
}

/// Only a checked run has a tally.
fn prepare(arguments: &Arguments) -> Result<(Command, Option<Tally>)> {
    let folder = unpack()?;
    if arguments.as_amdgpu {
        warn_of_other_gpus(&arguments.command[0]);
    }
    let mut command = Command::new(&arguments.command[0]);
    command.args(&arguments.command[1..]).envs(arguments.debugging.variables()?);
    let findings_file = plan_findings_file(arguments)?;
    if let Some(path) = &arguments.debugging.trace {
        settings::trace_destination(path.as_os_str())?;
        // The program may change its folder before it starts the runtime.
        let start = if path.is_absolute() { OsString::new() } else { trace::escape(&env::current_dir()?) };
        command.env("GANGWAY_TRACE", Path::new(&start).join(path));
    }
    command.envs(arguments.device_type().map(|name| ("GANGWAY_DEVICE_TYPE", name)));
    let mut tally = None;
    if arguments.debugging.asks_for_checks() || settings::environment_has_checks()? {
        // SAFETY: this command starts no thread.
        command.env(gangway_runtime::supervisor::VARIABLE, unsafe { supervisor::start() }?);
        tally = Some(Tally::new(&mut command, findings_file)?);
    }
    // Every loader reads the first. Most add the drivers that the second names, and some would then list ours twice.
    command.env("OCL_ICD_VENDORS", &folder).env_remove("OCL_ICD_FILENAMES");
    command.envs(sycl_selector(arguments).map(|selector| (SYCL_SELECTOR, selector)));
    // The search path serves `dlopen` under either name, but loses to a program's RPATH. Preloading does not.
    let mut prepend = |name, first: &OsStr| {
        let rest = env::var_os(name).filter(|rest| !rest.is_empty());
        command.env(name, Vec::from_iter([first].into_iter().chain(rest.as_deref())).join(OsStr::new(":")));
    };
    prepend("LD_LIBRARY_PATH", folder.as_os_str());
    prepend("LD_PRELOAD", folder.join(SONAME).as_os_str());
    // AddressSanitizer refuses to start behind a preloaded library, lest that replace malloc. Ours does not.
    prepend("ASAN_OPTIONS", OsStr::new("verify_asan_link_order=0"));
    Ok((command, tally))
}

/// The program and each of its arguments count as inputs.
fn plan_findings_file(arguments: &Arguments) -> Result<Option<FindingsFile>> {
    let debugging = &arguments.debugging;
    if !debugging.findings.wants_file() {
        return Ok(None);
    }
    let program = which::which(&arguments.command[0]).ok();
    let inputs = arguments.command.iter().map(Path::new).chain(program.as_deref());
    let file = debugging.findings.plan(inputs)?;
    let trace = debugging.trace.clone().map(OsString::from).or_else(trace::setting);
    if let Some((file, trace)) = file.as_ref().zip(trace) {
        file.keep_apart_from_trace(&settings::trace_destination(&trace)?)?;
    }
    Ok(file)
}

/// HIP and OpenMP pick a program's code object themselves, so the library never sees one for another GPU. Their own
/// messages do not say what to build for.
fn warn_of_other_gpus(program: &OsStr) {
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() <= MAX_SEARCHED_SIZE);
    let Some(path) = which::which(program).ok().filter(is_small) else { return };
    if let Err(error) = amdgpu::check_embedded(&fs::read(&path).unwrap_or_default()) {
        // With standard error closed, nobody wants warnings.
        let _ = writeln!(std::io::stderr(), "warning: {}: {error}", program.display());
    }
}

/// SYCL also finds GPUs without OpenCL, and would prefer them. A choice of the user's stays.
///
/// Naming the OpenCL backend would be plainer, but Intel's packages on PyPI then fail to find their own libraries.
fn sycl_selector(arguments: &Arguments) -> Option<&'static str> {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
    let is_cpu = arguments.device_type().is_none()
        && setting("GANGWAY_DEVICE_TYPE").is_none_or(|kind| kind.eq_ignore_ascii_case("cpu"));
    (is_cpu && setting(SYCL_SELECTOR).is_none()).then_some("*:cpu")
}

/// A folder with the library, the driver and its `.icd` file. It outlives this process, and later runs of the same build use it again.
fn unpack() -> Result<PathBuf> {
    let name = format!("gangway-{}", rustix::process::geteuid().as_raw());
    let cache = Options::new("").ok().and_then(|options| options.cache);
    let mut refusals = Vec::new();
    for parent in [env::temp_dir(), "/tmp".into()].into_iter().chain(cache) {
        match unpack_into(&std::path::absolute(parent.join(&name))?) {
            Ok(folder) => return Ok(folder),
            Err(error) => refusals.push(format!("{}: {error:#}", parent.display())),
        }
    }
    refusals.dedup();
    bail!("no folder can hold the library ({}); name one in TMPDIR", refusals.join("; "))
}

fn unpack_into(private: &Path) -> Result<PathBuf> {
    ensure!(!private.to_string_lossy().contains([' ', ':', ';', '$']), "the dynamic linker cannot take this path");
    let create = |folder: &Path| DirBuilder::new().recursive(true).mode(0o700).create(folder);
    create(private)?;
    let found = private.symlink_metadata()?;
    let is_ours = found.is_dir() && found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o022 == 0;
    ensure!(is_ours, "another user could change {}", private.display());
    ensure!(!rustix::fs::statvfs(private)?.f_flag.contains(StatVfsMountFlags::NOEXEC), "it is mounted noexec");

    let library = embedded::library();
    let driver = embedded::driver();
    let folder = private.join(&blake3::Hasher::new().update(library).update(driver).finalize().to_hex()[..16]);
    create(&folder).context("cannot make a folder there")?;
    let icd = [folder.join(DRIVER).as_os_str().as_encoded_bytes(), b"\n"].concat();
    for (name, contents) in [(SONAME, library), (DRIVER, driver), (ICD, &icd)] {
        if !fs::read(folder.join(name)).is_ok_and(|bytes| bytes == contents) {
            Staged::file(&folder.join(name), &[contents], None)?.commit()?;
        }
    }
    if !folder.join(LINK_NAME).exists() {
        Staged::link(&folder.join(LINK_NAME), SONAME)?.commit()?;
    }
    Ok(folder)
}
