//! A kernel's descriptor: what a GPU reads to start its waves.

pub const DESCRIPTOR_SIZE: usize = 64;

/// What the first scalar registers may hold when a wave starts, in their order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UserRegister {
    PrivateBuffer,
    Packet,
    Queue,
    Kernarg,
    PacketId,
    FlatScratch,
    PrivateSegmentSize,
}

pub struct Descriptor {
    pub group_segment_size: u32,
    pub private_segment_size: u32,
    /// From the descriptor to the first instruction.
    pub entry_offset: u64,
    pub user_registers: Vec<UserRegister>,
    /// The first scalar register after those. From there on come the work-group's IDs that are asked for, facts about
    /// the work-group, and the offset of the wave's private memory.
    pub user_register_count: u32,
    pub has_group_id: [bool; 3],
    pub has_group_info: bool,
    pub has_private_offset: bool,
    /// How many of the local IDs the first vector registers hold.
    pub local_id_count: u32,
    /// The low bits of the mode register: two for the rounding of `float`s, two for that of the other types, the same
    /// for subnormal numbers, and one each for clamping NaN to 0 and for IEEE mode.
    pub float_mode: u32,
    pub has_waves_of_32: bool,
    /// Whether its calls may need more private memory than its size says.
    pub has_dynamic_stack: bool,
}

impl Descriptor {
    pub(super) fn new(bytes: &[u8; DESCRIPTOR_SIZE]) -> Descriptor {
        use UserRegister::*;
        let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
        let field = |offset: usize, first: u32, bits: u32| word(offset) >> first & ((1 << bits) - 1);
        let resources = |first, bits| field(48, first, bits);
        let registers = |first, bits| field(52, first, bits);
        let has_property = |bit| field(56, bit, 1) != 0;
        let possible = [PrivateBuffer, Packet, Queue, Kernarg, PacketId, FlatScratch, PrivateSegmentSize];
        let present = (0..).zip(possible).filter(|&(bit, _)| has_property(bit));
        Descriptor {
            group_segment_size: word(0),
            private_segment_size: word(4),
            entry_offset: u64::from(word(16)) | u64::from(word(20)) << 32,
            user_registers: present.map(|(_, register)| register).collect(),
            user_register_count: registers(1, 5),
            has_group_id: [7, 8, 9].map(|bit| registers(bit, 1) != 0),
            has_group_info: registers(10, 1) != 0,
            has_private_offset: registers(0, 1) != 0,
            local_id_count: (registers(11, 2) + 1).min(3),
            float_mode: resources(12, 8) | resources(21, 1) << 8 | resources(23, 1) << 9,
            has_waves_of_32: has_property(10),
            has_dynamic_stack: has_property(11),
        }
    }
}
