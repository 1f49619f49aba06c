//! Checked handles for objects that no fast path looks up.

use crate::{Error, Result};
use gangway_host::sync::{read, write};
use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

/// Something that programs hold by a handle.
pub trait Object: Send + Sync + 'static {
    /// What a stale, foreign or made-up handle gets.
    const INVALID: Error;
    /// What the last shut-down calls those that the program left.
    const KIND: &str = "other objects";
}

/// A handle that this process never gives again, for any type.
pub(crate) fn fresh() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0x4757_0000_0000_0000);
    NEXT.fetch_add(1, Relaxed)
}

/// The live objects of one type.
pub struct Table<T>(RwLock<BTreeMap<u64, Arc<T>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(RwLock::default())
    }
}

impl<T: Object> Table<T> {
    /// Returns the object's new handle.
    pub fn insert(&self, object: impl Into<Arc<T>>) -> u64 {
        let handle = fresh();
        self.insert_as(handle, object);
        handle
    }

    /// For an object that has a handle of its own, such as its address.
    pub(crate) fn insert_as(&self, handle: u64, object: impl Into<Arc<T>>) {
        write(&self.0).insert(handle, object.into());
    }

    pub fn get(&self, handle: u64) -> Result<Arc<T>> {
        read(&self.0).get(&handle).cloned().ok_or(T::INVALID)
    }

    /// For objects whose handles are addresses.
    pub(crate) fn at_or_before(&self, handle: u64) -> Option<Arc<T>> {
        read(&self.0).range(..=handle).next_back().map(|(_, object)| object.clone())
    }

    /// Ends the handle. The object lives on until the calls that are using it return.
    pub fn remove(&self, handle: u64) -> Result<Arc<T>> {
        write(&self.0).remove(&handle).ok_or(T::INVALID)
    }

    /// Each object with its handle, the oldest first.
    pub fn all(&self) -> Vec<(u64, Arc<T>)> {
        read(&self.0).iter().map(|(&handle, object)| (handle, object.clone())).collect()
    }

    pub(crate) fn remove_all(&self) -> Vec<Arc<T>> {
        std::mem::take(&mut *write(&self.0)).into_values().collect()
    }

    pub(crate) fn sum(&self, measure: impl Fn(&T) -> usize) -> usize {
        read(&self.0).values().map(|object| measure(object)).sum()
    }

    pub(crate) fn count(&self) -> usize {
        read(&self.0).len()
    }
}

/// A table of any type.
pub(crate) trait AnyTable: Any + Send + Sync {
    /// The kind and the number of its objects.
    fn census(&self) -> (&'static str, usize);
}

impl<T: Object> AnyTable for Table<T> {
    fn census(&self) -> (&'static str, usize) {
        (T::KIND, self.count())
    }
}

/// An object whose handle lasts as long as this owner does.
pub(crate) struct Registered<T: Object> {
    pub handle: u64,
    object: Arc<T>,
    table: Arc<Table<T>>,
}

impl<T: Object> Registered<T> {
    pub fn new(table: &Arc<Table<T>>, object: T) -> Self {
        Registered::with_handle(table, fresh(), object)
    }

    pub fn with_handle(table: &Arc<Table<T>>, handle: u64, object: T) -> Self {
        let object = Arc::new(object);
        table.insert_as(handle, object.clone());
        Registered { handle, object, table: table.clone() }
    }
}

impl<T: Object> Deref for Registered<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

impl<T: Object> Drop for Registered<T> {
    fn drop(&mut self) {
        drop(self.table.remove(self.handle));
    }
}
