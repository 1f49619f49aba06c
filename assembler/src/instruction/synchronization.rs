//! The instructions with a memory order: atomics, signals, fences, and those for a queue's indexes.

use super::table::{INTS, Row, WORDS};
use super::{Form, Mnemonic, Operand, Operands};
use crate::error::{Result, refuse};
use crate::segment::Segment::{Flat, Global, Group};
use crate::types::{S32, S64, SIGNALS, Type, Types, U32, U64};
use crate::writer::{Kind, fields};

type Orders = &'static [(&'static str, u8)];

const RELAXED: (&str, u8) = ("rlx", 1);
const ACQUIRE: (&str, u8) = ("scacq", 2);
const RELEASE: (&str, u8) = ("screl", 3);
const BOTH: (&str, u8) = ("scar", 4);
const OF_LOADS: Orders = &[RELAXED, ACQUIRE];
const OF_STORES: Orders = &[RELAXED, RELEASE];
const OF_UPDATES: Orders = &[RELAXED, ACQUIRE, RELEASE, BOTH];

/// The first two are those of the group segment.
const SCOPES: [(&str, u8); 4] = [("wave", 2), ("wg", 3), ("agent", 4), ("system", 5)];

/// What an atomic or a signal instruction does.
#[derive(Clone, Copy)]
struct Operation {
    number: u8,
    types: Types,
    sources: usize,
    orders: Orders,
}

type Named = (&'static str, Operation);

const fn operation(name: &'static str, number: u8, types: Types, sources: usize, orders: Orders) -> Named {
    (name, Operation { number, types, sources, orders })
}

const ADD: Named = operation("add", 0, INTS, 1, OF_UPDATES);
const AND: Named = operation("and", 1, WORDS, 1, OF_UPDATES);
const CAS: Named = operation("cas", 2, WORDS, 2, OF_UPDATES);
const EXCH: Named = operation("exch", 3, WORDS, 1, OF_UPDATES);
const LD: Named = operation("ld", 4, WORDS, 0, OF_LOADS);
const MAX: Named = operation("max", 5, INTS, 1, OF_UPDATES);
const MIN: Named = operation("min", 6, INTS, 1, OF_UPDATES);
const OR: Named = operation("or", 7, WORDS, 1, OF_UPDATES);
const ST: Named = operation("st", 8, WORDS, 1, OF_STORES);
const SUB: Named = operation("sub", 9, INTS, 1, OF_UPDATES);
const WRAPDEC: Named = operation("wrapdec", 10, U32.or(U64), 1, OF_UPDATES);
const WRAPINC: Named = operation("wrapinc", 11, U32.or(U64), 1, OF_UPDATES);
const XOR: Named = operation("xor", 12, WORDS, 1, OF_UPDATES);
const WAIT: Named = operation("wait", 13, S32.or(S64), 1, OF_LOADS);
const WAIT_WITH_TIMEOUT: Named = operation("waittimeout", 17, S32.or(S64), 1, OF_LOADS);

/// What each adds to the number of a wait.
const CONDITIONS: [(&str, u8); 4] = [("eq", 0), ("ne", 1), ("lt", 2), ("gte", 3)];

pub fn atomic(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    on_memory(mnemonic, &[ADD, AND, CAS, EXCH, LD, MAX, MIN, OR, SUB, WRAPDEC, WRAPINC, XOR]).map(with_result)
}

pub fn atomic_without_result(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    on_memory(mnemonic, &[ADD, AND, MAX, MIN, OR, ST, SUB, WRAPDEC, WRAPINC, XOR])
}

pub fn signal(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    on_signal(mnemonic, &[ADD, AND, CAS, EXCH, LD, OR, SUB, XOR, WAIT, WAIT_WITH_TIMEOUT]).map(with_result)
}

pub fn signal_without_result(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    on_signal(mnemonic, &[ADD, AND, OR, ST, SUB, XOR])
}

fn with_result(mut form: Form) -> Form {
    if let Operands::List(operands) = &mut form.operands {
        operands.insert(0, Operand::destination(form.ty));
    }
    form
}

/// `_operation[_segment]_order_scope[_equiv(n)]_type`
fn on_memory(mnemonic: &mut Mnemonic, operations: &[Named]) -> Result<Form> {
    let operation = mnemonic.required(operations)?.value;
    let segment = mnemonic.segment(&[Global, Group]);
    let order = mnemonic.required(operation.orders)?.value;
    let scope = mnemonic.required(if segment == Group { &SCOPES[..2] } else { &SCOPES })?.value;
    let class = mnemonic.equivalence_class()?;
    let ty = mnemonic.ty(operation.types)?;
    let rest = fields().u8(segment as u8).u8(order).u8(scope).u8(operation.number).u8(class);
    let mut operands = vec![Operand::Address { segment, bytes: ty.bytes() }];
    operands.extend(std::iter::repeat_n(Operand::source(ty), operation.sources));
    Ok(Form::new(Kind::InstAtomic, ty, rest, operands))
}

/// `_operation[_condition]_order_type_signaltype`
fn on_signal(mnemonic: &mut Mnemonic, operations: &[Named]) -> Result<Form> {
    let chosen = mnemonic.required(operations)?;
    let operation = chosen.value;
    let has_timeout = chosen.name == WAIT_WITH_TIMEOUT.0;
    let is_wait = chosen.name == WAIT.0 || has_timeout;
    let condition = if is_wait { mnemonic.required(&CONDITIONS)?.value } else { 0 };
    let order = mnemonic.required(operation.orders)?.value;
    let type_at = mnemonic.at();
    let ty = mnemonic.ty(operation.types)?;
    let signal = mnemonic.ty(SIGNALS)?;
    let bits = Flat.address_type(mnemonic.model).bits();
    if ty.bits() != bits {
        refuse!(type_at, "the value of a {signal} has {bits} bits");
    }
    let rest = fields().u16(signal.code()).u8(order).u8(operation.number + condition);
    let mut operands = vec![Operand::register(signal)];
    operands.extend(std::iter::repeat_n(Operand::source(ty), operation.sources));
    operands.extend(has_timeout.then_some(Operand::source(Type::U64)));
    Ok(Form::new(Kind::InstSignal, ty, rest, operands))
}

/// `memfence_order_scope`
pub fn fence(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    let order = mnemonic.required(&[ACQUIRE, RELEASE, BOTH])?.value;
    let scope = mnemonic.required(&SCOPES)?.value;
    // BRIG has one scope for the global segment and one for the group segment.
    Ok(Form::new(Kind::InstMemFence, Type::NONE, fields().u8(order).u8(scope).u8(scope), Vec::new()))
}

pub fn load_queue(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    on_queue(mnemonic, row, OF_LOADS).map(with_result)
}

pub fn store_queue(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    on_queue(mnemonic, row, OF_STORES)
}

pub fn update_queue(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    on_queue(mnemonic, row, OF_UPDATES).map(with_result)
}

/// `[_global]_order_u64`. The row has the operands that follow the address.
fn on_queue(mnemonic: &mut Mnemonic, row: &Row, orders: Orders) -> Result<Form> {
    let segment = mnemonic.segment(&[Global]);
    let order = mnemonic.required(orders)?.value;
    let ty = mnemonic.ty(U64)?;
    let mut operands = vec![Operand::Address { segment, bytes: 0 }];
    operands.extend(row.operands(ty, ty));
    Ok(Form::new(Kind::InstQueue, ty, fields().u8(segment as u8).u8(order), operands))
}
