//! A copy of the process's environment.
//!
//! A kernel may be compiled long after its program was built, on a thread of ours. It then gets the settings of the
//! build, and does not read the environment while the host program changes it.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// Cloning is cheap.
#[derive(Clone)]
pub struct Environment(Arc<[(OsString, OsString)]>);

impl Environment {
    pub fn current() -> Environment {
        Environment(std::env::vars_os().collect())
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_os_str())
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = (OsString, OsString)> {
        self.0.iter().cloned()
    }

    pub(super) fn temporary_folder(&self) -> PathBuf {
        self.get("TMPDIR").unwrap_or("/tmp".as_ref()).into()
    }
}

/// Leaves the variables out, since the cache's keys are made of printed options.
impl fmt::Debug for Environment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Environment")
    }
}
