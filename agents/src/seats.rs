//! Numbers for the compute units and the wavefronts of kernels that ask for them.
//!
//! Programs may index storage by the pair, so no two running work-items share one. Besides the pool each queue has a
//! thread that runs work-groups, so a unit has seats for several.

use crate::cpu::WORKGROUP_MAX_SIZE;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const SEATS_PER_UNIT: u32 = 4;
pub const UNIT_WAVEFRONTS: u32 = SEATS_PER_UNIT * WORKGROUP_MAX_SIZE as u32;

pub struct Seats {
    pub units: u32,
    taken: Vec<AtomicBool>,
}

#[derive(Clone, Copy)]
pub struct Seat {
    pub unit: u32,
    pub first_wavefront: u32,
    number: usize,
}

impl Seats {
    pub fn new(units: u32) -> Seats {
        Seats { units, taken: (0..units * SEATS_PER_UNIT).map(|_| AtomicBool::new(false)).collect() }
    }

    /// A seat on a unit that is as empty as any, or `None` while all are taken.
    pub fn take(&self) -> Option<Seat> {
        let number =
            self.taken.iter().position(|taken| taken.compare_exchange(false, true, Acquire, Relaxed).is_ok())?;
        let row = number as u32 / self.units;
        let unit = number as u32 % self.units;
        Some(Seat { unit, first_wavefront: row * u32::from(WORKGROUP_MAX_SIZE), number })
    }

    pub fn leave(&self, seat: Seat) {
        self.taken[seat.number].store(false, Release);
    }
}
