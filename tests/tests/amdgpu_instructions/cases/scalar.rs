//! Cases for the scalar unit's arithmetic.

use super::{INLINE_FLOATS, INLINE_INTEGERS, copies, one_of, random};
use crate::definitions::{DEFINITIONS, Definition, Type};
use crate::inputs::{PAIRS, range, register};
use crate::kernel::{Case, Suite};

/// Those that write EXEC are among the cases for lanes.
fn definitions() -> impl Iterator<Item = (&'static String, &'static Definition)> {
    DEFINITIONS.iter().filter(|(name, _)| name.starts_with("s_") && !name.contains("exec"))
}

/// `constant` may replace the operand with its number. An operand of 16 bits is always the `immediate`.
fn case(name: &str, definition: &Definition, immediate: u16, constant: Option<(usize, &str)>) -> Case {
    let count = definition.result.bits() as usize / 32;
    let mut operands = Vec::from_iter((count > 0).then(|| range('s', 40, count)));
    for (index, &ty) in written(definition).iter().enumerate() {
        operands.push(match constant {
            _ if ty.bits() == 16 => format!("{immediate:#x}"),
            Some((replaced, text)) if replaced == index => text.into(),
            _ => register('s', ty, index),
        });
    }
    let before =
        format!("s_mov_b64 s[40:41], {}; s_bitcmp1_b32 s23, 0", if count == 2 { "s[28:29]" } else { "s[12:13]" });
    let after = format!("s_cselect_b32 s{}, 1, 0; {}", 40 + count, copies(2, 's', 40, count + 1));
    Case::new(format!("{before}; {name} {}; {after}", operands.join(", ")), count + 1)
}

fn written(definition: &Definition) -> Vec<Type> {
    let explicit = &definition.operands[..definition.operands.len() - usize::from(definition.accumulates)];
    explicit.iter().copied().filter(|&ty| ty != Type::Bit).collect()
}

pub fn plain() -> Vec<Case> {
    definitions().map(|(name, definition)| case(name, definition, 0x8000, None)).collect()
}

fn with_constants() -> Vec<Case> {
    let mut random = random(0);
    let literals = ["0x41", "0x100008", "0x7fffffff", "0x80000001", "0xffff0000"];
    let mut cases = Vec::new();
    for (name, definition) in definitions() {
        let types = written(definition);
        let index = random.usize(..types.len());
        let kind = one_of(&mut random, &[&INLINE_INTEGERS[..], &INLINE_FLOATS, &literals, &literals]);
        // LLVM takes only a register where an instruction has an immediate.
        let has_immediate = types.iter().any(|ty| ty.bits() == 16);
        let constant = (!has_immediate).then_some((index, one_of(&mut random, kind)));
        cases.push(case(name, definition, one_of(&mut random, &[0, 1, 0x7fff, 0xffff]), constant));
    }
    cases
}

#[test]
fn each_instruction_on_registers_and_on_constants() {
    // With one lane to a wave, each sample becomes scalar inputs.
    Suite { lanes: 1, items: PAIRS + 400, ..Suite::new("scalar") }.check(&[plain(), with_constants()].concat());
}
