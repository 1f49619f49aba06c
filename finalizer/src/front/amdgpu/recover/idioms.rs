//! Finds the IR's leaves again in what machine code loads and computes: arguments, sizes and IDs.

use crate::ir::{Builder, Function, Kind, Leaf, Op, Rewrite, Type, Value, WaveOp, Width};
use gangway_code_object::amdgpu::{Kernel, WAVE_SIZE};
use gangway_code_object::collective::MAX_GROUP_ITEMS;

/// How many operations a bound on a value looks through.
const MAX_DEPTH: u32 = 6;

/// What is known of the dispatches that the code is for.
#[derive(Clone, Copy)]
pub struct Dispatches<'a> {
    pub kernel: &'a Kernel,
    /// Whether the grid is a whole number of work-groups, as it nearly always is in HIP.
    pub have_whole_groups: bool,
    pub group_size: Option<[u32; 3]>,
}

pub fn replace(f: &mut Function, dispatches: &Dispatches) {
    f.rewrite(|b, value| {
        let args = b.f[value].args.clone();
        let found = match (b.f[value].kind, &args[..]) {
            (Kind::Load(access), &[address, _]) => dispatches.load(b, address, access.width),
            (Kind::Op(Op::Trunc), &[wide]) => dispatches.word_of(b, wide, 0),
            (Kind::Wave(WaveOp::High), &[wide]) => dispatches.word_of(b, wide, 4).or_else(|| upper_product(b, wide)),
            (Kind::Op(op), &[x, y]) => dispatches.operation(b, op, x, y),
            _ => None,
        };
        found.map_or(Rewrite::Keep, Rewrite::Replace)
    });
}

