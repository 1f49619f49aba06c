//! Kernels that are compiled when they are needed, or in the background.

use crate::Place;
use crate::c_support::{Program, assert_causes, run};
use gangway_code_object::Target;
use std::fs::{self, File};
use std::process::Command;
use std::sync::LazyLock;

static PROGRAM: LazyLock<Program> =
    LazyLock::new(|| Program::build("tests/c/opencl/compiling.c", &["-Wl,--no-as-needed", "-lOpenCL"]));

/// Notes its ID and the kernels that it is given, and waits while the program wants that.
const COMPILER: &str = r#"echo $$ >> compilers
for word; do case $word in *.c) grep -oh 'add_[a-z]*' "$word" | grep -E 'one|two|four' >> compiled;; esac; done
while [ -e closed ]; do touch waiting; sleep 0.01; done
exec gcc "$@""#;

/// The log then names each kernel that runs fallback code.
const WITHOUT_TOOLS: [(&str, &str); 4] =
    [("PATH", ""), ("GANGWAY_CC", ""), ("GANGWAY_CACHE_DIR", "empty"), ("GANGWAY_LOG", "warn")];

impl Place {
    fn with_compiler() -> Place {
        let place = Place::new();
        place.script("compiler", COMPILER);
        place
    }

    fn case(&self, words: &[&str]) -> Command {
        let mut command = self.command(&PROGRAM);
        command.args(words).current_dir(&self.0).env("GANGWAY_CC", self.path("compiler"));
        command
    }

    /// The distinct lines of one of the compiler's files, which then starts again.
    fn take_lines(&self, name: &str) -> Vec<String> {
        let text = fs::read_to_string(self.path(name)).unwrap_or_default();
        fs::write(self.path(name), "").unwrap();
        let mut lines = Vec::from_iter(text.lines().map(String::from));
        lines.sort();
        lines.dedup();
        lines
    }

    fn run_with_log(&self, words: &[&str]) {
        let log = File::create(self.path("log")).unwrap();
        let status = self.case(words).env("GANGWAY_LOG", "info").stderr(log).status().unwrap();
        assert!(status.success(), "{}", fs::read_to_string(self.path("log")).unwrap());
    }
}

#[test]
fn each_kernel_is_compiled_and_cached_when_it_is_first_used() {
    let place = Place::with_compiler();
    assert_eq!(run(&mut place.case(&["runs", "add_two"])).0, "102\n");
    assert_eq!(place.take_lines("compiled"), ["add_two"]);
    // The kernels share the program's variable, though they are in different files.
    assert_eq!(run(&mut place.case(&["runs", "add_two", "add_four"])).0, "102\n106\n");
    assert_eq!(place.take_lines("compiled"), ["add_four"]);
}

