//! The vector unit's operations on floats. The model flushes their operands and results, and applies the modifiers.

use super::Value::{Halves, Integer, Open, Real};
use super::{Operands, Scc, Table, Type, Value};
use crate::float::{Interval, SIGNALING, Unit, least_normal, take_apart};
use crate::softfloat::{DOUBLE, HALF};
use std::f64::consts::TAU;

/// The bits of 2/π after the point.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
];

pub fn define(t: &mut Table) {
    arithmetic(t);
    choices(t);
    approximations(t);
    digits(t);
    conversions(t);
    comparisons(t);
}

fn arithmetic(t: &mut Table) {
    t.float("v_add_#(#, #) -> # for f16 f32 f64", |unit, [a, b, _]| unit.operate("add", &[a, b]));
    t.float("v_pk_add_f16(f16, f16) -> f16", |unit, [a, b, _]| unit.operate("add", &[a, b]));
    t.float("v_sub_#(#, #) -> # for f16 f32", |unit, [a, b, _]| unit.operate("sub", &[a, b]));
    t.float("v_subrev_#(#, #) -> # for f16 f32", |unit, [a, b, _]| unit.operate("sub", &[b, a]));
    t.float("v_mul_#(#, #) -> # for f16 f32 f64", |unit, [a, b, _]| unit.operate("mul", &[a, b]));
    t.float("v_pk_mul_f16(f16, f16) -> f16", |unit, [a, b, _]| unit.operate("mul", &[a, b]));
    for signature in [
        "v_fma_#(#, #, #) -> # for f16 f32 f64",
        "v_fmac_#(#, #, old #) -> # for f16 f32",
        "v_fmamk_#(#, #, #) -> # for f16 f32",
        "v_fmaak_#(#, #, #) -> # for f16 f32",
        "v_pk_fma_f16(f16, f16, f16) -> f16",
        "v_pk_fmac_f16(f16, f16, old f16) -> f16",
        "v_fma_mix_f32(f32, f32, f32) -> f32",
    ] {
        t.float(signature, |unit, operands| unit.operate("fma", &operands));
    }
    t.float("v_fma_mix#_f16(f32, f32, f32) -> f16 for lo hi", |unit, operands| {
        let singles = Unit { format: crate::softfloat::SINGLE, ..unit };
        singles.result(singles.operate("fma", &operands).into()).map(|sum| unit.round(sum))
    });
    t.float("v_mul_legacy_f32(f32, f32) -> f32", |unit, [a, b, _]| unit.operate("mul", &legacy_factors(a, b)));
    for signature in ["v_fma_legacy_f32(f32, f32, f32) -> f32", "v_fmac_legacy_f32(f32, f32, old f32) -> f32"] {
        t.float(signature, |unit, [a, b, c]| {
            let [a, b] = legacy_factors(a, b);
            Interval::from(unit.operate("fma", &[a, b, c])).with_either_zero()
        });
    }
    t.float("v_cubeid_f32(f32, f32, f32) -> f32", |_, direction| on_cube(direction)[0]);
    t.float("v_cubesc_f32(f32, f32, f32) -> f32", |_, direction| on_cube(direction)[1]);
    t.float("v_cubetc_f32(f32, f32, f32) -> f32", |_, direction| on_cube(direction)[2]);
    t.float("v_cubema_f32(f32, f32, f32) -> f32", |unit, direction| unit.operate("mul", &[on_cube(direction)[3], 2.0]));
    t.mixed("v_dot2_f32_f16(halves, halves, f32) -> f32", dot_of_halves);
    t.mixed("v_dot2c_f32_f16(halves, halves, old f32) -> f32", dot_of_halves);

    // Gangway departs from the chip here: the last step of a division does all of it.
    t.float("v_div_scale_#(#, #, #) -> #+carry for f32 f64", |_, [a, ..]| a);
    t.float("v_div_fmas_#(#, #, #) -> # for f32 f64", |unit, operands| unit.operate("fma", &operands));
    t.float("v_div_fixup_#(#, #, #) -> # for f16 f32 f64", |unit, [_, b, c]| unit.operate("div", &[c, b]));
}

