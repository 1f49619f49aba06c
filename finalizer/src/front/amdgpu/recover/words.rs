//! Makes plain operations of those on words that are left once pairs have been joined.

use crate::ir::{Access, Builder, Function, Kind, Op, Rewrite, Segment, Type, Value, WaveOp, Width};
use cranelift_entity::SecondaryMap;

pub fn expand_carries(f: &mut Function) {
    f.rewrite(|b, value| {
        Rewrite::Replace(match b.f.as_wave(value) {
            Some((WaveOp::Low, &[_, narrow])) => narrow,
            Some((WaveOp::Sum(op), &[x, y])) => b.op(op, [x, y]),
            Some((WaveOp::Carry(Op::Add), &[x, y])) => {
                let sum = b.op(Op::Add, [x, y]);
                b.op(Op::ULt, [sum, x])
            }
            Some((WaveOp::Carry(_), &[x, y])) => b.op(Op::ULt, [x, y]),
            Some((WaveOp::SumWithCarry(op), &[x, y, carry])) => {
                let partial = b.op(op, [x, y]);
                let zero = b.constant(Type::I32, 0);
                let one = b.select_constant(carry, 1, zero);
                b.op(op, [partial, one])
            }
            _ => return Rewrite::Keep,
        })
    });
}

/// An access to some bytes of another one, with its base and its index.
pub fn part_of(b: &mut Builder, whole: Value, offset: u64, width: Width) -> (Access, [Value; 2]) {
    let segment = b.f[whole].kind.access().map_or(Segment::Flat, |access| access.segment);
    let address = b.f[whole].args[usize::from(segment.is_own())];
    b.access(segment, width, address, offset)
}

/// Loads two words apart if nothing uses them as one value.
pub fn split_loads(f: &mut Function) {
    let order = f.reachable();
    let mut is_used_whole = SecondaryMap::<Value, bool>::new();
    for &block in &order {
        let data = &f.blocks[block];
        let takes_word = |&value: &Value| matches!(f[value].kind, Kind::Op(Op::Trunc) | Kind::Wave(WaveOp::High));
        let others = data.body.iter().filter(|value| !takes_word(value)).flat_map(|&value| f[value].operands());
        others.chain(data.end.operands()).for_each(|operand| is_used_whole[operand] = true);
    }
    f.rewrite(|b, value| {
        if !matches!(b.f[value].kind, Kind::Load(_)) || b.ty(value) != Type::I64 || is_used_whole[value] {
            return Rewrite::Keep;
        }
        let words = [0, 4].map(|offset| {
            let (access, place) = part_of(b, value, offset, Width::Word);
            b.push(Kind::Load(access), Type::I32, &place)
        });
        Rewrite::Replace(b.wave(WaveOp::Join, words))
    });
}

pub fn expand_rest(f: &mut Function) {
    f.rewrite(|b, value| {
        Rewrite::Replace(match b.f.as_wave(value) {
            Some((WaveOp::Join, &[low, high])) => b.join_halves([low, high]),
            Some((WaveOp::High, &[wide])) => {
                let shifted = b.imm(Op::UShr, wide, 32);
                b.resize(Type::I32, shifted, false)
            }
            Some((WaveOp::Pack, &[low, high])) => {
                let placed = b.imm(Op::Shl, high, 16);
                b.op(Op::Or, [placed, low])
            }
            _ => return Rewrite::Keep,
        })
    });
}
