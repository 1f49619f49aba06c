//! Cuts a kernel at its barriers. Each region is all that can run from the start, or from one barrier, to the next one.
//!
//! A work-group runs a region for all its gangs, and then the region that they named. Values cross in slots.
//!
//! A pause in a spin loop cuts the kernel too. The lanes that reach it leave their region while the others go on, so each
//! lane keeps the number of the region in which it stands, and a region leaves the slots of all other lanes alone.

use super::coalesce::Coalescer;
use crate::Result;
use crate::analysis::shape::analyze;
use crate::analysis::{SlotData, Slots};
use crate::ir::{Block, Builder, Cfg, End, Function, Kind, Leaf, Op, Slot, Type, Value, Var};
use crate::opt::canonical::close_loops;
use crate::opt::inline::Copier;
use crate::opt::promote::{demote, promote, usage};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;

/// A value that takes at most this many operations on IDs and arguments is computed again after a barrier.
const RECOMPUTED: u32 = 20;
/// The regions that are waited in are bits of one word.
pub const MAX_REGIONS_WITH_PAUSES: usize = 64;

/// How a variable gets past a barrier.
#[derive(Clone, Copy)]
enum Crossing {
    Recomputed(Value),
    Kept(Slot),
}

/// Which work-items run a region.
#[derive(Clone, Copy)]
enum Attendance {
    All,
    /// Those that have not returned, as this slot tells. One that has takes no part in later barriers.
    Alive(Slot),
    /// Those that have its number in this slot. One that has returned has 0.
    ByPlace(Slot),
}

/// Where a region starts.
#[derive(Clone, Copy)]
struct Start {
    block: Block,
    follows_pause: bool,
}

struct Splitter<'f> {
    /// The kernel with variables for its values, and as it was before.
    f: &'f Function,
    original: &'f Function,
    starts: Vec<Start>,
    /// The number of the region that starts at a block, apart from the first.
    region_at: SecondaryMap<Block, Option<usize>>,
    crossing: SecondaryMap<Block, Vec<(Var, Crossing)>>,
    attendance: Attendance,
}

/// Each region has one block that returns. `None` if the regions would overlap so much that the kernel grew manyfold.
pub fn split(f: &mut Function, slots: &mut Slots) -> Result<Option<Vec<Function>>> {
    let mut add_slot = |ty| slots.push(SlotData { ty, shape: None, is_shared: false });
    let attendance = if f.contains(|kind| *kind == Kind::Pause) {
        Attendance::ByPlace(add_slot(Type::I32))
    } else if !parted_barriers(f)?.is_empty() {
        Attendance::Alive(add_slot(Type::Bool))
    } else {
        Attendance::All
    };
    let starts = cut(f);
    if matches!(attendance, Attendance::ByPlace(_)) && starts.len() > MAX_REGIONS_WITH_PAUSES {
        return Ok(None);
    }
    let original = f.clone();
    let holds = demote(f);
    let mut region_at = SecondaryMap::new();
    for (number, start) in starts.iter().enumerate().skip(1) {
        region_at[start.block] = Some(number);
    }
    let mut splitter =
        Splitter { f, original: &original, starts, region_at, crossing: SecondaryMap::new(), attendance };
    let mut coalescer = Coalescer::new(&original);
    for (var, barriers) in splitter.live_at_barriers() {
        let crossing = match holds[var] {
            Some(value) if original.is_formula(value, &mut { RECOMPUTED }, &|_| true) => Crossing::Recomputed(value),
            Some(value) => Crossing::Kept(coalescer.slot(value, &barriers, || add_slot(f.vars[var]))),
            None => Crossing::Kept(add_slot(f.vars[var])),
        };
        barriers.into_iter().for_each(|start| splitter.crossing[start].push((var, crossing)));
    }
    let size = |blocks: &[Block]| f.instructions(blocks).count() + blocks.len();
    let mut room = 4 * size(&f.reachable()) + 4000;
    let mut regions = Vec::new();
    for (number, start) in splitter.starts.iter().enumerate() {
        let blocks = splitter.blocks(start.block);
        let Some(left) = room.checked_sub(size(&blocks)) else { return Ok(None) };
        room = left;
        regions.push(splitter.region(number, &blocks)?);
    }
    Ok(Some(regions))
}

/// The kernel as one region, which keeps its barriers and pauses.
pub fn whole(mut f: Function) -> Function {
    let order = f.reachable();
    let exit = f.add_block();
    for block in order {
        if matches!(f.blocks[block].end, End::Return) {
            f.at(block).jump(exit);
        }
    }
    f
}

