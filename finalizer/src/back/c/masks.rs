//! The mask of one copy of an access, in a gang of several vectors.

use super::values::{At, Values, copies};
use crate::analysis::Shape;
use crate::ir::Value;
use std::collections::BTreeSet;

impl Values<'_> {
    /// The places in the gang for which the copy at `at` of something with this shape stands.
    fn served(&self, at: At, shape: Shape) -> Vec<At> {
        let every = copies(Shape::ANYTHING, self.layout);
        every.into_iter().filter(|&other| at.stands_for(other, shape)).collect()
    }

    /// The mask of one copy of an access, if that differs between its lanes.
    pub fn vector_mask(&self, access: Value, at: At, shape: Shape) -> Option<String> {
        let mask = self.f[access].mask.filter(|&mask| self.differs(mask))?;
        let each = BTreeSet::from_iter(self.served(at, shape).into_iter().map(|at| self.vector(mask, at)));
        Some(format!("({})", Vec::from_iter(each).join(" | ")))
    }

    /// The condition under which one copy of an access happens at all, where its mask does not say that. The gang as a
    /// whole has an active lane.
    pub fn row_condition(&self, access: Value, at: At, shape: Shape) -> Option<String> {
        let mask = self.f[access].mask?;
        let own = self.shape(mask);
        let fold = self.layout.fold();
        if fold > 1 {
            let holds = self.own(mask, at);
            let in_row = format!("any({holds} & row_lanes({}, {}))", at.row % fold, self.layout.span);
            return (own.by_row && shape.by_row && !shape.is_vector()).then_some(if own.is_vector() {
                in_row
            } else {
                holds
            });
        }
        let served = self.served(at, shape);
        let is_served = |copy: &At| served.iter().any(|&other| copy.stands_for(other, own));
        let is_partial = !self.copies(mask).iter().all(is_served);
        (is_partial && !(shape.is_vector() && own.is_vector())).then(|| self.any(mask, &served))
    }
}
