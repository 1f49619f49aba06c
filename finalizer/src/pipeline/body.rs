//! Makes a body of one layout: cuts the code at its barriers, replaces divergent branches with masks, and chooses the
//! form of each access.

use super::Pipeline;
use crate::Result;
use crate::analysis::alias::Aliasing;
use crate::analysis::divergence::divergent_loops;
use crate::analysis::{Loops, Shape, Shapes, Slots, shape};
use crate::gang::{Body, Layout, Region, idle, linearize, prologue, regions};
use crate::ir::{Function, Kind, Leaf, Op, Type, Value};
use crate::lower::forms::{self, Goal};
use crate::lower::{address, broadcasts, division, lanes, one_lane, records, spacing};
use crate::opt::canonical;

impl Pipeline<'_> {
    /// `slots` are a callee's arguments and results. `None` if the barriers would repeat too much code.
    pub(super) fn body(
        &self,
        mut f: Function,
        mut slots: Slots,
        layout: Layout,
        goal: Goal,
        aliasing: &mut Aliasing,
    ) -> Result<Option<Body>> {
        self.simplify(&mut f)?;
        self.run(&mut f, "split-pointers", |f| address::split_stepping_pointers(f, &mut slots))?;
        self.run(&mut f, "find-indexes", |f| address::find_indexes(f, &mut slots))?;
        self.simplify(&mut f)?;
        let pauses = f.contains(|kind| *kind == Kind::Pause);
        let given_slots = slots.len();
        let has_coroutines = layout.has_coroutines();
        let functions =
            if has_coroutines { Some(vec![regions::whole(f)]) } else { regions::split(&mut f, &mut slots)? };
        let Some(mut functions) = functions else { return Ok(None) };
        let mut loops = Vec::new();
        for f in &mut functions {
            self.run(f, "split-regions", crate::opt::simplify)?;
            self.try_run(f, "reducible", canonical::make_reducible)?;
            loops.push(Some(self.try_run(f, "close-loops", canonical::close_loops)?));
        }
        let shapes = shape::analyze_regions(&functions, &loops, &mut slots);
        // Linearizing changes the shapes, but not which slots the whole group can share.
        for slot in slots.values_mut().skip(given_slots) {
            slot.is_shared = slot.shape.take().is_none_or(Shape::is_uniform);
        }
        let mut divergent = Vec::new();
        for ((f, loops), shapes) in functions.iter_mut().zip(&mut loops).zip(&shapes) {
            if let Some(loops) = loops.take() {
                divergent.extend(divergent_loops(f, &loops, shapes));
                self.linearize(f, &loops, shapes, layout)?;
            }
        }
        let shapes = shape::analyze_regions(&functions, &loops, &mut slots);
        let has_loop_over_gangs = aliasing.is_of_kernel() && !has_coroutines;
        // Lanes that pause are in different regions.
        let may_end_rows = has_loop_over_gangs && !pauses;
        let mut regions = Vec::new();
        for (function, shapes) in functions.into_iter().zip(shapes) {
            let mut region = Region { function, shapes };
            if may_end_rows
                && self.try_run(&mut region.function, "idle", |f| idle::end_idle_rows(f, &region.shapes, &slots))?
            {
                self.refresh(&mut region, &mut slots)?;
            }
            self.lower_accesses(&mut region, &mut slots, layout, goal, aliasing)?;
            if has_loop_over_gangs {
                self.run(&mut region.function, "prologue", |f| prologue::open_prologue(f, &region.shapes, aliasing))?;
            }
            regions.push(region);
        }
        let body = Body {
            layout,
            guard: None,
            needs_buffers_apart: false,
            bounds: None,
            group_size: None,
            regions,
            slots,
            divergent_loops: divergent,
        };
        linearize::check(&body)?;
        Ok(Some(body))
    }

    fn linearize(&self, f: &mut Function, loops: &Loops, shapes: &Shapes, layout: Layout) -> Result<()> {
        let active = active_lanes(f, layout);
        self.try_run(f, "linearize", |f| linearize::linearize(f, loops, shapes, active))?;
        if self.sub_groups.are_crossed {
            self.run(f, "expand-lanes", |f| lanes::expand(f, self.sub_groups.size))?;
        }
        self.simplify(f)
    }

    /// After a pass that has made new values.
    fn refresh(&self, region: &mut Region, slots: &mut Slots) -> Result<()> {
        self.simplify(&mut region.function)?;
        region.shapes = shape::analyze(&region.function, None, slots);
        Ok(())
    }

    fn lower_accesses(
        &self,
        region: &mut Region,
        slots: &mut Slots,
        layout: Layout,
        goal: Goal,
        aliasing: &mut Aliasing,
    ) -> Result<()> {
        let machine = self.machine;
        let Region { function: f, shapes } = region;
        if self.sub_groups.are_crossed
            && self.run(f, "broadcasts", |f| broadcasts::load_broadcasts(f, shapes, layout, aliasing))?
        {
            self.refresh(region, slots)?;
        }
        let Region { function: f, shapes } = region;
        if self.run(f, "records", |f| records::group_records(f, shapes, layout, machine, aliasing))? {
            self.refresh(region, slots)?;
        }
        let Region { function: f, shapes } = region;
        if layout.fold() > 1 {
            self.run(f, "repeated-rows", |f| forms::index_repeated_rows(f, shapes, layout, machine))?;
        } else {
            self.run(f, "spacing", |f| spacing::find_spacing(f, shapes))?;
            self.run(f, "peel-constants", |f| address::peel_constants(f, shapes))?;
            self.run(f, "one-lane", |f| one_lane::test_ranges(f, shapes, layout))?;
        }
        self.refresh(region, slots)?;
        let Region { function: f, shapes } = region;
        self.run(f, "division", |f| division::share_divisors(f, shapes, layout))?;
        self.run(f, "forms", |f| forms::choose_forms(f, shapes, layout, machine, goal))
    }
}

/// The mask of a region's entry.
fn active_lanes(f: &mut Function, layout: Layout) -> Value {
    let in_row = f.leaf(if layout.is_masked { Leaf::Active } else { Leaf::Const(1) }, Type::Bool);
    if !layout.has_spare_rows {
        return in_row;
    }
    f.prepend(f.entry, |b| {
        let sides = [Leaf::LocalId(1), Leaf::GroupExtent(1)].map(|leaf| b.leaf(leaf, Type::I32));
        let row_exists = b.op(Op::ULt, sides);
        b.op(Op::And, [in_row, row_exists])
    })
}
