//! From a front end's IR to what the emitter prints. [`plan`] runs the passes in order, with the verifier between them.

mod values;

use crate::analysis::divergence::divergent_exits;
use crate::analysis::{CallGraph, Shape, shape};
use crate::gang::{
    Body, Layout, group_size, idle, layout, linearize, prefetch, private, regions, schedule, spin, transpose, widen,
};
use crate::ir::{Callee, Function, FunctionId, KernelSource, Kind, Leaf, Op, Scope, Type, Unit, verify};
use crate::lower::frame::{self, Frame};
use crate::lower::math::{self, Routine};
use crate::lower::{address, images, pairs, poll};
use crate::opt::{canonical, inline, retype, reuse, simplify};
use crate::{Options, Result};
use gangway_code_object::{Debug, HandlePlace, Target};
use std::collections::BTreeSet;
use values::to_values;

/// A kernel, ready to be emitted.
pub struct Plan {
    pub frame: Frame,
    pub code: Code,
    pub functions: Vec<Callee>,
    /// The mathematical functions that are not expanded.
    pub routines: Vec<Routine>,
    /// Whether nothing in the kernel depends on how the grid is cut into work-groups.
    pub ignores_groups: bool,
    /// See [`Kernel::cost`](gangway_code_object::Kernel::cost).
    pub cost: Option<u32>,
    /// See [`Kernel::handles`](gangway_code_object::Kernel::handles).
    pub handles: Vec<HandlePlace>,
}

pub enum Code {
    Scalar {
        function: Box<Function>,
        reason: String,
        /// Whether work-items let each other run.
        waits: bool,
    },
    /// The best body first. The last takes any work-group, a masked vector at a time; the others are faster.
    Gangs {
        bodies: Vec<Body>,
        /// The kernel for one work-item at a time, if that might be faster still.
        rival: Option<Box<Function>>,
        /// Whether x and y are exchanged in all of these.
        is_transposed: bool,
    },
}

impl Code {
    /// The path, and why or how, in a few words.
    pub fn summary(&self, target: Target) -> String {
        match self {
            Code::Scalar { reason, .. } => format!("scalar, because {reason}"),
            Code::Gangs { bodies, rival, is_transposed } => {
                let mut sizes = [bodies[0].layout.width(), bodies[0].layout.rows];
                let target = target.name();
                sizes.rotate_left(usize::from(*is_transposed));
                let lanes = if *is_transposed { ", with lanes along y" } else { "" };
                let rival = if rival.is_some() { ", or scalar code while that proves faster" } else { "" };
                format!("gangs of {}x{} work-items for {target}{lanes}{rival}", sizes[0], sizes[1])
            }
        }
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Code::Scalar { function, .. } => write!(out, "scalar:\n{function}"),
            Code::Gangs { bodies, .. } => bodies.iter().enumerate().try_for_each(|(number, body)| {
                let mut regions = body.regions.iter().enumerate();
                regions.try_for_each(|(region, (f, _))| write!(out, "body {number}, region {region}:\n{f}"))
            }),
        }
    }
}

/// Runs a pass and checks its result.
pub fn run<T>(f: &mut Function, name: &str, pass: impl FnOnce(&mut Function) -> T) -> Result<T> {
    try_run(f, name, |f| Ok(pass(f)))
}

/// The same for one that can meet a limit.
pub fn try_run<T>(f: &mut Function, name: &str, pass: impl FnOnce(&mut Function) -> Result<T>) -> Result<T> {
    crate::limits::check_step(f.insts.len())?;
    let result = pass(f)?;
    verify(f, name).map(|()| result)
}

