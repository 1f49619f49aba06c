//! The order of the passes, from a front end's IR to the [`Plan`] that a back end prints.
//!
//! 1. `inlining` chooses the functions that stay functions.
//! 2. `values` inlines the others, and makes values of all the private memory that it can.
//! 3. `prepare` expands what no back end prints, and gives the remaining objects their places. Up to here both paths
//!    compute with the same constants, so they give the same bits.
//! 4. The scalar path stops there. `gangs` optimizes memory accesses and chooses a kernel's bodies, and `body` makes each.
//!
//! [`Pipeline::run`] verifies the result of each pass, and prints it on request.

mod body;
mod gangs;
mod inlining;
mod plan;
mod prepare;
mod remarks;
mod sub_groups;
#[cfg(test)]
mod tests;
mod values;

pub use inlining::sure_to_be_kept;
pub use plan::{Code, Gangs, Packed, Plan, ScalarAlternative, VectorFunction};
pub use remarks::remarks;

use crate::analysis::CallGraph;
use crate::analysis::shape;
use crate::gang::Body;
use crate::gang::spin::may_observe;
use crate::ir::{Callee, Cfg, Function, FunctionId, KernelSource, Kind, Leaf, Scope, Unit, verify};
use crate::lower::forms::Goal;
use crate::lower::frame::open_frame;
use crate::lower::laps::run_in_laps;
use crate::lower::poll::poll_loops;
use crate::target::Machine;
use crate::{Options, Result, limits};
use gangway_code_object::Debug;
use gangway_code_object::abi::Request;
use prepare::{Convention, Prepared};
use sub_groups::SubGroups;

struct Pipeline<'a> {
    unit: &'a Unit,
    options: &'a Options,
    machine: &'static Machine,
    sub_groups: SubGroups,
}

/// Why a kernel cannot run in gangs.
type Obstacle = &'static str;

pub fn plan(unit: &Unit, source: &KernelSource, options: &Options) -> Result<Plan> {
    let graph = CallGraph::new(unit, source.function);
    let pipeline = Pipeline { sub_groups: SubGroups::of(unit, source, &graph), ..Pipeline::new(unit, options) };
    let kept = pipeline.choose_kept(&graph)?;
    let mut prepared = None;
    let obstacle = match pipeline.obstacle_to_any_gangs(&graph) {
        Some(obstacle) => obstacle,
        None => {
            let for_gangs = prepared.insert(pipeline.prepare(source, &graph, &kept, Convention::Values)?);
            match pipeline.plan_gangs(source, for_gangs)? {
                Ok(gangs) => return Ok(finish(std::mem::take(for_gangs), Code::Gangs(gangs))),
                Err(obstacle) => obstacle,
            }
        }
    };
    // The two paths prepare a kernel alike, but for its calls.
    let prepared = match prepared.filter(|_| kept.is_empty()) {
        Some(prepared) => prepared,
        None => pipeline.prepare(source, &graph, &kept, Convention::Stack)?,
    };
    pipeline.plan_scalar(prepared, obstacle)
}

/// An indirect function, and the functions that it still calls.
pub fn plan_indirect(unit: &Unit, root: FunctionId, options: &Options) -> Result<Vec<Callee>> {
    let pipeline = Pipeline::new(unit, options);
    let mut kept = pipeline.choose_kept(&CallGraph::new(unit, root))?;
    kept.insert(root);
    let mut functions = Vec::new();
    for &id in &kept {
        let mut f = pipeline.to_values(id, &kept)?;
        pipeline.specialize(&mut f)?;
        functions.push((id, f));
    }
    pipeline.add_checks(None, &mut functions)?;
    for (_, f) in &mut functions {
        pipeline.expand(f, &[], &[])?;
        pipeline.try_run(f, "open-frame", |f| open_frame(f, &Default::default(), &unit.objects))?;
    }
    pipeline.tidy_all(None, &mut functions)?;
    pipeline.poll_all(&mut functions)?;
    Ok(functions)
}

