//! What sub-groups mean for a kernel's plan.

use super::Pipeline;
use crate::Result;
use crate::analysis::CallGraph;
use crate::gang::sub_groups::derive_from_ids;
use crate::ir::{Function, KernelSource, Kind, Leaf, Unit};
use crate::lower::{collect, meetings};

/// How a kernel uses its sub-groups.
#[derive(Clone, Copy, Default)]
pub struct SubGroups {
    pub size: u32,
    /// Whether it can tell which work-items share one. Each of its gangs is then exactly one sub-group.
    pub are_seen: bool,
    /// Whether it has operations across their lanes.
    pub are_crossed: bool,
    /// See [`KernelSource::has_whole_waves`].
    pub are_whole: bool,
}

impl SubGroups {
    pub fn of(unit: &Unit, source: &KernelSource, graph: &CallGraph) -> SubGroups {
        let functions = || graph.order.iter().map(|&id| &unit.routines[id].function);
        let are_whole = source.has_whole_waves;
        let are_crossed = are_whole || functions().any(|f| f.contains(Kind::crosses_lanes));
        let are_seen = are_crossed || functions().any(|f| f.uses_leaf(Leaf::reveals_sub_group));
        SubGroups { size: source.sub_group_size, are_seen, are_crossed, are_whole }
    }
}

impl Pipeline<'_> {
    /// Whether a gang has several vectors even in its general body. A vector function takes only one.
    pub(super) fn has_wide_sub_groups(&self) -> bool {
        self.sub_groups.are_seen && self.sub_groups.size > self.machine.lanes
    }

    /// For the scalar path.
    pub(super) fn emulate_collectives(&self, f: &mut Function) -> Result<()> {
        let SubGroups { size, are_seen, are_crossed, .. } = self.sub_groups;
        self.run(f, "collect", collect::leave_to_first_item)?;
        if are_seen {
            self.run(f, "sub-group-ids", |f| derive_from_ids(f, size))?;
        }
        if are_crossed {
            self.run(f, "meetings", |f| meetings::expand(f, size))?;
        }
        Ok(())
    }
}
