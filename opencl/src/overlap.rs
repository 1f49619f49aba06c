//! Tells a kernel which of its buffers overlap no other in a launch, so that it can keep their contents in registers.

use hsa_sys::{HSA_VEN_GANGWAY_OVERLAP_OFFSET, HSA_VEN_GANGWAY_OVERLAP_TAG};
use std::ops::Range;

/// Where the description goes in the kernarg segment.
pub const OFFSET: usize = HSA_VEN_GANGWAY_OVERLAP_OFFSET as usize;

/// The reach of a pointer to memory that the driver does not know, which may even be a variable of the program.
pub const ANYWHERE: Range<usize> = 0..usize::MAX;

/// `reaches` has the addresses of each pointer argument. A null pointer has none, and is never said to be alone: a kernel
/// may add any address to it.
pub fn describe(reaches: &[Range<usize>]) -> u64 {
    let mut alone = 0u32;
    for (number, own) in reaches.iter().enumerate().take(u32::BITS as usize) {
        let overlapping = reaches.iter().filter(|other| other.start < own.end && own.start < other.end);
        alone |= u32::from(overlapping.count() == 1 && *own != ANYWHERE) << number;
    }
    u64::from(HSA_VEN_GANGWAY_OVERLAP_TAG) << 32 | u64::from(alone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_buffer_that_shares_no_byte_is_alone() {
        let alone = |reaches: &[Range<usize>]| describe(reaches) as u32;
        assert_eq!(alone(&[100..200, 200..300, 0..0]), 0b011);
        assert_eq!(alone(&[100..200, 199..300, 400..500]), 0b100);
        assert_eq!(alone(&[100..200, 100..200]), 0);
        assert_eq!(alone(&[100..200, ANYWHERE]), 0);
        assert_eq!(alone(&[ANYWHERE, 0..0]), 0);
    }
}
