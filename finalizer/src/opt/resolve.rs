//! Uses what is known of an address: a flat one may be sure to lie in one segment, and a constant one to hold a constant.

use crate::ir::{Access, Builder, Function, Kind, Leaf, Op, Rewrite, Segment, Type, Value};
use gangway_code_object::Variable;

const MAX_DEPTH: u32 = 8;

/// Returns whether anything has changed.
pub fn resolve_addresses(f: &mut Function, variables: &[Variable]) -> bool {
    let mut changed = false;
    f.rewrite(|b, value| {
        let Some(access) = b.f[value].kind.access() else { return Rewrite::Keep };
        let address = b.f[value].args[0];
        if let (Kind::Load(_), Some(bits)) = (b.f[value].kind, contents(b.f, address, access, variables)) {
            changed = true;
            let bits = b.constant(b.ty(value), bits);
            return Rewrite::Replace(if access.width.is_signed() {
                b.extend_low(bits, 8 * access.width.bytes(), true)
            } else {
                bits
            });
        }
        if access.segment == Segment::Flat
            && let Some((segment, offset)) = in_segment(b, address, MAX_DEPTH)
        {
            changed = true;
            let (known, operands) = b.access(segment, access.width, offset, 0);
            b.f.insts[value].args[..2].copy_from_slice(&operands);
            b.f.insts[value].kind.access_mut().into_iter().for_each(|access| *access = known);
        }
        Rewrite::Keep
    });
    changed
}

/// What is at an address in a constant variable that the host cannot reach.
fn contents(f: &Function, address: Value, access: Access, variables: &[Variable]) -> Option<u64> {
    let (start, offset) = match f.as_op(address) {
        Some((Op::Add, &[start, offset])) => (start, f.as_const(offset)?),
        _ => (address, 0),
    };
    let Leaf::Variable(index) = f.as_leaf(start)? else { return None };
    let variable = &variables[index as usize];
    let end = offset.checked_add(access.width.bytes().into())?;
    let is_fixed = variable.is_const && !variable.visible && variable.addresses.is_empty() && end <= variable.size;
    let bytes = variable.definition.as_ref().filter(|_| is_fixed)?;
    Some((offset..end).rev().fold(0, |bits, at| bits << 8 | u64::from(bytes.get(at as usize).copied().unwrap_or(0))))
}

/// The segment that a flat address was made from, and its offset there.
fn in_segment(b: &mut Builder, address: Value, depth: u32) -> Option<(Segment, Value)> {
    let is_base = |segment: &Segment| segment.bounds().map(|[base, _]| base) == b.f.as_leaf(address);
    if let Some(segment) = [Segment::Group, Segment::Private].into_iter().find(is_base) {
        return Some((segment, b.constant(Type::I32, 0)));
    }
    match b.f.as_op(address).filter(|_| depth > 0)? {
        // Nothing is accessed through null.
        (Op::Select, &[_, null, other]) if b.f.as_const(null) == Some(0) => in_segment(b, other, depth - 1),
        (Op::Add, &[start, way]) => {
            let (segment, offset) = in_segment(b, start, depth - 1)?;
            let way = b.resize(Type::I32, way, true);
            Some((segment, b.op(Op::Add, [offset, way])))
        }
        _ => None,
    }
}
