//! The trace of a run. The library starts its file with the runtime, when the input may still prove bad. So it gets a
//! temporary file, which takes the place of the real one when the kernel is about to run.

use crate::files::{Destination, Staged};
use crate::settings;
use anyhow::Result;
use gangway_runtime::trace;
use std::ffi::OsString;
use std::path::Path;

pub struct Trace {
    pub destination: Destination,
    /// The value of `GANGWAY_TRACE` for the library.
    pub setting: OsString,
    staged: Option<Staged>,
}

impl Trace {
    /// `None` if neither the flag nor the environment asks for one.
    pub fn new(flag: Option<&Path>) -> Result<Option<Trace>> {
        let Some(setting) = flag.map(OsString::from).or_else(trace::setting) else { return Ok(None) };
        let destination = settings::trace_destination(&setting)?;
        let staged = destination.stage(&[])?;
        let setting = staged.as_ref().map_or(setting, |staged| trace::escape(staged.temporary()));
        Ok(Some(Trace { destination, setting, staged }))
    }

    /// The library has the file open, and goes on writing it under its new name.
    pub fn commit(self) -> Result<()> {
        self.staged.map_or(Ok(()), Staged::commit)
    }
}
