//! Loom models of the signal and queue protocols.
//!
//! The modules with a `path` are the runtime's own source files. They run on `platform` and `slots`, which stand in
//! for the runtime's modules of those names. Loom tries the orders in which the threads can run and the values that
//! each load can return, and fails a model if a thread sleeps for ever or if two accesses to a `Payload` race.
#![cfg(test)]

/// Declares modules of the runtime, of which the models use only a part.
macro_rules! from_runtime {
    ($($name:ident = $path:literal;)*) => {$(
        #[allow(dead_code)]
        #[path = $path]
        mod $name;
    )*};
}

from_runtime! {
    consumer = "../../src/consumer.rs";
    error = "../../src/error.rs";
    handle = "../../src/handle.rs";
    joins = "../../src/joins.rs";
    guard = "../../src/guard.rs";
    memory = "../../src/memory.rs";
    packet = "../../src/packet.rs";
    poison = "../../src/poison.rs";
    queue = "../../src/queue.rs";
    ring = "../../src/ring.rs";
    signal = "../../src/signal.rs";
    supervisor = "../../src/supervisor.rs";
    unit_mask = "../../src/unit_mask.rs";
    wait = "../../src/wait.rs";
}

mod platform;
mod queue_models;
mod signal_models;
mod slots;

use error::{Error, Result};
use handle::Object;
use packet::{Barrier, Packet, ValueBarrier};
use ring::QueueHeader;
use signal::{HandleForm, OwnedSignal, Signal};

/// A spin ends before it would yield.
mod yielding {
    pub fn try_yield() -> bool {
        false
    }

    pub use try_yield as skips_spin;

    pub fn note_vain_spin() {}
}

/// `memory` and `queue` name this type, and no model has an agent.
type AgentId = ();

/// `ring` names these, and no model has a kernel that would read them.
const GROUP_APERTURE: u32 = 0;
const PRIVATE_APERTURE: u32 = 0;

fn new_signal(value: i64) -> OwnedSignal {
    OwnedSignal::new(value, HandleForm::Numbered).unwrap()
}

/// Checks every execution in which threads are preempted no more than this often.
fn check(preemptions: usize, model: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || {
        platform::start_execution();
        slots::start_execution();
        model();
    });
}

/// Plain memory that a protocol hands from one thread to another.
#[derive(Clone, Default)]
struct Payload(std::rc::Rc<loom::cell::Cell<u32>>);

impl Payload {
    fn get(&self) -> u32 {
        self.0.get()
    }

    fn set(&self, value: u32) {
        self.0.set(value);
    }
}
