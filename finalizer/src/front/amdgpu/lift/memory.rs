//! Loads, stores and atomics.

use super::Lifter;
use crate::front::amdgpu::decode::{Instruction, Operand, Part, Rest};
use crate::front::amdgpu::flow::Site;
use crate::front::amdgpu::table::{Format, Half, Spread, Transfer, Ty};
use crate::ir::{AtomicOp, Kind, Leaf, Op, Order, Segment, Type, Value, Width};
use gangway_code_object::abi::Request;
use gangway_code_object::amdgpu::{GROUP_APERTURE, PRIVATE_APERTURE, WAVE_SIZE};

/// The scalar register in which functions keep the top of the stack, as an offset in the whole wave's private memory.
pub const STACK_POINTER: u16 = 32;

#[derive(Clone, Copy)]
pub struct Address {
    pub segment: Segment,
    pub value: Value,
}

/// What an instruction moves with one access.
#[derive(Clone, Copy)]
pub struct Piece {
    pub width: Width,
    /// From the instruction's address.
    pub offset: u64,
    /// The place of its first word among all.
    pub first: usize,
}

fn word_count(width: Width) -> usize {
    width.bytes().div_ceil(4) as usize
}

/// If it `joins_words`, two that follow each other are one piece, which may turn out to be a 64-bit value.
pub fn pieces(it: &Instruction, transfer: Transfer, joins_words: bool) -> Vec<Piece> {
    let start = i64::from(it.immediate) as u64;
    let (width, spread) = match transfer {
        Transfer::Load(width, spread) | Transfer::Store(width, spread) => (width, spread),
        Transfer::Atomic { width, .. } => (width, Spread::Run(1)),
        Transfer::LoadFromBuffer(count) => (Width::Word, Spread::Run(count)),
        Transfer::Acquire(_) => return Vec::new(),
    };
    match spread {
        Spread::Half(_) => vec![Piece { width, offset: start, first: 0 }],
        Spread::Run(count) => {
            let count = usize::from(count);
            let piece = |first: usize| {
                let width = if joins_words && first + 1 < count { Width::Double } else { width };
                Piece { width, offset: start.wrapping_add(4 * first as u64), first }
            };
            (0..count).step_by(if joins_words { 2 } else { 1 }).map(piece).collect()
        }
        Spread::Pair(elements) => {
            let unit = u64::from(elements) * u64::from(width.bytes());
            let second = Piece { width, offset: (start >> 8) * unit, first: word_count(width) };
            vec![Piece { width, offset: (start & 0xff) * unit, first: 0 }, second]
        }
    }
}

