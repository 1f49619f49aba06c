//! The types of a source's variables, as a module's metadata describes them.

use super::Module;
use super::lexer::Token;
use super::metadata::{Node, reference};
use super::types::segment;
use crate::ir::{Declarations, Record, RecordMember, Segment, SourceType, TypeData};
use rustc_hash::FxHashMap;

/// How deep types may be made of others.
const MAX_DEPTH: u32 = 64;
const MAX_SIZE: u64 = 1 << 30;
const MAX_ALIGNMENT: u64 = 1 << 12;
const POINTER_SIZE: u64 = 8;
/// For a structure or a member that has no name.
const UNNAMED: &str = "unnamed";

#[derive(Clone, Copy)]
pub struct Described {
    pub ty: SourceType,
    /// In bytes.
    pub size: u64,
    pub form: Form,
}

/// What is behind a type's aliases, where that decides how a variable is shown.
#[derive(Clone, Copy)]
pub enum Form {
    /// A pointer to group or private memory. Its bytes are an offset, so its own type is an integer.
    Offset {
        segment: Segment,
        pointee: Option<SourceType>,
    },
    /// Not a vector.
    Array {
        element: SourceType,
    },
    Other,
}

pub struct TypeReader<'a> {
    pub module: &'a Module,
    pub declarations: &'a mut Declarations,
    /// The nodes that have been read. A structure is `None` while it is being read, which ends a cycle of pointers.
    pub known: &'a mut FxHashMap<Node, Option<Described>>,
}

