//! A finalized program, whose kernels have machine code or get it when they are needed.

use crate::Result;
use crate::compile::{self, Compilation, Compiled, Finalizer, Origin};
use gangway_code_object::{self as format, CodeObject, Metadata, Variant};
use std::sync::{Arc, OnceLock};

pub struct Code {
    origin: Arc<Origin>,
    /// For each kernel that was deferred, or has only fallback code.
    compilations: Vec<Option<Arc<Compilation>>>,
    form: Form,
}

enum Form {
    Whole(CodeObject),
    Deferred {
        /// Whether compiling ahead is worthwhile. A program that the cache knows has run before, and what that run has
        /// left uncompiled is unlikely to be needed.
        is_new: bool,
        /// Once it has been asked for.
        whole: OnceLock<CodeObject>,
    },
}

impl Code {
    pub fn compiled(object: CodeObject, finalizer: Box<dyn Finalizer>) -> Code {
        Code::new(object.shared_metadata(), finalizer, Form::Whole(object))
    }

    /// The metadata has only the signatures of the kernels.
    pub fn deferred(metadata: Arc<Metadata>, finalizer: Box<dyn Finalizer>, is_new: bool) -> Code {
        Code::new(metadata, finalizer, Form::Deferred { is_new, whole: OnceLock::new() })
    }

    fn new(metadata: Arc<Metadata>, finalizer: Box<dyn Finalizer>, form: Form) -> Code {
        let origin = Arc::new(Origin { metadata, finalizer });
        let mut compilations = Vec::new();
        for (index, kernel) in origin.metadata.kernels.iter().enumerate() {
            let lacks_code = kernel.is_fallback || matches!(form, Form::Deferred { .. });
            compilations.push(lacks_code.then(|| Compilation::new(origin.clone(), Variant::plain(index), kernel)));
        }
        Code { origin, compilations, form }
    }

    /// [`Code::kernel`] knows more of a kernel that was deferred.
    pub fn metadata(&self) -> &Metadata {
        &self.origin.metadata
    }

    /// `None` if its kernels are deferred.
    pub fn object(&self) -> Option<&CodeObject> {
        match &self.form {
            Form::Whole(object) => Some(object),
            Form::Deferred { .. } => None,
        }
    }

    /// What is known of a kernel so far.
    #[inline]
    pub fn kernel(&self, index: usize) -> &format::Kernel {
        let compiled = self.compilation(index).and_then(|compilation| compilation.result());
        compiled.map_or_else(|| &self.metadata().kernels[index], Compiled::metadata)
    }

    /// `None` if the kernel has had its real code from the start.
    #[inline]
    pub(crate) fn compilation(&self, index: usize) -> Option<&Arc<Compilation>> {
        self.compilations[index].as_ref()
    }

    /// Says that a kernel will probably be needed.
    pub fn prefetch(&self, index: usize) {
        if let (Some(compilation), Form::Deferred { is_new: true, .. }) = (self.compilation(index), &self.form) {
            compilation.start();
        }
    }

    /// A compilation that has not started.
    pub fn variant(&self, wanted: Variant) -> Arc<Compilation> {
        let like = self.kernel(wanted.kernel);
        Compilation::new(self.origin.clone(), wanted, like)
    }

    /// A code object that needs no compiler.
    pub fn complete(&self) -> Result<&CodeObject> {
        match &self.form {
            Form::Whole(object) => Ok(object),
            Form::Deferred { whole, .. } => {
                if let Some(object) = whole.get() {
                    return Ok(object);
                }
                let object = compile::bundle(&self.origin, &Vec::from_iter(self.compilations.iter().flatten()))?;
                Ok(whole.get_or_init(|| object))
            }
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        compile::abandon(&self.origin);
    }
}
