//! Which functions stay functions.

use super::Pipeline;
use crate::Result;
use crate::analysis::CallGraph;
use crate::ir::{FunctionId, Kind, Segment, Unit};
use crate::target::budget;
use gangway_code_object::Debug;
use gangway_code_object::abi::Request;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A function with fewer instructions is not worth a call, however often it is copied.
const MIN_CALLEE_SIZE: usize = 150;

pub type Kept = BTreeSet<FunctionId>;

/// A function with all that is inlined into it.
#[derive(Clone, Copy)]
struct Inlined {
    /// As the front end made it, which is several times what is left of it.
    raw_size: usize,
    /// Whether a gang could not call it, or only slowly.
    resists_calls: bool,
}

impl Pipeline<'_> {
    /// Enough of them to break each recursion, and those too large to copy so often. A debugger wants them all.
    pub(super) fn choose_kept(&self, graph: &CallGraph) -> Result<Kept> {
        choose(self.unit, graph, |id, inlined, further_copies, kept| {
            Ok(self.options.debug == Debug::Full || self.is_worth_a_call(id, inlined, further_copies, kept)?)
        })
    }

    fn is_worth_a_call(&self, id: FunctionId, inlined: Inlined, further_copies: usize, kept: &Kept) -> Result<bool> {
        if inlined.resists_calls || self.has_wide_sub_groups() || inlined.raw_size * further_copies <= budget::INLINING
        {
            return Ok(false);
        }
        // Its private accesses are likely to go once it is inlined.
        let f = self.to_values(id, kept)?;
        let is_private = |kind: Kind| kind.access().is_some_and(|access| access.segment == Segment::Private);
        let size = f.instructions(&f.reachable()).filter(|&value| !is_private(f[value].kind)).count();
        Ok(size >= MIN_CALLEE_SIZE && size * further_copies > budget::INLINING)
    }
}

/// The functions that stay functions whatever the passes find. That takes no pass to tell.
pub fn sure_to_be_kept(unit: &Unit, graph: &CallGraph) -> Kept {
    choose(unit, graph, |_, _, _, _| Ok(false)).unwrap_or_default()
}

/// `also_keeps` is asked about each function that could be inlined, after those that it calls.
fn choose(
    unit: &Unit,
    graph: &CallGraph,
    also_keeps: impl Fn(FunctionId, Inlined, usize, &Kept) -> Result<bool>,
) -> Result<Kept> {
    let mut calls = FxHashMap::<FunctionId, usize>::default();
    graph.calls.values().flatten().for_each(|&callee| *calls.entry(callee).or_default() += 1);
    let mut kept = Kept::from_iter(graph.recursive.iter().copied());
    let mut all = FxHashMap::<FunctionId, Inlined>::default();
    for &id in &graph.order {
        let f = &unit.routines[id].function;
        let mut own = Inlined { raw_size: f.insts.len(), resists_calls: f.contains(resists_calls) };
        for callee in graph.calls[&id].iter().filter(|callee| !kept.contains(callee)) {
            own.raw_size += all[callee].raw_size;
            own.resists_calls |= all[callee].resists_calls;
        }
        all.insert(id, own);
        let Some(further_copies) = calls.get(&id).map(|count| count - 1) else { continue };
        let is_too_large = own.raw_size.saturating_mul(further_copies) > budget::FORCED_INLINING;
        if is_too_large || !kept.contains(&id) && also_keeps(id, own, further_copies, &kept)? {
            kept.insert(id);
        }
    }
    Ok(kept)
}

fn resists_calls(kind: &Kind) -> bool {
    kind.waits() || matches!(kind, Kind::Request(Request::StackOverflow) | Kind::ReadImage(..) | Kind::WriteImage)
}