pub fn plan(unit: &Unit, source: &KernelSource, options: &Options) -> Result<Plan> {
    let kernel = source.function;
    let graph = CallGraph::new(unit, kernel);
    let kept = inline::choose_kept(unit, &graph, options.debug == Debug::Full);
    let f = &mut to_values(unit, kernel, &kept, options)?;
    let mut functions = callees(unit, &kept, options)?;
    // Only gangs are optimized, and the constants which that finds must not change a result.
    math::specialize(f, options.target)?;
    if unit.is_unoptimized && options.vectorize && !options.check && options.debug != Debug::Full {
        values::optimize(f, unit, kept.is_empty())?;
    }
    let routines = if options.debug == Debug::Full { Vec::new() } else { math::choose_routines(f, options.target) };
    math::expand(f, &routines, options.target)?;
    let handles = expand_images(f, unit, options.variant.as_ref().map_or(&[], |variant| &variant.tags))?;
    let frame = frame::assign_offsets(f, &mut functions, &unit.objects)?;
    tidy(f, finish_callees(&mut functions)?)?;

    let anywhere = |test: fn(&Kind) -> bool| f.contains(test) || functions.iter().any(|(_, f)| f.contains(test));
    let waits = anywhere(Kind::waits);
    let spins = anywhere(|kind| kind.waits() && *kind != Kind::Barrier);
    let obstacles = [
        (options.check, "it runs checked"),
        (options.debug == Debug::Full, "it is finalized for debugging"),
        (!options.vectorize, "vectorizing is turned off"),
        (!graph.recursive.is_empty(), "it calls a recursive function"),
        (anywhere(|kind| *kind == Kind::CallIndirect), "it makes an indirect call"),
        (anywhere(|kind| *kind == Kind::Detected), "it detects floating-point exceptions"),
        (spins, "it waits on an atomic, a signal or an fbarrier"),
        (functions.iter().any(|(_, f)| f.contains(Kind::waits)), "a function with a barrier is too large to inline"),
    ];
    let is_plain = !spins && functions.is_empty() && !options.check && options.debug != Debug::Full;
    let cost = layout::cost(f).filter(|_| is_plain);
    let ignores_groups = is_plain
        && !f.uses_leaf(Leaf::reveals_group)
        && !f.contains(|kind| matches!(kind, Kind::Barrier | Kind::Fence(Scope::Group)));

    let required =
        source.directives.required_workgroup_size.filter(|_| !ignores_groups && options.target != Target::Portable);
    let group = options.variant.as_ref().and_then(|variant| variant.group_size).or(required);
    let gangs = match obstacles.into_iter().find(|&(applies, _)| applies) {
        Some((_, reason)) => Err(reason),
        None => gangs(f, &frame, options, ignores_groups, group)?.ok_or("its barriers would repeat too much code"),
    };
    let code = match gangs {
        Ok(code) => code,
        Err(reason) => {
            run(f, "adding polls", |f| poll::poll_loops(f, &[]))?;
            Code::Scalar { function: Box::new(std::mem::take(f)), reason: reason.into(), waits }
        }
    };
    Ok(Plan { frame, code, functions, routines, ignores_groups, cost, handles })
}

/// An indirect function, and the functions that it still calls.
pub fn plan_indirect(unit: &Unit, root: FunctionId, options: &Options) -> Result<Vec<Callee>> {
    let mut kept = inline::choose_kept(unit, &CallGraph::new(unit, root), options.debug == Debug::Full);
    kept.insert(root);
    let mut functions = callees(unit, &kept, options)?;
    for (_, f) in &mut functions {
        frame::open_frame(f, &Default::default(), &unit.objects)?;
    }
    finish_callees(&mut functions).map(|_| functions)
}

fn callees(unit: &Unit, kept: &BTreeSet<FunctionId>, options: &Options) -> Result<Vec<Callee>> {
    let callee = |&id| {
        let mut f = to_values(unit, id, kept, options)?;
        math::specialize(&mut f, options.target)?;
        math::expand(&mut f, &[], options.target)?;
        expand_images(&mut f, unit, &[]).map(|_| (id, f))
    };
    kept.iter().map(callee).collect()
}

fn expand_images(f: &mut Function, unit: &Unit, tags: &images::Tags) -> Result<Vec<HandlePlace>> {
    if !f.contains(|kind| matches!(kind, Kind::ReadImage(..) | Kind::WriteImage)) {
        return Ok(Vec::new());
    }
    let handles = run(f, "expanding image instructions", |f| images::expand(f, &unit.variables, tags))?;
    // Each round makes more addresses equal: first those in descriptors, and then those of texels.
    for _ in 0..2 {
        run(f, "simplifying", simplify)?;
        run(f, "reusing loads", reuse::reuse_loads)?;
    }
    Ok(handles)
}

/// Returns whether a call [may observe](spin::may_observe) other work-items.
fn finish_callees(functions: &mut [Callee]) -> Result<bool> {
    let observe = functions.iter().any(|(_, f)| f.contains(spin::may_observe));
    for (_, f) in functions {
        tidy(f, observe)?;
        run(f, "adding polls", |f| poll::poll_loops(f, &[]))?;
    }
    Ok(observe)
}

/// The passes that both paths need once objects have their places.
fn tidy(f: &mut Function, callees_observe: bool) -> Result<()> {
    run(f, "recovering float types", retype::retype)?;
    run(f, "simplifying", simplify)?;
    try_run(f, "making loops reducible", canonical::make_reducible)?;
    canonical::check_nesting(f)?;
    let calls_observe = callees_observe || f.contains(|kind| *kind == Kind::CallIndirect);
    run(f, "finding spin loops", |f| spin::pause_spin_loops(f, calls_observe))
}

