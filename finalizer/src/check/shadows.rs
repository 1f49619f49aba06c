//! Which bits of a result are uninitialized, given those of its operands.
//!
//! Logic, shifts and choices are followed bit by bit, since programs pack fields with them. In arithmetic a bit is
//! uninitialized if it is in any operand.

use crate::ir::{Builder, Kind, LaneOp, Op, Site, Type, Value};
use gangway_code_object::collective::{Combiner, Span};
use gangway_code_object::probe::Probe;

#[derive(Clone, Copy)]
pub struct Shadow {
    /// An integer of the value's width, or a condition.
    pub bits: Value,
    /// See [`probe`](gangway_code_object::probe). It means nothing unless there are such bits.
    pub origin: Value,
}

impl Shadow {
    pub fn none(b: &mut Builder, ty: Type) -> Shadow {
        Shadow { bits: b.constant(ty.as_int(), 0), origin: b.constant(Type::I64, 0) }
    }

    pub fn whole(b: &mut Builder, ty: Type, site: Site) -> Shadow {
        Shadow { bits: b.constant(ty.as_int(), u64::MAX), origin: b.push(Kind::SiteAddress(site), Type::I64, &[]) }
    }

    pub fn is_none(self, b: &Builder) -> bool {
        b.f.as_const(self.bits) == Some(0)
    }

    /// Whether any bit is uninitialized.
    pub fn any(self, b: &mut Builder) -> Value {
        if b.ty(self.bits) == Type::Bool {
            return self.bits;
        }
        let is_zero = b.imm(Op::Eq, self.bits, 0);
        b.not(is_zero)
    }

    /// As it is if it has that type, and otherwise all or nothing.
    fn spread(self, b: &mut Builder, ty: Type) -> Value {
        if b.ty(self.bits) == ty {
            return self.bits;
        }
        let any = self.any(b);
        all_if(b, any, ty)
    }
}

fn all_if(b: &mut Builder, condition: Value, ty: Type) -> Value {
    if ty == Type::Bool {
        return condition;
    }
    let zero = b.constant(ty, 0);
    b.select_constant(condition, ty.ones(), zero)
}

/// What is initialized mostly has the origin 0, so the greatest is one that counts.
fn either_origin(b: &mut Builder, shadows: &[Shadow]) -> Value {
    let origins = Vec::from_iter(shadows.iter().filter(|shadow| !shadow.is_none(b)).map(|shadow| shadow.origin));
    let greatest = origins.into_iter().reduce(|first, second| b.op(Op::UMax, [first, second]));
    greatest.unwrap_or_else(|| b.constant(Type::I64, 0))
}

/// For a result that depends on all of its operands in any way.
pub fn of_any_function(b: &mut Builder, ty: Type, shadows: &[Shadow]) -> Shadow {
    let mut bits = b.constant(ty.as_int(), 0);
    for shadow in shadows {
        let own = shadow.spread(b, ty.as_int());
        bits = b.op(Op::Or, [bits, own]);
    }
    Shadow { bits, origin: either_origin(b, shadows) }
}

pub fn of_operation(b: &mut Builder, op: Op, ty: Type, args: &[Value], shadows: &[Shadow]) -> Shadow {
    if shadows.iter().all(|shadow| shadow.is_none(b)) {
        return Shadow::none(b, ty);
    }
    let bits = match (op, args, shadows) {
        (Op::Select, &[condition, ..], &[of_condition, yes, no]) => {
            return of_choice(b, condition, of_condition, [yes, no]);
        }
        (Op::And, &[x, y], &[of_x, of_y]) => of_conjunction(b, [x, y], [of_x.bits, of_y.bits]),
        (Op::Or, &[x, y], &[of_x, of_y]) => {
            let opposites = [b.not(x), b.not(y)];
            of_conjunction(b, opposites, [of_x.bits, of_y.bits])
        }
        (Op::Eq, &[x, y], &[of_x, of_y]) => of_equality(b, [x, y], [of_x.bits, of_y.bits]),
        (Op::Shl | Op::UShr | Op::SShr, &[_, count], &[of_value, of_count]) => {
            let moved = b.op(op, [of_value.bits, count]);
            let counted = Shadow { bits: b.imm(Op::And, of_count.bits, u64::from(ty.bits() - 1)), ..of_count };
            let is_vague = counted.any(b);
            b.select_constant(is_vague, ty.ones(), moved)
        }
        (Op::SExt | Op::ZExt | Op::Trunc | Op::ReverseBits, _, &[only]) => b.convert(op, ty, only.bits),
        (Op::FromHalf, _, &[only]) => {
            let half = Shadow { bits: b.extend_low(only.bits, 16, false), ..only };
            let any = half.any(b);
            all_if(b, any, Type::I32)
        }
        (Op::ToHalf | Op::ToHalfDown | Op::ToHalfUp | Op::ToHalfZero, _, &[only]) => {
            let any = only.any(b);
            let all = all_if(b, any, Type::I32);
            b.extend_low(all, 16, false)
        }
        (Op::SToF | Op::UToF | Op::FToS | Op::FToU, _, &[only]) => {
            let any = only.any(b);
            all_if(b, any, ty.as_int())
        }
        _ => return of_any_function(b, ty, shadows),
    };
    Shadow { bits, origin: either_origin(b, shadows) }
}

