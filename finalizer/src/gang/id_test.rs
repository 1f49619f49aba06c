//! Comparisons of a work-item's ID with a limit, and the local IDs for which they hold.

use crate::ir::{Builder, Function, Kind, Leaf, Op, Type, Value};

/// How many operations of a comparison's sides are followed.
const MAX_DEPTH: u32 = 8;
const MAX_OPERATIONS: u32 = 16;

/// How a rising value compares with a limit.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Below,
    Above,
    Equal,
}

pub struct IdTest {
    pub axis: usize,
    /// It rises by one for each work-item along the axis, until it wraps around.
    pub rising: Value,
    pub relation: Relation,
    /// It is the same for a whole work-group.
    pub limit: Value,
    is_signed: bool,
}

/// Local IDs from `first` up to `end`.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: Value,
    pub end: Value,
}

/// The local IDs that pass a test.
pub struct Passing {
    pub surely: Span,
    pub possibly: Span,
}

impl Span {
    pub fn intersect(self, b: &mut Builder, other: Span) -> Span {
        Span { first: b.op(Op::UMax, [self.first, other.first]), end: b.op(Op::UMin, [self.end, other.end]) }
    }

    fn length(self, b: &mut Builder) -> Value {
        b.op(Op::Sub, [self.end, self.first])
    }

    fn unless(self, b: &mut Builder, condition: Value, other: Span) -> Span {
        Span { first: b.select(condition, other.first, self.first), end: b.select(condition, other.end, self.end) }
    }
}

impl IdTest {
    pub fn of_condition(f: &Function, condition: Value) -> Option<IdTest> {
        let (op @ (Op::SLt | Op::ULt | Op::Eq), &[left, right]) = f.as_op(condition)? else { return None };
        let [as_written, swapped] =
            if op == Op::Eq { [Relation::Equal; 2] } else { [Relation::Below, Relation::Above] };
        let is_signed = op != Op::ULt;
        IdTest::new(f, left, as_written, right, is_signed).or_else(|| IdTest::new(f, right, swapped, left, is_signed))
    }

    /// The test of a minimum or a maximum, and how that has to come out for the result to be the rising value.
    pub fn of_clamp(f: &Function, value: Value) -> Option<(IdTest, bool)> {
        let (op @ (Op::SMin | Op::UMin | Op::SMax | Op::UMax), &[a, b]) = f.as_op(value)? else { return None };
        let is_signed = matches!(op, Op::SMin | Op::SMax);
        let clamped = if matches!(op, Op::SMin | Op::UMin) { Relation::Above } else { Relation::Below };
        let test = IdTest::new(f, a, clamped, b, is_signed).or_else(|| IdTest::new(f, b, clamped, a, is_signed))?;
        Some((test, false))
    }

    fn new(f: &Function, rising: Value, relation: Relation, limit: Value, is_signed: bool) -> Option<IdTest> {
        let axis = rising_axis(f, rising, MAX_DEPTH).filter(|_| is_same_in_group(f, limit))?;
        Some(IdTest { axis, rising, relation, limit, is_signed })
    }

