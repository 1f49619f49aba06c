//! `ftz` with subnormal constants. The processor does the flushing for a kernel whose instructions all ask for it.

use crate::float::{self, double, single};
use crate::operands::Type;
use crate::row::{Expected, Row, row};
use crate::runner::check;

/// A number that an operation on floats of this width gives exactly.
fn flushed(number: f64, bits: u32) -> Expected {
    if bits == 64 { double::rounded(number, true) } else { single::rounded(number as f32, true) }
}

/// `TINY` is a subnormal constant, `ZERO`, `ONE` and `HUGE` are others, and `fN` and `bN` have the width.
fn rows(bits: u32) -> Vec<Row> {
    let t = Type::float(bits);
    let exact = Type::integer(bits);
    let tiny = 0x12_3456;
    let constant = |x: f64| t.immediate(if bits == 64 { x.to_bits() } else { (x as f32).to_bits().into() });
    let fill = |text: &str| {
        let text = text.replace("TINY", &t.immediate(tiny)).replace("ZERO", &constant(0.0));
        text.replace("ONE", &constant(1.0)).replace("HUGE", &constant(1e30)).replace('N', &bits.to_string())
    };
    let x = move |a| float::read(a, bits, true);
    let test = |text, holds: fn(f64) -> bool| row(fill(text), Type::B1, &[t], move |[a, ..]| holds(x(a)));
    let number = |text, value: fn(f64) -> f64| row(fill(text), t, &[t], move |[a, ..]| flushed(value(x(a)), bits));
    // `cmov` must give its operand's own bits.
    let choice = |compare: &str, holds: fn(f64) -> bool| {
        let text = fill(&format!(
            "{compare}; mov_fN {{result}}, {{0}}; mov_fN $R9, TINY; cmov_bN {{result}}, $c9, {{result}}, $R9"
        ));
        let text = text.replace('R', if bits == 64 { "d" } else { "s" });
        row(text, exact, &[t], move |[a, ..]| if holds(x(a)) { a } else { tiny })
    };
    vec![
        test("cmp_eq_ftz_b1_fN {result}, {0}, TINY", |x| x == 0.0),
        test("cmp_gt_ftz_b1_fN {result}, TINY, {0}", |x| x < 0.0),
        test("cmp_geu_ftz_b1_fN {result}, {0}, TINY", |x| x >= 0.0 || x.is_nan()),
        test("cmp_eq_ftz_b1_fN $c9, {0}, TINY; cmp_eq_ftz_b1_fN $c7, {0}, ZERO; and_b1 {result}, $c9, $c7", |x| {
            x == 0.0
        }),
        test("cmp_ge_ftz_b1_fN $c9, {0}, TINY; cmp_le_ftz_b1_fN $c7, {0}, ZERO; and_b1 {result}, $c9, $c7", |x| {
            x == 0.0
        }),
        test("cmp_lt_ftz_b1_fN $c9, {0}, TINY; cmp_le_ftz_b1_fN $c7, {0}, ZERO; or_b1 {result}, $c9, $c7", |x| {
            x <= 0.0
        }),
        test("cvt_ftz_b1_fN {result}, {0}", |x| x != 0.0),
        choice("cmp_lt_ftz_b1_fN $c9, {0}, TINY", |x| x < 0.0),
        choice("cmp_eq_ftz_b1_fN $c9, {0}, TINY", |x| x == 0.0),
        number("add_ftz_fN {result}, {0}, TINY", |x| x + 0.0),
        number("sub_ftz_fN {result}, {0}, ZERO", |x| x),
        number("mul_ftz_fN {result}, {0}, ONE", |x| x),
        number("mul_ftz_fN {result}, {0}, TINY", |x| x * 0.0),
        number("div_ftz_fN {result}, TINY, {0}", |x| 0.0 / x),
        number("div_ftz_fN {result}, {0}, TINY", |x| x / 0.0),
        number("fma_ftz_fN {result}, HUGE, TINY, {0}", |x| x + 0.0),
        number("fma_ftz_fN {result}, {0}, ONE, TINY", |x| x + 0.0),
        number("ceil_ftz_fN {result}, TINY; add_ftz_fN {result}, {result}, {0}", |x| x + 0.0),
        number("max_ftz_fN {result}, TINY, ZERO; mul_ftz_fN {result}, {result}, {0}", |x| x * 0.0),
    ]
}

#[test]
fn in_kernels_that_always_flush() {
    check(&Vec::from_iter([32, 64].into_iter().flat_map(rows)));
}

#[test]
fn beside_an_instruction_that_does_not() {
    let text = "cmp_eq_ftz_b1_f32 $c9, {0}, 0F00000007; cmov_b32 $s5, $c9, 1, 2;
        mul_ftz_f32 $s6, 0F00000007, 1e30f; add_f32 $s5, $s5, $s6; add_f32 {result}, $s5, 0F00000004";
    check(&[row(text, Type::I32, &[Type::F32], |[a, ..]| if single::read(a, true) == 0.0 { 5_u64 } else { 6 })]);
}
