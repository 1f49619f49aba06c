//! How each value differs between the work-items of a group.

use super::Loops;
use super::dataflow::{Fact, raise};
use super::divergence::Divergence;
use crate::ir::{Block, Form, Function, Kind, LaneOp, Leaf, Op, Slot, Type, Value};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use gangway_code_object::collective::Span;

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
    /// Nothing is known.
    pub const ANYTHING: Shape = Shape { stride: None, varies: Some(Why::Memory), by_row: true, by_gang: true };
    const BY_GANG: Shape = Shape { by_gang: true, ..Shape::UNIFORM };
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

    /// The shape of this, when each lane picks it or something like it by a condition of the given shape.
    pub fn picked_by(self, condition: Shape) -> Shape {
        let both = self.with(Shape { varies: None, ..condition });
        let guess = self.stride.filter(|&stride| stride != 0 || condition.stride == Some(0));
        if condition.is_flat() { both } else { both.varying(Why::Divergence, guess) }
    }
}

impl Fact for Shape {
    /// The shape of something that is the one or the other, for all lanes alike.
    fn join(self, other: Shape) -> Shape {
        match (self.stride, other.stride) {
            (a, b) if a == b => self.with(other),
            (Some(0), guess) | (guess, Some(0)) => self.with(other).varying(Why::Arithmetic, guess),
            _ => self.with(other).varying(Why::Arithmetic, None),
        }
    }
}

pub type Slots = PrimaryMap<Slot, SlotData>;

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
pub fn analyze(f: &Function, loops: Option<&Loops>, slots: &mut Slots) -> Shapes {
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
                    let by = if is_agreed { Shape::BY_GANG } else { by };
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
pub fn analyze_regions(regions: &[Function], loops: &[Option<Loops>], slots: &mut Slots) -> Vec<Shapes> {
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

fn leaf_shape(leaf: Leaf) -> Option<Shape> {
    use Leaf::*;
    Some(match leaf {
        Undef => return None,
        LocalId(0) | AbsoluteId(0) => Shape::LINEAR,
        LocalId(1) | AbsoluteId(1) => Shape { by_row: true, ..Shape::UNIFORM },
        LocalId(_) | AbsoluteId(_) | GangPrivate | SubGroupId | SubGroupExtent => Shape::BY_GANG,
        SubGroupLane => Shape { by_gang: true, ..Shape::LINEAR },
        Lane => Shape { by_row: true, ..Shape::LINEAR },
        Active | PrivateBase => Shape::UNIFORM.varying(Why::Divergence, None),
        Const(_) | Kernarg(..) | KernargBase | KernargSegmentSize | Offset(_) | Variable(_) => Shape::UNIFORM,
        SubGroupSize | Packet | Queue | Image => Shape::UNIFORM,
        GroupBase | GroupSegmentSize | PrivateSegmentSize | StackStart | CallerStack | Argument(_) => Shape::UNIFORM,
        NativeStackIsFull | Dimensions | PacketId | CompletionSignal | Slice(..) | GridSize(_) => Shape::UNIFORM,
        GroupCount(_) | GroupSize(_) | GroupExtent(_) | GroupId(_) | GroupOrigin(_) => Shape::UNIFORM,
    })
}

impl Shapes {
    fn raise(&mut self, value: Value, to: Option<Shape>) -> bool {
        raise(&mut self.values[value], to)
    }

    /// `None` for an instruction that gives nothing, or nothing yet.
    fn of_instruction(&self, f: &Function, value: Value, slots: &Slots) -> Option<Shape> {
        use Kind::*;
        let inst = &f[value];
        Some(match inst.kind {
            Op(op) => self.of_operation(f, value, op)?,
            Rounded(..) | Math(_) | Library(_) | Raised(..) => self.of_any_function(&inst.args, Why::Arithmetic),
            Load(access) if access.form != Form::Spaced => self.of_any_function(&inst.args, Why::Memory),
            Load(_) | LoadRecord(..) | ReadImage(..) => self.of_all(&inst.args).varying(Why::Memory, None),
            Atomic(..) | Request(_) | VectorCall(_) | Detected | Get(_) | Wave(_) => Shape::ANYTHING,
            Probe(_) | Answer(_) | SiteAddress(_) | Unset(_) => Shape::ANYTHING,
            Field(_) => self[inst.args[0]],
            FirstLane => Shape { by_row: self[inst.args[0]].by_row, ..Shape::BY_GANG },
            Restore(slot) => slots[slot].shape?,
            Any | MaskBits | Across(LaneOp::Ballot | LaneOp::Combine(Span::All, _)) => Shape::BY_GANG,
            Permute | Across(LaneOp::Shuffle) if self[inst.args[0]].is_uniform() => Shape::UNIFORM,
            Permute | Across(LaneOp::Shuffle) if inst.args.iter().any(|&arg| self[arg].is_flat()) => Shape::BY_GANG,
            Permute | Across(LaneOp::Shuffle | LaneOp::Combine(..) | LaneOp::ReduceClusters(_)) => {
                Shape::BY_GANG.varying(Why::Memory, None)
            }
            Across(LaneOp::Converge) => return None,
            Leaf(_) | Param | Set(_) | Save(_) | Store(_) | StoreRecord(_) | WriteImage | Prefetch => return None,
            Fence(_) | Barrier | Call(_) | CallIndirect | Mark | Show(_) | UnrollHint => return None,
            Poll | Pause | ContinueRow | Resume(_) | Yield(_) | Collect(_) | EachGang => return None,
        })
    }

    /// Everything but the stride, of something that depends on all these values.
    fn of_all(&self, args: &[Value]) -> Shape {
        args.iter().fold(Shape::UNIFORM, |all, &arg| all.with(self[arg]))
    }

    /// What is true of any function of these values.
    fn of_any_function(&self, args: &[Value], why: Why) -> Shape {
        let is_same_in_all_lanes = args.iter().all(|&arg| self[arg].stride == Some(0));
        if is_same_in_all_lanes { self.of_all(args) } else { self.of_all(args).varying(why, None) }
    }

    fn of_operation(&self, f: &Function, value: Value, op: Op) -> Option<Shape> {
        let args = &f[value].args;
        if op == Op::Select {
            let arms = args[1..].iter().filter_map(|&arm| self.values[arm]).reduce(Shape::join)?;
            return Some(arms.picked_by(self[args[0]]));
        }
        let general = self.of_any_function(args, Why::Arithmetic);
        let Some((stride, is_certain)) = self.stride(f, op, args).filter(|_| general.stride.is_none()) else {
            return Some(general);
        };
        let stride = Some(f[value].ty.signed(stride as u64));
        let all = self.of_all(args);
        Some(if is_certain {
            Shape { stride, ..all }
        } else if matches!(op, Op::UMin | Op::UMax | Op::SMin | Op::SMax) {
            // A clamp makes a row except at the edges, and no pattern.
            all.varying(Why::Divergence, stride)
        } else {
            all.varying(Why::Arithmetic, stride)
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
