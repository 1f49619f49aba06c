//! Loads, stores, and the instructions that make addresses.

use super::mnemonic::WIDTH_ONE;
use super::table::Row;
use super::{Form, Mnemonic, Operand, Role};
use crate::error::{Result, refuse};
use crate::segment::Segment::{self, *};
use crate::types::{B1, Type};
use crate::writer::{Kind, fields};

fn vector_length(mnemonic: &mut Mnemonic) -> usize {
    mnemonic.optional(&[("v2", 2), ("v3", 3), ("v4", 4)]).map_or(1, |length| length.value)
}

/// `ld[_vN][_segment][_align(n)][_const][_equiv(n)][_width(n)]_type`
pub fn load(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let length = vector_length(mnemonic);
    let segment = mnemonic.segment(&Segment::NAMED);
    let alignment = mnemonic.alignment()?;
    let constant = mnemonic.flag("const");
    let class = mnemonic.equivalence_class()?;
    let width = mnemonic.width(WIDTH_ONE)?;
    let ty = row.first_type(mnemonic)?;
    if let (Some(constant), Group | Private | Spill | Arg) = (constant, segment) {
        refuse!(constant.at, "nothing in the {} segment is `const`", segment.name());
    }
    let rest = fields().u8(segment as u8).u8(alignment).u8(class).u8(width).u8(constant.is_some().into());
    let address = Operand::Address { segment, bytes: length * ty.bytes() };
    let operands = vec![Operand::Value { role: Role::Destination, ty, length }, address];
    Ok(Form::new(Kind::InstMem, ty, rest, operands))
}

/// `st[_vN][_segment][_align(n)][_equiv(n)]_type`
pub fn store(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let length = vector_length(mnemonic);
    let segment = mnemonic.segment(&[Global, Group, Private, Spill, Arg]);
    let alignment = mnemonic.alignment()?;
    let class = mnemonic.equivalence_class()?;
    let ty = row.first_type(mnemonic)?;
    let rest = fields().u8(segment as u8).u8(alignment).u8(class).u8(0).u8(0);
    let address = Operand::Address { segment, bytes: length * ty.bytes() };
    let operands = vec![Operand::Value { role: Role::Source, ty, length }, address];
    Ok(Form::new(Kind::InstMem, ty, rest, operands))
}

/// `alloca[_align(n)]_u32`
pub fn allocate(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let alignment = mnemonic.alignment()?;
    let ty = row.first_type(mnemonic)?;
    let rest = fields().u8(Private as u8).u8(alignment).u8(0).u8(0).u8(0);
    Ok(Form::new(Kind::InstMem, ty, rest, row.operands(ty, ty)))
}

/// `lda[_segment]_type`
pub fn load_address(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    let segment = mnemonic.segment(&[Global, Readonly, Kernarg, Group, Private]);
    let ty = mnemonic.address_type(segment)?;
    let operands = vec![Operand::destination(ty), Operand::Address { segment, bytes: 0 }];
    Ok(Form::new(Kind::InstAddr, ty, fields().u8(segment as u8), operands))
}

/// `nullptr[_segment]_type`
pub fn null(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let segment = mnemonic.segment(&[Kernarg, Group, Private]);
    let ty = mnemonic.address_type(segment)?;
    Ok(Form::new(Kind::InstSeg, ty, fields().u8(segment as u8), row.operands(ty, ty)))
}

pub fn kernarg_base(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let ty = mnemonic.address_type(Kernarg)?;
    Ok(Form::new(Kind::InstBasic, ty, fields(), row.operands(ty, ty)))
}

/// `segmentp_segment[_nonull]_b1_flattype`
pub fn test_segment(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let segment = mnemonic.required_segment(&[Global, Group, Private])?;
    let is_never_null = mnemonic.flag("nonull").is_some();
    let ty = mnemonic.ty(B1)?;
    let source = mnemonic.address_type(Flat)?;
    Ok(conversion(row, segment, is_never_null, ty, source))
}

/// `ftos_segment[_nonull]_type_flattype`
pub fn flat_to_segment(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let segment = mnemonic.required_segment(&[Group, Private])?;
    let is_never_null = mnemonic.flag("nonull").is_some();
    let ty = mnemonic.address_type(segment)?;
    let source = mnemonic.address_type(Flat)?;
    Ok(conversion(row, segment, is_never_null, ty, source))
}

/// `stof_segment[_nonull]_flattype_type`
pub fn segment_to_flat(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let segment = mnemonic.required_segment(&[Group, Private])?;
    let is_never_null = mnemonic.flag("nonull").is_some();
    let ty = mnemonic.address_type(Flat)?;
    let source = mnemonic.address_type(segment)?;
    Ok(conversion(row, segment, is_never_null, ty, source))
}

fn conversion(row: &Row, segment: Segment, is_never_null: bool, ty: Type, source: Type) -> Form {
    let rest = fields().u16(source.code()).u8(segment as u8).u8(is_never_null.into());
    Form::new(Kind::InstSegCvt, ty, rest, row.operands(ty, source))
}
