//! What stands for AMD's machine code until its front end has recovered conditions and 64-bit values.
//!
//! All lanes of a wave follow its branches together in such a function, whether they are active or not. So these
//! operations are pure, those across lanes too. None is left when the front end is done.

use super::{Builder, Function, Kind, Op, Type, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum WaveOp {
    Lane,
    /// Whether the lane holds a work-item.
    Exists,
    /// From a condition to the word with a bit for each lane, and back.
    Ballot,
    LaneBit,
    /// Takes a scalar register as a word and as a condition, and EXEC. Tells whether the word is not zero.
    NonZero,
    /// The same for one that is known to be a mask. Takes the condition and EXEC.
    AnyInMask,
    /// The same where the condition holds only in active lanes.
    AnyActive,
    /// Takes EXEC.
    AnyInExec,
    /// Takes a value and EXEC.
    FirstActive,
    /// Takes a value and a lane's number.
    Shuffle,
    /// Takes a vector register, a word and a lane's number. Gives the register with the word in that lane.
    WriteLane,
    /// Takes a vector register and a lane's number. Tells whether the lane is sure to hold what `WriteLane` last put there.
    IsSpilled,
    /// Claims that the active lanes agree on its operand. This one alone has an effect.
    Agreed,
    /// Stands for a word that depends on other lanes, in code that was to do without them.
    Foreign,

    /// Takes the low word and the high one.
    Join,
    /// Takes a 64-bit value, and its low word as it is computed without the high one. Gives the latter.
    Low,
    High,
    /// These three are for `Add` and `Sub`. The result on two words, its carry, and the result on two words and a carry.
    Sum(Op),
    Carry(Op),
    SumWithCarry(Op),
    /// Takes the low half of a word and the high one, each with zeros above it.
    Pack,
}

impl WaveOp {
    /// The types of its operands, and that of its result.
    fn signature(self) -> (&'static [Type], Type) {
        use Type::{Bool, I32, I64};
        match self {
            WaveOp::Lane | WaveOp::Foreign => (&[], I32),
            WaveOp::Exists => (&[], Bool),
            WaveOp::Ballot => (&[Bool], I32),
            WaveOp::LaneBit => (&[I32], Bool),
            WaveOp::NonZero => (&[I32, Bool, Bool], Bool),
            WaveOp::AnyInMask => (&[Bool, Bool], Bool),
            WaveOp::AnyActive | WaveOp::AnyInExec => (&[Bool], Bool),
            WaveOp::FirstActive => (&[I32, Bool], I32),
            WaveOp::Shuffle | WaveOp::Sum(_) | WaveOp::Pack => (&[I32, I32], I32),
            WaveOp::WriteLane => (&[I32, I32, I32], I32),
            WaveOp::IsSpilled | WaveOp::Carry(_) => (&[I32, I32], Bool),
            WaveOp::Agreed => (&[I32], Type::Void),
            WaveOp::Join => (&[I32, I32], I64),
            WaveOp::Low => (&[I64, I32], I32),
            WaveOp::High => (&[I64], I32),
            WaveOp::SumWithCarry(_) => (&[I32, I32, Bool], I32),
        }
    }

    pub fn accepts(self, args: &[Type], result: Type) -> bool {
        self.signature() == (args, result)
    }

    /// Whether a lane's result depends on other lanes.
    pub fn crosses_lanes(self) -> bool {
        use WaveOp::*;
        matches!(self, Ballot | NonZero | AnyInMask | AnyActive | AnyInExec | FirstActive | Shuffle | Agreed)
    }
}

impl Function {
    pub fn as_wave(&self, value: Value) -> Option<(WaveOp, &[Value])> {
        match self[value].kind {
            Kind::Wave(op) => Some((op, &self[value].args)),
            _ => None,
        }
    }
}

impl Builder<'_> {
    pub fn wave<const N: usize>(&mut self, op: WaveOp, args: [Value; N]) -> Value {
        self.fold_wave(op, &args).unwrap_or_else(|| self.push(Kind::Wave(op), op.signature().1, &args))
    }

    /// The low word and the high one.
    pub fn words(&mut self, wide: Value) -> [Value; 2] {
        let low = self.convert(Op::Trunc, Type::I32, wide);
        [self.wave(WaveOp::Low, [wide, low]), self.wave(WaveOp::High, [wide])]
    }

    /// A word of the low halves of two others.
    pub fn pack_halves(&mut self, words: [Value; 2]) -> Value {
        let halves = words.map(|word| self.extend_low(word, 16, false));
        self.wave(WaveOp::Pack, halves)
    }

    /// Something better than this operation, if there is anything.
    pub fn fold_wave(&mut self, op: WaveOp, args: &[Value]) -> Option<Value> {
        let first = *args.first()?;
        let constants = (self.f.as_const(first), args.get(1).and_then(|&second| self.f.as_const(second)));
        let (ty, bits) = match (op, constants, self.f.as_wave(first)) {
            (WaveOp::LaneBit, _, Some((WaveOp::Ballot, &[condition]))) => return Some(condition),
            (WaveOp::High, _, Some((WaveOp::Join, &[_, high]))) => return Some(high),
            (WaveOp::Low, _, Some((WaveOp::Join, &[low, _]))) => return Some(low),
            (WaveOp::FirstActive | WaveOp::Shuffle, (Some(_), _), _) => return Some(first),
            (WaveOp::Ballot, (Some(holds), _), _) => (Type::I32, holds.wrapping_neg()),
            (WaveOp::LaneBit, (Some(word @ (0 | 0xffff_ffff)), _), _) => (Type::Bool, word),
            (WaveOp::AnyInMask | WaveOp::AnyActive | WaveOp::AnyInExec, (Some(holds), _), _) => (Type::Bool, holds),
            (WaveOp::Join, (Some(low), Some(high)), _) => (Type::I64, high << 32 | low),
            (WaveOp::Low, (Some(wide), _), _) => (Type::I32, wide),
            (WaveOp::High, (Some(wide), _), _) => (Type::I32, wide >> 32),
            (WaveOp::Pack, (Some(low), Some(high)), _) => (Type::I32, high << 16 | low),
            _ => return None,
        };
        Some(self.constant(ty, bits))
    }

    /// An operation with a constant, if it needs only one half of a packed word.
    pub(super) fn fold_packed(&mut self, op: Op, word: Value, constant: u64) -> Option<Value> {
        let (WaveOp::Pack, &[low, high]) = self.f.as_wave(word)? else { return None };
        match (op, constant) {
            (Op::And, 0xffff) => Some(low),
            (Op::And, ..0xffff) | (Op::Shl, 16..32) => Some(self.imm(op, low, constant)),
            (Op::UShr, 16..32) => Some(self.imm(op, high, constant - 16)),
            _ => None,
        }
    }
}
