//! A code object that the system's dynamic loader has loaded. Each call of that loader takes its lock.

use super::{Exports, file, refused};
use gangway_code_object::{CodeObject, Debug};
use gangway_host::fork::Delay;
use gangway_host::sync::lock_briefly;
use gangway_host::{memory, thread};
use gangway_runtime::{Error, Result};
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use std::ffi::c_void;
use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

/// If loading takes longer than this, somebody is taken to hold the loader's lock.
const PATIENCE: Duration = Duration::from_secs(1);

/// What our threads have let go of, until one of the program's closes it.
static RETIRED: Mutex<Vec<Library>> = Mutex::new(Vec::new());

pub struct Linked {
    pub exports: Exports,
    /// `None` only while it is dropped.
    library: Option<Library>,
    /// Stays open for a debugger that attaches later.
    _file: Option<File>,
}

impl Linked {
    /// `None` if there is no path to give the loader.
    pub fn open(code: &CodeObject) -> Result<Option<Linked>> {
        close_retired();
        // A child that is forked while the loader is at work cannot use it.
        let _delay = Delay::begin();
        let (library, file) = match open_from_cache(code) {
            Some(library) => (library, None),
            None => {
                let file = file::create(code).map_err(file::failure)?;
                let Some(path) = file::unique_path(&file) else { return Ok(None) };
                let library = open_from_memory(code, &file, &path)?;
                (library, Some(file).filter(|_| code.metadata().debug != Debug::None))
            }
        };
        let kernels = code.metadata().kernels.iter().map(|kernel| &kernel.entry);
        let functions = code.metadata().indirect_functions.iter().map(|function| &function.entry);
        let mut exports = Exports::new();
        for name in kernels.chain(functions) {
            // SAFETY: any symbol's value is an address. One that is missing may be in another file of the code object.
            if let Ok(address) = unsafe { library.get::<*mut c_void>(name.as_bytes()) } {
                exports.insert(name.clone(), address.expose_provenance());
            }
        }
        Ok(Some(Linked { exports, library: Some(library), _file: file }))
    }

    /// Opens it on a thread of its own, which is left behind if it does not get the lock.
    pub fn open_unless_locked(code: &CodeObject) -> Option<Linked> {
        let (sender, receiver) = mpsc::channel();
        let code = code.clone();
        thread::spawn("gangway-loader", move || drop(sender.send(Linked::open(&code)))).ok()?;
        receiver.recv_timeout(PATIENCE).ok()?.ok()?
    }
}

impl Drop for Linked {
    fn drop(&mut self) {
        lock_briefly(&RETIRED).extend(self.library.take());
        close_retired();
    }
}

/// Unloads what nothing uses any more, unless this thread is one of ours.
pub fn close_retired() {
    if !thread::is_ours() {
        let _delay = Delay::begin();
        let retired = std::mem::take(&mut *lock_briefly(&RETIRED));
        drop(retired);
    }
}

fn open_path(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: the checksum says that the finalizer made this code, and it generates no initializers.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }
}

/// The file on disk is part of a cache, and may be gone or damaged by now.
fn open_from_cache(code: &CodeObject) -> Option<Library> {
    let path = code.file.as_deref()?;
    let is_whole = std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(code.bytes()));
    if is_whole { open_path(path).ok() } else { None }
}

fn open_from_memory(code: &CodeObject, file: &File, path: &str) -> Result<Library> {
    open_path(path.as_ref()).map_err(|error| {
        // The loader's errors are only text.
        let is_short = file.try_clone().is_err() || !memory::system_has_room(2 * code.bytes().len());
        if is_short { Error::OUT_OF_RESOURCES.because(refused(error)) } else { refused(error) }
    })
}
