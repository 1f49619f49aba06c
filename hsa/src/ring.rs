//! An AQL queue with a completion signal for each of its slots.
//!
//! No signal is ever reset. Each lap of the ring takes one from it, so a packet's index tells which value means that it
//! is done, and that stays true however late somebody looks.

use crate::raw::{Owned, call};
use crate::{Agent, Error, Result, Signal};
use hsa_sys::*;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

const FENCES: u32 = HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
    | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
/// It is added to every signal once an error has stopped the queue, which ends all waits.
const STOPPED: i64 = i64::MIN / 2;

#[derive(Clone, Copy)]
pub struct Grid {
    pub dimensions: u16,
    /// Their product fits 64 bits, so at most one does not fit 32.
    pub size: [u64; 3],
    pub group: [u16; 3],
}

/// A kernel dispatch. Its segment sizes include the kernel's own.
pub struct Packet {
    pub kernel_object: u64,
    pub grid: Grid,
    pub kernarg: *const u8,
    pub group_segment_size: u32,
    pub private_segment_size: u32,
}

pub struct Ring {
    /// First, so that its callback is over before the signals go.
    queue: Owned<*mut hsa_queue_t>,
    signals: Box<Signals>,
    agent: hsa_agent_t,
    /// The nanoseconds of one timestamp.
    tick: u64,
}

// SAFETY: the HSA API takes a queue's pointer from any thread, and the fields behind it never change.
unsafe impl Send for Ring {}
// SAFETY: as for Send.
unsafe impl Sync for Ring {}

struct Signals {
    slots: Vec<Signal>,
    /// The status that stopped the queue, or zero.
    error: AtomicU32,
}

impl Ring {
    pub const SIZE: usize = 256;

    pub fn new(agent: &Agent, is_profiled: bool) -> Result<Arc<Ring>> {
        unsafe extern "C" fn stopped(status: hsa_status_t, _: *mut hsa_queue_t, signals: *mut c_void) {
            // SAFETY: the data is the ring's signals, which outlive the queue.
            unsafe {
                let signals = &*signals.cast::<Signals>();
                signals.error.store(status, Ordering::SeqCst);
                signals.slots.iter().for_each(|signal| hsa_signal_add_screlease(signal.handle(), STOPPED));
            }
        }
        let slots = (0..Ring::SIZE).map(|_| Signal::new(0)).collect::<Result<_>>()?;
        let signals = Box::new(Signals { slots, error: AtomicU32::new(0) });
        let mut queue = null_mut();
        let size = Ring::SIZE as u32;
        // SAFETY: each result goes to a local of its type, and the callback gets the data that it expects.
        unsafe {
            let data = (&raw const *signals).cast_mut().cast();
            call!(hsa_queue_create(agent.handle, size, HSA_QUEUE_TYPE_SINGLE, Some(stopped), data, 0, 0, &mut queue))?;
            let ring = Ring { queue: Owned(queue, hsa_queue_destroy), signals, agent: agent.handle, tick: agent.tick };
            call!(hsa_amd_profiling_set_profiler_enabled(queue, is_profiled.into())).map(|()| Arc::new(ring))
        }
    }

    /// Keeps its kernels to these compute units, of which there is at least one.
    pub fn keep_to(&self, units: &[u32]) -> Result {
        let last = units.iter().max().copied().unwrap_or(0);
        let mut mask = vec![0u32; (last / u32::BITS) as usize + 1];
        for unit in units {
            mask[(unit / u32::BITS) as usize] |= 1 << (unit % u32::BITS);
        }
        // SAFETY: the mask has that many bits.
        unsafe { call!(hsa_amd_queue_cu_set_mask(self.queue.0, mask.len() as u32 * u32::BITS, mask.as_ptr())) }
    }

    /// What a kernel takes.
    pub fn as_raw(&self) -> *mut hsa_queue_t {
        self.queue.0
    }

    pub fn is_stopped(&self) -> bool {
        self.signals.error.load(Ordering::SeqCst) != 0
    }

    /// Submits a packet that waits for all earlier ones.
    ///
    /// # Safety
    ///
    /// As for [`Ring::submit_with`].
    pub unsafe fn submit(self: &Arc<Self>, packet: &Packet) -> Ticket {
        // SAFETY: the caller's promise.
        unsafe { self.submit_with(packet, true) }
    }

