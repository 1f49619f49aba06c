//! AQL packets, once they are out of their ring.

use crate::signal::Condition;
use crate::{Error, Result};
use hsa_sys::*;

pub enum Packet {
    KernelDispatch(hsa_kernel_dispatch_packet_t),
    LongDispatch(LongDispatch),
    Barrier(Barrier),
    ValueBarrier(ValueBarrier),
}

/// A dispatch whose grid has a size of 64 bits in one dimension.
pub struct LongDispatch {
    /// Its grid's size in that dimension means nothing.
    pub packet: hsa_kernel_dispatch_packet_t,
    /// Less than the number of the packet's dimensions.
    pub dimension: usize,
    pub size: u64,
}

impl LongDispatch {
    pub fn grid_size(&self) -> [u64; 3] {
        let mut sizes = [self.packet.grid_size_x, self.packet.grid_size_y, self.packet.grid_size_z].map(u64::from);
        sizes[self.dimension] = self.size;
        sizes[dimensions(&self.packet)..].fill(1);
        sizes
    }
}

/// How many dimensions a dispatch has.
#[inline]
pub fn dimensions(packet: &hsa_kernel_dispatch_packet_t) -> usize {
    usize::from(packet.setup) & ((1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_WIDTH_DIMENSIONS) - 1)
}

pub struct Barrier {
    /// True for barrier-AND, false for barrier-OR.
    pub needs_all: bool,
    pub dependencies: [hsa_signal_t; 5],
}

/// AMD's barrier-value packet, which waits until some bits of one signal meet a condition.
pub struct ValueBarrier {
    pub dependency: hsa_signal_t,
    pub mask: i64,
    pub condition: Condition,
    pub operand: i64,
}

/// The 64 bytes of a slot.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) union RawPacket {
    header: u16,
    dispatch: hsa_kernel_dispatch_packet_t,
    long_dispatch: hsa_ven_gangway_long_dispatch_packet_t,
    /// A barrier-OR packet has the same layout.
    barrier: hsa_barrier_and_packet_t,
    value_barrier: hsa_amd_barrier_value_packet_t,
}

/// Whether a header is that of a finished packet. Zero is what a program leaves when it clears a slot to fill it.
#[inline]
pub(crate) fn is_ready(header: u16) -> bool {
    header != 0 && packet_type(header) != HSA_PACKET_TYPE_INVALID
}

fn packet_type(header: u16) -> hsa_packet_type_t {
    u32::from(header) & ((1 << HSA_PACKET_HEADER_WIDTH_TYPE) - 1)
}

#[inline]
pub(crate) fn has_barrier_bit(header: u16) -> bool {
    header >> HSA_PACKET_HEADER_BARRIER & 1 != 0
}

/// Whether a header is that of a kernel dispatch which may start before earlier packets have completed.
#[inline]
pub(crate) fn is_unordered_dispatch(header: u16) -> bool {
    !has_barrier_bit(header) && packet_type(header) == HSA_PACKET_TYPE_KERNEL_DISPATCH
}

impl RawPacket {
    /// All kinds of packet have it in the same place.
    #[inline]
    pub fn completion_signal(&self) -> hsa_signal_t {
        // SAFETY: as in `decode`.
        unsafe { self.dispatch.completion_signal }
    }

    /// The fence scopes need no decoding: each packet acquires and releases at system scope.
    #[inline]
    pub fn decode(self) -> Result<Packet> {
        // SAFETY: all fields are integers and raw pointers with no padding, for which any bytes will do.
        let (header, dispatch, barrier) = unsafe { (self.header, self.dispatch, self.barrier) };
        match packet_type(header) {
            HSA_PACKET_TYPE_KERNEL_DISPATCH => Ok(Packet::KernelDispatch(dispatch)),
            kind @ (HSA_PACKET_TYPE_BARRIER_AND | HSA_PACKET_TYPE_BARRIER_OR) => Ok(Packet::Barrier(Barrier {
                needs_all: kind == HSA_PACKET_TYPE_BARRIER_AND,
                dependencies: barrier.dep_signal,
            })),
            HSA_PACKET_TYPE_VENDOR_SPECIFIC => self.decode_vendor_specific(),
            kind => Err(unknown_type(kind)),
        }
    }

    #[cold]
    fn decode_vendor_specific(self) -> Result<Packet> {
        // SAFETY: as in `decode`.
        let (packet, long, barrier) = unsafe { (self.dispatch, self.long_dispatch, self.value_barrier) };
        let fits_ours = u32::from(long.format) == HSA_VEN_GANGWAY_PACKET_LONG_DISPATCH;
        let fits_amds = u32::from(barrier.header.AmdFormat) == HSA_AMD_PACKET_TYPE_BARRIER_VALUE;
        // Each vendor's format lies in another field of the other's. AMD's has zeros where ours has the group's size.
        if fits_amds && (!fits_ours || barrier.reserved0 == 0) {
            decode_value_barrier(&barrier)
        } else if fits_ours {
            decode_long_dispatch(packet, &long)
        } else {
            Err(unknown_type(HSA_PACKET_TYPE_VENDOR_SPECIFIC))
        }
    }
}

fn decode_long_dispatch(
    packet: hsa_kernel_dispatch_packet_t,
    long: &hsa_ven_gangway_long_dispatch_packet_t,
) -> Result<Packet> {
    let dimension = usize::from(long.long_dimension);
    if dimension >= dimensions(&packet) {
        return Err(Error::INVALID_PACKET_FORMAT.because("a dispatch's long dimension is none of its dimensions"));
    }
    Ok(Packet::LongDispatch(LongDispatch { packet, dimension, size: long.long_size }))
}

fn decode_value_barrier(packet: &hsa_amd_barrier_value_packet_t) -> Result<Packet> {
    let Some(condition) = Condition::from_number(packet.cond) else {
        return Err(Error::INVALID_PACKET_FORMAT.because("a barrier-value packet has no valid condition"));
    };
    Ok(Packet::ValueBarrier(ValueBarrier {
        dependency: packet.signal,
        mask: packet.mask,
        condition,
        operand: packet.value,
    }))
}

fn unknown_type(kind: hsa_packet_type_t) -> Error {
    Error::INVALID_PACKET_FORMAT.because(format_args!("the agent takes no packets of type {kind}"))
}