/// An initialized zero in either operand decides its bit.
fn of_conjunction(b: &mut Builder, [x, y]: [Value; 2], [of_x, of_y]: [Value; 2]) -> Value {
    let x_may_be_set = b.op(Op::Or, [x, of_x]);
    let from_y = b.op(Op::And, [x_may_be_set, of_y]);
    let from_x = b.op(Op::And, [of_x, y]);
    b.op(Op::Or, [from_x, from_y])
}

/// An initialized bit that differs decides it.
fn of_equality(b: &mut Builder, sides: [Value; 2], shadows: [Value; 2]) -> Value {
    let unknown = b.op(Op::Or, shadows);
    let known = b.not(unknown);
    let differences = b.op(Op::Xor, sides);
    let known_differences = b.op(Op::And, [differences, known]);
    let may_be_equal = b.imm(Op::Eq, known_differences, 0);
    let all_are_known = b.imm(Op::Eq, unknown, 0);
    let some_are_unknown = b.not(all_are_known);
    b.op(Op::And, [may_be_equal, some_are_unknown])
}

fn of_choice(b: &mut Builder, condition: Value, of_condition: Shadow, [yes, no]: [Shadow; 2]) -> Shadow {
    let bits = b.select(condition, yes.bits, no.bits);
    let origin = b.select(condition, yes.origin, no.origin);
    let bits = b.select_constant(of_condition.bits, u64::MAX, bits);
    Shadow { bits, origin: b.select(of_condition.bits, of_condition.origin, origin) }
}

/// The shadows cross the lanes as the values do.
pub fn across_lanes(b: &mut Builder, operation: LaneOp, ty: Type, args: &[Value], shadows: &[Shadow]) -> Shadow {
    let own = shadows[0];
    if own.is_none(b) && operation != LaneOp::Shuffle {
        return Shadow::none(b, ty);
    }
    let mut combine = |operation, value: Value| {
        let operands = [&[value], &args[1..]].concat();
        let is_zero = b.f.as_const(value) == Some(0);
        if is_zero { value } else { b.push(Kind::Across(operation), b.ty(value), &operands) }
    };
    match operation {
        LaneOp::Converge => Shadow::none(b, ty),
        LaneOp::Shuffle => {
            let moved = Shadow { bits: combine(operation, own.bits), origin: combine(operation, own.origin) };
            of_shuffle(b, args[1], shadows[1], moved)
        }
        LaneOp::Combine(span, _) => Shadow {
            bits: combine(LaneOp::Combine(span, Combiner::Or), own.bits),
            origin: combine(LaneOp::Combine(span, Combiner::UMax), own.origin),
        },
        LaneOp::ReduceClusters(_) => Shadow {
            bits: combine(LaneOp::ReduceClusters(Combiner::Or), own.bits),
            origin: combine(LaneOp::ReduceClusters(Combiner::UMax), own.origin),
        },
        LaneOp::Ballot => {
            let everywhere = LaneOp::Combine(Span::All, Combiner::UMax);
            let origin = combine(everywhere, own.origin);
            Shadow { bits: b.ballot(own.bits), origin }
        }
    }
}

/// What comes from a lane that takes no part counts as uninitialized, so it is a fault only if it is used.
fn of_shuffle(b: &mut Builder, source: Value, of_source: Shadow, moved: Shadow) -> Shadow {
    let ty = b.ty(moved.bits);
    let present = b.constant(Type::I32, 1);
    let answer = b.shuffle(present, source);
    let is_absent = b.imm(Op::Eq, answer, 0);
    let absent = Shadow::whole(b, ty, Site::new(Probe::InactiveLane));
    let of_condition = Shadow { bits: of_source.any(b), ..of_source };
    of_choice(b, is_absent, of_condition, [absent, moved])
}
