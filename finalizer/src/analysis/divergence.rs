//! Where work-items that a branch has parted meet again, and which loops they leave at different times.

use super::dataflow::Fact;
use super::{Loop, Loops};
use super::{Shape, Shapes};
use crate::ir::{Block, Function, Location, Value};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;

/// The position of work-items that have returned, who stay apart from the others to the end.
const RETURNED: usize = usize::MAX;

/// Each fact comes with the shape of the conditions that caused it.
#[derive(Default)]
pub struct Divergence {
    branches: SecondaryMap<Block, Option<Shape>>,
    joins: SecondaryMap<Block, Option<Shape>>,
    parted: SecondaryMap<Block, bool>,
    exits: SecondaryMap<Block, bool>,
    /// The exits of each loop that is left at different times.
    loops: SecondaryMap<Loop, Option<Vec<Block>>>,
    /// See [`ways_out`].
    ways_out: Option<SecondaryMap<Block, Vec<usize>>>,
}

impl Divergence {
    /// Whether work-items may come to a block along different edges, or on different turns of a loop.
    pub fn at(&self, block: Block) -> Option<Shape> {
        self.joins[block]
    }

    pub fn is_left_at_different_times(&self, exit: Block) -> bool {
        self.exits[exit]
    }

    /// Whether some work-items may run a block while others are elsewhere.
    pub fn is_parted(&self, loops: &Loops, block: Block) -> bool {
        let mut above =
            std::iter::successors(Some(block), |&below| Some(loops.parent[below]).filter(|&up| up != below));
        above.any(|root| self.parted[root]) || loops.around(block).any(|each| self.in_loop(each))
    }

    pub fn in_loop(&self, of: Loop) -> bool {
        self.loops[of].is_some()
    }

    /// Follows the two ways from a branch whose condition has shape `by`, until they are one. Returns whether that was
    /// news.
    pub fn branch(&mut self, f: &Function, loops: &Loops, from: Block, by: Shape) -> bool {
        if by.is_uniform() || self.branches[from].replace(by) == Some(by) {
            return false;
        }
        let ways_out = self.ways_out.take().unwrap_or_else(|| ways_out(f, loops));
        // The positions that work-items are heading for, each with the position that names the way there.
        let mut ahead = BTreeMap::<usize, usize>::new();
        for to in f.successors(from).map(|to| loops.position(to)) {
            self.reach(&mut ahead, loops, to, to, by);
        }
        while ahead.len() > 1
            && let Some((position, way)) = ahead.pop_first()
        {
            let block = loops.order[position];
            self.parted[block] = true;
            let Some(left) = loops.latched_by(block) else {
                ways_out[block].iter().for_each(|&to| self.reach(&mut ahead, loops, to, way, by));
                continue;
            };
            // Some go round again while others have left.
            for exit in self.loops[left].get_or_insert_with(|| loops.exits(f, left)).clone() {
                self.exits[exit] = true;
                self.join(exit, by);
                ahead.insert(loops.position(exit), loops.position(exit));
            }
        }
        self.ways_out = Some(ways_out);
        true
    }

    fn reach(&mut self, ahead: &mut BTreeMap<usize, usize>, loops: &Loops, position: usize, way: usize, by: Shape) {
        let known = ahead.entry(position).or_insert(way);
        if *known != way && position != RETURNED {
            *known = position;
            self.join(loops.order[position], by);
        }
    }

    fn join(&mut self, block: Block, by: Shape) {
        self.joins[block] = Some(self.joins[block].map_or(by, |known| known.join(by)));
    }
}

/// A loop that the lanes of a vector leave at different times.
pub struct DivergentLoop {
    /// The place of a test that parts them.
    pub location: Location,
    /// Whether their numbers of turns depend on data, and so may be very different.
    pub is_uneven: bool,
}

pub fn divergent_loops(f: &Function, loops: &Loops, shapes: &Shapes) -> Vec<DivergentLoop> {
    let divergent = loops.all.keys().filter(|&of| shapes.divergence.in_loop(of));
    divergent.filter_map(|of| describe_loop(f, loops, shapes, of)).collect()
}

/// `None` if only rows leave it apart.
fn describe_loop(f: &Function, loops: &Loops, shapes: &Shapes, of: Loop) -> Option<DivergentLoop> {
    let branches = loops.blocks(of).iter().filter_map(|&block| Some((block, f.blocks[block].end.condition()?)));
    let parting = branches.filter(|&(_, condition)| !shapes[condition].is_flat());
    let stays_inside = |block| f.successors(block).all(|to| loops.contains(of, to));
    let (block, condition) = parting.min_by_key(|&(block, _)| stays_inside(block))?;
    let nearby = std::iter::once(condition).chain(f.blocks[block].body.iter().rev().copied());
    let mut locations = nearby.chain(f.instructions(loops.blocks(of))).map(|value| f[value].location);
    let location = locations.find(|&at| at != Location::default()).unwrap_or_default();
    Some(DivergentLoop { location, is_uneven: has_irregular_operand(f, shapes, condition) })
}

/// Whether a comparison has an operand that does not simply rise from lane to lane.
fn has_irregular_operand(f: &Function, shapes: &Shapes, condition: Value) -> bool {
    f[condition].args.iter().any(|&operand| shapes[operand].stride.is_none())
}

/// The positions at which work-items leave each block's subtree: later blocks, and the latches of loops around it.
/// Nothing else enters a subtree, so a way can be followed across it in one step.
fn ways_out(f: &Function, loops: &Loops) -> SecondaryMap<Block, Vec<usize>> {
    let mut all = SecondaryMap::<Block, Vec<usize>>::new();
    for &block in loops.order.iter().rev() {
        let mut ways = std::mem::take(&mut all[block]);
        let subtree = loops.subtree(block);
        ways.extend(f.successors(block).map(|to| loops.position(to)));
        ways.extend(f.successors(block).next().is_none().then_some(RETURNED));
        let is_outer_latch = |position: usize| {
            loops
                .latched_by(loops.order[position])
                .is_some_and(|each| !subtree.contains(&loops.position(loops.all[each].header)))
        };
        ways.retain(|&position| position >= subtree.end || position > subtree.start && is_outer_latch(position));
        ways.sort_unstable();
        ways.dedup();
        all[loops.parent[block]].extend(&ways);
        all[block] = ways;
    }
    all
}
