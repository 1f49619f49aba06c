//! Atomic accesses.

use super::{Body, Pointer, Scalar, convert_float, from_stored, to_stored};
use crate::Result;
use crate::error::invalid;
use crate::ir::{AtomicOp, Builder, Kind, Op, Order, Segment, Value};
use gangway_code_object::abi::access;

impl Body<'_> {
    /// Returns the old value.
    pub fn atomic(
        &mut self,
        at: Pointer,
        scalar: Scalar,
        op: AtomicOp,
        order: Order,
        operands: &[Value],
    ) -> Result<Value> {
        if at.segment == Segment::Constant || u64::from(scalar.bits()) != 8 * scalar.bytes() {
            return invalid("atomics are for 1, 2, 4 or 8 bytes of memory that can be written");
        }
        self.check(at, &scalar.row(1), access::ATOMIC);
        let (access, place) = self.access(at, 0, scalar);
        let mut args = place.to_vec();
        args.extend(operands.iter().map(|&value| to_stored(&mut self.b, value, scalar)));
        let old = match self.options().check {
            true => self.b.noted_atomic(access, op, order, at.address, &args),
            false => self.b.push(Kind::Atomic(access, op, order), scalar.width().ty(), &args),
        };
        Ok(from_stored(&mut self.b, old, scalar))
    }

    /// `op` is an operation on two floats. Returns the old value.
    pub fn update_float(&mut self, at: Pointer, bits: u32, op: Op, order: Order, operand: Value) -> Result<Value> {
        if bits >= 32 {
            return self.atomic(at, Scalar::Float(bits), AtomicOp::Apply(op), order, &[operand]);
        }
        self.update_atomically(at, Scalar::Float(bits), order, |b, old| {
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
        order: Order,
        [expected, new]: [Value; 2],
    ) -> Result<[Value; 2]> {
        let old = self.atomic(at, scalar, AtomicOp::CompareExchange, order, &[expected, new])?;
        let sides = [old, expected].map(|value| to_stored(&mut self.b, value, scalar));
        Ok([old, self.b.op(Op::Eq, sides)])
    }

    /// An update that the IR has no operation for, as a compare-and-exchange that is tried until it succeeds. Returns
    /// the old value.
    pub fn update_atomically(
        &mut self,
        at: Pointer,
        scalar: Scalar,
        order: Order,
        update: impl FnOnce(&mut Builder, Value) -> Result<Value>,
    ) -> Result<Value> {
        let seen = self.b.f.vars.push(scalar.ty());
        let first = self.atomic(at, scalar, AtomicOp::Load, Order::Relaxed, &[])?;
        let [attempt, done] = [(); 2].map(|()| self.b.f.add_block());
        self.b.set(seen, first);
        self.b.jump(attempt);
        self.b.block = attempt;
        let expected = self.b.get(seen);
        let new = update(&mut self.b, expected)?;
        let [old, has_succeeded] = self.compare_exchange(at, scalar, order, [expected, new])?;
        self.b.set(seen, old);
        self.b.branch(has_succeeded, done, attempt);
        self.b.block = done;
        Ok(old)
    }
}
