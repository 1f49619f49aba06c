//! The form of loops that the analyses rely on.

use super::promote::{demote, pass_through_variables, promote};
use super::simplify::simplify;
use crate::analysis::Loops;
use crate::ir::{Block, Cfg, Edge, End, Function, Leaf, Op, Type};
use crate::{Error, Result};
use cranelift_entity::SecondaryMap;

const MAX_NESTING: usize = 128;

/// Gives each cycle that has several entries a single one, which then branches to the entry that was meant.
pub fn make_reducible(f: &mut Function) -> Result<()> {
    if side_entry(f, &Cfg::new(f)).is_none() {
        return Ok(());
    }
    demote(f);
    loop {
        let cfg = Cfg::new(f);
        let Some(entry) = side_entry(f, &cfg) else { break };
        let inside = |block| block != cfg.dominator[entry];
        let ahead = spread(entry, |block| f.successors(block).filter(|&to| inside(to)).collect());
        let behind =
            spread(entry, |block| cfg.predecessors[block].iter().copied().filter(|&from| inside(from)).collect());
        let in_cycle = |block: Block| ahead[block] && behind[block];
        let is_entry = |&block: &Block| in_cycle(block) && !cfg.predecessors[block].iter().all(|&from| in_cycle(from));
        merge_entries(f, &cfg, &cfg.order.iter().copied().filter(is_entry).collect::<Vec<_>>());
    }
    promote(f)?;
    simplify(f);
    Ok(())
}

/// The target of an edge that leads backwards to a block which does not dominate its source.
fn side_entry(f: &Function, cfg: &Cfg) -> Option<Block> {
    cfg.order
        .iter()
        .find_map(|&from| f.successors(from).find(|&to| cfg.rank[to] <= cfg.rank[from] && !cfg.dominates(to, from)))
}

fn spread(start: Block, next: impl Fn(Block) -> Vec<Block>) -> SecondaryMap<Block, bool> {
    let mut reached = SecondaryMap::<Block, bool>::new();
    let mut waiting = vec![start];
    while let Some(block) = waiting.pop() {
        if !std::mem::replace(&mut reached[block], true) {
            waiting.extend(next(block));
        }
    }
    reached
}

fn merge_entries(f: &mut Function, cfg: &Cfg, entries: &[Block]) {
    let meant = f.vars.push(Type::I32);
    let header = f.add_block();
    let mut test = header;
    for (number, &entry) in entries.iter().enumerate() {
        let constant = f.leaf(Leaf::Const(number as u64), Type::I32);
        // A detour that edges from inside and outside the cycle shared would be one more entry.
        for &from in &cfg.predecessors[entry] {
            let detour = f.add_block();
            f.at(detour).set(meant, constant);
            f.at(detour).jump(header);
            f.blocks[from]
                .end
                .edges_mut()
                .iter_mut()
                .filter(|edge| edge.block == entry)
                .for_each(|edge| edge.block = detour);
        }
        let next = f.add_block();
        let b = &mut f.at(std::mem::replace(&mut test, next));
        let chosen = b.get(meant);
        let is_meant = b.op(Op::Eq, [chosen, constant]);
        if number + 1 < entries.len() { b.branch(is_meant, entry, next) } else { b.jump(entry) }
    }
}

/// Gives each loop of a reducible function a preheader and a latch.
pub fn canonicalize(f: &mut Function) -> (Cfg, Loops) {
    let cfg = Cfg::new(f);
    for &header in &cfg.order {
        let (back, entering): (Vec<Block>, _) =
            cfg.predecessors[header].iter().partition(|&&from| cfg.dominates(header, from));
        if !back.is_empty() {
            funnel(f, &entering, header);
            funnel(f, &back, header);
        }
    }
    let cfg = Cfg::new(f);
    let loops = Loops::new(&cfg);
    (cfg, loops)
}

/// Refuses loops that nest so deeply that the passes would take very long.
pub fn check_nesting(f: &mut Function) -> Result<()> {
    let (_, loops) = canonicalize(f);
    match loops.all.values().any(|data| loops.around(data.header).nth(MAX_NESTING).is_some()) {
        true => Err(Error::Failed(format!("its loops nest deeper than the limit of {MAX_NESTING}"))),
        false => Ok(()),
    }
}

/// Leads the edges from `sources` to `header` through one block that does nothing else.
fn funnel(f: &mut Function, sources: &[Block], header: Block) {
    let edges: Vec<Edge> = sources.iter().flat_map(|&from| f.edges(from, header)).cloned().collect();
    if let [only] = *sources
        && only != header
        && matches!(f.blocks[only].end, End::Jump(_))
    {
        return;
    }
    let block = f.add_block();
    let mut onward = edges[0].clone();
    let differing: Vec<usize> =
        (0..onward.args.len()).filter(|&at| edges.iter().any(|e| e.args[at] != onward.args[at])).collect();
    for &at in &differing {
        onward.args[at] = f.add_param(block, f[onward.args[at]].ty);
    }
    f.at(block).end(End::Jump(onward));
    for &from in sources {
        for edge in f.blocks[from].end.edges_mut().iter_mut().filter(|edge| edge.block == header) {
            *edge = Edge { block, args: differing.iter().map(|&at| edge.args[at]).collect() };
        }
    }
}

/// Canonicalizes, and makes values leave a loop only as arguments of its exits. Lanes that leave at different times
/// then differ in those parameters alone.
pub fn close_loops(f: &mut Function) -> Result<Loops> {
    let (cfg, loops) = canonicalize(f);
    let homes = f.homes(&cfg.order);
    let is_outside = |home, user| loops.innermost[home].is_some_and(|inner| !loops.contains(inner, user));
    let exits: Vec<Vec<Block>> = loops.all.keys().map(|each| loops.exits(f, each)).collect();
    for (value, var) in pass_through_variables(f, &cfg.order, is_outside) {
        let around = homes[value].into_iter().flat_map(|home| loops.around(home));
        let mut targets: Vec<Block> = around.flat_map(|each| exits[each.as_u32() as usize].iter().copied()).collect();
        targets.sort();
        targets.dedup();
        for exit in targets {
            let param = f.add_param(exit, f[value].ty);
            f.prepend(exit, |b| b.set(var, param));
            for &from in &cfg.predecessors[exit] {
                let current = f.at(from).get(var);
                f.pass(from, exit, current);
            }
        }
    }
    promote(f)?;
    Ok(loops)
}
