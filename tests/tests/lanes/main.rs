//! The lanes of a gang are invisible: inactive ones touch no memory and trap on nothing, and an index that wraps
//! between two of them is right.
//!
//! A stray access kills the process. `GANGWAY_TEST_TRACE=1` shows which kernel made it.

mod inactive;
mod sparse;
mod traps;
mod wrapping;

/// What one load or store moves.
#[derive(Clone, Copy)]
struct Element {
    /// The vector modifier, if any.
    vector: &'static str,
    kind: &'static str,
    registers: &'static str,
    bytes: usize,
}

const ELEMENTS: [Element; 7] = [
    Element { vector: "", kind: "u8", registers: "$s20", bytes: 1 },
    Element { vector: "", kind: "s16", registers: "$s20", bytes: 2 },
    Element { vector: "", kind: "u32", registers: "$s20", bytes: 4 },
    Element { vector: "", kind: "f64", registers: "$d20", bytes: 8 },
    Element { vector: "", kind: "b128", registers: "$q0", bytes: 16 },
    Element { vector: "_v2", kind: "u32", registers: "($s20, $s21)", bytes: 8 },
    Element { vector: "_v4", kind: "u8", registers: "($s20, $s21, $s22, $s23)", bytes: 4 },
];

impl Element {
    /// Copies an element between the global addresses in two registers.
    fn copy(self, from: &str, to: &str) -> String {
        let Element { vector, kind, registers, .. } = self;
        format!("ld{vector}_global_{kind} {registers}, [{from}]; st{vector}_global_{kind} {registers}, [{to}];")
    }

    fn kernel_name(self, prefix: &str) -> String {
        format!("{prefix}{}_{}", self.vector, self.kind)
    }
}
