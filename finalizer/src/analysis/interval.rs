//! Constant bounds on small integers that are not negative.

use super::induction::{Counting, Test};
use crate::ir::{Function, Kind, Op, Value, Width};

/// How many operations are looked through.
const MAX_DEPTH: u32 = 8;
/// All bounds are below this, so that no arithmetic on them wraps around.
const LIMIT: u64 = 1 << 30;

/// From `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: u64,
    pub high: u64,
}

impl Interval {
    pub fn point(value: u64) -> Interval {
        Interval { low: value, high: value }
    }

    fn new(low: u64, high: u64) -> Option<Interval> {
        (high < LIMIT).then_some(Interval { low, high })
    }

    pub fn plus(self, other: Interval) -> Option<Interval> {
        Interval::new(self.low + other.low, self.high + other.high)
    }
}

/// `counting` gives the bounds of loop counters. They include the value with which a loop ends.
pub fn interval(f: &Function, counting: Option<&Counting>, value: Value) -> Option<Interval> {
    within(f, counting, value, MAX_DEPTH)
}

fn within(f: &Function, counting: Option<&Counting>, value: Value, depth: u32) -> Option<Interval> {
    if let Some(constant) = f.as_const(value) {
        return Interval::new(constant, constant);
    }
    let of = |operand| within(f, counting, operand, depth.checked_sub(1)?);
    let shift = |by| f.as_const(by).filter(|&by| by < 32);
    match (f[value].kind, f[value].args.as_slice()) {
        (Kind::Load(access), _) if access.width == Width::U8 => Interval::new(0, 255),
        (Kind::Param, _) => of_counter(counting?, value),
        (Kind::Op(Op::Add), &[a, b]) => of(a)?.plus(of(b)?),
        (Kind::Op(Op::Mul), &[a, b]) => {
            let (a, b) = of(a).zip(of(b))?;
            Interval::new(a.low * b.low, a.high * b.high)
        }
        (Kind::Op(Op::Shl), &[a, by]) => {
            let (a, by) = of(a).zip(shift(by))?;
            Interval::new(a.low << by, a.high << by)
        }
        (Kind::Op(Op::UShr), &[_, by]) => Interval::new(0, f[value].ty.ones() >> shift(by)?),
        (Kind::Op(Op::And | Op::UMin), &[_, most]) => Interval::new(0, f.as_const(most)?),
        (Kind::Op(Op::Select), &[_, a, b]) => {
            let (a, b) = of(a).zip(of(b))?;
            Interval::new(a.low.min(b.low), a.high.max(b.high))
        }
        (Kind::Op(Op::SExt | Op::ZExt | Op::Trunc), &[a]) => of(a),
        _ => None,
    }
}

/// The bounds of a counter that rises from a constant to a constant.
fn of_counter(counting: &Counting, param: Value) -> Option<Interval> {
    let f = counting.f;
    let of = counting.loops.headed_by(counting.homes[param]?)?;
    let count = counting.count(of).filter(|count| count.counter.param == param)?;
    let start = f.as_const(count.counter.start).filter(|&start| start < LIMIT)?;
    let limit = f.as_const(count.limit).filter(|&limit| limit < LIMIT)?;
    let step = count.counter.constant_step(f).filter(|step| (1..LIMIT as i64).contains(step))? as u64;
    let Test::Order { below: true, inclusive, .. } = count.test else { return None };
    let first_to_fail = start + (limit + u64::from(inclusive)).saturating_sub(start).next_multiple_of(step);
    Interval::new(start, first_to_fail)
}
