//! Random HIP kernels must give the same bits on the agent as the host's build of their source.
//!
//! `GANGWAY_TEST_SEED` is the first kernel's seed and `GANGWAY_TEST_COUNT` the number of kernels for each build. A program
//! that fails stays in `target/tmp/hip_differential/`, and runs one kernel if it is given its name.

mod expressions;
mod statements;

use crate::Program;
use crate::c_support::{project, run};
use gangway_tests::scratch_folder;
use std::process::Command;

const KERNELS_PER_PROGRAM: usize = 25;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn source(seeds: &[u64]) -> String {
    let mut text = String::from("#include \"generated.h\"\n\n");
    text.extend(seeds.iter().map(|&seed| statements::kernel(seed)));
    text += "int main(int count, char **words) {\n";
    for seed in seeds {
        let name = format!("Kernel{seed}");
        // Blocks of 50 leave a wave partly empty.
        let size = if seed % 3 == 0 { 50 } else { 96 };
        text += &format!("    if (count == 1 || !strcmp(words[1], \"{name}\"))\n");
        text += &format!("        compare_kernel<{name}>(\"{name}\", {size});\n");
    }
    text + "    return failures != 0;\n}\n"
}

fn hipcc() -> Command {
    Command::new("hipcc")
}

fn clang() -> Command {
    let mut compiler = Command::new("clang++-19");
    // Debian's HIP loads no later version.
    compiler.arg("-mcode-object-version=4");
    compiler.args(["--rocm-path=/usr", "-lamdhip64", &crate::device_library_flag()]);
    compiler
}

/// Each build has kernels of its own, from `first` on.
fn check(compiler: fn() -> Command, level: &str, first: u64, count: u64) {
    let first = first + setting("GANGWAY_TEST_SEED").unwrap_or(0);
    let seeds = Vec::from_iter(first..first + setting("GANGWAY_TEST_COUNT").unwrap_or(count));
    let mut failures = Vec::new();
    for seeds in seeds.chunks(KERNELS_PER_PROGRAM) {
        let mut program = Program(tempfile::tempdir_in(scratch_folder("hip_differential")).unwrap());
        let file = program.0.path().join("kernels.hip");
        std::fs::write(&file, source(seeds)).unwrap();
        let mut command = compiler();
        command.args(["--offload-arch=gfx1030", "-std=c++17", "-ffp-contract=off", "-w", level]);
        run(command.arg("-I").arg(project("tests/hip")).arg(&file).arg("-o").arg(file.with_file_name("program")));
        let output = program.command().output().unwrap();
        if !output.status.success() || !output.stderr.is_empty() {
            program.0.disable_cleanup(true);
            failures.push(format!(
                "{}: {}\n{}",
                file.display(),
                output.status,
                String::from_utf8_lossy(&output.stderr)
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn optimized_by_hipcc() {
    check(hipcc, "-O2", 0, 12);
}

#[test]
fn optimized_by_clang() {
    check(clang, "-O3", 1_000_000, 8);
}

#[test]
fn lightly_optimized() {
    check(hipcc, "-O1", 2_000_000, 4);
}

#[test]
fn not_optimized() {
    check(hipcc, "-O0", 3_000_000, 1);
}
