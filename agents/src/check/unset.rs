//! Which bits of memory are uninitialized. Group and private memory have a shadow, and global memory has the
//! runtime's [pattern](gangway_runtime::poison).

use super::bounds::{Memory, Target};
use super::raw::{Bytes, SiteRef};
use super::{Caller, Outcome, Watcher};
use crate::grid::volume;
use crate::stacks::map_sparsely;
use gangway_code_object::abi::Group;
use gangway_code_object::checks::Check;
use gangway_code_object::collective::{Collection, Combination, Span};
use gangway_host::sync::lock;
use gangway_runtime::poison::{self, PATTERN};
use memmap2::MmapMut;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::Mutex;

/// A value's uninitialized bits, and their origin.
#[derive(Clone, Copy)]
pub struct Shadow {
    pub unset: u64,
    pub origin: u64,
}

impl Shadow {
    pub const NONE: Shadow = Shadow { unset: 0, origin: 0 };

    pub fn or(self, other: Shadow) -> Shadow {
        Shadow { unset: self.unset | other.unset, origin: self.origin.max(other.origin) }
    }
}

impl From<Shadow> for [u64; 2] {
    fn from(shadow: Shadow) -> [u64; 2] {
        [shadow.unset, shadow.origin]
    }
}

const WORD: usize = 4;
const ORIGIN: usize = size_of::<u64>();

/// Those of a worker's memory.
#[derive(Default)]
pub struct Shadows {
    /// A byte for each of its bytes, and then an origin for each word. That is 0 until something is stored there.
    table: Option<MmapMut>,
    start: usize,
    size: usize,
    /// For each site that has loaded from memory which was never written, the last time that it did.
    pub sources: FxHashMap<SiteRef, Source>,
}

#[derive(Clone, Copy)]
pub struct Source {
    pub item: usize,
    pub place: Target,
}

impl Shadows {
    fn origins(&self, bytes: &Range<usize>) -> Range<usize> {
        let [first, end] = [(bytes.start - self.start) / WORD, (bytes.end - self.start).div_ceil(WORD)];
        self.size + first * ORIGIN..self.size + end * ORIGIN
    }

    #[inline(always)]
    fn get(&self, bytes: Bytes) -> Shadow {
        let Some(table) = &self.table else { return Shadow::NONE };
        let unset = table[bytes.address() - self.start..].first_chunk().map_or(0, |all| u64::from_le_bytes(*all));
        let unset = unset & bytes.ones();
        if unset == 0 {
            return Shadow::NONE;
        }
        let first = bytes.address() + unset.trailing_zeros() as usize / 8;
        let origin =
            table[self.origins(&(first..first + 1))].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        Shadow { unset, origin }
    }

    #[inline(always)]
    pub fn set(&mut self, bytes: Bytes, Shadow { unset, origin }: Shadow) {
        let origins = self.origins(&bytes.range());
        let Some(table) = &mut self.table else { return };
        if let Some(all) = table[bytes.address() - self.start..].first_chunk_mut() {
            *all = (u64::from_le_bytes(*all) & !bytes.ones() | unset).to_le_bytes();
        }
        if unset != 0 {
            table[origins].as_chunks_mut().0.fill(origin.to_le_bytes());
        }
    }

    /// The memory gets zeros, so that a kernel which goes on with them does the same in each run.
    fn forget(&mut self, bytes: Range<usize>) {
        let origins = self.origins(&bytes);
        let Some(table) = &mut self.table else { return };
        table[bytes.start - self.start..bytes.end - self.start].fill(u8::MAX);
        table[origins].fill(0);
        // SAFETY: the table has a byte for each of them, so they are in the worker's memory, which only this thread uses.
        unsafe { std::ptr::with_exposed_provenance_mut::<u8>(bytes.start).write_bytes(0, bytes.len()) };
    }
}

impl Watcher {
    pub(super) fn start_group_memory(&mut self, caller: &Caller) -> Outcome {
        if !self.looks_for(Check::Uninitialized) {
            return Ok(());
        }
        let shadows = &mut self.shadows;
        if shadows.size < self.memory.len() {
            let table = map_sparsely(self.memory.len() + self.memory.len() / WORD * ORIGIN);
            shadows.table = Some(table.map_err(|error| format!("found no memory for its checks: {error}"))?);
            shadows.size = self.memory.len();
        }
        shadows.start = self.memory.start;
        shadows.sources.clear();
        shadows.forget(caller.group_segment());
        Ok(())
    }

