//! Atomics, which a gang does lane by lane or combines into one.

use super::statements::{Statements, expand};
use super::values::{At, Held, c_type, lanes_types, memory_type};
use crate::ir::{Access, AtomicOp, Form, Op, Order, Segment, Value, Width};

impl Statements<'_> {
    pub fn atomic(&self, value: Value, access: Access, op: AtomicOp, order: Order, at: At) -> String {
        let values = &self.values;
        let inst = &values.f[value];
        let mut arrays = String::new();
        let args: Vec<String> = inst.args.iter().map(|&arg| values.lane(arg, at, &mut arrays)).collect();
        let address = self.address(value, access, &args[0], &args[1]);
        let one = |operands: &[String]| one_atomic(access, op, order, &address, operands);
        if values.shapes.is_none() {
            return one(&args[2..]);
        }
        let lanes = values.active_lanes(value, at);
        if let AtomicOp::Apply(applied) = op
            && access.form == Form::Combined
            && applied.takes_floats()
        {
            let next = apply(applied, access.width, "running", &args[2]);
            let types = lanes_types(inst.ty);
            return format!("({{ {arrays}UPDATE_BY_ALL_LANES({types}, {address}, {lanes}, {next}); }})");
        }
        let each = if let AtomicOp::Apply(applied) = op
            && access.form == Form::Combined
        {
            let width = access.width;
            let ty = c_type(inst.ty, Held::Scalar);
            let combined = apply(if applied == Op::Sub { Op::Add } else { applied }, width, "all", &args[2]);
            let next = apply(applied, width, "running", &args[2]);
            arrays += &format!("{ty} all = {}ull; FOR_LANES({lanes}) all = {combined}; ", neutral(applied, width));
            arrays += &format!("{ty} running = {lanes} ? {} : 0; ", one(&["all".into()]));
            format!("({{ {ty} before = running; running = {next}; before; }})")
        } else {
            one(&args[2..])
        };
        let unrolled = if access.segment == Segment::Group { "_UNROLLED" } else { "" };
        format!("({{ {arrays}FROM_LANES{unrolled}({}, {lanes}, {each}); }})", lanes_types(inst.ty))
    }
}

/// The operand with which an operation changes nothing.
fn neutral(op: Op, width: Width) -> u64 {
    let ones = u64::MAX >> (64 - 8 * width.bytes());
    match op {
        Op::And | Op::UMin => ones,
        Op::SMin => ones >> 1,
        Op::SMax => ones ^ (ones >> 1),
        _ => 0,
    }
}

/// The bits of a value that memory has room for.
fn truncated(width: Width, value: &str) -> String {
    if width.bytes() < 4 { format!("({})({value})", memory_type(width)) } else { value.into() }
}

/// An operation on two values of a width.
fn apply(op: Op, width: Width, a: &str, b: &str) -> String {
    if op.takes_floats() {
        let ty = width.ty().as_float();
        let [integer, float] = [width.ty(), ty].map(|ty| c_type(ty, Held::Scalar));
        let operands = [a, b].map(|bits| format!("BITCAST({float}, {integer}, {bits})"));
        return format!("BITCAST({integer}, {float}, {})", expand(op.scalar(), &operands, ty, ty, Held::Scalar));
    }
    let letter = if matches!(op, Op::SMin | Op::SMax) { 's' } else { 'u' };
    let extended = |value: &str| match width.bytes() {
        bytes @ ..4 => format!("(u32)({letter}{})({value})", 8 * bytes),
        _ => value.into(),
    };
    let result = expand(op.scalar(), &[extended(a), extended(b)], width.ty(), width.ty(), Held::Scalar);
    truncated(width, &result)
}

/// One work-item's atomic, as an expression that gives the old value.
fn one_atomic(access: Access, op: AtomicOp, order: Order, address: &str, operands: &[String]) -> String {
    let name = memory_type(access.width);
    let order = if order == Order::Relaxed { "__ATOMIC_RELAXED" } else { "__ATOMIC_SEQ_CST" };
    let operands = Vec::from_iter(operands.iter().map(|operand| truncated(access.width, operand)));
    let x = operands.first().map_or("", String::as_str);
    let new = match op {
        AtomicOp::Load => "old".into(),
        AtomicOp::Store | AtomicOp::Exchange => x.into(),
        AtomicOp::CompareExchange => format!("old == {x} ? {} : old", operands[1]),
        AtomicOp::Apply(op) => apply(op, access.width, "old", x),
        AtomicOp::WrapIncrement => format!("old >= {x} ? 0 : old + 1"),
        AtomicOp::WrapDecrement => format!("old == 0 || old > {x} ? {x} : old - 1"),
    };
    // Only the thread that runs a work-group reaches its memory.
    if access.segment == Segment::Group {
        return format!("UPDATE({name}, {address}, {new})");
    }
    let pointer = format!("({name} *)({address})");
    match op {
        AtomicOp::Load => format!("__atomic_load_n({pointer}, {order})"),
        AtomicOp::Store => format!("(__atomic_store_n({pointer}, {x}, {order}), 0)"),
        AtomicOp::Exchange => format!("__atomic_exchange_n({pointer}, {x}, {order})"),
        AtomicOp::CompareExchange => format!("__sync_val_compare_and_swap({pointer}, {x}, {})", operands[1]),
        AtomicOp::Apply(op @ (Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor)) => {
            format!("OPAQUE(__atomic_fetch_{}({pointer}, {x}, {order}))", format!("{op:?}").to_lowercase())
        }
        AtomicOp::Apply(_) | AtomicOp::WrapIncrement | AtomicOp::WrapDecrement => {
            format!("UPDATE_ATOMICALLY({name}, {address}, {new}, {order})")
        }
    }
}
