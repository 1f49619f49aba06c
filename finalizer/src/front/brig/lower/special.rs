//! What a work-item can ask about itself and its dispatch.

use super::body::Body;
use super::integer::word_type;
use super::memory::SEGMENT_NULL;
use crate::Result;
use crate::front::brig::entries::Instruction;
use crate::front::brig::format::{DataType, Space, kind};
use crate::front::brig::{invalid, unsupported};
use crate::ir::{Leaf, Type, Value};
use gangway_code_object::abi::Request;

type PerDimension = fn(usize) -> Leaf;

impl Body<'_, '_> {
    pub fn query(&mut self, inst: &Instruction) -> Result<()> {
        let value = match inst.name {
            "workitemabsid" => self.in_dimension(inst, Leaf::AbsoluteId)?,
            "workitemid" => self.in_dimension(inst, Leaf::LocalId)?,
            "workgroupid" => self.in_dimension(inst, Leaf::GroupId)?,
            "gridsize" => self.in_dimension(inst, Leaf::GridSize)?,
            "gridgroups" => self.in_dimension(inst, Leaf::GroupCount)?,
            "workgroupsize" => self.in_dimension(inst, Leaf::GroupSize)?,
            "currentworkgroupsize" => self.in_dimension(inst, Leaf::GroupExtent)?,
            "workitemflatabsid" => self.flattened(inst, Leaf::AbsoluteId, Leaf::GridSize)?,
            "workitemflatid" => self.flattened(inst, Leaf::LocalId, Leaf::GroupSize)?,
            "currentworkitemflatid" => self.flattened(inst, Leaf::LocalId, Leaf::GroupExtent)?,
            "cuid" => self.request(Request::ComputeUnit, Vec::new()),
            "maxcuid" => self.request(Request::LastComputeUnit, Vec::new()),
            "waveid" => {
                let item = self.flattened(inst, Leaf::LocalId, Leaf::GroupSize)?;
                let item = self.b.resize(Type::I64, item, false);
                self.request(Request::Wavefront, vec![item])
            }
            "maxwaveid" => self.request(Request::LastWavefront, Vec::new()),
            "dim" => self.b.leaf(Leaf::Dimensions, Type::I32),
            "packetid" => self.b.leaf(Leaf::PacketId, Type::I64),
            "packetcompletionsig" => self.b.leaf(Leaf::CompletionSignal, Type::I64),
            "kernargbaseptr" => self.b.leaf(Leaf::KernargBase, Type::I64),
            "groupbaseptr" | "laneid" | "activelaneid" => self.b.constant(Type::I32, 0),
            "nullptr" => match Space::decode(inst.format(kind::INST_SEG)?.u8(12))?.address() {
                DataType::U32 => self.b.constant(Type::I32, SEGMENT_NULL),
                _ => self.b.constant(Type::I64, 0),
            },
            _ => return unsupported("this instruction"),
        };
        let Some(destination) = inst.operands.first() else { return invalid("it has no destination") };
        let value = self.b.resize(word_type(inst.ty)?, value, false);
        self.write(destination, inst.ty, value)
    }

    fn in_dimension(&mut self, inst: &Instruction, leaf: PerDimension) -> Result<Value> {
        let [_, dimension] = inst.operands()?;
        let dimension = self.read(dimension, DataType::U32)?;
        match self.b.f.as_const(dimension) {
            Some(dimension @ 0..3) => Ok(self.b.leaf(leaf(dimension as usize), Type::I32)),
            _ => invalid("its dimension must be the constant 0, 1 or 2"),
        }
    }

    fn flattened(&mut self, inst: &Instruction, id: PerDimension, size: PerDimension) -> Result<Value> {
        Ok(self.b.flattened(word_type(inst.ty)?, id, size))
    }
}
