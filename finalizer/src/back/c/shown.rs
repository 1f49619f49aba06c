//! The C variables in which a debugger finds HSAIL's registers and the variables of a source.

use super::emit;
use super::source_types::{c_name, c_type};
use super::statements::Statements;
use super::values::At;
use crate::ir::{Declarations, Function, Kind, Showing, Shown, ShownRegister, SourceVariable, Value};
use std::collections::BTreeMap;

impl Statements<'_> {
    pub fn show(&mut self, shown: Shown, operand: Value) {
        let operand = self.values.own(operand, At::default());
        let declarations = &self.source.unit.declarations;
        match shown {
            Shown::Register(name) => emit!(self.out, "{} = {operand};", register(name)),
            Shown::Variable(variable) => {
                let name = variable_name(declarations, variable);
                match declarations.variables[variable].showing {
                    // An assignment needs no `memcpy`, which a kernel does not have.
                    Showing::Contents => {
                        let bytes = format!("struct {{ char bytes[sizeof {name}]; }}");
                        emit!(self.out, "{{ typedef {bytes} Bytes; *(Bytes *)&{name} = *(Bytes *){operand}; }}");
                    }
                    Showing::Address => emit!(self.out, "{name} = (void *){operand};"),
                }
            }
            // The statement's place in the C says it.
            Shown::Scope(_) => {}
        }
    }
}

fn variable_name(declarations: &Declarations, variable: SourceVariable) -> String {
    c_name(&declarations.variables[variable].name, variable)
}

pub fn declare_variable(declarations: &Declarations, variable: SourceVariable) -> String {
    let ty = c_type(declarations, declarations.variables[variable].ty);
    format!("{ty} {};", variable_name(declarations, variable))
}

/// Each is a union of its readings.
fn register(ShownRegister { letter, number, half }: ShownRegister) -> String {
    format!("reg.{letter}{number}{}.u", half.map(|half| format!("[{half}]")).unwrap_or_default())
}

/// Declares the registers that a function shows.
pub fn declare_registers(f: &Function) -> String {
    let mut fields = BTreeMap::new();
    for value in f.instructions(&f.reachable()) {
        if let Kind::Show(Shown::Register(ShownRegister { letter, number, half })) = f[value].kind {
            let readings = match f[f[value].args[0]].ty.bits() {
                1 => "b1 u;".into(),
                bits => format!("u{bits} u; s{bits} s; f{bits} f;"),
            };
            let count = if half.is_some() { "[2]" } else { "" };
            fields.insert((letter, number), format!("union {{ {readings} }} {letter}{number}{count}; "));
        }
    }
    if fields.is_empty() {
        String::new()
    } else {
        format!("struct {{ {}}} reg;\n", String::from_iter(fields.into_values()))
    }
}
