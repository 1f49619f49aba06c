//! Floating-point arithmetic.

use super::body::Body;
use super::operands::value_type;
use crate::Result;
use crate::brig::entries::{Instruction, Operand};
use crate::brig::format::{DataType, kind};
use crate::brig::{invalid, unsupported};
use crate::ir::{Kind, Op, Rounding, Type, Value};

impl Body<'_, '_> {
    /// The mode that BRIG's number for a floating-point rounding stands for.
    pub fn rounding(&self, code: u8) -> Result<Rounding> {
        match code {
            0 | 1 => Ok(self.lowering.unit.rounding),
            2..=5 => Ok([Rounding::Nearest, Rounding::Zero, Rounding::Up, Rounding::Down][usize::from(code - 2)]),
            _ => invalid(format!("it cannot take the rounding mode {code}")),
        }
    }

    pub fn rounded(&mut self, op: Op, ty: Type, args: &[Value], rounding: Rounding) -> Value {
        if rounding == self.lowering.unit.rounding {
            self.b.typed(op, ty, args)
        } else {
            self.b.push(Kind::Rounded(op, rounding), ty, args)
        }
    }

    /// An operation whose tiny results become zero. One just below the normal numbers may round up to the smallest of
    /// them only because subnormal numbers have fewer digits, so the test is on twice the result.
    pub fn rounded_and_flushed(&mut self, op: Op, ty: Type, args: &[Value], rounding: Rounding) -> Value {
        let result = self.rounded(op, ty, args, rounding);
        // A tiny sum is exact, and no root is tiny.
        if matches!(op, Op::FAdd | Op::FSub | Op::Sqrt) {
            return self.b.flush_subnormal(result);
        }
        let mut doubled = args.to_vec();
        doubled.iter_mut().step_by(2).for_each(|arg| *arg = self.b.op(Op::FAdd, [*arg, *arg]));
        let twice = self.rounded(op, ty, &doubled, rounding);
        let tiny = [self.b.is_below_normal(twice, 2.0), self.b.is_below_normal(result, 2.0)];
        let tiny = self.b.op(Op::And, tiny);
        self.b.zero_if(tiny, result)
    }

    /// An operand, after what `ftz` makes of it.
    pub fn read_flushed(&mut self, operand: &Operand, ty: DataType, ftz: bool) -> Result<Value> {
        let value = self.read(operand, ty)?;
        Ok(if ftz && self.b.ty(value).is_float() { self.b.flush_subnormal(value) } else { value })
    }

    pub fn float_arithmetic(&mut self, inst: &Instruction) -> Result<()> {
        // The operation, its operands, and whether it rounds.
        let (op, arity, rounds) = match inst.name {
            "add" => (Op::FAdd, 2, true),
            "sub" => (Op::FSub, 2, true),
            "mul" => (Op::FMul, 2, true),
            "div" | "gcn_divrelaxed" => (Op::FDiv, 2, true),
            "fma" | "mad" | "nfma" => (Op::Fma, 3, true),
            "sqrt" | "nsqrt" | "nrsqrt" => (Op::Sqrt, 1, true),
            "nrcp" => (Op::FDiv, 1, true),
            "min" | "gcn_min" => (Op::FMin, 2, false),
            "max" | "gcn_max" => (Op::FMax, 2, false),
            "abs" => (Op::FAbs, 1, false),
            "neg" => (Op::FNeg, 1, false),
            "copysign" => (Op::FAbs, 2, false),
            "rint" => (Op::Rint, 1, false),
            "floor" | "fract" => (Op::Floor, 1, false),
            "ceil" => (Op::Ceil, 1, false),
            "trunc" => (Op::FTrunc, 1, false),
            _ => return unsupported("this instruction"),
        };
        let ty = value_type(inst.ty)?;
        let (ftz, rounding) = match inst.entry.kind {
            kind::INST_BASIC => (false, self.lowering.unit.rounding),
            _ => (inst.format(kind::INST_MOD)?.u8(12) & 1 != 0, self.rounding(inst.entry.u8(13))?),
        };
        let (destination, sources) = inst.split(arity)?;
        let args = sources.iter().map(|source| self.read_flushed(source, inst.ty, ftz)).collect::<Result<Vec<_>>>()?;
        let one = self.b.float(ty, 1.0);
        let result = match inst.name {
            "copysign" => self.b.copy_sign(args[0], args[1]),
            "fract" => self.fraction(args[0], rounding),
            "nrcp" => self.b.op(Op::FDiv, [one, args[0]]),
            "nrsqrt" => {
                let root = self.b.op(Op::Sqrt, [args[0]]);
                self.b.op(Op::FDiv, [one, root])
            }
            _ if rounds && ftz => self.rounded_and_flushed(op, ty, &args, rounding),
            _ if rounds => self.rounded(op, ty, &args, rounding),
            _ => self.b.typed(op, ty, &args),
        };
        self.write(destination, inst.ty, result)
    }

    /// `x - floor(x)`, below 1. Zeros and infinities give a zero of their own sign.
    fn fraction(&mut self, x: Value, rounding: Rounding) -> Value {
        let ty = self.b.ty(x);
        let floor = self.b.op(Op::Floor, [x]);
        let difference = self.rounded(Op::FSub, ty, &[x, floor], rounding);
        let b = &mut self.b;
        let one = b.float(ty, 1.0);
        let below_one = b.constant(ty, b.f.as_const(one).unwrap_or(1) - 1);
        let too_large = b.op(Op::FLt, [below_one, difference]);
        let fraction = b.select(too_large, below_one, difference);
        let (zero, infinity, magnitude) = (b.float(ty, 0.0), b.float(ty, f64::INFINITY), b.op(Op::FAbs, [x]));
        let cases = [b.op(Op::FEq, [x, zero]), b.op(Op::FEq, [magnitude, infinity])];
        let (special, signed_zero) = (b.op(Op::Or, cases), b.copy_sign(zero, x));
        b.select(special, signed_zero, fraction)
    }
}
