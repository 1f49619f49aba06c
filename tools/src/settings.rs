//! The flags that several commands share.

use crate::files::Destination;
use crate::opencl::Build;
use anyhow::{Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gangway_code_object::Target;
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
    /// Report bad accesses and barriers, with their line and work-item (GANGWAY_CHECK=1)
    #[arg(long)]
    pub check: bool,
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

impl Debugging {
    /// All but that of the trace.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let all = [
            (self.check, "GANGWAY_CHECK", "1"),
            (self.debug, "GANGWAY_DEBUG", "1"),
            (self.profile, "GANGWAY_DEBUG", "lines"),
        ];
        all.into_iter().filter(|(is_on, ..)| *is_on).map(|(_, name, value)| (name, value))
    }
}

/// Where the library would write a trace with this setting. It goes back in the file, which a pipe does not allow.
pub fn trace_destination(setting: &OsStr) -> Result<Destination> {
    let destination = Destination::new(&trace::expand(setting))?;
    ensure!(!destination.is_standard_output(), "a trace needs a file of its own, and not standard output");
    Ok(destination)
}
