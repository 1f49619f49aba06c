//! What happens once for a work-group's values.

use super::emit;
use super::statements::{Statements, expand};
use super::values::{At, Held, c_type, literal};
use crate::ir::{Op, Type, Value, Vector};
use gangway_code_object::abi::Request;
use gangway_code_object::collective::{Collection, Combination, Span};

impl Statements<'_> {
    /// Gangs have vectors for a reduction, which would take less time than the call of the agent.
    pub fn collect(&mut self, value: Value, collection: Collection) {
        let [values, total] = [0, 1].map(|index| self.values.own(self.values.f[value].args[index], At::default()));
        match collection {
            Collection::Combine(combination) if combination.span == Span::All && self.values.shapes.is_some() => {
                emit!(self.out, "{}", reduction(combination, &values, &total));
            }
            Collection::Combine(_) | Collection::Broadcast => {
                let arguments = format!("{}, {}, {values}, {total}", Request::Collect as u32, collection.to_bits());
                emit!(self.out, "launch->services->request(group, {arguments});");
            }
        }
    }
}

fn reduction(Combination { combiner, is_wide, .. }: Combination, values: &str, total: &str) -> String {
    let op = Op::combining(combiner);
    let integer = if is_wide { Type::I64 } else { Type::I32 };
    let ty = if op.takes_floats() { integer.as_float() } else { integer };
    let [register, element] = [Held::Register, Held::Scalar].map(|held| c_type(ty, held));
    let operands = ["a", "b"].map(String::from);
    let template = if let Vector::Each(template) = op.vector() { template } else { op.scalar() };
    let of_registers = expand(template, &operands, ty, ty, Held::Register);
    let of_elements = expand(op.scalar(), &operands, ty, ty, Held::Scalar);
    let identity = literal(ty, combiner.identity(is_wide));
    let types = format!("{register}, {element}, {}", ty.bits());
    format!(
        "AT({element}, group->group_memory + {total}) = REDUCE_VALUES({types}, group->group_memory + {values}, \
         group_items(group), {identity}, {of_registers}, {of_elements});"
    )
}
