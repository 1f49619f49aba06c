//! The whole text of reports, how they are counted, and the choice of checks.

use crate::sandbox::{Sandbox, assert_has};

/// One fault for each check that needs no host, with the one that stops the kernel last.
const EVERY_FAULT: &str = "kernel void k(global int *data, local int *scratch, local int *more) {
    int id = get_global_id(0), never_set;
    data[0] = id + 1;
    data[1] = 7;
    if (id == 0) data[2] = never_set;
    if (id == 0) *(global int *)((global char *)data + 18) = 1;
    work_group_broadcast(id, id);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 1) scratch[4] = 1;
}";

const RACE: &str = "a data race in kernel &k, at offset 0 of data";
const EQUAL_STORES: &str = "a data race in kernel &k, at offset 4 of data";
const UNINITIALIZED: &str = "an uninitialized value";
const MISALIGNED: &str = "a misaligned access";
const DIVERGENT: &str = "a divergent collective call";
const OUTSIDE: &str = "outside its argument";

#[test]
fn choosing_checks_turns_the_others_off() {
    let choices: [(&str, &[&str]); 10] = [
        ("default", &[RACE, UNINITIALIZED, MISALIGNED, DIVERGENT, OUTSIDE]),
        ("races", &[RACE]),
        ("same-value-races", &[RACE, EQUAL_STORES]),
        ("uninitialized", &[UNINITIALIZED]),
        ("alignment", &[MISALIGNED]),
        ("collectives", &[DIVERGENT]),
        ("bounds", &[OUTSIDE]),
        ("permissions", &[]),
        ("alignment,races", &[RACE, MISALIGNED]),
        ("no-races,no-bounds", &[UNINITIALIZED, MISALIGNED, DIVERGENT]),
    ];
    let sandbox = Sandbox::empty();
    sandbox.write("k.cl", EVERY_FAULT);
    let run = "gangway run k.cl --build-options=-cl-std=CL3.0 --grid 2 zeros:i32:8 local:16 local:16";
    for (list, expected) in choices {
        let outcome = sandbox.shell(&format!("{run} --check={list}"));
        let mut found = vec![RACE, EQUAL_STORES, UNINITIALIZED, MISALIGNED, DIVERGENT, OUTSIDE];
        found.retain(|words| outcome.errors.contains(words));
        assert_eq!(found, expected, "{list}:\n{}", outcome.errors);
        assert_eq!(outcome.status, if expected.is_empty() { 0 } else { 3 }, "{list}");
    }
}

#[test]
fn a_report_names_both_accesses_once_and_the_kernel_goes_on() {
    let sandbox = Sandbox::empty();
    let source = "kernel void k(global int *data) {
        local int tile[64];
        int id = get_global_id(0);
        if (id == 3) tile[5] = 1;
        if (id >= 9) data[id] = tile[5];
        if (id == 63) data[0] = 42;
    }";
    sandbox.write("k.cl", source);
    let outcome = sandbox.shell("gangway run k.cl --check --grid 64 zeros:i32 --print data");
    let file = sandbox.path("k.cl").display().to_string();
    let expected = [
        "gangway: a data race in kernel &k, at offset 20 of tile",
        "  work-item (3, 0, 0) stored at k.cl:4",
        "    if (id == 3) tile[5] = 1;",
        "  work-item (9, 0, 0) loaded at k.cl:5",
        "    if (id >= 9) data[id] = tile[5];",
        "error: the checks found 1 fault",
    ];
    assert_eq!(Vec::from_iter(outcome.errors.replace(&file, "k.cl").lines()), expected);
    assert_eq!(outcome.status, 3);
    assert_has(&outcome.out, "data = [42, 0,");
}

#[test]
fn work_items_are_named_in_all_dimensions() {
    let sandbox = Sandbox::empty();
    let source = "kernel void k(global int *data) {
        if (get_global_id(0) == 1 && get_global_id(1) == 2 && get_global_id(2) == 3) *data = 1;
        if (get_global_id(0) == 4 && get_global_id(1) == 0 && get_global_id(2) == 1) *data = 2;
    }";
    sandbox.write("k.cl", source);
    let outcome = sandbox.shell("gangway run k.cl --check --grid 6x4x4 --group 3x2x2 zeros:i32:1");
    assert_eq!(outcome.status, 3);
    assert_has(&outcome.errors, "work-item (1, 2, 3) stored");
    assert_has(&outcome.errors, "work-item (4, 0, 1) stored");
}

#[test]
fn a_race_in_any_process_fails_the_command_and_counts_once() {
    let sandbox = Sandbox::empty();
    sandbox.write("k.cl", "kernel void k(global int *data) { *data = get_global_id(0); }");
    let run = "gangway run k.cl --grid 2 zeros:i32:1";
    for (own_status, status) in [(0, 3), (7, 7)] {
        let outcome = sandbox.shell(&format!("gangway exec --check sh -c '{run}; {run}; exit {own_status}'"));
        assert_eq!(outcome.status, status);
        assert_eq!(outcome.errors.matches("a data race").count(), 2, "{}", outcome.errors);
        assert_eq!(outcome.errors.lines().last(), Some("gangway: the checks found 1 fault"));
    }
}

#[test]
fn an_access_far_from_its_argument_names_no_other_buffer() {
    let sandbox = Sandbox::empty();
    let source = "kernel void k(volatile global long *data, global long *other) {
        data[0] = other - data;
        data[1] = data[data[0] + 1];
    }";
    sandbox.write("k.cl", source);
    let outcome = sandbox.shell("gangway run k.cl --check --grid 1 zeros:i64:2 zeros:i64:1");
    assert_eq!(outcome.status, 3);
    assert_has(&outcome.errors, "outside its argument of 16 bytes");
}