impl Lifter<'_> {
    pub fn memory(&mut self, it: &Instruction, transfer: Transfer) {
        if let Transfer::Acquire(scope) = transfer {
            return self.b.effect(Kind::Fence(scope), &[]);
        }
        let data = self.data(it, transfer);
        let exec = self.exec();
        let lanes = if it.format == Format::Smem { self.b.constant(Type::Bool, 1) } else { exec };
        let undefined = self.undefined();
        let mut words = if it.format == Format::Mubuf || matches!(transfer, Transfer::LoadFromBuffer(_)) {
            let buffer = self.buffer(it);
            self.only_if(lanes, undefined, |this| this.reach_buffer(it, transfer, &buffer, &data))
        } else {
            let address = self.address(it);
            self.only_if(lanes, undefined, |this| this.reach(it, transfer, address, &data))
        };
        match transfer {
            Transfer::Load(_, Spread::Half(half)) => {
                let before = self.read_word(it.destination.operand, Ty::U32);
                let part = if half == Half::Low { Part::LOW_HALF } else { Part::HIGH_HALF };
                words[0] = self.insert(before, words[0], part, Rest::Kept);
            }
            Transfer::Atomic { gives_old: false, .. } if !it.addressing.is_coherent => words.clear(),
            Transfer::Load(..) | Transfer::LoadFromBuffer(_) | Transfer::Store(..) => {}
            Transfer::Atomic { .. } | Transfer::Acquire(_) => {}
        }
        self.write_words(it.destination.operand, &words, exec);
    }

    /// The words that are stored, or an atomic's operands.
    fn data(&mut self, it: &Instruction, transfer: Transfer) -> Vec<Value> {
        let [_, first, second] = it.sources.map(|source| source.operand);
        let (operands, count) = match transfer {
            Transfer::Load(..) | Transfer::LoadFromBuffer(_) | Transfer::Acquire(_) => (Vec::new(), 0),
            Transfer::Store(_, Spread::Run(count)) => (vec![first], count.into()),
            Transfer::Store(width, Spread::Pair(_)) => (vec![first, second], word_count(width) as u16),
            Transfer::Store(_, Spread::Half(_)) => {
                let word = self.read_word(first, Ty::U32);
                return vec![self.b.imm(Op::UShr, word, 16)];
            }
            Transfer::Atomic { op: AtomicOp::CompareExchange, width, .. } => {
                let count = word_count(width) as u16;
                let expected_and_new =
                    if it.format == Format::Ds { [first, second] } else { [first.plus(count), first] };
                (expected_and_new.into(), count)
            }
            Transfer::Atomic { width, .. } => (vec![first], word_count(width) as u16),
        };
        operands.into_iter().flat_map(|operand| self.read_registers(operand, count)).collect()
    }

    fn address(&mut self, it: &Instruction) -> Address {
        let [vector, _, base] = it.sources.map(|source| source.operand);
        let (segment, value) = match it.format {
            Format::Ds => (Segment::Group, self.read_word(vector, Ty::U32)),
            Format::Scratch => {
                let terms = [vector, base].map(|operand| self.read_word(operand, Ty::U32));
                let offset = self.b.op(Op::Add, terms);
                return self.private_address(offset);
            }
            Format::Smem => (Segment::Constant, self.based(base, it.addressing.scalar_offset)),
            Format::Flat if self.uses_apertures => (Segment::Flat, self.through_apertures(vector)),
            _ if base == Operand::None => (Segment::Global, self.read_bits(vector, Ty::U64)),
            _ => (Segment::Global, self.based(base, vector)),
        };
        Address { segment, value }
    }

    /// A pair of registers plus an unsigned word.
    fn based(&mut self, base: Operand, offset: Operand) -> Value {
        let base = self.read_bits(base, Ty::U64);
        let offset = self.read_word(offset, Ty::U32);
        let offset = self.b.resize(Type::I64, offset, false);
        self.b.op(Op::Add, [base, offset])
    }

    pub fn private_address(&mut self, offset: Value) -> Address {
        let start = self.b.leaf(Leaf::Offset(self.private), Type::I32);
        Address { segment: Segment::Private, value: self.b.op(Op::Add, [start, offset]) }
    }

    /// The host's address for a flat one of the GPU.
    fn through_apertures(&mut self, pair: Operand) -> Value {
        let words = self.read_registers(pair, 2);
        let mut address = self.join(&words);
        let descriptor = &self.kernel.descriptor;
        let mut windows = vec![(GROUP_APERTURE, Address { segment: Segment::Group, value: words[0] })];
        if descriptor.private_segment_size > 0 || descriptor.has_dynamic_stack {
            windows.push((PRIVATE_APERTURE, self.private_address(words[0])));
        }
        for (aperture, own) in windows {
            let is_inside = self.b.imm(Op::Eq, words[1], aperture.into());
            let inside = self.b.flat_address(own.segment, own.value);
            address = self.b.select(is_inside, inside, address);
        }
        address
    }

    /// Makes all of an instruction's accesses, and gives the words that they load.
    pub fn reach(&mut self, it: &Instruction, transfer: Transfer, address: Address, data: &[Value]) -> Vec<Value> {
        let pieces = pieces(it, transfer, address.segment != Segment::Private);
        pieces.into_iter().flat_map(|piece| self.access(it, transfer, address, piece, data)).collect()
    }

    pub fn access(
        &mut self,
        it: &Instruction,
        transfer: Transfer,
        at: Address,
        piece: Piece,
        data: &[Value],
    ) -> Vec<Value> {
        let width = piece.width;
        let (mut access, place) = self.b.access(at.segment, width, at.value, piece.offset);
        let mut args = Vec::from(place);
        let loaded = match transfer {
            Transfer::Store(..) => {
                let mut stored = self.join(&data[piece.first..][..word_count(width)]);
                // An atomic store of 64 bits looks like this too, so nothing may take it for two words.
                if data.len() == 2 && width == Width::Double && !at.segment.is_own() {
                    stored = self.b.op(Op::Expose, [stored]);
                }
                args.push(self.b.extend_low(stored, 8 * width.bytes(), false));
                self.b.effect(Kind::Store(access), &args);
                return Vec::new();
            }
            Transfer::Atomic { op, .. } => {
                args.extend(data.chunks(word_count(width)).map(|words| self.join(words)));
                self.b.push(Kind::Atomic(access, op, Order::Relaxed), width.ty(), &args)
            }
            // This is what compilers make of volatile and atomic loads.
            Transfer::Load(..) if it.addressing.is_coherent && at.segment != Segment::Private => {
                access.width = width.unsigned();
                access.segment = if at.segment == Segment::Constant { Segment::Global } else { at.segment };
                let bits = self.b.push(Kind::Atomic(access, AtomicOp::Load, Order::Relaxed), width.ty(), &args);
                self.b.extend_low(bits, 8 * width.bytes(), width.is_signed())
            }
            Transfer::Load(..) | Transfer::LoadFromBuffer(_) | Transfer::Acquire(_) => {
                self.b.push(Kind::Load(access), width.ty(), &args)
            }
        };
        self.split(loaded)
    }

    /// After each change of the stack pointer. A function that calls no other uses memory past that, as much as the
    /// descriptor counts at most.
    pub fn check_stack(&mut self, site: Site) {
        let descriptor = &self.kernel.descriptor;
        let may_grow = descriptor.has_dynamic_stack || self.flow.may_recur;
        // A kernel that calls nothing has the register for other uses.
        if !may_grow || site.activation == 0 && self.flow.activations.len() == 1 && !descriptor.has_dynamic_stack {
            return;
        }
        let pointer = self.scalar_word(STACK_POINTER);
        let top = self.b.imm(Op::UDiv, pointer, WAVE_SIZE.into());
        let size = self.b.leaf(Leaf::PrivateSegmentSize, Type::I32);
        let overflows = self.b.leaves(top, descriptor.private_segment_size, size);
        self.b.fault_if(overflows, Request::StackOverflow, top);
    }
}
