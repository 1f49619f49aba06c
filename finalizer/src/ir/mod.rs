//! The intermediate representation: typed SSA with block parameters, where front ends, passes and the emitter meet.
//!
//! There are few types. Integers narrower than 32 bits exist only in memory, and wider or compound values are split on
//! the way in. Besides SSA values a function may have [`Var`]s: front ends and passes that reshape control flow use
//! them, and [`promote`](crate::opt::promote) turns them into values again.

mod access;
mod builder;
mod cfg;
mod checks;
mod compose;
mod elementary;
mod fold;
mod form;
mod half;
mod images;
mod inst;
mod lanes;
mod leaf;
mod math;
mod ops;
#[cfg(test)]
mod parse;
mod print;
mod report;
mod saturate;
mod segments;
mod shown;
mod unit;
mod verify;
mod wave;

pub use access::*;
pub use builder::{Builder, Rewrite};
pub use cfg::{Cfg, preorder_spans};
pub use checks::*;
pub use form::*;
pub use half::*;
pub use inst::*;
pub use lanes::LaneOp;
pub use leaf::*;
pub use math::Math;
pub use ops::{Op, Vector};
pub use shown::*;
pub use unit::*;
pub use verify::{check, verify};
pub use wave::WaveOp;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// An instruction, and the value that it defines.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// A local variable, read with [`Kind::Get`] and written with [`Kind::Set`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Var(u32);
entity_impl!(Var, "var");

/// A place that keeps a value across a barrier.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// The type of an instruction with no result.
    Void,
    Bool,
    I32,
    I64,
    F32,
    F64,
    /// Several results, which only [`Kind::Field`] takes.
    Tuple,
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Type::Void | Type::Tuple => 0,
            Type::Bool => 1,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::F64 => 64,
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// The integer type of the same width.
    pub fn as_int(self) -> Type {
        match self {
            Type::F32 => Type::I32,
            Type::F64 => Type::I64,
            other => other,
        }
    }

    /// The floating-point type of the same width.
    pub fn as_float(self) -> Type {
        match self {
            Type::I32 => Type::F32,
            Type::I64 => Type::F64,
            other => other,
        }
    }

    /// The value with every bit set.
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits().max(1))
    }

    /// The value with only the top bit set.
    pub fn sign_bit(self) -> u64 {
        self.ones() ^ (self.ones() >> 1)
    }

    /// The low bits of `bits` as a signed number.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits().max(1);
        (bits << unused) as i64 >> unused
    }
}

/// A jump to `block`, with a value for each of its parameters.
#[derive(Clone, Debug)]
pub struct Edge {
    pub block: Block,
    pub args: SmallVec<[Value; 4]>,
}

impl From<Block> for Edge {
    fn from(block: Block) -> Edge {
        Edge { block, args: SmallVec::new() }
    }
}

/// How a block ends.
#[derive(Clone, Debug, Default)]
pub enum End {
    Jump(Edge),
    /// Takes the first edge if the condition holds.
    Branch(Value, [Edge; 2]),
    #[default]
    Return,
}

impl End {
    pub fn edges(&self) -> &[Edge] {
        match self {
            End::Jump(edge) => std::slice::from_ref(edge),
            End::Branch(_, edges) => edges,
            End::Return => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            End::Jump(edge) => std::slice::from_mut(edge),
            End::Branch(_, edges) => edges,
            End::Return => &mut [],
        }
    }

