//! The mathematical functions, within the units in the last place that OpenCL allows.

use crate::{elementwise, programs, run_elementwise};
use gangway_tests::Config;
use std::f64::consts::PI;

type Row = (&'static str, f64, fn(f64, f64) -> f64);

/// `T` is the type, and `t` and `n` are variables for second results.
const ROWS: &[Row] = &[
    ("sin(x)", 4.0, |x, _| x.sin()),
    ("(sincos(x, &t), t)", 4.0, |x, _| x.cos()),
    ("exp(x)", 3.0, |x, _| x.exp()),
    ("log(x)", 3.0, |x, _| x.ln()),
    ("pow(x, y)", 16.0, f64::powf),
    ("atan2(x, y)", 6.0, f64::atan2),
    ("tanh(x)", 5.0, |x, _| x.tanh()),
    ("cbrt(x)", 2.0, |x, _| x.cbrt()),
    ("hypot(x, y)", 4.0, f64::hypot),
    ("(t = frexp(x, &n), ldexp(t, n))", 0.0, |x, _| x),
    ("ldexp(x, y > 0 ? INT_MIN : y < -1 ? -140 : 150)", 0.0, |x, y| match y {
        _ if y > 0.0 => if x.is_finite() { x * 0.0 } else { x },
        _ => x * 2f64.powi(if y < -1.0 { -140 } else { 150 }),
    }),
    ("fabs(x / y) < 1e4f ? (remquo(x, y, &n), n) : 0", 0.0, |x, y| if (x / y).abs() < 1e4 { (x / y).round_ties_even() % 128.0 + 0.0 } else { 0.0 }),
    ("sinpi(rint(x))", 0.0, |x, _| x * 0.0),
    ("tanpi(rint(x))", 0.0, |x, _| x * if x.round_ties_even() % 2.0 == 0.0 { 0.0 } else { -0.0 }),
    ("fmod(x, y)", 0.0, |x, y| x % y),
    ("round(x)", 0.0, |x, _| x.round()),
    ("rint(x)", 0.0, |x, _| x.round_ties_even()),
    ("rsqrt(x)", 2.0, |x, _| x.sqrt().recip()),
    ("fabs(fmax(x, y))", 0.0, |x, y| x.max(y).abs()),
    ("fabs(maxmag(x, y))", 0.0, |x, y| x.abs().max(y.abs())),
    ("fdim(x, y)", 0.5, |x, y| if x <= y { 0.0 } else { x - y }),
    ("modf(x, &t)", 0.0, |x, _| if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x)),
    ("(fract(x, &t), t)", 0.0, |x, _| x.floor()),
    ("nextafter(nextafter(x, (T)INFINITY), x) + 0", 0.0, |x, _| x + 0.0),
    ("degrees(x / 64)", 2.0, |x, _| x / 64.0 * (180.0 / PI)),
    ("sign(x) * step(x, y)", 0.0, |x, y| if x.is_nan() { 0.0 } else if x == 0.0 { x } else { x.signum() } * if y < x { 0.0 } else { 1.0 }),
    ("isfinite(x) && isfinite(y) ? length((T2)(x, y)) : 0", 4.0, |x, y| if x.is_finite() && y.is_finite() { x.hypot(y) } else { 0.0 }),
    ("isunordered(x, y) + 2 * islessgreater(x, y) + 4 * signbit(x + 0 * y < 0 ? -1.0f : 1.0f)", 0.0, |x, y| {
        f64::from(u8::from(x.is_nan() || y.is_nan()) + 2 * u8::from(x.partial_cmp(&y).is_some_and(|it| it.is_ne())) + 4 * u8::from(x + 0.0 * y < 0.0))
    }),
];

const ROUGH: &[Row] = &[
    ("half_exp(x)", 8192.0, |x, _| x.exp()),
    ("isnan(half_tan(x * 1e15f))", 0.0, |x, _| u8::from(!x.is_finite()).into()),
    ("half_log10(x)", 8192.0, |x, _| x.log10()),
    ("fabs(x) < 65536 ? half_tan(x) : 0", 8192.0, |x, _| if x.abs() < 65536.0 { x.tan() } else { 0.0 }),
];

/// `narrow` rounds to the type, whose significand has `digits` bits and whose least normal number is `tiny`.
fn check(name: &str, rows: &[Row], digits: i32, tiny: f64, narrow: fn(f64) -> f64, turn: usize) {
    let edges =
        [0.0, -0.0, 0.5, 1.0, -1.0, 2.5, -3.0, 0.499_999_97, 1e-20, 1e20, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let mut random = fastrand::Rng::with_seed(7);
    let values = Vec::from_iter(
        edges.into_iter().chain((0..27).map(|_| (random.f64() - 0.4) * 10f64.powi(random.i32(-2..4)))).map(narrow),
    );
    let input = Vec::from_iter(values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y, 0.0])));
    let kernels = rows.iter().enumerate().map(|(number, (text, ..))| {
        let text = text.replace("(T", &format!("({name}"));
        elementwise(
            number,
            "double",
            "double",
            &format!("({{ {name} a = x, b = y; {name} x = a, y = b, t; int n; {text}; }})"),
        )
    });
    for program in programs(&[kernels.collect()], Config::pair(turn)) {
        for (number, &(text, allowed, reference)) in rows.iter().enumerate() {
            for (found, &[x, y, _]) in run_elementwise::<f64, f64>(&program, number, &input).into_iter().zip(&input) {
                let exact = reference(x, y);
                let unit = 2f64.powi(exact.abs().max(tiny).log2().floor() as i32) * 2f64.powi(1 - digits);
                // Rust's own doubles may be one unit off.
                let is_close = allowed > 0.0 && (found - exact).abs() <= (allowed + 1.0) * unit;
                let is_same = found.to_bits() == narrow(exact).to_bits() || found.is_nan() && exact.is_nan();
                assert!(
                    is_same || is_close,
                    "{text} on {name} {x:e}, {y:e}, {}: {found:e}, not {exact:e}",
                    program.config()
                );
            }
        }
    }
}

#[test]
fn float() {
    check("float", &[ROWS, ROUGH].concat(), 24, f32::MIN_POSITIVE.into(), |value| (value as f32).into(), 0);
}

#[test]
fn double() {
    check("double", ROWS, 53, f64::MIN_POSITIVE, |value| value, 1);
}
