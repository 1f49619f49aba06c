//! What earlier releases wrote, and what they exported. `opencl_api` loads their program binaries.

use crate::build;
use crate::c_support::{SONAME, library_folder, project, run};
use gangway_code_object::CodeObject;
use gangway_tests::Config;
use std::process::Command;

#[test]
fn stored_code_objects_run() {
    let program = build("stored", &[]);
    for target in Config::gangs() {
        let file = project(&format!("tests/stored/{target}-format-1.so"));
        assert_eq!(run(program.command().arg(&file).env("PATH", "")).1, "");
        // This finalizes again, from the modules that the file carries.
        assert_eq!(run(program.command().arg(&file).env("GANGWAY_CHECK", "1")).1, "");
    }
}

#[test]
fn a_checked_code_object_without_probes_is_finalized_again() {
    let program = build("stored", &[]);
    let file = project("tests/stored/checked-format-1.so");
    let old = CodeObject::parse(std::fs::read(&file).unwrap()).unwrap();
    assert!(old.metadata().is_checked && !old.metadata().has_probes);
    assert_eq!(run(program.command().arg(&file)).1, "");
}

#[test]
fn a_code_object_that_is_cut_or_altered_anywhere_is_refused() {
    let whole = std::fs::read(project("tests/stored/portable-format-1.so")).unwrap();
    assert!(CodeObject::parse(whole.clone()).is_ok() && CodeObject::parse([&whole[..], &[0]].concat()).is_err());
    for at in 0..whole.len() {
        let mut altered = whole.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(CodeObject::parse(altered).is_err() && CodeObject::parse(whole[..at].into()).is_err(), "byte {at}");
    }
}

#[test]
fn the_exports_are_the_listed_ones() {
    let (exports, _) = run(Command::new("nm").args(["-D", "--defined-only", "-j"]).arg(library_folder().join(SONAME)));
    let mut exports = Vec::from_iter(exports.lines());
    exports.sort();
    assert_eq!(exports, Vec::from_iter(include_str!("../../stored/exports.txt").lines()));
}