    pub fn condition(&self) -> Option<Value> {
        match self {
            End::Branch(condition, _) => Some(*condition),
            _ => None,
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.condition().into_iter().chain(self.edges().iter().flat_map(|edge| edge.args.iter().copied()))
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        if let End::Branch(condition, _) = self {
            *condition = map(*condition);
        }
        for arg in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args) {
            *arg = map(*arg);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub body: Vec<Value>,
    pub end: End,
}

/// Blocks that the entry does not reach, and instructions in no block, are garbage that passes ignore.
#[derive(Clone)]
pub struct Function {
    pub insts: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub vars: PrimaryMap<Var, Type>,
    /// No edge leads here. Its parameters are the function's.
    pub entry: Block,
    leaves: FxHashMap<(Leaf, Type), Value>,
}

impl Default for Function {
    fn default() -> Function {
        let mut blocks = PrimaryMap::new();
        let entry = blocks.push(BlockData::default());
        Function { insts: PrimaryMap::new(), blocks, vars: PrimaryMap::new(), entry, leaves: FxHashMap::default() }
    }
}

impl std::ops::Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl Function {
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.insts.push(Inst::new(Kind::Param, ty, &[]));
        self.blocks[block].params.push(param);
        param
    }

    /// The one value that stands for a leaf. It is in no block, and can be used anywhere.
    pub fn leaf(&mut self, leaf: Leaf, ty: Type) -> Value {
        *self.leaves.entry((leaf, ty)).or_insert_with(|| self.insts.push(Inst::new(Kind::Leaf(leaf), ty, &[])))
    }

    pub fn as_leaf(&self, value: Value) -> Option<Leaf> {
        match self[value].kind {
            Kind::Leaf(leaf) => Some(leaf),
            _ => None,
        }
    }

    pub fn as_const(&self, value: Value) -> Option<u64> {
        match self.as_leaf(value)? {
            Leaf::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn as_signed(&self, value: Value) -> Option<i64> {
        Some(self[value].ty.signed(self.as_const(value)?))
    }

    pub fn is_undef(&self, value: Value) -> bool {
        self.as_leaf(value) == Some(Leaf::Undef)
    }

    pub fn as_op(&self, value: Value) -> Option<(Op, &[Value])> {
        match self[value].kind {
            Kind::Op(op) => Some((op, &self[value].args)),
            _ => None,
        }
    }

    /// A value as something and a constant that is added to it.
    pub fn split_constant(&self, value: Value) -> (Value, u64) {
        match self.as_op(value) {
            Some((Op::Add, &[rest, constant])) => self.as_const(constant).map_or((value, 0), |bits| (rest, bits)),
            _ => (value, 0),
        }
    }

    /// Every instruction in the given blocks.
    pub fn instructions<'a>(&'a self, blocks: &'a [Block]) -> impl Iterator<Item = Value> + 'a {
        blocks.iter().flat_map(|&block| self.blocks[block].body.iter().copied())
    }

    /// Every use of a value in the given block.
    pub fn uses(&self, block: Block) -> impl Iterator<Item = Value> {
        let data = &self.blocks[block];
        data.body.iter().flat_map(|&value| self[value].operands()).chain(data.end.operands())
    }

    /// Whether live code uses a leaf that passes the test.
    pub fn uses_leaf(&self, test: impl Fn(Leaf) -> bool) -> bool {
        self.reachable().iter().flat_map(|&block| self.uses(block)).any(|value| self.as_leaf(value).is_some_and(&test))
    }

    /// Whether live code has an instruction that passes the test.
    pub fn contains(&self, test: impl Fn(&Kind) -> bool) -> bool {
        self.instructions(&self.reachable()).any(|value| test(&self[value].kind))
    }

    /// The number of live instructions.
    pub fn size(&self) -> usize {
        self.instructions(&self.reachable()).count()
    }

    /// Where the first instruction that has a place is.
    pub fn first_location(&self) -> Location {
        let locations = self.reachable().into_iter().flat_map(|block| &self.blocks[block].body);
        locations.map(|&value| self[value].location).find(|&at| at != Location::default()).unwrap_or_default()
    }

    /// Whether `value` is computed from leaves that pass the test alone, by at most `budget` operations.
    pub fn is_formula(&self, value: Value, budget: &mut u32, test: &impl Fn(Leaf) -> bool) -> bool {
        match self[value].kind {
            Kind::Leaf(leaf) => test(leaf),
            Kind::Op(_) if *budget > 0 => {
                *budget -= 1;
                self[value].args.iter().all(|&arg| self.is_formula(arg, budget, test))
            }
            _ => false,
        }
    }

    /// How many low bits of an integer are sure to be zero.
    pub fn trailing_zeros(&self, value: Value) -> u32 {
        self.zeros_within(value, 6)
    }

    fn zeros_within(&self, value: Value, depth: u32) -> u32 {
        let bits = self[value].ty.bits();
        if let Some(constant) = self.as_const(value) {
            return constant.trailing_zeros().min(bits);
        }
        let of = |arg| self.zeros_within(arg, depth - 1);
        let zeros = match self.as_op(value).filter(|_| depth > 0) {
            Some((Op::Add | Op::Sub | Op::Or | Op::Xor, &[a, b]) | (Op::Select, &[_, a, b])) => of(a).min(of(b)),
            Some((Op::And, &[a, b])) => of(a).max(of(b)),
            Some((Op::Mul, &[a, b])) => of(a) + of(b),
            Some((Op::Shl, &[a, by])) => of(a) + self.as_const(by).map_or(0, |by| by as u32 % bits),
            Some((Op::SExt | Op::ZExt | Op::Trunc, &[a])) => of(a),
            _ => 0,
        };
        zeros.min(bits)
    }
}
