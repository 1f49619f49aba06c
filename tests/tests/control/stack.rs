//! `alloca`, and kernels with as many registers as HSAIL allows.

use gangway_tests::{Buffer, Case, Grid, Module, assert_same, call, check_cases, function, kernel};
use hsa_sys::HSA_STATUS_ERROR_OUT_OF_RESOURCES;

#[test]
fn alloca() {
    let scratch = "alloca_align(4)_u32 $s1, 400000; st_private_u32 $s0, [$s1+399996]; ld_private_u32 $s0, [$s1+399996];
        add_u32 $s0, $s0, 1;";
    let cases = [
        Case {
            name: "aligned_as_private_and_as_flat_addresses",
            body: "private_u8 %odd[3]; and_b32 $s5, $s3, 1; st_private_u8 $s0, [%odd][$s5];
                and_b32 $s6, $s3, 7; alloca_u32 $s6, $s6;
                alloca_align(16)_u32 $s7, 1; alloca_align(256)_u32 $s8, 4;
                stof_private_u64_u32 $d6, $s8; st_u32 $s3, [$d6]; st_private_u8 0xff, [$s7];
                cvt_u32_u64 $s9, $d6; or_b32 $s9, $s9, $s8; and_b32 $s9, $s9, 255; and_b32 $s7, $s7, 15;
                segmentp_private_b1_u64 $c0, $d6; cmov_b32 $s6, $c0, 0, 1000;
                ld_private_u32 $s2, [$s8]; ld_private_u8 $s5, [%odd][$s5];
                add_u32 $s2, $s2, $s5; add_u32 $s2, $s2, $s6; add_u32 $s2, $s2, $s7; add_u32 $s2, $s2, $s9;",
            expected: |scene| scene.word().wrapping_add(scene.item.id % 256),
        },
        Case {
            name: "a_list_of_nodes_of_varying_sizes_across_a_barrier",
            body: "and_b32 $s5, $s3, 7; mov_b32 $s6, 0; mov_b32 $s9, $s5;
                @grow: mad_u32 $s7, $s5, 12, 8; alloca_align(4)_u32 $s7, $s7;
                add_u32 $s8, $s0, $s5; st_private_u32 $s6, [$s7]; st_private_u32 $s8, [$s7+4]; mov_b32 $s6, $s7;
                sub_u32 $s5, $s5, 1; cmp_ge_b1_s32 $c0, $s5, 0; cbr_b1 $c0, @grow;
                BARRIER;
                alloca_align(4)_u32 $s7, 8; st_private_u32 0, [$s7]; st_private_u32 0, [$s7+4];
                @walk: ld_private_u32 $s8, [$s6+4]; ld_private_u32 $s6, [$s6]; mad_u32 $s2, $s2, 5, $s8;
                sub_u32 $s9, $s9, 1; cmp_ge_b1_s32 $c0, $s9, 0; cbr_b1 $c0, @walk;",
            expected: |scene| (0..=scene.word() % 8).fold(0, |hash, node| hash * 5 + scene.item.id + node),
        },
        Case {
            name: "returning_frees_it",
            body: &format!(
                "alloca_align(4)_u32 $s6, 4; st_private_u32 $s3, [$s6]; and_b32 $s5, $s3, 15;
                @top: {} cmp_le_b1_u32 $c0, $s2, $s5; cbr_b1 $c0, @top;
                ld_private_u32 $s6, [$s6]; xor_b32 $s2, $s2, $s6;",
                call("$s2", "scratch", &["$s2"])
            ),
            expected: |scene| (scene.word() % 16 + 1) ^ scene.word(),
        },
    ];
    check_cases(&function("scratch", 1, scratch), &cases);
}

#[test]
fn too_much_is_a_queue_error_unless_the_packet_asks_for_it() {
    // Each work-item takes as many bytes as its word of the input says. The others do not try the size of -1.
    let body = "ld_global_u32 $s3, [$d5]; cmp_eq_b1_u32 $c0, $s3, -1; cbr_b1 $c0, @end;
        alloca_align(4)_u32 $s5, $s3; add_u32 $s6, $s5, $s3; st_private_u32 $s0, [$s5]; st_private_u32 $s0, [$s6-4];
        ld_private_u32 $s5, [$s5]; ld_private_u32 $s6, [$s6-4]; add_u32 $s2, $s5, $s6; st_global_u32 $s2, [$d4];
        @end:";
    const MIB: u32 = 1 << 20;
    let trials = [
        (MIB, 0, true),
        (2 * MIB, 0, false),
        (2 * MIB, 2 * MIB, true),
        (8 * MIB, 8 * MIB, true),
        (8 * MIB + 4, 64 * MIB, false),
        (0x8000_0000, 0, false),
        (0xffff_fffc, 8 * MIB, false),
    ];
    for program in Module::new(&kernel("take", body)).programs() {
        for (size, asked, fits) in trials {
            let sizes = Vec::from_iter((0..100).map(|id| [u32::MAX, 8, size][id % 3]));
            let kernel = program.kernel("take");
            let input = Buffer::new(&sizes);
            let output = Buffer::filled(100, 0_u32);
            let grid = Grid::new([100], [64]).with_dynamic_private_bytes(asked);
            let outcome = kernel.try_run(grid, &[output.address(), input.address(), 0]);
            let context = format!("{kernel} takes {size} of {asked} bytes");
            assert_eq!(outcome, if fits { Ok(()) } else { Err(HSA_STATUS_ERROR_OUT_OF_RESOURCES) }, "{context}");
            if fits {
                let expected = Vec::from_iter((0..100).map(|id| if id % 3 == 0 { 0 } else { 2 * id }));
                assert_same(&output.to_vec(), &expected, context);
            }
        }
    }
}

/// The `s`, `d` and `q` registers share 2,048 words, and there are 128 `c` registers.
#[test]
fn the_highest_registers() {
    let chain = |last: u32, step: fn(u32) -> String| (10..=last).map(step).collect::<String>();
    let words = chain(2019, |at| format!("add_u32 $s{at}, $s{}, {at};", at - 1));
    let conditions = chain(127, |at| format!("not_b1 $c{at}, $c{};", at - 1));
    let case = Case {
        name: "all_in_use",
        body: &format!(
            "mov_b32 $s9, $s3; cmp_lt_b1_s32 $c9, $s3, 0; {words} {conditions}
            combine_v4_b128_b32 $q3, ($s10, $s1034, $s2019, $s266); BARRIER;
            expand_v4_b32_b128 ($s5, $s6, $s7, $s8), $q3; cmov_b32 $s2, $c127, $s5, $s6;
            xor_b32 $s2, $s2, $s7; xor_b32 $s2, $s2, $s8;"
        ),
        expected: |scene| {
            let register = |at: u32| scene.word().wrapping_add((10..=at).sum());
            register(if scene.word().cast_signed() < 0 { 10 } else { 1034 }) ^ register(2019) ^ register(266)
        },
    };
    check_cases("", &[case]);
}
