//! The instructions on images and samplers. A sampled image is the two handles.

use super::Decoder;
use crate::Result;
use crate::front::builtins::images::{Image, constant_sampler};
use crate::front::common::{Parts, Row, one};
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, invalid};
use crate::ir::Value;

impl Decoder<'_, '_> {
    /// An image, and its sampler if it is a sampled one.
    fn image(&mut self, id: Id) -> Result<(Image, Option<Value>)> {
        let operand = self.operand(id)?;
        let Some(geometry) = self.module.types.get(operand.ty)?.image else {
            return invalid(format!("%{id} is no image"));
        };
        Ok((Image { handle: operand.parts[0], geometry }, operand.parts.get(1).copied()))
    }

    pub(super) fn constant_sampler(&mut self, inst: &Instruction) -> Result<Parts> {
        let [_, _, addressing, is_normalized, filter] = inst.first()?;
        constant_sampler(&mut self.body.b, addressing, is_normalized, filter).map(one)
    }

    /// `OpImageRead` and `OpImageSampleExplicitLod`
    pub(super) fn read_image(&mut self, inst: &Instruction) -> Result<Parts> {
        let [ty, _, image, place] = inst.first()?;
        let (image, sampler) = self.image(image)?;
        let place = self.built_in_argument(place)?;
        let result = Row { scalar: self.result_element(inst)?, length: self.module.types.get(ty)?.parts };
        image.read(&mut self.body.b, sampler, &place, result)
    }

    pub(super) fn write_image(&mut self, inst: &Instruction) -> Result<()> {
        let [image, place, colour] = inst.first()?;
        let (image, _) = self.image(image)?;
        let place = self.built_in_argument(place)?;
        let colour = self.built_in_argument(colour)?;
        image.write(&mut self.body.b, &place, &colour)
    }

    pub(super) fn query_image(&mut self, inst: &Instruction) -> Result<Parts> {
        let (image, _) = self.image(inst.first::<3>()?[2])?;
        let ty = self.result_element(inst)?.ty();
        let b = &mut self.body.b;
        let answers = match inst.opcode {
            Opcode::Image => return Ok(one(image.handle)),
            Opcode::ImageQueryOrder => one(image.channel_order(b)),
            Opcode::ImageQueryFormat => one(image.channel_type(b)),
            _ => (0..image.geometry.coordinates()).map(|axis| b.image_size(image.handle, axis)).collect(),
        };
        Ok(answers.into_iter().map(|answer| b.resize(ty, answer, false)).collect())
    }
}
