//! A forked child has its parent's memory and none of its threads.

use crate::lifeline;
use crate::sync::{Padded, lock_briefly};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Each thread has one gate, which few others share. It counts their [delays](Delay), and in units of [`FORKING`] the
/// threads that fork. Once they fork it only lets in a thread that may be inside already.
static GATES: [Padded<AtomicU32>; 1 << GATE_BITS] = [const { Padded(AtomicU32::new(0)) }; 1 << GATE_BITS];
const GATE_BITS: u32 = 6;
const FORKING: u32 = 1 << 20;
/// How long either kind waits for the other. The program's own fork handlers could make them wait for ever.
const PATIENCE: Duration = Duration::from_secs(2);

static FORKS: AtomicU32 = AtomicU32::new(0);

/// Forks are noticed from the moment that the library is loaded, and so before any thread can be inside it.
#[used]
#[unsafe(link_section = ".init_array.00101")]
static CONSTRUCTOR: extern "C" fn() = watch;

extern "C" fn watch() {
    // SAFETY: the handlers only change atomics and close files, and the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

extern "C" fn before() {
    GATES.iter().for_each(|gate| _ = gate.0.fetch_add(FORKING, SeqCst));
    wait_until(|| GATES.iter().all(|gate| gate.0.load(SeqCst).is_multiple_of(FORKING)));
}

extern "C" fn in_parent() {
    GATES.iter().for_each(|gate| _ = gate.0.fetch_sub(FORKING, SeqCst));
}

extern "C" fn in_child() {
    GATES.iter().for_each(|gate| gate.0.store(0, SeqCst));
    FORKS.fetch_add(1, Relaxed);
    lifeline::close_inherited();
}

/// Returns whether the condition was met in time.
#[inline]
fn wait_until(is_met: impl Fn() -> bool) -> bool {
    let mut start = None;
    while !is_met() {
        if start.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_micros(20));
    }
    true
}

/// While one of these exists no thread forks, so that no child finds a short step half done.
pub struct Delay(Process, &'static AtomicU32);

impl Delay {
    #[inline]
    pub fn begin() -> Delay {
        // SAFETY: pthread_self has no preconditions.
        let thread = unsafe { libc::pthread_self() };
        let gate = &GATES[(thread.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - GATE_BITS)) as usize].0;
        let enter = |count: u32| (count < FORKING || !count.is_multiple_of(FORKING)).then_some(count + 1);
        if !wait_until(|| gate.fetch_update(SeqCst, SeqCst, enter).is_ok()) {
            gate.fetch_add(1, SeqCst);
        }
        Delay(Process::current(), gate)
    }
}

impl Drop for Delay {
    #[inline]
    fn drop(&mut self) {
        if self.0.is_current() {
            self.1.fetch_sub(1, SeqCst);
        }
    }
}

/// Tells a process from its ancestors, with no system call.
#[derive(Clone, Copy)]
pub struct Process(u32);

impl Process {
    #[inline]
    pub fn current() -> Process {
        Process(FORKS.load(Relaxed))
    }

    /// How many forks lie behind it.
    #[inline]
    pub(crate) fn generation(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn is_current(self) -> bool {
        self.0 == Process::current().0
    }
}

/// Something with threads, which each process makes for itself on first use. A child never touches its parent's.
pub struct PerProcess<T>(Mutex<Option<(Process, Arc<T>)>>);

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        PerProcess::new()
    }
}

impl<T> PerProcess<T> {
    pub const fn new() -> Self {
        PerProcess(Mutex::new(None))
    }

    pub fn get(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let mut known = lock_briefly(&self.0);
        std::mem::forget(known.take_if(|(maker, _)| !maker.is_current()));
        known.get_or_insert_with(|| (Process::current(), Arc::new(make()))).1.clone()
    }
}
