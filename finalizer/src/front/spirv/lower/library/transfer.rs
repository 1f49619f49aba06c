//! The built-in functions that move data: `vload`, `vstore` and `printf`.

use super::{Name, wrong_operands};
use crate::Result;
use crate::front::spirv::Id;
use crate::front::spirv::lower::Parts;
use crate::front::spirv::lower::body::Body;
use crate::front::spirv::lower::convert::{convert_float, rounding};
use crate::front::spirv::lower::memory::{Pointer, row};
use crate::front::spirv::types::Scalar;
use crate::ir::{Kind, Segment, Type, Value};
use gangway_code_object::abi::Request;

impl Body<'_, '_> {
    /// Where vector number `index` is, and the type of its elements there.
    fn vector_at(&mut self, name: Name, [index, pointer]: [Id; 2], length: u64) -> Result<(Pointer, Scalar)> {
        let (start, ty) = self.pointer(pointer)?;
        let (scalar, index) = (self.module.types.element(ty)?, self.integer(index, Type::I64, false)?);
        let is_padded = matches!(name, Name::vloada_halfn | Name::vstorea_halfn | Name::vstorea_halfn_r);
        let size = scalar.bytes() * if is_padded { length.next_power_of_two() } else { length };
        Ok((self.advance(start, index, size), scalar))
    }

    pub(super) fn load_vector(&mut self, name: Name, ty: Id, ids: &[Id]) -> Result<Parts> {
        let Some(&place) = ids.first_chunk() else { return wrong_operands() };
        let (element, length) = (self.module.types.element(ty)?, self.module.types.get(ty)?.parts);
        let (from, scalar) = self.vector_at(name, place, length)?;
        let parts = self.checked_read(from, &row(scalar, length)).into_iter();
        Ok(parts
            .map(
                |part| if name == Name::vloadn { part } else { convert_float(&mut self.b, part, element.bits(), None) },
            )
            .collect())
    }

    pub(super) fn store_vector(&mut self, name: Name, ids: &[Id]) -> Result<()> {
        let &[data, index, pointer, ref mode @ ..] = ids else { return wrong_operands() };
        let mode = mode.first().copied().map(rounding).transpose()?;
        let parts = self.elementwise(&[data], |this, values, _| {
            Ok(if name == Name::vstoren { values[0] } else { convert_float(&mut this.b, values[0], 16, mode) })
        })?;
        let (to, scalar) = self.vector_at(name, [index, pointer], parts.len() as u64)?;
        self.checked_write(to, &row(scalar, parts.len() as u64), &parts)
    }

    pub(super) fn print(&mut self, ids: &[Id]) -> Result<Parts> {
        let mut words = Vec::<Value>::new();
        for &id in ids {
            words.extend(self.elementwise(&[id], |this, values, scalars| {
                let (value, scalar) = (values[0], scalars[0]);
                let bits = match scalar {
                    Scalar::Pointer(segment) => this.flat(Pointer { segment, address: value, alignment: 1 }),
                    Scalar::Float(_) => {
                        let wide = convert_float(&mut this.b, value, 64, None);
                        this.b.bits(wide)
                    }
                    _ => this.stored_form(value, scalar),
                };
                Ok(this.b.resize(Type::I64, bits, false))
            })?);
        }
        let [format, ref arguments @ ..] = words[..] else { return wrong_operands() };
        let count = arguments.len() as u64;
        let list = self.lowering.object(Segment::Private, 8 * count, 8)?;
        let list = Pointer::private(self.b.leaf(list, Type::I32), 8);
        self.write(list, &row(Scalar::Int(64), count), arguments);
        let operands = [format, self.b.flat_address(Segment::Private, list.address), self.b.constant(Type::I64, count)];
        let status = self.b.push(Kind::Request(Request::Print), Type::I64, &operands);
        Ok(Parts::from_elem(self.b.resize(Type::I32, status, false), 1))
    }
}
