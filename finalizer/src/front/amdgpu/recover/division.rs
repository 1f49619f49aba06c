//! Finds divisions of words again. The chip has none: compilers multiply by a reciprocal, and correct the result twice.

use crate::ir::{Builder, Function, Op, Rewrite, Value};

/// The bits of the float just below 2^32 by which a reciprocal is scaled.
const SCALE: u64 = 0x4f7f_fffe;
/// How many operations lie between that and the integer.
const CONVERSION_DEPTH: u32 = 6;

/// A quotient and a remainder on their way, after some corrections.
#[derive(Clone, Copy)]
struct Estimate {
    dividend: Value,
    divisor: Value,
    /// Before any.
    quotient: Value,
}

pub fn recover(f: &mut Function) {
    f.rewrite(|b, value| unsigned(b, value).or_else(|| signed(b, value)).map_or(Rewrite::Keep, Rewrite::Replace));
}

/// Both orders of the operands of a commutative operation.
fn operands(f: &Function, op: Op, value: Value) -> Vec<[Value; 2]> {
    match f.as_op(value) {
        Some((found, &[x, y])) if found == op => vec![[x, y], [y, x]],
        _ => Vec::new(),
    }
}

fn is(f: &Function, value: Value, op: Op, args: &[Value]) -> bool {
    f.as_op(value) == Some((op, args))
}

/// The parts of `remainder < divisor ? kept : corrected`.
fn correction(f: &Function, value: Value) -> Option<[Value; 4]> {
    let (Op::Select, &[is_right, kept, corrected]) = f.as_op(value)? else { return None };
    let (Op::ULt, &[remainder, divisor]) = f.as_op(is_right)? else { return None };
    Some([remainder, divisor, kept, corrected])
}

/// The remainder before a correction, and the divisor.
fn corrected_remainder(f: &Function, value: Value) -> Option<[Value; 2]> {
    let [remainder, divisor, kept, corrected] = correction(f, value)?;
    // In a loop, a compiler may write `x - (q + 1) * y` as `x + y * !q`.
    let is_next = |estimate: Estimate| {
        let mut factors = added_product(f, corrected, estimate.dividend).into_iter();
        factors.any(|[own, other]| own == divisor && is(f, other, Op::Not, &[estimate.quotient]))
    };
    let is_lowered =
        is(f, corrected, Op::Sub, &[remainder, divisor]) || first_estimate(f, remainder, divisor).is_some_and(is_next);
    (kept == remainder && is_lowered).then_some([remainder, divisor])
}

/// The factors of the product that a sum adds to a term.
fn added_product(f: &Function, sum: Value, term: Value) -> Vec<[Value; 2]> {
    let terms = operands(f, Op::Add, sum).into_iter().filter(|&[own, _]| own == term);
    terms.flat_map(|[_, product]| operands(f, Op::Mul, product)).collect()
}

fn is_negation(f: &Function, value: Value, of: Value) -> bool {
    matches!(f.as_op(value), Some((Op::Sub, &[zero, own])) if f.as_const(zero) == Some(0) && own == of)
}

/// The quotient before a correction by this remainder.
fn corrected_quotient(f: &Function, value: Value, by: [Value; 2]) -> Option<Value> {
    let [remainder, divisor, kept, corrected] = correction(f, value)?;
    ([remainder, divisor] == by && f.split_constant(corrected) == (kept, 1)).then_some(kept)
}

fn unsigned(b: &mut Builder, value: Value) -> Option<Value> {
    let f = &*b.f;
    let [second, divisor, ..] = correction(f, value)?;
    let [first, _] = corrected_remainder(f, second).filter(|&[_, same]| same == divisor)?;
    let estimate = first_estimate(f, first, divisor)?;
    if corrected_remainder(f, value).is_some() {
        return Some(b.remainder(estimate.dividend, estimate.divisor, false));
    }
    let once = corrected_quotient(f, value, [second, divisor])?;
    let is_quotient = corrected_quotient(f, once, [first, divisor]) == Some(estimate.quotient);
    is_quotient.then(|| b.op(Op::UDiv, [estimate.dividend, estimate.divisor]))
}