impl<'a> Pipeline<'a> {
    fn new(unit: &'a Unit, options: &'a Options) -> Pipeline<'a> {
        Pipeline { unit, options, machine: Machine::of(options.target), sub_groups: SubGroups::default() }
    }

    /// Runs a pass and checks its result.
    fn run<T>(&self, f: &mut Function, name: &str, pass: impl FnOnce(&mut Function) -> T) -> Result<T> {
        self.try_run(f, name, |f| Ok(pass(f)))
    }

    /// The same for one that can meet a limit.
    fn try_run<T>(&self, f: &mut Function, name: &str, pass: impl FnOnce(&mut Function) -> Result<T>) -> Result<T> {
        limits::check_step(f.insts.len())?;
        let result = pass(f)?;
        self.options.print_if_asked(f, name);
        verify(f, name)?;
        Ok(result)
    }

    /// Whether kernels have to run as they were written, for a checker or a debugger.
    fn is_observed(&self) -> bool {
        self.options.check || self.options.debug == Debug::Full
    }

    fn obstacle_to_any_gangs(&self, graph: &CallGraph) -> Option<Obstacle> {
        // A front end makes pauses only for fbarriers, whose counters are right for one work-item at a time.
        let has_pause = |&id: &FunctionId| self.unit.routines[id].function.contains(|kind| *kind == Kind::Pause);
        first_that_applies([
            (self.options.check, "it runs checked"),
            (self.options.debug == Debug::Full, "it is finalized for debugging"),
            (!self.options.vectorize, "vectorizing is turned off"),
            (!graph.recursive.is_empty(), "it calls a recursive function"),
            (graph.order.iter().any(has_pause), "it waits at an fbarrier"),
        ])
    }

    fn plan_gangs(&self, source: &KernelSource, prepared: &Prepared) -> Result<std::result::Result<Gangs, Obstacle>> {
        let in_callees = |test: fn(&Kind) -> bool| prepared.callees.iter().any(|(_, f)| f.contains(test));
        let obstacle = first_that_applies([
            (prepared.contains(|kind| *kind == Kind::CallIndirect), "it makes an indirect call"),
            (prepared.contains(|kind| *kind == Kind::Detected), "it detects floating-point exceptions"),
            (prepared.contains(|kind| matches!(kind, Kind::Request(_)) && kind.waits()), "it waits on a signal"),
            (
                prepared.contains(|kind| matches!(kind, Kind::Request(it) if it.observes())) && prepared.spins(),
                "it waits on a signal, a queue or the clock",
            ),
            (
                self.has_wide_sub_groups() && !prepared.callees.is_empty(),
                "its sub-groups are wider than a vector, and a function is too large to inline",
            ),
            (in_callees(Kind::waits), "a function that waits for other work-items is too large to inline"),
            (
                in_callees(|kind| *kind == Kind::Request(Request::StackOverflow)),
                "a function that allocates private memory is too large to inline",
            ),
        ]);
        if let Some(obstacle) = obstacle {
            return Ok(Err(obstacle));
        }
        let Some(mut gangs) = self.gangs(source, prepared)? else {
            return Ok(Err("its barriers would repeat too much code"));
        };
        self.run_gangs_in_laps(&mut gangs)?;
        Ok(Ok(gangs))
    }

    /// Only now, since the bodies were chosen by their loops.
    fn run_gangs_in_laps(&self, gangs: &mut Gangs) -> Result<()> {
        // Beside a fast body, the general one mostly runs only the grid's edges.
        let general = gangs.bodies.len() - 1;
        for (index, body) in gangs.bodies.iter_mut().enumerate() {
            let is_seldom_run = index == general && general != 0;
            self.run_body_in_laps(body, if is_seldom_run { Goal::Brevity } else { Goal::Speed })?;
        }
        let callees = gangs.callees.iter_mut().map(|callee| &mut callee.body);
        for body in callees.chain(gangs.packed.as_mut().map(|packed| &mut packed.body)) {
            self.run_body_in_laps(body, Goal::Speed)?;
        }
        if let Some(alternative) = &mut gangs.scalar_alternative {
            self.run(&mut alternative.function, "laps", |f| run_in_laps(f, Goal::Speed))?;
        }
        Ok(())
    }

    fn run_body_in_laps(&self, body: &mut Body, goal: Goal) -> Result<()> {
        for region in &mut body.regions {
            if self.run(&mut region.function, "laps", |f| run_in_laps(f, goal))? {
                region.shapes = shape::analyze(&region.function, None, &mut body.slots.clone());
            }
        }
        Ok(())
    }

    fn plan_scalar(&self, prepared: Prepared, obstacle: Obstacle) -> Result<Plan> {
        let waits = self.sub_groups.are_whole || prepared.contains(|kind| kind.waits() || kind.crosses_lanes());
        let is_plain = prepared.callees.is_empty() && !self.is_observed();
        let mut function = Box::new(prepared.kernel.clone());
        let mut callees = prepared.callees.clone();
        for f in callees.iter_mut().map(|(_, f)| f).chain([&mut *function]) {
            self.emulate_collectives(f)?;
        }
        self.poll_scalar(&mut function)?;
        self.poll_all(&mut callees)?;
        let plan = finish(prepared, Code::Scalar { function, callees, reason: obstacle.into(), waits });
        Ok(Plan { ignores_groups: plan.ignores_groups && is_plain, cost: plan.cost.filter(|_| is_plain), ..plan })
    }

    fn poll_all(&self, functions: &mut [Callee]) -> Result<()> {
        functions.iter_mut().try_for_each(|(_, f)| self.poll_scalar(f))
    }

    fn poll_scalar(&self, f: &mut Function) -> Result<()> {
        self.run(f, "poll", |f| poll_loops(f, &[]))?;
        if !self.is_observed() {
            self.run(f, "laps", |f| run_in_laps(f, Goal::Speed))?;
        }
        Ok(())
    }
}

