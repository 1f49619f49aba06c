//! Addresses, loads, stores, atomics and fences.

use super::body::{Body, Formal};
use super::checks::semantics;
use super::integer::word_type;
use super::operands::{Parts, part_count, wrong_type};
use crate::Result;
use crate::front::brig::entries::{Instruction, Operand};
use crate::front::brig::format::{self, DataType, Space, kind};
use crate::front::brig::invalid;
use crate::front::brig::module::Entry;
use crate::ir::{Access, AtomicOp, Kind, Leaf, Op, Scope, Segment, Type, Value, Width};
use gangway_code_object::probe::Probe;

/// The null address of the group and private segments.
pub const SEGMENT_NULL: u64 = u32::MAX as u64;

pub fn segment(space: Space) -> Segment {
    match space {
        Space::Flat => Segment::Flat,
        Space::Global => Segment::Global,
        Space::Readonly | Space::Kernarg => Segment::Constant,
        Space::Group => Segment::Group,
        Space::Private | Space::Spill | Space::Arg => Segment::Private,
    }
}

/// How each part of a value of this type is in memory.
fn width(ty: DataType) -> Result<Width> {
    Ok(match (ty.total_bits(), ty.is_signed()) {
        (8, false) => Width::U8,
        (8, true) => Width::S8,
        (16, false) => Width::U16,
        (16, true) => Width::S16,
        (32, _) => Width::Word,
        (64 | 128, _) => Width::Double,
        _ => return wrong_type(ty),
    })
}

/// Whether narrow elements are best moved as one word, as those of a pixel are. Private ones may become values, which
/// takes accesses of one width.
fn fills_word(space: Space, width: Width, count: usize) -> bool {
    count > 1 && width.bytes() * count as u32 == 4 && !matches!(space, Space::Private | Space::Spill | Space::Arg)
}

impl Body<'_, '_> {
    /// The address of a variable in its segment.
    pub fn variable_address(&mut self, symbol: Entry, space: Space) -> Result<Value> {
        let variable = self.module.variable(symbol)?;
        if variable.space != space {
            return invalid(format!("{} is in the {:?} segment, not in {space:?}", variable.name, variable.space));
        }
        Ok(match self.formals.get(&symbol.offset) {
            Some(&Formal::Kernarg { offset, .. }) => {
                let base = self.b.leaf(Leaf::KernargBase, Type::I64);
                self.b.imm(Op::Add, base, offset.into())
            }
            Some(&Formal::Reference(var)) if space == Space::Arg => self.b.get(var),
            Some(_) => return invalid(format!("the argument {} is not in the arg segment", variable.name)),
            None => {
                let address = self.lowering.address(self.module_index, &variable)?;
                self.b.leaf(address, word_type(space.address())?)
            }
        })
    }

    pub fn address(&mut self, operand: &Operand, space: Space) -> Result<Value> {
        let Operand::Address { symbol, register, offset } = *operand else { return invalid("it needs an address") };
        let mut address = self.b.constant(word_type(space.address())?, 0);
        if let Some(register) = register {
            address = self.read(&Operand::Register(register), space.address())?;
        }
        if let Some(symbol) = symbol {
            let start = self.variable_address(symbol, space)?;
            // A checked run takes the first term for the one from which the address is derived.
            let terms = if self.lowering.options.check { [start, address] } else { [address, start] };
            address = self.b.op(Op::Add, terms);
        }
        Ok(self.b.imm(Op::Add, address, offset))
    }

    /// An access `offset` bytes past a segment address, with its base and index.
    pub fn access(&mut self, space: Space, width: Width, address: Value, offset: u32) -> (Access, [Value; 2]) {
        self.b.access(segment(space), width, address, offset.into())
    }

    /// Where an address is in the kernarg segment, if it names one argument and `size` bytes from there are inside it.
    fn kernarg_offset(&self, operand: &Operand, size: u32) -> Option<u32> {
        let Operand::Address { symbol: Some(symbol), register: None, offset } = *operand else { return None };
        let Formal::Kernarg { offset: start, size: room } = *self.formals.get(&symbol.offset)? else { return None };
        (offset.checked_add(size.into())? <= room.into()).then(|| start + offset as u32)
    }

