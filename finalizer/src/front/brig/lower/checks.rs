//! What only the front end can tell a checked run. In any other run, all of this does nothing.

use super::body::Body;
use crate::front::brig::entries::Register;
use crate::front::brig::format::Space;
use crate::ir::{Claims, Kind, Leaf, Op, Semantics, Site, Subject, Type, Value, Width};
use gangway_code_object::abi::Request;
use gangway_code_object::probe::Probe;

/// From the numbers of a memory order and of a memory scope.
pub fn semantics(order: u8, scope: u8) -> Semantics {
    const RELAXED: u8 = 1;
    const ACQUIRE: u8 = 2;
    const RELEASE: u8 = 3;
    const WORK_GROUP: u8 = 3;
    Semantics {
        acquires: !matches!(order, RELAXED | RELEASE),
        releases: !matches!(order, RELAXED | ACQUIRE),
        is_narrow: scope <= WORK_GROUP,
    }
}

fn register_name(register: Register) -> String {
    let letter = match register.bits {
        1 => 'c',
        32 => 's',
        64 => 'd',
        _ => 'q',
    };
    format!("${letter}{}", register.number)
}

impl Body<'_, '_> {
    /// What is said of the part of an access that is at an offset.
    pub fn claims(&self, offset: u32, alignment: u32, marks: u16) -> Claims {
        let alignment = if offset == 0 { alignment } else { 1 };
        if self.lowering.options.check { Claims::new(marks, alignment) } else { Claims::default() }
    }

    /// The agent then sees whether the program has allocated that much.
    pub fn check_kernarg(&mut self, space: Space, address: Value, bytes: u32) {
        if !self.lowering.options.check || space != Space::Kernarg {
            return;
        }
        let b = &mut self.b;
        let base = b.leaf(Leaf::KernargBase, Type::I64);
        let size = b.leaf(Leaf::KernargSegmentSize, Type::I32);
        let offset = b.op(Op::Sub, [address, base]);
        let is_outside = b.leaves(offset, bytes, size);
        b.report_if(is_outside, Request::OutsideKernarg, offset, bytes as u16);
    }

    /// For a global address at which the finalizer's own code is about to load.
    pub fn check_valid(&mut self, address: Value) {
        if self.lowering.options.check {
            let (access, place) = self.access(Space::Global, Width::Double, address, 0);
            self.b.push(Kind::Load(access.with(Claims::new(0, 1))), Type::I64, &place);
        }
    }

    pub fn probe(&mut self, probe: Probe, marks: u16, operands: &[Value]) {
        if self.lowering.options.check {
            self.b.probe(Site::marked(probe, marks), operands);
        }
    }

    /// Once the body is there, makes each of its registers start uninitialized.
    pub fn unset_registers(&mut self) {
        if !self.lowering.options.check {
            return;
        }
        let mut registers = Vec::from_iter(self.registers.iter().map(|(&(register, _), &var)| (var, register)));
        registers.sort_by_key(|&(var, _)| var);
        let labels = &mut self.lowering.unit.labels;
        let f = &mut *self.b.f;
        let location = f.first_location();
        f.prepend(f.entry, |b| {
            b.location = location;
            for (var, register) in registers {
                let label = labels.push(register_name(register));
                let unset = b.unset(Subject::Register(label), b.f.vars[var]);
                b.set(var, unset);
            }
        });
    }
}