fn first_that_applies<const N: usize>(obstacles: [(bool, Obstacle); N]) -> Option<Obstacle> {
    obstacles.into_iter().find(|&(applies, _)| applies).map(|(_, obstacle)| obstacle)
}

fn finish(prepared: Prepared, code: Code) -> Plan {
    let ignores_groups = ignores_groups(&prepared);
    let awaits_signal = prepared.contains(|kind| matches!(kind, Kind::Request(_)) && kind.waits());
    let cost = cost(&prepared.kernel).filter(|_| prepared.callees.is_empty() && !prepared.spins() && !awaits_signal);
    let has_independent_groups = has_independent_groups(&prepared);
    Plan {
        frame: prepared.frame,
        code,
        routines: prepared.routines,
        ignores_groups,
        has_independent_groups,
        cost,
        handles: prepared.handles,
    }
}

/// To wait for another work-group, a work-item has to look at memory again and again.
fn has_independent_groups(prepared: &Prepared) -> bool {
    let f = &prepared.kernel;
    let in_cycles = Cfg::new(f).in_cycles();
    let repeated = Vec::from_iter(f.reachable().into_iter().filter(|&block| in_cycles[block]));
    !prepared.spins()
        && !f.instructions(&repeated).any(|value| may_observe(&f[value].kind))
        && !prepared.callees.iter().any(|(_, callee)| callee.contains(may_observe))
}

/// See [`Plan::ignores_groups`].
fn ignores_groups(prepared: &Prepared) -> bool {
    !prepared.spins()
        && !prepared.functions().any(|f| f.uses_leaf(Leaf::reveals_group))
        && !prepared.contains(|kind| matches!(kind, Kind::Barrier | Kind::Fence(Scope::Group) | Kind::Across(_)))
}

/// See [`Kernel::cost`](gangway_code_object::Kernel::cost).
fn cost(f: &Function) -> Option<u32> {
    let cfg = Cfg::new(f);
    let cost = |value| match f[value].kind {
        Kind::Op(op) => op.cost(),
        kind if kind.is_volatile_load() => 2,
        Kind::Rounded(..) | Kind::Atomic(..) | Kind::Request(_) | Kind::Barrier | Kind::Math(_) => 32,
        Kind::Library(_) if f.always_calls_library(value) => 32,
        _ => 2,
    };
    (!cfg.has_cycles()).then(|| f.instructions(&cfg.order).map(cost).sum())
}
