//! Cases for the vector unit's arithmetic. Modifiers are tried at random, and LLVM says which an instruction takes.

use super::{INLINE_FLOATS, INLINE_INTEGERS, masked, one_of, pick, random};
use crate::definitions::{DEFINITIONS, Definition, Type};
use crate::inputs::{range, register};
use crate::kernel::{Case, Suite, assembler};
use fastrand::Rng;
use std::collections::BTreeSet;

/// How often an instruction is offered to the assembler in one style.
const ATTEMPTS: usize = 10;
const PARTS: [&str; 7] = ["DWORD", "WORD_0", "WORD_1", "BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3"];

/// An instruction before it is written out.
#[derive(Clone)]
pub struct Draft {
    pub name: &'static str,
    pub definition: &'static Definition,
    suffix: &'static str,
    /// Where a mask goes.
    mask: &'static str,
    sources: Vec<String>,
    pub modifiers: Vec<String>,
}

/// One of each vector instruction, on registers.
pub fn drafts() -> Vec<Draft> {
    let all = DEFINITIONS.iter().filter(|(name, _)| name.starts_with("v_"));
    all.map(|(name, definition)| Draft::new(name, definition)).collect()
}

impl Draft {
    fn new(name: &'static str, definition: &'static Definition) -> Draft {
        let written = definition.operands.len() - usize::from(definition.accumulates);
        let source = |(index, &ty)| match (index, ty) {
            (_, Type::Bit) => "vcc_lo".into(),
            (1, _) if name.contains("fmamk") => literal(ty, 0),
            (2, _) if name.contains("fmaak") => literal(ty, 1),
            _ => register('v', ty, index),
        };
        let sources = definition.operands[..written].iter().enumerate().map(source).collect();
        Draft { name, definition, suffix: "", mask: "vcc_lo", sources, modifiers: Vec::new() }
    }

    fn text(&self) -> String {
        let Definition { result, carries, .. } = *self.definition;
        let mut operands = Vec::new();
        if result != Type::Bit {
            operands.push(range('v', 2, result.bits().div_ceil(32) as usize));
        }
        if carries || result == Type::Bit && !self.name.contains("cmpx") {
            operands.push(self.mask.into());
        }
        operands.extend(self.sources.clone());
        format!("{}{} {} {}", self.name, self.suffix, operands.join(", "), self.modifiers.join(" "))
    }

    /// The results are the destination, which inactive lanes keep, and then the lane's bit of a mask.
    pub fn case(&self) -> Case {
        let Definition { result, carries, accumulates, ref operands, .. } = *self.definition;
        let count = if result == Type::Bit { 0 } else { result.bits().div_ceil(32) as usize };
        let mut code = match accumulates {
            true => format!("v_mov_b32 v2, {}; ", register('v', operands[2], 2)),
            false => super::copies(2, 'v', 36, count),
        };
        if operands.contains(&Type::Bit) {
            code += "s_mov_b32 vcc_lo, s7; ";
        }
        let keep_exec =
            if self.name.contains("cmpx") { format!("; s_mov_b32 {}, exec_lo", self.mask) } else { String::new() };
        code += &masked(&(self.text() + &keep_exec));
        let has_mask = carries || result == Type::Bit;
        if has_mask {
            code += &format!("; v_cndmask_b32 v{}, 0, 1, {}", 2 + count, self.mask);
        }
        Case::new(code, count + usize::from(has_mask))
    }

    fn types(&self) -> Vec<Type> {
        self.definition.operands[..self.sources.len()].into()
    }

    fn add_signs(&mut self, random: &mut Rng) {
        for (index, ty) in self.types().into_iter().enumerate() {
            if ty.format().is_some() {
                let pattern = one_of(random, &["#", "neg(#)", "abs(#)", "neg(abs(#))"]);
                self.sources[index] = pattern.replace('#', &self.sources[index]);
            }
        }
    }

    fn add_flags(&mut self, random: &mut Rng, key: &str, are_free: impl IntoIterator<Item = bool>) {
        let flags = are_free.into_iter().map(|is_free| if is_free && random.bool() { "1" } else { "0" });
        self.modifiers.push(format!("{key}:[{}]", Vec::from_iter(flags).join(",")));
    }

