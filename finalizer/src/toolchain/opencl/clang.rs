//! Running clang, as often as it takes to find the source's [`Dialect`].

use super::dialect::{BASE_HEADER, Dialect, FULL_HEADER, POISON_ERROR};
use super::flags::Flags;
use super::folder::Folder;
use super::tools::{self, OLDEST_CLANG};
use crate::toolchain::process::Outcome;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

#[rustfmt::skip]
const FIXED: &[&str] = &[
    "-x", "cl", "-target", "spir64", "-S", "-emit-llvm", "-cl-kernel-arg-info", "-fdiscard-value-names",
    "-nostdlibinc", "-fno-crash-diagnostics",
    // Debian's clang 18 would put its command line, with the scratch folder's name, into the module.
    "-gno-record-command-line",
    // The prelude includes clang's headers.
    "-cl-no-stdinc",
];

/// Lines alone, under the names that the source and the search path give their files. The first flag would ask for
/// all debugging information if it came later.
pub const LINES: &[&str] = &["-gdwarf-4", "-gline-tables-only", "-gno-column-info", "-fdebug-compilation-dir=."];

/// Lines, variables with their types, and the text of each file, which takes DWARF 5.
pub const VARIABLES: &[&str] = &["-gdwarf-5", "-gembed-source", "-gno-column-info", "-fdebug-compilation-dir=."];

/// The outer error is the machine's. The inner one is the log of a source that does not compile.
pub type Step<T> = io::Result<Result<T, String>>;

/// A module as LLVM IR text, and clang's warnings.
pub struct Ir {
    pub text: String,
    pub log: String,
    pub had_full_header: bool,
}

/// One source, ready to be compiled.
pub struct Clang<'a> {
    pub path: &'a Path,
    pub folder: &'a Folder<'a>,
    pub flags: &'a Flags,
    /// As far as it is known without the files that the source includes.
    pub dialect: &'a Dialect,
}

/// What the user of the IR asks for.
#[derive(Default)]
pub struct Request<'a> {
    pub flags: &'a [&'a str],
    /// For every function of the full header.
    pub built_in_attribute: Option<&'a str>,
    /// Goes between the prelude and the source.
    pub preamble: &'a str,
}

impl Clang<'_> {
    pub fn compile(&self, request: &Request<'_>) -> Step<Ir> {
        let mut dialect = self.dialect.clone();
        // The log of a failure without the full header.
        let mut first_log: Option<String> = None;
        // Each turn adds to the dialect, so this ends.
        loop {
            let outcome = self.run(&dialect, request)?;
            let mut next = dialect.clone();
            self.scan_included(&mut next);
            if let Err(log) = &outcome {
                if !log.trim_end().ends_with(" generated.") || log.contains("too old for Gangway") {
                    return Ok(Err(self.complaint_about_age()?.unwrap_or_else(|| log.clone())));
                }
                if !next.has_full_header && !log.contains(POISON_ERROR) {
                    first_log = Some(log.clone());
                }
                next.has_full_header = true;
                next.scan_errors(log);
            }
            if next == dialect {
                return Ok(outcome.map_err(|log| plainer_log(first_log, log)));
            }
            dialect = next;
        }
    }

    fn scan_included(&self, dialect: &mut Dialect) {
        let is_clangs = |path: &Path| path.ends_with(FULL_HEADER) || path.ends_with(BASE_HEADER);
        for path in self.folder.included().unwrap_or_default() {
            if !is_clangs(&path) && path.is_file() {
                dialect.scan(&fs::read(path).unwrap_or_default());
            }
        }
    }

    fn run(&self, dialect: &Dialect, request: &Request<'_>) -> Step<Ir> {
        let prelude = dialect.prelude(&self.flags.macros, request.built_in_attribute);
        self.folder.prepare(&(prelude + request.preamble))?;
        let mut words = Vec::from_iter([FIXED, request.flags, &dialect.flags()].concat().iter().map(OsString::from));
        words.extend_from_slice(&self.flags.words);
        words.extend(self.folder.flags());
        words.extend(self.flags.search.iter().flat_map(|path| ["-I".into(), path.into()]));
        let Outcome { messages, output } =
            tools::run(self.folder.scratch, self.path, &words, self.folder.file("module.ll"))?;
        let log = self.folder.hide_in(&messages);
        Ok(match output {
            Ok(path) => {
                let text = without_file_name(&String::from_utf8_lossy(&fs::read(path)?));
                Ok(Ir { text, log, had_full_header: dialect.has_full_header })
            }
            Err(_) if log.contains("error: ") => Err(log),
            Err(status) => Err(tools::failure(self.path, &status, &log)),
        })
    }

    /// Asks clang for its version, which its name may not tell.
    fn complaint_about_age(&self) -> io::Result<Option<String>> {
        let words = ["-x", "c", "-E", "-dM", "/dev/null"].map(OsString::from);
        let Ok(macros) = tools::run(self.folder.scratch, self.path, &words, self.folder.file("macros"))?.output else {
            return Ok(None);
        };
        let macros = fs::read_to_string(macros).unwrap_or_default();
        let version = macros.lines().find_map(|line| line.strip_prefix("#define __clang_major__ ")?.parse().ok());
        Ok(version.filter(|&version| version < OLDEST_CLANG).map(|version| tools::too_old(self.path, version)))
    }
}

/// The full header's notes make a log long, so that log is better only if it has fewer errors.
fn plainer_log(without_header: Option<String>, with_header: String) -> String {
    let errors = |log: &str| log.matches("error: ").count();
    without_header.filter(|log| errors(log) <= errors(&with_header)).unwrap_or(with_header)
}

/// A module's first lines have the path of the temporary folder.
fn without_file_name(text: &str) -> String {
    let is_naming = |line: &&str| line.starts_with("; ModuleID = ") || line.starts_with("source_filename = ");
    let start: usize = text.split_inclusive('\n').take_while(is_naming).map(str::len).sum();
    format!("; ModuleID = 'source'\nsource_filename = \"source\"\n{}", &text[start..])
}
