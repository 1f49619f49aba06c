//! The variables in which a debugger finds values.

use crate::ir::{Function, Kind, Shown};
use std::collections::BTreeMap;

/// Where a debugger finds a value. Each is a union of its readings.
pub fn shown(Shown { letter, number, half }: Shown) -> String {
    format!("reg.{letter}{number}{}.u", half.map(|half| format!("[{half}]")).unwrap_or_default())
}

/// Declares the values that a function shows.
pub fn declare_shown(f: &Function) -> String {
    let mut fields = BTreeMap::new();
    for value in f.instructions(&f.reachable()) {
        if let Kind::Show(Shown { letter, number, half }) = f[value].kind {
            let readings = match f[f[value].args[0]].ty.bits() {
                1 => "b1 u;".into(),
                bits => format!("u{bits} u; s{bits} s; f{bits} f;"),
            };
            let count = if half.is_some() { "[2]" } else { "" };
            fields.insert((letter, number), format!("union {{ {readings} }} {letter}{number}{count}; "));
        }
    }
    if fields.is_empty() {
        String::new()
    } else {
        format!("struct {{ {}}} reg;\n", String::from_iter(fields.into_values()))
    }
}
