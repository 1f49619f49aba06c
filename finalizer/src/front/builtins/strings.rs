//! The C library's functions of strings and of runs of bytes, which clang calls for their `__builtin_` forms.

use super::{Argument, Call, Outcome, Refusal};
use crate::front::common::{Body, CountedLoop, Pointer, Scalar, null, one};
use crate::ir::{Op, Type, Value};

const BYTE: Scalar = Scalar::Int(8);

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let [first, rest @ ..] = call.arguments else { return Err(Refusal::NoMatch) };
    let start = first.pointer_to(BYTE)?;
    let unlimited = body.b.constant(Type::I64, i64::MAX as u64);
    Ok(one(match (call.name, rest) {
        ("strlen", []) => length(body, start, unlimited),
        ("memcmp" | "bcmp" | "strncmp", [other, limit]) => {
            let limit = size(body, limit)?;
            compare(body, [start, other.pointer_to(BYTE)?], limit, call.name == "strncmp")
        }
        ("strcmp", [other]) => compare(body, [start, other.pointer_to(BYTE)?], unlimited, true),
        ("memchr", [wanted, limit]) => {
            let limit = size(body, limit)?;
            find(body, call, start, wanted, limit)?
        }
        ("strchr", [wanted]) => {
            let limit = terminated_length(body, start, unlimited);
            find(body, call, start, wanted, limit)?
        }
        ("strcpy" | "strcat", [source]) => {
            let source = source.pointer_to(BYTE)?;
            let mut to = start;
            if call.name == "strcat" {
                let end = length(body, start, unlimited);
                to = body.advance(start, end, 1);
            }
            let count = terminated_length(body, source, unlimited);
            body.copy_units(to, source, count, BYTE)?;
            as_result(body, call, start)?
        }
        ("strncpy", [source, limit]) => {
            let source = source.pointer_to(BYTE)?;
            let limit = size(body, limit)?;
            let zero = body.b.constant(Type::I32, 0);
            body.fill_units(start, zero, limit, BYTE)?;
            let count = length(body, source, limit);
            body.copy_units(start, source, count, BYTE)?;
            as_result(body, call, start)?
        }
        _ => return Err(Refusal::NoMatch),
    }))
}

fn size(body: &mut Body, argument: &Argument) -> Outcome<Value> {
    Ok(body.b.resize(Type::I64, argument.integer()?, false))
}

/// A pointer in the address space of the call's result.
fn as_result(body: &mut Body, call: &Call, pointer: Pointer) -> Outcome<Value> {
    let Scalar::Pointer(segment) = call.result()?.scalar else { return Err(Refusal::NoMatch) };
    Ok(body.cast_pointer(pointer, segment))
}

fn byte_at(body: &mut Body, start: Pointer, index: Value) -> Value {
    let place = body.advance(start, index, 1);
    body.load(place, &BYTE.row(1))[0]
}

/// The first index that meets a condition, or else `limit`. No index after it is tried.
fn first_where(body: &mut Body, limit: Value, condition: impl FnOnce(&mut Body, Value) -> Value) -> Value {
    let found = body.b.f.vars.push(Type::I64);
    body.b.set(found, limit);
    let [stop, go_on, after] = [(); 3].map(|()| body.b.f.add_block());
    let each = CountedLoop::up_to(&mut body.b, limit);
    let is_met = condition(body, each.index);
    let b = &mut body.b;
    b.branch(is_met, stop, go_on);
    b.block = stop;
    b.set(found, each.index);
    b.jump(after);
    b.block = go_on;
    each.close(b);
    b.jump(after);
    b.block = after;
    b.get(found)
}

fn length(body: &mut Body, start: Pointer, limit: Value) -> Value {
    first_where(body, limit, |body, index| {
        let byte = byte_at(body, start, index);
        body.b.imm(Op::Eq, byte, 0)
    })
}

/// With the zero at its end.
fn terminated_length(body: &mut Body, start: Pointer, limit: Value) -> Value {
    let length = length(body, start, limit);
    body.b.imm(Op::Add, length, 1)
}

/// The address of the first byte with the wanted value, or null.
fn find(body: &mut Body, call: &Call, start: Pointer, wanted: &Argument, limit: Value) -> Outcome<Value> {
    let wanted = body.b.extend_low(wanted.integer()?, 8, false);
    let index = first_where(body, limit, |body, index| {
        let byte = byte_at(body, start, index);
        body.b.op(Op::Eq, [byte, wanted])
    });
    let place = body.advance(start, index, 1);
    let address = as_result(body, call, place)?;
    let is_missing = body.b.op(Op::Eq, [index, limit]);
    let null = null(&mut body.b, call.result()?.scalar);
    Ok(body.b.select(is_missing, null, address))
}

/// The difference of the first two bytes that differ, or 0.
fn compare(body: &mut Body, starts: [Pointer; 2], limit: Value, ends_at_zero: bool) -> Value {
    let result = body.b.f.vars.push(Type::I32);
    let zero = body.b.constant(Type::I32, 0);
    body.b.set(result, zero);
    first_where(body, limit, |body, index| {
        let bytes = starts.map(|start| byte_at(body, start, index));
        let b = &mut body.b;
        let difference = b.op(Op::Sub, bytes);
        b.set(result, difference);
        let are_equal = b.op(Op::Eq, bytes);
        let differ = b.not(are_equal);
        let is_end = b.imm(Op::Eq, bytes[0], 0);
        if ends_at_zero { b.op(Op::Or, [differ, is_end]) } else { differ }
    });
    body.b.get(result)
}
