//! Well-formed modules that break a rule of HSAIL, and what is said of a kernel's fault.

use crate::brig::{self, DATA, OPERANDS};
use crate::child::Child;
use gangway_tests::{Config, Module, call, function, kernel};
use hsa_sys::*;

const MODULE: usize = 0x100b;
const OPERAND_LIST: usize = 0x3009;
const ACTIVELANEPERMUTE: usize = 99;

#[track_caller]
fn assert_refused(brig: &[u8], status: hsa_status_t, words: &[&str]) {
    Child::finalizing(&[brig.to_vec()]).report().assert_refusal(status, words);
}

#[test]
fn a_store_of_five_elements() {
    let body = "st_v4_global_u32 ($s0, $s1, $s2, $s3), [$d4]; activelanepermute_b32 $s0, $s1, $s2, $s3, $c0;";
    let mut brig = Module::new(&kernel("five", body)).brig().to_vec();
    // The vector gets the list of the next instruction's five operands, with an `s` register for the last.
    let is_permute =
        |&(kind, at): &(usize, usize)| kind >> 12 == 2 && brig::field(&brig, at + 4, 2) == ACTIVELANEPERMUTE;
    let list = brig::field(&brig, brig::entries(&brig, brig::CODE).find(is_permute).unwrap().1 + 8, 4);
    let (_, vector) = brig::entries(&brig, OPERANDS).find(|&(kind, _)| kind == OPERAND_LIST).unwrap();
    let elements = brig::section(&brig, DATA) + list;
    assert_eq!(brig::field(&brig, elements, 4), 5 * 4);
    brig.copy_within(elements + 4..elements + 8, elements + 20);
    brig[vector + 4..vector + 8].copy_from_slice(&(list as u32).to_le_bytes());
    assert_refused(&brig, HSA_EXT_STATUS_ERROR_INVALID_MODULE, &["&five", "st_u32", "vector"]);
}

#[test]
fn an_indirect_function_that_would_need_room_in_its_callers_segments() {
    let bodies = [
        ("group_u32 &shared;", "ld_group_u32 $s0, [&shared];"),
        ("", "group_u32 %own; ld_group_u32 $s0, [%own];"),
        ("private_u32 &kept;", "ld_private_u32 $s0, [&kept];"),
        ("fbarrier &meeting;", "waitfbar &meeting;"),
    ];
    for (variable, body) in bodies {
        let inner = function("inner", 0, body);
        let outer = function("outer", 0, &call("$s0", "inner", &[]));
        let module = Module::new(&format!("{variable} {inner} prog indirect {outer}"));
        assert_refused(module.brig(), HSA_EXT_STATUS_ERROR_INVALID_MODULE, &["&outer", "group variable"]);
    }
}

#[test]
fn the_base_profile_leaves_things_out() {
    let base = |body: &str| {
        let text = format!("signature &plain()(); prog kernel &base() {{ {body} ret; }};");
        // The assembler would refuse most of these in a module of the Base profile.
        let mut brig = Module::new(&text).brig().to_vec();
        let (_, header) = brig::entries(&brig, brig::CODE).find(|&(kind, _)| kind == MODULE).unwrap();
        brig[header + 16] = HSA_PROFILE_BASE as u8;
        Module::from_brig(brig).with_profile(HSA_PROFILE_BASE)
    };
    let status = |module: Module| module.try_finalize(Config::Scalar).err().map(|refusal| refusal.status);
    let allowed = "add_ftz_f32 $s0, $s0, $s0; max_ftz_pp_f16x2 $s0, $s0, $s0; abs_f32 $s0, $s0; nsqrt_f32 $s0, $s0;
        mov_f32 $s0, 1.0f; cmp_lt_ftz_b1_f32 $c0, $s0, $s0; cmp_lt_f32_u32 $s0, $s0, 1; class_b1_f32 $c0, $s0, 1;
        cvt_f32_u64 $s0, $d0; cvt_ftz_f16_f32 $s0, $s0; cvt_ftz_f32_f16 $s0, $s0; cvt_ftz_s32_f32 $s0, $s0;
        cvt_ftz_szeroi_sat_u8_f32 $s0, $s0; add_u64 $d0, $d0, 1; min_u32 $s0, $s0, 1;";
    assert_eq!(status(base(allowed)), None);
    let refused = [
        "{ icall_u64 $d0()() &plain; }",
        "enablebreakexceptions 1;",
        "enabledetectexceptions 16;",
        "mov_f64 $d0, 1.0;",
        "cvt_ftz_f32_f64 $s0, $d0;",
        "unpack_f64_f64x2 $d0, $q0, 0;",
        "private_f64 %x;",
        "add_f32 $s0, $s0, $s0;",
        "floor_f16 $s0, $s0;",
        "cmp_lt_b1_f32 $c0, $s0, $s0;",
        "cvt_s32_f32 $s0, $s0;",
        "mul_ftz_near_f32 $s0, $s0, $s0;",
        "cvt_up_f32_u32 $s0, $s0;",
        "cvt_ftz_neari_s32_f32 $s0, $s0;",
    ];
    for body in refused {
        assert_eq!(status(base(body)), Some(HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED), "{body}");
    }
    assert_eq!(status(base("").with_policies(0, 1)), Some(HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED));
}

#[test]
fn a_called_function_contradicts_its_kernels_directive() {
    let text = "function &flat()() { requireddim 1; ret; };
        prog kernel &deep() { requireddim 3; { call &flat()(); } ret; };";
    assert_refused(Module::new(text).brig(), HSA_EXT_STATUS_ERROR_DIRECTIVE_MISMATCH, &["&deep", "requireddim"]);
}

#[test]
fn a_message_names_the_work_item_that_faults() {
    let body = "cmp_ne_b1_u32 $c0, $s0, 77; cbr_b1 $c0, @end; loc 12 \"squares.cl\"; debugtrap_u32 5; @end:";
    let report = Child::running(&Module::new(&kernel("squares", body))).report();
    assert_eq!(report.statuses, [HSA_STATUS_ERROR_EXCEPTION]);
    let words = ["&squares", "work-item (77, 0, 0) at squares.cl:12", "debugtrap 5"];
    assert!(report.stderr.iter().any(|line| words.iter().all(|word| line.contains(word))), "{:#?}", report.stderr);
}

#[test]
fn a_message_says_how_to_get_more_stack() {
    let body = "alloca_u32 $s2, 0x400000; st_private_u32 0, [$s2];";
    let report = Child::running(&Module::new(&kernel("squares", body))).report();
    report.assert_refusal(HSA_STATUS_ERROR_OUT_OF_RESOURCES, &["&squares", "stack", "raise", "private_segment_size"]);
}