/// `group` is the size of the work-groups, if that is known.
fn gangs(
    kernel: &Function,
    frame: &Frame,
    options: &Options,
    ignores_groups: bool,
    mut group: Option<[u32; 3]>,
) -> Result<Option<Code>> {
    let single = Layout::single(options.target.lanes());
    let kernel = &mut kernel.clone();
    if let Some(size) = group {
        run(kernel, "fixing the work-group's size", |f| group_size::fix_group_size(f, size))?;
        run(kernel, "simplifying", simplify)?;
    }
    let is_transposed = run(kernel, "transposing", |f| transpose::transpose(f, ignores_groups, group))?;
    group.iter_mut().filter(|_| is_transposed).for_each(|size| size.swap(0, 1));
    let mut rival = Box::new(kernel.clone());
    run(kernel, "joining pairs", |f| pairs::join_pairs(f, options.target == Target::Avx512))?;
    let f = &mut kernel.clone();
    run(f, "laying out private memory", |f| private::share_private(f, frame, single))?;
    run(f, "adding polls", |f| poll::poll_loops(f, &[]))?;
    let Some(general) = body(f, single)? else { return Ok(None) };

    let layout = layout::choose(kernel, &general, options.target, ignores_groups);
    let layout = group.map_or(layout, |size| layout.fitted(size));
    let f = &mut kernel.clone();
    run(f, "laying out private memory", |f| private::share_private(f, frame, layout))?;
    let (guard, bounded) = run(f, "widening indexes", widen::widen)?;
    run(f, "adding polls", |f| poll::poll_loops(f, &bounded))?;
    run(f, "simplifying", simplify)?;
    run(f, "prefetching", |f| prefetch::prefetch(f, ignores_groups))?;
    let has_rival = layout::may_lose_to_scalar(&general) && !rival.contains(Kind::is_call);
    let rival =
        has_rival.then(|| run(&mut rival, "adding polls", |f| poll::poll_loops(f, &[])).map(|()| rival)).transpose()?;
    let Some(mut fast) = body(f, layout)? else { return Ok(None) };
    for (region, shapes) in &mut fast.regions {
        run(region, "scheduling", |f| schedule::schedule(f, shapes, layout, layout::registers(options.target)))?;
    }
    Ok(Some(Code::Gangs { bodies: vec![Body { guard, ..fast }, general], rival, is_transposed }))
}

fn body(f: &mut Function, layout: Layout) -> Result<Option<Body>> {
    run(f, "simplifying", simplify)?;
    run(f, "splitting pointers that step", address::split_stepping_pointers)?;
    run(f, "finding indexes", address::find_indexes)?;
    run(f, "simplifying", simplify)?;
    let Some((mut regions, mut slots)) = regions::split(f)? else { return Ok(None) };
    let mut loops = Vec::new();
    for region in &mut regions {
        run(region, "splitting at barriers", simplify)?;
        try_run(region, "making loops reducible", canonical::make_reducible)?;
        loops.push(Some(try_run(region, "closing loops", canonical::close_loops)?));
    }
    let shapes = shape::analyze_regions(&regions, &loops, &mut slots);
    for slot in slots.values_mut() {
        slot.is_shared = slot.shape.take().is_none_or(Shape::is_uniform);
    }
    let mut divergent_loops = Vec::new();
    for ((region, loops), shapes) in regions.iter_mut().zip(&mut loops).zip(&shapes) {
        divergent_loops.extend(loops.iter().flat_map(|loops| divergent_exits(region, loops, shapes)));
        let mut active = region.leaf(if layout.is_masked { Leaf::Active } else { Leaf::Const(1) }, Type::Bool);
        if layout.has_spare_rows {
            active = region.prepend(region.entry, |b| {
                let sides = [Leaf::LocalId(1), Leaf::GroupExtent(1)].map(|leaf| b.leaf(leaf, Type::I32));
                let exists = b.op(Op::ULt, sides);
                b.op(Op::And, [active, exists])
            });
        }
        try_run(region, "linearizing", |f| {
            loops.take().map_or(Ok(()), |loops| linearize::linearize(f, &loops, shapes, active))
        })?;
        run(region, "simplifying", simplify)?;
    }
    let mut shapes = shape::analyze_regions(&regions, &loops, &mut slots);
    for (region, shapes) in regions.iter_mut().zip(&mut shapes) {
        if try_run(region, "ending idle rows", |f| idle::end_idle_rows(f, shapes, &slots))? {
            run(region, "simplifying", simplify)?;
            *shapes = shape::analyze(region, None, &mut slots);
        }
    }
    let body = Body { layout, guard: None, regions: regions.into_iter().zip(shapes).collect(), slots, divergent_loops };
    linearize::check(&body).map(|()| Some(body))
}
