//! Modules past the limits are refused under a cap on memory and processor time, and the message names the limit.

use crate::Place;
use crate::c_support::{Program, project, run};
use gangway_tests::{Module, call, function, kernel};
use std::process::Command;
use std::sync::LazyLock;

static FINALIZE: LazyLock<Program> =
    LazyLock::new(|| Program::build("tests/c/reliability/finalize.c", &["-I", project("include").to_str().unwrap()]));

/// What the finalizer says of a module.
fn complaint(module: &[u8]) -> String {
    let place = Place::new();
    std::fs::write(place.path("module"), module).unwrap();
    let inner = place.command(&FINALIZE);
    let mut command = Command::new("prlimit");
    command.args(["--as=2147483648", "--cpu=30"]).arg(FINALIZE.0.path().join("program")).arg(place.path("module"));
    run(command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))))).1
}

#[track_caller]
fn assert_refused(module: &[u8], limit: &str) {
    let complaint = complaint(module);
    assert!(complaint.contains(limit) && complaint.lines().count() == 1, "{complaint}");
}

fn nested_loops(depth: usize) -> Module {
    let starts = (0..depth).map(|level| format!("@loop{level}: add_u32 $s2, $s2, {level};"));
    let ends = (0..depth).rev().map(|level| format!("cmp_lt_b1_u32 $c0, $s2, {level}; cbr_b1 $c0, @loop{level};"));
    Module::new(&kernel("k", &(String::from_iter(starts.chain(ends)) + "st_global_u32 $s2, [$d4];")))
}

#[test]
fn size() {
    let mut module = Module::new("").brig().to_vec();
    module[16..24].copy_from_slice(&(2_u64 << 30).to_le_bytes());
    assert_refused(&module, "to 1073741824");
}

#[test]
fn nesting() {
    assert_eq!(complaint(nested_loops(20).brig()), "");
    assert_refused(nested_loops(1000).brig(), "limit of 128");
    assert_refused(nested_loops(20_000).brig(), "limit of 20000000 crossings");
    let arrays = format!("kernel void k(global int *out) {{ int x{}; *out = *(int *)x; }}", "[1]".repeat(300));
    assert_refused(Module::from_opencl(&arrays, "").brig(), "limit of 256 levels");
    assert_refused(Module::from_opencl_through_spirv(&arrays, "").brig(), "limit of 256 levels");
}

#[test]
fn values_that_branches_carry() {
    let each = |line: fn(usize) -> String| String::from_iter((10..2000).map(line));
    let exits = (0..20_000).map(|exit| format!("cmp_eq_b1_u32 $c0, $s0, {exit}; cbr_b1 $c0, @exit;"));
    let body = each(|number| format!("add_u32 $s{number}, $s0, {number};"))
        + &String::from_iter(exits)
        + &each(|number| format!("mul_u32 $s{number}, $s{number}, $s0;"))
        + "@exit:"
        + &each(|number| format!("st_global_u32 $s{number}, [$d4];"));
    assert_refused(Module::new(&kernel("k", &body)).brig(), "limit of 20000000 crossings");
}

/// Each function calls the one before it twice. Some have to stay functions.
#[test]
fn calls_that_double_are_not_inlined_without_end() {
    let twice = |level: usize| call("$s0", &format!("f{}", level - 1), &["$s0"]).repeat(2);
    let levels = (1..=16).map(|level| function(&format!("f{level}"), 1, &twice(level)));
    let text = function("f0", 1, "") + &String::from_iter(levels);
    assert_eq!(complaint(Module::new(&(text + &kernel("k", &call("$s0", "f16", &["$s0"])))).brig()), "");
}

#[test]
fn inlined_size() {
    // A function with a barrier has to be inlined.
    let body = "mad_u32 $s0, $s0, $s0, 1;".repeat(500) + "barrier;";
    let functions = (0..200).map(|index| function(&format!("f{index}"), 1, &body));
    let calls = (0..200).map(|index| call("$s0", &format!("f{index}"), &["$s0"]).repeat(8));
    let text = String::from_iter(functions) + &kernel("k", &String::from_iter(calls));
    assert_refused(Module::new(&text).brig(), "limit of 2000000 instructions");
}

#[test]
fn large_variables_of_zeros_take_no_memory() {
    let variables = (0..3).map(|index| format!("constant char v{index}[900000000] = {{}};"));
    let uses = "kernel void k(global char *out) { *out = v0[*out] + v1[*out] + v2[*out]; }";
    assert_eq!(complaint(Module::from_opencl(&(String::from_iter(variables) + uses), "").brig()), "");
}
