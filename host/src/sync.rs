//! Locks that outlive a panic: one failed call must not fail all later ones.
//!
//! These are the standard library's, which use no thread-local storage and so work from exit handlers.

use crate::fork::Delay;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// For what only one process ever uses: a forked child could find the lock held for good.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A lock that is held only for a moment, and never across a fork.
///
/// Its holder may take more of this kind, but must not wait for any other [`lock`], whose holder the fork may have stopped.
pub struct Brief<Guard> {
    guard: Guard,
    _delay: Delay,
}

impl<Guard> Brief<Guard> {
    fn take(lock: impl FnOnce() -> Result<Guard, PoisonError<Guard>>) -> Self {
        Brief { _delay: Delay::begin(), guard: lock().unwrap_or_else(PoisonError::into_inner) }
    }
}

impl<Guard: Deref> Deref for Brief<Guard> {
    type Target = Guard::Target;

    fn deref(&self) -> &Guard::Target {
        &self.guard
    }
}

impl<Guard: DerefMut> DerefMut for Brief<Guard> {
    fn deref_mut(&mut self) -> &mut Guard::Target {
        &mut self.guard
    }
}

pub fn lock_briefly<T>(mutex: &Mutex<T>) -> Brief<MutexGuard<'_, T>> {
    Brief::take(|| mutex.lock())
}

pub fn read<T>(lock: &RwLock<T>) -> Brief<RwLockReadGuard<'_, T>> {
    Brief::take(|| lock.read())
}

pub fn write<T>(lock: &RwLock<T>) -> Brief<RwLockWriteGuard<'_, T>> {
    Brief::take(|| lock.write())
}

/// A [`OnceLock`] that no forked child finds half set, and would then wait for without end.
#[derive(Clone)]
pub struct SetOnce<T>(OnceLock<T>);

impl<T> SetOnce<T> {
    pub const fn new() -> Self {
        SetOnce(OnceLock::new())
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    /// `make` runs as under a [`Brief`] lock.
    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let _delay = Delay::begin();
            self.0.get_or_init(make)
        })
    }

    pub fn take(&mut self) -> Option<T> {
        self.0.take()
    }
}

impl<T> Default for SetOnce<T> {
    fn default() -> Self {
        SetOnce::new()
    }
}

impl<T> From<T> for SetOnce<T> {
    fn from(value: T) -> Self {
        SetOnce(value.into())
    }
}

/// A value with a cache line of its own, and the neighbouring line that CPUs fetch with it.
#[derive(Default)]
#[repr(align(128))]
pub struct Padded<T>(pub T);
