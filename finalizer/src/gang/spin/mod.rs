//! Finds the loops in which a work-item may wait for another. Such a loop gets a pause, at which
//! the group's other work-items run. Without it, the lane that wins a lock would wait at the loop's exit for the lanes
//! that wait for the lock.

mod progress;

use crate::analysis::Loop;
use crate::analysis::affine::{Affine, Distance};
use crate::analysis::induction::Counting;
use crate::ir::{Access, AtomicOp, Block, Function, Kind, Op, Order, Segment, Type, Value};
use crate::opt::canonicalize;
use cranelift_entity::SecondaryMap;
use progress::Progress;

const TURNS_PER_PAUSE: u64 = 64;

/// How often a loop pauses.
#[derive(Clone, Copy)]
pub enum Pace {
    EveryTurn,
    /// For machine code, where many an ordinary loop cannot be told from one that waits.
    NowAndThen,
}

/// Whether an instruction can see what another work-item does while this one runs.
pub fn may_observe(kind: &Kind) -> bool {
    matches!(kind, Kind::Atomic(..) | Kind::CallIndirect)
        || matches!(kind, Kind::Request(request) if request.observes())
}

/// Makes each loop whose end depends on what another work-item writes let the others run, unless it ends without
/// their help. `calls_observe` says whether any function that is called [`may_observe`] them.
pub fn pause_spin_loops(f: &mut Function, calls_observe: bool, pace: Pace) {
    if !calls_observe && !f.contains(may_observe) {
        return;
    }
    let (cfg, loops) = canonicalize(f);
    // A bound that is loaded again on each turn, and not atomically, waits for nobody.
    let code = &Counting { trusts_loads: true, ..Counting::new(f, &cfg, &loops) };
    let observes = |kind: &Kind| may_observe(kind) || calls_observe && kind.is_call();
    let spins = |&of: &Loop| {
        f.instructions(loops.blocks(of)).any(|value| observes(&f[value].kind)) && {
            let progress = Progress::new(code, of);
            !progress.is_sure() && Watch::new(&progress, calls_observe).decides_an_exit()
        }
    };
    let spinning: Vec<Loop> = loops.all.keys().filter(spins).collect();
    for of in spinning {
        let data = &loops.all[of];
        match pace {
            Pace::EveryTurn => f.at(data.latch).effect(Kind::Pause, &[]),
            Pace::NowAndThen => pause_now_and_then(f, data.preheader, data.header, data.latch),
        }
    }
}

fn pause_now_and_then(f: &mut Function, preheader: Block, header: Block, latch: Block) {
    let turns = f.add_param(header, Type::I32);
    let zero = f.at(preheader).constant(Type::I32, 0);
    f.pass(preheader, header, zero);
    let next = f.at(latch).imm(Op::Add, turns, 1);
    f.pass(latch, header, next);
    let [pause, join] = [(); 2].map(|()| f.add_block());
    f.blocks[join].end = std::mem::take(&mut f.blocks[latch].end);
    let b = &mut f.at(latch);
    let since_pause = b.imm(Op::And, next, TURNS_PER_PAUSE - 1);
    let is_due = b.imm(Op::Eq, since_pause, 0);
    b.branch(is_due, pause, join);
    b.block = pause;
    b.effect(Kind::Pause, &[]);
    b.jump(join);
}

/// One thread runs a work-group, and its work-items take turns only at barriers and pauses. So once those are in place, a
/// relaxed load from group memory is like any other.
pub fn make_group_loads_plain(f: &mut Function) {
    for inst in f.insts.values_mut() {
        if let Kind::Atomic(access @ Access { segment: Segment::Group, .. }, AtomicOp::Load, Order::Relaxed) = inst.kind
        {
            inst.kind = Kind::Load(access);
        }
    }
}

/// Follows what a loop observes: through values, through the branches on them and through memory.
struct Watch<'a> {
    progress: &'a Progress<'a>,
    calls_observe: bool,
    watched: SecondaryMap<Value, bool>,
    /// The instructions that may have stored something watched.
    stores: Vec<Value>,
    /// The headers of the inner loops whose number of turns is watched.
    headers: SecondaryMap<Block, bool>,
    /// Whether this pass over the loop has found nothing that an earlier block depends on.
    is_settled: bool,
}

