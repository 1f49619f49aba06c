//! A copy of the process's environment.
//!
//! A kernel may be compiled long after its program was built, on a thread of ours. It then gets the settings of the
//! build, and does not read the environment while the host program changes it.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// Where programs are looked for if there is no `PATH`.
const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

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

    /// The folders in which tools are looked for.
    pub fn search_path(&self) -> &OsStr {
        self.get("PATH").unwrap_or(USUAL_PATH.as_ref())
    }

    /// The `PATH` that tools get. gcc finds `as` and `ld` through it, also if it was not found that way itself.
    pub fn path_for_tools(&self) -> OsString {
        match self.get("PATH").filter(|path| !path.is_empty()) {
            Some(path) => [path, USUAL_PATH.as_ref()].join(":".as_ref()),
            None => USUAL_PATH.into(),
        }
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
