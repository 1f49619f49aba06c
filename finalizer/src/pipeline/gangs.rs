//! Chooses a kernel's bodies, and with them which work-items share a vector. The passes that propose a layout, a
//! transposition or a packing are called only from here.

use super::prepare::Prepared;
use super::{Gangs, Packed, Pipeline, ScalarAlternative, VectorFunction, ignores_groups};
use crate::Result;
use crate::analysis::Slots;
use crate::analysis::alias::{Aliasing, Extent};
use crate::analysis::dataflow::raise;
use crate::gang::bounds::Dropped;
use crate::gang::cost::cost;
use crate::gang::guard::Guard;
use crate::gang::layout::SubGroup;
use crate::gang::likely_size::likely_group_size;
use crate::gang::packing;
use crate::gang::private::{Sharing, choose_sharing, share_private};
use crate::gang::{
    Body, Layout, bounds, group_size, join_turns, layout, prefetch, profile, regions, schedule, split_id, sub_groups,
    transpose, widen,
};
use crate::ir::{Cfg, Function, FunctionId, KernelSource, Kind};
use crate::lower::forms::Goal;
use crate::lower::frame::Frame;
use crate::lower::poll::poll_loops;
use crate::lower::{choices, collect};
use crate::opt::unroll::{Reason, unroll};
use crate::opt::{cells, dead_stores, forward, hoist, parameters, retype};
use crate::target::budget;
use std::collections::BTreeMap;

/// How much a large fast body has to save.
const MIN_GAIN_PERCENT: usize = 15;

/// What all bodies of a kernel share.
#[derive(Clone, Copy)]
struct Setting<'a> {
    frame: &'a Frame,
    sharing: Sharing,
    ignores_groups: bool,
    /// The size of the work-groups, if that is known.
    group: Option<[u32; 3]>,
    /// Whether none of them is smaller.
    has_whole_groups: bool,
    /// Whether its sub-groups run as coroutines.
    has_coroutines: bool,
    /// Whether a fast body has to do without a guard, and without the general body.
    is_only_body: bool,
}

/// A kernel that relies on some of its buffers being apart.
struct Guarded {
    function: Function,
    aliasing: Aliasing,
}

