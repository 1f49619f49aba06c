//! Which memory an access is in, and whether it may be there.

use super::history::Pointer;
use super::raw::{Bytes, is_mapped};
use super::{Caller, Fault, Outcome, Watcher};
use crate::report::bytes;
use gangway_code_object::abi::{Launch, reach};
use gangway_code_object::checks::Check;
use gangway_code_object::probe::{Probe, Space, Subject, mark};
use gangway_runtime::guard::{self, Extent};
use std::ops::Range;

/// How many valid ranges a watcher remembers.
const RECENT: usize = 8;
/// The program's own memory is asked about in runs of this many bytes where it can be, and else by the page.
const RUN: usize = 2 << 20;
/// The bytes of `s_load_dwordx16`.
const WIDEST_LOAD: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Global,
    Group,
    Private,
}

/// Where an access goes.
#[derive(Clone, Copy)]
pub struct Target {
    pub address: usize,
    /// That of the site's variable, if it has one.
    pub start: usize,
}

/// The global memory that was last found valid.
#[derive(Default)]
pub struct Validity {
    recent: [Range<usize>; RECENT],
    next: usize,
    /// The count of frees for which the recent ranges hold.
    frees: u64,
}

/// Whether all of an access lies in a range.
#[inline]
fn holds(range: &Range<usize>, address: usize, size: usize) -> bool {
    range.start <= address && address <= range.end && size <= range.end - address
}

impl Caller<'_> {
    pub fn group_segment(&self) -> Range<usize> {
        let start = self.group.group_memory as usize;
        start..start + self.launch.group_segment_size as usize
    }

    pub fn writes(&self) -> bool {
        self.site.probe == Probe::Store || self.site.has(mark::WRITES)
    }

    pub fn reads(&self) -> bool {
        self.site.probe == Probe::Load && !self.site.has(mark::UNUSED) || self.site.has(mark::READS)
    }

    /// Such as `stored 4 bytes`.
    pub fn access(&self) -> String {
        let verb = match self.site.probe {
            Probe::Store => "stored",
            Probe::BeginAtomic => "made an atomic access to",
            _ => "loaded",
        };
        format!("{verb} {}", bytes(self.site.size.into()))
    }
}

impl Pointer {
    /// The flat address from which its own are counted.
    pub fn base(&self, caller: &Caller) -> usize {
        if self.is_local { caller.group.group_memory as usize } else { 0 }
    }
}

impl Watcher {
    #[inline(always)]
    pub(super) fn locate(
        &mut self,
        caller: &Caller,
        place @ Target { address, .. }: Target,
    ) -> Outcome<(Memory, Bytes)> {
        let memory = match self.within_subject(caller, place) {
            Some(memory) => memory,
            None => self.check_all(caller, place)?,
        };
        if address & usize::from(caller.site.alignment - 1) != 0 {
            self.misalign(caller, place)?;
        }
        // SAFETY: they are in a variable, an argument or a segment of this work-item's, or have been found valid.
        Ok((memory, unsafe { Bytes::new(address, caller.site.size) }))
    }

    /// Most accesses stay in their variable or in an argument that allows them, and need no more.
    #[inline(always)]
    fn within_subject(&self, caller: &Caller, Target { address, start }: Target) -> Option<Memory> {
        let site = &*caller.site;
        let memory = match site.space {
            Space::Global | Space::Constant => Memory::Global,
            Space::Group => Memory::Group,
            Space::Private => Memory::Private,
            Space::Flat => return None,
        };
        let is_inside = match site.subject {
            Subject::Variable => {
                memory != Memory::Global && holds(&(start..start + site.extent as usize), address, site.size.into())
            }
            Subject::Argument if memory == Memory::Global => {
                let pointer = self.history.pointer_at(site.extent)?;
                holds(pointer.reach.as_ref()?, address, site.size.into()) && forbids(pointer, caller, address).is_none()
            }
            Subject::Argument | Subject::Unknown => false,
        };
        is_inside.then_some(memory)
    }

