//! Samplers.

use crate::numbered;

numbered!(Addressing { Undefined, ClampToEdge, ClampToBorder, Repeat, MirroredRepeat });

/// It repeats only if its coordinates are normalized.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub(crate) addressing: Addressing,
    pub(crate) is_normalized: bool,
    pub(crate) is_linear: bool,
}

impl Sampler {
    /// What a read without a sampler does.
    pub const PLAIN: Sampler = Sampler { addressing: Addressing::Undefined, is_normalized: false, is_linear: false };

    /// From the modes as the HSA API and BRIG number them.
    pub fn from_numbers(addressing: u32, coordinates: u32, filter: u32) -> Option<Sampler> {
        let addressing = Addressing::from_number(addressing)?;
        let repeats = matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat);
        let is_valid = coordinates <= 1 && filter <= 1 && (coordinates == 1 || !repeats);
        is_valid.then_some(Sampler { addressing, is_normalized: coordinates == 1, is_linear: filter == 1 })
    }
}
