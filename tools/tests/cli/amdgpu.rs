//! The commands on AMD's code objects, and on the programs that hold them.

use crate::sandbox::{Sandbox, assert_has};
use serde_json::json;

const PROGRAM: &str = r#"
#include <hip/hip_runtime.h>
#include <stdio.h>

__global__ void scale(int *values) { values[threadIdx.x] *= 3; }
__global__ void scale_others(int *values, const int *indexes) { values[indexes[threadIdx.x]] *= 3; }

int main() {
    int *values;
    if (hipHostMalloc(&values, 64 * sizeof(int)) != hipSuccess) return 1;
    values[63] = 14;
    scale<<<1, 64>>>(values);
    if (hipGetLastError() != hipSuccess || hipDeviceSynchronize() != hipSuccess) return 1;
    printf("%d\n", values[63]);
}
"#;

#[test]
fn a_hip_program_runs_and_is_explained() {
    let sandbox = Sandbox::empty();
    sandbox.write("scale.hip", PROGRAM);
    sandbox.ok("hipcc --offload-arch=gfx1030 --offload-arch=gfx900 -O2 scale.hip -o scale");
    assert_eq!(sandbox.ok("gangway exec --as-amdgpu -- ./scale"), "42\n");

    let all = sandbox.json("gangway explain scale");
    let names = Vec::from_iter(all["kernels"].as_array().unwrap().iter().map(|kernel| &kernel["name"]));
    assert_eq!(names, [&json!("_Z5scalePi"), &json!("_Z12scale_othersPiPKi")]);
    assert_has(&sandbox.ok("gangway explain scale --kernel others"), "gather");
    sandbox.refused("gangway explain scale --kernel scale", 2, "several kernels have scale in their names");
    sandbox.refused("gangway explain scale --kernel add", 2, "no kernel has add in its name");

    let text = sandbox.ok("gangway compile scale --kernel _Z5scalePi --emit ir");
    assert!(text.contains("kernel _Z5scalePi") && !text.contains("others"), "{text}");
    assert_has(&sandbox.ok("gangway compile scale --emit c -o scale.c"), "Wrote scale.c: 2 kernels");
    sandbox.refused("gangway compile scale", 2, "name a stage to show with --emit");
    sandbox.refused("gangway run scale --grid 1", 2, "gangway exec --as-amdgpu");
}

#[test]
fn a_program_for_another_gpu_is_told_what_to_build_for() {
    let sandbox = Sandbox::empty();
    sandbox.write("scale.hip", PROGRAM);
    sandbox.ok("hipcc --offload-arch=gfx906 -O2 scale.hip -o scale");
    let outcome = sandbox.shell("ulimit -c 0; gangway exec --as-amdgpu -- ./scale");
    assert_ne!(outcome.status, 0);
    assert_has(&outcome.errors, "is for gfx906, and Gangway runs code for gfx1030: build with --offload-arch=gfx1030");
}

#[test]
fn code_objects_that_cannot_be_translated_say_why() {
    let sandbox = Sandbox::empty();
    sandbox.write("one.cl", "kernel void one(global int *out) { *out = 1; }");
    let clang = "clang-19 --target=amdgcn-amd-amdhsa -nogpulib -cl-no-stdinc -O2 one.cl";
    sandbox.ok(&format!("{clang} -mcpu=gfx1030 -o good && {clang} -mcpu=gfx90a -o other"));
    sandbox.ok(&format!("{clang} -mcpu=gfx1030 -mwavefrontsize64 -o wide && head -c 1000 good > cut"));
    assert_has(&sandbox.ok("gangway compile good --emit asm"), "ret");
    sandbox.refused("gangway explain other", 1, "is for gfx90a, and Gangway runs code for gfx1030");
    sandbox.refused("gangway explain cut", 1, "the code object is damaged");
    let outcome = sandbox.shell("gangway explain wide");
    assert_eq!(outcome.status, 1);
    assert_has(&outcome.out, "64");
    assert_has(&outcome.errors, "1 of 1 kernel cannot be translated");
    sandbox.refused("gangway compile one.cl --emit c --kernel one", 2, "--kernel is for AMD's code objects");
}

#[test]
fn info_says_what_is_emulated() {
    let sandbox = Sandbox::empty();
    let info = sandbox.json("GANGWAY_THREADS=3 gangway exec --as-amdgpu -- gangway info");
    let emulated = json!({"isa": "amdgcn-amd-amdhsa--gfx1030", "wavefront_size": 32, "compute_units": 6});
    assert_eq!((&info["emulates"], &info["threads"]), (&emulated, &json!(3)));
    assert_has(&sandbox.ok("GANGWAY_DEVICE_TYPE=amdgpu gangway info"), "AMD's gfx1030, with waves of 32");
    assert_eq!(sandbox.json("gangway info")["emulates"], json!(null));
}