impl Dispatches<'_> {
    fn load(&self, b: &mut Builder, address: Value, width: Width) -> Option<Value> {
        let (base, offset) = b.f.split_constant(address);
        let offset = u32::try_from(offset).ok()?;
        let base = b.f.as_leaf(base)?;
        let is_argument = base == Leaf::KernargBase && offset < self.kernel.metadata.kernarg_size;
        if width == Width::Double && is_argument && self.hidden(offset).is_none() {
            return Some(b.leaf(Leaf::Kernarg(offset, width), Type::I64));
        }
        let mut word = |offset| match base {
            Leaf::KernargBase if is_argument => Some(self.argument_word(b, offset)),
            Leaf::Packet => packet_word(b, offset),
            _ => None,
        };
        if width == Width::Double {
            let words = [word(offset)?, word(offset + 4)?];
            return Some(b.wave(WaveOp::Join, words));
        }
        let within = offset % 4;
        let around = word(offset - within).filter(|_| within + width.bytes() <= 4)?;
        let shifted = b.imm(Op::UShr, around, (8 * within).into());
        Some(b.extend_low(shifted, 8 * width.bytes(), width.is_signed()))
    }

    fn word_of(&self, b: &mut Builder, wide: Value, offset: u32) -> Option<Value> {
        let Leaf::Kernarg(start, _) = b.f.as_leaf(wide)? else { return None };
        Some(self.argument_word(b, start + offset))
    }

    /// What the client's runtime puts at an offset, if that follows from the packet.
    fn hidden(&self, offset: u32) -> Option<Leaf> {
        let argument = self.kernel.metadata.arguments.iter().find(|argument| argument.offset == offset)?;
        let (stem, axis) = argument.kind.strip_prefix("hidden_")?.rsplit_once('_')?;
        let axis = ["x", "y", "z"].iter().position(|&name| name == axis)?;
        match stem {
            "group_size" => Some(Leaf::GroupSize(axis)),
            "block_count" if self.have_whole_groups => Some(Leaf::GroupCount(axis)),
            "remainder" if self.have_whole_groups => Some(Leaf::Const(0)),
            _ => None,
        }
    }

    fn argument_word(&self, b: &mut Builder, offset: u32) -> Value {
        let leaf = match (self.hidden(offset), self.hidden(offset + 2)) {
            (Some(low), Some(high)) => {
                let halves = [low, high].map(|half| b.leaf(half, Type::I32));
                return b.wave(WaveOp::Pack, halves);
            }
            (Some(count @ Leaf::GroupCount(_)), None) => count,
            _ => Leaf::Kernarg(offset, Width::Word),
        };
        b.leaf(leaf, Type::I32)
    }

    fn operation(&self, b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
        let f = &*b.f;
        let constant = f.as_const(y);
        match op {
            Op::UMin => {
                let axis = extent_axis(f, x, y).or(extent_axis(f, y, x))?;
                let size = if self.have_whole_groups { Leaf::GroupSize(axis) } else { Leaf::GroupExtent(axis) };
                Some(b.leaf(size, Type::I32))
            }
            Op::UDiv if self.have_whole_groups => match (f.as_leaf(x)?, f.as_leaf(y)?) {
                (Leaf::GridSize(axis), Leaf::GroupSize(same)) if axis == same => {
                    Some(b.leaf(Leaf::GroupCount(axis), Type::I32))
                }
                _ => None,
            },
            Op::Mul if self.have_whole_groups => match [f.as_leaf(x)?, f.as_leaf(y)?] {
                [Leaf::GroupCount(axis), Leaf::GroupSize(same)] | [Leaf::GroupSize(same), Leaf::GroupCount(axis)]
                    if axis == same =>
                {
                    Some(b.leaf(Leaf::GridSize(axis), Type::I32))
                }
                _ => None,
            },
            Op::ULt => match (f.as_leaf(x)?, f.as_leaf(y)?) {
                (Leaf::GroupId(axis), Leaf::GroupCount(same)) if axis == same => Some(b.constant(Type::Bool, 1)),
                _ => None,
            },
            Op::Add if f[x].ty == Type::I64 => {
                let axis = absolute_axis(f, x, y).or(absolute_axis(f, y, x))?;
                let id = b.leaf(Leaf::AbsoluteId(axis), Type::I32);
                Some(b.resize(Type::I64, id, false))
            }
            // A compiler masks and multiplies in 24 bits where it knows that nothing is lost.
            Op::And if f[x].ty.is_int() => {
                let mask = constant.filter(|mask| mask.wrapping_add(1).is_power_of_two())?;
                (self.largest(f, x, MAX_DEPTH) <= mask).then_some(x).or_else(|| self.low_part(f, x, mask))
            }
            Op::SShr => match f.as_op(x)? {
                (Op::Shl, &[inner, by]) if by == y => {
                    (self.largest(f, inner, MAX_DEPTH) <= f[x].ty.ones() >> constant? >> 1).then_some(inner)
                }
                _ => None,
            },
            Op::UShr => self.high_part(b, x, constant?),
            Op::Or if f[x].ty.is_int() && (self.fits_below(f, x, y) || self.fits_below(f, y, x)) => {
                Some(b.op(Op::Add, [x, y]))
            }
            _ => None,
        }
    }

    /// Whether the first value has only bits that the second leaves zero at its low end.
    fn fits_below(&self, f: &Function, low: Value, high: Value) -> bool {
        self.largest(f, low, MAX_DEPTH).checked_shr(f.trailing_zeros(high)).is_none_or(|rest| rest == 0)
    }

    /// The one term of a sum that has bits under a mask. A function gets all three local IDs in one word.
    fn low_part(&self, f: &Function, sum: Value, mask: u64) -> Option<Value> {
        let (Op::Add | Op::Or, &[x, y]) = f.as_op(sum)? else { return None };
        let [low, _] = [[x, y], [y, x]].into_iter().find(|&[_, high]| f.trailing_zeros(high) >= mask.count_ones())?;
        (self.largest(f, low, MAX_DEPTH) <= mask).then_some(low).or_else(|| self.low_part(f, low, mask))
    }

    /// A value shifted right, without the terms that this shifts out.
    fn high_part(&self, b: &mut Builder, value: Value, by: u64) -> Option<Value> {
        let f = &*b.f;
        if self.largest(f, value, MAX_DEPTH) >> by == 0 {
            return Some(b.constant(b.ty(value), 0));
        }
        match f.as_op(value)? {
            (Op::Shl, &[inner, first]) => {
                let first = f.as_const(first).filter(|&first| first >= by)?;
                let is_whole = self.largest(f, inner, MAX_DEPTH) <= f[value].ty.ones() >> first;
                is_whole.then(|| b.imm(Op::Shl, inner, first - by))
            }
            _ => None,
        }
    }

    /// A bound on an unsigned value.
    fn largest(&self, f: &Function, value: Value, depth: u32) -> u64 {
        let any = f[value].ty.ones();
        let side = |axis: usize| u64::from(self.group_size.map_or(MAX_GROUP_ITEMS.into(), |size| size[axis]));
        let of = |index: usize| self.largest(f, f[value].args[index], depth - 1);
        let shift = || f.as_const(f[value].args[1]).map(|by| by as u32 % f[value].ty.bits());
        let bound = match f[value].kind {
            Kind::Leaf(Leaf::Const(bits)) => Some(bits),
            Kind::Leaf(Leaf::LocalId(axis)) => Some(side(axis) - 1),
            Kind::Leaf(Leaf::GroupSize(axis) | Leaf::GroupExtent(axis)) => Some(side(axis)),
            Kind::Wave(WaveOp::Lane) | Kind::Leaf(Leaf::SubGroupLane) => Some(u64::from(WAVE_SIZE) - 1),
            Kind::Load(access) if !access.width.is_signed() => Some(u64::MAX >> (64 - 8 * access.width.bytes())),
            Kind::Op(Op::ToHalf) => Some(u16::MAX.into()),
            _ if depth == 0 => None,
            Kind::Op(Op::ZExt) => Some(of(0)),
            Kind::Op(Op::And | Op::UMin) => Some(of(0).min(of(1))),
            Kind::Op(Op::Add | Op::Or | Op::Xor) => of(0).checked_add(of(1)),
            Kind::Op(Op::Mul) => of(0).checked_mul(of(1)),
            Kind::Op(Op::Shl) => shift().and_then(|by| of(0).checked_mul(1 << by)),
            Kind::Op(Op::UShr) => Some(of(0) >> shift().unwrap_or(0)),
            Kind::Op(Op::Select) => Some(of(1).max(of(2))),
            _ => None,
        };
        bound.filter(|&bound| bound <= any).unwrap_or(any)
    }
}

