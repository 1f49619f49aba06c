//! The encodings of vector instructions.

use super::{Decoded, Instruction, Operand, Part, Reader, Refusal, Rest, VCC};
use crate::front::amdgpu::table::{Exchange, Format, Meaning};

/// Codes for the first source, which say that a second word has that source and more.
const DPP8: u32 = 233;
const DPP8_FROM_INACTIVE: u32 = 234;
const SDWA: u32 = 249;
const DPP16: u32 = 250;

const FIRST_VECTOR_CODE: u32 = 256;
/// Where the short encodings' opcodes are among those of VOP3.
const FIRST_VOP2: u32 = 0x100;
const FIRST_VOP1: u32 = 0x180;

/// Says that each lane takes its first source from another lane.
#[derive(Clone, Copy, Debug)]
pub struct Dpp {
    /// For each lane, the one that it reads, unless that is outside its row.
    pub lanes: [Option<u8>; 32],
    /// A bit for each lane that may write its result.
    pub writers: u32,
    pub reads_inactive: bool,
    /// Whether a lane that has nothing to read takes zero. Otherwise it writes nothing.
    pub takes_zero: bool,
}

impl Reader {
    pub(super) fn short_vector(&mut self) -> Decoded<Instruction> {
        let opcode = match self.field(25, 6) {
            0x3e => self.field(17, 8),
            0x3f => FIRST_VOP1 + self.field(9, 8),
            opcode => FIRST_VOP2 + opcode,
        };
        let mut instruction = self.start(Format::Vop3, opcode)?;
        let is_comparison = opcode < FIRST_VOP2;
        instruction.destination.operand =
            if is_comparison { Operand::Scalar(VCC) } else { self.destination(&instruction, 17) };
        if instruction.row.gives_carry() {
            instruction.carry = Operand::Scalar(VCC);
        }
        instruction.sources.iter_mut().for_each(|source| source.takes_upper = true);
        let first = self.field(0, 9);
        let mut codes = [first, FIRST_VECTOR_CODE + self.field(9, 8)];
        if [DPP8, DPP8_FROM_INACTIVE, SDWA, DPP16].contains(&first) {
            self.words = 2;
            codes[0] = FIRST_VECTOR_CODE + self.field(32, 8);
        }
        match first {
            DPP8 | DPP8_FROM_INACTIVE => instruction.dpp = Some(self.dpp8(first == DPP8_FROM_INACTIVE)),
            DPP16 => self.dpp16(&mut instruction)?,
            SDWA => self.sdwa(&mut instruction, &mut codes, is_comparison)?,
            _ => {}
        }
        self.fill(&mut instruction, &codes)?;
        Ok(instruction)
    }

    fn destination(&self, instruction: &Instruction, first: u32) -> Operand {
        match instruction.row.meaning {
            Meaning::Compare { .. } | Meaning::Exchange(Exchange::ReadFirstLane | Exchange::ReadLane) => {
                self.scalar_register(first)
            }
            _ => self.vector_register(first),
        }
    }

    fn scale(&self, first: u32) -> i32 {
        [0, 1, 2, -1][self.field(first, 2) as usize]
    }

    pub(super) fn long_vector(&mut self) -> Decoded<Instruction> {
        let mut instruction = self.start(Format::Vop3, self.field(16, 10))?;
        instruction.destination.operand = self.destination(&instruction, 0);
        instruction.destination.clamps = self.flag(15);
        instruction.destination.scale = self.scale(59);
        self.fill(&mut instruction, &[32, 41, 50].map(|first| self.field(first, 9)))?;
        for (index, source) in (0..).zip(&mut instruction.sources) {
            source.is_negated = self.flag(61 + index);
        }
        if instruction.row.gives_carry() {
            instruction.carry = self.scalar_register(8);
            return Ok(instruction);
        }
        // Some instructions give `op_sel` a meaning of their own.
        instruction.immediate = self.field(11, 4) as i32;
        for (index, (source, ty)) in (0..).zip(instruction.sources.iter_mut().zip(instruction.row.operands)) {
            source.is_absolute = self.flag(8 + index);
            source.part = (self.flag(11 + index) && ty.bits() == 16).then_some(Part::HIGH_HALF);
        }
        if self.flag(14) && instruction.row.result.is_some_and(|ty| ty.bits() == 16) {
            instruction.destination.part = Some((Part::HIGH_HALF, Rest::Kept));
        }
        Ok(instruction)
    }

