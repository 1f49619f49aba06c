//! Makes vector code of the operations across lanes, in a linearized region whose gang is one sub-group.
//!
//! Inactive lanes get the operation's identity, and then all lanes take part in a tree of permutations.

use crate::ir::{Builder, Function, Kind, LaneOp, Op, Rewrite, Type, Value};
use gangway_code_object::collective::{Combiner, Span};

pub fn expand(f: &mut Function, size: u32) {
    f.rewrite(|b, value| {
        let Kind::Across(operation) = b.f[value].kind else { return Rewrite::Keep };
        let args = b.f[value].args.clone();
        let active = b.f[value].mask.unwrap_or_else(|| b.constant(Type::Bool, 1));
        let gang = &mut Gang { b, size, active };
        Rewrite::Replace(match operation {
            LaneOp::Converge => return Rewrite::Remove,
            LaneOp::Ballot => gang.ballot(args[0]),
            LaneOp::Shuffle => gang.permute(args[0], args[1]),
            LaneOp::Combine(Span::All, combiner) => gang.reduce(combiner, args[0]),
            LaneOp::Combine(Span::UpToOwn, combiner) => gang.scan(combiner, args[0], true),
            LaneOp::Combine(Span::BeforeOwn, combiner) => gang.scan(combiner, args[0], false),
            LaneOp::ReduceClusters(combiner) => gang.reduce_clusters(combiner, args[0], args[1]),
        })
    });
}

struct Gang<'b, 'f> {
    b: &'b mut Builder<'f>,
    size: u32,
    active: Value,
}

impl Gang<'_, '_> {
    fn ballot(&mut self, condition: Value) -> Value {
        let holds = self.b.op(Op::And, [self.active, condition]);
        self.b.push(Kind::MaskBits, Type::I32, &[holds])
    }

    fn permute(&mut self, value: Value, lane: Value) -> Value {
        let source = self.b.imm(Op::And, lane, (self.size - 1).into());
        self.b.push(Kind::Permute, self.b.ty(value), &[value, source])
    }

    /// The distances of the lanes that are combined, from 1 up.
    fn steps(&self) -> impl DoubleEndedIterator<Item = u64> + use<> {
        (0..self.size.ilog2()).map(|exponent| 1 << exponent)
    }

    fn identity(&mut self, combiner: Combiner, like: Value) -> Value {
        let ty = self.b.ty(like);
        self.b.constant(ty, combiner.identity(ty.bits() == 64))
    }

    fn reduce(&mut self, combiner: Combiner, value: Value) -> Value {
        let [first, size] = [0, self.size].map(|number| self.b.constant(Type::I32, number.into()));
        let totals = self.reduce_clusters(combiner, value, size);
        self.permute(totals, first)
    }

    /// The long steps come first, so that a gang of several vectors soon needs only one.
    fn reduce_clusters(&mut self, combiner: Combiner, value: Value, cluster_size: Value) -> Value {
        let identity = self.identity(combiner, value);
        let mut partial = self.b.select(self.active, value, identity);
        let lane = self.b.sub_group_lane();
        for step in self.steps().rev() {
            let partner = self.b.imm(Op::Xor, lane, step);
            let other = self.permute(partial, partner);
            let combined = self.b.op(Op::combining(combiner), [partial, other]);
            let step = self.b.constant(Type::I32, step);
            let is_within = self.b.op(Op::ULt, [step, cluster_size]);
            partial = self.b.select(is_within, combined, partial);
        }
        partial
    }

    fn scan(&mut self, combiner: Combiner, value: Value, is_inclusive: bool) -> Value {
        let identity = self.identity(combiner, value);
        let mut partial = self.b.select(self.active, value, identity);
        if !is_inclusive {
            partial = self.shift_up(partial, 1, identity);
        }
        for step in self.steps() {
            let earlier = self.shift_up(partial, step, identity);
            partial = self.b.op(Op::combining(combiner), [earlier, partial]);
        }
        partial
    }

    /// The value of the lane that is `step` before, or else `filler`.
    fn shift_up(&mut self, value: Value, step: u64, filler: Value) -> Value {
        let lane = self.b.sub_group_lane();
        let source = self.b.imm(Op::Sub, lane, step);
        let moved = self.permute(value, source);
        let has_none = self.b.imm(Op::ULt, lane, step);
        self.b.select(has_none, filler, moved)
    }
}
