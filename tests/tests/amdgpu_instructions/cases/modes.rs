//! Cases for the mode register.

use super::vector::{Draft, styled, with_few_comparisons};
use super::{one_of, pick};
use crate::definitions::Type;
use crate::float::Mode;
use crate::kernel::{Case, Suite};

/// The instructions that round, in each format.
const ROUNDING: [&str; 10] = ["add", "sub", "mul", "fma", "pk_add", "pk_fma", "cvt_f", "ldexp", "div_fixup", "fract"];

fn of_floats() -> Vec<Draft> {
    let is_float = |ty: &Type| ty.format().is_some();
    let has_float = |it: &Draft| it.definition.operands.iter().chain([&it.definition.result]).any(is_float);
    // Only a division's own next steps read what `v_div_scale` gives.
    with_few_comparisons().into_iter().filter(|it| has_float(it) && !it.name.contains("div_scale")).collect()
}

fn rounding() -> Vec<Case> {
    let rounds = |draft: &&Draft| ROUNDING.iter().any(|stem| draft.name[2..].starts_with(stem));
    of_floats().iter().filter(rounds).map(Draft::case).collect()
}

fn suite(name: &str, mode: u32) -> Suite {
    Suite { mode: Mode(mode), ..Suite::new(&format!("{name}-{mode:x}")) }
}

#[test]
fn the_descriptor_sets_the_rounding() {
    // Singles and the other formats always round differently.
    for mode in [0x3f9, 0x3fe, 0x3f7] {
        suite("rounding", mode).check(&rounding());
    }
}

#[test]
fn the_descriptor_flushes_denormals() {
    let cases = Vec::from_iter(of_floats().iter().map(Draft::case));
    suite("denormals", 0x300).check(&cases);
    for (turn, mode) in (0..).zip([0x3c0, 0x330, 0x390, 0x360]) {
        suite("denormals", mode).check(&pick(cases.clone(), turn, 40));
    }
}

#[test]
fn results_are_scaled_only_without_denormals_and_ieee() {
    let drafts = of_floats().into_iter().filter(Draft::may_clamp).collect();
    let style = |draft: &mut Draft, random: &mut fastrand::Rng| {
        let modifiers = ["mul:2", "mul:4", "div:2", "clamp mul:2", "clamp div:2"];
        draft.modifiers.push(one_of(random, &modifiers).into());
    };
    let cases = styled(drafts, style, 70);
    for (turn, (mode, count)) in (0..).zip([(0x100, 50), (0x0c0, 20), (0x300, 10)]) {
        suite("scaled", mode).check(&pick(cases.clone(), turn, count));
    }
}

/// Each change is followed by arithmetic in each format, and is then undone.
pub fn changes() -> Vec<Case> {
    let changes = [
        "s_round_mode 0x9",
        "s_round_mode 0xe; s_denorm_mode 0x3",
        "s_denorm_mode 0xc",
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE,0,4), 0x7",
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE,2,4), 0xf1",
        "s_setreg_b32 hwreg(HW_REG_MODE,0,8), s36",
        "s_bitcmp1_b32 s36, 0; s_cbranch_scc1 1f; s_round_mode 0x5; s_denorm_mode 0x0; 1:",
    ];
    let arithmetic = "v_fma_f64 v[2:3], v[30:31], v[32:33], v[34:35]; v_mul_f32 v4, v13, v14; v_mov_b32 v5, 0
        v_add_f16 v5, v16, v17; v_cvt_f32_i32 v6, v10; s_getreg_b32 s41, hwreg(HW_REG_MODE,1,9); v_mov_b32 v7, s41";
    let save = "s_getreg_b32 s40, hwreg(HW_REG_MODE,0,8)";
    let restore = "s_setreg_b32 hwreg(HW_REG_MODE,0,8), s40";
    changes.map(|change| Case::new(format!("{save}; {change}; {arithmetic}; {restore}"), 6)).into()
}

#[test]
fn a_kernel_changes_its_mode() {
    Suite::new("changes").check(&changes());
}

/// LLVM's division of singles, which turns denormals on for its steps where the kernel has them off.
fn division_of_singles(is_flushing: bool) -> Case {
    let [on, off] = if is_flushing { ["s_denorm_mode 15", "s_denorm_mode 12"] } else { [""; 2] };
    let code = format!(
        "v_div_scale_f32 v40, s40, v14, v14, v13; v_rcp_f32 v41, v40; v_div_scale_f32 v42, vcc_lo, v13, v14, v13; {on}
        v_fma_f32 v43, -v40, v41, 1.0; v_fmac_f32 v41, v43, v41; v_mul_f32 v43, v42, v41; v_fma_f32 v44, -v40, v43, v42
        v_fmac_f32 v43, v44, v41; v_fma_f32 v40, -v40, v43, v42; {off}
        v_div_fmas_f32 v40, v40, v41, v43; v_div_fixup_f32 v2, v40, v14, v13"
    );
    Case { equivalent: Some("v_div_fixup_f32 v2, 0, v14, v13".into()), ..Case::new(code, 1) }
}

fn division_of_doubles() -> Case {
    let code = "v_div_scale_f64 v[40:41], s40, v[32:33], v[32:33], v[30:31]; v_rcp_f64 v[42:43], v[40:41]
        v_fma_f64 v[44:45], -v[40:41], v[42:43], 1.0; v_fma_f64 v[42:43], v[42:43], v[44:45], v[42:43]
        v_fma_f64 v[44:45], -v[40:41], v[42:43], 1.0; v_fma_f64 v[42:43], v[42:43], v[44:45], v[42:43]
        v_div_scale_f64 v[44:45], vcc_lo, v[30:31], v[32:33], v[30:31]; v_mul_f64 v[46:47], v[44:45], v[42:43]
        v_fma_f64 v[40:41], -v[40:41], v[46:47], v[44:45]; v_div_fmas_f64 v[40:41], v[40:41], v[42:43], v[46:47]
        v_div_fixup_f64 v[2:3], v[40:41], v[32:33], v[30:31]";
    Case { equivalent: Some("v_div_fixup_f64 v[2:3], 0, v[32:33], v[30:31]".into()), ..Case::new(code, 2) }
}

#[test]
fn the_compilers_divisions_round_correctly() {
    suite("division", 0x3f0).check(&[division_of_singles(false), division_of_doubles()]);
    suite("division", 0x3c0).check(&[division_of_singles(true), division_of_doubles()]);
}

/// LLVM's `fmaxf`, which first makes its operands quiet.
#[test]
fn the_compilers_maximum_passes_over_a_signaling_nan() {
    let code = "v_max_f32 v40, v13, v13; v_max_f32 v41, v14, v14; v_max_f32 v2, v40, v41
        v_max_f64 v[40:41], v[30:31], v[30:31]; v_min_f64 v[3:4], v[40:41], 1.0";
    Suite::new("maximum").check(&[Case::new(code, 3)]);
}
