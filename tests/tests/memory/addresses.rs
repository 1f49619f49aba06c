//! `lda`, `stof`, `ftos`, `segmentp` and `nullptr`, and how addresses are formed.

use gangway_tests::{Case, check_cases};

#[test]
fn conversions_and_null_pointers() {
    let cases = [
        Case {
            name: "null_values",
            body: "nullptr_group_u32 $s5; nullptr_private_u32 $s6; nullptr_u64 $d6;
                stof_group_u64_u32 $d8, $s5; stof_private_u64_u32 $d9, $s6;
                or_b64 $d6, $d6, $d8; or_b64 $d6, $d6, $d9;
                ftos_group_u32_u64 $s7, $d6; ftos_private_u32_u64 $s8, $d6;
                cmp_eq_u32_u64 $s2, $d6, 0;
                and_b32 $s2, $s2, $s5; and_b32 $s2, $s2, $s6; and_b32 $s2, $s2, $s7; and_b32 $s2, $s2, $s8;",
            expected: |_| u32::MAX,
        },
        Case {
            name: "null_in_some_work_items",
            body: "group_u32 %shared[4];
                lda_group_u32 $s5, [%shared]; nullptr_group_u32 $s6;
                cmp_lt_b1_s32 $c0, $s3, 0; cmov_b32 $s5, $c0, $s6, $s5;
                stof_group_u64_u32 $d6, $s5; ftos_group_u32_u64 $s7, $d6;
                cmp_eq_b1_u64 $c1, $d6, 0; cmov_b32 $s2, $c1, 100, 200;
                sub_u32 $s7, $s7, $s5; add_u32 $s2, $s2, $s7;",
            expected: |scene| if scene.word().cast_signed() < 0 { 100 } else { 200 },
        },
        Case {
            name: "which_segment",
            body: "group_u32 %shared[4]; private_u32 %own[4];
                lda_group_u32 $s5, [%shared][12]; stof_group_u64_u32 $d6, $s5;
                lda_private_u32 $s5, [%own][12]; stof_private_u64_u32 $d7, $s5;
                and_b32 $s5, $s3, 3; nullptr_u64 $d8;
                cmp_eq_b1_u32 $c0, $s5, 0; cmov_b64 $d8, $c0, $d5, $d8;
                cmp_eq_b1_u32 $c0, $s5, 1; cmov_b64 $d8, $c0, $d6, $d8;
                cmp_eq_b1_u32 $c0, $s5, 2; cmov_b64 $d8, $c0, $d7, $d8;
                segmentp_global_b1_u64 $c0, $d8; cmov_b32 $s2, $c0, 1, 0;
                segmentp_group_b1_u64 $c0, $d8; cmov_b32 $s5, $c0, 2, 0; or_b32 $s2, $s2, $s5;
                segmentp_private_b1_u64 $c0, $d8; cmov_b32 $s5, $c0, 4, 0; or_b32 $s2, $s2, $s5;",
            expected: |scene| [1, 2, 4, 7][scene.word() as usize % 4],
        },
        Case {
            name: "flat_to_private_and_back",
            body: "private_u32 %own[8];
                and_b32 $s5, $s3, 28; cvt_u64_u32 $d7, $s5;
                lda_private_u32 $s6, [%own]; stof_private_nonull_u64_u32 $d6, $s6; add_u64 $d6, $d6, $d7;
                st_u32 $s0, [$d6];
                ftos_private_nonull_u32_u64 $s7, $d6;
                ld_private_u32 $s2, [$s7]; ld_private_u32 $s8, [%own][$s5]; add_u32 $s2, $s2, $s8;",
            expected: |scene| 2 * scene.item.id,
        },
        Case {
            name: "flat_to_group_and_back",
            body: "group_u32 %shared[256];
                shl_u32 $s5, $s4, 2; lda_group_u32 $s6, [%shared][$s5]; stof_group_nonull_u64_u32 $d6, $s6;
                st_u32 $s3, [$d6];
                BARRIER;
                cvt_u64_u32 $d7, $s5; sub_u64 $d6, $d6, $d7; ftos_group_nonull_u32_u64 $s7, $d6;
                ld_group_u32 $s2, [$s7];",
            expected: |scene| scene.of_rank(0).word(),
        },
        Case {
            name: "lda_of_registers_and_arguments",
            body: "lda_global_u64 $d6, [$d5+40]; lda_u64 $d6, [$d6-8]; ld_global_u32 $s2, [$d6-32];
                lda_kernarg_u64 $d7, [%in]; ld_kernarg_u32 $s5, [$d7+8]; xor_b32 $s2, $s2, $s5;",
            expected: |scene| scene.word() ^ scene.n,
        },
        Case {
            name: "segment_addresses_wrap_at_32_bits",
            body: "group_u32 %shared[256]; private_u32 %own[2];
                shl_u32 $s5, $s4, 2; sub_u32 $s6, $s5, 64; st_group_u32 $s3, [%shared][$s6+64];
                and_b32 $s7, $s3, 4; sub_u32 $s8, $s7, 64; st_private_u32 $s0, [%own][$s8+64];
                ld_group_u32 $s2, [%shared][$s5]; ld_private_u32 $s9, [%own][$s7]; xor_b32 $s2, $s2, $s9;",
            expected: |scene| scene.word() ^ scene.item.id,
        },
        Case {
            name: "private_memory_varies_at_one_address",
            body: "private_u32 %own[8];
                shl_u32 $s5, $s1, 2; st_private_u32 1, [%own][$s5];
                cmp_lt_b1_s32 $c0, $s3, 0; cbr_b1 $c0, @load;
                st_private_u32 2, [%own][$s5];
                @load: ld_private_u32 $s2, [%own][$s5];",
            expected: |scene| if scene.word().cast_signed() < 0 { 1 } else { 2 },
        },
        Case {
            name: "accesses_that_alias",
            body: "st_global_u32 $s3, [$d4]; st_global_u8 0x77, [$d4+1]; ld_global_f32 $s5, [$d4];
                st_u16 $s0, [$d4+2]; ld_global_u32 $s2, [$d4]; add_u32 $s2, $s2, $s5;",
            expected: |scene| {
                let first = (scene.word() & !0xff00) | 0x7700;
                first.wrapping_add((first & 0xffff) | (scene.item.id << 16))
            },
        },
    ];
    check_cases("", &cases);
}
