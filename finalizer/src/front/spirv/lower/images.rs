//! Images and samplers. Each is its HSA handle, and a sampled image is the two handles.

use super::Parts;
use super::body::Body;
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::types::Scalar;
use crate::front::spirv::{Id, invalid, unsupported};
use crate::ir::{Op, Type, Value};
use ::spirv::{ImageChannelDataType as DataType, ImageChannelOrder as Order};
use gangway_image::{Coordinates, Geometry, Read, Sampler, Tag};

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

impl Body<'_, '_> {
    /// The handles of an image or a sampled one.
    fn image(&mut self, id: Id) -> Result<(Geometry, Parts)> {
        let operand = self.operand(id)?;
        let image = self.module.types.get(operand.ty)?.image;
        image.map_or_else(|| invalid(format!("%{id} is no image")), |geometry| Ok((geometry, operand.parts)))
    }

    /// The first `count` elements of a vector of 32-bit numbers.
    fn words(&mut self, id: Id, count: usize) -> Result<Parts> {
        let operand = self.operand(id)?;
        match (self.element(&operand)?, operand.parts.get(..count)) {
            (Scalar::Int(32) | Scalar::Float(32), Some(parts)) => Ok(parts.into()),
            (Scalar::Float(16), _) => unsupported("an image access with half"),
            _ => invalid(format!("%{id} is not {count} numbers of 32 bits")),
        }
    }

    pub fn constant_sampler(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, addressing, coordinates, filter] = inst.first()?;
        // OpenCL leaves it open what repeating does to coordinates that are not normalized.
        let addressing = if coordinates == 0 && matches!(addressing, 3 | 4) { 0 } else { addressing };
        let Some(sampler) = Sampler::from_numbers(addressing, coordinates, filter) else {
            return invalid("it has an unknown mode");
        };
        Ok(Parts::from_elem(self.b.constant(Type::I64, Tag::of_sampler(sampler).handle()), 1))
    }

    /// `OpImageRead` and `OpImageSampleExplicitLod`. There is only one level of detail.
    pub fn read_image(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, _, image, place] = inst.first()?;
        let (geometry, handles) = self.image(image)?;
        let place = self.words(place, geometry.coordinates())?;
        let plain = self.b.constant(Type::I64, Tag::of_sampler(Sampler::PLAIN).handle());
        let coordinates =
            if self.b.ty(place[0]).is_float() { Coordinates::OpenClFloats } else { Coordinates::Integers };
        let handles = [handles[0], handles.get(1).copied().unwrap_or(plain)];
        let mut channels = self.b.read_image(Read { geometry, coordinates }, handles, &place);
        let scalar @ (Scalar::Int(32) | Scalar::Float(32)) = self.result_element(inst)? else {
            return unsupported("an image access with other than 32-bit numbers");
        };
        // A depth may be read as the first of four.
        channels.resize(self.module.types.get(ty)?.parts as usize, self.b.constant(Type::I32, 0));
        Ok(channels.into_iter().map(|bits| self.b.bitcast(scalar.ty(), bits)).collect())
    }

    pub fn write_image(&mut self, inst: &Instruction) -> Result<()> {
        let [image, place, colour] = inst.first()?;
        let (geometry, handles) = self.image(image)?;
        let (place, colour) = (self.words(place, geometry.coordinates())?, self.words(colour, geometry.channels())?);
        self.b.write_image(geometry, handles[0], &place, &colour);
        Ok(())
    }

    pub fn query_image(&mut self, inst: &Instruction) -> Result<Parts> {
        let (geometry, handles) = self.image(inst.first::<3>()?[2])?;
        let (image, ty) = (handles[0], self.result_element(inst)?.ty());
        let answers = match inst.opcode {
            Opcode::Image => return Ok(Parts::from_elem(image, 1)),
            Opcode::ImageQueryOrder => vec![self.translate(image, Tag::CHANNEL_ORDER, &ORDERS.map(|it| it as u32))],
            Opcode::ImageQueryFormat => vec![self.translate(image, Tag::CHANNEL_TYPE, &TYPES.map(|it| it as u32))],
            _ => (0..geometry.coordinates()).map(|axis| self.b.image_size(image, axis)).collect(),
        };
        Ok(answers.into_iter().map(|answer| self.b.resize(ty, answer, false)).collect())
    }

    fn translate(&mut self, image: Value, bits: std::ops::Range<u32>, table: &[u32]) -> Value {
        let number = self.b.handle_field(image, bits);
        table.iter().zip(0..).fold(number, |otherwise, (&name, index)| {
            let is_it = self.b.imm(Op::Eq, number, index);
            self.b.select_constant(is_it, name.into(), otherwise)
        })
    }
}
