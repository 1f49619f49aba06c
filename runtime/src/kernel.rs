//! What a packet's kernel object stands for.

use crate::{Code, Error, LoadedCode, Object, Result};
use gangway_code_object::abi::Entry;
use gangway_code_object::{self as format, CodeObject};
use gangway_host::cancel;
use gangway_host::sync::SetOnce;
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

/// It keeps all its executable's code and variables alive.
pub struct Kernel {
    code: Arc<Code>,
    index: usize,
    /// Empty until a kernel that was deferred, or has only fallback code, is loaded.
    loaded: SetOnce<Loaded>,
    fallback: Option<Loaded>,
    variables: Arc<[u64]>,
    destroyed: AtomicBool,
    /// For the agent to note how fast the kernel ran; 0 at first.
    pub pace: AtomicU32,
    /// For whatever else the agent wants to keep with it.
    pub notes: SetOnce<Box<dyn Any + Send + Sync>>,
    _executable: Box<dyn Send + Sync>,
}

#[derive(Clone)]
struct Loaded {
    entry: Entry,
    _code: Arc<dyn LoadedCode>,
}

impl Object for Kernel {
    const INVALID: Error = Error::INVALID_CODE_OBJECT;
}

impl Kernel {
    /// `loaded` is `code` in the agent's memory, unless its kernels are deferred.
    pub(crate) fn new(
        code: Arc<Code>,
        index: usize,
        loaded: Option<Arc<dyn LoadedCode>>,
        variables: Arc<[u64]>,
        executable: Box<dyn Send + Sync>,
    ) -> Kernel {
        let loaded = loaded.map(|code| Loaded { entry: code.entry(index), _code: code });
        let (loaded, fallback) = if code.compilation(index).is_some() { (None, loaded) } else { (loaded, None) };
        Kernel {
            code,
            index,
            loaded: loaded.map_or_else(SetOnce::new, SetOnce::from),
            fallback,
            variables,
            destroyed: AtomicBool::new(false),
            pace: AtomicU32::new(0),
            notes: SetOnce::new(),
            _executable: executable,
        }
    }

    /// It is complete once the kernel has an [entry](Kernel::entry).
    #[inline]
    pub fn metadata(&self) -> &format::Kernel {
        self.code.kernel(self.index)
    }

    /// Whether it is from one of AMD's code objects.
    pub fn is_machine_code(&self) -> bool {
        self.code.machine_code().is_some()
    }

    /// Its program, and its place among that one's kernels.
    pub fn origin(&self) -> (&Code, usize) {
        (&self.code, self.index)
    }

    /// `None` for a kernel that was deferred or has only fallback code, until it is [loaded](Kernel::load).
    #[inline]
    pub fn entry(&self) -> Option<Entry> {
        self.loaded.get().map(|loaded| loaded.entry)
    }

    /// Compiles the kernel or waits for that, and has `load` put its code in the agent's memory. Fallback code serves if
    /// it cannot be compiled.
    pub fn load(&self, load: impl FnOnce(&CodeObject) -> Result<Box<dyn LoadedCode>>) -> Result<Entry> {
        if let Some(entry) = self.entry() {
            return Ok(entry);
        }
        let compilation = self.code.compilation(self.index).ok_or(Error::INVALID_CODE_OBJECT)?;
        let compiled = match (compilation.wait(), &self.fallback) {
            (Err(error), Some(fallback)) if !cancel::is_asked() => {
                let Some(compiled) = compilation.give_up() else {
                    log::warn!("kernel {} runs its slow fallback code: {error}", self.metadata().symbol);
                    return Ok(self.loaded.get_or_init(|| fallback.clone()).entry);
                };
                compiled
            }
            (outcome, _) => outcome?,
        };
        let code = Arc::<dyn LoadedCode>::from(load(&compiled.object)?);
        let loaded = Loaded { entry: code.entry(compiled.index), _code: code };
        Ok(self.loaded.get_or_init(|| loaded).entry)
    }

    /// The address of each of the code object's variables.
    #[inline]
    pub fn variables(&self) -> &[u64] {
        &self.variables
    }

    /// Whether its handle has ended, for those who skip the look-up.
    #[inline]
    pub fn is_destroyed(&self) -> bool {
        self.destroyed.load(Relaxed)
    }

    pub(crate) fn mark_destroyed(&self) {
        self.destroyed.store(true, Relaxed);
    }
}
