//! What one finalization may take: instructions, memory and time.

use crate::{Error, Result};
use gangway_host::memory::has_room;
use std::cell::Cell;
use std::time::{Duration, Instant};

/// The most instructions that a kernel or function may have with its callees inlined.
pub const MAX_INSTRUCTIONS: usize = 2_000_000;
/// The most branches that lead out of what a block dominates, for all blocks, and values that branches carry.
const MAX_CROSSINGS: usize = 20_000_000;
/// The most bytes of C for a program.
const MAX_SOURCE: usize = 1 << 28;
/// The most bytes of all its initializers.
const MAX_DATA: usize = 1 << 30;
/// About the most memory that one step takes for each instruction, and for each byte of a module or of C.
const INSTRUCTION_BYTES: usize = 400;
const TEXT_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub struct Deadline {
    start: Instant,
    limit: Duration,
}

thread_local! {
    static DEADLINE: Cell<Option<Deadline>> = const { Cell::new(None) };
    /// The size of a function for which there has been room since the last pass.
    static ROOM: Cell<usize> = const { Cell::new(0) };
    static DATA: Cell<usize> = const { Cell::new(0) };
}

impl Deadline {
    /// That of the work in hand.
    pub fn current() -> Option<Deadline> {
        DEADLINE.get()
    }

    pub fn check(self) -> Result<(), String> {
        if gangway_host::cancel::is_asked() {
            return Err("it is no longer wanted".into());
        }
        match self.start.elapsed() > self.limit {
            true => Err(format!("it is past the limit of {} s (GANGWAY_COMPILE_TIMEOUT)", self.limit.as_secs())),
            false => Ok(()),
        }
    }
}

/// Sets the deadline for some work.
pub fn within<T>(limit: Duration, work: impl FnOnce() -> T) -> T {
    DEADLINE.set(Some(Deadline { start: Instant::now(), limit }));
    ROOM.set(0);
    DATA.set(0);
    let outcome = work();
    DEADLINE.set(None);
    outcome
}

/// For a function that is growing.
pub fn check_growth(instructions: usize) -> Result<()> {
    if instructions > MAX_INSTRUCTIONS {
        return Err(Error::Failed(format!(
            "with its functions it is past the limit of {MAX_INSTRUCTIONS} instructions"
        )));
    }
    if instructions < ROOM.get() { check_room(0) } else { check_step(instructions) }
}

/// Before a step that works on a whole function.
pub fn check_step(instructions: usize) -> Result<()> {
    ROOM.set(instructions + instructions / 2);
    Deadline::current().map_or(Ok(()), Deadline::check).map_err(Error::Failed)?;
    check_room(instructions * INSTRUCTION_BYTES)
}

pub fn add_crossings(count: &mut usize, more: usize) -> Result<()> {
    *count += more;
    if *count > MAX_CROSSINGS {
        return Err(Error::Failed(format!("its branches nest or cross past the limit of {MAX_CROSSINGS} crossings")));
    }
    if (*count - more) >> 18 == *count >> 18 { Ok(()) } else { check_room(*count * TEXT_BYTES) }
}

/// Before a step that reads or copies modules.
pub fn check_modules(bytes: usize) -> Result<()> {
    check_room(bytes * TEXT_BYTES)
}

/// Before an initializer grows by this many bytes.
pub fn count_data(bytes: usize) -> Result<()> {
    let before = DATA.replace(DATA.get().saturating_add(bytes));
    if DATA.get() > MAX_DATA {
        return Err(Error::Failed(format!("the initializers are past the limit of {} MiB", MAX_DATA >> 20)));
    }
    if before >> 20 == DATA.get() >> 20 { Ok(()) } else { check_step(0).and_then(|()| check_room(2 * DATA.get())) }
}

pub fn check_source(bytes: usize) -> Result<()> {
    if bytes > MAX_SOURCE {
        return Err(Error::Failed(format!("the program's C is past the limit of {} MiB", MAX_SOURCE >> 20)));
    }
    check_room(bytes * TEXT_BYTES)
}

fn check_room(bytes: usize) -> Result<()> {
    if has_room(bytes) { Ok(()) } else { Err(Error::Exhausted("there is not enough memory".into())) }
}
