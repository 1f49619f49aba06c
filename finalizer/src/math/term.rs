//! Arithmetic notation over the [`Builder`], so that a formula reads as one. Operations on constants are folded.

use super::constant;
use super::format::{Coefficients, Format};
use crate::ir::{Builder, Kind, Op, Type, Value};
use crate::target::Machine;
use gangway_code_object::abi::Library;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::ops;

/// A polynomial with more terms than this is two chains of operations, which halves its latency.
const MAX_CHAIN: usize = 11;

/// Where terms are built.
pub struct Code<'c> {
    builder: RefCell<Builder<'c>>,
    machine: &'static Machine,
}

impl<'c> Code<'c> {
    pub fn new(b: &'c mut Builder, machine: &'static Machine) -> Code<'c> {
        Code { builder: RefCell::new(Builder { f: b.f, block: b.block, location: b.location }), machine }
    }

    /// An argument, as a constant if it is [known](constant::known).
    pub fn argument(&'c self, value: Value) -> Term<'c> {
        let term = Term { code: self, value };
        let bits = constant::known(self.builder.borrow().f, value);
        bits.map_or(term, |bits| term.build(|b| b.constant(b.ty(value), bits)))
    }
}

/// A float, an integer or a condition. The operators of arithmetic take the operation that suits its type.
#[derive(Clone, Copy)]
pub struct Term<'c> {
    code: &'c Code<'c>,
    pub value: Value,
}

/// A term, or a constant that takes the type of another.
pub trait Operand<'c>: Copy {
    fn like(self, other: Term<'c>) -> Term<'c>;
}

impl<'c> Operand<'c> for Term<'c> {
    fn like(self, _: Term<'c>) -> Term<'c> {
        self
    }
}

impl<'c> Operand<'c> for f64 {
    fn like(self, other: Term<'c>) -> Term<'c> {
        other.build(|b| b.float(b.ty(other.value), self))
    }
}

impl<'c> Operand<'c> for u64 {
    fn like(self, other: Term<'c>) -> Term<'c> {
        other.build(|b| b.constant(b.ty(other.value), self))
    }
}

impl<'c> Term<'c> {
    pub fn build(self, build: impl FnOnce(&mut Builder) -> Value) -> Term<'c> {
        Term { value: build(&mut self.code.builder.borrow_mut()), ..self }
    }

    pub fn ty(self) -> Type {
        self.code.builder.borrow().ty(self.value)
    }

    pub fn format(self) -> Format {
        Format::of(self.ty())
    }

    fn constant_bits(self) -> Option<u64> {
        self.code.builder.borrow().f.as_const(self.value)
    }

    pub fn constant(self) -> Option<f64> {
        self.constant_bits().map(|bits| constant::number(self.ty(), bits))
    }

    /// Whether operations on this term should be those that only some machines have. Those on a constant would not fold.
    pub fn runs_on(self, has_them: fn(&Machine) -> bool) -> bool {
        has_them(self.code.machine) && self.constant_bits().is_none()
    }

    fn typed(self, op: Op, ty: Type, others: &[Term]) -> Term<'c> {
        let operands = || std::iter::once(self.value).chain(others.iter().map(|other| other.value));
        self.build(|b| {
            let bits: Option<SmallVec<[u64; 4]>> = operands().map(|value| b.f.as_const(value)).collect();
            match bits.and_then(|bits| constant::evaluate(op, b.ty(self.value), ty, &bits)) {
                Some(bits) => b.constant(ty, bits),
                None => b.typed(op, ty, &SmallVec::<[Value; 4]>::from_iter(operands())),
            }
        })
    }

