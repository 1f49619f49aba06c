//! Sines, cosines and tangents.
//!
//! All take out whole quarter turns in the same way, and evaluate both the sine and the cosine of what is left. So the
//! functions of one angle share nearly all their operations.

use super::coefficients::{COS, SIN};
use super::format::PI;
use super::term::Term;
use gangway_code_object::abi::Library;
use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

/// A quarter turn as a sum. Each part is rounded down, so that a zero keeps its sign when none of them is subtracted.
const FLOAT_QUARTER: [f64; 3] = [1.570796251296997, 7.549789415861596e-08, 5.390302529957765e-15];
const DOUBLE_QUARTER: [f64; 3] = [FRAC_PI_2, 6.123233995736765e-17, 1.0828566739219139e-32];

/// Up to these, three parts leave enough digits of the angles that are closest to a multiple.
const FLOAT_LIMIT: f64 = (1u64 << 20) as f64;
const DOUBLE_LIMIT: f64 = (1u64 << 40) as f64;

/// An angle as whole quarter turns and a rest.
struct Angle<'c> {
    /// The low bits count the quarters.
    quarters: Term<'c>,
    rest_sine: Term<'c>,
    rest_cosine: Term<'c>,
}

impl<'c> Angle<'c> {
    fn new(shifted_quarters: Term<'c>, rest: Term<'c>) -> Angle<'c> {
        let square = rest * rest;
        Angle {
            quarters: shifted_quarters.bits(),
            rest_sine: square.polynomial(&SIN).fma(square, 1.0) * rest,
            rest_cosine: square.polynomial(&COS).fma(square, 1.0),
        }
    }

    /// Right unless the angle [is huge](is_huge).
    fn of_radians(x: Term<'c>) -> Angle<'c> {
        let format = x.format();
        let shifted = x.fma(FRAC_2_PI, format.shifter());
        let quarters = shifted - format.shifter();
        let parts = if format.is_double() { DOUBLE_QUARTER } else { FLOAT_QUARTER };
        Angle::new(shifted, parts.into_iter().fold(x, |rest, part| quarters.fma(-part, rest)))
    }

    /// Right for any angle, since whole turns and then quarters come out exactly.
    fn of_half_turns(x: Term<'c>) -> Angle<'c> {
        let format = x.format();
        let within_turn = (x * 0.5).rint().fma(-2.0, x);
        let shifted = within_turn.fma(2.0, format.shifter());
        let rest = (shifted - format.shifter()).fma(-0.5, within_turn);
        let [high, low] = PI.split(format.digits);
        Angle::new(shifted, rest.fma(high, rest * low))
    }

    /// One of the count's bits, in the place of a sign.
    fn bit(&self, number: u64) -> Term<'c> {
        self.quarters << (u64::from(self.quarters.ty().bits()) - 1 - number)
    }

    fn sine(&self) -> Term<'c> {
        self.rest_sine.unless(self.bit(0).has_sign_bit(), self.rest_cosine).times_sign_of(self.bit(1))
    }

    fn cosine(&self) -> Term<'c> {
        self.rest_cosine.unless(self.bit(0).has_sign_bit(), self.rest_sine).times_sign_of(self.bit(1) ^ self.bit(0))
    }

    fn tangent(&self) -> Term<'c> {
        let is_odd = self.bit(0).has_sign_bit();
        let quotient =
            self.rest_sine.unless(is_odd, self.rest_cosine) / self.rest_cosine.unless(is_odd, self.rest_sine);
        quotient.times_sign_of(self.bit(0))
    }
}

fn is_huge(x: Term) -> Term {
    x.abs().greater(if x.format().is_double() { DOUBLE_LIMIT } else { FLOAT_LIMIT })
}

pub fn sin(x: Term) -> Term {
    Angle::of_radians(x).sine().or_library(is_huge(x), Library::Sin, x, x)
}

pub fn cos(x: Term) -> Term {
    Angle::of_radians(x).cosine().or_library(is_huge(x), Library::Cos, x, x)
}

pub fn tan(x: Term) -> Term {
    Angle::of_radians(x).tangent().or_library(is_huge(x), Library::Tan, x, x)
}

// In these, adding zero makes a zero positive.

pub fn sinpi(x: Term) -> Term {
    (Angle::of_half_turns(x.abs()).sine() + 0.0).times_sign_of(x)
}

pub fn cospi(x: Term) -> Term {
    Angle::of_half_turns(x.abs()).cosine() + 0.0
}

pub fn tanpi(x: Term) -> Term {
    sinpi(x) / cospi(x)
}
