//! Loads one lane's element again where a gang would take it out of a vector that it has loaded.
//!
//! A matrix product on sub-groups broadcasts each element of a block. From memory, that costs the processor no shuffle.

use crate::analysis::Shapes;
use crate::analysis::alias::{Aliasing, Assumptions};
use crate::gang::Layout;
use crate::ir::{Function, Inst, Kind, Leaf, Rewrite, Value};
use rustc_hash::FxHashSet;

/// For a linearized region. Returns whether anything has changed.
pub fn load_broadcasts(f: &mut Function, shapes: &Shapes, layout: Layout, aliasing: &mut Aliasing) -> bool {
    let memory = aliasing.analyze(f);
    let order = f.reachable();
    let effects = Vec::from_iter(f.instructions(&order).filter(|&value| f[value].kind.has_effect()));
    let mut reloaded = FxHashSet::default();
    for broadcast in f.instructions(&order) {
        let Some(load) = broadcast_load(f, shapes, layout, broadcast) else { continue };
        let mut needs = Assumptions::new();
        // A store that is apart from a lane's own element may still reach that of another.
        let is_written = memory.is_ever_written(&memory[load], &mut needs);
        if !is_written && !effects.iter().any(|&effect| memory.may_change(f, effect, &memory[load], &mut needs)) {
            aliasing.assumed.extend(needs);
            reloaded.insert(broadcast);
        }
    }
    f.rewrite(|b, value| {
        if !reloaded.contains(&value) {
            return Rewrite::Keep;
        }
        let [load, lane] = [0, 1].map(|operand| b.f[value].args[operand]);
        let mut again: Inst = b.f[load].clone();
        for part in again.args.iter_mut().filter(|part| !shapes[**part].is_flat()) {
            *part = b.push(Kind::Permute, b.ty(*part), &[*part, lane]);
        }
        Rewrite::Replace(b.append(again))
    });
    !reloaded.is_empty()
}

/// The load of which an instruction gives one lane, if all lanes have done it and their addresses are evenly spaced.
fn broadcast_load(f: &Function, shapes: &Shapes, layout: Layout, value: Value) -> Option<Value> {
    let (Kind::Permute, &[load, lane]) = (f[value].kind, f[value].args.as_slice()) else { return None };
    // A sub-group that fills only part of a vector always has a mask.
    let is_whole = |mask| shapes[mask].is_flat() || f.as_leaf(mask) == Some(Leaf::Active) && !layout.is_flattened();
    let is_whole_row = matches!(f[load].kind, Kind::Load(_))
        && f[load].mask.is_none_or(is_whole)
        && f[load].args.iter().all(|&part| shapes[part].linear().is_some());
    (is_whole_row && shapes[lane].is_flat()).then_some(load)
}
