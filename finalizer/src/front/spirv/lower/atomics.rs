//! Atomic instructions.

use super::Decoder;
use crate::Result;
use crate::front::common::{Parts, Scalar, from_stored, one};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, invalid};
use crate::ir::{AtomicOp, Op, Order, Type};
use ::spirv::MemorySemantics;

const ORDERED: MemorySemantics = MemorySemantics::ACQUIRE
    .union(MemorySemantics::RELEASE)
    .union(MemorySemantics::ACQUIRE_RELEASE)
    .union(MemorySemantics::SEQUENTIALLY_CONSISTENT);

/// That of an atomic instruction with a result.
pub fn operation(opcode: Opcode) -> Option<AtomicOp> {
    use Opcode::*;
    Some(match opcode {
        AtomicLoad => AtomicOp::Load,
        AtomicExchange | AtomicFlagTestAndSet => AtomicOp::Exchange,
        AtomicCompareExchange | AtomicCompareExchangeWeak => AtomicOp::CompareExchange,
        AtomicIIncrement | AtomicIAdd => AtomicOp::Apply(Op::Add),
        AtomicIDecrement | AtomicISub => AtomicOp::Apply(Op::Sub),
        AtomicSMin => AtomicOp::Apply(Op::SMin),
        AtomicUMin => AtomicOp::Apply(Op::UMin),
        AtomicSMax => AtomicOp::Apply(Op::SMax),
        AtomicUMax => AtomicOp::Apply(Op::UMax),
        AtomicAnd => AtomicOp::Apply(Op::And),
        AtomicOr => AtomicOp::Apply(Op::Or),
        AtomicXor => AtomicOp::Apply(Op::Xor),
        AtomicFAddEXT => AtomicOp::Apply(Op::FAdd),
        AtomicFMinEXT => AtomicOp::Apply(Op::FMin),
        AtomicFMaxEXT => AtomicOp::Apply(Op::FMax),
        _ => return None,
    })
}

impl Decoder<'_, '_> {
    /// Whether memory semantics may have one of these bits.
    pub(super) fn may_have(&self, semantics: Id, bits: MemorySemantics) -> bool {
        self.module.literals.get(semantics).map_or(true, |given| given as u32 & bits.bits() != 0)
    }

    fn order(&self, semantics: Id) -> Order {
        if self.may_have(semantics, ORDERED) { Order::Sequential } else { Order::Relaxed }
    }

    pub(super) fn atomic_store(&mut self, inst: &Instruction) -> Result<()> {
        let [pointer, _, semantics] = inst.first()?;
        let (value, scalar) = match inst.opcode {
            Opcode::AtomicFlagClear => (self.body.b.constant(Type::I32, 0), Scalar::Int(32)),
            _ => self.scalar(inst.first::<4>()?[3])?,
        };
        let (at, _) = self.pointer(pointer)?;
        self.body.atomic(at, scalar, AtomicOp::Store, self.order(semantics), &[value]).map(drop)
    }

    pub(super) fn atomic(&mut self, inst: &Instruction, op: AtomicOp) -> Result<Parts> {
        use Opcode::*;
        let [_, _, pointer, _, semantics] = inst.first()?;
        let is_flag = inst.opcode == AtomicFlagTestAndSet;
        let scalar = if is_flag { Scalar::Int(32) } else { self.result_element(inst)? };
        let operands = match inst.opcode {
            AtomicIIncrement | AtomicIDecrement | AtomicFlagTestAndSet => one(self.body.b.constant(scalar.ty(), 1)),
            // A compare-and-exchange has second semantics, the new value, and then the expected one.
            _ => {
                let ids = inst.from(if op == AtomicOp::CompareExchange { 6 } else { 5 }).iter().rev();
                ids.map(|&id| Ok(self.scalar(id)?.0)).collect::<Result<_>>()?
            }
        };
        let (at, _) = self.pointer(pointer)?;
        let order = self.order(semantics);
        let old = match (op, scalar, &operands[..]) {
            (AtomicOp::Apply(op), Scalar::Float(bits), &[operand]) if op.takes_floats() => {
                self.body.update_float(at, bits, op, order, operand)?
            }
            (AtomicOp::Apply(op), ..) if op.takes_floats() => return invalid("it takes one float"),
            _ => self.body.atomic(at, scalar, op, order, &operands)?,
        };
        Ok(one(if is_flag { from_stored(&mut self.body.b, old, Scalar::Bool) } else { old }))
    }
}
