//! The formulas on floats that take more than one operation.
//!
//! Where the chip approximates, as in a reciprocal or a sine, these are at least as exact.

use super::{Alu, integer};
use crate::front::amdgpu::table::Ty;
use crate::ir::{Builder, Kind, Math, Op, Rounding, Type, Value};

/// The first 1,201 binary digits of 2/π.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
];

pub fn convert(a: &mut Alu, x: Value) -> Value {
    let from = a.operands[0];
    let to = a.result;
    if !to.is_float() {
        return a.saturate_to_int(x, to.bits(), to.is_signed());
    }
    let op = match from {
        Ty::F16 | Ty::F32 | Ty::F64 => Op::FConvert,
        Ty::U32 | Ty::U64 => Op::UToF,
        Ty::U16 | Ty::I16 | Ty::B16 | Ty::U24 | Ty::I24 | Ty::I32 | Ty::I64 => Op::SToF,
    };
    let is_exact = from.bits() < 32 || to == Ty::F64;
    if is_exact { a.convert(op, to.held_as(), x) } else { a.rounded(op, to.held_as(), &[x]) }
}

/// A float that rounds to a half as the exact result would: where the sum is inexact, its last digit is odd.
pub fn multiply_add_for_half(a: &mut Alu, [x, y, z]: [Value; 3]) -> Value {
    // A product of halves is exact.
    let product = a.op(Op::FMul, [x, y]);
    let sum = a.op(Op::FAdd, [product, z]);
    let from_z = a.op(Op::FSub, [sum, product]);
    let from_product = a.op(Op::FSub, [sum, from_z]);
    let losses = [a.op(Op::FSub, [product, from_product]), a.op(Op::FSub, [z, from_z])];
    let error = a.op(Op::FAdd, losses);
    let [bits, error_bits] = [sum, error].map(|value| a.bits(value));
    let signs = a.op(Op::Xor, [bits, error_bits]);
    let towards_zero = a.imm(Op::SShr, signs, 31);
    let truncated = a.op(Op::Add, [bits, towards_zero]);
    let odd = a.imm(Op::Or, truncated, 1);
    let odd = a.bitcast(Type::F32, odd);
    let zero = a.float(Type::F32, 0.0);
    let is_inexact = a.differ(error, zero);
    // The rounding decides the sign of an exact zero.
    let exact = a.rounded(Op::FAdd, Type::F32, &[product, z]);
    a.select(is_inexact, odd, exact)
}

/// The factors, or two zeros if one is zero, so that zero times anything is zero.
fn legacy_factors(a: &mut Alu, factors: [Value; 2]) -> [Value; 2] {
    let are_zero = factors.map(|factor| a.with(Op::FEq, factor, 0.0));
    let has_zero = a.op(Op::Or, are_zero);
    factors.map(|factor| a.select_constant(has_zero, 0, factor))
}

pub fn legacy_multiply(a: &mut Alu, [x, y, _]: [Value; 3]) -> Value {
    let factors = legacy_factors(a, [x, y]);
    a.apply(Op::FMul, &factors)
}

pub fn legacy_multiply_add(a: &mut Alu, [x, y, z]: [Value; 3]) -> Value {
    let [x, y] = legacy_factors(a, [x, y]);
    a.apply(Op::Fma, &[x, y, z])
}

/// With a NaN among them it is the least of the others.
pub fn median(a: &mut Alu, [x, y, z]: [Value; 3]) -> Value {
    let [x, y, z] = [x, y, z].map(|operand| a.quiet_unless_ieee(operand));
    let low = a.op(Op::FMin, [y, z]);
    let high = a.op(Op::FMax, [y, z]);
    let raised = a.op(Op::FMax, [x, low]);
    let middle = a.op(Op::FMin, [raised, high]);
    let least = a.op(Op::FMin, [x, low]);
    let are_numbers = [y, z].map(|value| a.op(Op::FEq, [value, value]));
    let are_ordered = a.op(Op::And, are_numbers);
    a.select(are_ordered, middle, least)
}

