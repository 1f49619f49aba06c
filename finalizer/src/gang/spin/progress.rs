//! The ways in which a loop with atomics gets on without waiting for anybody.

use crate::analysis::Loop;
use crate::analysis::induction::Counting;
use crate::ir::{AtomicOp, End, Kind, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most values that a bounded wait computes from its counters, to test the bound and to back off.
const MAX_BOOKKEEPING: usize = 24;
/// How far a pattern is followed through operands.
const DEPTH: u32 = 4;

pub struct Progress<'a> {
    pub code: &'a Counting<'a>,
    pub of: Loop,
    /// How many of the loop's atomics write to each base and index.
    writers: FxHashMap<&'a [Value], u32>,
    /// What is computed from the values that one turn hands to the next.
    carried: FxHashSet<Value>,
    /// The numbers from which addresses are computed.
    addressing: FxHashSet<Value>,
}

type Links = FxHashMap<Value, Vec<Value>>;

fn reach(links: &Links, mut stack: Vec<Value>) -> FxHashSet<Value> {
    let mut reached = FxHashSet::default();
    while let Some(value) = stack.pop() {
        stack.extend(links.get(&value).filter(|_| !reached.contains(&value)).into_iter().flatten());
        reached.insert(value);
    }
    reached
}

impl<'a> Progress<'a> {
    pub fn new(code: &'a Counting<'a>, of: Loop) -> Progress<'a> {
        let f = code.f;
        let blocks = code.loops.blocks(of);
        let mut users = Links::default();
        let mut sources = Links::default();
        let operands = f.instructions(blocks).flat_map(|value| f[value].operands().map(move |from| (from, value)));
        let edges = blocks.iter().flat_map(|&block| f.blocks[block].end.edges());
        let passed = edges.flat_map(|edge| edge.args.iter().copied().zip(f.blocks[edge.block].params.iter().copied()));
        for (from, to) in operands.chain(passed) {
            users.entry(from).or_default().push(to);
            sources.entry(to).or_default().extend((f[from].ty != Type::Bool).then_some(from));
        }
        let mut writers = FxHashMap::default();
        let mut places = Vec::new();
        for inst in f.instructions(blocks).map(|value| &f[value]).filter(|inst| inst.kind.access().is_some()) {
            places.extend(&inst.args[..2]);
            if matches!(inst.kind, Kind::Atomic(_, op, _) if op != AtomicOp::Load) {
                *writers.entry(&inst.args[..2]).or_default() += 1;
            }
        }
        let carried = reach(&users, f.blocks[code.loops.all[of].header].params.clone());
        Progress { code, of, writers, carried, addressing: reach(&sources, places) }
    }

    /// Whether the loop needs no pause, whatever it observes. At a barrier the others have their turn anyway.
    pub fn is_sure(&self) -> bool {
        let Counting { f, loops, .. } = self.code;
        let is_enough = |block| {
            f.instructions(&[block]).any(|value| f[value].kind == Kind::Barrier)
                || matches!(&f.blocks[block].end, End::Branch(condition, edges) if {
                    let stays = edges.each_ref().map(|edge| loops.contains(self.of, edge.block));
                    stays[0] != stays[1] && self.cannot_last(*condition, stays[0], DEPTH)
                })
        };
        self.code.every_turn(self.of).any(is_enough) || self.code.count(self.of).is_some() && self.does_work()
    }

    /// Whether a counted loop's turns differ, as in a search that may end early, or only bound a wait.
    fn does_work(&self) -> bool {
        let Counting { f, loops, .. } = self.code;
        let instructions = || f.instructions(loops.blocks(self.of));
        instructions().any(|value| f[value].kind.access().is_some() && self.moves_on(value))
            || instructions().filter(|value| self.carried.contains(value)).count() > MAX_BOOKKEEPING
    }

    /// Whether an access may be at another place on each turn.
    pub fn moves_on(&self, access: Value) -> bool {
        self.code.f[access].args[..2].iter().any(|part| self.carried.contains(part))
    }

    /// How many of the loop's atomics write to the place of an access.
    pub fn writers(&self, access: Value) -> u32 {
        self.writers.get(&self.code.f[access].args[..2]).copied().unwrap_or(0)
    }

    /// Whether work-items end the loop by their own turns, if it goes on only while `condition` is `wanted`: they
    /// retry a compare-and-swap, or draw numbers that run towards a limit.
    fn cannot_last(&self, condition: Value, wanted: bool, depth: u32) -> bool {
        let deeper = |part, wanted| depth > 0 && self.cannot_last(part, wanted, depth - 1);
        match (self.code.f.as_op(condition), wanted) {
            (Some((Op::Not, &[opposite])), _) => deeper(opposite, !wanted),
            (Some((Op::And, &[a, b])), true) | (Some((Op::Or, &[a, b])), false) => {
                deeper(a, wanted) || deeper(b, wanted)
            }
            (Some((Op::SLt | Op::ULt, &[a, b])), _) => {
                let (low, high) = if wanted { (a, b) } else { (b, a) };
                self.step(low, DEPTH).is_some_and(|step| step > 0)
                    || self.step(high, DEPTH).is_some_and(|step| step < 0)
            }
            _ => !wanted && self.is_retry_test(condition),
        }
    }

    /// The constant that is added to a counter, if a value rises and falls with the numbers drawn from that.
    fn step(&self, value: Value, depth: u32) -> Option<i64> {
        let Counting { f, loops, homes, .. } = self.code;
        let home = homes[value].filter(|&home| depth > 0 && loops.contains(self.of, home))?;
        let inst = &f[value];
        let data = &loops.all[self.of];
        match inst.kind {
            Kind::Atomic(access, AtomicOp::Apply(op @ (Op::Add | Op::Sub)), _) if self.writers(value) == 1 => {
                let unused = 64 - 8 * access.width.bytes();
                let step = (f.as_const(inst.args[2])? << unused) as i64 >> unused;
                Some(if op == Op::Sub { step.wrapping_neg() } else { step })
            }
            Kind::Op(Op::SExt | Op::ZExt | Op::Trunc | Op::Shl | Op::Add) => self.step(inst.args[0], depth - 1),
            Kind::Param if home == data.header => {
                let index = f.blocks[home].params.iter().position(|&param| param == value)?;
                self.step(f.blocks[data.latch].end.edges()[0].args[index], depth - 1)
            }
            _ => None,
        }
    }

    /// Whether an atomic draws a number from a counter to pick what to work on, or adds up results. A lock adds the same
    /// each time and only tests its number, and a semaphore gives it back.
    pub fn only_counts(&self, atomic: Value) -> bool {
        use AtomicOp::{Apply, WrapDecrement, WrapIncrement};
        let f = self.code.f;
        matches!(f[atomic].kind, Kind::Atomic(_, Apply(Op::Add | Op::Sub) | WrapIncrement | WrapDecrement, _))
            && f.as_const(f[atomic].args[2]) != Some(0)
            && self.writers(atomic) == 1
            && (self.addressing.contains(&atomic) || !self.code.is_invariant(self.of, f[atomic].args[2], DEPTH))
    }

    fn without_bitcast(&self, value: Value) -> Value {
        self.code.f.as_op(value).filter(|&(op, _)| op == Op::Bitcast).map_or(value, |(_, args)| args[0])
    }

    /// Whether `value` asks if a compare-and-swap found the value that was just read from its place. Of the work-items
    /// that try at once, one then always succeeds.
    pub fn is_retry_test(&self, value: Value) -> bool {
        let f = self.code.f;
        let Some((Op::Eq | Op::FEq, &[a, b])) = f.as_op(value) else { return false };
        [[a, b], [b, a]].into_iter().map(|pair| pair.map(|side| self.without_bitcast(side))).any(|[old, expected]| {
            matches!(f[old].kind, Kind::Atomic(_, AtomicOp::CompareExchange, _))
                && self.without_bitcast(f[old].args[2]) == expected
                && self.is_just_read(expected, &f[old].args[..2], DEPTH)
        })
    }

    /// Whether a value is, on every turn but the first, what the loop last read at a base and index.
    fn is_just_read(&self, value: Value, place: &[Value], depth: u32) -> bool {
        let Counting { f, cfg, loops, homes, .. } = self.code;
        let value = self.without_bitcast(value);
        let Some(home) = homes[value].filter(|&home| depth > 0 && loops.contains(self.of, home)) else { return false };
        match (f[value].kind, f.blocks[home].params.iter().position(|&param| param == value)) {
            (Kind::Load(_) | Kind::Atomic(_, AtomicOp::Load | AtomicOp::CompareExchange, _), _) => {
                f[value].args[..2] == *place
            }
            (_, Some(index)) => (cfg.predecessors[home].iter().filter(|&&from| loops.contains(self.of, from)))
                .flat_map(|&from| f.edges(from, home))
                .all(|edge| self.is_just_read(edge.args[index], place, depth - 1)),
            _ => false,
        }
    }
}
