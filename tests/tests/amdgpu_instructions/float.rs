//! Floating-point arithmetic under the mode register. An `f64` holds the numbers of each format.

use crate::softfloat::{Answer, DOUBLE, Format, HALF, Rules, SINGLE};

pub const SIGNALING: f64 = f64::from_bits(0x7ff0_0000_0000_0001);

/// The bits of the mode register.
#[derive(Clone, Copy)]
pub struct Mode(pub u32);

/// The results that are allowed. Here -0 is less than +0, and a NaN stands for any NaN.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The arithmetic of one format.
#[derive(Clone, Copy)]
pub struct Unit {
    pub format: Format,
    pub mode: Mode,
}

/// For `f32` and `f64`.
pub fn read(bits: u64, width: u32, flushes: bool) -> f64 {
    let value = if width == 64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
    let format = if width == 64 { DOUBLE } else { SINGLE };
    if flushes { flush(value, format) } else { value }
}

pub fn least_normal(format: Format) -> f64 {
    match format.bits {
        16 => 1.0 / 16384.0,
        32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    }
}

fn flush(value: f64, format: Format) -> f64 {
    if value.abs() < least_normal(format) { 0_f64.copysign(value) } else { value }
}

/// A fraction of at least a half, and the power of two that it is multiplied by.
pub fn take_apart(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    if value.is_subnormal() {
        let (fraction, exponent) = take_apart(value * 2_f64.powi(64));
        return (fraction, exponent - 64);
    }
    let field = value.to_bits() >> 52 & 0x7ff;
    (f64::from_bits(value.to_bits() ^ (field ^ 1022) << 52), field as i32 - 1022)
}

impl Mode {
    /// What compilers ask for: rounding to the nearest, denormals, `DX10_CLAMP` and `IEEE`.
    pub const USUAL: Mode = Mode(0x3f0);

    pub fn clamps_nan(self) -> bool {
        self.0 & 0x100 != 0
    }

    pub fn is_ieee(self) -> bool {
        self.0 & 0x200 != 0
    }
}

impl From<f64> for Interval {
    fn from(value: f64) -> Interval {
        Interval { low: value, high: value }
    }
}

impl Interval {
    pub fn contains(self, value: f64) -> bool {
        if self.low.is_nan() || value.is_nan() {
            return self.low.is_nan() && value.is_nan();
        }
        self.low.total_cmp(&value).is_le() && value.total_cmp(&self.high).is_le()
    }

    /// For a function that never falls.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Interval {
        Interval { low: function(self.low), high: function(self.high) }
    }

    pub fn with_either_zero(self) -> Interval {
        let low = if self.low == 0.0 { -0.0 } else { self.low };
        let high = if self.high == 0.0 { 0.0 } else { self.high };
        Interval { low, high }
    }
}

impl Unit {
    /// Halves share the fields of doubles.
    fn field(self, first: u32) -> u32 {
        self.mode.0 >> (first + if self.format == SINGLE { 0 } else { 2 }) & 3
    }

    pub fn flushes_results(self) -> bool {
        self.field(4) & 2 == 0
    }

    fn rules(self) -> Rules {
        Rules { format: self.format, mode: ["near", "up", "down", "zero"][self.field(0) as usize], ftz: false }
    }

    pub fn operand(self, bits: u64) -> f64 {
        if self.format.signals(bits) { SIGNALING } else { self.format.value(bits, self.field(4) & 1 == 0) }
    }

    /// Rounds in a direction of its own.
    pub fn bits(self, value: f64, mode: &'static str) -> u64 {
        match (Rules { mode, ..self.rules() }).convert_float(DOUBLE, value.to_bits()).answer {
            Answer::Bits(bits) => bits,
            _ => self.format.infinity() | self.format.quiet_bit(),
        }
    }

    pub fn round(self, value: f64) -> f64 {
        self.format.value(self.bits(value, self.rules().mode), false)
    }

    /// An operation of IEEE 754, by its name in [`Rules::operate`].
    pub fn operate(self, name: &str, operands: &[f64]) -> f64 {
        let operands = Vec::from_iter(operands.iter().map(|&value| self.bits(value, "near")));
        match self.rules().operate(name, &operands).answer {
            Answer::Bits(bits) => self.format.value(bits, false),
            Answer::ZeroOfEitherSign => 0.0,
            Answer::AnyQuietNan | Answer::Nan(_) => f64::NAN,
        }
    }

    /// The numbers around a value, and one more on each side. What is zero or not finite has to be exact.
    pub fn within_a_unit(self, value: f64) -> Interval {
        if value == 0.0 || !value.is_finite() {
            return value.into();
        }
        let inner = self.bits(value.abs(), "down").saturating_sub(1);
        let outer = (self.bits(value.abs(), "up") + 1).min(self.format.infinity());
        let [inner, outer] = [inner, outer].map(|bits| self.format.value(bits, false).copysign(value));
        Interval { low: inner.min(outer), high: inner.max(outer) }
    }

    /// What was rounded up to the least normal number may be flushed too.
    pub fn result(self, interval: Interval) -> Interval {
        if !self.flushes_results() {
            return interval;
        }
        let least = least_normal(self.format);
        let Interval { low, high } = interval.map(|value| flush(value, self.format));
        Interval { low: if low == least { 0.0 } else { low }, high: if high == -least { -0.0 } else { high } }
    }

    pub fn of_halves(self) -> Unit {
        Unit { format: HALF, ..self }
    }
}
