//! The checks of a checked run. Segments are tested in place, and the agent knows about all other memory.

use super::{Access, AtomicOp, Builder, Kind, Leaf, Op, Order, Segment, Type, Value};
use gangway_code_object::abi::{Request, access};

impl Builder<'_> {
    /// Whether some of `bytes` bytes from an offset are past the size of a segment.
    pub fn leaves(&mut self, offset: Value, bytes: u32, size: Value) -> Value {
        let [offset, size] = [offset, size].map(|value| self.resize(Type::I64, value, false));
        let end = self.imm(Op::Add, offset, bytes.into());
        let signs = [self.op(Op::ULt, [size, offset]), self.op(Op::ULt, [size, end])];
        self.op(Op::Or, signs)
    }

    /// Checks all that one instruction reads or writes. `kind` is 0 or one of [`access`], and `stack` is the end of the
    /// private memory that is in use.
    pub fn check_access(&mut self, segment: Segment, address: Value, bytes: u32, kind: u16, stack: Value) {
        let about = bytes as u16 | kind;
        let group_size = self.leaf(Leaf::GroupSegmentSize, Type::I32);
        if kind == access::ATOMIC {
            let rest = self.imm(Op::And, address, u64::from(bytes - 1));
            let zero = self.constant(self.ty(address), 0);
            let is_misaligned = self.op(Op::ULt, [zero, rest]);
            self.report_if(is_misaligned, Request::Misaligned, address, about);
        }
        let (is_doubtful, report) = match segment {
            Segment::Group => (self.leaves(address, bytes, group_size), Request::OutsideGroup),
            Segment::Private => (self.leaves(address, bytes, stack), Request::OutsidePrivate),
            Segment::Global | Segment::Constant => return self.report(Request::CheckAccess, address, about),
            Segment::Flat => {
                let outside = [(Segment::Group, group_size), (Segment::Private, stack)].map(|(own, size)| {
                    let offset = self.distance(own, address);
                    self.leaves(offset, bytes, size)
                });
                (self.op(Op::And, outside), Request::CheckAccess)
            }
        };
        self.report_if(is_doubtful, report, address, about);
    }

    /// See [`Request::NoteAccess`].
    pub fn note_access(&mut self, segment: Segment, address: Value, bytes: u32, kind: u16) {
        let flat = match segment {
            Segment::Private | Segment::Constant => return,
            Segment::Group => self.flat_address(segment, address),
            Segment::Global | Segment::Flat => address,
        };
        self.report(Request::NoteAccess, flat, bytes as u16 | kind);
    }

    /// For a store of `bits`, `offset` bytes past an address.
    pub fn note_store(&mut self, access: Access, address: Value, offset: u64, bits: Value) {
        if access.segment != Segment::Private {
            let address = self.imm(Op::Add, address, offset);
            self.report(Request::NoteValue, bits, 0);
            self.note_access(access.segment, address, access.width.bytes(), access::STORE);
        }
    }

    /// Makes an atomic access and gives the old value. A compare-and-exchange that fails has only loaded.
    pub fn noted_atomic(
        &mut self,
        access: Access,
        op: AtomicOp,
        order: Order,
        address: Value,
        args: &[Value],
    ) -> Value {
        let bytes = access.width.bytes();
        let writes = if matches!(op, AtomicOp::Load | AtomicOp::CompareExchange) { 0 } else { access::STORE };
        self.note_access(access.segment, address, bytes, access::ATOMIC | writes);
        if order != Order::Relaxed && op != AtomicOp::Load {
            self.note(Request::NoteRelease);
        }
        let old = self.push(Kind::Atomic(access, op, order), access.width.ty(), args);
        if op == AtomicOp::CompareExchange {
            let has_written = self.op(Op::Eq, [old, args[2]]);
            let [writing, next] = [self.f.add_block(), self.f.add_block()];
            self.branch(has_written, writing, next);
            self.block = writing;
            self.note_access(access.segment, address, bytes, access::ATOMIC | access::STORE);
            self.jump(next);
            self.block = next;
        }
        old
    }

    /// A report that has no operand.
    pub fn note(&mut self, report: Request) {
        self.report_instruction(report, Some(0));
    }

    /// In a checked run, these three take a `number` that no other instruction of the program has. `unfenced` has bits of
    /// [`unfenced`](gangway_code_object::abi::unfenced).
    pub fn barrier(&mut self, number: Option<u64>, unfenced: u16) {
        match number {
            Some(number) => {
                let number = self.constant(Type::I64, number);
                self.report(Request::CheckBarrier, number, unfenced);
            }
            None => self.effect(Kind::Barrier, &[]),
        }
    }

    /// A barrier in a function is another barrier for each call that leads to it, so the agent hears of calls.
    pub fn enter_call(&mut self, number: Option<u64>) {
        self.report_instruction(Request::EnterCall, number);
    }

    pub fn leave_call(&mut self, number: Option<u64>) {
        self.report_instruction(Request::LeaveCall, number);
    }

    fn report_instruction(&mut self, report: Request, number: Option<u64>) {
        if let Some(number) = number {
            let number = self.constant(Type::I64, number);
            self.report(report, number, 0);
        }
    }
}
