//! Replaces the branches on which a gang's lanes disagree with masks.
//!
//! This is Moll and Hack's partial linearization. Blocks run in the order of [`Loops::order`]. Each has a mask of the
//! lanes that are heading for it, and is skipped if there are none. A branch on which all lanes agree stays a branch,
//! and jumps no further than the first block at which other lanes may be waiting.
//!
//! Masks and parameters are variables while edges move, and promoting them makes the new SSA form.

use super::{Body, Region};
use crate::analysis::Loops;
use crate::analysis::Shape;
use crate::analysis::Shapes;
use crate::analysis::shape::agreed_params;
use crate::ir::{Block, Edge, End, Function, Kind, Leaf, Op, Type, Value, Var};
use crate::opt::promote;
use crate::{Error, Result};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeSet;

/// A block of pure operations that costs no more than this runs without a test for an empty mask.
const CHEAP: u32 = 6;

/// The positions of the blocks at which lanes may be waiting.
type Waiting = BTreeSet<usize>;

#[derive(Clone, Default)]
struct Node {
    /// Collects the lanes that head for the block. Without it, they are those of its parent.
    arriving: Option<Var>,
    params: Vec<(Var, Passing)>,
    /// The block's mask, once the block is reached.
    mask: Option<Value>,
    /// The block that skips this one if its mask is empty, and who is waiting when it runs.
    test: Option<(Block, Waiting)>,
    waiting: Waiting,
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    /// All lanes take the same edge, or any that matter bring the same value.
    Whole,
    ByLane,
}

struct Linearizer<'a> {
    f: &'a mut Function,
    loops: &'a Loops,
    shapes: &'a Shapes,
    nodes: SecondaryMap<Block, Node>,
    /// Where a gang goes when none of its lanes has anything left to do.
    done: Block,
}

/// `f` has closed loops and at most one block that returns. `active` is the entry's mask.
pub fn linearize(f: &mut Function, loops: &Loops, shapes: &Shapes, active: Value) -> Result<()> {
    let done = f.add_block();
    let mut linearizer = Linearizer { f, loops, shapes, nodes: SecondaryMap::new(), done };
    linearizer.make_variables();
    for &block in &loops.order {
        linearizer.visit(block, active);
    }
    promote(f)
}

/// Whether a value is the same for a whole gang.
fn is_agreed(shape: Shape) -> bool {
    shape.is_flat() && !shape.by_row
}

/// Checks that no branch is left on which a gang could disagree.
pub fn check(body: &Body) -> Result<()> {
    let has_agreed_branches = |Region { function: f, shapes }: &Region| {
        let mut conditions = f.reachable().into_iter().filter_map(|block| f.blocks[block].end.condition());
        conditions.all(|condition| is_agreed(shapes[condition]))
    };
    let mut shared_shapes = body.slots.values().filter(|slot| slot.is_shared).filter_map(|slot| slot.shape);
    if body.regions.iter().all(has_agreed_branches) && shared_shapes.all(is_agreed) {
        return Ok(());
    }
    Err(Error::Failed("internal error after linearizing: a uniform value varies".into()))
}

