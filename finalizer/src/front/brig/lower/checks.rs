//! What a checked run checks.

use super::body::Body;
use super::memory::segment;
use crate::Result;
use crate::front::brig::format::Space;
use crate::ir::{Access, Leaf, Op, Type, Value};
use gangway_code_object::abi::Request;

impl Body<'_, '_> {
    /// See [`Builder::check_access`](crate::ir::Builder::check_access).
    pub fn check_access(&mut self, space: Space, address: Value, bytes: u32, kind: u16) {
        if !self.lowering.options.check {
            return;
        }
        let b = &mut self.b;
        if space == Space::Kernarg {
            let base = b.leaf(Leaf::KernargBase, Type::I64);
            let size = b.leaf(Leaf::KernargSegmentSize, Type::I32);
            let offset = b.op(Op::Sub, [address, base]);
            let is_outside = b.leaves(offset, bytes, size);
            b.report_if(is_outside, Request::OutsideKernarg, offset, bytes as u16 | kind);
        }
        // The program provides the kernarg segment and may have allocated too little, so that goes to the agent too.
        let stack = b.get(self.stack);
        b.check_access(segment(space), address, bytes, kind, stack);
    }

    pub fn barrier(&mut self) {
        self.b.barrier(self.instruction_number(), 0);
    }

    /// These three tell a checked run's race detector.
    pub fn note_load(&mut self, space: Space, address: Value, bytes: u32) {
        if self.lowering.options.check && matches!(space, Space::Flat | Space::Global | Space::Group) {
            self.b.note_access(segment(space), address, bytes, 0);
        }
    }

    pub fn note_store(&mut self, access: Access, address: Value, offset: u32, bits: Value) {
        if self.lowering.options.check {
            self.b.note_store(access, address, offset.into(), bits);
        }
    }

    pub fn note(&mut self, report: Request) {
        if self.lowering.options.check {
            self.b.note(report);
        }
    }

    pub fn track_call(&mut self, call: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.b.enter_call(self.instruction_number());
        call(self).map(|()| self.b.leave_call(self.instruction_number()))
    }

    fn instruction_number(&self) -> Option<u64> {
        self.lowering.options.check.then(|| (self.module_index as u64) << 32 | u64::from(self.b.location.offset))
    }
}
