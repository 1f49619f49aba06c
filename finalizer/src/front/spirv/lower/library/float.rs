//! The built-in functions of floats that work element by element.

use super::{Name, mangled, wrong_operands};
use crate::Result;
use crate::front::spirv::Id;
use crate::front::spirv::lower::body::Body;
use crate::front::spirv::lower::memory::{Pointer, row};
use crate::front::spirv::lower::{LIBRARY, Parts};
use crate::ir::{Builder, Op, Segment, Type, Value};
use gangway_code_object::abi::Request;
use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, PI};

impl Body<'_, '_> {
    pub(super) fn of_floats(&mut self, name: Name, values: &[Value]) -> Result<Value> {
        use Name::*;
        let is_relaxed = self.lowering.options.relaxes_math && self.module_index != LIBRARY;
        let rough = (self.b.ty(values[0]) == Type::F32).then(|| approximate(&mut self.b, name, values, is_relaxed));
        if let Some(result) = rough.flatten().or_else(|| exact(&mut self.b, name, values)) {
            return Ok(result);
        }
        Ok(match (name, values) {
            (mad, &[x, y, z]) => self.multiply_add([x, y, z]),
            (mix, &[x, y, share]) => {
                let way = self.b.op(Op::FSub, [y, x]);
                self.multiply_add([way, share, x])
            }
            // libclc's are not accurate enough.
            (erfc, &[x]) => self.ask(Request::Erfc, [x, x]),
            (tgamma, &[x]) => self.ask(Request::Gamma, [x, x]),
            (fmod, &[x, y]) => self.ask(Request::Fmod, [x, y]),
            (remainder, &[x, y]) => self.ask(Request::Remainder, [x, y]),
            _ => {
                let parameters: String = values.iter().map(|&value| mangled(self.b.ty(value))).collect();
                let result = self.call_library(if name == half_powr { powr } else { name }, &parameters, values)?;
                let result = result.first().copied().map_or_else(wrong_operands, Ok)?;
                mend_zero(&mut self.b, name, values[0], result)
            }
        })
    }

    /// The functions whose last operand points to where a second result goes.
    pub(super) fn with_second_result(&mut self, name: Name, ids: &[Id]) -> Result<Parts> {
        let [ids @ .., pointer] = ids else { return wrong_operands() };
        let (to, ty) = self.pointer(*pointer)?;
        let (scalar, mut seconds) = (self.module.types.element(ty)?, Parts::new());
        let firsts = self.elementwise(ids, |this, values, _| {
            if let (Name::fract | Name::modf, &[x]) = (name, values) {
                let [rest, whole] = split(&mut this.b, x, name == Name::fract);
                seconds.push(whole);
                return Ok(rest);
            }
            if let (Name::remquo, &[x, y]) = (name, values) {
                let [rest, quotient] = this.remainder_and_quotient(x, y);
                seconds.push(quotient);
                return Ok(rest);
            }
            let object = this.lowering.object(Segment::Private, 8, 8)?;
            let second = Pointer::private(this.b.leaf(object, Type::I32), 8);
            let parameters = values.iter().map(|&value| mangled(this.b.ty(value))).chain(["P", mangled(scalar.ty())]);
            let first =
                this.call_library(name, &String::from_iter(parameters), &[values, &[second.address]].concat())?;
            seconds.extend(this.read(second, &row(scalar, 1)));
            first.first().copied().map_or_else(wrong_operands, Ok)
        })?;
        self.checked_write(to, &self.module.types.cells(ty)?, &seconds).map(|()| firsts)
    }

    /// The quotient has seven bits and a sign, which is more than the C library's `remquo` gives.
    fn remainder_and_quotient(&mut self, x: Value, y: Value) -> [Value; 2] {
        let period = self.b.with(Op::FMul, y, 128.0);
        let (rest, reduced) = (self.ask(Request::Remainder, [x, y]), self.ask(Request::Fmod, [x, period]));
        let b = &mut self.b;
        let shares = [reduced, rest].map(|part| b.op(Op::FDiv, [part, y]));
        let quotient = b.op(Op::FSub, shares);
        let quotient = b.op(Op::Rint, [quotient]);
        let (quotient, count) = (b.saturate_to_int(quotient, 32, true), b.constant(Type::I32, 128));
        [rest, b.remainder(quotient, count, true)]
    }
}

/// Gives a zero of libclc's the sign that the specification asks for.
fn mend_zero(b: &mut Builder, name: Name, x: Value, result: Value) -> Value {
    let zero = b.float(b.ty(x), 0.0);
    let signed = match name {
        Name::cospi => zero,
        Name::sinpi | Name::atanpi => b.copy_sign(zero, x),
        Name::tanpi => {
            let half = b.with(Op::FMul, x, 0.5);
            let [rest, _] = split(b, half, true);
            let (is_odd, negated) = (b.with(Op::FEq, rest, 0.5), b.op(Op::FNeg, [x]));
            let sign = b.select(is_odd, negated, x);
            b.copy_sign(zero, sign)
        }
        _ => return result,
    };
    let is_zero = b.op(Op::FEq, [result, zero]);
    b.select(is_zero, signed, result)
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

/// The functions of an `F32` that need not be accurate, by their name or because the build is relaxed.
fn approximate(b: &mut Builder, name: Name, values: &[Value], is_relaxed: bool) -> Option<Value> {
    use Name::*;
    let x = values[0];
    let power = |b: &mut Builder, factor| {
        let exponent = b.with(Op::FMul, x, factor);
        b.exp2(exponent)
    };
    let logarithm = |b: &mut Builder, factor| {
        let binary = b.log2(x);
        b.with(Op::FMul, binary, factor)
    };
    Some(match name {
        sin | cos | exp | exp2 | exp10 | log | log2 | log10 if !is_relaxed => return None,
        half_sin | native_sin | sin => b.sine(x, 0.0),
        half_cos | native_cos | cos => b.sine(x, 0.5),
        half_tan | native_tan => {
            let sides = [0.0, 0.5].map(|turns| b.sine(x, turns));
            b.op(Op::FDiv, sides)
        }
        half_exp2 | native_exp2 | exp2 => b.exp2(x),
        half_exp | native_exp | exp => power(b, LOG2_E),
        half_exp10 | native_exp10 | exp10 => power(b, LOG2_10),
        half_log2 | native_log2 | log2 => b.log2(x),
        half_log | native_log | log => logarithm(b, LN_2),
        half_log10 | native_log10 | log10 => logarithm(b, LOG10_2),
        native_powr => {
            let binary = b.log2(x);
            let exponent = b.op(Op::FMul, [binary, *values.get(1)?]);
            b.exp2(exponent)
        }
        _ => return None,
    })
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
