//! IEEE 754 arithmetic on integers, with the manual's rules for `ftz`, NaNs and exceptions.

pub const INVALID: u64 = 1;
pub const DIVIDE_BY_ZERO: u64 = 2;
pub const OVERFLOW: u64 = 4;
pub const UNDERFLOW: u64 = 8;
pub const INEXACT: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub bits: u32,
    /// How many are stored after the point.
    digits: u32,
}

pub const HALF: Format = Format { bits: 16, digits: 10 };
pub const SINGLE: Format = Format { bits: 32, digits: 23 };
pub const DOUBLE: Format = Format { bits: 64, digits: 52 };

/// `magnitude * 2^exponent`. If digits were lost, the lowest bit is set.
#[derive(Clone, Copy)]
struct Exact {
    negative: bool,
    magnitude: u128,
    exponent: i32,
}

impl Exact {
    fn of(number: f64) -> Exact {
        let field = (number.to_bits() >> 52 & 0x7ff) as i32;
        let fraction = number.to_bits() & ((1 << 52) - 1);
        let magnitude = u128::from(fraction | u64::from(field != 0) << 52);
        Exact { negative: number.is_sign_negative(), magnitude, exponent: field.max(1) - 1075 }
    }

    /// The exponent of the highest bit.
    fn top(self) -> i32 {
        self.exponent + 127 - self.magnitude.leading_zeros() as i32
    }

    fn with_exponent(self, exponent: i32) -> Exact {
        let magnitude = match exponent - self.exponent {
            more @ ..=0 => self.magnitude.unbounded_shl(more.unsigned_abs()),
            fewer => {
                let kept = self.magnitude.unbounded_shr(fewer as u32);
                kept | u128::from(kept.unbounded_shl(fewer as u32) != self.magnitude)
            }
        };
        Exact { magnitude, exponent, ..self }
    }

    fn times(self, other: Exact) -> Exact {
        let magnitude = self.magnitude * other.magnitude;
        let exponent = self.exponent + other.exponent;
        Exact { negative: self.negative != other.negative, magnitude, exponent }
    }

    fn plus(self, other: Exact, mode: &str) -> Exact {
        let tops = [self, other].into_iter().filter(|term| term.magnitude != 0).map(Exact::top);
        let exponent = tops.max().unwrap_or(0) - 124;
        let signed = |term: Exact| term.with_exponent(exponent).magnitude as i128 * if term.negative { -1 } else { 1 };
        let sum = signed(self) + signed(other);
        let zero_is_negative = if self.negative == other.negative { self.negative } else { mode == "down" };
        Exact { negative: sum < 0 || sum == 0 && zero_is_negative, magnitude: sum.unsigned_abs(), exponent }
    }

    fn over(self, other: Exact) -> Exact {
        let Exact { magnitude, exponent, .. } = self.with_exponent(self.top() - 124);
        let magnitude = (magnitude / other.magnitude) | u128::from(!magnitude.is_multiple_of(other.magnitude));
        Exact { negative: self.negative != other.negative, magnitude, exponent: exponent - other.exponent }
    }

    fn root(self) -> Exact {
        let Exact { magnitude, exponent, negative } = self.with_exponent((self.top() - 124) & !1);
        let root = magnitude.isqrt();
        Exact { negative, magnitude: root | u128::from(root * root != magnitude), exponent: exponent / 2 }
    }

    /// The magnitude in whole units of `2^exponent`, and whether that is inexact.
    fn units(self, exponent: i32, mode: &str) -> (u128, bool) {
        let quarters = self.with_exponent(exponent - 2).magnitude;
        let whole = quarters / 4;
        let rest = quarters % 4;
        let outwards = if mode == "near" { rest + whole % 2 > 2 } else { rest != 0 && self.leads_outwards(mode) };
        (whole + u128::from(outwards), rest != 0)
    }

    fn leads_outwards(self, mode: &str) -> bool {
        mode == "near" || mode == if self.negative { "down" } else { "up" }
    }
}

#[derive(Clone, Copy)]
pub enum Answer {
    Bits(u64),
    ZeroOfEitherSign,
    AnyQuietNan,
    /// One of these, with either sign.
    Nan([u64; 3]),
}

#[derive(Clone, Copy)]
pub struct Outcome {
    pub answer: Answer,
    pub raised: u64,
    /// The exceptions that the manual leaves to the implementation.
    pub optional: u64,
}

impl Outcome {
    pub fn new(answer: Answer, raised: u64) -> Outcome {
        Outcome { answer, raised, optional: 0 }
    }
}

impl Format {
    pub fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    pub fn infinity(self) -> u64 {
        self.sign() - (1 << self.digits)
    }

    pub fn quiet_bit(self) -> u64 {
        1 << (self.digits - 1)
    }

    /// The exponent of the smallest normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.bits - self.digits - 2))
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }

    pub fn signals(self, bits: u64) -> bool {
        self.is_nan(bits) && bits & self.quiet_bit() == 0
    }

    pub fn value(self, bits: u64, ftz: bool) -> f64 {
        if self == HALF { gangway_tests::half::value(bits, ftz) } else { crate::float::read(bits, self.bits, ftz) }
    }
}

/// The type of a result, and the modifiers of its instruction.
#[derive(Clone, Copy)]
pub struct Rules {
    pub format: Format,
    pub mode: &'static str,
    pub ftz: bool,
}