impl Pipeline<'_> {
    /// `None` if its barriers would repeat too much code.
    pub(super) fn gangs(&self, source: &KernelSource, prepared: &Prepared) -> Result<Option<Gangs>> {
        let ignores_groups = ignores_groups(prepared);
        let required = source.directives.required_workgroup_size.filter(|_| !ignores_groups && self.machine.folds_rows);
        let variant = self.options.variant.as_ref();
        let whole = variant
            .and_then(|variant| variant.whole_groups)
            .and(source.directives.required_workgroup_size)
            .filter(|_| !ignores_groups);
        let group = variant.and_then(|variant| variant.group_size).or(whole).or(required);
        let mut kernel = prepared.kernel.clone();
        if let Some(size) = group {
            let fix = if whole.is_some() { group_size::fix_group_extent } else { group_size::fix_group_size };
            self.run(&mut kernel, "group-size", |f| fix(f, size))?;
            self.simplify(&mut kernel)?;
        }
        let callees = prepared.callees.iter().map(|(id, f)| (*id, f));
        let functions = Vec::from_iter([(source.function, &kernel)].into_iter().chain(callees));
        let sharing = choose_sharing(&functions, &prepared.frame, self.unit.has_provenance);
        let setting = Setting {
            frame: &prepared.frame,
            sharing,
            ignores_groups,
            group: group.filter(|&[x, ..]| self.machine.folds_rows || x.is_multiple_of(self.machine.lanes)),
            has_whole_groups: whole.is_some(),
            has_coroutines: false,
            is_only_body: false,
        };
        self.optimize_memory(&mut kernel, &mut Aliasing::cautious(Extent::Kernel))?;
        if self.sub_groups.are_seen {
            self.of_sub_groups(kernel, prepared, setting)
        } else if self.unit.has_provenance
            && packing::is_for_single_items(&prepared.kernel, setting.frame)
            && group.is_none_or(|size| size == [1; 3])
        {
            // Larger groups would only repeat one work-item's work, so they need no fast body.
            let packed = self.packed(source.function, kernel.clone(), setting)?;
            Ok(self.one_body(kernel, prepared, setting)?.map(|gangs| Gangs { packed, ..gangs }))
        } else if prepared.callees.is_empty() && kernel.size() <= budget::TWO_BODIES {
            self.several_bodies(kernel, setting)
        } else {
            self.one_body(kernel, prepared, setting)
        }
    }

    /// Each of these passes may give the others more to do.
    fn optimize_memory(&self, f: &mut Function, aliasing: &mut Aliasing) -> Result<()> {
        let forwarded = self.repeat(f, "forward", |f| Ok(forward::forward_loads(f, aliasing)))?;
        let promoted = self.repeat(f, "cells", |f| cells::promote_cells(f, aliasing))?;
        if promoted {
            self.repeat(f, "forward", |f| Ok(forward::forward_loads(f, aliasing)))?;
        }
        self.run(f, "dead-stores", |f| dead_stores::remove_dead_stores(f, aliasing))?;
        if forwarded || promoted {
            self.run(f, "retype", retype::retype)?;
        }
        self.run(f, "hoist", hoist::hoist_invariants)?;
        self.simplify(f)
    }

    /// For a kernel that would take the C compiler too long twice.
    fn one_body(&self, kernel: Function, prepared: &Prepared, setting: Setting) -> Result<Option<Gangs>> {
        let mut slots = prepared.slots.clone();
        let kernel_size = kernel.size();
        let Some(body) = self.general_body(kernel, Slots::new(), Extent::Kernel, Goal::Speed, setting)? else {
            return Ok(None);
        };
        note_arguments(&body, &mut slots);
        let mut callees = Vec::new();
        for (id, f) in &prepared.callees {
            let mut f = f.clone();
            self.optimize_memory(&mut f, &mut Aliasing::cautious(Extent::Callee))?;
            let own = slots.remove(id).unwrap_or_default();
            let Some(body) = self.general_body(f, own, Extent::Callee, Goal::Speed, setting)? else { return Ok(None) };
            note_arguments(&body, &mut slots);
            callees.push(VectorFunction { id: *id, body });
        }
        Ok(Some(Gangs { callees, is_too_long: kernel_size > budget::TWO_BODIES, ..Gangs::of(vec![body]) }))
    }

    fn guarded(&self, kernel: &Function) -> Result<Guarded> {
        let mut guarded = Guarded { function: kernel.clone(), aliasing: Aliasing::guarded() };
        if self.unit.has_provenance {
            self.optimize_memory(&mut guarded.function, &mut guarded.aliasing)?;
        }
        Ok(guarded)
    }

    /// For a kernel that sees its sub-groups, and so has no choice of layout.
    fn of_sub_groups(&self, mut kernel: Function, prepared: &Prepared, setting: Setting) -> Result<Option<Gangs>> {
        let changes_meetings = self.sub_groups.are_crossed && regions::changes_meetings(&kernel)?;
        let may_cut = !(changes_meetings || self.unit.has_one_barrier && regions::may_wait_apart(&kernel)?);
        if may_cut && let Some(gangs) = self.sub_group_bodies(kernel.clone(), prepared, setting)? {
            return Ok(Some(gangs));
        }
        self.run(&mut kernel, "collect", collect::leave_to_first_item)?;
        self.sub_group_bodies(kernel, prepared, Setting { has_coroutines: true, ..setting })
    }

    fn sub_group_bodies(&self, kernel: Function, prepared: &Prepared, setting: Setting) -> Result<Option<Gangs>> {
        let size = self.sub_groups.size;
        if let Some(group) = setting.group.filter(|_| setting.has_whole_groups && prepared.callees.is_empty())
            && let Some(body) = self.body_for_whole_groups(kernel.clone(), group, setting)?
        {
            return Ok(Some(Gangs::of(vec![body])));
        }
        let has_whole_rows = setting.group.is_none_or(|[x, _, _]| x.is_multiple_of(size));
        if !has_whole_rows || !prepared.callees.is_empty() || kernel.size() > budget::TWO_BODIES {
            return self.one_body(kernel, prepared, setting);
        }
        let mut guarded = self.guarded(&kernel)?;
        self.run(&mut guarded.function, "sub-group-ids", |f| sub_groups::assume_whole_rows(f, size))?;
        self.simplify(&mut guarded.function)?;
        let sub_group = SubGroup { size, is_flattened: false, is_coroutine: setting.has_coroutines };
        let layout = Layout::of_sub_group(self.machine.lanes, sub_group);
        let fast = self.fast_body(&guarded, layout, setting)?;
        let general = self.general_body(kernel, Slots::new(), Extent::Kernel, Goal::Brevity, setting)?;
        Ok(fast.zip(general).map(|(fast, general)| Gangs::of(vec![fast, general])))
    }

    /// The one body of a kernel with sub-groups, if all its work-groups have a size that suits some layout.
    fn body_for_whole_groups(&self, mut kernel: Function, group: [u32; 3], setting: Setting) -> Result<Option<Body>> {
        let size = self.sub_groups.size;
        let setting = Setting { is_only_body: true, ..setting };
        let has_whole_rows = group[0].is_multiple_of(size);
        if has_whole_rows {
            self.run(&mut kernel, "sub-group-ids", |f| sub_groups::assume_whole_rows(f, size))?;
            self.simplify(&mut kernel)?;
        }
        let is_free = !setting.has_coroutines && !self.sub_groups.are_whole && sub_groups::only_converges(&kernel);
        let guarded = Guarded { function: kernel, aliasing: Aliasing::cautious(Extent::Kernel) };
        let sub_group = SubGroup { size, is_flattened: false, is_coroutine: setting.has_coroutines };
        let mut layout = has_whole_rows.then(|| Layout::of_sub_group(self.machine.lanes, sub_group));
        if is_free && self.machine.folds_rows && guarded.function.size() <= budget::TWO_BODIES {
            let one_vector = Layout { is_masked: false, ..Layout::single(self.machine.lanes) };
            let Some(single) = self.fast_body(&guarded, one_vector, setting)? else { return Ok(None) };
            let best = layout::choose(&guarded.function, &single, self.machine, false, Some(group));
            layout = best.holding_sub_groups(group, size).or(layout);
        }
        layout.map_or(Ok(None), |layout| self.fast_body(&guarded, layout, setting))
    }

    fn several_bodies(&self, mut kernel: Function, mut setting: Setting) -> Result<Option<Gangs>> {
        let mut guarded = self.guarded(&kernel)?;
        let is_transposed = transpose::should_transpose(&guarded.function, setting.ignores_groups, setting.group);
        if is_transposed {
            self.run(&mut kernel, "transpose", transpose::transpose)?;
            self.run(&mut guarded.function, "transpose", transpose::transpose)?;
            setting.group = setting.group.map(|[x, y, z]| [y, x, z]);
        }
        if setting.ignores_groups {
            self.unroll_stencil(&mut guarded.function)?;
        }
        // What the kernel is like with one vector tells how many it should have.
        let one_vector = Layout { is_masked: false, ..Layout::single(self.machine.lanes) };
        let Some(single) = self.fast_body(&guarded, one_vector, setting)? else { return Ok(None) };
        let may_guess = setting.group.is_none() && !is_transposed && single.size() <= budget::LIKELY_SIZE;
        let likely_size = likely_group_size(&guarded.function).filter(|_| may_guess && self.machine.folds_rows);
        let fast_setting = Setting { group: likely_size.or(setting.group), ..setting };
        let layout =
            layout::choose(&guarded.function, &single, self.machine, setting.ignores_groups, fast_setting.group);
        let Some(fast) = self.fast_body(&guarded, layout, fast_setting)? else { return Ok(None) };
        let Some(bodies) = self.with_general_body(kernel, fast, likely_size.is_some(), setting)? else {
            return Ok(None);
        };
        let scalar_alternative = match profile::may_lose_to_scalar(&single, self.machine) {
            true => Some(Box::new(self.scalar_alternative(guarded)?)),
            false => None,
        };
        Ok(Some(Gangs { scalar_alternative, is_transposed, ..Gangs::of(bodies) }))
    }

    /// That pays only if no loop is left, which could still hold a test for the edges.
    fn unroll_stencil(&self, f: &mut Function) -> Result<()> {
        let mut unrolled = f.clone();
        let mut room = budget::STENCIL;
        if self.repeat(&mut unrolled, "unroll", |f| unroll(f, Reason::Stencil, &mut room))?
            && !Cfg::new(&unrolled).has_cycles()
        {
            *f = unrolled;
        }
        Ok(())
    }

    /// The fast body and the general one, or that alone if it is nearly as fast. Each takes the C compiler as long.
    fn with_general_body(
        &self,
        kernel: Function,
        fast: Body,
        is_guess: bool,
        setting: Setting,
    ) -> Result<Option<Vec<Body>>> {
        let general = |goal| self.general_body(kernel.clone(), Slots::new(), Extent::Kernel, goal, setting);
        let is_like_general = fast.layout.vectors() == 1 && fast.layout.fold() == 1 && fast.bounds.is_none();
        // The cost does not tell how often the regions in a loop run.
        if is_like_general && !is_guess && !has_barrier_in_loop(&kernel) && fast.size() > budget::ALWAYS_TWO_BODIES {
            let Some(alone) = general(Goal::Speed)? else { return Ok(None) };
            if cost(&alone) * 100 <= cost(&fast) * (100 + MIN_GAIN_PERCENT) {
                return Ok(Some(vec![alone]));
            }
        }
        // If the guess at the work-groups' size is wrong, the general body runs them all.
        Ok(general(if is_guess { Goal::Speed } else { Goal::Brevity })?.map(|general| vec![fast, general]))
    }

    /// The kernel for work-groups of one, each in a lane.
    fn packed(&self, id: FunctionId, mut f: Function, setting: Setting) -> Result<Option<Box<Packed>>> {
        let frame = &self.run(&mut f, "pack-groups", |f| packing::pack_groups(f, setting.frame))?;
        let sharing = choose_sharing(&[(id, &f)], frame, self.unit.has_provenance);
        let body =
            self.general_body(f, Slots::new(), Extent::Kernel, Goal::Speed, Setting { frame, sharing, ..setting })?;
        Ok(body.map(|body| Box::new(Packed { body, private_size: frame.private_size })))
    }

    /// A body that takes any work-group and any arguments, one masked vector or one sub-group at a time.
    fn general_body(
        &self,
        mut f: Function,
        slots: Slots,
        extent: Extent,
        goal: Goal,
        setting: Setting,
    ) -> Result<Option<Body>> {
        let mut layout = Layout::single(self.machine.lanes);
        if self.sub_groups.are_seen {
            let size = self.sub_groups.size;
            let is_coroutine = setting.has_coroutines && extent == Extent::Kernel;
            layout = Layout::of_sub_group(layout.lanes, SubGroup { size, is_flattened: true, is_coroutine });
            layout.is_masked &= !self.sub_groups.are_whole;
            self.run(&mut f, "sub-group-ids", |f| sub_groups::flatten_ids(f, size))?;
            if let Some(group) = setting.group.filter(|_| setting.has_whole_groups) {
                self.run(&mut f, "group-size", |f| group_size::fix_group_extent(f, group))?;
            }
        } else if f.contains(Kind::waits) {
            // Without barriers, this body may run a rim that starts at any ID.
            self.run(&mut f, "split-id", |f| split_id::split_local_id(f, layout))?;
        }
        self.run(&mut f, "share-private", |f| share_private(f, setting.frame, setting.sharing, layout))?;
        self.run(&mut f, "poll", |f| poll_loops(f, &[]))?;
        self.body(f, slots, layout, goal, &mut Aliasing::cautious(extent))
    }

    /// A body that takes whole gangs, under a guard.
    fn fast_body(&self, guarded: &Guarded, layout: Layout, setting: Setting) -> Result<Option<Body>> {
        let mut f = guarded.function.clone();
        let mut aliasing = guarded.aliasing.clone();
        let waits = f.contains(Kind::waits);
        let mut bounds = None;
        if !waits {
            let dropped = tests_to_drop(&f, layout, setting);
            bounds = self.run(&mut f, "bounds", |f| bounds::find_bounds(f, dropped))?;
        }
        let group_size = setting.group.filter(|_| !setting.ignores_groups);
        if let Some(size) = group_size {
            self.run(&mut f, "group-size", |f| group_size::fix_group_extent(f, size))?;
            self.simplify(&mut f)?;
        }
        self.run(&mut f, "split-id", |f| split_id::split_local_id(f, layout))?;
        let has_one_row = layout.fold() == 1;
        if self.machine.has_permute && has_one_row && self.try_run(&mut f, "join-turns", join_turns::join_turns)? {
            self.simplify(&mut f)?;
            self.repeat(&mut f, "forward", |f| Ok(forward::forward_loads(f, &mut aliasing)))?;
        }
        self.run(&mut f, "share-private", |f| share_private(f, setting.frame, setting.sharing, layout))?;
        let (mut guard, bounded) = match setting.is_only_body {
            true => (Guard::default(), Vec::new()),
            false => self.run(&mut f, "widen", |f| widen::widen(f, has_one_row))?,
        };
        self.run(&mut f, "poll", |f| poll_loops(f, &bounded))?;
        self.simplify(&mut f)?;
        self.run(&mut f, "prefetch", |f| prefetch::prefetch(f, setting.ignores_groups))?;
        let Some(mut body) = self.body(f, Slots::new(), layout, Goal::Speed, &mut aliasing)? else { return Ok(None) };
        for region in &mut body.regions {
            let registers = self.machine.registers;
            self.run(&mut region.function, "schedule", |f| schedule::schedule(f, &region.shapes, layout, registers))?;
        }
        guard.require_apart(&aliasing.assumed);
        group_size.into_iter().for_each(|size| guard.require_group_size(size));
        let needs_buffers_apart = !aliasing.assumed.is_empty();
        Ok(Some(Body { guard: guard.finish(), needs_buffers_apart, bounds, group_size, ..body }))
    }

    fn scalar_alternative(&self, guarded: Guarded) -> Result<ScalarAlternative> {
        let Guarded { mut function, aliasing } = guarded;
        self.run(&mut function, "poll", |f| poll_loops(f, &[]))?;
        self.run(&mut function, "choices", choices::settle_choices)?;
        let mut guard = Guard::default();
        guard.require_apart(&aliasing.assumed);
        Ok(ScalarAlternative { function, guard: guard.finish() })
    }
}

