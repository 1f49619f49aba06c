//! Turns the parts of private objects into values.
//!
//! A part can be a value if it is only loaded and stored at constant places. So a structure with an array that is indexed
//! by a variable keeps only that array in memory, as long as the index has known bounds.

use super::promote;
use crate::Result;
use crate::analysis::induction::Counting;
use crate::analysis::interval::{Interval, interval};
use crate::ir::{
    Builder, Function, Kind, Leaf, Object, ObjectData, Op, Rewrite, Segment, Subject, Type, Value, Var, Width,
};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use gangway_code_object::probe::Probe;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub type Objects = PrimaryMap<Object, ObjectData>;

/// How one object is used.
#[derive(Default)]
struct Usage {
    /// Whether its address goes somewhere that is not understood.
    escapes: bool,
    /// The bytes that have to stay in memory.
    pinned: Vec<Range<u64>>,
    /// The loads and stores at constant places, by offset and size.
    cells: BTreeMap<(u64, u32), Vec<Value>>,
}

/// Where an access finds its bits.
#[derive(Clone, Copy)]
enum Home {
    Whole(Var),
    /// A 64-bit value in two words, which other accesses reach one by one.
    Halves([Var; 2]),
    /// A narrow value in a word, so many bits up.
    Within(Var, u64),
}

/// The parts of objects that are only loaded and stored at constant places, each access with its home.
#[derive(Default)]
pub struct Parts {
    homes: FxHashMap<Value, Home>,
    /// Each object's variables, with their offsets in it.
    vars: FxHashMap<Object, Vec<(Var, u32)>>,
}

/// Unless the function `is_alone`, others may reach the objects that are not local. `counting` is for a function
/// whose loops are canonical.
pub fn find_parts(f: &Function, counting: Option<&Counting>, objects: &Objects, is_alone: bool) -> (Parts, Vec<Type>) {
    let mut homes = Homes { parts: Parts::default(), first_var: f.vars.len(), types: Vec::new() };
    for (object, usage) in find_usage(f, counting) {
        let data = &objects[object];
        if data.segment == Segment::Private && (is_alone || data.is_local) && !usage.escapes {
            homes.add_object(object, usage, data.size);
        }
    }
    (homes.parts, homes.types)
}

/// Returns whether there was any such part.
pub fn promote_parts(f: &mut Function, (Parts { homes, vars }, types): (Parts, Vec<Type>)) -> Result<bool> {
    if homes.is_empty() {
        return Ok(false);
    }
    for ty in types {
        f.vars.push(ty);
    }
    f.rewrite(|b, value| match (homes.get(&value), b.f[value].kind) {
        (Some(&home), Kind::Load(access)) => {
            let bits = home.read(b);
            Rewrite::Replace(b.as_loaded(bits, access.width, b.ty(value)))
        }
        (Some(&home), Kind::Store(access)) => {
            let bits = b.bits(b.f[value].args[2]);
            home.write(b, bits, access.width);
            Rewrite::Remove
        }
        (_, Kind::Probe(site)) if site.probe == Probe::Forget => {
            if let Some(Leaf::Offset(object)) = b.f.as_leaf(b.f[value].args[1]) {
                for &(var, offset) in vars.get(&object).into_iter().flatten() {
                    let unset = b.unset(Subject::Part(object, offset), b.f.vars[var]);
                    b.set(var, unset);
                }
            }
            Rewrite::Keep
        }
        _ => Rewrite::Keep,
    });
    promote(f)?;
    Ok(true)
}

fn find_usage(f: &Function, counting: Option<&Counting>) -> BTreeMap<Object, Usage> {
    let mut all = BTreeMap::<Object, Usage>::new();
    let mut derived = SecondaryMap::<Value, Option<(Object, Interval)>>::new();
    for (leaf, inst) in &f.insts {
        if let Kind::Leaf(Leaf::Offset(object)) = inst.kind {
            derived[leaf] = Some((object, Interval::point(0)));
        }
    }
    for block in f.reachable() {
        let mut escaping = Vec::from_iter(f.blocks[block].end.operands());
        for &value in &f.blocks[block].body {
            let inst = &f[value];
            let mut other_operands = inst.args.as_slice();
            if let Some((Op::Add, &[start, step])) = f.as_op(value)
                && let Some((object, offsets)) = derived[start]
                && let Some(moved) = interval(f, counting, step).and_then(|step| offsets.plus(step))
            {
                derived[value] = Some((object, moved));
                other_operands = &other_operands[1..];
            } else if let Some(access) = inst.kind.access().filter(|access| access.segment == Segment::Private)
                && let Some((object, offsets)) = derived[inst.args[1]]
            {
                all.entry(object).or_default().add_access(f, value, offsets, access.width.bytes());
                other_operands = &other_operands[2..];
            } else if matches!(inst.kind, Kind::Probe(site) if matches!(site.probe, Probe::Forget | Probe::OutsideMember))
            {
                other_operands = &[];
            }
            escaping.extend(other_operands);
        }
        for (object, _) in escaping.into_iter().filter_map(|value| derived[value]) {
            all.entry(object).or_default().escapes = true;
        }
    }
    all
}