    #[inline(never)]
    fn check_all(&mut self, caller: &Caller, place @ Target { address, start }: Target) -> Outcome<Memory> {
        let site = caller.site;
        let size = usize::from(site.size);
        let memory = self.find_memory(caller, place)?;
        match site.subject {
            Subject::Variable if !holds(&(start..start + site.extent as usize), address, size) => {
                self.leave_subject(caller, place, site.extent as usize)?;
            }
            Subject::Variable => {}
            Subject::Argument => self.check_argument(caller, place)?,
            Subject::Unknown if memory == Memory::Global => self.check_any_argument(caller, place),
            Subject::Unknown => {}
        }
        Ok(memory)
    }

    #[inline(always)]
    fn find_memory(&mut self, caller: &Caller, place @ Target { address, .. }: Target) -> Outcome<Memory> {
        let size = usize::from(caller.site.size);
        let is_in_group = || holds(&caller.group_segment(), address, size);
        let is_private = || self.private.get(caller.item).is_some_and(|own| holds(own, address, size));
        match caller.site.space {
            Space::Group | Space::Flat if is_in_group() => Ok(Memory::Group),
            Space::Private | Space::Flat if is_private() => Ok(Memory::Private),
            Space::Global | Space::Constant | Space::Flat if !self.memory.contains(&address) => {
                if !self.validity.is_recent(address, size) {
                    self.validate(caller, place)?;
                }
                Ok(Memory::Global)
            }
            Space::Group | Space::Private | Space::Global | Space::Constant | Space::Flat => {
                Err(self.leave_segment(caller, place))
            }
        }
    }

    #[cold]
    fn validate(&mut self, caller: &Caller, place @ Target { address, .. }: Target) -> Outcome {
        let size = caller.site.size.into();
        if loads_arguments(caller, address) {
            return Ok(());
        }
        // Far from its argument, an access may be in the margin of a buffer that has nothing to do with it.
        if let Some(reach) = self.reach_of_argument(caller).filter(|reach| !is_near(reach, address)) {
            self.leave_subject(caller, place, reach.len())?;
        }
        let valid = valid_range(address, size);
        let valid = valid.map_err(|why| self.fault(caller, place, None, format!("at {address:#x}, {why}")))?;
        self.validity.remember(valid);
        Ok(())
    }

    fn reach_of_argument(&self, caller: &Caller) -> Option<Range<usize>> {
        let pointer =
            self.history.pointer_at(caller.site.extent).filter(|_| caller.site.subject == Subject::Argument)?;
        pointer.reach.clone().filter(|_| !pointer.is_local)
    }

    #[cold]
    fn leave_segment(&self, caller: &Caller, place @ Target { address, .. }: Target) -> Box<Fault> {
        let offset_from = |start: usize| address.wrapping_sub(start) as i32;
        let why = match caller.site.space {
            Space::Group => {
                let segment = caller.group_segment();
                let size = bytes(segment.len() as u64);
                format!("at offset {}, outside the group segment of {size}", offset_from(segment.start))
            }
            Space::Private => {
                let start = self.private.get(caller.item).map_or(0, |own| own.start);
                format!("at offset {}, outside the private segment", offset_from(start))
            }
            Space::Global | Space::Constant | Space::Flat => {
                "through a flat address, outside its group and private segments".into()
            }
        };
        self.fault(caller, place, None, why)
    }

    #[cold]
    fn leave_subject(&self, caller: &Caller, place: Target, size: usize) -> Outcome {
        if !self.looks_for(Check::Bounds) {
            return Ok(());
        }
        let what = if caller.site.subject == Subject::Variable { "variable" } else { "argument" };
        let why = format!("outside its {what} of {}", bytes(size as u64));
        Err(self.fault(caller, place, Some(Check::Bounds), why))
    }

    #[cold]
    fn misalign(&mut self, caller: &Caller, place: Target) -> Outcome {
        if caller.site.probe == Probe::BeginAtomic {
            return Err(self.fault(caller, place, None, format!("at {:#x}, which is misaligned", place.address)));
        }
        let what = format!("{} at an address that is no multiple of {}", caller.access(), caller.site.alignment);
        self.report_access(caller, place, Check::Alignment, "a misaligned access", what);
        Ok(())
    }

