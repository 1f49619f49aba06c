//! Variables, formal arguments and fbarriers.

use super::{Parser, Prefix};
use crate::error::{Result, alternatives, refuse};
use crate::lexer::{self, Token};
use crate::segment::Segment::{self, *};
use crate::symbols::{Linkage, Meaning, Symbol, Variable};
use crate::types::{IMAGES_AND_SAMPLERS, SIGNALS, Type};
use crate::writer::{Kind, fields, power_code};

const QUALIFIERS: [&str; 3] = ["alloc", "align", "const"];

/// Where a variable stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Module,
    Body,
    ArgBlock,
    Formal { segment: Segment, needs_name: bool },
}

impl Place {
    fn segments(&self) -> &[Segment] {
        match self {
            Place::Module => &[Global, Readonly, Group, Private],
            Place::Body => &[Global, Readonly, Group, Private, Spill],
            Place::ArgBlock => &[Arg],
            Place::Formal { segment, .. } => std::slice::from_ref(segment),
        }
    }
}

/// Splits a word such as `global_u32`.
fn split_segment(word: &str) -> Option<(Segment, &str)> {
    let (name, ty) = word.split_once('_')?;
    Some((Segment::NAMED.into_iter().find(|segment| segment.name() == name)?, ty))
}

/// BRIG's number for how many copies there are: one, one for each agent, or one for each use of the segment.
fn allocation(variable: &Variable) -> u8 {
    match variable.segment {
        Global | Readonly if variable.is_per_agent => 2,
        Global | Readonly => 1,
        Flat | Kernarg | Group | Private | Spill | Arg => 3,
    }
}

impl<'t> Parser<'t> {
    pub(super) fn is_at_variable(&self) -> bool {
        QUALIFIERS.contains(&self.token.text) || split_segment(self.token.text).is_some()
    }

    pub(super) fn variable_statement(&mut self, prefix: Prefix, place: Place) -> Result<()> {
        self.variable(prefix, place)?;
        self.expect(";")
    }

    /// `[alloc(agent)] [align(n)] [const] segment_type name [[length]] [= initializer]`
    pub(super) fn variable(&mut self, prefix: Prefix, place: Place) -> Result<Variable> {
        let Prefix { is_definition, linkage } = prefix;
        let start = self.token.at;
        let mut variable = self.qualified_type(place)?;
        let may_lack_name = matches!(place, Place::Formal { needs_name: false, .. });
        let is_named = !may_lack_name || self.token.kind == lexer::Kind::Local;
        let name = if is_named { Some(self.new_name(place == Place::Module)?) } else { None };
        let string = self.out.string(name.map_or("", |name| name.text));
        variable.length = self.array_length()?;

        let mut initializer = 0;
        if self.token.text == "=" {
            if !is_definition || !matches!(variable.segment, Global | Readonly) {
                refuse!(self.token.at, "only the definition of a global or readonly variable has an initializer");
            }
            self.advance()?;
            initializer = self.initializer(&mut variable)?;
        } else if is_definition && variable.is_const {
            refuse!(start, "a `const` variable needs an initializer");
        }
        if is_definition && variable.length == Some(0) && !matches!(place, Place::Formal { .. }) {
            refuse!(start, "this array needs a length");
        }

        let ty = if variable.length.is_some() { variable.ty.array_code() } else { variable.ty.code() };
        let modifiers = u8::from(is_definition) | u8::from(variable.is_const) << 1;
        let entry = fields().u32(string).u32(initializer).u16(ty).u8(variable.segment as u8);
        let entry = entry.u8(power_code(variable.alignment)).u64(variable.length.unwrap_or(0));
        let offset = self.out.code(Kind::Variable, entry.u8(modifiers).u8(linkage as u8).u8(allocation(&variable)));
        if let Some(name) = name {
            self.symbols.add(Symbol { name, meaning: Meaning::Variable(variable), linkage, is_definition, offset })?;
        }
        Ok(variable)
    }

