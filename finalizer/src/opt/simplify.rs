//! The clean-up between other passes: folding, value numbering, dead code, needless parameters and blocks.

use crate::ir::{Block, Builder, Cfg, Edge, End, Function, Kind, Leaf, Op, Rewrite, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MAX_ROUNDS: usize = 8;

pub fn simplify(f: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        remove_dead_code(f);
        let changed = remove_trivial_params(f) | fold_and_number(f) | fold_branches(f) | merge_blocks(f);
        if !changed {
            break;
        }
    }
    remove_dead_code(f);
}

fn fold_and_number(f: &mut Function) -> bool {
    let cfg = Cfg::new(f);
    let mut known = FxHashMap::<(Kind, Type, SmallVec<[Value; 3]>), SmallVec<[(Block, Value); 1]>>::default();
    let mut changed = false;
    f.rewrite(|b, value| {
        let mut outcome = fold(b, value);
        let inst = &b.f[value];
        if matches!(outcome, Rewrite::Keep) && is_pure(inst.kind) && inst.mask.is_none() {
            let equals = known.entry((inst.kind, inst.ty, inst.args.clone())).or_default();
            match equals.iter().rev().take(8).find(|&&(home, _)| cfg.dominates(home, b.block)) {
                Some(&(_, equal)) => outcome = Rewrite::Replace(equal),
                None => equals.push((b.block, value)),
            }
        }
        changed |= !matches!(outcome, Rewrite::Keep);
        outcome
    });
    changed
}

/// Whether an instruction's result follows from its operands alone.
fn is_pure(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Op(_) | Math(_) | Library(_) | Any | FirstLane | Permute | MaskBits)
        || matches!(kind, Wave(_)) && !kind.has_effect()
}

fn fold(b: &mut Builder, value: Value) -> Rewrite {
    let inst = b.f[value].clone();
    if inst.mask.is_some_and(|mask| b.f.as_const(mask) == Some(1)) {
        b.f.insts[value].mask = None;
    }
    match (inst.kind, inst.args.as_slice()) {
        (Kind::Op(op), args) => b.fold(op, inst.ty, args).map_or(Rewrite::Keep, Rewrite::Replace),
        (Kind::Wave(op), args) => b.fold_wave(op, args).map_or(Rewrite::Keep, Rewrite::Replace),
        (Kind::Library(_), &[is_needed, otherwise, ..]) if b.f.as_const(is_needed) == Some(0) => {
            Rewrite::Replace(otherwise)
        }
        (Kind::Probe(_), &[condition, ..]) if b.f.as_const(condition) == Some(0) => Rewrite::Remove,
        (Kind::Any, &[mask]) if b.f.as_const(mask).is_some() => Rewrite::Replace(mask),
        (Kind::Any, &[mask]) if b.f.as_leaf(mask) == Some(Leaf::Active) => Rewrite::Replace(b.constant(Type::Bool, 1)),
        (Kind::Save(slot), &[saved]) if b.f.is_undef(saved) || b.f[saved].kind == Kind::Restore(slot) => {
            Rewrite::Remove
        }
        (Kind::Store(access), &[_, _, stored]) if access.width.bytes() >= 4 => {
            if let Some((Op::Bitcast, &[original])) = b.f.as_op(stored) {
                b.f.insts[value].args[2] = original;
            }
            Rewrite::Keep
        }
        _ => Rewrite::Keep,
    }
}

/// Replaces each parameter that only ever gets one value with that value.
fn remove_trivial_params(f: &mut Function) -> bool {
    let cfg = Cfg::new(f);
    let mut replaced = SecondaryMap::<Value, Option<Value>>::new();
    let resolve = |replaced: &SecondaryMap<Value, Option<Value>>, mut value| {
        while let Some(next) = replaced[value] {
            value = next;
        }
        value
    };
    let mut count = 0;
    loop {
        let before = count;
        for &block in &cfg.order {
            for (index, &param) in f.blocks[block].params.iter().enumerate() {
                let edges = cfg.predecessors[block].iter().flat_map(|&from| f.edges(from, block));
                let mut args = edges.map(|edge| resolve(&replaced, edge.args[index])).filter(|&arg| arg != param);
                if replaced[param].is_none()
                    && let Some(only) = args.next().filter(|&first| args.all(|arg| arg == first))
                {
                    drop(args);
                    replaced[param] = Some(only);
                    count += 1;
                }
            }
        }
        if count == before {
            break;
        }
    }
    if count > 0 {
        retain_params(f, &cfg.order, |param| replaced[param].is_none());
        cfg.order.iter().for_each(|&block| f.map_uses(block, |_, value| resolve(&replaced, value)));
    }
    count > 0
}

