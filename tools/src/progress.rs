//! A line on the terminal that says what is taking so long.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// Work that is over sooner shows nothing.
const TICK: Duration = Duration::from_millis(500);
/// The cursor goes back to the line's start, so a message from the library overwrites the line.
const ERASE: &str = "\x1b[K";

/// Does `work`, and meanwhile shows `status` and the time so far, if standard error is a terminal.
pub fn during<T>(status: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return work();
    }
    let start = Instant::now();
    let (working, done) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut erase = "";
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let line = format!("{ERASE}{} ({} s)\r", status(), start.elapsed().as_secs());
                let _ = stderr().write_all(line.as_bytes());
                erase = ERASE;
            }
            let _ = stderr().write_all(erase.as_bytes());
        });
        let _working = working;
        work()
    })
}
