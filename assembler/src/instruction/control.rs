//! The instructions with a width: branches, calls, barriers, and those across lanes.

use super::mnemonic::{WIDTH_ALL, WIDTH_ONE, WIDTH_WAVESIZE};
use super::table::Row;
use super::{Callee, Form, Mnemonic, Operand, Operands, Role};
use crate::error::Result;
use crate::segment::Segment;
use crate::types::Type;
use crate::writer::{Kind, fields};

pub fn jump(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    with_width(mnemonic, row, WIDTH_ALL)
}

pub fn branch(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let width = mnemonic.width(WIDTH_ONE)?;
    with_width(mnemonic, row, width)
}

pub fn barrier(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let width = mnemonic.width(WIDTH_ALL)?;
    with_width(mnemonic, row, width)
}

pub fn wave_barrier(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    with_width(mnemonic, row, WIDTH_WAVESIZE)
}

pub fn fbarrier(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let width = mnemonic.width(WIDTH_WAVESIZE)?;
    with_width(mnemonic, row, width)
}

fn with_width(mnemonic: &mut Mnemonic, row: &Row, width: u8) -> Result<Form> {
    let ty = row.first_type(mnemonic)?;
    Ok(Form::new(Kind::InstBr, ty, fields().u8(width), row.operands(ty, ty)))
}

pub fn call(_: &mut Mnemonic, _: &Row) -> Result<Form> {
    Ok(call_of(Callee::Named, Type::NONE, WIDTH_ALL))
}

pub fn switched_call(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let width = mnemonic.width(WIDTH_ONE)?;
    Ok(call_of(Callee::Switched, row.first_type(mnemonic)?, width))
}

pub fn indirect_call(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    let width = mnemonic.width(WIDTH_ONE)?;
    Ok(call_of(Callee::Indirect, mnemonic.address_type(Segment::Flat)?, width))
}

fn call_of(callee: Callee, ty: Type, width: u8) -> Form {
    Form { kind: Kind::InstBr, ty, rest: fields().u8(width), operands: Operands::Call(callee) }
}

/// `[_width(n)]_type[_sourcetype]`
pub fn lanes(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let width = mnemonic.width(WIDTH_ONE)?;
    let ty = row.first_type(mnemonic)?;
    let source = row.second_type(mnemonic)?;
    Ok(Form::new(Kind::InstLane, ty, fields().u16(source.code()).u8(width), row.operands(ty, source)))
}

/// `activelanemask_v4[_width(n)]_b64_b1`
pub fn lane_mask(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let length = mnemonic.required(&[("v4", 4)])?.value;
    let form = lanes(mnemonic, row)?;
    let mask = Operand::Value { role: Role::Destination, ty: form.ty, length };
    Ok(Form { operands: Operands::List(vec![mask, Operand::source(Type::B1)]), ..form })
}
