//! A module's types: how each lies in memory, and the scalars that a value of it is taken apart into.

use super::instruction::{Instruction, Opcode};
use super::{Id, invalid, unsupported};
use crate::Result;
use crate::front::common::{Cells, Extent, MAX_PARTS, Row, Scalar};
use crate::ir::Segment;
use ::spirv::{Dim, StorageClass};
use gangway_image::Geometry;
use rustc_hash::FxHashMap;

const MAX_DEPTH: u32 = 256;
const MAX_SIZE: u64 = 1 << 40;

pub enum Form {
    Scalar(Scalar),
    /// A vector or an array, with its length.
    Row(Id, u64),
    /// Each member's type, offset, and first part.
    Struct(Vec<(Id, u64, u64)>),
    /// It has no values that we can hold. This says why, unless it is void.
    Opaque(Option<&'static str>),
}

pub struct Type {
    pub form: Form,
    pub size: u64,
    pub alignment: u32,
    pub parts: u64,
    /// Of a scalar or a vector.
    pub element: Option<Scalar>,
    pub pointee: Option<Id>,
    /// Of an image or a sampled one.
    pub image: Option<Geometry>,
    /// What HSAIL calls it, if it is an image or a sampler.
    pub handle: Option<&'static str>,
    depth: u32,
}

#[derive(Default)]
pub struct Types(FxHashMap<Id, Type>);

pub fn segment(class: u32) -> Result<Segment> {
    Ok(match StorageClass::from_u32(class) {
        // A built-in variable whose address is used gets a private copy.
        Some(StorageClass::Function | StorageClass::Input) => Segment::Private,
        Some(StorageClass::Workgroup) => Segment::Group,
        Some(StorageClass::CrossWorkgroup | StorageClass::DeviceOnlyALTERA | StorageClass::HostOnlyALTERA) => {
            Segment::Global
        }
        Some(StorageClass::UniformConstant) => Segment::Constant,
        Some(StorageClass::Generic) => Segment::Flat,
        _ => return unsupported(&format!("the storage class {class}")),
    })
}

impl Type {
    fn scalar(scalar: Scalar) -> Type {
        let form = Form::Scalar(scalar);
        let size = scalar.bytes();
        Type { form, size, alignment: size as u32, parts: 1, element: Some(scalar), ..Type::opaque(None) }
    }

    fn opaque(what: Option<&'static str>) -> Type {
        Type {
            form: Form::Opaque(what),
            size: 0,
            alignment: 1,
            parts: 0,
            element: None,
            pointee: None,
            image: None,
            handle: None,
            depth: 0,
        }
    }

    fn handle(name: &'static str) -> Type {
        Type { handle: Some(name), ..Type::scalar(Scalar::Int(64)) }
    }

