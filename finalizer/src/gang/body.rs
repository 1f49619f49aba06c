//! A kernel as gangs.

use super::Layout;
use crate::analysis::divergence::DivergentLoop;
use crate::analysis::{Shapes, Slots};
use crate::ir::{Function, Kind, Slot, Value};
use crate::opt::simplify;

/// Values that follow from a dispatch and a work-group, all in the only block of `function`.
pub struct Formula {
    pub function: Function,
    pub results: Vec<Value>,
}

impl Formula {
    /// Drops all that the results do not need.
    pub fn new(mut function: Function, results: &[Value]) -> Formula {
        let entry = function.entry;
        Formula::save(&mut function, results);
        simplify(&mut function);
        let body = &mut function.blocks[entry].body;
        let saves = body.split_off(body.len() - results.len());
        let results = saves.into_iter().map(|save| function[save].args[0]).collect();
        Formula { function, results }
    }

    /// Ends a formula's function with a use of each result.
    pub fn save(function: &mut Function, results: &[Value]) {
        for (slot, &result) in (0..).zip(results) {
            function.at(function.entry).effect(Kind::Save(Slot::from_u32(slot)), &[result]);
        }
    }
}

/// The part of a work-group outside which work-items do nothing.
pub struct Bounds {
    /// The first local ID and the end in x, and the same in y. Then the same for the inner bounds, if it drops tests.
    pub formula: Formula,
    /// Whether the body leaves tests of IDs out, and so takes only whole gangs inside the inner bounds.
    pub drops_tests: bool,
}

/// What can run from the start, or from one barrier, to the next. All its branches are the same for a whole gang.
pub struct Region {
    pub function: Function,
    pub shapes: Shapes,
}

/// A kernel, or a function that it calls, as gangs of one layout.
pub struct Body {
    pub layout: Layout,
    /// The condition under which this body is right.
    pub guard: Option<Formula>,
    /// Whether that says, among other things, that some buffers do not overlap.
    pub needs_buffers_apart: bool,
    pub bounds: Option<Bounds>,
    /// The only size of work-group that it takes, if it is made for one.
    pub group_size: Option<[u32; 3]>,
    /// The first one first.
    pub regions: Vec<Region>,
    pub slots: Slots,
    pub divergent_loops: Vec<DivergentLoop>,
}

impl Body {
    /// Whether its gangs wait for each other.
    pub fn waits(&self) -> bool {
        self.regions.len() > 1 || self.layout.has_coroutines()
    }

    pub fn size(&self) -> usize {
        self.regions.iter().map(|region| region.function.size()).sum()
    }
}
