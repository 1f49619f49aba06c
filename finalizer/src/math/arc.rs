//! The inverse trigonometric functions.

use super::coefficients::{ASIN, ATAN};
use super::format::PI;
use super::term::Term;
use crate::ir::Op;

/// `half_turns * pi - angle`
fn subtract_from(half_turns: f64, angle: Term) -> Term {
    let [high, low] = PI.split(angle.format().digits);
    half_turns * high - (angle - half_turns * low)
}

/// Dividing makes exact quarters of the angles that are nearest to them, which multiplying would not.
pub fn in_half_turns(angle: Term) -> Term {
    angle / PI.0
}

/// Whether `|x|` is above 1/2. And then half of `acos(|x|)`, or otherwise `asin(|x|)`.
fn lesser_angle(x: Term) -> (Term, Term) {
    let size = x.abs();
    let is_large = size.greater(0.5);
    let square = (size * size).unless(is_large, size.fma(-0.5, 0.5));
    let sine = size.unless(is_large, square.sqrt());
    (is_large, square.polynomial(&ASIN).fma(square * sine, sine))
}

pub fn asin(x: Term) -> Term {
    let (is_large, angle) = lesser_angle(x);
    angle.unless(is_large, subtract_from(0.5, angle + angle)).times_sign_of(x)
}

pub fn acos(x: Term) -> Term {
    let (is_large, angle) = lesser_angle(x);
    let from_axis = angle + angle;
    let of_large = from_axis.unless(x.less(0.0), subtract_from(1.0, from_axis));
    subtract_from(0.5, angle.times_sign_of(x)).unless(is_large, of_large)
}

/// The arc tangent of a ratio of at most 1.
fn shallow_angle(ratio: Term) -> Term {
    let square = ratio * ratio;
    square.polynomial(&ATAN).fma(square * ratio, ratio)
}

pub fn atan(x: Term) -> Term {
    let size = x.abs();
    let angle = shallow_angle(size.at_most(1.0) / size.at_least(1.0));
    angle.unless(size.greater(1.0), subtract_from(0.5, angle)).times_sign_of(x)
}

pub fn atan2<'c>(y: Term<'c>, x: Term<'c>) -> Term<'c> {
    let rise = y.abs();
    let run = x.abs();
    // In this order, a NaN on either side reaches the ratio.
    let lesser = run.binary(Op::Lesser, rise);
    let greater = rise.binary(Op::Greater, run);
    // Two infinities make a diagonal, and two zeros the axis.
    let ratio = (lesser / greater).unless(lesser.equals(greater), 1.0).unless((lesser + greater).equals(0.0), 0.0);
    let angle = shallow_angle(ratio);
    let if_shallow = angle.unless(x.has_sign_bit(), subtract_from(1.0, angle));
    if_shallow.unless(rise.greater(run), subtract_from(0.5, angle.times_sign_of(x))).times_sign_of(y)
}
