//! Barriers in loops and under conditions.

use gangway_tests::{BARRIER, Buffer, Case, Grid, Module, Scene, UNWRITTEN, assert_same, check_cases, kernel};

/// `&rotate` hands each work-item the value of the next in its group. `&size` counts the group's work-items.
const FUNCTIONS: &str = "group_u32 &slots[256];
    function &size(arg_u32 %result)()
    {
        currentworkgroupsize_u32 $s0, 0; currentworkgroupsize_u32 $s1, 1; currentworkgroupsize_u32 $s2, 2;
        mul_u32 $s0, $s0, $s1; mul_u32 $s0, $s0, $s2; st_arg_u32 $s0, [%result];
        ret;
    };
    function &rotate(arg_u32 %result)(arg_u32 %value)
    {
        { arg_u32 %size; call &size(%size)(); ld_arg_u32 $s3, [%size]; }
        currentworkitemflatid_u32 $s0; shl_u32 $s1, $s0, 2; ld_arg_u32 $s2, [%value]; st_group_u32 $s2, [&slots][$s1];
        memfence_screl_wg; barrier; memfence_scacq_wg;
        add_u32 $s0, $s0, 1; rem_u32 $s0, $s0, $s3; shl_u32 $s1, $s0, 2; ld_group_u32 $s2, [&slots][$s1];
        memfence_screl_wg; barrier; memfence_scacq_wg;
        st_arg_u32 $s2, [%result];
        ret;
    };\n";

fn rotated(scene: &Scene, times: u32) -> u32 {
    scene.of_rank(scene.item.rank() + times).word()
}

fn sum(values: impl Iterator<Item = u32>) -> u32 {
    values.fold(0, u32::wrapping_add)
}

fn after_turns(scene: &Scene, turns: u32) -> u32 {
    let Some(turn) = turns.checked_sub(1) else { return scene.word() };
    let start = after_turns(&scene.of_rank(scene.item.rank() + (turn + scene.item.group[0]) % 2), turn);
    (0..start % 4).fold(start, |value, _| value.wrapping_mul(3).wrapping_add(scene.item.id))
}

#[test]
fn sixteen_kibibytes_for_each_of_1024_work_items_live_across() {
    let body = format!(
        "private_u32 %own[4096];
        mov_b32 $s5, 0;
        @fill: mad_u32 $s6, $s0, 16384, $s5; st_private_u32 $s6, [%own][$s5];
        add_u32 $s5, $s5, 4; cmp_lt_b1_u32 $c0, $s5, 16384; cbr_b1 $c0, @fill;
        {BARRIER}
        mov_b32 $s2, 0;
        @read: sub_u32 $s5, $s5, 4; ld_private_u32 $s6, [%own][$s5]; mad_u32 $s2, $s2, 31, $s6;
        cmp_ne_b1_u32 $c0, $s5, 0; cbr_b1 $c0, @read;
        st_global_u32 $s2, [$d4];"
    );
    let hash =
        |id: u32| (0..4096).rev().fold(0_u32, |hash, at| hash.wrapping_mul(31).wrapping_add(id * 16384 + 4 * at));
    let expected = Vec::from_iter((0..3072).map(hash));
    for program in Module::new(&kernel("large", &body)).programs() {
        for grid in [Grid::new([3072], [1024]), Grid::new([96, 32], [32, 32])] {
            let kernel = program.kernel("large");
            let output = Buffer::filled(grid.items(), UNWRITTEN);
            kernel.run(grid, &[output.address(), 0, 0]);
            assert_same(&output.to_vec(), &expected, format!("{kernel} on {grid}"));
        }
    }
}

