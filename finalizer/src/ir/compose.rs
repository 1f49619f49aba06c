//! Operations that every front end needs and that are made of those in the table.

use super::{Builder, Op, Type, Value};

impl Builder<'_> {
    /// The same bits as another type of that width.
    pub fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty { value } else { self.convert(Op::Bitcast, ty, value) }
    }

    pub fn bits(&mut self, value: Value) -> Value {
        self.bitcast(self.ty(value).as_int(), value)
    }

    /// An integer in another width.
    pub fn resize(&mut self, ty: Type, value: Value, signed: bool) -> Value {
        match (self.ty(value), ty) {
            (Type::I32, Type::I64) => self.convert(if signed { Op::SExt } else { Op::ZExt }, ty, value),
            (Type::I64, Type::I32) => self.convert(Op::Trunc, ty, value),
            _ => value,
        }
    }

    /// The low `bits` bits of an integer, extended to its width.
    pub fn extend_low(&mut self, value: Value, bits: u32, signed: bool) -> Value {
        let ty = self.ty(value);
        let unused = u64::from(ty.bits().saturating_sub(bits));
        if signed {
            let high = self.imm(Op::Shl, value, unused);
            self.imm(Op::SShr, high, unused)
        } else {
            self.imm(Op::And, value, ty.ones() >> unused)
        }
    }

    /// A 64-bit integer with these halves.
    pub fn join_halves(&mut self, halves: [Value; 2]) -> Value {
        let [low, high] = halves.map(|half| self.resize(Type::I64, half, false));
        let high = self.imm(Op::Shl, high, 32);
        self.op(Op::Or, [low, high])
    }

    /// The next multiple of a power of two.
    pub fn align_up(&mut self, value: Value, alignment: u32) -> Value {
        let raised = self.imm(Op::Add, value, u64::from(alignment - 1));
        self.imm(Op::And, raised, !u64::from(alignment - 1))
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.op(Op::Not, [value])
    }

    pub fn negate(&mut self, value: Value) -> Value {
        let zero = self.constant(self.ty(value), 0);
        self.op(Op::Sub, [zero, value])
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.op(Op::Select, [condition, yes, no])
    }

    /// `bits` where the condition holds, and `otherwise` elsewhere.
    pub fn select_constant(&mut self, condition: Value, bits: u64, otherwise: Value) -> Value {
        let constant = self.constant(self.ty(otherwise), bits);
        self.select(condition, constant, otherwise)
    }

    /// `a * b + c` on integers.
    pub fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        let product = self.op(Op::Mul, [a, b]);
        self.op(Op::Add, [product, c])
    }

    pub fn remainder(&mut self, a: Value, b: Value, signed: bool) -> Value {
        if let Some(divisor) = self.f.as_const(b).filter(|divisor| !signed && divisor.is_power_of_two()) {
            return self.imm(Op::And, a, divisor - 1);
        }
        let quotient = self.op(if signed { Op::SDiv } else { Op::UDiv }, [a, b]);
        let product = self.op(Op::Mul, [quotient, b]);
        self.op(Op::Sub, [a, product])
    }

    /// The bits of `yes` where `mask` has ones, and of `no` elsewhere.
    pub fn select_bits(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        let differing = self.op(Op::Xor, [yes, no]);
        let flipped = self.op(Op::And, [differing, mask]);
        self.op(Op::Xor, [no, flipped])
    }

    /// A floating-point constant that the type holds exactly.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() })
    }

    /// Whether two floats are different numbers.
    pub fn differ(&mut self, x: Value, y: Value) -> Value {
        let sides = [self.op(Op::FLt, [x, y]), self.op(Op::FLt, [y, x])];
        self.op(Op::Or, sides)
    }

    pub fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Value {
        let ty = self.ty(magnitude);
        let mask = self.constant(ty.as_int(), ty.sign_bit());
        let magnitude = self.bits(magnitude);
        let sign = self.bits(sign);
        let bits = self.select_bits(mask, sign, magnitude);
        self.bitcast(ty, bits)
    }

    /// `ldexp`, in three factors, of which only the last can make a subnormal number of one that matters.
    pub fn scale_by_power_of_two(&mut self, x: Value, exponent: Value) -> Value {
        let ty = self.ty(x);
        let [digits, bias]: [i64; 2] = if ty == Type::F32 { [23, 127] } else { [52, 1023] };
        let mut left = exponent;
        let mut product = x;
        for is_last in [false, false, true] {
            let least = if is_last { 1 - bias } else { digits + 2 - bias };
            let raised = self.imm(Op::SMax, left, least as u64);
            let mut step = self.imm(Op::SMin, raised, bias as u64);
            if !is_last {
                let past_least = self.imm(Op::Add, left, (bias - 1) as u64);
                let fits_last = self.imm(Op::ULt, past_least, 2 * bias as u64);
                step = self.select_constant(fits_last, 0, step);
            }
            left = self.op(Op::Sub, [left, step]);
            let biased = self.imm(Op::Add, step, bias as u64);
            let biased = self.resize(ty.as_int(), biased, false);
            let factor = self.imm(Op::Shl, biased, digits as u64);
            let factor = self.bitcast(ty, factor);
            product = self.op(Op::FMul, [product, factor]);
        }
        product
    }

    /// A subnormal number as a zero of its sign, and any other as it is.
    pub fn flush_subnormal(&mut self, value: Value) -> Value {
        let tiny = self.is_below_normal(value, 1.0);
        self.zero_if(tiny, value)
    }

    /// Whether a float's magnitude is less than `times` the smallest normal number.
    pub fn is_below_normal(&mut self, value: Value, times: f64) -> Value {
        let ty = self.ty(value);
        let limit = self.float(ty, times * if ty == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE });
        let magnitude = self.op(Op::FAbs, [value]);
        self.op(Op::FLt, [magnitude, limit])
    }

    /// A zero with the float's sign where the condition holds, and the float elsewhere.
    pub fn zero_if(&mut self, tiny: Value, value: Value) -> Value {
        let ty = self.ty(value);
        let bits = self.bits(value);
        let sign = self.imm(Op::And, bits, ty.sign_bit());
        let zero = self.bitcast(ty, sign);
        self.select(tiny, zero, value)
    }

    /// A float rounded towards zero and clamped to an integer of `bits` bits. NaN gives 0.
    pub fn saturate_to_int(&mut self, value: Value, bits: u32, signed: bool) -> Value {
        let from = self.ty(value);
        let to = if bits > 32 { Type::I64 } else { Type::I32 };
        let magnitude = bits - u32::from(signed);
        let largest = u64::MAX >> (64 - magnitude);
        let limit = 2f64.powi(magnitude as i32);
        let low = self.float(from, if signed { -limit } else { 0.0 });
        let high = self.float(from, limit);
        let mut result = if magnitude < to.bits() {
            self.convert(Op::FToS, to, value)
        } else {
            self.truncate_to_unsigned(value, to)
        };
        let above = self.op(Op::FLe, [high, value]);
        result = self.select_constant(above, largest, result);
        if signed {
            let below = self.op(Op::FLt, [value, low]);
            result = self.select_constant(below, !largest, result);
        }
        let keep = if signed { self.op(Op::FEq, [value, value]) } else { self.op(Op::FLe, [low, value]) };
        let zero = self.constant(to, 0);
        self.select(keep, result, zero)
    }

    /// A float in the range of an unsigned integer as that integer, by the signed conversion that every CPU has.
    fn truncate_to_unsigned(&mut self, value: Value, to: Type) -> Value {
        if to == Type::I64 {
            return self.convert(Op::FToU, to, value);
        }
        let half = self.float(self.ty(value), 2f64.powi(31));
        let lowered = self.op(Op::FSub, [value, half]);
        let small = self.op(Op::FLt, [value, half]);
        let in_range = self.select(small, value, lowered);
        let converted = self.convert(Op::FToS, to, in_range);
        let raised = self.imm(Op::Xor, converted, to.sign_bit());
        self.select(small, converted, raised)
    }
}
