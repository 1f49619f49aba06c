//! The built-in functions of floats that work element by element.

use super::{Name, wrong_operands};
use crate::Result;
use crate::front::spirv::Id;
use crate::front::spirv::lower::Parts;
use crate::front::spirv::lower::body::Body;
use crate::ir::{Builder, Math, Op, Type, Value};
use std::f64::consts::PI;

impl Body<'_, '_> {
    pub(super) fn of_floats(&mut self, name: Name, values: &[Value]) -> Result<Value> {
        use Name::*;
        if let Some(result) = exact(&mut self.b, name, values) {
            return Ok(result);
        }
        Ok(match (name, values) {
            (mad, &[x, y, z]) => self.multiply_add([x, y, z]),
            (mix, &[x, y, share]) => {
                let way = self.b.op(Op::FSub, [y, x]);
                self.multiply_add([way, share, x])
            }
            _ => {
                let name = format!("{name:?}");
                let rough = name.strip_prefix("half_").or(name.strip_prefix("native_"));
                let Some(function) = Math::from_name(rough.unwrap_or(&name)) else { return wrong_operands() };
                self.math(function, values, rough.is_some() || self.lowering.options.relaxes_math)?
            }
        })
    }

    fn math(&mut self, function: Math, values: &[Value], is_rough: bool) -> Result<Value> {
        if !function.accepts(&Vec::from_iter(values.iter().map(|&value| self.b.ty(value)))) {
            return wrong_operands();
        }
        Ok(if is_rough { self.b.rough_math(function, values) } else { self.b.math(function, values) })
    }

    /// The functions whose last operand points to where a second result goes.
    pub(super) fn with_second_result(&mut self, name: Name, ids: &[Id]) -> Result<Parts> {
        let [ids @ .., pointer] = ids else { return wrong_operands() };
        let (to, ty) = self.pointer(*pointer)?;
        let mut seconds = Parts::new();
        let firsts = self.elementwise(ids, |this, values, _| {
            let [first, second] = match (name, values) {
                (Name::fract | Name::modf, &[x]) => {
                    let [rest, whole] = split(&mut this.b, x, name == Name::fract);
                    seconds.push(whole);
                    return Ok(rest);
                }
                (Name::frexp, _) => [Math::Significand, Math::Exponent],
                (Name::lgamma_r, _) => [Math::Lgamma, Math::LgammaSign],
                (Name::remquo, _) => [Math::Remainder, Math::Quotient],
                (Name::sincos, _) => [Math::Sin, Math::Cos],
                _ => return wrong_operands(),
            };
            seconds.push(this.math(second, values, false)?);
            this.math(first, values, false)
        })?;
        self.checked_write(to, &self.module.types.cells(ty)?, &seconds).map(|()| firsts)
    }
}

/// In three factors, of which only the last can make a subnormal number of one that matters.
fn scale(b: &mut Builder, x: Value, exponent: Value) -> Value {
    let (ty, mut left) = (b.ty(x), exponent);
    let (digits, bias) = if ty == Type::F32 { (23, 127) } else { (52, 1023) };
    [digits + 2 - bias, digits + 2 - bias, 1 - bias].into_iter().enumerate().fold(
        x,
        |product, (turn, least): (_, i64)| {
            let raised = b.imm(Op::SMax, left, least as u64);
            let mut step = b.imm(Op::SMin, raised, bias as u64);
            if turn < 2 {
                let past_least = b.imm(Op::Add, left, (bias - 1) as u64);
                let fits = b.imm(Op::ULt, past_least, 2 * bias as u64);
                step = b.select_constant(fits, 0, step);
            }
            left = b.op(Op::Sub, [left, step]);
            let biased = b.imm(Op::Add, step, bias as u64);
            let biased = b.resize(ty.as_int(), biased, false);
            let factor = b.imm(Op::Shl, biased, digits as u64);
            let factor = b.bitcast(ty, factor);
            b.op(Op::FMul, [product, factor])
        },
    )
}

/// What is after the point, and the whole number before it or, `downwards`, below it.
fn split(b: &mut Builder, x: Value, downwards: bool) -> [Value; 2] {
    let (ty, whole) = (b.ty(x), b.op(if downwards { Op::Floor } else { Op::FTrunc }, [x]));
    let rest = b.op(Op::FSub, [x, whole]);
    let below_one = b.float(ty, 1.0 - if ty == Type::F32 { f32::EPSILON.into() } else { f64::EPSILON } / 2.0);
    let is_one = b.op(Op::FLt, [below_one, rest]);
    let (rest, zero) = (b.select(is_one, below_one, rest), b.float(ty, 0.0));
    let (is_whole, signed_zero) = (b.op(Op::FEq, [x, whole]), b.copy_sign(zero, x));
    // `fract` of a negative whole number is +0, and of -0 and of minus infinity -0.
    let keeps_sign = if downwards {
        let twice = b.op(Op::FAdd, [x, x]);
        b.op(Op::FEq, [x, twice])
    } else {
        is_whole
    };
    [b.select(keeps_sign, signed_zero, rest), whole]
}