/// The high word of a product of two words.
fn upper_product(b: &mut Builder, product: Value) -> Option<Value> {
    let (Op::Mul, &[x, y]) = b.f.as_op(product)? else { return None };
    let is_word = |factor| {
        b.f.as_op(factor).is_some_and(|(op, _)| op == Op::ZExt)
            || b.f.as_const(factor).is_some_and(|bits| bits >> 32 == 0)
    };
    (is_word(x) && is_word(y)).then(|| {
        let words = [x, y].map(|factor| b.resize(Type::I32, factor, false));
        b.op(Op::UMulHigh, words)
    })
}

fn packet_word(b: &mut Builder, offset: u32) -> Option<Value> {
    let leaves = match offset {
        4 => [Leaf::GroupSize(0), Leaf::GroupSize(1)],
        8 => [Leaf::GroupSize(2), Leaf::Const(0)],
        12 | 16 | 20 => return Some(b.leaf(Leaf::GridSize(offset as usize / 4 - 3), Type::I32)),
        _ => return None,
    };
    let halves = leaves.map(|leaf| b.leaf(leaf, Type::I32));
    Some(b.wave(WaveOp::Pack, halves))
}

/// The dimension, if a value is a work-group's ID times its size. They may be extended to 64 bits.
fn origin_axis(f: &Function, origin: Value) -> Option<usize> {
    let (Op::Mul, &[x, y]) = f.as_op(origin)? else { return None };
    match [narrow_leaf(f, x)?, narrow_leaf(f, y)?] {
        [Leaf::GroupId(axis), Leaf::GroupSize(same)] | [Leaf::GroupSize(same), Leaf::GroupId(axis)] => {
            (axis == same).then_some(axis)
        }
        _ => None,
    }
}

fn narrow_leaf(f: &Function, value: Value) -> Option<Leaf> {
    if let Some((Op::ZExt, &[narrow])) = f.as_op(value) { f.as_leaf(narrow) } else { f.as_leaf(value) }
}

/// The dimension, if these are the work-items that the grid has from this work-group on, and the size of a work-group.
fn extent_axis(f: &Function, left: Value, size: Value) -> Option<usize> {
    let (Op::Sub, &[grid, origin]) = f.as_op(left)? else { return None };
    let fits =
        |&axis: &usize| f.as_leaf(grid) == Some(Leaf::GridSize(axis)) && f.as_leaf(size) == Some(Leaf::GroupSize(axis));
    origin_axis(f, origin).filter(fits)
}

fn absolute_axis(f: &Function, origin: Value, local: Value) -> Option<usize> {
    origin_axis(f, origin).filter(|&axis| narrow_leaf(f, local) == Some(Leaf::LocalId(axis)))
}
