//! Loops in which a work-item waits for another of its group, and loops that only look as if it did.

use gangway_tests::{BARRIER, Buffer, Case, Config, Grid, Module, assert_same, call, function, kernel};

/// Each kernel runs on both paths. The one that calls a function has only the scalar one, since that is recursive.
fn check_waiting(definitions: &str, bodies: &[(&str, String)], expected: impl Fn(Grid) -> Vec<u32>) {
    let kernels = bodies.iter().map(|(name, body)| kernel(name, &body.replace("BARRIER;", BARRIER)));
    let module = Module::new(&(definitions.to_owned() + &kernels.collect::<String>()));
    for program in module.programs_for(Config::all()) {
        for (name, body) in bodies {
            let kernel = if body.contains("call ") { program.kernel_on_any_path(name) } else { program.kernel(name) };
            for grid in [Grid::new([128], [64]), Grid::new([50], [21])] {
                let output = Buffer::filled(grid.items(), 0_u32);
                kernel.run(grid, &[output.address(), 0, 0]);
                assert_same(&output.to_vec(), &expected(grid), format!("{kernel} on {grid}"));
            }
        }
    }
}

/// The last work-item goes first, so all others must yield to it.
#[test]
fn a_work_item_can_wait_for_a_later_one() {
    let look = "atomic_ld_group_scacq_wg_b32 $s5, [&turn];";
    let other = "cmp_ne_b1_u32 $c0, $s5, $s4; cbr_b1 $c0,";
    let own = "cmp_eq_b1_u32 $c0, $s5, $s4; cbr_b1 $c0,";
    let noted = |segment: &str, place: &str| {
        format!(
            "st_{segment}_u32 0, {place}; @wait: {look} {other} @ask; st_{segment}_u32 1, {place};
            @ask: ld_{segment}_u32 $s7, {place}; cmp_eq_b1_u32 $c0, $s7, 0; cbr_b1 $c0, @wait;"
        )
    };
    let bounded = |look: &str| {
        format!(
            "mov_b32 $s7, 0; @wait: {look} {own} @go;
            add_u32 $s7, $s7, 1; cmp_lt_b1_u32 $c0, $s7, 1000000; cbr_b1 $c0, @wait; ret; @go:"
        )
    };
    let waits = [
        ("directly", format!("@wait: {look} {other} @wait;")),
        (
            "through_a_branch",
            format!(
                "mov_b32 $s7, 0; @wait: {look} {other} @ask; mov_b32 $s7, 1; st_global_u32 0, [$d4];
                @ask: cmp_eq_b1_u32 $c0, $s7, 0; cbr_b1 $c0, @wait;"
            ),
        ),
        ("through_private_memory", format!("private_u32 %seen[2]; {}", noted("private", "[%seen][$s1]"))),
        ("through_global_memory", noted("global", "[$d4]")),
        (
            "through_group_memory",
            format!(
                "group_u32 %seen[64]; shl_u32 $s8, $s3, 2;
                @wait: {look} st_group_u32 $s5, [%seen][$s8]; ld_group_u32 $s5, [%seen][$s8]; {other} @wait;"
            ),
        ),
        (
            "through_the_count_of_an_inner_loop",
            format!(
                "@wait: mov_b32 $s7, 0;
                @inner: add_u32 $s7, $s7, 1; cmp_eq_b1_u32 $c0, $s7, 3; cbr_b1 $c0, @ask; {look} {own} @inner;
                @ask: cmp_ne_b1_u32 $c0, $s7, 3; cbr_b1 $c0, @wait;"
            ),
        ),
        ("by_adding_nothing", format!("@wait: atomic_add_group_scacq_wg_u32 $s5, [&turn], $s1; {other} @wait;")),
        ("within_a_bound", bounded(look)),
        ("through_a_function", bounded(&call("$s5", "look", &["1"]))),
    ];
    // Recursion keeps it from being inlined.
    let deeper = call("$s5", "look", &["0"]);
    let body = format!("{look} cmp_eq_b1_u32 $c0, $s0, 0; cbr_b1 $c0, @end; {deeper} @end: mov_b32 $s0, $s5;");
    let take_turn = |wait| {
        format!(
            "group_u32 %sum; currentworkgroupsize_u32 $s2, 0; workitemid_u32 $s3, 0; add_u32 $s4, $s3, 1;
            atomicnoret_st_group_rlx_wg_b32 [&turn], $s2; atomicnoret_st_group_rlx_wg_b32 [%sum], 0;
            BARRIER;
            {wait}
            ld_group_u32 $s6, [%sum]; add_u32 $s6, $s6, $s3; st_group_u32 $s6, [%sum]; st_global_u32 $s6, [$d4];
            atomicnoret_st_group_screl_wg_b32 [&turn], $s3;"
        )
    };
    let definitions = format!("group_u32 &turn; {}", function("look", 1, &body));
    check_waiting(&definitions, &waits.map(|(name, wait)| (name, take_turn(wait))), |grid| {
        grid.work_items().map(|item| (item.local[0]..item.group_size[0]).sum()).collect()
    });
}

