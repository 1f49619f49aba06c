//! Types: how each lies in memory on the target `spir64`, and the scalars that a value of it is taken apart into.

use super::Module;
use super::lexer::{Lexer, Token};
use crate::Result;
use crate::error::{invalid, unsupported};
use crate::front::common::{Cells, Extent, MAX_PARTS, Row, Scalar};
use crate::ir::Segment;
use std::sync::Arc;

/// How deep types may be made of others. Clang's own limit on nested brackets is the same.
const MAX_DEPTH: u32 = 256;
const MAX_SIZE: u64 = 1 << 40;
const MAX_INTEGER_BITS: u32 = 1024;
const MAX_VECTOR_LENGTH: u64 = 1024;

/// What a vector can be made of. An image or a sampler is an integer, or in older modules a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Int(u32),
    Float(u32),
    Pointer(Segment),
}

#[derive(Clone)]
pub enum Type {
    /// Also any other type of which there are no values.
    Void,
    Single(Element),
    Vector(Element, u64),
    Aggregate(Arc<Aggregate>),
}

/// An array or a structure.
pub struct Aggregate {
    pub members: Members,
    size: u64,
    alignment: u32,
    parts: u64,
    depth: u32,
    is_plain: bool,
}

pub enum Members {
    Array(Type, u64),
    Struct(Vec<Member>),
}

#[derive(Clone)]
pub struct Member {
    pub ty: Type,
    pub offset: u64,
    pub first_part: u64,
}

impl Element {
    pub const BOOL: Element = Element::Int(1);
    /// See [`Scalar::EVENT`].
    const EVENT: Element = Element::Pointer(Segment::Private);

    pub fn bits(self) -> u32 {
        match self {
            Element::Int(bits) | Element::Float(bits) => bits,
            Element::Pointer(_) => 64,
        }
    }

    /// That of each of its parts. Only a wide integer has several.
    pub fn scalar(self) -> Scalar {
        match self {
            Element::BOOL => Scalar::Bool,
            Element::Int(bits) => Scalar::Int(bits.min(64)),
            Element::Float(bits) => Scalar::Float(bits),
            Element::Pointer(segment) => Scalar::Pointer(segment),
        }
    }

    pub fn parts(self) -> usize {
        self.bits().div_ceil(64) as usize
    }
}

impl Type {
    /// What a scalar or a vector is made of, and how many of those.
    pub fn elements(&self) -> Result<(Element, u64)> {
        match *self {
            Type::Single(element) => Ok((element, 1)),
            Type::Vector(element, length) => Ok((element, length)),
            Type::Void | Type::Aggregate(_) => invalid("a type is no scalar or vector"),
        }
    }

    /// `None` unless it is a scalar or a vector. A wide integer counts as a vector of its limbs.
    pub fn row(&self) -> Option<Row> {
        self.elements().ok().map(|(element, _)| Row { scalar: element.scalar(), length: self.parts() })
    }

    /// The bytes that a load or a store touches.
    pub fn stored_size(&self) -> u64 {
        match self {
            Type::Void => 0,
            Type::Single(element) => element.bits().div_ceil(8).into(),
            Type::Vector(element, length) => (u64::from(element.bits()) * length).div_ceil(8),
            Type::Aggregate(aggregate) => aggregate.size,
        }
    }

    /// From one to the next in an array.
    pub fn size(&self) -> u64 {
        self.stored_size().next_multiple_of(self.alignment().into())
    }

    pub fn alignment(&self) -> u32 {
        match self {
            Type::Void => 1,
            Type::Single(_) => self.stored_size().next_power_of_two().min(8) as u32,
            Type::Vector(..) => self.stored_size().next_power_of_two() as u32,
            Type::Aggregate(aggregate) => aggregate.alignment,
        }
    }

    pub fn parts(&self) -> u64 {
        match self {
            Type::Void => 0,
            Type::Single(element) => element.parts() as u64,
            Type::Vector(element, length) => element.parts() as u64 * length,
            Type::Aggregate(aggregate) => aggregate.parts,
        }
    }

    /// Whether each part is one access in memory. An integer of an odd width is not.
    pub fn is_plain(&self) -> bool {
        match self {
            Type::Void => true,
            Type::Single(element) | Type::Vector(element, _) => {
                matches!(element.bits(), 8 | 16 | 32) || element.bits().is_multiple_of(64)
            }
            Type::Aggregate(aggregate) => aggregate.is_plain,
        }
    }

    fn depth(&self) -> u32 {
        if let Type::Aggregate(aggregate) = self { aggregate.depth } else { 0 }
    }

