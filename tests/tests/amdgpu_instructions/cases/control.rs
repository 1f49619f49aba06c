//! Cases for branches, calls, relative moves, and what has no effect.

use super::{copies, masked};
use crate::kernel::{Case, Suite};
use crate::model::WITHOUT_EFFECT;

fn branches() -> Vec<Case> {
    let conditions = "scc0 scc1 vccz vccnz execz execnz cdbgsys cdbguser cdbgsys_or_user cdbgsys_and_user".split(' ');
    let names = conditions.map(|condition| format!("s_cbranch_{condition}")).chain(["s_branch".into()]);
    let case = |name| {
        // As in a compiler's code, only the lanes that were active look at what a branch on EXEC has decided.
        let skip = format!("s_cmp_lt_u32 s10, s11; {name} 1f; s_mov_b32 s40, s37; 1:; v_mov_b32 v2, s40");
        Case::new(format!("s_mov_b32 s40, s36; v_mov_b32 v2, v39; s_and_b32 vcc_lo, s7, s8; {}", masked(&skip)), 1)
    };
    names.map(case).collect()
}

fn loops() -> Vec<Case> {
    let uniform = "s_and_b32 s40, s36, 7; v_mov_b32 v2, v10
        1:; v_lshl_add_u32 v2, v2, 1, s40; s_sub_u32 s40, s40, 1; s_cbranch_scc0 1b";
    // Lanes leave one by one, and each keeps the scalar counter's value at its last turn.
    let divergent = "v_and_b32 v40, 7, v36; s_mov_b32 s40, 0; s_mov_b32 s41, 0
        1:; s_add_i32 s41, s41, 1; v_mov_b32 v2, s41; v_cmp_gt_u32 vcc_lo, s41, v40; s_or_b32 s40, vcc_lo, s40
        s_andn2_b32 exec_lo, exec_lo, s40; s_cbranch_execnz 1b; s_or_b32 exec_lo, exec_lo, s40";
    // One turn for each value that any lane has.
    let waterfall = "v_and_b32 v40, 3, v36; s_mov_b32 s42, exec_lo; s_mov_b32 s43, 0
        1:; v_readfirstlane_b32 s40, v40; v_cmp_eq_u32 vcc_lo, s40, v40; s_and_saveexec_b32 s41, vcc_lo
        s_add_i32 s43, s43, 1; v_mov_b32 v2, s43; s_xor_b32 exec_lo, exec_lo, s41; s_cbranch_execnz 1b
        s_mov_b32 exec_lo, s42";
    [uniform, divergent, waterfall].map(|code| Case::new(code, 1)).into()
}

fn function(name: &str, body: &str) -> String {
    format!(".type {name},@function; {name}:; {body}; s_setpc_b64 s[30:31]; .size {name}, . - {name}; ")
}

fn address_of(name: &str, first: usize) -> String {
    let second = first + 1;
    format!(
        "s_getpc_b64 s[{first}:{second}]; s_add_u32 s{first}, s{first}, {name}@rel32@lo+4
        s_addc_u32 s{second}, s{second}, {name}@rel32@hi+12"
    )
}

/// They change the inputs in `s[30:31]`, which no other case of this file reads.
fn calls() -> Vec<Case> {
    let add = "v_add_nc_u32 v2, v2, v11";
    let flip = "v_xor_b32 v2, v2, v12";
    let case = |code: &str, equivalent: &str| Case {
        equivalent: Some(format!("v_mov_b32 v2, v10; {}", masked(equivalent))),
        ..Case::new(format!("s_mov_b32 s32, 0; v_mov_b32 v2, v10; {}", masked(code)), 1)
    };
    let swap = "s_swappc_b64 s[30:31], s[40:41]";
    let choose = "s_cmp_lt_u32 s36, s37; s_cselect_b64 s[40:41], s[40:41], s[42:43]";
    let either = format!("s_cmp_lt_u32 s36, s37; s_cbranch_scc0 1f; {add}; s_branch 2f; 1:; {flip}; 2:");
    let long_jump = "s_getpc_b64 s[40:41]; 1:; s_add_u32 s40, s40, 2f-1b; s_addc_u32 s41, s41, 0; s_setpc_b64 s[40:41]";
    vec![
        Case { functions: function("add", add) + &function("flip", flip), ..case("s_call_b64 s[30:31], add", add) },
        case(&format!("{}; {swap}; {swap}", address_of("add", 40)), &format!("{add}; {add}")),
        case(&format!("{}; {}; {choose}; {swap}", address_of("add", 40), address_of("flip", 42)), &either),
        case(&format!("{long_jump}; {add}; 2:; {flip}"), flip),
    ]
}

