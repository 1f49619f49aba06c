//! The flags that several commands share.

use crate::files::Destination;
use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gangway_code_object::Target;
use gangway_finalizer::{Error, Options};
use std::ffi::OsString;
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
}

impl Code {
    /// The flags override `options`.
    pub fn apply(&self, options: Options) -> Options {
        let (target, vectorize) = (self.target.unwrap_or(options.target), options.vectorize && !self.no_vectorize);
        Options { target, vectorize, ..options }
    }
}

/// Flags that stand for the library's settings.
#[derive(clap::Args)]
pub struct Debugging {
    /// Report bad accesses and barriers, with their line and work-item (GANGWAY_CHECK=1)
    #[arg(long)]
    check: bool,
    /// Compile kernels for gdb (GANGWAY_DEBUG=1)
    #[arg(short = 'g', long)]
    debug: bool,
    /// Write a timeline that Perfetto opens (GANGWAY_TRACE=FILE)
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Debugging {
    pub fn variables(&self) -> Result<Vec<(&'static str, OsString)>> {
        let switches = [("GANGWAY_CHECK", self.check), ("GANGWAY_DEBUG", self.debug)];
        let mut variables: Vec<_> =
            switches.iter().filter(|(_, on)| *on).map(|&(name, _)| (name, "1".into())).collect();
        if let Some(path) = &self.trace {
            Destination::new(path)?;
            // The program may change its folder before it starts the runtime.
            variables.push(("GANGWAY_TRACE", std::path::absolute(path)?.into()));
        }
        Ok(variables)
    }
}
