//! How an error becomes a message and an exit status.

use crate::output::BAD;
use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

/// The statuses other than 1, which any other error gets. Those of `exec` are the ones that `env` uses.
#[derive(Clone, Copy, Debug)]
pub enum Status {
    Usage = 2,
    Fault = 3,
    ExecFailed = 125,
    CannotExecute = 126,
    NotFound = 127,
}

impl Status {
    pub fn because(self, message: impl Display) -> anyhow::Error {
        Failure { status: self, message: format!("{message:#}") }.into()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Failure {
    status: Status,
    message: String,
}

/// An error whose cause the library has printed, so that there is nothing to add.
#[derive(Debug, thiserror::Error)]
#[error("the runtime failed")]
pub struct Printed;

/// An error in the command line, with the arguments of `format!`.
macro_rules! usage {
    ($($message:tt)*) => {
        $crate::failure::Status::Usage.because(format!($($message)*))
    };
}
pub(crate) use usage;

/// Whether the library has printed the cause. It tells that only once for each failure.
pub fn is_printed(error: &anyhow::Error) -> bool {
    error.is::<Printed>() || error.is::<gangway_hsa::Error>() && gangway_runtime::Error::take_printed()
}

/// Whether a kernel has run, and failed.
pub fn is_fault(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Failure>().is_some_and(|failure| matches!(failure.status, Status::Fault))
}

pub fn report(error: anyhow::Error) -> ExitCode {
    if !is_printed(&error) {
        // With standard error closed, the status still tells.
        let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {error:#}");
    }
    error.downcast_ref::<Failure>().map_or(ExitCode::FAILURE, |failure| ExitCode::from(failure.status as u8))
}
