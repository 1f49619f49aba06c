//! The formulas on integers that take more than an operation or two.

use super::Alu;
use crate::front::amdgpu::table::Ty;
use crate::ir::{Op, Type, Value};

/// Whether a signed sum has wrapped around.
pub fn sum_overflows(a: &mut Alu, terms: [Value; 2], sum: Value) -> Value {
    let changes = terms.map(|term| a.op(Op::Xor, [term, sum]));
    let both = a.op(Op::And, changes);
    a.imm(Op::SLt, both, 0)
}

pub fn magnitude(a: &mut Alu, x: Value) -> Value {
    let negated = a.negate(x);
    a.op(Op::SMax, [x, negated])
}

pub fn magnitude_of_difference(a: &mut Alu, [x, y, _]: [Value; 3]) -> Value {
    let difference = a.op(Op::Sub, [x, y]);
    magnitude(a, difference)
}

pub fn shift_add<const COUNT: u64>(a: &mut Alu, [x, y, _]: [Value; 3]) -> Value {
    let shifted = a.imm(Op::Shl, x, COUNT);
    a.op(Op::Add, [shifted, y])
}

pub fn shift_add_carries<const COUNT: u64>(a: &mut Alu, operands: [Value; 3]) -> Value {
    let wide = operands.map(|operand| a.resize(Type::I64, operand, false));
    let sum = shift_add::<COUNT>(a, wide);
    let fits = a.imm(Op::ULt, sum, 1 << 32);
    a.not(fits)
}

pub fn equivalence(a: &mut Alu, [x, y, _]: [Value; 3]) -> Value {
    let differing = a.op(Op::Xor, [x, y]);
    a.not(differing)
}

pub fn median(a: &mut Alu, [x, y, z]: [Value; 3]) -> Value {
    let [min, max] = if a.result.is_signed() { [Op::SMin, Op::SMax] } else { [Op::UMin, Op::UMax] };
    // With two constants last, this is a clamp.
    let low = a.op(min, [y, z]);
    let high = a.op(max, [y, z]);
    let raised = a.op(max, [x, low]);
    a.op(min, [raised, high])
}

/// A 1 in the result's width, shifted left.
fn power_of_two(a: &mut Alu, exponent: Value) -> Value {
    let one = a.b.constant(a.result.held_as(), 1);
    a.apply(Op::Shl, &[one, exponent])
}

pub fn field_mask(a: &mut Alu, [width, offset, _]: [Value; 3]) -> Value {
    let limit = power_of_two(a, width);
    let ones = a.imm(Op::Sub, limit, 1);
    a.apply(Op::Shl, &[ones, offset])
}

pub fn set_bit(a: &mut Alu, [number, bits, _]: [Value; 3]) -> Value {
    let bit = power_of_two(a, number);
    a.op(Op::Or, [bits, bit])
}

pub fn clear_bit(a: &mut Alu, [number, bits, _]: [Value; 3]) -> Value {
    let bit = power_of_two(a, number);
    let others = a.not(bit);
    a.op(Op::And, [bits, others])
}

/// The width counts modulo that of the type.
pub fn field(a: &mut Alu, [x, offset, width]: [Value; 3]) -> Value {
    let is_signed = a.result.is_signed();
    let shifted = a.apply(if is_signed { Op::SShr } else { Op::UShr }, &[x, offset]);
    let limit = power_of_two(a, width);
    let ones = a.imm(Op::Sub, limit, 1);
    if !is_signed {
        return a.op(Op::And, [shifted, ones]);
    }
    let unused = a.negate(width);
    let raised = a.apply(Op::Shl, &[shifted, unused]);
    let extended = a.apply(Op::SShr, &[raised, unused]);
    let is_empty = a.imm(Op::Eq, ones, 0);
    a.select_constant(is_empty, 0, extended)
}

/// The offset is in the low bits of the second operand, and the width from its bit 16 on.
pub fn described_field(a: &mut Alu, [x, description, _]: [Value; 3]) -> Value {
    let width = a.imm(Op::UShr, description, 16);
    let width = a.imm(Op::And, width, 0x7f);
    let narrow = field(a, [x, description, width]);
    let rest = a.apply(if a.result.is_signed() { Op::SShr } else { Op::UShr }, &[x, description]);
    let is_narrow = a.b.imm(Op::ULt, width, a.result.bits().into());
    a.select(is_narrow, narrow, rest)
}

