//! Reductions and scans over a sub-group or a work-group, and the work-group's votes and broadcast.
//!
//! A work-group's values go to group memory, where the agent combines them at a barrier. So such a kernel may
//! have gangs of any layout.

use super::{Argument, Call, Outcome, Refusal, work_item};
use crate::Result;
use crate::front::common::{Body, Conditional, Pointer, Scalar, clamp_to, convert_float, from_stored, to_stored};
use crate::ir::{Builder, Kind, LaneOp, Leaf, Op, Type, Value};
use gangway_code_object::collective::{Collection, Combination, Combiner, MAX_GROUP_ITEMS, Span};

/// Who takes part.
#[derive(Clone, Copy)]
enum Members {
    SubGroup,
    /// Of this size.
    Cluster(Value),
    WorkGroup,
}

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    if let Some(name) = call.name.strip_prefix("work_group_") {
        return of_work_group(body, name, call);
    }
    let name = call.name.trim_start_matches("intel_").strip_prefix("sub_group_").ok_or(Refusal::NoMatch)?;
    match (name.strip_prefix("clustered_"), call.arguments) {
        (None, [value]) => by_name(body, Members::SubGroup, name.trim_start_matches("non_uniform_"), value),
        (Some(name), [value, size]) if name.starts_with("reduce_") => {
            let members = Members::Cluster(size.word(&mut body.b)?);
            by_name(body, members, name, value)
        }
        _ => Err(Refusal::NoMatch),
    }
}

fn of_work_group(body: &mut Body, name: &str, call: &Call) -> Outcome {
    match (name, call.arguments) {
        ("any", [predicate]) => by_name(body, Members::WorkGroup, "reduce_logical_or", predicate),
        ("all", [predicate]) => by_name(body, Members::WorkGroup, "reduce_logical_and", predicate),
        ("broadcast", [value, place @ ..]) => {
            let is_source = is_at(&mut body.b, place)?;
            body.expect_agreement(&Vec::from_iter(place.iter().flat_map(|id| id.parts.iter().copied())));
            value.parts.iter().map(|&part| Ok(broadcast(body, value.scalar, part, is_source)?)).collect()
        }
        (_, [value]) => by_name(body, Members::WorkGroup, name, value),
        _ => Err(Refusal::NoMatch),
    }
}

/// For a name such as `scan_inclusive_add`.
fn by_name(body: &mut Body, members: Members, name: &str, value: &Argument) -> Outcome {
    let spans = [("reduce_", Span::All), ("scan_inclusive_", Span::UpToOwn), ("scan_exclusive_", Span::BeforeOwn)];
    let split = |(prefix, span)| Some((span, name.strip_prefix(prefix)?));
    let (span, operation) = spans.into_iter().find_map(split).ok_or(Refusal::NoMatch)?;
    let (element, combiner) = match operation.strip_prefix("logical_") {
        Some(operation) => (Element::Truth(value.scalar), combiner(operation, Scalar::Int(32), false)?),
        None => (Element::Number(value.scalar, value.is_signed), combiner(operation, value.scalar, value.is_signed)?),
    };
    let each = |&part| {
        let operand = element.widen(&mut body.b, part, combiner);
        let result = combine(body, members, span, combiner, operand)?;
        Ok(element.narrow(&mut body.b, result, combiner))
    };
    value.parts.iter().map(each).collect()
}

fn combiner(operation: &str, scalar: Scalar, is_signed: bool) -> Outcome<Combiner> {
    Ok(match (operation, scalar) {
        ("add", Scalar::Float(_)) => Combiner::FAdd,
        ("mul", Scalar::Float(_)) => Combiner::FMul,
        ("min", Scalar::Float(_)) => Combiner::Lesser,
        ("max", Scalar::Float(_)) => Combiner::Greater,
        ("add", Scalar::Int(_)) => Combiner::Add,
        ("mul", Scalar::Int(_)) => Combiner::Mul,
        ("min", Scalar::Int(_)) if is_signed => Combiner::SMin,
        ("max", Scalar::Int(_)) if is_signed => Combiner::SMax,
        ("min", Scalar::Int(_)) => Combiner::UMin,
        ("max", Scalar::Int(_)) => Combiner::UMax,
        ("and", Scalar::Int(_)) => Combiner::And,
        ("or", Scalar::Int(_)) => Combiner::Or,
        ("xor", Scalar::Int(_)) => Combiner::Xor,
        _ => return Err(Refusal::NoMatch),
    })
}

/// What is combined. Combiners take only 32 and 64 bits.
#[derive(Clone, Copy)]
enum Element {
    /// With whether it is signed.
    Number(Scalar, bool),
    Truth(Scalar),
}

