//! Branches and loops that work-items take differently.

use gangway_tests::{Case, UNWRITTEN, check_cases};

#[test]
fn branches() {
    let cases = [
        Case {
            name: "constants_that_meet",
            body: "and_b32 $s5, $s3, 3; cmp_lt_b1_u32 $c0, $s5, 2; cbr_b1 $c0, @low;
                mov_b32 $s2, 30; cmp_eq_b1_u32 $c0, $s1, 2; cbr_b1 $c0, @end;
                mov_b32 $s2, 40; br @end;
                @low: mov_b32 $s2, 10; cmp_eq_b1_u32 $c0, $s5, 0; cbr_b1 $c0, @end;
                mov_b32 $s2, $s1;
                @end:",
            expected: |scene| [10, scene.n, if scene.n == 2 { 30 } else { 40 }][(scene.word() as usize % 4).min(2)],
        },
        Case {
            name: "switch",
            body: "rem_u32 $s5, $s3, 5; sbr_u32 $s5 [@a, @b, @end, @a, @c];
                @a: add_u32 $s2, $s2, 1;
                @b: add_u32 $s2, $s2, 10; br @end;
                @c: add_u32 $s2, $s2, 100;
                @end: and_b64 $d6, $d2, 1; sbr_u64 $d6 [@even, @odd];
                @odd: add_u32 $s2, $s2, 1000;
                @even:",
            expected: |scene| [11, 10, 0, 11, 100][scene.word() as usize % 5] + scene.n % 2 * 1000,
        },
        Case {
            name: "past_the_table_is_the_last",
            body: "and_b32 $s5, $s3, 31; shr_u32 $s5, $s3, $s5; sbr_u32 $s5 [@a, @b, @c];
                @a: add_u32 $s2, $s2, 1;
                @b: add_u32 $s2, $s2, 10;
                @c: shl_u64 $d6, $d2, 32; sbr_u64 $d6 [@zero, @end];
                @zero: add_u32 $s2, $s2, 100;
                @end:",
            expected: |scene| {
                [11, 10, 0][(scene.word() >> (scene.word() % 32)).min(2) as usize] + if scene.n == 0 { 100 } else { 0 }
            },
        },
        Case {
            name: "conditions_on_each_dimension",
            body: "workitemabsid_u32 $s5, 0; workitemabsid_u32 $s6, 1; workitemabsid_u32 $s7, 2;
                cmp_gt_b1_u32 $c0, $s6, $s1; cbr_b1 $c0, @z; add_u32 $s2, $s2, 1;
                cmp_lt_b1_s32 $c0, $s5, 3; cbr_b1 $c0, @end; add_u32 $s2, $s2, 2;
                @z: cmp_eq_b1_u32 $c0, $s7, 1; cbr_b1 $c0, @end; add_u32 $s2, $s2, 4;
                @end:",
            expected: |scene| match scene.item.absolute {
                [x, y, _] if y <= scene.n && x < 3 => 1,
                [_, y, z] => 3 * u32::from(y <= scene.n) + 4 * u32::from(z != 1),
            },
        },
        Case {
            name: "early_return",
            body: "cmp_ge_b1_s32 $c0, $s3, 0; cbr_b1 $c0, @stay; ret; @stay: mov_b32 $s2, $s0;",
            expected: |scene| if scene.word().cast_signed() < 0 { UNWRITTEN } else { scene.item.id },
        },
    ];
    check_cases("", &cases);
}

