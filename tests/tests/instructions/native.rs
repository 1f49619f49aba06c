//! The native functions, whose accuracy the manual leaves open.

use crate::ieee;
use crate::operands::Type::{self, *};
use crate::row::{Expected, row};
use crate::runner::check_in_turns;
use crate::softfloat::{DOUBLE, Format, HALF, SINGLE};
use gangway_tests::half;
use gangway_tests::{Buffer, Grid, Module, kernel};

#[test]
fn elementary_functions_are_within_four_units() {
    type Function = (&'static str, fn(f64) -> f64, f32);
    let functions: [Function; 4] = [
        ("nsin", f64::sin, 1e4),
        ("ncos", f64::cos, 1e4),
        ("nexp2", f64::exp2, f32::MAX),
        ("nlog2", f64::log2, f32::MAX),
    ];
    let text = |(name, ..): Function| {
        kernel(name, &format!("ld_global_f32 $s2, [$d5]; {name}_f32 $s2, $s2; st_global_f32 $s2, [$d4];"))
    };
    let mut random = fastrand::Rng::with_seed(1);
    let mut inputs = vec![0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 1e-45, std::f32::consts::PI];
    inputs.extend(
        (0..4000).flat_map(|_| [f32::from_bits(random.u32(..)), 300.0 * random.f32() - 160.0, 0.5 + random.f32()]),
    );
    let input = Buffer::new(&inputs);
    let output = Buffer::filled(inputs.len(), 0_f32);
    for program in Module::new(&functions.map(text).concat()).programs() {
        for (name, function, range) in functions {
            let kernel = program.kernel(name);
            kernel.run(Grid::new([inputs.len() as u32], [64]), &[output.address(), input.address(), 0]);
            for (&x, actual) in inputs.iter().zip(output.to_vec()).filter(|(x, _)| !x.is_finite() || x.abs() <= range) {
                let expected = function(x.into()) as f32;
                let is_close =
                    actual == expected || actual.is_finite() && actual.to_bits().abs_diff(expected.to_bits()) <= 4;
                assert!(
                    is_close || actual.is_nan() && expected.is_nan(),
                    "{kernel} of {x:e} is {actual:e}, not {expected:e}"
                );
            }
        }
    }
}

/// Gangway rounds each step of these correctly.
#[test]
fn reciprocals_roots_and_fused_products() {
    let mut rows = Vec::new();
    for (format, source) in [(HALF, Half), (SINGLE, F32), (DOUBLE, F64)] {
        let quiet = format.infinity() | format.quiet_bit();
        let result = move |number: f64| match format.bits {
            _ if number.is_nan() => Expected::Masked([quiet; 3], quiet),
            16 => Expected::Masked([half::rounded(number, "near"); 3], 0xffff),
            32 => u64::from((number as f32).to_bits()).into(),
            _ => number.to_bits().into(),
        };
        let mut add = |opcode: &str, arity: usize, function: fn(Format, [f64; 4]) -> f64| {
            let sources = vec![source; arity];
            let text = ieee::text(&format!("{opcode}_f{}", format.bits), "{result}", &sources);
            rows.push(row(text, Type::integer(format.bits), &sources, move |sources| {
                result(function(format, sources.map(|bits| format.value(bits, false))))
            }));
        };
        add("nrcp", 1, |_, [a, ..]| a.recip());
        add("nsqrt", 1, |_, [a, ..]| a.sqrt());
        add("nrsqrt", 1, |format, [a, ..]| {
            1.0 / if format == DOUBLE { a.sqrt() } else { f64::from((a as f32).sqrt()) }
        });
        add("nfma", 3, |format, [a, b, c, _]| match format == SINGLE {
            true => (a as f32).mul_add(b as f32, c as f32).into(),
            false => a.mul_add(b, c),
        });
    }
    check_in_turns(&rows);
}
