//! Removes a store that a later one in its block overwrites before anything can see it.

use crate::analysis::alias::{Aliasing, Assumptions};
use crate::ir::{Cfg, Function, Kind, Value};

/// How many later stores are remembered.
const MAX_LATER: usize = 32;

/// Returns whether anything has changed.
pub fn remove_dead_stores(f: &mut Function, aliasing: &mut Aliasing) -> bool {
    let cfg = Cfg::new(f);
    let memory = aliasing.analyze(f);
    let in_cycles = cfg.in_cycles();
    let mut changed = false;
    for &block in &cfg.order {
        let mut later: Vec<(Value, Assumptions)> = Vec::new();
        let mut kept = Vec::new();
        for &value in f.blocks[block].body.iter().rev() {
            if !matches!(f[value].kind, Kind::Store(_)) {
                if !matches!(f[value].kind, Kind::Op(_)) {
                    later.retain_mut(|(store, needs)| !memory.may_touch(f, value, &memory[*store], needs));
                    later.retain(|(_, needs)| in_cycles[block] || needs.is_empty());
                }
            } else if let Some((_, needs)) = later.iter().find(|(store, _)| memory[*store].is(&memory[value])) {
                aliasing.assumed.extend(needs);
                changed = true;
                continue;
            } else {
                later.push((value, Assumptions::new()));
                later.drain(..later.len().saturating_sub(MAX_LATER));
            }
            kept.push(value);
        }
        kept.reverse();
        f.blocks[block].body = kept;
    }
    changed
}
