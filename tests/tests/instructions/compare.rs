//! `cmp`.

use crate::float;
use crate::integer::INTEGERS;
use crate::operands::Type::{self, *};
use crate::operands::number;
use crate::row::{Row, row};
use crate::runner::check;
use std::cmp::Ordering::{self, *};

/// The relations for which each comparison is true; `None` is "unordered". The first six also take integers.
const COMPARISONS: [(&str, &[Option<Ordering>]); 14] = [
    ("eq", &[Some(Equal)]),
    ("ne", &[Some(Less), Some(Greater)]),
    ("lt", &[Some(Less)]),
    ("le", &[Some(Less), Some(Equal)]),
    ("gt", &[Some(Greater)]),
    ("ge", &[Some(Greater), Some(Equal)]),
    ("equ", &[None, Some(Equal)]),
    ("neu", &[None, Some(Less), Some(Greater)]),
    ("ltu", &[None, Some(Less)]),
    ("leu", &[None, Some(Less), Some(Equal)]),
    ("gtu", &[None, Some(Greater)]),
    ("geu", &[None, Some(Greater), Some(Equal)]),
    ("num", &[Some(Less), Some(Equal), Some(Greater)]),
    ("nan", &[None]),
];

/// Each type of result, and its bits for "true".
const RESULTS: [(&str, Type, u64); 7] = [
    ("b1", B1, 1),
    ("u32", I32, u64::MAX),
    ("s32", I32, u64::MAX),
    ("u64", I64, u64::MAX),
    ("s64", I64, u64::MAX),
    ("f32", F32, 1_f32.to_bits() as u64),
    ("f64", F64, 1_f64.to_bits()),
];

/// `pattern` is the opcode with `OP` and `RESULT` to fill in.
fn comparison(
    pattern: &str,
    (operation, result): (usize, usize),
    source: Type,
    relation: impl Fn(u64, u64) -> Option<Ordering> + 'static,
) -> Row {
    let (operation, true_for) = COMPARISONS[operation];
    let (name, result, truth) = RESULTS[result];
    let opcode = pattern.replace("OP", operation).replace("RESULT", name);
    row(opcode, result, &[source; 2], move |[a, b, ..]| if true_for.contains(&relation(a, b)) { truth } else { 0 })
}

/// Each of `operations` comparisons with a b1 result, and each other result with one of them.
fn pairings(operations: usize) -> impl Iterator<Item = (usize, usize)> {
    let others = (1..RESULTS.len()).map(move |result| (5 * result % operations, result));
    (0..operations).map(|operation| (operation, 0)).chain(others)
}

#[test]
fn integers() {
    let mut rows = Vec::new();
    for (name, signed, bits) in INTEGERS {
        let relation = move |a, b| number(a, signed, bits).partial_cmp(&number(b, signed, bits));
        let pattern = format!("cmp_OP_RESULT_{name}");
        rows.extend(pairings(6).map(|pair| comparison(&pattern, pair, Type::integer(bits), relation)));
    }
    rows.extend(pairings(2).map(|pair| comparison("cmp_OP_RESULT_b1", pair, B1, |a, b| a.partial_cmp(&b))));
    check(&rows);
}

fn floats(bits: u32) {
    let relation = |ftz| move |a, b| float::read(a, bits, ftz).partial_cmp(&float::read(b, bits, ftz));
    let make =
        |pattern: &str, pair, ftz| comparison(&format!("{pattern}_f{bits}"), pair, Type::float(bits), relation(ftz));
    let mut rows = Vec::from_iter(pairings(COMPARISONS.len()).map(|pair| make("cmp_OP_RESULT", pair, false)));
    for operation in 0..COMPARISONS.len() {
        // Every signaling form is tried with `ftz` in one width and without it in the other.
        let ftz = (operation % 2 == 0) == (bits == 32);
        rows.push(make(if ftz { "cmp_sOP_ftz_RESULT" } else { "cmp_sOP_RESULT" }, (operation, 0), ftz));
        if !ftz {
            rows.push(make("cmp_OP_ftz_RESULT", (operation, 0), true));
        }
    }
    check(&rows);
}

#[test]
fn floats_f32() {
    floats(32);
}

#[test]
fn floats_f64() {
    floats(64);
}
