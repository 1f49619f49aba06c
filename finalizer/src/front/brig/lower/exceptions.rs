//! Floating-point exceptions and their policies, and `debugtrap`.
//!
//! The processor's flags are asked only about single operations, since those that stand in for an instruction raise
//! exceptions of their own. Without a policy, nothing here adds any code.

use super::body::Body;
use crate::Result;
use crate::front::brig::entries::Instruction;
use crate::front::brig::format::DataType;
use crate::ir::{Builder, HALF_MIN_NORMAL, HALF_SIGN, Kind, Op, Rounding, Type, Value};
use gangway_code_object::ControlDirectives;
use gangway_code_object::abi::Request;
use gangway_code_object::abi::exception::{ALL, INEXACT, INVALID, OVERFLOW, UNDERFLOW};

/// How a kernel and its functions treat floats: the exceptions that each policy is enabled for, and whether the
/// processor flushes subnormal numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Policy {
    breaks: u32,
    detects: u32,
    pub flushes: bool,
}

impl Policy {
    pub fn of(directives: &ControlDirectives) -> Policy {
        Policy { breaks: directives.break_exceptions, detects: directives.detect_exceptions, flushes: false }
    }

    pub fn is_enabled(self) -> bool {
        self.breaks | self.detects != 0
    }

    pub fn flushing(self, flushes: bool) -> Policy {
        Policy { flushes, ..self }
    }

    pub fn directives(self) -> ControlDirectives {
        ControlDirectives { break_exceptions: self.breaks, detect_exceptions: self.detects, ..Default::default() }
    }
}

impl Body<'_, '_> {
    /// `getdetectexcept`, `setdetectexcept` and `cleardetectexcept`
    pub fn exception_flags(&mut self, inst: &Instruction) -> Result<()> {
        let [operand] = inst.operands()?;
        let [all, none] = [ALL, 0].map(|bits| self.b.constant(Type::I32, bits.into()));
        if inst.name == "getdetectexcept" {
            let flags = self.b.push(Kind::Detected, Type::I32, &[all, none]);
            return self.write(operand, inst.ty, flags);
        }
        let named = self.read(operand, DataType::U32)?;
        let others = self.b.not(named);
        let named = self.b.op(Op::And, [named, all]);
        self.b.push(Kind::Detected, Type::I32, &[others, if inst.name == "setdetectexcept" { named } else { none }]);
        Ok(())
    }

    pub fn trap(&mut self, inst: &Instruction) -> Result<()> {
        let [operand] = inst.operands()?;
        self.read(operand, DataType::U32).map(|value| self.b.report(Request::DebugTrap, value, 0))
    }

    /// Deals with what the last instruction raised.
    pub fn apply_policy(&mut self) {
        let b = &mut self.b;
        let Some(raised) = self.raised.drain(..).reduce(|all, more| b.op(Op::Or, [all, more])) else { return };
        let [detected, broken] =
            [self.policy.detects, self.policy.breaks].map(|bits| b.imm(Op::And, raised, bits.into()));
        let all = b.constant(Type::I32, ALL.into());
        b.push(Kind::Detected, Type::I32, &[all, detected]);
        let is_quiet = b.imm(Op::Eq, broken, 0);
        let breaks = b.not(is_quiet);
        b.fault_if(breaks, Request::Break, broken);
    }

    fn raise(&mut self, exceptions: impl FnOnce(&mut Builder) -> Value) {
        if self.policy.is_enabled() {
            self.raised.push(exceptions(&mut self.b));
        }
    }

    pub fn raise_if(&mut self, exceptions: u32, condition: impl FnOnce(&mut Builder) -> Value) {
        self.raise(|b| {
            let condition = condition(b);
            let none = b.constant(Type::I32, 0);
            b.select_constant(condition, exceptions.into(), none)
        });
    }

