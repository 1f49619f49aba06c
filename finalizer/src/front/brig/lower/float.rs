//! Floating-point arithmetic.

use super::Subnormals;
use super::body::Body;
use super::operands::value_type;
use crate::Result;
use crate::front::brig::entries::Instruction;
use crate::front::brig::format::DataType;
use crate::front::brig::{invalid, unsupported};
use crate::ir::{Builder, HALF_MIN_NORMAL, HALF_SIGN, Kind, Op, Rounding, Type, Value};
use gangway_code_object::abi::exception;

impl Body<'_, '_> {
    /// The mode that BRIG's number for a floating-point rounding stands for.
    pub fn rounding(&self, code: u8) -> Result<Rounding> {
        match code {
            0 | 1 => Ok(self.lowering.unit.rounding),
            2..=5 => Ok([Rounding::Nearest, Rounding::Zero, Rounding::Up, Rounding::Down][usize::from(code - 2)]),
            _ => invalid(format!("it cannot take the rounding mode {code}")),
        }
    }

    fn rounded(&mut self, op: Op, ty: Type, args: &[Value], rounding: Rounding) -> Value {
        if rounding == self.lowering.unit.rounding {
            self.b.typed(op, ty, args)
        } else {
            self.b.push(Kind::Rounded(op, rounding), ty, args)
        }
    }

    /// An operation of IEEE 754, with its exceptions.
    pub fn operate(&mut self, op: Op, ty: Type, args: &[Value], rounding: Rounding, ftz: bool) -> Value {
        self.raise_as(exception::ALL, op, ty, args, rounding);
        if self.policy.flushes {
            // A constant divisor could become a subnormal factor.
            let mut args = args.to_vec();
            let at = usize::from(op == Op::FDiv);
            if self.b.ty(args[at]).is_float() {
                args[at] = self.b.op(Op::Opaque, [args[at]]);
            }
            return self.rounded(op, ty, &args, rounding);
        }
        let result = self.rounded(op, ty, args, rounding);
        if !ftz {
            return result;
        }
        let flushed = self.flush(result, op, args, rounding);
        self.raise_on_flushing(result, flushed);
        flushed
    }

    /// Makes zero of an operation's result if it is tiny. One just below the normal numbers may round up to the
    /// smallest of them only because subnormal numbers have fewer digits, so the test is on twice the result.
    fn flush(&mut self, result: Value, op: Op, args: &[Value], rounding: Rounding) -> Value {
        // A tiny sum is exact, and no root is tiny.
        if matches!(op, Op::FAdd | Op::FSub | Op::Sqrt) {
            return self.b.flush_subnormal(result);
        }
        let mut doubled = args.to_vec();
        doubled.iter_mut().step_by(2).for_each(|arg| *arg = self.b.op(Op::FAdd, [*arg, *arg]));
        let twice = self.rounded(op, self.b.ty(result), &doubled, rounding);
        let tiny = [self.b.is_below_normal(twice, 2.0), self.b.is_below_normal(result, 2.0)];
        let tiny = self.b.op(Op::And, tiny);
        self.b.zero_if(tiny, result)
    }

    /// The number for an element's bits, after what `ftz` makes of it. An `f16` becomes an `F32`.
    pub fn number(&mut self, bits: Value, element: DataType, ftz: bool) -> Result<Value> {
        let b = &mut self.b;
        if element.is_half() {
            let half = if ftz { b.flush_half(bits, bits, HALF_MIN_NORMAL) } else { bits };
            return Ok(b.widen_half(half));
        }
        let value = b.bitcast(value_type(element)?, bits);
        Ok(if ftz && element.is_float() { b.flush_subnormal(value) } else { value })
    }

    /// Notes that an instruction's result may depend on whether its operands are flushed. Returns whether it has to
    /// flush them itself, given whether the processor would for this kind of instruction.
    pub fn must_flush(&mut self, element: DataType, ftz: bool, is_arithmetic: bool) -> bool {
        if element.is_float() && !element.is_half() {
            self.subnormals = self.subnormals.max(if ftz { Subnormals::Flushed } else { Subnormals::Kept });
        }
        ftz && !(self.policy.flushes && is_arithmetic && !element.is_half())
    }

    /// A float as an `f16`. It is tiny by the same test as in [`Body::flush`].
    pub fn half(&mut self, float: Value, rounding: Rounding, ftz: bool) -> Value {
        self.raise_on_narrowing(float, rounding, ftz);
        let b = &mut self.b;
        let half = b.round_to_half(float, rounding);
        if !ftz {
            return half;
        }
        let twice = b.op(Op::FAdd, [float, float]);
        let twice = b.round_to_half(twice, rounding);
        b.flush_half(half, twice, 2 * HALF_MIN_NORMAL)
    }

