//! What releases have made known at each address, and what a work-item knows by acquiring there.
//!
//! Vector clocks would need an entry for each work-item. Here an address keeps how far each releaser had come, and an
//! acquire only keeps a *link* to the address. Links are followed when two accesses are not ordered in any simpler way.
//! Wherever a limit is met, more counts as ordered than is, so a race may be missed but none is made up.

use super::shadow::{Actor, Record};
use gangway_host::sync::{lock, read, write};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, RwLock};

/// The most links of a work-item or of an address, the most that one search follows, and the most releasers in all.
const MAX_LINKS: usize = 32;
const MAX_SEARCH: usize = 256;
const MAX_RELEASERS: usize = 1 << 20;
/// How many of a party's releases at an address are told apart.
const MAX_STEPS: usize = 4;

/// For whom something counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Nobody,
    Group,
    Everybody,
}

/// An atomic read of an address at which something had been released.
#[derive(Clone, Copy)]
pub struct Link {
    pub address: usize,
    /// The count of the dispatch's releases by then.
    pub count: u64,
    pub group: u32,
    pub scope: Level,
    /// `Nobody` while the read is only a relaxed one.
    pub acquired: Level,
}

#[derive(Clone, Default)]
pub struct Links {
    all: Vec<Link>,
    /// Whether there were too many, so that it counts as knowing everything.
    pub is_saturated: bool,
}

impl Links {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && !self.is_saturated
    }

    pub fn add(&mut self, link: Link) {
        let is_full = self.all.len() == MAX_LINKS;
        match self.all.iter_mut().find(|known| known.address == link.address) {
            Some(known) if known.count <= link.count => {
                *known =
                    Link { scope: known.scope.max(link.scope), acquired: known.acquired.max(link.acquired), ..link };
            }
            Some(known) => known.acquired = known.acquired.max(link.acquired),
            None if is_full => self.is_saturated = true,
            None => self.all.push(link),
        }
    }

    pub fn join(&mut self, other: &Links) {
        other.all.iter().for_each(|&link| self.add(link));
        self.is_saturated |= other.is_saturated;
    }

    pub fn has(&self, address: usize) -> bool {
        self.all.iter().any(|link| link.address == address)
    }

    /// For a fence.
    pub fn acquire(&mut self, level: Level) {
        self.all.iter_mut().for_each(|link| link.acquired = link.acquired.max(level.min(link.scope)));
    }
}

/// Whose accesses a release covers, in its work-group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Party {
    Item(u16),
    SubGroup(u16),
    Group,
}

/// Stands for a party's accesses before a time.
#[derive(Clone, Copy)]
pub struct Progress {
    pub party: Party,
    pub time: u32,
}

/// What a work-item had behind it at a release.
#[derive(Clone, Copy)]
pub struct Release {
    /// Who made it, who had met that one at a barrier, and the whole work-group.
    pub item: Progress,
    pub sub_group: Progress,
    pub group: Progress,
    pub level: Level,
    /// See [`mark::LENIENT`](gangway_code_object::probe::mark::LENIENT).
    pub is_lenient: bool,
}

/// One party's releases at one address.
struct Released {
    /// The count of the dispatch's releases at each, and the time that it covers. The first stands for all older ones too.
    steps: Vec<(u64, u32)>,
    level: Level,
}

impl Released {
    fn add(&mut self, count: u64, time: u32) {
        if self.steps.last().is_some_and(|&(_, last)| last >= time) {
            return;
        }
        if self.steps.len() == MAX_STEPS {
            self.steps[0].1 = self.steps.remove(1).1;
        }
        self.steps.push((count, time));
    }
}

#[derive(Default)]
struct Address {
    /// What its releasers knew.
    links: Links,
    is_lenient: bool,
}

#[derive(Default)]
struct Table {
    count: u64,
    addresses: FxHashMap<usize, Address>,
    released: FxHashMap<(usize, u32, Party), Released>,
}

/// Those of one dispatch.
#[derive(Default)]
pub struct Releases {
    is_used: AtomicBool,
    table: Mutex<Table>,
    /// In machine code, the time of each work-group's last fence.
    fences: RwLock<FxHashMap<u32, u32>>,
}

impl Releases {
    pub fn publish(&self, address: usize, group: u32, release: &Release, links: &Links) {
        self.is_used.store(true, Relaxed);
        let table = &mut *lock(&self.table);
        if table.released.len() >= MAX_RELEASERS {
            return;
        }
        table.count += 1;
        let own = table.addresses.entry(address).or_default();
        own.links.join(links);
        own.links.all.retain(|link| link.address != address);
        own.is_lenient |= release.is_lenient;
        let covered = [release.item, release.sub_group, release.group];
        for Progress { party, time } in covered.into_iter().filter(|progress| progress.time != 0) {
            let first = Released { steps: Vec::new(), level: release.level };
            let known = table.released.entry((address, group, party)).or_insert(first);
            known.add(table.count, time);
            known.level = known.level.max(release.level);
        }
    }

    /// Adds a link for an atomic read, if it may have seen a release.
    pub fn observe(&self, links: &mut Links, link: Link) {
        if !self.is_used.load(Relaxed) {
            return;
        }
        let table = lock(&self.table);
        links.is_saturated |= table.released.len() >= MAX_RELEASERS;
        if table.addresses.contains_key(&link.address) {
            links.add(Link { count: table.count, ..link });
        }
    }

    /// Whether links lead to a release that came after an access.
    pub fn cover(&self, links: &Links, access: Record, sub_group_size: usize) -> bool {
        let parties = match access.actor() {
            Actor::Item(item) => {
                [Party::Item(item as u16), Party::SubGroup((item / sub_group_size) as u16), Party::Group]
            }
            Actor::Copier => [Party::Group; 3],
        };
        let table = lock(&self.table);
        let mut seen = FxHashSet::default();
        let mut waiting = vec![links];
        while let Some(links) = waiting.pop() {
            if links.is_saturated || seen.len() > MAX_SEARCH {
                return true;
            }
            for link in links.all.iter().rev() {
                let Some(address) = table.addresses.get(&link.address) else { continue };
                let acquired = if address.is_lenient { link.scope } else { link.acquired };
                let needed = if link.group == access.group() { Level::Group } else { Level::Everybody };
                let covers = |released: &Released| {
                    let is_later = |&(count, time): &(u64, u32)| count <= link.count && access.time() < time;
                    released.steps.iter().any(is_later) && released.level.min(acquired) >= needed
                };
                if parties
                    .iter()
                    .filter_map(|&party| table.released.get(&(link.address, access.group(), party)))
                    .any(covers)
                {
                    return true;
                }
                if acquired != Level::Nobody && seen.insert(link.address) {
                    waiting.push(&address.links);
                }
            }
        }
        false
    }

    pub fn note_fence(&self, group: u32, time: u32) {
        write(&self.fences).insert(group, time);
    }

    pub fn is_fenced(&self, access: Record) -> bool {
        read(&self.fences).get(&access.group()).is_some_and(|&time| access.time() < time)
    }
}
