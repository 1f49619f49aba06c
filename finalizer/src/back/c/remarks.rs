//! What is still slow in a kernel's best body.

use super::Source;
use super::statements::Statements;
use super::values::Values;
use crate::analysis::Why;
use crate::gang::Body;
use crate::ir::{Kind, Op, Segment, Type, Value, Vector};
use crate::{Remark, Remarkable};
use gangway_code_object::abi::Request;

pub fn remarks(source: &Source, body: &Body) -> Vec<Remark> {
    let remark = |location, what, detail| Remark { place: source.unit.place(location), what, detail };
    let waiting = "lanes leave it at different times, and a gang goes on until the last has";
    let mut all: Vec<Remark> =
        body.divergent_loops.iter().map(|&at| remark(at, Remarkable::DivergentLoop, waiting.into())).collect();
    for (f, shapes) in &body.regions {
        let values = Values::in_gangs(f, shapes, body.layout, false);
        let out = &mut String::new();
        let code = Statements {
            values,
            slots: &body.slots,
            label: String::new(),
            outer: Default::default(),
            owner: "",
            source,
            out,
        };
        for value in f.instructions(&f.reachable()) {
            all.extend(code.slowness(value).map(|(what, detail)| remark(f[value].location, what, detail)));
        }
    }
    all.sort();
    all.dedup_by(|a, b| (a.what, a.place.to_string()) == (b.what, b.place.to_string()));
    all
}

impl Statements<'_> {
    fn slowness(&self, value: Value) -> Option<(Remarkable, String)> {
        let values = &self.values;
        let inst = &self.values.f[value];
        let is_vector = values.shape(value).is_vector();
        let by_lane = match inst.kind {
            Kind::Load(access) | Kind::Store(access) => {
                let [base, index] = [0, 1].map(|operand| values.shape(inst.args[operand]));
                let mut detail = match (base.varies.or(index.varies), base.linear().zip(index.linear())) {
                    (_, Some((base, index))) => {
                        format!(
                            "neighbours in x are {} bytes apart",
                            base.wrapping_add(index.wrapping_mul(access.scale))
                        )
                    }
                    (Some(Why::Memory), _) => "its address depends on what each work-item loaded".into(),
                    (Some(Why::Divergence), _) => "its address depends on a choice that each work-item makes".into(),
                    _ => "its address is no constant step in x".into(),
                };
                if self.may_avoid_gather(value, access)? {
                    detail += "; a test avoids that where the addresses turn out to be close together";
                }
                return Some((if inst.ty == Type::Void { Remarkable::Scatter } else { Remarkable::Gather }, detail));
            }
            Kind::Atomic(..) if inst.kind.is_volatile_load() => return None,
            Kind::Atomic(access, op, _) if self.combines_lanes(value, access, op) => {
                "the lanes' operands are combined into one atomic".into()
            }
            Kind::Atomic(access, ..) if access.segment == Segment::Group => "an atomic on group memory".into(),
            Kind::Atomic(..) => "an atomic".into(),
            Kind::Request(Request::ReadImage | Request::WriteTexel) => {
                "an image access, until the agent has made vector code for the format that a dispatch brings".into()
            }
            Kind::Request(request) if !request.is_report() => "a request to the runtime".into(),
            Kind::Library(function) if is_vector && values.f.always_calls_library(value) => {
                format!("the function {} has no vector form here", format!("{function:?}").to_lowercase())
            }
            Kind::Call(callee) => format!("{} is too large to inline", self.source.unit.routines[callee].name),
            Kind::Op(Op::UDiv | Op::SDiv) if is_vector && inst.ty == Type::I64 => {
                "a division of 64-bit integers".into()
            }
            Kind::Op(op) if is_vector && matches!(op.vector(), Vector::Lanes) => {
                format!("the operation {op:?} has no vector form")
            }
            _ => return None,
        };
        Some((Remarkable::LaneByLane, by_lane))
    }
}