    pub fn float_arithmetic(&mut self, inst: &Instruction) -> Result<()> {
        let element = inst.ty.element();
        let arity = match inst.name {
            "abs" | "neg" | "sqrt" | "nsqrt" | "nrsqrt" | "nrcp" | "rint" | "floor" | "ceil" | "trunc" | "fract" => 1,
            "nsin" | "ncos" | "nexp2" | "nlog2" if element.bits == 32 => 1,
            "add" | "sub" | "mul" | "div" | "min" | "max" | "copysign" | "gcn_min" | "gcn_max" | "gcn_divrelaxed" => 2,
            "fma" | "mad" | "nfma" => 3,
            _ => return unsupported("this instruction"),
        };
        let (ftz, round, packing) = inst.modifiers()?;
        let rounding = self.rounding(round)?;
        let flushes = match inst.name {
            "add" | "sub" | "mul" | "div" | "gcn_divrelaxed" | "fma" | "mad" | "sqrt" => {
                self.must_flush(element, ftz, true)
            }
            // These only move bits, or leave subnormal numbers to the implementation.
            name if name.starts_with('n') || matches!(name, "abs" | "copysign") => ftz,
            _ => self.must_flush(element, ftz, false),
        };
        self.elementwise(inst, &vec![inst.ty; arity], packing, |this, bits| {
            if element.is_half()
                && let Some(result) = half_sign(&mut this.b, inst.name, bits)
            {
                return Ok(result);
            }
            let mut args = bits.iter().map(|&bits| this.number(bits, element, flushes)).collect::<Result<Vec<_>>>()?;
            if !matches!(inst.name, "abs" | "neg" | "copysign") {
                this.raise_on_nans(&args, false);
            }
            if !element.is_half() {
                return Ok(this.operate_on_floats(inst.name, element, &args, rounding, ftz));
            }
            // Rounding twice does no harm from a type with this many more digits.
            if arity == 3 {
                args.iter_mut().for_each(|arg| *arg = this.b.convert(Op::FConvert, Type::F64, *arg));
            }
            let wide = this.operate_on_floats(inst.name, element, &args, rounding, false);
            Ok(this.half(wide, rounding, ftz))
        })
    }

    fn operate_on_floats(
        &mut self,
        name: &str,
        element: DataType,
        args: &[Value],
        rounding: Rounding,
        ftz: bool,
    ) -> Value {
        let x = args[0];
        let ty = self.b.ty(args[0]);
        let b = &mut self.b;
        let one = b.float(ty, 1.0);
        let op = match name {
            "add" => Op::FAdd,
            "sub" => Op::FSub,
            "mul" => Op::FMul,
            "div" | "gcn_divrelaxed" => Op::FDiv,
            "fma" | "mad" | "nfma" => Op::Fma,
            "sqrt" | "nsqrt" => Op::Sqrt,
            "fract" => return self.fraction(x, element, rounding),
            "min" | "gcn_min" => return b.typed(Op::FMin, ty, args),
            "max" | "gcn_max" => return b.typed(Op::FMax, ty, args),
            "abs" => return b.op(Op::FAbs, [x]),
            "neg" => return b.op(Op::FNeg, [x]),
            "copysign" => return b.copy_sign(x, args[1]),
            "rint" => return b.op(Op::Rint, [x]),
            "floor" => return b.op(Op::Floor, [x]),
            "ceil" => return b.op(Op::Ceil, [x]),
            "trunc" => return b.op(Op::FTrunc, [x]),
            "nsin" => return b.sine(x, 0.0),
            "ncos" => return b.sine(x, 0.5),
            "nexp2" => return b.exp2(x),
            "nlog2" => return b.log2(x),
            _ => {
                let divisor = if name == "nrsqrt" { b.op(Op::Sqrt, [x]) } else { x };
                return b.op(Op::FDiv, [one, divisor]);
            }
        };
        self.operate(op, ty, args, rounding, ftz)
    }

    /// `x - floor(x)`, below 1. Zeros and infinities give a zero of their own sign.
    fn fraction(&mut self, x: Value, element: DataType, rounding: Rounding) -> Value {
        let ty = self.b.ty(x);
        let floor = self.b.op(Op::Floor, [x]);
        self.raise_as(exception::INEXACT, Op::FSub, ty, &[x, floor], rounding);
        let difference = self.rounded(Op::FSub, ty, &[x, floor], rounding);
        let b = &mut self.b;
        let digits = match element.bits {
            16 => 11,
            32 => 24,
            _ => 53,
        };
        let below_one = b.float(ty, 1.0 - 0.5f64.powi(digits));
        let too_large = b.op(Op::FLt, [below_one, difference]);
        let fraction = b.select(too_large, below_one, difference);
        let zero = b.float(ty, 0.0);
        let infinity = b.float(ty, f64::INFINITY);
        let magnitude = b.op(Op::FAbs, [x]);
        let cases = [b.op(Op::FEq, [x, zero]), b.op(Op::FEq, [magnitude, infinity])];
        let special = b.op(Op::Or, cases);
        let signed_zero = b.copy_sign(zero, x);
        let result = b.select(special, signed_zero, fraction);
        // The wider type may hold exactly what an `f16` does not, and after the clamp narrowing cannot tell.
        self.raise_if(exception::INEXACT, |_| too_large);
        result
    }
}

/// The instructions on an `f16` that change only its sign, and so must keep a NaN as it is.
fn half_sign(b: &mut Builder, name: &str, bits: &[Value]) -> Option<Value> {
    let mask = b.constant(Type::I32, HALF_SIGN);
    let sign = match name {
        "abs" => b.constant(Type::I32, 0),
        "neg" => b.not(bits[0]),
        "copysign" => bits[1],
        _ => return None,
    };
    Some(b.select_bits(mask, sign, bits[0]))
}
