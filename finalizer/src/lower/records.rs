//! Makes one access of neighbouring ones whose lanes are far apart, as the fields of a structure or of a vector are.
//!
//! Each lane then moves up to 16 bytes at once, a *record*, and a few shuffles turn the records into vectors of their
//! elements. That replaces up to four gathers or scatters. Two words become one 64-bit access, so that an array of pairs
//! is contiguous.

use crate::analysis::Shapes;
use crate::analysis::affine::Distance;
use crate::analysis::alias::{Aliasing, Assumptions, Memory};
use crate::gang::Layout;
use crate::ir::{Access, Block, Builder, Function, Kind, Op, Rewrite, Segment, Type, Value, Width};
use crate::target::Machine;
use rustc_hash::FxHashMap;

const RECORD_BYTES: i64 = 16;
/// How many groups are open at once, and how many accesses one has.
const MAX_OPEN: usize = 24;
const MAX_MEMBERS: usize = 64;

/// Loads, or stores, of one width and mask at known distances, which can all move to one place in their block.
struct Group {
    /// In the order of the block, each with its distance from the first.
    members: Vec<(Value, i64)>,
    /// For loads: the effects since the first, which a later one has to cross.
    effects: Vec<Value>,
    needs: Assumptions,
    /// For stores: what it takes to move them this far, which counts only if another one follows.
    pending_needs: Assumptions,
}

/// Members of a group that become one access, each with its distance from the lowest.
struct Record {
    members: Vec<(Value, i64)>,
    elements: u8,
}

struct Finder<'a> {
    f: &'a Function,
    shapes: &'a Shapes,
    memory: Memory,
    layout: Layout,
    machine: &'a Machine,
}

/// For a linearized region. Returns whether there were any.
pub fn group_records(
    f: &mut Function,
    shapes: &Shapes,
    layout: Layout,
    machine: &Machine,
    aliasing: &mut Aliasing,
) -> bool {
    let finder = Finder { f, shapes, memory: aliasing.analyze(f), layout, machine };
    let mut records = Vec::new();
    for block in f.reachable() {
        for group in finder.groups(block) {
            let before = records.len();
            finder.cut_into_records(&group, &mut records);
            if records.len() > before {
                aliasing.assumed.extend(group.needs);
            }
        }
    }
    join(f, &records);
    !records.is_empty()
}

impl Finder<'_> {
    /// The bytes from one lane's address to the next, if that is known or likely.
    fn stride(&self, value: Value, access: Access) -> Option<i64> {
        let [base, index] = [0, 1].map(|operand| self.shapes[self.f[value].args[operand]].stride);
        Some(base?.wrapping_add(index?.wrapping_mul(access.scale)))
    }

    /// Whether an access would take one for each lane, where nothing else does better.
    fn is_candidate(&self, value: Value) -> bool {
        let (Kind::Load(access) | Kind::Store(access)) = self.f[value].kind else { return false };
        let bytes = i64::from(access.width.bytes());
        let in_group = access.segment == Segment::Group;
        let gains = match self.stride(value, access) {
            Some(stride) if stride.unsigned_abs() <= bytes as u64 => false,
            // Fields have a form of their own.
            Some(12 | 16) if bytes == 4 && self.machine.shuffles_fields => false,
            Some(8) => !in_group,
            Some(_) | None => !in_group || self.layout.fold() == 1,
        };
        gains && bytes >= 4 && access.segment != Segment::Private
    }

    fn groups(&self, block: Block) -> Vec<Group> {
        let mut done = Vec::new();
        let mut open: Vec<Group> = Vec::new();
        for &value in self.f.blocks[block].body.iter().filter(|&&value| self.f.as_op(value).is_none()) {
            let is_candidate = self.is_candidate(value);
            let home = if is_candidate { open.iter_mut().rposition(|group| self.admit(group, value)) } else { None };
            if let Some(home) = home {
                self.note_sunk_stores(&mut open, home);
            }
            let mut number = 0;
            done.extend(open.extract_if(.., |group| {
                number += 1;
                home != Some(number - 1) && !self.stays_open(group, value)
            }));
            if is_candidate && home.is_none() {
                open.push(Group {
                    members: vec![(value, 0)],
                    effects: Vec::new(),
                    needs: Assumptions::new(),
                    pending_needs: Assumptions::new(),
                });
                done.extend(open.drain(..open.len().saturating_sub(MAX_OPEN)));
            }
        }
        done.extend(open);
        done
    }

    /// The earlier stores of a group that has just grown now happen here, so loads that move up have to cross them.
    fn note_sunk_stores(&self, open: &mut [Group], grown: usize) {
        let members = open[grown].members.iter().map(|&(member, _)| member);
        let stores = Vec::from_iter(members.filter(|&member| self.f[member].ty == Type::Void));
        for group in open.iter_mut().filter(|group| self.f[group.members[0].0].ty != Type::Void) {
            let new = Vec::from_iter(stores.iter().filter(|store| !group.effects.contains(store)));
            group.effects.extend(new);
        }
    }

    /// Adds an access to a group, if it belongs there.
    fn admit(&self, group: &mut Group, value: Value) -> bool {
        let f = self.f;
        let first = group.members[0].0;
        let describe = |access: Value| {
            let inst = &f[access];
            (inst.ty == Type::Void, inst.mask, inst.kind.access().map(|it| (it.segment, it.width)))
        };
        let place = &self.memory[value];
        let Distance::Exactly(distance) = place.address.distance(&self.memory[first].address) else { return false };
        let overlaps = |&(_, other): &(Value, i64)| other.abs_diff(distance) < place.bytes.into();
        let mut needs = Assumptions::new();
        let fits = describe(first) == describe(value)
            && group.members.len() < MAX_MEMBERS
            && !group.members.iter().any(overlaps)
            && group.effects.iter().all(|&effect| !self.memory.may_change(f, effect, place, &mut needs));
        if fits {
            group.members.push((value, distance));
            group.needs.extend(needs);
            group.needs.append(&mut group.pending_needs);
        }
        fits
    }

    /// Whether a group can take more members after an instruction. Loads move up across it, and stores down.
    fn stays_open(&self, group: &mut Group, inst: Value) -> bool {
        let f = self.f;
        if f[group.members[0].0].ty != Type::Void {
            group.effects.extend(f[inst].kind.has_effect().then_some(inst));
            return group.effects.len() <= MAX_MEMBERS;
        }
        let mut needs = Assumptions::new();
        let is_untouched =
            |&(store, _): &(Value, i64)| !self.memory.may_touch(f, inst, &self.memory[store], &mut needs);
        // A work-item that is stopped has made all its stores so far.
        let can_cross = f[inst].kind != Kind::Poll && group.members.iter().all(is_untouched);
        if can_cross {
            group.pending_needs.extend(needs);
        }
        can_cross
    }

    fn cut_into_records(&self, group: &Group, records: &mut Vec<Record>) {
        let mut sorted = group.members.clone();
        sorted.sort_by_key(|&(_, distance)| distance);
        let mut rest = sorted.as_slice();
        while let Some(&(lowest, start)) = rest.first() {
            let count = self.members_of_record(rest);
            let (own, later) = rest.split_at(count);
            rest = later;
            if let [_, .., (_, last)] = *own {
                let elements = ((last - start) / i64::from(self.memory[lowest].bytes) + 1) as u8;
                let members = own.iter().map(|&(value, distance)| (value, distance - start)).collect();
                records.push(Record { members, elements });
            }
        }
    }

    /// How many of the first of these make one record. A load may have gaps, which are on the pages of its ends.
    fn members_of_record(&self, sorted: &[(Value, i64)]) -> usize {
        let (lowest, start) = sorted[0];
        let bytes = i64::from(self.memory[lowest].bytes);
        let is_load = self.f[lowest].ty != Type::Void;
        let is_of_pairs = self.f[lowest].kind.access().is_some_and(|access| self.stride(lowest, access) == Some(8));
        let span = if self.machine.has_permute && !is_of_pairs { RECORD_BYTES } else { 8 };
        let belongs = |&(number, &(_, distance)): &(usize, &(Value, i64))| {
            let offset = distance - start;
            offset + bytes <= span && if is_load { offset % bytes == 0 } else { offset == number as i64 * bytes }
        };
        sorted.iter().enumerate().take_while(belongs).count()
    }
}