    /// The manual gives it a meaning for floats, and for sums and products of integers.
    pub fn may_clamp(&self) -> bool {
        let saturates = ["add", "sub", "mad", "sad", "dot", "32_i24", "32_u24"].iter().any(|it| self.name.contains(it));
        let is_float = self.definition.result.format().is_some() && !self.name.contains("div_scale");
        is_float || saturates && !self.name.contains("mul_hi") && !self.name.contains("qsad")
    }

    fn use_scalar_register(&mut self, random: &mut Rng) {
        let index = random.usize(..self.sources.len());
        let ty = self.types()[index];
        self.sources[index] = if ty == Type::Bit { "s7".into() } else { register('s', ty, index) };
    }

    /// The modifiers of VOP3 and VOP3P.
    fn add_long_modifiers(&mut self, random: &mut Rng) {
        let types = self.types();
        let all = vec![true; types.len()];
        self.mask = "s40";
        if random.bool() {
            self.use_scalar_register(random);
        }
        if self.name.starts_with("v_pk_") || self.name.contains("_mix") {
            self.add_flags(random, "op_sel", all.clone());
            self.add_flags(random, "op_sel_hi", all.clone());
        } else if types.iter().any(|ty| ty.bits() == 16) && random.u8(..4) > 0 {
            self.add_flags(random, "op_sel", types.iter().chain([&self.definition.result]).map(|ty| ty.bits() == 16));
        }
        if self.name.starts_with("v_pk_") && types[0].format().is_some() || self.name == "v_dot2_f32_f16" {
            self.add_flags(random, "neg_lo", all);
            self.add_flags(random, "neg_hi", types.iter().map(|&ty| ty != Type::Float(32)));
        } else {
            self.add_signs(random);
        }
    }

    fn add_clamp(&mut self, _: &mut Rng) {
        self.modifiers.push("clamp".into());
    }

    fn use_constant(&mut self, random: &mut Rng) {
        let index = random.usize(..self.sources.len());
        let ty = self.types()[index];
        let is_short_integer = ty.bits() == 16 && ty.format().is_none();
        self.sources[index] = match random.u8(..3) {
            _ if ty == Type::Bit => "s7".into(),
            0 if self.name.starts_with("v_pk_") => "0x3e00c248".into(),
            0 if !self.name.contains("_mix") => literal(ty, random.usize(..2)),
            1 if !is_short_integer => one_of(random, &INLINE_FLOATS).into(),
            _ => one_of(random, &INLINE_INTEGERS).into(),
        };
    }

    fn use_sdwa(&mut self, random: &mut Rng) {
        let result = self.definition.result;
        self.suffix = "_sdwa";
        if random.u8(..4) == 0 {
            self.use_scalar_register(random);
        }
        self.add_signs(random);
        if result == Type::Bit {
            self.mask = one_of(random, &["vcc_lo", "s40"]);
        } else {
            let is_integer = matches!(result, Type::Signed(_) | Type::Unsigned(_));
            let parts = match result.bits() {
                16 => &PARTS[1..3],
                _ if is_integer => &PARTS,
                _ => &PARTS[..1],
            };
            let unused = &["PAD", "PRESERVE", "SEXT"][..2 + usize::from(is_integer)];
            self.modifiers.push(format!(
                "dst_sel:{} dst_unused:UNUSED_{}",
                one_of(random, parts),
                one_of(random, unused)
            ));
        }
        for (index, ty) in self.types().into_iter().enumerate().take(2) {
            if ty.format().is_none() && random.bool() {
                self.sources[index] = format!("sext({})", self.sources[index]);
            }
            self.modifiers.push(format!("src{index}_sel:{}", one_of(random, &PARTS)));
        }
    }

    fn use_dpp(&mut self, random: &mut Rng) {
        self.suffix = "_dpp";
        let control = super::lanes::dpp_controls();
        let control = &control[random.usize(..control.len())];
        if !control.starts_with("dpp8") {
            self.add_signs(random);
        }
        self.modifiers.push(super::lanes::with_dpp_flags(control, random));
    }
}

