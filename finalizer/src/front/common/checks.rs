//! What only a front end can tell a checked run. In any other run, all of this does nothing.

use super::{Body, Cells, Parts, Pointer};
use crate::ir::{Block, Claims, Kind, Leaf, Op, Semantics, Site, Type, Value};
use gangway_code_object::probe::{Probe, mark};
use rustc_hash::FxHashMap;

/// What a function's checks remember from one instruction to the next.
#[derive(Default)]
pub struct Watched {
    /// The addresses in a structure's array members.
    members: FxHashMap<Value, InMember>,
    last_load: Option<LastLoad>,
}

#[derive(Clone, Copy)]
struct InMember {
    /// From the member's start, in 64 bits. `None` until the array is indexed.
    offset: Option<Value>,
    size: u64,
}

struct LastLoad {
    address: Value,
    parts: Parts,
    /// The block, and its length after the load.
    end: (Block, usize),
}

impl Body<'_> {
    /// For where the source declares the variable at an address. It is uninitialized from there on, on each turn of a loop.
    pub fn declare(&mut self, address: Value, name: &str) {
        self.name_variable(address, name);
        self.forget_variable(address);
    }

    pub fn forget_variable(&mut self, address: Value) {
        if let Some(Leaf::Offset(object)) = self.b.f.as_leaf(address)
            && self.options().check
            && self.lowering.unit.objects[object].is_local
        {
            let size = self.b.constant(Type::I64, self.lowering.unit.objects[object].size);
            self.b.forget(address, size);
        }
    }

    /// For a variable that has a value by now, such as a parameter.
    pub fn name_variable(&mut self, address: Value, name: &str) {
        if let Some(Leaf::Offset(object)) = self.b.f.as_leaf(address) {
            self.lowering.unit.name_object(object, name);
        }
    }

    /// For a file whose text the module carries. Reports quote its lines.
    pub fn carry_source(&mut self, file: u32, text: impl FnOnce() -> String) {
        self.lowering.unit.file_lines.entry(file).or_insert_with(|| text().lines().map(String::from).collect());
    }

    pub fn probe(&mut self, site: Site, operands: &[Value]) {
        if self.options().check {
            self.b.probe(site, operands);
        }
    }

    pub fn note_fence(&mut self, semantics: Semantics) {
        self.probe(Site::marked(Probe::Fence, semantics.marks()), &[]);
    }

    /// For `mem_fence`. It has the scope of a work-group, yet programs rely on it between groups.
    pub fn note_old_fence(&mut self, fences_global: bool) {
        let semantics = Semantics { is_narrow: !fences_global, ..Semantics::STRONGEST };
        self.probe(Site::marked(Probe::Fence, semantics.marks() | mark::LENIENT), &[]);
    }

    /// For a function that all work-items of a group have to call with the same integers.
    pub fn expect_agreement(&mut self, operands: &[Value]) {
        self.probe(Site::new(Probe::Agree), operands);
    }

    /// For a function that all work-items of a sub-group have to call.
    pub fn expect_whole_sub_group(&mut self) {
        if !self.options().check {
            return;
        }
        let b = &mut self.b;
        let always = b.constant(Type::Bool, 1);
        let present = b.ballot(always);
        let sides = [b.op(Op::CountOnes, [present]), b.leaf(Leaf::SubGroupExtent, Type::I32)];
        let is_partial = b.op(Op::ULt, sides);
        b.probe_if(is_partial, Site::new(Probe::PartialSubGroup), &[present]);
    }

    /// For a broadcast in a sub-group.
    pub fn expect_one_lane(&mut self, lane: Value) {
        if !self.options().check || self.b.f.as_const(lane).is_some() {
            return;
        }
        let b = &mut self.b;
        let always = b.constant(Type::Bool, 1);
        let present = b.ballot(always);
        let first = b.lowest_bit(present);
        let lane_of_first = b.shuffle(lane, first);
        let is_equal = b.op(Op::Eq, [lane, lane_of_first]);
        let differs = b.not(is_equal);
        b.probe_if(differs, Site::new(Probe::UnequalLanes), &[lane, lane_of_first]);
    }

    /// What is said of the cell at an offset from a pointer.
    pub(super) fn claims(&self, at: Pointer, offset: u64, marks: u16) -> Claims {
        let alignment = if offset == 0 { at.alignment } else { 1 };
        if self.options().check { Claims::new(marks, alignment) } else { Claims::default() }
    }

    /// Steps to a structure's member. Accesses have to stay inside one that has an `array_size`.
    pub fn enter_member(&mut self, from: Pointer, offset: u64, array_size: Option<u64>) -> Pointer {
        let mut member = self.offset(from, offset);
        if !self.options().check {
            return member;
        }
        if let Some(size) = array_size {
            // At offset 0 it would be the same value as the structure's address.
            let zero = self.b.constant(self.b.ty(member.address), 0);
            member.address = self.b.push(Kind::Op(Op::Add), self.b.ty(zero), &[member.address, zero]);
            self.watched.members.insert(member.address, InMember { offset: None, size });
        } else if let Some(&InMember { offset: Some(before), size }) = self.watched.members.get(&from.address) {
            let offset = Some(self.b.imm(Op::Add, before, offset));
            self.watched.members.insert(member.address, InMember { offset, size });
        }
        member
    }

    /// [`Body::advance`] for an index of the program's.
    pub fn index(&mut self, from: Pointer, index: Value, element_size: u64) -> Pointer {
        let element = self.advance(from, index, element_size);
        if let Some(&InMember { offset, size }) = self.watched.members.get(&from.address)
            && element.address != from.address
        {
            let before = offset.unwrap_or_else(|| self.b.constant(Type::I64, 0));
            let index = self.b.resize(Type::I64, index, true);
            let element_size = self.b.constant(Type::I64, element_size);
            let offset = Some(self.b.multiply_add(index, element_size, before));
            self.watched.members.insert(element.address, InMember { offset, size });
        }
        element
    }

    pub(super) fn check_member(&mut self, at: Pointer, cells: &Cells) {
        let Some(&InMember { offset: Some(offset), size }) = self.watched.members.get(&at.address) else { return };
        let bytes = cells.last().map_or(0, |&(start, scalar)| start + scalar.bytes());
        let size = self.b.constant(Type::I64, size);
        let is_outside = self.b.leaves(offset, bytes as u32, size);
        let site = Site { segment: at.segment, ..Site::new(Probe::OutsideMember) };
        self.b.probe_if(is_outside, site, &[at.address, offset, size]);
    }

    pub(super) fn remember_load(&mut self, from: Pointer, parts: &Parts) {
        if self.options().check {
            let end = (self.b.block, self.b.f.blocks[self.b.block].body.len());
            self.watched.last_load = Some(LastLoad { address: from.address, parts: parts.clone(), end });
        }
    }

    /// Compilers make a load and a store of the whole vector of `v[i].x = 1`. This gives the elements that the source
    /// writes, if a store is of that kind.
    pub(super) fn changed_elements(&mut self, to: Pointer, cells: &Cells, parts: &[Value]) -> Option<(Cells, Parts)> {
        let LastLoad { address, parts: loaded, end: (block, length) } = self.watched.last_load.take()?;
        let f = &self.b.f;
        let since = f.blocks[block].body.get(length..)?;
        let follows = block == self.b.block && since.iter().all(|&value| !f[value].kind.has_effect());
        if !follows || address != to.address || loaded.len() != parts.len() {
            return None;
        }
        let changed = (0..parts.len()).filter(|&index| parts[index] != loaded[index]);
        let (cells, changed): (Cells, Parts) = changed.map(|index| (cells[index], parts[index])).unzip();
        (1..parts.len()).contains(&changed.len()).then_some((cells, changed))
    }
}
