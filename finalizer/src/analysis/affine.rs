//! Addresses as sums of terms and a constant, so that the distance between two can be known.

use crate::ir::{Extend, Function, Op, Type, Value};
use smallvec::SmallVec;

/// How many operations of an address are looked through.
const MAX_STEPS: u32 = 24;
/// Below this, no sum of offsets can make up for an index that has wrapped around.
const SMALL: u64 = 1 << 28;

/// Values with their factors, in the order of the values, and a constant. It wraps around as its type does.
#[derive(Clone, Default)]
struct Sum {
    terms: SmallVec<[(Value, i64); 4]>,
    constant: i64,
}

/// A 32-bit sum that is extended to 64 bits and then multiplied.
#[derive(Clone)]
struct Extended {
    extend: Extend,
    factor: i64,
    sum: Sum,
    /// How many low bits of the terms' sum are zero.
    zeros: u32,
}

#[derive(Clone, Default)]
pub struct Affine {
    sum: Sum,
    extended: SmallVec<[Extended; 1]>,
}

/// How many bytes one address is past another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distance {
    Exactly(i64),
    /// This many, or gigabytes if a 32-bit index wraps around between the two.
    UnlessWrapped(i64),
    Unknown,
}

impl Sum {
    fn add_term(&mut self, value: Value, factor: i64) {
        match self.terms.binary_search_by_key(&value, |&(known, _)| known) {
            Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(factor),
            Err(at) => self.terms.insert(at, (value, factor)),
        }
    }
}

/// Takes an address apart, within a number of steps.
struct Collector<'f> {
    f: &'f Function,
    steps: u32,
    extended: SmallVec<[Extended; 1]>,
}

impl Collector<'_> {
    /// Adds `value * factor` to a sum.
    fn collect(&mut self, sum: &mut Sum, value: Value, factor: i64) {
        let f = self.f;
        if let Some(constant) = f.as_signed(value) {
            sum.constant = sum.constant.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        let Some((op, args)) = f.as_op(value).filter(|_| self.steps > 0) else { return sum.add_term(value, factor) };
        self.steps -= 1;
        match (op, args, f.as_signed(args[args.len() - 1])) {
            (Op::Add | Op::Sub, &[a, b], _) => {
                self.collect(sum, a, factor);
                self.collect(sum, b, if op == Op::Add { factor } else { factor.wrapping_neg() });
            }
            (Op::Mul, &[a, _], Some(times)) => self.collect(sum, a, factor.wrapping_mul(times)),
            (Op::Shl, &[a, _], Some(by)) => self.collect(sum, a, factor << (by as u32 % f[value].ty.bits())),
            (Op::SExt, &[narrow], _) => self.collect_extended(narrow, Extend::Sign, factor),
            (Op::ZExt, &[narrow], _) => self.collect_extended(narrow, Extend::Zero, factor),
            _ => sum.add_term(value, factor),
        }
    }

    fn collect_extended(&mut self, narrow: Value, extend: Extend, factor: i64) {
        let mut sum = Sum::default();
        self.collect(&mut sum, narrow, 1);
        sum.constant = Type::I32.signed(sum.constant as u64);
        let zeros_of = |&(value, times): &(Value, i64)| self.f.trailing_zeros(value) + times.trailing_zeros();
        let zeros = sum.terms.iter().map(zeros_of).fold(31, u32::min);
        self.extended.push(Extended { extend, factor, sum, zeros });
    }
}

impl Affine {
    /// The address of an access.
    pub fn of(f: &Function, access: Value) -> Affine {
        let inst = &f[access];
        let mut collector = Collector { f, steps: MAX_STEPS, extended: SmallVec::new() };
        let mut sum = Sum::default();
        collector.collect(&mut sum, inst.args[0], 1);
        if let Some(access) = inst.kind.access().filter(|_| f.as_const(inst.args[1]) != Some(0)) {
            match access.extend {
                Extend::Sign | Extend::Zero => collector.collect_extended(inst.args[1], access.extend, access.scale),
                // A valid offset is small, so its terms add up without wrapping around.
                Extend::Offset => {
                    let mut offset = Sum::default();
                    collector.collect(&mut offset, inst.args[1], access.scale);
                    offset.terms.into_iter().for_each(|(value, factor)| sum.add_term(value, factor));
                    sum.constant = sum.constant.wrapping_add(Type::I32.signed(offset.constant as u64));
                }
            }
        }
        Affine { sum, extended: collector.extended }
    }

    /// How far this address is past another, if their terms have the same values.
    pub fn distance(&self, from: &Affine) -> Distance {
        if self.sum.terms != from.sum.terms || self.extended.len() != from.extended.len() {
            return Distance::Unknown;
        }
        let mut bytes = self.sum.constant.wrapping_sub(from.sum.constant);
        let mut may_wrap = 0;
        let mut is_small = bytes.unsigned_abs() < SMALL;
        for (own, other) in self.extended.iter().zip(&from.extended) {
            if (own.extend, own.factor, &own.sum.terms) != (other.extend, other.factor, &other.sum.terms) {
                return Distance::Unknown;
            }
            let more = (own.sum.constant - other.sum.constant).wrapping_mul(own.factor);
            bytes = bytes.wrapping_add(more);
            is_small &= more.unsigned_abs() < SMALL && own.factor != 0 && own.factor.unsigned_abs() < SMALL;
            // Constants that differ only in bits which the terms leave zero carry nothing.
            may_wrap += u32::from(own.sum.constant >> own.zeros != other.sum.constant >> own.zeros);
        }
        match may_wrap {
            _ if !is_small => Distance::Unknown,
            0 => Distance::Exactly(bytes),
            1 => Distance::UnlessWrapped(bytes),
            _ => Distance::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The distance between `words[times * x]` and `words[times * x + more]`, for a signed index.
    fn distance(times: u32, more: i32) -> Distance {
        let text = format!(
            "b0():
                v0: I32 = Mul Kernarg(8,Word), {times}
                v1: I32 = Add v0, {more}
                Store Global Word [Kernarg(0,Double):I64 + sext v0 * 4] 0
                Store Global Word [Kernarg(0,Double):I64 + sext v1 * 4] 0
                Return"
        );
        let f: Function = text.parse().unwrap();
        let body = &f.blocks[f.entry].body;
        Affine::of(&f, body[3]).distance(&Affine::of(&f, body[2]))
    }

    #[test]
    fn a_distance_is_exact_only_if_no_index_can_wrap_around() {
        assert_eq!(distance(4, 3), Distance::Exactly(12));
        assert_eq!(distance(4, 4), Distance::UnlessWrapped(16));
        assert_eq!(distance(4, -1), Distance::UnlessWrapped(-4));
        assert_eq!(distance(3, 1), Distance::UnlessWrapped(4));
        assert_eq!(distance(3, 1 << 30), Distance::Unknown);
    }
}
