//! Atomic accesses.

use super::{Body, Pointer, Scalar, convert_float, from_stored, to_stored};
use crate::Result;
use crate::error::invalid;
use crate::ir::{AtomicOp, Builder, Kind, Op, Segment, Semantics, Value};

impl Body<'_> {
    /// Returns the old value.
    pub fn atomic(
        &mut self,
        at: Pointer,
        scalar: Scalar,
        op: AtomicOp,
        semantics: Semantics,
        operands: &[Value],
    ) -> Result<Value> {
        if at.segment == Segment::Constant || u64::from(scalar.bits()) != 8 * scalar.bytes() {
            return invalid("atomics are for 1, 2, 4 or 8 bytes of memory that can be written");
        }
        self.check_member(at, &scalar.row(1));
        let (access, place) = self.access(at, 0, scalar);
        let mut args = place.to_vec();
        args.extend(operands.iter().map(|&value| to_stored(&mut self.b, value, scalar)));
        let claims = self.claims(Pointer { alignment: scalar.bytes() as u32, ..at }, 0, semantics.marks());
        let old = self.b.push(Kind::Atomic(access.with(claims), op, semantics.order()), scalar.width().ty(), &args);
        Ok(from_stored(&mut self.b, old, scalar))
    }

    /// `op` is an operation on two floats. Returns the old value.
    pub fn update_float(
        &mut self,
        at: Pointer,
        bits: u32,
        op: Op,
        semantics: Semantics,
        operand: Value,
    ) -> Result<Value> {
        if bits >= 32 {
            return self.atomic(at, Scalar::Float(bits), AtomicOp::Apply(op), semantics, &[operand]);
        }
        self.update_atomically(at, Scalar::Float(bits), semantics, |b, old| {
            let operands = [old, operand].map(|half| convert_float(b, half, 32, None));
            let new = b.op(op, operands);
            Ok(convert_float(b, new, bits, None))
        })
    }

    /// Returns the old value, and whether its bits were the expected ones.
    pub fn compare_exchange(
        &mut self,
        at: Pointer,
        scalar: Scalar,
        semantics: Semantics,
        [expected, new]: [Value; 2],
    ) -> Result<[Value; 2]> {
        let old = self.atomic(at, scalar, AtomicOp::CompareExchange, semantics, &[expected, new])?;
        let sides = [old, expected].map(|value| to_stored(&mut self.b, value, scalar));
        Ok([old, self.b.op(Op::Eq, sides)])
    }

    /// An update that the IR has no operation for, as a compare-and-exchange that is tried until it succeeds. Returns
    /// the old value.
    pub fn update_atomically(
        &mut self,
        at: Pointer,
        scalar: Scalar,
        semantics: Semantics,
        update: impl FnOnce(&mut Builder, Value) -> Result<Value>,
    ) -> Result<Value> {
        let seen = self.b.f.vars.push(scalar.ty());
        let relaxed = Semantics { is_narrow: semantics.is_narrow, ..Semantics::RELAXED };
        let first = self.atomic(at, scalar, AtomicOp::Load, relaxed, &[])?;
        let [attempt, done] = [(); 2].map(|()| self.b.f.add_block());
        self.b.set(seen, first);
        self.b.jump(attempt);
        self.b.block = attempt;
        let expected = self.b.get(seen);
        let new = update(&mut self.b, expected)?;
        let [old, has_succeeded] = self.compare_exchange(at, scalar, semantics, [expected, new])?;
        self.b.set(seen, old);
        self.b.branch(has_succeeded, done, attempt);
        self.b.block = done;
        Ok(old)
    }
}