    pub(super) fn packed(&mut self) -> Decoded<Instruction> {
        let mut instruction = self.start(Format::Vop3p, self.field(16, 7))?;
        instruction.destination.operand = self.vector_register(0);
        instruction.destination.clamps = self.flag(15);
        self.fill(&mut instruction, &[32, 41, 50].map(|first| self.field(first, 9)))?;
        for (index, (source, upper_bit)) in (0..).zip(instruction.sources.iter_mut().zip([59, 60, 14])) {
            source.part = self.flag(11 + index).then_some(Part::HIGH_HALF);
            source.is_negated = self.flag(61 + index);
            source.takes_upper = self.flag(upper_bit);
            source.negates_upper = self.flag(8 + index);
        }
        Ok(instruction)
    }

    fn part(&self, first: u32) -> Decoded<Option<Part>> {
        match self.field(first, 3) {
            byte @ 0..4 => Ok(Some(Part { first: 8 * byte, bits: 8 })),
            4 => Ok(Some(Part::LOW_HALF)),
            5 => Ok(Some(Part::HIGH_HALF)),
            6 => Ok(None),
            _ => Err(Refusal::Unknown(self.field(0, 32))),
        }
    }

    fn sdwa(&self, instruction: &mut Instruction, codes: &mut [u32; 2], is_comparison: bool) -> Decoded {
        for ((source, code), first) in instruction.sources.iter_mut().zip(codes).zip([48, 56]) {
            source.part = self.part(first)?;
            source.extends_sign = self.flag(first + 3);
            source.is_negated = self.flag(first + 4);
            source.is_absolute = self.flag(first + 5);
            if self.flag(first + 7) {
                *code -= FIRST_VECTOR_CODE;
            }
        }
        let destination = &mut instruction.destination;
        if is_comparison {
            if self.flag(47) {
                destination.operand = self.scalar_register(40);
            }
            return Ok(());
        }
        let rest = [Rest::Zero, Rest::Sign, Rest::Kept].get(self.field(43, 2) as usize);
        let rest = *rest.ok_or(Refusal::Unknown(self.field(0, 32)))?;
        destination.part = Some((self.part(40)?.unwrap_or(Part { first: 0, bits: 32 }), rest));
        destination.clamps = self.flag(45);
        destination.scale = self.scale(46);
        Ok(())
    }

    fn dpp8(&self, reads_inactive: bool) -> Dpp {
        let pick = |lane: usize| Some(lane as u8 & !7 | self.field(40 + 3 * (lane as u32 & 7), 3) as u8);
        Dpp { lanes: std::array::from_fn(pick), writers: u32::MAX, reads_inactive, takes_zero: true }
    }

    fn dpp16(&self, instruction: &mut Instruction) -> Decoded {
        for (source, first) in instruction.sources.iter_mut().zip([52, 54]) {
            source.is_negated = self.flag(first);
            source.is_absolute = self.flag(first + 1);
        }
        let control = self.field(40, 9);
        let mut lanes = [None; 32];
        let mut writers = 0;
        for (lane, source) in (0..).zip(&mut lanes) {
            let in_row = row_source(control, lane & 15).ok_or(Refusal::Unknown(self.field(0, 32)))?;
            *source = (0..16).contains(&in_row).then_some((lane & 16 | in_row) as u8);
            let is_enabled = self.flag(60 + lane as u32 / 16) && self.flag(56 + lane as u32 / 4 % 4);
            writers |= u32::from(is_enabled) << lane;
        }
        instruction.dpp = Some(Dpp { lanes, writers, reads_inactive: self.flag(50), takes_zero: self.flag(51) });
        Ok(())
    }
}

/// The place in its row that a lane at `own` reads, which may be outside it. `None` if the control is unknown.
fn row_source(control: u32, own: i32) -> Option<i32> {
    let count = control as i32 & 15;
    Some(match control {
        0x000..=0x0ff => own & !3 | control as i32 >> (2 * (own & 3)) & 3,
        0x101..=0x10f => own + count,
        0x111..=0x11f => own - count,
        0x121..=0x12f => (own - count) & 15,
        0x140 => own ^ 15,
        0x141 => own ^ 7,
        0x150..=0x15f => count,
        0x160..=0x16f => own ^ count,
        _ => return None,
    })
}
