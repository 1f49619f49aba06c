//! The instructions that compute with registers and constants.

use super::mnemonic::Modifier;
use super::table::{INTS, Row, UNSIGNED, WORDS};
use super::{Form, Mnemonic, Operand, Role};
use crate::error::{Result, refuse};
use crate::types::{B1, FLOATS, INTEGERS, PACKED, Type};
use crate::writer::{Kind, fields};

const DEFAULT_ROUNDING: u8 = 1;
const FLOAT_ROUNDINGS: [(&str, u8); 4] = [("near", 2), ("zero", 3), ("up", 4), ("down", 5)];

const TRUNCATION: u8 = 7;
#[rustfmt::skip]
const INTEGER_ROUNDINGS: [(&str, u8); 8] = [
    ("neari", 6), ("zeroi", TRUNCATION), ("upi", 8), ("downi", 9),
    ("sneari", 14), ("szeroi", 15), ("supi", 16), ("sdowni", 17),
];
/// What `_sat` adds to the number of an integer rounding.
const SATURATED_ROUNDING: u8 = 4;

const UNARY_PACKINGS: [(&str, u8); 2] = [("p", 6), ("s", 5)];
const BINARY_PACKINGS: [(&str, u8); 4] = [("pp", 1), ("ps", 2), ("sp", 3), ("ss", 4)];
/// What `_sat` adds to the number of a packing.
const SATURATED_PACKING: u8 = 6;

/// Those for bits come first, then the rest of those for integers.
#[rustfmt::skip]
const COMPARISONS: [(&str, u8); 28] = [
    ("eq", 0), ("ne", 1),
    ("lt", 2), ("le", 3), ("gt", 4), ("ge", 5),
    ("equ", 6), ("neu", 7), ("ltu", 8), ("leu", 9), ("gtu", 10), ("geu", 11), ("num", 12), ("nan", 13),
    ("seq", 14), ("sne", 15), ("slt", 16), ("sle", 17), ("sgt", 18), ("sge", 19),
    ("sgeu", 20), ("sequ", 21), ("sneu", 22), ("sltu", 23), ("sleu", 24), ("snum", 25), ("snan", 26), ("sgtu", 27),
];

/// No modifiers, and one type or none.
pub fn basic(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let ty = row.first_type(mnemonic)?;
    Ok(Form::new(Kind::InstBasic, ty, fields(), row.operands(ty, ty)))
}

pub fn two_types(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let ty = row.first_type(mnemonic)?;
    let source = row.second_type(mnemonic)?;
    Ok(with_source_type(ty, source, row.operands(ty, source)))
}

fn with_source_type(ty: Type, source: Type, operands: Vec<Operand>) -> Form {
    Form::new(Kind::InstSourceType, ty, fields().u16(source.code()), operands)
}

/// The modifiers that an opcode has. Each level has those of the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Packing,
    Flushing,
    Rounding,
    Saturation,
}

pub fn packed(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    modified(mnemonic, row, Level::Packing)
}

pub fn flushing(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    modified(mnemonic, row, Level::Flushing)
}

pub fn rounding(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    modified(mnemonic, row, Level::Rounding)
}

pub fn saturating(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    modified(mnemonic, row, Level::Saturation)
}

/// `[_ftz][_rounding][_packing[_sat]]_type`
fn modified(mnemonic: &mut Mnemonic, row: &Row, level: Level) -> Result<Form> {
    let packings: &[_] = match row.operands(Type::NONE, Type::NONE).len() {
        2 => &UNARY_PACKINGS,
        3 => &BINARY_PACKINGS,
        _ => &[],
    };
    let flush = if level >= Level::Flushing { mnemonic.flag("ftz") } else { None };
    let rounding = if level >= Level::Rounding { mnemonic.optional(&FLOAT_ROUNDINGS) } else { None };
    let packing = mnemonic.optional(packings);
    let saturation = if level >= Level::Saturation && packing.is_some() { mnemonic.flag("sat") } else { None };
    let type_at = mnemonic.at();
    let ty = row.first_type(mnemonic)?;

    only_if(flush, ty.has_floats(), "floats")?;
    only_if(rounding, ty.has_floats(), "floats")?;
    only_if(saturation, !ty.has_floats(), "packed integers")?;
    check_packing(packing, packings, ty, type_at)?;

    let operands = row.operands(ty, ty);
    if flush.is_none() && rounding.is_none() && packing.is_none() {
        return Ok(Form::new(Kind::InstBasic, ty, fields(), operands));
    }
    let default_rounding = if level >= Level::Rounding && ty.has_floats() { DEFAULT_ROUNDING } else { 0 };
    let rounding = rounding.map_or(default_rounding, |rounding| rounding.value);
    let packing = packing.map_or(0, |packing| packing.value) + saturation.map_or(0, |_| SATURATED_PACKING);
    Ok(Form::new(Kind::InstMod, ty, fields().u8(flush.is_some().into()).u8(rounding).u8(packing), operands))
}

fn only_if<T>(modifier: Option<Modifier<T>>, applies: bool, purpose: &str) -> Result<()> {
    match modifier {
        Some(Modifier { name, at, .. }) if !applies => refuse!(at, "`_{name}` is only for {purpose}"),
        _ => Ok(()),
    }
}

fn check_packing(packing: Option<Modifier<u8>>, choices: &[(&str, u8)], ty: Type, type_at: usize) -> Result<()> {
    if let (None, true, [(usual, _), ..]) = (packing, ty.is_packed(), choices) {
        refuse!(type_at, "{ty} is packed, so a packing such as `_{usual}` has to come before the type");
    }
    only_if(packing, ty.is_packed(), "packed types")
}

