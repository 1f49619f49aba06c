//! Which functions a kernel or function reaches through direct calls.

use crate::ir::{FunctionId, Kind, Unit};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

pub struct CallGraph {
    /// Each function after those that it calls, as far as recursion allows. The root is the last.
    pub order: Vec<FunctionId>,
    /// A function's callee for each of its calls.
    pub calls: FxHashMap<FunctionId, Vec<FunctionId>>,
    /// Every cycle of calls passes through one of these.
    pub recursive: FxHashSet<FunctionId>,
}

impl CallGraph {
    pub fn new(unit: &Unit, root: FunctionId) -> CallGraph {
        let callees = |id: FunctionId| {
            let f = &unit.routines[id].function;
            let callee = |value| if let Kind::Call(callee) = f[value].kind { Some(callee) } else { None };
            f.instructions(&f.reachable()).filter_map(callee).collect()
        };
        let mut graph = CallGraph { order: Vec::new(), calls: FxHashMap::default(), recursive: FxHashSet::default() };
        graph.calls.insert(root, callees(root));
        let mut path = vec![(root, 0)];
        let mut finished = FxHashSet::default();
        while let Some((caller, next)) = path.pop() {
            let Some(&callee) = graph.calls[&caller].get(next) else {
                graph.order.push(caller);
                finished.insert(caller);
                continue;
            };
            path.push((caller, next + 1));
            if let Entry::Vacant(entry) = graph.calls.entry(callee) {
                entry.insert(callees(callee));
                path.push((callee, 0));
            } else if !finished.contains(&callee) {
                graph.recursive.insert(callee);
            }
        }
        graph
    }
}
