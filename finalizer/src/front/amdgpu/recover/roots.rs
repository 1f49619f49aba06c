//! Drops what compilers add to the chip's square root, which is a little off and takes no subnormal numbers. Ours is exact.

use crate::ir::{Function, Op, Rewrite, Type, Value};

pub fn drop_corrections(f: &mut Function) {
    f.rewrite(|b, value| {
        if tests_neighbour(b.f, value).is_some() {
            return Rewrite::Replace(b.constant(Type::Bool, 0));
        }
        if let Some(root) = root_unless_trivial(b.f, value) {
            return Rewrite::Replace(root);
        }
        let Some(square) = unscaled_square(b.f, value) else { return Rewrite::Keep };
        let root = b.op(Op::Sqrt, [square]);
        Rewrite::Replace(b.bitcast(b.ty(value), root))
    });
}

/// A register has no type.
fn uncast(f: &Function, value: Value) -> Value {
    if let Some((Op::Bitcast, &[inner])) = f.as_op(value) { inner } else { value }
}

fn operation(f: &Function, value: Value) -> Option<(Op, &[Value])> {
    f.as_op(uncast(f, value))
}

/// `Some` for a test whether the float next to a root would be a better one.
fn tests_neighbour(f: &Function, test: Value) -> Option<()> {
    let (residue, zero, step) = match f.as_op(test)? {
        (Op::FLe, &[residue, zero]) => (residue, zero, -1),
        (Op::FLt, &[zero, residue]) => (residue, zero, 1),
        _ => return None,
    };
    let (Op::Fma, &[negated, root, square]) = f.as_op(residue).filter(|_| f.as_const(zero) == Some(0))? else {
        return None;
    };
    let (Op::FNeg, &[neighbour]) = f.as_op(negated)? else { return None };
    let (Op::Add, &[start, distance]) = operation(f, neighbour)? else { return None };
    let is_root = f.as_op(root) == Some((Op::Sqrt, &[square][..]));
    (is_root && uncast(f, start) == root && f.as_signed(distance) == Some(step)).then_some(())
}

/// The root, of a choice between that and the scaled square if this is zero or infinite.
fn root_unless_trivial(f: &Function, value: Value) -> Option<Value> {
    let (Op::Select, &[is_trivial, square, root]) = f.as_op(value)? else { return None };
    let (original, _) = scaled(f, square, 2f32.powi(32))?;
    let (Op::Or, &[is_zero, is_infinite]) = f.as_op(is_trivial)? else { return None };
    let ((Op::Eq, &[magnitude, zero]), (Op::Eq, &[bits, infinity])) = (f.as_op(is_zero)?, f.as_op(is_infinite)?) else {
        return None;
    };
    let (Op::And, &[same, mask]) = f.as_op(magnitude)? else { return None };
    let tests_square =
        same == bits && uncast(f, bits) == uncast(f, square) && f.as_signed(mask) == Some(i32::MAX.into());
    let tests_classes = is_float(f, zero, 0.0) && is_float(f, infinity, f32::INFINITY);
    (tests_square && tests_classes && operation(f, root) == Some((Op::Sqrt, &[original][..]))).then_some(root)
}

/// `x`, for the root of a tiny `x` times 2^32, times 2^-16.
fn unscaled_square(f: &Function, value: Value) -> Option<Value> {
    let (root, is_tiny) = scaled(f, value, 2f32.powi(-16))?;
    let (Op::Sqrt, &[square]) = f.as_op(root)? else { return None };
    let (original, same) = scaled(f, square, 2f32.powi(32))?;
    let (Op::FLt, &[tested, limit]) = f.as_op(is_tiny).filter(|_| same == is_tiny)? else { return None };
    (tested == original && is_float(f, limit, 2f32.powi(-96))).then_some(original)
}

fn is_float(f: &Function, value: Value, constant: f32) -> bool {
    f.as_const(value) == Some(constant.to_bits().into())
}

/// A float and a condition, if the value is that float, times a factor where the condition holds.
fn scaled(f: &Function, value: Value, factor: f32) -> Option<(Value, Value)> {
    match operation(f, value)? {
        (Op::Select, &[condition, yes, no]) => {
            let (Op::FMul, &[x, y]) = operation(f, yes)? else { return None };
            let mut orders = [[x, y], [y, x]].into_iter();
            let [float, _] =
                orders.find(|&[float, by]| uncast(f, float) == uncast(f, no) && is_float(f, by, factor))?;
            Some((float, condition))
        }
        (Op::FMul, &[x, y]) => [[x, y], [y, x]].into_iter().find_map(|[float, by]| match operation(f, by)? {
            (Op::Select, &[condition, yes, no]) if is_float(f, yes, factor) && is_float(f, no, 1.0) => {
                Some((float, condition))
            }
            _ => None,
        }),
        _ => None,
    }
}
