//! The last accesses to each part of memory. It grows by small pages, as kernels touch them.

use rustc_hash::FxHashMap;
use std::ops::Range;

pub const PAGE: usize = 256;
/// A page has a cell for each word, until an access takes a part of one.
const WORD: usize = 4;

/// In place of a work-item, for a work-group's asynchronous copies.
pub const COPIER: u16 = u16::MAX;

/// Who made an access, and how far it had come by then.
#[derive(Clone, Copy)]
pub struct Record {
    pub group: u32,
    /// The flattened ID in the work-group.
    pub item: u16,
    pub is_atomic: bool,
    pub writes: bool,
    /// The number of its place in the source.
    pub place: u32,
    /// The barriers that its group had passed, of those that fence this memory.
    pub barriers: u32,
    pub sub_group_barriers: u32,
    /// The release fences of its group.
    pub releases: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// The last plain store, and what it wrote.
    pub store: Option<Record>,
    pub value: u32,
    /// Loads and atomic accesses, which many work-items may make at once. Whichever of two comes next, the other is there.
    pub others: [Option<Record>; 2],
}

pub struct Page(Box<[Cell]>);

pub type Pages = FxHashMap<usize, Page>;

impl Page {
    pub fn new() -> Page {
        Page(vec![Cell::default(); PAGE / WORD].into())
    }

    pub fn size(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// The cells for some of its bytes, and how many bytes each stands for.
    pub fn cells(&mut self, bytes: Range<usize>) -> (&mut [Cell], usize) {
        if self.0.len() < PAGE && !(bytes.start | bytes.end).is_multiple_of(WORD) {
            let split = |cell: &Cell| cell.value.to_le_bytes().map(|byte| Cell { value: byte.into(), ..*cell });
            self.0 = self.0.iter().flat_map(split).collect();
        }
        let width = if self.0.len() < PAGE { WORD } else { 1 };
        (&mut self.0[bytes.start / width..bytes.end / width], width)
    }
}

/// The number of each page that some addresses reach, with their offsets in it.
pub fn parts(addresses: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    (addresses.start / PAGE..addresses.end.div_ceil(PAGE)).map(move |page| {
        let start = page * PAGE;
        (page, addresses.start.saturating_sub(start)..(addresses.end - start).min(PAGE))
    })
}
