//! The built-in functions of floats that work element by element.
//!
//! Those that take only a few operations are made here. The others become [`Math`] instructions.

use super::{Argument, Call, Outcome, Refusal, elementwise};
use crate::front::common::{Body, Parts, Scalar};
use crate::ir::{Builder, Math, Op, Type, Value};
use std::f64::consts::PI;

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let Some(&Argument { scalar: Scalar::Float(32..), .. }) = call.arguments.first() else {
        return Err(Refusal::NoMatch);
    };
    match call.arguments {
        [arguments @ .., second @ Argument { scalar: Scalar::Pointer(_), .. }] => {
            with_second_result(body, call.name, arguments, second)
        }
        arguments => elementwise(arguments, |values| apply(body, call.name, values).ok_or(Refusal::NoMatch)),
    }
}

/// One element of a function with one result. `None` if there is no such function for those types.
pub fn apply(body: &mut Body, name: &str, values: &[Value]) -> Option<Value> {
    let rough_name = name.strip_prefix("half_").or(name.strip_prefix("native_"));
    let name = rough_name.unwrap_or(name);
    let is_rough = rough_name.is_some() || body.options().relaxes_math;
    if let Some(function) = Math::from_name(name) {
        return math(&mut body.b, function, values, is_rough);
    }
    let ty = body.b.ty(*values.first()?);
    match (name, values) {
        _ if !ty.is_float() => None,
        ("ldexp", &[x, exponent]) if body.b.ty(exponent) == Type::I32 => {
            Some(body.b.scale_by_power_of_two(x, exponent))
        }
        _ if values.iter().any(|&value| body.b.ty(value) != ty) => None,
        ("mad", &[x, y, z]) => Some(body.multiply_add([x, y, z])),
        ("mix", &[x, y, share]) => {
            let way = body.b.op(Op::FSub, [y, x]);
            Some(body.multiply_add([way, share, x]))
        }
        (_, &[x]) => of_one(&mut body.b, name, x),
        (_, &[x, y]) => of_two(&mut body.b, name, x, y),
        (_, &[x, y, z]) => of_three(&mut body.b, name, [x, y, z]),
        _ => None,
    }
}

fn math(b: &mut Builder, function: Math, values: &[Value], is_rough: bool) -> Option<Value> {
    let types = Vec::from_iter(values.iter().map(|&value| b.ty(value)));
    function.accepts(&types).then(|| if is_rough { b.rough_math(function, values) } else { b.math(function, values) })
}

/// One element of a function with two results. OpenCL C gives the second through a pointer.
pub fn apply_for_two(b: &mut Builder, name: &str, values: &[Value]) -> Option<[Value; 2]> {
    let [first, second] = match (name, values) {
        ("fract" | "modf", &[x]) if b.ty(x).is_float() => return Some(split(b, x, name == "fract")),
        ("frexp", _) => [Math::Significand, Math::Exponent],
        ("lgamma_r", _) => [Math::Lgamma, Math::LgammaSign],
        ("remquo", _) => [Math::Remainder, Math::Quotient],
        ("sincos", _) => [Math::Sin, Math::Cos],
        ("sincospi", _) => [Math::Sinpi, Math::Cospi],
        _ => return None,
    };
    Some([math(b, first, values, false)?, math(b, second, values, false)?])
}

fn with_second_result(body: &mut Body, name: &str, arguments: &[Argument], pointer: &Argument) -> Outcome {
    let mut seconds = Parts::new();
    let firsts = elementwise(arguments, |values| {
        let [first, second] = apply_for_two(&mut body.b, name, values).ok_or(Refusal::NoMatch)?;
        seconds.push(second);
        Ok(first)
    })?;
    let scalar = if body.b.ty(seconds[0]).is_float() { arguments[0].scalar } else { Scalar::Int(32) };
    body.store(pointer.pointer_to(scalar)?, &scalar.row(seconds.len() as u64), &seconds)?;
    Ok(firsts)
}

fn of_one(b: &mut Builder, name: &str, x: Value) -> Option<Value> {
    let ty = b.ty(x);
    let [zero, one] = [0.0, 1.0].map(|value| b.float(ty, value));
    Some(match name {
        "fabs" => b.op(Op::FAbs, [x]),
        "ceil" => b.op(Op::Ceil, [x]),
        "floor" => b.op(Op::Floor, [x]),
        "trunc" => b.op(Op::FTrunc, [x]),
        "rint" => b.op(Op::Rint, [x]),
        "sqrt" => b.op(Op::Sqrt, [x]),
        "recip" => b.op(Op::FDiv, [one, x]),
        "rsqrt" => {
            let root = b.op(Op::Sqrt, [x]);
            b.op(Op::FDiv, [one, root])
        }
        "round" => {
            let almost_half = b.float(ty, if ty == Type::F32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() });
            let push = b.copy_sign(almost_half, x);
            let pushed = b.op(Op::FAdd, [x, push]);
            b.op(Op::FTrunc, [pushed])
        }
        "degrees" => b.with(Op::FMul, x, 180.0 / PI),
        "radians" => b.with(Op::FMul, x, PI / 180.0),
        "sign" => {
            let unit = b.copy_sign(one, x);
            let is_zero = b.op(Op::FEq, [x, zero]);
            let of_number = b.select(is_zero, x, unit);
            let is_number = b.op(Op::FEq, [x, x]);
            b.select(is_number, of_number, zero)
        }
        _ => return None,
    })
}