    /// Takes the operands of `OpTypeImage` from the dimensions on.
    fn image(operands: &[u32]) -> Type {
        let &[dimensions, is_depth, is_array, 0, _, _, access @ 0..=2] = operands else {
            return Type::opaque(Some("an image with several samples or no access qualifier"));
        };
        let geometry = match (Dim::from_u32(dimensions), is_depth == 1, is_array == 1) {
            (Some(Dim::Dim1D), false, false) => Geometry::Line,
            (Some(Dim::Dim1D), false, true) => Geometry::Lines,
            (Some(Dim::DimBuffer), false, false) => Geometry::Buffer,
            (Some(Dim::Dim2D), false, false) => Geometry::Plane,
            (Some(Dim::Dim2D), false, true) => Geometry::Planes,
            (Some(Dim::Dim2D), true, false) => Geometry::DepthPlane,
            (Some(Dim::Dim2D), true, true) => Geometry::DepthPlanes,
            (Some(Dim::Dim3D), false, false) => Geometry::Volume,
            _ => return Type::opaque(Some("an image of a geometry that OpenCL lacks")),
        };
        Type { image: Some(geometry), ..Type::handle(["roimg", "woimg", "rwimg"][access as usize]) }
    }
}

impl Types {
    pub fn declare(&mut self, inst: Instruction, is_packed: bool, literal: impl Fn(Id) -> Result<u64>) -> Result<()> {
        let [id] = inst.first()?;
        let ty = match (inst.opcode, inst.from(1)) {
            (Opcode::TypeBool, _) => Type::scalar(Scalar::Bool),
            (Opcode::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => Type::scalar(Scalar::Int(bits)),
            (Opcode::TypeFloat, &[bits @ (16 | 32 | 64)]) => Type::scalar(Scalar::Float(bits)),
            (Opcode::TypeEvent, _) => Type::scalar(Scalar::EVENT),
            (Opcode::TypePointer | Opcode::TypeForwardPointer, &[class, ref pointee @ ..]) => {
                Type { pointee: pointee.first().copied(), ..Type::scalar(Scalar::Pointer(segment(class)?)) }
            }
            (Opcode::TypeVector, &[element, length @ (2 | 3 | 4 | 8 | 16)]) => {
                let &Form::Scalar(scalar) = &self.get(element)?.form else {
                    return invalid("a vector holds no scalars");
                };
                let form = Form::Row(element, length.into());
                let size = scalar.bytes() * u64::from(length.next_power_of_two());
                Type { form, size, alignment: size as u32, parts: length.into(), depth: 1, ..Type::scalar(scalar) }
            }
            (Opcode::TypeArray, &[element, length]) => {
                let inner = self.get(element)?;
                let length = literal(length)?;
                let [size, parts] = [inner.size, inner.parts].map(|each| each.saturating_mul(length));
                let form = Form::Row(element, length);
                Type { form, size, parts, alignment: inner.alignment, depth: inner.depth + 1, ..Type::opaque(None) }
            }
            (Opcode::TypeStruct, members) => self.structure(members, is_packed)?,
            (Opcode::TypeVoid | Opcode::TypeFunction | Opcode::TypeOpaque, _) => Type::opaque(None),
            (Opcode::TypeImage, [_, operands @ ..]) => Type::image(operands),
            (Opcode::TypeSampler, _) => Type::handle("samp"),
            (Opcode::TypeSampledImage, &[image]) => {
                Type { image: self.get(image)?.image, ..self.structure(&[image; 2], false)? }
            }
            (Opcode::TypePipe | Opcode::TypeReserveId, _) => Type::opaque(Some("a pipe")),
            (Opcode::TypeQueue | Opcode::TypeDeviceEvent, _) => Type::opaque(Some("enqueuing from a kernel")),
            (opcode, operands) => return unsupported(&format!("the type Op{opcode:?} {operands:?}")),
        };
        if ty.depth > MAX_DEPTH || ty.size > MAX_SIZE {
            return invalid(format!("the type %{id} is past the limit of {MAX_DEPTH} levels or of {MAX_SIZE} bytes"));
        }
        // Only a pointer that was announced comes twice, and it keeps its layout.
        let form = ty.element.filter(|_| ty.pointee.is_some());
        match self.0.insert(id, ty) {
            Some(old) if form.is_none() || old.element != form || old.depth > 0 => {
                invalid(format!("%{id} is defined twice"))
            }
            _ => Ok(()),
        }
    }

    fn structure(&self, members: &[Id], is_packed: bool) -> Result<Type> {
        let mut whole = Type::opaque(None);
        let mut placed = Vec::new();
        for &id in members {
            let member = self.get(id)?;
            let alignment = if is_packed { 1 } else { member.alignment };
            let offset = whole.size.next_multiple_of(alignment.into());
            placed.push((id, offset, whole.parts));
            whole.size = offset + member.size;
            whole.parts += member.parts;
            whole.alignment = whole.alignment.max(alignment);
            whole.depth = whole.depth.max(member.depth + 1);
        }
        Ok(Type { form: Form::Struct(placed), size: whole.size.next_multiple_of(whole.alignment.into()), ..whole })
    }

    pub fn get(&self, id: Id) -> Result<&Type> {
        self.0.get(&id).map_or_else(|| invalid(format!("%{id} is no type")), Ok)
    }

    /// The scalar that a scalar or a vector is made of.
    pub fn element(&self, id: Id) -> Result<Scalar> {
        self.get(id)?
            .element
            .map_or_else(|| self.cells(id).and(invalid(format!("%{id} is no scalar or vector type"))), Ok)
    }

    /// `None` unless it is a scalar or a vector.
    pub fn row(&self, id: Id) -> Option<Row> {
        let ty = self.0.get(&id)?;
        Some(Row { scalar: ty.element?, length: ty.parts })
    }

    /// What a copy of a value of this type moves.
    pub fn extent(&self, id: Id) -> Result<Extent> {
        let ty = self.get(id)?;
        let cells = (ty.parts <= MAX_PARTS).then(|| self.cells(id)).transpose()?;
        Ok(Extent { size: ty.size, cells })
    }

    /// A pointer's segment, and the type that it points to.
    pub fn pointer(&self, id: Id) -> Result<(Segment, Id)> {
        match self.get(id)? {
            &Type { form: Form::Scalar(Scalar::Pointer(segment)), pointee: Some(pointee), .. } => {
                Ok((segment, pointee))
            }
            _ => invalid(format!("%{id} is no pointer type")),
        }
    }

    /// The type of a composite's member, its offset, and its first part.
    pub fn member(&self, id: Id, index: u64) -> Result<(Id, u64, u64)> {
        match &self.get(id)?.form {
            &Form::Row(element, length) if index < length => {
                self.get(element).map(|each| (element, index * each.size, index * each.parts))
            }
            Form::Struct(members) if index < members.len() as u64 => Ok(members[index as usize]),
            _ => invalid(format!("the type %{id} has no member {index}")),
        }
    }

    pub fn cells(&self, id: Id) -> Result<Cells> {
        let ty = self.get(id)?;
        if ty.parts > MAX_PARTS {
            return unsupported(&format!("a value of more than {MAX_PARTS} scalars"));
        }
        let moved = |cells: Cells, by: u64| cells.into_iter().map(move |(offset, scalar)| (offset + by, scalar));
        Ok(match &ty.form {
            Form::Opaque(Some(what)) => return unsupported(what),
            _ if ty.parts == 0 => Cells::new(),
            &Form::Scalar(scalar) => [(0, scalar)].into_iter().collect(),
            &Form::Row(element, length) => {
                let cells = self.cells(element)?;
                let size = self.get(element)?.size;
                (0..length).flat_map(|index| moved(cells.clone(), index * size)).collect()
            }
            Form::Struct(members) => {
                let each = members.iter().map(|&(member, offset, _)| Ok(moved(self.cells(member)?, offset)));
                each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()
            }
            Form::Opaque(None) => Cells::new(),
        })
    }
}
