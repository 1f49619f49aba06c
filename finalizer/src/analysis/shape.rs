//! How each value differs between the work-items of a group.

use super::Loops;
use super::divergence::Divergence;
use crate::ir::{Block, Function, Kind, Leaf, Op, Slot, Type, Value};
use cranelift_entity::{PrimaryMap, SecondaryMap};

/// Why a value has to be a vector. Of several reasons, the last one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Why {
    /// It follows from the IDs and from what all lanes share.
    Arithmetic,
    Divergence,
    Memory,
}

/// The lanes of a vector are neighbours in x, and a gang may have several rows, which are neighbours in y.
///
/// A shape speaks only of the work-items that compute the value together, on the same turn of each loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// What each lane has more than the one before it. If the value `varies`, this is only a good guess.
    pub stride: Option<i64>,
    pub varies: Option<Why>,
    pub by_row: bool,
    /// Whether gangs may differ in a way that the above does not cover, as they do in z.
    pub by_gang: bool,
}

impl Shape {
    pub const UNIFORM: Shape = Shape { stride: Some(0), varies: None, by_row: false, by_gang: false };
    pub const VECTOR: Shape = Shape { stride: None, varies: Some(Why::Arithmetic), ..Shape::UNIFORM };
    const LINEAR: Shape = Shape { stride: Some(1), ..Shape::UNIFORM };

    /// The same for the whole work-group.
    pub fn is_uniform(self) -> bool {
        self == Shape::UNIFORM
    }

    pub fn is_vector(self) -> bool {
        self.varies.is_some()
    }

    /// The stride, if it is certain. The first lane then stands for all.
    pub fn linear(self) -> Option<i64> {
        self.stride.filter(|_| self.varies.is_none())
    }

    /// The same in all lanes of a row.
    pub fn is_flat(self) -> bool {
        self.linear() == Some(0)
    }

    /// Everything but the stride, of something that depends on both.
    fn with(self, other: Shape) -> Shape {
        Shape {
            stride: self.stride,
            varies: self.varies.max(other.varies),
            by_row: self.by_row | other.by_row,
            by_gang: self.by_gang | other.by_gang,
        }
    }

    fn varying(self, why: Why, guess: Option<i64>) -> Shape {
        Shape { stride: guess, varies: self.varies.max(Some(why)), ..self }
    }

    /// The shape of something that is the one or the other, for all lanes alike.
    pub fn join(self, other: Shape) -> Shape {
        match (self.stride, other.stride) {
            (a, b) if a == b => self.with(other),
            (Some(0), guess) | (guess, Some(0)) => self.with(other).varying(Why::Arithmetic, guess),
            _ => self.with(other).varying(Why::Arithmetic, None),
        }
    }

    /// The shape of this, when each lane picks it or something like it by a condition of the given shape.
    pub fn picked_by(self, condition: Shape) -> Shape {
        let both = self.with(Shape { varies: None, ..condition });
        let guess = self.stride.filter(|&stride| stride != 0 || condition.stride == Some(0));
        if condition.is_flat() { both } else { both.varying(Why::Divergence, guess) }
    }
}

#[derive(Clone, PartialEq)]
pub struct SlotData {
    pub ty: Type,
    pub shape: Option<Shape>,
    /// Whether the group has one of it, and not each gang.
    pub is_shared: bool,
}

pub struct Shapes {
    /// `None` for a value that is undefined, or not reached yet.
    values: SecondaryMap<Value, Option<Shape>>,
    pub divergence: Divergence,
}

impl std::ops::Index<Value> for Shapes {
    type Output = Shape;

    fn index(&self, value: Value) -> &Shape {
        self.values[value].as_ref().unwrap_or(&Shape::UNIFORM)
    }
}

/// The shapes in a function. Without `loops`, its branches are taken to be the same for a whole gang.
pub fn analyze(f: &Function, loops: Option<&Loops>, slots: &mut PrimaryMap<Slot, SlotData>) -> Shapes {
    let mut shapes = Shapes { values: SecondaryMap::with_capacity(f.insts.len()), divergence: Divergence::default() };
    for (value, _) in f.insts.iter() {
        shapes.values[value] = f.as_leaf(value).and_then(leaf_shape);
    }
    let order = f.reachable();
    let agreed = agreed_params(f, &order);
    // Every shape only ever rises, so this ends.
    loop {
        let mut changed = false;
        for &block in &order {
            let data = &f.blocks[block];
            if let Some(by) = shapes.divergence.at(block) {
                for &param in &data.params {
                    let is_agreed = agreed[param] && !shapes.divergence.is_left_at_different_times(block);
                    let by = if is_agreed { Shape { by_gang: true, ..Shape::UNIFORM } } else { by };
                    changed |= shapes.raise(param, shapes.values[param].map(|shape| shape.picked_by(by)));
                }
            }
            for &value in &data.body {
                if let Kind::Save(slot) = f[value].kind {
                    raise(&mut slots[slot].shape, shapes.values[f[value].args[0]]);
                }
                changed |= shapes.raise(value, shapes.of_instruction(f, value, slots));
            }
            for edge in data.end.edges() {
                for (&arg, &param) in edge.args.iter().zip(&f.blocks[edge.block].params) {
                    changed |= shapes.raise(param, shapes.values[arg]);
                }
            }
            if let (Some(loops), Some(condition)) = (loops, data.end.condition()) {
                let by = shapes[condition];
                changed |= shapes.divergence.branch(f, loops, block, by);
            }
        }
        if !changed {
            return shapes;
        }
    }
}

