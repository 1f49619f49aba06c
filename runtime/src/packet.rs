//! AQL packets, once they are out of their ring.

use crate::{Error, Result};
use hsa_sys::*;

pub enum Packet {
    KernelDispatch(hsa_kernel_dispatch_packet_t),
    Barrier(Barrier),
}

pub struct Barrier {
    /// True for barrier-AND, false for barrier-OR.
    pub needs_all: bool,
    pub dependencies: [hsa_signal_t; 5],
    pub completion_signal: hsa_signal_t,
}

impl Packet {
    pub fn completion_signal(&self) -> hsa_signal_t {
        match self {
            Packet::KernelDispatch(dispatch) => dispatch.completion_signal,
            Packet::Barrier(barrier) => barrier.completion_signal,
        }
    }
}

/// The 64 bytes of a slot.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) union RawPacket {
    header: u16,
    dispatch: hsa_kernel_dispatch_packet_t,
    /// A barrier-OR packet has the same layout.
    barrier: hsa_barrier_and_packet_t,
}

/// Whether a header is that of a finished packet. Zero is what a program leaves when it clears a slot to fill it.
#[inline]
pub(crate) fn is_ready(header: u16) -> bool {
    header != 0 && packet_type(header) != HSA_PACKET_TYPE_INVALID
}

fn packet_type(header: u16) -> hsa_packet_type_t {
    u32::from(header) & ((1 << HSA_PACKET_HEADER_WIDTH_TYPE) - 1)
}

impl RawPacket {
    /// The barrier bit and the fence scopes need no decoding: packets of a queue never overlap, and each one
    /// acquires and releases at system scope.
    #[inline]
    pub fn decode(self) -> Result<Packet> {
        // SAFETY: all fields are integers and raw pointers with no padding, for which any bytes will do.
        let (header, dispatch, barrier) = unsafe { (self.header, self.dispatch, self.barrier) };
        match packet_type(header) {
            HSA_PACKET_TYPE_KERNEL_DISPATCH => Ok(Packet::KernelDispatch(dispatch)),
            kind @ (HSA_PACKET_TYPE_BARRIER_AND | HSA_PACKET_TYPE_BARRIER_OR) => Ok(Packet::Barrier(Barrier {
                needs_all: kind == HSA_PACKET_TYPE_BARRIER_AND,
                dependencies: barrier.dep_signal,
                completion_signal: barrier.completion_signal,
            })),
            kind => {
                Err(Error::INVALID_PACKET_FORMAT.because(format_args!("the agent takes no packets of type {kind}")))
            }
        }
    }
}
