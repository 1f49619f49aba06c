//! Brings addresses into the form that vectors load best: a scalar base and a 32-bit index.

use crate::analysis::Slots;
use crate::analysis::induction::Induction;
use crate::analysis::shape::{Shapes, analyze};
use crate::ir::{Builder, Extend, Form, Function, Inst, Kind, Op, Rewrite, Type, Value};
use crate::opt::canonicalize;

/// A valid offset is small, so with up to this much taken off it still does not wrap around.
const MAX_PEELED: u32 = 1 << 24;
const MAX_PEELED_DEPTH: u32 = 5;

/// Splits a pointer that differs between work-items, but moves by the same step in all of them, into its start and one
/// shared offset.
pub fn split_stepping_pointers(f: &mut Function, slots: &mut Slots) {
    let (_, loops) = canonicalize(f);
    let shapes = analyze(f, Some(&loops), slots);
    for (each, data) in &loops.all {
        for pointer in Induction::all(f, &loops, each) {
            let own = shapes[pointer.param];
            let step = shapes[pointer.step];
            if f[pointer.param].ty != Type::I64 || !step.is_flat() || !(own.is_vector() || own.by_row && !step.by_row) {
                continue;
            }
            let offset = f.add_param(data.header, Type::I64);
            let b = &mut f.at(data.latch);
            let zero = b.constant(Type::I64, 0);
            let next = b.op(if pointer.subtracts { Op::Sub } else { Op::Add }, [offset, pointer.step]);
            f.pass(data.preheader, data.header, zero);
            f.pass(data.latch, data.header, next);
            let unused = f.insts.push(f[pointer.param].clone());
            let header = &mut f.blocks[data.header];
            header.params.iter_mut().filter(|param| **param == pointer.param).for_each(|param| *param = unused);
            header.body.insert(0, pointer.param);
            f.insts[pointer.param] = Inst::new(Kind::Op(Op::Add), Type::I64, &[pointer.start, offset]);
        }
    }
}

/// Makes the index of an access the one term of its address that differs between lanes, if that is an extended integer.
pub fn find_indexes(f: &mut Function, slots: &mut Slots) {
    let (_, loops) = canonicalize(f);
    let shapes = analyze(f, Some(&loops), slots);
    f.rewrite(|b, value| {
        let inst = &b.f[value];
        if inst.kind.access().is_none() || b.f.as_const(inst.args[1]) != Some(0) {
            return Rewrite::Keep;
        }
        let mut terms = Vec::new();
        collect_terms(b.f, &shapes, inst.args[0], 1, 8, &mut terms);
        let (flat, varying): (Vec<_>, Vec<_>) = terms.into_iter().partition(|&(term, _)| shapes[term].is_flat());
        let [(term, scale)] = varying[..] else { return Rewrite::Keep };
        let Some((op @ (Op::SExt | Op::ZExt), &[index])) = b.f.as_op(term) else { return Rewrite::Keep };
        if !shapes[term].is_vector() || shapes[index].is_vector() && !matches!(scale, 1 | 2 | 4 | 8) {
            return Rewrite::Keep;
        }
        let zero = b.constant(Type::I64, 0);
        let base = flat.into_iter().fold(zero, |sum, (term, factor)| {
            let factor = b.constant(Type::I64, factor as u64);
            b.multiply_add(term, factor, sum)
        });
        let inst = &mut b.f.insts[value];
        inst.args[..2].copy_from_slice(&[base, index]);
        if let Some(access) = inst.kind.access_mut() {
            access.extend = if op == Op::SExt { Extend::Sign } else { Extend::Zero };
            access.scale = scale;
        }
        Rewrite::Keep
    });
}

/// Moves the constant part of a scalar offset in a segment to the base. Neighbouring accesses then share one extension, and
/// the processor adds the constants for nothing.
pub fn peel_constants(f: &mut Function, shapes: &Shapes) {
    f.rewrite(|b, value| {
        let Some(access) = b.f[value].kind.access() else { return Rewrite::Keep };
        let [base, index] = [0, 1].map(|operand| b.f[value].args[operand]);
        let is_offset = access.extend == Extend::Offset && access.scale == 1 && access.form != Form::Spaced;
        if !is_offset || b.f.as_const(index).is_some() || shapes[index].is_vector() {
            return Rewrite::Keep;
        }
        let (rest, constant) = split_constant(b, index, MAX_PEELED_DEPTH);
        if constant != 0 && constant.unsigned_abs() <= MAX_PEELED {
            let base = b.imm(Op::Add, base, i64::from(constant) as u64);
            b.f.insts[value].args[..2].copy_from_slice(&[base, rest]);
        }
        Rewrite::Keep
    });
}

/// A value and a constant whose sum is a 32-bit value.
fn split_constant(b: &mut Builder, value: Value, depth: u32) -> (Value, i32) {
    let Some((op, &[left, right])) = b.f.as_op(value).filter(|_| depth > 0) else { return (value, 0) };
    let factor = match (op, b.f.as_const(right)) {
        (Op::Add, Some(bits)) => {
            let (rest, constant) = split_constant(b, left, depth - 1);
            return (rest, constant.wrapping_add(bits as i32));
        }
        (Op::Add, None) => {
            let [left, right] = [left, right].map(|term| split_constant(b, term, depth - 1));
            return (b.op(Op::Add, [left.0, right.0]), left.1.wrapping_add(right.1));
        }
        (Op::Mul, Some(times)) => times as i32,
        (Op::Shl, Some(by)) => 1i32.wrapping_shl(by as u32),
        _ => return (value, 0),
    };
    let (rest, constant) = split_constant(b, left, depth - 1);
    (b.op(op, [rest, right]), constant.wrapping_mul(factor))
}

/// Adds to `terms` the values, with their factors, whose sum is `value * factor`.
fn collect_terms(f: &Function, shapes: &Shapes, value: Value, factor: i64, depth: u32, terms: &mut Vec<(Value, i64)>) {
    let mut part = |part, times: i64| collect_terms(f, shapes, part, factor.wrapping_mul(times), depth - 1, terms);
    let parts = f.as_op(value).filter(|_| depth > 0 && shapes[value].is_vector());
    match (parts, parts.and_then(|(_, args)| f.as_signed(*args.last()?))) {
        (Some((op @ (Op::Add | Op::Sub), &[a, b])), _) => {
            part(a, 1);
            part(b, if op == Op::Add { 1 } else { -1 });
        }
        (Some((Op::Mul, &[a, _])), Some(times)) => part(a, times),
        (Some((Op::Shl, &[a, _])), Some(by)) => part(a, 1i64.wrapping_shl(by as u32)),
        _ => match terms.iter_mut().find(|(known, _)| *known == value) {
            Some((_, sum)) => *sum = sum.wrapping_add(factor),
            None => terms.push((value, factor)),
        },
    }
}
