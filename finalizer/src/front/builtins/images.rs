//! Images and samplers. Each is its HSA handle.

use super::{Argument, Call, Outcome, Refusal};
use crate::Result;
use crate::error::{invalid, unsupported};
use crate::front::common::{Body, Parts, Row, Scalar, convert_float, one, pick};
use crate::ir::{Builder, Op, Type, Value};
use ::spirv::{ImageChannelDataType as DataType, ImageChannelOrder as Order};
use gangway_image::{Coordinates, Geometry, Read, Sampler, Tag};
use std::ops::Range;

/// OpenCL C numbers the channel orders and types as SPIR-V does, but from `CLK_R` and `CLK_SNORM_INT8` on.
const FIRST_ORDER: u64 = 0x10b0;
const FIRST_TYPE: u64 = 0x10d0;

/// SPIR-V's name for each of HSA's numbers.
#[rustfmt::skip]
const ORDERS: [Order; 20] = [
    Order::A, Order::R, Order::Rx, Order::RG, Order::RGx, Order::RA, Order::RGB, Order::RGBx, Order::RGBA, Order::BGRA,
    Order::ARGB, Order::ABGR, Order::sRGB, Order::sRGBx, Order::sRGBA, Order::sBGRA, Order::Intensity, Order::Luminance,
    Order::Depth, Order::DepthStencil,
];
#[rustfmt::skip]
const TYPES: [DataType; 16] = [
    DataType::SnormInt8, DataType::SnormInt16, DataType::UnormInt8, DataType::UnormInt16, DataType::UnormInt24,
    DataType::UnormShort555, DataType::UnormShort565, DataType::UnormInt101010, DataType::SignedInt8,
    DataType::SignedInt16, DataType::SignedInt32, DataType::UnsignedInt8, DataType::UnsignedInt16,
    DataType::UnsignedInt32, DataType::HalfFloat, DataType::Float,
];

#[derive(Clone, Copy)]
pub struct Image {
    pub handle: Value,
    pub geometry: Geometry,
}

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let [Argument { parts, geometry: Some(geometry), .. }, operands @ ..] = call.arguments else {
        return Err(Refusal::NoMatch);
    };
    let b = &mut body.b;
    let image = Image { handle: parts[0], geometry: *geometry };
    let reads = call.name.starts_with("read_image");
    Ok(match (call.name, operands) {
        (_, [place]) if reads => image.read(b, None, place, call.result()?)?,
        (_, [sampler, place]) if reads => image.read(b, Some(sampler.parts[0]), place, call.result()?)?,
        (name, [place, colour]) if name.starts_with("write_image") => {
            image.write(b, place, colour)?;
            Parts::new()
        }
        ("get_image_width", []) => one(b.image_size(image.handle, 0)),
        ("get_image_height", []) => one(b.image_size(image.handle, 1)),
        ("get_image_depth", []) => one(b.image_size(image.handle, 2)),
        ("get_image_array_size", []) if geometry.is_array() => {
            let layers = b.image_size(image.handle, geometry.dimensions());
            one(b.resize(Type::I64, layers, false))
        }
        ("get_image_dim", []) => {
            let mut sizes: Parts = (0..geometry.dimensions()).map(|axis| b.image_size(image.handle, axis)).collect();
            sizes.resize(call.result()?.length as usize, b.constant(Type::I32, 0));
            sizes
        }
        ("get_image_channel_order", []) => {
            let order = image.channel_order(b);
            one(b.imm(Op::Add, order, FIRST_ORDER))
        }
        ("get_image_channel_data_type", []) => {
            let data_type = image.channel_type(b);
            one(b.imm(Op::Add, data_type, FIRST_TYPE))
        }
        _ => return Err(Refusal::NoMatch),
    })
}

/// The handle of a sampler with these modes, numbered as in SPIR-V.
pub fn constant_sampler(b: &mut Builder, addressing: u32, is_normalized: u32, filter: u32) -> Result<Value> {
    // OpenCL leaves it open what repeating does to coordinates that are not normalized.
    let addressing = if is_normalized == 0 && matches!(addressing, 3 | 4) { 0 } else { addressing };
    match Sampler::from_numbers(addressing, is_normalized, filter) {
        Some(sampler) => Ok(b.constant(Type::I64, Tag::of_sampler(sampler).handle())),
        None => invalid("a sampler has an unknown mode"),
    }
}

/// The same from OpenCL C's `CLK_` flags: a bit for normalized coordinates, three for addressing, and two for filters.
pub(super) fn sampler_from_flags(b: &mut Builder, flags: u32) -> Result<Value> {
    constant_sampler(b, flags >> 1 & 7, flags & 1, flags >> 5 & 1)
}

/// The first `count` elements of a vector of 32-bit numbers.
fn words(vector: &Argument, count: usize) -> Result<&[Value]> {
    match (vector.scalar, vector.parts.get(..count)) {
        (Scalar::Int(32) | Scalar::Float(32), Some(parts)) => Ok(parts),
        _ => invalid(format!("an image access needs {count} numbers of 32 bits")),
    }
}

impl Image {
    /// There is only one level of detail.
    pub fn read(self, b: &mut Builder, sampler: Option<Value>, place: &Argument, result: Row) -> Result<Parts> {
        let geometry = self.geometry;
        let place = words(place, geometry.coordinates())?;
        let coordinates = if b.ty(place[0]).is_float() { Coordinates::OpenClFloats } else { Coordinates::Integers };
        let sampler = sampler.unwrap_or_else(|| b.constant(Type::I64, Tag::of_sampler(Sampler::PLAIN).handle()));
        if !matches!(result.scalar, Scalar::Int(32) | Scalar::Float(16 | 32)) {
            return unsupported("an image access with other than 32-bit numbers or halves");
        }
        let mut channels = b.read_image(Read { geometry, coordinates }, [self.handle, sampler], place);
        // A depth may be read as the first of four.
        channels.resize(result.length as usize, b.constant(Type::I32, 0));
        let each = |bits| {
            let Scalar::Float(width) = result.scalar else { return bits };
            let float = b.bitcast(Type::F32, bits);
            convert_float(b, float, width, None)
        };
        Ok(channels.into_iter().map(each).collect())
    }

    pub fn write(self, b: &mut Builder, place: &Argument, colour: &Argument) -> Result<()> {
        let place = words(place, self.geometry.coordinates())?;
        let mut colour = colour.clone();
        if colour.scalar == Scalar::Float(16) {
            colour.parts.iter_mut().for_each(|part| *part = convert_float(b, *part, 32, None));
            colour.scalar = Scalar::Float(32);
        }
        let colour = words(&colour, self.geometry.channels())?;
        b.write_image(self.geometry, self.handle, place, colour);
        Ok(())
    }

    /// As SPIR-V numbers it.
    pub fn channel_order(self, b: &mut Builder) -> Value {
        self.translate(b, Tag::CHANNEL_ORDER, &ORDERS.map(|order| order as u32))
    }

    /// As SPIR-V numbers it.
    pub fn channel_type(self, b: &mut Builder) -> Value {
        self.translate(b, Tag::CHANNEL_TYPE, &TYPES.map(|data_type| data_type as u32))
    }

    fn translate(self, b: &mut Builder, bits: Range<u32>, table: &[u32]) -> Value {
        let number = b.handle_field(self.handle, bits);
        let names: Parts = table.iter().map(|&name| b.constant(Type::I32, name.into())).collect();
        pick(b, number, &names, number)
    }
}
