//! What the threads of one checked dispatch share.

use super::shadow::{Page, Pages, Record};
use gangway_host::sync::{Padded, lock};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::CStr;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const SHARDS: usize = 64;
/// So many neighbouring pages are in one shard, so that threads in different places seldom want the same lock.
const SHARD_RUN: usize = 16;
/// The most bytes of shadow for one dispatch's global memory.
const MAX_SHADOW: usize = 2 << 30;

pub struct History {
    pub kernel: String,
    global: [Padded<Mutex<Pages>>; SHARDS],
    shadow_bytes: AtomicUsize,
    /// How many release fences each work-group has passed, if any.
    releases: Mutex<FxHashMap<u32, u32>>,
    places: Mutex<Vec<String>>,
    reported: Mutex<FxHashSet<[u32; 2]>>,
}

impl History {
    pub fn new(kernel: String) -> History {
        History {
            kernel,
            global: std::array::from_fn(|_| Padded::default()),
            shadow_bytes: AtomicUsize::new(0),
            releases: Mutex::default(),
            places: Mutex::default(),
            reported: Mutex::default(),
        }
    }

    /// Does nothing for a new page once the shadow is full.
    pub fn with_global_page(&self, number: usize, visit: impl FnOnce(&mut Page)) {
        let mut pages = lock(&self.global[number / SHARD_RUN % SHARDS].0);
        if self.is_full() && !pages.contains_key(&number) {
            return;
        }
        let mut size = None;
        let page = pages.entry(number).and_modify(|page| size = Some(page.size())).or_insert_with(Page::new);
        visit(page);
        let growth = page.size() - size.unwrap_or(0);
        if growth != 0 && (MAX_SHADOW - growth..MAX_SHADOW).contains(&self.shadow_bytes.fetch_add(growth, Relaxed)) {
            // With standard error closed, nobody wants warnings.
            let _ = writeln!(
                std::io::stderr(),
                "gangway: kernel {} touches too much memory to search all of it for races",
                self.kernel
            );
        }
    }

    fn is_full(&self) -> bool {
        self.shadow_bytes.load(Relaxed) >= MAX_SHADOW
    }

    pub fn set_releases(&self, group: u32, count: u32) {
        lock(&self.releases).insert(group, count);
    }

    /// Whether its work-group has passed a release fence since. An atomic access may itself be the one that a fence
    /// before it has prepared.
    pub fn is_released(&self, access: &Record) -> bool {
        lock(&self.releases).get(&access.group).is_some_and(|&count| count != access.releases || access.is_atomic)
    }

    pub fn number_place(&self, place: &CStr) -> u32 {
        let place = place.to_string_lossy();
        let mut places = lock(&self.places);
        let number = places.iter().position(|known| *known == place).unwrap_or(places.len());
        if number == places.len() {
            places.push(place.into_owned());
        }
        number as u32
    }

    pub fn place(&self, number: u32) -> String {
        lock(&self.places)[number as usize].clone()
    }

    /// Whether this is the dispatch's first race between two places.
    pub fn is_new(&self, places: [u32; 2]) -> bool {
        lock(&self.reported).insert(places)
    }
}
