//! Finding and running clang and llvm-spirv.

use super::flags::Flags;
use super::folder::Folder;
use super::{Compiled, Error, primer};
use crate::toolchain::process::{self, Outcome, Run};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What the two names end in. llvm-spirv reads only the bitcode of its own LLVM. The first is the one that is tested.
const SUFFIXES: &[&str] = &["-15", "-16", "-17", "-18", "-19", "-20", "-21", "-22", "-14", ""];

/// Lines alone, under the names that the source and the search path give their files.
const LINES: &[&str] = &["-gline-tables-only", "-gno-column-info", "-gdwarf-4", "-fdebug-compilation-dir=."];

/// The host program's settings for its own compilers.
const UNSET: &[&str] = &["CPATH", "C_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"];

pub struct Tools {
    pub clang: PathBuf,
    pub translator: PathBuf,
}

impl Tools {
    /// Those that `GANGWAY_CLANG` and `GANGWAY_LLVM_SPIRV` name, or else a pair of one version in `PATH`.
    pub fn find() -> Result<Tools, Error> {
        let missing = |what: String| {
            Error::Failed(format!("{what}; for OpenCL C, install the packages clang-15, llvm-spirv-15 and libclc-15"))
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

    pub(super) fn compile(&self, folder: &Folder, flags: &Flags) -> Result<Compiled, Error> {
        let (bitcode, log) = self.to_bitcode(folder, flags, LINES)?;
        let again = |error, lines: &[&str]| {
            log::info!("compiling again{}: {error}", if lines.is_empty() { " without lines" } else { "" });
            let path = folder.file("primer.h");
            std::fs::write(&path, primer::source())?;
            let more = Vec::from_iter(lines.iter().map(OsStr::new).chain(["-include".as_ref(), path.as_ref()]));
            self.to_spirv(&self.to_bitcode(folder, flags, &more)?.0).map(|module| primer::remove(&module))
        };
        let module = self.to_spirv(&bitcode).or_else(|error| again(error, LINES)).or_else(|error| again(error, &[]));
        Ok(Compiled { module: module.map_err(|error| Error::Failed(format!("{log}{error}")))?, log })
    }

    fn to_bitcode(
        &self,
        folder: &Folder,
        flags: &Flags,
        more: &[impl AsRef<OsStr>],
    ) -> Result<(PathBuf, String), Error> {
        let mut command = Command::new(&self.clang);
        command.args(&flags.words).args(more).args(folder.flags());
        for path in &flags.search {
            command.arg("-I").arg(path);
        }
        for variable in UNSET {
            command.env_remove(variable);
        }
        let Outcome { messages, output } = run(&mut command, folder.file("module.bc"))?;
        let log = folder.hide_in(&messages);
        match output {
            Ok(bitcode) => Ok((bitcode, log)),
            Err(_) if log.contains("error: ") => Err(Error::Failed(log)),
            Err(status) => Err(failure(&self.clang, &status, &log)),
        }
    }

    fn to_spirv(&self, bitcode: &Path) -> Result<Vec<u8>, Error> {
        let mut command = Command::new(&self.translator);
        command.arg("--preserve-ocl-kernel-arg-type-metadata-through-string").arg(bitcode);
        let Outcome { messages, output } = run(&mut command, bitcode.with_extension("spv"))?;
        Ok(std::fs::read(output.map_err(|status| failure(&self.translator, &status, &messages))?)?)
    }
}

fn run(command: &mut Command, output: PathBuf) -> Result<Outcome, Error> {
    let outcome = Run::start(command, output).and_then(Run::finish);
    outcome.map_err(|error| failure(command.get_program().as_ref(), &error.to_string(), ""))
}

fn failure(tool: &Path, status: &str, messages: &str) -> Error {
    Error::Failed(format!("{} failed: {status}\n{messages}", tool.display()))
}
