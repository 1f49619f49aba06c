//! What work-items ask of their agent when they compute something together.
//!
//! Generated code has these as numbers, so each list only ever grows at its end. The order in which values are combined is
//! fixed too, since floats have to give the same bits on every path.

use serde::{Deserialize, Serialize};

/// An operation by which a reduction or a scan combines values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Combiner {
    Add,
    Mul,
    UMin,
    UMax,
    SMin,
    SMax,
    And,
    Or,
    Xor,
    FAdd,
    FMul,
    /// These two take no NaN, and give the second of two equal operands.
    Lesser,
    Greater,
}

impl Combiner {
    #[rustfmt::skip]
    const ALL: [Combiner; 13] = {
        use Combiner::*;
        [Add, Mul, UMin, UMax, SMin, SMax, And, Or, Xor, FAdd, FMul, Lesser, Greater]
    };

    /// The bits of the value that stands in for a work-item which takes no part, in 32 bits or in 64.
    pub fn identity(self, is_wide: bool) -> u64 {
        let ones = if is_wide { u64::MAX } else { u32::MAX.into() };
        let float = |value: f32| if is_wide { f64::from(value).to_bits() } else { value.to_bits().into() };
        match self {
            Combiner::Add | Combiner::UMax | Combiner::Or | Combiner::Xor | Combiner::FAdd => 0,
            Combiner::Mul => 1,
            Combiner::UMin | Combiner::And => ones,
            Combiner::SMin => ones >> 1,
            Combiner::SMax => ones ^ (ones >> 1),
            Combiner::FMul => float(1.0),
            Combiner::Lesser => float(f32::INFINITY),
            Combiner::Greater => float(f32::NEG_INFINITY),
        }
    }
}

/// Which values go into each work-item's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Span {
    /// A reduction.
    All,
    /// An inclusive scan.
    UpToOwn,
    /// An exclusive scan.
    BeforeOwn,
}

/// A reduction or a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Combination {
    pub span: Span,
    pub combiner: Combiner,
    /// Whether the values have 64 bits and not 32.
    pub is_wide: bool,
}

impl Combination {
    fn to_bits(self) -> u8 {
        self.combiner as u8 | (self.span as u8) << 5 | u8::from(self.is_wide) << 7
    }

    fn from_bits(bits: u8) -> Option<Combination> {
        let combiner = *Combiner::ALL.get(usize::from(bits & 31))?;
        let span = *[Span::All, Span::UpToOwn, Span::BeforeOwn].get(usize::from(bits >> 5 & 3))?;
        Some(Combination { span, combiner, is_wide: bits >> 7 == 1 })
    }
}

/// What the agent does with a work-group's values, which are in its memory, and with a place for a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Collection {
    /// There is a value of each work-item. A reduction writes the total, and a scan replaces the values.
    ///
    /// A reduction takes whole runs of [`PARTIALS`] values into as many partial results. It combines the halves of those
    /// until one is left, and then takes in the remaining values one by one.
    Combine(Combination),
    /// There is one value of 64 bits, which becomes the total.
    Broadcast,
}

impl Collection {
    const BROADCAST: u64 = 0x100;

    pub fn to_bits(self) -> u64 {
        match self {
            Collection::Combine(combination) => combination.to_bits().into(),
            Collection::Broadcast => Collection::BROADCAST,
        }
    }

    pub fn from_bits(bits: u64) -> Option<Collection> {
        match bits {
            Collection::BROADCAST => Some(Collection::Broadcast),
            _ => Combination::from_bits(bits.try_into().ok()?).map(Collection::Combine),
        }
    }
}

/// Why a work-item on the scalar path stops. It brings a value and an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Only to wait for the lanes that are behind it.
    Converge,
    /// Gives a bit for each lane that has come with a value other than 0.
    Ballot,
    /// Gives the value of the lane that the operand names, modulo the sub-group's size.
    Shuffle,
    /// A reduction combines each lane with the one whose number differs in one bit, from the top bit down. It stays within
    /// aligned clusters of as many lanes as the operand says. If that is 0, all lanes get the first one's result. A scan
    /// combines the lanes that are 1, 2, 4 and so on apart.
    Combine(Combination),
    /// These two stand around a call, and wait for nobody.
    EnterCall,
    LeaveCall,
}

/// A place at which the lanes of a sub-group meet. Those at the lowest position go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meeting {
    /// Within its function.
    pub position: u32,
    pub sub_group_size: u8,
    pub purpose: Purpose,
}

impl Meeting {
    pub fn to_bits(self) -> u64 {
        let (purpose, combination) = match self.purpose {
            Purpose::Converge => (0, 0),
            Purpose::Ballot => (1, 0),
            Purpose::Shuffle => (2, 0),
            Purpose::Combine(combination) => (3, combination.to_bits()),
            Purpose::EnterCall => (4, 0),
            Purpose::LeaveCall => (5, 0),
        };
        u64::from(self.position) << 32 | u64::from(u32::from_le_bytes([purpose, combination, self.sub_group_size, 0]))
    }

    pub fn from_bits(bits: u64) -> Option<Meeting> {
        let [purpose, combination, sub_group_size, ..] = bits.to_le_bytes();
        let purpose = match purpose {
            0 => Purpose::Converge,
            1 => Purpose::Ballot,
            2 => Purpose::Shuffle,
            3 => Purpose::Combine(Combination::from_bits(combination)?),
            4 => Purpose::EnterCall,
            5 => Purpose::LeaveCall,
            _ => return None,
        };
        Some(Meeting { position: (bits >> 32) as u32, sub_group_size, purpose })
    }
}

/// See [`Collection::Combine`].
pub const PARTIALS: usize = 32;

/// The most work-items in a work-group, and the most lanes in a sub-group.
pub const MAX_GROUP_ITEMS: u16 = 4096;
pub const MAX_SUB_GROUP_SIZE: usize = 32;
