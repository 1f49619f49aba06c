//! OpenCL C and SPIR-V files in `run`, `compile` and `explain`.

use crate::sandbox::{Sandbox, assert_has};
use serde_json::json;

const KINDS: &str = "
typedef struct { int count; float weight; } Pair;
kernel void kinds(global float *out, float3 point, char2 small, long big, Pair pair, global int *none) {
    float all[] = {point.x, point.z, small.x, small.y, big, pair.count, pair.weight, none == 0};
    out[get_global_id(0)] = all[get_global_id(0)];
}
kernel void ids(global ulong *out) {
    out[get_global_id(0) - get_global_offset(0)] = get_global_id(0) * 100 + get_global_id(1);
}";

#[test]
fn arguments_follow_their_declarations() {
    let sandbox = Sandbox::new();
    sandbox.write("kinds.cl", KINDS);
    let run = "gangway run kinds.cl -k kinds --grid 8";
    let result = sandbox.json(&format!("{run} zeros:f32 1,2,3 -4,5 -6 s32:-7,f32:0.5 0 -p out"));
    assert_eq!(result["buffers"]["out"]["values"], json!([1.0, 3.0, -4.0, 5.0, -6.0, -7.0, 0.5, 1.0]));
    for (arguments, words) in [
        ("", "(global float* out, float3 point, char2 small, long big, Pair pair, global int* none)"),
        ("zeros:f64 1,2,3 4,5 6 u64:0 0", "the buffer's elements are f64, and not f32"),
        ("zeros:f32 1,2 4,5 6 u64:0 0", "it takes 3 numbers, not 2"),
        ("zeros:f32 1,2,3 4,128 6 u64:0 0", "128 does not fit s8"),
        ("zeros:f32 1,2,3 4,5 zeros:s64 u64:0 0", "needs a pointer"),
        ("zeros:f32 1,2,3 4,5 6 u64:0 64", "it takes a buffer, or 0"),
        ("local:64 1,2,3 4,5 6 u64:0 0", "needs a local pointer"),
    ] {
        sandbox.refused(&format!("{run} {arguments}"), 2, words);
    }
    sandbox.refused("gangway run reduce.cl --grid 8 zeros:f32 zeros:f32 zeros:f32", 2, "it takes local:BYTES");

    let ids = "gangway run kinds.cl -k ids zeros:u64 -p out";
    assert_has(&sandbox.ok(&format!("{ids} --grid 2")), "out = [0, 100]");
    assert_has(&sandbox.ok(&format!("{ids} --grid 2 --offset 5000000000x7")), "out = [500000000007, 500000000107]");
    assert_eq!(sandbox.json(&format!("{ids} --grid 1000"))["group"], json!([250]));
    sandbox.refused("gangway run lookup.hsail --grid 2 --offset 1", 2, "has no global offset");
}

#[test]
fn files_are_built_with_options_and_linked_from_anywhere() {
    let sandbox = Sandbox::empty();
    let main = "\u{feff}#include \"near.h\"\r\n#include <far.h>\r\nint twice(int);\r\n\
                kernel void k() { printf(\"%d %s\\n\", twice(NEAR + FAR) + __OPENCL_C_VERSION__, TEXT); }";
    sandbox.write("my \"é\" $dir/main.cl", main);
    sandbox.write("my \"é\" $dir/near.h", "#define NEAR 1");
    sandbox.write("-x y/far.h", "#define FAR 2");
    sandbox.write("twice.cl", "int twice(int x) { return 2 * x; }");
    assert_eq!(sandbox.ok("gangway compile twice.cl --spirv"), "Wrote twice.spv\n");
    let files = r#"my*/main.cl twice.spv -I='-x y' -D 'TEXT="it is $5"' --build-options -cl-std=CL3.0"#;
    assert_has(&sandbox.ok(&format!("gangway run {files} --grid 1")), "306 it is $5\nRan &k");
    sandbox.write("my \"é\" $dir/near.h", "#define NEAR 11");
    sandbox.ok(&format!("gangway compile {files}"));
    assert_has(&sandbox.ok("GANGWAY_CC=none GANGWAY_CLANG=none gangway run main.hsaco --grid 1"), "326 it is $5\n");
    // What the kernel prints must not spoil the JSON.
    let outcome = sandbox.shell("gangway run main.hsaco --grid 1 --json | python3 -m json.tool");
    assert_eq!((outcome.status, &*outcome.errors), (0, "326 it is $5\n"));
}

