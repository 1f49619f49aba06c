//! Turns short-circuit conditions and small choices into straight code. No operation traps, so a few can run in vain.

use crate::ir::{Block, Cfg, Edge, End, Function, Kind, Op, Value};

/// The most [cost](Op::cost) that a branch is worth.
const MAX_COST: u32 = 12;

/// Returns whether anything has changed.
pub fn flatten(f: &mut Function) -> bool {
    let cfg = Cfg::new(f);
    let mut changed = false;
    for &block in cfg.order.iter().rev() {
        while (0..2).any(|side| absorb(f, &cfg, block, side)) {
            changed = true;
        }
    }
    changed
}

fn is_cheap(f: &Function, cfg: &Cfg, block: Block) -> bool {
    let cost = |&value: &Value| if let Kind::Op(op) = f[value].kind { Some(op.cost()) } else { None };
    let data = &f.blocks[block];
    cfg.predecessors[block].len() == 1
        && data.params.is_empty()
        && data.body.iter().map(cost).sum::<Option<u32>>().is_some_and(|cost| cost <= MAX_COST)
}

/// Moves one arm of a branch into the branching block, if it leads to where the other does.
fn absorb(f: &mut Function, cfg: &Cfg, block: Block, side: usize) -> bool {
    let End::Branch(condition, mut edges) = f.blocks[block].end.clone() else { return false };
    let arm = edges[side].block;
    let other = edges[1 - side].clone();
    if arm == other.block || !is_cheap(f, cfg, arm) {
        return false;
    }
    let meets = |to: Block| {
        to == other.block
            || is_cheap(f, cfg, other.block)
                && matches!(&f.blocks[other.block].end, End::Jump(onward) if onward.block == to)
    };
    let end = f.blocks[arm].end.clone();
    let shared = match &end {
        End::Jump(onward) => meets(onward.block).then_some(0),
        _ => end.edges().iter().position(|edge| edge.block == other.block),
    };
    let Some(shared) = shared else { return false };
    let body = std::mem::take(&mut f.blocks[arm].body);
    f.blocks[block].body.extend(body);
    let b = &mut f.at(block);
    b.location = b.f[condition].location;
    match end {
        End::Branch(second, onward) => {
            let enters = if side == 0 { condition } else { b.not(condition) };
            let passes = if shared == 1 { second } else { b.not(second) };
            let args = onward[shared].args.iter().zip(&other.args).map(|(&late, &early)| b.select(enters, late, early));
            let edges = [onward[1 - shared].clone(), Edge { block: other.block, args: args.collect() }];
            let both = b.op(Op::And, [enters, passes]);
            b.end(End::Branch(both, edges));
        }
        _ => {
            edges[side] = end.edges()[0].clone();
            b.end(End::Branch(condition, edges));
        }
    }
    true
}
