//! The mathematical library: what each [`Math`] instruction is made of.

mod format;
mod geometric;

use crate::ir::{Builder, Function, Kind, Math, Op, Rewrite, Type, Value};
use gangway_code_object::abi::Library;

/// Replaces each [`Kind::Math`].
pub fn expand(f: &mut Function) {
    f.rewrite(|b, value| {
        let inst = b.f[value].clone();
        let Kind::Math(function) = inst.kind else { return Rewrite::Keep };
        Rewrite::Replace(call(b, function, &inst.args))
    });
}

fn call(b: &mut Builder, function: Math, args: &[Value]) -> Value {
    let widen = |&arg: &Value| match b.ty(arg) {
        Type::F32 => b.convert(Op::FConvert, Type::F64, arg),
        Type::I32 => b.convert(Op::SToF, Type::F64, arg),
        _ => arg,
    };
    let wide = Vec::from_iter(args.iter().map(widen));
    let always = b.constant(Type::Bool, 1);
    let result = b.push(Kind::Library(library(function)), Type::F64, &[always, wide[0], wide[0], wide[wide.len() - 1]]);
    match function.result(b.ty(args[0])) {
        Type::F32 => b.convert(Op::FConvert, Type::F32, result),
        Type::I32 => b.convert(Op::FToS, Type::I32, result),
        _ => result,
    }
}

fn library(function: Math) -> Library {
    match function {
        Math::Acos => Library::Acos,
        Math::Acosh => Library::Acosh,
        Math::Acospi => Library::Acospi,
        Math::Asin => Library::Asin,
        Math::Asinh => Library::Asinh,
        Math::Asinpi => Library::Asinpi,
        Math::Atan => Library::Atan,
        Math::Atan2 => Library::Atan2,
        Math::Atanh => Library::Atanh,
        Math::Atanpi => Library::Atanpi,
        Math::Atan2pi => Library::Atan2pi,
        Math::Cbrt => Library::Cbrt,
        Math::Cos => Library::Cos,
        Math::Cosh => Library::Cosh,
        Math::Cospi => Library::Cospi,
        Math::Erf => Library::Erf,
        Math::Erfc => Library::Erfc,
        Math::Exp => Library::Exp,
        Math::Exp2 => Library::Exp2,
        Math::Exp10 => Library::Exp10,
        Math::Expm1 => Library::Expm1,
        Math::Fmod => Library::Fmod,
        Math::Lgamma => Library::Lgamma,
        Math::Log => Library::Log,
        Math::Log2 => Library::Log2,
        Math::Log10 => Library::Log10,
        Math::Log1p => Library::Log1p,
        Math::Pow => Library::Pow,
        Math::Powr => Library::Powr,
        Math::Quotient => Library::Quotient,
        Math::Remainder => Library::Remainder,
        Math::Rootn => Library::Rootn,
        Math::Sin => Library::Sin,
        Math::Sinh => Library::Sinh,
        Math::Sinpi => Library::Sinpi,
        Math::Tan => Library::Tan,
        Math::Tanh => Library::Tanh,
        Math::Tanpi => Library::Tanpi,
        Math::Tgamma => Library::Tgamma,
        Math::Hypot => Library::Hypot,
        Math::Logb => Library::Logb,
        Math::Significand => Library::Significand,
        Math::Ilogb => Library::Ilogb,
        Math::Exponent => Library::Exponent,
        Math::LgammaSign => Library::LgammaSign,
        Math::Pown => Library::Pow,
        Math::RoughPowr => Library::Powr,
    }
}