    /// # Safety
    ///
    /// One thread submits at a time, and only if none but the last [`Ring::SIZE`] - 1 packets are pending. The kernel, its
    /// arguments and the memory that it uses live until the ticket is no longer pending.
    pub unsafe fn submit_with(self: &Arc<Self>, packet: &Packet, has_barrier_bit: bool) -> Ticket {
        let grid = &packet.grid;
        let queue = self.queue.0;
        // SAFETY: the slot is free, so it is ours until its header is stored, atomically.
        unsafe {
            let ticket = Ticket { ring: self.clone(), index: hsa_queue_load_write_index_relaxed(queue) };
            let slot = (*queue).base_address.cast::<hsa_kernel_dispatch_packet_t>().add(ticket.slot());
            [(*slot).workgroup_size_x, (*slot).workgroup_size_y, (*slot).workgroup_size_z] = grid.group;
            [(*slot).grid_size_x, (*slot).grid_size_y, (*slot).grid_size_z] = grid.size.map(|size| size as u32);
            (*slot).private_segment_size = packet.private_segment_size;
            (*slot).group_segment_size = packet.group_segment_size;
            (*slot).kernel_object = packet.kernel_object;
            (*slot).kernarg_address = packet.kernarg.cast_mut().cast();
            (*slot).completion_signal = ticket.signal();
            // The two kinds of packet differ only in the fields that an ordinary one reserves.
            let kind = match grid.size.iter().position(|&size| size > u32::MAX.into()) {
                None => {
                    (*slot).reserved0 = 0;
                    (*slot).reserved2 = 0;
                    HSA_PACKET_TYPE_KERNEL_DISPATCH
                }
                Some(dimension) => {
                    let long = slot.cast::<hsa_ven_gangway_long_dispatch_packet_t>();
                    (*long).format = HSA_VEN_GANGWAY_PACKET_LONG_DISPATCH as u8;
                    (*long).long_dimension = dimension as u8;
                    (*long).long_size = grid.size[dimension];
                    HSA_PACKET_TYPE_VENDOR_SPECIFIC
                }
            };
            let barrier = u32::from(has_barrier_bit) << HSA_PACKET_HEADER_BARRIER;
            let header_and_setup = kind | barrier | FENCES | u32::from(grid.dimensions) << 16;
            AtomicU32::from_ptr(slot.cast()).store(header_and_setup, Ordering::Release);
            hsa_queue_store_write_index_screlease(queue, ticket.index + 1);
            hsa_signal_store_screlease((*queue).doorbell_signal, ticket.index as i64);
            ticket
        }
    }
}

/// A packet that has been submitted.
#[derive(Clone)]
pub struct Ticket {
    ring: Arc<Ring>,
    index: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Pending,
    Done,
    /// This packet stopped the queue.
    Failed(hsa_status_t),
    /// Another one did.
    Abandoned,
}

impl Ticket {
    fn slot(&self) -> usize {
        self.index as usize % Ring::SIZE
    }

    fn signal(&self) -> hsa_signal_t {
        self.ring.signals.slots[self.slot()].handle()
    }

    /// The signal's value while the packet is pending.
    fn pending_value(&self) -> i64 {
        -((self.index / Ring::SIZE as u64) as i64)
    }

    pub fn progress(&self) -> Progress {
        // SAFETY: the signal lives as long as the ring.
        let value = unsafe { hsa_signal_load_scacquire(self.signal()) };
        if value > STOPPED {
            return if value < self.pending_value() { Progress::Done } else { Progress::Pending };
        }
        // SAFETY: so does the queue. Its read index stays at the packet that has stopped it.
        let culprit = unsafe { hsa_queue_load_read_index_scacquire(self.ring.queue.0) };
        if value - STOPPED < self.pending_value() {
            Progress::Done
        } else if self.index == culprit {
            Progress::Failed(self.ring.signals.error.load(Ordering::SeqCst))
        } else {
            Progress::Abandoned
        }
    }

    /// Returns once the packet is no longer pending.
    pub fn wait(&self) {
        let signal = self.signal();
        let value = self.pending_value();
        // SAFETY: the signal lives as long as the ring.
        unsafe { hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, value, u64::MAX, HSA_WAIT_STATE_BLOCKED) };
    }

    /// Waits, and gives the error that has stopped the queue unless the packet is done.
    pub fn finish(&self) -> Result {
        self.wait();
        match self.progress() {
            Progress::Done => Ok(()),
            Progress::Failed(status) => Err(Error { call: "the dispatch", status }),
            Progress::Pending | Progress::Abandoned => {
                Err(Error { call: "an earlier dispatch", status: self.ring.signals.error.load(Ordering::SeqCst) })
            }
        }
    }

    /// Has the runtime's thread for handlers call `action` once the packet is no longer pending.
    pub fn then<F: FnOnce() + Send + 'static>(self, action: F) -> Result {
        unsafe extern "C" fn handler<F: FnOnce()>(_: hsa_signal_value_t, data: *mut c_void) -> bool {
            // SAFETY: the data is the box below, and a handler that returns false is called once.
            let (_ticket, action) = *unsafe { Box::from_raw(data.cast::<(Ticket, F)>()) };
            // A panic has been printed, and must not reach the runtime.
            let _ = catch_unwind(AssertUnwindSafe(action));
            false
        }
        let signal = self.signal();
        let value = self.pending_value();
        let data = Box::into_raw(Box::new((self, action)));
        // SAFETY: the box keeps the signal alive, and is the handler's unless the call fails.
        unsafe {
            call!(hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_LT, value, Some(handler::<F>), data.cast()))
                .inspect_err(|_| drop(Box::from_raw(data)))
        }
    }

    /// The nanoseconds at which a profiled packet started and ended. They last until its slot is used again.
    pub fn times(&self) -> [u64; 2] {
        let mut time = hsa_amd_profiling_dispatch_time_t { start: 0, end: 0 };
        // SAFETY: the result goes to a local of its type.
        unsafe { hsa_amd_profiling_get_dispatch_time(self.ring.agent, self.signal(), &mut time) };
        [time.start, time.end].map(|ticks| ticks * self.ring.tick)
    }
}