#[test]
fn loops() {
    let cases = [
        Case {
            name: "collatz",
            body: "and_b32 $s5, $s3, 1023; add_u32 $s5, $s5, 1;
                @top: cmp_eq_b1_u32 $c0, $s5, 1; cbr_b1 $c0, @end;
                add_u32 $s2, $s2, 1; and_b32 $s6, $s5, 1; cmp_eq_b1_u32 $c0, $s6, 0; cbr_b1 $c0, @even;
                mad_u32 $s5, $s5, 3, 1; br @top;
                @even: shr_u32 $s5, $s5, 1; br @top;
                @end:",
            expected: |scene| {
                let next = |&x: &u32| (x != 1).then(|| if x % 2 == 0 { x / 2 } else { 3 * x + 1 });
                std::iter::successors(Some(scene.word() % 1024 + 1), next).count() as u32 - 1
            },
        },
        Case {
            name: "uniform_values_leave_a_divergent_loop",
            body: "and_b32 $s5, $s3, 7; mov_b32 $s6, 0; mov_b64 $d6, 1; mov_b1 $c1, 0; mov_f64 $d7, 0.0;
                @top: add_u32 $s6, $s6, 1; shl_u64 $d6, $d6, 5; not_b1 $c1, $c1; add_f64 $d7, $d7, 1000.0;
                cmp_le_b1_u32 $c0, $s6, $s5; cbr_b1 $c0, @top;
                lastbit_u32_u64 $s2, $d6; cmov_b32 $s7, $c1, 100, 0; cvt_u32_f64 $s8, $d7;
                add_u32 $s2, $s2, $s6; add_u32 $s2, $s2, $s7; add_u32 $s2, $s2, $s8;",
            expected: |scene| {
                let turns = scene.word() % 8 + 1;
                1006 * turns + 100 * (turns % 2)
            },
        },
        Case {
            name: "values_that_swap",
            body: "and_b32 $s5, $s3, 3; mov_b32 $s2, $s0; mov_b32 $s6, $s1;
                @top: mov_b32 $s7, $s2; mov_b32 $s2, $s6; mov_b32 $s6, $s7;
                sub_u32 $s5, $s5, 1; cmp_ge_b1_s32 $c0, $s5, 0; cbr_b1 $c0, @top;",
            expected: |scene| if scene.word() % 2 == 0 { scene.n } else { scene.item.id },
        },
        Case {
            name: "break_and_continue_over_two_levels",
            body: "mov_b32 $s5, 0;
                @outer: cmp_ge_b1_u32 $c0, $s5, $s1; cbr_b1 $c0, @end; add_u32 $s5, $s5, 1; mov_b32 $s6, 0;
                @inner: mad_u32 $s7, $s5, 3, $s6; bitextract_u32 $s7, $s3, $s7, 3; add_u32 $s6, $s6, 1;
                cmp_eq_b1_u32 $c0, $s7, 0; cbr_b1 $c0, @escape;
                cmp_eq_b1_u32 $c0, $s7, 1; cbr_b1 $c0, @outer;
                add_u32 $s2, $s2, $s7; cmp_lt_b1_u32 $c0, $s6, 3; cbr_b1 $c0, @inner;
                add_u32 $s2, $s2, 100; br @outer;
                @escape: mad_u32 $s2, $s5, 10000, $s2;
                @end:",
            expected: |scene| {
                let mut sum = 0;
                'outer: for outer in 1..=scene.n {
                    for inner in 0..3 {
                        match (scene.word() >> (3 * outer + inner)) & 7 {
                            0 => return sum + 10000 * outer,
                            1 => continue 'outer,
                            bits => sum += bits,
                        }
                    }
                    sum += 100;
                }
                sum
            },
        },
        Case {
            name: "uniform_exit_under_a_divergent_condition",
            body: "@top: shr_u32 $s5, $s3, $s2; and_b32 $s5, $s5, 1; cmp_eq_b1_u32 $c0, $s5, 0; cbr_b1 $c0, @next;
                cmp_ge_b1_u32 $c0, $s2, $s1; cbr_b1 $c0, @end;
                @next: add_u32 $s2, $s2, 1; cmp_lt_b1_u32 $c0, $s2, 9; cbr_b1 $c0, @top;
                @end:",
            expected: |scene| (scene.n..9).find(|bit| (scene.word() >> bit) & 1 == 1).unwrap_or(9),
        },
        Case {
            name: "return_from_a_loop",
            body: "@top: shr_u32 $s5, $s3, $s2; and_b32 $s5, $s5, 3; cmp_ne_b1_u32 $c0, $s5, 0; cbr_b1 $c0, @next;
                st_global_u32 $s2, [$d4]; ret;
                @next: add_u32 $s2, $s2, 1; cmp_le_b1_u32 $c0, $s2, $s1; cbr_b1 $c0, @top;
                mov_b32 $s2, 99;",
            expected: |scene| (0..=scene.n).find(|bit| (scene.word() >> bit) & 3 == 0).unwrap_or(99),
        },
        Case {
            name: "counter_that_wraps",
            body: "and_b32 $s5, $s0, 15; add_u32 $s5, $s5, 0x7ffffff8;
                @top: add_u32 $s2, $s2, 1; add_s32 $s5, $s5, 1; cmp_gt_b1_s32 $c0, $s5, 0; cbr_b1 $c0, @top;",
            expected: |scene| 8_u32.saturating_sub(scene.item.id % 16).max(1),
        },
    ];
    check_cases("", &cases);
}
