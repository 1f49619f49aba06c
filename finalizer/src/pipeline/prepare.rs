//! Brings a kernel and the functions that it calls to where the two paths part.

use super::Pipeline;
use super::inlining::Kept;
use super::values::Surroundings;
use crate::Result;
use crate::analysis::alias::{Aliasing, Extent};
use crate::analysis::dataflow::raise;
use crate::analysis::provenance::{self, Inputs};
use crate::analysis::{CallGraph, Slots};
use crate::check;
use crate::gang::spin;
use crate::ir::{Callee, Function, FunctionId, KernelSource, Kind};
use crate::lower::frame::{self, Frame, Locals};
use crate::lower::halves;
use crate::lower::images::{self, Tags};
use crate::lower::math::{self, Routine};
use crate::opt::{forward, parameters, resolve, retype, unroll};
use cranelift_entity::SecondaryMap;
use gangway_code_object::{Debug, HandlePlace};
use std::collections::BTreeMap;

/// How calls pass their arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Convention {
    /// In private memory, with frames on a stack, as the front ends do.
    Stack,
    /// As values, for gangs.
    Values,
}

#[derive(Default)]
pub struct Prepared {
    pub kernel: Function,
    /// Each before those that it calls, as far as recursion allows.
    pub callees: Vec<Callee>,
    /// The arguments and results of each callee that takes values.
    pub slots: BTreeMap<FunctionId, Slots>,
    pub frame: Frame,
    pub routines: Vec<Routine>,
    pub handles: Vec<HandlePlace>,
}

impl Prepared {
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        [&self.kernel].into_iter().chain(self.callees.iter().map(|(_, f)| f))
    }

    pub fn contains(&self, test: impl Fn(&Kind) -> bool) -> bool {
        self.functions().any(|f| f.contains(&test))
    }

    /// Whether a work-item may wait for another in some other way than at a barrier.
    pub fn spins(&self) -> bool {
        self.contains(|kind| kind.waits() && *kind != Kind::Barrier)
    }
}

