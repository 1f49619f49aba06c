//! Loop counters, and the tests on them that end loops.

use super::{Loop, Loops};
use crate::ir::{Block, Cfg, End, Function, Kind, Op, Value};
use cranelift_entity::SecondaryMap;

/// A parameter of a loop's header to which each turn adds something, or from which it subtracts.
#[derive(Clone, Copy)]
pub struct Induction {
    pub param: Value,
    pub start: Value,
    pub step: Value,
    pub subtracts: bool,
    /// The value for the next turn.
    pub next: Value,
}

/// How a counter has to compare with the limit for the loop to go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Differs,
    Order { below: bool, signed: bool, inclusive: bool },
}

/// A test that every turn of a loop makes.
#[derive(Clone, Copy)]
pub struct Count {
    pub counter: Induction,
    /// Whether the test sees the counter after its step.
    pub tests_next: bool,
    pub test: Test,
    pub limit: Value,
}

impl Induction {
    pub fn all(f: &Function, loops: &Loops, of: Loop) -> Vec<Induction> {
        let data = &loops.all[of];
        let arg = |from: Block, index: usize| f.blocks[from].end.edges()[0].args[index];
        let induction = |(index, &param): (usize, &Value)| {
            let next = arg(data.latch, index);
            let (step, subtracts) = match f.as_op(next)? {
                (Op::Add, &[a, step] | &[step, a]) if a == param => (step, false),
                (Op::Sub, &[a, step]) if a == param => (step, true),
                _ => return None,
            };
            Some(Induction { param, start: arg(data.preheader, index), step, subtracts, next })
        };
        f.blocks[data.header].params.iter().enumerate().filter_map(induction).collect()
    }

    pub fn constant_step(&self, f: &Function) -> Option<i64> {
        f.as_signed(self.step).map(|step| if self.subtracts { step.wrapping_neg() } else { step })
    }
}

/// Finds the tests of loops whose steps and limits do not change in them.
pub struct Counting<'a> {
    pub f: &'a Function,
    pub cfg: &'a Cfg,
    pub loops: &'a Loops,
    pub homes: SecondaryMap<Value, Option<Block>>,
    /// Whether a plain load from one address is taken to give the same on each turn. That is usual, and not certain.
    pub trusts_loads: bool,
}

impl<'a> Counting<'a> {
    pub fn new(f: &'a Function, cfg: &'a Cfg, loops: &'a Loops) -> Counting<'a> {
        Counting { f, cfg, loops, homes: f.homes(&cfg.order), trusts_loads: false }
    }

    /// The blocks through which each whole turn of a loop goes.
    pub fn every_turn(&self, of: Loop) -> impl Iterator<Item = Block> {
        let data = &self.loops.all[of];
        std::iter::successors(Some(data.latch), |&block| (block != data.header).then(|| self.cfg.dominator[block]))
    }

    /// The condition with which a block may leave a loop, and what that has to be for the loop to go on.
    pub fn exit_test(&self, of: Loop, block: Block) -> Option<(Value, bool)> {
        let End::Branch(condition, edges) = &self.f.blocks[block].end else { return None };
        let [stays_if_true, stays_if_false] = edges.each_ref().map(|edge| self.loops.contains(of, edge.block));
        (stays_if_true != stays_if_false).then_some((*condition, stays_if_true))
    }

    pub fn count(&self, of: Loop) -> Option<Count> {
        let counters = Induction::all(self.f, self.loops, of);
        let own_blocks = self.every_turn(of).filter(|&block| self.loops.innermost[block] == Some(of));
        let mut tests = own_blocks.filter_map(|block| self.exit_test(of, block));
        tests.find_map(|(condition, wanted)| self.test(of, &counters, condition, wanted, 4))
    }

    /// A test that alone decides, where the loop goes on when `condition` is `wanted`.
    pub fn whole_test(&self, of: Loop, condition: Value, wanted: bool) -> Option<Count> {
        if let Some((Op::Not, &[opposite])) = self.f.as_op(condition) {
            return self.whole_test(of, opposite, !wanted);
        }
        self.test(of, &Induction::all(self.f, self.loops, of), condition, wanted, 0)
    }

    /// A test that is part of going on when `condition` is `wanted`.
    fn test(&self, of: Loop, counters: &[Induction], condition: Value, wanted: bool, depth: u32) -> Option<Count> {
        let deeper = |part, wanted| self.test(of, counters, part, wanted, depth.checked_sub(1)?);
        let (op, sides) = match (self.f.as_op(condition)?, wanted) {
            ((Op::Not, &[opposite]), _) => return deeper(opposite, !wanted),
            ((Op::And, &[a, b]), true) | ((Op::Or, &[a, b]), false) => {
                return deeper(a, wanted).or_else(|| deeper(b, wanted));
            }
            ((op @ (Op::SLt | Op::ULt), &[a, b]), _) | ((op @ Op::Eq, &[a, b]), false) => (op, [a, b]),
            _ => return None,
        };
        (0..2).find_map(|side| {
            let tested = sides[side];
            let limit = sides[1 - side];
            let counter = *counters.iter().find(|counter| [counter.param, counter.next].contains(&tested))?;
            let test = match op {
                Op::Eq => Test::Differs,
                _ => Test::Order { below: (side == 0) == wanted, signed: op == Op::SLt, inclusive: !wanted },
            };
            let is_fixed = self.is_invariant(of, limit, 4) && self.is_invariant(of, counter.step, 4);
            is_fixed.then_some(Count { counter, tests_next: tested == counter.next, test, limit })
        })
    }

    pub fn is_invariant(&self, of: Loop, value: Value, depth: u32) -> bool {
        if !self.homes[value].is_some_and(|home| self.loops.contains(of, home)) {
            return true;
        }
        let kind = self.f[value].kind;
        let follows_from_operands = matches!(kind, Kind::Op(_)) || self.trusts_loads && matches!(kind, Kind::Load(_));
        depth > 0
            && follows_from_operands
            && self.f[value].args.iter().all(|&arg| self.is_invariant(of, arg, depth - 1))
    }
}