    /// Raises those of `possible` that an operation with a result of type `ty` does.
    pub fn raise_as(&mut self, possible: u32, op: Op, ty: Type, args: &[Value], rounding: Rounding) {
        self.raise(|b| {
            let raised = b.push(Kind::Raised(op, rounding, ty), Type::I32, args);
            b.imm(Op::And, raised, possible.into())
        });
    }

    /// A signalling NaN among an instruction's sources is invalid, and for some instructions so is a quiet one.
    pub fn raise_on_nans(&mut self, sources: &[Value], even_quiet: bool) {
        for &source in sources {
            let ty = self.b.ty(source);
            let quiet_bit = match ty {
                Type::F32 => 1 << 22,
                Type::F64 => 1 << 51,
                _ => continue,
            };
            self.raise_if(INVALID, |b| {
                let is_number = b.op(Op::FEq, [source, source]);
                let bits = b.bits(source);
                let excuse = b.imm(Op::And, bits, if even_quiet { 0 } else { quiet_bit });
                let conditions = [b.not(is_number), b.imm(Op::Eq, excuse, 0)];
                b.op(Op::And, conditions)
            });
        }
    }

    /// `ftz` has made `flushed` of a result.
    pub fn raise_on_flushing(&mut self, result: Value, flushed: Value) {
        self.raise_if(UNDERFLOW, |b| b.differ(result, flushed));
    }

    /// Raises what rounding a float to an `f16` does.
    pub fn raise_on_narrowing(&mut self, float: Value, rounding: Rounding, ftz: bool) {
        let ty = self.b.ty(float);
        // Scaling shows how the float would round if the exponent had no bounds.
        let is_below = |b: &mut Builder, scale, limit| {
            let scale = b.float(ty, scale);
            let scaled = b.op(Op::FMul, [float, scale]);
            let half = b.round_to_half(scaled, rounding);
            let magnitude = b.imm(Op::And, half, HALF_SIGN - 1);
            b.imm(Op::SLt, magnitude, limit)
        };
        self.raise(|b| {
            const HALF_32768: u64 = 0x7800;
            let half = b.round_to_half(float, rounding);
            let back = b.widen_half(half);
            let back = if ty == Type::F32 { back } else { b.convert(Op::FConvert, ty, back) };
            let is_inexact = b.differ(back, float);
            let zero = b.float(ty, 0.0);
            let loses = if ftz { b.differ(zero, float) } else { is_inexact };
            let is_tiny = is_below(b, 2.0, 2 * HALF_MIN_NORMAL);
            let fits = is_below(b, 0.5, HALF_32768);
            let is_huge = b.not(fits);
            let cases = [
                (is_inexact, INEXACT),
                (b.op(Op::And, [is_huge, is_inexact]), OVERFLOW),
                (b.op(Op::And, [is_tiny, loses]), UNDERFLOW),
            ];
            cases.into_iter().fold(b.constant(Type::I32, 0), |all, (condition, exception)| {
                let more = b.imm(Op::Or, all, exception.into());
                b.select(condition, more, all)
            })
        });
    }

    /// Raises what converting `x` to an integer does, given the integral value `whole` that it rounds to.
    pub fn raise_on_truncating(&mut self, x: Value, whole: Value, to: DataType, saturates: bool, signals: bool) {
        let limit = 2f64.powi((to.bits - u32::from(to.is_signed())) as i32);
        self.raise(|b| {
            let whole = b.op(Op::FTrunc, [whole]);
            let [low, high] = [if to.is_signed() { -limit } else { 0.0 }, limit].map(|bound| b.float(b.ty(x), bound));
            let bounds = [b.op(Op::FLe, [low, whole]), b.op(Op::FLt, [whole, high])];
            let fits = b.op(Op::And, bounds);
            let is_inexact = b.differ(whole, x);
            let [none, inexact, invalid] = [0, INEXACT, INVALID].map(|bits| b.constant(Type::I32, bits.into()));
            let if_it_fits = b.select(is_inexact, if signals { inexact } else { none }, none);
            b.select(fits, if_it_fits, if saturates { none } else { invalid })
        });
    }
}