/// Whether lanes would meet at other places in regions than in the whole kernel.
///
/// A pause takes some lanes out of their region. And a region that starts in a loop makes that place its header, so
/// lanes that go round it come back on another turn.
pub fn changes_meetings(f: &Function) -> Result<bool> {
    Ok(f.contains(|kind| *kind == Kind::Pause) || parted_barriers(f)?.iter().any(|barrier| barrier.is_in_loop))
}

/// Whether work-items may wait at different barriers at once. Those that only return early do not.
pub fn may_wait_apart(f: &Function) -> Result<bool> {
    let cfg = Cfg::new(f);
    let has_barrier = |&block: &Block| f.instructions(&[block]).any(|value| f[value].kind == Kind::Barrier);
    let mut waiting = Vec::from_iter(cfg.order.iter().copied().filter(has_barrier));
    let mut leads_to_barrier = SecondaryMap::<Block, bool>::new();
    while let Some(block) = waiting.pop() {
        if !std::mem::replace(&mut leads_to_barrier[block], true) {
            waiting.extend(&cfg.predecessors[block]);
        }
    }
    let mut staying = f.clone();
    for &block in &cfg.order {
        let mut onward = f.blocks[block].end.edges().iter().filter(|edge| leads_to_barrier[edge.block]);
        if let (Some(only), None) = (onward.next(), onward.next()) {
            staying.blocks[block].end = End::Jump(only.clone());
        }
    }
    Ok(!parted_barriers(&staying)?.is_empty())
}

/// A barrier that cannot be shown to be reached by all work-items or by none.
struct PartedBarrier {
    is_in_loop: bool,
}

fn parted_barriers(f: &Function) -> Result<Vec<PartedBarrier>> {
    if !f.contains(|kind| *kind == Kind::Barrier) {
        return Ok(Vec::new());
    }
    let f = &mut f.clone();
    let loops = close_loops(f)?;
    let divergence = analyze(f, Some(&loops), &mut Slots::new()).divergence;
    let has_barrier = |block| f.instructions(&[block]).any(|value| f[value].kind == Kind::Barrier);
    let parted = loops.order.iter().filter(|&&block| has_barrier(block) && divergence.is_parted(&loops, block));
    Ok(parted.map(|&block| PartedBarrier { is_in_loop: loops.innermost[block].is_some() }).collect())
}

/// Replaces each barrier and each pause with a jump to a new block. Returns the entry and those blocks.
fn cut(f: &mut Function) -> Vec<Start> {
    let mut starts = vec![Start { block: f.entry, follows_pause: false }];
    for mut block in f.reachable() {
        let data = &mut f.blocks[block];
        let body = std::mem::take(&mut data.body);
        let end = std::mem::take(&mut data.end);
        for value in body {
            if matches!(f[value].kind, Kind::Barrier | Kind::Pause) {
                let next = f.add_block();
                f.at(std::mem::replace(&mut block, next)).jump(next);
                starts.push(Start { block: next, follows_pause: f[value].kind == Kind::Pause });
            } else {
                f.blocks[block].body.push(value);
            }
        }
        f.blocks[block].end = end;
    }
    starts
}

