//! What each arithmetic instruction computes from its operands, following AMD's RDNA 2 manual.

mod floats;
mod integers;
mod scalar;

use crate::float::{Interval, Unit};
use crate::softfloat::{DOUBLE, Format, HALF, SINGLE};
use std::collections::BTreeMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    /// Two halves in a word.
    Halves,
    /// A lane's bit of a mask, or SCC for a scalar instruction.
    Bit,
}

/// Each operand in two ways: as an integer of its type or a float's bits, and as a float's value.
#[derive(Clone, Copy)]
pub struct Operands {
    pub integers: [i128; 3],
    pub reals: [f64; 3],
    /// That of the result if it is a float, and else of the first operand.
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// The exact number. The model wraps it or clamps it.
    Integer(i128),
    Real(Interval),
    Halves([Interval; 2]),
    /// The manual leaves it open.
    Open,
}

/// What a scalar instruction makes of SCC.
#[derive(Clone, Copy)]
pub enum Scc {
    Kept,
    NonZero,
    /// Whether the exact result does not fit its type.
    Overflow,
    Test(fn([i128; 3]) -> bool),
}

pub struct Definition {
    pub operands: Vec<Type>,
    pub result: Type,
    /// Whether the last operand is the destination, and so is not written out.
    pub accumulates: bool,
    /// Whether the exact result's next bit goes to a mask.
    pub carries: bool,
    pub scc: Scc,
    pub compute: Box<dyn Fn(Operands) -> Value + Send + Sync>,
}

#[derive(Default)]
struct Table(BTreeMap<String, Definition>);

pub static DEFINITIONS: LazyLock<BTreeMap<String, Definition>> = LazyLock::new(|| {
    let mut table = Table::default();
    scalar::define(&mut table);
    integers::define(&mut table);
    floats::define(&mut table);
    table.0
});

impl Table {
    /// A signature such as `v_fmac_#(#, #, old #) -> # for f32 f16` defines an instruction for each word after `for`.
    /// `old` marks the destination as an operand, and a result may end in `+carry`.
    fn add(&mut self, signature: &str, scc: Scc, compute: impl Fn(Operands) -> Value + Clone + Send + Sync + 'static) {
        let (pattern, fillers) = signature.split_once(" for ").unwrap_or((signature, ""));
        for filler in fillers.split(' ') {
            let text = pattern.replace('#', filler);
            let (name, rest) = text.split_once('(').unwrap();
            let (operands, result) = rest.split_once(") -> ").unwrap();
            let definition = Definition {
                operands: operands.split(", ").map(|word| Type::parse(word.trim_start_matches("old "))).collect(),
                result: Type::parse(result.trim_end_matches("+carry")),
                accumulates: operands.contains("old "),
                carries: result.ends_with("+carry"),
                scc,
                compute: Box::new(compute.clone()),
            };
            assert!(self.0.insert(name.into(), definition).is_none(), "{name} is defined twice");
        }
    }

    fn scalar(
        &mut self,
        signature: &str,
        scc: Scc,
        compute: impl Fn([i128; 3]) -> i128 + Copy + Send + Sync + 'static,
    ) {
        self.add(signature, scc, move |operands| Value::Integer(compute(operands.integers)));
    }

    fn integer(&mut self, signature: &str, compute: impl Fn([i128; 3]) -> i128 + Copy + Send + Sync + 'static) {
        self.scalar(signature, Scc::Kept, compute);
    }

    fn float<T: Into<Interval> + 'static>(&mut self, signature: &str, compute: fn(Unit, [f64; 3]) -> T) {
        self.add(signature, Scc::Kept, move |it| Value::Real(compute(it.unit, it.reals).into()));
    }

    fn mixed(&mut self, signature: &str, compute: fn(Operands) -> Value) {
        self.add(signature, Scc::Kept, compute);
    }
}

impl Type {
    fn parse(word: &str) -> Type {
        match (word, &word[..1], word[1..].parse()) {
            ("halves", ..) => Type::Halves,
            ("bit", ..) => Type::Bit,
            (_, "u" | "b", Ok(bits)) => Type::Unsigned(bits),
            (_, "i", Ok(bits)) => Type::Signed(bits),
            (_, "f", Ok(bits)) => Type::Float(bits),
            _ => panic!("{word} is no type"),
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::Unsigned(bits) | Type::Signed(bits) | Type::Float(bits) => bits,
            Type::Halves => 32,
            Type::Bit => 1,
        }
    }

    pub fn format(self) -> Option<Format> {
        [HALF, SINGLE, DOUBLE].into_iter().find(|format| self == Type::Float(format.bits))
    }

    pub fn wrap(self, value: i128) -> i128 {
        field(value, 0, self.bits().into(), matches!(self, Type::Signed(_)))
    }

    pub fn saturate(self, value: i128) -> i128 {
        let least = if let Type::Signed(bits) = self { -1 << (bits - 1) } else { 0 };
        value.clamp(least, least + ones(self.bits().into()))
    }
}

pub fn ones(count: i128) -> i128 {
    ((1_u128 << count) - 1) as i128
}

pub fn field(value: i128, first: i128, bits: i128, is_signed: bool) -> i128 {
    let unsigned = value >> first & ones(bits);
    let is_negative = is_signed && bits > 0 && unsigned >> (bits - 1) != 0;
    if is_negative { unsigned | !ones(bits) } else { unsigned }
}

/// How many bits come before the first with this value, or -1.
fn search(value: i128, mut places: impl Iterator<Item = i128>, bit: i128) -> i128 {
    places.position(|place| value >> place & 1 == bit).map_or(-1, |count| count as i128)
}
