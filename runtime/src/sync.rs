//! Locks that outlive a panic: one failed call must not fail all later ones.
//!
//! These are the standard library's, which use no thread-local storage and so work from exit handlers.

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn read<T>(lock: &RwLock<T>) -> RwLockReadGuard<'_, T> {
    lock.read().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn write<T>(lock: &RwLock<T>) -> RwLockWriteGuard<'_, T> {
    lock.write().unwrap_or_else(PoisonError::into_inner)
}

/// A value with a cache line of its own, and the neighbouring line that CPUs fetch with it.
#[derive(Default)]
#[repr(align(128))]
pub struct Padded<T>(pub T);
