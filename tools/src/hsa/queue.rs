//! Dispatching a kernel, and waiting for it.

use super::{Kernel, Owned, Runtime, call, check};
use anyhow::Result;
use hsa_sys::*;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

/// The sizes of a dispatch. Unused dimensions have size 1.
pub struct Grid {
    pub dimensions: usize,
    pub size: [u32; 3],
    pub group: [u16; 3],
    /// Bytes of group memory beyond the kernel's own.
    pub dynamic_group_size: u32,
    /// Bytes of private memory beyond the kernel's own.
    pub stack_size: u32,
}

impl Runtime {
    pub fn queue(&self) -> Result<Queue<'_>> {
        /// A failed packet never completes, so this ends the wait with the status, negated.
        unsafe extern "C" fn fail(status: hsa_status_t, _: *mut hsa_queue_t, done: *mut c_void) {
            // SAFETY: the library checks the handle.
            unsafe { hsa_signal_store_screlease(hsa_signal_t { handle: done as u64 }, -i64::from(status)) };
        }
        let mut done = hsa_signal_t::default();
        let mut queue = null_mut();
        // SAFETY: each result goes to a local of its type, and the callback gets the data that it expects.
        unsafe {
            call!(hsa_signal_create(0, 0, null(), &mut done))?;
            let (done, data) = (Owned(done, hsa_signal_destroy), done.handle as *mut c_void);
            call!(hsa_queue_create(self.agent, 64, HSA_QUEUE_TYPE_SINGLE, Some(fail), data, 0, 0, &mut queue))?;
            Ok(Queue { queue: Owned(queue, hsa_queue_destroy), done, runtime: PhantomData })
        }
    }
}

/// A queue that has at most one packet in flight.
pub struct Queue<'a> {
    queue: Owned<*mut hsa_queue_t>,
    done: Owned<hsa_signal_t>,
    runtime: PhantomData<&'a Runtime>,
}

impl Queue<'_> {
    /// Dispatches a kernel and waits for it.
    ///
    /// # Safety
    ///
    /// `arguments` has the kernel's layout, and all memory that the kernel uses on this grid is valid for that use.
    pub unsafe fn run(&mut self, kernel: &Kernel<'_>, grid: &Grid, arguments: *const u8) -> Result<()> {
        const HEADER: u32 = HSA_PACKET_TYPE_KERNEL_DISPATCH
            | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
            | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
        let queue = self.queue.0;
        let done = self.done.0;
        // SAFETY: the queue is alive and empty, so the slot is ours until its header is stored, atomically.
        let left = unsafe {
            let status = hsa_signal_load_relaxed(done);
            check(-status as hsa_status_t, "an earlier dispatch")?;
            hsa_signal_store_relaxed(done, 1);
            let index = hsa_queue_add_write_index_relaxed(queue, 1);
            let ring = (*queue).base_address.cast::<hsa_kernel_dispatch_packet_t>();
            let slot = ring.add(index as usize % (*queue).size as usize);
            [(*slot).workgroup_size_x, (*slot).workgroup_size_y, (*slot).workgroup_size_z] = grid.group;
            [(*slot).grid_size_x, (*slot).grid_size_y, (*slot).grid_size_z] = grid.size;
            (*slot).private_segment_size = kernel.private_size.saturating_add(grid.stack_size);
            (*slot).group_segment_size = kernel.group_size + grid.dynamic_group_size;
            (*slot).kernel_object = kernel.object;
            (*slot).kernarg_address = arguments.cast_mut().cast();
            (*slot).completion_signal = done;
            AtomicU32::from_ptr(slot.cast()).store(HEADER | (grid.dimensions as u32) << 16, Ordering::Release);
            hsa_signal_store_screlease((*queue).doorbell_signal, index as i64);
            hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, u64::MAX, HSA_WAIT_STATE_BLOCKED)
        };
        check(-left as hsa_status_t, "the dispatch")
    }
}
