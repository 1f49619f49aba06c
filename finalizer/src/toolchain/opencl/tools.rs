//! Finding and running clang and llvm-spirv.

use super::flags::Flags;
use super::folder::Folder;
use super::{Compiled, Error, primer};
use crate::toolchain::process::{self, Outcome, Run};
use crate::toolchain::scratch;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

/// What the two names end in. llvm-spirv reads only the bitcode of its own LLVM. The first is the one that is tested.
const SUFFIXES: &[&str] = &["-15", "-16", "-17", "-18", "-19", "-20", "-21", "-22", "-14", ""];

/// Lines alone, under the names that the source and the search path give their files.
const LINES: &[&str] = &["-gline-tables-only", "-gno-column-info", "-gdwarf-4", "-fdebug-compilation-dir=."];

/// The outer error is the machine's. The inner one is the log of a source that does not compile.
type Step<T> = io::Result<Result<T, String>>;

pub struct Tools {
    pub clang: PathBuf,
    pub translator: PathBuf,
}

impl Tools {
    /// Those that `GANGWAY_CLANG` and `GANGWAY_LLVM_SPIRV` name, or else a pair of one version in `PATH`.
    pub fn find() -> Result<Tools, Error> {
        let missing = |what: String| {
            Error::Failed(format!("{what}; for OpenCL C, install the packages clang-15 and llvm-spirv-15"))
        };
        let named = |variable: &str| {
            let name = std::env::var_os(variable).filter(|name| !name.is_empty());
            let find =
                |name| which::which(&name).map_err(|_| missing(format!("{variable} is {name:?}, which was not found")));
            name.map(find).transpose()
        };
        let (clang, translator) = (named("GANGWAY_CLANG")?, named("GANGWAY_LLVM_SPIRV")?);
        let pair = |suffix| {
            let find =
                |named: &Option<PathBuf>, name| named.clone().or_else(|| which::which(format!("{name}{suffix}")).ok());
            Some(Tools { clang: find(&clang, "clang")?, translator: find(&translator, "llvm-spirv")? })
        };
        SUFFIXES
            .iter()
            .find_map(pair)
            .ok_or_else(|| missing("clang and llvm-spirv of one version are not in PATH".into()))
    }

    pub(super) fn identity(&self) -> String {
        format!("{} {} {LINES:?}", process::identity(&self.clang), process::identity(&self.translator))
    }

    pub(super) fn compile(&self, folder: &Folder, flags: &Flags) -> Step<Compiled> {
        let (bitcode, log) = match self.to_bitcode(folder, flags, LINES)? {
            Ok(compiled) => compiled,
            Err(log) => return Ok(Err(log)),
        };
        let mut module = self.to_spirv(&bitcode)?;
        for lines in [LINES, &[]] {
            let Err(error) = module else { break };
            log::info!("compiling again{}: {error}", if lines.is_empty() { " without lines" } else { "" });
            let path = folder.file("primer.h");
            std::fs::write(&path, primer::source())?;
            let more = Vec::from_iter(lines.iter().map(OsStr::new).chain(["-include".as_ref(), path.as_ref()]));
            module = match self.to_bitcode(folder, flags, &more)? {
                Ok((bitcode, _)) => self.to_spirv(&bitcode)?.map(|module| primer::remove(&module)),
                Err(error) => Err(error),
            };
        }
        Ok(module.map_err(|error| format!("{log}{error}")).map(|module| Compiled { module, log }))
    }

    fn to_bitcode(&self, folder: &Folder, flags: &Flags, more: &[impl AsRef<OsStr>]) -> Step<(PathBuf, String)> {
        let mut words = Vec::from_iter(flags.words.iter().map(OsString::from));
        words.extend(more.iter().map(OsString::from).chain(folder.flags()));
        words.extend(flags.search.iter().flat_map(|path| ["-I".into(), path.into()]));
        let Outcome { messages, output } = run(&self.clang, &words, folder.file("module.bc"))?;
        let log = folder.hide_in(&messages);
        Ok(match output {
            Ok(bitcode) => Ok((bitcode, log)),
            Err(_) if log.contains("error: ") => Err(log),
            Err(status) => Err(failure(&self.clang, &status, &log)),
        })
    }

    fn to_spirv(&self, bitcode: &Path) -> Step<Vec<u8>> {
        let words = ["--preserve-ocl-kernel-arg-type-metadata-through-string".into(), bitcode.into()];
        let Outcome { messages, output } = run(&self.translator, &words, bitcode.with_extension("spv"))?;
        match output {
            Ok(module) => std::fs::read(module).map(Ok),
            Err(status) => Ok(Err(failure(&self.translator, &status, &messages))),
        }
    }
}

fn run(tool: &Path, words: &[OsString], output: PathBuf) -> io::Result<Outcome> {
    // If a tool's exit status is lost, what an earlier try has left would pass for its work.
    let _ = std::fs::remove_file(&output);
    let outcome = Run::start(tool, words, output).and_then(Run::finish);
    outcome.map_err(|error| scratch::explain(error, format_args!("{} failed", tool.display())))
}

fn failure(tool: &Path, status: &str, messages: &str) -> String {
    format!("{} failed: {status}\n{messages}", tool.display())
}