impl Pipeline<'_> {
    pub(super) fn prepare(
        &self,
        source: &KernelSource,
        graph: &CallGraph,
        kept: &Kept,
        convention: Convention,
    ) -> Result<Prepared> {
        let mut prepared = self.all_to_values(source, graph, kept, convention)?;
        self.follow_pointers(source, &mut prepared)?;
        self.add_checks(Some((&mut prepared.kernel, source)), &mut prepared.callees)?;
        if self.options.debug != Debug::Full && (convention == Convention::Values || kept.is_empty()) {
            prepared.routines = math::choose_routines(&Vec::from_iter(prepared.functions()), self.machine);
        }
        let Prepared { kernel, callees, routines, .. } = &mut prepared;
        let tags = self.options.variant.as_ref().map_or(&[][..], |variant| &variant.tags);
        let handles = self.expand(kernel, routines, tags)?;
        for (_, f) in callees.iter_mut() {
            self.expand(f, routines, &[])?;
        }
        let locals = if convention == Convention::Values { Locals::Fixed } else { Locals::OnStack };
        let frame = frame::assign_offsets(kernel, callees, &self.unit.objects, locals)?;
        self.tidy_all(Some(kernel), callees)?;
        Ok(Prepared { frame, handles, ..prepared })
    }

    /// Callees come first, so that their callers know what they take.
    fn all_to_values(
        &self,
        source: &KernelSource,
        graph: &CallGraph,
        kept: &Kept,
        convention: Convention,
    ) -> Result<Prepared> {
        let mut prepared = Prepared::default();
        let mut signatures = BTreeMap::new();
        let around = Surroundings { inputs: &Inputs::default(), is_alone: kept.is_empty(), has_plain_loops: false };
        for &id in graph.order.iter().filter(|&&id| kept.contains(&id) || id == source.function) {
            let mut f = self.to_values(id, kept)?;
            self.specialize(&mut f)?;
            if convention == Convention::Values && f.contains(|kind| matches!(kind, Kind::Call(_))) {
                self.run(&mut f, "pass-values", |f| parameters::pass_values(f, &signatures))?;
                self.simplify(&mut f)?;
                self.promote_private(&mut f, around)?;
            }
            if convention == Convention::Values && id != source.function {
                signatures.insert(id, self.try_run(&mut f, "take-values", parameters::take_values)?);
            }
            if id == source.function {
                prepared.kernel = f;
            } else {
                prepared.callees.insert(0, (id, f));
            }
        }
        prepared.slots = signatures.into_iter().map(|(id, signature)| (id, signature.slots)).collect();
        Ok(prepared)
    }

    /// Optimizes each function with what its callers know of the pointers that they pass.
    fn follow_pointers(&self, source: &KernelSource, prepared: &mut Prepared) -> Result<()> {
        let is_alone = prepared.callees.is_empty();
        let optimizes = self.unit.is_unoptimized && self.options.vectorize && !self.is_observed();
        let mut all_inputs = SecondaryMap::<FunctionId, Inputs>::new();
        all_inputs[source.function] = Inputs::of_kernel(&source.arguments);
        let callees = prepared.callees.iter_mut().map(|(id, f)| (*id, f));
        for (id, f) in [(source.function, &mut prepared.kernel)].into_iter().chain(callees) {
            let inputs = std::mem::take(&mut all_inputs[id]);
            if optimizes {
                self.optimize(f, Surroundings { inputs: &inputs, is_alone, has_plain_loops: false })?;
            }
            if self.unit.has_provenance {
                self.run(f, "origins", |f| resolve::note_origins(f, &inputs))?;
            }
            let passed = parameters::passed_arguments(f);
            if !passed.is_empty() {
                let facts = provenance::analyze(f, &inputs);
                for (callee, slot, arg) in passed {
                    raise(&mut all_inputs[callee].parameters[slot], facts[arg]);
                }
            }
        }
        Ok(())
    }

    /// This comes before all that only gangs get, since the constants which that finds must not change a result.
    pub(super) fn specialize(&self, f: &mut Function) -> Result<()> {
        self.run(f, "specialize-math", |f| math::specialize(f, self.machine))
    }

    /// Expands mathematical functions and image instructions. Returns the places whose tags would make more vector code.
    pub(super) fn expand(&self, f: &mut Function, routines: &[Routine], tags: &Tags) -> Result<Vec<HandlePlace>> {
        unroll::remove_hints(f);
        resolve::remove_exposures(f);
        if !self.machine.has_half_conversions && f.contains(|kind| matches!(kind, Kind::Op(op) if op.converts_half())) {
            self.run(f, "expand-halves", halves::expand)?;
        }
        if f.contains(Kind::is_math) {
            self.try_run(f, "expand-math", |f| math::expand(f, routines, self.machine))?;
            self.simplify(f)?;
        }
        if !f.contains(|kind| matches!(kind, Kind::ReadImage(..) | Kind::WriteImage)) {
            return Ok(Vec::new());
        }
        let handles = self.run(f, "expand-images", |f| images::expand(f, &self.unit.variables, tags))?;
        // Each round makes more addresses equal: first those in descriptors, and then those of texels.
        for _ in 0..2 {
            self.simplify(f)?;
            self.run(f, "forward", |f| forward::forward_loads(f, &mut Aliasing::cautious(Extent::Callee)))?;
        }
        Ok(handles)
    }

    /// The passes that both paths need once objects have their places.
    pub(super) fn tidy_all(&self, kernel: Option<&mut Function>, callees: &mut [Callee]) -> Result<()> {
        let callees_observe = callees.iter().any(|(_, f)| f.contains(spin::may_observe));
        for f in callees.iter_mut().map(|(_, f)| f).chain(kernel) {
            self.simplify(f)?;
            self.make_loops_plain(f)?;
            if !self.options.check {
                self.pause_spin_loops(f, callees_observe)?;
            }
            self.run(f, "group-loads", spin::make_group_loads_plain)?;
            self.run(f, "retype", retype::retype)?;
            self.simplify(f)?;
        }
        Ok(())
    }

    fn pause_spin_loops(&self, f: &mut Function, callees_observe: bool) -> Result<()> {
        let pace = if self.unit.has_one_barrier { spin::Pace::NowAndThen } else { spin::Pace::EveryTurn };
        let calls_observe = callees_observe || f.contains(|kind| *kind == Kind::CallIndirect);
        self.run(f, "spin", |f| spin::pause_spin_loops(f, calls_observe, pace))
    }

    /// In a checked run. Probes would hide which loops spin, so those are found first.
    pub(super) fn add_checks(
        &self,
        kernel: Option<(&mut Function, &KernelSource)>,
        callees: &mut [Callee],
    ) -> Result<()> {
        if !self.options.check {
            return Ok(());
        }
        let callees_observe = callees.iter().any(|(_, f)| f.contains(spin::may_observe));
        let kernel = kernel.map(|(f, source)| (f, Some(source)));
        for (f, source) in callees.iter_mut().map(|(_, f)| (f, None)).chain(kernel) {
            self.make_loops_plain(f)?;
            self.pause_spin_loops(f, callees_observe)?;
            self.simplify(f)?;
            self.run(f, "instrument", |f| check::instrument(f, self.unit, source))?;
            if source.is_some() {
                check::add_start_and_end(f, self.unit);
            }
            self.simplify(f)?;
        }
        Ok(())
    }
}
