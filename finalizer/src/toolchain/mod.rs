//! The system's compilers, behind a cache: from C to a code object, and in `opencl` from OpenCL C to a module.

mod cache;
mod compiler;
mod environment;
mod index;
mod janitor;
mod names;
pub mod opencl;
mod privacy;
mod process;
mod scratch;
mod spawn;

use crate::{Error, Options, Result, limits};
use cache::Kind;
pub use cache::{Cache, Usage};
use compiler::Compiler;
pub use compiler::{Effort, Needs};
pub use environment::Environment;
use gangway_code_object::{CodeObject, Debug, Metadata, Section};
pub use index::{CodeKey, Key};
pub use names::NAME_END;

/// Changes with the finalizer's own sources.
const FINALIZER_HASH: &str = env!("FINALIZER_HASH");

/// The bytes of C that pay for one more compiler, which has to read the headers again.
const MIN_SHARE: usize = 2500;
/// The bytes from which that is so little that a source is shared out even if no core is known to be free.
const MAX_SHARE: usize = 40_000;

/// Compiles `source` with this many cores to itself, unless the cache has its code, and gives that the metadata. The text
/// from each of `starts` to the next needs only what is before the first.
pub fn build(
    source: &str,
    starts: &[usize],
    metadata: &Metadata,
    needs: Needs,
    cores: usize,
    options: &Options,
) -> Result<(CodeObject, CodeKey)> {
    let failed = |error: gangway_code_object::Error| Error::Failed(error.to_string());
    let section = Section::new(metadata).map_err(failed)?;
    let compiler = Compiler::find(options, needs)?;
    let mut hasher = blake3::Hasher::new();
    let key = CodeKey(hasher.update(compiler.identity().as_bytes()).update(source.as_bytes()).finalize());
    if let Some(object) = read_code(key, &section, options) {
        return Ok((object, key));
    }
    // Work that is no longer wanted starts no compiler.
    limits::check_step(0)?;
    let mut shared_object = compiler.build(&share_out(source, starts, cores))?;
    if options.debug == Debug::Full {
        names::restore_names(&mut shared_object);
    }
    let mut object = section.seal(shared_object).map_err(failed)?;
    let cache = options.cache.as_deref().and_then(Cache::open);
    let file = cache.and_then(|cache| cache.write(key.0, Kind::Code, object.bytes(), options.cache_limit));
    object.file = file.filter(|_| options.debug != Debug::None);
    Ok((object, key))
}

/// Machine code from the cache, with the metadata in `section`.
fn read_code(key: CodeKey, section: &Section, options: &Options) -> Option<CodeObject> {
    let cache = Cache::open(options.cache.as_deref()?)?;
    let (mut object, file) = cache.read(key.0, Kind::Code, |bytes| section.seal(bytes))?;
    object.file = (options.debug != Debug::None).then_some(file);
    Some(object)
}

/// Translation units of about the same size, one for each free core.
fn share_out(source: &str, starts: &[usize], cores: usize) -> Vec<String> {
    let ends = starts.iter().skip(1).copied().chain([source.len()]);
    let mut parts: Vec<&str> = starts.iter().zip(ends).map(|(&start, end)| &source[start..end]).collect();
    let preamble = &source[..starts.first().copied().unwrap_or(source.len())];
    let size = source.len() - preamble.len();
    let all_cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let wanted = if size > cores * MAX_SHARE { size.div_ceil(MAX_SHARE).min(all_cores()) } else { cores };
    let count = wanted.min(parts.len()).min(size / MIN_SHARE);
    if count <= 1 {
        return vec![source.into()];
    }
    let mut units = vec![preamble.to_owned(); count];
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    for part in parts {
        units.iter_mut().min_by_key(|unit| unit.len()).into_iter().for_each(|unit| *unit += part);
    }
    units
}

pub fn assembly(source: &str, needs: Needs, options: &Options) -> Result<String> {
    Ok(String::from_utf8_lossy(&Compiler::find(options, needs)?.assemble(source)?).into_owned())
}
