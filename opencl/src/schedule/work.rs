//! What a command does.

use crate::buffer::Buffer;
use crate::dispatch::Dispatch;
use std::cell::Cell;
use std::sync::Arc;

/// Moving this many bytes takes about as long as waking a thread to do it.
const BRIEF_BYTES: usize = 128 << 10;

thread_local! {
    /// It has no destructor, so it can be read at exit.
    static IS_IN_FOREIGN_WORK: Cell<bool> = const { Cell::new(false) };
}

pub enum Work {
    Kernel {
        dispatch: Dispatch,
        _buffers: Vec<Arc<Buffer>>,
    },
    /// Brief work runs on whichever thread finds it ready. The rest runs on a thread that waits for it, or in the pool.
    Host {
        run: Box<dyn FnOnce() + Send>,
        is_brief: bool,
    },
}

impl Work {
    pub fn nothing() -> Work {
        Work::Host { run: Box::new(|| {}), is_brief: true }
    }

    /// A copy or a fill, which keeps `memory` alive until it is over.
    pub fn transfer(bytes: usize, memory: impl Send + 'static, run: impl FnOnce() + Send + 'static) -> Work {
        let run = move || {
            run();
            drop(memory);
        };
        Work::Host { run: Box::new(run), is_brief: bytes <= BRIEF_BYTES }
    }

    /// A call of the program's code, which may take any time, or exit.
    pub fn foreign(run: impl FnOnce() + Send + 'static) -> Work {
        let run = move || {
            let before = IS_IN_FOREIGN_WORK.replace(true);
            run();
            IS_IN_FOREIGN_WORK.set(before);
        };
        Work::Host { run: Box::new(run), is_brief: false }
    }

    pub(super) fn is_brief(&self) -> bool {
        matches!(self, Work::Host { is_brief: true, .. })
    }

    pub(super) fn is_kernel(&self) -> bool {
        matches!(self, Work::Kernel { .. })
    }
}

pub(super) fn is_in_foreign_work() -> bool {
    IS_IN_FOREIGN_WORK.get()
}