    /// All that comes before the name.
    fn qualified_type(&mut self, place: Place) -> Result<Variable> {
        let start = self.token.at;
        let has_allocation = self.take("alloc")?;
        if has_allocation {
            ["(", "agent", ")"].into_iter().try_for_each(|text| self.expect(text))?;
        }
        let alignment_at = self.token.at;
        let alignment = self.alignment()?;
        let const_at = self.token.at;
        let is_const = self.take("const")?;
        let (segment, ty) = self.segment_and_type(place)?;

        let natural = ty.bytes() as u64;
        let alignment = alignment.unwrap_or(natural);
        if alignment < natural {
            refuse!(alignment_at, "a variable of {ty} needs an alignment of at least {natural}");
        }
        if has_allocation && segment != Global {
            refuse!(start, "`alloc(agent)` is only for global variables");
        }
        if is_const && !matches!(segment, Global | Readonly) {
            refuse!(const_at, "`const` is only for global and readonly variables");
        }
        let is_per_agent = has_allocation || segment == Readonly;
        Ok(Variable { segment, ty, length: None, alignment, is_const, is_per_agent })
    }

    fn segment_and_type(&mut self, place: Place) -> Result<(Segment, Type)> {
        let word = self.token;
        if QUALIFIERS.contains(&word.text) {
            refuse!(word.at, "the order is `alloc(agent)`, `align(n)`, `const`, and each comes at most once");
        }
        let allowed = place.segments();
        let Some((segment, name)) = split_segment(word.text).filter(|(segment, _)| allowed.contains(segment)) else {
            let segments = alternatives(allowed.iter().map(|segment| segment.name()));
            return self.expected(&format!("the {segments} segment and a type, as in `{}_u32`", allowed[0].name()));
        };
        let type_at = word.end() - name.len();
        let Some(ty) = Type::from_name(name) else { refuse!(type_at, "there is no type `{name}`") };
        if ty == Type::B1 {
            refuse!(type_at, "only registers hold a b1");
        }
        if SIGNALS.contains(ty) && ty != self.model.signal_type() {
            refuse!(type_at, "a signal is a {} in this machine model", self.model.signal_type());
        }
        if IMAGES_AND_SAMPLERS.contains(ty) {
            self.require_extension("IMAGE", type_at)?;
            if matches!(segment, Group | Private | Spill) {
                refuse!(word.at, "the {} segment cannot hold a {ty}", segment.name());
            }
        }
        self.advance()?;
        Ok((segment, ty))
    }

    fn new_name(&mut self, is_in_module: bool) -> Result<Token<'t>> {
        if is_in_module {
            self.expect_kind(
                lexer::Kind::Global,
                "a name that starts with `&`, as all do outside kernels and functions",
            )
        } else {
            self.expect_kind(lexer::Kind::Local, "a name that starts with `%`, as all do in a kernel or function")
        }
    }

    /// `[length]`, or `[]` for 0.
    fn array_length(&mut self) -> Result<Option<u64>> {
        if !self.take("[")? {
            return Ok(None);
        }
        let length = if self.token.text == "]" { 0 } else { self.integer("an array's length", 1..=u64::MAX)? };
        self.expect("]")?;
        Ok(Some(length))
    }

    /// `fbarrier name;`
    pub(super) fn fbarrier(&mut self, prefix: Prefix) -> Result<()> {
        let Prefix { is_definition, linkage } = prefix;
        self.expect("fbarrier")?;
        let name = self.new_name(self.scope == Linkage::Module)?;
        self.expect(";")?;
        let string = self.out.string(name.text);
        let offset = self.out.code(Kind::Fbarrier, fields().u32(string).u8(is_definition.into()).u8(linkage as u8));
        self.symbols.add(Symbol { name, meaning: Meaning::Fbarrier, linkage, is_definition, offset })?;
        Ok(())
    }
}
