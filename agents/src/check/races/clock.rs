//! What orders the accesses of the work-group that runs.
//!
//! One thread runs a work-group, so one clock does for all its work-items. It ticks at each barrier and each release,
//! and an access is before one of those if its time is less.

use super::releases::{Level, Link, Links, Party, Progress, Release, Releases};
use super::shadow::{Actor, Record};
use crate::check::bounds::Memory;
use gangway_code_object::probe::mark;

#[derive(Default)]
pub struct Clock {
    pub group: u32,
    pub time: u32,
    sub_group_size: usize,
    item_count: usize,
    /// The times of the last barriers that fenced each memory.
    group_barrier: u32,
    global_barrier: u32,
    /// The time and the scheduler's round of the last barrier.
    any_barrier: u32,
    round: u64,
    /// The round and the time of each sub-group's last barrier.
    sub_groups: Vec<(u64, u32)>,
    /// By flattened ID. It stays empty until a work-item has a fence or an atomic access that matters.
    items: Vec<Knowledge>,
    /// What the next barrier passes on to all work-items.
    shared: Knowledge,
}

#[derive(Clone, Default)]
struct Knowledge {
    links: Links,
    /// Its last release fence of any scope, and the last for everybody. A later atomic write publishes them.
    any_fence: Option<Release>,
    wide_fence: Option<Release>,
    /// In machine code, the times of its last atomic reads of any memory and of global memory.
    any_observation: u32,
    global_observation: u32,
}

fn level(marks: u16) -> Level {
    if marks & mark::NARROW != 0 { Level::Group } else { Level::Everybody }
}

impl Knowledge {
    fn is_empty(&self) -> bool {
        self.links.is_empty() && self.any_fence.is_none() && self.any_observation == 0
    }

    /// From those that it has `met` at a barrier.
    fn learn(&mut self, shared: &Knowledge, met: Progress) {
        self.links.join(&shared.links);
        self.any_fence = adopt(self.any_fence, shared.any_fence, met);
        self.wide_fence = adopt(self.wide_fence, shared.wide_fence, met);
        self.any_observation = self.any_observation.max(shared.any_observation);
        self.global_observation = self.global_observation.max(shared.global_observation);
    }

    fn note_fence(&mut self, release: Release) {
        self.any_fence = Some(release);
        if release.level == Level::Everybody {
            self.wide_fence = Some(release);
        }
    }

    fn note_observation(&mut self, memory: Memory, now: u32) {
        self.any_observation = now;
        if memory == Memory::Global {
            self.global_observation = now;
        }
    }
}

/// After a barrier, another work-item's fence stands for all that have `met` there.
fn adopt(own: Option<Release>, other: Option<Release>, met: Progress) -> Option<Release> {
    let Some(other) = other else { return own };
    let Release { item, sub_group, group, .. } = own.unwrap_or(other);
    Some(match met.party {
        Party::Group => Release { item, sub_group, group: met, ..other },
        Party::Item(_) | Party::SubGroup(_) => Release { item, sub_group: met, group, ..other },
    })
}

impl Clock {
    pub fn start_group(&mut self, group: u32, item_count: usize, sub_group_size: usize) {
        let mut sub_groups = std::mem::take(&mut self.sub_groups);
        sub_groups.clear();
        sub_groups.resize(item_count.div_ceil(sub_group_size), (0, 0));
        let item_count = sub_groups.len() * sub_group_size;
        *self = Clock { group, sub_group_size, item_count, sub_groups, ..Clock::default() };
    }

    /// After 2³² ticks nothing is ordered by time any more, so the detector stops there.
    fn tick(&mut self) -> u32 {
        self.time = self.time.saturating_add(1);
        self.time
    }

    fn item(&mut self, item: usize) -> &mut Knowledge {
        self.items.resize(self.item_count, Knowledge::default());
        &mut self.items[item]
    }

    /// For each work-item that goes on. Tells whether this one is the first.
    pub fn pass_barrier(&mut self, round: u64, marks: u16) -> bool {
        if std::mem::replace(&mut self.round, round) == round {
            return false;
        }
        let now = self.tick();
        self.any_barrier = now;
        if marks & mark::SKIPS_GROUP == 0 {
            self.group_barrier = now;
        }
        if marks & mark::SKIPS_GLOBAL != 0 {
            return true;
        }
        self.global_barrier = now;
        let shared = std::mem::take(&mut self.shared);
        if !shared.is_empty() {
            self.items.iter_mut().for_each(|item| item.learn(&shared, Progress { party: Party::Group, time: now }));
        }
        true
    }

