//! Checks the options of `clCompileProgram`, and makes clang's flags of them.

use super::{Error, language};
use gangway_build_options::BuildOption;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Options that clang takes as they are.
const PASSED: &[&str] = &[
    "-w",
    "-cl-single-precision-constant",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-uniform-work-group-size",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
];

/// Options that ask for what every module has, or that make no difference to it.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "", "-gline-tables-only", "-cl-kernel-arg-info", "-cl-denorms-are-zero", "-cl-strict-aliasing",
    "-cl-no-subgroup-ifp", "-cl-opt-disable", "-O0", "-O1", "-O2", "-O3",
    // Those of Intel's drivers.
    "-profiling", "-cl-intel-no-prera-scheduling",
];

/// Warnings that are errors by default in some versions of clang, and only warnings in others.
const LENIENCIES: &[&str] = &[
    "-Wno-error=implicit-int",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
];

#[derive(Debug, Default)]
pub struct Flags {
    pub words: Vec<OsString>,
    /// The names that `-D` defines.
    pub macros: Vec<String>,
    /// Where `#include` looks, in order.
    pub search: Vec<PathBuf>,
    pub is_cxx: bool,
    /// Whether LLVM IR describes the source's variables and carries its text, for checks and for debuggers.
    pub describes_variables: bool,
}

impl Flags {
    pub fn parse(options: &[u8]) -> Result<Flags, Error> {
        let mut flags = Flags::default();
        let mut version = language::DEFAULT_VERSION;
        for option in gangway_build_options::parse(options).map_err(Error::BadOption)? {
            match option {
                BuildOption::Valued { name, value } => flags.add_valued(name, &value)?,
                BuildOption::Flag(flag) => match flag.strip_prefix("-cl-std=") {
                    Some(name) => version = language::version(name)?,
                    None => flags.add_flag(flag)?,
                },
            }
        }
        flags.is_cxx = language::is_cxx(version);
        let mut ours = language::flags(version);
        // These would win over a later `-Werror`.
        if !flags.words.iter().any(|word| word == "-Werror") {
            ours.extend(LENIENCIES.iter().map(|&flag| flag.into()));
        }
        flags.words.splice(..0, ours.into_iter().map(OsString::from));
        Ok(flags)
    }

    fn add_flag(&mut self, flag: String) -> Result<(), Error> {
        // With a comma, `-W` would hand any option on to another tool.
        let is_about_warnings = flag.starts_with("-W") && !flag.contains(',');
        if PASSED.contains(&&*flag) || is_about_warnings {
            self.words.push(flag.into());
        } else if flag == "-g" {
            self.describes_variables = true;
        } else if !IGNORED.contains(&&*flag) {
            return Err(Error::BadOption(format!("{flag:?} is no build option")));
        }
        Ok(())
    }

    fn add_valued(&mut self, name: &str, value: &OsStr) -> Result<(), Error> {
        match name {
            // Clang gives a meaning to a first `-`, `=` or `@`.
            "-I" => self.search.push(Path::new(".").join(value)),
            "-D" | "-U" => {
                let Some(macro_name) = leading_identifier(value) else {
                    let why = format!("the build option {name} needs a macro's name, and has {value:?}");
                    return Err(Error::BadOption(why));
                };
                self.macros.extend((name == "-D").then_some(macro_name));
                self.words.push(OsString::from_iter([name.as_ref(), value]));
            }
            // The file that Intel's debugger shows as the source.
            "-s" => {}
            "-x" if value == "cl" || value == "clcpp" => {}
            _ => return Err(Error::BadOption(format!("\"{name} {}\" is no build option", value.display()))),
        }
        Ok(())
    }
}

fn leading_identifier(text: &OsStr) -> Option<String> {
    let text = text.to_string_lossy();
    let name = String::from_iter(text.chars().take_while(|&it| it.is_alphanumeric() || matches!(it, '_' | '$')));
    name.starts_with(|first: char| first.is_alphabetic() || first == '_').then_some(name)
}
