//! A finalized program, whose kernels have machine code or get it when they are needed.

use crate::compile::{self, Compilation, Compiled, Finalizer, Origin};
use crate::{MachineCode, Result};
use gangway_code_object::{self as format, CodeObject, Metadata, Variant, amdgpu};
use gangway_host::sync::SetOnce;
use std::sync::Arc;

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
        whole: SetOnce<CodeObject>,
    },
    /// Each kernel is translated at its first dispatch, and never ahead of that.
    Machine(MachineCode),
}

impl Code {
    pub fn compiled(object: CodeObject, finalizer: Box<dyn Finalizer>) -> Code {
        Code::new(object.shared_metadata(), finalizer, Form::Whole(object))
    }

    /// The metadata has only the signatures of the kernels.
    pub fn deferred(metadata: Arc<Metadata>, finalizer: Box<dyn Finalizer>, is_new: bool) -> Code {
        Code::new(metadata, finalizer, Form::Deferred { is_new, whole: SetOnce::new() })
    }

    /// The metadata has only the signatures of the object's kernels, in their order.
    pub fn for_amdgpu(object: Arc<amdgpu::Object>, metadata: Arc<Metadata>, finalizer: Box<dyn Finalizer>) -> Code {
        Code::new(metadata, finalizer, Form::Machine(MachineCode::new(object)))
    }

    fn new(metadata: Arc<Metadata>, finalizer: Box<dyn Finalizer>, form: Form) -> Code {
        let origin = Arc::new(Origin { metadata, finalizer });
        let mut compilations = Vec::new();
        for (index, kernel) in origin.metadata.kernels.iter().enumerate() {
            let lacks_code = kernel.is_fallback || !matches!(form, Form::Whole(_));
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
            Form::Deferred { .. } | Form::Machine(_) => None,
        }
    }

    /// `None` unless it is one of AMD's code objects.
    pub fn machine_code(&self) -> Option<&MachineCode> {
        match &self.form {
            Form::Machine(code) => Some(code),
            Form::Whole(_) | Form::Deferred { .. } => None,
        }
    }

    /// The name by which programs look a kernel up.
    pub(crate) fn kernel_name(&self, index: usize) -> &format::SymbolName {
        self.machine_code().map_or(&self.metadata().kernels[index].symbol, |code| &code.descriptor_names[index])
    }

    /// Those that programs and other code objects may know of.
    pub(crate) fn variables(&self) -> &[format::Variable] {
        self.machine_code().map_or(&self.metadata().variables, |code| &code.variables)
    }

    /// Its file, if that is at hand.
    pub fn bytes(&self) -> Option<&[u8]> {
        match &self.form {
            Form::Whole(object) => Some(object.bytes()),
            Form::Deferred { whole, .. } => whole.get().map(CodeObject::bytes),
            Form::Machine(code) => Some(code.object.bytes()),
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

    /// Its file. Kernels that were deferred get their code for that.
    pub fn complete(&self) -> Result<&[u8]> {
        match &self.form {
            Form::Whole(object) => Ok(object.bytes()),
            Form::Machine(code) => Ok(code.object.bytes()),
            Form::Deferred { whole, .. } => {
                if let Some(object) = whole.get() {
                    return Ok(object.bytes());
                }
                let object = compile::bundle(&self.origin, &Vec::from_iter(self.compilations.iter().flatten()))?;
                Ok(whole.get_or_init(|| object).bytes())
            }
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        compile::abandon(&self.origin);
    }
}
