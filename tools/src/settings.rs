//! The flags that several commands share.

use crate::files::Destination;
use crate::findings;
use crate::opencl::Build;
use anyhow::{Result, anyhow, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use gangway_code_object::Target;
use gangway_code_object::checks::{self, Check, Checks};
use gangway_finalizer::{Error, Options};
use gangway_runtime::trace;
use std::ffi::OsStr;
use std::path::PathBuf;

/// What the environment and these option words ask of the finalizer.
pub fn options(words: &str) -> Result<Options> {
    Options::new(words).map_err(|error| match error {
        // Nothing has been finalized yet, which the error's own text would claim.
        Error::Failed(message) => anyhow!(message),
        error => error.into(),
    })
}

/// What code to make.
#[derive(clap::Args)]
pub struct Code {
    /// The vector instruction set [default: the best that this CPU has]
    #[arg(long, value_parser = PossibleValuesParser::new(Target::ALL.map(Target::name))
        .try_map(|name| Target::from_name(&name).ok_or("no such target")))]
    pub target: Option<Target>,
    /// Run one work-item at a time, on the scalar path
    #[arg(long)]
    pub no_vectorize: bool,
    #[command(flatten)]
    pub build: Build,
}

impl Code {
    /// The flags override `options`.
    pub fn apply(&self, options: Options) -> Options {
        let target = self.target.unwrap_or(options.target);
        let vectorize = options.vectorize && !self.no_vectorize;
        let relaxes_math = options.relaxes_math || self.build.relaxes_math();
        Options { target, vectorize, relaxes_math, ..options }
    }
}

/// Flags that stand for the library's settings.
#[derive(clap::Args)]
pub struct Debugging {
    /// Report races, uninitialized values, bad accesses and more, with their line and work-item (GANGWAY_CHECK=1).
    /// A list such as races,bounds chooses among the checks, and no-NAME leaves one out
    #[arg(long, value_name = "LIST", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(value_parser = check_words(), ignore_case = true)]
    check: Option<Vec<String>>,
    #[command(flatten)]
    pub findings: findings::Flags,
    /// Compile kernels for gdb (GANGWAY_DEBUG=1)
    #[arg(short = 'g', long)]
    debug: bool,
    /// Give the usual fast code names and lines for profilers (GANGWAY_DEBUG=lines)
    #[arg(long, conflicts_with = "debug")]
    profile: bool,
    /// Write a timeline that Perfetto opens (GANGWAY_TRACE=FILE)
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

/// What a list of checks may hold, which clap needs for its help, its suggestions and the shells' completions.
fn check_words() -> PossibleValuesParser {
    let names = || ["default"].into_iter().chain(Check::ALL.map(Check::name));
    let negated = names().map(|name| PossibleValue::new(format!("no-{name}")).hide(true));
    PossibleValuesParser::new(names().map(PossibleValue::new).chain(negated))
}

impl Debugging {
    /// All that the flags change, but that of the trace.
    pub fn variables(&self) -> Result<Vec<(&'static str, String)>> {
        let mut variables = Vec::new();
        if let Some(list) = self.check.as_ref().filter(|list| !list.is_empty()) {
            variables.push((checks::VARIABLE, list.join(",")));
        } else if self.asks_for_checks() && !environment_has_checks()? {
            variables.push((checks::VARIABLE, "1".into()));
        }
        variables.extend(self.debug.then(|| ("GANGWAY_DEBUG", "1".into())));
        variables.extend(self.profile.then(|| ("GANGWAY_DEBUG", "lines".into())));
        Ok(variables)
    }

    pub fn asks_for_checks(&self) -> bool {
        self.check.is_some() || self.findings.wants_file()
    }
}

/// Whether `GANGWAY_CHECK` is on, or has a list.
pub fn environment_has_checks() -> Result<bool> {
    Ok(Checks::read().map_err(anyhow::Error::msg)?.is_some())
}

/// Where the library would write a trace with this setting. It goes back in the file, which a pipe does not allow.
pub fn trace_destination(setting: &OsStr) -> Result<Destination> {
    let destination = Destination::new(&trace::expand(setting))?;
    ensure!(!destination.is_standard_output(), "a trace needs a file of its own, and not standard output");
    Ok(destination)
}
