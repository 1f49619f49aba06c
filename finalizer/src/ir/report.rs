//! Telling the agent of a fault.

use super::{Builder, Kind, Leaf, Op, Type, Value};
use gangway_code_object::abi::Request;

impl Builder<'_> {
    /// Makes a report, and ends the work-item. `bytes` is the size of its access, if it has one. The emitter adds the place in the source.
    pub fn report(&mut self, report: Request, detail: Value, bytes: u16) {
        let about = (0..3).fold(self.constant(Type::I64, u64::from(bytes) << 48), |about, dimension| {
            let id = self.leaf(Leaf::AbsoluteId(dimension), Type::I32);
            let low = self.extend_low(id, 16, false);
            let wide = self.resize(Type::I64, low, false);
            let moved = self.imm(Op::Shl, wide, 16 * dimension as u64);
            self.op(Op::Or, [moved, about])
        });
        let args = [self.resize(Type::I64, detail, false), about, self.constant(Type::I64, 0)];
        self.push(Kind::Request(report), Type::I64, &args);
        self.effect(Kind::Poll, &[]);
    }

    /// Does so if a condition holds, and goes on in a new block.
    pub fn report_if(&mut self, condition: Value, report: Request, detail: Value, bytes: u16) {
        let [reporting, next] = [self.f.add_block(), self.f.add_block()];
        self.branch(condition, reporting, next);
        self.block = reporting;
        self.report(report, detail, bytes);
        self.jump(next);
        self.block = next;
    }

    pub fn fault_if(&mut self, condition: Value, fault: Request, detail: Value) {
        self.report_if(condition, fault, detail, 0);
    }
}
