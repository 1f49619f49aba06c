//! The dot products of `cl_khr_integer_dot_product`.

use super::{Argument, Call, Outcome, Refusal};
use crate::front::common::{Body, Parts, Scalar, one, repack_evenly};
use crate::ir::{Builder, Op, Value};

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let name = call.name.strip_prefix("dot").ok_or(Refusal::NoMatch)?;
    let (Some(Scalar::Int(bits)), [x, y, rest @ ..]) = (call.result.map(|row| row.scalar), call.arguments) else {
        return Err(Refusal::NoMatch);
    };
    let b = &mut body.b;
    let [x, y] = match name.split_once("_4x8packed_").map(|(_, signs)| signs.as_bytes()) {
        Some(&[first, second, ..]) => [unpack(b, x, first == b's')?, unpack(b, y, second == b's')?],
        _ => [x.clone(), y.clone()],
    };
    let mut sum = b.constant(Scalar::Int(bits).ty(), 0);
    for (x, y) in extended(b, &x, bits)?.into_iter().zip(extended(b, &y, bits)?) {
        sum = b.multiply_add(x, y, sum);
    }
    if let [accumulator] = rest {
        let is_signed = x.is_signed || y.is_signed;
        let terms = [sum, accumulator.integer()?].map(|term| b.extend_low(term, bits, is_signed));
        sum = b.saturating(Op::Add, terms, bits, is_signed);
    }
    Ok(one(b.extend_low(sum, bits, false)))
}

fn unpack(b: &mut Builder, word: &Argument, is_signed: bool) -> Outcome<Argument> {
    let word = word.word(b)?;
    let bytes = repack_evenly(b, &[word], 32, 8);
    Ok(Argument { is_signed, ..Argument::new(bytes, Scalar::Int(8)) })
}

/// A vector's elements in the type that holds so many bits.
fn extended(b: &mut Builder, vector: &Argument, bits: u32) -> Outcome {
    let Scalar::Int(own_bits) = vector.scalar else { return Err(Refusal::NoMatch) };
    let extend = |&part: &Value| {
        let element = b.extend_low(part, own_bits, vector.is_signed);
        b.resize(Scalar::Int(bits).ty(), element, vector.is_signed)
    };
    Ok(Parts::from_iter(vector.parts.iter().map(extend)))
}