impl Linearizer<'_> {
    fn make_variables(&mut self) {
        let f = &mut *self.f;
        let loops = self.loops;
        let divergence = &self.shapes.divergence;
        let agreed = agreed_params(f, &loops.order);
        // The furthest position that an edge leads to: from each subtree, and from a block and its children so far.
        let own = |block| f.successors(block).map(|to| loops.position(to)).max().unwrap_or(usize::MAX);
        let mut furthest_so_far = SecondaryMap::<Block, usize>::new();
        loops.order.iter().for_each(|&block| furthest_so_far[block] = own(block));
        let mut furthest = furthest_so_far.clone();
        for &block in loops.order.iter().rev() {
            furthest[loops.parent[block]] = furthest[block].max(furthest[loops.parent[block]]);
        }
        for &block in &loops.order[1..] {
            let parent = loops.parent[block];
            // Where nothing jumps past a block, all lanes of its parent come to it.
            let has_own_mask = match loops.headed_by(block) {
                Some(headed) => divergence.in_loop(headed),
                None => furthest_so_far[parent] > loops.position(block),
            };
            furthest_so_far[parent] = furthest[block].max(furthest_so_far[parent]);
            let node = &mut self.nodes[block];
            if has_own_mask {
                let var = f.vars.push(Type::Bool);
                let none = f.leaf(Leaf::Const(0), Type::Bool);
                f.at(parent).set(var, none);
                node.arriving = Some(var);
            }
            let params = std::mem::take(&mut f.blocks[block].params);
            for &param in &params {
                let var = f.vars.push(f[param].ty);
                let undefined = f.leaf(Leaf::Undef, f[param].ty);
                f.at(parent).set(var, undefined);
                f.insts[param].kind = Kind::Get(var);
                let lanes_part = divergence.at(block).is_some_and(|by| !is_agreed(by));
                let differs = lanes_part && (!agreed[param] || divergence.is_left_at_different_times(block));
                node.params.push((var, if differs { Passing::ByLane } else { Passing::Whole }));
            }
            f.blocks[block].body.splice(0..0, params);
        }
    }

    fn visit(&mut self, block: Block, active: Value) {
        let end = self.f.blocks[block].end.clone();
        let may_be_empty = self.finish_test(block, &end);
        let mask = match self.nodes[block].arriving {
            Some(var) => self.f.prepend(block, |b| b.get(var)),
            None => self.nodes[self.loops.parent[block]].mask.unwrap_or(active),
        };
        self.nodes[block].mask = Some(mask);
        for value in self.f.blocks[block].body.clone() {
            self.f.insts[value].mask = self.f[value].kind.takes_mask().then_some(mask);
        }
        let mut waiting = std::mem::take(&mut self.nodes[block].waiting);
        if let Some(headed) = self.loops.headed_by(block).filter(|&headed| self.shapes.divergence.in_loop(headed)) {
            waiting.extend(self.loops.exits(self.f, headed).into_iter().map(|exit| self.loops.position(exit)));
        }
        match end {
            End::Return => self.follow(block, &[], waiting, false),
            End::Jump(edge) if self.loops.latched_by(block).is_some() => {
                self.assign(block, &edge, mask);
                self.nodes[edge.block].arriving.into_iter().for_each(|var| self.f.at(block).set(var, mask));
                self.f.at(block).jump(edge.block);
            }
            End::Jump(edge) => self.follow(block, &[(edge, mask)], waiting, !may_be_empty),
            End::Branch(condition, edges) if is_agreed(self.shapes[condition]) => {
                let sides = edges.map(|edge| {
                    let side = self.f.add_block();
                    self.follow(side, &[(edge, mask)], waiting.clone(), true);
                    side
                });
                self.f.at(block).branch(condition, sides[0], sides[1]);
            }
            End::Branch(condition, [yes, no]) => {
                let b = &mut self.f.at(block);
                let opposite = b.not(condition);
                let sides = [(yes, b.op(Op::And, [mask, condition])), (no, b.op(Op::And, [mask, opposite]))];
                self.follow(block, &sides, waiting, false);
            }
        }
    }

    /// Fills in the test before a block, if something leads there. Returns whether the block may run with no lane.
    fn finish_test(&mut self, block: Block, end: &End) -> bool {
        let Some((test, waiting)) = self.nodes[block].test.take() else { return false };
        self.nodes[block].waiting.extend(&waiting);
        let Some(arriving) = self.nodes[block].arriving.filter(|_| !waiting.is_empty()) else {
            self.f.at(test).jump(block);
            return false;
        };
        if self.is_cheap(block, end) {
            self.f.at(test).jump(block);
            return true;
        }
        let skip = self.first_waiting(waiting, None);
        let b = &mut self.f.at(test);
        let mask = b.get(arriving);
        let any = b.push(Kind::Any, Type::Bool, &[mask]);
        b.branch(any, block, skip);
        false
    }

    /// Whether running a block with no lane is harmless and costs less than finding out.
    fn is_cheap(&self, block: Block, end: &End) -> bool {
        let cost = |&value: &Value| match self.f[value].kind {
            Kind::Op(op) => op.cost(),
            Kind::Get(_) | Kind::Set(_) => 0,
            _ => CHEAP + 1,
        };
        // The blocks below it rely on its having a lane.
        self.loops.subtree(block).len() == 1
            && matches!(end, End::Jump(_))
            && self.loops.latched_by(block).is_none()
            && self.f.blocks[block].body.iter().map(cost).sum::<u32>() <= CHEAP
    }

    /// Sends lanes along edges, and ends `from` with a jump to the first block that has any.
    fn follow(&mut self, from: Block, edges: &[(Edge, Value)], mut waiting: Waiting, has_lanes: bool) {
        for (edge, mask) in edges {
            self.assign(from, edge, *mask);
            if let Some(var) = self.nodes[edge.block].arriving {
                let b = &mut self.f.at(from);
                let before = b.get(var);
                let after = b.op(Op::Or, [before, *mask]);
                b.set(var, after);
            }
            waiting.insert(self.loops.position(edge.block));
        }
        let next = self.first_waiting(waiting, has_lanes.then(|| edges[0].0.block));
        self.f.at(from).jump(next);
    }

    fn assign(&mut self, from: Block, edge: &Edge, mask: Value) {
        let b = &mut self.f.at(from);
        for (&(mut arg), &(var, passing)) in edge.args.iter().zip(&self.nodes[edge.block].params) {
            if passing == Passing::ByLane {
                let before = b.get(var);
                arg = b.select(mask, arg, before);
            }
            if !b.f.is_undef(arg) {
                b.set(var, arg);
            }
        }
    }

    /// The first of the waiting blocks, or its test unless it is the one that is `known` to have lanes.
    fn first_waiting(&mut self, mut waiting: Waiting, known: Option<Block>) -> Block {
        let Some(block) = waiting.pop_first().map(|position| self.loops.order[position]) else { return self.done };
        let node = &mut self.nodes[block];
        if known == Some(block) {
            node.waiting.extend(waiting);
            return block;
        }
        let (test, others) = node.test.get_or_insert_with(|| (self.f.add_block(), Waiting::new()));
        others.extend(waiting);
        *test
    }
}
