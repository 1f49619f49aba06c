//! Cuts a kernel at its barriers. Each region is all that can run from the start, or from one barrier, to the next one.
//!
//! A work-group runs a region for all its gangs, and then the region that they named. Values cross in slots.

use crate::Result;
use crate::analysis::SlotData;
use crate::analysis::shape::analyze;
use crate::ir::{Block, Cfg, End, Function, Kind, Leaf, Slot, Type, Value, Var};
use crate::opt::canonical::close_loops;
use crate::opt::inline::Copier;
use crate::opt::promote::{demote, promote, usage};
use cranelift_entity::{PrimaryMap, SecondaryMap};

/// A value that takes at most this many operations on IDs and arguments is computed again after a barrier.
const RECOMPUTED: u32 = 12;

/// How a variable gets past a barrier.
#[derive(Clone, Copy)]
enum Crossing {
    Recomputed(Value),
    Kept(Slot),
}

struct Splitter<'f> {
    /// The kernel with variables for its values, and as it was before.
    f: &'f Function,
    original: &'f Function,
    /// The number of the region that starts at a block.
    region_at: SecondaryMap<Block, Option<usize>>,
    crossing: SecondaryMap<Block, Vec<(Var, Crossing)>>,
    /// Holds whether a work-item has not returned yet, if some might while others reach a barrier. One that has
    /// takes no part in later barriers.
    alive: Option<Slot>,
}

type Regions = (Vec<Function>, PrimaryMap<Slot, SlotData>);

/// Each region has one block that returns. `None` if the regions would overlap so much that the kernel grew manyfold.
pub fn split(f: &mut Function) -> Result<Option<Regions>> {
    let is_ragged = may_part_at_barriers(f)?;
    let starts = cut_at_barriers(f);
    let original = f.clone();
    let holds = demote(f);
    let mut slots = PrimaryMap::new();
    let mut add_slot = |ty| slots.push(SlotData { ty, shape: None, is_shared: false });
    let region_at = SecondaryMap::new();
    let crossing = SecondaryMap::new();
    let alive = is_ragged.then(|| add_slot(Type::Bool));
    let mut splitter = Splitter { f, original: &original, region_at, crossing, alive };
    for (number, &start) in starts.iter().enumerate().skip(1) {
        splitter.region_at[start] = Some(number);
    }
    for (var, barriers) in splitter.live_at_barriers() {
        let formula = holds[var].filter(|&value| original.is_formula(value, &mut { RECOMPUTED }, &|_| true));
        let crossing = formula.map_or_else(|| Crossing::Kept(add_slot(f.vars[var])), Crossing::Recomputed);
        barriers.into_iter().for_each(|start| splitter.crossing[start].push((var, crossing)));
    }
    let size = |blocks: &[Block]| f.instructions(blocks).count() + blocks.len();
    let mut room = 4 * size(&f.reachable()) + 4000;
    let mut regions = Vec::new();
    for start in starts {
        let blocks = splitter.blocks(start);
        let Some(left) = room.checked_sub(size(&blocks)) else { return Ok(None) };
        room = left;
        regions.push(splitter.region(&blocks)?);
    }
    Ok(Some((regions, slots)))
}

/// Whether there is a barrier that cannot be shown to be reached by all work-items or by none.
fn may_part_at_barriers(f: &Function) -> Result<bool> {
    Ok(f.contains(|kind| *kind == Kind::Barrier) && {
        let f = &mut f.clone();
        let loops = close_loops(f)?;
        let divergence = analyze(f, Some(&loops), &mut PrimaryMap::new()).divergence;
        let parted: Vec<Block> =
            loops.order.iter().copied().filter(|&block| divergence.is_parted(&loops, block)).collect();
        f.instructions(&parted).any(|value| f[value].kind == Kind::Barrier)
    })
}

/// Replaces each barrier with a jump to a new block. Returns the entry and those blocks.
fn cut_at_barriers(f: &mut Function) -> Vec<Block> {
    let mut starts = vec![f.entry];
    for mut block in f.reachable() {
        let data = &mut f.blocks[block];
        let body = std::mem::take(&mut data.body);
        let end = std::mem::take(&mut data.end);
        for value in body {
            if f[value].kind == Kind::Barrier {
                let next = f.add_block();
                f.at(std::mem::replace(&mut block, next)).jump(next);
                starts.push(next);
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

    fn region(&self, blocks: &[Block]) -> Result<Function> {
        let start = blocks[0];
        let mut region = Function::default();
        region.vars = self.f.vars.clone();
        let exit = region.add_block();
        let arrived = region.vars.push(Type::Bool);
        let [no, yes] = [0, 1].map(|bit| region.leaf(Leaf::Const(bit), Type::Bool));
        let mut copier = Copier::new(&mut region, self.f, blocks);
        let mut resumes = false;
        for &block in blocks {
            let copy = copier.copy(&mut region, block, |var| var);
            let b = &mut region.at(copy);
            let barrier = self.f.successors(block).find_map(|to| Some((to, self.region_at[to]?)));
            if let Some((next, number)) = barrier {
                for &(var, crossing) in &self.crossing[next] {
                    if let Crossing::Kept(slot) = crossing {
                        let value = b.get(var);
                        b.effect(Kind::Save(slot), &[value]);
                    }
                }
                b.effect(Kind::Resume(number), &[]);
                b.set(arrived, yes);
                resumes = true;
            }
            if barrier.is_some() || matches!(self.f.blocks[block].end, End::Return) {
                b.jump(exit);
            }
        }

        let b = &mut region.at(region.entry);
        b.set(arrived, no);
        for &(var, crossing) in &self.crossing[start] {
            let value = match crossing {
                Crossing::Recomputed(formula) => b.import(self.original, formula),
                Crossing::Kept(slot) => b.push(Kind::Restore(slot), b.f.vars[var], &[]),
            };
            b.set(var, value);
        }
        let kept = self.alive.filter(|_| start != self.f.entry);
        let alive = kept.map_or(yes, |slot| b.push(Kind::Restore(slot), Type::Bool, &[]));
        b.branch(alive, copier.blocks[start], exit);
        if let Some(slot) = self.alive.filter(|_| resumes) {
            b.block = exit;
            let arrived = b.get(arrived);
            b.effect(Kind::Save(slot), &[arrived]);
        }
        promote(&mut region).map(|()| region)
    }
}
