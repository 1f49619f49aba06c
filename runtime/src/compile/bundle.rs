//! Makes one code object of a program whose kernels were deferred.

use super::{Compilation, Compiled, Origin};
use crate::{Error, Result};
use gangway_code_object::{ByteBuf, CodeObject, Metadata, Section};
use std::cmp::Reverse;
use std::sync::Arc;

/// The first kernel's file gets the program's metadata, and that holds the other kernels' files.
pub fn bundle(origin: &Origin, compilations: &[&Arc<Compilation>]) -> Result<CodeObject> {
    let kernels = code_for_each(origin, compilations)?;
    let mut objects = Vec::<&CodeObject>::new();
    for kernel in &kernels {
        if objects.iter().all(|known| known.checksum() != kernel.object.checksum()) {
            objects.push(&kernel.object);
        }
    }
    let file = match objects.first() {
        Some(first) => first.bytes().to_vec(),
        None => origin.finalizer.finalize(&[], 1)?.bytes().to_vec(),
    };
    let metadata = Metadata {
        kernels: kernels.iter().map(|kernel| kernel.metadata().clone()).collect(),
        kernel_objects: objects.iter().skip(1).map(|object| ByteBuf::from(object.bytes())).collect(),
        ..(*origin.metadata).clone()
    };
    let sealed = Section::new(&metadata).and_then(|section| section.seal(file));
    sealed.map_err(|error| Error::FINALIZATION_FAILED.because(error))
}

/// The kernels that have no code yet are compiled, or get fallback code.
fn code_for_each(origin: &Origin, compilations: &[&Arc<Compilation>]) -> Result<Vec<Compiled>> {
    let mut missing = Vec::from_iter(compilations.iter().filter(|it| it.look_in_cache().is_none()));
    let milliseconds = missing.iter().map(|compilation| u64::from(compilation.milliseconds)).sum();
    if !missing.is_empty()
        && let Some(fallback) = origin.finalizer.fallback(milliseconds)?
    {
        let object = Arc::new(fallback);
        let code = |(index, compilation): (usize, &&Arc<Compilation>)| {
            compilation.result().cloned().unwrap_or_else(|| Compiled { object: object.clone(), index })
        };
        return Ok(compilations.iter().enumerate().map(code).collect());
    }
    // The longest go first, so that the cores finish together.
    missing.sort_by_key(|compilation| Reverse(compilation.milliseconds));
    missing.iter().for_each(|compilation| compilation.start());
    for compilation in missing {
        compilation.wait()?;
    }
    compilations.iter().map(|compilation| compilation.wait().cloned()).collect()
}
