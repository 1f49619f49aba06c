//! Programs with difficult habits.

use crate::c_support::{Program, SONAME, driver, library_folder, run};
use crate::{Place, build, build_with};
use gangway_code_object::Target;
use std::process::Command;
use std::sync::LazyLock;

pub static HOST: LazyLock<Program> = LazyLock::new(|| build("host", &["hsa_work", "opencl_work"]));
static SHORTAGE: LazyLock<Program> = LazyLock::new(|| build("shortage", &["hsa_work", "opencl_work"]));

/// What the program `reports` if both jobs succeed.
pub const SUCCESS: &str = "0 0\n";

/// Runs with an empty cache, and has to leave no temporary file.
fn habit(name: &str) -> (String, String) {
    let place = Place::new();
    let said = run(place.command(&HOST).arg(name));
    assert_eq!(place.files("tmp"), [""; 0].map(std::path::PathBuf::from));
    said
}

#[test]
fn ignores_sigchld_or_reaps_every_child() {
    for name in ["ignores_sigchld", "reaps_every_child"] {
        assert_eq!(habit(name), (SUCCESS.into(), String::new()));
    }
}

#[test]
fn has_closed_its_streams() {
    let place = Place::new();
    let settings = [("GANGWAY_LOG", "debug"), ("GANGWAY_DEBUG", "lines")];
    run(place.command(&HOST).arg("closes_its_streams").envs(settings));
    run(place.command(&HOST).arg("closes_its_streams").envs(settings).env("GANGWAY_TRACE", place.path("trace")));
    assert!(!std::fs::read_to_string(place.path("trace")).unwrap().contains("gangway: "));
}

#[test]
fn has_traps_and_another_rounding_mode() {
    let place = Place::new();
    assert_eq!(run(place.command(&HOST).arg("traps_and_rounds_up").env("GANGWAY_TRACE", place.path("trace"))).1, "");
}

#[test]
fn takes_a_signal_every_millisecond() {
    assert_eq!(habit("takes_timer_signals").1, "");
}

#[test]
fn forks() {
    let (_, errors) = habit("forks");
    assert_eq!(Vec::from_iter(errors.lines().map(|line| line.contains("a forked child"))), [true], "{errors}");
}

#[test]
fn forks_while_many_threads_call() {
    assert_eq!(habit("forks_in_a_crowd").1, "");
}

#[test]
fn limits_the_size_of_its_files() {
    let (report, errors) = habit("limits_its_files");
    assert!(report == "0x1008 -5\n" && errors.contains("File too large"), "{report}{errors}");
}

/// Runs a library's constructor that uses both APIs, and checks that it got a variant.
fn run_constructor(times: u32, settings: &[(&str, &str)]) {
    let jobs = ["hsa_work", "opencl_work", "opencl_threads"];
    let library = build_with("constructor", &jobs, &["-shared", "-fPIC", "-DAS_LIBRARY"]);
    let program = build("constructor", &[]);
    let place = Place::new();
    let mut command = place.command(&program);
    command.arg(library.0.path().join("program"));
    command.envs([("GANGWAY_THREADS", "3"), ("GANGWAY_VARIANTS", "1"), ("GANGWAY_LOG", "info")]);
    command.envs(settings.iter().copied());
    let has_variants = Target::host() != Target::Portable;
    for _ in 0..times {
        let (out, log) = run(&mut command);
        assert_eq!(out, "printed 7\n");
        assert_eq!(log.contains("for work-groups of [2, 16, 1]"), has_variants, "{log}");
        assert!(!log.contains("going on without"), "{log}");
    }
}

/// `GANGWAY_TEST_COUNT` repeats it.
#[test]
fn works_in_a_librarys_constructor() {
    let times = std::env::var("GANGWAY_TEST_COUNT").map_or(2, |count| count.parse().unwrap());
    run_constructor(times, &[]);
}

#[test]
fn has_source_lines_in_a_librarys_constructor() {
    run_constructor(1, &[("GANGWAY_DEBUG", "lines")]);
}

/// With this function, glibc would take the loader's lock for whichever thread first uses such a variable.
#[test]
fn thread_local_destructors_are_not_the_c_librarys() {
    for library in [library_folder().join(SONAME), driver()] {
        let (imports, _) = run(Command::new("nm").args(["-D", "--undefined-only", "-j"]).arg(library));
        assert!(imports.contains("pthread_create") && !imports.contains("\n__cxa_thread_atexit"), "{imports}");
    }
}

#[test]
fn exits_with_kernels_in_flight() {
    assert_eq!(habit("exits_early").1, "");
}

#[test]
fn has_small_stacks() {
    assert_eq!(habit("has_small_stacks").1, "");
}

#[test]
fn ends_its_main_thread() {
    assert_eq!(habit("ends_its_main_thread").1, "");
}

#[test]
fn opens_and_closes_the_libraries() {
    let program = Program::build("tests/c/reliability/reopen.c", &["-Wl,--as-needed"]);
    assert_eq!(run(program.command().arg(driver())).1, "");
}

#[test]
fn has_settings_for_its_own_compilers() {
    let place = Place::new();
    let settings = [("DEPENDENCIES_OUTPUT", place.path("tmp/rules")), ("SUNPRO_DEPENDENCIES", place.path("tmp/rules"))];
    assert_eq!(run(place.command(&HOST).arg("reports").envs(settings)).0, SUCCESS);
    assert!(place.files("tmp").is_empty());
}

fn runs_out(words: &[&str]) {
    let (_, errors) = run(Place::new().command(&SHORTAGE).args(words).env("GANGWAY_THREADS", "3"));
    assert!(errors.lines().all(|line| line.starts_with("gangway: ") && !line.contains("internal error")), "{errors}");
}

#[test]
fn runs_out_of_memory() {
    runs_out(&["memory", "0", "2", "9", "12", "20"]);
}

#[test]
fn runs_out_of_threads() {
    runs_out(&["threads", "0", "1", "2"]);
}

#[test]
fn runs_out_of_descriptors() {
    runs_out(&["descriptors", "0", "1", "2", "3"]);
}
