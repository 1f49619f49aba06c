//! What the pipeline makes of a kernel.

use crate::gang::{Body, Formula};
use crate::ir::{Callee, Function, FunctionId, Kind};
use crate::lower::frame::Frame;
use crate::lower::math::Routine;
use gangway_code_object::{HandlePlace, Target};
use std::fmt::{self, Display, Formatter};

/// A kernel, ready to be printed.
pub struct Plan {
    pub frame: Frame,
    pub code: Code,
    /// The mathematical functions that are not expanded.
    pub routines: Vec<Routine>,
    /// Whether nothing in the kernel depends on how the grid is cut into work-groups.
    pub ignores_groups: bool,
    /// See [`Kernel::has_independent_groups`](gangway_code_object::Kernel::has_independent_groups).
    pub has_independent_groups: bool,
    /// See [`Kernel::cost`](gangway_code_object::Kernel::cost).
    pub cost: Option<u32>,
    /// See [`Kernel::handles`](gangway_code_object::Kernel::handles).
    pub handles: Vec<HandlePlace>,
}

pub enum Code {
    Scalar {
        function: Box<Function>,
        /// The functions that are not inlined.
        callees: Vec<Callee>,
        reason: String,
        /// Whether work-items let each other run.
        waits: bool,
    },
    Gangs(Gangs),
}

pub struct Gangs {
    /// The best body first. The last takes any work-group, a masked vector at a time; the others are faster.
    pub bodies: Vec<Body>,
    /// The functions that are not inlined, each before those that it calls. With any, there is only one body.
    pub callees: Vec<VectorFunction>,
    pub scalar_alternative: Option<Box<ScalarAlternative>>,
    pub packed: Option<Box<Packed>>,
    /// Whether x and y are exchanged in all of these.
    pub is_transposed: bool,
    /// Whether it has no fast body because the C compiler would take too long.
    pub is_too_long: bool,
}

/// A function that a gang calls with a mask. Its body has one region, and its arguments and results in its slots.
pub struct VectorFunction {
    pub id: FunctionId,
    pub body: Body,
}

/// The kernel for work-groups of one work-item, each in a lane. Its private memory includes their group memory.
pub struct Packed {
    pub body: Body,
    pub private_size: u32,
}

/// The kernel for one work-item at a time, where that might be faster than gangs.
pub struct ScalarAlternative {
    pub function: Function,
    pub guard: Option<Formula>,
}

impl Code {
    /// The path, and why or how, in a few words.
    pub fn summary(&self, target: Target) -> String {
        match self {
            Code::Scalar { reason, .. } => format!("scalar, because {reason}"),
            Code::Gangs(gangs) => gangs.summary(target),
        }
    }

    /// Whether work-items wait for each other.
    pub fn waits(&self) -> bool {
        match self {
            Code::Scalar { waits, .. } => *waits,
            Code::Gangs(gangs) => gangs.bodies.iter().any(Body::waits),
        }
    }
}

impl Gangs {
    /// Only these bodies.
    pub fn of(bodies: Vec<Body>) -> Gangs {
        let callees = Vec::new();
        Gangs { bodies, callees, scalar_alternative: None, packed: None, is_transposed: false, is_too_long: false }
    }

    /// Whether any of the vector code has such an instruction.
    pub fn contains(&self, test: impl Fn(&Kind) -> bool) -> bool {
        let callees = self.callees.iter().map(|callee| &callee.body);
        let bodies = self.bodies.iter().chain(callees).chain(self.packed.iter().map(|packed| &packed.body));
        bodies.flat_map(|body| &body.regions).any(|region| region.function.contains(&test))
    }

    fn summary(&self, target: Target) -> String {
        let layout = self.bodies[0].layout;
        let [x, y] = if self.is_transposed { [layout.rows, layout.width()] } else { [layout.width(), layout.rows] };
        let mut text = format!("gangs of {x}x{y} work-items for {}", target.name());
        if let Some(sub_group) = layout.sub_group {
            text += if sub_group.is_coroutine { ", each a sub-group and a coroutine" } else { ", each a sub-group" };
            if sub_group.is_flattened {
                text += ", with IDs by division";
            } else if self.bodies.len() > 1 {
                text += ", slower unless rows are whole ones";
            }
        }
        if self.is_transposed {
            text += ", with lanes along y";
        }
        if let Some([x, y, _]) = self.bodies[0].group_size {
            let [x, y] = if self.is_transposed { [y, x] } else { [x, y] };
            text += &format!(", made for work-groups of {x}x{y}");
        }
        if self.bodies[0].needs_buffers_apart {
            text += ", slower if its buffers overlap";
        }
        if self.is_too_long {
            text += ", always with masks, because it is too long for a second body";
        }
        if self.packed.is_some() {
            text += ", with a work-group in each lane if those have one work-item";
        }
        if self.scalar_alternative.is_some() {
            text += ", or scalar code while that proves faster";
        }
        text
    }
}

impl Display for Code {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Code::Scalar { function, callees, .. } => {
                write!(out, "scalar:\n{function}")?;
                callees.iter().try_for_each(|(id, f)| write!(out, "{id}:\n{f}"))
            }
            Code::Gangs(gangs) => {
                for (number, body) in gangs.bodies.iter().enumerate() {
                    for (region_number, region) in body.regions.iter().enumerate() {
                        write!(out, "body {number}, region {region_number}:\n{}", region.function)?;
                    }
                }
                if let Some(packed) = &gangs.packed {
                    write!(out, "packed:\n{}", packed.body.regions[0].function)?;
                }
                gangs.callees.iter().try_for_each(|it| write!(out, "{}:\n{}", it.id, it.body.regions[0].function))
            }
        }
    }
}