/// Puts each record of loads in the place of its first, and each record of stores in that of its last.
fn join(f: &mut Function, records: &[Record]) {
    let mut places = FxHashMap::default();
    for (number, record) in records.iter().enumerate() {
        places.extend(record.members.iter().map(|&(value, offset)| (value, (number, offset))));
    }
    let mut loaded = vec![None; records.len()];
    let mut stores_seen = vec![0; records.len()];
    f.rewrite(|b, value| {
        let Some(&(number, offset)) = places.get(&value) else { return Rewrite::Keep };
        let record = &records[number];
        match b.f[value].kind {
            Kind::Load(access) => {
                let whole = *loaded[number].get_or_insert_with(|| load(b, value, access, offset, record));
                let bits = element(b, whole, access.width, offset);
                Rewrite::Replace(b.bitcast(b.ty(value), bits))
            }
            Kind::Store(access) => {
                stores_seen[number] += 1;
                if stores_seen[number] == record.members.len() {
                    store(b, value, access, offset, record);
                }
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }
    });
}

fn is_pair(access: Access, record: &Record) -> bool {
    access.width == Width::Word && record.elements == 2
}

/// Appends an access with the mask of `member`, at the start of its record.
fn push_for_record(b: &mut Builder, member: Value, offset: i64, kind: Kind, ty: Type, stored: &[Value]) -> Value {
    let mut inst = b.f[member].clone();
    inst.kind = kind;
    inst.ty = ty;
    inst.args[0] = b.imm(Op::Sub, inst.args[0], offset as u64);
    inst.args.truncate(2);
    inst.args.extend_from_slice(stored);
    b.append(inst)
}

fn load(b: &mut Builder, member: Value, access: Access, offset: i64, record: &Record) -> Value {
    if is_pair(access, record) {
        return push_for_record(
            b,
            member,
            offset,
            Kind::Load(Access { width: Width::Double, ..access }),
            Type::I64,
            &[],
        );
    }
    push_for_record(b, member, offset, Kind::LoadRecord(access, record.elements), Type::Tuple, &[])
}

fn element(b: &mut Builder, whole: Value, width: Width, offset: i64) -> Value {
    if b.ty(whole) == Type::Tuple {
        return b.push(Kind::Field(offset as u32 / width.bytes()), width.ty(), &[whole]);
    }
    let shifted = b.imm(Op::UShr, whole, 8 * offset as u64);
    b.resize(Type::I32, shifted, false)
}

fn store(b: &mut Builder, member: Value, access: Access, offset: i64, record: &Record) {
    let elements = Vec::from_iter(record.members.iter().map(|&(store, _)| b.bits(b.f[store].args[2])));
    if is_pair(access, record) {
        let both = b.join_halves([elements[0], elements[1]]);
        push_for_record(b, member, offset, Kind::Store(Access { width: Width::Double, ..access }), Type::Void, &[both]);
    } else {
        push_for_record(b, member, offset, Kind::StoreRecord(access), Type::Void, &elements);
    }
}
