//! The runtime's `platform` module, on loom. All of an execution's threads share one thread of the system's.

use loom::sync::atomic;
use loom::thread::Thread;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};

pub use loom::sync::atomic::fence;
pub use loom::sync::{Mutex, MutexGuard};

/// A spinner polls once and then sleeps. More polls would only multiply the executions.
pub const POLLS_PER_TURN: u32 = 0;

thread_local! {
    static CLOCK: Cell<u64> = const { Cell::new(0) };
    /// The thread that sleeps on each futex, by the word's address.
    static SLEEPERS: RefCell<HashMap<usize, Thread>> = RefCell::default();
    /// Loom's atomic for each word of plain memory that is used as one.
    static WORDS: RefCell<HashMap<usize, &'static AtomicU32>> = RefCell::default();
}

pub fn start_execution() {
    CLOCK.set(0);
    SLEEPERS.take();
    WORDS.take();
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

pub use lock as lock_briefly;

/// A second passes between any two calls, which ends every spin.
pub fn now() -> u64 {
    CLOCK.replace(CLOCK.get() + crate::wait::SECOND)
}

/// Never times out, so that no timeout hides a lost wake.
pub fn futex_wait(word: &AtomicU32, value: u32, _timeout: Option<u64>) {
    // An update reads the latest value, as the kernel does, and loom runs no other thread before this one parks.
    if word.atomic.fetch_add(0, Relaxed) == value {
        SLEEPERS.with_borrow_mut(|sleepers| sleepers.insert(std::ptr::from_ref(word).addr(), loom::thread::current()));
        loom::thread::park();
    }
}

pub fn futex_wake(word: &AtomicU32) {
    if let Some(sleeper) = SLEEPERS.with_borrow_mut(|sleepers| sleepers.remove(&std::ptr::from_ref(word).addr())) {
        sleeper.unpark();
    }
}

/// Loom has sequential consistency only for fences, so each such write gets one after it.
fn fenced<T>(order: Ordering, result: T) -> T {
    if order == SeqCst {
        fence(SeqCst);
    }
    result
}

macro_rules! atomics {
    ($($name:ident: $value:ty;)*) => {$(
        #[derive(Default)]
        pub struct $name {
            atomic: atomic::$name,
            /// The address of the plain memory that it stands for, or 0.
            plain: usize,
        }

        #[allow(dead_code, reason = "no type needs every operation")]
        impl $name {
            pub fn new(value: $value) -> Self {
                $name { atomic: atomic::$name::new(value), plain: 0 }
            }

            pub fn load(&self, order: Ordering) -> $value {
                self.atomic.load(order)
            }

            pub fn store(&self, value: $value, order: Ordering) {
                self.atomic.store(value, order);
                if self.plain != 0 {
                    // SAFETY: the promise of `from_ptr`'s caller.
                    unsafe { (self.plain as *mut $value).write(value) };
                }
                fenced(order, ());
            }

            pub fn compare_exchange(
                &self,
                expected: $value,
                value: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                fenced(success, self.atomic.compare_exchange(expected, value, success, failure))
            }

            atomics!(@updates $value: swap fetch_add fetch_sub fetch_and fetch_or fetch_xor);
        }
    )*};
    (@updates $value:ty: $($update:ident)*) => {$(
        pub fn $update(&self, value: $value, order: Ordering) -> $value {
            fenced(order, self.atomic.$update(value, order))
        }
    )*};
}

atomics! {
    AtomicI64: i64;
    AtomicU32: u32;
    AtomicU64: u64;
}

impl AtomicU32 {
    /// A packet's header. Stores reach the ring's memory too, from where the whole packet is copied.
    ///
    /// # Safety
    ///
    /// The word is aligned, and valid for as long as the result is used.
    pub unsafe fn from_ptr<'a>(word: *mut u32) -> &'a AtomicU32 {
        let plain = word as usize;
        let new = || &*Box::leak(Box::new(AtomicU32 { plain, ..AtomicU32::default() }));
        WORDS.with_borrow_mut(|words| *words.entry(plain).or_insert_with(new))
    }
}
