//! Modules that cannot be finalized.

use crate::child::Child;
use gangway_tests::{BARRIER, Module, kernel};
use hsa_sys::*;
use std::ops::Range;

/// The field of a BRIG header that holds the module's size, which the API has no other way to learn.
const BYTE_COUNT: Range<usize> = 16..24;
const HEADER_BYTES: usize = 104;

/// A module with many kinds of directives, instructions and operands.
fn sample() -> Vec<u8> {
    let definitions = "global_u32 &table[4] = u32[](1, 2, 3, 4);
        function &twice(arg_u32 %result)(arg_u32 %value)
        {
            ld_arg_u32 $s0, [%value]; add_u32 $s0, $s0, $s0; st_arg_u32 $s0, [%result];
            ret;
        };
        kernel &promise() { maxflatworkgroupsize 256; requireddim 1; ret; };\n";
    let body = format!(
        "group_u32 %shared[64]; private_u32 %own[4];
        and_b32 $s2, $s0, 12; ld_v2_global_u32 ($s3, $s4), [&table][4]; st_private_u32 $s3, [%own][$s2];
        @top: atomic_add_group_rlx_wg_u32 $s5, [%shared][$s2+4], $s4; {BARRIER}
        sub_u32 $s1, $s1, 1; cmp_gt_b1_s32 $c0, $s1, 0; cbr_b1 $c0, @top;
        and_b32 $s6, $s5, 1; sbr_u32 $s6 [@call, @end];
        @call: {{ arg_u32 %r; arg_u32 %v; st_arg_u32 $s5, [%v]; call &twice(%r)(%v); ld_arg_u32 $s5, [%r]; }}
        @end: cvt_f32_u32 $s5, $s5; fma_ftz_f32 $s5, $s5, 0.5f, $s5; st_global_f32 $s5, [$d4];"
    );
    Module::new(&(definitions.to_owned() + &kernel("sample", &body))).brig().to_vec()
}

/// Every module must be refused as invalid, with one line each.
#[track_caller]
fn assert_invalid(modules: &[Vec<u8>]) {
    let report = Child::finalizing(modules).report();
    for (status, module) in report.statuses.iter().zip(modules) {
        assert_eq!(*status, HSA_EXT_STATUS_ERROR_INVALID_MODULE, "a module of {} bytes", module.len());
    }
    assert_eq!(report.stderr.len(), modules.len(), "{:#?}", report.stderr);
}

/// Whatever else comes of the modules, the finalizer must not crash or panic, and says why it refuses one.
#[track_caller]
fn assert_survives(modules: &[Vec<u8>]) {
    let report = Child::finalizing(modules).report();
    let refusals = HSA_EXT_STATUS_ERROR_INVALID_MODULE..=HSA_EXT_STATUS_ERROR_DIRECTIVE_MISMATCH;
    let failed =
        Vec::from_iter(report.statuses.iter().enumerate().filter(|(_, status)| **status != HSA_STATUS_SUCCESS));
    assert!(!failed.is_empty(), "no damage was noticed");
    for (index, status) in &failed {
        assert!(refusals.contains(*status), "module {index} gave the status {status:#x}: {:#?}", report.stderr);
    }
    assert!(!report.stderr.iter().any(|line| line.contains("panicked")), "{:#?}", report.stderr);
    assert_eq!(report.stderr.len(), failed.len(), "{:#?}", report.stderr);
}

fn truncations(brig: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (HEADER_BYTES.next_multiple_of(16)..brig.len() - 16).step_by(16).map(|length| brig[..length].to_vec())
}

#[test]
fn the_sample_is_sound() {
    Child::finalizing(&[sample()]).report().assert_success();
}

#[test]
fn not_a_module() {
    assert_invalid(&[vec![0; 256], vec![0xff; 256], b"module &text:1:0:$full:$large:$default;\n".repeat(8)]);
}

#[test]
fn truncated_with_the_size_to_match() {
    let resize = |mut brig: Vec<u8>| {
        let size = brig.len() as u64;
        brig[BYTE_COUNT].copy_from_slice(&size.to_le_bytes());
        brig
    };
    assert_invalid(&Vec::from_iter(truncations(&sample()).map(resize)));
}

/// What a program has after it read a truncated file: the header claims bytes that are not mapped.
#[test]
fn truncated_before_a_guard_page() {
    assert_invalid(&Vec::from_iter(truncations(&sample()).step_by(8)));
}

#[test]
fn truncated_and_padded_with_zeros() {
    let brig = sample();
    let pad = |mut short: Vec<u8>| {
        short.resize(brig.len(), 0);
        short
    };
    assert_survives(&Vec::from_iter(truncations(&brig).map(pad)));
}

#[test]
fn seeded_damage() {
    let brig = sample();
    let damage = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut damaged = brig.clone();
        for _ in 0..random.u32(1..4) {
            let at = random.u32(0..brig.len() as u32 - 4) as usize;
            let word = match random.u32(0..6) {
                0 => {
                    damaged[at] ^= 1 << random.u32(0..8);
                    continue;
                }
                1 => {
                    damaged[at] = random.u8(..);
                    continue;
                }
                2 => [0, 1, 0x7fff_ffff, 0x8000_0000, 0xffff_fffc, u32::MAX][random.u32(0..6) as usize],
                // An offset that is inside a section, but of the wrong entry or of none.
                3 => 4 * random.u32(0..256),
                // A word from elsewhere, which often means something.
                _ => bytemuck::pod_read_unaligned(&brig[4 * random.u32(0..brig.len() as u32 / 4) as usize..][..4]),
            };
            damaged[at & !3..][..4].copy_from_slice(&word.to_le_bytes());
        }
        damaged[BYTE_COUNT].copy_from_slice(&brig[BYTE_COUNT]);
        damaged
    };
    let modules = Vec::from_iter((0..600).map(damage));
    std::thread::scope(|scope| modules.chunks(300).for_each(|half| drop(scope.spawn(|| assert_survives(half)))));
}