pub fn scale(a: &mut Alu, [x, exponent, _]: [Value; 3]) -> Value {
    a.by_rounding(|b, rounding| match rounding {
        Rounding::Nearest => b.scale_by_power_of_two(x, exponent),
        Rounding::Up | Rounding::Down | Rounding::Zero => scale_towards(b, x, exponent, rounding),
    })
}

/// Three factors span any range, and to round several times in one direction is to round once.
fn scale_towards(b: &mut Builder, x: Value, exponent: Value, rounding: Rounding) -> Value {
    let ty = b.ty(x);
    let [digits, bias]: [u64; 2] = if ty == Type::F32 { [23, 127] } else { [52, 1023] };
    let mut left = exponent;
    let mut product = x;
    for _ in 0..3 {
        let raised = b.imm(Op::SMax, left, 1u64.wrapping_sub(bias));
        let step = b.imm(Op::SMin, raised, bias);
        left = b.op(Op::Sub, [left, step]);
        let biased = b.imm(Op::Add, step, bias);
        let biased = b.resize(ty.as_int(), biased, false);
        let bits = b.imm(Op::Shl, biased, digits);
        let factor = b.bitcast(ty, bits);
        product = b.push(Kind::Rounded(Op::FMul, rounding), ty, &[product, factor]);
    }
    product
}

/// It stays below 1.
pub fn fraction(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let digits = match a.result.bits() {
        16 => 11,
        32 => f32::MANTISSA_DIGITS,
        _ => f64::MANTISSA_DIGITS,
    };
    let floor = a.op(Op::Floor, [x]);
    let rest = a.apply(Op::FSub, &[x, floor]);
    let ty = a.ty(x);
    let largest = a.float(ty, 1.0 - 0.5f64.powi(digits as i32));
    a.op(Op::Lesser, [largest, rest])
}

pub fn exp2(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    a.math(Math::Exp2, &[x])
}

pub fn log2(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    a.math(Math::Log2, &[x])
}

/// These two take whole turns.
pub fn sine(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let half_turns = half_turns(a, x);
    a.math(Math::Sinpi, &[half_turns])
}

pub fn cosine(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let half_turns = half_turns(a, x);
    a.math(Math::Cospi, &[half_turns])
}

fn half_turns(a: &mut Alu, turns: Value) -> Value {
    let whole = a.op(Op::FTrunc, [turns]);
    let rest = a.op(Op::FSub, [turns, whole]);
    let rest = a.copy_sign(rest, turns);
    a.op(Op::FAdd, [rest, rest])
}

pub fn reciprocal(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let ty = a.ty(x);
    let one = a.float(ty, 1.0);
    a.op(Op::FDiv, [one, x])
}

pub fn reciprocal_root(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let root = a.op(Op::Sqrt, [x]);
    reciprocal(a, [root; 3])
}

pub fn significand(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    a.math(Math::Significand, &[x])
}

pub fn exponent(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    a.math(Math::Exponent, &[x])
}

/// For the reduction of a large angle: one run of 53 digits, from the first that matters for an angle of that size.
pub fn digits_of_two_over_pi(a: &mut Alu, [angle, run, _]: [Value; 3]) -> Value {
    let bits = a.bits(angle);
    let exponent = a.imm(Op::UShr, bits, 52);
    let exponent = a.resize(Type::I32, exponent, false);
    let exponent = a.imm(Op::And, exponent, 0x7ff);
    let irrelevant = a.imm(Op::Sub, exponent, 1077);
    let irrelevant = a.imm(Op::SMax, irrelevant, 0);
    let run = a.imm(Op::And, run, 31);
    let earlier = a.imm(Op::Mul, run, 53);
    let skipped = a.op(Op::Add, [earlier, irrelevant]);

    let index = a.imm(Op::UShr, skipped, 6);
    let mut words = [a.constant(Type::I64, 0); 2];
    for (number, &word) in TWO_OVER_PI.iter().enumerate() {
        let is_first = a.imm(Op::Eq, index, number as u64);
        words[0] = a.select_constant(is_first, word, words[0]);
        words[1] = a.select_constant(is_first, TWO_OVER_PI.get(number + 1).copied().unwrap_or(0), words[1]);
    }
    let count = a.resize(Type::I64, skipped, false);
    let upper = a.op(Op::Shl, [words[0], count]);
    let halved = a.imm(Op::UShr, words[1], 1);
    let rest = a.not(count);
    let lower = a.op(Op::UShr, [halved, rest]);
    let digits = a.op(Op::Or, [upper, lower]);
    let digits = a.imm(Op::UShr, digits, 64 - 53);
    let whole = a.convert(Op::SToF, Type::F64, digits);

    // For the largest angles the result would otherwise be subnormal.
    let is_moderate = a.imm(Op::ULt, exponent, 1968);
    let raised = a.constant(Type::I32, 128 - 53);
    let start = a.select_constant(is_moderate, 53u64.wrapping_neg(), raised);
    let scale = a.op(Op::Sub, [start, skipped]);
    a.scale_by_power_of_two(whole, scale)
}

