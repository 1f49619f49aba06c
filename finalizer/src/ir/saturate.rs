//! Integer arithmetic that looks past the width of its operands. Those of fewer than 32 bits come extended.

use super::{Builder, Op, Value};

impl Builder<'_> {
    /// The upper half of a product. Only the low `bits` bits of the result count.
    pub fn multiply_high(&mut self, factors: [Value; 2], bits: u32, signed: bool) -> Value {
        if bits >= 32 {
            return self.op(if signed { Op::SMulHigh } else { Op::UMulHigh }, factors);
        }
        let product = self.op(Op::Mul, factors);
        self.imm(Op::UShr, product, bits.into())
    }

    /// A sum, a difference or a product, or the end of the range that it went past.
    pub fn saturating(&mut self, op: Op, [x, y]: [Value; 2], bits: u32, signed: bool) -> Value {
        let ty = self.ty(x);
        let largest = u64::MAX >> (64 - bits + u32::from(signed));
        let wrapped = self.op(op, [x, y]);
        let wrapped = self.extend_low(wrapped, bits, signed);
        let sign = |b: &mut Builder, value| b.imm(Op::SShr, value, (ty.bits() - 1).into());
        // Whether it went past, and a value that is negative if it did so downwards.
        let (overflows, direction) = match (op, signed) {
            (Op::Mul, _) => {
                let high = self.multiply_high([x, y], bits, signed);
                let high = self.extend_low(high, bits, signed);
                let expected = if signed { sign(self, wrapped) } else { self.constant(ty, 0) };
                let fits = self.op(Op::Eq, [high, expected]);
                (self.not(fits), if signed { high } else { expected })
            }
            (_, true) => {
                let addend = if op == Op::Sub { self.not(y) } else { y };
                let changes = [x, addend].map(|source| self.op(Op::Xor, [source, wrapped]));
                let both = self.op(Op::And, changes);
                (self.imm(Op::SLt, both, 0), x)
            }
            (Op::Sub, false) => (self.op(Op::ULt, [x, y]), self.constant(ty, u64::MAX)),
            (_, false) => (self.op(Op::ULt, [wrapped, x]), self.constant(ty, 0)),
        };
        let flip = sign(self, direction);
        let end = self.imm(Op::Xor, flip, largest);
        self.select(overflows, end, wrapped)
    }
}
