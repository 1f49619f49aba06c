//! Moves to before a region's loop over gangs what is the same for all of them and follows from a load.
//!
//! After a reduction, each gang loads the total and often divides by it or takes its root. GCC cannot tell that the
//! region's stores leave that place alone, and so would repeat it all.

use crate::analysis::Shapes;
use crate::analysis::alias::{Aliasing, Assumptions, Memory};
use crate::ir::{Function, Kind, Value};
use rustc_hash::FxHashSet;

/// The least [cost](crate::ir::Op::cost) of what follows from the loads. Less is not worth a register.
const MIN_COST: u32 = 8;

/// For a finished region of a kernel. A [`Kind::Collect`] always goes there.
pub fn open_prologue(f: &mut Function, shapes: &Shapes, aliasing: &Aliasing) {
    let memory = aliasing.analyze(f);
    let mut shared = FxHashSet::default();
    let mut loaded = FxHashSet::default();
    for &value in &f.blocks[f.entry].body {
        let inst = &f[value];
        let is_ready = inst.args.iter().all(|&arg| shared.contains(&arg) || f.as_leaf(arg).is_some());
        let is_load = matches!(inst.kind, Kind::Load(_));
        let may_move = is_load || matches!(inst.kind, Kind::Op(_));
        if may_move && is_ready && shapes[value].is_uniform() && (!is_load || stays_the_same(f, &memory, value)) {
            shared.insert(value);
            if is_load || inst.args.iter().any(|arg| loaded.contains(arg)) {
                loaded.insert(value);
            }
        }
    }
    let cost: u32 = loaded.iter().filter_map(|&value| f.as_op(value)).map(|(op, _)| op.cost()).sum();
    let mut moved = if cost >= MIN_COST { loaded } else { FxHashSet::default() };
    for &value in f.blocks[f.entry].body.iter().rev() {
        if moved.contains(&value) || matches!(f[value].kind, Kind::Collect(_)) {
            moved.insert(value);
            moved.extend(f[value].args.iter().copied());
        }
    }
    if moved.is_empty() {
        return;
    }
    let body = std::mem::take(&mut f.blocks[f.entry].body);
    let (once, rest): (Vec<Value>, Vec<Value>) = body.into_iter().partition(|value| moved.contains(value));
    f.blocks[f.entry].body = once;
    f.at(f.entry).effect(Kind::EachGang, &[]);
    f.blocks[f.entry].body.extend(rest);
}

/// Whether no gang can change what a load without a mask gives.
fn stays_the_same(f: &Function, memory: &Memory, load: Value) -> bool {
    let mut needs = Assumptions::new();
    let may_write = |&value: &Value| !matches!(f[value].kind, Kind::Collect(_) | Kind::Resume(_) | Kind::ContinueRow);
    let changes = |value: Value| memory.may_change(f, value, &memory[load], &mut needs);
    f[load].mask.is_none() && !f.instructions(&f.reachable()).filter(may_write).any(changes) && needs.is_empty()
}
