//! From a front end's IR to what the emitter prints. [`plan`] runs the passes in order, with the verifier between them.

mod address;
mod canonical;
mod divergence;
mod frame;
mod idle;
mod induction;
mod inline;
mod layout;
mod linearize;
mod poll;
mod prefetch;
mod promote;
mod range;
mod regions;
mod retype;
mod shape;
mod simplify;
mod spin;
mod widen;

pub use canonical::canonicalize;
pub use frame::Frame;
pub use layout::Layout;
pub use promote::promote;
pub use regions::SlotData;
pub use shape::{Shape, Shapes};

use crate::ir::{Function, FunctionId, Kind, Leaf, Scope, Slot, Type, Unit, verify};
use crate::{Options, Result};
use cranelift_entity::PrimaryMap;
use gangway_code_object::Target;
use simplify::simplify;

/// A kernel, ready to be emitted.
pub struct Plan {
    pub frame: Frame,
    pub code: Code,
    /// Whether nothing in the kernel depends on how the grid is cut into work-groups.
    pub ignores_groups: bool,
    /// See [`Kernel::cost`](gangway_code_object::Kernel::cost).
    pub cost: Option<u32>,
}

pub enum Code {
    Scalar {
        function: Box<Function>,
        reason: String,
    },
    /// The best body first. The last takes any work-group, a masked vector at a time; the others are faster.
    Gangs {
        bodies: Vec<Body>,
    },
}

/// A condition on a dispatch and a work-group: `holds`, a value in the only block of `function`.
pub struct Guard {
    pub function: Function,
    pub holds: crate::ir::Value,
}

/// A kernel as gangs of one layout.
pub struct Body {
    pub layout: Layout,
    /// What must hold for this body to be right.
    pub guard: Option<Guard>,
    /// The stretches between barriers, the first one first. All their branches are the same for a whole gang.
    pub regions: Vec<(Function, Shapes)>,
    pub slots: PrimaryMap<Slot, SlotData>,
}

impl Code {
    /// The path, and why or how, in a few words.
    pub fn summary(&self, target: Target) -> String {
        match self {
            Code::Scalar { reason, .. } => format!("scalar, because {reason}"),
            Code::Gangs { bodies } => {
                let layout = bodies[0].layout;
                format!("gangs of {}x{} work-items for {}", layout.width(), layout.rows, target.name())
            }
        }
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Code::Scalar { function, .. } => write!(out, "scalar:\n{function}"),
            Code::Gangs { bodies } => bodies.iter().enumerate().try_for_each(|(number, body)| {
                let mut regions = body.regions.iter().enumerate();
                regions.try_for_each(|(region, (f, _))| write!(out, "body {number}, region {region}:\n{f}"))
            }),
        }
    }
}

/// Runs a pass and checks its result.
fn run<T>(f: &mut Function, name: &str, pass: impl FnOnce(&mut Function) -> T) -> Result<T> {
    let result = pass(f);
    verify(f, name).map(|()| result)
}

pub fn plan(unit: &Unit, kernel: FunctionId, options: &Options) -> Result<Plan> {
    let f = &mut inline::inline(unit, kernel)?;
    verify(f, "inlining")?;
    run(f, "promoting registers", promote)?;
    run(f, "simplifying", simplify)?;
    if run(f, "promoting private variables", |f| frame::promote_objects(f, &unit.objects))? {
        run(f, "simplifying", simplify)?;
    }
    let frame = frame::assign_offsets(f, &unit.objects)?;
    run(f, "recovering float types", retype::retype)?;
    run(f, "simplifying", simplify)?;
    run(f, "making loops reducible", canonical::make_reducible)?;
    canonical::check_nesting(f)?;
    run(f, "finding spin loops", spin::pause_spin_loops)?;
    let spins = f.contains(|kind| kind.waits() && *kind != Kind::Barrier);
    let cost = layout::cost(f).filter(|_| !spins);
    let ignores_groups = !spins
        && !f.uses_leaf(Leaf::reveals_group)
        && !f.contains(|kind| matches!(kind, Kind::Barrier | Kind::Fence(Scope::Group)));

    let gangs = match (options.vectorize, spins) {
        (false, _) => Err("vectorizing is turned off"),
        (true, true) => Err("it waits on an atomic or a signal"),
        (true, false) => gangs(f, &frame, options, ignores_groups)?.ok_or("its barriers would repeat too much code"),
    };
    let code = match gangs {
        Ok(code) => code,
        Err(reason) => {
            run(f, "adding polls", |f| poll::poll_loops(f, &[]))?;
            Code::Scalar { function: Box::new(std::mem::take(f)), reason: reason.into() }
        }
    };
    Ok(Plan { frame, code, ignores_groups, cost })
}

fn gangs(kernel: &Function, frame: &Frame, options: &Options, ignores_groups: bool) -> Result<Option<Code>> {
    let single = Layout::single(options.target.lanes());
    let f = &mut kernel.clone();
    run(f, "laying out private memory", |f| frame::share_private(f, frame, single))?;
    run(f, "adding polls", |f| poll::poll_loops(f, &[]))?;
    let Some(general) = body(f, single)? else { return Ok(None) };

    let layout = layout::choose(kernel, &general, options.target, ignores_groups);
    let f = &mut kernel.clone();
    run(f, "laying out private memory", |f| frame::share_private(f, frame, layout))?;
    let (guard, bounded) = run(f, "widening indexes", widen::widen)?;
    run(f, "adding polls", |f| poll::poll_loops(f, &bounded))?;
    run(f, "simplifying", simplify)?;
    run(f, "prefetching", prefetch::prefetch)?;
    Ok(body(f, layout)?.map(|fast| Code::Gangs { bodies: vec![Body { guard, ..fast }, general] }))
}

fn body(f: &mut Function, layout: Layout) -> Result<Option<Body>> {
    run(f, "simplifying", simplify)?;
    run(f, "splitting pointers that step", address::split_stepping_pointers)?;
    run(f, "finding indexes", address::find_indexes)?;
    run(f, "simplifying", simplify)?;
    let Some((mut regions, mut slots)) = regions::split(f) else { return Ok(None) };
    let mut loops = Vec::new();
    for region in &mut regions {
        run(region, "splitting at barriers", simplify)?;
        run(region, "making loops reducible", canonical::make_reducible)?;
        loops.push(Some(run(region, "closing loops", canonical::close_loops)?));
    }
    let shapes = shape::analyze_regions(&regions, &loops, &mut slots);
    for slot in slots.values_mut() {
        slot.is_shared = slot.shape.take().is_none_or(Shape::is_uniform);
    }
    for ((region, loops), shapes) in regions.iter_mut().zip(&mut loops).zip(&shapes) {
        let active = region.leaf(if layout.is_masked { Leaf::Active } else { Leaf::Const(1) }, Type::Bool);
        run(region, "linearizing", |f| loops.take().map(|loops| linearize::linearize(f, &loops, shapes, active)))?;
        run(region, "simplifying", simplify)?;
    }
    let mut shapes = shape::analyze_regions(&regions, &loops, &mut slots);
    for (region, shapes) in regions.iter_mut().zip(&mut shapes) {
        if run(region, "ending idle rows", |f| idle::end_idle_rows(f, shapes, &slots))? {
            run(region, "simplifying", simplify)?;
            *shapes = shape::analyze(region, None, &mut slots);
        }
    }
    let body = Body { layout, guard: None, regions: regions.into_iter().zip(shapes).collect(), slots };
    linearize::check(&body).map(|()| Some(body))
}