    pub fn unary(self, op: Op) -> Term<'c> {
        self.typed(op, self.ty(), &[])
    }

    pub fn binary(self, op: Op, other: impl Operand<'c>) -> Term<'c> {
        self.typed(op, op.result(&[self.ty()]), &[other.like(self)])
    }

    pub fn convert(self, op: Op, ty: Type) -> Term<'c> {
        self.typed(op, ty, &[])
    }

    pub fn bits(self) -> Term<'c> {
        self.build(|b| b.bits(self.value))
    }

    /// The float with these bits.
    pub fn float(self) -> Term<'c> {
        self.build(|b| b.bitcast(b.ty(self.value).as_float(), self.value))
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Operand<'c>, addend: impl Operand<'c>) -> Term<'c> {
        self.typed(Op::Fma, self.ty(), &[factor.like(self), addend.like(self)])
    }

    pub fn abs(self) -> Term<'c> {
        self.unary(Op::FAbs)
    }

    pub fn sqrt(self) -> Term<'c> {
        self.unary(Op::Sqrt)
    }

    pub fn rint(self) -> Term<'c> {
        self.unary(Op::Rint)
    }

    /// NaN stays NaN.
    pub fn at_most(self, limit: f64) -> Term<'c> {
        limit.like(self).binary(Op::Lesser, self)
    }

    /// NaN stays NaN.
    pub fn at_least(self, limit: f64) -> Term<'c> {
        limit.like(self).binary(Op::Greater, self)
    }

    /// Negated where the sign bit of `other`, a float or an integer, is set.
    pub fn times_sign_of(self, other: Term<'c>) -> Term<'c> {
        (self.bits() ^ (other.bits() & self.ty().sign_bit())).float()
    }

    pub fn less(self, other: impl Operand<'c>) -> Term<'c> {
        self.binary(Op::FLt, other)
    }

    pub fn greater(self, other: impl Operand<'c>) -> Term<'c> {
        other.like(self).less(self)
    }

    pub fn equals(self, other: impl Operand<'c>) -> Term<'c> {
        self.binary(Op::FEq, other)
    }

    /// Also for -0.
    pub fn has_sign_bit(self) -> Term<'c> {
        self.bits().binary(Op::SLt, 0)
    }

    /// `replacement` where the condition holds, and this term elsewhere.
    pub fn unless(self, condition: Term<'c>, replacement: impl Operand<'c>) -> Term<'c> {
        let replacement = replacement.like(self);
        let fused = (self.ty() == Type::F64 && condition.runs_on(|machine| machine.fuses_wide_selects))
            .then(|| condition.select_by_comparison(replacement, self));
        fused.flatten().unwrap_or_else(|| condition.typed(Op::Select, self.ty(), &[replacement, self]))
    }

    /// A choice as one operation with this condition, if that compares 64-bit values.
    fn select_by_comparison(self, yes: Term<'c>, no: Term<'c>) -> Option<Term<'c>> {
        let inst = self.code.builder.borrow().f[self.value].clone();
        let &[left, right] = inst.args.as_slice() else { return None };
        let [left, right] = [left, right].map(|value| Term { value, ..self });
        match (inst.kind, left.ty()) {
            (Kind::Op(Op::FLt), Type::F64) => Some(left.typed(Op::SelectIfLess, Type::F64, &[right, yes, no])),
            (Kind::Op(Op::FEq), Type::F64) => Some(left.typed(Op::SelectIfEqual, Type::F64, &[right, yes, no])),
            (Kind::Op(Op::SLt), Type::I64) if right.constant_bits() == Some(0) => {
                Some(left.float().typed(Op::SelectIfNegative, Type::F64, &[yes, no]))
            }
            _ => None,
        }
    }

    /// The agent's function of `x` and `y` in the lanes that need it, and this term in the others.
    pub fn or_library(self, is_needed: Term<'c>, function: Library, x: Term<'c>, y: Term<'c>) -> Term<'c> {
        if is_needed.constant_bits() == Some(0) {
            return self;
        }
        let args = [is_needed, self, x, y].map(|term| term.value);
        self.build(|b| b.push(Kind::Library(function), b.ty(self.value), &args))
    }

    /// The agent's function of this term and `y`, in every lane.
    pub fn library(self, function: Library, y: Term<'c>) -> Term<'c> {
        self.or_library(self.build(|b| b.constant(Type::Bool, 1)), function, self, y)
    }

    pub fn polynomial(self, coefficients: &Coefficients) -> Term<'c> {
        let all = if self.format().is_double() { coefficients.double } else { coefficients.float };
        if all.len() <= MAX_CHAIN {
            return self.horner(all.iter());
        }
        // The two lowest terms decide the rounding error, which is least in one chain.
        let square = self * self;
        let even = square.horner(all[2..].iter().step_by(2));
        let odd = square.horner(all[3..].iter().step_by(2));
        odd.fma(self, even).fma(self, all[1]).fma(self, all[0])
    }

    fn horner<'a>(self, coefficients: impl DoubleEndedIterator<Item = &'a f64>) -> Term<'c> {
        let terms = coefficients.rev().map(|coefficient| coefficient.like(self));
        terms.reduce(|sum, next| sum.fma(self, next)).unwrap_or_else(|| 0.0.like(self))
    }
}

macro_rules! operators {
    ($($name:ident, $method:ident: $on_floats:ident, $on_others:ident;)*) => {$(
        impl<'c, Right: Operand<'c>> ops::$name<Right> for Term<'c> {
            type Output = Term<'c>;

            fn $method(self, right: Right) -> Term<'c> {
                self.binary(if self.ty().is_float() { Op::$on_floats } else { Op::$on_others }, right)
            }
        }
    )*};
}

operators! {
    Add, add: FAdd, Add;
    Sub, sub: FSub, Sub;
    Mul, mul: FMul, Mul;
    Div, div: FDiv, UDiv;
    BitAnd, bitand: And, And;
    BitOr, bitor: Or, Or;
    BitXor, bitxor: Xor, Xor;
    Shl, shl: Shl, Shl;
    Shr, shr: UShr, UShr;
}

impl<'c> ops::Sub<Term<'c>> for f64 {
    type Output = Term<'c>;

    fn sub(self, right: Term<'c>) -> Term<'c> {
        self.like(right) - right
    }
}

impl<'c> ops::Div<Term<'c>> for f64 {
    type Output = Term<'c>;

    fn div(self, right: Term<'c>) -> Term<'c> {
        self.like(right) / right
    }
}

impl<'c> ops::Neg for Term<'c> {
    type Output = Term<'c>;

    fn neg(self) -> Term<'c> {
        self.unary(Op::FNeg)
    }
}

impl<'c> ops::Not for Term<'c> {
    type Output = Term<'c>;

    fn not(self) -> Term<'c> {
        self.unary(Op::Not)
    }
}
