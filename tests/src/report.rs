//! Messages, comparisons and the time limit.

use std::fmt::{Debug, Display};
use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(180);

/// Writes a line to stderr, past the test runner's capture.
pub fn note(line: &str) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Fails the whole process, for when a kernel may still be using a test's memory.
fn give_up(why: &str) -> ! {
    note(why);
    std::process::abort()
}

/// Runs a step that might hang.
pub(crate) fn with_time_limit<T>(what: &str, step: impl FnOnce() -> T) -> T {
    if std::env::var_os("GANGWAY_TEST_TRACE").is_some() {
        note(what);
    }
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if finished.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
                give_up(&format!("{what} did not end within {TIME_LIMIT:?}"));
            }
        });
        let _running = running;
        step()
    })
}

/// Like `assert_eq!` for long slices: shows only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(actual: &[T], expected: &[T], context: impl Display) {
    assert_eq!(actual.len(), expected.len(), "{context}: the lengths differ");
    let mut wrong = (0..actual.len()).filter(|&index| actual[index] != expected[index]);
    if let Some(index) = wrong.next() {
        let actual = &actual[index];
        let expected = &expected[index];
        let others = wrong.count();
        panic!("{context}: element {index} is hex {actual:x?}, not {expected:x?}, and {others} more are wrong");
    }
}