impl Splitter<'_> {
    /// Each variable that is live at the start of a region other than the first, with those starts.
    fn live_at_barriers(&self) -> Vec<(Var, Vec<Block>)> {
        let mut all = Vec::new();
        if self.region_at.values().all(Option::is_none) {
            return all;
        }
        let cfg = Cfg::new(self.f);
        let mut live = SecondaryMap::<Block, Option<Var>>::new();
        let mut written = SecondaryMap::<Block, Option<Var>>::new();
        for (var, usage) in usage(self.f, &cfg.order).iter_mut() {
            usage.writes.iter().for_each(|&block| written[block] = Some(var));
            let mut starts = Vec::new();
            while let Some(block) = usage.reads.pop() {
                if live[block].replace(var) != Some(var) {
                    starts.extend(self.region_at[block].map(|_| block));
                    usage.reads.extend(cfg.predecessors[block].iter().filter(|&&from| written[from] != Some(var)));
                }
            }
            if !starts.is_empty() {
                all.push((var, starts));
            }
        }
        all
    }

    /// The blocks of the region at `start`, that one first.
    fn blocks(&self, start: Block) -> Vec<Block> {
        let mut blocks = vec![start];
        let mut seen = SecondaryMap::<Block, bool>::new();
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            let onward = self.f.successors(block).filter(|&to| self.region_at[to].is_none());
            blocks.extend(onward.filter(|&to| !std::mem::replace(&mut seen[to], true)));
            next += 1;
        }
        blocks
    }

    fn region(&self, number: usize, blocks: &[Block]) -> Result<Function> {
        let mut region = Function::default();
        region.vars = self.f.vars.clone();
        let exit = region.add_block();
        let mut at_exit = SavedAtExit::new();
        let mut copier = Copier::new(&mut region, self.f, blocks);
        for &block in blocks {
            let copy = copier.copy(&mut region, block, |var| var);
            let b = &mut region.at(copy);
            let next = self.f.successors(block).find_map(|to| self.region_at[to]);
            if next.is_some() || matches!(self.f.blocks[block].end, End::Return) {
                self.leave(b, next, &mut at_exit);
                b.jump(exit);
            }
        }
        move_collect_to_entry(&mut region, copier.blocks[blocks[0]]);
        let b = &mut region.at(region.entry);
        let takes_part = self.enter(b, number, &at_exit);
        b.branch(takes_part, copier.blocks[blocks[0]], exit);
        b.block = exit;
        for (slot, var) in at_exit {
            let value = b.get(var);
            b.effect(Kind::Save(slot), &[value]);
        }
        promote(&mut region)?;
        Ok(region)
    }

    /// Gives the variables their values, and returns whether the work-item runs the region.
    fn enter(&self, b: &mut Builder, number: usize, at_exit: &SavedAtExit) -> Value {
        for &(var, crossing) in &self.crossing[self.starts[number].block] {
            let value = match crossing {
                Crossing::Recomputed(formula) => b.import(self.original, formula),
                Crossing::Kept(slot) => b.push(Kind::Restore(slot), b.f.vars[var], &[]),
            };
            b.set(var, value);
        }
        for (&slot, &var) in at_exit {
            let ty = b.f.vars[var];
            let otherwise = match self.attendance {
                Attendance::All | Attendance::Alive(_) => b.constant(ty, 0),
                Attendance::ByPlace(_) if number == 0 => b.leaf(Leaf::Undef, ty),
                Attendance::ByPlace(_) => b.push(Kind::Restore(slot), ty, &[]),
            };
            b.set(var, otherwise);
        }
        match self.attendance {
            Attendance::Alive(slot) if number > 0 => b.push(Kind::Restore(slot), Type::Bool, &[]),
            Attendance::ByPlace(slot) if number > 0 => {
                let place = b.push(Kind::Restore(slot), Type::I32, &[]);
                b.imm(Op::Eq, place, number as u64)
            }
            Attendance::All | Attendance::Alive(_) | Attendance::ByPlace(_) => b.constant(Type::Bool, 1),
        }
    }

    /// What a work-item does when it goes on to another region, or returns.
    fn leave(&self, b: &mut Builder, next: Option<usize>, at_exit: &mut SavedAtExit) {
        match (self.attendance, next) {
            (Attendance::Alive(slot), Some(_)) => {
                let is_alive = b.constant(Type::Bool, 1);
                save_at_exit(b, at_exit, slot, is_alive);
            }
            (Attendance::ByPlace(slot), _) => {
                let place = b.constant(Type::I32, next.unwrap_or(0) as u64);
                save_at_exit(b, at_exit, slot, place);
            }
            (Attendance::All, _) | (Attendance::Alive(_), None) => {}
        }
        let Some(number) = next else { return };
        let start = self.starts[number];
        for &(var, crossing) in &self.crossing[start.block] {
            let Crossing::Kept(slot) = crossing else { continue };
            let value = b.get(var);
            match self.attendance {
                Attendance::All | Attendance::Alive(_) => b.effect(Kind::Save(slot), &[value]),
                Attendance::ByPlace(_) => save_at_exit(b, at_exit, slot, value),
            }
        }
        b.effect(if start.follows_pause { Kind::Yield(number) } else { Kind::Resume(number) }, &[]);
    }
}

/// It has to happen whichever work-items attend. Its operands are constants.
fn move_collect_to_entry(region: &mut Function, start: Block) {
    let Function { blocks, insts, entry, .. } = region;
    let collects = blocks[start].body.extract_if(.., |&mut value| matches!(insts[value].kind, Kind::Collect(_)));
    let collects = Vec::from_iter(collects);
    blocks[*entry].body.extend(collects);
}

/// The slots in which lanes that took different ways each keep their own value, with the variables that collect those.
type SavedAtExit = BTreeMap<Slot, Var>;

fn save_at_exit(b: &mut Builder, at_exit: &mut SavedAtExit, slot: Slot, value: Value) {
    let ty = b.ty(value);
    let var = *at_exit.entry(slot).or_insert_with(|| b.f.vars.push(ty));
    b.set(var, value);
}
