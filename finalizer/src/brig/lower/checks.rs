//! The checks of a checked run. Segments are tested in place, and the agent knows about all other memory.

use super::body::Body;
use crate::Result;
use crate::brig::format::Space;
use crate::ir::{Builder, Kind, Leaf, Op, Type, Value};
use gangway_code_object::abi::{Request, access};

/// Whether some of `bytes` bytes from an offset are past the size of a segment.
fn leaves(b: &mut Builder, offset: Value, bytes: u32, size: Value) -> Value {
    let [offset, size] = [offset, size].map(|value| b.resize(Type::I64, value, false));
    let end = b.imm(Op::Add, offset, bytes.into());
    let signs = [b.op(Op::ULt, [size, offset]), b.op(Op::ULt, [size, end])];
    b.op(Op::Or, signs)
}

impl Body<'_, '_> {
    /// Checks all that one instruction reads or writes. `kind` is 0 or one of [`access`].
    pub fn check_access(&mut self, space: Space, address: Value, bytes: u32, kind: u16) {
        if !self.lowering.options.check {
            return;
        }
        let (b, about) = (&mut self.b, bytes as u16 | kind);
        if kind == access::ATOMIC {
            let (rest, zero) = (b.imm(Op::And, address, u64::from(bytes - 1)), b.constant(b.ty(address), 0));
            let is_misaligned = b.op(Op::ULt, [zero, rest]);
            b.report_if(is_misaligned, Request::Misaligned, address, about);
        }
        // The stack's top is the end of the private memory that is in use.
        let (group_size, private_size) = (b.leaf(Leaf::GroupSegmentSize, Type::I32), b.get(self.stack));
        let mut offset_from = |base| {
            let base = b.leaf(base, Type::I64);
            b.op(Op::Sub, [address, base])
        };
        let (report, offset, size) = match space {
            Space::Group => (Request::OutsideGroup, address, group_size),
            Space::Private | Space::Spill | Space::Arg => (Request::OutsidePrivate, address, private_size),
            Space::Kernarg => {
                (Request::OutsideKernarg, offset_from(Leaf::KernargBase), b.leaf(Leaf::KernargSegmentSize, Type::I32))
            }
            Space::Global | Space::Readonly => return b.report(Request::CheckAccess, address, about),
            Space::Flat => {
                let [group, private] = [Leaf::GroupBase, Leaf::PrivateBase].map(offset_from);
                let outside = [leaves(b, group, bytes, group_size), leaves(b, private, bytes, private_size)];
                let is_elsewhere = b.op(Op::And, outside);
                return b.report_if(is_elsewhere, Request::CheckAccess, address, about);
            }
        };
        let is_outside = leaves(b, offset, bytes, size);
        b.report_if(is_outside, report, offset, about);
        // The program provides this segment, and may have allocated too little.
        if report == Request::OutsideKernarg {
            b.report(Request::CheckAccess, address, about);
        }
    }

    pub fn barrier(&mut self) {
        if self.lowering.options.check {
            self.report_instruction(Request::CheckBarrier);
        } else {
            self.b.effect(Kind::Barrier, &[]);
        }
    }

    /// A barrier in a function is another barrier for each call that leads to it, so the agent hears of calls.
    pub fn track_call(&mut self, call: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if !self.lowering.options.check {
            return call(self);
        }
        self.report_instruction(Request::EnterCall);
        call(self)?;
        self.report_instruction(Request::LeaveCall);
        Ok(())
    }

    /// Makes a report with a number that no other instruction of the program has.
    fn report_instruction(&mut self, report: Request) {
        let number = self.b.constant(Type::I64, (self.module_index as u64) << 32 | u64::from(self.b.location.offset));
        self.b.report(report, number, 0);
    }
}
