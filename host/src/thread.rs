//! Starts threads that inherit none of the program's habits.
//!
//! The standard library's threads register a destructor as they start. For that glibc takes the loader's lock, which a
//! library's constructor holds, and ends the process if it gets no memory.
//!
//! Such a constructor may wait for any of our threads, so none that is waited for may need that lock: they call
//! neither `dlopen`, `dlsym` nor `dlclose`, nor anything that does. Only a debug run has a thread for that, whose caller
//! gives up waiting after a second. The libraries' build scripts keep the destructors of thread-local variables away
//! from the lock.

use crate::cores::{self, Allowed};
use crate::{floats, memory, stack};
use rustix::thread::futex;
use std::cell::Cell;
use std::ffi::{CString, c_int, c_void};
use std::io::{self, ErrorKind};
use std::mem::{ManuallyDrop, zeroed};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The signals that a fault raises. Blocking one would bypass the program's handler.
const FAULTS: [c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGSYS];

/// Dropping it lets the thread go on alone.
pub struct Thread(pub(crate) libc::pthread_t);

/// It may pass to a new thread once its own has been joined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ThreadId(libc::pthread_t);

impl Thread {
    pub fn id(&self) -> ThreadId {
        ThreadId(self.0)
    }
}

pub fn current() -> ThreadId {
    // SAFETY: pthread_self has no preconditions.
    ThreadId(unsafe { libc::pthread_self() })
}

type Body = Box<dyn FnOnce() + Send>;

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

/// Whether [`spawn`] has started this thread, which therefore has to keep away from the dynamic loader.
pub fn is_ours() -> bool {
    IS_OURS.get()
}

/// In a library that `dlopen` has loaded, glibc allocates a thread's local storage at its first use, and ends the process
/// if it cannot. The first use in any thread also takes the loader's lock.
fn claim_local_storage() {
    IS_OURS.with(|any| std::hint::black_box(any).get());
}

extern "C" fn start(body: *mut c_void) -> *mut c_void {
    // SAFETY: `spawn` has given this box away.
    let body = unsafe { Box::from_raw(body.cast::<Body>()) };
    // A panic has been printed.
    let _ = catch_unwind(AssertUnwindSafe(|| floats::by_default(body)));
    null_mut()
}

/// The thread takes no asynchronous signals, and has the default floating-point environment.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<Thread> {
    claim_local_storage();
    if !memory::system_has_room(stack::SIZE) {
        return Err(ErrorKind::OutOfMemory.into());
    }
    let name = CString::new(name)?;
    let has_storage = Arc::new(AtomicU32::new(0));
    let told = has_storage.clone();
    let own_cores = cores::before_confinement();
    let body = Box::into_raw(Box::<Body>::new(Box::new(move || {
        claim_local_storage();
        IS_OURS.set(true);
        own_cores.into_iter().for_each(Allowed::restore);
        told.store(1, Relaxed);
        let _ = futex::wake(&told, futex::Flags::PRIVATE, 1);
        let _ = rustix::thread::set_name(&name);
        body();
    })));
    // SAFETY: the set and the attributes are initialized before their use, and the box is the thread's if that starts.
    let id = unsafe {
        let mut id = 0;
        let mut attributes = zeroed();
        let mut others = zeroed();
        let mut before = zeroed();
        libc::sigfillset(&mut others);
        for fault in FAULTS {
            libc::sigdelset(&mut others, fault);
        }
        libc::pthread_attr_init(&mut attributes);
        libc::pthread_attr_setstacksize(&mut attributes, stack::SIZE);
        // A new thread inherits the mask, so it is never without it.
        libc::pthread_sigmask(libc::SIG_SETMASK, &others, &mut before);
        let error = libc::pthread_create(&mut id, &attributes, start, body.cast());
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
        libc::pthread_attr_destroy(&mut attributes);
        if error != 0 {
            drop(Box::from_raw(body));
            return Err(io::Error::from_raw_os_error(error));
        }
        id
    };
    // The caller could use up the room that the thread still needs.
    while has_storage.load(Relaxed) == 0 {
        let _ = futex::wait(&has_storage, futex::Flags::PRIVATE, 0, None);
    }
    Ok(Thread(id))
}

/// Waits for a thread that has been told to end. One that a callback told cannot wait for itself, and ends right after.
pub fn join(thread: Thread) {
    // SAFETY: the thread has been neither joined nor detached.
    unsafe {
        if thread.0 != libc::pthread_self() {
            libc::pthread_join(ManuallyDrop::new(thread).0, null_mut());
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // SAFETY: as in `join`.
        unsafe { libc::pthread_detach(self.0) };
    }
}
