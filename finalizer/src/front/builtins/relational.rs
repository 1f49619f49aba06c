//! The built-in functions that make masks, and those that choose by them.
//!
//! True is 1 in a scalar. In a vector it is all ones, and only the top bit counts.

use super::{Argument, Call, Outcome, Refusal, elementwise};
use crate::front::common::{Body, FloatComparison, Parts, Scalar, compare_floats, one, pick, to_stored};
use crate::ir::{Builder, Op, Type, Value};

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let b = &mut body.b;
    match (call.name, call.arguments) {
        ("any" | "all", [mask]) => {
            let signs = elementwise(call.arguments, |values| is_top_set(b, values[0], mask.scalar))?;
            let op = if call.name == "any" { Op::Or } else { Op::And };
            let holds = signs.into_iter().reduce(|so_far, next| b.op(op, [so_far, next])).ok_or(Refusal::NoMatch)?;
            Ok(one(to_stored(b, holds, Scalar::Bool)))
        }
        ("select", [_, _, mask]) => elementwise(call.arguments, |values| select(b, values, mask)),
        ("bitselect", [_, _, _]) => elementwise(call.arguments, |values| {
            let [no, yes, mask] = [0, 1, 2].map(|index| b.bits(values[index]));
            let bits = b.select_bits(mask, yes, no);
            Ok(b.bitcast(b.ty(values[0]), bits))
        }),
        ("shuffle", [x, mask]) => shuffle(b, &x.parts, mask),
        ("shuffle2", [x, y, mask]) => shuffle(b, &[&x.parts[..], &y.parts].concat(), mask),
        (name, [Argument { scalar: Scalar::Float(32..), .. }, ..]) => elementwise(call.arguments, |values| {
            let holds = test(b, name, values).ok_or(Refusal::NoMatch)?;
            call.truth(b, holds)
        }),
        _ => Err(Refusal::NoMatch),
    }
}

fn is_top_set(b: &mut Builder, value: Value, scalar: Scalar) -> Outcome<Value> {
    let Scalar::Int(bits) = scalar else { return Err(Refusal::NoMatch) };
    let extended = b.extend_low(value, bits, true);
    Ok(b.imm(Op::SLt, extended, 0))
}

fn select(b: &mut Builder, values: &[Value], mask: &Argument) -> Outcome<Value> {
    let [no, yes, condition] = [values[0], values[1], values[2]];
    if mask.parts.len() == 1 {
        let is_clear = b.imm(Op::Eq, mask.integer()?, 0);
        return Ok(b.select(is_clear, no, yes));
    }
    let is_set = is_top_set(b, condition, mask.scalar)?;
    Ok(b.select(is_set, yes, no))
}

fn shuffle(b: &mut Builder, choices: &[Value], mask: &Argument) -> Outcome {
    let mut parts = Parts::new();
    for &element in &mask.parts {
        let narrow = b.resize(Type::I32, element, false);
        let index = b.imm(Op::And, narrow, choices.len() as u64 - 1);
        parts.push(pick(b, index, choices, choices[0]));
    }
    Ok(parts)
}

fn test(b: &mut Builder, name: &str, values: &[Value]) -> Option<Value> {
    match *values {
        [x] => test_one(b, name, x),
        [x, y] => {
            let (comparison, is_opposite) = comparison(name)?;
            Some(compare_floats(b, comparison, is_opposite, [x, y]))
        }
        _ => None,
    }
}

fn test_one(b: &mut Builder, name: &str, x: Value) -> Option<Value> {
    let compare_with_infinity = |b: &mut Builder, op| {
        let size = b.op(Op::FAbs, [x]);
        b.with(op, size, f64::INFINITY)
    };
    Some(match name {
        "isnan" => compare_floats(b, FloatComparison::Equal, true, [x, x]),
        "isinf" => compare_with_infinity(b, Op::FEq),
        "isfinite" => compare_with_infinity(b, Op::FLt),
        "isnormal" => {
            let is_tiny = b.is_below_normal(x, 1.0);
            let sides = [b.not(is_tiny), compare_with_infinity(b, Op::FLt)];
            b.op(Op::And, sides)
        }
        "signbit" => {
            let bits = b.bits(x);
            b.imm(Op::SLt, bits, 0)
        }
        _ => return None,
    })
}

/// With whether the function is its opposite.
fn comparison(name: &str) -> Option<(FloatComparison, bool)> {
    Some(match name {
        "isequal" => (FloatComparison::Equal, false),
        "isnotequal" => (FloatComparison::Equal, true),
        "isgreater" => (FloatComparison::Greater, false),
        "isgreaterequal" => (FloatComparison::GreaterOrEqual, false),
        "isless" => (FloatComparison::Less, false),
        "islessequal" => (FloatComparison::LessOrEqual, false),
        "islessgreater" => (FloatComparison::LessOrGreater, false),
        "isordered" => (FloatComparison::Ordered, false),
        "isunordered" => (FloatComparison::Ordered, true),
        _ => return None,
    })
}
