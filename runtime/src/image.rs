//! Images and samplers that the program has made, and the host's access to images.

use crate::{Error, Object, Result, Runtime, handle};
use gangway_image::{Descriptor, Geometry, Native, Problem, Sampler, Shape, Tag, encode};
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

/// A view of the program's memory.
pub struct Image {
    pub shape: Shape,
    descriptor: Box<Descriptor>,
}

impl Object for Image {
    const INVALID: Error = Error::INVALID_ARGUMENT;
    const KIND: &str = "images";
}

/// A sampler's handle says all that there is to know.
pub struct HeldSampler;

impl Object for HeldSampler {
    const INVALID: Error = Error::INVALID_ARGUMENT;
    const KIND: &str = "samplers";
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Error {
        match problem {
            Problem::Format => Error::IMAGE_FORMAT_UNSUPPORTED,
            Problem::Size => Error::IMAGE_SIZE_UNSUPPORTED,
            Problem::Pitch => Error::IMAGE_PITCH_UNSUPPORTED,
        }
    }
}

impl Runtime {
    /// Returns the image's handle.
    ///
    /// # Safety
    ///
    /// `texels` is the address of the shape's bytes for as long as the image is used.
    pub unsafe fn create_image(&self, shape: Shape, texels: u64) -> u64 {
        let descriptor = Box::new(Descriptor::new(&shape, texels));
        // The low bits tell it from the last few images that had this address.
        let serial = handle::fresh() % align_of::<Descriptor>() as u64;
        let handle = Tag::of_image(&shape).handle() | (&raw const *descriptor).expose_provenance() as u64 | serial;
        self.images.insert_as(handle, Image { shape, descriptor });
        handle
    }

    /// Returns the sampler's handle.
    pub fn create_sampler(&self, sampler: Sampler) -> u64 {
        let handle = Tag::of_sampler(sampler).handle() | handle::fresh() & !Tag(u16::MAX).handle();
        self.samplers.insert_as(handle, HeldSampler);
        handle
    }
}

/// A box of texels in memory.
#[derive(Clone, Copy)]
pub struct Texels {
    start: u64,
    pitches: [u64; 3],
    range: [u32; 3],
}

impl Image {
    /// Along a coordinate that the image lacks, a range of 0 counts as 1.
    pub fn region(&self, offset: [u32; 3], mut range: [u32; 3]) -> Result<Texels> {
        let Shape { geometry, sizes, pitches, .. } = self.shape;
        range[geometry.coordinates()..].iter_mut().for_each(|count| *count = 1.max(*count));
        if (0..3).any(|axis| offset[axis].checked_add(range[axis]).is_none_or(|end| end > sizes[axis])) {
            let cause = format_args!("a region of {range:?} texels at {offset:?} is outside an image of {sizes:?}");
            return Err(Error::INVALID_ARGUMENT.because(cause));
        }
        let start = (0..3).fold(self.descriptor.texels, |start, axis| start + u64::from(offset[axis]) * pitches[axis]);
        Ok(Texels { start, pitches, range })
    }

    /// The program's side of an import or an export. Pitches that are too small are raised.
    pub fn counterpart(&self, region: Texels, start: u64, [row, slice]: [u64; 2]) -> Result<Texels> {
        let range = region.range;
        let texel = region.pitches[0];
        let row = row.max(texel * u64::from(range[0]));
        let second = if self.shape.geometry == Geometry::Lines { slice.max(row) } else { row };
        let pitches = [texel, second, slice.max(second.saturating_mul(range[1].into()))];
        let reach = |axis: usize| pitches[axis].saturating_mul(range[axis].saturating_sub(1).into());
        match (0..3).map(reach).chain([texel]).try_fold(start, u64::checked_add) {
            Some(_) => Ok(Texels { start, pitches, range }),
            None => Err(Error::INVALID_ARGUMENT.because("the pitches lead past the end of memory")),
        }
    }

    pub fn copy_from(&self, source: &Image, [to, from]: [[u32; 3]; 2], range: [u32; 3]) -> Result<()> {
        if !self.shape.format.is_like(source.shape.format) {
            return Err(Error::INVALID_ARGUMENT.because("the two images of a copy differ in their formats"));
        }
        let to = self.region(to, range)?;
        let from = source.region(from, range)?;
        // Only one of the two may have taken an empty range for 1.
        if to.range == from.range {
            // SAFETY: both are inside their images.
            unsafe { to.copy_from(from) };
        }
        Ok(())
    }

    /// `colour` has the bits of the channels.
    pub fn clear(&self, offset: [u32; 3], range: [u32; 3], colour: [u32; 4]) -> Result<()> {
        let region = self.region(offset, range)?;
        let format = self.shape.format;
        let words = encode(&Native, format, colour).map(u32::to_le_bytes);
        let texel = &words.as_flattened()[..format.channel_bytes() as usize];
        // A stencil is left as it is.
        let (run, runs) = if format.channel_bytes() == format.size() { (range[0], 1) } else { (1, range[0]) };
        let run = texel.repeat(run as usize);
        for row in region.rows() {
            for start in (0..u64::from(runs)).map(|index| row + index * region.pitches[0]) {
                // SAFETY: the run is inside the region.
                unsafe { with_exposed_provenance_mut::<u8>(start as usize).copy_from(run.as_ptr(), run.len()) };
            }
        }
        Ok(())
    }
}

impl Texels {
    fn rows(self) -> impl Iterator<Item = u64> {
        let along = move |axis: usize| (0..u64::from(self.range[axis])).map(move |step| step * self.pitches[axis]);
        along(2).flat_map(move |slice| along(1).map(move |row| self.start + slice + row))
    }

    /// # Safety
    ///
    /// The two have one range and one size of texel, and both are valid memory.
    pub unsafe fn copy_from(self, from: Texels) {
        let bytes = self.range[0] as usize * self.pitches[0] as usize;
        for (to, from) in self.rows().zip(from.rows()) {
            // SAFETY: this is a row of each.
            unsafe {
                with_exposed_provenance_mut::<u8>(to as usize).copy_from(with_exposed_provenance(from as usize), bytes)
            };
        }
    }
}