/// The face, the two coordinates on it, and the direction's longest part.
fn on_cube([x, y, z]: [f64; 3]) -> [f64; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, z] } else { [4.0, x, -y, z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, y] } else { [2.0, x, z, y] }
    } else if x < 0.0 {
        [1.0, z, -y, x]
    } else {
        [0.0, -z, -y, x]
    }
}

/// Zero times anything is zero.
fn legacy_factors(a: f64, b: f64) -> [f64; 2] {
    if a == 0.0 || b == 0.0 { [0.0; 2] } else { [a, b] }
}

/// The manual does not say how the sum is rounded.
fn dot_of_halves(it: Operands) -> Value {
    let half = |operand: usize, first: u32| HALF.value((it.integers[operand] >> first & 0xffff) as u64, false);
    let terms = [half(0, 0) * half(1, 0), half(0, 16) * half(1, 16), it.reals[2]];
    let sum: f64 = terms.iter().sum();
    if !sum.is_finite() {
        return Real(sum.into());
    }
    let error = terms.iter().map(|term| term.abs()).sum::<f64>() * f64::from(f32::EPSILON) * 2.0;
    let error = error + f64::from(f32::MIN_POSITIVE);
    Real(Interval { low: it.unit.within_a_unit(sum - error).low, high: it.unit.within_a_unit(sum + error).high })
}

/// Gangway departs from the chip here: a signaling half counts as a quiet one.
fn signals(unit: Unit, operands: &[f64]) -> bool {
    unit.mode.is_ieee() && unit.format != HALF && operands.iter().any(|value| value.to_bits() == SIGNALING.to_bits())
}

fn choose(unit: Unit, name: &str, a: f64, b: f64) -> f64 {
    if signals(unit, &[a, b]) { f64::NAN } else { unit.operate(name, &[a, b]) }
}

fn choose_of_three(unit: Unit, name: &str, [a, b, c]: [f64; 3]) -> f64 {
    choose(unit, name, choose(unit, name, a, b), c)
}

fn choices(t: &mut Table) {
    t.float("v_min_#(#, #) -> # for f16 f32 f64", |unit, [a, b, _]| choose(unit, "min", a, b));
    t.float("v_max_#(#, #) -> # for f16 f32 f64", |unit, [a, b, _]| choose(unit, "max", a, b));
    t.float("v_pk_min_f16(f16, f16) -> f16", |unit, [a, b, _]| choose(unit, "min", a, b));
    t.float("v_pk_max_f16(f16, f16) -> f16", |unit, [a, b, _]| choose(unit, "max", a, b));
    t.float("v_min3_#(#, #, #) -> # for f16 f32", |unit, operands| choose_of_three(unit, "min", operands));
    t.float("v_max3_#(#, #, #) -> # for f16 f32", |unit, operands| choose_of_three(unit, "max", operands));
    t.mixed("v_med3_#(#, #, #) -> # for f16 f32", |Operands { unit, mut reals, .. }| {
        // Gangway does not follow the chip's order of operands, on which only this case depends.
        if signals(unit, &reals) {
            return Open;
        }
        if reals.iter().any(|value| value.is_nan()) {
            return Real(choose_of_three(unit, "min", reals).into());
        }
        reals.sort_by(f64::total_cmp);
        Real(Interval::from(reals[1]).with_either_zero())
    });
}

/// For a function of an angle in turns. Its error is absolute.
fn of_angle(unit: Unit, turns: f64, function: fn(f64) -> f64) -> Interval {
    let value = function(turns.fract() * TAU);
    let error = if unit.format == HALF { 1e-3 } else { 5e-7 };
    Interval { low: value - error, high: value + error }
}

fn approximations(t: &mut Table) {
    t.float("v_rcp_#(#) -> # for f16 f32 f64", |unit, [a, ..]| unit.within_a_unit(1.0 / a));
    t.float("v_rcp_iflag_f32(f32) -> f32", |unit, [a, ..]| unit.within_a_unit(1.0 / a));
    t.float("v_sqrt_#(#) -> # for f16 f32 f64", |unit, [a, ..]| unit.within_a_unit(a.sqrt()));
    t.float("v_rsq_#(#) -> # for f16 f32 f64", |unit, [a, ..]| unit.within_a_unit(1.0 / a.sqrt()));
    t.float("v_exp_#(#) -> # for f16 f32", |unit, [a, ..]| {
        let exponent = if a.is_finite() { a.clamp(-999.0, 999.0) } else { a };
        unit.within_a_unit(exponent.exp2())
    });
    t.float("v_log_#(#) -> # for f16 f32", |unit, [a, ..]| unit.within_a_unit(a.log2()));
    t.float("v_sin_#(#) -> # for f16 f32", |unit, [a, ..]| of_angle(unit, a, f64::sin));
    t.float("v_cos_#(#) -> # for f16 f32", |unit, [a, ..]| of_angle(unit, a, f64::cos));
}

