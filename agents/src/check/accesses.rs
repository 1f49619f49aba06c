//! Loads, stores and atomic accesses, from their probes to the memory.

use super::bounds::{Memory, Target};
use super::races::Touch;
use super::raw::{Bytes, SiteRef};
use super::unset::{self, Shadow};
use super::{Caller, Outcome, Watcher};
use gangway_code_object::checks::Check;
use gangway_code_object::probe::{Probe, Space, mark};

/// An atomic access between its two probes.
pub struct Atomic {
    site: SiteRef,
    place: Target,
    memory: Memory,
    bytes: Bytes,
    /// That of the old value.
    shadow: Shadow,
}

/// For an indirect function that is checked, when the kernel that calls it is not.
///
/// # Safety
///
/// If the probe is an access, its address is valid.
pub unsafe fn unwatched(caller: &Caller, first: u64, value: u64) -> u64 {
    caller.worker.answer.set(Shadow::NONE.into());
    // SAFETY: the caller's promise.
    let bytes = || unsafe { Bytes::new(first as usize, caller.site.size) };
    match caller.site.probe {
        Probe::Load => bytes().read(),
        Probe::Store => {
            bytes().write(value);
            0
        }
        _ => first,
    }
}

impl Watcher {
    #[inline(never)]
    pub(super) fn load(&mut self, caller: &Caller, place: Target) -> Outcome<u64> {
        let (memory, bytes) = self.locate(caller, place)?;
        if caller.site.has(mark::UNUSED) {
            return Ok(0);
        }
        let is_constant = caller.site.has(mark::UNWRITTEN) && self.history.has_separate_buffers;
        if caller.site.space != Space::Constant && !is_constant {
            self.look_for_race(caller, place, memory, bytes, Touch::Load);
        }
        let shadow @ Shadow { unset, .. } = self.shadow_of(caller, place, memory, bytes);
        caller.worker.answer.set(shadow.into());
        // The pattern would make a wild address.
        Ok(if memory == Memory::Global { bytes.read() & !unset } else { bytes.read() })
    }

    #[inline(never)]
    pub(super) fn store(
        &mut self,
        caller: &Caller,
        place: Target,
        value: u64,
        Shadow { unset, origin }: Shadow,
    ) -> Outcome {
        let (memory, bytes) = self.locate(caller, place)?;
        let unset = unset & bytes.ones();
        let mut value = value & bytes.ones();
        if memory != Memory::Global {
            self.shadows.set(bytes, Shadow { unset, origin });
        } else if unset == 0 {
            unset::clear_pattern(bytes, &self.history.frontier);
        } else if self.looks_for(Check::Uninitialized) {
            value = self.store_uninitialized(caller, place, bytes, value, Shadow { unset, origin });
        }
        self.look_for_race(caller, place, memory, bytes, Touch::Store(value));
        if memory == Memory::Global && unset == 0 {
            unset::note_global_store(bytes);
        }
        Ok(())
    }

    /// Gives what goes into the memory. A copy stays uninitialized there, and what has been reported does not.
    #[cold]
    fn store_uninitialized(&mut self, caller: &Caller, place: Target, bytes: Bytes, value: u64, shadow: Shadow) -> u64 {
        let Shadow { unset, origin } = shadow;
        if caller.site.has(mark::COPIES) {
            return unset::with_pattern(bytes, value, unset);
        }
        if !caller.site.has(mark::MERGES) || unset == bytes.ones() {
            self.report_use(caller, origin, Some(place));
        }
        value
    }

    /// A store is made here too, since the detector has to see the value that it replaces.
    #[inline(always)]
    fn look_for_race(&mut self, caller: &Caller, place: Target, memory: Memory, bytes: Bytes, touch: Touch) {
        if memory == Memory::Private || caller.site.has(mark::COLLECTS) || !self.looks_for(Check::Races) {
            if let Touch::Store(value) = touch {
                bytes.write(value);
            }
        } else if let Some(race) = self.detector.touch(&self.history, caller, memory, bytes, touch) {
            self.report_race(caller, place, race);
        }
    }

    pub(super) fn begin_atomic(&mut self, caller: &Caller, place: Target) -> Outcome {
        let (memory, bytes) = self.locate(caller, place)?;
        let site = caller.site;
        if memory == Memory::Global {
            self.history.lock_atomic(bytes.address(), caller.cancel);
        }
        let mut shadow =
            if site.has(mark::READS) { self.shadow_of(caller, place, memory, bytes) } else { Shadow::NONE };
        let updates = site.has(mark::WRITES) && !site.has(mark::REPLACES);
        if memory == Memory::Global && updates && shadow.unset != 0 {
            self.report_use(caller, shadow.origin, Some(place));
            bytes.write(bytes.read() & !shadow.unset);
            shadow = Shadow::NONE;
        }
        self.atomic = Some(Atomic { site, place, memory, bytes, shadow });
        Ok(())
    }

    pub(super) fn end_atomic(
        &mut self,
        ending: &Caller,
        old: u64,
        has_written: bool,
        Shadow { unset, origin }: Shadow,
    ) -> u64 {
        let Some(Atomic { site, place, memory, bytes, shadow }) = self.atomic.take() else { return old };
        let caller = &Caller { site, ..*ending };
        let unset = unset & bytes.ones();
        self.look_for_race(caller, place, memory, bytes, Touch::Atomic { has_written });
        if memory == Memory::Global {
            if has_written {
                unset::note_global_store(bytes);
            }
            self.history.unlock_atomic(bytes.address());
            if unset != 0 {
                self.report_use(caller, origin, Some(place));
            }
        } else if has_written {
            let kept = if site.has(mark::REPLACES) { Shadow::NONE } else { shadow };
            self.shadows.set(bytes, kept.or(Shadow { unset, origin }));
        }
        caller.worker.answer.set(shadow.into());
        if memory == Memory::Global { old & !shadow.unset } else { old }
    }
}
