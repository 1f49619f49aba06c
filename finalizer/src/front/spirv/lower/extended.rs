//! `OpenCL.std` and the other instructions that are built-in functions. Each gets its name in OpenCL C.

use super::Decoder;
use crate::Result;
use crate::front::builtins::{self, Argument, Call};
use crate::front::common::Parts;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, invalid, unsupported};
use ::spirv::OpenclStd100Op as Function;

impl Decoder<'_, '_> {
    pub(super) fn extended(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, _, set, number] = inst.first()?;
        let set = self.module.strings.get(&set).map_or("", String::as_str);
        if set.contains("Debug") || set.contains("debug") || set.starts_with("NonSemantic.") {
            return Ok(Parts::new());
        }
        if set != "OpenCL.std" {
            return unsupported(&format!("the instruction set {set:?}"));
        }
        let Some(function) = Function::from_u32(number) else {
            return invalid(format!("there is no function {number}"));
        };
        let own_name = format!("{function:?}");
        let (name, ids) = opencl_form(function, &own_name, inst.from(4))?;
        self.call_by_name(&name, own_name.starts_with("s_"), ids, Some(ty)).map_err(|error| error.within(&own_name))
    }

    /// A core instruction that does what a built-in function does, whatever its integers' signs.
    pub(super) fn built_in_function(&mut self, name: &str, inst: &Instruction) -> Result<Parts> {
        self.call_by_name(name, false, inst.from(2), Some(inst.first::<1>()?[0]))
    }

    pub(super) fn integer_dot(&mut self, inst: &Instruction) -> Result<Parts> {
        use Opcode::*;
        let signs = match inst.opcode {
            SDot | SDotAccSat => "ss",
            SUDot | SUDotAccSat => "su",
            _ => "uu",
        };
        let count = if matches!(inst.opcode, SDot | UDot | SUDot) { 2 } else { 3 };
        let Some((ids, format)) = inst.from(2).split_at_checked(count) else {
            return invalid("it has too few operands");
        };
        let mut arguments = self.built_in_arguments(ids)?;
        arguments.iter_mut().zip(signs.chars()).for_each(|(argument, sign)| argument.is_signed = sign == 's');
        let name = if format.is_empty() { "dot".into() } else { format!("dot_4x8packed_{signs}") };
        self.call_built_in(&name, &arguments, Some(inst.first::<1>()?[0]))
    }

    pub(super) fn call_by_name(
        &mut self,
        name: &str,
        is_signed: bool,
        ids: &[Id],
        result: Option<Id>,
    ) -> Result<Parts> {
        let mut arguments = self.built_in_arguments(ids)?;
        arguments.iter_mut().for_each(|argument| argument.is_signed = is_signed);
        self.call_built_in(name, &arguments, result)
    }

    fn call_built_in(&mut self, name: &str, arguments: &[Argument], result: Option<Id>) -> Result<Parts> {
        let call = Call { name, arguments, result: result.and_then(|ty| self.module.types.row(ty)) };
        builtins::call(&mut self.body, &call)?.map_or_else(|| invalid("it has the wrong operands"), Ok)
    }
}

/// The function's name in OpenCL C, and those of its words that are arguments there.
fn opencl_form<'w>(function: Function, own_name: &str, words: &'w [u32]) -> Result<(String, &'w [Id])> {
    use Function::*;
    // The last word of some is a literal: a length that the result's type has too, or a rounding mode.
    let (&last, before_last) = words.split_last().unwrap_or((&0, words));
    let rounded = |stem: &str| match ["rte", "rtz", "rtp", "rtn"].get(last as usize) {
        Some(mode) => Ok((format!("{stem}_{mode}"), before_last)),
        None => invalid(format!("there is no rounding mode {last}")),
    };
    Ok(match function {
        vloadn | vload_halfn | vloada_halfn => (own_name.trim_end_matches('n').into(), before_last),
        vstoren | vstore_halfn | vstorea_halfn => (own_name.trim_end_matches('n').into(), words),
        vstore_half_r | vstore_halfn_r => rounded("vstore_half")?,
        vstorea_halfn_r => rounded("vstorea_half")?,
        fclamp => ("clamp".into(), words),
        fmin_common => ("min".into(), words),
        fmax_common => ("max".into(), words),
        _ => (own_name.trim_start_matches("s_").trim_start_matches("u_").into(), words),
    })
}
