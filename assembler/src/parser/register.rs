//! Registers, and the limits on how many a kernel or function has.

use super::Parser;
use crate::error::{Result, refuse};
use crate::lexer;
use crate::types::Type;
use crate::writer::{Kind, fields};

const MAX_CONDITIONS: u32 = 128;
/// For the `$s`, `$d` and `$q` registers together.
const MAX_WORDS: u32 = 2048;

/// With BRIG's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    Condition,
    Single,
    Double,
    Quad,
}

impl Size {
    const ALL: [Size; 4] = [Size::Condition, Size::Single, Size::Double, Size::Quad];

    fn of(ty: Type) -> Size {
        match ty.bits() {
            1 => Size::Condition,
            64 => Size::Double,
            128 => Size::Quad,
            _ => Size::Single,
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Size::Condition => "$c",
            Size::Single => "$s",
            Size::Double => "$d",
            Size::Quad => "$q",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Register {
    size: Size,
    number: u16,
}

impl Register {
    fn from_name(name: &str) -> Option<Register> {
        let (prefix, digits) = name.split_at_checked(2)?;
        let size = Size::ALL.into_iter().find(|size| size.prefix() == prefix)?;
        let has_leading_zero = digits.len() > 1 && digits.starts_with('0');
        Some(Register { size, number: digits.parse().ok().filter(|_| !has_leading_zero)? })
    }
}

/// For each size, one more than the highest number so far.
#[derive(Default)]
pub struct Usage([u32; 4]);

impl Usage {
    fn add(&mut self, register: Register, at: usize) -> Result<()> {
        let count = &mut self.0[register.size as usize];
        *count = (*count).max(u32::from(register.number) + 1);
        let [conditions, singles, doubles, quads] = self.0;
        if conditions > MAX_CONDITIONS {
            refuse!(at, "the last `$c` register is `$c{}`", MAX_CONDITIONS - 1);
        }
        let words = singles + 2 * doubles + 4 * quads;
        if words > MAX_WORDS {
            refuse!(
                at,
                "the `$s`, `$d` and `$q` registers up to this one take {words} words, and there are {MAX_WORDS}"
            );
        }
        Ok(())
    }
}

impl Parser<'_> {
    pub(super) fn register(&mut self) -> Result<Register> {
        let token = self.expect_kind(lexer::Kind::Dollar, "a register")?;
        let Some(register) = Register::from_name(token.text) else {
            refuse!(token.at, "there is no register {token}; their names are like `$c0`, `$s0`, `$d0` and `$q0`")
        };
        self.registers.add(register, token.at)?;
        Ok(register)
    }

    /// Reads a register of the size that holds a type. `purpose` is for the message.
    pub(super) fn register_for(&mut self, ty: Type, purpose: &str) -> Result<Register> {
        let token = self.token;
        let register = self.register()?;
        let size = Size::of(ty);
        if register.size != size {
            refuse!(token.at, "{purpose} is of type {ty}, so it needs a `{}` register and not {token}", size.prefix());
        }
        Ok(register)
    }

    pub(super) fn write_register(&mut self, register: Register) -> u32 {
        self.out.operand(Kind::Register, fields().u16(register.size as u16).u16(register.number))
    }
}
