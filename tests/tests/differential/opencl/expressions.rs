//! Expressions of OpenCL C that have one right value. Floats stay finite, and only exact operations work on them.

use fastrand::Rng;
use std::fmt::{self, Display};

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub element: &'static str,
    pub length: usize,
}

pub const UINT: Type = Type { element: "uint", length: 1 };
const ELEMENTS: [&str; 13] =
    ["uint", "uint", "int", "int", "uchar", "char", "ushort", "short", "ulong", "long", "float", "float", "double"];

impl Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.length == 1 {
            formatter.write_str(self.element)
        } else {
            write!(formatter, "{}{}", self.element, self.length)
        }
    }
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self.element, "float" | "double")
    }

    pub fn scalar(self) -> Type {
        Type { length: 1, ..self }
    }

    /// The unsigned integers of the same size.
    pub fn unsigned(self) -> Type {
        let element = match self.element.trim_start_matches('u') {
            "char" => "uchar",
            "short" => "ushort",
            "int" | "float" => "uint",
            _ => "ulong",
        };
        Type { element, ..self }
    }
}

pub struct Scope {
    pub random: Rng,
    pub variables: Vec<(String, Type)>,
    /// Expressions of type `uint`: arguments, IDs and counters.
    pub words: Vec<String>,
}

impl Scope {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn any_type(&mut self) -> Type {
        Type { element: self.pick(&ELEMENTS), length: self.pick(&[1, 1, 1, 1, 1, 2, 3, 4]) }
    }

    pub fn word(&mut self) -> String {
        let word = self.pick(&self.words.clone());
        match self.random.u32(0..6) {
            0 | 1 => format!("in[{word} & 1023]"),
            2 => format!("({word} * {}u + {}u)", self.random.u32(1..9), self.random.u32(0..9)),
            _ => word,
        }
    }

    pub fn condition(&mut self) -> String {
        let ty = self.any_type();
        let relation = self.pick(&["<", "<=", "==", "!=", ">", ">="]);
        match self.random.u32(0..6) {
            0 => format!("({} {} {})", self.condition(), self.pick(&["&&", "||"]), self.condition()),
            1 | 2 => {
                let test = format!("({} {relation} {})", self.leaf(ty), self.leaf(ty));
                if ty.length == 1 { test } else { format!("{}{test}", self.pick(&["any", "all"])) }
            }
            _ => format!("(({} & 7) {relation} {})", self.word(), self.random.u32(1..7)),
        }
    }

    /// A variable, some of its elements or a word, converted.
    fn leaf(&mut self, ty: Type) -> String {
        let (mut text, mut from) = match self.random.u32(0..3) {
            _ if self.variables.is_empty() => (self.word(), UINT),
            0 => (self.word(), UINT),
            _ => self.pick(&self.variables.clone()),
        };
        if from.length > 1 {
            let elements: String = (0..ty.length).map(|_| self.random.usize(..from.length).to_string()).collect();
            text = format!("{text}.s{elements}");
            from.length = ty.length;
        }
        let to = Type { length: from.length, ..ty };
        let rounding = self.pick(&["", "", "_rte", "_rtp", "_rtn", "_rtz"]);
        let converted = match (from.is_float(), to.is_float()) {
            (false, true) => format!("convert_{to}(convert_{}({text}))", Type { element: "short", ..to }),
            (true, true) => format!("convert_{to}{rounding}({text})"),
            (true, false) => format!("convert_{to}_sat{rounding}({text})"),
            (false, false) => format!("convert_{to}{}({text})", self.pick(&["", "", "_sat"])),
        };
        format!("(({ty}){converted})")
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || self.random.u32(0..5) == 0 {
            return self.leaf(ty);
        }
        let [x, y, z] = [depth - 1, depth / 3, 0].map(|depth| self.expression(ty, depth));
        let unsigned = ty.unsigned();
        let one = format!("({ty})1");
        let text = match (ty.is_float(), self.random.u32(0..12)) {
            (_, 0) => format!("{} ? {x} : {y}", self.condition()),
            (_, 1) if ty.length > 1 => format!("{x} < {z} ? {y} : {z}"),
            (_, 2) if ty.length == 2 || ty.length == 4 => format!("shuffle2({x}, {y}, {})", self.leaf(unsigned)),
            (true, 1..6) => format!("{x} {} {y} * ({ty})0.37f", self.pick(&["+", "-", "*"])),
            (true, 6) => format!("fma({x}, {y}, {z})"),
            (true, 7) => format!("{x} / (fabs({y}) + {one})"),
            (true, 8) => format!("sqrt(fabs({x}))"),
            (true, 9) => format!("{}({x}, {y})", self.pick(&["fmin", "fmax", "fdim", "step"])),
            (true, _) => format!("{}({x})", self.pick(&["floor", "ceil", "rint", "trunc", "round", "fabs", "-"])),
            (false, 1..7) => {
                // Narrow scalars would be promoted to `int`, which may not overflow.
                let wide = if ty.length == 1 && unsigned.element != "ulong" { UINT } else { unsigned };
                let operator = self.pick(&["+", "+", "-", "*", "^", "&", "|", "<<"]);
                format!("convert_{ty}(convert_{wide}({x}) {operator} convert_{wide}({y}))")
            }
            (false, 7) => format!("{x} {} (({y} & ({ty})63) | {one})", self.pick(&["/", "%", ">>"])),
            (false, 8) => {
                // PoCL 3.1 takes the `abs` of the least number to be undefined.
                let abs = format!("abs(({ty})({x} | {one}))");
                format!("as_{ty}({})", self.pick(&[format!("clz({x})"), format!("popcount({x})"), abs]))
            }
            (false, 9) => format!("{}({x}, {y}, {z})", self.pick(&["bitselect", "select", "mad_sat"])),
            (false, _) => {
                let name = self.pick(&["min", "max", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate"]);
                format!("{name}({x}, {y})")
            }
        };
        format!("(({ty})({text}))")
    }

    /// What may be stored: a float is brought back into range.
    pub fn value(&mut self, ty: Type) -> String {
        let expression = self.expression(ty, 2);
        if ty.is_float() { format!("clamp({expression}, ({ty})-30000, ({ty})30000)") } else { expression }
    }
}
