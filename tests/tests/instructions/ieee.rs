//! Rounding modes, NaN payloads and exception flags in `f16`, `f32` and `f64`.

use crate::operands::Type::{self, *};
use crate::operands::number;
use crate::row::{Expected, Row, Sources, row};
use crate::runner::{check_detecting, check_in_turns};
use crate::softfloat::*;

const FORMATS: [Format; 3] = [HALF, SINGLE, DOUBLE];
const MODES: [&str; 4] = ["near", "zero", "up", "down"];
const ROUNDED: [(&str, usize); 7] =
    [("add", 2), ("sub", 2), ("mul", 2), ("div", 2), ("fma", 3), ("sqrt", 1), ("fract", 1)];
const UNROUNDED: [(&str, usize); 6] = [("min", 2), ("max", 2), ("floor", 1), ("ceil", 1), ("trunc", 1), ("rint", 1)];
const INTEGERS: [(&str, bool, u32); 6] =
    [("s8", true, 8), ("u16", false, 16), ("s32", true, 32), ("u32", false, 32), ("s64", true, 64), ("u64", false, 64)];

/// An instruction whose result is a float.
struct Operation {
    opcode: String,
    format: Format,
    sources: Vec<Type>,
    outcome: Box<dyn Fn(Sources) -> Outcome>,
}

fn source(format: Format) -> Type {
    if format == HALF { Half } else { Type::float(format.bits) }
}

fn many(format: Format) -> Type {
    [Half, ManyF32, ManyF64][format.bits as usize / 32]
}

fn ftz_modifier(ftz: bool) -> &'static str {
    if ftz { "_ftz" } else { "" }
}

/// An integer constant is no `f16`, so those sources go through `$s5` to `$s7`.
pub fn text(opcode: &str, destination: &str, sources: &[Type]) -> String {
    let mut copies = String::new();
    let mut instruction = format!("{opcode} {destination}");
    for (index, &kind) in sources.iter().enumerate() {
        if kind == Half {
            copies += &format!("mov_b32 $s{}, {{{index}}}; ", 5 + index);
            instruction += &format!(", $s{}", 5 + index);
        } else {
            instruction += &format!(", {{{index}}}");
        }
    }
    copies + &instruction
}

