//! How a checked run knows that nobody has written global memory.
//!
//! The host writes it without telling us. So a new allocation is filled with a pattern, and a word that still holds
//! that is uninitialized. Copies keep this, whoever makes them.

use crate::guard;
use crate::memory::PAGE;
use gangway_host::file_size;
use gangway_host::sync::lock_briefly;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::mm::{MapFlags, ProtFlags, mmap};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Mutex;

/// A NaN as a float, and no small or round number. Its bytes all differ, so no `memset` makes it.
pub const PATTERN: u32 = 0x7fd3_9ba7;
const WORD: usize = size_of::<u32>();

/// An allocation of this size gets the pattern from a file, so that it takes memory only where it is touched.
pub(crate) const LEAST_MAPPED: usize = 4 << 20;
/// How often that file is mapped at most, and its least size.
const MAX_MAPPINGS: usize = 256;
const LEAST_FILE: usize = 1 << 20;

/// Random data has the pattern by chance in one of 2³² words. So in a buffer larger than this, a word needs another with
/// the pattern within `NEAR` bytes, unless it is at an end.
const SMALL_BUFFER: usize = 256 << 10;
const NEAR: usize = 4 << 10;

/// The words that hold the pattern although a kernel has written to them.
static WRITTEN: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// # Safety
///
/// The memory is aligned, and the caller's alone. From [`LEAST_MAPPED`] bytes on it is an anonymous mapping.
pub(crate) unsafe fn fill(start: *mut u8, size: usize) {
    let end = start.addr() + size / WORD * WORD;
    let pages = start.addr().next_multiple_of(PAGE)..end / PAGE * PAGE;
    // SAFETY: the pages are part of the caller's mapping.
    let is_mapped = size >= LEAST_MAPPED && unsafe { map_pattern(start.with_addr(pages.start), pages.len()) }.is_ok();
    let rest = if is_mapped { [start.addr()..pages.start, pages.end..end] } else { [start.addr()..end, end..end] };
    for bytes in rest {
        // SAFETY: these are whole words of the caller's memory.
        unsafe { std::slice::from_raw_parts_mut(start.with_addr(bytes.start).cast(), bytes.len() / WORD) }
            .fill(PATTERN);
    }
}

/// # Safety
///
/// These are whole pages of a mapping that is the caller's alone.
unsafe fn map_pattern(start: *mut u8, size: usize) -> io::Result<()> {
    let length = (size / MAX_MAPPINGS).next_multiple_of(LEAST_FILE);
    let mut file = File::from(memfd_create("gangway-uninitialized", MemfdFlags::CLOEXEC)?);
    let piece = PATTERN.to_ne_bytes().repeat(LEAST_FILE / WORD);
    file_size::without_signal(|| (0..length / LEAST_FILE).try_for_each(|_| file.write_all(&piece)))?;
    let protection = ProtFlags::READ | ProtFlags::WRITE;
    let flags = MapFlags::PRIVATE | MapFlags::FIXED | MapFlags::NORESERVE;
    for offset in (0..size).step_by(length) {
        // SAFETY: this replaces some of the caller's pages with as many others.
        unsafe { mmap(start.add(offset).cast(), length.min(size - offset), protection, flags, &file, 0) }?;
    }
    Ok(())
}

/// For a word that holds the pattern. A load that `is_of_start` takes only its first bytes, which may be the end of what
/// the host has written, and equal the pattern's by chance.
///
/// # Safety
///
/// The address is that of an aligned word, which nobody frees during the call.
pub unsafe fn is_uninitialized(word: usize, is_of_start: bool) -> bool {
    let Some(buffer) = guard::find(word).ok().map(|extent| extent.bytes) else { return false };
    // SAFETY: only words of the same buffer are read.
    let has_pattern = |at: usize| unsafe { std::ptr::with_exposed_provenance::<u32>(at).read_volatile() } == PATTERN;
    let is_inside = |at: usize| buffer.start <= at && at + WORD <= buffer.end;
    if is_of_start && is_inside(word - WORD) && !has_pattern(word - WORD) {
        return false;
    }
    let distances = (WORD..=NEAR).step_by(WORD);
    let mut near = distances.flat_map(|distance| [word + distance, word - distance]).filter(|&at| is_inside(at));
    let is_at_an_end = !is_inside(word - WORD) || !is_inside(word + WORD);
    let is_no_chance = buffer.len() <= SMALL_BUFFER || is_at_an_end || near.any(has_pattern);
    is_no_chance && !lock_briefly(&WRITTEN).contains(&word)
}

/// For a word that holds the pattern after a kernel has stored an initialized value in it.
pub fn note_written(word: usize) {
    if guard::find(word).is_ok() {
        lock_briefly(&WRITTEN).insert(word);
    }
}

pub(crate) fn forget(freed: Range<usize>) {
    lock_briefly(&WRITTEN).extract_if(freed, |_| true).for_each(drop);
}
