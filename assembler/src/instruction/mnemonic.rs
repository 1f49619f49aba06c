//! Takes the parts of a name such as `ld_global_align(4)_u32` from left to right.

use crate::error::{Result, alternatives, refuse};
use crate::lexer::Token;
use crate::literal::{self, Number};
use crate::segment::{Model, Segment};
use crate::types::{IMAGES_AND_SAMPLERS, SIGNALS, Type, Types};
use crate::writer::power_code;

const MAX_ALIGNMENT: u64 = 256;
const MAX_WIDTH: u64 = 1 << 31;

pub const WIDTH_ONE: u8 = 1;
pub const WIDTH_WAVESIZE: u8 = 33;
pub const WIDTH_ALL: u8 = 34;

/// What stands between two underscores.
#[derive(Clone, Copy)]
pub struct Part<'t> {
    pub name: &'t str,
    pub at: usize,
    /// What follows it in parentheses.
    pub argument: Option<Token<'t>>,
}

/// A modifier that was found, and what it means.
#[derive(Clone, Copy)]
pub struct Modifier<T> {
    pub name: &'static str,
    pub at: usize,
    pub value: T,
}

pub struct Mnemonic<'t> {
    pub opcode: Part<'t>,
    pub model: Model,
    pub has_image_type: bool,
    /// The parts that are left, from right to left.
    parts: Vec<Part<'t>>,
    end: usize,
    /// The modifiers that were looked for in vain at this place.
    sought: Vec<&'static str>,
}

impl<'t> Mnemonic<'t> {
    pub fn new(opcode: Part<'t>, mut parts: Vec<Part<'t>>, end: usize, model: Model) -> Mnemonic<'t> {
        parts.reverse();
        Mnemonic { opcode, model, has_image_type: false, parts, end, sought: Vec::new() }
    }

    /// Where the next part is.
    pub fn at(&self) -> usize {
        self.parts.last().map_or(self.end, |part| part.at)
    }

    /// Takes the next part if it has this spelling. One that ends in `(n)` has an argument.
    fn take(&mut self, spelling: &'static str) -> Option<Part<'t>> {
        let name = spelling.trim_end_matches("(n)");
        let has_argument = name != spelling;
        let part = self.parts.pop_if(|part| part.name == name && part.argument.is_some() == has_argument);
        match part {
            Some(_) => self.sought.clear(),
            None => self.sought.push(spelling),
        }
        part
    }

    /// Takes the next part as more of the opcode.
    pub fn extend_opcode(&mut self) -> Option<&'t str> {
        self.opcode = self.parts.pop_if(|part| part.argument.is_none())?;
        Some(self.opcode.name)
    }

    pub fn optional<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Option<Modifier<T>> {
        choices.iter().find_map(|&(name, value)| Some(Modifier { name, at: self.take(name)?.at, value }))
    }

    pub fn required<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Result<Modifier<T>> {
        match self.optional(choices) {
            Some(modifier) => Ok(modifier),
            None => self.expected(None),
        }
    }

    pub fn flag(&mut self, name: &'static str) -> Option<Modifier<()>> {
        self.optional(&[(name, ())])
    }

    /// Refuses the next part, and lists what could stand there.
    fn expected<T>(&self, also: Option<&str>) -> Result<T> {
        let modifiers = self.sought.iter().map(|name| format!("_{name}"));
        let choices = alternatives(modifiers.chain(also.map(str::to_owned)));
        let opcode = self.opcode.name;
        match self.parts.last() {
            Some(Part { name, at, .. }) if choices.is_empty() => refuse!(*at, "`{opcode}` takes no `_{name}` here"),
            Some(Part { name, at, .. }) => refuse!(*at, "`{opcode}` takes no `_{name}` here, but {choices}"),
            None => refuse!(self.end, "`{opcode}` has to go on with {choices}"),
        }
    }

    pub fn finish(&self) -> Result<()> {
        if self.parts.is_empty() { Ok(()) } else { self.expected(None) }
    }

    pub fn ty(&mut self, allowed: Types) -> Result<Type> {
        let plain = self.parts.last().filter(|part| part.argument.is_none());
        let Some(ty) = plain.and_then(|part| Type::from_name(part.name)) else {
            return self.expected(Some(&format!("a type ({allowed})")));
        };
        if !allowed.contains(ty) {
            refuse!(self.at(), "`{}` takes no {ty} here, but {allowed}", self.opcode.name);
        }
        if SIGNALS.contains(ty) && ty != self.model.signal_type() {
            refuse!(self.at(), "a signal is a {} in this machine model", self.model.signal_type());
        }
        self.has_image_type |= IMAGES_AND_SAMPLERS.contains(ty);
        self.parts.pop();
        self.sought.clear();
        Ok(ty)
    }

    /// Takes the one type that addresses in a segment have.
    pub fn address_type(&mut self, segment: Segment) -> Result<Type> {
        self.ty(Types::of(segment.address_type(self.model)))
    }

    /// Flat, if none is named.
    pub fn segment(&mut self, allowed: &[Segment]) -> Segment {
        allowed.iter().copied().find(|segment| self.take(segment.name()).is_some()).unwrap_or(Segment::Flat)
    }

    pub fn required_segment(&mut self, allowed: &[Segment]) -> Result<Segment> {
        let segment = self.segment(allowed);
        if segment == Segment::Flat { self.expected(None) } else { Ok(segment) }
    }

    /// BRIG's number for the alignment, which is 1 byte if none is given.
    pub fn alignment(&mut self) -> Result<u8> {
        let given = self.take("align(n)").and_then(|part| part.argument);
        Ok(power_code(given.map_or(Ok(1), alignment)?))
    }

    pub fn equivalence_class(&mut self) -> Result<u8> {
        let Some(token) = self.take("equiv(n)").and_then(|part| part.argument) else { return Ok(0) };
        match literal::number(token) {
            Ok(Number::Integer(class @ 0..=255)) => Ok(class as u8),
            _ => refuse!(token.at, "an equivalence class is a number from 0 to 255"),
        }
    }

    /// BRIG's number for the width.
    pub fn width(&mut self, default: u8) -> Result<u8> {
        let Some(token) = self.take("width(n)").and_then(|part| part.argument) else { return Ok(default) };
        match (token.text, literal::number(token)) {
            ("all", _) => Ok(WIDTH_ALL),
            ("WAVESIZE", _) => Ok(WIDTH_WAVESIZE),
            (_, Ok(Number::Integer(width @ ..=MAX_WIDTH))) if width.is_power_of_two() => Ok(power_code(width)),
            _ => refuse!(token.at, "a width is `all`, `WAVESIZE` or a power of two up to {MAX_WIDTH}"),
        }
    }
}

/// Reads the `n` of `align(n)`.
pub fn alignment(token: Token) -> Result<u64> {
    match literal::number(token) {
        Ok(Number::Integer(bytes @ ..=MAX_ALIGNMENT)) if bytes.is_power_of_two() => Ok(bytes),
        _ => refuse!(token.at, "an alignment is a power of two up to {MAX_ALIGNMENT}"),
    }
}
