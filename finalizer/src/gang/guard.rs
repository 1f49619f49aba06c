//! The conditions under which a body is right.

use super::Formula;
use crate::analysis::alias::Assumptions;
use crate::ir::{Builder, Function, Leaf, Op, Type, Value, Width};
use gangway_code_object::abi::{OVERLAP_OFFSET, OVERLAP_TAG};

/// A condition on a dispatch and a work-group, while it is being put together.
pub struct Guard {
    pub function: Function,
    pub holds: Value,
}

impl Default for Guard {
    fn default() -> Guard {
        let mut function = Function::default();
        let holds = function.leaf(Leaf::Const(1), Type::Bool);
        Guard { function, holds }
    }
}

impl Guard {
    fn require(&mut self, build: impl FnOnce(&mut Builder) -> Value) {
        let b = &mut self.function.at(self.function.entry);
        let condition = build(b);
        self.holds = b.op(Op::And, [self.holds, condition]);
    }

    /// Adds that the dispatch says these pairs of buffers are apart.
    pub fn require_apart(&mut self, pairs: &Assumptions) {
        let [alone, tag] =
            [0, 4].map(|at| self.function.leaf(Leaf::Kernarg(OVERLAP_OFFSET + at, Width::Word), Type::I32));
        if !pairs.is_empty() {
            self.require(|b| b.imm(Op::Eq, tag, OVERLAP_TAG.into()));
        }
        for &(first, second) in pairs {
            self.require(|b| {
                let either = b.imm(Op::And, alone, 1 << first | 1 << second);
                let neither = b.imm(Op::Eq, either, 0);
                b.not(neither)
            });
        }
    }

    pub fn require_group_size(&mut self, size: [u32; 3]) {
        for (axis, wanted) in size.into_iter().enumerate() {
            self.require(|b| {
                let actual = b.leaf(Leaf::GroupSize(axis), Type::I32);
                b.imm(Op::Eq, actual, wanted.into())
            });
        }
    }

    /// `None` if it always holds.
    pub fn finish(self) -> Option<Formula> {
        let formula = Formula::new(self.function, &[self.holds]);
        (formula.function.as_const(formula.results[0]) != Some(1)).then_some(formula)
    }
}
