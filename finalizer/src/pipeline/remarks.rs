//! What is still slow in a kernel's best body.

use super::{Code, Gangs};
use crate::analysis::Why;
use crate::gang::{Body, Region};
use crate::ir::{Access, Form, Kind, Location, Op, Segment, Shortcut, Type, Unit, Value, Vector};
use crate::{Remark, Remarkable};
use gangway_code_object::abi::Request;

/// A remark, before its place has a name.
type Finding = (Location, Remarkable, String);

/// In the order of the source. The scalar path has none.
pub fn remarks(unit: &Unit, code: &Code) -> Vec<Remark> {
    let Code::Gangs(Gangs { bodies, callees, packed, .. }) = code else { return Vec::new() };
    let mut findings = Vec::new();
    let best = packed.as_ref().map_or(&bodies[0], |packed| &packed.body);
    for body in [best].into_iter().chain(callees.iter().map(|callee| &callee.body)) {
        find_in_body(unit, body, &mut findings);
    }
    let remark = |(location, what, detail)| Remark { place: unit.place(location), what, detail };
    let mut all = Vec::from_iter(findings.into_iter().map(remark));
    all.sort();
    all.dedup_by(|a, b| (a.what, a.place.to_string()) == (b.what, b.place.to_string()));
    all
}

fn find_in_body(unit: &Unit, body: &Body, findings: &mut Vec<Finding>) {
    let waiting = "lanes leave it at different times, and a gang goes on until the last has";
    findings.extend(body.divergent_loops.iter().map(|it| (it.location, Remarkable::DivergentLoop, waiting.into())));
    for region in &body.regions {
        let f = &region.function;
        for value in f.instructions(&f.reachable()) {
            findings.extend(slowness(unit, region, value).map(|(what, detail)| (f[value].location, what, detail)));
        }
    }
}

fn slowness(unit: &Unit, region: &Region, value: Value) -> Option<(Remarkable, String)> {
    let inst = &region.function[value];
    match inst.kind {
        Kind::Atomic(..) if inst.kind.is_volatile_load() => None,
        Kind::Load(access) | Kind::LoadRecord(access, _) => {
            Some((Remarkable::Gather, why_by_lane(region, value, access)?))
        }
        Kind::Store(access) | Kind::StoreRecord(access) => {
            Some((Remarkable::Scatter, why_by_lane(region, value, access)?))
        }
        Kind::VectorCall(callee) => {
            let name = &unit.routines[callee].name;
            Some((Remarkable::Call, format!("{name} is too large to inline, so the kernel has only its general body")))
        }
        Kind::Yield(_) => {
            let detail = "it may wait for another work-item, so the group's lanes take turns and share no values";
            Some((Remarkable::SpinLoop, detail.into()))
        }
        _ => Some((Remarkable::LaneByLane, what_goes_by_lane(region, value)?)),
    }
}

/// `None` for an access that is not.
fn why_by_lane(region: &Region, value: Value, access: Access) -> Option<String> {
    let Region { function: f, shapes } = region;
    if !access.form.is_by_lane() {
        return None;
    }
    let [base, index] = [0, 1].map(|operand| shapes[f[value].args[operand]]);
    let constant = match access.form {
        Form::Spaced => f.as_signed(f[value].args[1]),
        _ => base.linear().zip(index.linear()).map(|(base, index)| base.wrapping_add(index.wrapping_mul(access.scale))),
    };
    let mut detail = match (constant, base.varies.or(index.varies)) {
        (Some(bytes), _) => format!("neighbours in x are {bytes} bytes apart"),
        (None, None) => "neighbours in x are a distance apart that only a dispatch shows".into(),
        (None, Some(Why::Memory)) => "its address depends on what each work-item loaded".into(),
        (None, Some(Why::Divergence)) => "its address depends on a choice that each work-item makes".into(),
        (None, Some(Why::Arithmetic)) => "its address is no constant step in x".into(),
    };
    if matches!(f[value].kind, Kind::LoadRecord(..) | Kind::StoreRecord(_)) {
        detail += "; each lane moves its neighbouring elements at once";
    } else if access.form.has_likely_pattern() || matches!(access.form, Form::Indexed(_, Shortcut::DoubleWindow)) {
        detail += "; a test avoids that where the addresses turn out to be close together";
    }
    Some(detail)
}

fn what_goes_by_lane(region: &Region, value: Value) -> Option<String> {
    let Region { function: f, shapes } = region;
    let is_vector = shapes[value].is_vector();
    Some(match f[value].kind {
        Kind::Atomic(access, ..) if access.form == Form::Combined => {
            "the lanes' operands are combined into one atomic".into()
        }
        Kind::Atomic(access, ..) if access.segment == Segment::Group => "an atomic on group memory".into(),
        Kind::Atomic(..) => "an atomic".into(),
        Kind::Request(Request::ReadImage | Request::WriteTexel) => {
            "an image access, until the agent has made vector code for the format that a dispatch brings".into()
        }
        Kind::Request(request) if !request.is_report() => "a request to the runtime".into(),
        Kind::Library(function) if is_vector && f.always_calls_library(value) => {
            format!("the function {} has no vector form here", format!("{function:?}").to_lowercase())
        }
        Kind::Op(Op::UDiv | Op::SDiv) if is_vector && f[value].ty == Type::I64 => {
            "a division of 64-bit integers".into()
        }
        Kind::Op(op) if is_vector && matches!(op.vector(), Vector::Lanes) => {
            format!("the operation {op:?} has no vector form")
        }
        _ => return None,
    })
}
