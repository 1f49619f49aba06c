//! Replaces a vector of addresses that are one distance apart with two scalars: the first address and the distance.
//!
//! `a[i * n + j]` has such addresses once its index is widened, although `n` is known only at run time. The scalars cost
//! next to nothing in a loop, where the vector would be computed and taken apart on each turn.

use crate::analysis::Shapes;
use crate::ir::{Builder, Form, Function, Kind, Op, Rewrite, Type, Value};

const MAX_DEPTH: u32 = 12;

/// A value in the first lane of a row, and what each lane has more than the one before it.
#[derive(Clone, Copy)]
struct Ramp {
    first: Value,
    stride: Value,
}

/// For a gang with one row in each vector. A record with a constant distance gets this form too.
pub fn find_spacing(f: &mut Function, shapes: &Shapes) {
    f.rewrite(|b, value| {
        let inst = &b.f[value];
        let is_wanted = match inst.kind {
            Kind::Load(_) | Kind::Store(_) => shapes[inst.args[0]].is_vector(),
            Kind::LoadRecord(..) | Kind::StoreRecord(_) => true,
            _ => false,
        };
        if is_wanted
            && b.f.as_const(inst.args[1]) == Some(0)
            && let Some(Ramp { first, stride }) = ramp(b, shapes, b.f[value].args[0], MAX_DEPTH)
        {
            let inst = &mut b.f.insts[value];
            inst.args[..2].copy_from_slice(&[first, stride]);
            inst.kind.access_mut().into_iter().for_each(|access| access.form = Form::Spaced);
        }
        Rewrite::Keep
    });
}

fn ramp(b: &mut Builder, shapes: &Shapes, value: Value, depth: u32) -> Option<Ramp> {
    if let Some(stride) = shapes[value].linear() {
        let first = if stride == 0 { value } else { b.push(Kind::FirstLane, Type::I64, &[value]) };
        return Some(Ramp { first, stride: b.constant(Type::I64, stride as u64) });
    }
    let (op, &[x, y]) = b.f.as_op(value).filter(|_| depth > 0)? else { return None };
    let (moving, fixed) = match op {
        Op::Add | Op::Sub => {
            let x = ramp(b, shapes, x, depth - 1)?;
            let y = ramp(b, shapes, y, depth - 1)?;
            return Some(Ramp { first: b.op(op, [x.first, y.first]), stride: b.op(op, [x.stride, y.stride]) });
        }
        Op::Mul | Op::Shl if shapes[y].is_flat() => (x, y),
        Op::Mul if shapes[x].is_flat() => (y, x),
        _ => return None,
    };
    let moving = ramp(b, shapes, moving, depth - 1)?;
    Some(Ramp { first: b.op(op, [moving.first, fixed]), stride: b.op(op, [moving.stride, fixed]) })
}
