//! Drops a load of what has just been loaded. GCC does not see that two gathers or masked loads are the same.

use crate::ir::{Block, Cfg, Function, Kind, Rewrite, Segment, Value};
use cranelift_entity::SecondaryMap;

/// How many loads are remembered.
const RECENT: usize = 32;

pub fn reuse_loads(f: &mut Function) {
    let cfg = Cfg::new(f);
    let mut known = SecondaryMap::<Block, Vec<Value>>::new();
    let mut earlier = SecondaryMap::<Value, Option<Value>>::new();
    for &block in &cfg.order {
        let mut loads = if let [only] = cfg.predecessors[block][..] { known[only].clone() } else { Vec::new() };
        for &value in &f.blocks[block].body {
            let inst = &f[value];
            match inst.kind {
                Kind::Load(_) => {
                    let is_same =
                        |&load: &Value| (f[load].kind, f[load].ty, &f[load].args) == (inst.kind, inst.ty, &inst.args);
                    earlier[value] = loads.iter().copied().find(is_same);
                    loads.extend(earlier[value].is_none().then_some(value));
                    loads.drain(..loads.len().saturating_sub(RECENT));
                }
                Kind::Store(store) => {
                    loads.retain(|&load| f[load].kind.access().is_some_and(|it| are_apart(it.segment, store.segment)))
                }
                kind if kind.has_effect() => loads.clear(),
                _ => {}
            }
        }
        known[block] = loads;
    }
    f.rewrite(|_, value| earlier[value].map_or(Rewrite::Keep, Rewrite::Replace));
}

fn are_apart(loaded: Segment, stored: Segment) -> bool {
    loaded == Segment::Constant || loaded != stored && ![loaded, stored].contains(&Segment::Flat)
}
