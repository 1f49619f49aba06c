//! What clang leaves to a library of the arithmetic on `_Complex` numbers.
//!
//! As C allows, an infinite operand may give NaN.

use super::{Argument, Call, Outcome, Refusal};
use crate::front::common::{Body, Parts, Scalar, one};
use crate::ir::{Builder, Math, Op, Value};

/// The real part and the imaginary one.
type Complex = [Value; 2];

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    match (call.name, call.arguments) {
        ("__mulsc3" | "__muldc3", [result, operands @ ..]) => apply(body, multiply, result, operands),
        ("__divsc3" | "__divdc3", [result, operands @ ..]) => apply(body, divide, result, operands),
        ("cabsf" | "cabs" | "cabsl" | "cargf" | "carg" | "cargl", [number]) => {
            let scalar @ Scalar::Float(32..) = call.result()?.scalar else { return Err(Refusal::NoMatch) };
            let parts = body.load(number.pointer_to(scalar)?, &scalar.row(2));
            Ok(one(match call.name.starts_with("cabs") {
                true => body.b.math(Math::Hypot, &parts),
                false => body.b.math(Math::Atan2, &[parts[1], parts[0]]),
            }))
        }
        _ => Err(Refusal::NoMatch),
    }
}

/// Each part of an operand is an argument, and the result goes through a pointer.
fn apply(
    body: &mut Body,
    operation: fn(&mut Builder, Complex, Complex) -> Complex,
    result: &Argument,
    operands: &[Argument],
) -> Outcome {
    let [first @ Argument { scalar: Scalar::Float(32..), .. }, _, _, _] = operands else {
        return Err(Refusal::NoMatch);
    };
    if operands.iter().any(|operand| operand.scalar != first.scalar) {
        return Err(Refusal::NoMatch);
    }
    let [x, y] = [0, 2].map(|real| [operands[real].parts[0], operands[real + 1].parts[0]]);
    let parts = operation(&mut body.b, x, y);
    body.store(result.pointer_to(first.scalar)?, &first.scalar.row(2), &parts)?;
    Ok(Parts::new())
}

fn multiply(b: &mut Builder, x: Complex, y: Complex) -> Complex {
    let straight = [0, 1].map(|part| b.op(Op::FMul, [x[part], y[part]]));
    let crossed = [0, 1].map(|part| b.op(Op::FMul, [x[part], y[1 - part]]));
    [b.op(Op::FSub, straight), b.op(Op::FAdd, crossed)]
}

/// Multiplies both by the divisor's conjugate, which makes the divisor real. The conjugate is first scaled to about 1,
/// so that the products neither overflow nor vanish.
fn divide(b: &mut Builder, dividend: Complex, divisor: Complex) -> Complex {
    let magnitudes = divisor.map(|part| b.op(Op::FAbs, [part]));
    let largest = b.op(Op::FMax, magnitudes);
    let [real, imaginary] = divisor.map(|part| b.op(Op::FDiv, [part, largest]));
    let conjugate = [real, b.op(Op::FNeg, [imaginary])];
    let [denominator, _] = multiply(b, divisor, conjugate);
    multiply(b, dividend, conjugate).map(|part| b.op(Op::FDiv, [part, denominator]))
}