impl TypeReader<'_> {
    /// `None` for a type that a debugger cannot be shown.
    pub fn type_of(&mut self, variable: Node) -> Option<Described> {
        self.read(self.module.node_in(variable, "type")?, 0)
    }

    fn read(&mut self, node: Node, depth: u32) -> Option<Described> {
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        if depth == MAX_DEPTH {
            return None;
        }
        let described = match self.word(node, "tag") {
            "" | "DW_TAG_base_type" => self.basic(node),
            "DW_TAG_typedef" => self.alias(node, depth),
            "DW_TAG_pointer_type" | "DW_TAG_reference_type" => Some(self.pointer(node, depth)),
            "DW_TAG_array_type" => self.array(node, depth),
            "DW_TAG_structure_type" | "DW_TAG_class_type" => self.record(node, false, depth),
            "DW_TAG_union_type" => self.record(node, true, depth),
            // A qualifier, or an enumeration.
            _ => self.base(node, depth),
        };
        self.known.insert(node, described);
        described
    }

    fn base(&mut self, node: Node, depth: u32) -> Option<Described> {
        self.read(self.module.node_in(node, "baseType")?, depth + 1)
    }

    fn add(&mut self, data: TypeData, size: u64) -> Described {
        Described { ty: self.declarations.types.push(data), size, form: Form::Other }
    }

    /// Empty if the node has no such field.
    fn word(&self, node: Node, field: &str) -> &str {
        self.module.field(node, field).and_then(|mut lexer| lexer.word().ok()).unwrap_or_default()
    }

    fn number(&self, node: Node, field: &str) -> Option<u64> {
        self.word(node, field).parse().ok()
    }

    /// A size or an offset, which LLVM gives in bits and leaves out if it is 0.
    fn bytes(&self, node: Node, field: &str) -> Option<u64> {
        let bits = self.number(node, field).unwrap_or(0);
        (bits.is_multiple_of(8) && bits / 8 <= MAX_SIZE).then_some(bits / 8)
    }

    fn has_flag(&self, node: Node, flag: &str) -> bool {
        let Some(mut flags) = self.module.field(node, "flags") else { return false };
        while !flags.take(Token::Word(flag)) {
            flags.advance();
            if !flags.take_mark('|') {
                return false;
            }
        }
        true
    }

    fn elements(&self, node: Node) -> Option<Vec<Node>> {
        let list = self.module.node_in(node, "elements")?;
        self.module.items(list).map(reference).collect()
    }

    fn basic(&mut self, node: Node) -> Option<Described> {
        let size = self.bytes(node, "size")?;
        let data = match (self.word(node, "encoding"), size) {
            ("DW_ATE_boolean", 1) => TypeData::Bool,
            ("DW_ATE_float", 2 | 4 | 8) => TypeData::Float { size },
            ("DW_ATE_signed" | "DW_ATE_signed_char", 1 | 2 | 4 | 8 | 16) => TypeData::Integer { size, is_signed: true },
            (_, 1 | 2 | 4 | 8 | 16) => TypeData::Integer { size, is_signed: false },
            _ => return None,
        };
        Some(self.add(data, size))
    }

    fn alias(&mut self, node: Node, depth: u32) -> Option<Described> {
        let target = self.base(node, depth)?;
        let name = self.module.name_of(node)?;
        let ty = self.declarations.types.push(TypeData::Alias { name, target: target.ty });
        Some(Described { ty, ..target })
    }

    /// Images, samplers and events are pointers with no address space, and are shown as numbers.
    fn pointer(&mut self, node: Node, depth: u32) -> Described {
        let pointee = self.base(node, depth).map(|pointee| pointee.ty);
        let space = self.word(node, "dwarfAddressSpace").parse().ok().and_then(|space| segment(space).ok());
        let number = TypeData::Integer { size: POINTER_SIZE, is_signed: false };
        match space {
            Some(Segment::Flat | Segment::Global | Segment::Constant) => {
                self.add(TypeData::Pointer(pointee), POINTER_SIZE)
            }
            Some(segment @ (Segment::Group | Segment::Private)) => {
                Described { form: Form::Offset { segment, pointee }, ..self.add(number, POINTER_SIZE) }
            }
            None => self.add(number, POINTER_SIZE),
        }
    }

    /// A vector is an array too, with a fourth element if it has three.
    fn array(&mut self, node: Node, depth: u32) -> Option<Described> {
        let mut inner = self.base(node, depth)?;
        if self.has_flag(node, "DIFlagVector") {
            let count = self.bytes(node, "size")?.checked_div(inner.size)?;
            return Some(self.add(TypeData::Array { element: inner.ty, count }, count * inner.size));
        }
        for dimension in self.elements(node)?.into_iter().take(MAX_DEPTH as usize).rev() {
            let element = inner.ty;
            let count = self.number(dimension, "count").filter(|&count| count <= MAX_SIZE)?;
            let size = Some(count * inner.size).filter(|&size| size <= MAX_SIZE)?;
            inner = Described { form: Form::Array { element }, ..self.add(TypeData::Array { element, count }, size) };
        }
        Some(inner)
    }

    fn record(&mut self, node: Node, is_union: bool, depth: u32) -> Option<Described> {
        self.known.insert(node, None);
        let size = self.bytes(node, "size")?;
        let mut members = Vec::new();
        let mut end = 0;
        for member in self.elements(node)? {
            if self.module.kind_of(member) == "DISubprogram" || self.has_flag(member, "DIFlagStaticMember") {
                continue;
            }
            if self.has_flag(member, "DIFlagBitField") {
                return None;
            }
            let described = self.base(member, depth)?;
            let offset = self.bytes(member, "offset")?;
            let alignment = alignment_between(if is_union { 0 } else { end }, offset)?;
            let name = self.module.name_of(member).unwrap_or(UNNAMED.into());
            members.push(RecordMember { name, ty: described.ty, alignment });
            end = end.max(offset + described.size);
        }
        let alignment = alignment_between(end, size)?;
        let name = self.module.name_of(node).unwrap_or(UNNAMED.into());
        let keeps_its_size = members.iter().all(|member| size.is_multiple_of(member.alignment));
        keeps_its_size.then(|| self.add(TypeData::Record(Record { name, is_union, members, alignment }), size))
    }
}

/// The least alignment that rounds one offset up to another.
fn alignment_between(from: u64, to: u64) -> Option<u64> {
    let mut alignments = (0..=MAX_ALIGNMENT.ilog2()).map(|power| 1 << power);
    alignments.find(|&alignment| from.next_multiple_of(alignment) == to)
}
