//! Atomic instructions.

use super::Parts;
use super::body::Body;
use super::memory::{Pointer, row};
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::types::Scalar;
use crate::front::spirv::{Id, invalid};
use crate::ir::{AtomicOp, Kind, Op, Order, Segment, Type, Value};
use ::spirv::MemorySemantics;
use gangway_code_object::abi::access;

const ORDERED: MemorySemantics = MemorySemantics::ACQUIRE
    .union(MemorySemantics::RELEASE)
    .union(MemorySemantics::ACQUIRE_RELEASE)
    .union(MemorySemantics::SEQUENTIALLY_CONSISTENT);

impl Body<'_, '_> {
    /// Whether memory semantics may have one of these bits.
    pub fn may_have(&self, semantics: Id, bits: MemorySemantics) -> bool {
        self.module.literal(semantics).map_or(true, |given| given as u32 & bits.bits() != 0)
    }

    fn order(&self, semantics: Id) -> Order {
        if self.may_have(semantics, ORDERED) { Order::Sequential } else { Order::Relaxed }
    }

    /// Returns the old value.
    pub fn operate_atomically(
        &mut self,
        at: Pointer,
        scalar: Scalar,
        op: AtomicOp,
        order: Order,
        operands: &[Value],
    ) -> Result<Value> {
        if scalar == Scalar::Bool || at.segment == Segment::Constant {
            return invalid("atomics are for numbers in memory that can be written");
        }
        self.check(at, &row(scalar, 1), access::ATOMIC);
        let (access, place) = self.access(at, 0, scalar);
        let args: Vec<Value> =
            place.into_iter().chain(operands.iter().map(|&value| self.stored_form(value, scalar))).collect();
        let old = self.b.push(Kind::Atomic(access, op, order), scalar.width().ty(), &args);
        Ok(self.of_stored(old, scalar))
    }

    pub fn atomic_store(&mut self, inst: &Instruction) -> Result<()> {
        let [pointer, _, semantics] = inst.first()?;
        let (value, scalar) = match inst.opcode {
            Opcode::AtomicFlagClear => (self.b.constant(Type::I32, 0), Scalar::Int(32)),
            _ => self.scalar(inst.first::<4>()?[3])?,
        };
        let (at, _) = self.pointer(pointer)?;
        self.operate_atomically(at, scalar, AtomicOp::Store, self.order(semantics), &[value]).map(drop)
    }

    pub fn atomic(&mut self, inst: &Instruction) -> Result<Parts> {
        use Opcode::*;
        let [_, _, pointer, _, semantics] = inst.first()?;
        let scalar = if inst.opcode == AtomicFlagTestAndSet { Scalar::Int(32) } else { self.result_element(inst)? };
        let op = match inst.opcode {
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
            _ => AtomicOp::Apply(Op::Xor),
        };
        let operands = match inst.opcode {
            AtomicIIncrement | AtomicIDecrement | AtomicFlagTestAndSet => vec![self.b.constant(scalar.ty(), 1)],
            // A compare-and-exchange has second semantics, the new value, and then the expected one.
            _ => {
                let ids = inst.from(if op == AtomicOp::CompareExchange { 6 } else { 5 }).iter().rev();
                ids.map(|&id| Ok(self.scalar(id)?.0)).collect::<Result<_>>()?
            }
        };
        let (at, _) = self.pointer(pointer)?;
        let old = self.operate_atomically(at, scalar, op, self.order(semantics), &operands)?;
        Ok(Parts::from_elem(
            if inst.opcode == AtomicFlagTestAndSet { self.of_stored(old, Scalar::Bool) } else { old },
            1,
        ))
    }
}
