//! From OpenCL C to a module: LLVM IR text from clang, or SPIR-V from clang and llvm-spirv.

mod clang;
mod dialect;
mod flags;
mod folder;
mod language;
mod llvm;
mod record;
mod spirv;
mod tools;

use super::FINALIZER_HASH;
use super::cache::{Cache, Kind};
use super::scratch::{self, Scratch};
use crate::{Options, limits};
use clang::Clang;
use dialect::Dialect;
use flags::Flags;
use folder::Folder;
use gangway_code_object::Debug;
use record::Record;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
pub use tools::Tools;

/// What messages call a source that has no file.
const NAMELESS: &str = "<source>";

pub struct Source<'a> {
    pub text: &'a [u8],
    /// The file that the text is from. Lines get its name, and `#include` searches its folder.
    pub path: Option<&'a Path>,
    pub headers: &'a [Header],
    /// As for `clCompileProgram`.
    pub options: &'a [u8],
}

/// A file that `#include` finds before any on disk. Of several with one name, the first counts.
#[derive(Debug)]
pub struct Header {
    pub name: String,
    pub text: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Compiled {
    pub module: Vec<u8>,
    /// The compiler's warnings.
    pub log: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    BadOption(String),
    /// The compiler's messages, or why it could not run.
    #[error("{0}")]
    Failed(String),
    /// The machine has run out of something.
    #[error("{0}")]
    Exhausted(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        let kind = if scratch::is_shortage(&error) { Error::Exhausted } else { Error::Failed };
        kind(format!("cannot compile OpenCL C: {error}"))
    }
}

/// Of the finalizer's options, only the cache, the time limit, the checks and the debugging level count.
pub fn compile(source: &Source<'_>, tools: &Tools, options: &Options) -> Result<Compiled, Error> {
    limits::check_modules(source.text.len()).map_err(|error| Error::Exhausted(error.to_string()))?;
    let mut flags = Flags::parse(source.options)?;
    flags.describes_variables |= options.check || options.debug == Debug::Full;
    let home = source.path.and_then(Path::parent).unwrap_or(Path::new(""));
    flags.search.insert(0, Path::new(".").join(home));
    let cache = options.cache.as_deref().and_then(Cache::open);
    let text = normalize(source.text);
    let keep = || {
        let cache = cache.as_ref().filter(|_| options.debug != Debug::None)?;
        std::path::absolute(cache.write(blake3::hash(&text), Kind::Source, &text, options.cache_limit)?).ok()
    };
    let name = source.path.map(Path::to_owned).or_else(keep).unwrap_or_else(|| PathBuf::from(NAMELESS));
    let text = [line_directive(&name).as_bytes(), &text].concat();

    let mut key = blake3::Hasher::new();
    let headers = source.headers.iter().map(|header| (&header.name, blake3::hash(&header.text)));
    key.update(format!("{FINALIZER_HASH} {} {flags:?} {:?}\n", tools.identity(), Vec::from_iter(headers)).as_bytes());
    let key = key.update(&text).finalize();
    if let Some((record, _)) = cache.as_ref().and_then(|cache| cache.read(key, Kind::Module, Record::parse))
        && record.is_current()
    {
        return Ok(record.compiled);
    }

    let mut texts = vec![&text[..], source.options];
    texts.extend(source.headers.iter().map(|header| &header.text[..]));
    let mut dialect = Dialect::new(flags.is_cxx);
    dialect.scan_options(source.options);
    texts.iter().for_each(|text| dialect.scan(text));
    let start = SystemTime::now();
    let in_folder = |scratch: &Scratch| {
        let folder = Folder::new(scratch, &text, source.headers)?;
        let clang = Clang { path: &tools.clang, folder: &folder, flags: &flags, dialect: &dialect };
        let compiled = match &tools.translator {
            Some(translator) => spirv::compile(&clang, translator)?,
            None => llvm::compile(&clang)?,
        };
        Ok((compiled, folder.included()))
    };
    let (compiled, included) = limits::within(options.time_limit, || scratch::in_folder(options, in_folder))?;
    let compiled = compiled.map_err(Error::Failed)?;
    if let Some(cache) = cache
        && let Ok(included) = included
        && let Some(bytes) = record::make(&compiled, texts.into_iter(), &included, &flags.search, start)
    {
        cache.write(key, Kind::Module, &bytes, options.cache_limit);
    }
    Ok(compiled)
}

/// Whether some bytes start as a SPIR-V module does, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    const MAGIC: u32 = 0x0723_0203;
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

/// Without a byte-order mark, carriage returns before line feeds, or the NUL that some programs count in.
fn normalize(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let text = &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    (0..text.len()).filter(|&at| !text[at..].starts_with(b"\r\n")).map(|at| text[at]).collect()
}

/// From version 23 on, clang takes no numeric escapes there.
fn line_directive(name: &Path) -> String {
    let escape = |character| match character {
        '\n' => r"\n".into(),
        '\r' => r"\r".into(),
        '\\' | '"' | '?' => format!(r"\{character}"),
        _ => String::from(character),
    };
    format!("#line 1 \"{}\"\n", String::from_iter(name.to_string_lossy().chars().map(escape)))
}
