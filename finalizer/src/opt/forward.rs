//! Replaces a load with what was last loaded from its place, or stored there. GCC does not see that two gathers or
//! masked accesses are the same.

use crate::analysis::alias::{Aliasing, Assumptions, Memory};
use crate::ir::{Block, Cfg, Function, Kind, Rewrite, Value};
use cranelift_entity::SecondaryMap;

/// How many places are remembered.
const MAX_KNOWN: usize = 48;

/// An access whose value is still in its place.
#[derive(Clone)]
struct Known {
    access: Value,
    needs: Assumptions,
}

/// Returns whether anything has changed.
pub fn forward_loads(f: &mut Function, aliasing: &mut Aliasing) -> bool {
    let cfg = Cfg::new(f);
    let memory = aliasing.analyze(f);
    let in_cycles = cfg.in_cycles();
    let mut known_at_end = SecondaryMap::<Block, Vec<Known>>::new();
    let mut sources = SecondaryMap::<Value, Option<Value>>::new();
    for &block in &cfg.order {
        let mut known = known_on_entry(&cfg, &known_at_end, block);
        for &value in &f.blocks[block].body {
            let kind = f[value].kind;
            if matches!(kind, Kind::Load(_))
                && let Some(source) = known.iter().find(|it| memory[it.access].is(&memory[value]))
            {
                sources[value] = Some(source.access);
                aliasing.assumed.extend(&source.needs);
                continue;
            }
            if kind.has_effect() {
                forget(f, &memory, &mut known, value);
                // Saving a load outside all loops is not worth a guard.
                known.retain(|it| in_cycles[block] || it.needs.is_empty());
            }
            if matches!(kind, Kind::Load(_) | Kind::Store(_)) {
                known.push(Known { access: value, needs: Assumptions::new() });
                known.drain(..known.len().saturating_sub(MAX_KNOWN));
            }
        }
        known_at_end[block] = known;
    }
    replace_loads(f, &sources)
}

/// What all predecessors know. One that comes later knows nothing yet, so a loop starts afresh.
fn known_on_entry(cfg: &Cfg, known_at_end: &SecondaryMap<Block, Vec<Known>>, block: Block) -> Vec<Known> {
    let Some((&first, others)) = cfg.predecessors[block].split_first() else { return Vec::new() };
    let mut known = known_at_end[first].clone();
    for &other in others {
        known.retain_mut(|own| {
            let same = known_at_end[other].iter().find(|it| it.access == own.access);
            same.map(|it| own.needs.extend(&it.needs)).is_some()
        });
    }
    known
}

fn forget(f: &Function, memory: &Memory, known: &mut Vec<Known>, effect: Value) {
    // A value that crosses these has to be saved and restored, which costs more than loading it again.
    if matches!(f[effect].kind, Kind::Barrier | Kind::Pause) {
        known.clear();
    }
    known.retain_mut(|it| !memory.may_change(f, effect, &memory[it.access], &mut it.needs));
}

fn replace_loads(f: &mut Function, sources: &SecondaryMap<Value, Option<Value>>) -> bool {
    f.rewrite(|b, value| {
        let (Some(source), Kind::Load(access)) = (sources[value], b.f[value].kind) else { return Rewrite::Keep };
        let ty = b.ty(value);
        Rewrite::Replace(match b.f[source].kind {
            Kind::Load(earlier) if earlier.width == access.width => b.bitcast(ty, source),
            Kind::Load(_) => b.as_loaded(source, access.width, ty),
            _ => b.as_loaded(b.f[source].args[2], access.width, ty),
        })
    });
    sources.values().any(Option::is_some)
}
