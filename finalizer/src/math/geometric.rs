//! Lengths and directions of vectors, with no overflow or underflow on the way.

use super::format::Format;
use super::term::Term;
use crate::ir::{Builder, Op, Value};

/// A vector as a power of two times one whose largest element is near 1.
struct Scaled {
    elements: Vec<Value>,
    unit: Value,
}

impl Builder<'_> {
    /// OpenCL's `length`, of at least one float.
    pub fn length(&mut self, vector: &[Value]) -> Value {
        if let [only] = *vector {
            return self.op(Op::FAbs, [only]);
        }
        let largest = self.largest_magnitude(vector);
        let scaled = self.scale_to_unit(vector, largest);
        let length = self.root_of_squares(&scaled.elements);
        self.op(Op::FMul, [length, scaled.unit])
    }

    /// OpenCL's `normalize`, of at least one float. A vector of zeros stays as it is, and infinite elements share the
    /// whole length.
    pub fn normalize(&mut self, vector: &[Value]) -> Vec<Value> {
        let ty = self.ty(vector[0]);
        let one = self.float(ty, 1.0);
        let largest = self.largest_magnitude(vector);
        let infinity = self.float(ty, f64::INFINITY);
        let infinity = self.bits(infinity);
        let has_infinity = self.op(Op::Eq, [largest, infinity]);
        let mut elements = self.scale_to_unit(vector, largest).elements;
        for element in &mut elements {
            let size = self.op(Op::FAbs, [*element]);
            let is_infinite = self.with(Op::FEq, size, f64::INFINITY);
            let share = self.float(ty, 0.0);
            let share = self.select(is_infinite, one, share);
            let share = self.copy_sign(share, *element);
            *element = self.select(has_infinity, share, *element);
        }
        let length = self.root_of_squares(&elements);
        let is_zero = self.with(Op::FEq, length, 0.0);
        let divisor = self.select(is_zero, one, length);
        let factor = self.op(Op::FDiv, [one, divisor]);
        elements.into_iter().map(|element| self.op(Op::FMul, [element, factor])).collect()
    }

    /// As bits, which are ordered as the magnitudes are, with NaN on top.
    fn largest_magnitude(&mut self, vector: &[Value]) -> Value {
        let mut largest = self.constant(self.ty(vector[0]).as_int(), 0);
        for (index, &element) in vector.iter().enumerate() {
            let size = self.op(Op::FAbs, [element]);
            let size = self.bits(size);
            largest = if index == 0 { size } else { self.op(Op::SMax, [largest, size]) };
        }
        largest
    }

    fn scale_to_unit(&mut self, vector: &[Value], largest: Value) -> Scaled {
        let ty = self.ty(vector[0]);
        let format = Format::of(ty);
        // The unit and its reciprocal both have to be normal numbers.
        let unit = self.imm(Op::And, largest, !format.fraction_mask());
        let unit = self.imm(Op::SMax, unit, format.power_of_two(1 - format.bias));
        let unit = self.imm(Op::SMin, unit, format.power_of_two(format.bias - 1));
        let twice_one = self.constant(ty.as_int(), 2 * format.power_of_two(0));
        let reciprocal = self.op(Op::Sub, [twice_one, unit]);
        let reciprocal = self.bitcast(ty, reciprocal);
        let elements = vector.iter().map(|&element| self.op(Op::FMul, [element, reciprocal])).collect();
        Scaled { elements, unit: self.bitcast(ty, unit) }
    }

    fn root_of_squares(&mut self, vector: &[Value]) -> Value {
        let mut sum = self.op(Op::FMul, [vector[0], vector[0]]);
        for &element in &vector[1..] {
            let square = self.op(Op::FMul, [element, element]);
            sum = self.op(Op::FAdd, [sum, square]);
        }
        self.op(Op::Sqrt, [sum])
    }
}

pub fn hypot<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    // An infinite side decides, even beside NaN.
    let length = x.build(|b| b.length(&[x.value, y.value]));
    length.unless(x.abs().equals(f64::INFINITY), f64::INFINITY).unless(y.abs().equals(f64::INFINITY), f64::INFINITY)
}