impl<'a> Watch<'a> {
    fn new(progress: &'a Progress<'a>, calls_observe: bool) -> Watch<'a> {
        Watch {
            progress,
            calls_observe,
            watched: SecondaryMap::new(),
            stores: Vec::new(),
            headers: SecondaryMap::new(),
            is_settled: false,
        }
    }

    fn decides_an_exit(&mut self) -> bool {
        let Progress { code: &Counting { f, loops, .. }, of, .. } = *self.progress;
        let is_endless = loops.exits(f, of).is_empty();
        while !std::mem::replace(&mut self.is_settled, true) {
            // The blocks before this place may or may not run, depending on a watched value.
            let mut decided_until = None;
            for &block in loops.blocks(of) {
                let data = &f.blocks[block];
                let position = loops.position(block);
                decided_until = decided_until.max(self.headers[block].then(|| loops.subtree(block).end));
                if decided_until.is_some_and(|end| position <= end) {
                    data.params.iter().for_each(|&param| self.watched[param] = true);
                }
                let is_decided = decided_until.is_some_and(|end| position < end);
                for &value in &data.body {
                    self.watched[value] = self.follow(value, is_decided);
                }
                let is_decided = is_decided || data.end.condition().is_some_and(|condition| self.watched[condition]);
                for edge in data.end.edges() {
                    if is_decided {
                        if is_endless || !loops.contains(of, edge.block) {
                            return true;
                        }
                        decided_until = decided_until.max(Some(loops.position(edge.block)));
                        for left in loops.around(block).take_while(|&inner| !loops.contains(inner, edge.block)) {
                            self.is_settled &= std::mem::replace(&mut self.headers[loops.all[left].header], true);
                        }
                    }
                    for (&arg, &param) in edge.args.iter().zip(&f.blocks[edge.block].params) {
                        let is_new = self.watched[arg] && !std::mem::replace(&mut self.watched[param], true);
                        self.is_settled &= !(is_new && loops.position(edge.block) <= position);
                    }
                }
            }
        }
        false
    }

    /// Notes what an instruction stores, and returns whether its result is watched.
    fn follow(&mut self, value: Value, is_decided: bool) -> bool {
        let progress = self.progress;
        let inst = &self.progress.code.f[value];
        let uses_watched = inst.operands().any(|operand| self.watched[operand]);
        let stores_watched = match inst.kind {
            Kind::Atomic(_, AtomicOp::Load | AtomicOp::CompareExchange, _) => false,
            Kind::Store(_) | Kind::Atomic(..) => uses_watched || is_decided,
            kind => kind.is_call() && (self.calls_observe || uses_watched || is_decided || !self.stores.is_empty()),
        };
        if stores_watched && !self.stores.contains(&value) {
            self.stores.push(value);
            self.is_settled = false;
        }
        match inst.kind {
            Kind::Atomic(_, op, _) => uses_watched || op != AtomicOp::Store && !progress.only_counts(value),
            Kind::Request(request) => request.observes(),
            Kind::VectorCall(_) => stores_watched,
            Kind::Load(from) => uses_watched || progress.writers(value) > 0 || self.may_hold_watched(from, value),
            _ => uses_watched && !progress.is_retry_test(value),
        }
    }

    /// A loop that walks through shared memory is taken not to read its own notes there.
    fn may_hold_watched(&self, from: Access, load: Value) -> bool {
        let f = self.progress.code.f;
        let moves_on = self.progress.moves_on(load);
        let may_overlap = |&store: &Value| {
            let Some(to) = f[store].kind.access() else { return true };
            let is_apart = match Affine::of(f, store).distance(&Affine::of(f, load)) {
                Distance::Exactly(bytes) | Distance::UnlessWrapped(bytes) => {
                    !moves_on && (bytes >= from.width.bytes().into() || -bytes >= to.width.bytes().into())
                }
                Distance::Unknown => false,
            };
            !is_apart && (to.segment == from.segment || [to.segment, from.segment].contains(&Segment::Flat))
        };
        from.segment != Segment::Constant
            && (from.segment == Segment::Private || !moves_on)
            && self.stores.iter().any(may_overlap)
    }
}