/// No inline constant has these bits. A double's literal is its upper word.
fn literal(ty: Type, choice: usize) -> String {
    let choices = match ty {
        Type::Float(16) => ["0x3e01", "0xc248"],
        Type::Float(_) => ["0x3fc00001", "0xc0490fdb"],
        _ if ty.bits() == 16 => ["0x1234", "0x8001"],
        _ => ["0x3e004248", "0x80000103"],
    };
    choices[choice].into()
}

/// Each draft in this style, unless LLVM takes none of the attempts.
pub fn styled(drafts: Vec<Draft>, style: fn(&mut Draft, &mut Rng), at_least: usize) -> Vec<Case> {
    let mut random = random(0);
    let mut attempts = Vec::from_iter(drafts.iter().flat_map(|draft| vec![draft.clone(); ATTEMPTS]));
    attempts.iter_mut().for_each(|draft| style(draft, &mut random));
    let file = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::write(&file, Vec::from_iter(attempts.iter().map(Draft::text)).join("\n")).unwrap();
    let errors = String::from_utf8(assembler().arg(file.path()).output().unwrap().stderr).unwrap();
    let line_number = |message: &str| message.strip_prefix(file.path().to_str()?)?.split(':').nth(1)?.parse().ok();
    let refused: BTreeSet<usize> = errors.lines().filter_map(line_number).collect();
    let mut taken = Vec::from_iter((1..).zip(attempts).filter(|(line, _)| !refused.contains(line)).map(|(_, it)| it));
    taken.dedup_by_key(|draft| draft.name);
    assert!(taken.len() >= at_least, "LLVM takes only {} instructions in this style", taken.len());
    taken.iter().map(Draft::case).collect()
}

/// The many comparisons treat their operands alike, so a few stand for them.
pub fn with_few_comparisons() -> Vec<Draft> {
    let (comparisons, others): (Vec<_>, _) = drafts().into_iter().partition(|it| it.definition.result == Type::Bit);
    [others, pick(comparisons, 0, 25)].concat()
}

pub fn plain() -> Vec<Case> {
    drafts().iter().map(Draft::case).collect()
}

#[test]
fn each_instruction_on_registers() {
    Suite::new("vector").check(&plain());
}

#[test]
fn signs_halves_and_scalar_operands() {
    Suite::new("long").check(&styled(with_few_comparisons(), Draft::add_long_modifiers, 250));
}

#[test]
fn clamping() {
    let drafts = drafts().into_iter().filter(Draft::may_clamp).collect();
    Suite::new("clamp").check(&styled(drafts, Draft::add_clamp, 120));
}

#[test]
fn inline_constants_and_literals() {
    Suite::new("constants").check(&styled(with_few_comparisons(), Draft::use_constant, 250));
}

/// Each constant's bits, in each way in which an operand can be taken.
#[test]
fn each_inline_float_in_each_width() {
    let patterns = [
        "v_mov_b32 v2, #",
        "v_pack_b32_f16 v2, #, v16",
        "v_mov_b32 v2, 0; v_mul_f16 v2, #, v16",
        "v_pk_add_f16 v2, #, v16 op_sel_hi:[0,1]",
        "v_lshrrev_b64 v[2:3], 0, #",
    ];
    let cases = patterns.map(|code| INLINE_FLOATS.map(|constant| code.replace('#', constant)));
    let case = |code: &String| Case::new(code, if code.contains("b64") { 2 } else { 1 });
    Suite::new("inline").check(&Vec::from_iter(cases.as_flattened().iter().map(case)));
}

#[test]
fn sdwa() {
    Suite::new("sdwa").check(&styled(with_few_comparisons(), Draft::use_sdwa, 100));
}

#[test]
fn dpp() {
    // The manual does not say what a lane that may not write leaves in a mask.
    let drafts = with_few_comparisons().into_iter().filter(|draft| !draft.definition.carries).collect();
    Suite::new("dpp").check(&pick(styled(drafts, Draft::use_dpp, 90), 0, 60));
}
