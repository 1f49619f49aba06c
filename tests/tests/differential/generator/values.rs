//! Expressions, conditions and assignments.
//!
//! Floats never hold a signaling NaN, and their bits are seen only through [`Generator::float_bits`].

use super::listing::{Operand, Operand::*, emit};
use super::{ARGUMENTS, DOUBLE, FLAGS, FLOAT, Generator, LONG, SHARED, WORDS};
use crate::input::CONSTANT_TABLE;

/// What a value depends on.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Uniform,
    Group,
    /// The same for the whole group, but loaded through a varying address.
    Disguised,
    X,
    Y,
    Z,
    Linear,
    Data,
    Variable,
}

impl Source {
    pub fn same_for_group(self) -> bool {
        matches!(self, Source::Uniform | Source::Group | Source::Disguised)
    }
}

pub const COMPARISONS: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];

impl Generator {
    pub fn any_source(&mut self) -> Source {
        use Source::*;
        self.pick(&[Uniform, Uniform, Group, X, X, Y, Z, Linear, Data, Data, Variable, Variable])
    }

    pub fn group_source(&mut self) -> Source {
        self.pick(&[Source::Uniform, Source::Uniform, Source::Group, Source::Disguised])
    }

    /// The source of a construct's conditions. Kernels with barriers lean towards those that keep the group together.
    pub fn control_source(&mut self) -> Source {
        if self.features.barriers && self.converged && self.random.bool() {
            self.group_source()
        } else {
            self.any_source()
        }
    }

    pub fn any_value(&mut self) -> Operand {
        let source = self.any_source();
        self.value(source)
    }

    /// A register with a 32-bit value.
    pub fn value(&mut self, source: Source) -> Operand {
        let value = match source {
            Source::Uniform => self.uniform(),
            Source::Group if self.features.groups => {
                let query = self.pick(&["workgroupid_u32", "workgroupid_u32", "currentworkgroupsize_u32"]);
                let dimension = self.pick(&[0, 0, 1, 2]);
                self.code.s(query, [Number(dimension)])
            }
            Source::Group => self.uniform(),
            Source::Disguised => {
                let id = self.flat_id();
                self.table_entry(CONSTANT_TABLE, id)
            }
            Source::X => self.id(0),
            Source::Y => self.id(1),
            Source::Z => self.id(2),
            Source::Linear => {
                let x = self.id(0);
                let y = self.id(1);
                let stride = self.number(-3..9);
                if self.random.bool() { self.code.s("mad_u32", [y, stride, x]) } else { self.flat_id() }
            }
            Source::Data => {
                let id = self.flat_id();
                let offset = 4 * self.random.i64(0..64);
                self.table_entry(offset, id)
            }
            Source::Variable => self.pick(&WORDS),
        };
        if self.counters.is_empty() || self.random.bool() {
            return value;
        }
        let counter = self.pick(&self.counters.clone());
        self.code.s("add_u32", [value, counter])
    }

    fn uniform(&mut self) -> Operand {
        match self.random.u32(0..6) {
            0 => {
                let dimension = self.number(0..3);
                self.code.s("gridsize_u32", [dimension])
            }
            1 => {
                let argument = self.pick(&ARGUMENTS);
                let index = self.code.s("and_b32", [argument, Number(255)]);
                self.table_entry(0, index)
            }
            2 | 3 => self.pick(&SHARED),
            _ => self.pick(&ARGUMENTS),
        }
    }

    pub fn id(&mut self, dimension: i64) -> Operand {
        let local = self.features.groups && self.random.bool();
        self.code.s(if local { "workitemid_u32" } else { "workitemabsid_u32" }, [Number(dimension)])
    }

    /// The flattened absolute ID, asked for or worked out.
    pub fn flat_id(&mut self) -> Operand {
        if self.one_in(3) { self.id_in_order([2, 1, 0]) } else { self.code.s("workitemflatabsid_u32", []) }
    }