#[test]
fn in_loops_and_under_conditions() {
    let cases = [
        Case {
            name: "prefix_sum",
            body: "{ arg_u32 %size; call &size(%size)(); ld_arg_u32 $s9, [%size]; }
                mov_b32 $s2, $s3; mov_b32 $s5, 1; shl_u32 $s6, $s4, 2;
                @top: st_group_u32 $s2, [&slots][$s6];
                BARRIER;
                cmp_lt_b1_u32 $c0, $s4, $s5; cbr_b1 $c0, @meet;
                sub_u32 $s7, $s4, $s5; shl_u32 $s7, $s7, 2; ld_group_u32 $s7, [&slots][$s7]; add_u32 $s2, $s2, $s7;
                @meet: BARRIER;
                shl_u32 $s5, $s5, 1; cmp_lt_b1_u32 $c0, $s5, $s9; cbr_b1 $c0, @top;",
            expected: |scene| sum(scene.members().take(scene.item.rank() as usize + 1).map(|other| other.word())),
        },
        Case {
            name: "nested_loops",
            body: "mov_b32 $s2, $s3; mov_b32 $s5, 0;
                @outer: cmp_ge_b1_u32 $c0, $s5, $s1; cbr_b1 $c0, @end; add_u32 $s5, $s5, 1; mov_b32 $s6, $s5;
                @inner: { arg_u32 %r; arg_u32 %v; st_arg_u32 $s2, [%v]; call &rotate(%r)(%v); ld_arg_u32 $s2, [%r]; }
                sub_u32 $s6, $s6, 1; cmp_ne_b1_u32 $c0, $s6, 0; cbr_b1 $c0, @inner;
                br @outer;
                @end:",
            expected: |scene| rotated(scene, (1..=scene.n).sum()),
        },
        Case {
            name: "a_barrier_on_each_side",
            body: "workgroupid_u32 $s5, 0; add_u32 $s5, $s5, $s1; and_b32 $s5, $s5, 1; shl_u32 $s6, $s4, 2;
                cmp_eq_b1_u32 $c0, $s5, 0; cbr_b1 $c0, @even;
                st_group_u32 $s3, [&slots][$s6]; BARRIER; br @end;
                @even: st_group_u32 $s0, [&slots][$s6]; BARRIER;
                @end: ld_group_u32 $s2, [&slots];",
            expected: |scene| match (scene.item.group[0] + scene.n) % 2 {
                0 => scene.of_rank(0).item.id,
                _ => scene.of_rank(0).word(),
            },
        },
        Case {
            name: "under_a_condition_before_a_divergent_loop_in_a_loop",
            body: "mov_b32 $s2, $s3; mov_b32 $s5, 0; workgroupid_u32 $s6, 0;
                @outer: add_u32 $s7, $s5, $s6; and_b32 $s7, $s7, 1; cmp_eq_b1_u32 $c0, $s7, 0; cbr_b1 $c0, @count;
                { arg_u32 %r; arg_u32 %v; st_arg_u32 $s2, [%v]; call &rotate(%r)(%v); ld_arg_u32 $s2, [%r]; }
                @count: and_b32 $s8, $s2, 3;
                @inner: cmp_eq_b1_u32 $c0, $s8, 0; cbr_b1 $c0, @next;
                mad_u32 $s2, $s2, 3, $s0; sub_u32 $s8, $s8, 1; br @inner;
                @next: add_u32 $s5, $s5, 1; cmp_le_b1_u32 $c0, $s5, $s1; cbr_b1 $c0, @outer;",
            expected: |scene| after_turns(scene, scene.n + 1),
        },
        Case {
            name: "count_that_only_looks_varying",
            body: "group_u32 %first;
                cmp_ne_b1_u32 $c0, $s4, 0; cbr_b1 $c0, @wait; st_group_u32 $s0, [%first];
                @wait: BARRIER;
                ld_group_u32 $s5, [%first]; sub_u32 $s5, $s0, $s5; cvt_u64_u32 $d6, $s5;
                mad_s64 $d6, $d6, -4, $d5; ld_global_u32 $s5, [$d6]; and_b32 $s5, $s5, 3; mov_b32 $s2, $s3;
                @top: cmp_eq_b1_u32 $c0, $s5, 0; cbr_b1 $c0, @end;
                { arg_u32 %r; arg_u32 %v; st_arg_u32 $s2, [%v]; call &rotate(%r)(%v); ld_arg_u32 $s2, [%r]; }
                sub_u32 $s5, $s5, 1; br @top;
                @end:",
            expected: |scene| rotated(scene, scene.of_rank(0).word() % 4),
        },
        Case {
            name: "values_of_every_kind_live_across",
            body: "private_u32 %own[4];
                and_b32 $s5, $s3, 12; st_private_u32 $s0, [%own][$s5];
                cmp_lt_b1_s32 $c1, $s3, 0; cvt_f64_u32 $d6, $s3; cvt_f32_u32 $s6, $s0; cvt_u64_u32 $d7, $s3;
                shl_u64 $d7, $d7, 20; mov_b32 $s7, 0;
                @top: BARRIER; add_u32 $s7, $s7, 1; not_b1 $c1, $c1; cmp_le_b1_u32 $c0, $s7, $s1; cbr_b1 $c0, @top;
                cvt_u32_f64 $s2, $d6; shr_u64 $d7, $d7, 21; cvt_u32_u64 $s8, $d7; xor_b32 $s2, $s2, $s8;
                cvt_u32_f32 $s8, $s6; ld_private_u32 $s9, [%own][$s5]; mad_u32 $s8, $s8, $s7, $s9;
                cmov_b32 $s8, $c1, $s8, 0; xor_b32 $s2, $s2, $s8;",
            expected: |scene| {
                let flag = (scene.word().cast_signed() < 0) == (scene.n % 2 == 1);
                scene.word() ^ (scene.word() >> 1) ^ (u32::from(flag) * scene.item.id * (scene.n + 2))
            },
        },
    ];
    check_cases(FUNCTIONS, &cases);
}

