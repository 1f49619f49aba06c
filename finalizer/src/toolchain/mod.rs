//! From C to a code object: the system's compiler, behind a cache.

mod cache;
mod compiler;

use crate::ir::Rounding;
use crate::{Error, Options, Result};
use cache::Cache;
use compiler::Compiler;
use gangway_code_object::{CodeObject, Section};

/// Compiles `source`, unless the cache has its code, and gives that the metadata in `section`.
pub fn build(source: &str, section: &Section, rounding: Rounding, options: &Options) -> Result<CodeObject> {
    let compiler = Compiler::find(&options.compiler, options.target, rounding)?;
    let key = blake3::Hasher::new().update(compiler.identity().as_bytes()).update(source.as_bytes()).finalize();
    let seal = |file| section.seal(file).map_err(|error| Error::Failed(error.to_string()));
    let cache = options.cache.as_deref().and_then(Cache::open);
    if let Some(object) = cache.as_ref().and_then(|cache| cache.read(key)) {
        return seal(object.bytes().to_vec());
    }
    let object = seal(compiler.compile(source)?)?;
    cache.inspect(|cache| cache.write(key, &object));
    Ok(object)
}