fn first_estimate(f: &Function, remainder: Value, divisor: Value) -> Option<Estimate> {
    let mut candidates = Vec::new();
    if let Some((Op::Sub, &[dividend, product])) = f.as_op(remainder) {
        let factors = operands(f, Op::Mul, product).into_iter().filter(|&[_, factor]| factor == divisor);
        candidates.extend(factors.map(|[quotient, _]| Estimate { dividend, divisor, quotient }));
    }
    for [dividend, product] in operands(f, Op::Add, remainder) {
        let factors = operands(f, Op::Mul, product).into_iter().filter(|&[_, factor]| is_negation(f, factor, divisor));
        candidates.extend(factors.map(|[quotient, _]| Estimate { dividend, divisor, quotient }));
    }
    candidates.into_iter().find(|estimate| {
        let mut factors = operands(f, Op::UMulHigh, estimate.quotient).into_iter();
        factors.any(|[own, other]| own == estimate.dividend && is_refined_reciprocal(f, other, divisor))
    })
}

/// Whether a value is 2^32 over the divisor, after one of Newton's steps.
fn is_refined_reciprocal(f: &Function, value: Value, divisor: Value) -> bool {
    let is_error = |error, rough| {
        operands(f, Op::Mul, error).into_iter().any(|[own, other]| own == rough && is_negation(f, other, divisor))
    };
    let is_step = |step, rough| {
        operands(f, Op::UMulHigh, step).into_iter().any(|[own, other]| own == rough && is_error(other, rough))
    };
    let mut terms = operands(f, Op::Add, value).into_iter();
    terms.any(|[rough, step]| is_step(step, rough) && is_rough_reciprocal(f, rough, divisor, CONVERSION_DEPTH))
}

fn is_rough_reciprocal(f: &Function, value: Value, divisor: Value, depth: u32) -> bool {
    let is_reciprocal =
        |value| matches!(f.as_op(value), Some((Op::FDiv, &[_, float])) if is(f, float, Op::UToF, &[divisor]));
    operands(f, Op::FMul, value)
        .into_iter()
        .any(|[scale, other]| f.as_const(scale) == Some(SCALE) && is_reciprocal(other))
        || depth > 0 && f[value].args.iter().any(|&operand| is_rough_reciprocal(f, operand, divisor, depth - 1))
}

/// The value whose magnitude this is.
fn before_magnitude(f: &Function, magnitude: Value) -> Option<Value> {
    let mut larger = operands(f, Op::SMax, magnitude).into_iter();
    if let Some([own, _]) = larger.find(|&[own, other]| is_negation(f, other, own)) {
        return Some(own);
    }
    operands(f, Op::Xor, magnitude).into_iter().find_map(|[sum, sign]| {
        let own = before_sign(f, sign)?;
        operands(f, Op::Add, sum).contains(&[own, sign]).then_some(own)
    })
}

fn before_sign(f: &Function, sign: Value) -> Option<Value> {
    let (Op::SShr, &[own, by]) = f.as_op(sign)? else { return None };
    (f.as_const(by) == Some(31)).then_some(own)
}

/// Whether a value has all bits set if just one of two others is negative, and none otherwise.
fn is_sign_of_quotient(f: &Function, sign: Value, signed: [Value; 2]) -> bool {
    let of_both = before_sign(f, sign).is_some_and(|both| operands(f, Op::Xor, both).contains(&signed));
    of_both
        || operands(f, Op::Xor, sign)
            .into_iter()
            .any(|signs| signs.map(|sign| before_sign(f, sign)) == signed.map(Some))
}

/// A division of magnitudes, whose result is then given its sign.
fn signed(b: &mut Builder, value: Value) -> Option<Value> {
    let f = &*b.f;
    let (Op::Sub, &[flipped, sign]) = f.as_op(value)? else { return None };
    let [result, _] = operands(f, Op::Xor, flipped).into_iter().find(|&[_, same]| same == sign)?;
    let (quotient, is_remainder) = match f.as_op(result)? {
        (Op::Sub, &[_, product]) => (*f.as_op(product)?.1.first()?, true),
        _ => (result, false),
    };
    let (Op::UDiv, &[x, y]) = f.as_op(quotient)? else { return None };
    let [dividend, divisor] = [before_magnitude(f, x)?, before_magnitude(f, y)?];
    if !is_remainder {
        return is_sign_of_quotient(f, sign, [dividend, divisor]).then(|| b.op(Op::SDiv, [dividend, divisor]));
    }
    let is_whole_formula = f[result].args[0] == x && is(f, f[result].args[1], Op::Mul, &[quotient, y]);
    (is_whole_formula && before_sign(f, sign) == Some(dividend)).then(|| b.remainder(dividend, divisor, true))
}
