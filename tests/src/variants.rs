//! Tests of the code that the agent makes for one kind of dispatch.

use std::env;
use std::process::Command;

const SETTING: &str = "GANGWAY_VARIANTS";

/// Runs the test `name` again in a process where variants are made at once, and there runs `body`. The log has to show
/// one that was made `for_what`, and none that failed.
pub fn with_variants(name: &str, for_what: &str, body: impl FnOnce()) {
    if env::var_os(SETTING).is_some() {
        return body();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.args(["--exact", name]).env(SETTING, "1").env("GANGWAY_LOG", "info").output().unwrap();
    let [report, log] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{}\n{report}", output.status);
    assert!(log.contains(for_what) && !log.contains("without a variant"), "{log}");
}