/// A word out of two, from a place that counts in units of so many bits.
pub fn align<const UNIT: u64>(a: &mut Alu, [high, low, place]: [Value; 3]) -> Value {
    let count = a.imm(Op::Mul, place, UNIT);
    let lowered = a.op(Op::UShr, [low, count]);
    let rest = a.negate(count);
    let raised = a.op(Op::Shl, [high, rest]);
    let both = a.op(Op::Or, [raised, lowered]);
    if high == low {
        return both;
    }
    let count = a.imm(Op::And, count, 31);
    let is_whole = a.imm(Op::Eq, count, 0);
    a.select(is_whole, low, both)
}

pub fn add_ones(a: &mut Alu, [x, sum, _]: [Value; 3]) -> Value {
    let count = a.op(Op::CountOnes, [x]);
    a.op(Op::Add, [count, sum])
}

pub fn count_zeros(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let inverted = a.not(x);
    a.op(Op::CountOnes, [inverted])
}

/// The searches for a bit give all ones if there is none.
fn unless_zero(a: &mut Alu, searched: Value, found: Value) -> Value {
    let is_zero = a.imm(Op::Eq, searched, 0);
    a.select_constant(is_zero, u64::MAX, found)
}

pub fn lowest_one(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let number = a.lowest_bit(x);
    unless_zero(a, x, number)
}

pub fn lowest_zero(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let inverted = a.not(x);
    lowest_one(a, [inverted; 3])
}

pub fn leading_zeros(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let count = a.op(Op::LeadingZeros, [x]);
    unless_zero(a, x, count)
}

pub fn leading_signs(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let top = a.ty(x).bits() - 1;
    let sign = a.imm(Op::SShr, x, top.into());
    let differing = a.op(Op::Xor, [x, sign]);
    leading_zeros(a, [differing; 3])
}

/// The pieces of a word from the lowest on, each extended.
pub fn pieces(a: &mut Alu, word: Value, bits: u32, is_signed: bool) -> Vec<Value> {
    let piece = |first: u32| {
        let shifted = a.imm(Op::UShr, word, first.into());
        a.extend_low(shifted, bits, is_signed)
    };
    (0..32).step_by(bits as usize).map(piece).collect()
}

/// The opposite, for bytes that have zeros above them.
fn join_bytes(a: &mut Alu, bytes: Vec<Value>) -> Value {
    let mut word = a.constant(Type::I32, 0);
    for (first, byte) in (0..).step_by(8).zip(bytes) {
        let shifted = a.imm(Op::Shl, byte, first);
        word = a.op(Op::Or, [shifted, word]);
    }
    word
}

/// A word of two halves, which start at these bits of the operands.
pub fn pack<const FIRST: u64, const SECOND: u64>(a: &mut Alu, [x, y, _]: [Value; 3]) -> Value {
    let halves = [(x, FIRST), (y, SECOND)].map(|(word, first)| a.imm(Op::UShr, word, first));
    a.pack_halves(halves)
}

/// The nearest value that so many bits hold. The operand is signed if it has 64 bits, or if the range is.
fn clamp(a: &mut Alu, value: Value, bits: u32, is_signed: bool) -> Value {
    let largest = u64::MAX >> (64 - bits + u32::from(is_signed));
    let capped = a.imm(if is_signed { Op::SMin } else { Op::UMin }, value, largest);
    if is_signed { a.imm(Op::SMax, capped, !largest) } else { capped }
}

pub fn pack_saturated(a: &mut Alu, [x, y, _]: [Value; 3]) -> Value {
    let is_signed = a.result.is_signed();
    let halves = [x, y].map(|value| clamp(a, value, 16, is_signed));
    a.pack_halves(halves)
}

pub fn pack_saturated_bytes(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let mut bytes = Vec::new();
    for half in pieces(a, x, 16, true) {
        let positive = a.imm(Op::SMax, half, 0);
        bytes.push(clamp(a, positive, 8, false));
    }
    join_bytes(a, bytes)
}

/// A sum of products and of one more term, clamped to the result's range.
pub fn saturated_sum(a: &mut Alu, products: &[[Value; 2]], term: Option<Value>) -> Value {
    let result = a.result;
    let widen = |a: &mut Alu, value| a.resize(Type::I64, value, result.is_signed());
    let term = term.unwrap_or_else(|| a.constant(Type::I32, 0));
    let mut sum = widen(a, term);
    for factors in products {
        let [x, y] = factors.map(|factor| widen(a, factor));
        sum = a.multiply_add(x, y, sum);
    }
    clamp(a, sum, result.bits(), result.is_signed())
}