#[test]
fn a_warm_start_does_not_even_make_c() {
    let place = Place::with_compiler();
    let finalizes = || {
        run(place.case(&["runs", "add_one"]).env("GANGWAY_TRACE", place.path("trace")));
        fs::read_to_string(place.path("trace")).unwrap().contains(r#""name":"finalize""#)
    };
    assert!(finalizes() && !finalizes());
    place.script("compiler", &format!("# Another version.\n{COMPILER}"));
    assert!(finalizes() && !finalizes());
}

#[test]
fn a_binary_has_all_kernels_and_no_unused_function() {
    let place = Place::with_compiler();
    run(&mut place.case(&["saves_a_binary", "add_two"]));
    let binary = String::from_utf8_lossy(&fs::read(place.path("binary")).unwrap()).into_owned();
    assert!(binary.contains("@add_four") && !binary.contains("never_called"));
    let words = ["runs_the_binary", "add_one", "add_two", "add_four"];
    assert_eq!(run(place.case(&words).envs(WITHOUT_TOOLS)), ("101\n103\n107\n".into(), String::new()));
    // This finalizes again, from what is left of the module.
    assert_eq!(run(place.case(&words).env("GANGWAY_CHECK", "1")).0, "101\n103\n107\n");
}

#[test]
fn fallback_code_runs_only_without_a_compiler() {
    let place = Place::with_compiler();
    run(place.case(&["saves_a_binary", "add_two"]).env("GANGWAY_FULL_BINARIES", "0"));
    let words = ["runs_the_binary", "add_one", "add_two", "add_four"];
    let (out, log) = run(place.case(&words).envs(WITHOUT_TOOLS));
    assert_eq!(out, "101\n103\n107\n");
    assert_causes(&Vec::from_iter(log.lines().map(String::from)), &["add_one runs its slow", "add_four runs its slow"]);

    place.take_lines("compiled");
    assert_eq!(run(place.case(&words[..3]).env("GANGWAY_LOG", "warn")), ("101\n103\n".into(), String::new()));
    assert_eq!(place.take_lines("compiled"), ["add_one"]);
}

#[test]
fn a_large_programs_binary_has_fallback_code() {
    let place = Place::with_compiler();
    run(&mut place.case(&["saves_a_large_binary"]));
    let (out, log) = run(place.case(&["runs_the_binary", "second", "sum"]).envs(WITHOUT_TOOLS));
    assert_eq!((out.as_str(), log.matches("runs its slow").count()), ("2\n6000\n", 2), "{log}");
}

#[test]
fn the_local_size_and_the_preferred_multiple_need_no_compiler() {
    run(&mut Place::with_compiler().case(&["asks_about_a_kernel"]));
}

#[test]
fn the_build_reports_errors_in_kernels_that_nobody_uses() {
    let place = Place::with_compiler();
    let cases = [
        ("int absent(void); kernel void k(global int *x) { *x = absent(); }", "absent"),
        ("kernel void k(global int *x) { int all[1 << 21]; all[x[0]] = 1; *x = all[x[1]]; }", "past the limit"),
    ];
    for (source, cause) in cases {
        let (log, _) = run(&mut place.case(&["prints_the_builds_log", source]));
        assert!(log.contains(cause), "{log}");
    }
}

#[test]
fn exiting_or_releasing_the_program_leaves_no_compiler_and_no_folder() {
    for case in ["exits", "releases"] {
        let place = Place::with_compiler();
        assert_eq!(run(&mut place.case(&[case])).1, "");
        let compilers = place.take_lines("compilers");
        assert!(!compilers.is_empty());
        for id in compilers {
            assert!(fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default().is_empty(), "{id} lives on");
        }
        assert!(!place.path("tmp").exists() || place.files("tmp").is_empty());
    }
}

#[test]
fn compiling_on_a_guess_gives_way_to_kernels_that_run() {
    assert_eq!(run(Place::with_compiler().case(&["runs_another_for_long"]).env("GANGWAY_THREADS", "2")).1, "");
}

#[test]
fn a_forked_child_compiles_what_its_parent_had_begun() {
    assert_eq!(run(&mut Place::with_compiler().case(&["forks"])).1, "");
}

/// The portable target has no variants for narrow work-groups.
fn kernels_with_variants() -> &'static [&'static str] {
    if Target::host() == Target::Portable { &["image"] } else { &["image", "narrow"] }
}

#[test]
fn no_launch_waits_for_a_variant_and_the_next_run_has_it_at_once() {
    for kernel in kernels_with_variants() {
        let place = Place::with_compiler();
        place.run_with_log(&["launches_while_a_variant_compiles", kernel]);
        place.take_lines("compilers");
        place.run_with_log(&["finds_a_variant_at_once", kernel]);
        assert!(place.take_lines("compilers").is_empty());
    }
}

#[test]
fn a_profile_starts_after_the_compiler_is_done() {
    run(Place::with_compiler().case(&["profiles", "image"]).env("GANGWAY_VARIANTS", "1"));
}
