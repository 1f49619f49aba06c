//! The constants for images and samplers, which are lists of `property = value`.

use super::Parser;
use crate::error::{Result, refuse};
use crate::instruction::{GEOMETRIES, Geometry};
use crate::types::Type;
use crate::writer::{Kind, fields};

// These lists are in the order of BRIG's numbers.
#[rustfmt::skip]
const CHANNEL_ORDERS: [&str; 20] = [
    "a", "r", "rx", "rg", "rgx", "ra", "rgb", "rgbx", "rgba", "bgra", "argb", "abgr", "srgb", "srgbx", "srgba", "sbgra",
    "intensity", "luminance", "depth", "depth_stencil",
];
#[rustfmt::skip]
const CHANNEL_TYPES: [&str; 16] = [
    "snorm_int8", "snorm_int16", "unorm_int8", "unorm_int16", "unorm_int24", "unorm_short_555", "unorm_short_565",
    "unorm_int_101010", "signed_int8", "signed_int16", "signed_int32", "unsigned_int8", "unsigned_int16",
    "unsigned_int32", "half_float", "float",
];
const COORDINATES: [&str; 2] = ["unnormalized", "normalized"];
const FILTERS: [&str; 2] = ["nearest", "linear"];
const ADDRESSINGS: [&str; 5] = ["undefined", "clamp_to_edge", "clamp_to_border", "repeat", "mirrored_repeat"];

/// What a property's value can be.
#[derive(Clone, Copy)]
enum Values {
    Geometry,
    Size,
    Words(&'static [&'static str]),
}

const IMAGE: [(&str, Values); 7] = [
    ("geometry", Values::Geometry),
    ("channel_order", Values::Words(&CHANNEL_ORDERS)),
    ("channel_type", Values::Words(&CHANNEL_TYPES)),
    ("width", Values::Size),
    ("height", Values::Size),
    ("depth", Values::Size),
    ("array", Values::Size),
];
const SAMPLER: [(&str, Values); 3] = [
    ("coord", Values::Words(&COORDINATES)),
    ("filter", Values::Words(&FILTERS)),
    ("addressing", Values::Words(&ADDRESSINGS)),
];

struct Property<'t> {
    name: &'t str,
    at: usize,
    /// A size, or BRIG's number for a word.
    value: u64,
}

struct Properties<'t> {
    at: usize,
    given: Vec<Property<'t>>,
}

impl Properties<'_> {
    fn find(&self, name: &str) -> Option<&Property<'_>> {
        self.given.iter().find(|property| property.name == name)
    }

    fn required(&self, name: &str) -> Result<u64> {
        match self.find(name) {
            Some(property) => Ok(property.value),
            None => refuse!(self.at, "the property `{name}` is missing"),
        }
    }

    /// It is 0 if the geometry has no such size.
    fn size(&self, name: &str, geometry: Geometry) -> Result<u64> {
        match self.find(name) {
            _ if geometry.sizes.contains(&name) => self.required(name),
            Some(property) => refuse!(property.at, "an image of this geometry has no `{name}`"),
            None => Ok(0),
        }
    }
}

impl<'t> Parser<'t> {
    /// The parentheses after the type.
    pub(super) fn image_or_sampler(&mut self, ty: Type) -> Result<u32> {
        let mut entry = fields().u16(ty.code());
        if ty == Type::SAMPLER {
            let properties = self.properties(&SAMPLER)?;
            for (name, _) in SAMPLER {
                entry = entry.u8(properties.required(name)? as u8);
            }
            return Ok(self.out.operand(Kind::ConstantSampler, entry));
        }
        let properties = self.properties(&IMAGE)?;
        for name in ["geometry", "channel_order", "channel_type"] {
            entry = entry.u8(properties.required(name)? as u8);
        }
        entry = entry.u8(0).u16(0);
        let (_, geometry) = GEOMETRIES[properties.required("geometry")? as usize];
        for name in ["width", "height", "depth", "array"] {
            entry = entry.u64(properties.size(name, geometry)?);
        }
        Ok(self.out.operand(Kind::ConstantImage, entry))
    }

    fn properties(&mut self, known: &[(&str, Values)]) -> Result<Properties<'t>> {
        let at = self.token.at;
        let mut properties = Properties { at, given: Vec::new() };
        for property in self.parenthesized(|parser| parser.property(known))? {
            if properties.find(property.name).is_some() {
                refuse!(property.at, "`{}` is given twice", property.name);
            }
            properties.given.push(property);
        }
        Ok(properties)
    }

    fn property(&mut self, known: &[(&str, Values)]) -> Result<Property<'t>> {
        let name = self.token;
        let values = self.one_of(known)?;
        self.expect("=")?;
        let value = match values {
            Values::Geometry => self.one_of(&GEOMETRIES)?.number.into(),
            Values::Size => self.integer("an image's size", 1..=u64::MAX)?,
            Values::Words(words) => self.one_of(&Vec::from_iter(words.iter().copied().zip(0..)))?,
        };
        Ok(Property { name: name.text, at: name.at, value })
    }
}