/// The shapes in the regions of a kernel, and in the slots through which they pass values.
pub fn analyze_regions(
    regions: &[Function],
    loops: &[Option<Loops>],
    slots: &mut PrimaryMap<Slot, SlotData>,
) -> Vec<Shapes> {
    loop {
        let before = slots.clone();
        let shapes = regions.iter().zip(loops).map(|(f, loops)| analyze(f, loops.as_ref(), slots)).collect();
        if *slots == before {
            return shapes;
        }
    }
}

/// The parameters that get one and the same value wherever they get a defined one.
pub fn agreed_params(f: &Function, order: &[Block]) -> SecondaryMap<Value, bool> {
    let mut first = SecondaryMap::<Value, Option<Value>>::new();
    let mut agreed = SecondaryMap::with_default(true);
    for edge in order.iter().flat_map(|&block| f.blocks[block].end.edges()) {
        for (&arg, &param) in edge.args.iter().zip(&f.blocks[edge.block].params).filter(|(arg, _)| !f.is_undef(**arg)) {
            agreed[param] &= *first[param].get_or_insert(arg) == arg;
        }
    }
    agreed
}

fn raise(shape: &mut Option<Shape>, to: Option<Shape>) -> bool {
    let before = *shape;
    *shape = before.into_iter().chain(to).reduce(Shape::join);
    *shape != before
}

fn leaf_shape(leaf: Leaf) -> Option<Shape> {
    Some(match leaf {
        Leaf::Undef => return None,
        Leaf::LocalId(0) | Leaf::AbsoluteId(0) => Shape::LINEAR,
        Leaf::LocalId(1) | Leaf::AbsoluteId(1) => Shape { by_row: true, ..Shape::UNIFORM },
        Leaf::LocalId(_) | Leaf::AbsoluteId(_) | Leaf::GangPrivate => Shape { by_gang: true, ..Shape::UNIFORM },
        Leaf::Lane => Shape { by_row: true, ..Shape::LINEAR },
        Leaf::Active | Leaf::PrivateBase => Shape::UNIFORM.varying(Why::Divergence, None),
        _ => Shape::UNIFORM,
    })
}

impl Shapes {
    fn raise(&mut self, value: Value, to: Option<Shape>) -> bool {
        raise(&mut self.values[value], to)
    }

    fn of_instruction(&self, f: &Function, value: Value, slots: &PrimaryMap<Slot, SlotData>) -> Option<Shape> {
        let inst = &f[value];
        let all = inst.args.iter().fold(Shape::UNIFORM, |all, &arg| all.with(self[arg]));
        // What is true of any function of the operands.
        let opaque = |why| match inst.args.iter().all(|&arg| self[arg].stride == Some(0)) {
            true => all,
            false => all.varying(why, None),
        };
        Some(match inst.kind {
            Kind::Op(Op::Select) => {
                let arms = inst.args[1..].iter().filter_map(|&arm| self.values[arm]).reduce(Shape::join)?;
                arms.picked_by(self[inst.args[0]])
            }
            Kind::Op(op) => {
                match self.stride(f, op, &inst.args).map(|(stride, exact)| (inst.ty.signed(stride as u64), exact)) {
                    _ if opaque(Why::Arithmetic).stride == Some(0) => all,
                    Some((stride, true)) => Shape { stride: Some(stride), ..all },
                    // A clamp makes a row except at the edges, and no pattern.
                    guess @ Some(_) if matches!(op, Op::UMin | Op::UMax | Op::SMin | Op::SMax) => {
                        all.varying(Why::Divergence, guess.map(|(stride, _)| stride))
                    }
                    guess => all.varying(Why::Arithmetic, guess.map(|(stride, _)| stride)),
                }
            }
            Kind::Rounded(..) | Kind::Math(_) | Kind::Library(_) => opaque(Why::Arithmetic),
            Kind::Load(_) => opaque(Why::Memory),
            Kind::Atomic(..) | Kind::Request(_) => {
                Shape { by_row: true, by_gang: true, ..Shape::UNIFORM.varying(Why::Memory, None) }
            }
            Kind::Restore(slot) => slots[slot].shape?,
            Kind::Any => Shape { by_gang: true, ..Shape::UNIFORM },
            _ => return None,
        })
    }

    /// The stride of an operation's result, and whether it is certain given that those of the operands are.
    fn stride(&self, f: &Function, op: Op, args: &[Value]) -> Option<(i64, bool)> {
        let a = self[args[0]].stride?;
        let b = self[*args.last()?].stride?;
        let constant = f.as_signed(*args.last()?);
        Some(match op {
            Op::Add => (a.wrapping_add(b), true),
            Op::Sub => (a.wrapping_sub(b), true),
            Op::Mul => (a.wrapping_mul(constant?), true),
            Op::Shl => (a.wrapping_shl(constant? as u32 % f[args[0]].ty.bits()), true),
            Op::Trunc => (a, true),
            // An ID does not wrap around. Anything else might, between two lanes.
            Op::ZExt => (a, f.as_leaf(args[0]).is_some()),
            Op::SExt => (a, false),
            // These keep their course for long stretches, as in clamping, wrapping around and finding a row.
            Op::UMin | Op::UMax | Op::SMin | Op::SMax | Op::Or | Op::Xor if a == 0 || b == 0 => (a | b, false),
            Op::And if b == 0 && constant.is_none_or(|mask| mask & 15 == 15) => (a, false),
            Op::And if constant.is_some_and(|mask| mask & 15 == 0) && a == 1 => (0, false),
            Op::UDiv | Op::SDiv | Op::UShr | Op::SShr if constant.is_none() && (a, b) == (1, 0) => (0, false),
            Op::UDivConst | Op::SDivConst if a == 1 && constant? >= 16 => (0, false),
            Op::UShr | Op::SShr if a == 1 && constant? >= 4 => (0, false),
            _ => return None,
        })
    }
}
