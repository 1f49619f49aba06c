//! Difficult hosts and machines, runaway kernels, limits, heavy use and stored files.

#[allow(dead_code, reason = "other tests use the rest of it")]
#[path = "../c_support/mod.rs"]
mod c_support;
mod compiling;
mod extremes;
mod forks;
mod host;
mod limits;
mod machine;
mod stored;
mod surroundings;

use c_support::{Program, driver, project, run};
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// A program that uses both APIs, of the files with these names in `tests/c/reliability`.
fn build(main: &str, others: &[&str]) -> Program {
    build_with(main, others, &[])
}

fn build_with(main: &str, others: &[&str], flags: &[&str]) -> Program {
    let path = |name: &str| format!("tests/c/reliability/{name}.c");
    let others = Vec::from_iter(others.iter().map(|name| project(&path(name)).to_str().unwrap().to_owned()));
    let all = others.iter().map(String::as_str).chain(["-rdynamic", "-Wl,--no-as-needed", "-lOpenCL"]);
    Program::build(&path(main), &Vec::from_iter(all.chain(flags.iter().copied())))
}

/// A folder with a cache and a temporary folder of its own.
struct Place(TempDir);

impl Place {
    fn new() -> Place {
        let place = Place(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        std::fs::create_dir(place.path("tmp")).unwrap();
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, program: &Program) -> Command {
        let mut command = program.command();
        command.env("OCL_ICD_VENDORS", driver()).env("GANGWAY_CACHE_DIR", self.path("cache"));
        command.env("TMPDIR", self.path("tmp"));
        command
    }

    fn files(&self, folder: &str) -> Vec<PathBuf> {
        self.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

#[test]
fn runaway_kernels_stop_and_the_largest_grid_is_right() {
    let program = build("runaway", &[]);
    for vectorize in ["1", "0"] {
        assert_eq!(run(program.command().env("GANGWAY_VECTORIZE", vectorize).env("GANGWAY_THREADS", "3")).1, "");
    }
    let place = Place::new();
    let hangs = place.script("hangs", r#"rm "$0"; sleep 1000"#);
    assert_eq!(run(place.command(&program).arg(hangs).env("GANGWAY_VARIANTS", "1")).1, "");
    assert!(place.files("tmp").is_empty());
}

#[test]
fn loops_that_run_in_laps_are_right() {
    let program = build("laps", &[]);
    // The grid's edge goes to the general body.
    for (vectorize, items) in [("1", "67"), ("0", "1")] {
        assert_eq!(run(Place::new().command(&program).arg(items).env("GANGWAY_VECTORIZE", vectorize)).1, "");
    }
}

/// `GANGWAY_TEST_SECONDS` makes it longer.
#[test]
fn soak() {
    run_soak("32", &[]);
}

#[test]
fn soak_with_128_threads_in_the_program_and_in_the_pool() {
    run_soak("128", &[("GANGWAY_THREADS", "128")]);
}

fn run_soak(threads: &str, settings: &[(&str, &str)]) {
    let seconds = std::env::var("GANGWAY_TEST_SECONDS").unwrap_or("3".into());
    let program = build("soak", &["soak_opencl"]);
    let (table, errors) = run(Place::new().command(&program).args([&seconds, threads]).envs(settings.iter().copied()));
    println!("{table}");
    assert_eq!((table.lines().count(), errors.as_str()), (11, ""));
}
