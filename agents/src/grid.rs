//! The shape of a dispatch.

use std::array;

/// Unused dimensions have size 1, no size is 0, and the number of work-items fits 64 bits.
#[derive(Clone, Copy)]
pub struct Grid {
    pub dimensions: u32,
    pub size: [u32; 3],
    pub group_size: [u32; 3],
    /// See [`Launch::packs_groups`](gangway_code_object::abi::Launch::packs_groups).
    pub packs_groups: bool,
}

impl Grid {
    pub fn items(&self) -> u64 {
        volume(self.size)
    }

    pub fn has_partial_groups(&self) -> bool {
        self.size.iter().zip(self.group_size).any(|(size, group)| !size.is_multiple_of(group))
    }

    pub fn group_count(&self) -> [u32; 3] {
        array::from_fn(|axis| {
            let size = self.size[axis];
            let group = self.group_size[axis];
            if size <= group { 1 } else { size.div_ceil(group) }
        })
    }
}

/// The product of three sizes, or `u64::MAX` if it is larger.
pub fn volume([x, y, z]: [u32; 3]) -> u64 {
    (u64::from(x) * u64::from(y)).saturating_mul(z.into())
}