fn scale(unit: Unit, value: f64, power: i128) -> f64 {
    let (fraction, exponent) = take_apart(value);
    let limit = if unit.format == DOUBLE { 1200 } else { 200 };
    let total = (i128::from(exponent) + power).clamp(-limit, limit) as i32;
    let factors = [fraction * 2_f64.powi(total / 2), 2_f64.powi(total - total / 2)];
    if unit.format == DOUBLE { unit.operate("mul", &factors) } else { unit.round(factors[0] * factors[1]) }
}

/// 53 bits of 2/π, from where they matter for reducing the first operand.
fn segment_of_two_over_pi(it: Operands) -> Value {
    let exponent = it.integers[0] >> 52 & 0x7ff;
    let skipped = 53 * (it.integers[1] & 31) + (exponent - 1077).max(0);
    // The chip has 1,201 bits.
    if skipped + 53 > 1201 {
        return Open;
    }
    let bit = |place: i128| TWO_OVER_PI[place as usize / 64] >> (63 - place % 64) & 1;
    let digits = (skipped..skipped + 53).fold(0, |digits, place| 2 * digits + bit(place));
    let power = -53 - skipped + if exponent >= 1968 { 128 } else { 0 };
    let value = scale(it.unit, digits as f64, power);
    Real(if value < f64::MIN_POSITIVE { Interval { low: 0.0, high: f64::MIN_POSITIVE } } else { value.into() })
}

fn digits(t: &mut Table) {
    t.float("v_trunc_#(#) -> # for f16 f32 f64", |_, [a, ..]| a.trunc());
    t.float("v_floor_#(#) -> # for f16 f32 f64", |_, [a, ..]| a.floor());
    t.float("v_ceil_#(#) -> # for f16 f32 f64", |_, [a, ..]| a.ceil());
    t.float("v_rndne_#(#) -> # for f16 f32 f64", |_, [a, ..]| a.round_ties_even());
    t.float("v_fract_#(#) -> # for f16 f32 f64", |unit, [a, ..]| {
        let fraction = if a.is_finite() { unit.operate("fract", &[a]) } else { f64::NAN };
        Interval::from(fraction).with_either_zero()
    });
    t.float("v_frexp_mant_#(#) -> # for f16 f32 f64", |_, [a, ..]| take_apart(a).0);
    for signature in ["v_frexp_exp_i32_#(#) -> i32 for f32 f64", "v_frexp_exp_i16_f16(f16) -> i16"] {
        t.mixed(signature, |it| Integer(take_apart(it.reals[0]).1.into()));
    }
    for signature in ["v_ldexp_#(#, i32) -> # for f32 f64", "v_ldexp_f16(f16, i16) -> f16"] {
        t.mixed(signature, |it| Real(scale(it.unit, it.reals[0], it.integers[1]).into()));
    }
    t.mixed("v_trig_preop_f64(f64, u32) -> f64", segment_of_two_over_pi);
}

/// Maps 1 to the type's greatest number.
fn normalized(value: f64, is_signed: bool) -> i128 {
    let scaled = if is_signed { value.clamp(-1.0, 1.0) * 32767.0 } else { value.clamp(0.0, 1.0) * 65535.0 };
    scaled.round_ties_even() as i128 & 0xffff
}

