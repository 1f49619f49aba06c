//! What a debugger shows: HSAIL's registers, and the variables of a source with their scopes and types.

use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};

/// What a [`Show`](super::Kind::Show) tells a debugger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shown {
    /// The operand is its new value.
    Register(ShownRegister),
    /// It may have changed. The operand is a flat address, and [`Showing`] says of what.
    Variable(SourceVariable),
    /// The code that follows is in this scope. The operand means nothing.
    Scope(SourceScope),
}

/// A name such as `s3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ShownRegister {
    pub letter: char,
    pub number: u16,
    /// Which half it is, of a value of 128 bits.
    pub half: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SourceScope(u32);
entity_impl!(SourceScope, "scope");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SourceVariable(u32);
entity_impl!(SourceVariable, "variable");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceType(u32);
entity_impl!(SourceType, "type");

/// The declarations in a program's source. A scope comes after the one around it, and a type after those in it.
#[derive(Default)]
pub struct Declarations {
    pub scopes: PrimaryMap<SourceScope, ScopeData>,
    pub variables: PrimaryMap<SourceVariable, SourceVariableData>,
    pub types: PrimaryMap<SourceType, TypeData>,
}

pub struct ScopeData {
    pub parent: Option<SourceScope>,
    pub variables: Vec<SourceVariable>,
}

pub struct SourceVariableData {
    pub name: String,
    pub ty: SourceType,
    pub scope: SourceScope,
    pub showing: Showing,
}

/// What the address is that comes with a variable.
#[derive(Clone, Copy)]
pub enum Showing {
    /// That of its bytes.
    Contents,
    /// Its value, since it is shown as a pointer.
    Address,
}

/// Sizes are in bytes.
#[derive(Clone)]
pub enum TypeData {
    Bool,
    Integer {
        size: u64,
        is_signed: bool,
    },
    Float {
        size: u64,
    },
    /// A flat address, perhaps of something whose type is not known.
    Pointer(Option<SourceType>),
    Array {
        element: SourceType,
        count: u64,
    },
    Alias {
        name: String,
        target: SourceType,
    },
    Record(Record),
}

/// A structure or a union. It has no padding but what the alignments ask for.
#[derive(Clone)]
pub struct Record {
    pub name: String,
    pub is_union: bool,
    pub members: Vec<RecordMember>,
    pub alignment: u64,
}

#[derive(Clone)]
pub struct RecordMember {
    pub name: String,
    pub ty: SourceType,
    pub alignment: u64,
}

impl Declarations {
    /// A scope and those around it, from the inside out.
    pub fn around(&self, scope: SourceScope) -> impl Iterator<Item = SourceScope> {
        std::iter::successors(Some(scope), |&inner| self.scopes[inner].parent)
    }

    pub fn is_visible(&self, variable: SourceVariable, from: SourceScope) -> bool {
        self.around(from).any(|scope| scope == self.variables[variable].scope)
    }
}
