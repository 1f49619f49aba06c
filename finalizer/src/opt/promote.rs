//! Into SSA form and out of it.

use crate::ir::{Block, Cfg, End, Function, Kind, Leaf, Value, Var};
use crate::{Result, limits};
use cranelift_entity::SecondaryMap;

/// Turns all variables into values, by Cytron's dominance frontiers. A variable that was never set is undefined.
pub fn promote(f: &mut Function) -> Result<()> {
    let cfg = Cfg::new(f);
    let merged = add_params(f, &cfg)?;
    let mut current = SecondaryMap::<Var, Option<Value>>::new();
    let mut replaced = SecondaryMap::<Value, Option<Value>>::new();
    // What each assignment hid, and for each open block of the dominator tree, how many came before it.
    let mut hidden: Vec<(Var, Option<Value>)> = Vec::new();
    let mut open: Vec<(Block, usize)> = Vec::new();
    for block in cfg.preorder() {
        while let Some((_, before)) = open.pop_if(|(above, _)| *above != cfg.dominator[block]) {
            hidden.drain(before..).rev().for_each(|(var, value)| current[var] = value);
        }
        open.push((block, hidden.len()));
        for &(var, param) in &merged[block] {
            hidden.push((var, current[var].replace(param)));
        }
        let read = |f: &mut Function, current: &SecondaryMap<Var, Option<Value>>, var| {
            current[var].unwrap_or_else(|| f.leaf(Leaf::Undef, f.vars[var]))
        };
        for value in std::mem::take(&mut f.blocks[block].body) {
            f.insts[value].map_operands(|operand| replaced[operand].unwrap_or(operand));
            match f[value].kind {
                Kind::Get(var) => replaced[value] = Some(read(f, &current, var)),
                Kind::Set(var) => hidden.push((var, current[var].replace(f[value].args[0]))),
                _ => f.blocks[block].body.push(value),
            }
        }
        let mut end = std::mem::take(&mut f.blocks[block].end);
        end.map_operands(|operand| replaced[operand].unwrap_or(operand));
        for edge in end.edges_mut() {
            edge.args.extend(merged[edge.block].iter().map(|&(var, _)| read(f, &current, var)));
        }
        f.blocks[block].end = end;
    }
    f.vars.clear();
    Ok(())
}

/// Gives each block a parameter for each variable whose assignments may meet there.
fn add_params(f: &mut Function, cfg: &Cfg) -> Result<SecondaryMap<Block, Vec<(Var, Value)>>> {
    // Both the frontiers and the arguments can grow with the square of the function's size.
    let mut frontier = SecondaryMap::<Block, Vec<Block>>::new();
    let mut crossings = 0;
    for &block in &cfg.order {
        for &(mut runner) in &cfg.predecessors[block] {
            while runner != cfg.dominator[block] && frontier[runner].last() != Some(&block) {
                frontier[runner].push(block);
                runner = cfg.dominator[runner];
                limits::add_crossings(&mut crossings, 1)?;
            }
        }
    }
    let mut merged = SecondaryMap::<Block, Vec<(Var, Value)>>::new();
    let before = f.insts.len();
    for (var, usage) in usage(f, &cfg.order).iter_mut().filter(|(_, usage)| !usage.reads.is_empty()) {
        // Where every read comes after one write, the variable is dead outside what that write dominates.
        let is_below = |first: Block, block: Block| block != first && cfg.dominates(first, block);
        let scope =
            usage.writes.first().copied().filter(|&first| usage.reads.iter().all(|&read| is_below(first, read)));
        while let Some(block) = usage.writes.pop() {
            for &meeting in
                frontier[block].iter().filter(|&&meeting| scope.is_none_or(|first| is_below(first, meeting)))
            {
                if merged[meeting].last().is_none_or(|&(last, _)| last != var) {
                    merged[meeting].push((var, f.add_param(meeting, f.vars[var])));
                    usage.writes.push(meeting);
                    limits::add_crossings(&mut crossings, cfg.predecessors[meeting].len())?;
                    limits::check_growth(f.insts.len() - before)?;
                }
            }
        }
    }
    Ok(merged)
}

#[derive(Clone, Default)]
pub struct Usage {
    /// The blocks that read the variable before they write it.
    pub reads: Vec<Block>,
    pub writes: Vec<Block>,
}

pub fn usage(f: &Function, blocks: &[Block]) -> SecondaryMap<Var, Usage> {
    let mut all = SecondaryMap::<Var, Usage>::new();
    for &block in blocks {
        for &value in &f.blocks[block].body {
            match f[value].kind {
                Kind::Get(var) if all[var].writes.last() != Some(&block) => all[var].reads.push(block),
                Kind::Set(var) if all[var].writes.last() != Some(&block) => all[var].writes.push(block),
                _ => {}
            }
        }
    }
    all
}

/// Makes a variable of every parameter and of every value that leaves its block, so that edges can be moved and blocks
/// copied freely. Returns the value that each of the latter variables holds.
pub fn demote(f: &mut Function) -> SecondaryMap<Var, Option<Value>> {
    for block in f.reachable() {
        if let End::Branch(condition, [yes, no]) = f.blocks[block].end.clone()
            && yes.block == no.block
        {
            let detour = f.add_block();
            f.at(detour).end(End::Jump(no));
            f.at(block).end(End::Branch(condition, [yes, detour.into()]));
        }
    }
    let order = f.reachable();
    let mut incoming = SecondaryMap::<Block, Vec<Var>>::new();
    for &block in &order {
        let params = std::mem::take(&mut f.blocks[block].params);
        for &param in &params {
            let var = f.vars.push(f[param].ty);
            f.insts[param].kind = Kind::Get(var);
            incoming[block].push(var);
        }
        f.blocks[block].body.splice(0..0, params);
    }
    for &block in &order {
        let mut end = std::mem::take(&mut f.blocks[block].end);
        for edge in end.edges_mut() {
            edge.args.drain(..).zip(&incoming[edge.block]).for_each(|(arg, &var)| f.at(block).set(var, arg));
        }
        f.blocks[block].end = end;
    }
    let mut holds = SecondaryMap::new();
    for (value, var) in pass_through_variables(f, &order, |home, user| home != user) {
        holds[var] = Some(value);
    }
    holds
}

/// Makes the uses that `is_far` picks, given the blocks of the definition and of the use, read a variable instead.
pub fn pass_through_variables(
    f: &mut Function,
    order: &[Block],
    is_far: impl Fn(Block, Block) -> bool,
) -> Vec<(Value, Var)> {
    let homes = f.homes(order);
    let mut vars = SecondaryMap::<Value, Option<Var>>::new();
    let mut moved = Vec::new();
    for &block in order {
        f.map_uses(block, |b, value| {
            if !homes[value].is_some_and(|home| is_far(home, block)) {
                return value;
            }
            let var = *vars[value].get_or_insert_with(|| {
                let var = b.f.vars.push(b.ty(value));
                moved.push((value, var));
                var
            });
            b.get(var)
        });
    }
    for &(value, var) in &moved {
        homes[value].into_iter().for_each(|home| f.at(home).set(var, value));
    }
    moved
}
