//! Cases that pass values between lanes, or between masks and numbers.

use super::{masked, one_of, random};
use crate::definitions::DEFINITIONS;
use crate::kernel::{Case, Suite};
use fastrand::Rng;

pub fn dpp_controls() -> Vec<&'static str> {
    let controls = "quad_perm:[2,0,3,3] row_shl:1 row_shl:15 row_shr:1 row_shr:8 row_ror:3 row_mirror row_half_mirror \
        row_share:0 row_share:13 row_xmask:5 dpp8:[7,0,0,3,2,6,5,1] dpp8:[1,2,3,4,5,6,7,0]";
    controls.split(' ').collect()
}

pub fn with_dpp_flags(control: &str, random: &mut Rng) -> String {
    let inactive = one_of(random, &["", "", "fi:1"]);
    if control.starts_with("dpp8") {
        return format!("{control} {inactive}");
    }
    let [rows, banks] = [(); 2].map(|()| one_of(random, &[15, 15, 5, 10]));
    format!("{control} row_mask:{rows} bank_mask:{banks} {} {inactive}", one_of(random, &["", "bound_ctrl:1"]))
}

/// For code that writes `v2`.
fn in_some_lanes(code: &str) -> Case {
    Case::new(format!("v_mov_b32 v2, v36; {}", masked(code)), 1)
}

/// For code that writes `s40`.
fn to_scalar(code: &str) -> Case {
    Case::new(format!("{}; v_mov_b32 v2, s40", masked(code)), 1)
}

fn permutations() -> Vec<Case> {
    let mut random = random(0);
    let mut lines = Vec::new();
    for control in dpp_controls() {
        lines.push(format!("v_mov_b32_dpp v2, v37 {}", with_dpp_flags(control, &mut random)));
        lines.push(format!("v_add_nc_u32_dpp v2, v2, v2 {}", with_dpp_flags(control, &mut random)));
    }
    for name in ["v_permlane16_b32", "v_permlanex16_b32"] {
        lines.extend(["0,0", "1,0", "0,1", "1,1"].map(|flags| format!("{name} v2, v37, s38, s39 op_sel:[{flags}]")));
        lines.push(format!("{name} v2, v2, -1, 0x76543210"));
    }
    for pattern in [0x041f, 0x7c1f, 0x00b8, 0x2a4d, 0x80b1, 0x8027, 0xc020, 0xc463, 0xe000, 0xe010] {
        lines.push(format!("ds_swizzle_b32 v2, v37 offset:{pattern}"));
    }
    for name in ["ds_permute_b32", "ds_bpermute_b32"] {
        lines.push(format!("{name} v2, v38, v37"));
        lines.push(format!("{name} v2, v63, v2 offset:20"));
    }
    lines.iter().map(|line| in_some_lanes(line)).collect()
}

fn single_lanes() -> Vec<Case> {
    // Every wave has the first 16 lanes.
    let from_scalars = [
        "v_readfirstlane_b32 s40, v37",
        "v_readlane_b32 s40, v37, 5",
        "s_and_b32 s41, s38, 0xffef; v_readlane_b32 s40, v37, s41",
        "v_writelane_b32 v40, s10, 31; v_writelane_b32 v40, s11, 2; v_readlane_b32 s40, v40, 31",
    ];
    let to_vectors = [
        "v_writelane_b32 v2, s37, 7",
        "v_writelane_b32 v2, -3, s38",
        "v_mbcnt_lo_u32_b32 v2, -1, 0",
        "v_mbcnt_lo_u32_b32 v2, exec_lo, v10",
        "v_mbcnt_lo_u32_b32 v2, v37, s10",
        "v_mbcnt_hi_u32_b32 v2, v37, v10",
        "v_mov_b32 v2, src_execz",
        "v_cmp_lt_u32 vcc_lo, v10, v11; v_mov_b32 v2, src_vccz",
        "s_cmp_lt_u32 s10, s11; v_mov_b32 v2, src_scc",
    ];
    let swap = Case::new(format!("v_mov_b32 v2, v36; v_mov_b32 v3, v37; {}", masked("v_swap_b32 v2, v3")), 2);
    [&from_scalars.map(to_scalar)[..], &to_vectors.map(in_some_lanes), &[swap]].concat()
}

fn masks_as_numbers() -> Vec<Case> {
    let from_masks = [
        "s_mov_b32 s40, exec_lo",
        "v_cmp_lt_i32 s40, v10, v11",
        "v_add_co_u32 v40, s40, v10, v11",
        "s_bcnt1_i32_b32 s40, exec_lo",
        "s_ff1_i32_b32 s40, exec_lo",
        "s_add_u32 s40, s7, s8",
        "s_xor_b32 s40, s7, s36",
        "s_orn2_b32 s40, s7, s8",
        "s_and_b32 s41, s7, s8; s_cselect_b32 s40, s7, s36",
        "s_nor_b32 s41, s7, s8; s_cselect_b32 s40, 1, 2",
        "s_mov_b64 s[42:43], exec; s_add_u32 s40, s42, s43",
    ];
    let to_masks = [
        "v_cndmask_b32 v2, v10, v11, s36",
        "v_add_co_ci_u32 v2, null, v10, v11, s36",
        "s_and_b32 exec_lo, exec_lo, 0x5a5a00ff; v_mov_b32 v2, v10",
        "s_lshr_b32 exec_lo, exec_lo, s36; v_mov_b32 v2, v10",
    ];
    [&from_masks.map(to_scalar)[..], &to_masks.map(in_some_lanes)].concat()
}

/// Each may turn on lanes that have no work-item, so EXEC is read and then restored.
fn exec_writers() -> Vec<Case> {
    let mut cases = Vec::new();
    for name in DEFINITIONS.keys().filter(|name| name.contains("exec")) {
        for source in ["s7", "s36"] {
            let code = format!(
                "s_mov_b32 s9, exec_lo; s_mov_b32 exec_lo, s8; {name} s40, {source}; s_mov_b32 s41, exec_lo
                s_mov_b32 exec_lo, s9; s_cselect_b32 s42, 1, 0; v_mov_b32 v2, s40; v_mov_b32 v3, s41; v_mov_b32 v4, s42"
            );
            cases.push(Case::new(code, 3));
        }
    }
    cases
}

pub fn all() -> Vec<Case> {
    [permutations(), single_lanes(), masks_as_numbers(), exec_writers()].concat()
}

#[test]
fn lanes_exchange_values() {
    Suite::new("lanes").check(&all());
}

/// In a kernel of its own, nothing else shows the finalizer that the lanes belong together.
#[test]
fn each_sign_of_a_whole_wave_is_noticed() {
    Suite { cases_per_kernel: 1, ..Suite::new("alone") }.check(&[single_lanes(), masks_as_numbers()].concat());
}
