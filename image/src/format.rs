//! Channel orders and types, and where a texel keeps each channel.

use crate::numbered;

numbered!(ChannelOrder {
    A,
    R,
    Rx,
    Rg,
    Rgx,
    Ra,
    Rgb,
    Rgbx,
    Rgba,
    Bgra,
    Argb,
    Abgr,
    Srgb,
    Srgbx,
    Srgba,
    Sbgra,
    Intensity,
    Luminance,
    Depth,
    DepthStencil,
});

numbered!(ChannelType {
    Snorm8,
    Snorm16,
    Unorm8,
    Unorm16,
    Unorm24,
    Unorm555,
    Unorm565,
    Unorm101010,
    Signed8,
    Signed16,
    Signed32,
    Unsigned8,
    Unsigned16,
    Unsigned32,
    Half,
    Float,
});

/// An order and a type that the specification pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    order: ChannelOrder,
    ty: ChannelType,
    /// Where red, green, blue and alpha come from. A depth counts as red.
    pub(crate) fields: [Option<Field>; 4],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    Snorm,
    Unorm,
    Signed,
    Unsigned,
    Half,
    Float,
}

/// Some bits of a texel, which never cross from one 32-bit word to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub start: u32,
    pub bits: u32,
}

impl Format {
    pub fn new(order: ChannelOrder, ty: ChannelType) -> Option<Format> {
        use {ChannelOrder::*, ChannelType::*};
        let is_packed = matches!(ty, Unorm555 | Unorm565 | Unorm101010);
        let is_legal = match order {
            A | R | Rx | Rg | Rgx | Ra | Rgba => !is_packed && ty != Unorm24,
            Rgb | Rgbx => is_packed,
            Bgra | Argb | Abgr => matches!(ty, Unorm8 | Snorm8 | Signed8 | Unsigned8),
            Srgb | Srgbx | Srgba | Sbgra => ty == Unorm8,
            Intensity | Luminance => matches!(ty, Unorm8 | Unorm16 | Snorm8 | Snorm16 | Half | Float),
            Depth => matches!(ty, Unorm16 | Unorm24 | Float),
            DepthStencil => matches!(ty, Unorm24 | Float),
        };
        is_legal.then_some(Format { order, ty, fields: fields(order, ty) })
    }

    pub fn from_numbers(order: u32, ty: u32) -> Option<Format> {
        Format::new(ChannelOrder::from_number(order)?, ChannelType::from_number(ty)?)
    }

    pub fn order(self) -> ChannelOrder {
        self.order
    }

    pub fn ty(self) -> ChannelType {
        self.ty
    }

    pub fn is_depth(self) -> bool {
        matches!(self.order, ChannelOrder::Depth | ChannelOrder::DepthStencil)
    }

    /// The bytes of a texel.
    pub fn size(self) -> u32 {
        let size = self.channel_bytes();
        if self.order == ChannelOrder::DepthStencil { (size + 1).next_power_of_two() } else { size }
    }

    /// The bytes at the start of a texel that are read and written. A stencil comes after them.
    pub fn channel_bytes(self) -> u32 {
        self.fields.into_iter().flatten().map(|field| (field.start + field.bits).div_ceil(8)).fold(0, u32::max)
    }

    /// Whether texels can be copied between the two as they are.
    pub fn is_like(self, other: Format) -> bool {
        self == other
            || (self.is_srgb() || other.is_srgb())
                && (self.ty, self.fields, self.has_clear_border()) == (other.ty, other.fields, other.has_clear_border())
    }

    pub(crate) fn is_srgb(self) -> bool {
        use ChannelOrder::*;
        matches!(self.order, Srgb | Srgbx | Srgba | Sbgra)
    }

    /// Whether the border's alpha is 0, although no texel has an alpha.
    pub(crate) fn has_clear_border(self) -> bool {
        use ChannelOrder::*;
        matches!(self.order, Rx | Rgx | Rgbx | Srgbx)
    }

    pub(crate) fn encoding(self) -> Encoding {
        use ChannelType::*;
        match self.ty {
            Snorm8 | Snorm16 => Encoding::Snorm,
            Unorm8 | Unorm16 | Unorm24 | Unorm555 | Unorm565 | Unorm101010 => Encoding::Unorm,
            Signed8 | Signed16 | Signed32 => Encoding::Signed,
            Unsigned8 | Unsigned16 | Unsigned32 => Encoding::Unsigned,
            Half => Encoding::Half,
            Float => Encoding::Float,
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.encoding(), Encoding::Signed | Encoding::Unsigned)
    }
}

fn fields(order: ChannelOrder, ty: ChannelType) -> [Option<Field>; 4] {
    use {ChannelOrder::*, ChannelType::*};
    let packed = |[red, green, blue]: [u32; 3]| {
        let field = |start, bits| Some(Field { start, bits });
        [field(green + blue, red), field(blue, green), field(0, blue), None]
    };
    let bits = match ty {
        Unorm555 => return packed([5, 5, 5]),
        Unorm565 => return packed([5, 6, 5]),
        Unorm101010 => return packed([10, 10, 10]),
        Snorm8 | Unorm8 | Signed8 | Unsigned8 => 8,
        Snorm16 | Unorm16 | Signed16 | Unsigned16 | Half => 16,
        Unorm24 => 24,
        Signed32 | Unsigned32 | Float => 32,
    };
    let places = match order {
        A => [None, None, None, Some(0)],
        R | Rx | Depth | DepthStencil => [Some(0), None, None, None],
        Rg | Rgx => [Some(0), Some(1), None, None],
        Ra => [Some(0), None, None, Some(1)],
        Rgb | Rgbx | Srgb | Srgbx => [Some(0), Some(1), Some(2), None],
        Rgba | Srgba => [0, 1, 2, 3].map(Some),
        Bgra | Sbgra => [2, 1, 0, 3].map(Some),
        Argb => [1, 2, 3, 0].map(Some),
        Abgr => [3, 2, 1, 0].map(Some),
        Intensity => [Some(0); 4],
        Luminance => [Some(0), Some(0), Some(0), None],
    };
    places.map(|place| place.map(|place| Field { start: place * bits, bits }))
}
