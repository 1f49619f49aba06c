//! The built-in functions of halves. Most are those of `float`, with their results rounded.

use super::{Argument, Call, Family, Outcome, Refusal, elementwise, first_match, float, geometric, relational};
use crate::front::common::{Body, Parts, Scalar, convert_float};
use crate::ir::{Builder, HALF_INFINITY, HALF_MIN_NORMAL, HALF_ONE, HALF_SIGN, Op, Value};

const HALF: Scalar = Scalar::Float(16);
const OF_FLOATS: &[Family] = &[geometric::lower, relational::lower, float::lower];

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    if call.arguments.first().is_none_or(|first| first.scalar != HALF) {
        return Err(Refusal::NoMatch);
    }
    let b = &mut body.b;
    match (call.name, call.arguments) {
        ("fabs", [_]) => elementwise(call.arguments, |values| Ok(magnitude(b, values[0]))),
        ("copysign", [_, _]) => elementwise(call.arguments, |values| {
            let sign = b.constant(HALF.ty(), HALF_SIGN);
            Ok(b.select_bits(sign, values[1], values[0]))
        }),
        ("isnormal", [_]) => elementwise(call.arguments, |values| {
            let holds = is_normal(b, values[0]);
            call.truth(b, holds)
        }),
        ("nextafter", [_, _]) => elementwise(call.arguments, |values| Ok(next_after(b, values[0], values[1]))),
        ("fma", [_, _, _]) => elementwise(call.arguments, |values| Ok(fused(b, [values[0], values[1], values[2]]))),
        (_, [arguments @ .., pointer @ Argument { scalar: Scalar::Pointer(_), .. }]) => {
            with_second_result(body, call.name, arguments, pointer)
        }
        _ => {
            let arguments = widened(b, call.arguments);
            let results = first_match(OF_FLOATS, body, &Call { arguments: &arguments, ..*call })?;
            Ok(results.into_iter().map(|result| rounded(&mut body.b, result)).collect())
        }
    }
}

fn widened(b: &mut Builder, arguments: &[Argument]) -> Vec<Argument> {
    let mut all = arguments.to_vec();
    for argument in all.iter_mut().filter(|argument| argument.scalar == HALF) {
        argument.scalar = Scalar::Float(32);
        argument.parts.iter_mut().for_each(|part| *part = convert_float(b, *part, 32, None));
    }
    all
}

/// A result that is no float stays as it is.
fn rounded(b: &mut Builder, result: Value) -> Value {
    if b.ty(result).is_float() { convert_float(b, result, 16, None) } else { result }
}

fn magnitude(b: &mut Builder, half: Value) -> Value {
    b.imm(Op::And, half, HALF_SIGN - 1)
}

fn is_normal(b: &mut Builder, half: Value) -> Value {
    let size = magnitude(b, half);
    let past_least = b.imm(Op::Sub, size, HALF_MIN_NORMAL);
    b.imm(Op::ULt, past_least, HALF_INFINITY - HALF_MIN_NORMAL)
}

fn with_second_result(body: &mut Body, name: &str, arguments: &[Argument], pointer: &Argument) -> Outcome {
    let b = &mut body.b;
    let mut seconds = Parts::new();
    let mut second_scalar = HALF;
    let firsts = elementwise(&widened(b, arguments), |values| {
        let [mut first, second] = float::apply_for_two(b, name, values).ok_or(Refusal::NoMatch)?;
        if name == "fract" {
            first = below_one(b, first);
        }
        if !b.ty(second).is_float() {
            second_scalar = Scalar::Int(32);
        }
        seconds.push(rounded(b, second));
        Ok(rounded(b, first))
    })?;
    body.store(pointer.pointer_to(second_scalar)?, &second_scalar.row(seconds.len() as u64), &seconds)?;
    Ok(firsts)
}

/// A float, or the largest half below 1 if that is less.
fn below_one(b: &mut Builder, float: Value) -> Value {
    let largest = b.constant(HALF.ty(), HALF_ONE - 1);
    let largest = convert_float(b, largest, 32, None);
    b.op(Op::Lesser, [largest, float])
}

fn next_after(b: &mut Builder, x: Value, y: Value) -> Value {
    let [from, to] = [x, y].map(|half| convert_float(b, half, 32, None));
    // The magnitude grows if a positive number goes up, or a negative one down.
    let sides = [b.op(Op::FLt, [to, from]), b.imm(Op::ULt, x, HALF_SIGN)];
    let grows = b.op(Op::Xor, sides);
    let [larger, smaller] = [Op::Add, Op::Sub].map(|op| b.imm(op, x, 1));
    let neighbour = b.select(grows, larger, smaller);
    let sign = b.imm(Op::And, y, HALF_SIGN);
    let after_zero = b.imm(Op::Or, sign, 1);
    let is_zero = b.with(Op::FEq, from, 0.0);
    let moved = b.select(is_zero, after_zero, neighbour);
    // Operands that neither differ nor are equal have a NaN among them, and so does their sum.
    let sum = b.op(Op::FAdd, [from, to]);
    let nan = rounded(b, sum);
    let are_equal = b.op(Op::FEq, [from, to]);
    let unmoved = b.select(are_equal, y, nan);
    let differ = b.differ(from, to);
    b.select(differ, moved, unmoved)
}

/// The product is exact in a `float`. The sum is rounded to odd there, so that rounding it again does no harm.
fn fused(b: &mut Builder, operands: [Value; 3]) -> Value {
    let [x, y, z] = operands.map(|half| convert_float(b, half, 32, None));
    let product = b.op(Op::FMul, [x, y]);
    let sum = b.op(Op::FAdd, [product, z]);
    let error = error_of_sum(b, [product, z], sum);
    let [sum_bits, error_bits] = [sum, error].map(|float| b.bits(float));
    let signs = b.op(Op::Xor, [sum_bits, error_bits]);
    let step_towards_zero = b.imm(Op::SShr, signs, 31);
    let truncated = b.op(Op::Add, [sum_bits, step_towards_zero]);
    let odd = b.imm(Op::Or, truncated, 1);
    let odd = b.bitcast(b.ty(sum), odd);
    let zero = b.float(b.ty(sum), 0.0);
    let is_inexact = b.differ(error, zero);
    let result = b.select(is_inexact, odd, sum);
    rounded(b, result)
}

/// Knuth's exact difference between the sum of two floats and its rounded value.
fn error_of_sum(b: &mut Builder, [x, y]: [Value; 2], sum: Value) -> Value {
    let taken_of_y = b.op(Op::FSub, [sum, x]);
    let taken_of_x = b.op(Op::FSub, [sum, taken_of_y]);
    let rests = [b.op(Op::FSub, [x, taken_of_x]), b.op(Op::FSub, [y, taken_of_y])];
    b.op(Op::FAdd, rests)
}
