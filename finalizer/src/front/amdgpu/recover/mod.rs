//! Gets back from a lifted wave what its compiler knew, so that the usual analyses find uniform values and contiguous accesses.
//!
//! 1. `spills` finds the scalar registers that went through lanes, and tells masks from numbers.
//! 2. `masks` finds which conditions are equal or constant, and `demand` drops the writes' choices that no lane can notice.
//! 3. `pairs` makes 64-bit values of pairs of words, and `idioms` finds the arguments and the IDs.
//! 4. `waves` ends it in one of two ways. A kernel whose lanes exchange nothing becomes the code of one work-item, with
//!    branches of its own. Any other stays the code of a whole wave.

mod agreement;
mod barriers;
mod checks;
mod conditions;
mod demand;
mod diagram;
mod division;
mod idioms;
mod masks;
mod order;
mod pairs;
mod polling;
mod roots;
mod sharing;
mod spills;
mod waves;
mod words;

pub use idioms::Dispatches;

use crate::gang::regions::may_wait_apart;
use crate::ir::{Function, Kind, Leaf, Op, WaveOp, verify};
use crate::opt::{canonical, promote, simplify};
use crate::{Options, Result, limits};
use gangway_code_object::amdgpu::WAVE_SIZE;

/// A kernel in the IR that other front ends make too.
pub struct Recovered {
    pub function: Function,
    /// See [`KernelSource::has_whole_waves`](crate::ir::KernelSource::has_whole_waves).
    pub has_whole_waves: bool,
    /// The only size of work-group for which it is right, if it relies on one.
    pub group_size: Option<[u32; 3]>,
}

struct Recovery<'a> {
    dispatches: &'a Dispatches<'a>,
    options: &'a Options,
}

pub fn recover(mut f: Function, dispatches: &Dispatches, options: &Options) -> Result<Recovered> {
    let recovery = Recovery { dispatches, options };
    promote(&mut f)?;
    recovery.run(&mut f, "lift", |_| {})?;
    recovery.run(&mut f, "spills", spills::resolve)?;
    recovery.settle_masks(&mut f)?;
    recovery.run(&mut f, "agreement", agreement::drop_exchanges)?;
    recovery.run(&mut f, "masks", masks::settle)?;
    let single = recovery.as_work_item(&f)?;
    let has_whole_waves = single.is_none();
    let mut function = single.map_or_else(|| recovery.as_wave(f), Ok)?;
    let is_small = dispatches.kernel.metadata.max_group_size <= WAVE_SIZE;
    let has_rows = dispatches.kernel.descriptor.local_id_count > 1;
    let needs_lockstep = has_whole_waves || is_small || sharing::may_share(&function, has_rows)?;
    // What does not see its work-groups by now serves them at any size.
    let group_size = dispatches.group_size.filter(|_| needs_lockstep || function.uses_leaf(Leaf::reveals_group));
    if group_size.is_some() {
        recovery.run(&mut function, "idioms", |f| idioms::replace(f, dispatches))?;
        recovery.run(&mut function, "words", words::expand_rest)?;
    }
    if options.check {
        checks::note_fences(&mut function);
    }
    if needs_lockstep {
        barriers::hoist_uses(&mut function);
        recovery.run(&mut function, "polling", polling::mark_loads)?;
        recovery.run(&mut function, "lockstep", order::keep_lockstep)?;
    }
    if options.check {
        recovery.run(&mut function, "checks", checks::mark_accesses)?;
    }
    Ok(Recovered { function, has_whole_waves, group_size })
}

impl Recovery<'_> {
    /// Runs a pass, cleans up and checks the result.
    fn run(&self, f: &mut Function, name: &str, pass: impl FnOnce(&mut Function)) -> Result<()> {
        limits::check_step(f.insts.len())?;
        pass(f);
        simplify(f);
        self.options.print_if_asked(f, name);
        verify(f, name)
    }

    fn settle_masks(&self, f: &mut Function) -> Result<()> {
        self.run(f, "masks", masks::settle)?;
        self.run(f, "demand", demand::drop_unneeded)
    }

    fn find_values(&self, f: &mut Function) -> Result<()> {
        self.run(f, "pairs", pairs::join)?;
        self.run(f, "carries", words::expand_carries)?;
        self.run(f, "split-loads", words::split_loads)?;
        if f.contains(|kind| *kind == Kind::Op(Op::FDiv)) {
            self.run(f, "divisions", division::recover)?;
        }
        // The first round finds the fields of the packet, and the second what is computed from them.
        let of_any_size = &Dispatches { group_size: None, ..*self.dispatches };
        for _ in 0..2 {
            self.run(f, "idioms", |f| idioms::replace(f, of_any_size))?;
            if f.contains(|kind| *kind == Kind::Op(Op::Sqrt)) {
                self.run(f, "roots", roots::drop_corrections)?;
            }
        }
        self.run(f, "words", words::expand_rest)
    }

    /// `None` if it matters which work-items share its wave.
    fn as_work_item(&self, f: &Function) -> Result<Option<Function>> {
        if f.contains(|kind| *kind == Kind::Wave(WaveOp::Shuffle)) {
            return Ok(None);
        }
        let mut single = f.clone();
        self.run(&mut single, "single-lane", waves::keep_one_lane)?;
        self.settle_masks(&mut single)?;
        self.find_values(&mut single)?;
        canonical::make_reducible(&mut single)?;
        if !waves::is_alone(&single)? {
            return Ok(None);
        }
        self.run(&mut single, "claims", waves::remove_claims)?;
        // A wave comes to a barrier as one, whichever of its lanes are active.
        Ok((!may_wait_apart(&single)?).then_some(single))
    }

    fn as_wave(&self, mut f: Function) -> Result<Function> {
        if self.dispatches.group_size.is_some_and(|[x, y, z]| (x * y * z).is_multiple_of(WAVE_SIZE)) {
            self.run(&mut f, "full-waves", waves::assume_full)?;
            self.settle_masks(&mut f)?;
        }
        self.find_values(&mut f)?;
        self.run(&mut f, "whole-wave", waves::keep_all_lanes)?;
        canonical::make_reducible(&mut f)?;
        Ok(f)
    }
}

/// For the cases of IR in and IR out.
#[cfg(test)]
pub fn named_pass(name: &str) -> Option<fn(&mut Function)> {
    Some(match name {
        "spills" => spills::resolve,
        "masks" => masks::settle,
        "demand" => demand::drop_unneeded,
        "agreement" => agreement::drop_exchanges,
        "single-lane" => waves::keep_one_lane,
        "whole-wave" => waves::keep_all_lanes,
        "pairs" => pairs::join,
        "carries" => words::expand_carries,
        "split-loads" => words::split_loads,
        "polling" => polling::mark_loads,
        "hoist-uses" => barriers::hoist_uses,
        "lockstep" => order::keep_lockstep,
        _ => return None,
    })
}