pub fn dot_of_halves(a: &mut Alu, [x, y, term]: [Value; 3]) -> Value {
    let [left, right] = [x, y].map(|word| integer::pieces(a, word, 16, false));
    let mut sum = term;
    for halves in left.into_iter().zip(right) {
        let [x, y] = <[Value; 2]>::from(halves).map(|half| a.as_number(half, Ty::F16));
        sum = a.op(Op::Fma, [x, y, sum]);
    }
    sum
}

pub fn pack_truncated_halves(a: &mut Alu, [x, y, _]: [Value; 3]) -> Value {
    let halves = [x, y].map(|float| a.convert_to_half(float, Rounding::Zero));
    let halves = halves.map(|half| a.flush_half_result(half));
    a.pack_halves(halves)
}

/// The float as a byte, in the place of the third operand that the second names.
pub fn insert_byte(a: &mut Alu, [x, place, word]: [Value; 3]) -> Value {
    let whole = a.op(Op::Rint, [x]);
    let byte = a.saturate_to_int(whole, 8, false);
    let first = a.imm(Op::Shl, place, 3);
    let ones = a.constant(Type::I32, 0xff);
    let [mask, shifted] = [ones, byte].map(|bits| a.op(Op::Shl, [bits, first]));
    a.select_bits(mask, shifted, word)
}

pub fn round_down(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let floor = a.op(Op::Floor, [x]);
    a.saturate_to_int(floor, 32, true)
}

pub fn round_half_up(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    // To add a half would round.
    let floor = a.op(Op::Floor, [x]);
    let rest = a.op(Op::FSub, [x, floor]);
    let stays = a.with(Op::FLt, rest, 0.5);
    let next = a.with(Op::FAdd, floor, 1.0);
    let whole = a.select(stays, floor, next);
    a.saturate_to_int(whole, 32, true)
}

pub fn from_sixteenths(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let count = a.extend_low(x, 4, true);
    let float = a.convert(Op::SToF, Type::F32, count);
    a.with(Op::FMul, float, 1.0 / 16.0)
}

pub fn from_byte<const NUMBER: u64>(a: &mut Alu, [x, ..]: [Value; 3]) -> Value {
    let shifted = a.imm(Op::UShr, x, 8 * NUMBER);
    let byte = a.imm(Op::And, shifted, 0xff);
    a.convert(Op::SToF, Type::F32, byte)
}

/// A 16-bit integer whose largest value stands for 1.
pub fn normalized(a: &mut Alu, x: Value, is_signed: bool) -> Value {
    let largest = if is_signed { i16::MAX.into() } else { u16::MAX.into() };
    let wide = a.convert(Op::FConvert, Type::F64, x);
    let scaled = a.with(Op::FMul, wide, largest);
    let whole = a.op(Op::Rint, [scaled]);
    let integer = a.saturate_to_int(whole, 16, is_signed);
    a.imm(Op::SMax, integer, (-largest as i64) as u64)
}

pub fn pack_normalized(a: &mut Alu, [x, y, _]: [Value; 3]) -> Value {
    let is_signed = a.result.is_signed();
    let halves = [x, y].map(|float| normalized(a, float, is_signed));
    a.pack_halves(halves)
}
