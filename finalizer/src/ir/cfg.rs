//! The control flow graph and its dominator tree.

use super::{Block, Function, Value};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

impl Function {
    /// The blocks that the entry reaches, in reverse postorder.
    pub fn reachable(&self) -> Vec<Block> {
        let mut seen = SecondaryMap::<Block, bool>::with_capacity(self.blocks.len());
        let mut order = Vec::new();
        let mut stack = vec![(self.entry, 0)];
        while let Some((block, next)) = stack.pop() {
            // The last edge first, so that the first one's target comes first in the result.
            let Some(edge) = self.blocks[block].end.edges().iter().rev().nth(next) else {
                order.push(block);
                continue;
            };
            stack.push((block, next + 1));
            if !std::mem::replace(&mut seen[edge.block], true) {
                stack.push((edge.block, 0));
            }
        }
        order.reverse();
        order
    }

    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.blocks[block].end.edges().iter().map(|edge| edge.block)
    }

    /// What the live edges pass for each parameter.
    pub fn passed_arguments(&self) -> SecondaryMap<Value, Vec<Value>> {
        let mut passed = SecondaryMap::<Value, Vec<Value>>::new();
        for edge in self.reachable().into_iter().flat_map(|block| self.blocks[block].end.edges()) {
            edge.args.iter().zip(&self.blocks[edge.block].params).for_each(|(&arg, &param)| passed[param].push(arg));
        }
        passed
    }

    /// The block that defines each value other than a leaf.
    pub fn homes(&self, blocks: &[Block]) -> SecondaryMap<Value, Option<Block>> {
        let mut homes = SecondaryMap::with_capacity(self.insts.len());
        for &block in blocks {
            for &value in self.blocks[block].params.iter().chain(&self.blocks[block].body) {
                homes[value] = Some(block);
            }
        }
        homes
    }
}

pub struct Cfg {
    /// The live blocks in reverse postorder.
    pub order: Vec<Block>,
    pub rank: SecondaryMap<Block, usize>,
    /// Each predecessor once.
    pub predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// The immediate dominator. The entry's is the entry.
    pub dominator: SecondaryMap<Block, Block>,
    /// The span of each block's subtree in a preorder of the dominator tree.
    span: SecondaryMap<Block, (usize, usize)>,
}

impl Cfg {
    pub fn new(f: &Function) -> Cfg {
        let mut cfg = Cfg {
            order: f.reachable(),
            rank: SecondaryMap::new(),
            predecessors: SecondaryMap::new(),
            dominator: SecondaryMap::with_default(f.entry),
            span: SecondaryMap::with_default((0, 1)),
        };
        for (rank, &block) in cfg.order.iter().enumerate() {
            cfg.rank[block] = rank;
            for successor in f.successors(block) {
                if cfg.predecessors[successor].last() != Some(&block) {
                    cfg.predecessors[successor].push(block);
                }
            }
        }
        cfg.find_dominators();
        cfg.span = preorder_spans(&cfg.order, &cfg.dominator);
        cfg
    }

    /// Cooper, Harvey and Kennedy's iteration.
    fn find_dominators(&mut self) {
        for round in 0.. {
            let mut changed = false;
            for &block in &self.order[1..] {
                let known = |&from: &Block| round > 0 || self.rank[from] < self.rank[block];
                let common = self.predecessors[block].iter().rev().copied().filter(known).reduce(|mut a, mut b| {
                    while a != b {
                        let later = if self.rank[a] > self.rank[b] { &mut a } else { &mut b };
                        *later = self.dominator[*later];
                    }
                    a
                });
                if let Some(common) = common {
                    changed |= std::mem::replace(&mut self.dominator[block], common) != common;
                }
            }
            if round > 0 && !changed {
                return;
            }
        }
    }

    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (start, size) = self.span[a];
        (start..start + size).contains(&self.span[b].0)
    }

    /// Whether each block lies between the two ends of an edge that leads backwards, as all blocks of a loop do.
    pub fn in_cycles(&self) -> SecondaryMap<Block, bool> {
        let mut inside = SecondaryMap::new();
        let mut furthest_latch = None;
        for (rank, &block) in self.order.iter().enumerate() {
            let latches = self.predecessors[block].iter().map(|&from| self.rank[from]).filter(|&from| from >= rank);
            furthest_latch = furthest_latch.max(latches.max());
            inside[block] = furthest_latch.is_some_and(|latch| rank <= latch);
        }
        inside
    }

    pub fn has_cycles(&self) -> bool {
        self.in_cycles().values().any(|&is_inside| is_inside)
    }

    /// The live blocks in a preorder of the dominator tree.
    pub fn preorder(&self) -> Vec<Block> {
        let mut order = self.order.clone();
        order.sort_by_key(|&block| self.span[block].0);
        order
    }
}

/// The position and size of each block's subtree in the preorder of a tree. `order` starts with the root, has parents
/// before their children, and orders siblings.
pub fn preorder_spans(order: &[Block], parent: &SecondaryMap<Block, Block>) -> SecondaryMap<Block, (usize, usize)> {
    let mut span = SecondaryMap::<Block, (usize, usize)>::with_default((0, 1));
    for &block in order[1..].iter().rev() {
        span[parent[block]].1 += span[block].1;
    }
    let mut next_child = SecondaryMap::<Block, usize>::with_default(1);
    for &block in &order[1..] {
        span[block].0 = next_child[parent[block]];
        next_child[parent[block]] += span[block].1;
        next_child[block] = span[block].0 + 1;
    }
    span
}
