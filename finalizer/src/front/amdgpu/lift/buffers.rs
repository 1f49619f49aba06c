//! Accesses through a buffer's descriptor, which is four scalar registers. Compilers reach private memory that way.

use super::Lifter;
use super::memory::{Address, Piece, pieces};
use crate::front::amdgpu::decode::Instruction;
use crate::front::amdgpu::table::{Format, Transfer, Ty};
use crate::ir::{Op, Segment, Type, Value, WaveOp};
use gangway_code_object::amdgpu::WAVE_SIZE;

/// The bit in a descriptor's last word that gives each lane memory of its own.
pub const ADDS_LANE: u32 = 1 << 23;

/// A descriptor, and the operands that are added to its base.
pub struct Buffer {
    descriptor: Vec<Value>,
    index: Value,
    offset: Value,
    scalar_offset: Value,
}

impl Lifter<'_> {
    pub fn buffer(&mut self, it: &Instruction) -> Buffer {
        let [vector, _, descriptor] = it.sources.map(|source| source.operand);
        let addressing = it.addressing;
        let zero = self.word(0);
        let mut buffer = Buffer {
            descriptor: self.read_registers(descriptor, 4),
            index: zero,
            offset: zero,
            scalar_offset: self.read_word(addressing.scalar_offset, Ty::U32),
        };
        if addressing.has_index {
            buffer.index = self.read_word(vector, Ty::U32);
        }
        if addressing.has_offset {
            buffer.offset = self.read_word(vector.plus(addressing.has_index.into()), Ty::U32);
        }
        if it.format == Format::Smem {
            // Here it counts in the test of the range.
            std::mem::swap(&mut buffer.offset, &mut buffer.scalar_offset);
        }
        buffer
    }

    /// Which kind of buffer it is becomes a constant once the registers are values.
    pub fn reach_buffer(
        &mut self,
        it: &Instruction,
        transfer: Transfer,
        buffer: &Buffer,
        data: &[Value],
    ) -> Vec<Value> {
        let flag = self.b.imm(Op::And, buffer.descriptor[3], ADDS_LANE.into());
        let is_private = self.b.imm(Op::Eq, flag, ADDS_LANE.into());
        let private = |this: &mut Self| {
            // The scalar offset counts the bytes of all lanes.
            let frame = this.b.imm(Op::UDiv, buffer.scalar_offset, WAVE_SIZE.into());
            let offset = this.b.op(Op::Add, [buffer.offset, frame]);
            let address = this.private_address(offset);
            this.reach(it, transfer, address, data)
        };
        self.either(is_private, private, |this, _| this.reach_global_buffer(it, transfer, buffer, data))
    }

    /// Outside the buffer's range, a load gives zero and a store does nothing.
    fn reach_global_buffer(
        &mut self,
        it: &Instruction,
        transfer: Transfer,
        buffer: &Buffer,
        data: &[Value],
    ) -> Vec<Value> {
        let b = &mut self.b;
        let high = b.extend_low(buffer.descriptor[1], 16, false);
        let base = b.wave(WaveOp::Join, [buffer.descriptor[0], high]);
        let stride = b.imm(Op::UShr, buffer.descriptor[1], 16);
        let stride = b.extend_low(stride, 14, false);
        let [index, wide_stride, scalar_offset] =
            [buffer.index, stride, buffer.scalar_offset].map(|word| b.resize(Type::I64, word, false));
        let start = b.op(Op::Add, [base, scalar_offset]);
        let record = b.multiply_add(index, wide_stride, start);
        let zero = self.word(0);
        let mut words = Vec::new();
        for piece in pieces(it, transfer, false) {
            let offset = self.b.imm(Op::Add, buffer.offset, piece.offset);
            let is_inside = self.is_in_range(it, buffer, stride, offset, piece.width.bytes());
            let offset = self.b.resize(Type::I64, offset, false);
            let address = Address { segment: Segment::Global, value: self.b.op(Op::Add, [record, offset]) };
            let piece = Piece { offset: 0, ..piece };
            words.extend(self.only_if(is_inside, zero, |this| this.access(it, transfer, address, piece, data)));
        }
        words
    }

    /// The descriptor picks one of four tests.
    fn is_in_range(&mut self, it: &Instruction, buffer: &Buffer, stride: Value, offset: Value, bytes: u32) -> Value {
        let b = &mut self.b;
        let records = buffer.descriptor[2];
        if it.format == Format::Smem {
            let unit = b.imm(Op::UMax, stride, 1);
            let [offset, unit, records] = [offset, unit, records].map(|word| b.resize(Type::I64, word, false));
            let size = b.op(Op::Mul, [unit, records]);
            return b.op(Op::ULt, [offset, size]);
        }
        // In a buffer of bytes, the scalar offset takes away from the size.
        let taken = b.op(Op::UMin, [buffer.scalar_offset, records]);
        let size = b.op(Op::Sub, [records, taken]);
        let leaves = b.leaves(offset, bytes, size);
        let mut is_inside = b.not(leaves);
        let has_record = b.op(Op::ULt, [buffer.index, records]);
        let is_in_record = b.op(Op::ULt, [offset, stride]);
        let is_empty = b.imm(Op::Eq, records, 0);
        let tests = [b.op(Op::And, [has_record, is_in_record]), has_record, b.not(is_empty)];
        let choice = b.imm(Op::UShr, buffer.descriptor[3], 28);
        let choice = b.extend_low(choice, 2, false);
        for (number, test) in (0..).zip(tests) {
            let is_chosen = b.imm(Op::Eq, choice, number);
            is_inside = b.select(is_chosen, test, is_inside);
        }
        is_inside
    }
}
