//! The read-only memory of the generated kernels.

use crate::generator::MAX_ITEMS;
use gangway_tests::Buffer;

/// How far random data reaches on either side of the places where indices end up.
const REACH: i64 = 1 << 20;
/// The offset of a table of words that are all the same.
pub const CONSTANT_TABLE: i64 = REACH;
/// The offset of a permutation of `0..MAX_ITEMS`.
pub const PERMUTATION_TABLE: i64 = CONSTANT_TABLE + 4 * MAX_ITEMS;
/// Where the kernels' pointer points. Any signed or unsigned 32-bit index of a word stays inside the mapping.
const ORIGIN: i64 = (4 << 31) + REACH;

pub struct Input(Buffer<u8>);

impl Input {
    pub fn new() -> Input {
        let mut random = fastrand::Rng::with_seed(0);
        let bytes = Buffer::sparse((ORIGIN + (4 << 32) + REACH) as usize);
        let write = |offset: i64, data: &[u8]| bytes.write((ORIGIN + offset) as usize, data);
        for place in [0, -1 << 31, -2 << 31, -4 << 31, 1 << 31, 2 << 31, 4 << 31, 4 << 32] {
            write(place - REACH, &(0..2 * REACH).map(|_| random.u8(..)).collect::<Vec<_>>());
        }
        write(CONSTANT_TABLE, bytemuck::cast_slice(&[0x1234_5679_u32; MAX_ITEMS as usize]));
        let mut permutation: Vec<u32> = (0..MAX_ITEMS as u32).collect();
        random.shuffle(&mut permutation);
        write(PERMUTATION_TABLE, bytemuck::cast_slice(&permutation));
        Input(bytes)
    }

    pub fn address(&self) -> u64 {
        self.0.address() + ORIGIN as u64
    }
}