impl Element {
    fn widen(self, b: &mut Builder, value: Value, combiner: Combiner) -> Value {
        match self {
            Element::Truth(scalar) => {
                let stored = to_stored(b, value, scalar);
                let holds = from_stored(b, stored, Scalar::Bool);
                to_stored(b, holds, Scalar::Bool)
            }
            Element::Number(Scalar::Float(bits), _) => {
                let float = convert_float(b, value, bits.max(32), None);
                if !matches!(combiner, Combiner::Lesser | Combiner::Greater) {
                    return float;
                }
                // A NaN has to lose against any number, and this makes it the identity.
                let identity = b.constant(b.ty(float), combiner.identity(bits == 64));
                b.op(Op::combining(combiner), [float, identity])
            }
            Element::Number(scalar, is_signed) => b.extend_low(value, scalar.bits(), is_signed),
        }
    }

    fn narrow(self, b: &mut Builder, value: Value, combiner: Combiner) -> Value {
        match self {
            Element::Truth(scalar) => {
                let bit = b.imm(Op::And, value, 1);
                let bit = b.resize(scalar.width().ty(), bit, false);
                from_stored(b, bit, scalar)
            }
            Element::Number(Scalar::Float(bits), _) => convert_float(b, value, bits, None),
            Element::Number(scalar, _) => {
                // An exclusive scan starts with the identity, which a narrow type has to hold.
                let may_overflow = scalar.bits() < 32 && matches!(combiner, Combiner::SMin | Combiner::SMax);
                let fitted = if may_overflow { clamp_to(b, value, true, scalar.bits(), true) } else { value };
                b.extend_low(fitted, scalar.bits(), false)
            }
        }
    }
}

fn combine(body: &mut Body, members: Members, span: Span, combiner: Combiner, value: Value) -> Result<Value> {
    let ty = body.b.ty(value);
    match members {
        Members::SubGroup => Ok(body.b.push(Kind::Across(LaneOp::Combine(span, combiner)), ty, &[value])),
        Members::Cluster(size) => Ok(body.b.push(Kind::Across(LaneOp::ReduceClusters(combiner)), ty, &[value, size])),
        Members::WorkGroup => across_group(body, Combination { span, combiner, is_wide: ty.bits() == 64 }, value),
    }
}

/// One barrier is enough. A work-item that is ahead writes only its own value before it waits again.
fn across_group(body: &mut Body, combination: Combination, value: Value) -> Result<Value> {
    let ty = body.b.ty(value);
    let scalar = if ty.is_float() { Scalar::Float(ty.bits()) } else { Scalar::Int(ty.bits()) };
    let values = body.shared_scratch("values", scalar.bytes() * u64::from(MAX_GROUP_ITEMS))?;
    let id = work_item::local_linear_id(&mut body.b);
    let own = body.advance(values, id, scalar.bytes());
    body.write(own, &scalar.row(1), &[value]);
    let total = collect(body, Collection::Combine(combination), values)?;
    let result = if combination.span == Span::All { total } else { own };
    Ok(body.read(result, &scalar.row(1))[0])
}

/// Waits for the group, and returns the place of the total.
fn collect(body: &mut Body, collection: Collection, values: Pointer) -> Result<Pointer> {
    let total = body.shared_scratch("total", 8)?;
    body.barrier();
    body.b.effect(Kind::Collect(collection), &[values.address, total.address]);
    Ok(total)
}

/// Whether the work-item has these local IDs, which are scalars or one vector.
fn is_at(b: &mut Builder, place: &[Argument]) -> Outcome<Value> {
    let ids = Vec::from_iter(place.iter().flat_map(|argument| argument.parts.iter().copied()));
    if !(1..=3).contains(&ids.len()) || !ids.iter().all(|&id| b.ty(id).is_int()) {
        return Err(Refusal::NoMatch);
    }
    // SYCL flattens the IDs itself.
    if let [flat] = ids[..] {
        let sides = [work_item::local_linear_id(b), b.resize(Type::I32, flat, false)];
        return Ok(b.op(Op::Eq, sides));
    }
    let mut is_there = b.constant(Type::Bool, 1);
    for (axis, id) in ids.into_iter().enumerate() {
        let sides = [b.leaf(Leaf::LocalId(axis), Type::I32), b.resize(Type::I32, id, false)];
        let is_equal = b.op(Op::Eq, sides);
        is_there = b.op(Op::And, [is_there, is_equal]);
    }
    Ok(is_there)
}

fn broadcast(body: &mut Body, scalar: Scalar, value: Value, is_source: Value) -> Result<Value> {
    let place = body.shared_scratch("broadcast", 8)?;
    let in_source = Conditional::open(&mut body.b, is_source);
    body.write(place, &scalar.row(1), &[value]);
    in_source.close(&mut body.b);
    let total = collect(body, Collection::Broadcast, place)?;
    Ok(body.read(total, &scalar.row(1))[0])
}
