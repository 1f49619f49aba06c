//! Integers of any width.
//!
//! One of up to 64 bits is a single value. A wider one is several *limbs* of 64 bits, the lowest first, and `wide` has its
//! arithmetic. The bits past an integer's width are always zeros.

use super::{Parts, Scalar, one, repack, wide};
use crate::ir::{Builder, Op, Type, Value};

#[derive(Clone)]
pub struct Integer {
    pub bits: u32,
    pub limbs: Parts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntegerOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    UShr,
    SShr,
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Integer {
    /// One of up to 64 bits.
    pub fn new(bits: u32, value: Value) -> Integer {
        Integer { bits, limbs: one(value) }
    }

    /// The widths of the limbs.
    pub fn widths(bits: u32) -> impl Iterator<Item = u32> {
        (0..bits).step_by(64).map(move |start| (bits - start).min(64))
    }

    fn limb_type(bits: u32) -> Type {
        Scalar::Int(bits.min(64)).ty()
    }

    /// From limbs of either IR type, which may have bits past the width.
    pub fn from_limbs(b: &mut Builder, bits: u32, limbs: &[Value]) -> Integer {
        let mut cut = Parts::new();
        for (&limb, width) in limbs.iter().zip(Integer::widths(bits)) {
            let resized = b.resize(Integer::limb_type(bits), limb, false);
            cut.push(b.extend_low(resized, width, false));
        }
        Integer { bits, limbs: cut }
    }

    /// The number is extended by its sign.
    pub fn constant(b: &mut Builder, bits: u32, number: i64) -> Integer {
        let limb = |index| if index == 0 { number } else { number >> 63 };
        let limbs: Parts = (0..bits.div_ceil(64)).map(|index| b.constant(Type::I64, limb(index) as u64)).collect();
        Integer::from_limbs(b, bits, &limbs)
    }

    /// The limbs, each with its width and in the IR type for that.
    pub fn pieces(&self, b: &mut Builder) -> Vec<(Value, u32)> {
        let piece = |(&limb, width)| (b.resize(Scalar::Int(width).ty(), limb, false), width);
        self.limbs.iter().zip(Integer::widths(self.bits)).map(piece).collect()
    }

    /// The limbs, with the sign filling the last of them.
    pub(super) fn sign_extended(&self, b: &mut Builder) -> Parts {
        let each = |(&limb, width)| b.extend_low(limb, width, true);
        self.limbs.iter().zip(Integer::widths(self.bits)).map(each).collect()
    }

    pub fn resize(&self, b: &mut Builder, bits: u32, signed: bool) -> Integer {
        let extends_sign = signed && bits > self.bits;
        let mut limbs = if extends_sign { self.sign_extended(b) } else { self.limbs.clone() };
        limbs[0] = b.resize(Integer::limb_type(bits), limbs[0], signed);
        if bits > 64 {
            let last = limbs[limbs.len() - 1];
            let filler = if signed { b.imm(Op::SShr, last, 63) } else { b.constant(Type::I64, 0) };
            limbs.resize(bits.div_ceil(64) as usize, filler);
        }
        // Zeros need not be masked again.
        if !signed && bits >= self.bits { Integer { bits, limbs } } else { Integer::from_limbs(b, bits, &limbs) }
    }

    /// Its low bits as a value of an IR type.
    pub fn to_value(&self, b: &mut Builder, ty: Type, signed: bool) -> Value {
        self.resize(b, ty.bits(), signed).limbs[0]
    }

    /// The other has the same width.
    pub fn apply(&self, b: &mut Builder, op: IntegerOp, other: &Integer) -> Integer {
        if self.bits > 64 {
            let limbs = wide::apply(b, op, self, other);
            return Integer::from_limbs(b, self.bits, &limbs);
        }
        let [x, y] = [self.limbs[0], other.limbs[0]];
        let signed = |b: &mut Builder, value| b.extend_low(value, self.bits, true);
        let result = match op {
            IntegerOp::Add => b.op(Op::Add, [x, y]),
            IntegerOp::Sub => b.op(Op::Sub, [x, y]),
            IntegerOp::Mul => b.op(Op::Mul, [x, y]),
            IntegerOp::UDiv => b.op(Op::UDiv, [x, y]),
            IntegerOp::URem => b.remainder(x, y, false),
            IntegerOp::And => b.op(Op::And, [x, y]),
            IntegerOp::Or => b.op(Op::Or, [x, y]),
            IntegerOp::Xor => b.op(Op::Xor, [x, y]),
            IntegerOp::Shl => b.op(Op::Shl, [x, y]),
            IntegerOp::UShr => b.op(Op::UShr, [x, y]),
            IntegerOp::SShr => {
                let x = signed(b, x);
                b.op(Op::SShr, [x, y])
            }
            IntegerOp::SDiv => {
                let operands = [signed(b, x), signed(b, y)];
                b.op(Op::SDiv, operands)
            }
            IntegerOp::SRem => {
                let [x, y] = [signed(b, x), signed(b, y)];
                b.remainder(x, y, true)
            }
        };
        Integer::new(self.bits, b.extend_low(result, self.bits, false))
    }

    /// An operation whose second operand is a constant.
    pub fn apply_constant(&self, b: &mut Builder, op: IntegerOp, number: i64) -> Integer {
        let constant = Integer::constant(b, self.bits, number);
        self.apply(b, op, &constant)
    }

    pub fn compare(&self, b: &mut Builder, comparison: Comparison, signed: bool, other: &Integer) -> Value {
        let holds = match comparison {
            Comparison::Equal | Comparison::NotEqual => self.equals(b, other),
            Comparison::Less | Comparison::GreaterOrEqual => self.is_less(b, other, signed),
            Comparison::Greater | Comparison::LessOrEqual => other.is_less(b, self, signed),
        };
        match comparison {
            Comparison::Equal | Comparison::Less | Comparison::Greater => holds,
            Comparison::NotEqual | Comparison::GreaterOrEqual | Comparison::LessOrEqual => b.not(holds),
        }
    }

    fn equals(&self, b: &mut Builder, other: &Integer) -> Value {
        let mut all = b.constant(Type::Bool, 1);
        for (&x, &y) in self.limbs.iter().zip(&other.limbs) {
            let are_equal = b.op(Op::Eq, [x, y]);
            all = b.op(Op::And, [all, are_equal]);
        }
        all
    }

    fn is_less(&self, b: &mut Builder, other: &Integer, signed: bool) -> Value {
        let [xs, ys] = [self, other].map(|side| if signed { side.sign_extended(b) } else { side.limbs.clone() });
        let op = |index: usize| if signed && index + 1 == xs.len() { Op::SLt } else { Op::ULt };
        let mut is_less = b.op(op(0), [xs[0], ys[0]]);
        // A higher limb decides, unless it is the same on both sides.
        for index in 1..xs.len() {
            let are_equal = b.op(Op::Eq, [xs[index], ys[index]]);
            let decides = b.op(op(index), [xs[index], ys[index]]);
            is_less = b.select(are_equal, is_less, decides);
        }
        is_less
    }

    pub fn is_negative(&self, b: &mut Builder) -> Value {
        let limbs = self.sign_extended(b);
        b.imm(Op::SLt, limbs[limbs.len() - 1], 0)
    }

    /// This one where the condition holds, and the other elsewhere.
    pub fn or_else(&self, b: &mut Builder, condition: Value, other: &Integer) -> Integer {
        let limbs = self.limbs.iter().zip(&other.limbs).map(|(&yes, &no)| b.select(condition, yes, no)).collect();
        Integer { bits: self.bits, limbs }
    }

    pub fn negate(&self, b: &mut Builder) -> Integer {
        Integer::constant(b, self.bits, 0).apply(b, IntegerOp::Sub, self)
    }

    pub fn negate_if(&self, b: &mut Builder, condition: Value) -> Integer {
        self.negate(b).or_else(b, condition, self)
    }

    pub fn magnitude(&self, b: &mut Builder) -> Integer {
        let is_negative = self.is_negative(b);
        self.negate_if(b, is_negative)
    }

    /// A sum, a difference or a product, in enough bits that it cannot overflow.
    pub fn exact(&self, b: &mut Builder, op: IntegerOp, other: &Integer, signed: bool) -> Integer {
        let [x, y] = [self, other].map(|side| side.resize(b, 2 * self.bits, signed));
        x.apply(b, op, &y)
    }

    /// Its low `bits` bits, and whether they stand for another number.
    pub fn narrow(&self, b: &mut Builder, bits: u32, signed: bool) -> (Integer, Value) {
        let low = self.resize(b, bits, false);
        let extended = low.resize(b, self.bits, signed);
        (low, self.compare(b, Comparison::NotEqual, false, &extended))
    }

    /// A count as an integer of the same width as this one.
    fn of_count(&self, b: &mut Builder, count: Value) -> Integer {
        Integer::new(b.ty(count).bits(), count).resize(b, self.bits, false)
    }

    pub fn count_ones(&self, b: &mut Builder) -> Integer {
        let mut sum = b.constant(Integer::limb_type(self.bits), 0);
        for &limb in &self.limbs {
            let ones = b.op(Op::CountOnes, [limb]);
            sum = b.op(Op::Add, [sum, ones]);
        }
        self.of_count(b, sum)
    }

    /// The width for zero.
    pub fn leading_zeros(&self, b: &mut Builder) -> Integer {
        let mut count = b.op(Op::LeadingZeros, [self.limbs[0]]);
        for &limb in &self.limbs[1..] {
            let is_zero = b.imm(Op::Eq, limb, 0);
            let with_lower = b.imm(Op::Add, count, 64);
            let own = b.op(Op::LeadingZeros, [limb]);
            count = b.select(is_zero, with_lower, own);
        }
        let unused = b.ty(count).bits() * self.limbs.len() as u32 - self.bits;
        let count = b.imm(Op::Sub, count, unused.into());
        self.of_count(b, count)
    }

    /// The width for zero.
    pub fn trailing_zeros(&self, b: &mut Builder) -> Integer {
        let inverted = self.apply_constant(b, IntegerOp::Xor, -1);
        let lowered = self.apply_constant(b, IntegerOp::Sub, 1);
        inverted.apply(b, IntegerOp::And, &lowered).count_ones(b)
    }

    pub fn reverse_bits(&self, b: &mut Builder) -> Integer {
        let limbs: Parts = self.limbs.iter().rev().map(|&limb| b.op(Op::ReverseBits, [limb])).collect();
        let padded = Integer { bits: b.ty(limbs[0]).bits() * limbs.len() as u32, limbs };
        let unused = padded.bits - self.bits;
        padded.apply_constant(b, IntegerOp::UShr, unused.into()).resize(b, self.bits, false)
    }

    pub fn reverse_bytes(&self, b: &mut Builder) -> Integer {
        let pieces = self.pieces(b);
        let bytes = repack(b, &pieces, std::iter::repeat_n(8, self.bits.div_ceil(8) as usize));
        let reversed = Vec::from_iter(bytes.into_iter().rev().map(|byte| (byte, 8)));
        let limbs = repack(b, &reversed, Integer::widths(self.bits));
        Integer::from_limbs(b, self.bits, &limbs)
    }
}
