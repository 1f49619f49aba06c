//! Cuts a grid that is too long for one launch into slices, each with sizes of 32 bits.

use crate::dispatch;
use crate::grid::Grid;
use gangway_code_object::Kernel;
use gangway_code_object::abi::Slice;
use gangway_runtime::{Error, LongDispatch, Result};
use std::cmp::Ordering;

/// The most work-items of a slice in the long dimension. Its IDs stay small enough for the guards of fast bodies.
const MAX_LENGTH: u32 = 1 << 24;

/// The slices of a grid, in the order of their work-groups' flattened IDs.
pub struct Slices {
    size: [u64; 3],
    /// The size of a slice that is not at the grid's edge, which is made of whole work-groups.
    step: [u32; 3],
    dimensions: u32,
    group_size: [u32; 3],
    /// The next one's first work-item.
    next: Option<[u64; 3]>,
}

impl Slices {
    /// Checks the packet. `None` if its grid is empty.
    pub fn check(long: &LongDispatch, kernel: &Kernel) -> Result<Option<Slices>> {
        let refuse = |why: &str| {
            Err(Error::INCOMPATIBLE_ARGUMENTS.because(format_args!("a long dispatch of {} {why}", kernel.symbol)))
        };
        if !kernel.has_global_offset {
            return refuse("needs a kernel whose IDs have 64 bits");
        }
        let size = long.grid_size();
        let Some(items) = size.into_iter().try_fold(1, u64::checked_mul) else {
            return refuse("has too many work-items to count");
        };
        let directives = &kernel.directives;
        if directives.required_grid_size.is_some() || directives.max_flat_grid_size.is_some_and(|most| items > most) {
            return refuse("breaks its directive requiredgridsize or maxflatgridsize");
        }
        // The other checks hold for the whole grid if they hold for its last work-groups in the long dimension.
        let mut packet = long.packet;
        let group = [packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z][long.dimension];
        let last = long.size.checked_sub(1).map_or(0, |id| id % u64::from(group.max(1)) + 1);
        *[&mut packet.grid_size_x, &mut packet.grid_size_y, &mut packet.grid_size_z][long.dimension] = last as u32;
        Ok(dispatch::check(&packet, kernel)?.map(|end| Slices::new(size, long.dimension, &end)))
    }

    /// `like` has the work-groups' size, and the grid's in the dimensions that are not the `long` one.
    fn new(size: [u64; 3], long: usize, like: &Grid) -> Slices {
        let step = std::array::from_fn(|axis| match axis.cmp(&long) {
            Ordering::Less => like.size[axis],
            Ordering::Equal => MAX_LENGTH - MAX_LENGTH % like.group_size[axis],
            // A later work-group may wait on an earlier one, so a row is finished before the next begins.
            Ordering::Greater => like.group_size[axis],
        });
        Slices { size, step, dimensions: like.dimensions, group_size: like.group_size, next: Some([0; 3]) }
    }

    fn after(&self, mut first: [u64; 3]) -> Option<[u64; 3]> {
        for axis in 0..3 {
            first[axis] = first[axis].saturating_add(self.step[axis].into());
            if first[axis] < self.size[axis] {
                return Some(first);
            }
            first[axis] = 0;
        }
        None
    }
}

impl Iterator for Slices {
    type Item = (Grid, Slice);

    fn next(&mut self) -> Option<(Grid, Slice)> {
        let first = self.next?;
        self.next = self.after(first);
        let mut grid =
            Grid { dimensions: self.dimensions, size: [1; 3], group_size: self.group_size, packs_groups: false };
        let mut slice = Slice { first_item: first, ..Slice::default() };
        for (axis, whole) in self.size.into_iter().enumerate() {
            let group = u64::from(self.group_size[axis]);
            let own = (whole - first[axis]).min(self.step[axis].into());
            grid.size[axis] = own as u32;
            slice.first_group[axis] = first[axis] / group;
            slice.other_items[axis] = whole - own;
            slice.other_groups[axis] = whole.div_ceil(group) - own.div_ceil(group);
        }
        Some((grid, slice))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_have_every_work_group_once_and_in_order() {
        for long in 0..3 {
            for group_size in [[1, 1, 1], [3, 5, 7], [64, 4, 2]] {
                let mut size = [10; 3];
                size[long] = (5 << 32) + 11;
                let counts: [u64; 3] = std::array::from_fn(|axis| u64::div_ceil(size[axis], group_size[axis].into()));
                let mut groups = 0;
                let mut items = 0;
                for (grid, slice) in
                    Slices::new(size, long, &Grid { dimensions: 3, size: [10; 3], group_size, packs_groups: false })
                {
                    let [x, y, z] = slice.first_group;
                    assert_eq!((z * counts[1] + y) * counts[0] + x, groups);
                    for axis in 0..3 {
                        assert_eq!(slice.first_item[axis], slice.first_group[axis] * u64::from(group_size[axis]));
                        assert_eq!(u64::from(grid.size[axis]) + slice.other_items[axis], size[axis]);
                        assert_eq!(u64::from(grid.group_count()[axis]) + slice.other_groups[axis], counts[axis]);
                    }
                    groups += crate::grid::volume(grid.group_count());
                    items += grid.items();
                }
                assert_eq!(groups, counts.iter().product::<u64>());
                assert_eq!(items, size.iter().product::<u64>());
            }
        }
    }
}
