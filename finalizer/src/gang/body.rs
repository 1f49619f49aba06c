//! A kernel as gangs.

use super::Layout;
use crate::analysis::{Shapes, SlotData};
use crate::ir::{Function, Location, Slot, Value};
use cranelift_entity::PrimaryMap;

/// A condition on a dispatch and a work-group: `holds`, a value in the only block of `function`.
pub struct Guard {
    pub function: Function,
    pub holds: Value,
}

/// A kernel as gangs of one layout.
pub struct Body {
    pub layout: Layout,
    /// What must hold for this body to be right.
    pub guard: Option<Guard>,
    /// The stretches between barriers, the first one first. All their branches are the same for a whole gang.
    pub regions: Vec<(Function, Shapes)>,
    pub slots: PrimaryMap<Slot, SlotData>,
    /// Where the loops are that lanes leave at different times.
    pub divergent_loops: Vec<Location>,
}
