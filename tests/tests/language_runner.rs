//! `conformance/language`, on a mock of the language suite's program.

use std::fs;
use std::process::Command;

/// Selects and reports tests as the suite does, and notes in `ran` each that it runs on the library under test.
const MOCK: &str = r#"#!/bin/bash
while (($#)); do
    case $1 in
    -tests) prefix=$2 ;;
    -rtlib) library=$2 ;;
    -exclude) exclusions=$(<"$2") ;;
    -testsummary) echo "Number of work-items in a wavefront: 1" >"$2" ;;
    esac
    shift 2
done
for name in prm/core/{good/{a,'a[1]','a(2)',b,c,d},bad/{fails,na,passes},ugly/{crashes,crashes_not,hangs,passes}}; do
    [[ $name == "$prefix"* ]] || continue
    for exclusion in $exclusions; do [[ $name == "$exclusion"* ]] && continue 2; done
    echo "START:  $name"
    [[ $library == *.so.1 ]] || continue
    echo "$name" >>"${0%/*}/ran"
    case $name in
    */fails) echo "1 is not 2"; echo "FAILED: $name" ;;
    */na) echo "NA: $name" ;;
    */crashes) kill -KILL $$ ;;
    */hangs) sleep 60 ;;
    *) echo "PASSED: $name" ;;
    esac
done
exit 0
"#;

struct Suite(tempfile::TempDir);

struct Run {
    succeeded: bool,
    /// With one space between words, whatever the table's widths.
    report: String,
    ran: Vec<String>,
}

impl Suite {
    fn new() -> Self {
        let suite = Self(tempfile::tempdir().unwrap());
        // Another process writes the program: a thread that forked while this one had it open would make it busy.
        suite.write("mock", MOCK);
        assert!(suite.command("install").args(["mock", "hc"]).status().unwrap().success());
        // The linker takes an empty file for a library.
        suite.write("libhsa-runtime64.so.1", "");
        suite.write("known.toml", "");
        suite
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// A word of the form `NAME=value` goes into the environment.
    fn run(&self, arguments: &str) -> Run {
        self.write("ran", "");
        let (settings, arguments): (Vec<_>, Vec<_>) = arguments.split_whitespace().partition(|word| word.contains('='));
        let output = self
            .command(concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/language"))
            .args("hc --library . --known known.toml --journal journal --jobs 2".split(' '))
            .args(arguments)
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .envs(settings.iter().filter_map(|setting| setting.split_once('=')))
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let mut ran: Vec<_> = self.read("ran").lines().map(|name| name.replace("prm/core/", "")).collect();
        ran.sort();
        Run { succeeded: output.status.success(), report: text.split_whitespace().collect::<Vec<_>>().join(" "), ran }
    }
}

impl Run {
    #[track_caller]
    fn check(&self, succeeded: bool, phrases: &[&str]) -> &[String] {
        let Self { report, .. } = self;
        assert!(self.succeeded == succeeded && phrases.iter().all(|phrase| report.contains(phrase)), "{report}");
        &self.ran
    }
}

#[test]
fn a_crash_or_a_hang_costs_one_test_and_is_never_known() {
    let suite = Suite::new();
    suite.write("known.toml", "[[failure]]\nreason = 'why'\ncases = ['*/crashes', '*/hangs']");
    let run = suite.run("prm/core/ugly --limit 1 --jobs 1");
    let ran = run.check(false, &["crashes: crashed, UNEXPECTEDLY", "hangs: timed out, UNEXPECTEDLY", "total 4 2 1 1"]);
    assert_eq!(ran, ["ugly/crashes", "ugly/crashes_not", "ugly/hangs", "ugly/passes"]);
}

#[test]
fn results_are_compared_with_the_known_failures() {
    let suite = Suite::new();
    let compare = |failures: &str| {
        let unrunnable = "[[unrunnable]]\nreason = 'stuck'\ncases = ['*/crashes', '*/hangs']";
        suite.write("known.toml", &format!("{unrunnable}\n[[failure]]\nreason = 'why'\ncases = [{failures}]"));
        suite.run("")
    };
    compare("'*/fails', '*/na'").check(true, &["2 known: why", "passed failed NA left out", "total 13 9 1 1 2"]);
    compare("'*/a[1]'").check(false, &["fails: failed, UNEXPECTEDLY 1 is not 2", "na: NA, UN", "a[1]: passed, UN"]);
    compare("'prm/core/typo*'").check(false, &["matches no test"]);
}

#[test]
fn a_run_resumes_from_a_torn_journal_of_the_same_library_and_settings() {
    let suite = Suite::new();
    assert_eq!(suite.run("prm/core/good --jobs 1").check(true, &["total 6 6"]).len(), 6);
    let journal = suite.read("journal");
    suite.write("journal", &journal[..journal.len() - 5]);
    assert_eq!(suite.run("prm/core/good").check(true, &["1 to run, 5 in the journal", "total 6 6"]).len(), 1);
    suite.run("GANGWAY_MOCK=1 prm/core/good").check(false, &["different GANGWAY_MOCK"]);
    suite.write("libhsa-runtime64.so.1", "\n");
    suite.run("prm/core/good").check(false, &["different library"]);
}

#[test]
fn what_failed_runs_again_into_another_journal() {
    let suite = Suite::new();
    suite.run("prm/core/bad").check(false, &["total 3 1 1 1"]);
    assert_eq!(suite.run("prm/core/bad --failed journal --journal second").ran, ["bad/fails", "bad/na"]);
}

#[test]
fn a_sample_depends_on_its_seed_alone() {
    let suite = Suite::new();
    let sample = |options| suite.run(&format!("prm/core/good --fresh --sample 3 {options}")).ran;
    let first = sample("--seed 1");
    assert_eq!(first.len(), 3);
    assert_eq!(first, sample("--seed 1 --jobs 1"));
    assert_ne!(first, sample("--seed 2"));
}
