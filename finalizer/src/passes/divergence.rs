//! Where work-items that a branch has parted meet again, and which loops they leave at different times.

use super::Shape;
use crate::ir::{Block, Function, Loop, Loops};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;

/// Each fact comes with the shape of the conditions that caused it.
#[derive(Default)]
pub struct Divergence {
    branches: SecondaryMap<Block, Option<Shape>>,
    joins: SecondaryMap<Block, Option<Shape>>,
    parted: SecondaryMap<Block, bool>,
    exits: SecondaryMap<Block, bool>,
    loops: SecondaryMap<Loop, bool>,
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
        self.parted[block] || loops.around(block).any(|each| self.loops[each])
    }

    pub fn in_loop(&self, of: Loop) -> bool {
        self.loops[of]
    }

    /// Follows the two ways from a branch whose condition has shape `by`, until they are one. Returns whether that was
    /// news.
    pub fn branch(&mut self, f: &Function, loops: &Loops, from: Block, by: Shape) -> bool {
        if by.is_uniform() || self.branches[from].replace(by) == Some(by) {
            return false;
        }
        // The blocks that work-items are heading for, by position, each with the block that names the way there.
        let mut ahead = BTreeMap::<usize, Block>::new();
        for to in f.successors(from) {
            self.reach(&mut ahead, loops, to, to, by);
        }
        while ahead.len() > 1
            && let Some((position, way)) = ahead.pop_first()
        {
            let block = loops.order[position];
            self.parted[block] = true;
            match loops.latched_by(block) {
                // Some go round again while others have left.
                Some(left) if loops.contains(left, from) => {
                    self.loops[left] = true;
                    for exit in loops.exits(f, left) {
                        self.exits[exit] = true;
                        self.join(exit, by);
                        ahead.insert(loops.position(exit), exit);
                    }
                }
                Some(_) => {}
                // Those that return stay apart from the others to the end.
                None if f.successors(block).next().is_none() => drop(ahead.insert(usize::MAX, block)),
                None => f.successors(block).for_each(|to| self.reach(&mut ahead, loops, to, way, by)),
            }
        }
        true
    }

    fn reach(&mut self, ahead: &mut BTreeMap<usize, Block>, loops: &Loops, block: Block, way: Block, by: Shape) {
        let known = ahead.entry(loops.position(block)).or_insert(way);
        if *known != way {
            *known = block;
            self.join(block, by);
        }
    }

    fn join(&mut self, block: Block, by: Shape) {
        self.joins[block] = Some(self.joins[block].map_or(by, |known| known.join(by)));
    }
}
