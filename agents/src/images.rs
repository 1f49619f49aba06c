//! Reads and writes images for kernels that have no vector code for their formats.

use gangway_image::{Descriptor, Format, Native, Read, Tag, Texels, encode};
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

/// An image whose texels can be read.
struct Image<'a> {
    descriptor: &'a Descriptor,
    format: Format,
}

/// Does what [`Request::ReadImage`](gangway_code_object::abi::Request::ReadImage) says.
///
/// # Safety
///
/// If `image` has an image's tag, it is the handle of one that exists.
pub unsafe fn read(image: u64, xy: u64, rest: u64) -> Option<u64> {
    let format = Tag::of_handle(image).format()?;
    let sampler = Tag::of_handle(rest).sampler()?;
    let read = Read::from_number((rest >> 32) as u8)?;
    let first = 2 * (rest >> 40 & 1) as usize;
    // SAFETY: the caller's promise.
    let descriptor = unsafe { with_exposed_provenance::<Descriptor>((image & Descriptor::ADDRESS) as usize).as_ref() }?;
    let image = Image { descriptor, format };
    let place = [xy, xy >> 32, rest].map(|it| it as u32);
    let [low, high] = read.sample(&Native, &image, sampler, place, [first, first + 1]);
    Some(u64::from(high) << 32 | u64::from(low))
}

/// Does what [`Request::WriteTexel`](gangway_code_object::abi::Request::WriteTexel) says.
///
/// # Safety
///
/// If `target` has an image's tag, the rest is the address of a texel of that format.
pub unsafe fn write(target: u64, pairs: [u64; 2]) {
    let tag = Tag::of_handle(target);
    let Some(format) = tag.format() else { return };
    let colour = [pairs[0], pairs[0] >> 32, pairs[1], pairs[1] >> 32].map(|channel| channel as u32);
    let words = encode(&Native, format, colour);
    let texel = (target - tag.handle()) as usize;
    // SAFETY: the caller's promise, and no texel is larger than the words.
    unsafe {
        with_exposed_provenance_mut::<u8>(texel).copy_from(words.as_ptr().cast(), format.channel_bytes() as usize)
    };
}

impl Texels<u32> for Image<'_> {
    fn format(&self) -> Format {
        self.format
    }

    fn size(&self, axis: usize) -> u32 {
        self.descriptor.sizes[axis]
    }

    fn fetch(&self, place: [u32; 3]) -> [u32; 4] {
        let Descriptor { texels, pitches, .. } = *self.descriptor;
        let address = (0..3).fold(texels, |address, axis| address + u64::from(place[axis]) * pitches[axis]);
        let mut words = [0; 4];
        let bytes = self.format.channel_bytes() as usize;
        // SAFETY: the place is inside the image, and no texel is larger than the words.
        unsafe { with_exposed_provenance::<u8>(address as usize).copy_to(words.as_mut_ptr().cast(), bytes) };
        words
    }
}
