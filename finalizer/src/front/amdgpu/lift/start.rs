//! What the registers hold when a wave starts.

use super::Lifter;
use super::buffers::ADDS_LANE;
use crate::front::amdgpu::decode::{EXEC, Operand};
use crate::front::amdgpu::flow::Site;
use crate::ir::{Leaf, Op, Type, Value, WaveOp};
use gangway_code_object::amdgpu::{UserRegister, WAVE_SIZE};

impl Lifter<'_> {
    pub fn start(&mut self) {
        let descriptor = &self.kernel.descriptor;
        let exists = self.b.wave(WaveOp::Exists, []);
        let exec = self.mask(exists);
        self.set_scalar(Operand::Scalar(EXEC), exec);
        let zero = self.word(0);
        self.write_words(Operand::Scalar(EXEC + 1), &[zero], exists);

        let user = Vec::from_iter(descriptor.user_registers.iter().flat_map(|&register| self.user_words(register)));
        self.write_words(Operand::Scalar(0), &user, exists);
        let system = self.system_words();
        self.write_words(Operand::Scalar(descriptor.user_register_count as u16), &system, exists);
        for axis in 0..descriptor.local_id_count {
            let id = self.b.leaf(Leaf::LocalId(axis as usize), Type::I32);
            self.set_all_lanes(axis as u16, id);
        }
        let mode = self.word(descriptor.float_mode);
        self.set_mode(mode);
        self.store_registers();
        self.b.jump(self.blocks[&Site { activation: 0, address: self.kernel.entry }]);
    }

    fn user_words(&mut self, register: UserRegister) -> Vec<Value> {
        let wide = match register {
            UserRegister::PrivateBuffer => return [0, 0, u32::MAX, ADDS_LANE].map(|bits| self.word(bits)).into(),
            UserRegister::PrivateSegmentSize => return vec![self.b.leaf(Leaf::PrivateSegmentSize, Type::I32)],
            UserRegister::Packet => Leaf::Packet,
            UserRegister::Queue => Leaf::Queue,
            UserRegister::Kernarg => Leaf::KernargBase,
            UserRegister::PacketId => Leaf::PacketId,
            UserRegister::FlatScratch => Leaf::Const(0),
        };
        let wide = self.b.leaf(wide, Type::I64);
        self.split(wide)
    }

    fn system_words(&mut self) -> Vec<Value> {
        let descriptor = &self.kernel.descriptor;
        let axes = (0..3).filter(|&axis| descriptor.has_group_id[axis]);
        let mut words = Vec::from_iter(axes.map(|axis| self.b.leaf(Leaf::GroupId(axis), Type::I32)));
        if descriptor.has_group_info {
            words.push(self.group_info());
        }
        if descriptor.has_private_offset {
            words.push(self.word(0));
        }
        words
    }

    /// The number of waves in the work-group, this one's number from bit 20 on, and on top whether it is the first.
    fn group_info(&mut self) -> Value {
        let b = &mut self.b;
        let items = b.group_items();
        let padded = b.align_up(items, WAVE_SIZE);
        let count = b.imm(Op::UDiv, padded, WAVE_SIZE.into());
        let number = b.leaf(Leaf::SubGroupId, Type::I32);
        let placed = b.imm(Op::Shl, number, 20);
        let is_first = b.imm(Op::Eq, number, 0);
        let upper = b.select_constant(is_first, 1 << 31, placed);
        b.op(Op::Or, [count, upper])
    }
}