#[test]
fn locks() {
    let count = "ld_group_u32 $s3, [%count]; add_u32 $s3, $s3, 1; st_group_u32 $s3, [%count];";
    let clear = &format!("{count} atomicnoret_st_group_screl_wg_b32 [%lock], 0;");
    let give_back = "atomicnoret_sub_group_screl_wg_u32 [%lock], 1;";
    let until_zero = |take: &str| format!("@take: {take} cmp_ne_b1_u32 $c0, $s2, 0; cbr_b1 $c0, @take; {clear}");
    let locks = [
        ("compare_and_swap", until_zero("atomic_cas_group_scacq_wg_b32 $s2, [%lock], 0, 1;")),
        ("exchange", until_zero("atomic_exch_group_scacq_wg_b32 $s2, [%lock], 1;")),
        (
            "held_inside_the_loop",
            format!(
                "mov_b32 $s5, 0; @take: atomic_cas_group_scacq_wg_b32 $s2, [%lock], 0, 1;
                cmp_ne_b1_u32 $c0, $s2, 0; cbr_b1 $c0, @ask; {clear} mov_b32 $s5, 1;
                @ask: cmp_eq_b1_u32 $c0, $s5, 0; cbr_b1 $c0, @take;"
            ),
        ),
        (
            "ticket",
            format!(
                "atomic_add_group_rlx_wg_u32 $s4, [%next], 1;
                @take: atomic_ld_group_scacq_wg_b32 $s2, [%lock]; cmp_lt_b1_u32 $c0, $s2, $s4; cbr_b1 $c0, @take;
                {count} atomicnoret_add_group_screl_wg_u32 [%lock], 1;"
            ),
        ),
        // The rest look like loops that wait for nobody: a retry, and drawing a number.
        (
            "bit",
            format!(
                "mov_b32 $s5, 0; @take: mov_b32 $s4, $s5; or_b32 $s6, $s4, 1;
                atomic_cas_group_scacq_wg_b32 $s2, [%lock], $s4, $s6;
                and_b32 $s5, $s2, -2; cmp_ne_b1_u32 $c0, $s2, $s4; cbr_b1 $c0, @take; {clear}"
            ),
        ),
        ("increment", until_zero("atomic_add_group_scacq_wg_u32 $s2, [%lock], 1;")),
        (
            "semaphore",
            format!(
                "@take: atomic_add_group_scacq_wg_u32 $s2, [%lock], 1; cmp_lt_b1_u32 $c0, $s2, 1; cbr_b1 $c0, @held;
                {give_back} br @take; @held: {count} {give_back}"
            ),
        ),
    ];
    let between_barriers = |lock| {
        format!(
            "group_u32 %lock; group_u32 %next; group_u32 %count;
            st_group_u32 0, [%lock]; st_group_u32 0, [%next]; st_group_u32 0, [%count];
            BARRIER; {lock} BARRIER;
            ld_group_u32 $s3, [%count]; st_global_u32 $s3, [$d4];"
        )
    };
    check_waiting("", &locks.map(|(name, lock)| (name, between_barriers(lock))), |grid| {
        grid.work_items().map(|item| item.group_size[0]).collect()
    });
}

