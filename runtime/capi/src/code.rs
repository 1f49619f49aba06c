//! Joins the runtime's code to the finalizer, which compiles its deferred kernels and its variants.

use crate::boundary::Reported;
use crate::finalize::{traced, traced_as};
use gangway_code_object::{CodeObject, Variant, amdgpu};
use gangway_finalizer::{self as finalizer, Deferred, KernelFinalizer, Options};
use gangway_runtime::{Code, Error, Finalizer, Result};
use std::sync::Arc;

/// Code that needs no compiler still loads if the compiler's settings are bad, so that error waits here.
struct Kernels(finalizer::Result<KernelFinalizer>);

impl Finalizer for Kernels {
    fn cached(&self, wanted: &Variant) -> Option<CodeObject> {
        self.0.as_ref().ok()?.cached(wanted)
    }

    fn finalize(&self, wanted: &[Variant], cores: usize) -> Result<CodeObject> {
        let outcome = traced(|| self.0.as_ref().map_err(Clone::clone)?.finalize(wanted, cores));
        outcome.map_err(|error| Reported::from(error).into())
    }

    fn fallback(&self, remaining_milliseconds: u64) -> Result<Option<CodeObject>> {
        let Some(kernels) = self.0.as_ref().ok().filter(|it| it.prefers_fallback(remaining_milliseconds)) else {
            return Ok(None);
        };
        let outcome = traced_as("fallback", || kernels.fallback(), CodeObject::metadata);
        outcome.map(Some).map_err(|error| Reported::from(error).into())
    }
}

pub fn compiled(object: CodeObject) -> Code {
    let kernels = KernelFinalizer::for_variants(object.shared_metadata());
    Code::compiled(object, Box::new(Kernels(kernels)))
}

pub fn deferred(Deferred { kernels, is_new }: Deferred) -> Code {
    Code::deferred(kernels.program().clone(), Box::new(Kernels(Ok(kernels))), is_new)
}

pub fn parse(bytes: Vec<u8>) -> Result<Code> {
    if amdgpu::Object::has_magic(&bytes) {
        return parse_for_amdgpu(bytes);
    }
    CodeObject::parse(bytes).map(compiled).map_err(|error| Error::INVALID_CODE_OBJECT.because(error))
}

fn parse_for_amdgpu(bytes: Vec<u8>) -> Result<Code> {
    let object = amdgpu::Object::parse(bytes).map(Arc::new).map_err(|error| match error {
        amdgpu::Error::OtherProcessor(_) => Error::INCOMPATIBLE_ARGUMENTS.because(error),
        amdgpu::Error::Damaged(_) | amdgpu::Error::OtherVersion(_) => Error::INVALID_CODE_OBJECT.because(error),
    })?;
    let options = Options::new("").map_err(Reported::from)?;
    let kernels = KernelFinalizer::for_machine_code(object.clone(), options);
    Ok(Code::for_amdgpu(object, kernels.program().clone(), Box::new(Kernels(Ok(kernels)))))
}