pub fn dot<const BITS: u32>(a: &mut Alu, [x, y, term]: [Value; 3]) -> Value {
    let is_signed = a.result.is_signed();
    let [left, right] = [x, y].map(|word| pieces(a, word, BITS, is_signed));
    let products = Vec::from_iter(left.into_iter().zip(right).map(<[Value; 2]>::from));
    if a.clamps {
        return saturated_sum(a, &products, Some(term));
    }
    products.into_iter().fold(term, |sum, [x, y]| a.multiply_add(x, y, sum))
}

/// Adds up how far the pieces of two words are apart, and shifts that. It may skip those that are zero in the second.
pub fn sum_of_differences<const BITS: u32, const SHIFT: u64, const SKIPS_ZEROS: bool>(
    a: &mut Alu,
    [x, y, term]: [Value; 3],
) -> Value {
    let [left, right] = [x, y].map(|word| pieces(a, word, BITS, false));
    let mut sum = a.constant(Type::I32, 0);
    for (own, reference) in left.into_iter().zip(right) {
        let ends = [Op::UMax, Op::UMin].map(|op| a.op(op, [own, reference]));
        let mut distance = a.op(Op::Sub, ends);
        if SKIPS_ZEROS {
            let is_skipped = a.imm(Op::Eq, reference, 0);
            distance = a.select_constant(is_skipped, 0, distance);
        }
        sum = a.op(Op::Add, [distance, sum]);
    }
    let shifted = a.imm(Op::Shl, sum, SHIFT);
    a.apply(Op::Add, &[shifted, term])
}

/// The lowest bit of each byte of the third operand says whether that average rounds up.
pub fn average_bytes(a: &mut Alu, operands: [Value; 3]) -> Value {
    let [left, right, rounding] = operands.map(|word| pieces(a, word, 8, false));
    let mut averages = Vec::new();
    for index in 0..4 {
        let sum = a.op(Op::Add, [left[index], right[index]]);
        let bias = a.imm(Op::And, rounding[index], 1);
        let biased = a.op(Op::Add, [sum, bias]);
        averages.push(a.imm(Op::UShr, biased, 1));
    }
    join_bytes(a, averages)
}

/// Each byte of the third operand picks one of the eight bytes, the sign of one of the four halves, zeros or ones.
pub fn permute_bytes(a: &mut Alu, [high, low, selectors]: [Value; 3]) -> Value {
    let mut bytes = Vec::new();
    for selector in pieces(a, selectors, 8, false) {
        let is_byte = a.imm(Op::ULt, selector, 8);
        let sign_byte = a.imm(Op::Shl, selector, 1);
        let sign_byte = a.imm(Op::Or, sign_byte, 1);
        let number = a.select(is_byte, selector, sign_byte);
        let in_high = a.imm(Op::And, number, 4);
        let is_low = a.imm(Op::Eq, in_high, 0);
        let word = a.select(is_low, low, high);
        let first = a.imm(Op::Shl, number, 3);
        let shifted = a.op(Op::UShr, [word, first]);
        let extended = a.extend_low(shifted, 8, true);
        let sign = a.imm(Op::SShr, extended, 31);
        let picked = a.select(is_byte, shifted, sign);
        let is_zeros = a.imm(Op::Eq, selector, 12);
        let ones = a.constant(Type::I32, 0xff);
        let constant = a.select_constant(is_zeros, 0, ones);
        let is_picked = a.imm(Op::ULt, selector, 12);
        let byte = a.select(is_picked, picked, constant);
        bytes.push(a.imm(Op::And, byte, 0xff));
    }
    join_bytes(a, bytes)
}

/// Four sums of 16 bits. Each compares the reference with the four bytes that start one further into the window.
pub fn four_sums_of_differences<const SKIPS_ZEROS: bool>(a: &mut Alu, [window, reference, terms]: [Value; 3]) -> Value {
    let mut sums = a.constant(Type::I64, 0);
    for index in 0..4 {
        let [bytes, term] = [(window, 8), (terms, 16)].map(|(wide, step)| {
            let shifted = a.imm(Op::UShr, wide, step * index);
            a.resize(Type::I32, shifted, false)
        });
        let term = a.extend_low(term, 16, false);
        let narrow = &mut Alu { b: a.b, result: Ty::U16, ..*a };
        let sum = sum_of_differences::<8, 0, SKIPS_ZEROS>(narrow, [bytes, reference, term]);
        let sum = a.extend_low(sum, 16, false);
        let sum = a.resize(Type::I64, sum, false);
        let placed = a.imm(Op::Shl, sum, 16 * index);
        sums = a.op(Op::Or, [sums, placed]);
    }
    sums
}