    /// Builds the IDs for which the test is as `wanted`. For an inequality, only one side of the limit is sure.
    pub fn passing(&self, b: &mut Builder, f: &Function, wanted: bool) -> Passing {
        let ty = f[self.rising].ty;
        let less = if self.is_signed { Op::SLt } else { Op::ULt };
        let zero = b.constant(Type::I32, 0);
        let extent = b.leaf(Leaf::GroupExtent(self.axis), Type::I32);
        let last_id = b.imm(Op::Sub, extent, 1);
        let [first, last] = [zero, last_id].map(|id| at_local_id(b, f, self.rising, id));
        let limit = b.import(f, self.limit);

        // If the value wraps around within the group, only the work-items from there on are looked at.
        let wraps = b.op(less, [last, first]);
        let least = b.constant(ty, if self.is_signed { ty.sign_bit() } else { 0 });
        let lowest = b.select(wraps, least, first);
        let id_of = |b: &mut Builder, value: Value| {
            let distance = b.op(Op::Sub, [value, first]);
            b.resize(Type::I32, distance, false)
        };
        let start = id_of(b, lowest);

        // Where those that are below the limit end, and those that are not above it.
        let all_below = b.op(less, [last, limit]);
        let all_above = b.op(less, [limit, lowest]);
        let at_limit = id_of(b, limit);
        let past_limit = b.imm(Op::Add, at_limit, 1);
        let [below, not_above] = [at_limit, past_limit].map(|id| {
            let id = b.select(all_below, extent, id);
            b.select(all_above, start, id)
        });
        let lower = Span { first: start, end: below };
        let higher = Span { first: not_above, end: extent };
        let span = match (self.relation, wanted) {
            (Relation::Below, true) => lower,
            (Relation::Below, false) => Span { first: below, end: extent },
            (Relation::Above, true) => higher,
            (Relation::Above, false) => Span { first: start, end: not_above },
            (Relation::Equal, true) => Span { first: below, end: not_above },
            (Relation::Equal, false) => {
                let lengths = [lower, higher].map(|side| side.length(b));
                let is_higher_longer = b.op(Op::ULt, lengths);
                lower.unless(b, is_higher_longer, higher)
            }
        };

        // Nothing is known of a value that wraps around before it is extended.
        let rise = b.op(Op::Sub, [last, first]);
        let expected_rise = b.resize(ty, last_id, false);
        let is_even = b.op(Op::Eq, [rise, expected_rise]);
        let jumps = b.not(is_even);
        let is_unsure = b.op(Op::Or, [jumps, wraps]);
        Passing {
            surely: span.unless(b, jumps, Span { first: zero, end: zero }),
            possibly: span.unless(b, is_unsure, Span { first: zero, end: extent }),
        }
    }
}

fn is_same_in_group(f: &Function, value: Value) -> bool {
    let is_fixed = |leaf: Leaf| {
        leaf.is_dispatch_constant() || matches!(leaf, Leaf::GroupId(_) | Leaf::GroupOrigin(_) | Leaf::GroupExtent(_))
    };
    f.is_formula(value, &mut { MAX_OPERATIONS }, &is_fixed)
}

/// The axis along which a value rises by one for each work-item, until it wraps around.
fn rising_axis(f: &Function, value: Value, depth: u32) -> Option<usize> {
    let of = |operand| rising_axis(f, operand, depth.checked_sub(1)?);
    match (f[value].kind, f[value].args.as_slice()) {
        (Kind::Leaf(Leaf::LocalId(axis @ ..2) | Leaf::AbsoluteId(axis @ ..2)), _) => Some(axis),
        (Kind::Op(Op::Add | Op::Sub), &[rising, fixed]) if is_same_in_group(f, fixed) => of(rising),
        (Kind::Op(Op::Add), &[fixed, rising]) if is_same_in_group(f, fixed) => of(rising),
        (Kind::Op(Op::SExt | Op::ZExt | Op::Trunc), &[rising]) => of(rising),
        _ => None,
    }
}

/// A formula of one axis's IDs, for the work-item with a local ID.
fn at_local_id(b: &mut Builder, f: &Function, value: Value, id: Value) -> Value {
    match f[value].kind {
        Kind::Leaf(Leaf::LocalId(_)) => id,
        Kind::Leaf(Leaf::AbsoluteId(axis)) => {
            let origin = b.leaf(Leaf::GroupOrigin(axis), Type::I32);
            b.op(Op::Add, [origin, id])
        }
        Kind::Op(op) => {
            let args = Vec::from_iter(f[value].args.iter().map(|&arg| at_local_id(b, f, arg, id)));
            b.typed(op, f[value].ty, &args)
        }
        _ => b.import(f, value),
    }
}
