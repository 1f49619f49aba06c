//! Checked runs find each kind of data race, and nothing once it is mended.

use crate::sandbox::{Sandbox, assert_has};

const OPENCL_START: &str = "kernel void k(global int *data, global atomic_int *flag) {
    local int shared[64];
    int id = get_local_id(0);
    int group = get_group_id(0);
    global int *own = data + get_global_id(0);
    global int *other = data + (get_global_id(0) ^ 1);
";

/// A body for two work-groups of 64, what makes `#` in it a race, and what mends that.
const OPENCL_CASES: [[&str; 3]; 17] = [
    ["shared[id] = id; #; *own = shared[id ^ 1];", "", "barrier(CLK_LOCAL_MEM_FENCE)"],
    ["shared[id] = id; barrier(#); *own = shared[id ^ 1];", "CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE"],
    ["int seen = *other; barrier(#); *own = seen + 1;", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"],
    ["*own = 1; barrier(CLK_GLOBAL_MEM_FENCE); shared[id] = data[#];", "0", "64 * group"],
    ["data[0] = #;", "id", "7"],
    ["if (id == 0) data[0] = #;", "group", "7"],
    ["((global char *)data)[get_global_id(0) #] = id;", "/ 2", ""],
    ["#;", "data[0] += 1", "atomic_inc(data)"],
    ["shared[id] = 0; #; atomic_inc(shared + (id ^ 1));", "", "barrier(CLK_LOCAL_MEM_FENCE)"],
    ["shared[id] = id; sub_group_barrier(CLK_LOCAL_MEM_FENCE); *own = shared[id ^ #];", "32", "1"],
    [
        "event_t copy = async_work_group_copy(shared, data, 64, 0); #; data[128 + get_global_id(0)] = shared[63 - id];",
        "",
        "wait_group_events(1, &copy)",
    ],
    [
        "if (id == 0 && group == 0) { data[0] = 5; atomic_store_explicit(flag, 1, #, memory_scope_device); }
         if (id == 0 && group == 1) { while (!atomic_load(flag)); data[1] = data[0]; }",
        "memory_order_relaxed",
        "memory_order_release",
    ],
    [
        "if (id == 0) { data[1 + group] = 5; #; if (atomic_inc(data) == 1) data[0] = data[1] + data[2]; }",
        "",
        "mem_fence(CLK_GLOBAL_MEM_FENCE)",
    ],
    ["if (id == 0) shared[0] = 0; #; atomic_dec(shared);", "", "barrier(CLK_LOCAL_MEM_FENCE)"],
    ["atomic_inc(data + group); #; if (id == 63) data[2 + group] = data[group];", "", "barrier(CLK_GLOBAL_MEM_FENCE)"],
    ["if (id == 0) shared[0] = data[0]; else atomic_cmpxchg(data, #, 1);", "0", "9"],
    [
        "shared[id] = 1; #; event_t copy = async_work_group_copy(shared, data, 64, 0); wait_group_events(1, &copy);",
        "",
        "barrier(CLK_LOCAL_MEM_FENCE)",
    ],
];

const HSAIL: &str = "module &m:1:0:$full:$large:$default;
prog kernel &k(kernarg_u64 %data, kernarg_u64 %flag) {
    group_u32 %shared[64];
    fbarrier %meeting;
    workitemid_u32 $s0, 0;
    cmp_ne_b1_u32 $c0, $s0, 0;
    cbr_b1 $c0, @ready;
    initfbar %meeting;
@ready:
    barrier;
    shl_u32 $s1, $s0, 2;
    xor_b32 $s2, $s1, 4;
    #
    ret;
};
";

fn check(sandbox: &Sandbox, file: &str, has_race: bool) -> String {
    let outcome = sandbox.shell(&format!("gangway run {file} --check --grid 128 --group 64 zeros:i32:256 zeros:i32:1"));
    let source = String::from_utf8(sandbox.read(file.split(' ').next().unwrap())).unwrap_or_default();
    let seen = (outcome.status, outcome.errors.contains("a data race"));
    assert_eq!(seen, if has_race { (3, true) } else { (0, false) }, "{source}\n{}", outcome.errors);
    outcome.errors
}

fn write_opencl(sandbox: &Sandbox, body: &str, filler: &str) {
    sandbox.write("k.cl", format!("{OPENCL_START}{}\n}}\n", body.replace('#', filler)));
}

#[test]
fn in_opencl_c() {
    let sandbox = Sandbox::empty();
    for [body, faulty, mended] in OPENCL_CASES {
        for (filler, has_race) in [(faulty, true), (mended, false)] {
            write_opencl(&sandbox, body, filler);
            check(&sandbox, "k.cl --build-options=-cl-std=CL3.0", has_race);
        }
    }
}

#[test]
fn in_spirv() {
    let sandbox = Sandbox::empty();
    for [body, faulty, mended] in [1, 2, 11, 12].map(|index| OPENCL_CASES[index]) {
        for (filler, has_race) in [(faulty, true), (mended, false)] {
            write_opencl(&sandbox, body, filler);
            sandbox.ok("gangway compile --spirv k.cl --build-options=-cl-std=CL3.0");
            check(&sandbox, "k.spv", has_race);
        }
    }
}

#[test]
fn in_hsail() {
    let sandbox = Sandbox::empty();
    let exchange = |start: &str, between: &str| {
        let code = format!("{start} st_group_u32 $s0, [%shared][$s1]; {between} ld_group_u32 $s0, [%shared][$s2];");
        sandbox.write("k.hsail", HSAIL.replace('#', &code));
    };
    exchange("", "barrier;");
    check(&sandbox, "k.hsail", false);
    exchange("joinfbar %meeting; barrier;", "waitfbar %meeting;");
    check(&sandbox, "k.hsail", false);
    sandbox.write("k.hsail", HSAIL.replace("initfbar %meeting;", "").replace('#', "st_group_u32 $s0, [%shared];"));
    check(&sandbox, "k.hsail", true);
}

#[test]
fn a_report_names_both_accesses_once() {
    let sandbox = Sandbox::empty();
    write_opencl(&sandbox, "if (get_global_id(0) == 3) shared[5] = 1;\nif (id >= 9) *own = shared[5];", "");
    let errors = check(&sandbox, "k.cl --build-options=-cl-std=CL3.0", true);
    assert_eq!(errors.matches("a data race").count(), 1);
    let file = sandbox.path("k.cl").display().to_string();
    assert_has(&errors, &format!("at offset 20 of group memory\n  work-item (3, 0, 0) stored at {file}:7\n"));
    assert_has(&errors, &format!("\n  work-item (9, 0, 0) loaded at {file}:8\n"));
    assert_has(&errors, "the checks found 1 fault");
}

#[test]
fn a_race_in_any_process_fails_the_command() {
    let sandbox = Sandbox::empty();
    write_opencl(&sandbox, "data[0] = id;", "");
    let run = "gangway run k.cl --build-options=-cl-std=CL3.0 --grid 2 zeros:i32:1 zeros:i32:1";
    for (own_status, status) in [(0, 3), (7, 7)] {
        let outcome = sandbox.shell(&format!("gangway exec --check sh -c '{run}; {run}; exit {own_status}'"));
        assert_eq!(outcome.status, status);
        assert_has(&outcome.errors, "gangway: the checks found 2 faults");
    }
}
