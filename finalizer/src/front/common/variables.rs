//! Variables outside functions, and their initializers.

use super::lowering::Lowering;
use super::{Body, Id, Scalar, Symbol, to_stored};
use crate::error::{invalid, unsupported};
use crate::ir::{Builder, Function, Leaf, Op, Segment, Type, Value};
use crate::{Error, Result};
use gangway_code_object::{Allocation, ByteBuf, SymbolName, Variable, VariableSegment};

const MAX_INITIALIZED_SIZE: u64 = 1 << 30;

pub struct VariableData {
    pub segment: Segment,
    pub size: u64,
    pub alignment: u32,
    pub is_const: bool,
}

/// The start of a variable. The rest of it is zeros.
pub struct Image {
    bytes: Vec<u8>,
    /// As in [`Variable::addresses`].
    addresses: Vec<(u64, u32)>,
    size: u64,
}

impl Image {
    pub fn write_bytes(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let end = offset.saturating_add(bytes.len() as u64);
        if end > self.size.min(MAX_INITIALIZED_SIZE) {
            return invalid(format!(
                "its initializer is past its end, or past the limit of {MAX_INITIALIZED_SIZE} bytes"
            ));
        }
        let end = end as usize;
        crate::limits::count_data(end.saturating_sub(self.bytes.len()))?;
        self.bytes.resize(self.bytes.len().max(end), 0);
        self.bytes[offset as usize..end].copy_from_slice(bytes);
        Ok(())
    }

    /// The value has folded to a constant, or to a constant past a variable's address.
    pub fn write(&mut self, b: &mut Builder, offset: u64, scalar: Scalar, value: Value) -> Result<()> {
        let stored = to_stored(b, value, scalar);
        let (start, addend) = match b.f.as_op(stored) {
            Some((Op::Add, &[start, addend])) => (start, b.f.as_const(addend)),
            _ => (stored, Some(0)),
        };
        let bits = match (b.f.as_leaf(start), addend) {
            (Some(Leaf::Const(bits)), Some(0)) => bits,
            (Some(Leaf::Variable(variable)), Some(addend)) => {
                self.addresses.push((offset, variable));
                addend
            }
            _ => return unsupported("an initializer that computes with an address"),
        };
        self.write_bytes(offset, &bits.to_le_bytes()[..scalar.bytes() as usize])
    }
}

impl Body<'_> {
    /// The address, in its segment, of a variable that this module names.
    pub fn variable_address(&mut self, id: Id) -> Result<Value> {
        let declared = self.symbol(id);
        let program = &self.lowering.program;
        let missing = || Error::Failed(format!("no module defines {}", program.imported_name(declared)));
        let address = self.lowering.address(program.resolve(declared).ok_or_else(missing)?)?;
        let ty = if matches!(address, Leaf::Offset(_)) { Type::I32 } else { Type::I64 };
        Ok(self.b.leaf(address, ty))
    }
}

impl Lowering {
    fn address(&mut self, symbol: Symbol) -> Result<Leaf> {
        if let Some(&address) = self.addresses.get(&symbol) {
            return Ok(address);
        }
        let module = &self.program.modules[symbol.module];
        let name = module.name(symbol.id);
        let data = module.variable(symbol.id)?;
        let address = match data.segment {
            Segment::Group => self.add_group_variable(&name, &data)?,
            Segment::Global => self.add_variable(symbol, &name, VariableSegment::Global, &data),
            Segment::Constant => self.add_variable(symbol, &name, VariableSegment::Readonly, &data),
            Segment::Private | Segment::Flat => {
                return unsupported(&format!("{name}, a private variable outside any function,"));
            }
        };
        self.addresses.insert(symbol, address);
        Ok(address)
    }

    fn add_group_variable(&mut self, name: &str, data: &VariableData) -> Result<Leaf> {
        let address = self.object(Segment::Group, data.size, data.alignment)?;
        if let Leaf::Offset(object) = address {
            // Clang puts the kernel's name and a dot before the variable's.
            self.unit.name_object(object, name.split('.').nth(1).unwrap_or(name));
        }
        Ok(address)
    }

    fn add_variable(&mut self, symbol: Symbol, name: &str, segment: VariableSegment, data: &VariableData) -> Leaf {
        let index = self.unit.variables.len();
        self.initializers.push((symbol, index));
        self.unit.variables.push(Variable {
            symbol: SymbolName { module: None, name: format!("&{name}") },
            visible: false,
            segment,
            allocation: Allocation::Agent,
            size: data.size,
            alignment: data.alignment,
            is_const: data.is_const || segment == VariableSegment::Readonly,
            definition: Some(ByteBuf::new()),
            addresses: Vec::new(),
        });
        Leaf::Variable(index as u32)
    }

    /// An initializer may reach further variables.
    pub(super) fn write_initializers(&mut self) -> Result<()> {
        while let Some((symbol, index)) = self.initializers.pop() {
            let mut image = Image { bytes: Vec::new(), addresses: Vec::new(), size: self.unit.variables[index].size };
            let module = self.program.modules[symbol.module].clone();
            let scratch = &mut Function::default();
            let written =
                module.write_initializer(Body::new(self, symbol.module, scratch, None), symbol.id, &mut image);
            let variable = &mut self.unit.variables[index];
            written.map_err(|error| error.within(&variable.symbol.name))?;
            variable.definition = Some(image.bytes.into());
            variable.addresses = image.addresses;
        }
        Ok(())
    }
}
