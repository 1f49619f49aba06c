//! The process's one runtime, and its count of references.

use crate::{Agent, Error, Result, Runtime, guard};
use gangway_host::sync::{read, write};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

struct Running {
    runtime: Arc<Runtime>,
    references: i32,
}

static RUNNING: RwLock<Option<Running>> = RwLock::new(None);
/// The process that started the runtime, or 0.
static OWNER: AtomicU32 = AtomicU32::new(0);

impl Runtime {
    /// Takes a reference to the runtime. The first one starts it, with the agents that `discover` finds.
    pub fn init(discover: impl FnOnce() -> Result<Vec<Box<dyn Agent>>>) -> Result<()> {
        match &mut *write(&RUNNING) {
            Some(running) => running.references = running.references.checked_add(1).ok_or(Error::REFCOUNT_OVERFLOW)?,
            stopped => {
                *stopped = Some(Running { runtime: Arc::new(Runtime::new(discover()?)), references: 1 });
                OWNER.store(std::process::id(), Relaxed);
            }
        }
        Ok(())
    }

    /// Drops a reference. The last one stops the threads and frees all that the program left.
    pub fn shut_down() -> Result<()> {
        if ![0, std::process::id()].contains(&OWNER.load(Relaxed)) {
            // The threads stayed with the parent, so a child has nothing to stop.
            return Ok(());
        }
        let mut running = write(&RUNNING);
        running.as_mut().ok_or(Error::NOT_INITIALIZED)?.references -= 1;
        if let Some(last) = running.take_if(|running| running.references == 0) {
            OWNER.store(0, Relaxed);
            guard::enable(None);
            // Closing waits for error callbacks, which may call the API.
            drop(running);
            last.runtime.close();
        }
        Ok(())
    }

    pub fn current() -> Result<Arc<Runtime>> {
        read(&RUNNING).as_ref().map(|running| running.runtime.clone()).ok_or(Error::NOT_INITIALIZED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_stops_at_its_limit() {
        let init = || Runtime::init(|| Ok(Vec::new()));
        init().unwrap();
        write(&RUNNING).as_mut().unwrap().references = i32::MAX - 1;
        assert_eq!([init(), init()], [Ok(()), Err(Error::REFCOUNT_OVERFLOW)]);
        assert_eq!([Runtime::shut_down(), init(), init()], [Ok(()), Ok(()), Err(Error::REFCOUNT_OVERFLOW)]);
    }
}
