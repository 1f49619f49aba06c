//! Addresses: `[name]`, `[register + offset]`, or the first and then the second.

use super::Parser;
use crate::error::{Result, count, refuse};
use crate::lexer::{self, Token};
use crate::segment::Segment;
use crate::symbols::{Id, Meaning, Variable};
use crate::writer::{Kind, fields};

struct Base<'t> {
    name: Token<'t>,
    id: Id,
    variable: Variable,
}

/// One of the two is enough.
#[derive(Default)]
struct Displacement {
    /// The offset of its operand.
    register: Option<u32>,
    constant: u64,
}

impl<'t> Parser<'t> {
    /// The instruction reads or writes so many bytes there.
    pub(super) fn address(&mut self, segment: Segment, bytes: usize) -> Result<u32> {
        if !self.take("[")? {
            return self.expected("an address in brackets");
        }
        let base = if self.is_at_name() { Some(self.base(segment)?) } else { None };
        if base.is_none() && matches!(segment, Segment::Arg | Segment::Spill) {
            return self.expected(&format!("a variable, since nothing else reaches the {} segment", segment.name()));
        }
        let has_displacement = base.is_none() || self.take("[")?;
        let displacement = if has_displacement { self.displacement(segment)? } else { Displacement::default() };
        if let (Some(base), None) = (&base, displacement.register) {
            check_bounds(base, displacement.constant, bytes)?;
        }
        let rest = fields().u32(displacement.register.unwrap_or(0)).u64(displacement.constant);
        Ok(self.out.reference(Kind::Address, base.map(|base| base.id), rest))
    }

    /// `name]`
    fn base(&mut self, segment: Segment) -> Result<Base<'t>> {
        let (name, id, meaning) = self.name("a variable")?;
        let Meaning::Variable(variable) = meaning else {
            refuse!(name.at, "{name} is {}, not a variable", meaning.noun())
        };
        if variable.segment != segment {
            let own = variable.segment.name();
            refuse!(name.at, "{name} is in the {own} segment, but the instruction takes a {} address", segment.name());
        }
        if self.is_at_sign() {
            refuse!(self.token.at, "an offset from a variable has brackets of its own, as in `[%name][4]`");
        }
        self.expect("]")?;
        Ok(Base { name, id, variable })
    }

    /// `register + offset]`
    fn displacement(&mut self, segment: Segment) -> Result<Displacement> {
        let ty = segment.address_type(self.model);
        let mut displacement = Displacement::default();
        if self.token.kind == lexer::Kind::Dollar {
            let register = self.register_for(ty, &format!("a {} address", segment.name()))?;
            displacement.register = Some(self.write_register(register));
        }
        if displacement.register.is_none() || self.is_at_sign() {
            displacement.constant = self.signed_number()?.bits_as(ty)? as u64;
        }
        self.expect("]")?;
        Ok(displacement)
    }
}

/// A kernel may reach one of its arguments from another, so those are not checked.
fn check_bounds(base: &Base, offset: u64, bytes: usize) -> Result<()> {
    let Base { name, variable, .. } = base;
    let size = variable.length.unwrap_or(1).saturating_mul(variable.ty.bytes() as u64);
    let is_checked = bytes != 0 && size != 0 && variable.segment != Segment::Kernarg;
    if is_checked && offset.saturating_add(bytes as u64) > size {
        let size = count(size as usize, "byte");
        refuse!(name.at, "{name} has {size}, and the instruction reaches {bytes} at offset {offset}");
    }
    Ok(())
}