#[test]
fn work_items_that_return_drop_out() {
    let cases = [
        Case {
            name: "before_the_barrier",
            body: "group_u32 %count;
                atomicnoret_st_group_rlx_wg_b32 [%count], 0;
                BARRIER;
                cmp_ge_b1_s32 $c0, $s3, 0; cbr_b1 $c0, @stay; ret;
                @stay: atomicnoret_add_group_rlx_wg_u32 [%count], 1;
                BARRIER;
                ld_group_u32 $s2, [%count];",
            expected: |scene| {
                let stays = |scene: &Scene| scene.word().cast_signed() >= 0;
                if stays(scene) { scene.members().filter(stays).count() as u32 } else { UNWRITTEN }
            },
        },
        Case {
            name: "all_but_the_last_few",
            body: "shl_u32 $s5, $s4, 2; st_group_u32 $s3, [&slots][$s5];
                { arg_u32 %size; call &size(%size)(); ld_arg_u32 $s6, [%size]; }
                add_u32 $s7, $s4, $s1; cmp_ge_b1_u32 $c0, $s7, $s6; cbr_b1 $c0, @stay; ret;
                @stay: BARRIER;
                ld_group_u32 $s2, [&slots];",
            expected: |scene| match scene.item.rank() + scene.n >= scene.group.len() as u32 {
                true => scene.of_rank(0).word(),
                false => UNWRITTEN,
            },
        },
        Case {
            name: "some_on_each_turn",
            body: "group_u32 %count;
                atomicnoret_st_group_rlx_wg_b32 [%count], 0; and_b32 $s5, $s3, 7; mov_b32 $s6, 0;
                @top: BARRIER;
                atomicnoret_add_group_rlx_wg_u32 [%count], 1;
                BARRIER;
                ld_group_u32 $s2, [%count]; add_u32 $s6, $s6, 1; cmp_le_b1_u32 $c0, $s6, $s5; cbr_b1 $c0, @top;",
            expected: |scene| scene.members().map(|other| (other.word() % 8).min(scene.word() % 8) + 1).sum(),
        },
    ];
    check_cases(FUNCTIONS, &cases);
}