    /// A number of its own for each work-item, with the last of the dimensions running fastest.
    pub fn id_in_order(&mut self, dimensions: [i64; 3]) -> Operand {
        let mut flat = self.code.s("workitemabsid_u32", [Number(dimensions[0])]);
        for &dimension in &dimensions[1..] {
            let size = self.code.s("gridsize_u32", [Number(dimension)]);
            let id = self.code.s("workitemabsid_u32", [Number(dimension)]);
            flat = self.code.s("mad_u32", [flat, size, id]);
        }
        flat
    }

    /// A value from 0 to `mask`.
    pub fn masked(&mut self, source: Source, mask: i64) -> Operand {
        let value = self.value(source);
        self.code.s("and_b32", [value, Number(mask)])
    }

    pub fn condition(&mut self, source: Source) -> Operand {
        let comparison = self.pick(&COMPARISONS);
        let sign = self.pick(&["s", "u"]);
        let opcode = format!("cmp_{comparison}_b1_{sign}32");
        match (source, self.random.u32(0..5)) {
            (Source::Variable, 0 | 1) => self.pick(&FLAGS),
            (Source::Variable, 2) => {
                let comparison = self.pick(&["lt", "ge", "ltu", "geu", "ne", "equ"]);
                let other = self.small_float("f32");
                self.code.c(&format!("cmp_{comparison}_b1_f32"), [FLOAT, other])
            }
            (Source::Variable, 3) => {
                let other = self.long_value();
                self.code.c(&format!("cmp_{comparison}_b1_{sign}64"), [LONG, other])
            }
            // A bare ID against a limit, which can become a loop bound.
            (Source::X | Source::Y | Source::Z | Source::Linear, 0..3) => {
                let id = self.value(source);
                let mask = if matches!(source, Source::X | Source::Linear) { 31 } else { 3 };
                let limit = if self.random.bool() { self.number(0..mask) } else { self.masked(Source::Uniform, mask) };
                let operands = if self.one_in(4) { [limit, id] } else { [id, limit] };
                self.code.c(&opcode, operands)
            }
            _ => {
                let mask = self.pick(&[1, 3, 3, 7]);
                let value = self.masked(source, mask);
                let limit = self.number(1..mask.max(2));
                self.code.c(&opcode, [value, limit])
            }
        }
    }

    pub fn any_condition(&mut self) -> Operand {
        let source = self.any_source();
        self.condition(source)
    }

    /// Lets a 32-bit value change one of the variables.
    pub fn absorb(&mut self, value: Operand) {
        let word = self.pick(&WORDS);
        match self.random.u32(0..6) {
            0 => emit!(self, "mov_b32 {word}, {value}"),
            1 => emit!(self, "xor_b32 {word}, {word}, {value}"),
            2 => emit!(self, "mad_u32 {word}, {word}, 5, {value}"),
            _ => emit!(self, "add_u32 {word}, {word}, {value}"),
        }
    }

    pub fn shared_assignment(&mut self) {
        let source = self.group_source();
        let variable = self.pick(&SHARED);
        let value = self.value(source);
        emit!(self, "mad_u32 {variable}, {variable}, 3, {value}");
    }

    pub fn assignment(&mut self) {
        match self.random.u32(0..12) {
            0 => {
                let constant = self.number(-4..100);
                self.absorb(constant);
            }
            1 | 2 => {
                let value = self.any_value();
                self.absorb(value);
            }
            3..6 => {
                let value = self.word_expression();
                self.absorb(value);
            }
            6 | 7 => self.long_assignment(),
            8 => self.float_assignment(FLOAT, "f32"),
            9 => self.float_assignment(DOUBLE, "f64"),
            _ => {
                let flag = self.pick(&FLAGS);
                let other = self.pick(&FLAGS);
                let condition = self.any_condition();
                match self.pick(&["mov", "not", "and", "or", "xor"]) {
                    unary @ ("mov" | "not") => emit!(self, "{unary}_b1 {flag}, {condition}"),
                    binary => emit!(self, "{binary}_b1 {flag}, {other}, {condition}"),
                }
            }
        }
    }

