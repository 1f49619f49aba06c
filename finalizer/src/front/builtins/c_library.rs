//! The functions that clang calls by a plain name: its own helpers, and the C library's for a `__builtin_` form.

use super::{Argument, Call, Outcome, Refusal, atomics, complex, float, images, pointers, strings, transfer};
use crate::front::common::{Body, Parts, Scalar, clamp_to, convert_float, one};
use crate::ir::{Builder, Op, Type, Value};

/// The C library's mathematical functions that OpenCL C has too. Any other name is the program's own.
#[rustfmt::skip]
const SHARED: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos", "cosh", "erf", "erfc",
    "exp", "exp2", "exp10", "expm1", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod", "frexp", "hypot", "ilogb",
    "ldexp", "lgamma", "log", "log10", "log1p", "log2", "logb", "modf", "nextafter", "pow", "remainder", "remquo",
    "rint", "round", "sin", "sinh", "sqrt", "tan", "tanh", "tgamma", "trunc",
];

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    match (call.name, call.arguments) {
        ("printf", _) => transfer::lower(body, call),
        ("__to_global" | "__to_local" | "__to_private", _) => {
            pointers::lower(body, &Call { name: call.name.trim_start_matches('_'), ..*call })
        }
        ("__translate_sampler_initializer", [flags]) => {
            let flags = body.b.f.as_const(flags.integer()?).ok_or(Refusal::NoMatch)?;
            Ok(one(images::sampler_from_flags(&mut body.b, flags as u32)?))
        }
        _ => super::first_match(&[strings::lower, complex::lower, atomic, mathematical, with_precision], body, call),
    }
}

/// The mathematical functions for `float` and for `long double` end in a letter, but so do some names.
fn with_precision(body: &mut Body, call: &Call) -> Outcome {
    let name = call.name.strip_suffix(['f', 'l']).ok_or(Refusal::NoMatch)?;
    mathematical(body, &Call { name, ..*call })
}

/// Older versions of clang leave their `__atomic` built-ins to a library, with names such as `__atomic_fetch_umax_4`.
fn atomic(body: &mut Body, call: &Call) -> Outcome {
    let name = call.name.strip_prefix("__opencl_").or(call.name.strip_prefix("__")).ok_or(Refusal::NoMatch)?;
    let Some((name, "1" | "2" | "4" | "8")) = name.rsplit_once('_') else { return Err(Refusal::NoMatch) };
    let mut arguments = call.arguments.to_vec();
    arguments.iter_mut().for_each(|argument| argument.is_signed = !name.contains("_um"));
    let name = name.replace("_um", "_m").replace("compare_exchange", "compare_exchange_strong");
    atomics::lower(body, &Call { name: &name, arguments: &arguments, result: call.result })
}

fn mathematical(body: &mut Body, call: &Call) -> Outcome {
    let [first @ Argument { scalar: Scalar::Float(32..), .. }, rest @ ..] = call.arguments else {
        return Err(Refusal::NoMatch);
    };
    let x = first.parts[0];
    match (call.name, rest) {
        (name, _) if SHARED.contains(&name) => float::lower(body, call),
        ("nearbyint" | "roundeven", _) => float::lower(body, &Call { name: "rint", ..*call }),
        ("scalbn" | "scalbln", [exponent]) => {
            let fitted = clamp_to(&mut body.b, exponent.integer()?, true, 32, true);
            let exponent = body.b.resize(Type::I32, fitted, true);
            Ok(one(body.b.scale_by_power_of_two(x, exponent)))
        }
        ("lrint" | "llrint" | "lround" | "llround", []) => {
            let whole = float::apply(body, call.name.trim_start_matches('l'), &[x]).ok_or(Refusal::NoMatch)?;
            let integer = body.b.saturate_to_int(whole, 64, true);
            // A `long long` has two limbs.
            let sign = body.b.imm(Op::SShr, integer, 63);
            Ok([integer, sign].into_iter().take(call.result()?.length as usize).collect())
        }
        ("nexttoward", [goal @ Argument { scalar: Scalar::Float(64), .. }]) => {
            let goal = narrow_goal(&mut body.b, x, goal.parts[0]);
            float::apply(body, "nextafter", &[x, goal]).map(one).ok_or(Refusal::NoMatch)
        }
        ("sincos" | "sincospi", [sine, cosine]) => {
            let results = float::apply_for_two(&mut body.b, call.name, &[x]).ok_or(Refusal::NoMatch)?;
            for (pointer, result) in [sine, cosine].into_iter().zip(results) {
                body.store(pointer.pointer_to(first.scalar)?, &first.scalar.row(1), &[result])?;
            }
            Ok(Parts::new())
        }
        _ => Err(Refusal::NoMatch),
    }
}

/// A number of the type of `x` that lies in the same direction from it as a `double` does.
fn narrow_goal(b: &mut Builder, x: Value, goal: Value) -> Value {
    let ty = b.ty(x);
    let wide = convert_float(b, x, 64, None);
    let way = b.op(Op::FSub, [goal, wide]);
    let far = b.with(Op::FMul, way, f64::INFINITY);
    let differ = b.differ(wide, goal);
    let chosen = b.select(differ, far, goal);
    convert_float(b, chosen, ty.bits(), None)
}
