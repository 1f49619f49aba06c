//! Comparisons.

use super::Alu;
use crate::front::amdgpu::table::{Comparison, Ty};
use crate::ir::{HALF_INFINITY, HALF_MIN_NORMAL, Op, Type, Value};

/// It takes the bits of the operands.
pub fn compare(a: &mut Alu, comparison: Comparison, bits: [Value; 2]) -> Value {
    let ty = a.operands[0];
    let x = a.take(bits[0], ty);
    let y = a.take(bits[1], a.operands[1]);
    let less = match (ty.is_float(), ty.is_signed()) {
        (true, _) => Op::FLt,
        (false, true) => Op::SLt,
        (false, false) => Op::ULt,
    };
    let mut opposite = |of| {
        let holds = compare(a, of, bits);
        a.not(holds)
    };
    match comparison {
        Comparison::LessOrEqual if !ty.is_float() => opposite(Comparison::Greater),
        Comparison::GreaterOrEqual if !ty.is_float() => opposite(Comparison::Less),
        Comparison::NotOrdered => opposite(Comparison::Ordered),
        Comparison::NotGreaterOrEqual => opposite(Comparison::GreaterOrEqual),
        Comparison::NotLessOrGreater => opposite(Comparison::LessOrGreater),
        Comparison::NotGreater => opposite(Comparison::Greater),
        Comparison::NotLessOrEqual => opposite(Comparison::LessOrEqual),
        Comparison::Unequal => opposite(Comparison::Equal),
        Comparison::NotLess => opposite(Comparison::Less),
        Comparison::Never => a.constant(Type::Bool, 0),
        Comparison::Always => a.constant(Type::Bool, 1),
        Comparison::Less => a.op(less, [x, y]),
        Comparison::Greater => a.op(less, [y, x]),
        Comparison::Equal => a.op(if ty.is_float() { Op::FEq } else { Op::Eq }, [x, y]),
        Comparison::LessOrEqual => a.op(Op::FLe, [x, y]),
        Comparison::GreaterOrEqual => a.op(Op::FLe, [y, x]),
        Comparison::LessOrGreater => a.differ(x, y),
        Comparison::Ordered => {
            let are_numbers = [x, y].map(|value| a.op(Op::FEq, [value, value]));
            a.op(Op::And, are_numbers)
        }
        Comparison::Class => is_in_classes(a, bits[0], ty, y),
        Comparison::HasBit(value) => {
            let count = a.resize(ty.held_as(), y, false);
            let shifted = a.op(Op::UShr, [x, count]);
            let bit = a.imm(Op::And, shifted, 1);
            a.imm(Op::Eq, bit, value.into())
        }
    }
}

/// `classes` has bits for a signalling NaN, a quiet one, and then eight kinds of number from minus to plus infinity.
fn is_in_classes(a: &mut Alu, bits: Value, ty: Ty, classes: Value) -> Value {
    let (least_normal, infinity) = match ty.bits() {
        16 => (HALF_MIN_NORMAL, HALF_INFINITY),
        32 => (f32::MIN_POSITIVE.to_bits().into(), f32::INFINITY.to_bits().into()),
        _ => (f64::MIN_POSITIVE.to_bits(), f64::INFINITY.to_bits()),
    };
    let sign = 1 << (ty.bits() - 1);
    let magnitude = a.imm(Op::And, bits, sign - 1);
    let signed = a.extend_low(bits, ty.bits(), true);
    let is_negative = a.imm(Op::SLt, signed, 0);
    // Each kind of magnitude with the first one past it, and its bits for the two signs.
    let kinds = [
        (1, [5, 6]),
        (least_normal, [4, 7]),
        (infinity, [3, 8]),
        (infinity + 1, [2, 9]),
        (infinity + least_normal / 2, [0, 0]),
    ];
    if let Some(classes) = a.f.as_const(classes) {
        return is_in_known_classes(a, bits, sign, &kinds, classes);
    }
    let mut is_asked = has_class(a, classes, 1);
    for (end, numbers) in kinds.into_iter().rev() {
        let [if_negative, if_positive] = numbers.map(|number| has_class(a, classes, number));
        let for_kind = a.select(is_negative, if_negative, if_positive);
        let is_below = a.imm(Op::SLt, magnitude, end);
        is_asked = a.select(is_below, for_kind, is_asked);
    }
    is_asked
}

/// One test for each run of kinds that are asked for with the same signs.
fn is_in_known_classes(a: &mut Alu, bits: Value, sign: u64, kinds: &[(u64, [u32; 2])], classes: u64) -> Value {
    let with_quiet_nans = kinds.iter().copied().chain([(sign, [1, 1])]);
    let asked =
        Vec::from_iter(with_quiet_nans.map(|(end, numbers)| (end, numbers.map(|number| classes >> number & 1 != 0))));
    let mut is_asked = a.constant(Type::Bool, 0);
    let mut next = 0;
    for run in asked.chunk_by(|first, second| first.1 == second.1) {
        let (end, signs) = run[run.len() - 1];
        let start = std::mem::replace(&mut next, end);
        let magnitude = match signs {
            [false, false] => continue,
            [false, true] => bits,
            [true, false] => a.imm(Op::Xor, bits, sign),
            [true, true] => a.imm(Op::And, bits, sign - 1),
        };
        let distance = a.imm(Op::Sub, magnitude, start);
        let is_in_run =
            if end - start == 1 { a.imm(Op::Eq, magnitude, start) } else { a.imm(Op::ULt, distance, end - start) };
        is_asked = a.op(Op::Or, [is_asked, is_in_run]);
    }
    is_asked
}

fn has_class(a: &mut Alu, classes: Value, number: u32) -> Value {
    let bit = a.imm(Op::And, classes, 1 << number);
    a.imm(Op::Eq, bit, 1 << number)
}
