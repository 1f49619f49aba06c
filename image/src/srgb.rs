//! sRGB's curve, for values from 0 to 1. Its powers are roots, which square roots guess and Newton's method refines.

use crate::machine::{Binary::*, Machine, Test, Unary};

const OFFSET: f32 = 0.055;
const SLOPE: f32 = 12.92;

pub fn to_linear<M: Machine>(m: &M, value: M::Word) -> M::Word {
    let base = m.with_float(FDiv, m.with_float(FAdd, value, OFFSET), 1.0 + OFFSET);
    let square = m.binary(FMul, base, base);
    let fourth_root = halve_power(m, base, 2);
    let guess = m.binary(FMul, fourth_root, halve_power(m, fourth_root, 1));
    let curve = m.binary(FMul, square, root(m, square, 5, guess));
    let line = m.with_float(FDiv, value, SLOPE);
    m.choose(Test::FloatLess, [m.float(0.04045), value], [curve, line])
}

pub fn from_linear<M: Machine>(m: &M, value: M::Word) -> M::Word {
    let knee = m.float(0.003_130_8);
    let base = m.clamp(value, knee, m.float(1.0));
    let fourth_root = halve_power(m, base, 2);
    let eighth_root = halve_power(m, fourth_root, 1);
    let guess = m.binary(FMul, m.binary(FMul, fourth_root, eighth_root), halve_power(m, eighth_root, 2));
    let power = root(m, m.binary(FMul, base, fourth_root), 3, guess);
    let curve = m.with_float(FSub, m.with_float(FMul, power, 1.0 + OFFSET), OFFSET);
    m.choose(Test::FloatLess, [value, knee], [m.with_float(FMul, value, SLOPE), curve])
}

fn halve_power<M: Machine>(m: &M, value: M::Word, times: u32) -> M::Word {
    (0..times).fold(value, |value, _| m.unary(Unary::Sqrt, value))
}

/// Three steps make a float's precision of a guess that is 7% off.
fn root<M: Machine>(m: &M, value: M::Word, degree: u8, guess: M::Word) -> M::Word {
    (0..3).fold(guess, |guess, _| {
        let power = (2..degree).fold(guess, |power, _| m.binary(FMul, power, guess));
        let error = m.binary(FSub, m.binary(FDiv, value, power), guess);
        m.binary(FAdd, guess, m.with_float(FMul, error, 1.0 / f32::from(degree)))
    })
}
