//! A queue that runs one packet at a time.

use crate::library::{AGENT, hsa, must};
use hsa_sys::*;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

const HEADER: u32 = HSA_PACKET_TYPE_KERNEL_DISPATCH
    | (HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE)
    | (HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE);

pub(crate) struct Queue {
    pub queue: *mut hsa_queue_t,
    pub done: hsa_signal_t,
}

/// Ends the wait for the packet, with the negated status in its signal.
extern "C" fn on_error(status: hsa_status_t, _queue: *mut hsa_queue_t, done: *mut c_void) {
    // SAFETY: the call takes no pointer.
    unsafe { hsa!(hsa_signal_store_release(hsa_signal_t { handle: done.addr() as u64 }, -i64::from(status))) }
}

impl Queue {
    pub fn new() -> Queue {
        let mut queue = ptr::null_mut();
        let mut done = hsa_signal_t::default();
        let mut size = 0_u32;
        let kind = HSA_QUEUE_TYPE_SINGLE;
        let unknown = u32::MAX;
        // SAFETY: every pointer outlives its call.
        unsafe {
            must!(hsa_agent_get_info(*AGENT, HSA_AGENT_INFO_QUEUE_MIN_SIZE, (&raw mut size).cast()));
            must!(hsa_signal_create(0, 0, ptr::null(), &raw mut done));
            let size = size.max(4);
            let data = ptr::without_provenance_mut(done.handle as usize);
            must!(hsa_queue_create(*AGENT, size, kind, Some(on_error), data, unknown, unknown, &raw mut queue));
        }
        Queue { queue, done }
    }

    /// Fills in the packet's header and completion signal, and hands it over.
    pub fn submit(&self, packet: hsa_kernel_dispatch_packet_t) {
        let packet = hsa_kernel_dispatch_packet_t { completion_signal: self.done, ..packet };
        // SAFETY: the slot is free, since all earlier packets have run. Its first word, which hands it over, goes last.
        unsafe {
            hsa!(hsa_signal_store_release(self.done, 1));
            let index = hsa!(hsa_queue_add_write_index_relaxed(self.queue, 1));
            let hsa_queue_t { base_address, size, doorbell_signal, .. } = *self.queue;
            let slot = base_address.cast::<hsa_kernel_dispatch_packet_t>().add((index % u64::from(size)) as usize);
            let words = slot.cast::<u32>();
            let count = size_of_val(&packet) / 4;
            words.add(1).copy_from_nonoverlapping((&raw const packet).cast::<u32>().add(1), count - 1);
            AtomicU32::from_ptr(words).store(HEADER | (u32::from(packet.setup) << 16), Ordering::Release);
            hsa!(hsa_signal_store_release(doorbell_signal, index as i64));
        }
    }

    /// Waits until the packet has run or has stopped the queue.
    pub fn wait(&self) -> Result<(), hsa_status_t> {
        let condition = HSA_SIGNAL_CONDITION_LT;
        let state = HSA_WAIT_STATE_BLOCKED;
        loop {
            // SAFETY: the call takes no pointer.
            match unsafe { hsa!(hsa_signal_wait_acquire(self.done, condition, 1, u64::MAX, state)) } {
                1.. => {}
                0 => return Ok(()),
                negated => return Err(-negated as hsa_status_t),
            }
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: the queue is not used again.
        unsafe {
            must!(hsa_queue_destroy(self.queue));
            must!(hsa_signal_destroy(self.done));
        }
    }
}
