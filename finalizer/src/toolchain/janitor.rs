//! A process that ends the tools and removes their folder if the host program ends first, however it does.
//!
//! It leads the process group in which the tools run, and so also reaches what they start. Linux's signal for a parent's
//! death would reach only the tools themselves, and would leave the folder.

use super::Environment;
use super::spawn::{self, Spawn, Stream};
use gangway_host::lifeline::Lifeline;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use std::cell::Cell;
use std::io;
use std::path::Path;

/// Its input is the lifeline, and its argument the folder. A tool that is dying may write one more file, so there is a
/// second try. The last line ends any tool that is left, and the shell with it.
const SCRIPT: &str = r#"trap '' HUP TERM
read -r nothing
kill -s TERM 0
rm -rf -- "$1" || rm -rf -- "$1"
kill -s KILL 0"#;

/// Dropping it ends the process, and whatever is left in its group.
pub struct Janitor {
    /// Also that of its group. `None` once it has been reaped, when the number may become another's.
    id: Cell<Option<Pid>>,
    _lifeline: Lifeline,
}

impl Janitor {
    pub fn start(folder: &Path, environment: &Environment) -> io::Result<Janitor> {
        let (lifeline, other_side) = Lifeline::new()?;
        let shell = Spawn {
            program: "/bin/sh".as_ref(),
            words: &["-c".into(), SCRIPT.into(), "gangway-janitor".into(), folder.into()],
            settings: &[("PATH".into(), environment.path_for_tools())],
            stream: Stream::Input(other_side),
        };
        Ok(Janitor { id: Cell::new(Some(shell.start(None)?)), _lifeline: lifeline })
    }

    /// The process group for tools. `None` once the janitor has been killed.
    pub fn group(&self) -> Option<Pid> {
        let is_alive = |&id: &Pid| waitpid(id, Some(WaitPidFlag::WNOHANG)) == Ok(WaitStatus::StillAlive);
        self.id.set(self.id.get().filter(is_alive));
        self.id.get()
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        if let Some(id) = self.group() {
            spawn::kill_group(id, id);
        }
    }
}
