//! Random OpenCL C must give the same bits on the scalar path, in gangs and on PoCL.

mod expressions;
mod lanes;
mod memory;
mod statements;

use crate::c_support::{driver, project, run};
use crate::sweep::setting;
use gangway_tests::{Config, scratch_folder};
use std::path::Path;
use std::process::Command;

const KERNELS_PER_MODULE: u64 = 10;
const PRELUDE: &str = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar tag; ulong2 wide; } Pair;
typedef struct { uint before, list[4], after; } State;
constant Pair PAIRS[2] = {{3, (ulong2)(5, 7)}, {200, (ulong2)(11, 13)}};
constant sampler_t EDGE = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t BORDER = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
";

/// A line for each kernel and grid, with a hash of the output.
fn results(folder: &Path, source: &Path, options: &str, settings: &[(&str, &str)]) -> Vec<String> {
    let mut command = Command::new(folder.join("hashes"));
    command.arg(source).arg(options).env("OCL_ICD_VENDORS", driver()).env("GANGWAY_CACHE_DIR", scratch_folder("cache"));
    let mut lines = Vec::from_iter(run(command.envs(settings.iter().copied())).0.lines().map(String::from));
    lines.sort();
    lines
}

#[test]
fn opencl_agrees_on_all_paths_and_with_pocl() {
    compare_kernels("seed", statements::kernel, Witnesses::Pocl);
}

#[test]
fn memory_accesses_agree_whether_or_not_buffers_overlap() {
    compare_kernels("memory", memory::kernel, Witnesses::Pocl);
}

#[test]
fn sub_groups_agree_in_divergent_code_on_all_paths() {
    compare_kernels("lanes", lanes::kernel, Witnesses::CheckedAndDebugRuns);
}

/// What runs the kernels beside the two paths.
#[derive(Clone, Copy)]
enum Witnesses {
    Pocl,
    /// Debian's PoCL has no sub-groups.
    CheckedAndDebugRuns,
}

fn compare_kernels(family: &str, kernel: fn(u64) -> String, witnesses: Witnesses) {
    let folder = tempfile::tempdir_in(scratch_folder("differential")).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-Wall", "-Werror", "-O1"]).arg(project("tests/c/opencl/hashes.c"));
    run(gcc.args(["-lOpenCL", "-o"]).arg(folder.path().join("hashes")));
    let pocl_cache = folder.path().to_str().unwrap();
    let pocl =
        [("OCL_ICD_VENDORS", "libpocl.so.2"), ("POCL_WORK_GROUP_SPECIALIZATION", "0"), ("POCL_CACHE_DIR", pocl_cache)];
    let options = match witnesses {
        Witnesses::Pocl => "-w -cl-fp32-correctly-rounded-divide-sqrt",
        Witnesses::CheckedAndDebugRuns => "-w -cl-std=CL3.0",
    };
    let seed = setting("GANGWAY_TEST_SEED");
    let first = seed.unwrap_or(1);
    let count = setting("GANGWAY_TEST_COUNT").unwrap_or(2 * KERNELS_PER_MODULE);
    let mut failures = Vec::new();
    for (turn, start) in (first..first + count).step_by(KERNELS_PER_MODULE as usize).enumerate() {
        let seeds = start..(start + KERNELS_PER_MODULE).min(first + count);
        let source = scratch_folder("differential").join(format!("{family}_{start}.cl"));
        std::fs::write(&source, PRELUDE.to_owned() + &String::from_iter(seeds.clone().map(kernel))).unwrap();
        let expected = results(folder.path(), &source, options, &[("GANGWAY_VECTORIZE", "0")]);
        let before = failures.len();
        assert!(expected.len() >= seeds.count());
        let mut compare = |name: &str, settings: &[(&str, &str)]| {
            let actual = results(folder.path(), &source, options, settings);
            assert_eq!(actual.len(), expected.len());
            let wrong = actual.iter().zip(&expected).filter(|(actual, expected)| actual != expected);
            failures.extend(wrong.map(|(line, _)| format!("{name} differs from the scalar path: {line}")));
        };
        for config in if seed.is_some() { Config::gangs() } else { vec![Config::in_turn(turn)] } {
            compare(&config.to_string(), &[("GANGWAY_CPU", &config.to_string()), ("GANGWAY_VARIANTS", "0")]);
        }
        match witnesses {
            Witnesses::Pocl => compare("PoCL", &pocl),
            Witnesses::CheckedAndDebugRuns if turn % 2 == 0 => compare("a checked run", &[("GANGWAY_CHECK", "1")]),
            Witnesses::CheckedAndDebugRuns => compare("a debug run", &[("GANGWAY_DEBUG", "1")]),
        }
        if failures.len() == before {
            std::fs::remove_file(source).unwrap();
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