impl Usage {
    fn add_access(&mut self, f: &Function, access: Value, offsets: Interval, bytes: u32) {
        if offsets.low == offsets.high && matches!(f[access].kind, Kind::Load(_) | Kind::Store(_)) {
            self.cells.entry((offsets.low, bytes)).or_default().push(access);
        } else {
            self.pinned.push(offsets.low..offsets.high + u64::from(bytes));
        }
    }
}

/// A constant place, its size and its accesses.
type Cell = ((u64, u32), Vec<Value>);

struct Homes {
    parts: Parts,
    /// The variables that the function is to get.
    first_var: usize,
    types: Vec<Type>,
}

impl Homes {
    fn add_var(&mut self, object: Object, offset: u64, ty: Type) -> Var {
        let var = Var::from_u32((self.first_var + self.types.len()) as u32);
        self.types.push(ty);
        self.parts.vars.entry(object).or_default().push((var, offset as u32));
        var
    }

    fn add_object(&mut self, object: Object, usage: Usage, size: u64) {
        let pinned = BTreeSet::from_iter(usage.pinned.into_iter().map(|range| (range.start, range.end)));
        for (bytes, cells) in overlapping_runs(usage.cells) {
            let is_pinned = pinned.iter().any(|&(start, end)| start < bytes.end && bytes.start < end);
            if bytes.end <= size && !is_pinned {
                self.add_run(object, cells);
            }
        }
    }

    /// Cells that overlap are made of words, if they are aligned.
    fn add_run(&mut self, object: Object, cells: Vec<Cell>) {
        if let [((offset, bytes), accesses)] = cells.as_slice() {
            let home = Home::Whole(self.add_var(object, *offset, if *bytes == 8 { Type::I64 } else { Type::I32 }));
            return self.parts.homes.extend(accesses.iter().map(|&access| (access, home)));
        }
        if !cells.iter().all(|&((offset, bytes), _)| offset.is_multiple_of(bytes.min(4).into())) {
            return;
        }
        let mut words = BTreeMap::new();
        for ((offset, bytes), accesses) in cells {
            let mut word = |offset: u64| {
                *words.entry(offset / 4).or_insert_with(|| self.add_var(object, offset / 4 * 4, Type::I32))
            };
            let home = match bytes {
                8 => Home::Halves([word(offset), word(offset + 4)]),
                4 => Home::Whole(word(offset)),
                _ => Home::Within(word(offset), 8 * (offset % 4)),
            };
            self.parts.homes.extend(accesses.into_iter().map(|access| (access, home)));
        }
    }
}

/// The cells in groups that overlap no other, each with its bytes.
fn overlapping_runs(cells: BTreeMap<(u64, u32), Vec<Value>>) -> Vec<(Range<u64>, Vec<Cell>)> {
    let mut runs: Vec<(Range<u64>, Vec<Cell>)> = Vec::new();
    for cell in cells {
        let (start, bytes) = cell.0;
        let end = start + u64::from(bytes);
        match runs.last_mut().filter(|(covered, _)| start < covered.end) {
            Some((covered, members)) => {
                covered.end = covered.end.max(end);
                members.push(cell);
            }
            None => runs.push((start..end, vec![cell])),
        }
    }
    runs
}

impl Home {
    /// Above a narrow value there may be any bits.
    fn read(self, b: &mut Builder) -> Value {
        match self {
            Home::Whole(var) => b.get(var),
            Home::Halves(words) => {
                let halves = words.map(|word| b.get(word));
                b.join_halves(halves)
            }
            Home::Within(word, shift) => {
                let whole = b.get(word);
                b.imm(Op::UShr, whole, shift)
            }
        }
    }

    fn write(self, b: &mut Builder, bits: Value, width: Width) {
        match self {
            Home::Whole(var) => b.set(var, bits),
            Home::Halves(words) => {
                for (word, shift) in words.into_iter().zip([0, 32]) {
                    let shifted = b.imm(Op::UShr, bits, shift);
                    let half = b.resize(Type::I32, shifted, false);
                    b.set(word, half);
                }
            }
            Home::Within(word, shift) => {
                let mask = ((1 << (8 * width.bytes())) - 1) << shift;
                let whole = b.get(word);
                let others = b.imm(Op::And, whole, !mask);
                let shifted = b.imm(Op::Shl, bits, shift);
                let own = b.imm(Op::And, shifted, mask);
                let merged = b.op(Op::Or, [others, own]);
                b.set(word, merged);
            }
        }
    }
}
