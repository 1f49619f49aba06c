//! Parameters and calls: of the program's functions, of built-in ones, and of `asm` that is empty.

use super::values::{Operand, is_value};
use super::{Decoder, intrinsics};
use crate::Result;
use crate::error::{invalid, unsupported};
use crate::front::builtins::{self, Argument};
use crate::front::common::{Id, Parts};
use crate::front::llvm::lexer::{Lexer, Token, unescape_text};
use crate::front::llvm::signature::{Header, Parameter};
use crate::front::llvm::types::{Element, Type};

/// The arguments of a call, each with the alignment that it has if it is a pointer.
#[derive(Default)]
pub struct Arguments {
    pub operands: Vec<Operand>,
    pub alignments: Vec<u32>,
}

impl<'m> Decoder<'m, '_> {
    pub(super) fn take_arguments(&mut self, header: &Header<'m>) -> Result<()> {
        let passings = header.parameters.iter().map(Parameter::passing).collect::<Result<Vec<_>>>()?;
        let arguments = self.body.take_arguments(header.result.cells()?.len(), &passings)?;
        for (parameter, parts) in header.parameters.iter().zip(arguments) {
            parameter.by_value.iter().for_each(|structure| self.note_pointee(parts[0], structure));
            self.values.insert(parameter.name, parts);
        }
        Ok(())
    }

    pub(super) fn call(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let result = self.module.read_type(lexer)?;
        let name = match lexer.advance() {
            Token::Global(name) => name,
            Token::Word("asm") => return self.inline_assembly(lexer, &result),
            // With typed pointers, a function is cast if its declarations differ in theirs.
            Token::Word("bitcast" | "addrspacecast") => {
                let name = lexer.clone().find_global()?;
                lexer.skip_group();
                name
            }
            _ => return unsupported("a call through a pointer"),
        };
        match name.strip_prefix("llvm.").map(intrinsics::stem) {
            // Their arguments may be metadata.
            Some(stem) if intrinsics::is_hint(stem) => self.zeros(&result),
            Some(stem) => {
                let arguments = self.arguments(lexer)?;
                self.intrinsic(stem, &arguments, &result).map_err(|error| error.within(&format!("llvm.{stem}")))
            }
            None => {
                let arguments = self.arguments(lexer)?;
                self.call_function(self.module.find(name)?, arguments.operands, &result)
            }
        }
    }

    fn arguments(&mut self, lexer: &mut Lexer<'m>) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        lexer.expect_mark('(')?;
        while lexer.has_item(')')? {
            let ty = self.module.read_type(lexer)?;
            arguments.alignments.push(lexer.modifiers(is_value).alignment(1)?);
            arguments.operands.push(self.value(lexer, ty)?);
        }
        Ok(arguments)
    }

    fn call_function(&mut self, function: Id, mut operands: Vec<Operand>, result: &Type) -> Result<Parts> {
        let name = match self.body.find_definition(function) {
            Ok(callee) => {
                let args: Parts = operands.into_iter().flat_map(|operand| operand.parts).collect();
                return self.body.call(callee, &args);
            }
            Err(name) => name,
        };
        let has_float_bits = || operands.iter().flat_map(|operand| &operand.parts).any(|it| self.punned.contains(it));
        if name.starts_with("__") && name.contains("atomic_fetch_") && has_float_bits() {
            return unsupported("atomic arithmetic on a float, which this clang has made arithmetic on its bits,");
        }
        if name == "printf" {
            operands.iter_mut().for_each(narrow_long_long);
        }
        let argument = |operand: Operand| Some(Argument::new(operand.parts, operand.ty.row()?.scalar));
        let arguments: Option<Vec<_>> =
            operands.into_iter().map(|operand| self.uncast(operand)).map(argument).collect();
        let mut arguments = arguments.ok_or_else(|| builtins::undefined(&name))?;
        builtins::call_import(&mut self.body, &name, &mut arguments, result.row())
    }

    /// Programs use one without instructions as a barrier to their compiler. An output is the input that is tied to it.
    fn inline_assembly(&mut self, lexer: &mut Lexer<'m>, result: &Type) -> Result<Parts> {
        lexer.modifiers(|_| false);
        if has_instructions(&unescape_text(lexer.text()?)) {
            return unsupported("asm with instructions");
        }
        lexer.expect_mark(',')?;
        let constraints = lexer.text()?.split(',');
        let operands = self.arguments(lexer)?.operands;
        let mut parts = self.zeros(result)?;
        // An output in a register has no argument, and neither has what is only overwritten.
        let has_argument = |constraint: &&str| constraint.contains('*') || !constraint.starts_with(['=', '~']);
        let in_registers = Vec::from_iter(constraints.clone().enumerate().filter(|(_, it)| !has_argument(it)));
        for (constraint, operand) in constraints.filter(has_argument).zip(operands) {
            let Ok(tied_to) = constraint.parse::<usize>() else { continue };
            let Some(output) = in_registers.iter().position(|&(index, _)| index == tied_to) else { continue };
            let first = if let Type::Aggregate(_) = result { result.member(output as u64)?.first_part } else { 0 };
            match parts.get_mut(first as usize..first as usize + operand.parts.len()) {
                Some(place) => place.copy_from_slice(&operand.parts),
                None => return invalid("an input of asm does not fit its output"),
            }
        }
        Ok(parts)
    }
}

/// A `long long` has 128 bits in OpenCL C, but programs print it with `%lld`, which takes 64.
fn narrow_long_long(operand: &mut Operand) {
    if let Type::Single(Element::Int(65..)) = operand.ty {
        operand.ty = Type::Single(Element::Int(64));
        operand.parts.truncate(1);
    }
}

/// Whether the text of an `asm` has more than comments, and instructions that only pass time.
fn has_instructions(text: &str) -> bool {
    if let Some((before, rest)) = text.split_once("/*") {
        let mut after_comments = rest.split("/*").map(|piece| piece.split_once("*/").map_or("", |(_, after)| after));
        return has_instructions(before) || after_comments.any(has_instructions);
    }
    let code = text.lines().filter_map(|line| line.split('#').next()?.split("//").next());
    code.flat_map(|line| line.split(';')).any(|statement| !matches!(statement.trim(), "" | "nop" | "pause"))
}
