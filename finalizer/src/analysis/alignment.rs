//! Proves what integers are multiples of, also where they step through loops.
//!
//! The alignment that a module claims for an address proves nothing: programs cast arrays of bytes to wider types, and
//! clang returns a structure into a member of a packed one as if that were aligned.

use super::dataflow::{Fact, Facts, solve};
use crate::ir::{Function, Kind, Leaf, Op, Slot, Value};
use cranelift_entity::SecondaryMap;

/// How many low bits of a value are sure to be zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Zeros(u32);

impl Fact for Zeros {
    fn join(self, other: Zeros) -> Zeros {
        Zeros(self.0.min(other.0))
    }
}

pub struct Alignments(Facts<Zeros>);

impl Alignments {
    /// `parameters` has what is known of the slots that a function restores.
    pub fn new(f: &Function, parameters: &SecondaryMap<Slot, Option<Zeros>>) -> Alignments {
        let transfer = |facts: &Facts<Zeros>, value: Value| match f[value].kind {
            Kind::Leaf(Leaf::Const(bits)) => Some(Zeros(bits.trailing_zeros())),
            // Only its distance from other private addresses ever reaches a private access.
            Kind::Leaf(Leaf::PrivateBase) => Some(Zeros(u64::BITS)),
            Kind::Restore(slot) => Some(parameters[slot].unwrap_or(Zeros(0))),
            Kind::Op(op) => Some(Zeros(of_operation(f, facts, op, value).min(u64::BITS))),
            _ => Some(Zeros(0)),
        };
        Alignments(solve(f, transfer))
    }

    /// `None` for a value that is undefined.
    pub fn zeros(&self, value: Value) -> Option<Zeros> {
        self.0[value]
    }

    /// Whether a value is sure to be a multiple of a power of two.
    pub fn is_multiple(&self, value: Value, of: u32) -> bool {
        self.0[value].is_none_or(|Zeros(count)| count >= of.ilog2())
    }
}

fn of_operation(f: &Function, facts: &Facts<Zeros>, op: Op, value: Value) -> u32 {
    let zeros = |operand: Value| facts[operand].map_or(u64::BITS, |Zeros(count)| count);
    let shift = |by: Value| f.as_const(by).map(|by| by as u32 % f[value].ty.bits());
    match (op, f[value].args.as_slice()) {
        (Op::Add | Op::Sub | Op::Or | Op::Xor, &[a, b])
        | (Op::UMin | Op::UMax | Op::SMin | Op::SMax, &[a, b])
        | (Op::Select, &[_, a, b]) => zeros(a).min(zeros(b)),
        (Op::And, &[a, b]) => zeros(a).max(zeros(b)),
        (Op::Mul, &[a, b]) => zeros(a) + zeros(b),
        (Op::Shl, &[a, by]) => zeros(a) + shift(by).unwrap_or(0),
        (Op::UShr | Op::SShr, &[a, by]) => shift(by).map_or(0, |by| zeros(a).saturating_sub(by)),
        (Op::SExt | Op::ZExt | Op::Trunc | Op::Bitcast, &[a]) => zeros(a),
        // Nothing is claimed of any other operation.
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether words are aligned at an offset that starts at `8 * x + 16`, and goes on by `step * y` on each turn.
    fn is_aligned_in_a_loop(step: u64) -> bool {
        let text = format!(
            "b0():
                v0: I32 = Mul Kernarg(0,Word), 8
                v1: I32 = Add v0, 16
                Jump b1(v1)
            b1(v2: I32):
                v3: I32 = Mul Kernarg(4,Word), {step}
                v4: I32 = Add v2, v3
                Jump b1(v4)"
        );
        let f: Function = text.parse().unwrap();
        let offset = f.blocks[f.reachable()[1]].params[0];
        Alignments::new(&f, &SecondaryMap::new()).is_multiple(offset, 4)
    }

    #[test]
    fn a_pointer_stays_aligned_only_if_its_steps_are() {
        assert_eq!([4, 12, 64, 1, 6].map(is_aligned_in_a_loop), [true, true, true, false, false]);
    }
}
