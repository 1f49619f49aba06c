//! `conformance/opencl`, on a mock of one of the CTS's programs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

/// Lists and reports tests as the CTS does. A test's name is its result.
const MOCK: &str = r#"#!/bin/bash
[[ $1 == --list ]] && printf '\t%s\n' pass skip fail crash elsewhere && exit
[[ $1 == crash ]] && kill -KILL $$
[[ $1 == elsewhere ]] || echo "Compute Device Version = OpenCL 3.0 Gangway 0.1.0"
echo "{\"results\": {\"$1\": \"${1/elsewhere/pass}\"}}" >"$CL_CONFORMANCE_RESULTS_FILENAME"
[[ $1 != fail ]]
"#;

/// Whether the run succeeded, and the last line that it printed.
fn run(known: &str, tests: &str) -> (bool, String) {
    let build = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = build.path().join("test_conformance/api/test_api");
    let list = build.path().join("known.toml");
    fs::create_dir_all(program.parent().unwrap()).unwrap();
    fs::write(&program, MOCK).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(&list, format!("[[failure]]\ntests = [{known}]\nreason = 'why'")).unwrap();
    let mut runner = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/opencl"));
    runner.arg(build.path()).args(tests.split(' ')).arg("--driver").arg(&program).arg("--known").arg(list);
    let output = runner.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), text.trim_end().lines().last().unwrap().into())
}

#[test]
fn only_the_known_failures_may_fail() {
    let outcome = run("'api/fail'", "api --skip api/crash --skip api/elsewhere");
    assert_eq!(outcome, (true, "api: 1 passed, 1 skipped, 1 failed".into()));
    assert_eq!(run("", "api/fail"), (false, "unexpected: api/fail".into()));
    assert_eq!(run("'api/pass'", "api/pass"), (false, "unexpected: api/pass".into()));
    assert_eq!(run("'api/crash'", "api/crash"), (false, "unexpected: api/crash".into()));
    assert_eq!(run("", "api/elsewhere"), (false, "api/elsewhere did not run on Gangway:".into()));
    assert_eq!(run("", "basic"), (false, "no test ran".into()));
}
