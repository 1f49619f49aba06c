//! Makes requests of the operations across lanes, for the scalar path.
//!
//! Each gets a position in the order in which a gang would run the blocks. The agent holds a work-item at one until no
//! lane of its sub-group is at a lower position. Positions start again on each turn of a loop, so lanes meet at its end too.

use crate::analysis::Loop;
use crate::ir::{Builder, Function, Kind, LaneOp, Rewrite, Type, Value};
use crate::opt::canonicalize;
use cranelift_entity::SecondaryMap;
use gangway_code_object::abi::Request;
use gangway_code_object::collective::{Combination, Meeting, Purpose, Span};

/// For each function of a kernel that has such operations.
pub fn expand(f: &mut Function, size: u32) {
    let (_, loops) = canonicalize(f);
    let may_meet = |kind: Kind| kind.crosses_lanes() || kind.is_call();
    let has_meeting = |&of: &Loop| f.instructions(loops.blocks(of)).any(|value| may_meet(f[value].kind));
    for of in Vec::from_iter(loops.all.keys().filter(has_meeting)) {
        f.at(loops.all[of].latch).converge();
    }
    let mut positions = SecondaryMap::<Value, u32>::new();
    for (position, value) in (0..).zip(f.instructions(&loops.order)) {
        positions[value] = position;
    }
    f.rewrite(|b, value| {
        let meeting = |purpose| Meeting { position: positions[value], sub_group_size: size as u8, purpose };
        let inst = b.f[value].clone();
        match inst.kind {
            Kind::Across(operation) => {
                let zero = b.constant(Type::I32, 0);
                let operands = [0, 1].map(|index| inst.args.get(index).copied().unwrap_or(zero));
                let bits = request(b, meeting(purpose(operation, inst.ty)), operands);
                if inst.ty == Type::Void {
                    return Rewrite::Remove;
                }
                let bits = b.resize(inst.ty.as_int(), bits, false);
                Rewrite::Replace(b.bitcast(inst.ty, bits))
            }
            kind if kind.is_call() => {
                let nothing = [b.constant(Type::I64, 0); 2];
                request(b, meeting(Purpose::EnterCall), nothing);
                b.append(inst);
                request(b, meeting(Purpose::LeaveCall), nothing);
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }
    });
}

fn purpose(operation: LaneOp, ty: Type) -> Purpose {
    let is_wide = ty.bits() == 64;
    match operation {
        LaneOp::Converge => Purpose::Converge,
        LaneOp::Ballot => Purpose::Ballot,
        LaneOp::Shuffle => Purpose::Shuffle,
        LaneOp::Combine(span, combiner) => Purpose::Combine(Combination { span, combiner, is_wide }),
        LaneOp::ReduceClusters(combiner) => Purpose::Combine(Combination { span: Span::All, combiner, is_wide }),
    }
}

fn request(b: &mut Builder, meeting: Meeting, operands: [Value; 2]) -> Value {
    let target = b.constant(Type::I64, meeting.to_bits());
    let [value, operand] = operands.map(|operand| as_word(b, operand));
    b.push(Kind::Request(Request::Meet), Type::I64, &[target, value, operand])
}

fn as_word(b: &mut Builder, value: Value) -> Value {
    if b.ty(value) == Type::Bool {
        let zero = b.constant(Type::I64, 0);
        return b.select_constant(value, 1, zero);
    }
    let bits = b.bits(value);
    b.resize(Type::I64, bits, false)
}
