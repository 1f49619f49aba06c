//! Running a tool that writes one file, with no shell in between.

use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub struct Run {
    child: Child,
    output: PathBuf,
}

pub struct Outcome {
    /// What the tool wrote on standard error.
    pub messages: String,
    /// The file, or how the tool ended without it.
    pub output: Result<PathBuf, String>,
}

/// Changes when a tool is replaced. Finding it starts no process.
pub fn identity(tool: &Path) -> String {
    format!("{tool:?} {:?}", tool.metadata().map(|file| (file.size(), file.mtime(), file.mtime_nsec())).ok())
}

impl Run {
    pub fn start(command: &mut Command, output: PathBuf) -> io::Result<Run> {
        command.arg("-o").arg(&output).env("LC_ALL", "C");
        Ok(Run { child: command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?, output })
    }

    pub fn finish(mut self) -> io::Result<Outcome> {
        let mut messages = Vec::new();
        self.child.stderr.take().map(|mut pipe| pipe.read_to_end(&mut messages)).transpose()?;
        // The host program may have reaped the child, or ignore SIGCHLD. Then only the output can tell.
        let output = match self.child.wait().ok().filter(|status| !status.success()) {
            Some(status) => Err(status.to_string()),
            None if self.output.metadata().is_ok_and(|file| file.len() != 0) => Ok(self.output),
            None => Err("it wrote no file".into()),
        };
        Ok(Outcome { messages: String::from_utf8_lossy(&messages).into_owned(), output })
    }
}
