//! The built-in functions that take a vector of floats as a whole.

use super::{Argument, Call, Outcome, Refusal, elementwise};
use crate::front::common::{Body, Parts, Scalar, dot, one};
use crate::ir::{Builder, Op, Value};

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let Some(first @ Argument { scalar: Scalar::Float(32..), .. }) = call.arguments.first() else {
        return Err(Refusal::NoMatch);
    };
    if call.arguments.iter().any(|other| other.scalar != first.scalar || other.parts.len() != first.parts.len()) {
        return Err(Refusal::NoMatch);
    }
    Ok(match (call.name, call.arguments) {
        ("dot", [x, y]) => dot(body, &x.parts, &y.parts).into_iter().collect(),
        ("cross", [x, y]) if x.parts.len() >= 3 => cross(&mut body.b, &x.parts, &y.parts),
        ("length", [x]) => one(body.b.length(&x.parts)),
        ("distance", [_, _]) => {
            let way = difference(body, call.arguments)?;
            one(body.b.length(&way))
        }
        ("normalize", [x]) => body.b.normalize(&x.parts).into(),
        ("fast_length", [x]) => one(fast_length(body, &x.parts)?),
        ("fast_distance", [_, _]) => {
            let way = difference(body, call.arguments)?;
            one(fast_length(body, &way)?)
        }
        ("fast_normalize", [x]) => fast_normalize(body, &x.parts)?,
        _ => return Err(Refusal::NoMatch),
    })
}

fn difference(body: &mut Body, points: &[Argument]) -> Outcome {
    elementwise(points, |values| Ok(body.b.op(Op::FSub, [values[0], values[1]])))
}

/// A fourth element is zero.
fn cross(b: &mut Builder, x: &[Value], y: &[Value]) -> Parts {
    let mut parts = Parts::new();
    for [next, last] in [[1, 2], [2, 0], [0, 1]] {
        let products = [[x[next], y[last]], [x[last], y[next]]].map(|pair| b.op(Op::FMul, pair));
        parts.push(b.op(Op::FSub, products));
    }
    parts.resize(x.len(), b.float(b.ty(x[0]), 0.0));
    parts
}

fn fast_length(body: &mut Body, x: &[Value]) -> Outcome<Value> {
    let square = dot(body, x, x).ok_or(Refusal::NoMatch)?;
    Ok(body.b.op(Op::Sqrt, [square]))
}

fn fast_normalize(body: &mut Body, x: &[Value]) -> Outcome {
    let length = fast_length(body, x)?;
    let b = &mut body.b;
    let unit = b.float(b.ty(length), 1.0);
    let inverse = b.op(Op::FDiv, [unit, length]);
    let is_zero = b.with(Op::FEq, length, 0.0);
    let factor = b.select(is_zero, unit, inverse);
    Ok(x.iter().map(|&part| b.op(Op::FMul, [part, factor])).collect())
}