fn retain_params(f: &mut Function, order: &[Block], keep: impl Fn(Value) -> bool) {
    for &block in order {
        let mut end = std::mem::take(&mut f.blocks[block].end);
        for edge in end.edges_mut() {
            let mut params = f.blocks[edge.block].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| keep(param)));
        }
        f.blocks[block].end = end;
    }
    order.iter().for_each(|&block| f.blocks[block].params.retain(|&param| keep(param)));
}

fn remove_dead_code(f: &mut Function) {
    let cfg = Cfg::new(f);
    let mut place = SecondaryMap::<Value, (Block, usize)>::new();
    let mut waiting: Vec<Value> = f.instructions(&cfg.order).filter(|&value| f[value].kind.has_effect()).collect();
    for &block in &cfg.order {
        waiting.extend(f.blocks[block].end.condition());
        f.blocks[block].params.iter().enumerate().for_each(|(index, &param)| place[param] = (block, index));
    }
    let mut live = SecondaryMap::<Value, bool>::with_capacity(f.insts.len());
    while let Some(value) = waiting.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        waiting.extend(f[value].operands());
        if f[value].kind == Kind::Param {
            let (block, index) = place[value];
            waiting
                .extend(cfg.predecessors[block].iter().flat_map(|&from| f.edges(from, block)).map(|e| e.args[index]));
        }
    }
    retain_params(f, &cfg.order, |param| live[param]);
    cfg.order.iter().for_each(|&block| f.blocks[block].body.retain(|&value| live[value]));
}

fn fold_branches(f: &mut Function) -> bool {
    let mut changed = false;
    // Backwards, so that a chain of empty blocks collapses at once.
    for block in f.reachable().into_iter().rev() {
        let mut end = std::mem::take(&mut f.blocks[block].end);
        for edge in end.edges_mut() {
            let target = &f.blocks[edge.block];
            if let End::Jump(onward) = &target.end
                && target.params.is_empty()
                && target.body.is_empty()
                && onward.block != edge.block
            {
                *edge = onward.clone();
                changed = true;
            }
        }
        if let End::Branch(condition, [yes, no]) = end.clone()
            && let Some(better) = fold_branch(&mut f.at(block), condition, yes, no)
        {
            end = better;
            changed = true;
        }
        f.blocks[block].end = end;
    }
    changed
}

fn fold_branch(b: &mut Builder, condition: Value, yes: Edge, no: Edge) -> Option<End> {
    if yes.block == no.block {
        let args = yes.args.iter().zip(&no.args).map(|(&yes, &no)| b.select(condition, yes, no)).collect();
        return Some(End::Jump(Edge { block: yes.block, args }));
    }
    match (b.f.as_leaf(condition), b.f.as_op(condition)) {
        (Some(Leaf::Const(0) | Leaf::Undef), _) => Some(End::Jump(no)),
        (Some(Leaf::Const(_)), _) => Some(End::Jump(yes)),
        (_, Some((Op::Not, &[opposite]))) => Some(End::Branch(opposite, [no, yes])),
        _ => None,
    }
}

/// Appends to each block the one that it jumps to, if nothing else leads there.
fn merge_blocks(f: &mut Function) -> bool {
    let cfg = Cfg::new(f);
    let mut changed = false;
    for &block in &cfg.order {
        while let End::Jump(Edge { block: next, args }) = &f.blocks[block].end
            && cfg.predecessors[*next].len() == 1
            && args.is_empty()
        {
            let next = *next;
            let merged = std::mem::take(&mut f.blocks[next]);
            f.blocks[block].body.extend(merged.body);
            f.blocks[block].end = merged.end;
            changed = true;
        }
    }
    changed
}
