//! Proves what integers are multiples of, also where they step through loops.
//!
//! The alignment that a module claims for an address proves nothing: programs cast arrays of bytes to wider types, and
//! clang returns a structure into a member of a packed one as if that were aligned.

use crate::ir::{Function, Kind, Leaf, Op, Value};
use cranelift_entity::SecondaryMap;

/// How many low bits of each value are sure to be zero.
pub struct Alignments(SecondaryMap<Value, u32>);

impl Alignments {
    /// Starts by taking every value to be zero, and lowers the counts until each follows from those of its sources.
    pub fn new(f: &Function) -> Alignments {
        let mut alignments = Alignments(SecondaryMap::with_default(u64::BITS));
        for value in f.insts.keys() {
            match f.as_leaf(value) {
                None | Some(Leaf::Undef) => {}
                Some(_) => alignments.0[value] = f.as_const(value).map_or(0, u64::trailing_zeros),
            }
        }
        for &param in &f.blocks[f.entry].params {
            alignments.0[param] = 0;
        }
        let order = f.reachable();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &order {
                for &value in &f.blocks[block].body {
                    changed |= alignments.lower(value, alignments.of_instruction(f, value));
                }
                for edge in f.blocks[block].end.edges() {
                    for (&arg, &param) in edge.args.iter().zip(&f.blocks[edge.block].params) {
                        changed |= alignments.lower(param, alignments.0[arg]);
                    }
                }
            }
        }
        alignments
    }

    /// Whether a value is sure to be a multiple of a power of two.
    pub fn is_multiple(&self, value: Value, of: u32) -> bool {
        self.0[value] >= of.ilog2()
    }

    /// Returns whether that changes anything.
    fn lower(&mut self, value: Value, zeros: u32) -> bool {
        let is_lower = zeros < self.0[value];
        if is_lower {
            self.0[value] = zeros;
        }
        is_lower
    }

    fn of_instruction(&self, f: &Function, value: Value) -> u32 {
        let zeros = &self.0;
        let Kind::Op(op) = f[value].kind else { return 0 };
        let shift = |by: Value| f.as_const(by).map(|by| by as u32 % f[value].ty.bits());
        match (op, f[value].args.as_slice()) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor, &[a, b])
            | (Op::UMin | Op::UMax | Op::SMin | Op::SMax, &[a, b])
            | (Op::Select, &[_, a, b]) => zeros[a].min(zeros[b]),
            (Op::And, &[a, b]) => zeros[a].max(zeros[b]),
            (Op::Mul, &[a, b]) => zeros[a] + zeros[b],
            (Op::Shl, &[a, by]) => zeros[a] + shift(by).unwrap_or(0),
            (Op::UShr | Op::SShr, &[a, by]) => shift(by).map_or(0, |by| zeros[a].saturating_sub(by)),
            (Op::SExt | Op::ZExt | Op::Trunc | Op::Bitcast, &[a]) => zeros[a],
            // Nothing is claimed of any other operation.
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Type, Width};

    /// Whether words are aligned at an offset that starts at `8 * x + 16`, and goes on by `step * y` on each turn.
    fn is_aligned_in_a_loop(step: u64) -> bool {
        let mut f = Function::default();
        let header = f.add_block();
        let offset = f.add_param(header, Type::I32);
        let [x, y] = [0, 4].map(|place| f.leaf(Leaf::Kernarg(place, Width::Word), Type::I32));
        let entry = f.entry;
        let mut b = f.at(entry);
        let scaled = b.imm(Op::Mul, x, 8);
        let start = b.imm(Op::Add, scaled, 16);
        b.jump(header);
        b.block = header;
        let way = b.imm(Op::Mul, y, step);
        let next = b.op(Op::Add, [offset, way]);
        b.jump(header);
        f.pass(entry, header, start);
        f.pass(header, header, next);
        Alignments::new(&f).is_multiple(offset, 4)
    }

    #[test]
    fn a_pointer_stays_aligned_only_if_its_steps_are() {
        assert_eq!([4, 12, 64, 1, 6].map(is_aligned_in_a_loop), [true, true, true, false, false]);
    }
}
