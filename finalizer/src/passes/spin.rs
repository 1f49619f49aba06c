//! Finds the loops in which a work-item may wait for another. In a gang, the lane that wins a lock would wait at the
//! loop's exit for the lanes that wait for the lock.

use super::canonicalize;
use super::induction::Counting;
use crate::ir::{AtomicOp, Block, Function, Kind, Loop, Op, Segment, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Whether an instruction can see what another work-item does while this one runs.
pub fn may_observe(kind: &Kind) -> bool {
    matches!(kind, Kind::Atomic(..) | Kind::CallIndirect)
        || matches!(kind, Kind::Request(request) if request.observes())
}

/// Makes each uncounted loop whose end depends on what another work-item writes let the others run. If functions
/// that are called [`may_observe`] that, any such loop with a call counts.
pub fn pause_spin_loops(f: &mut Function, calls_observe: bool) {
    if !calls_observe && !f.contains(may_observe) {
        return;
    }
    let (cfg, loops) = canonicalize(f);
    let counting = Counting::new(f, &cfg, &loops);
    let calls = |of| calls_observe && f.instructions(loops.blocks(of)).any(|value| f[value].kind.is_call());
    let spins = |&of: &Loop| counting.count(of).is_none() && (calls(of) || Watch::new(&counting, of).decides_an_exit());
    let latches: Vec<Block> = loops.all.keys().filter(spins).map(|of| loops.all[of].latch).collect();
    latches.into_iter().for_each(|latch| f.at(latch).effect(Kind::Pause, &[]));
}

/// Follows what a loop's atomics read, through values and through the branches on them.
struct Watch<'a> {
    code: &'a Counting<'a>,
    of: Loop,
    /// How many of the loop's atomics write to each base and index.
    writers: FxHashMap<&'a [Value], u32>,
    watched: SecondaryMap<Value, bool>,
}

impl<'a> Watch<'a> {
    fn new(code: &'a Counting<'a>, of: Loop) -> Watch<'a> {
        let mut writers = FxHashMap::default();
        for inst in code.f.instructions(code.loops.blocks(of)).map(|value| &code.f[value]) {
            if matches!(inst.kind, Kind::Atomic(_, op, _) if op != AtomicOp::Load) {
                *writers.entry(&inst.args[..2]).or_default() += 1;
            }
        }
        Watch { code, of, writers, watched: SecondaryMap::new() }
    }

    fn decides_an_exit(&mut self) -> bool {
        let (f, loops) = (self.code.f, self.code.loops);
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            // The blocks up to this place may or may not run, depending on a watched value.
            let mut decided_until = None;
            for &block in loops.blocks(self.of) {
                let (data, position) = (&f.blocks[block], loops.position(block));
                if decided_until.is_some_and(|end| position <= end) {
                    data.params.iter().for_each(|&param| self.watched[param] = true);
                }
                for &value in &data.body {
                    let uses_watched = f[value].operands().any(|operand| self.watched[operand]);
                    self.watched[value] = match f[value].kind {
                        Kind::Store(to) if uses_watched && matches!(to.segment, Segment::Private | Segment::Flat) => {
                            return true;
                        }
                        Kind::Atomic(_, op, _) => uses_watched || self.observes(value, op),
                        Kind::Request(request) => request.observes(),
                        _ => uses_watched && !self.is_retry_test(value),
                    };
                }
                let is_decided = decided_until.is_some_and(|end| position < end)
                    || data.end.condition().is_some_and(|condition| self.watched[condition]);
                for edge in data.end.edges() {
                    if is_decided && !loops.contains(self.of, edge.block) {
                        return true;
                    }
                    decided_until = decided_until.max(is_decided.then(|| loops.position(edge.block)));
                    for (&arg, &param) in edge.args.iter().zip(&f.blocks[edge.block].params) {
                        let is_new = self.watched[arg] && !std::mem::replace(&mut self.watched[param], true);
                        is_settled &= !(is_new && loops.position(edge.block) <= position);
                    }
                }
            }
        }
        false
    }

    /// Whether an atomic can serve to wait. Drawing the next number from a counter waits for nobody, unless the loop
    /// also gives numbers back.
    fn observes(&self, atomic: Value, op: AtomicOp) -> bool {
        let args = &self.code.f[atomic].args;
        match op {
            AtomicOp::Apply(Op::Add | Op::Sub) | AtomicOp::WrapIncrement | AtomicOp::WrapDecrement => {
                self.code.f.as_const(args[2]) == Some(0) || self.writers[&args[..2]] > 1
            }
            _ => op != AtomicOp::Store,
        }
    }

    fn without_bitcast(&self, value: Value) -> Value {
        self.code.f.as_op(value).filter(|&(op, _)| op == Op::Bitcast).map_or(value, |(_, args)| args[0])
    }

    /// Whether `value` asks if a compare-and-swap found the value that was just read from its place. Of the work-items
    /// that try at once, one then always succeeds.
    fn is_retry_test(&self, value: Value) -> bool {
        let f = self.code.f;
        let Some((Op::Eq | Op::FEq, &[a, b])) = f.as_op(value) else { return false };
        [[a, b], [b, a]].into_iter().map(|pair| pair.map(|side| self.without_bitcast(side))).any(|[old, expected]| {
            matches!(f[old].kind, Kind::Atomic(_, AtomicOp::CompareExchange, _))
                && self.without_bitcast(f[old].args[2]) == expected
                && self.is_just_read(expected, &f[old].args[..2], 4)
        })
    }

    /// Whether a value is, on every turn but the first, what the loop last read at a base and index.
    fn is_just_read(&self, value: Value, place: &[Value], depth: u32) -> bool {
        let Counting { f, cfg, loops, homes } = self.code;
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
