//! HSAIL text under construction, with fresh registers and labels.

use std::fmt::{self, Display};

#[derive(Clone, Copy)]
pub enum Operand {
    C(u32),
    S(u32),
    D(u32),
    Number(i64),
}

impl Display for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::C(index) => write!(formatter, "$c{index}"),
            Operand::S(index) => write!(formatter, "$s{index}"),
            Operand::D(index) => write!(formatter, "$d{index}"),
            Operand::Number(number) => write!(formatter, "{number}"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Label(u32);

impl Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "@l{}", self.0)
    }
}

/// Adds one instruction to a generator's listing.
macro_rules! emit {
    ($generator:ident, $($format:tt)*) => {{
        let instruction = format!($($format)*);
        $generator.code.line(&format!("\t{instruction};"))
    }};
}
pub(super) use emit;

/// Registers below this one are the generator's variables.
const FIRST_TEMPORARY: u32 = 10;

#[derive(Default)]
pub struct Listing {
    text: String,
    c_count: u32,
    s_count: u32,
    d_count: u32,
    label_count: u32,
}

impl Listing {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    /// Adds a variable, ahead of all instructions.
    pub fn define(&mut self, variable: &str) {
        self.text.insert_str(0, &format!("\t{variable};\n"));
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count)
    }

    pub fn place(&mut self, label: Label) {
        self.line(&format!("{label}:"));
    }

    pub fn new_s(&mut self) -> Operand {
        self.s_count += 1;
        Operand::S(FIRST_TEMPORARY + self.s_count)
    }

    pub fn new_d(&mut self) -> Operand {
        self.d_count += 1;
        Operand::D(FIRST_TEMPORARY + self.d_count)
    }

    /// Adds an instruction with a new `$s` register as its destination.
    pub fn s<const N: usize>(&mut self, opcode: &str, sources: [Operand; N]) -> Operand {
        let destination = self.new_s();
        self.instruction(opcode, destination, &sources)
    }

    /// Adds an instruction with a new `$d` register as its destination.
    pub fn d<const N: usize>(&mut self, opcode: &str, sources: [Operand; N]) -> Operand {
        let destination = self.new_d();
        self.instruction(opcode, destination, &sources)
    }

    /// Adds an instruction with a `$c` register as its destination. These are few, so use it within the statement.
    pub fn c<const N: usize>(&mut self, opcode: &str, sources: [Operand; N]) -> Operand {
        self.c_count += 1;
        self.instruction(opcode, Operand::C(FIRST_TEMPORARY + self.c_count % 16), &sources)
    }

    fn instruction(&mut self, opcode: &str, destination: Operand, sources: &[Operand]) -> Operand {
        let sources: String = sources.iter().map(|source| format!(", {source}")).collect();
        self.line(&format!("\t{opcode} {destination}{sources};"));
        destination
    }
}
