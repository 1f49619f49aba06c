//! Runs a chunk of work-groups: places each in the grid, gives it memory, and picks the kernel's body for it.

use crate::grid::volume;
use crate::worker::Worker;
use gangway_code_object::abi::{Body, Group, Launch, MAX_ALIGNMENT, MEMORY_ALIGNMENT, Plan, status};
use gangway_runtime::wait;
use std::sync::atomic::Ordering::Relaxed;

/// A kernel's plan for one launch. Its methods call the kernel's code.
pub struct Groups<'a> {
    launch: &'a Launch,
    plan: &'a Plan,
    general: &'a Body,
    fast: &'a [Body],
    scalar_alternative: Option<&'a Body>,
}

impl<'a> Groups<'a> {
    /// # Safety
    ///
    /// The plan is the one that a kernel's entry made for this launch, and the entry has not returned.
    pub unsafe fn new(launch: &'a Launch, plan: &'a Plan) -> Option<Groups<'a>> {
        // SAFETY: the caller's promise.
        let (general, fast) =
            unsafe { std::slice::from_raw_parts(plan.bodies, plan.body_count as usize) }.split_last()?;
        // SAFETY: the same.
        Some(Groups { launch, plan, general, fast, scalar_alternative: unsafe { plan.scalar_alternative.as_ref() } })
    }

    /// Where the private segments and the gangs' state start in a work-group's memory, and where that ends.
    pub fn memory_layout(&self) -> [u64; 3] {
        let [x, y, z] = self.launch.group_size;
        let mut private = 0;
        let mut state = 0;
        for body in self.fast.iter().chain([self.general]) {
            let gangs =
                if self.plan.waits != 0 { volume([x.div_ceil(body.width), y.div_ceil(body.rows), z]) } else { 1 };
            private = private.max(gangs * volume([body.width, body.rows, self.plan.private_size]));
            state = state.max(gangs * u64::from(body.state_size));
        }
        // A private segment's size is a multiple of its alignment, so the size tells what alignment is enough.
        let private_alignment = match self.plan.private_size {
            0 => MEMORY_ALIGNMENT,
            size => (1 << size.trailing_zeros()).clamp(MEMORY_ALIGNMENT, MAX_ALIGNMENT),
        };
        let private_start = u64::from(self.launch.group_segment_size).next_multiple_of(private_alignment as u64);
        let state_start = (private_start + private).next_multiple_of(MEMORY_ALIGNMENT as u64);
        [private_start, state_start, state_start + state]
    }

    /// `memory` holds the addresses of the group segment, the private segments and the state.
    pub fn run(&self, own: &Worker, memory: [u64; 3], first: u64, count: u64) -> u32 {
        let launch = self.launch;
        let worker = own.as_pointer();
        let answer = own.answer.as_ptr().cast_const();
        let tuner = own.tuner(self.plan);
        let [group_memory, private_memory, state] = memory;
        let id = [0; 3];
        let origin = [0; 3];
        let extent = launch.grid_size;
        let mut group = Group { launch, worker, group_memory, private_memory, state, id, origin, extent, answer };
        // A guard that holds for the whole grid need not be asked again.
        let admitting = self.fast.iter().enumerate().filter(|(_, body)| self.admits(body, &group));
        let guarded = admitting.map(|(number, _)| 1 << number).sum();
        let scalar_alternative = self.scalar_alternative.filter(|body| self.admits(body, &group));
        let mut rest = first;
        for (axis, groups) in launch.group_count.into_iter().enumerate() {
            let id = if rest == 0 { 0 } else { rest % u64::from(groups) };
            self.place(&mut group, axis, id as u32);
            rest = if rest == 0 { 0 } else { rest / u64::from(groups) };
        }
        let mut time = scalar_alternative.map_or(0, |_| wait::now());
        for _ in 0..count {
            // SAFETY: the launch is live, as `new` requires.
            if unsafe { &*launch.cancel }.load(Relaxed) != 0 {
                break;
            }
            let outcome = match scalar_alternative.filter(|_| tuner.get().picks_scalar()) {
                Some(scalar) => self.run_part(scalar, &group, [0, group.extent[0], 0, group.extent[1]]),
                None => self.run_group(&group, guarded),
            };
            if let Err(status) = outcome {
                return status;
            }
            if scalar_alternative.is_some() {
                let mut state = tuner.get();
                let before = std::mem::replace(&mut time, wait::now());
                state.record(time - before);
                tuner.set(state);
            }
            for axis in 0..3 {
                let next = Some(group.id[axis] + 1).filter(|&next| next < launch.group_count[axis]);
                self.place(&mut group, axis, next.unwrap_or(0));
                if next.is_some() {
                    break;
                }
            }
        }
        status::DONE
    }

    fn place(&self, group: &mut Group, axis: usize, id: u32) {
        let size = self.launch.group_size[axis];
        group.id[axis] = id;
        group.origin[axis] = id * size;
        group.extent[axis] = size.min(self.launch.grid_size[axis] - id * size);
    }

    fn admits(&self, body: &Body, group: &Group) -> bool {
        // SAFETY: the guard is the kernel's own, and reads only the launch and the group's place.
        body.guard.is_none_or(|guard| unsafe { guard(self.launch, group) } != 0)
    }

    /// A fast body takes the whole gangs, and the general one the edges. Work-items that wait for each other need
    /// one body for all of them. `guarded` has a bit for each fast body that is known to admit the group.
    fn run_group(&self, group: &Group, guarded: u32) -> Result<(), u32> {
        let [right, bottom, _] = group.extent;
        for (number, body) in self.fast.iter().enumerate() {
            let inner_right = if body.is_masked != 0 { right } else { right & !(body.width - 1) };
            let inner_bottom = if body.is_masked > 1 { bottom } else { bottom & !(body.rows - 1) };
            let fits = match self.plan.waits {
                0 => inner_right != 0 && inner_bottom != 0,
                _ => (inner_right, inner_bottom) == (right, bottom),
            };
            if fits && (guarded & 1 << number != 0 || self.admits(body, group)) {
                self.run_part(body, group, [0, inner_right, 0, inner_bottom])?;
                self.run_part(self.general, group, [inner_right, right, 0, inner_bottom])?;
                return self.run_part(self.general, group, [0, right, inner_bottom, bottom]);
            }
        }
        self.run_part(self.general, group, [0, right, 0, bottom])
    }

    fn run_part(&self, body: &Body, group: &Group, [left, right, top, bottom]: [u32; 4]) -> Result<(), u32> {
        if left == right || top == bottom {
            return Ok(());
        }
        // SAFETY: the body is the kernel's own, the part suits it, and the memory is as large as its plan asks.
        match unsafe { (body.run)(self.launch, group, left, right, top, bottom) } {
            status::DONE => Ok(()),
            failure => Err(failure),
        }
    }
}
