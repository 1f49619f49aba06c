//! The memory that a queue shares with its producers: the header with its two indexes, and the ring of packets.

use crate::memory::Allocation;
use crate::packet::{self, RawPacket};
use crate::platform::{AtomicU32, AtomicU64};
use crate::slots::Slots;
use crate::{Error, GROUP_APERTURE, PRIVATE_APERTURE, Result};
use hsa_sys::{AMD_QUEUE_PROPERTIES_IS_PTR64, HSA_PACKET_TYPE_INVALID, amd_queue_t, hsa_queue_t, hsa_signal_t};
use std::cell::UnsafeCell;
use std::mem::offset_of;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

const RING_ALIGNMENT: usize = 4096;

static HEADERS: Slots<QueueHeader> = Slots::new();

/// What a program's `hsa_queue_t *` points to. It is never freed, so a stale pointer does no harm.
///
/// It has the layout of an `amd_queue_t`, which AMD's kernels and the HIP runtime read. That also keeps the two indexes in
/// different cache lines.
#[repr(C, align(128))]
pub struct QueueHeader {
    public: UnsafeCell<hsa_queue_t>,
    _capabilities: [u32; 4],
    write_index: AtomicU64,
    _group_aperture: u32,
    _private_aperture: u32,
    _unused: [u32; 14],
    read_index: AtomicU64,
    _read_index_offset: u32,
    /// A kernel's private memory is the worker's, and never the queue's.
    _scratch: [u32; 10],
    _properties: u32,
    _rest: [u32; 18],
}

// SAFETY: only the slot's owner writes `public`, before anybody else has its address, and Rust never reads it.
unsafe impl Sync for QueueHeader {}
// SAFETY: the pointer inside is only for the program to read.
unsafe impl Send for QueueHeader {}

impl Default for QueueHeader {
    fn default() -> Self {
        // SAFETY: all its fields are integers and raw pointers.
        let public = unsafe { std::mem::zeroed() };
        QueueHeader {
            public,
            _capabilities: [0; _],
            write_index: AtomicU64::default(),
            _group_aperture: GROUP_APERTURE,
            _private_aperture: PRIVATE_APERTURE,
            _unused: [0; _],
            read_index: AtomicU64::default(),
            _read_index_offset: offset_of!(amd_queue_t, read_dispatch_id) as u32,
            _scratch: [0; _],
            _properties: AMD_QUEUE_PROPERTIES_IS_PTR64,
            _rest: [0; _],
        }
    }
}

impl QueueHeader {
    #[inline]
    pub fn from_pointer(queue: *const hsa_queue_t) -> Result<&'static QueueHeader> {
        HEADERS.at_address(queue.addr()).ok_or(Error::INVALID_QUEUE)
    }

    pub fn pointer(&self) -> *mut hsa_queue_t {
        self.public.get()
    }

    #[inline]
    pub fn write_index(&self) -> &AtomicU64 {
        &self.write_index
    }

    #[inline]
    pub fn read_index(&self) -> &AtomicU64 {
        &self.read_index
    }
}

pub(crate) struct Ring {
    pub header: &'static QueueHeader,
    header_index: u32,
    packets: Allocation,
    pub id: u64,
    size: u32,
}

impl Ring {
    /// `size` is a power of two.
    pub fn new(size: u32, kind: u32, features: u32, doorbell: hsa_signal_t) -> Result<Ring> {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        assert!(size.is_power_of_two());
        let packets = Allocation::initialized(size as usize * size_of::<RawPacket>(), RING_ALIGNMENT, &[])?;
        let (header_index, header) = HEADERS.acquire()?;
        let id = NEXT_ID.fetch_add(1, Relaxed) as u64;
        let public = hsa_queue_t {
            type_: kind,
            features,
            base_address: packets.start().cast(),
            doorbell_signal: doorbell,
            size,
            reserved1: 0,
            id,
        };
        // SAFETY: the slot has just become ours.
        unsafe { header.public.get().write(public) };
        header.write_index().store(0, Relaxed);
        header.read_index().store(0, Relaxed);
        let ring = Ring { header, header_index, packets, size, id };
        (0..size).for_each(|index| ring.invalidate(index.into()));
        Ok(ring)
    }

    #[inline]
    fn slot(&self, index: u64) -> *mut RawPacket {
        self.packets.start().cast::<RawPacket>().wrapping_add((index & u64::from(self.size - 1)) as usize)
    }

    /// A slot's header, with the `setup` field above it.
    #[inline]
    fn first_word(&self, index: u64) -> &AtomicU32 {
        // SAFETY: the slot is aligned and inside the ring, and producers must store its header atomically.
        unsafe { AtomicU32::from_ptr(self.slot(index).cast()) }
    }

    #[inline]
    fn invalidate(&self, index: u64) {
        self.first_word(index).store(HSA_PACKET_TYPE_INVALID, Relaxed);
    }

    /// The header of a packet that its producer has finished.
    #[inline]
    pub fn ready_header(&self, index: u64) -> Option<u16> {
        Some(self.first_word(index).load(Acquire) as u16).filter(|&header| packet::is_ready(header))
    }

    /// Copies a ready packet out. Its slot gets a bare header, since producers OR bits into it, and keeps its body,
    /// since some read that back.
    #[inline]
    pub fn take(&self, index: u64) -> RawPacket {
        // SAFETY: the slot is aligned, initialized and inside the ring, and its producer has handed it over.
        let packet = unsafe { self.slot(index).read() };
        self.invalidate(index);
        packet
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        HEADERS.release(self.header_index);
    }
}
