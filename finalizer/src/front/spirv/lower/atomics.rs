//! Atomic instructions.

use super::Decoder;
use crate::Result;
use crate::front::common::{Parts, Scalar, from_stored, one};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, invalid};
use crate::ir::{AtomicOp, Op, Semantics, Type};
use ::spirv::{MemorySemantics, Scope};

const BOTH_WAYS: MemorySemantics = MemorySemantics::ACQUIRE_RELEASE.union(MemorySemantics::SEQUENTIALLY_CONSISTENT);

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

    pub(super) fn is_wide(&self, scope: Id) -> bool {
        self.module.literals.get(scope).map_or(true, |scope| scope <= Scope::Device as u64)
    }

    pub(super) fn semantics(&self, scope: Id, given: Id) -> Semantics {
        let acquires = self.may_have(given, BOTH_WAYS | MemorySemantics::ACQUIRE);
        let releases = self.may_have(given, BOTH_WAYS | MemorySemantics::RELEASE);
        // Translators give OpenCL 1's atomics, which are relaxed, the scope of a work-group.
        Semantics { acquires, releases, is_narrow: (acquires || releases) && !self.is_wide(scope) }
    }

    pub(super) fn atomic_store(&mut self, inst: &Instruction) -> Result<()> {
        let [pointer, scope, semantics] = inst.first()?;
        let (value, scalar) = match inst.opcode {
            Opcode::AtomicFlagClear => (self.body.b.constant(Type::I32, 0), Scalar::Int(32)),
            _ => self.scalar(inst.first::<4>()?[3])?,
        };
        let (at, _) = self.pointer(pointer)?;
        self.body.atomic(at, scalar, AtomicOp::Store, self.semantics(scope, semantics), &[value]).map(drop)
    }

    pub(super) fn atomic(&mut self, inst: &Instruction, op: AtomicOp) -> Result<Parts> {
        use Opcode::*;
        let [_, _, pointer, scope, semantics] = inst.first()?;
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
        let semantics = self.semantics(scope, semantics);
        let old = match (op, scalar, &operands[..]) {
            (AtomicOp::Apply(op), Scalar::Float(bits), &[operand]) if op.takes_floats() => {
                self.body.update_float(at, bits, op, semantics, operand)?
            }
            (AtomicOp::Apply(op), ..) if op.takes_floats() => return invalid("it takes one float"),
            _ => self.body.atomic(at, scalar, op, semantics, &operands)?,
        };
        Ok(one(if is_flag { from_stored(&mut self.body.b, old, Scalar::Bool) } else { old }))
    }
}
