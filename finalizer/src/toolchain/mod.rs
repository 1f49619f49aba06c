//! From C to a code object: the system's compiler, behind a cache.

mod cache;
mod compiler;

use crate::ir::Rounding;
use crate::{Error, Options, Result};
use cache::Cache;
use compiler::Compiler;
use gangway_code_object::{CodeObject, Section};

/// Compiles `source`, which reserves room for `section`, unless the cache has the result.
pub fn build(source: &str, section: &Section, rounding: Rounding, options: &Options) -> Result<CodeObject> {
    let compiler = Compiler::find(&options.compiler, options.target, rounding)?;
    let mut hasher = blake3::Hasher::new();
    for part in [compiler.identity().as_bytes(), source.as_bytes(), section.bytes()] {
        hasher.update(&part.len().to_le_bytes()).update(part);
    }
    let key = hasher.finalize();
    let cache = options.cache.as_deref().and_then(Cache::open);
    if let Some(object) = cache.as_ref().and_then(|cache| cache.read(key)) {
        return Ok(object);
    }
    let object = section.seal(compiler.compile(source)?).map_err(|error| Error::Failed(error.to_string()))?;
    cache.inspect(|cache| cache.write(key, &object));
    Ok(object)
}
