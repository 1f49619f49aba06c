//! What a dispatch may ask of the CPU agent.

pub const WORKGROUP_MAX_SIZE: u16 = gangway_code_object::collective::MAX_GROUP_ITEMS;
pub const GROUP_SEGMENT_MAX_SIZE: u32 = 1 << 20;
