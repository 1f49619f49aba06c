//! The HIP and OpenMP programs of `tests/hip`, built with Debian's compilers and run on the agent that stands for a GPU.
//!
//! With `GANGWAY_TEST_ROCM=FOLDER`, the HIP programs are built against the release of ROCm that is installed there,
//! such as conda-forge's `hip-runtime-amd` with `rocm-device-libs`.

#[allow(dead_code, reason = "these programs are not built with gcc")]
mod c_support;
mod hip_differential;
mod hip_support;

use c_support::{project, run};
use hip_support::{Program, assert_passes_quietly};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

const SIGABRT: i32 = 6;

impl Program {
    fn hip(name: &str, flags: &[&str]) -> Program {
        let mut compiler = match std::env::var("GANGWAY_TEST_ROCM") {
            Ok(folder) => compiler_for_rocm(&folder),
            Err(_) => Command::new("hipcc"),
        };
        Program::build(compiler.arg("-std=c++17").args(flags), &format!("{name}.hip"))
    }
}

fn compiler_for_rocm(folder: &str) -> Command {
    let mut compiler = Command::new("clang++-19");
    compiler.args([format!("--rocm-path={folder}"), format!("--rocm-device-lib-path={folder}/lib/amdgcn/bitcode")]);
    compiler.args(["--hip-version=6.0.0", "-isystem", &format!("{folder}/include")]);
    if !Path::new(folder).join("include/hip").exists() {
        compiler.arg("-include").arg(project("tests/hip/old_headers.h"));
    }
    compiler.args([format!("-L{folder}/lib"), format!("-Wl,-rpath,{folder}/lib"), "-lamdhip64".into()]);
    compiler
}

/// Tells clang where Debian has the libraries for kernels.
fn device_library_flag() -> String {
    let (files, _) = run(Command::new("dpkg").args(["--search", "*/ockl.bc"]));
    let (_package, file) = files.lines().next().unwrap().split_once(": ").unwrap();
    let library = Path::new(file);
    format!("--rocm-device-lib-path={}", library.parent().unwrap().display())
}

/// Returns all that the program has printed.
fn assert_aborts(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.signal(), Some(SIGABRT), "{}\n{text}", output.status);
    text
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in:\n{text}");
}

#[test]
fn arithmetic_matches_the_hosts() {
    assert_passes_quietly(&mut Program::hip("arithmetic", &[]).command());
}

#[test]
fn cooperating_threads_match_the_hosts() {
    assert_passes_quietly(&mut Program::hip("cooperation", &[]).command());
}

#[test]
fn waves_keep_together_at_any_size_of_block() {
    let program = Program::hip("waves", &[]);
    assert_passes_quietly(&mut program.command());
    assert_passes_quietly(program.command().env("GANGWAY_VECTORIZE", "0"));
}

#[test]
fn memory_streams_events_and_graphs_work() {
    let program = Program::hip("runtime", &[]);
    assert_passes_quietly(&mut program.command());
    assert_passes_quietly(program.command().env("GANGWAY_THREADS", "1"));
}

#[test]
fn kernels_print_assert_and_allocate() {
    let program = Program::hip("services", &[]);
    let (out, errors) = run(program.command().arg("printf"));
    let mut lines = Vec::from_iter(out.lines());
    let mut expected = Vec::from_iter((0..80).step_by(3).map(|id| format!("thread {id} has {:.2}", id as f64 / 4.0)));
    lines.sort();
    expected.sort();
    assert_eq!((lines, &*errors), (expected.iter().map(String::as_str).collect(), ""));

    let said = assert_aborts(program.command().arg("assert"));
    assert_has(&said, &["the first launch has passed", "threadIdx.x < limit", "gangway: ", "aborted"]);
    assert_passes_quietly(program.command().arg("malloc"));
}

#[test]
fn a_checked_run_names_the_line_that_overruns_a_buffer() {
    let program = Program::hip("services", &["-gline-tables-only"]);
    assert_passes_quietly(program.command().arg("fit").env("GANGWAY_CHECK", "1"));
    let source = std::fs::read_to_string(project("tests/hip/services.hip")).unwrap();
    let line = 1 + source.lines().position(|line| line.contains("The test looks for this line")).unwrap();
    let said = assert_aborts(program.command().arg("overrun").env("GANGWAY_CHECK", "1"));
    assert_has(&said, &["work-item (10, 0, 0)", &format!("services.hip:{line}"), "past the end of a buffer of 40"]);
}

#[test]
fn openmp_regions_match_the_hosts() {
    let mut compiler = Command::new("clang-19");
    compiler.args(["-fopenmp", "-Wl,-rpath,/usr/lib/llvm-19/lib"]);
    compiler.arg(device_library_flag());
    let program = Program::build(&mut compiler, "openmp.c");
    // The host's runs would warn if it has fewer cores than a region asks for.
    assert_passes_quietly(program.command().env("OMP_TARGET_OFFLOAD", "mandatory").env("KMP_WARNINGS", "off"));
}
