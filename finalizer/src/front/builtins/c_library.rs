//! The functions that clang calls by a plain name: its own helpers, and the C library's for a `__builtin_` form.

use super::{Argument, Call, Outcome, Refusal, atomics, float, images, pointers, transfer};
use crate::front::common::{Body, CountedLoop, Parts, Scalar, clamp_to, one};
use crate::ir::{Op, Type, Value};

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
        ("memcmp" | "bcmp", [x, y, size]) => compare_bytes(body, [x, y], size.integer()?).map(one),
        (name, _) if let Some(name) = name.strip_prefix("__opencl_").or(name.strip_prefix("__")) => {
            atomic(body, &Call { name, ..*call })
        }
        // The forms for `float` and for `long double` end in a letter, but so do some names.
        (name, _) => match mathematical(body, call) {
            Err(Refusal::NoMatch) => {
                let name = name.strip_suffix(['f', 'l']).ok_or(Refusal::NoMatch)?;
                mathematical(body, &Call { name, ..*call })
            }
            outcome => outcome,
        },
    }
}

/// Older versions of clang leave their `__atomic` built-ins to a library, with names such as `__atomic_fetch_umax_4`.
fn atomic(body: &mut Body, call: &Call) -> Outcome {
    let Some((name, "1" | "2" | "4" | "8")) = call.name.rsplit_once('_') else { return Err(Refusal::NoMatch) };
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
            Ok(one(float::scale(&mut body.b, x, exponent)))
        }
        ("lrint" | "llrint" | "lround" | "llround", []) => {
            let whole = float::apply(body, call.name.trim_start_matches('l'), &[x]).ok_or(Refusal::NoMatch)?;
            let integer = body.b.saturate_to_int(whole, 64, true);
            // A `long long` has two limbs.
            let sign = body.b.imm(Op::SShr, integer, 63);
            Ok([integer, sign].into_iter().take(call.result()?.length as usize).collect())
        }
        ("sincos", [sine, cosine]) => {
            let results = float::apply_for_two(&mut body.b, "sincos", &[x]).ok_or(Refusal::NoMatch)?;
            for (pointer, result) in [sine, cosine].into_iter().zip(results) {
                body.store(pointer.pointer_to(first.scalar)?, &first.scalar.row(1), &[result])?;
            }
            Ok(Parts::new())
        }
        _ => Err(Refusal::NoMatch),
    }
}

/// The difference of the first two bytes that differ, or 0.
fn compare_bytes(body: &mut Body, runs: [&Argument; 2], size: Value) -> Outcome<Value> {
    const BYTE: Scalar = Scalar::Int(8);
    let starts = [runs[0].pointer_to(BYTE)?, runs[1].pointer_to(BYTE)?];
    let result = body.b.f.vars.push(Type::I32);
    let zero = body.b.constant(Type::I32, 0);
    body.b.set(result, zero);

    let each = CountedLoop::up_to(&mut body.b, size);
    let places = starts.map(|start| body.advance(start, each.index, 1));
    let bytes = places.map(|place| body.load(place, &BYTE.row(1))[0]);
    let b = &mut body.b;
    let difference = b.op(Op::Sub, bytes);
    let so_far = b.get(result);
    let is_open = b.imm(Op::Eq, so_far, 0);
    let next = b.select(is_open, difference, so_far);
    b.set(result, next);
    each.close(b);
    Ok(b.get(result))
}
