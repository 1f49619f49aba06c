//! The mathematical library: what each [`Math`] instruction is made of.
//!
//! A function is straight code without tables, so it vectorizes like any other, and equal steps of two functions merge.
//! Arguments that are rare and hard go to the agent, lane by lane ([`Term::or_library`]). Each family has a file,
//! written in the notation of `term`.

mod arc;
mod coefficients;
mod constant;
mod exponent;
mod exponential;
mod format;
mod geometric;
mod hyperbolic;
mod logarithm;
mod power;
mod remainder;
mod special;
mod specialize;
mod term;
mod trigonometric;

use crate::ir::{Builder, Math, Op, Type, Value};
use crate::target::Machine;
use gangway_code_object::abi::Library;
use term::{Code, Term};

/// A much cheaper form of a call, if its constant arguments allow one. The last bits of the result may differ.
pub fn specialize(b: &mut Builder, function: Math, args: &[Value], machine: &'static Machine) -> Option<Value> {
    let code = Code::new(b, machine);
    let [x, y] = arguments(&code, args);
    let is_constant = x.constant().is_some() && y.constant().is_some();
    let better = specialize::power(function, x, y).or_else(|| is_constant.then(|| formula(function, x, y)));
    better.map(|term| term.value)
}

/// Builds a call's result, which has the same bits whether or not the arguments are constants.
pub fn expand(b: &mut Builder, function: Math, args: &[Value], machine: &'static Machine) -> Value {
    let code = Code::new(b, machine);
    let [x, y] = arguments(&code, args);
    match library_form(function) {
        // The formulas rest on fused multiply-adds, each of which would be a call there.
        Some(library) if !machine.has_fma => call_library(function, library, x, y).value,
        _ => formula(function, x, y).value,
    }
}

/// A single argument comes twice.
fn arguments<'c>(code: &'c Code<'c>, args: &[Value]) -> [Term<'c>; 2] {
    [args[0], args[args.len() - 1]].map(|arg| code.argument(arg))
}

fn formula<'c>(function: Math, x: Term<'c>, y: Term<'c>) -> Term<'c> {
    match function {
        Math::Acos => arc::acos(x),
        Math::Acosh => hyperbolic::acosh(x),
        Math::Acospi => arc::in_half_turns(arc::acos(x)),
        Math::Asin => arc::asin(x),
        Math::Asinh => hyperbolic::asinh(x),
        Math::Asinpi => arc::in_half_turns(arc::asin(x)),
        Math::Atan => arc::atan(x),
        Math::Atan2 => arc::atan2(x, y),
        Math::Atanh => hyperbolic::atanh(x),
        Math::Atanpi => arc::in_half_turns(arc::atan(x)),
        Math::Atan2pi => arc::in_half_turns(arc::atan2(x, y)),
        Math::Cbrt => power::cbrt(x),
        Math::Cos => trigonometric::cos(x),
        Math::Cosh => hyperbolic::cosh(x),
        Math::Cospi => trigonometric::cospi(x),
        Math::Erf => special::erf(x),
        Math::Erfc => special::erfc(x),
        Math::Exp => exponential::exp(x),
        Math::Exp2 => exponential::exp2(x),
        Math::Exp10 => exponential::exp10(x),
        Math::Expm1 => exponential::expm1(x),
        Math::Exponent => exponent::exponent(x),
        Math::Fmod => remainder::fmod(x, y),
        Math::Hypot => geometric::hypot(x, y),
        Math::Ilogb => exponent::ilogb(x),
        Math::Lgamma => special::lgamma(x),
        Math::LgammaSign => special::lgamma_sign(x),
        Math::Log => logarithm::log(x),
        Math::Log2 => logarithm::log2(x),
        Math::Log10 => logarithm::log10(x),
        Math::Log1p => logarithm::log1p(x),
        Math::Logb => exponent::logb(x),
        Math::Pow => power::pow(x, y),
        Math::Pown => power::pown(x, y),
        Math::Powr => power::powr(x, y),
        Math::Quotient => remainder::quotient(x, y),
        Math::Remainder => remainder::remainder(x, y),
        Math::Rootn => power::rootn(x, y),
        Math::RoughPowr => power::rough_powr(x, y),
        Math::Significand => exponent::significand(x),
        Math::Sin => trigonometric::sin(x),
        Math::Sinh => hyperbolic::sinh(x),
        Math::Sinpi => trigonometric::sinpi(x),
        Math::Tan => trigonometric::tan(x),
        Math::Tanh => hyperbolic::tanh(x),
        Math::Tanpi => trigonometric::tanpi(x),
        Math::Tgamma => special::tgamma(x),
    }
}

/// `None` for a function whose formula needs no fused multiply-add.
fn library_form(function: Math) -> Option<Library> {
    Some(match function {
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
        Math::Pown => Library::Pow,
        Math::RoughPowr => Library::Powr,
        Math::Exponent | Math::Hypot | Math::Ilogb | Math::LgammaSign | Math::Logb | Math::Significand => return None,
    })
}

fn call_library<'c>(function: Math, library: Library, x: Term<'c>, y: Term<'c>) -> Term<'c> {
    if y.ty() == Type::I32 {
        // Only an `F64` holds every integer.
        let as_type = |term: Term<'c>, ty| if term.ty() == ty { term } else { term.convert(Op::FConvert, ty) };
        return as_type(as_type(x, Type::F64).library(library, y.convert(Op::SToF, Type::F64)), x.ty());
    }
    let result = x.library(library, y);
    if function.result(x.ty()) == Type::I32 { result.convert(Op::FToS, Type::I32) } else { result }
}
