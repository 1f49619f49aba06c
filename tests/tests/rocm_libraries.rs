//! Programs that call Debian's builds of ROCm's libraries, and compare their results with the host's.

#[allow(dead_code, reason = "these programs are not built with gcc")]
mod c_support;
mod hip_support;

use hip_support::{Program, assert_passes_quietly};
use std::process::Command;

/// The libraries need Debian's release of HIP, whatever `GANGWAY_TEST_ROCM` says.
fn build(source: &str, flags: &[&str]) -> Program {
    Program::build(Command::new("hipcc").arg("-std=c++17").args(flags), source)
}

#[test]
fn rocrand_generates_the_hosts_numbers() {
    // Its header warns that it has no inline assembly for gfx1030.
    assert_passes_quietly(&mut build("rocrand.hip", &["-lrocrand", "-Wno-#warnings"]).command());
}

#[test]
fn rocsparse_multiplies_converts_and_solves() {
    let program = build("rocsparse.hip", &["-lrocsparse"]);
    assert_passes_quietly(&mut program.command());
    // Waves that wait for each other have to take turns on one thread.
    assert_passes_quietly(program.command().env("GANGWAY_THREADS", "1"));
}

#[test]
fn rocprim_sorts_scans_and_reduces() {
    let program = build("rocprim.hip", &[]);
    assert_passes_quietly(&mut program.command());
    assert_passes_quietly(program.command().env("GANGWAY_THREADS", "1"));
}