    /// Of an array or a structure.
    pub fn member(&self, index: u64) -> Result<Member> {
        let member = match self {
            Type::Aggregate(aggregate) => aggregate.member(index),
            Type::Void | Type::Single(_) | Type::Vector(..) => None,
        };
        member.map_or_else(|| invalid(format!("a type has no member {index}")), Ok)
    }

    /// Those that have parts.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        let all = (0..).map_while(|index| self.member(index).ok().filter(|_| self.parts() > 0));
        all.filter(|member| member.ty.parts() > 0)
    }

    /// Its parts. Their offsets hold only if it is plain.
    pub fn cells(&self) -> Result<Cells> {
        if self.parts() > MAX_PARTS {
            return unsupported(&format!("a value of more than {MAX_PARTS} scalars"));
        }
        if let Some(row) = self.row() {
            return Ok(row.scalar.row(row.length));
        }
        let mut cells = Cells::new();
        for member in self.members() {
            cells.extend(member.ty.cells()?.into_iter().map(|(offset, scalar)| (member.offset + offset, scalar)));
        }
        Ok(cells)
    }

    /// What a copy of its first `size` bytes moves.
    pub fn extent(&self, size: u64) -> Extent {
        let mut cells = self.is_plain().then(|| self.cells().ok()).flatten();
        cells.iter_mut().for_each(|cells| cells.retain(|&mut (offset, scalar)| offset + scalar.bytes() <= size));
        Extent { size, cells }
    }

    fn array(element: Type, length: u64) -> Result<Type> {
        Aggregate {
            size: element.size().saturating_mul(length),
            alignment: element.alignment(),
            parts: element.parts().saturating_mul(length),
            depth: element.depth() + 1,
            is_plain: element.is_plain(),
            members: Members::Array(element, length),
        }
        .into_type()
    }

    pub fn structure(types: Vec<Type>, is_packed: bool) -> Result<Type> {
        let alignment_of = |ty: &Type| if is_packed { 1 } else { ty.alignment() };
        let alignment = types.iter().map(alignment_of).max().unwrap_or(1);
        let depth = types.iter().map(Type::depth).max().unwrap_or(0) + 1;
        let is_plain = types.iter().all(Type::is_plain);
        let mut members = Vec::new();
        let mut end = 0_u64;
        let mut parts = 0_u64;
        for ty in types {
            let offset = end.next_multiple_of(alignment_of(&ty).into());
            let first_part = parts;
            end = (offset + ty.size()).min(2 * MAX_SIZE);
            parts = parts.saturating_add(ty.parts());
            members.push(Member { ty, offset, first_part });
        }
        let size = end.next_multiple_of(alignment.into());
        Aggregate { members: Members::Struct(members), size, alignment, parts, depth, is_plain }.into_type()
    }
}

impl Aggregate {
    fn into_type(self) -> Result<Type> {
        if self.depth > MAX_DEPTH || self.size > MAX_SIZE {
            return past_the_limits();
        }
        Ok(Type::Aggregate(Arc::new(self)))
    }

    fn member(&self, index: u64) -> Option<Member> {
        match &self.members {
            Members::Array(ty, length) if index < *length => {
                Some(Member { ty: ty.clone(), offset: index * ty.size(), first_part: index * ty.parts() })
            }
            Members::Array(..) => None,
            Members::Struct(members) => members.get(index as usize).cloned(),
        }
    }
}

fn past_the_limits() -> Result<Type> {
    invalid(format!("a type is past the limit of {MAX_DEPTH} levels or of {MAX_SIZE} bytes"))
}

/// The width of an integer type such as `i32`, or of raw bytes such as `b32`.
fn integer_bits(word: &str) -> Option<u32> {
    word.strip_prefix(['i', 'b'])?.parse().ok()
}

/// Whether a word starts a type.
pub fn is_type(word: &str) -> bool {
    let is_float = matches!(word, "half" | "bfloat" | "float" | "double" | "fp128");
    is_float || matches!(word, "void" | "ptr" | "target" | "label" | "metadata") || integer_bits(word).is_some()
}

/// The segment of an address space.
pub fn segment(space: u32) -> Result<Segment> {
    Ok(match space {
        0 => Segment::Private,
        1 => Segment::Global,
        2 => Segment::Constant,
        3 => Segment::Group,
        4 => Segment::Flat,
        _ => return unsupported(&format!("the address space {space}")),
    })
}