fn has_barrier_in_loop(f: &Function) -> bool {
    let in_cycles = Cfg::new(f).in_cycles();
    let repeated = Vec::from_iter(f.reachable().into_iter().filter(|&block| in_cycles[block]));
    f.instructions(&repeated).any(|value| f[value].kind == Kind::Barrier)
}

/// The general body takes the gangs that the bounds cut. With loops, that is cheap only if they are narrow.
fn tests_to_drop(f: &Function, layout: Layout, setting: Setting) -> Dropped {
    let is_wide_loop = layout.columns > 1 && Cfg::new(f).has_cycles();
    if layout.is_masked || layout.fold() > 1 || layout.sub_group.is_some() || is_wide_loop || setting.is_only_body {
        Dropped::None
    } else if setting.ignores_groups {
        Dropped::AtEntryAndEdges
    } else {
        Dropped::AtEntry
    }
}

/// Makes the shapes of the callees' parameters cover what a body passes to them.
fn note_arguments(body: &Body, slots: &mut BTreeMap<FunctionId, Slots>) {
    for region in &body.regions {
        for (callee, slot, arg) in parameters::passed_arguments(&region.function) {
            if let Some(own) = slots.get_mut(&callee) {
                raise(&mut own[slot].shape, Some(region.shapes[arg]));
            }
        }
    }
}
