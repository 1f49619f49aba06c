//! What several threads write during one dispatch. A write takes its cache line from all other cores, so the tests count them.

use gangway_host::sync::Padded;
use std::ops::Deref;
use std::sync::Arc;

/// A value with a cache line of its own.
#[derive(Default)]
pub struct Line<T>(Padded<T>);

impl<T> Line<T> {
    pub fn new(value: T) -> Line<T> {
        Line(Padded(value))
    }

    #[inline]
    pub fn for_reading(&self) -> &T {
        &self.0.0
    }

    /// Taking a lock is writing too.
    #[inline]
    pub fn for_writing(&self) -> &T {
        note_write(std::ptr::from_ref(self).addr());
        &self.0.0
    }
}

/// A counted reference, whose count has a line of its own.
pub struct Counted<T>(Arc<Padded<T>>);

impl<T> Counted<T> {
    pub fn new(value: T) -> Counted<T> {
        Counted(Arc::new(Padded(value)))
    }

    fn note_change(&self) {
        note_write(Arc::as_ptr(&self.0).addr() - align_of::<Padded<T>>());
    }
}

impl<T> Clone for Counted<T> {
    fn clone(&self) -> Counted<T> {
        self.note_change();
        Counted(self.0.clone())
    }
}

impl<T> Drop for Counted<T> {
    fn drop(&mut self) {
        self.note_change();
    }
}

impl<T> Deref for Counted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}

#[cfg(not(test))]
#[inline(always)]
fn note_write(_line: usize) {}

#[cfg(test)]
use crate::pool::tests::note_write;