fn of_two(b: &mut Builder, name: &str, x: Value, y: Value) -> Option<Value> {
    let [zero, one] = [0.0, 1.0].map(|value| b.float(b.ty(x), value));
    Some(match name {
        "divide" => b.op(Op::FDiv, [x, y]),
        "copysign" => b.copy_sign(x, y),
        "fmin" | "fmax" => extreme(b, x, y, name == "fmax"),
        "min" | "max" => {
            let loses = b.op(Op::FLt, if name == "max" { [x, y] } else { [y, x] });
            b.select(loses, y, x)
        }
        "minmag" | "maxmag" => extreme_magnitude(b, x, y, name == "maxmag"),
        "fdim" => {
            let is_none = b.op(Op::FLe, [x, y]);
            let excess = b.op(Op::FSub, [x, y]);
            b.select(is_none, zero, excess)
        }
        "step" => {
            let is_below_edge = b.op(Op::FLt, [y, x]);
            b.select(is_below_edge, zero, one)
        }
        "nextafter" => next_after(b, x, y),
        _ => return None,
    })
}

fn of_three(b: &mut Builder, name: &str, values: [Value; 3]) -> Option<Value> {
    Some(match name {
        "fma" => b.op(Op::Fma, values),
        "clamp" => clamp(b, values),
        "smoothstep" => smooth_step(b, values),
        _ => return None,
    })
}

/// The lesser or the greater of two floats, and the other if one is any kind of NaN.
fn extreme(b: &mut Builder, x: Value, y: Value, greater: bool) -> Value {
    let loses = b.op(Op::FLt, if greater { [x, y] } else { [y, x] });
    let best = b.select(loses, y, x);
    let is_number = b.op(Op::FEq, [x, x]);
    b.select(is_number, best, y)
}

fn extreme_magnitude(b: &mut Builder, x: Value, y: Value, greater: bool) -> Value {
    let [own, other] = [x, y].map(|value| b.op(Op::FAbs, [value]));
    let [if_less, if_more] = if greater { [y, x] } else { [x, y] };
    let tie = extreme(b, x, y, greater);
    let is_more = b.op(Op::FLt, [other, own]);
    let unless_less = b.select(is_more, if_more, tie);
    let is_less = b.op(Op::FLt, [own, other]);
    b.select(is_less, if_less, unless_less)
}

fn clamp(b: &mut Builder, [x, low, high]: [Value; 3]) -> Value {
    let raised = extreme(b, x, low, true);
    extreme(b, raised, high, false)
}

fn smooth_step(b: &mut Builder, [low, high, x]: [Value; 3]) -> Value {
    let [zero, one, three] = [0.0, 1.0, 3.0].map(|value| b.float(b.ty(x), value));
    let distances = [x, high].map(|end| b.op(Op::FSub, [end, low]));
    let share = b.op(Op::FDiv, distances);
    let share = clamp(b, [share, zero, one]);
    let twice = b.op(Op::FAdd, [share, share]);
    let factors = [b.op(Op::FMul, [share, share]), b.op(Op::FSub, [three, twice])];
    b.op(Op::FMul, factors)
}

fn next_after(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let bits = b.bits(x);
    // The magnitude grows if a positive number goes up, or a negative one down.
    let sides = [b.op(Op::FLt, [x, y]), b.imm(Op::SLt, bits, 0)];
    let grows = b.op(Op::Xor, sides);
    let [larger, smaller] = [Op::Add, Op::Sub].map(|op| b.imm(op, bits, 1));
    let neighbour = b.select(grows, larger, smaller);
    let neighbour = b.bitcast(ty, neighbour);
    let least = b.constant(ty, 1);
    let after_zero = b.copy_sign(least, y);
    let is_zero = b.with(Op::FEq, x, 0.0);
    let moved = b.select(is_zero, after_zero, neighbour);
    // Operands that neither differ nor are equal have a NaN among them, and so does their sum.
    let nan = b.op(Op::FAdd, [x, y]);
    let are_equal = b.op(Op::FEq, [x, y]);
    let unmoved = b.select(are_equal, y, nan);
    let differ = b.differ(x, y);
    b.select(differ, moved, unmoved)
}

/// What is after the point, and the whole number before it or, `downwards`, below it.
fn split(b: &mut Builder, x: Value, downwards: bool) -> [Value; 2] {
    let ty = b.ty(x);
    let whole = b.op(if downwards { Op::Floor } else { Op::FTrunc }, [x]);
    let rest = b.op(Op::FSub, [x, whole]);
    let below_one = b.float(ty, 1.0 - if ty == Type::F32 { f32::EPSILON.into() } else { f64::EPSILON } / 2.0);
    let is_one = b.op(Op::FLt, [below_one, rest]);
    let rest = b.select(is_one, below_one, rest);
    // `fract` of a negative whole number is +0, and of -0 and of minus infinity -0.
    let same_if_signed = if downwards { b.op(Op::FAdd, [x, x]) } else { whole };
    let keeps_sign = b.op(Op::FEq, [x, same_if_signed]);
    let zero = b.float(ty, 0.0);
    let signed_zero = b.copy_sign(zero, x);
    [b.select(keeps_sign, signed_zero, rest), whole]
}
