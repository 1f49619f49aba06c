//! Copying and filling runs of bytes.

use super::{Body, Cells, CountedLoop, Parts, Pointer, Scalar};
use crate::Result;
use crate::ir::{Op, Type, Value};

/// A run of up to this many scalars has no loop, so that its variables can become values.
const MAX_UNROLLED: u64 = 256;

/// A run of bytes whose length is known.
pub struct Extent {
    pub size: u64,
    /// The scalars in it, if it has a type. It is then moved scalar by scalar, since those are the accesses that other
    /// code makes.
    pub cells: Option<Cells>,
}

impl Extent {
    /// The widest integer, up to a word, that the run consists of.
    fn unit(&self, alignment: u32) -> Scalar {
        Scalar::Int(8 << (self.size | u64::from(alignment) | 4).trailing_zeros())
    }

    /// Integers for its cells, and more for its padding, where a union may have data.
    pub(super) fn covering_cells(&self, alignment: u32) -> Cells {
        let Some(cells) = &self.cells else {
            let unit = self.unit(alignment);
            return unit.row(self.size / unit.bytes());
        };
        let mut all = Cells::new();
        let mut end = 0;
        // Padding goes in pieces no wider than what is before it.
        let mut widest = 1;
        let spans = cells.iter().map(|&(offset, scalar)| (offset, scalar.bytes()));
        for (offset, bytes) in spans.chain([(self.size, 0)]) {
            while end < offset {
                let piece = 1 << (end | widest).trailing_zeros().min((offset - end).ilog2());
                all.push((end, Scalar::Int(8 * piece as u32)));
                end += piece;
            }
            all.extend((bytes > 0).then_some((offset, Scalar::Int(8 * bytes as u32))));
            end = offset + bytes;
            widest = bytes;
        }
        all
    }

    /// The same, if they are few enough to need no loop.
    fn unrolled_cells(&self, alignment: u32) -> Option<Cells> {
        let is_short = self.size <= 8 * MAX_UNROLLED;
        let typed = is_short.then(|| self.covering_cells(alignment));
        let untyped = is_short.then(|| Extent { size: self.size, cells: None }.covering_cells(alignment));
        typed.into_iter().chain(untyped).find(|cells| cells.len() as u64 <= MAX_UNROLLED)
    }

    /// Whether a copy reads all of it before it writes, so that the runs may overlap.
    pub fn is_moved_at_once(&self, alignment: u32) -> bool {
        self.unrolled_cells(alignment).is_some()
    }
}

impl Body<'_> {
    /// The two runs are the same, or do not overlap.
    pub fn copy(&mut self, to: Pointer, from: Pointer, extent: &Extent) -> Result<()> {
        if let Some(cells) = extent.unrolled_cells(to.alignment) {
            let parts = self.load(from, &cells);
            return self.store_copy(to, &cells, &parts);
        }
        let unit = extent.unit(to.alignment);
        let count = self.b.constant(Type::I64, extent.size / unit.bytes());
        self.copy_units(to, from, count, unit)
    }

    /// The same where either run is volatile. A short one is read as [`Body::load_volatile`] says.
    pub fn copy_volatile(&mut self, to: Pointer, from: Pointer, extent: &Extent) -> Result<()> {
        let Some(cells) = extent.unrolled_cells(to.alignment) else { return self.copy(to, from, extent) };
        let parts = self.load_volatile(from, &cells)?;
        self.store_copy(to, &cells, &parts)
    }

    /// Copies `count` scalars that do not overlap.
    pub fn copy_units(&mut self, to: Pointer, from: Pointer, count: Value, unit: Scalar) -> Result<()> {
        let each = CountedLoop::up_to(&mut self.b, count);
        self.copy_unit(to, from, each.index, unit)?;
        each.close(&mut self.b);
        Ok(())
    }

    /// Copies bytes, from the end if the target is the later of the two runs.
    pub fn copy_overlapping(&mut self, to: Pointer, from: Pointer, size: Value) -> Result<()> {
        let addresses = [self.flat(from), self.flat(to)];
        let goes_backwards = self.b.op(Op::ULt, addresses);
        let last = self.b.imm(Op::Sub, size, 1);
        let each = CountedLoop::up_to(&mut self.b, size);
        let from_end = self.b.op(Op::Sub, [last, each.index]);
        let index = self.b.select(goes_backwards, from_end, each.index);
        self.copy_unit(to, from, index, Scalar::Int(8))?;
        each.close(&mut self.b);
        Ok(())
    }

    fn copy_unit(&mut self, to: Pointer, from: Pointer, index: Value, unit: Scalar) -> Result<()> {
        let [to, from] = [to, from].map(|start| self.advance(start, index, unit.bytes()));
        let parts = self.load(from, &unit.row(1));
        self.store_copy(to, &unit.row(1), &parts)
    }

    /// Sets each byte of a run.
    pub fn fill(&mut self, to: Pointer, byte: Value, extent: &Extent) -> Result<()> {
        if let Some(cells) = extent.unrolled_cells(to.alignment) {
            let parts: Parts = cells.iter().map(|&(_, scalar)| self.repeat_byte(byte, scalar)).collect();
            return self.store(to, &cells, &parts);
        }
        let unit = extent.unit(to.alignment);
        let count = self.b.constant(Type::I64, extent.size / unit.bytes());
        self.fill_units(to, byte, count, unit)
    }

    /// Sets each byte of `count` integers.
    pub fn fill_units(&mut self, to: Pointer, byte: Value, count: Value, unit: Scalar) -> Result<()> {
        let pattern = self.repeat_byte(byte, unit);
        let each = CountedLoop::up_to(&mut self.b, count);
        let at = self.advance(to, each.index, unit.bytes());
        self.store(at, &unit.row(1), &[pattern])?;
        each.close(&mut self.b);
        Ok(())
    }

    fn repeat_byte(&mut self, byte: Value, integer: Scalar) -> Value {
        let wide = self.b.resize(integer.ty(), byte, false);
        self.b.imm(Op::Mul, wide, 0x0101_0101_0101_0101 >> (64 - integer.bits()))
    }
}
