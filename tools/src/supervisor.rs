//! Ends a program whose queue has stopped and has no callback, since it would wait for its packet for ever.
//!
//! The library never ends a process. So a process apart listens for it.

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::sockopt::socket_peercred;
use rustix::process::{Pid, PidfdFlags, Signal, WaitOptions, getpid, kill_process, pidfd_open, waitpid};
use std::io;
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

/// Starts a supervisor that lasts as long as this process, and returns its name for the library.
///
/// # Safety
///
/// The process has one thread.
pub unsafe fn start() -> Result<String> {
    let name = format!("gangway-{:016x}", fastrand::u64(..));
    let start = || -> io::Result<()> {
        let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name)?)?;
        let program = pidfd_open(getpid(), PidfdFlags::empty())?;
        // SAFETY: with one thread, the child may do all that its parent could.
        match unsafe { libc::fork() } {
            -1 => return Err(io::Error::last_os_error()),
            // As a daemon it is no child that the program could wait for, and holds none of its standard streams.
            // SAFETY: as above, and the child never returns to its parent's work.
            0 => unsafe { libc::_exit(i32::from(libc::daemon(0, 0) != 0 || serve(&listener, &program).is_err())) },
            // This fails only if SIGCHLD is ignored, and then the child is gone too.
            child => drop(retry_on_intr(|| waitpid(Pid::from_raw(child), WaitOptions::empty()))),
        }
        Ok(())
    };
    start().context("cannot start the process that waits for faults")?;
    Ok(name)
}

/// Whoever connects is aborted, and nobody else: that may be one of many programs under a test runner.
fn serve(listener: &UnixListener, program: &OwnedFd) -> io::Result<()> {
    loop {
        let mut awaited = [PollFd::new(program, PollFlags::IN), PollFd::new(listener, PollFlags::IN)];
        retry_on_intr(|| poll(&mut awaited, None))?;
        if !awaited[0].revents().is_empty() {
            return Ok(());
        }
        let (stream, _) = listener.accept()?;
        // The process may have ended by itself.
        let _: Result<(), Errno> = socket_peercred(&stream).and_then(|peer| kill_process(peer.pid, Signal::ABORT));
    }
}
