//! The agent that stands for AMD's GPU, and the newer calls of AMD's extension, tested by the C programs of `c/amdgpu`.

#[allow(dead_code, reason = "these tests build their programs against our headers")]
mod c_support;

use c_support::{Program, assert_causes, project, run};
use std::process::Command;

fn build(name: &str) -> Program {
    Program::build(&format!("tests/c/amdgpu/{name}.c"), &["-I", project("include").to_str().unwrap()])
}

/// Builds a code object in the program's folder.
fn add_code(program: &Program, source: &str, output: &str, flags: &[&str]) {
    run(Command::new("clang-19")
        .args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-std=CL2.0", "-cl-no-stdinc", "-O2"])
        .args(["-mcpu=gfx1030", "-fvisibility=default", "-Wl,-z,undefs"])
        .args(flags)
        .arg(project("tests/c/amdgpu").join(source))
        .arg("-o")
        .arg(program.0.path().join(output)));
}

/// Returns the name of the file.
fn add_kernels(program: &Program, version: u32) -> String {
    let name = format!("kernels-{version}.hsaco");
    add_code(
        program,
        "kernels.cl",
        &name,
        &[&format!("-mcode-object-version={version}"), &format!("-DVERSION={version}")],
    );
    name
}

/// What the library prints.
fn messages(command: &mut Command) -> Vec<String> {
    run(command).1.lines().map(String::from).collect()
}

#[test]
fn the_agent() {
    let lines = messages(build("agent").command().env("GANGWAY_THREADS", "3"));
    assert_causes(&lines, &["hsa_amd_spm_acquire is not supported"]);
}

#[test]
fn waits() {
    let program = build("waits");
    assert_causes(&messages(&mut program.command()), &[]);
    let lines = messages(program.command().env("GANGWAY_DEVICE_TYPE", "amdgpu"));
    assert_causes(&lines, &["has no valid condition", "a signal that does not exist"]);
}

#[test]
fn address_ranges() {
    assert_causes(&messages(&mut build("address_ranges").command()), &[]);
}

#[test]
fn loading_needs_no_compiler() {
    let program = build("loading");
    for version in 4..=6 {
        add_kernels(&program, version);
    }
    add_code(&program, "library.cl", "library.hsaco", &[]);
    add_code(&program, "kernels.cl", "gfx900.hsaco", &["-mcpu=gfx900", "-DWITHOUT_IMAGES"]);
    let causes = [
        "already defines use_variables.kd",
        "the variable outside has no definition",
        "has to be loaded for the GPU agent",
        "is for gfx900, and Gangway runs code for gfx1030: build with --offload-arch=gfx1030",
        "is damaged",
        "has version 3",
        "past the end of its file",
        "gangway exec --as-amdgpu",
    ];
    assert_causes(&messages(program.command().env("GANGWAY_CC", "/no/compiler")), &causes);
}

const FAULTS: [&str; 3] = ["aborted (s_trap 2)", "image_sample", "is no kernel object"];

#[test]
fn kernels_of_each_version_run() {
    let program = build("dispatch");
    for version in 4..=6 {
        assert_causes(&messages(program.command().arg(add_kernels(&program, version))), &FAULTS);
    }
}

#[test]
fn a_checked_run_lets_kernels_reach_what_the_runtime_has_laid_out() {
    let program = build("dispatch");
    assert_causes(&messages(program.command().arg(add_kernels(&program, 4)).env("GANGWAY_CHECK", "1")), &FAULTS);
}

#[test]
fn the_log_and_the_trace_show_each_translation() {
    let program = build("dispatch");
    let trace = program.0.path().join("trace.json");
    let mut command = program.command();
    let lines = messages(command.arg(add_kernels(&program, 5)).env("GANGWAY_LOG", "1").env("GANGWAY_TRACE", &trace));
    assert_eq!(lines.iter().filter(|line| line.contains("emulating AMD's gfx1030")).count(), 1, "{lines:#?}");
    let trace: serde_json::Value = serde_json::from_slice(&std::fs::read(trace).unwrap()).unwrap();
    let spans = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
    let mut names = Vec::from_iter(spans.map(|event| event["name"].as_str().unwrap()));
    // A kernel may be finalized again for the shape of its grid.
    names.dedup();
    let kernels = ["use_variables", "look_around", "call_host", "give_up", "sample_an_image"];
    assert_eq!(names[..10], *kernels.map(|kernel| ["finalize", kernel]).as_flattened());
}
