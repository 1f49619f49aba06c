//! `convert_TYPE`, with its saturation and its rounding.

use super::{Call, Outcome, Refusal, elementwise};
use crate::front::common::{Body, Conversion};
use crate::ir::Rounding;

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let (Some(rest), [source]) = (call.name.strip_prefix("convert_"), call.arguments) else {
        return Err(Refusal::NoMatch);
    };
    let (rest, rounding) = split_rounding(rest);
    let conversion = Conversion {
        from: source.scalar,
        from_signed: source.is_signed,
        to: call.result()?.scalar,
        to_signed: !rest.starts_with('u'),
        saturates: rest.ends_with("_sat"),
        rounding,
    };
    elementwise(call.arguments, |values| Ok(conversion.apply(&mut body.b, values[0])?))
}

/// A name without the suffix for a rounding mode, and that mode.
pub(super) fn split_rounding(name: &str) -> (&str, Option<Rounding>) {
    match name.rsplit_once('_') {
        Some((rest, "rte")) => (rest, Some(Rounding::Nearest)),
        Some((rest, "rtz")) => (rest, Some(Rounding::Zero)),
        Some((rest, "rtp")) => (rest, Some(Rounding::Up)),
        Some((rest, "rtn")) => (rest, Some(Rounding::Down)),
        _ => (name, None),
    }
}
