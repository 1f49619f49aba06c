//! Numbers for the compute units and the wavefronts of kernels that ask for them.
//!
//! Programs may index storage by the pair, so no two running work-items share one. A running work-group holds a slot:
//! a compute unit and a range of its wavefront IDs. Besides the pool each queue has a thread that runs work-groups, so
//! a unit has several slots.

use crate::limits::WORKGROUP_MAX_SIZE;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const SLOTS_PER_UNIT: u32 = 4;
pub const UNIT_WAVEFRONTS: u32 = SLOTS_PER_UNIT * WORKGROUP_MAX_SIZE as u32;

pub struct WaveSlots {
    pub units: u32,
    taken: Vec<AtomicBool>,
}

#[derive(Clone, Copy)]
pub struct WaveSlot {
    pub unit: u32,
    pub first_wavefront: u32,
    number: usize,
}

impl WaveSlots {
    pub fn new(units: u32) -> WaveSlots {
        WaveSlots { units, taken: (0..units * SLOTS_PER_UNIT).map(|_| AtomicBool::new(false)).collect() }
    }

    /// A slot on a unit that is as empty as any, or `None` while all are taken.
    pub fn acquire(&self) -> Option<WaveSlot> {
        let claim = |taken: &AtomicBool| taken.compare_exchange(false, true, Acquire, Relaxed).is_ok();
        let number = self.taken.iter().position(claim)?;
        let row = number as u32 / self.units;
        let unit = number as u32 % self.units;
        Some(WaveSlot { unit, first_wavefront: row * u32::from(WORKGROUP_MAX_SIZE), number })
    }

    pub fn release(&self, slot: WaveSlot) {
        self.taken[slot.number].store(false, Release);
    }
}
