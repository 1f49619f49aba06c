//! Uses what is known of an address: a flat one may be sure to lie in one segment, and a constant one to hold a constant.

use crate::analysis::dataflow::Facts;
use crate::analysis::provenance::{self, Inputs, Provenance};
use crate::ir::{Access, Builder, Function, Kind, Leaf, Op, Rewrite, Segment, Type, Value};
use cranelift_entity::SecondaryMap;
use gangway_code_object::Variable;

/// Replaces loads from constant variables with their contents. Returns whether there were any.
pub fn fold_constant_loads(f: &mut Function, variables: &[Variable]) -> bool {
    let mut changed = false;
    f.rewrite(|b, value| {
        let Kind::Load(access) = b.f[value].kind else { return Rewrite::Keep };
        let Some(bits) = contents(b.f, b.f[value].args[0], access, variables) else { return Rewrite::Keep };
        changed = true;
        let bits = b.constant(access.width.ty(), bits);
        Rewrite::Replace(b.as_loaded(bits, access.width, b.ty(value)))
    });
    changed
}

/// What is at an address in a constant variable that the host cannot reach.
fn contents(f: &Function, address: Value, access: Access, variables: &[Variable]) -> Option<u64> {
    let (start, offset) = f.split_constant(address);
    let Leaf::Variable(index) = f.as_leaf(start)? else { return None };
    let variable = &variables[index as usize];
    let end = offset.checked_add(access.width.bytes().into())?;
    let is_fixed = variable.is_const && !variable.visible && variable.addresses.is_empty() && end <= variable.size;
    let bytes = variable.definition.as_ref().filter(|_| is_fixed)?;
    let byte = |at: u64| u64::from(bytes.get(at as usize).copied().unwrap_or(0));
    Some((offset..end).rev().fold(0, |bits, at| bits << 8 | byte(at)))
}

/// Gives flat accesses the segments that they are sure to be in. Returns whether there were any.
///
/// Beside each flat address in the group or the private segment, this computes its offset there, also through block
/// parameters. Where no access needs either of them, it is dead code.
pub fn resolve_segments(f: &mut Function, inputs: &Inputs) -> bool {
    let is_flat = |kind: &Kind| kind.access().is_some_and(|access| access.segment == Segment::Flat);
    if !f.contains(is_flat) {
        return false;
    }
    let facts = provenance::analyze(f, inputs);
    let order = f.reachable();
    let is_resolved = |value: Value| is_flat(&f[value].kind) && segment(&facts, f[value].args[0]).is_some();
    if !f.instructions(&order).any(is_resolved) {
        return false;
    }
    let mut offsets = Offsets { facts, known: SecondaryMap::new() };
    for &block in &order {
        for param in f.blocks[block].params.clone() {
            offsets.known[param] = offsets.own_segment(param).map(|_| f.add_param(block, Type::I32));
        }
    }
    f.rewrite(|b, value| {
        offsets.known[value] = offsets.compute(b, value);
        if is_flat(&b.f[value].kind) {
            offsets.resolve(b, value);
        }
        Rewrite::Keep
    });
    for &block in &order {
        let mut end = std::mem::take(&mut f.blocks[block].end);
        for edge in end.edges_mut() {
            let passed = Vec::from_iter(edge.args.iter().copied().zip(f.blocks[edge.block].params.clone()));
            for (arg, param) in passed {
                edge.args.extend(offsets.own_segment(param).map(|own| offsets.of(&mut f.at(block), own, arg)));
            }
        }
        f.blocks[block].end = end;
    }
    true
}

fn segment(facts: &Facts<Provenance>, address: Value) -> Option<Segment> {
    facts[address]?.segment()
}

struct Offsets {
    facts: Facts<Provenance>,
    known: SecondaryMap<Value, Option<Value>>,
}

impl Offsets {
    /// The segment of a flat address that has an offset.
    fn own_segment(&self, address: Value) -> Option<Segment> {
        segment(&self.facts, address).filter(|segment| segment.is_own())
    }

    /// The offset of an address that is in a segment, or null.
    fn of(&self, b: &mut Builder, segment: Segment, address: Value) -> Value {
        match (self.known[address], self.facts[address]) {
            (Some(offset), _) => offset,
            // Nothing is accessed through null.
            (None, None | Some(Provenance::Null)) => b.leaf(Leaf::Undef, Type::I32),
            (None, Some(_)) => b.segment_offset(segment, address),
        }
    }

    /// The offset that an operation gives, from those of its operands.
    fn compute(&self, b: &mut Builder, value: Value) -> Option<Value> {
        let segment = self.own_segment(value)?;
        let inst = b.f[value].clone();
        match (inst.kind, inst.args.as_slice()) {
            (Kind::Op(op @ (Op::Add | Op::Sub)), &[start, step]) => {
                let start = self.of(b, segment, start);
                let step = b.resize(Type::I32, step, true);
                Some(b.op(op, [start, step]))
            }
            (Kind::Op(Op::Select), &[condition, yes, no]) => {
                let [yes, no] = [yes, no].map(|arm| self.of(b, segment, arm));
                Some(b.select(condition, yes, no))
            }
            _ => None,
        }
    }

    fn resolve(&self, b: &mut Builder, access: Value) {
        let address = b.f[access].args[0];
        let Some(segment) = segment(&self.facts, address) else { return };
        if let Some([base, _]) = segment.bounds() {
            let place = [b.leaf(base, Type::I64), self.of(b, segment, address)];
            b.f.insts[access].args[..2].copy_from_slice(&place);
        }
        if let Some(access) = b.f.insts[access].kind.access_mut() {
            access.segment = segment;
        }
    }
}

/// Once nothing asks for provenance any more, these only hide arithmetic from the other passes.
pub fn remove_exposures(f: &mut Function) {
    f.rewrite(|b, value| match b.f.as_op(value) {
        Some((Op::Expose, &[address])) => Rewrite::Replace(address),
        _ => Rewrite::Keep,
    });
}

/// Notes in each access what its address was derived from. Later passes lose sight of that.
pub fn note_origins(f: &mut Function, inputs: &Inputs) {
    let facts = provenance::analyze(f, inputs);
    for value in Vec::from_iter(f.instructions(&f.reachable())) {
        let inst = &mut f.insts[value];
        if let Some(access) = inst.kind.access_mut() {
            let address = inst.args[usize::from(access.segment.is_own())];
            if let Some(provenance) = facts[address] {
                access.origin = provenance.origin();
            }
        }
    }
}
