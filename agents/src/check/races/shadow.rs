//! The last accesses to each part of memory. It grows by small pages, as kernels touch them.

use super::Touch;
use crate::check::raw::SiteRef;
use gangway_host::sync::{Padded, lock};
use gangway_host::{capacity, streams};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

pub const PAGE: usize = 512;
/// A page has a cell for each word, until an access takes a part of one.
pub const WORD: usize = 4;
const SHARDS: usize = 64;
/// The most bytes of shadow for one dispatch's global memory. It also gets no more than half of the memory.
const MAX_SHADOW: usize = 4 << 30;

/// The fields of [`Record::who`], above the site's address.
const SITE_BITS: u32 = 48;
const WRITES: u64 = 1 << 63;
const IS_ATOMIC: u64 = 1 << 62;
const COPIER: usize = (1 << 14) - 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Actor {
    /// By its flattened ID in the work-group.
    Item(usize),
    /// The work-group's asynchronous copies.
    Copier,
}

/// Who made an access, and when. The default is no access.
#[derive(Clone, Copy, Default)]
pub struct Record {
    who: u64,
    /// The work-group's number, and the time by its clock. With two fields, a record stays in registers.
    when: u64,
}

impl Record {
    #[inline(always)]
    pub fn new(site: SiteRef, actor: Actor, touch: Touch, group: u32, time: u32) -> Record {
        let item = match actor {
            Actor::Item(item) => item,
            Actor::Copier => COPIER,
        };
        let kind = match touch {
            Touch::Load => 0,
            Touch::Store(_) => WRITES,
            Touch::Atomic { has_written: false } => IS_ATOMIC,
            Touch::Atomic { has_written: true } => IS_ATOMIC | WRITES,
        };
        Record {
            who: site.address() | (item as u64) << SITE_BITS | kind,
            when: u64::from(group) << 32 | u64::from(time),
        }
    }

    pub fn group(self) -> u32 {
        (self.when >> 32) as u32
    }

    pub fn time(self) -> u32 {
        self.when as u32
    }

    pub fn exists(self) -> bool {
        self.who != 0
    }

    /// Only if it exists.
    pub fn site(self) -> SiteRef {
        assert!(self.exists());
        // SAFETY: `new` took it from a site, and a process's addresses have no more bits.
        unsafe { SiteRef::at(self.who & ((1 << SITE_BITS) - 1)) }
    }

    pub fn actor(self) -> Actor {
        let item = (self.who >> SITE_BITS) as usize & COPIER;
        if item == COPIER { Actor::Copier } else { Actor::Item(item) }
    }

    pub fn has_actor_of(self, other: Record) -> bool {
        ((self.who ^ other.who) >> SITE_BITS) as usize & COPIER == 0
    }

    pub fn writes(self) -> bool {
        self.who & WRITES != 0
    }

    pub fn is_atomic(self) -> bool {
        self.who & IS_ATOMIC != 0
    }

    pub fn is_plain_store(self) -> bool {
        self.writes() && !self.is_atomic()
    }

    /// Whether both are loads, atomic loads, or atomic writes.
    pub fn is_like(self, other: Record) -> bool {
        self.exists() && (self.who ^ other.who) & (WRITES | IS_ATOMIC) == 0
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// The last plain store.
    pub store: Record,
    /// Loads and atomic accesses since, which many work-items may make at once. Whoever comes next differs from one of two.
    pub others: [Record; 2],
}

#[derive(Default)]
pub struct Page(Box<[Cell]>);

impl Page {
    pub fn size(&self) -> usize {
        size_of_val(&*self.0)
    }

    pub fn clear(&mut self) {
        self.0.fill(Cell::default());
    }

    /// The cells for some of its bytes, and how many bytes each stands for.
    #[inline(always)]
    pub fn cells(&mut self, bytes: Range<usize>) -> (&mut [Cell], usize) {
        let is_narrow = !(bytes.start | bytes.end).is_multiple_of(WORD);
        if self.0.is_empty() || is_narrow && self.0.len() < PAGE {
            self.grow(if is_narrow { PAGE } else { PAGE / WORD });
        }
        match self.0.len() {
            PAGE => (&mut self.0[bytes], 1),
            _ => (&mut self.0[bytes.start / WORD..bytes.end / WORD], WORD),
        }
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.0 = match self.0.is_empty() {
            true => vec![Cell::default(); count].into(),
            false => self.0.iter().flat_map(|&cell| [cell; WORD]).collect(),
        };
    }
}

pub type SharedPage = Arc<Mutex<Page>>;

/// Of one dispatch.
pub struct GlobalShadow {
    shards: [Padded<Mutex<FxHashMap<usize, SharedPage>>>; SHARDS],
    bytes: AtomicUsize,
    max_bytes: usize,
}

impl Default for GlobalShadow {
    fn default() -> GlobalShadow {
        let shards = std::array::from_fn(|_| Padded::default());
        GlobalShadow { shards, bytes: AtomicUsize::new(0), max_bytes: MAX_SHADOW.min(capacity::memory() / 2) }
    }
}

impl GlobalShadow {
    /// `None` for a new one, once the shadow is full.
    pub fn page(&self, number: usize) -> Option<SharedPage> {
        let mut pages = lock(&self.shards[number % SHARDS].0);
        if self.bytes.load(Relaxed) >= self.max_bytes {
            return pages.get(&number).cloned();
        }
        Some(pages.entry(number).or_default().clone())
    }

    #[cold]
    pub fn count_growth(&self, growth: usize, kernel: &str) {
        let before = self.bytes.fetch_add(growth, Relaxed);
        if before < self.max_bytes && before + growth >= self.max_bytes {
            let warning = format!("gangway: kernel {kernel} touches too much memory to search all of it for races\n");
            streams::print(&warning);
        }
    }
}
