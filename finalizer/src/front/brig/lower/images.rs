//! The instructions for images and samplers, and the variables that start as one.

use super::Lowering;
use super::body::Body;
use super::operands::wrong_type;
use crate::Result;
use crate::front::brig::entries::{Instruction, Operand};
use crate::front::brig::format::{Class, DataType, kind};
use crate::front::brig::invalid;
use crate::ir::{Kind, Scope, Type, Value};
use gangway_code_object::{Allocation, SymbolName, Variable, VariableSegment};
use gangway_image::{Coordinates, Descriptor, Geometry, Read, Sampler, Shape, Tag};

fn geometry(number: u8) -> Result<Geometry> {
    Geometry::from_number(number.into()).map_or_else(|| invalid(format!("there is no geometry {number}")), Ok)
}

fn elements<'a, 'm>(operand: &'a Operand<'m>, count: usize) -> Result<&'a [Operand<'m>]> {
    Some(operand.elements()?)
        .filter(|all| all.len() == count)
        .map_or_else(|| invalid("its operands do not fit its geometry"), Ok)
}

fn check_word(ty: DataType) -> Result<DataType> {
    if (ty.bits, ty.elements) == (32, 1) { Ok(ty) } else { wrong_type(ty) }
}

impl Body<'_, '_> {
    fn image(&mut self, operand: &Operand) -> Result<Value> {
        let image = self.read(operand, DataType::U64)?;
        let descriptor = self.b.image_descriptor(image);
        self.check_valid(descriptor);
        Ok(image)
    }

    fn read_words(&mut self, operand: &Operand, ty: DataType, count: usize) -> Result<Vec<Value>> {
        elements(operand, count)?.iter().map(|element| self.read(element, check_word(ty)?)).collect()
    }

    /// `rdimage`, `ldimage` and `stimage`
    pub fn access_image(&mut self, inst: &Instruction) -> Result<()> {
        let entry = inst.format(kind::INST_IMAGE)?;
        let ty = DataType::decode(entry.u16(14))?;
        let geometry = geometry(entry.u8(16))?;
        let (colour, sources) = inst.split(if inst.name == "rdimage" { 3 } else { 2 })?;
        let image = self.image(&sources[0])?;
        let place = self.read_words(&sources[sources.len() - 1], ty, geometry.coordinates())?;
        let sampler = match inst.name {
            "rdimage" => self.read(&sources[1], DataType::U64)?,
            _ if ty.is_float() => return wrong_type(ty),
            "ldimage" => self.b.constant(Type::I64, Tag::of_sampler(Sampler::PLAIN).handle()),
            _ => {
                let colour = self.read_words(colour, inst.ty, geometry.channels())?;
                self.b.write_image(geometry, image, &place, &colour);
                return Ok(());
            }
        };
        let coordinates = if ty.class == Class::Float { Coordinates::HsaFloats } else { Coordinates::Integers };
        let channels = self.b.read_image(Read { geometry, coordinates }, [image, sampler], &place);
        let mut pairs = elements(colour, geometry.channels())?.iter().zip(channels);
        pairs.try_for_each(|(destination, channel)| self.write(destination, check_word(inst.ty)?, channel))
    }

    pub fn query_image(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source] = inst.operands()?;
        let entry = inst.format(kind::INST_QUERY_IMAGE)?;
        let image = self.image(source)?;
        let geometry = geometry(entry.u8(14))?;
        let result = match usize::from(entry.u8(15)) {
            axis @ 0..=2 if axis < geometry.dimensions() => self.b.image_size(image, axis),
            3 if geometry.is_array() => self.b.image_size(image, geometry.dimensions()),
            4 => self.b.handle_field(image, Tag::CHANNEL_ORDER),
            5 => self.b.handle_field(image, Tag::CHANNEL_TYPE),
            other => return invalid(format!("its geometry has no property {other}")),
        };
        self.write(destination, inst.ty, result)
    }

    pub fn query_sampler(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source] = inst.operands()?;
        let property = inst.format(kind::INST_QUERY_SAMPLER)?.u8(12);
        let Some(bits) = [Tag::ADDRESSING, Tag::COORDINATES, Tag::FILTER].into_iter().nth(property.into()) else {
            return invalid(format!("a sampler has no property {property}"));
        };
        let sampler = self.read(source, DataType::U64)?;
        let result = self.b.handle_field(sampler, bits);
        self.write(destination, inst.ty, result)
    }

    /// An image is shared within a work-group at most.
    pub fn fence_images(&mut self) -> Result<()> {
        self.b.effect(Kind::Fence(Scope::Group), &[]);
        Ok(())
    }
}

impl Lowering<'_> {
    /// Adds a variable that holds an image's descriptor and then its texels, and returns its index.
    pub(super) fn add_image(&mut self, owner: &SymbolName, shape: &Shape) -> u32 {
        let index = self.unit.variables.len() as u32;
        let header = size_of::<Descriptor>() as u64;
        self.unit.variables.push(Variable {
            symbol: owner.clone(),
            visible: false,
            segment: VariableSegment::Global,
            allocation: Allocation::Agent,
            size: header + shape.bytes,
            alignment: align_of::<Descriptor>() as u32,
            is_const: false,
            definition: Some(Descriptor::new(shape, header).to_bytes().into()),
            addresses: vec![(std::mem::offset_of!(Descriptor, texels) as u64, index)],
        });
        index
    }
}
