//! Operations across the lanes of a sub-group.
//!
//! One takes in the lanes that run it together: those that have come to it on the same turn of each loop around it, and
//! by the same calls. A pass may copy one only by unrolling its loop, and may not move it to another block.

use super::{Builder, Kind, Leaf, Op, Type, Value};
use gangway_code_object::collective::{Combiner, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LaneOp {
    /// No lane goes on before the others have come.
    Converge,
    /// Takes a condition, and gives a bit for each lane in which it holds.
    Ballot,
    /// Takes a value and a lane's number, modulo the sub-group's size. Gives any value if that lane takes no part.
    Shuffle,
    Combine(Span, Combiner),
    /// Takes a value, and the power of two that is the size of a cluster.
    ReduceClusters(Combiner),
}

impl LaneOp {
    pub fn accepts(self, args: &[Type], result: Type) -> bool {
        match (self, args) {
            (LaneOp::Converge, []) => result == Type::Void,
            (LaneOp::Ballot, [Type::Bool]) => result == Type::I32,
            (LaneOp::Shuffle, &[ty, Type::I32]) => ty == result && ty.bits() >= 32,
            (LaneOp::Combine(_, combiner), &[ty]) | (LaneOp::ReduceClusters(combiner), &[ty, Type::I32]) => {
                ty.bits() >= 32 && Op::combining(combiner).accepts(&[ty; 2], result)
            }
            _ => false,
        }
    }
}

impl Op {
    pub fn combining(combiner: Combiner) -> Op {
        match combiner {
            Combiner::Add => Op::Add,
            Combiner::Mul => Op::Mul,
            Combiner::UMin => Op::UMin,
            Combiner::UMax => Op::UMax,
            Combiner::SMin => Op::SMin,
            Combiner::SMax => Op::SMax,
            Combiner::And => Op::And,
            Combiner::Or => Op::Or,
            Combiner::Xor => Op::Xor,
            Combiner::FAdd => Op::FAdd,
            Combiner::FMul => Op::FMul,
            Combiner::Lesser => Op::Lesser,
            Combiner::Greater => Op::Greater,
        }
    }
}

impl Builder<'_> {
    pub fn converge(&mut self) {
        self.effect(Kind::Across(LaneOp::Converge), &[]);
    }

    pub fn ballot(&mut self, condition: Value) -> Value {
        self.push(Kind::Across(LaneOp::Ballot), Type::I32, &[condition])
    }

    pub fn shuffle(&mut self, value: Value, lane: Value) -> Value {
        self.push(Kind::Across(LaneOp::Shuffle), self.ty(value), &[value, lane])
    }

    /// The work-item's number within its sub-group.
    pub fn sub_group_lane(&mut self) -> Value {
        self.leaf(Leaf::SubGroupLane, Type::I32)
    }

    /// The number of work-items in this work-group.
    pub fn group_items(&mut self) -> Value {
        let [width, height, depth] = [0, 1, 2].map(|axis| self.leaf(Leaf::GroupExtent(axis), Type::I32));
        let area = self.op(Op::Mul, [width, height]);
        self.op(Op::Mul, [area, depth])
    }

    /// The number of the lowest bit that is set in a word, or 32.
    pub fn lowest_bit(&mut self, bits: Value) -> Value {
        let lowered = self.imm(Op::Sub, bits, 1);
        let clear = self.not(bits);
        let below = self.op(Op::And, [lowered, clear]);
        self.op(Op::CountOnes, [below])
    }
}
