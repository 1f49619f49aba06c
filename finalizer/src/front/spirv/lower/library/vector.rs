//! The built-in functions that take vectors as a whole, or as masks.

use super::{Name, wrong_operands};
use crate::Result;
use crate::front::spirv::Id;
use crate::front::spirv::lower::Parts;
use crate::front::spirv::lower::body::Body;
use crate::front::spirv::types::Scalar;
use crate::ir::{Op, Type, Value};

impl Body<'_, '_> {
    pub(super) fn geometric(&mut self, name: Name, ids: &[Id]) -> Result<Parts> {
        let (x, y) = match (name, ids) {
            (Name::distance | Name::fast_distance, [_, _]) => (
                self.elementwise(ids, |this, values, _| Ok(this.b.op(Op::FSub, [values[0], values[1]])))?,
                Parts::new(),
            ),
            (Name::cross, &[x, y]) => (self.operand(x)?.parts, self.operand(y)?.parts),
            (_, &[x]) => (self.operand(x)?.parts, Parts::new()),
            _ => return wrong_operands(),
        };
        let Some(square) = self.dot(&x, &x) else { return wrong_operands() };
        let (ty, b) = (self.b.ty(square), &mut self.b);
        let (size, zero) = (b.op(Op::Sqrt, [square]), b.float(ty, 0.0));
        match name {
            Name::fast_length | Name::fast_distance => Ok(Parts::from_elem(size, 1)),
            Name::fast_normalize => {
                let (is_zero, one) = (b.op(Op::FEq, [square, zero]), b.float(ty, 1.0));
                let inverse = b.op(Op::FDiv, [one, size]);
                let factor = b.select(is_zero, one, inverse);
                Ok(x.iter().map(|&part| b.op(Op::FMul, [part, factor])).collect())
            }
            Name::cross if x.len() >= 3 && x.len() == y.len() => {
                let each = |index: usize| {
                    let [next, last] = [1, 2].map(|step| (index + step) % 3);
                    let products = [[x[next], y[last]], [x[last], y[next]]].map(|pair| b.op(Op::FMul, pair));
                    if index < 3 { b.op(Op::FSub, products) } else { zero }
                };
                Ok((0..x.len()).map(each).collect())
            }
            Name::cross => wrong_operands(),
            Name::normalize => Ok(b.normalize(&x).into()),
            _ => Ok(Parts::from_elem(b.length(&x), 1)),
        }
    }

    /// `shuffle` and `shuffle2`
    pub(super) fn shuffle_by_mask(&mut self, ids: &[Id]) -> Result<Parts> {
        let [vectors @ .., mask] = ids else { return wrong_operands() };
        let choices =
            vectors.iter().take(2).map(|&id| Ok(self.operand(id)?.parts)).collect::<Result<Vec<_>>>()?.concat();
        let Some(&first) = choices.first() else { return wrong_operands() };
        self.elementwise(&[*mask], |this, values, _| {
            let narrow = this.b.resize(Type::I32, values[0], false);
            let index = this.b.imm(Op::And, narrow, choices.len() as u64 - 1);
            Ok(this.pick(index, &choices, first))
        })
    }

    /// `select` and `bitselect`
    pub(super) fn select_by_mask(&mut self, name: Name, ids: &[Id]) -> Result<Parts> {
        let &[_, _, mask] = ids else { return wrong_operands() };
        let is_vector = self.operand(mask)?.parts.len() > 1;
        self.elementwise(ids, |this, values, scalars| {
            let ([no, yes, mask], b): ([Value; 3], _) = ([values[0], values[1], values[2]], &mut this.b);
            Ok(match (name, scalars[2]) {
                (Name::select, Scalar::Int(bits)) => {
                    let is_clear =
                        if is_vector { b.imm(Op::ULt, mask, 1 << (bits - 1)) } else { b.imm(Op::Eq, mask, 0) };
                    b.select(is_clear, no, yes)
                }
                (Name::select, _) => return wrong_operands(),
                _ => {
                    let [mask, yes_bits, no_bits] = [mask, yes, no].map(|value| b.bits(value));
                    let bits = b.select_bits(mask, yes_bits, no_bits);
                    b.bitcast(b.ty(no), bits)
                }
            })
        })
    }
}
