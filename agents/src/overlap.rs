//! Dispatches without the barrier bit run beside each other, where that keeps more cores busy.
//!
//! A queue's own thread still waits for all its packets. Before a dispatch that leaves cores free and may take a while, it sets
//! that packet aside, and the pool's workers *assist*: each takes such dispatches for as long as it finds them ready.

use crate::policy::{Length, Plan};
use crate::pool::{Errand, Pool, Watch};
use crate::processor::{LastKernel, Processor, without_panic};
use crate::variants::Variants;
use crate::worker::Worker;
use gangway_host::cores;
use gangway_runtime::wait::{self, MICROSECOND};
use gangway_runtime::{Consumer, Kernel, Queue, Result, Table};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// How long an assistant looks for a packet, if it is new or its last one took longer than this.
const SPIN_FOR_PACKET: u64 = 20 * MICROSECOND;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Owner,
    Assistant,
}

/// What all threads need that run one queue's packets.
pub struct Station {
    pub queue: Arc<Queue>,
    pub kernels: Arc<Table<Kernel>>,
    /// That of the queue's compute units.
    pub pool: Arc<Pool>,
    pub variants: Variants,
    /// Whether an assistant has been sent for and has not come yet.
    expects_assistant: AtomicBool,
    /// Whether the queue has gone to other compute units.
    is_closed: AtomicBool,
}

/// It may wait long for a free worker, and must not keep a queue that is destroyed meanwhile.
struct Invitation(Weak<Station>);

impl Station {
    pub fn new(queue: Arc<Queue>, kernels: Arc<Table<Kernel>>, pool: Arc<Pool>, variants: Variants) -> Arc<Station> {
        Arc::new(Station { queue, kernels, pool, variants, expects_assistant: false.into(), is_closed: false.into() })
    }

    pub fn move_to(&self, pool: Arc<Pool>) -> Arc<Station> {
        self.is_closed.store(true, Relaxed);
        Station::new(self.queue.clone(), self.kernels.clone(), pool, self.variants)
    }

    /// Lets later packets start during a dispatch, if that is worth it. The watch is for those that come late.
    pub fn share_queue(self: &Arc<Self>, consumer: &mut Consumer, plan: &Plan, role: Role) -> Option<Watch> {
        let leaves_cores = plan.helpers + 1 < self.pool.threads();
        if !consumer.expects_overlap() || !leaves_cores || plan.length == Length::Short {
            return None;
        }
        consumer.set_aside();
        let core = cores::current();
        let is_worth_a_guess = role == Role::Owner && plan.length == Length::Long;
        if is_worth_a_guess || plan.length >= Length::Medium && self.queue.has_packet_for_assistant() {
            self.invite(core);
        }
        let station = (role == Role::Owner).then(|| self.clone())?;
        Some(self.pool.while_slow(move |_| {
            if station.queue.has_packet_for_assistant() {
                station.invite(core);
            }
            true
        }))
    }

    fn invite(self: &Arc<Self>, core: usize) {
        if !self.expects_assistant.swap(true, Relaxed) {
            self.pool.send(Arc::new(Invitation(Arc::downgrade(self))), core);
        }
    }

    fn assist(self: &Arc<Self>, consumer: &mut Consumer, worker: &Worker) -> Result<()> {
        let processor = Processor::new(self, worker, Role::Assistant);
        let mut last = LastKernel::default();
        let mut patience = SPIN_FOR_PACKET;
        while !self.is_closed.load(Relaxed)
            && let Some(packet) = wait::spin(patience, || consumer.try_receive())
        {
            let start = wait::now();
            processor.process(&packet?, consumer, &mut last)?;
            // Short dispatches gain nothing from two threads that fight for them.
            patience = if wait::now() - start < SPIN_FOR_PACKET { 0 } else { SPIN_FOR_PACKET };
        }
        Ok(())
    }
}

impl Errand for Invitation {
    fn is_wanted(&self) -> bool {
        self.0.strong_count() != 0
    }

    fn run(&self, worker: &Worker) {
        let Some(station) = self.0.upgrade() else { return };
        station.expects_assistant.store(false, Relaxed);
        station.queue.assist(|consumer| without_panic(|| station.assist(consumer, worker)));
    }
}
