//! What the Base profile leaves out of instructions and variables.

use super::entries::Instruction;
use super::format::{DataType, kind};
use super::module::Module;
use super::unsupported;
use crate::Result;
use gangway_code_object::Profile;

/// The arithmetic that takes `ftz`.
const FLUSHING: [&str; 14] =
    ["add", "sub", "mul", "div", "fma", "mad", "sqrt", "fract", "min", "max", "ceil", "floor", "rint", "trunc"];
/// BRIG's numbers for no rounding, for the default, and for the four forms of `zeroi`.
const ROUNDINGS: [u8; 6] = [0, 1, 7, 11, 15, 19];

fn not_in_base(what: &str) -> Result<()> {
    unsupported(&format!("in the Base profile, {what}"))
}

impl Module {
    pub(super) fn check_type(&self, ty: DataType) -> Result<()> {
        let is_double = ty.is_float() && ty.bits == 64;
        if self.profile == Profile::Base && is_double { not_in_base(&format!("the type {ty}")) } else { Ok(()) }
    }

    pub(super) fn check_profile(&self, inst: &Instruction) -> Result<()> {
        if self.profile == Profile::Full {
            return Ok(());
        }
        let entry = inst.entry;
        let source = match entry.kind {
            kind::INST_CMP | kind::INST_CVT | kind::INST_SOURCE_TYPE => inst.source_type(entry.kind)?,
            _ => inst.ty,
        };
        self.check_type(inst.ty).and(self.check_type(source))?;
        let (modifiers, round) = match entry.kind {
            kind::INST_MOD => (entry.u8(12), entry.u8(13)),
            kind::INST_CVT => (entry.u8(14), entry.u8(15)),
            kind::INST_CMP => (entry.u8(14), 0),
            _ => (0, 0),
        };
        let takes_ftz = source.is_float() && (FLUSHING.contains(&inst.name) || matches!(inst.name, "cmp" | "cvt"));
        match () {
            () if inst.name == "icall" => not_in_base("it"),
            () if takes_ftz && modifiers & 1 == 0 => not_in_base("leaving out ftz"),
            () if !ROUNDINGS.contains(&round) => not_in_base("its rounding mode"),
            () => Ok(()),
        }
    }
}
