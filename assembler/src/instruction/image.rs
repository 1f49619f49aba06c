//! The instructions of the extension `IMAGE`.

use super::table::Row;
use super::{Form, Mnemonic, Operand, Role};
use crate::error::{Result, refuse};
use crate::types::{F16, F32, IMAGES, ROIMG, RWIMG, S32, Type, Types, U32, WOIMG};
use crate::writer::{Kind, fields};

#[derive(Clone, Copy)]
pub struct Geometry {
    pub number: u8,
    /// The sizes that an image has. There is a coordinate for each.
    pub sizes: &'static [&'static str],
    /// Whether a texel is one value, and not four.
    is_depth: bool,
}

const BUFFER: u8 = 5;

pub const GEOMETRIES: [(&str, Geometry); 8] = [
    ("1d", Geometry { number: 0, sizes: &["width"], is_depth: false }),
    ("2d", Geometry { number: 1, sizes: &["width", "height"], is_depth: false }),
    ("3d", Geometry { number: 2, sizes: &["width", "height", "depth"], is_depth: false }),
    ("1da", Geometry { number: 3, sizes: &["width", "array"], is_depth: false }),
    ("2da", Geometry { number: 4, sizes: &["width", "height", "array"], is_depth: false }),
    ("1db", Geometry { number: BUFFER, sizes: &["width"], is_depth: false }),
    ("2ddepth", Geometry { number: 6, sizes: &["width", "height"], is_depth: true }),
    ("2dadepth", Geometry { number: 7, sizes: &["width", "height", "array"], is_depth: true }),
];

const IMAGE_QUERIES: [(&str, u8); 6] =
    [("width", 0), ("height", 1), ("depth", 2), ("array", 3), ("channelorder", 4), ("channeltype", 5)];
const SAMPLER_QUERIES: [(&str, u8); 3] = [("addressing", 0), ("coord", 1), ("filter", 2)];

struct Access {
    texel: Role,
    images: Types,
    coordinates: Types,
    has_sampler: bool,
}

pub fn read(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    access(mnemonic, Access { texel: Role::Destination, images: ROIMG, coordinates: S32.or(F32), has_sampler: true })
}

pub fn load(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    access(mnemonic, Access { texel: Role::Destination, images: ROIMG.or(RWIMG), coordinates: U32, has_sampler: false })
}

pub fn store(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    access(mnemonic, Access { texel: Role::Source, images: WOIMG.or(RWIMG), coordinates: U32, has_sampler: false })
}

/// `[_v4]_geometry[_equiv(n)]_type_imagetype_coordinatetype`
fn access(mnemonic: &mut Mnemonic, access: Access) -> Result<Form> {
    let vector = mnemonic.flag("v4");
    let named = mnemonic.required(&GEOMETRIES)?;
    let geometry = named.value;
    let class = mnemonic.equivalence_class()?;
    let ty = mnemonic.ty(U32.or(S32).or(F16).or(F32))?;
    let image = mnemonic.ty(access.images)?;
    let coordinate = mnemonic.ty(access.coordinates)?;

    match (vector, geometry.is_depth) {
        (Some(vector), true) => refuse!(vector.at, "a texel of a {} image is one value, with no `_v4`", named.name),
        (None, false) => refuse!(named.at, "a texel of a {} image has four values, so `_v4` comes first", named.name),
        (Some(_), false) | (None, true) => {}
    }
    if access.has_sampler && geometry.number == BUFFER {
        refuse!(named.at, "a 1db image cannot be read through a sampler; use `ldimage`");
    }

    let length = if geometry.is_depth { 1 } else { 4 };
    let mut operands = vec![Operand::Value { role: access.texel, ty, length }, Operand::register(image)];
    operands.extend(access.has_sampler.then_some(Operand::register(Type::SAMPLER)));
    operands.push(Operand::Value { role: Role::Source, ty: coordinate, length: geometry.sizes.len() });
    let rest = fields().u16(image.code()).u16(coordinate.code()).u8(geometry.number).u8(class);
    Ok(Form::new(Kind::InstImage, ty, rest, operands))
}

/// `queryimage_geometry_query_u32_imagetype`
pub fn query_image(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    let geometry = mnemonic.required(&GEOMETRIES)?;
    let query = mnemonic.required(&IMAGE_QUERIES)?;
    let ty = mnemonic.ty(U32)?;
    let image = mnemonic.ty(IMAGES)?;
    if !query.name.starts_with("channel") && !geometry.value.sizes.contains(&query.name) {
        refuse!(query.at, "a {} image has no {}", geometry.name, query.name);
    }
    let rest = fields().u16(image.code()).u8(geometry.value.number).u8(query.value);
    Ok(Form::new(Kind::InstQueryImage, ty, rest, vec![Operand::destination(ty), Operand::register(image)]))
}

/// `querysampler_query_u32`
pub fn query_sampler(mnemonic: &mut Mnemonic, _: &Row) -> Result<Form> {
    let query = mnemonic.required(&SAMPLER_QUERIES)?.value;
    let ty = mnemonic.ty(U32)?;
    let operands = vec![Operand::destination(ty), Operand::register(Type::SAMPLER)];
    Ok(Form::new(Kind::InstQuerySampler, ty, fields().u8(query), operands))
}
