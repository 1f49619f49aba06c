//! Variables outside functions, and their initializers.

use super::body::Body;
use super::{Lowering, Place};
use crate::front::spirv::instruction::Opcode;
use crate::front::spirv::{Id, invalid, unsupported};
use crate::ir::{Function, Leaf, Op, Segment};
use crate::{Error, Result};
use gangway_code_object::{Allocation, ByteBuf, SymbolName, Variable, VariableSegment};

const MAX_INITIALIZED_SIZE: u64 = 1 << 30;

impl Lowering<'_> {
    /// The address of a variable in its segment.
    pub fn address(&mut self, declared: Place) -> Result<Leaf> {
        let place = self.resolve(declared)?;
        if let Some(&address) = self.addresses.get(&place) {
            return Ok(address);
        }
        let module = self.module(place.module)?;
        let (name, decorations) = (module.name(place.id), module.decorations(place.id));
        let inst = match module.globals.get(&place.id).map(|&offset| module.at(offset)).transpose()? {
            Some(inst) if inst.opcode == Opcode::Variable => inst,
            _ => return Err(Error::SymbolMismatch(format!("{name} is no variable"))),
        };
        let (segment, ty) = module.types.pointer(inst.first::<1>()?[0])?;
        let layout = module.types.get(ty)?;
        let (size, alignment) = (layout.size, layout.alignment.max(decorations.alignment.unwrap_or(1)));
        let address = match segment {
            Segment::Group => self.object(segment, size, alignment)?,
            Segment::Global | Segment::Constant => {
                let index = self.unit.variables.len();
                self.initializers.extend(inst.from(3).first().map(|&id| (Place { id, ..place }, index)));
                self.unit.variables.push(Variable {
                    symbol: SymbolName { module: None, name: format!("&{name}") },
                    visible: false,
                    segment: if segment == Segment::Global {
                        VariableSegment::Global
                    } else {
                        VariableSegment::Readonly
                    },
                    allocation: Allocation::Agent,
                    size,
                    alignment,
                    is_const: segment == Segment::Constant || decorations.is_constant,
                    definition: Some(ByteBuf::new()),
                    addresses: Vec::new(),
                });
                Leaf::Variable(index as u32)
            }
            _ => return unsupported(&format!("{name}, a private variable outside any function,")),
        };
        self.addresses.insert(place, address);
        Ok(address)
    }

    pub fn write_initializers(&mut self) -> Result<()> {
        while let Some((constant, index)) = self.initializers.pop() {
            let scratch = &mut Function::default();
            let size = self.unit.variables[index].size;
            let mut image = Image { bytes: Vec::new(), addresses: Vec::new(), size };
            let written = Body::new(self, constant.module, scratch)?.write_constant(constant.id, 0, &mut image);
            let variable = &mut self.unit.variables[index];
            written.map_err(|error| error.within(&variable.symbol.name))?;
            (variable.definition, variable.addresses) = (Some(image.bytes.into()), image.addresses);
        }
        Ok(())
    }
}

/// The start of a variable of `size` bytes.
struct Image {
    bytes: Vec<u8>,
    addresses: Vec<(u64, u32)>,
    size: u64,
}

impl Body<'_, '_> {
    /// A composite is written member by member, since it may be too large for a value.
    fn write_constant(&mut self, id: Id, offset: u64, image: &mut Image) -> Result<()> {
        let (inst, types) = (self.global(id)?, &self.module.types);
        let [ty] = inst.first()?;
        match inst.opcode {
            Opcode::ConstantNull | Opcode::Undef => return Ok(()),
            _ if types.get(ty)?.parts == 0 => return Ok(()),
            _ if offset + types.get(ty)?.size > image.size.min(MAX_INITIALIZED_SIZE) => {
                return invalid(format!(
                    "its initializer is past its end, or past the limit of {MAX_INITIALIZED_SIZE} bytes"
                ));
            }
            Opcode::ConstantComposite | Opcode::SpecConstantComposite => {
                return inst.from(2).iter().zip(0..).try_for_each(|(&member, index)| {
                    match types.member(ty, index)? {
                        (wanted, at, _) if self.global(member)?.first()? == [wanted] => {
                            self.write_constant(member, offset + at, image)
                        }
                        _ => invalid(format!("member {index} of %{id} has the wrong type")),
                    }
                });
            }
            _ => {}
        }
        for ((at, scalar), part) in types.cells(ty)?.into_iter().zip(self.operand(id)?.parts) {
            let (stored, at) = (self.stored_form(part, scalar), offset + at);
            let f = &*self.b.f;
            let (start, addend) = match f.as_op(stored) {
                Some((Op::Add, &[start, addend])) => (start, f.as_const(addend)),
                _ => (stored, Some(0)),
            };
            let bits = match (f.as_leaf(start), addend) {
                (Some(Leaf::Const(bits)), Some(0)) => bits,
                (Some(Leaf::Variable(variable)), Some(addend)) => {
                    image.addresses.push((at, variable));
                    addend
                }
                _ => return unsupported("an initializer that computes with an address"),
            };
            let range = at as usize..(at + scalar.bytes()) as usize;
            crate::limits::count_data(range.end.saturating_sub(image.bytes.len()))?;
            image.bytes.resize(image.bytes.len().max(range.end), 0);
            image.bytes[range.clone()].copy_from_slice(&bits.to_le_bytes()[..range.len()]);
        }
        Ok(())
    }
}
