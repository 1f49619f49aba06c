//! The intrinsics of floats. Most are built-in functions of OpenCL C, some under other names.

use super::unknown;
use crate::Result;
use crate::front::builtins::float;
use crate::front::common::{Body, FloatComparison, Parts, clamp_to, classify_float, compare_floats, one};
use crate::front::llvm::lower::arithmetic::{floats, rounded};
use crate::front::llvm::lower::convert::convert;
use crate::front::llvm::lower::values::Operand;
use crate::front::llvm::types::{Element, Type};
use crate::ir::{self, Builder, Op, Value};

pub fn lower(body: &mut Body, name: &str, operands: &[Operand], result: &Type) -> Result<Parts> {
    let element = operands[0].element()?;
    let b = &mut body.b;
    match (name, operands) {
        ("fptosi.sat" | "fptoui.sat", [x]) if result.elements()?.0.bits() <= 64 => {
            convert(b, x, result.elements()?.0, name == "fptosi.sat")
        }
        ("convert.to.fp16", [x]) => convert(b, x, Element::Float(16), false),
        ("lrint" | "llrint" | "lround" | "llround", [x]) => {
            let parts = lower(body, name.trim_start_matches('l'), operands, &x.ty)?;
            convert(&mut body.b, &Operand { ty: x.ty.clone(), parts }, result.elements()?.0, true)
        }
        ("is.fpclass", [x, classes]) => {
            let classes = classes.index(b, ir::Type::I32, false)?;
            let Some(classes) = b.f.as_const(classes) else { return unknown() };
            let classify = |&part| {
                let float = if element.bits() == 16 { of_same_class(b, part) } else { part };
                classify_float(b, float, classes)
            };
            Ok(x.parts.iter().map(classify).collect())
        }
        _ => {
            let arguments = operands.iter().map(|operand| argument(b, operand)).collect::<Result<Vec<_>>>()?;
            let results = match name.strip_prefix("vector.reduce.") {
                Some(name) => reduce(body, name, &arguments.concat()).map(one),
                None => elementwise(body, name, &arguments),
            };
            Ok(rounded(&mut body.b, results.map_or_else(unknown, Ok)?, element))
        }
    }
}

/// A `float` that is in the class of a half. A conversion would make a subnormal number a normal one.
fn of_same_class(b: &mut Builder, half: Value) -> Value {
    const HALF_INFINITY: u64 = 0x7c00;
    let magnitude = b.extend_low(half, 15, false);
    let is_finite = b.imm(Op::ULt, magnitude, HALF_INFINITY);
    let finite = b.imm(Op::Shl, magnitude, 13);
    let not_finite = b.imm(Op::Or, finite, f32::INFINITY.to_bits().into());
    let unsigned = b.select(is_finite, finite, not_finite);
    let sign = b.op(Op::Xor, [half, magnitude]);
    let sign = b.imm(Op::Shl, sign, 16);
    let bits = b.op(Op::Or, [sign, unsigned]);
    b.bitcast(ir::Type::F32, bits)
}

/// An integer among the arguments is an exponent.
fn argument(b: &mut Builder, operand: &Operand) -> Result<Parts> {
    if let Element::Float(_) = operand.element()? {
        return floats(b, operand);
    }
    let mut exponents = Parts::new();
    for integer in operand.integers(b)? {
        let wide = integer.to_value(b, if integer.bits > 32 { ir::Type::I64 } else { ir::Type::I32 }, true);
        let fitted = if integer.bits > 32 { clamp_to(b, wide, true, 32, true) } else { wide };
        exponents.push(b.resize(ir::Type::I32, fitted, true));
    }
    Ok(exponents)
}

/// In order. A sum and a product have a scalar to start from, before the vector.
fn reduce(body: &mut Body, name: &str, values: &[Value]) -> Option<Value> {
    let step = |so_far, &next| match name {
        "fadd" => Some(body.b.op(Op::FAdd, [so_far, next])),
        "fmul" => Some(body.b.op(Op::FMul, [so_far, next])),
        "fmin" | "fmax" => apply(body, name, &[so_far, next]),
        _ => apply(body, name.strip_prefix('f')?, &[so_far, next]),
    };
    values[1..].iter().try_fold(values[0], step)
}

/// With two results, all the first ones come before the second ones.
fn elementwise(body: &mut Body, name: &str, arguments: &[Parts]) -> Option<Parts> {
    let mut firsts = Parts::new();
    let mut seconds = Parts::new();
    for index in 0..arguments[0].len() {
        let values: Parts = arguments.iter().map(|argument| argument[index % argument.len()]).collect();
        if let Some([first, second]) = float::apply_for_two(&mut body.b, name, &values) {
            firsts.push(first);
            seconds.push(second);
        } else {
            firsts.push(apply(body, name, &values)?);
        }
    }
    firsts.extend(seconds);
    Some(firsts)
}

fn apply(body: &mut Body, name: &str, values: &[Value]) -> Option<Value> {
    let b = &mut body.b;
    let own_name = match (name, values) {
        ("minimumnum", &[x, y]) => return Some(b.op(Op::FMin, [x, y])),
        ("maximumnum", &[x, y]) => return Some(b.op(Op::FMax, [x, y])),
        ("minimum", &[x, y]) => return Some(keeping_nan(b, Op::FMin, [x, y])),
        ("maximum", &[x, y]) => return Some(keeping_nan(b, Op::FMax, [x, y])),
        ("canonicalize", &[x]) => return Some(b.with(Op::FMul, x, 1.0)),
        ("fmuladd", _) => "mad",
        ("minnum", _) => "fmin",
        ("maxnum", _) => "fmax",
        ("nearbyint" | "roundeven", _) => "rint",
        ("powi", _) => "pown",
        _ => name,
    };
    float::apply(body, own_name, values)
}

fn keeping_nan(b: &mut Builder, op: Op, operands: [Value; 2]) -> Value {
    let are_numbers = compare_floats(b, FloatComparison::Ordered, false, operands);
    let of_numbers = b.op(op, operands);
    // A sum has a NaN of either term.
    let nan = b.op(Op::FAdd, operands);
    b.select(are_numbers, of_numbers, nan)
}
