//! The native functions, whose accuracy the manual leaves open.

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
    let (input, output) = (Buffer::new(&inputs), Buffer::filled(inputs.len(), 0_f32));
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
