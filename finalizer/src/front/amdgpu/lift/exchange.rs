//! The instructions that move values between lanes.

use super::Lifter;
use crate::front::amdgpu::decode::{Dpp, Instruction, M0, Operand};
use crate::front::amdgpu::table::{Exchange, Ty};
use crate::ir::{AtomicOp, Kind, Op, Order, Segment, Site, Type, Value, WaveOp, Width};
use gangway_code_object::amdgpu::WAVE_SIZE;
use gangway_code_object::probe::Probe;

const LANE_MASK: u64 = WAVE_SIZE as u64 - 1;
const LANE_BITS: u32 = WAVE_SIZE.ilog2();

impl Lifter<'_> {
    fn lane(&mut self) -> Value {
        self.b.wave(WaveOp::Lane, [])
    }

    /// Whether this lane's bit is set in a constant.
    fn is_among(&mut self, lanes: u32) -> Value {
        let word = self.word(lanes);
        self.b.wave(WaveOp::LaneBit, [word])
    }

    /// Each lane's entry of a table of lanes' numbers, from one constant for each of their bits.
    fn look_up(&mut self, table: [u8; WAVE_SIZE as usize]) -> Value {
        let lane = self.lane();
        let mut number = self.word(0);
        for bit in 0..LANE_BITS {
            let column = (0..).zip(table).map(|(lane, entry)| u32::from(entry >> bit & 1) << lane).sum();
            let column = self.word(column);
            let shifted = self.b.op(Op::UShr, [column, lane]);
            let own = self.b.imm(Op::And, shifted, 1);
            let placed = self.b.imm(Op::Shl, own, bit.into());
            number = self.b.op(Op::Or, [placed, number]);
        }
        number
    }

    /// Another lane's value, or zero if that is inactive.
    fn pull(&mut self, value: Value, source: Value) -> Value {
        let exec = self.exec();
        let zero = self.word(0);
        let offered = self.b.select(exec, value, zero);
        self.b.wave(WaveOp::Shuffle, [offered, source])
    }

    /// The same for what HIP's `__shfl` becomes, which promises nothing of an inactive lane.
    fn shuffle(&mut self, value: Value, source: Value) -> Value {
        if !self.is_checked {
            return self.pull(value, source);
        }
        let exec = self.exec();
        let zero = self.b.push(Kind::Unset(Site::new(Probe::InactiveLane)), Type::I32, &[]);
        let offered = self.b.select(exec, value, zero);
        self.b.wave(WaveOp::Shuffle, [offered, source])
    }

    /// Another lane's value, and whether it counts as read.
    fn fetch(&mut self, value: Value, source: Value, reads_inactive: bool) -> (Value, Value) {
        if reads_inactive {
            return (self.b.wave(WaveOp::Shuffle, [value, source]), self.b.constant(Type::Bool, 1));
        }
        let exec = self.exec();
        let active = self.b.wave(WaveOp::Ballot, [exec]);
        let shifted = self.b.op(Op::UShr, [active, source]);
        let bit = self.b.imm(Op::And, shifted, 1);
        let all_are_active = self.b.imm(Op::Eq, active, u64::MAX);
        let is_active = self.b.imm(Op::Eq, bit, 1);
        (self.pull(value, source), self.b.op(Op::Or, [all_are_active, is_active]))
    }

    /// The first operand of an instruction with DPP, and the lanes that write its result.
    pub fn read_by_dpp(&mut self, value: Value, dpp: &Dpp) -> (Value, Value) {
        let source = self.look_up(dpp.lanes.map(|lane| lane.unwrap_or(0)));
        let in_row =
            self.is_among((0..).zip(dpp.lanes).map(|(lane, source)| u32::from(source.is_some()) << lane).sum());
        let (fetched, is_read) = self.fetch(value, source, dpp.reads_inactive);
        let exec = self.exec();
        let is_enabled = self.is_among(dpp.writers);
        let lanes = self.b.op(Op::And, [exec, is_enabled]);
        if dpp.takes_zero {
            let zero = self.word(0);
            return (self.b.select(in_row, fetched, zero), lanes);
        }
        let is_valid = self.b.op(Op::And, [in_row, is_read]);
        (fetched, self.b.op(Op::And, [lanes, is_valid]))
    }

    pub fn exchange(&mut self, it: &Instruction, exchange: Exchange) {
        let [first, second, third] = it.sources.map(|source| self.read_word(source.operand, Ty::U32));
        let mut lanes = self.exec();
        let result = match exchange {
            Exchange::ReadFirstLane => self.b.wave(WaveOp::FirstActive, [first, lanes]),
            Exchange::ReadLane => return self.read_lane(it, first, second),
            Exchange::WriteLane => return self.write_lane(it, second),
            Exchange::CountBelow => self.count_below(first, second),
            Exchange::CountInto(op) => self.count_into(op, it.immediate as u64, lanes),
            Exchange::PermuteRow { is_other } => {
                let source = self.pick_in_row([second, third], is_other);
                let [reads_inactive, takes_zero] = [1, 2].map(|bit| it.immediate & bit != 0);
                let (fetched, is_read) = self.fetch(first, source, reads_inactive);
                if !takes_zero {
                    lanes = self.b.op(Op::And, [lanes, is_read]);
                }
                fetched
            }
            Exchange::Swizzle => {
                let source = self.look_up(std::array::from_fn(|lane| swizzled(it.immediate as u32, lane as u32)));
                self.pull(first, source)
            }
            Exchange::Pull => {
                let source = self.addressed_lane(first, it.immediate);
                self.shuffle(second, source)
            }
            Exchange::Push => {
                let target = self.addressed_lane(first, it.immediate);
                self.push(second, target)
            }
        };
        self.write_words(it.destination.operand, &[result], lanes);
    }

    /// Compilers spill scalar registers to lanes of vector ones. Those keep both their forms.
    fn read_lane(&mut self, it: &Instruction, register: Value, lane: Value) {
        let lane = self.b.imm(Op::And, lane, LANE_MASK);
        let word = self.b.wave(WaveOp::Shuffle, [register, lane]);
        let mut values = self.number(word);
        if let (Operand::Vector(number), Some(constant)) = (it.sources[0].operand, self.b.f.as_const(lane)) {
            let is_spilled = self.b.wave(WaveOp::IsSpilled, [register, lane]);
            let spilled = self.spilled(number, constant);
            values = self.choose(is_spilled, spilled, values);
        }
        self.set_scalar(it.destination.operand, values);
    }

    fn write_lane(&mut self, it: &Instruction, lane: Value) {
        let Operand::Vector(number) = it.destination.operand else { return };
        let values = self.read_duals(it.sources[0].operand, Ty::U32)[0];
        let lane = self.b.imm(Op::And, lane, LANE_MASK);
        let before = self.vector_register(number);
        let after = if let Some(constant) = self.b.f.as_const(lane) {
            self.set_spilled(number, constant, values);
            self.b.wave(WaveOp::WriteLane, [before, values.word, lane])
        } else {
            let own = self.lane();
            let is_meant = self.b.op(Op::Eq, [own, lane]);
            self.b.select(is_meant, values.word, before)
        };
        self.set_all_lanes(number, after);
    }

    /// Compilers put the counter's address in the low half of M0.
    fn count_into(&mut self, op: Op, offset: u64, lanes: Value) -> Value {
        let base = self.scalar_word(M0);
        let base = self.b.extend_low(base, 16, false);
        let active = self.b.wave(WaveOp::Ballot, [lanes]);
        let count = self.b.op(Op::CountOnes, [active]);
        let own = self.lane();
        let first = self.b.wave(WaveOp::FirstActive, [own, lanes]);
        let is_first = self.b.op(Op::Eq, [own, first]);
        let counts = self.b.op(Op::And, [lanes, is_first]);
        let zero = self.word(0);
        let old = self.only_if(counts, zero, |this| {
            let (access, [segment, index]) = this.b.access(Segment::Group, Width::Word, base, offset);
            let atomic = Kind::Atomic(access, AtomicOp::Apply(op), Order::Relaxed);
            vec![this.b.push(atomic, Type::I32, &[segment, index, count])]
        });
        self.b.wave(WaveOp::FirstActive, [old[0], lanes])
    }

    fn count_below(&mut self, bits: Value, sum: Value) -> Value {
        let mut count = self.lane();
        if self.b.f.as_signed(bits) != Some(-1) {
            let one = self.word(1);
            let own = self.b.op(Op::Shl, [one, count]);
            let below = self.b.imm(Op::Sub, own, 1);
            let counted = self.b.op(Op::And, [bits, below]);
            count = self.b.op(Op::CountOnes, [counted]);
        }
        self.b.op(Op::Add, [count, sum])
    }

    /// The two words have four bits for each lane of a row.
    fn pick_in_row(&mut self, [low, high]: [Value; 2], is_other: bool) -> Value {
        let lane = self.lane();
        let b = &mut self.b;
        let upper = b.imm(Op::And, lane, 8);
        let is_lower = b.imm(Op::Eq, upper, 0);
        let word = b.select(is_lower, low, high);
        let first = b.imm(Op::Shl, lane, 2);
        let shifted = b.op(Op::UShr, [word, first]);
        let place = b.imm(Op::And, shifted, 15);
        let row = b.imm(Op::And, lane, 16);
        let row = b.imm(Op::Xor, row, if is_other { 16 } else { 0 });
        b.op(Op::Or, [row, place])
    }

    /// Each lane has four bytes of an address space.
    fn addressed_lane(&mut self, address: Value, offset: i32) -> Value {
        let address = self.b.imm(Op::Add, address, offset as u64);
        let word = self.b.imm(Op::UShr, address, 2);
        self.b.imm(Op::And, word, LANE_MASK)
    }

    /// Each lane gets the value of the highest one that has it for a target, or zero.
    fn push(&mut self, value: Value, target: Value) -> Value {
        let exec = self.exec();
        let lane = self.lane();
        let b = &mut self.b;
        let mut senders = b.wave(WaveOp::Ballot, [exec]);
        for bit in (0..LANE_BITS).map(|number| 1 << number) {
            let [is_set_in_target, is_set_here] = [target, lane].map(|number| {
                let masked = b.imm(Op::And, number, bit);
                b.imm(Op::Eq, masked, bit)
            });
            let counts = b.op(Op::And, [exec, is_set_in_target]);
            let with_bit = b.wave(WaveOp::Ballot, [counts]);
            let without = b.not(with_bit);
            let matching = b.select(is_set_here, with_bit, without);
            senders = b.op(Op::And, [senders, matching]);
        }
        let zeros = b.op(Op::LeadingZeros, [senders]);
        let highest = b.imm(Op::Xor, zeros, LANE_MASK);
        let has_none = b.imm(Op::Eq, senders, 0);
        let received = self.pull(value, highest);
        self.b.select_constant(has_none, 0, received)
    }
}

/// The lane that one reads in `ds_swizzle`.
fn swizzled(pattern: u32, lane: u32) -> u8 {
    let [mask, second, third] = [0, 5, 10].map(|first| pattern >> first & LANE_MASK as u32);
    let source = match pattern {
        0xe000.. => (lane.reverse_bits() >> (32 - LANE_BITS) >> mask.count_ones()) | lane & mask,
        0xc000.. => {
            let rotated = if third & 1 == 0 { lane + second } else { lane.wrapping_sub(second) };
            lane & mask | rotated & !mask
        }
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => (lane & mask | second) ^ third,
    };
    (source & LANE_MASK as u32) as u8
}
