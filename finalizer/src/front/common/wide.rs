//! Arithmetic on integers of several limbs. A result may have bits past its width.

use super::{Comparison, CountedLoop, Integer, IntegerOp, Parts, pick};
use crate::ir::{Builder, Op, Type, Value, Var};

pub fn apply(b: &mut Builder, op: IntegerOp, x: &Integer, y: &Integer) -> Parts {
    match op {
        IntegerOp::And => each_limb(b, Op::And, x, y),
        IntegerOp::Or => each_limb(b, Op::Or, x, y),
        IntegerOp::Xor => each_limb(b, Op::Xor, x, y),
        IntegerOp::Add => add(b, &x.limbs, &y.limbs, 0),
        IntegerOp::Sub => {
            let inverted: Parts = y.limbs.iter().map(|&limb| b.not(limb)).collect();
            add(b, &x.limbs, &inverted, 1)
        }
        IntegerOp::Mul => multiply(b, &x.limbs, &y.limbs),
        IntegerOp::Shl => {
            let zero = b.constant(Type::I64, 0);
            let reversed: Parts = x.limbs.iter().rev().copied().collect();
            shift(b, &reversed, y.limbs[0], zero, [Op::Shl, Op::UShr]).into_iter().rev().collect()
        }
        IntegerOp::UShr => {
            let zero = b.constant(Type::I64, 0);
            shift(b, &x.limbs, y.limbs[0], zero, [Op::UShr, Op::Shl])
        }
        IntegerOp::SShr => {
            let limbs = x.sign_extended(b);
            let sign = b.imm(Op::SShr, limbs[limbs.len() - 1], 63);
            shift(b, &limbs, y.limbs[0], sign, [Op::UShr, Op::Shl])
        }
        IntegerOp::UDiv => divide(b, x, y).quotient.limbs,
        IntegerOp::URem => divide(b, x, y).remainder.limbs,
        IntegerOp::SDiv => divide_signed(b, x, y).quotient.limbs,
        IntegerOp::SRem => divide_signed(b, x, y).remainder.limbs,
    }
}

fn each_limb(b: &mut Builder, op: Op, x: &Integer, y: &Integer) -> Parts {
    x.limbs.iter().zip(&y.limbs).map(|(&x, &y)| b.op(op, [x, y])).collect()
}

fn add(b: &mut Builder, xs: &[Value], ys: &[Value], first_carry: u64) -> Parts {
    let zero = b.constant(Type::I64, 0);
    let mut carry = b.constant(Type::I64, first_carry);
    let mut sums = Parts::new();
    for (&x, &y) in xs.iter().zip(ys) {
        let partial = b.op(Op::Add, [x, y]);
        let sum = b.op(Op::Add, [partial, carry]);
        let wraps = [b.op(Op::ULt, [partial, x]), b.op(Op::ULt, [sum, partial])];
        let carries = b.op(Op::Or, wraps);
        carry = b.select_constant(carries, 1, zero);
        sums.push(sum);
    }
    sums
}

/// Long multiplication. Each limb of `ys` adds a row of low halves and a row of high halves.
fn multiply(b: &mut Builder, xs: &[Value], ys: &[Value]) -> Parts {
    let mut product = Parts::from_elem(b.constant(Type::I64, 0), xs.len());
    for (place, &y) in ys.iter().enumerate() {
        for (op, start) in [(Op::Mul, place), (Op::UMulHigh, place + 1)] {
            let row: Parts = xs[..xs.len() - start].iter().map(|&x| b.op(op, [x, y])).collect();
            let sums = add(b, &product[start..], &row, 0);
            product[start..].copy_from_slice(&sums);
        }
    }
    product
}

/// Moves the bits towards the first limb, while `filler` comes in behind the last. `forwards` moves bits that way
/// within a limb, and `backwards` the other way.
fn shift(b: &mut Builder, limbs: &[Value], count: Value, filler: Value, [forwards, backwards]: [Op; 2]) -> Parts {
    let whole_limbs = b.imm(Op::UShr, count, 6);
    let moved: Parts = (0..=limbs.len()).map(|index| pick(b, whole_limbs, &limbs[index..], filler)).collect();
    // Shifts count modulo 64, so a shift by `64 - count` takes two steps: 1, and then `!count`.
    let rest = b.not(count);
    let mut shifted = Parts::new();
    for pair in moved.windows(2) {
        let own = b.op(forwards, [pair[0], count]);
        let next = b.imm(backwards, pair[1], 1);
        let incoming = b.op(backwards, [next, rest]);
        shifted.push(b.op(Op::Or, [own, incoming]));
    }
    shifted
}

struct Division {
    quotient: Integer,
    remainder: Integer,
}

fn divide_signed(b: &mut Builder, x: &Integer, y: &Integer) -> Division {
    let signs = [x.is_negative(b), y.is_negative(b)];
    let signs_differ = b.op(Op::Xor, signs);
    let [x, y] = [x.magnitude(b), y.magnitude(b)];
    let Division { quotient, remainder } = divide(b, &x, &y);
    Division { quotient: quotient.negate_if(b, signs_differ), remainder: remainder.negate_if(b, signs[0]) }
}

/// Long division, one bit in each turn of a loop. The dividend leaves a variable at the top as the quotient enters it.
fn divide(b: &mut Builder, x: &Integer, y: &Integer) -> Division {
    let zero = Integer::constant(b, x.bits, 0);
    let quotient = Variable::new(b, x);
    let remainder = Variable::new(b, &zero);
    let turns = b.constant(Type::I32, x.bits.into());
    let each = CountedLoop::up_to(b, turns);

    let dividend = quotient.get(b);
    let next_bit = dividend.apply_constant(b, IntegerOp::UShr, (x.bits - 1).into());
    // The remainder has fewer bits than there have been turns, so this cannot overflow.
    let partial = remainder.get(b).apply_constant(b, IntegerOp::Shl, 1).apply(b, IntegerOp::Or, &next_bit);
    let fits = partial.compare(b, Comparison::GreaterOrEqual, false, y);
    let reduced = partial.apply(b, IntegerOp::Sub, y).or_else(b, fits, &partial);
    remainder.set(b, &reduced);
    let moved = dividend.apply_constant(b, IntegerOp::Shl, 1);
    let extended = moved.apply_constant(b, IntegerOp::Or, 1).or_else(b, fits, &moved);
    quotient.set(b, &extended);

    each.close(b);
    Division { quotient: quotient.get(b), remainder: remainder.get(b) }
}

/// An integer that a loop changes.
struct Variable {
    bits: u32,
    limbs: Vec<Var>,
}

impl Variable {
    fn new(b: &mut Builder, first: &Integer) -> Variable {
        let limbs = first.limbs.iter().map(|_| b.f.vars.push(Type::I64)).collect();
        let variable = Variable { bits: first.bits, limbs };
        variable.set(b, first);
        variable
    }

    fn get(&self, b: &mut Builder) -> Integer {
        Integer { bits: self.bits, limbs: self.limbs.iter().map(|&var| b.get(var)).collect() }
    }

    fn set(&self, b: &mut Builder, value: &Integer) {
        self.limbs.iter().zip(&value.limbs).for_each(|(&var, &limb)| b.set(var, limb));
    }
}
