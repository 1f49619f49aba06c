//! Locks that outlive a panic: one failed call must not fail all later ones.
//!
//! These are the standard library's, which use no thread-local storage and so work from exit handlers.

use crate::fork::Delay;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A lock that is held only for a moment, and never across a fork.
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

/// A value with a cache line of its own, and the neighbouring line that CPUs fetch with it.
#[derive(Default)]
#[repr(align(128))]
pub struct Padded<T>(pub T);