fn arithmetic(format: Format, ftz: bool) -> Vec<Operation> {
    let operation = |(name, arity): (&'static str, usize), mode: Option<&'static str>| {
        let rules = Rules { format, mode: mode.unwrap_or("near"), ftz };
        let suffix = mode.map(|mode| format!("_{mode}"));
        Operation {
            opcode: format!("{name}{}{}_f{}", ftz_modifier(ftz), suffix.unwrap_or_default(), format.bits),
            format,
            sources: vec![source(format); arity],
            outcome: Box::new(move |sources| rules.operate(name, &sources[..arity])),
        }
    };
    let mut operations = Vec::from(UNROUNDED.map(|opcode| operation(opcode, None)));
    for (turn, opcode) in ROUNDED.into_iter().enumerate() {
        // With `ftz`, the directed modes take turns.
        let modes = if ftz { vec![MODES[0], MODES[1 + (turn + format.bits as usize / 32) % 3]] } else { MODES.into() };
        operations.extend(modes.into_iter().map(|mode| operation(opcode, Some(mode))));
    }
    operations
}

fn conversions(format: Format) -> Vec<Operation> {
    let mut operations = Vec::new();
    for from in FORMATS.into_iter().filter(|&from| from != format) {
        let modes = if from.bits > format.bits { &MODES[..] } else { &MODES[..1] };
        for (mode, ftz) in modes.iter().flat_map(|&mode| [(mode, false), (mode, true)]) {
            let suffix = if from.bits > format.bits { format!("_{mode}") } else { String::new() };
            operations.push(Operation {
                opcode: format!("cvt{}{suffix}_f{}_f{}", ftz_modifier(ftz), format.bits, from.bits),
                format,
                sources: vec![many(from)],
                outcome: Box::new(move |[a, ..]| Rules { format, mode, ftz }.convert_float(from, a)),
            });
        }
    }
    for (name, signed, bits) in INTEGERS.into_iter().filter(|&(.., bits)| bits >= format.bits.min(32)) {
        operations.extend(MODES.map(|mode| Operation {
            opcode: format!("cvt_{mode}_f{}_{name}", format.bits),
            format,
            sources: vec![if bits == 64 { ManyI64 } else { ManyI32 }],
            outcome: Box::new(move |[a, ..]| {
                Rules { format, mode, ftz: false }.convert_integer(number(a, signed, bits))
            }),
        }));
    }
    operations
}

fn operations(format: Format) -> impl Iterator<Item = Operation> {
    [arithmetic(format, false), arithmetic(format, true), conversions(format)].into_iter().flatten()
}

fn result_row(Operation { opcode, format, sources, outcome }: Operation) -> Row {
    let unsigned = format.sign() - 1;
    let quiet = format.infinity() | format.quiet_bit();
    row(text(&opcode, "{result}", &sources), Type::integer(format.bits), &sources, move |sources| {
        match outcome(sources).answer {
            Answer::Bits(bits) => Expected::Masked([bits; 3], format.sign() | unsigned),
            Answer::ZeroOfEitherSign => Expected::Masked([0; 3], unsigned),
            Answer::AnyQuietNan => Expected::Masked([quiet; 3], quiet),
            Answer::Nan(choices) => Expected::Masked(choices, unsigned),
        }
    })
}

fn check_results(format: Format) {
    check_in_turns(&Vec::from_iter(operations(format).map(result_row)));
}

#[test]
fn results_f16() {
    check_results(HALF);
}

#[test]
fn results_f32() {
    check_results(SINGLE);
}

#[test]
fn results_f64() {
    check_results(DOUBLE);
}

#[test]
fn a_nan_keeps_its_payload_through_a_wider_type() {
    let there_and_back = |(narrow, wide): (Format, Format)| {
        let register = Type::integer(wide.bits).register(9);
        let sources = [source(narrow)];
        let there = text(&format!("cvt_f{}_f{}", wide.bits, narrow.bits), &register, &sources);
        let both = format!("{there}; cvt_f{}_f{} {{result}}, {register}", narrow.bits, wide.bits);
        row(both, I32, &sources, move |[a, ..]| {
            Expected::Masked([a | (u64::from(narrow.is_nan(a)) * narrow.quiet_bit()); 3], narrow.sign() - 1)
        })
    };
    check_in_turns(&[(HALF, SINGLE), (HALF, DOUBLE), (SINGLE, DOUBLE)].map(there_and_back));
}

/// `reference` gives the exceptions that `text` must raise, and those that it may. Nothing uses its result.
fn flag_row(text: &str, sources: &[Type], reference: impl Fn(Sources) -> (u64, u64) + 'static) -> Row {
    row(format!("cleardetectexcept_u32 31; {text}; getdetectexcept_u32 {{result}}"), I32, sources, move |sources| {
        let (raised, optional) = reference(sources);
        Expected::Masked([raised; 3], 31 & !optional)
    })
}

fn scratch(bits: u32) -> String {
    Type::integer(bits).register(9)
}

#[test]
fn flags_of_arithmetic_and_conversions_to_floats() {
    let rows = FORMATS.into_iter().flat_map(operations).map(|Operation { opcode, format, sources, outcome }| {
        flag_row(&text(&opcode, &scratch(format.bits), &sources), &sources, move |sources| {
            let Outcome { raised, optional, .. } = outcome(sources);
            (raised, optional)
        })
    });
    check_detecting(&Vec::from_iter(rows));
}

fn invalid_if(condition: bool) -> (u64, u64) {
    (u64::from(condition) * INVALID, 0)
}

#[test]
fn flags_of_comparisons_and_bit_operations() {
    let mut rows = Vec::new();
    for format in FORMATS {
        let bits = format.bits;
        let pair = [source(format); 2];
        let mut add = |opcode: String, destination: &str, arity: usize, is_invalid: fn(Format, u64) -> bool| {
            rows.push(flag_row(&text(&opcode, destination, &pair[..arity]), &pair[..arity], move |sources| {
                invalid_if(sources[..arity].iter().any(|&bits| is_invalid(format, bits)))
            }));
        };
        for relation in ["eq", "lt", "geu", "num", "nan_ftz"] {
            add(format!("cmp_{relation}_b1_f{bits}"), "$c7", 2, Format::signals);
            add(format!("cmp_s{relation}_f32_f{bits}"), "$s9", 2, Format::is_nan);
        }
        add(format!("cvt_b1_f{bits}"), "$c7", 1, Format::signals);
        for (opcode, arity) in [("abs", 1), ("neg", 1), ("mov", 1), ("copysign", 2)] {
            add(format!("{opcode}_f{bits}"), &scratch(bits), arity, |_, _| false);
        }
        let class = text(&format!("class_b1_f{bits}"), "$c7", &pair[..1]) + ", 3";
        rows.push(flag_row(&class, &pair[..1], |_| (0, 0)));
    }
    check_detecting(&rows);
}

#[test]
fn flags_of_conversions_to_integers() {
    type Direction = (&'static str, fn(f64) -> f64);
    let directions: [Direction; 4] =
        [("upi", f64::ceil), ("downi", f64::floor), ("zeroi", f64::trunc), ("neari", f64::round_ties_even)];
    let mut rows = Vec::new();
    for format in FORMATS {
        // The 24 pairs of a type and a form take the directions and `ftz` in turn.
        for turn in 0..4 * INTEGERS.len() {
            let (name, signed, bits) = INTEGERS[turn / 4];
            let signals = turn & 1 != 0;
            let saturates = turn & 2 != 0;
            let (direction, round) = directions[(turn + turn / 4 + format.bits as usize / 32) % 4];
            let ftz = turn % 3 == 0;
            let prefix = if signals { "s" } else { "" };
            let suffix = if saturates { "_sat" } else { "" };
            let opcode = format!("cvt{}_{prefix}{direction}{suffix}_{name}_f{}", ftz_modifier(ftz), format.bits);
            rows.push(flag_row(&text(&opcode, &scratch(bits), &[many(format)]), &[many(format)], move |[a, ..]| {
                let value = format.value(a, ftz);
                let whole = round(value) as i128;
                match number(whole as u64, signed, bits) == whole {
                    _ if value.is_nan() => invalid_if(!saturates || format.signals(a)),
                    true => (u64::from(signals && round(value) != value) * INEXACT, 0),
                    false if saturates => (0, 31),
                    false => (INVALID, 0),
                }
            }));
        }
    }
    check_detecting(&rows);
}

/// The sources are `(a, b)` and `(c, a)`.
#[test]
fn flags_of_packed_operations() {
    let pairs = [
        (HALF, "$s9", "$s5", "$s6", "bitinsert_u32 $s5, {0}, {1}, 16, 16; bitinsert_u32 $s6, {2}, {0}, 16, 16"),
        (
            SINGLE,
            "$d9",
            "$d28",
            "$d29",
            "mov_f32 $s5, {0}; mov_f32 $s6, {1}; mov_f32 $s7, {2};
            combine_v2_b64_b32 $d28, ($s5, $s6); combine_v2_b64_b32 $d29, ($s7, $s5)",
        ),
        (
            DOUBLE,
            "$q2",
            "$q0",
            "$q1",
            "mov_f64 $d27, {0}; mov_f64 $d28, {1}; mov_f64 $d29, {2};
            combine_v2_b128_b64 $q0, ($d27, $d28); combine_v2_b128_b64 $q1, ($d29, $d27)",
        ),
    ];
    let mut rows = Vec::new();
    for (format, result, left, right, pack) in pairs {
        let bits = format.bits;
        let sources = [source(format); 3];
        for (name, ftz, control) in
            [("add", false, "pp"), ("mul", true, "ps"), ("div", false, "ss"), ("max", false, "sp")]
        {
            let text = format!("{pack}; {name}{}_{control}_f{bits}x2 {result}, {left}, {right}", ftz_modifier(ftz));
            rows.push(flag_row(&text, &sources, move |[a, b, c, _]| {
                let second = [if control.starts_with('p') { b } else { a }, if control.ends_with('p') { a } else { c }];
                let [low, high] = [[a, c], second].map(|pair| Rules { format, mode: "near", ftz }.operate(name, &pair));
                (low.raised | high.raised, (low.optional | high.optional) & !(low.raised | high.raised))
            }));
        }
        let text = format!("{pack}; cmp_slt_pp_u{bits}x2_f{bits}x2 {result}, {left}, {right}");
        rows.push(flag_row(&text, &sources, move |[a, b, c, _]| {
            invalid_if([a, b, c].iter().any(|&x| format.is_nan(x)))
        }));
    }
    check_detecting(&rows);
}
