//! The arithmetic that conversions and sampling are written in.

use half::f16;

#[derive(Clone, Copy)]
pub enum Unary {
    /// From a signed integer.
    ToFloat,
    /// Of a whole number that fits a signed integer.
    ToInteger,
    Floor,
    /// To the nearest whole number, a tie to the even one.
    Round,
    Sqrt,
    /// From the low 16 bits; the others are zero.
    FromHalf,
    ToHalf,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Add,
    Sub,
    And,
    Or,
    Shl,
    UShr,
    SShr,
    SMin,
    SMax,
    UMin,
    FAdd,
    FSub,
    FMul,
    FDiv,
}

#[derive(Clone, Copy)]
pub enum Test {
    UnsignedLess,
    /// These two are false for NaN.
    FloatLess,
    FloatEqual,
}

/// Computes with 32-bit words, each of which may be taken as an integer or as a float.
pub trait Machine {
    type Word: Copy;

    fn int(&self, value: i32) -> Self::Word;

    fn unary(&self, op: Unary, a: Self::Word) -> Self::Word;

    fn binary(&self, op: Binary, a: Self::Word, b: Self::Word) -> Self::Word;

    /// The first of `choices` if the test holds for `sides`, and otherwise the second.
    fn choose(&self, test: Test, sides: [Self::Word; 2], choices: [Self::Word; 2]) -> Self::Word;

    fn float(&self, value: f32) -> Self::Word {
        self.int(value.to_bits() as i32)
    }

    fn with_int(&self, op: Binary, a: Self::Word, b: i32) -> Self::Word {
        self.binary(op, a, self.int(b))
    }

    fn with_float(&self, op: Binary, a: Self::Word, b: f32) -> Self::Word {
        self.binary(op, a, self.float(b))
    }

    /// NaN gives `low`.
    fn clamp(&self, value: Self::Word, low: Self::Word, high: Self::Word) -> Self::Word {
        let raised = self.choose(Test::FloatLess, [low, value], [value, low]);
        self.choose(Test::FloatLess, [raised, high], [raised, high])
    }
}

/// Computes on the spot.
pub struct Native;

impl Machine for Native {
    type Word = u32;

    #[inline]
    fn int(&self, value: i32) -> u32 {
        value as u32
    }

    #[inline]
    fn unary(&self, op: Unary, a: u32) -> u32 {
        let x = f32::from_bits(a);
        match op {
            Unary::ToFloat => (a as i32 as f32).to_bits(),
            Unary::ToInteger => x as i32 as u32,
            Unary::Floor => x.floor().to_bits(),
            // `round_ties_even` would follow the rounding mode of the kernel that asks.
            Unary::Round if x.fract().abs() == 0.5 => (2.0 * (x / 2.0).round()).to_bits(),
            Unary::Round => x.round().to_bits(),
            Unary::Sqrt => x.sqrt().to_bits(),
            Unary::FromHalf => f16::from_bits(a as u16).to_f32().to_bits(),
            Unary::ToHalf => f16::from_f32(x).to_bits().into(),
        }
    }

    #[inline]
    fn binary(&self, op: Binary, a: u32, b: u32) -> u32 {
        let [x, y] = [a, b].map(f32::from_bits);
        match op {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Shl => a.wrapping_shl(b),
            Binary::UShr => a.wrapping_shr(b),
            Binary::SShr => (a as i32).wrapping_shr(b) as u32,
            Binary::SMin => (a as i32).min(b as i32) as u32,
            Binary::SMax => (a as i32).max(b as i32) as u32,
            Binary::UMin => a.min(b),
            Binary::FAdd => (x + y).to_bits(),
            Binary::FSub => (x - y).to_bits(),
            Binary::FMul => (x * y).to_bits(),
            Binary::FDiv => (x / y).to_bits(),
        }
    }

    #[inline]
    fn choose(&self, test: Test, [a, b]: [u32; 2], [yes, no]: [u32; 2]) -> u32 {
        let holds = match test {
            Test::UnsignedLess => a < b,
            Test::FloatLess => f32::from_bits(a) < f32::from_bits(b),
            Test::FloatEqual => f32::from_bits(a) == f32::from_bits(b),
        };
        if holds { yes } else { no }
    }
}