impl Rules {
    /// Tininess is detected after rounding.
    fn round(self, exact: Exact) -> Outcome {
        let Rules { format, mode, ftz } = self;
        let signed = |bits| Answer::Bits(bits | if exact.negative { format.sign() } else { 0 });
        if exact.magnitude == 0 {
            return Outcome::new(signed(0), 0);
        }
        let digits = format.digits as i32;
        let least = format.least_exponent();
        let carries = exact.units(exact.top() - digits, mode).0 >> (digits + 1) != 0;
        let is_tiny = exact.top() + i32::from(carries) < least;
        let top = exact.top().max(least);
        let (units, is_inexact) = exact.units(top - digits, mode);
        let bits = (((top - least) as u128) << digits) + units;
        if bits >= format.infinity().into() {
            Outcome::new(signed(format.infinity() - u64::from(!exact.leads_outwards(mode))), OVERFLOW | INEXACT)
        } else if is_tiny && ftz {
            Outcome { answer: signed(0), raised: UNDERFLOW, optional: INEXACT }
        } else {
            Outcome::new(signed(bits as u64), u64::from(is_inexact) * (INEXACT | (u64::from(is_tiny) * UNDERFLOW)))
        }
    }

    /// Rounds a result that an `f64` holds exactly. A NaN stands for an invalid operation.
    fn number(self, value: f64) -> Outcome {
        let sign = if value < 0.0 { self.format.sign() } else { 0 };
        match value {
            _ if value.is_nan() => Outcome::new(Answer::AnyQuietNan, INVALID),
            _ if value.is_infinite() => Outcome::new(Answer::Bits(sign | self.format.infinity()), 0),
            _ => self.round(Exact::of(value)),
        }
    }

    pub fn convert_integer(self, value: i128) -> Outcome {
        self.round(Exact { negative: value < 0, magnitude: value.unsigned_abs(), exponent: 0 })
    }

    pub fn convert_float(self, from: Format, bits: u64) -> Outcome {
        match from.is_nan(bits) {
            true => Outcome::new(Answer::AnyQuietNan, u64::from(from.signals(bits)) * INVALID),
            false => self.number(from.value(bits, self.ftz)),
        }
    }

    pub fn operate(self, opcode: &str, sources: &[u64]) -> Outcome {
        let format = self.format;
        let values = std::array::from_fn(|at| sources.get(at).map_or(0.0, |&bits| format.value(bits, self.ftz)));
        let Some(&nan) = sources.iter().find(|&&bits| format.is_nan(bits)) else { return self.compute(opcode, values) };
        let [a, b, _] = values;
        let signals = sources.iter().any(|&bits| format.signals(bits));
        if matches!(opcode, "min" | "max") && !signals && !a.min(b).is_nan() {
            return self.number(a.min(b));
        }
        let quieted =
            |at| sources.get(at).copied().filter(|&bits| format.is_nan(bits)).unwrap_or(nan) | format.quiet_bit();
        let may_be_invalid = opcode == "fma" && !a.is_nan() && !b.is_nan() && (a * b).is_nan() && !signals;
        let [raised, optional] = [signals, may_be_invalid].map(|applies| u64::from(applies) * INVALID);
        Outcome { answer: Answer::Nan([0, 1, 2].map(quieted)), raised, optional }
    }

    /// The host's arithmetic serves only where an operand or the result is infinite, or the result is exact.
    fn compute(self, opcode: &str, values: [f64; 3]) -> Outcome {
        let [a, b, c] = values;
        let [x, y, z] = values.map(Exact::of);
        let is_finite = values.iter().all(|value| value.is_finite());
        match opcode {
            "sub" => self.compute("add", [a, -b, c]),
            "add" if is_finite => self.round(x.plus(y, self.mode)),
            "add" => self.number(a + b),
            "mul" if is_finite => self.round(x.times(y)),
            "mul" => self.number(a * b),
            "fma" if is_finite => self.round(x.times(y).plus(z, self.mode)),
            "fma" => self.number(a.mul_add(b, c)),
            "div" if is_finite && b != 0.0 => self.round(x.over(y)),
            "div" if is_finite && a != 0.0 => Outcome { raised: DIVIDE_BY_ZERO, ..self.number(a / b) },
            "div" => self.number(a / b),
            "sqrt" if is_finite && a > 0.0 => self.round(x.root()),
            "sqrt" => self.number(a.sqrt()),
            "fract" if a == 0.0 || !is_finite => self.number(0_f64.copysign(a)),
            "fract" if a == a.floor() && self.mode == "down" => Outcome::new(Answer::ZeroOfEitherSign, 0),
            "fract" => match (self.compute("sub", [a, a.floor(), 0.0]), self.number(1.0).answer) {
                (outcome @ Outcome { answer: Answer::Bits(bits), .. }, Answer::Bits(one)) if bits == one => {
                    Outcome { answer: Answer::Bits(one - 1), ..outcome }
                }
                (outcome, _) => outcome,
            },
            "min" => self.number(std::cmp::min_by(a, b, f64::total_cmp)),
            "max" => self.number(std::cmp::max_by(a, b, f64::total_cmp)),
            "floor" => self.number(a.floor()),
            "ceil" => self.number(a.ceil()),
            "trunc" => self.number(a.trunc()),
            "rint" => self.number(a.round_ties_even()),
            _ => panic!("there is no reference for {opcode}"),
        }
    }
}
