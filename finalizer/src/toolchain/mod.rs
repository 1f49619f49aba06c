//! The system's compilers, behind a cache: from C to a code object, and in `opencl` from OpenCL C to SPIR-V.

mod cache;
mod compiler;
pub mod opencl;
mod process;
mod scratch;

use crate::ir::Rounding;
use crate::{Error, Options, Result};
use cache::Kind;
pub use cache::{Cache, Usage};
use compiler::Compiler;
use gangway_code_object::{CodeObject, Debug, Section};

/// The bytes of C that pay for one more compiler, which has to read the headers again.
const MIN_SHARE: usize = 2500;

/// Compiles `source`, unless the cache has its code, and gives that the metadata in `section`. The text
/// from each of `starts` to the next needs only what is before the first.
pub fn build(
    source: &str,
    starts: &[usize],
    section: &Section,
    rounding: Rounding,
    options: &Options,
) -> Result<CodeObject> {
    let compiler = Compiler::find(options, rounding)?;
    let key = blake3::Hasher::new().update(compiler.identity().as_bytes()).update(source.as_bytes()).finalize();
    let seal = |file| section.seal(file).map_err(|error| Error::Failed(error.to_string()));
    let cache = options.cache.as_deref().and_then(Cache::open);
    let (mut object, file) = match cache.as_ref().and_then(|cache| cache.read(key, Kind::Code, CodeObject::parse)) {
        Some((cached, file)) => (seal(cached.bytes().to_vec())?, Some(file)),
        None => {
            let object = seal(compiler.build(&share_out(source, starts))?)?;
            let file = cache.and_then(|cache| cache.write(key, Kind::Code, object.bytes(), options.cache_limit));
            (object, file)
        }
    };
    object.file = file.filter(|_| options.debug != Debug::None);
    Ok(object)
}

/// Translation units of about the same size, at most one for each core.
fn share_out(source: &str, starts: &[usize]) -> Vec<String> {
    let ends = starts.iter().skip(1).copied().chain([source.len()]);
    let mut parts: Vec<&str> = starts.iter().zip(ends).map(|(&start, end)| &source[start..end]).collect();
    let preamble = &source[..starts.first().copied().unwrap_or(source.len())];
    let count = match parts.len().min((source.len() - preamble.len()) / MIN_SHARE) {
        0 | 1 => return vec![source.into()],
        useful => std::thread::available_parallelism().map_or(1, usize::from).min(useful),
    };
    let mut units = vec![preamble.to_owned(); count];
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    for part in parts {
        units.iter_mut().min_by_key(|unit| unit.len()).into_iter().for_each(|unit| *unit += part);
    }
    units
}

pub fn assembly(source: &str, rounding: Rounding, options: &Options) -> Result<String> {
    Ok(String::from_utf8_lossy(&Compiler::find(options, rounding)?.assemble(source)?).into_owned())
}
