// Generated from amd_hsa_signal.h by ../generate. Do not edit.

pub type amd_signal_kind_t = i32;
pub const AMD_SIGNAL_KIND_INVALID: amd_signal_kind_t = 0;
pub const AMD_SIGNAL_KIND_USER: amd_signal_kind_t = 1;
pub const AMD_SIGNAL_KIND_DOORBELL: amd_signal_kind_t = -1;
pub const AMD_SIGNAL_KIND_LEGACY_DOORBELL: amd_signal_kind_t = -2;

/// It is aligned to 64 bytes. A kernel may change the value with an atomic operation. It then stores the event's ID in the
/// mailbox and sends an interrupt, which wakes the waiters.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct amd_signal_t {
    /// AMD_SIGNAL_KIND_USER until it is destroyed, for a doorbell too
    pub kind: i64,
    pub value: i64,
    pub event_mailbox_ptr: u64,
    pub event_id: u32,
    pub reserved1: u32,
    /// The timestamps of the last profiled packet or copy that it completed
    pub start_ts: u64,
    pub end_ts: u64,
    pub reserved2: u64,
    pub reserved3: [u32; 2],
}
