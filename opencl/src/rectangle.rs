//! Boxes of bytes in memory, for the rectangle commands.

use crate::buffer::Buffer;
use crate::error::{Result, require};
use opencl_sys::CL_INVALID_VALUE;

/// Its rows rise in memory without overlapping, and no address in it overflows.
#[derive(Clone, Copy)]
pub struct Rectangle {
    start: usize,
    end: usize,
    /// The bytes of a row, the rows of a slice, and the slices.
    region: [usize; 3],
    /// The distances between rows and between slices.
    pub pitches: [usize; 2],
}

impl Rectangle {
    /// A pitch of zero stands for the least that there can be.
    pub fn new(base: usize, origin: [usize; 3], region: [usize; 3], pitches: [usize; 2]) -> Result<Rectangle> {
        let rectangle = Rectangle::with_any_pitches(base, origin, region, pitches)?;
        require(rectangle.pitches[1].is_multiple_of(rectangle.pitches[0]), CL_INVALID_VALUE).map(|()| rectangle)
    }

    /// A slice need not be a whole number of rows.
    pub fn with_any_pitches(
        base: usize,
        origin: [usize; 3],
        region: [usize; 3],
        [row, slice]: [usize; 2],
    ) -> Result<Rectangle> {
        require(!region.contains(&0), CL_INVALID_VALUE)?;
        let row = if row == 0 { region[0] } else { row };
        let least_slice = row.checked_mul(region[1]).ok_or(CL_INVALID_VALUE)?;
        let slice = if slice == 0 { least_slice } else { slice };
        require(row >= region[0] && slice >= least_slice, CL_INVALID_VALUE)?;
        let advance = |from: usize, [x, y, z]: [usize; 3]| {
            from.checked_add(x)?.checked_add(y.checked_mul(row)?)?.checked_add(z.checked_mul(slice)?)
        };
        let start = advance(base, origin).ok_or(CL_INVALID_VALUE)?;
        let end = advance(start, [region[0], region[1] - 1, region[2] - 1]).ok_or(CL_INVALID_VALUE)?;
        Ok(Rectangle { start, end, region, pitches: [row, slice] })
    }

    pub fn inside(buffer: &Buffer, origin: [usize; 3], region: [usize; 3], pitches: [usize; 2]) -> Result<Rectangle> {
        buffer.check_plain()?;
        let rectangle = Rectangle::new(buffer.address, origin, region, pitches)?;
        require(rectangle.end - buffer.address <= buffer.size, CL_INVALID_VALUE).map(|()| rectangle)
    }

    pub fn width(&self) -> usize {
        self.region[0]
    }

    /// The rows of all slices.
    pub fn rows(&self) -> usize {
        self.region[1] * self.region[2]
    }

    pub fn size(&self) -> usize {
        self.width() * self.rows()
    }

    pub fn has_gaps(&self) -> bool {
        self.end - self.start != self.size()
    }

    pub fn row_address(&self, row: usize) -> usize {
        self.start + row % self.region[1] * self.pitches[0] + row / self.region[1] * self.pitches[1]
    }

    /// Whether a byte is in both. Walks the two lists of rows as a merge does.
    pub fn overlaps(&self, other: &Rectangle) -> bool {
        if self.end <= other.start || other.end <= self.start {
            return false;
        }
        let mut ours = 0;
        let mut theirs = 0;
        while ours < self.rows() && theirs < other.rows() {
            let our_start = self.row_address(ours);
            let their_start = other.row_address(theirs);
            if our_start + self.width() <= their_start {
                ours += 1;
            } else if their_start + other.width() <= our_start {
                theirs += 1;
            } else {
                return true;
            }
        }
        false
    }
}
