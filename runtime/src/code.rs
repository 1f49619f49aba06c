//! A finalized program, whose kernels have machine code or get it when they are needed.

use crate::compile::{self, Compilation, Compiled, Finalizer, Origin};
use crate::{Error, Result};
use gangway_code_object::{self as format, ByteBuf, CodeObject, Metadata, Section, Variant};
use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

pub struct Code {
    origin: Arc<Origin>,
    kernels: Kernels,
}

enum Kernels {
    Compiled(CodeObject),
    Deferred {
        /// One for each kernel.
        compilations: Vec<Arc<Compilation>>,
        /// Whether compiling ahead is worthwhile. A program that the cache knows has run before, and what that run has
        /// left uncompiled is unlikely to be needed.
        is_new: bool,
        /// Once it has been asked for.
        whole: OnceLock<CodeObject>,
    },
}

impl Code {
    pub fn compiled(object: CodeObject, finalizer: Box<dyn Finalizer>) -> Code {
        let origin = Arc::new(Origin { metadata: object.shared_metadata(), finalizer });
        Code { origin, kernels: Kernels::Compiled(object) }
    }

    /// The metadata has only the signatures of the kernels.
    pub fn deferred(metadata: Arc<Metadata>, finalizer: Box<dyn Finalizer>, is_new: bool) -> Code {
        let origin = Arc::new(Origin { metadata, finalizer });
        let kernels = origin.metadata.kernels.iter().enumerate();
        let compilations =
            kernels.map(|(index, kernel)| Compilation::new(origin.clone(), Variant::plain(index), kernel));
        let kernels = Kernels::Deferred { compilations: compilations.collect(), is_new, whole: OnceLock::new() };
        Code { origin, kernels }
    }

    /// [`Code::kernel`] knows more of a kernel that was deferred.
    pub fn metadata(&self) -> &Metadata {
        &self.origin.metadata
    }

    /// `None` if its kernels are deferred.
    pub fn object(&self) -> Option<&CodeObject> {
        match &self.kernels {
            Kernels::Compiled(object) => Some(object),
            Kernels::Deferred { .. } => None,
        }
    }

    /// What is known of a kernel so far.
    #[inline]
    pub fn kernel(&self, index: usize) -> &format::Kernel {
        let compiled = self.compilation(index).and_then(|compilation| compilation.result());
        compiled.map_or_else(|| &self.metadata().kernels[index], Compiled::metadata)
    }

    /// `None` unless the kernel was deferred.
    #[inline]
    pub(crate) fn compilation(&self, index: usize) -> Option<&Arc<Compilation>> {
        match &self.kernels {
            Kernels::Compiled(_) => None,
            Kernels::Deferred { compilations, .. } => Some(&compilations[index]),
        }
    }

    /// Says that a kernel will probably be needed.
    pub fn prefetch(&self, index: usize) {
        if let Kernels::Deferred { compilations, is_new: true, .. } = &self.kernels {
            compilations[index].start();
        }
    }

    /// A compilation that has not started.
    pub fn variant(&self, wanted: Variant) -> Arc<Compilation> {
        let like = self.kernel(wanted.kernel);
        Compilation::new(self.origin.clone(), wanted, like)
    }

    /// A code object that needs no compiler. All kernels that were deferred are compiled for it.
    pub fn complete(&self) -> Result<&CodeObject> {
        match &self.kernels {
            Kernels::Compiled(object) => Ok(object),
            Kernels::Deferred { compilations, whole, .. } => {
                if let Some(object) = whole.get() {
                    return Ok(object);
                }
                let object = self.bundle(&compile_all(compilations)?)?;
                Ok(whole.get_or_init(|| object))
            }
        }
    }

    /// The first kernel's file gets the program's metadata, and that holds the other kernels' files.
    fn bundle(&self, kernels: &[&Compiled]) -> Result<CodeObject> {
        let mut objects = Vec::<&CodeObject>::new();
        for kernel in kernels {
            if objects.iter().all(|known| known.checksum() != kernel.object.checksum()) {
                objects.push(&kernel.object);
            }
        }
        let file = match objects.first() {
            Some(first) => first.bytes().to_vec(),
            None => self.origin.finalizer.finalize(&[], 1)?.bytes().to_vec(),
        };
        let metadata = Metadata {
            kernels: kernels.iter().map(|kernel| kernel.metadata().clone()).collect(),
            kernel_objects: objects.iter().skip(1).map(|object| ByteBuf::from(object.bytes())).collect(),
            ..self.metadata().clone()
        };
        let sealed = Section::new(&metadata).and_then(|section| section.seal(file));
        sealed.map_err(|error| Error::FINALIZATION_FAILED.because(error))
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        compile::abandon(&self.origin);
    }
}

/// Keeps all cores busy. The longest go first, so that the cores finish together.
fn compile_all(compilations: &[Arc<Compilation>]) -> Result<Vec<&Compiled>> {
    let mut missing = Vec::from_iter(compilations.iter().filter(|it| it.look_in_cache().is_none()));
    missing.sort_by_key(|compilation| Reverse(compilation.milliseconds()));
    missing.iter().for_each(|compilation| compilation.start());
    for compilation in missing {
        compilation.wait()?;
    }
    compilations.iter().map(Compilation::wait).collect()
}
