//! The handles of images and samplers. Stored code objects depend on all of this.
//!
//! The top 16 bits of a handle are its [`Tag`], so an agent sees an image's format and a sampler's modes without following
//! a pointer that may be stale. The rest of an image's is the address of its [`Descriptor`]. Kernels ignore the low six
//! bits of that, and all the rest of a sampler's.

use crate::format::Format;
use crate::sampler::Sampler;
use crate::shape::Shape;
use std::ops::Range;

/// What a kernel's vector code for an image or a sampler depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub u16);

const IMAGE: u16 = 0x4800;
const SAMPLER: u16 = 0x5300;
const IS_SMALL: u16 = 0x200;

impl Tag {
    /// The bits of a handle that each property takes.
    pub const BITS: Range<u32> = 48..64;
    pub const CHANNEL_TYPE: Range<u32> = 48..52;
    pub const CHANNEL_ORDER: Range<u32> = 52..57;
    pub const ADDRESSING: Range<u32> = 48..51;
    pub const COORDINATES: Range<u32> = 51..52;
    pub const FILTER: Range<u32> = 52..53;

    #[inline]
    pub fn of_handle(handle: u64) -> Tag {
        Tag((handle >> Tag::BITS.start) as u16)
    }

    pub fn of_image(shape: &Shape) -> Tag {
        let small = if shape.bytes <= i32::MAX as u64 { IS_SMALL } else { 0 };
        Tag(IMAGE | small | (shape.format.order() as u16) << 4 | shape.format.ty() as u16)
    }

    pub fn of_sampler(Sampler { addressing, is_normalized, is_linear }: Sampler) -> Tag {
        Tag(SAMPLER | u16::from(is_linear) << 4 | u16::from(is_normalized) << 3 | addressing as u16)
    }

    /// A handle with nothing but the tag.
    pub fn handle(self) -> u64 {
        u64::from(self.0) << Tag::BITS.start
    }

    #[inline]
    pub fn format(self) -> Option<Format> {
        let format = Format::from_numbers(self.field(Tag::CHANNEL_ORDER), self.field(Tag::CHANNEL_TYPE));
        format.filter(|_| self.0 & 0xfc00 == IMAGE)
    }

    /// Whether a signed 32-bit offset reaches all of an image.
    pub fn is_small(self) -> bool {
        self.0 & IS_SMALL != 0
    }

    #[inline]
    pub fn sampler(self) -> Option<Sampler> {
        let [addressing, coordinates, filter] =
            [Tag::ADDRESSING, Tag::COORDINATES, Tag::FILTER].map(|it| self.field(it));
        Sampler::from_numbers(addressing, coordinates, filter).filter(|_| self.0 & 0xffe0 == SAMPLER)
    }

    fn field(self, bits: Range<u32>) -> u32 {
        (self.handle() >> bits.start) as u32 & ((1 << bits.len()) - 1)
    }
}

/// What kernels know of an image. The fields are those of its [`Shape`].
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Descriptor {
    pub texels: u64,
    pub pitches: [u64; 3],
    pub sizes: [u32; 3],
}

impl Descriptor {
    /// The bits of an image's handle that are its descriptor's address.
    pub const ADDRESS: u64 = (1 << Tag::BITS.start) - align_of::<Descriptor>() as u64;

    pub fn new(shape: &Shape, texels: u64) -> Descriptor {
        Descriptor { texels, pitches: shape.pitches, sizes: shape.sizes }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let long = [self.texels].into_iter().chain(self.pitches).flat_map(u64::to_le_bytes);
        long.chain(self.sizes.into_iter().flat_map(u32::to_le_bytes)).collect()
    }
}
