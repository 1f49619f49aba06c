//! From C to a code object: the system's compiler, behind a cache.

mod cache;
mod compiler;

use crate::ir::Rounding;
use crate::{Error, Options, Result};
pub use cache::{Cache, Usage};
use compiler::Compiler;
use gangway_code_object::{CodeObject, Debug, Section};

/// Compiles `source`, unless the cache has its code, and gives that the metadata in `section`.
pub fn build(source: &str, section: &Section, rounding: Rounding, options: &Options) -> Result<CodeObject> {
    let compiler = Compiler::find(options, rounding)?;
    let key = blake3::Hasher::new().update(compiler.identity().as_bytes()).update(source.as_bytes()).finalize();
    let seal = |file| section.seal(file).map_err(|error| Error::Failed(error.to_string()));
    let cache = options.cache.as_deref().and_then(Cache::open);
    let (mut object, file) = match cache.as_ref().and_then(|cache| cache.read(key)) {
        Some((cached, file)) => (seal(cached.bytes().to_vec())?, Some(file)),
        None => {
            let object = seal(compiler.compile(source, &[])?)?;
            let file = cache.and_then(|cache| cache.write(key, &object, options.cache_limit));
            (object, file)
        }
    };
    object.file = file.filter(|_| options.debug != Debug::None);
    Ok(object)
}

pub fn assembly(source: &str, rounding: Rounding, options: &Options) -> Result<String> {
    Ok(String::from_utf8_lossy(&Compiler::find(options, rounding)?.compile(source, &["-S"])?).into_owned())
}
