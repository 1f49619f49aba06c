//! Natural loops, and an order of the blocks that keeps each loop and each dominated region together.

use crate::ir::{Block, Cfg, Function, preorder_spans};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

pub struct LoopData {
    pub header: Block,
    /// The only block outside the loop that leads to the header.
    pub preheader: Block,
    /// The only block inside that does. Neither of them leads anywhere else.
    pub latch: Block,
    pub parent: Option<Loop>,
    pub is_innermost: bool,
}

/// The loops of a reducible function in [canonical form](crate::opt::canonicalize).
pub struct Loops {
    /// Inner loops come before those around them.
    pub all: PrimaryMap<Loop, LoopData>,
    pub innermost: SecondaryMap<Block, Option<Loop>>,
    /// The immediate dominator, or where that is in loops which the block is outside of, the outermost one's preheader.
    pub parent: SecondaryMap<Block, Block>,
    /// A preorder of the tree of `parent`. All edges but a latch's lead forward in it.
    pub order: Vec<Block>,
    span: SecondaryMap<Block, (usize, usize)>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Loops {
        let mut all = PrimaryMap::<Loop, LoopData>::new();
        let mut innermost = SecondaryMap::<Block, Option<Loop>>::new();
        for &header in cfg.order.iter().rev() {
            let Some(&latch) = cfg.predecessors[header].iter().find(|&&from| cfg.dominates(header, from)) else {
                continue;
            };
            let preheader = cfg.dominator[header];
            let this = all.push(LoopData { header, preheader, latch, parent: None, is_innermost: true });
            innermost[header] = Some(this);
            let mut stack = vec![latch];
            while let Some(block) = stack.pop() {
                let Some(mut inner) = innermost[block] else {
                    innermost[block] = Some(this);
                    stack.extend(&cfg.predecessors[block]);
                    continue;
                };
                while let Some(outer) = all[inner].parent {
                    inner = outer;
                }
                if inner != this {
                    all[inner].parent = Some(this);
                    all[this].is_innermost = false;
                    stack.push(all[inner].preheader);
                }
            }
        }

        let mut parent = cfg.dominator.clone();
        for &block in &cfg.order {
            let around = |start| std::iter::successors(innermost[start], |&inner| all[inner].parent);
            while let Some(left) = innermost[parent[block]].filter(|&inner| !around(block).any(|own| own == inner)) {
                parent[block] = all[left].preheader;
            }
        }
        let span = preorder_spans(&cfg.order, &parent);
        let mut order = cfg.order.clone();
        order.sort_by_key(|&block| span[block].0);
        Loops { all, innermost, parent, order, span }
    }

    /// A block's place in `order`.
    pub fn position(&self, block: Block) -> usize {
        self.span[block].0
    }

    /// The places of a block and of those below it in the tree of `parent`. For a header, that is its loop.
    pub fn subtree(&self, block: Block) -> Range<usize> {
        let (start, size) = self.span[block];
        start..start + size
    }

    pub fn blocks(&self, of: Loop) -> &[Block] {
        &self.order[self.subtree(self.all[of].header)]
    }

    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.subtree(self.all[outer].header).contains(&self.position(block))
    }

    /// The loops that hold a block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost[block], |&inner| self.all[inner].parent)
    }

    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost[block].filter(|&inner| self.all[inner].header == block)
    }

    pub fn latched_by(&self, block: Block) -> Option<Loop> {
        self.innermost[block].filter(|&inner| self.all[inner].latch == block)
    }

    /// The blocks of a loop that lead out of it.
    pub fn exiting(&self, f: &Function, of: Loop) -> Vec<Block> {
        let leaves = |&block: &Block| f.successors(block).any(|to| !self.contains(of, to));
        self.blocks(of).iter().copied().filter(leaves).collect()
    }

    /// The blocks outside a loop that it leads to.
    pub fn exits(&self, f: &Function, of: Loop) -> Vec<Block> {
        let successors = self.blocks(of).iter().flat_map(|&block| f.successors(block));
        let mut exits: Vec<Block> = successors.filter(|&to| !self.contains(of, to)).collect();
        exits.sort();
        exits.dedup();
        exits
    }
}