    pub fn pass_sub_group_barrier(&mut self, item: usize, round: u64) {
        let number = item / self.sub_group_size;
        if self.sub_groups[number].0 == round {
            return;
        }
        let now = self.tick();
        self.sub_groups[number] = (round, now);
        if !self.shared.is_empty() {
            let lanes = &mut self.items[number * self.sub_group_size..][..self.sub_group_size];
            let mut known = Knowledge::default();
            let met = Progress { party: Party::SubGroup(number as u16), time: now };
            lanes.iter().for_each(|lane| known.learn(lane, met));
            lanes.iter_mut().for_each(|lane| lane.learn(&known, met));
        }
    }

    fn release(&mut self, item: usize, marks: u16) -> Release {
        let sub_group = item / self.sub_group_size;
        Release {
            item: Progress { party: Party::Item(item as u16), time: self.tick() },
            sub_group: Progress { party: Party::SubGroup(sub_group as u16), time: self.sub_groups[sub_group].1 },
            group: Progress { party: Party::Group, time: self.group_barrier.max(self.global_barrier) },
            level: level(marks),
            is_lenient: marks & mark::LENIENT != 0,
        }
    }

    pub fn fence(&mut self, item: usize, marks: u16) {
        if marks & mark::ACQUIRES != 0 && !self.items.is_empty() {
            self.items[item].links.acquire(level(marks));
            self.shared.links.join(&self.items[item].links);
        }
        if marks & mark::RELEASES != 0 {
            let release = self.release(item, marks);
            self.item(item).note_fence(release);
            self.shared.note_fence(release);
        }
    }

    /// For an atomic read.
    pub fn read(&mut self, releases: &Releases, item: usize, address: usize, marks: u16) {
        let scope = level(marks);
        let acquired = if marks & mark::ACQUIRES != 0 { scope } else { Level::Nobody };
        let mut links = Links::default();
        releases.observe(&mut links, Link { address, count: 0, group: self.group, scope, acquired });
        if !links.is_empty() {
            self.item(item).links.join(&links);
            self.shared.links.join(&links);
        }
    }

    /// For an atomic write, once it has its record.
    pub fn write(&mut self, releases: &Releases, item: usize, address: usize, marks: u16) {
        if self.items.is_empty() && marks & mark::RELEASES == 0 {
            return;
        }
        let own = (marks & mark::RELEASES != 0).then(|| self.release(item, marks));
        let nothing = &Knowledge::default();
        let known = self.items.get(item).unwrap_or(nothing);
        for release in [known.any_fence, known.wide_fence, own].into_iter().flatten() {
            let release = Release { level: release.level.min(level(marks)), ..release };
            releases.publish(address, self.group, &release, &known.links);
        }
    }

    /// These two are for machine code, whose orders and scopes cannot be seen.
    pub fn fence_blindly(&mut self, releases: &Releases) {
        let now = self.tick();
        releases.note_fence(self.group, now);
    }

    pub fn observe_blindly(&mut self, item: usize, memory: Memory) {
        let now = self.tick();
        let wave = item / self.sub_group_size * self.sub_group_size;
        (wave..wave + self.sub_group_size).for_each(|lane| self.item(lane).note_observation(memory, now));
        self.shared.note_observation(memory, now);
    }

    /// Whether an access comes before one of now, by the order of its program or by a barrier.
    #[inline(always)]
    pub fn is_plainly_before(&self, earlier: Record, own: Record, memory: Memory) -> bool {
        let barrier = if memory == Memory::Group { self.group_barrier } else { self.global_barrier };
        earlier.group() == self.group && (earlier.has_actor_of(own) || earlier.time() < barrier)
    }

    /// Whether a barrier has come since an access, whatever it fenced.
    pub fn has_barrier_after(&self, earlier: Record) -> bool {
        earlier.group() == self.group && earlier.time() < self.any_barrier
    }

    /// The time of the last barrier of the sub-group that holds both, if one does.
    pub fn last_meeting(&self, earlier: Record, item: usize) -> Option<u32> {
        let number = item / self.sub_group_size;
        let is_near = matches!(earlier.actor(), Actor::Item(other) if other / self.sub_group_size == number);
        (earlier.group() == self.group && is_near).then(|| self.sub_groups[number].1)
    }

    /// Whether a work-item has acquired a release that came after an access. The atomic access that has passed a fence's
    /// release on counts too, so that the last to draw from a counter may reset it.
    pub fn has_acquired(&self, releases: &Releases, earlier: Record, item: usize, address: usize) -> bool {
        let links = self.items.get(item).map(|known| &known.links).filter(|links| !links.is_empty());
        links.is_some_and(|links| {
            earlier.is_atomic() && links.has(address) || releases.cover(links, earlier, self.sub_group_size)
        })
    }

    /// In machine code, whether a work-item has read something atomically that may have told it of an access.
    pub fn may_have_observed(&self, earlier: Record, item: usize) -> bool {
        let Some(known) = self.items.get(item) else { return false };
        if earlier.group() == self.group {
            earlier.time() < known.any_observation
        } else {
            known.global_observation != 0
        }
    }
}
