//! One instruction and what it must give.

use crate::operands::Type;

/// The bits of an instruction's sources; those that it lacks are zero.
pub type Sources = [u64; 4];

#[derive(Clone, Copy, Debug)]
pub enum Expected {
    Bits(u64),
    /// The manual allows both.
    Either(u64, u64),
    /// In the bits of the mask, it is one of the three.
    Masked([u64; 3], u64),
    /// Any result will do, but there must be no trap.
    Undefined,
}

impl Expected {
    /// A float that is expected to be a NaN may be any quiet NaN.
    pub fn allows(self, actual: u64, result: Type) -> bool {
        let matches = |bits: u64| match result {
            Type::F32 if f32::from_bits(bits as u32).is_nan() => actual & 0x7fc0_0000 == 0x7fc0_0000,
            Type::F64 if f64::from_bits(bits).is_nan() => (actual >> 51) & 0xfff == 0xfff,
            _ if result.is_wide() => actual == bits,
            _ => actual as u32 == bits as u32,
        };
        match self {
            Expected::Bits(bits) => matches(bits),
            Expected::Either(first, second) => matches(first) || matches(second),
            Expected::Masked(choices, mask) => choices.iter().any(|choice| (choice ^ actual) & mask == 0),
            Expected::Undefined => true,
        }
    }
}

impl From<u64> for Expected {
    fn from(bits: u64) -> Expected {
        Expected::Bits(bits)
    }
}

impl From<i128> for Expected {
    fn from(number: i128) -> Expected {
        Expected::Bits(number as u64)
    }
}

impl From<bool> for Expected {
    fn from(truth: bool) -> Expected {
        Expected::Bits(truth.into())
    }
}

impl<T: Into<Expected>> From<Option<T>> for Expected {
    fn from(result: Option<T>) -> Expected {
        result.map_or(Expected::Undefined, T::into)
    }
}

pub struct Row {
    /// HSAIL with `{result}` and `{0}` to `{3}` for the operands. It may use `$s5` to `$s7`, `$s9`, `$d9` and `$q`s.
    pub text: String,
    pub result: Type,
    pub sources: Vec<Type>,
    pub reference: Box<dyn Fn(Sources) -> Expected>,
    /// Try the last source as an immediate with each of its values, since compilers treat many of them specially.
    pub every_immediate: bool,
}

/// `text` is an opcode, or whole instructions as [`Row::text`] has them.
pub fn row<R: Into<Expected>>(
    text: impl Into<String>,
    result: Type,
    sources: &[Type],
    reference: impl Fn(Sources) -> R + 'static,
) -> Row {
    let mut text = text.into();
    if !text.contains(' ') {
        text += " {result}";
        text.extend((0..sources.len()).map(|index| format!(", {{{index}}}")));
    }
    let reference = Box::new(move |sources| reference(sources).into());
    Row { text, result, sources: sources.into(), reference, every_immediate: false }
}

impl Row {
    pub fn with_every_immediate(self) -> Row {
        Row { every_immediate: true, ..self }
    }
}
