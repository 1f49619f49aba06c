//! The regions of a buffer that the host has mapped, through the buffer itself or through its parts.

use gangway_host::sync::lock_briefly;
use std::ops::Range;
use std::sync::Mutex;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    /// It starts at the address that the program got. That of an image is empty, since its rows may have gaps.
    pub region: Range<usize>,
    pub is_for_writing: bool,
}

/// Tells apart the memory objects that share some memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Owner(pub usize);

/// The open maps, oldest first.
#[derive(Default)]
pub struct Maps(Mutex<Vec<(Owner, Map)>>);

impl Maps {
    pub fn open(&self, owner: Owner, map: Map) {
        lock_briefly(&self.0).push((owner, map));
    }

    /// Closes the owner's latest map at this address.
    pub fn close(&self, owner: Owner, address: usize) -> Option<Map> {
        let mut maps = lock_briefly(&self.0);
        let index = maps.iter().rposition(|(other, map)| *other == owner && map.region.start == address)?;
        let (_, map) = maps.remove(index);
        Some(map)
    }

    pub fn close_all(&self, owner: Owner) {
        lock_briefly(&self.0).retain(|(other, _)| *other != owner);
    }

    pub fn count(&self, owner: Owner) -> usize {
        lock_briefly(&self.0).iter().filter(|(other, _)| *other == owner).count()
    }

    /// What is mapped of these addresses, by any owner.
    pub fn within(&self, addresses: &Range<usize>) -> Vec<Map> {
        let shared_part = |(_, map): &(Owner, Map)| {
            let start = map.region.start.max(addresses.start);
            let end = map.region.end.min(addresses.end);
            (start < end).then_some(Map { region: start..end, ..*map })
        };
        lock_briefly(&self.0).iter().filter_map(shared_part).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARENT: Owner = Owner(1);
    const PART: Owner = Owner(2);

    fn reading(region: Range<usize>) -> Map {
        Map { region, is_for_writing: false }
    }

    fn writing(region: Range<usize>) -> Map {
        Map { region, is_for_writing: true }
    }

    #[test]
    fn a_range_has_its_part_of_every_owners_maps() {
        let maps = Maps::default();
        maps.open(PARENT, reading(100..200));
        maps.open(PART, writing(200..300));
        maps.open(PART, writing(160..160));
        assert_eq!(maps.within(&(150..250)), [reading(150..200), writing(200..250)]);
        assert_eq!(maps.within(&(300..400)), []);
    }

    #[test]
    fn an_owner_closes_only_its_own_maps() {
        let maps = Maps::default();
        maps.open(PARENT, reading(100..200));
        maps.open(PARENT, reading(100..120));
        maps.open(PART, writing(200..300));
        assert_eq!(maps.close(PART, 100), None);
        assert_eq!(maps.close(PARENT, 100), Some(reading(100..120)));
        maps.close_all(PART);
        assert_eq!(maps.count(PARENT), 1);
        assert_eq!(maps.count(PART), 0);
    }
}
