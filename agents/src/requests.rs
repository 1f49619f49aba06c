//! What kernels ask of the runtime: signals, queue indexes, the time, their place on the agent and some of libm.

use crate::library::library;
use crate::wave_slots::UNIT_WAVEFRONTS;
use crate::worker::Worker;
use gangway_code_object::abi::{Library, Request};
use gangway_runtime::wait::{self, MICROSECOND, TICK};
use gangway_runtime::{Condition, QueueHeader, Signal};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// How long a waiting work-item only takes turns with the others, and how long its group then sleeps in each round.
const BUSY_WAIT: u64 = 200 * MICROSECOND / TICK;
const SLEEP: u64 = 1000 * MICROSECOND / TICK;

/// The work-item that asks.
pub struct Asker<'a> {
    pub group_items: u64,
    pub worker: &'a Worker,
    pub cancel: &'a AtomicU32,
}

impl Asker<'_> {
    /// Lets the group's other work-items run. Returns false if the dispatch has been cancelled.
    fn pause(&self) -> bool {
        self.worker.pause();
        self.cancel.load(Relaxed) == 0
    }
}

/// Takes any request but a report, a print, a collective one or one for an image. As in the C API, an operation on a bad handle does nothing and gives 0.
pub fn serve(asker: &Asker, request: Request, target: u64, a: u64, b: u64) -> u64 {
    let on_signal =
        |operate: &dyn Fn(Signal, i64) -> i64| Signal::from_handle(target).map_or(0, |s| operate(s, a as i64) as u64);
    let on_queue =
        |operate: &dyn Fn(&QueueHeader) -> u64| QueueHeader::from_pointer(target as *const _).map_or(0, operate);
    let wait = |condition| wait_for(asker, target, condition, a as i64, b) as u64;
    let calculate = |function| library(function, f64::from_bits(target), f64::from_bits(a)).to_bits();
    match request {
        Request::Timestamp => wait::now() / TICK,
        Request::SignalLoad => on_signal(&|signal, _| signal.load()),
        Request::SignalExchange => on_signal(&Signal::exchange),
        Request::SignalCompareExchange => on_signal(&|signal, expected| signal.compare_exchange(expected, b as i64)),
        Request::SignalAdd => on_signal(&Signal::fetch_add),
        Request::SignalSubtract => on_signal(&Signal::fetch_sub),
        Request::SignalAnd => on_signal(&Signal::fetch_and),
        Request::SignalOr => on_signal(&Signal::fetch_or),
        Request::SignalXor => on_signal(&Signal::fetch_xor),
        Request::WaitEqual => wait(Condition::Equal),
        Request::WaitNotEqual => wait(Condition::NotEqual),
        Request::WaitLess => wait(Condition::Less),
        Request::WaitGreaterOrEqual => wait(Condition::GreaterOrEqual),
        Request::LoadReadIndex => on_queue(&|queue| queue.read_index().load(SeqCst)),
        Request::StoreReadIndex => on_queue(&|queue| queue.read_index().swap(a, SeqCst)),
        Request::LoadWriteIndex => on_queue(&|queue| queue.write_index().load(SeqCst)),
        Request::StoreWriteIndex => on_queue(&|queue| queue.write_index().swap(a, SeqCst)),
        Request::AddWriteIndex => on_queue(&|queue| queue.write_index().fetch_add(a, SeqCst)),
        Request::CompareExchangeWriteIndex => {
            on_queue(&|queue| queue.write_index().compare_exchange(a, b, SeqCst, SeqCst).unwrap_or_else(|found| found))
        }
        Request::ComputeUnit => asker.worker.wave_slot(asker.cancel).map_or(0, |slot| slot.unit.into()),
        Request::LastComputeUnit => u64::from(asker.worker.wave_slots.units - 1),
        Request::Wavefront => {
            asker.worker.wave_slot(asker.cancel).map_or(0, |slot| u64::from(slot.first_wavefront) + target)
        }
        Request::LastWavefront => u64::from(UNIT_WAVEFRONTS - 1),
        Request::Erfc => calculate(Library::Erfc),
        Request::Gamma => calculate(Library::Tgamma),
        Request::Fmod => calculate(Library::Fmod),
        Request::Remainder => calculate(Library::Remainder),
        Request::Interrupt => {
            Signal::interrupt(target as u32);
            0
        }
        _ => 0,
    }
}

/// The work-item that is waited for may be of the same group, so this never keeps the thread for long.
fn wait_for(asker: &Asker, handle: u64, condition: Condition, operand: i64, timeout: u64) -> i64 {
    let start = wait::now();
    while let Ok(signal) = Signal::from_handle(handle) {
        let waited = (wait::now() - start) / TICK;
        let slice = if waited < BUSY_WAIT { 0 } else { SLEEP / asker.group_items };
        let value = signal.wait(condition, operand, slice.min(timeout.saturating_sub(waited)), false);
        if condition.holds(value, operand) || waited >= timeout || !asker.pause() {
            return value;
        }
    }
    0
}
