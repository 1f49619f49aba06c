//! Finding and starting clang and llvm-spirv.

use super::Error;
use crate::toolchain::Environment;
use crate::toolchain::process::{self, Outcome, Run};
use crate::toolchain::scratch::{self, Scratch};
use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub const OLDEST_CLANG: u32 = 14;

/// The programs that compile a source, and so the kind of module that it becomes.
#[derive(Clone, Debug)]
pub struct Tools {
    pub clang: PathBuf,
    /// llvm-spirv. With it the module is SPIR-V, and without it LLVM IR text.
    pub translator: Option<PathBuf>,
}

/// A program, and the major version of its LLVM if its path tells that.
struct Installed {
    path: PathBuf,
    version: Option<u32>,
}

impl Tools {
    /// The clang that `GANGWAY_CLANG` names, or else the newest in the first folder of `PATH` that has one.
    pub fn for_llvm() -> Result<Tools, Error> {
        Ok(Tools::all_for_llvm()?.remove(0))
    }

    /// That one, and then every other clang that would do.
    pub fn all_for_llvm() -> Result<Vec<Tools>, Error> {
        Ok(clangs()?.into_iter().map(|clang| Tools { clang: clang.path, translator: None }).collect())
    }

    /// Those that `GANGWAY_CLANG` and `GANGWAY_LLVM_SPIRV` name, or else a pair in `PATH`.
    pub fn for_spirv() -> Result<Tools, Error> {
        let clangs = clangs()?;
        let advice = "for SPIR-V, install both in one version, such as the packages clang-15 and llvm-spirv-15";
        let translators = candidates("llvm-spirv", "GANGWAY_LLVM_SPIRV", advice)?;
        let pairs = clangs.iter().flat_map(|clang| translators.iter().map(move |translator| (clang, translator)));
        let rated = pairs.filter_map(|(clang, translator)| Some((mismatch(clang, translator)?, clang, translator)));
        let Some((_, clang, translator)) = rated.min_by_key(|&(mismatch, ..)| mismatch) else {
            let clang = clangs[0].path.display();
            return Err(Error::Failed(format!("no llvm-spirv that goes with {clang} was found; {advice}")));
        };
        Ok(Tools { clang: clang.path.clone(), translator: Some(translator.path.clone()) })
    }

    pub(super) fn identity(&self) -> String {
        format!("{} {:?}", process::identity(&self.clang), self.translator.as_deref().map(process::identity))
    }
}

/// Lower for a pair that is more likely to work, and `None` for one that cannot: LLVM reads no newer bitcode.
fn mismatch(clang: &Installed, translator: &Installed) -> Option<u32> {
    match (clang.version, translator.version) {
        (Some(writer), Some(reader)) => reader.checked_sub(writer).map(|gap| 2 * gap),
        _ => Some(1),
    }
}

/// Those that are not known to be too old, best first. There is at least one.
fn clangs() -> Result<Vec<Installed>, Error> {
    let advice = format!("for OpenCL C, install the package clang, in version {OLDEST_CLANG} or later");
    let mut clangs = candidates("clang", "GANGWAY_CLANG", &advice)?;
    let complaint = match clangs.first() {
        Some(Installed { path, version: Some(version) }) => too_old(path, *version),
        _ => format!("clang is not in PATH; {advice}"),
    };
    clangs.retain(|clang| clang.version.is_none_or(|version| version >= OLDEST_CLANG));
    if clangs.is_empty() { Err(Error::Failed(complaint)) } else { Ok(clangs) }
}

pub fn too_old(clang: &Path, version: u32) -> String {
    format!("{} is clang {version}, and OpenCL C needs clang {OLDEST_CLANG} or later", clang.display())
}

/// The program that a variable names, or else each `TOOL` and `TOOL-VERSION` in `PATH`, best first.
fn candidates(tool: &str, variable: &str, advice: &str) -> Result<Vec<Installed>, Error> {
    let environment = Environment::current();
    if let Some(name) = environment.get(variable).filter(|name| !name.is_empty()) {
        let missing = |_| Error::Failed(format!("{variable} is {name:?}, which was not found; {advice}"));
        let here = env::current_dir().unwrap_or_default();
        let path = which::which_in(name, Some(environment.search_path()), here).map_err(missing)?;
        return Ok(vec![Installed::at(path, tool)]);
    }
    let mut searched = Vec::new();
    let mut found = Vec::new();
    for folder in env::split_paths(environment.search_path()) {
        // `/bin` is often `/usr/bin`, which is long.
        let Ok(real) = Path::new(".").join(&folder).canonicalize() else { continue };
        if !searched.contains(&real) {
            found.extend(in_folder(&folder, tool)?);
            searched.push(real);
        }
    }
    Ok(found)
}

/// Newest first. A folder that cannot be read has none, unless the machine has run out of something.
fn in_folder(folder: &Path, tool: &str) -> io::Result<Vec<Installed>> {
    let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or_default();
    let is_tool = |name: &OsString| name.to_str().is_some_and(|name| name == tool || version_in(name, tool).is_some());
    let entries = match fs::read_dir(&folder) {
        Ok(entries) => entries,
        Err(error) if scratch::is_shortage(&error) => return Err(error),
        Err(_) => return Ok(Vec::new()),
    };
    let names = entries.flatten().map(|entry| entry.file_name()).filter(is_tool);
    let programs = names.filter_map(|name| which::which(folder.join(name)).ok());
    let mut found = Vec::from_iter(programs.map(|path| Installed::at(path, tool)));
    found.sort_by_key(|it| (Reverse(it.version), it.path.clone()));
    Ok(found)
}

impl Installed {
    /// A plain `clang` is usually a link, to `clang-19` or into `/usr/lib/llvm-19/bin`.
    fn at(path: PathBuf, tool: &str) -> Installed {
        let version_of = |path: &Path, stem| version_in(path.file_name()?.to_str()?, stem);
        let behind_links = || {
            let real = path.canonicalize().ok()?;
            version_of(&real, tool).or_else(|| version_of(real.parent()?.parent()?, "llvm"))
        };
        let version = version_of(&path, tool).or_else(behind_links);
        Installed { path, version }
    }
}

/// The 19 of `STEM-19`.
fn version_in(name: &str, stem: &str) -> Option<u32> {
    name.strip_prefix(stem)?.strip_prefix('-')?.parse().ok()
}

pub fn run(scratch: &Scratch, tool: &Path, words: &[OsString], output: PathBuf) -> io::Result<Outcome> {
    // If a tool's exit status is lost, what an earlier try has left would pass for its work.
    let _ = fs::remove_file(&output);
    let outcome = Run::start(scratch, tool, words, output).and_then(Run::finish);
    outcome.map_err(|error| scratch::explain(error, format_args!("{} failed", tool.display())))
}

pub fn failure(tool: &Path, status: &str, messages: &str) -> String {
    format!("{} failed: {status}\n{messages}", tool.display())
}
