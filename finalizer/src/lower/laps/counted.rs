//! A short loop that polls on each turn and whose counter tells how many turns are left.

use crate::analysis::induction::{Count, Counting, Test};
use crate::analysis::{Loop, LoopData};
use crate::ir::{Block, Builder, Function, Kind, Op, Value};
use crate::lower::poll::{MAX_UNPOLLED_TURNS, is_short};

/// How far a counter moves in one lap, at most. With one more step, that still fits in 32 bits.
const MAX_LENGTH: u64 = 1 << 30;

/// Where in a turn the test is. From either place, a new lap can go on by starting a turn.
pub enum Place {
    /// Nothing before it has an effect, so the turn starts again.
    First,
    /// Nothing after it has one, so the next turn starts.
    Last,
}

pub struct Counted {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    /// Each comes after those that dominate it.
    pub blocks: Vec<Block>,
    /// It ends in the test of the counter.
    pub tester: Block,
    pub place: Place,
    /// Which of its two edges leaves the loop.
    pub exit: usize,
    pub is_outermost: bool,
    pub count: Count,
    step: i64,
    /// The operations in the loop that the limit is made of, each after its operands.
    limit_steps: Vec<Value>,
}

impl Counted {
    pub fn find(counting: &Counting, of: Loop) -> Option<Counted> {
        let Counting { f, cfg, loops, .. } = counting;
        let data = &loops.all[of];
        let has_poll = f.instructions(&[data.latch]).any(|value| f[value].kind == Kind::Poll);
        if !has_poll || !is_short(f, loops, of) {
            return None;
        }
        let only_computes =
            |block| f.instructions(&[block]).all(|value| matches!(f[value].kind, Kind::Op(_) | Kind::Poll));
        let first = match only_computes(data.header) {
            true => Counted::tested_in(counting, of, data.header, Place::First),
            false => None,
        };
        let last = match cfg.predecessors[data.latch][..] {
            [only] if only_computes(data.latch) && f.blocks[data.latch].params.is_empty() => {
                Counted::tested_in(counting, of, only, Place::Last)
            }
            _ => None,
        };
        // Either may be possible. The values that a lap passes on should be those that the loop needs at its test anyway.
        if f.blocks[data.latch].body.len() == 1 { last.or(first) } else { first.or(last) }
    }

    fn tested_in(counting: &Counting, of: Loop, tester: Block, place: Place) -> Option<Counted> {
        let LoopData { preheader, header, latch, parent, .. } = counting.loops.all[of];
        let (condition, stays_if) = counting.exit_test(of, tester)?;
        let count = counting.whole_test(of, condition, stays_if)?;
        let step = count.counter.constant_step(counting.f).filter(|&step| leads_to_limit(step, count.test))?;
        let mut limit_steps = Vec::new();
        add_steps(counting, of, count.limit, &mut limit_steps);
        Some(Counted {
            preheader,
            header,
            latch,
            blocks: counting.loops.blocks(of).to_vec(),
            tester,
            place,
            exit: usize::from(stays_if),
            is_outermost: parent.is_none(),
            count,
            step,
            limit_steps,
        })
    }

    /// Has the preheader compute the limit.
    pub fn move_limit_out(&self, f: &mut Function) {
        for &block in &self.blocks {
            f.blocks[block].body.retain(|value| !self.limit_steps.contains(value));
        }
        f.blocks[self.preheader].body.extend(&self.limit_steps);
    }

    /// What the test compares with the limit.
    pub fn tested(&self) -> Value {
        if self.count.tests_next { self.count.counter.next } else { self.count.counter.param }
    }

    /// The same in a turn that starts with these values for the header's parameters.
    pub fn tested_with(&self, b: &mut Builder, values: &[Value]) -> Value {
        let index = b.f.blocks[self.header].params.iter().position(|&param| param == self.count.counter.param);
        let counter = values[index.expect("a counter is a parameter of its loop's header")];
        let step = self.step as u64 & b.ty(counter).ones();
        if self.count.tests_next { b.imm(Op::Add, counter, step) } else { counter }
    }

    fn distance_to_limit(&self, b: &mut Builder, from: Value) -> Value {
        let limit = self.count.limit;
        b.op(Op::Sub, if self.step > 0 { [limit, from] } else { [from, limit] })
    }

    /// Whether the loop could go on after a lap in which `first` is tested first.
    pub fn may_outlast_lap(&self, b: &mut Builder, first: Value) -> Value {
        let cannot_miss_limit = self.step.unsigned_abs() == 1 && !self.is_inclusive();
        if cannot_miss_limit {
            let distance = self.distance_to_limit(b, first);
            let lap = b.constant(b.ty(distance), MAX_UNPOLLED_TURNS - 1);
            return b.op(Op::ULt, [lap, distance]);
        }
        let end = self.end_of_lap(b, first);
        self.passes(b, end)
    }

    fn is_inclusive(&self) -> bool {
        matches!(self.count.test, Test::Order { inclusive: true, .. })
    }

    /// The first value from `first` on that fails the loop's test, or one that comes a lap later if that is sooner.
    pub fn end_of_lap(&self, b: &mut Builder, first: Value) -> Value {
        let stride = self.step.unsigned_abs();
        let distance = self.distance_to_limit(b, first);
        let capped = b.imm(Op::UMin, distance, MAX_LENGTH.min((MAX_UNPOLLED_TURNS - 1) * stride));
        let rounded_up = b.imm(Op::Add, capped, stride - 1 + u64::from(self.is_inclusive()));
        let turns = if stride == 1 { rounded_up } else { b.imm(Op::UDivConst, rounded_up, stride) };
        let length = b.imm(Op::Mul, turns, stride);
        let end = b.op(if self.step > 0 { Op::Add } else { Op::Sub }, [first, length]);
        let has_turns = self.passes(b, first);
        b.select(has_turns, end, first)
    }

    /// Whether the loop goes on when its test sees this value.
    pub fn passes(&self, b: &mut Builder, value: Value) -> Value {
        let limit = self.count.limit;
        let Test::Order { below, signed, inclusive } = self.count.test else {
            let is_at_limit = b.op(Op::Eq, [value, limit]);
            return b.not(is_at_limit);
        };
        let less = if signed { Op::SLt } else { Op::ULt };
        let [low, high] = if below { [value, limit] } else { [limit, value] };
        if inclusive {
            let fails = b.op(less, [high, low]);
            b.not(fails)
        } else {
            b.op(less, [low, high])
        }
    }
}

fn leads_to_limit(step: i64, test: Test) -> bool {
    let has_direction = match test {
        Test::Differs => true,
        Test::Order { below, .. } => below == (step > 0),
    };
    has_direction && (1..=MAX_LENGTH).contains(&step.unsigned_abs())
}

/// Adds the operations in a loop of which a value that does not change is made.
fn add_steps(counting: &Counting, of: Loop, value: Value, steps: &mut Vec<Value>) {
    let is_inside = counting.homes[value].is_some_and(|home| counting.loops.contains(of, home));
    if is_inside && !steps.contains(&value) {
        counting.f[value].args.iter().for_each(|&arg| add_steps(counting, of, arg, steps));
        steps.push(value);
    }
}