    #[inline(always)]
    fn check_argument(&mut self, caller: &Caller, place @ Target { address, .. }: Target) -> Outcome {
        let Some(pointer) = self.history.pointer_at(caller.site.extent) else { return Ok(()) };
        let Some(reach) = &pointer.reach else { return Ok(()) };
        if !holds(reach, address.wrapping_sub(pointer.base(caller)), caller.site.size.into()) {
            return self.leave_subject(caller, place, reach.len());
        }
        if let Some(title) = forbids(pointer, caller, address) {
            self.report_access(caller, place, Check::Permissions, title, caller.access());
        }
        Ok(())
    }

    /// An access of unknown origin is allowed if any argument that reaches it allows it.
    #[inline(always)]
    fn check_any_argument(&mut self, caller: &Caller, place @ Target { address, .. }: Target) {
        let mut refusal = None;
        for pointer in &self.history.pointers {
            if pointer.reach.as_ref().is_some_and(|reach| reach.contains(&address)) {
                let Some(title) = forbids(pointer, caller, address) else { return };
                refusal = Some(title);
            }
        }
        if let Some(title) = refusal {
            self.report_access(caller, place, Check::Permissions, title, caller.access());
        }
    }
}

/// The title of the fault, if the access is one.
#[inline(always)]
fn forbids(pointer: &Pointer, caller: &Caller, address: usize) -> Option<&'static str> {
    let is_kept_out = |(range, kind): &(Range<usize>, u32)| {
        range.contains(&address) && (caller.writes() || caller.reads() && *kind == reach::MAPPED_FOR_WRITING)
    };
    match pointer.permission {
        reach::READ_ONLY if caller.writes() => Some("a write to a read-only buffer"),
        reach::WRITE_ONLY if caller.reads() => Some("a read of a write-only buffer"),
        _ if pointer.mapped.is_empty() => None,
        _ => pointer.mapped.iter().any(is_kept_out).then_some("a use of a mapped buffer"),
    }
}

impl Validity {
    #[inline(always)]
    fn is_recent(&self, address: usize, size: usize) -> bool {
        self.frees == guard::frees() && self.recent.iter().any(|range| holds(range, address, size))
    }

    fn remember(&mut self, valid: Range<usize>) {
        let frees = guard::frees();
        if self.frees != frees {
            *self = Validity { frees, ..Validity::default() };
        }
        self.recent[self.next] = valid;
        self.next = (self.next + 1) % RECENT;
    }
}

/// False if an address is in or around another allocation than the one that holds a range.
fn is_near(range: &Range<usize>, address: usize) -> bool {
    range.contains(&address) || guard::find(address).ok().is_none_or(|found| found.bytes.contains(&range.start))
}

/// AMD's compilers load several arguments at once, and such a load may end past the last of them.
fn loads_arguments(caller: &Caller, address: usize) -> bool {
    let launch: &Launch = caller.launch;
    let readable = (launch.kernarg_segment_size as usize).next_multiple_of(WIDEST_LOAD) + WIDEST_LOAD;
    let arguments = launch.kernarg.addr()..launch.kernarg.addr() + readable;
    let has_arguments = launch.kernarg_segment_size != 0 && !launch.kernarg.is_null();
    let is_amds = launch.packet != 0;
    is_amds && !caller.writes() && has_arguments && holds(&arguments, address, caller.site.size.into())
}

/// Memory around an access that is all valid, or what is wrong with the access.
pub fn valid_range(start: usize, size: usize) -> Result<Range<usize>, String> {
    let end = start.saturating_add(size);
    match guard::find(start) {
        Ok(Extent { bytes: buffer, is_freed }) => {
            let offset = start.wrapping_sub(buffer.start) as isize;
            let length = || bytes(buffer.len() as u64);
            match is_freed {
                true => Err(format!("offset {offset} in a freed buffer of {}", length())),
                false if offset < 0 => Err(format!("offset {offset}, before the start of a buffer of {}", length())),
                false if end > buffer.end => Err(format!("offset {offset}, past the end of a buffer of {}", length())),
                false => Ok(buffer),
            }
        }
        Err(gap) => {
            let around = |unit: usize| Some(start - start % unit..end.checked_next_multiple_of(unit)?);
            let mapped = [RUN, rustix::param::page_size()].into_iter().filter_map(around).find(is_mapped);
            mapped.map(|range| range.start.max(gap.start)..range.end.min(gap.end)).ok_or("which is not mapped".into())
        }
    }
}