fn conversions(t: &mut Table) {
    t.float("v_cvt_f32_#(#) -> f32 for f16 f64", |unit, [a, ..]| unit.round(a));
    t.float("v_cvt_#_f32(f32) -> # for f16 f64", |unit, [a, ..]| unit.round(a));
    for signature in ["f32_#(#) -> f32 for i32 u32", "f64_#(#) -> f64 for i32 u32", "f16_#(#) -> f16 for i16 u16"] {
        t.mixed(&format!("v_cvt_{signature}"), |it| Real(it.unit.round(it.integers[0] as f64).into()));
    }
    // Rust's casts too saturate, and make zero of a NaN.
    t.mixed("v_cvt_i32_#(#) -> i32 for f32 f64", |it| Integer((it.reals[0] as i32).into()));
    t.mixed("v_cvt_u32_#(#) -> u32 for f32 f64", |it| Integer((it.reals[0] as u32).into()));
    t.mixed("v_cvt_i16_f16(f16) -> i16", |it| Integer((it.reals[0] as i16).into()));
    t.mixed("v_cvt_u16_f16(f16) -> u16", |it| Integer((it.reals[0] as u16).into()));
    for (name, addend) in [("flr", 0.0), ("rpi", 0.5)] {
        t.add(&format!("v_cvt_{name}_i32_f32(f32) -> i32"), Scc::Kept, move |it| {
            if it.reals[0].is_nan() { Open } else { Integer(((it.reals[0] + addend).floor() as i32).into()) }
        });
    }
    for byte in 0..4 {
        let signature = format!("v_cvt_f32_ubyte{byte}(u32) -> f32");
        t.add(&signature, Scc::Kept, move |it| Real(((it.integers[0] >> (8 * byte) & 255) as f64).into()));
    }
    t.mixed("v_cvt_off_f32_i4(u32) -> f32", |it| Real((Type::Signed(4).wrap(it.integers[0]) as f64 / 16.0).into()));
    t.mixed("v_cvt_pk_u8_f32(f32, u32, u32) -> u32", |it| {
        let [_, place, word] = it.integers;
        let first = place % 4 * 8;
        // The manual does not say how it rounds.
        let is_open = (0.0..255.0).contains(&it.reals[0]) && it.reals[0].fract() >= 0.5;
        if is_open { Open } else { Integer(word & !(255 << first) | i128::from(it.reals[0] as u8) << first) }
    });
    t.mixed("v_cvt_pkrtz_f16_f32(f32, f32) -> halves", |it| {
        let halves = it.unit.of_halves();
        Halves([0, 1].map(|index| halves.result(HALF.value(halves.bits(it.reals[index], "zero"), false).into())))
    });
    t.integer("v_pack_b32_f16(f16, f16) -> b32", |[a, b, _]| b << 16 | a);
    for (name, is_signed) in [("i16", true), ("u16", false)] {
        let part = move |it: Operands, index: usize| normalized(it.reals[index], is_signed);
        t.add(&format!("v_cvt_norm_{name}_f16(f16) -> u16"), Scc::Kept, move |it| Integer(part(it, 0)));
        let signature = format!("v_cvt_pknorm_{name}_#(#, #) -> u32 for f16 f32");
        t.add(&signature, Scc::Kept, move |it| Integer(part(it, 1) << 16 | part(it, 0)));
    }
}

/// The number of the bit that stands for a float's class. Denormals count whatever the mode is.
fn class(it: Operands) -> u32 {
    let format = it.unit.format;
    let bits = it.integers[0] as u64;
    if format.is_nan(bits) {
        return (!format.signals(bits)).into();
    }
    let value = format.value(bits, false);
    let size = value.abs();
    let rank = u32::from(size > 0.0) + u32::from(size >= least_normal(format)) + u32::from(size.is_infinite());
    if value.is_sign_negative() { 5 - rank } else { 6 + rank }
}

fn comparisons(t: &mut Table) {
    let names = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru";
    for stem in ["cmp", "cmpx"] {
        // A comparison's number has a bit for each outcome that it accepts: less, equal, greater and unordered.
        for (accepted, name) in (0..).zip(names.split(' ')) {
            t.add(&format!("v_{stem}_{name}_#(#, #) -> bit for f16 f32 f64"), Scc::Kept, move |it| {
                let outcome = it.reals[0].partial_cmp(&it.reals[1]).map_or(3, |order| order as i32 + 1);
                Integer(accepted >> outcome & 1)
            });
        }
        let signature = format!("v_{stem}_class_#(#, u32) -> bit for f16 f32 f64");
        t.mixed(&signature, |it| Integer(it.integers[1] >> class(it) & 1));
    }
}