#[test]
fn loops_that_wait_for_nobody_stay_in_gangs() {
    let cases = [
        Case {
            name: "a_retry_that_may_give_up",
            body: "group_u32 %least; st_group_u32 -1, [%least]; BARRIER; atomic_ld_group_rlx_wg_b32 $s5, [%least];
                @retry: mov_b32 $s6, $s5; cmp_le_b1_u32 $c0, $s6, $s3; cbr_b1 $c0, @end;
                atomic_cas_group_rlx_wg_b32 $s5, [%least], $s6, $s3; cmp_ne_b1_u32 $c0, $s5, $s6; cbr_b1 $c0, @retry;
                @end: BARRIER; ld_group_u32 $s2, [%least];",
            expected: |scene| scene.members().map(|other| other.word()).min().unwrap(),
        },
        Case {
            name: "a_queue_of_tasks_that_are_all_alike",
            body: "group_u32 %next; group_u32 %done; st_group_u32 0, [%next]; st_group_u32 0, [%done]; BARRIER;
                @draw: atomic_add_group_rlx_wg_u32 $s5, [%next], 1; cmp_ge_b1_u32 $c0, $s5, 300; cbr_b1 $c0, @end;
                atomicnoret_add_group_rlx_wg_u32 [%done], 2; br @draw;
                @end: BARRIER; ld_group_u32 $s2, [%done];",
            expected: |_| 600,
        },
        Case {
            name: "probing_a_table",
            body: "group_u32 %table[256]; shl_u32 $s5, $s4, 2; st_group_u32 0, [%table][$s5]; BARRIER; mov_b32 $s5, 0;
                @probe: atomic_cas_group_rlx_wg_b32 $s6, [%table][$s5], 0, 7;
                cmp_eq_b1_u32 $c0, $s6, 0; cbr_b1 $c0, @end;
                add_u32 $s5, $s5, 4; cmp_lt_b1_u32 $c0, $s5, 1024; cbr_b1 $c0, @probe;
                @end: BARRIER; shl_u32 $s5, $s4, 2; ld_group_u32 $s2, [%table][$s5];",
            expected: |_| 7,
        },
        Case {
            name: "rounds_until_nothing_changes",
            body: "group_u32 %changed; and_b32 $s5, $s3, 7;
                @round: st_group_u32 0, [%changed]; BARRIER;
                atomicnoret_or_group_rlx_wg_b32 [%changed], $s5; shr_u32 $s5, $s5, 1; add_u32 $s2, $s2, 1; BARRIER;
                atomic_ld_group_rlx_wg_b32 $s6, [%changed]; BARRIER; cmp_ne_b1_u32 $c0, $s6, 0; cbr_b1 $c0, @round;",
            expected: |scene| 33 - scene.members().fold(0, |all, other| all | other.word() & 7).leading_zeros(),
        },
        Case {
            name: "a_search_that_another_may_call_off",
            body: "mov_b64 $d6, 0;
                @search: atomic_ld_global_rlx_agent_b32 $s5, [$d4]; cmp_eq_b1_u32 $c0, $s5, 0; cbr_b1 $c0, @end;
                add_u64 $d7, $d5, $d6; ld_global_u8 $s6, [$d7]; max_u32 $s2, $s2, $s6;
                add_u64 $d6, $d6, 1; cmp_lt_b1_u64 $c0, $d6, 4; cbr_b1 $c0, @search; @end:",
            expected: |scene| scene.word().to_le_bytes().into_iter().max().unwrap().into(),
        },
    ];
    let program = Module::new(&cases.iter().map(Case::text).collect::<String>()).finalize(Config::best());
    cases.iter().for_each(|case| case.check(&program.kernel(case.name)));
}