    fn word_expression(&mut self) -> Operand {
        let left = self.any_value();
        let right = if self.one_in(3) { self.number(-2..34) } else { self.any_value() };
        match self.random.u32(0..10) {
            0 => {
                let condition = self.any_condition();
                self.code.s("cmov_b32", [condition, left, right])
            }
            1 => {
                let low = self.code.s("and_b32", [right, Number(63)]);
                let divisor = self.code.s("add_u32", [low, Number(1)]);
                let opcode = self.pick(&["div_u32", "div_s32", "rem_u32", "rem_s32"]);
                self.code.s(opcode, [left, divisor])
            }
            2 => {
                let opcode = self.pick(&["neg_s32", "not_b32", "abs_s32", "popcount_u32_b32", "cvt_s32_s8"]);
                self.code.s(opcode, [left])
            }
            3 => {
                let (opcode, source) = self.pick(&[
                    ("cvt_zeroi_sat_s32_f32", FLOAT),
                    ("cvt_neari_sat_u32_f64", DOUBLE),
                    ("cvt_u32_u64", LONG),
                    ("cvt_s32_b1", FLAGS[0]),
                ]);
                self.code.s(opcode, [source])
            }
            _ => {
                let opcode = self.pick(&[
                    "add_u32",
                    "sub_u32",
                    "mul_u32",
                    "mulhi_u32",
                    "shl_u32",
                    "shr_u32",
                    "shr_s32",
                    "and_b32",
                    "or_b32",
                    "xor_b32",
                    "min_s32",
                    "max_u32",
                ]);
                self.code.s(opcode, [left, right])
            }
        }
    }

    fn long_value(&mut self) -> Operand {
        let value = self.any_value();
        let extension = self.pick(&["cvt_s64_s32", "cvt_u64_u32"]);
        self.code.d(extension, [value])
    }

    fn long_assignment(&mut self) {
        let value = self.long_value();
        match self.random.u32(0..6) {
            0 => emit!(self, "mov_b64 {LONG}, {value}"),
            1 => emit!(self, "mad_u64 {LONG}, {LONG}, 0x100000001b3, {value}"),
            2 => {
                let condition = self.any_condition();
                emit!(self, "cmov_b64 {LONG}, {condition}, {LONG}, {value}");
            }
            _ => emit!(self, "{} {LONG}, {LONG}, {value}", self.pick(&["add_u64", "sub_u64", "xor_b64", "max_s64"])),
        }
    }

    fn small_float(&mut self, kind: &str) -> Operand {
        let source = self.any_source();
        let value = self.masked(source, 63);
        let opcode = format!("cvt_{kind}_s32");
        if kind == "f32" { self.code.s(&opcode, [value]) } else { self.code.d(&opcode, [value]) }
    }

    fn float_assignment(&mut self, variable: Operand, kind: &str) {
        let value = self.small_float(kind);
        let constant = if kind == "f32" { "-0.3f" } else { "-0.3" };
        match self.pick(&["add", "sub", "mul", "div", "min", "max", "fma", "mul and add", "sqrt", "convert"]) {
            "fma" => emit!(self, "fma_{kind} {variable}, {variable}, {constant}, {value}"),
            "mul and add" => {
                emit!(self, "mul_{kind} {variable}, {variable}, {constant}");
                emit!(self, "add_{kind} {variable}, {variable}, {value}");
            }
            "sqrt" => emit!(self, "sqrt_{kind} {variable}, {variable}"),
            "convert" if kind == "f32" => emit!(self, "cvt_f32_f64 {FLOAT}, {DOUBLE}"),
            "convert" => emit!(self, "cvt_f64_f32 {DOUBLE}, {FLOAT}"),
            binary => emit!(self, "{binary}_{kind} {variable}, {variable}, {value}"),
        }
    }

    /// The bits of the two float variables, with all ones for any NaN.
    pub fn float_bits(&mut self) -> (Operand, Operand) {
        let nan = self.code.c("cmp_nan_b1_f32", [FLOAT, FLOAT]);
        let float = self.code.s("cmov_b32", [nan, Number(-1), FLOAT]);
        let nan = self.code.c("cmp_nan_b1_f64", [DOUBLE, DOUBLE]);
        (float, self.code.d("cmov_b64", [nan, Number(-1), DOUBLE]))
    }
}