    pub fn load(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, place] = inst.operands()?;
        let entry = inst.format(kind::INST_MEM)?;
        let space = Space::decode(entry.u8(12))?;
        // No pass trusts it.
        let alignment = format::alignment(entry.u8(13))?;
        let width = width(inst.ty)?;
        let destinations = destination.elements()?;
        let address = self.address(place, space)?;
        let bytes = inst.ty.bytes() * destinations.len() as u32;
        let kernarg = self.kernarg_offset(place, bytes).filter(|_| !self.lowering.options.check);
        self.check_kernarg(space, address, bytes);
        if kernarg.is_none() && fills_word(space, width, destinations.len()) {
            let (access, operands) = self.access(space, Width::Word, address, 0);
            let word = self.b.push(Kind::Load(access.with(self.claims(0, alignment, 0))), Type::I32, &operands);
            return destinations.iter().zip((0..).step_by(inst.ty.total_bits() as usize)).try_for_each(
                |(destination, shift)| {
                    let element = self.b.imm(Op::UShr, word, shift);
                    let element = self.b.extend_low(element, inst.ty.total_bits(), width.is_signed());
                    self.write_bits(destination, inst.ty, &[element])
                },
            );
        }
        let mut offsets = (0..).step_by(width.bytes() as usize);
        for destination in destinations {
            let load = |offset| match kernarg {
                Some(start) => self.b.leaf(Leaf::Kernarg(start + offset, width), width.ty()),
                None => {
                    let (access, operands) = self.access(space, width, address, offset);
                    self.b.push(Kind::Load(access.with(self.claims(offset, alignment, 0))), width.ty(), &operands)
                }
            };
            let parts: Parts = offsets.by_ref().take(part_count(inst.ty)).map(load).collect();
            self.write_bits(destination, inst.ty, &parts)?;
        }
        Ok(())
    }

    pub fn store(&mut self, inst: &Instruction) -> Result<()> {
        let [source, place] = inst.operands()?;
        let entry = inst.format(kind::INST_MEM)?;
        let space = Space::decode(entry.u8(12))?;
        // No pass trusts it.
        let alignment = format::alignment(entry.u8(13))?;
        let width = width(inst.ty)?;
        if matches!(space, Space::Readonly | Space::Kernarg) {
            return invalid(format!("the {space:?} segment cannot be written"));
        }
        let address = self.address(place, space)?;
        if fills_word(space, width, source.elements()?.len()) {
            let mut word = self.b.constant(Type::I32, 0);
            for (source, shift) in source.elements()?.iter().zip((0..).step_by(inst.ty.total_bits() as usize)) {
                let element = self.read_bits(source, inst.ty)?[0];
                let element = self.b.extend_low(element, inst.ty.total_bits(), false);
                let element = self.b.imm(Op::Shl, element, shift);
                word = self.b.op(Op::Or, [word, element]);
            }
            let (access, [base, index]) = self.access(space, Width::Word, address, 0);
            let access = access.with(self.claims(0, alignment, 0));
            self.b.effect(Kind::Store(access), &[base, index, word]);
            return Ok(());
        }
        let mut offset = 0;
        for source in source.elements()? {
            for part in self.read_bits(source, inst.ty)? {
                let (access, [base, index]) = self.access(space, width, address, offset);
                let access = access.with(self.claims(offset, alignment, 0));
                self.b.effect(Kind::Store(access), &[base, index, part]);
                offset += width.bytes();
            }
        }
        Ok(())
    }

    pub fn load_address(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, place] = inst.operands()?;
        let address = self.address(place, Space::decode(inst.format(kind::INST_ADDR)?.u8(12))?)?;
        self.write(destination, inst.ty, address)
    }

    pub fn atomic(&mut self, inst: &Instruction) -> Result<()> {
        let entry = inst.format(kind::INST_ATOMIC)?;
        let by_sign = |signed, unsigned| AtomicOp::Apply(if inst.ty.is_signed() { signed } else { unsigned });
        let (op, count) = match entry.u8(15) {
            0 => (AtomicOp::Apply(Op::Add), 1),
            1 => (AtomicOp::Apply(Op::And), 1),
            2 => (AtomicOp::CompareExchange, 2),
            3 => (AtomicOp::Exchange, 1),
            4 => (AtomicOp::Load, 0),
            5 => (by_sign(Op::SMax, Op::UMax), 1),
            6 => (by_sign(Op::SMin, Op::UMin), 1),
            7 => (AtomicOp::Apply(Op::Or), 1),
            8 => (AtomicOp::Store, 1),
            9 => (AtomicOp::Apply(Op::Sub), 1),
            10 => (AtomicOp::WrapDecrement, 1),
            11 => (AtomicOp::WrapIncrement, 1),
            12 => (AtomicOp::Apply(Op::Xor), 1),
            other => return invalid(format!("there is no atomic operation {other}")),
        };
        let space = Space::decode(entry.u8(12))?;
        if !matches!(space, Space::Flat | Space::Global | Space::Group) {
            return invalid(format!("the {space:?} segment has no atomics"));
        }
        let results = usize::from(inst.name == "atomic");
        inst.split(results + count)?;
        let (destination, operands) = inst.operands.split_at(results);
        let ty = word_type(inst.ty)?;
        let address = self.address(&operands[0], space)?;
        let (access, place) = self.access(space, width(inst.ty)?, address, 0);
        let mut args = place.to_vec();
        for operand in &operands[1..] {
            args.push(self.read(operand, inst.ty)?);
        }
        let semantics = semantics(entry.u8(13), entry.u8(14));
        let access = access.with(self.claims(0, inst.ty.bytes(), semantics.marks()));
        let old = self.b.push(Kind::Atomic(access, op, semantics.order()), ty, &args);
        destination.iter().try_for_each(|destination| self.write(destination, inst.ty, old))
    }

    pub fn fence(&mut self, inst: &Instruction) -> Result<()> {
        let entry = inst.format(kind::INST_MEM_FENCE)?;
        let semantics = semantics(entry.u8(12), entry.u8(13));
        self.b.effect(Kind::Fence(if semantics.is_narrow { Scope::Group } else { Scope::System }), &[]);
        self.probe(Probe::Fence, semantics.marks(), &[]);
        Ok(())
    }

    /// `segmentp`, `ftos` and `stof`
    pub fn convert_address(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, source] = inst.operands()?;
        let entry = inst.format(kind::INST_SEG_CVT)?;
        let space = Space::decode(entry.u8(14))?;
        let may_be_null = entry.u8(15) & 1 == 0;
        let x = self.read(source, if inst.name == "stof" { space.address() } else { DataType::U64 })?;
        let b = &mut self.b;
        let (result, null, null_result) = match (inst.name, space) {
            ("segmentp", Space::Group | Space::Private) => (b.is_in_segment(segment(space), x), 0, 1),
            ("segmentp", Space::Global) => {
                let others = [Segment::Group, Segment::Private].map(|other| b.is_in_segment(other, x));
                let elsewhere = b.op(Op::Or, others);
                (b.not(elsewhere), 0, 1)
            }
            ("ftos", Space::Group | Space::Private) => (b.segment_offset(segment(space), x), 0, SEGMENT_NULL),
            ("stof", Space::Group | Space::Private) => (b.flat_address(segment(space), x), SEGMENT_NULL, 0),
            _ => return invalid(format!("it cannot take the {space:?} segment")),
        };
        let is_null = if may_be_null { b.imm(Op::Eq, x, null) } else { b.constant(Type::Bool, 0) };
        let result = b.select_constant(is_null, null_result, result);
        self.write(destination, inst.ty, result)
    }
}
