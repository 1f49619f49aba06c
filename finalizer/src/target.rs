//! What each target can do, and what that costs. Passes ask this table, and never which target they have.

use gangway_code_object::Target;

#[derive(Debug)]
pub struct Machine {
    /// The 32-bit lanes of a vector.
    pub lanes: u32,
    /// For a kernel that requires no other. Stored programs tell their users this size, so it has to stay.
    pub sub_group_size: u32,
    /// The vector registers, less a few for constants and for what is used at once.
    pub registers: u32,
    /// Whether conditions have registers of their own, so that a masked access costs no more than a plain one.
    /// Without them a masked store is many times slower on some processors.
    pub has_mask_registers: bool,
    pub has_gather: bool,
    pub has_scatter: bool,
    /// Whether a vector can be shuffled by another one of indexes.
    pub has_permute: bool,
    /// Whether it can reach the fields of structures of up to 16 bytes with masked accesses and shuffles.
    pub shuffles_fields: bool,
    /// Whether it can spread a vector's lanes out over the set bits of a mask.
    pub has_expand: bool,
    /// Without a fused multiply-add, the mathematical functions are the C library's.
    pub has_fma: bool,
    /// Whether it converts between halves and floats.
    pub has_half_conversions: bool,
    /// Whether it has instructions that take a float apart and put it together.
    pub has_exponent_instructions: bool,
    /// Whether choosing doubles by a comparison of doubles needs an operation of its own to be fast.
    pub fuses_wide_selects: bool,
    /// Whether the processor can be told to take subnormal numbers for zeros.
    pub can_flush: bool,
    /// Whether a vector can hold several rows of a narrow work-group.
    pub folds_rows: bool,
    /// About as many simple vector instructions as take the time of one that goes lane by lane.
    pub by_lane_cost: usize,
}

const AVX512: Machine = Machine {
    lanes: 16,
    sub_group_size: 16,
    registers: 26,
    has_mask_registers: true,
    has_gather: true,
    has_scatter: true,
    has_permute: true,
    shuffles_fields: true,
    has_expand: true,
    has_fma: true,
    has_half_conversions: true,
    has_exponent_instructions: true,
    fuses_wide_selects: false,
    can_flush: true,
    folds_rows: true,
    by_lane_cost: 40,
};

const AVX2: Machine = Machine {
    lanes: 8,
    sub_group_size: 8,
    registers: 12,
    has_mask_registers: false,
    has_gather: true,
    has_scatter: false,
    has_permute: true,
    shuffles_fields: false,
    has_expand: false,
    has_fma: true,
    has_half_conversions: true,
    has_exponent_instructions: false,
    fuses_wide_selects: true,
    can_flush: true,
    folds_rows: true,
    by_lane_cost: 40,
};

const PORTABLE: Machine = Machine {
    lanes: 4,
    sub_group_size: 8,
    registers: 12,
    has_mask_registers: false,
    has_gather: false,
    has_scatter: false,
    has_permute: false,
    shuffles_fields: false,
    has_expand: false,
    has_fma: false,
    has_half_conversions: false,
    has_exponent_instructions: false,
    fuses_wide_selects: false,
    can_flush: false,
    folds_rows: false,
    by_lane_cost: 40,
};

impl Machine {
    pub fn of(target: Target) -> &'static Machine {
        match target {
            Target::Avx512 => &AVX512,
            Target::Avx2 => &AVX2,
            Target::Portable => &PORTABLE,
        }
    }
}

/// The most work-items in a gang.
pub const MAX_GANG_SIZE: u32 = 128;

/// How much code the passes may make, in instructions. The C compiler's time is the user's, on every target.
pub mod budget {
    /// For all the vectors of a gang together.
    pub const INTERLEAVING: usize = 1600;
    /// The same in a kernel with barriers and work-groups of any size, where mostly one region gains.
    pub const INTERLEAVING_WITH_BARRIERS: usize = 700;
    /// The same where one vector would leave the processor half idle.
    pub const LONG_CHAINS: usize = 6000;
    /// For the further copies of one function.
    pub const INLINING: usize = 4000;
    /// The same where the alternative is the scalar path.
    pub const FORCED_INLINING: usize = 64_000;
    /// For the further copies of one mathematical formula.
    pub const FORMULA_COPIES: usize = 500;
    /// For all the loops of a kernel that are unrolled completely.
    pub const UNROLLING: usize = 6000;
    /// The same where that only saves the loops' own instructions.
    pub const CHEAP_UNROLLING: usize = 300;
    /// For the loops over a stencil's neighbours.
    pub const STENCIL: usize = 1200;
    /// For one turn of a loop whose turns are joined to load whole records.
    pub const JOINED_TURN: usize = 120;
    /// For a function whose counted loops get a second copy, for when they have few turns.
    pub const BYPASSES: usize = 1000;
    /// For a kernel that gets a fast body beside the general one.
    pub const TWO_BODIES: usize = 6000;
    /// For one that gets it however little it gains.
    pub const ALWAYS_TWO_BODIES: usize = 150;
    /// For a kernel that gets its fast body for the likely size of its work-groups.
    pub const LIKELY_SIZE: usize = 500;
    /// For a kernel that also gets a scalar alternative.
    pub const SCALAR_ALTERNATIVE: usize = 800;
    /// The accesses of a region that get tests for cheaper forms.
    pub const TESTED_ACCESSES: usize = 100;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lanes_are_those_that_code_objects_promise() {
        for target in Target::ALL {
            assert_eq!(Machine::of(target).lanes, target.lanes());
        }
    }
}
