//! The shape of a dispatch, and the IDs of its work-items.

use std::array::from_fn;
use std::fmt;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub dimensions: usize,
    pub size: [u32; 3],
    pub group: [u32; 3],
    /// Group memory beyond the kernel's own variables.
    pub dynamic_group_bytes: u32,
    /// Private memory beyond what the kernel's symbol asks for.
    pub dynamic_private_bytes: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct WorkItem {
    /// The flattened absolute ID.
    pub id: u32,
    pub absolute: [u32; 3],
    /// The ID within the group.
    pub local: [u32; 3],
    pub group: [u32; 3],
    /// The size of this work-item's group, which is smaller at the grid's edge.
    pub group_size: [u32; 3],
}

impl Grid {
    pub fn new<const N: usize>(size: [u32; N], group: [u32; N]) -> Grid {
        let pad = |sizes: [u32; N]| from_fn(|dimension| sizes.get(dimension).copied().unwrap_or(1));
        Grid { dimensions: N, size: pad(size), group: pad(group), dynamic_group_bytes: 0, dynamic_private_bytes: 0 }
    }

    /// Round and odd groups, whole and partial, in one to three dimensions. No group has more than 256 work-items and
    /// no grid more than 1024.
    pub fn assorted() -> [Grid; 8] {
        [
            Grid::new([512], [256]),
            Grid::new([333], [100]),
            Grid::new([3], [1]),
            Grid::new([32, 32], [16, 16]),
            Grid::new([64, 8], [64, 4]),
            Grid::new([19, 11], [8, 8]),
            Grid::new([2, 70], [1, 64]),
            Grid::new([10, 7, 6], [7, 3, 5]),
        ]
    }

    pub fn with_dynamic_group_bytes(self, dynamic_group_bytes: u32) -> Grid {
        Grid { dynamic_group_bytes, ..self }
    }

    pub fn with_dynamic_private_bytes(self, dynamic_private_bytes: u32) -> Grid {
        Grid { dynamic_private_bytes, ..self }
    }

    pub fn items(self) -> usize {
        self.size.iter().map(|&size| size as usize).product()
    }

    /// In order of flattened absolute ID.
    pub fn work_items(self) -> impl Iterator<Item = WorkItem> {
        let Grid { size, group: full, .. } = self;
        (0..self.items() as u32).map(move |id| {
            let absolute = [id % size[0], id / size[0] % size[1], id / size[0] / size[1]];
            let group: [u32; 3] = from_fn(|axis| absolute[axis] / full[axis]);
            let local = from_fn(|axis| absolute[axis] % full[axis]);
            let group_size = from_fn(|axis| full[axis].min(size[axis] - group[axis] * full[axis]));
            WorkItem { id, absolute, local, group, group_size }
        })
    }

    /// The work-items of each group, in order of [`WorkItem::rank`].
    pub fn groups(self) -> Vec<Vec<WorkItem>> {
        let mut items: Vec<WorkItem> = self.work_items().collect();
        items.sort_by_key(|item| [item.group[2], item.group[1], item.group[0]]);
        items.chunk_by(|left, right| left.group == right.group).map(Vec::from).collect()
    }
}

impl WorkItem {
    /// What `currentworkitemflatid` gives.
    pub fn rank(&self) -> u32 {
        self.local[0] + self.group_size[0] * (self.local[1] + self.group_size[1] * self.local[2])
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |sizes: [u32; 3]| sizes.map(|size| size.to_string())[..self.dimensions].join("x");
        write!(formatter, "{} in groups of {}", show(self.size), show(self.group))
    }
}
