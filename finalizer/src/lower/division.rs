//! Marks the divisions of many work-items' values by one divisor, which take a shift or a multiplication.

use crate::analysis::Shapes;
use crate::gang::Layout;
use crate::ir::{Function, Kind, Op, Type};

pub fn share_divisors(f: &mut Function, shapes: &Shapes, layout: Layout) {
    for value in Vec::from_iter(f.instructions(&f.reachable())) {
        let Some((op @ (Op::UDiv | Op::SDiv), &[dividend, divisor])) = f.as_op(value) else { continue };
        let is_shared = match shapes[value].is_vector() {
            true => !layout.differs(shapes[divisor]),
            false => shapes[divisor].is_uniform() && !shapes[dividend].is_uniform(),
        };
        if f[value].ty == Type::I32 && is_shared {
            f.insts[value].kind = Kind::Op(if op == Op::UDiv { Op::UDivShared } else { Op::SDivShared });
        }
    }
}