#[test]
fn constructors_run_before_each_run_of_the_kernel() {
    let sandbox = Sandbox::empty();
    let source = "int seed = 20; struct Counter { int value; Counter() { value = 2 * seed++; } }; Counter counter;\n\
                  kernel void k(global int *out) { *out = ++counter.value; }";
    sandbox.write("counter.cl", source);
    assert_has(&sandbox.ok("gangway compile counter.cl --build-options -cl-std=CLC++"), "1 kernel for");
    assert_has(&sandbox.ok("gangway run counter.hsaco --grid 1 zeros:s32 --repeat 3 --print out"), "out = [41]");
}

#[test]
fn what_does_not_build_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.cl", "kernel void k() {\n  oops;\n}");
    sandbox.refused("gangway explain bad.cl", 1, "bad.cl does not compile:\nbad.cl:2:3: error: use of undeclared");
    sandbox.refused("gangway explain reduce.cl --build-options=-fast", 2, "\"-fast\" is no build option");
    sandbox.refused("gangway explain lookup.hsail -D X", 2, "are for OpenCL C");
    sandbox.refused("gangway compile lookup.hsail --spirv", 2, "ends in .cl");
    sandbox.refused("gangway compile reduce.cl --spirv -o reduce.cl", 2, "would replace the input");
    sandbox.refused("PATH=${PATH%%:*} gangway explain reduce.cl", 1, "install the package clang");
    sandbox.refused("GANGWAY_LLVM_SPIRV=false gangway compile reduce.cl --spirv", 1, "false failed: exit status: 1");
    sandbox.refused("gangway explain reduce.cl lookup.hsail", 1, "lookup.hsail");
    sandbox.ok("gangway compile reduce.cl --spirv && truncate -s 202 reduce.spv");
    sandbox.refused("gangway explain reduce.spv", 1, "reduce.spv: invalid module");
    sandbox.write("warns.cl", "#warning look\nkernel void k() {}");
    let outcome = sandbox.shell("gangway explain warns.cl");
    assert!(outcome.status == 0 && outcome.errors.starts_with("warns.cl:1:2: warning: look"), "{}", outcome.errors);
}

fn installed_clang(sandbox: &Sandbox) -> String {
    sandbox.json("gangway info")["clang"].as_str().unwrap().into()
}

#[test]
fn the_newest_clang_is_found_and_only_spirv_needs_more() {
    let sandbox = Sandbox::new();
    let clang = installed_clang(&sandbox);
    let alone = "PATH=${PATH%%:*} gangway";
    sandbox.program("clang-13", "exit 1");
    sandbox.refused(&format!("{alone} explain reduce.cl"), 1, "is clang 13, and OpenCL C needs clang 14 or later");
    sandbox.program("clang-99", "exit 1");
    sandbox.program("clang-100", &format!("exec {clang} \"$@\""));
    assert_has(&sandbox.ok(&format!("{alone} explain reduce.cl")), "gangs");
    sandbox.refused(&format!("GANGWAY_CLANG=clang-99 {alone} explain reduce.cl"), 1, "clang-99 failed");
    sandbox.refused(&format!("{alone} compile reduce.cl --spirv"), 1, "no llvm-spirv that goes with");
}

#[test]
fn a_cached_program_starts_no_process() {
    let sandbox = Sandbox::new();
    for (name, path) in [("clang", installed_clang(&sandbox)), ("gcc", "/usr/bin/gcc".into())] {
        sandbox.program(name, &format!("echo {name} >> started; exec {path} \"$@\""));
    }
    let run =
        "GANGWAY_CACHE_DIR=cache gangway run reduce.cl --no-vectorize --grid 8 zeros:f32:1 range:f32 local:32 -p 1";
    assert_has(&sandbox.ok(run), "sums = [28.0]");
    assert_eq!(sandbox.ok("sort -u started && rm started"), "clang\ngcc\n");
    assert_has(&sandbox.ok(&format!("{run} && test ! -e started")), "sums = [28.0]");
    assert_has(&sandbox.ok("GANGWAY_CACHE_DIR=cache gangway cache clear && rmdir cache"), "Removed 3 files");
}

#[test]
fn checks_and_remarks_name_the_lines() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "a b/pick.cl",
        "kernel void pick(global int *out, global int *index) {\n\n  out[index[get_global_id(0)]] = 1;\n}",
    );
    let explained = sandbox.ok("gangway explain 'a b/pick.cl' --target avx2");
    assert_has(&explained, "  a b/pick.cl:3: scatter");
    assert_has(&explained, "      out[index[get_global_id(0)]] = 1;");
    sandbox.refused(
        "gangway run 'a b/pick.cl' --grid 2 zeros:s32 list:s32:1,2 --check",
        3,
        "/a b/pick.cl:3 stored 4 bytes",
    );
}