fn relative_moves() -> Vec<Case> {
    let scalars = "s_mov_b64 s[40:41], s[36:37]; s_mov_b64 s[42:43], s[38:39]";
    let scalar =
        |(mask, line)| Case::new(format!("{scalars}; s_and_b32 m0, s36, {mask}; {line}; {}", copies(2, 's', 40, 4)), 4);
    let vector = |line| Case::new(format!("{}s_and_b32 m0, s36, 3; {}", copies(2, 'v', 36, 4), masked(line)), 4);
    let of_scalars = [
        (3, "s_movrels_b32 s40, s10"),
        (2, "s_movrels_b64 s[40:41], s[24:25]"),
        (3, "s_movreld_b32 s40, s10"),
        (2, "s_movreld_b64 s[40:41], s[24:25]"),
    ];
    let of_vectors = ["v_movrels_b32 v2, v10", "v_movreld_b32 v2, v10", "v_movrelsd_b32 v2, v10"];
    [&of_scalars.map(scalar)[..], &of_vectors.map(vector)].concat()
}

fn others() -> Vec<Case> {
    let idle = Case::new(format!("v_mov_b32 v2, v10; {WITHOUT_EFFECT}"), 1);
    let clock = |name: &str| {
        let code = format!(
            "{name} s[40:41]; {name} s[42:43]; v_cmp_le_u64 s44, s[40:41], s[42:43]; v_cmp_ne_u64 s45, 0, s[40:41]
            s_and_b32 s44, s44, s45; v_cndmask_b32 v2, 0, 1, s44"
        );
        Case { equivalent: Some("v_mov_b32 v2, 1".into()), ..Case::new(code, 1) }
    };
    // An interrupt for which nobody waits.
    let interrupt = Case::new("s_mov_b32 m0, 0; s_sendmsg sendmsg(MSG_INTERRUPT); v_mov_b32 v2, v10", 1);
    let interrupt = Case { equivalent: Some("v_mov_b32 v2, v10".into()), ..interrupt };
    let end = Case::new("v_mov_b32 v2, v10; s_branch 1f; s_endpgm; 1:", 1);
    vec![idle, clock("s_memtime"), clock("s_memrealtime"), interrupt, end]
}

pub fn all() -> Vec<Case> {
    [branches(), loops(), calls(), relative_moves(), others()].concat()
}

#[test]
fn branches_and_loops() {
    Suite { cases_per_kernel: 1, ..Suite::new("branches") }.check(&[branches(), loops()].concat());
}

#[test]
fn a_whole_wave_branches_on_exec_together() {
    let case = |name| {
        let skip = masked(&format!("s_mov_b32 s40, s36; s_cbranch_{name} 1f; s_mov_b32 s40, s37; 1:"));
        Case::new(format!("{skip}; v_mov_b32 v2, s40"), 1)
    };
    Suite { has_whole_waves: true, ..Suite::new("together") }.check(&["execz", "execnz"].map(case));
}

#[test]
fn calls_and_jumps() {
    Suite::new("calls").check(&calls());
}

#[test]
fn relative_moves_clocks_and_hints() {
    Suite::new("others").check(&[relative_moves(), others()].concat());
}
