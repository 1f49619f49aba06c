//! Checked handles, and the program's counts of references.
//!
//! The loader reads the first word behind any handle, so a handle is the address of a slot that is never freed. The
//! driver itself only compares a handle with the addresses of its slots. An object lives while the program or another
//! object refers to it, and its handle is valid for just as long.
//!
//! A forked child may use its parent's objects, so their locks are all [brief](gangway_host::sync::Brief). Queues and
//! events are the exception. The parent's threads may have been changing them, so the child never touches them.

use crate::api::DISPATCH;
use crate::error::{Result, because};
use gangway_host::fork::Process;
use gangway_host::spin::SpinLock;
use gangway_host::sync::{SetOnce, lock_briefly};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_OUT_OF_RESOURCES, cl_int};
use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, Weak};

/// A handle as C has it.
pub type Raw = *mut c_void;

/// Each chunk of slots is twice the one before.
const FIRST_CHUNK: usize = 256;
const CHUNKS: usize = 32;
/// A slot is used again only while this many others are free, so that a stale handle stays invalid for a while.
const RESTING: usize = 128;

pub trait Object: Sized + Send + Sync + 'static {
    /// The status for a handle that is none of this type's.
    const INVALID: cl_int;
    /// Whether an object is of no use without the threads of the process that made it.
    const NEEDS_THREADS: bool;

    fn table() -> &'static Table<Self>;

    fn handle(&self) -> &Handle<Self>;

    /// An object that this process can use.
    fn from_raw(raw: Raw) -> Result<Arc<Self>> {
        Self::find(raw)?.usable()
    }

    fn usable(self: Arc<Self>) -> Result<Arc<Self>> {
        if self.is_left_behind() {
            return Err(because(CL_OUT_OF_RESOURCES, "a forked child cannot use its parent's queues and events"));
        }
        Ok(self)
    }

    /// Also one that was [left behind](Object::is_left_behind).
    fn find(raw: Raw) -> Result<Arc<Self>> {
        Self::table().slot(raw.addr()).and_then(Slot::object).ok_or(Self::INVALID)
    }

    /// Whether it needs threads that stayed with the parent of this process.
    fn is_left_behind(&self) -> bool {
        Self::NEEDS_THREADS && !self.handle().maker.is_current()
    }

    /// Null unless the program has been given the object.
    fn raw(&self) -> Raw {
        self.handle().slot.get().map_or(std::ptr::null_mut(), |&slot| std::ptr::from_ref(slot).cast_mut().cast())
    }

    /// Gives the program one more reference.
    fn retain(self: &Arc<Self>) -> Raw {
        self.handle().slot.get_or_init(|| Self::table().take(self)).entry.write(|entry| {
            entry.references += 1;
            entry.kept.get_or_insert_with(|| self.clone());
        });
        self.raw()
    }

    fn release(self: &Arc<Self>) -> Result {
        // A child's destructors release what is its parent's, which is no mistake.
        if self.is_left_behind() {
            return Ok(());
        }
        self.handle().slot.get().ok_or(Self::INVALID)?.entry.write(|entry| {
            entry.references = entry.references.checked_sub(1).ok_or(Self::INVALID)?;
            if entry.references == 0 {
                entry.kept = None;
            }
            Ok(())
        })
    }

    /// The program's references.
    fn references(&self) -> u32 {
        self.handle().slot.get().map_or(0, |slot| slot.entry.read(|entry| entry.references as u32))
    }
}

/// Implements [`Object`] for a type with a field `handle`.
macro_rules! object {
    ($kind:ty, $invalid:expr) => {
        object!($kind, $invalid, false);
    };
    ($kind:ty, $invalid:expr, needs threads) => {
        object!($kind, $invalid, true);
    };
    ($kind:ty, $invalid:expr, $needs_threads:literal) => {
        impl $crate::handle::Object for $kind {
            const INVALID: opencl_sys::cl_int = $invalid;
            const NEEDS_THREADS: bool = $needs_threads;

            fn table() -> &'static $crate::handle::Table<Self> {
                static TABLE: $crate::handle::Table<$kind> = $crate::handle::Table::new();
                &TABLE
            }

            fn handle(&self) -> &$crate::handle::Handle<Self> {
                &self.handle
            }
        }
    };
}
pub(crate) use object;

pub struct Handle<T: Object> {
    /// The object gets it when the program first sees it.
    slot: SetOnce<&'static Slot<T>>,
    maker: Process,
}

impl<T: Object> Default for Handle<T> {
    fn default() -> Self {
        Handle { slot: SetOnce::new(), maker: Process::current() }
    }
}

impl<T: Object> Drop for Handle<T> {
    fn drop(&mut self) {
        if let Some(slot) = self.slot.take() {
            slot.entry.write(|entry| entry.object = Weak::new());
            lock_briefly(&T::table().free).push_back(slot);
        }
    }
}

#[repr(C)]
struct Slot<T> {
    dispatch: &'static cl_icd_dispatch,
    entry: SpinLock<Entry<T>>,
}

struct Entry<T> {
    object: Weak<T>,
    references: u64,
    /// The object, while `references` is not zero.
    kept: Option<Arc<T>>,
}

impl<T> Slot<T> {
    fn new() -> Slot<T> {
        Slot { dispatch: &DISPATCH, entry: SpinLock::new(Entry { object: Weak::new(), references: 0, kept: None }) }
    }

    fn object(&self) -> Option<Arc<T>> {
        self.entry.read(|entry| entry.object.upgrade())
    }
}

pub struct Table<T: 'static> {
    chunks: [SetOnce<Box<[Slot<T>]>>; CHUNKS],
    free: Mutex<VecDeque<&'static Slot<T>>>,
}

impl<T: Object> Table<T> {
    pub const fn new() -> Table<T> {
        Table { chunks: [const { SetOnce::new() }; CHUNKS], free: Mutex::new(VecDeque::new()) }
    }

    fn chunks(&self) -> impl Iterator<Item = &[Slot<T>]> {
        self.chunks.iter().map_while(|chunk| chunk.get().map(|chunk| &**chunk))
    }

    fn slot(&self, address: usize) -> Option<&Slot<T>> {
        self.chunks().find_map(|chunk| {
            let offset = address.wrapping_sub(chunk.as_ptr().addr());
            let size = size_of::<Slot<T>>();
            chunk.get(offset / size).filter(|_| offset.is_multiple_of(size))
        })
    }

    fn take(&'static self, object: &Arc<T>) -> &'static Slot<T> {
        let mut free = lock_briefly(&self.free);
        if free.len() <= RESTING {
            let index = self.chunks().count();
            let chunk = self.chunks[index].get_or_init(|| (0..FIRST_CHUNK << index).map(|_| Slot::new()).collect());
            chunk.iter().for_each(|slot| free.push_front(slot));
        }
        let slot = free.pop_front().expect("the table has just grown");
        drop(free);
        slot.entry.write(|entry| entry.object = Arc::downgrade(object));
        slot
    }

    /// All that this process has made, that are alive and that the program has seen.
    pub fn objects(&self) -> Vec<Arc<T>> {
        let all = self.chunks().flatten().filter_map(Slot::object);
        all.filter(|object| object.handle().maker.is_current()).collect()
    }

    /// Those of them that the program still has to release.
    pub fn unreleased(&self) -> impl Iterator<Item = Arc<T>> {
        self.objects().into_iter().filter(|object| object.references() != 0)
    }
}