    /// For a work-group's collective function. The offsets are those of its values and of its total.
    pub fn collect(&mut self, group: &Group, collection: Collection, offsets: [u64; 2]) {
        let [values, total] = offsets.map(|offset| (group.group_memory + offset) as usize);
        // SAFETY: they are in the group segment, and only name shadows.
        let bytes = |address, size| unsafe { Bytes::new(address, size) };
        let Collection::Combine(Combination { span, is_wide, .. }) = collection else {
            return self.shadows.set(bytes(total, 8), self.shadows.get(bytes(values, 8)));
        };
        let size = if is_wide { 8 } else { 4 };
        let mut so_far = Shadow::NONE;
        for own in (0..volume(group.extent) as usize).map(|item| bytes(values + item * usize::from(size), size)) {
            let before = so_far;
            so_far = so_far.or(self.shadows.get(own));
            self.shadows.set(own, if span == Span::BeforeOwn { before } else { so_far });
        }
        self.shadows.set(bytes(total, size), so_far);
    }

    pub(super) fn forget(&mut self, caller: &Caller, start: usize, size: usize) {
        let Some(own) = self.private.get_mut(caller.item) else { return };
        let end = start.saturating_add(size).min(self.memory.end);
        if (own.start..end).contains(&start) {
            own.end = own.end.max(end);
            self.shadows.forget(start..end);
        }
    }

    #[inline(always)]
    pub(super) fn shadow_of(&mut self, caller: &Caller, place: Target, memory: Memory, bytes: Bytes) -> Shadow {
        let Shadow { unset, origin } = match memory {
            Memory::Global if meets_pattern(bytes) => {
                Shadow { unset: global_bits(bytes, &self.history.frontier), origin: 0 }
            }
            Memory::Global => Shadow::NONE,
            Memory::Group | Memory::Private => self.shadows.get(bytes),
        };
        if unset == 0 || origin != 0 {
            return Shadow { unset, origin };
        }
        if !self.looks_for(Check::Uninitialized) {
            return Shadow::NONE;
        }
        self.shadows.sources.insert(caller.site, Source { item: caller.item, place });
        Shadow { unset, origin: caller.site.address() }
    }
}

#[inline(always)]
fn has_pattern(word: Bytes) -> bool {
    word.read() == u64::from(PATTERN)
}

/// The middle word of eight misaligned bytes does not count.
#[inline(always)]
fn meets_pattern(bytes: Bytes) -> bool {
    let [first, last] = bytes.outer_words();
    has_pattern(first) || has_pattern(last)
}

fn is_uninitialized(word: Bytes, is_of_start: bool) -> bool {
    // SAFETY: the word belongs to an access that has been found valid.
    has_pattern(word) && unsafe { poison::is_uninitialized(word.address(), is_of_start) }
}

/// The words right behind those that were uninitialized until this dispatch stored to a part of them. No data of the host's
/// ends in one. That holds no longer than the dispatch, since the host may write after it.
#[derive(Default)]
pub struct Frontier(Mutex<FxHashSet<usize>>);

impl Frontier {
    const MAX_WORDS: usize = 1 << 16;

    fn move_past(&self, word: Bytes) {
        let mut words = lock(&self.0);
        words.remove(&word.address());
        if words.len() < Frontier::MAX_WORDS {
            words.insert(word.range().end);
        }
    }

    fn contains(&self, word: Bytes) -> bool {
        lock(&self.0).contains(&word.address())
    }
}

/// Before a store to a part of a word, whose value may be the pattern's own.
#[inline(always)]
pub fn clear_pattern(bytes: Bytes, frontier: &Frontier) {
    if !(bytes.range().start | bytes.range().end).is_multiple_of(WORD) && meets_pattern(bytes) {
        for word in bytes.words().filter(|&word| is_uninitialized(word, false)) {
            // In this order, a thread that sees the cleared word also sees the frontier behind it.
            frontier.move_past(word);
            word.replace_word(PATTERN, 0);
        }
    }
}

#[cold]
fn global_bits(bytes: Bytes, frontier: &Frontier) -> u64 {
    let is_unset = |&word: &Bytes| {
        let is_of_start = bytes.range().end <= word.address() + 2;
        is_uninitialized(word, is_of_start) || is_of_start && frontier.contains(word) && is_uninitialized(word, false)
    };
    let unset = bytes.words().filter(is_unset);
    let first = bytes.address() / WORD;
    let bits: u128 = unset.map(|word| u128::from(u32::MAX) << (32 * (word.address() / WORD - first))).sum();
    (bits >> (8 * (bytes.address() % WORD))) as u64 & bytes.ones()
}

/// After a store of something that is initialized.
#[inline(always)]
pub fn note_global_store(bytes: Bytes) {
    if meets_pattern(bytes) {
        bytes.words().filter(|&word| has_pattern(word)).for_each(|word| poison::note_written(word.address()));
    }
}

/// A value with the pattern in those of its bytes that are wholly uninitialized.
pub fn with_pattern(bytes: Bytes, value: u64, unset: u64) -> u64 {
    let pattern = (u64::from(PATTERN) << 32 | u64::from(PATTERN)).rotate_right(8 * (bytes.address() % WORD) as u32);
    let replaced = u64::from_le_bytes(unset.to_le_bytes().map(|byte| if byte == u8::MAX { byte } else { 0 }));
    value & !replaced | pattern & replaced
}