/// The lesser or the greater of two floats, and the other if one is any kind of NaN.
fn extreme(b: &mut Builder, x: Value, y: Value, greater: bool) -> Value {
    let (loses, is_number) = (b.op(Op::FLt, if greater { [x, y] } else { [y, x] }), b.op(Op::FEq, [x, x]));
    let best = b.select(loses, y, x);
    b.select(is_number, best, y)
}

/// The functions that take only a few operations.
fn exact(b: &mut Builder, name: Name, values: &[Value]) -> Option<Value> {
    use Name::*;
    let ty = b.ty(values[0]);
    let [zero, one] = [0.0, 1.0].map(|value| b.float(ty, value));
    Some(match (name, values) {
        (fabs, &[x]) => b.op(Op::FAbs, [x]),
        (ceil, &[x]) => b.op(Op::Ceil, [x]),
        (floor, &[x]) => b.op(Op::Floor, [x]),
        (trunc, &[x]) => b.op(Op::FTrunc, [x]),
        (rint, &[x]) => b.op(Op::Rint, [x]),
        (sqrt | half_sqrt | native_sqrt, &[x]) => b.op(Op::Sqrt, [x]),
        (half_recip | native_recip, &[x]) => b.op(Op::FDiv, [one, x]),
        (rsqrt | half_rsqrt | native_rsqrt, &[x]) => {
            let root = b.op(Op::Sqrt, [x]);
            b.op(Op::FDiv, [one, root])
        }
        (round, &[x]) => {
            let almost_half = b.float(ty, if ty == Type::F32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() });
            let push = b.copy_sign(almost_half, x);
            let pushed = b.op(Op::FAdd, [x, push]);
            b.op(Op::FTrunc, [pushed])
        }
        (degrees, &[x]) => b.with(Op::FMul, x, 180.0 / PI),
        (radians, &[x]) => b.with(Op::FMul, x, PI / 180.0),
        (sign, &[x]) => {
            let (is_zero, is_number, unit) = (b.op(Op::FEq, [x, zero]), b.op(Op::FEq, [x, x]), b.copy_sign(one, x));
            let of_number = b.select(is_zero, x, unit);
            b.select(is_number, of_number, zero)
        }
        (half_divide | native_divide, &[x, y]) => b.op(Op::FDiv, [x, y]),
        (copysign, &[x, y]) => b.copy_sign(x, y),
        (fmin | fmax, &[x, y]) => extreme(b, x, y, name == fmax),
        (fmin_common | fmax_common, &[x, y]) => {
            let loses = b.op(Op::FLt, if name == fmax_common { [x, y] } else { [y, x] });
            b.select(loses, y, x)
        }
        (minmag | maxmag, &[x, y]) => {
            let ([own, other], tie) = ([x, y].map(|value| b.op(Op::FAbs, [value])), extreme(b, x, y, name == maxmag));
            let (is_less, is_more) = (b.op(Op::FLt, [own, other]), b.op(Op::FLt, [other, own]));
            let (if_less, if_more) = if name == maxmag { (y, x) } else { (x, y) };
            let rest = b.select(is_more, if_more, tie);
            b.select(is_less, if_less, rest)
        }
        (fdim, &[x, y]) => {
            let (is_none, excess) = (b.op(Op::FLe, [x, y]), b.op(Op::FSub, [x, y]));
            b.select(is_none, zero, excess)
        }
        (step, &[edge, x]) => {
            let is_below = b.op(Op::FLt, [x, edge]);
            b.select(is_below, zero, one)
        }
        (ldexp, &[x, exponent]) if b.ty(exponent) == Type::I32 => scale(b, x, exponent),
        (nextafter, &[x, y]) => next_after(b, x, y),
        (fma, &[x, y, z]) => b.op(Op::Fma, [x, y, z]),
        (fclamp, &[x, low, high]) => {
            let raised = extreme(b, x, low, true);
            extreme(b, raised, high, false)
        }
        (smoothstep, &[low, high, x]) => {
            let ways = [x, high].map(|end| b.op(Op::FSub, [end, low]));
            let share = b.op(Op::FDiv, ways);
            let (share, three) = (exact(b, fclamp, &[share, zero, one])?, b.float(ty, 3.0));
            let twice = b.op(Op::FAdd, [share, share]);
            let factors = [b.op(Op::FMul, [share, share]), b.op(Op::FSub, [three, twice])];
            b.op(Op::FMul, factors)
        }
        _ => return None,
    })
}

fn next_after(b: &mut Builder, x: Value, y: Value) -> Value {
    let (ty, bits) = (b.ty(x), b.bits(x));
    let sides = [b.op(Op::FLt, [x, y]), b.imm(Op::SLt, bits, 0)];
    let (grows, [larger, smaller]) = (b.op(Op::Xor, sides), [Op::Add, Op::Sub].map(|op| b.imm(op, bits, 1)));
    let neighbour = b.select(grows, larger, smaller);
    let (neighbour, least) = (b.bitcast(ty, neighbour), b.constant(ty, 1));
    let (is_zero, least) = (b.with(Op::FEq, x, 0.0), b.copy_sign(least, y));
    let (moved, are_equal, nan) = (b.select(is_zero, least, neighbour), b.op(Op::FEq, [x, y]), b.op(Op::FAdd, [x, y]));
    let (unmoved, differ) = (b.select(are_equal, y, nan), b.differ(x, y));
    b.select(differ, moved, unmoved)
}
