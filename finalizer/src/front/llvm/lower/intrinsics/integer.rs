//! The intrinsics of integers, of any width.

use super::unknown;
use crate::Result;
use crate::front::common::{Comparison, Integer, IntegerOp, Parts};
use crate::front::llvm::lower::arithmetic::integer_operation;
use crate::front::llvm::lower::values::{Operand, integer_parts};
use crate::front::llvm::types::{Element, Type};
use crate::ir::{Builder, Op, Value};

pub fn lower(b: &mut Builder, name: &str, operands: &[Operand], result: &Type) -> Result<Parts> {
    // A last operand of these only says which results may be poison.
    let operands = if matches!(name, "abs" | "ctlz" | "cttz") { &operands[..1] } else { operands };
    let shape = operands[0].ty.elements()?;
    let mut columns = vec![Vec::new(); shape.1 as usize];
    for operand in operands {
        if operand.ty.elements()? != shape {
            return unknown();
        }
        columns.iter_mut().zip(operand.integers(b)?).for_each(|(column, element)| column.push(element));
    }
    if let Some(name) = name.strip_prefix("vector.reduce.") {
        return reduce(b, name, columns.concat());
    }
    let mut parts = Parts::new();
    let mut overflows = Parts::new();
    for column in columns {
        let element = match (name.strip_suffix(".with.overflow"), &column[..]) {
            (Some(name), [x, y]) => {
                let Some((op, signed)) = signed_operation(name) else { return unknown() };
                let (wrapped, overflow) = x.exact(b, op, y, signed).narrow(b, x.bits, signed);
                overflows.push(overflow);
                wrapped
            }
            (_, [x, y]) if matches!(name, "scmp" | "ucmp") => three_way(b, x, y, name == "scmp", result.elements()?.0),
            _ => apply(b, name, &column).map_or_else(unknown, Ok)?,
        };
        parts.extend(integer_parts(b, element));
    }
    parts.extend(overflows);
    Ok(parts)
}

/// That of a name such as `sadd` or `umul`, and whether it is signed.
fn signed_operation(name: &str) -> Option<(IntegerOp, bool)> {
    Some((integer_operation(name.strip_prefix(['s', 'u'])?)?, name.starts_with('s')))
}

fn reduce(b: &mut Builder, name: &str, elements: Vec<Integer>) -> Result<Parts> {
    let mut result = elements[0].clone();
    for next in &elements[1..] {
        result = match integer_operation(name) {
            Some(op) => result.apply(b, op, next),
            None => apply(b, name, &[result, next.clone()]).map_or_else(unknown, Ok)?,
        };
    }
    Ok(integer_parts(b, result))
}

fn apply(b: &mut Builder, name: &str, operands: &[Integer]) -> Option<Integer> {
    Some(match (name, operands) {
        ("abs", [x]) => x.magnitude(b),
        ("ctpop", [x]) => x.count_ones(b),
        ("ctlz", [x]) => x.leading_zeros(b),
        ("cttz", [x]) => x.trailing_zeros(b),
        ("bswap", [x]) => x.reverse_bytes(b),
        ("bitreverse", [x]) => x.reverse_bits(b),
        ("smin", [x, y]) => extreme(b, Op::SMin, x, y),
        ("smax", [x, y]) => extreme(b, Op::SMax, x, y),
        ("umin", [x, y]) => extreme(b, Op::UMin, x, y),
        ("umax", [x, y]) => extreme(b, Op::UMax, x, y),
        ("fshl" | "fshr", [high, low, count]) => funnel_shift(b, [high, low], count, name == "fshl"),
        (_, [x, y]) => {
            let (op, signed) = signed_operation(name.strip_suffix(".sat")?)?;
            saturate(b, op, [x, y], signed)
        }
        _ => return None,
    })
}

fn extreme(b: &mut Builder, op: Op, x: &Integer, y: &Integer) -> Integer {
    if matches!(x.bits, 32 | 64) {
        return Integer::new(x.bits, b.op(op, [x.limbs[0], y.limbs[0]]));
    }
    let comparison = if matches!(op, Op::SMin | Op::UMin) { Comparison::Less } else { Comparison::Greater };
    let wins = x.compare(b, comparison, matches!(op, Op::SMin | Op::SMax), y);
    x.or_else(b, wins, y)
}

/// -1, 0 or 1.
fn three_way(b: &mut Builder, x: &Integer, y: &Integer, signed: bool, result: Element) -> Integer {
    let [below, same, above] = [-1, 0, 1].map(|number| Integer::constant(b, result.bits(), number));
    let [is_less, is_greater]: [Value; 2] =
        [Comparison::Less, Comparison::Greater].map(|it| x.compare(b, it, signed, y));
    let unless_less = above.or_else(b, is_greater, &same);
    below.or_else(b, is_less, &unless_less)
}

/// Shifts the two as one integer, and gives the half that bits are shifted into.
fn funnel_shift(b: &mut Builder, [high, low]: [&Integer; 2], count: &Integer, leftwards: bool) -> Integer {
    let bits = i64::from(high.bits);
    let count = match high.bits.is_power_of_two() {
        true => count.apply_constant(b, IntegerOp::And, bits - 1),
        false => count.apply_constant(b, IntegerOp::URem, bits),
    };
    // The other half moves by `bits - count`, which may be the whole width and so takes two steps.
    let rest = Integer::constant(b, high.bits, bits - 1).apply(b, IntegerOp::Sub, &count);
    let ([own, other], [forwards, backwards]) = match leftwards {
        true => ([high, low], [IntegerOp::Shl, IntegerOp::UShr]),
        false => ([low, high], [IntegerOp::UShr, IntegerOp::Shl]),
    };
    let incoming = other.apply_constant(b, backwards, 1).apply(b, backwards, &rest);
    own.apply(b, forwards, &count).apply(b, IntegerOp::Or, &incoming)
}

fn saturate(b: &mut Builder, op: IntegerOp, [x, y]: [&Integer; 2], signed: bool) -> Integer {
    let exact = x.exact(b, op, y, signed);
    let (wrapped, overflows) = exact.narrow(b, x.bits, signed);
    let largest = Integer::constant(b, x.bits, -1).apply_constant(b, IntegerOp::UShr, signed.into());
    let least = largest.apply_constant(b, IntegerOp::Xor, -1);
    let is_negative = exact.is_negative(b);
    least.or_else(b, is_negative, &largest).or_else(b, overflows, &wrapped)
}