/// `cmp_comparison[_ftz][_pp]_type_sourcetype`
pub fn compare(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let packings = &BINARY_PACKINGS[..1];
    let comparison = mnemonic.required(&COMPARISONS)?;
    let flush = mnemonic.flag("ftz");
    let packing = mnemonic.optional(packings);
    let type_at = mnemonic.at();
    let ty = mnemonic.ty(B1.or(INTS).or(FLOATS).or(PACKED))?;
    let source = mnemonic.ty(if ty.is_packed() { PACKED } else { B1.or(WORDS).or(INTS).or(FLOATS) })?;

    if source.is_packed() && ty != source.unsigned() {
        refuse!(type_at, "a comparison of {source} gives {}", source.unsigned());
    }
    let is_number = source.has_floats() || INTEGERS.contains(source.element());
    only_if(Some(comparison), source.has_floats() || comparison.value < 6, "floats")?;
    only_if(Some(comparison), is_number || comparison.value < 2, "integers and floats")?;
    only_if(flush, source.has_floats(), "floats")?;
    check_packing(packing, packings, ty, type_at)?;

    let packing = packing.map_or(0, |packing| packing.value);
    let rest = fields().u16(source.code()).u8(flush.is_some().into()).u8(comparison.value).u8(packing);
    Ok(Form::new(Kind::InstCmp, ty, rest, row.operands(ty, source)))
}

/// `cvt[_ftz][_rounding[_sat]]_type_sourcetype`
pub fn convert(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let flush = mnemonic.flag("ftz");
    let to_float = mnemonic.optional(&FLOAT_ROUNDINGS);
    let to_integer = if to_float.is_none() { mnemonic.optional(&INTEGER_ROUNDINGS) } else { None };
    let saturation = to_integer.and_then(|_| mnemonic.flag("sat"));
    let type_at = mnemonic.at();
    let ty = row.first_type(mnemonic)?;
    let source = row.second_type(mnemonic)?;

    if ty.bits() == source.bits() && ty.has_floats() == source.has_floats() {
        refuse!(type_at, "there is nothing to convert from {source} to {ty}; use `mov`");
    }
    let rounds_to_integer = source.has_floats() && INTEGERS.contains(ty);
    let rounds_to_float = ty.has_floats() && (INTEGERS.contains(source) || source.bits() > ty.bits());
    only_if(flush, source.has_floats(), "conversions from a float")?;
    only_if(to_integer, rounds_to_integer, "conversions from a float to an integer")?;
    only_if(to_float, rounds_to_float, "conversions to a float, from an integer or a wider float")?;

    let rounding = match to_float.or(to_integer) {
        Some(rounding) => rounding.value + saturation.map_or(0, |_| SATURATED_ROUNDING),
        None if rounds_to_integer => TRUNCATION,
        None if rounds_to_float => DEFAULT_ROUNDING,
        None => 0,
    };
    let rest = fields().u16(source.code()).u8(flush.is_some().into()).u8(rounding);
    Ok(Form::new(Kind::InstCvt, ty, rest, row.operands(ty, source)))
}

/// `cmov` has a condition for each element of a packed type.
pub fn choose(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let ty = row.first_type(mnemonic)?;
    let condition = if ty.is_packed() { ty.unsigned() } else { Type::B1 };
    let operands = vec![Operand::destination(ty), Operand::source(condition), Operand::source(ty), Operand::source(ty)];
    Ok(Form::new(Kind::InstBasic, ty, fields(), operands))
}

/// `pack` and `unpack`, one of whose types holds an element of the other.
pub fn pack(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let type_at = mnemonic.at();
    let ty = row.first_type(mnemonic)?;
    let source = row.second_type(mnemonic)?;
    let (packed, single) = if ty.is_packed() { (ty, source) } else { (source, ty) };
    let element = packed.element();
    let fits = if element.has_floats() || single.has_floats() {
        single == element
    } else {
        single.bits() == element.bits().max(32) && UNSIGNED.contains(single) == (element == element.unsigned())
    };
    if !fits {
        refuse!(type_at, "{single} is not the type for an element of {packed}");
    }
    Ok(with_source_type(ty, source, row.operands(ty, source)))
}

/// `combine_vN_whole_part`
pub fn combine(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let length = mnemonic.required(&[("v2", 2), ("v4", 4)])?;
    let whole = row.first_type(mnemonic)?;
    let part = row.second_type(mnemonic)?;
    check_parts(length, part, whole)?;
    let parts = Operand::Value { role: Role::Source, ty: part, length: length.value };
    Ok(with_source_type(whole, part, vec![Operand::destination(whole), parts]))
}

/// `expand_vN_part_whole`
pub fn expand(mnemonic: &mut Mnemonic, row: &Row) -> Result<Form> {
    let length = mnemonic.required(&[("v2", 2), ("v4", 4)])?;
    let part = row.first_type(mnemonic)?;
    let whole = row.second_type(mnemonic)?;
    check_parts(length, part, whole)?;
    let parts = Operand::Value { role: Role::Destination, ty: part, length: length.value };
    Ok(with_source_type(part, whole, vec![parts, Operand::source(whole)]))
}

fn check_parts(length: Modifier<usize>, part: Type, whole: Type) -> Result<()> {
    if length.value * part.bytes() != whole.bytes() {
        refuse!(length.at, "{} of {part} do not make a {whole}", length.value);
    }
    Ok(())
}
