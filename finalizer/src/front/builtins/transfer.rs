//! The built-in functions that move data: `vload`, `vstore`, `prefetch` and `printf`.

use super::conversions::split_rounding;
use super::{Argument, Call, Outcome, Refusal};
use crate::front::common::{Body, Parts, Pointer, Row, Scalar, convert_float, one, to_stored};
use crate::ir::{Kind, Rounding, Segment, Type, Value};
use gangway_code_object::abi::Request;

const HALF: Scalar = Scalar::Float(16);

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let (name, rounding) = split_rounding(call.name);
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_padded = matches!(name, "vloada_half" | "vstorea_half");
    match (name, call.arguments) {
        ("vload", [index, start]) => {
            let row = call.result()?;
            let from = vector_at(body, [index, start], row, false)?;
            Ok(body.load(from, &row.scalar.row(row.length)))
        }
        ("vload_half" | "vloada_half", [index, start]) => {
            let Row { scalar, length } = call.result()?;
            let from = vector_at(body, [index, start], Row { scalar: HALF, length }, is_padded)?;
            let halves = body.load(from, &HALF.row(length));
            Ok(convert_all(body, &halves, scalar, None))
        }
        ("vstore", [data, index, start]) => store(body, [index, start], data.scalar, &data.parts, false),
        ("vstore_half" | "vstorea_half", [data @ Argument { scalar: Scalar::Float(_), .. }, index, start]) => {
            let halves = convert_all(body, &data.parts, HALF, rounding);
            store(body, [index, start], HALF, &halves, is_padded)
        }
        ("prefetch", [_, _]) => Ok(Parts::new()),
        ("printf", [format, arguments @ ..]) => print(body, format, arguments),
        _ => Err(Refusal::NoMatch),
    }
}

fn convert_all(body: &mut Body, floats: &[Value], to: Scalar, rounding: Option<Rounding>) -> Parts {
    floats.iter().map(|&float| convert_float(&mut body.b, float, to.bits(), rounding)).collect()
}

/// Where vector number `index` is. If it is padded, one of three takes the room of four.
fn vector_at(body: &mut Body, [index, start]: [&Argument; 2], row: Row, is_padded: bool) -> Outcome<Pointer> {
    let size = if is_padded { row.size() } else { row.scalar.bytes() * row.length };
    let index = body.b.resize(Type::I64, index.integer()?, false);
    Ok(body.advance(start.pointer_to(row.scalar)?, index, size))
}

fn store(body: &mut Body, place: [&Argument; 2], scalar: Scalar, parts: &[Value], is_padded: bool) -> Outcome {
    let length = parts.len() as u64;
    let to = vector_at(body, place, Row { scalar, length }, is_padded)?;
    body.store(to, &scalar.row(length), parts)?;
    Ok(Parts::new())
}

/// See [`Request::Print`].
fn print(body: &mut Body, format: &Argument, arguments: &[Argument]) -> Outcome {
    let format = body.flat(format.pointer_to(Scalar::Int(8))?);
    let mut words = Vec::new();
    for argument in arguments {
        words.extend(argument.parts.iter().map(|&part| printed_word(body, part, argument.scalar)));
    }
    let count = words.len() as u64;
    let list = body.allocate(8 * count, 8)?;
    body.write(list, &Scalar::Int(64).row(count), &words);
    let b = &mut body.b;
    let operands = [format, b.flat_address(Segment::Private, list.address), b.constant(Type::I64, count)];
    let status = b.push(Kind::Request(Request::Print), Type::I64, &operands);
    Ok(one(b.resize(Type::I32, status, false)))
}

fn printed_word(body: &mut Body, value: Value, scalar: Scalar) -> Value {
    let bits = match scalar {
        Scalar::Pointer(segment) => body.flat(Pointer { segment, address: value, alignment: 1 }),
        Scalar::Float(_) => {
            let wide = convert_float(&mut body.b, value, 64, None);
            body.b.bits(wide)
        }
        Scalar::Bool | Scalar::Int(_) => to_stored(&mut body.b, value, scalar),
    };
    body.b.resize(Type::I64, bits, false)
}
