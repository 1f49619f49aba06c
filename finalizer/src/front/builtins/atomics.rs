//! The atomic functions of OpenCL C 1, which are relaxed, and those that come from C11.

use super::{Argument, Call, Outcome, Refusal, group};
use crate::front::common::{Body, Parts, Scalar, from_stored, one};
use crate::ir::{AtomicOp, Op, Segment, Semantics, Type, Value};

const FLAG: Scalar = Scalar::Int(32);

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let name = call.name.strip_prefix("atomic_").or(call.name.strip_prefix("atom_")).ok_or(Refusal::NoMatch)?;
    let name = name.strip_suffix("_explicit").unwrap_or(name);
    let [object, operands @ ..] = call.arguments else { return Err(Refusal::NoMatch) };
    let mut atomic = Atomic { body, object };
    match (name, operands) {
        ("inc" | "dec", []) => {
            let scalar = call.result()?.scalar;
            let step = atomic.body.b.constant(scalar.ty(), 1);
            let op = if name == "inc" { Op::Add } else { Op::Sub };
            atomic.apply(scalar, AtomicOp::Apply(op), Semantics::RELAXED, &[step]).map(one)
        }
        ("cmpxchg", [expected, new]) => {
            let values = [expected.parts[0], new.parts[0]];
            atomic.apply(new.scalar, AtomicOp::CompareExchange, Semantics::RELAXED, &values).map(one)
        }
        ("init", [value]) => {
            atomic.body.store(object.pointer_to(value.scalar)?, &value.scalar.row(1), &value.parts)?;
            Ok(Parts::new())
        }
        ("load", orders) => atomic.apply(call.result()?.scalar, AtomicOp::Load, atomic.semantics(orders), &[]).map(one),
        ("store", [value, orders @ ..]) => {
            atomic.apply(value.scalar, AtomicOp::Store, atomic.semantics(orders), &value.parts)?;
            Ok(Parts::new())
        }
        ("compare_exchange_strong" | "compare_exchange_weak", [expected, new, orders @ ..]) => {
            atomic.compare_exchange(expected, new, orders).map(one)
        }
        ("flag_test_and_set", orders) => {
            let set = atomic.body.b.constant(Type::I32, 1);
            let old = atomic.apply(FLAG, AtomicOp::Exchange, atomic.semantics(orders), &[set])?;
            Ok(one(from_stored(&mut atomic.body.b, old, Scalar::Bool)))
        }
        ("flag_clear", orders) => {
            let clear = atomic.body.b.constant(Type::I32, 0);
            atomic.apply(FLAG, AtomicOp::Store, atomic.semantics(orders), &[clear])?;
            Ok(Parts::new())
        }
        (_, [value, orders @ ..]) => {
            let is_from_c11 = name == "exchange" || name.starts_with("fetch_");
            let semantics = if is_from_c11 { atomic.semantics(orders) } else { Semantics::RELAXED };
            let name = name.trim_start_matches("fetch_");
            if let (Scalar::Float(bits), Some(op)) = (value.scalar, float_update(name)) {
                let at = object.pointer_to(value.scalar)?;
                return Ok(one(atomic.body.update_float(at, bits, op, semantics, value.parts[0])?));
            }
            let op = update(name, value.scalar, object.is_signed)?;
            atomic.apply(value.scalar, op, semantics, &value.parts).map(one)
        }
        _ => Err(Refusal::NoMatch),
    }
}

pub fn float_update(name: &str) -> Option<Op> {
    let pairs = [("add", Op::FAdd), ("sub", Op::FSub), ("min", Op::FMin), ("max", Op::FMax)];
    pairs.into_iter().find(|&(own, _)| own == name).map(|(_, op)| op)
}

fn update(name: &str, scalar: Scalar, is_signed: bool) -> Outcome<AtomicOp> {
    Ok(AtomicOp::Apply(match name {
        "xchg" | "exchange" => return Ok(AtomicOp::Exchange),
        _ if !matches!(scalar, Scalar::Int(_)) => return Err(Refusal::NoMatch),
        "add" => Op::Add,
        "sub" => Op::Sub,
        "and" => Op::And,
        "or" => Op::Or,
        "xor" => Op::Xor,
        "min" if is_signed => Op::SMin,
        "max" if is_signed => Op::SMax,
        "min" => Op::UMin,
        "max" => Op::UMax,
        _ => return Err(Refusal::NoMatch),
    }))
}

struct Atomic<'c, 'a> {
    body: &'c mut Body<'a>,
    object: &'c Argument,
}

impl Atomic<'_, '_> {
    /// From the arguments that a function's `_explicit` form has in addition.
    fn semantics(&self, order_and_scope: &[Argument]) -> Semantics {
        let [order, scope] = [0, 1].map(|index| order_and_scope.get(index).map(|given| given.parts[0]));
        group::semantics(&self.body.b, order, scope)
    }

    fn apply(&mut self, scalar: Scalar, op: AtomicOp, semantics: Semantics, operands: &[Value]) -> Outcome<Value> {
        Ok(self.body.atomic(self.object.pointer_to(scalar)?, scalar, op, semantics, operands)?)
    }

    fn compare_exchange(&mut self, expected: &Argument, new: &Argument, orders: &[Argument]) -> Outcome<Value> {
        let scalar = new.scalar;
        let on_success = self.semantics(orders.get(..1).unwrap_or_default());
        let on_failure = self.semantics(orders.get(1..).unwrap_or_default());
        let semantics = Semantics {
            acquires: on_success.acquires || on_failure.acquires,
            releases: on_success.releases || on_failure.releases,
            is_narrow: on_failure.is_narrow,
        };
        let expected = expected.pointer_to(scalar)?;
        let values = [self.body.load(expected, &scalar.row(1))[0], new.parts[0]];
        let [old, has_succeeded] =
            self.body.compare_exchange(self.object.pointer_to(scalar)?, scalar, semantics, values)?;
        if expected.segment == Segment::Private {
            self.body.store(expected, &scalar.row(1), &[old])?;
            return Ok(has_succeeded);
        }
        // Success may have handed the expected value's memory to another work-item, as in a push onto a list.
        let [failure, next] = [(); 2].map(|()| self.body.b.f.add_block());
        self.body.b.branch(has_succeeded, next, failure);
        self.body.b.block = failure;
        self.body.store(expected, &scalar.row(1), &[old])?;
        self.body.b.jump(next);
        self.body.b.block = next;
        Ok(has_succeeded)
    }
}