/// A pointer, into the address space that comes next if one does.
fn pointer(lexer: &mut Lexer) -> Result<Type> {
    let mut space = 0;
    if lexer.take(Token::Word("addrspace")) {
        lexer.expect_mark('(')?;
        space = lexer.number()?;
        lexer.expect_mark(')')?;
    }
    Ok(Type::Single(Element::Pointer(segment(space)?)))
}

/// Before version 15, a pointer type is its pointee's type, an address space and a star.
fn is_before_star(lexer: &Lexer) -> bool {
    matches!(lexer.peek(), Token::Mark('*') | Token::Word("addrspace"))
}

impl Module {
    /// A function's type stands for its result's.
    pub(super) fn read_type(&self, lexer: &mut Lexer) -> Result<Type> {
        self.read_nested_type(lexer, 0)
    }

    fn read_nested_type(&self, lexer: &mut Lexer, depth: u32) -> Result<Type> {
        if depth > MAX_DEPTH {
            return past_the_limits();
        }
        let mut ty = self.read_type_without_suffix(lexer, depth)?;
        loop {
            if lexer.peek() == Token::Mark('(') {
                lexer.skip_group();
            } else if is_before_star(lexer) {
                ty = pointer(lexer)?;
                lexer.expect_mark('*')?;
            } else {
                return Ok(ty);
            }
        }
    }

    fn read_type_without_suffix(&self, lexer: &mut Lexer, depth: u32) -> Result<Type> {
        let start = *lexer;
        match lexer.advance() {
            Token::Word(word) if is_type(word) || word == "opaque" => keyword_type(word, lexer),
            // A structure may point to itself, so it is not looked up.
            Token::Local(_) if is_before_star(lexer) => Ok(Type::Void),
            Token::Local(name) => self.named_type(name, depth),
            Token::Mark('{') => self.read_structure(lexer, false, depth),
            Token::Mark('[') => {
                let (element, length) = self.read_sequence(lexer, ']', depth)?;
                Type::array(element, length)
            }
            Token::Mark('<') if lexer.take_mark('{') => {
                let packed = self.read_structure(lexer, true, depth)?;
                lexer.expect_mark('>').map(|()| packed)
            }
            Token::Mark('<') => match self.read_sequence(lexer, '>', depth)? {
                (Type::Single(element), length @ 1..=MAX_VECTOR_LENGTH) => Ok(Type::Vector(element, length)),
                _ => invalid(format!("a vector is not made of 1 to {MAX_VECTOR_LENGTH} scalars")),
            },
            _ => start.refuse("a type"),
        }
    }

    /// The inside of an array's or a vector's type.
    fn read_sequence(&self, lexer: &mut Lexer, closing: char, depth: u32) -> Result<(Type, u64)> {
        let length = lexer.number()?;
        lexer.expect(Token::Word("x"))?;
        let element = self.read_nested_type(lexer, depth + 1)?;
        lexer.expect_mark(closing).map(|()| (element, length))
    }

    fn read_structure(&self, lexer: &mut Lexer, is_packed: bool, depth: u32) -> Result<Type> {
        let mut members = Vec::new();
        while lexer.has_item('}')? {
            members.push(self.read_nested_type(lexer, depth + 1)?);
        }
        Type::structure(members, is_packed)
    }

    pub(super) fn named_type(&self, name: &str, depth: u32) -> Result<Type> {
        let Some(named) = self.types.get(name) else { return invalid(format!("there is no type %{name}")) };
        if let Some(known) = named.ty.get() {
            return Ok(known.clone());
        }
        let lexer = &mut Lexer::new(&self.text[named.definition.clone()]);
        // A structure is one level, with or without a name.
        let is_structure = matches!(lexer.peek(), Token::Mark(_));
        let ty = self.read_nested_type(lexer, depth + u32::from(!is_structure))?;
        Ok(named.ty.get_or_init(|| ty).clone())
    }
}

fn keyword_type(word: &str, lexer: &mut Lexer) -> Result<Type> {
    Ok(match word {
        "void" | "label" | "metadata" | "opaque" => Type::Void,
        "half" => Type::Single(Element::Float(16)),
        "float" => Type::Single(Element::Float(32)),
        "double" => Type::Single(Element::Float(64)),
        "ptr" => pointer(lexer)?,
        "target" => {
            let mut inside = *lexer;
            inside.expect_mark('(')?;
            let is_event = inside.text()? == "spirv.Event";
            lexer.skip_group();
            Type::Single(if is_event { Element::EVENT } else { Element::Int(64) })
        }
        _ => match integer_bits(word) {
            Some(bits @ 1..=MAX_INTEGER_BITS) => Type::Single(Element::Int(bits)),
            _ => return unsupported(&format!("the type {word}")),
        },
    })
}
