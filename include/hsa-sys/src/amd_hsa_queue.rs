// Generated from amd_hsa_queue.h by ../generate. Do not edit.

use crate::*;

pub type amd_queue_properties_t = u32;
pub const AMD_QUEUE_PROPERTIES_IS_PTR64: amd_queue_properties_t = 2;

/// It is aligned to 64 bytes. The fields that have no comment are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct amd_queue_t {
    /// What every agent's queue has
    pub hsa_queue: hsa_queue_t,
    pub reserved1: [u32; 4],
    /// The write index
    pub write_dispatch_id: u64,
    /// The upper half of a flat address in the group segment
    pub group_segment_aperture_base_hi: u32,
    /// The same for the private segment
    pub private_segment_aperture_base_hi: u32,
    pub max_cu_id: u32,
    pub max_wave_id: u32,
    pub max_legacy_doorbell_dispatch_id_plus_1: u64,
    pub legacy_doorbell_lock: u32,
    pub reserved2: [u32; 9],
    /// The read index
    pub read_dispatch_id: u64,
    /// The offset of that field
    pub read_dispatch_id_field_base_byte_offset: u32,
    pub compute_tmpring_size: u32,
    pub scratch_resource_descriptor: [u32; 4],
    pub scratch_backing_memory_location: u64,
    pub reserved3: [u32; 3],
    /// amd_queue_properties_t
    pub queue_properties: u32,
    pub reserved4: [u32; 18],
}
