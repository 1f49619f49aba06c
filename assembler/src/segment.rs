//! Segments, and the sizes of their addresses.

use crate::types::Type;

/// With BRIG's numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Segment {
    Flat = 1,
    Global,
    Readonly,
    Kernarg,
    Group,
    Private,
    Spill,
    Arg,
}

use Segment::*;

impl Segment {
    /// Those that have variables.
    pub const NAMED: [Segment; 7] = [Global, Readonly, Kernarg, Group, Private, Spill, Arg];

    pub fn name(self) -> &'static str {
        match self {
            Flat => "flat",
            Global => "global",
            Readonly => "readonly",
            Kernarg => "kernarg",
            Group => "group",
            Private => "private",
            Spill => "spill",
            Arg => "arg",
        }
    }

    pub fn address_type(self, model: Model) -> Type {
        match (self, model) {
            (Flat | Global | Readonly | Kernarg, Model::Large) => Type::U64,
            (Flat | Global | Readonly | Kernarg, Model::Small) => Type::U32,
            (Group | Private | Spill | Arg, _) => Type::U32,
        }
    }
}

/// A machine model, with BRIG's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    Small,
    Large,
}

impl Model {
    pub fn signal_type(self) -> Type {
        match self {
            Model::Small => Type::SIG32,
            Model::Large => Type::SIG64,
        }
    }
}
