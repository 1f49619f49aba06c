//! The operands of `call`, `scall` and `icall`.

use super::Parser;
use crate::error::{Result, count, refuse};
use crate::instruction::{Callee, Role};
use crate::lexer::Token;
use crate::symbols::{FormalsId, Id, Linkage, Meaning, Variable};
use crate::types::Type;
use crate::writer::{Kind, fields};
use std::collections::HashSet;

/// The function or the signature that a call has to fit.
#[derive(Clone, Copy)]
struct Target<'t> {
    name: Token<'t>,
    id: Id,
    formals: FormalsId,
}

struct Actual<'t> {
    name: Token<'t>,
    id: Id,
    variable: Variable,
}

/// A call's results or its arguments.
struct Actuals<'t> {
    at: usize,
    all: Vec<Actual<'t>>,
    /// Of the operand.
    offset: u32,
}

impl<'t> Parser<'t> {
    /// BRIG has the results first, and then the rest in the order of the text.
    pub(super) fn call(&mut self, callee: Callee, ty: Type) -> Result<Vec<u32>> {
        let mut named = None;
        let first = match callee {
            Callee::Named => {
                let function = named.insert(self.function()?);
                self.out.reference(Kind::CodeRef, Some(function.id), fields())
            }
            Callee::Switched => self.value(Role::Source, ty)?,
            Callee::Indirect => self.value(Role::Register, ty)?,
        };
        let results = self.actuals()?;
        if self.token.text != "(" {
            return self.expected("`(` and the arguments, since the first parentheses hold the result");
        }
        let arguments = self.actuals()?;
        let mut operands = vec![results.offset, first, arguments.offset];
        let target = match named {
            Some(function) => function,
            None if callee == Callee::Switched => self.function_list(&mut operands)?,
            None => self.signature_name(&mut operands)?,
        };

        let formals = self.symbols.formals(target.formals);
        check_actuals(&results, &formals.results, target.name, "result")?;
        check_actuals(&arguments, &formals.arguments, target.name, "argument")?;
        let mut passed = HashSet::new();
        if let Some(again) = results.all.iter().chain(&arguments.all).find(|actual| !passed.insert(actual.id)) {
            refuse!(again.name.at, "{} is passed twice", again.name);
        }
        Ok(operands)
    }

    fn function(&mut self) -> Result<Target<'t>> {
        let (name, id, meaning) = self.name("a function")?;
        let (Meaning::Function(formals) | Meaning::IndirectFunction(formals)) = meaning else {
            refuse!(name.at, "{name} is {}, not a function", meaning.noun())
        };
        Ok(Target { name, id, formals })
    }

    /// `[&f, &g]`. All have the formals of the first, which it returns.
    fn function_list(&mut self, operands: &mut Vec<u32>) -> Result<Target<'t>> {
        self.expect("[")?;
        let functions = self.items("]", Self::function)?;
        let first = functions[0];
        if let Some(other) = functions.iter().find(|function| function.formals != first.formals) {
            refuse!(other.name.at, "{} does not have the same result and arguments as {}", other.name, first.name);
        }
        operands.push(self.out.references(&Vec::from_iter(functions.iter().map(|function| function.id))));
        Ok(first)
    }

    fn signature_name(&mut self, operands: &mut Vec<u32>) -> Result<Target<'t>> {
        let (name, id, meaning) = self.name("a signature")?;
        let Meaning::Signature(formals) = meaning else {
            refuse!(name.at, "{name} is {}, not a signature", meaning.noun())
        };
        operands.push(self.out.reference(Kind::CodeRef, Some(id), fields()));
        Ok(Target { name, id, formals })
    }

    fn actuals(&mut self) -> Result<Actuals<'t>> {
        let at = self.token.at;
        let all = self.parenthesized(Self::actual)?;
        let offset = self.out.references(&Vec::from_iter(all.iter().map(|actual| actual.id)));
        Ok(Actuals { at, all, offset })
    }

    fn actual(&mut self) -> Result<Actual<'t>> {
        let (name, id, meaning) = self.name("an arg variable of this arg block")?;
        let (Meaning::Variable(variable), Linkage::Arg) = (meaning, self.symbols.get(id).linkage) else {
            refuse!(name.at, "{name} is not an arg variable of this arg block")
        };
        Ok(Actual { name, id, variable })
    }
}

fn check_actuals(actuals: &Actuals, formals: &[Variable], callee: Token, noun: &str) -> Result<()> {
    if actuals.all.len() != formals.len() {
        refuse!(actuals.at, "{callee} has {}, not {}", count(formals.len(), noun), actuals.all.len());
    }
    for (Actual { name, variable, .. }, formal) in actuals.all.iter().zip(formals) {
        if !formal.covers(variable) {
            refuse!(name.at, "{name} is {}, but the {noun} of {callee} is {}", describe(variable), describe(formal));
        }
    }
    Ok(())
}

fn describe(variable: &Variable) -> String {
    let Variable { ty, length, alignment, .. } = *variable;
    let alignment = if alignment == ty.bytes() as u64 { String::new() } else { format!("align({alignment}) ") };
    match length {
        None => format!("{alignment}{ty}"),
        Some(0) => format!("{alignment}{ty}[]"),
        Some(length) => format!("{alignment}{ty}[{length}]"),
    }
}
