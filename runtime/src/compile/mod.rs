//! Compiles kernels after their program is finalized: one that was deferred, or a variant of one.
//!
//! A [`Compilation`] is one such piece of work. It can be started in the background, where the `pool` runs it. A thread
//! that needs its result runs it itself, unless another is already at it.

mod backlog;
mod bundle;
mod pool;

pub(crate) use bundle::bundle;
pub use pool::note_parallel_work;
pub(crate) use pool::{abandon, stop_background};

use crate::{Error, Result};
use gangway_code_object::{self as format, CodeObject, Metadata, Variant};
use gangway_host::sync::SetOnce;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

/// The milliseconds that starting the compiler and the linker takes.
const START_MILLISECONDS: u32 = 30;

/// Makes machine code for the kernels of one program.
pub trait Finalizer: Send + Sync {
    /// A code object with that kernel among its own, if there is one that needs no compiler.
    fn cached(&self, wanted: &Variant) -> Option<CodeObject>;

    /// One code object with all that is wanted: one variant, or any number of plain kernels.
    fn finalize(&self, wanted: &[Variant], cores: usize) -> Result<CodeObject>;

    /// [Fallback code](format::Kernel::is_fallback) for all kernels, if that is better for a whole code object than
    /// compiling for this long.
    fn fallback(&self, remaining_milliseconds: u64) -> Result<Option<CodeObject>>;
}

/// What the compilations of one program share.
pub(crate) struct Origin {
    pub metadata: Arc<Metadata>,
    pub finalizer: Box<dyn Finalizer>,
}

pub struct Compilation {
    origin: Arc<Origin>,
    wanted: Variant,
    milliseconds: u32,
    /// `None` inside once it has been given up.
    result: SetOnce<Option<Compiled>>,
    has_failed: AtomicBool,
}

/// A kernel in a code object, which may hold others that were compiled with it.
#[derive(Clone)]
pub struct Compiled {
    pub object: Arc<CodeObject>,
    pub index: usize,
}

impl Compiled {
    #[inline]
    pub fn metadata(&self) -> &format::Kernel {
        &self.object.metadata().kernels[self.index]
    }
}

impl Compilation {
    /// `like` is the kernel as far as it is known.
    pub(crate) fn new(origin: Arc<Origin>, wanted: Variant, like: &format::Kernel) -> Arc<Compilation> {
        let milliseconds = like.compile_milliseconds.saturating_add(START_MILLISECONDS);
        Arc::new(Compilation { origin, wanted, milliseconds, result: SetOnce::new(), has_failed: false.into() })
    }

    pub fn wanted(&self) -> &Variant {
        &self.wanted
    }

    /// How long it is expected to take on one core.
    pub fn milliseconds(&self) -> u32 {
        self.milliseconds
    }

    #[inline]
    pub fn result(&self) -> Option<&Compiled> {
        self.result.get()?.as_ref()
    }

    /// Whether it has failed in the background. [`Compilation::wait`] still tries again, and so learns why.
    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    /// Takes the result from the cache, if that has it.
    pub fn look_in_cache(&self) -> Option<&Compiled> {
        if self.result().is_none() {
            let object = self.origin.finalizer.cached(&self.wanted)?;
            self.accept(Arc::new(object)).ok()?;
        }
        self.result()
    }

    /// Has it run in the background.
    pub fn start(self: &Arc<Self>) {
        if self.result().is_none() && !self.has_failed() {
            pool::start(self);
        }
    }

    /// Runs it on this thread, or waits for the one that does.
    pub fn wait(self: &Arc<Self>) -> Result<&Compiled> {
        loop {
            match self.look_in_cache() {
                Some(compiled) => return Ok(compiled),
                None if self.is_given_up() => return Err(Error::FINALIZATION_FAILED),
                None => pool::advance(self)?,
            }
        }
    }

    /// From now on it never gets a result, unless it has one by now, which is then returned.
    pub(crate) fn give_up(&self) -> Option<&Compiled> {
        self.result.get_or_init(|| None).as_ref()
    }

    fn is_given_up(&self) -> bool {
        matches!(self.result.get(), Some(None))
    }

    fn accept(&self, object: Arc<CodeObject>) -> Result<()> {
        let symbol = &self.origin.metadata.kernels[self.wanted.kernel].symbol;
        let Some(index) = object.metadata().kernels.iter().position(|kernel| kernel.symbol == *symbol) else {
            return Err(Error::INVALID_CODE_OBJECT.because(format_args!("the finalizer made no kernel {symbol}")));
        };
        self.result.get_or_init(|| Some(Compiled { object, index }));
        Ok(())
    }
}

/// Compilations of one program that share a run of the compiler.
struct Batch {
    /// There is at least one.
    members: Vec<Arc<Compilation>>,
    cores: usize,
    /// Not zero once it should end, if it runs in the background.
    cancel: AtomicU32,
}

impl Batch {
    fn run(&self) -> Result<()> {
        let missing = Vec::from_iter(self.members.iter().filter(|member| member.look_in_cache().is_none()));
        if missing.is_empty() {
            return Ok(());
        }
        let wanted = Vec::from_iter(missing.iter().map(|member| member.wanted.clone()));
        let object = Arc::new(self.members[0].origin.finalizer.finalize(&wanted, self.cores)?);
        missing.iter().try_for_each(|member| member.accept(object.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// While a thread looks in the cache, another one finishes the compilation.
    struct Overtaken(Arc<CodeObject>, Arc<SetOnce<Arc<Compilation>>>);

    impl Finalizer for Overtaken {
        fn cached(&self, _: &Variant) -> Option<CodeObject> {
            self.1.get().unwrap().accept(self.0.clone()).unwrap();
            None
        }

        fn finalize(&self, _: &[Variant], _: usize) -> Result<CodeObject> {
            panic!("it is compiled twice")
        }

        fn fallback(&self, _: u64) -> Result<Option<CodeObject>> {
            Ok(None)
        }
    }

    #[test]
    fn a_result_that_arrives_during_a_miss_of_the_cache_is_no_failure() {
        let stored = include_bytes!("../../../tests/stored/portable-format-1.so");
        let object = Arc::new(CodeObject::parse(stored.to_vec()).unwrap());
        let shared = Arc::new(SetOnce::new());
        let metadata = Arc::new(object.metadata().clone());
        let origin = Arc::new(Origin { metadata, finalizer: Box::new(Overtaken(object.clone(), shared.clone())) });
        let compilation =
            shared.get_or_init(|| Compilation::new(origin, Variant::plain(0), &object.metadata().kernels[0]));
        assert_eq!(compilation.wait().unwrap().index, 0);
    }
}
