//! Our assembler must give the same bytes as `HSAILasm`, on the project's HSAIL and on generated modules.
//!
//! `GANGWAY_TEST_HSAIL` names a folder to search in place of the project.

use crate::c_support::{has_oracle, project, run};
use crate::generator::generate;
use crate::sweep::setting;
use gangway_tests::{module_text, note, scratch_folder};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn find_sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = entry.path();
        let is_skipped = entry.file_name() == "target" || entry.file_name().as_encoded_bytes().starts_with(b".");
        if entry.file_type().unwrap().is_dir() && !is_skipped {
            find_sources(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "hsail") {
            found.push(path);
        }
    }
}

/// The checker's cases are for the C preprocessor, and have a faulty form.
fn texts_of(path: &Path) -> Vec<String> {
    let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    if !text.contains("\n#") {
        return vec![text];
    }
    let expand = |flag| run(Command::new("gcc").args(["-E", "-P", "-nostdinc", "-x", "c", flag]).arg(path)).0;
    vec![expand("-DIS_FAULTY"), expand("-UIS_FAULTY")]
}

/// `HSAILasm` copies comments into the module, and we do not.
fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    let mut is_in_string = false;
    while let Some(next) = text.chars().next() {
        let (length, is_comment) = match text.as_bytes() {
            [b'\\', b'\\' | b'"', ..] => (2, false),
            [b'/', b'/', ..] if !is_in_string => (text.find('\n').unwrap_or(text.len()), true),
            [b'/', b'*', ..] if !is_in_string => (text[2..].find("*/").unwrap() + 4, true),
            _ => (next.len_utf8(), false),
        };
        is_in_string ^= next == '"';
        kept += if is_comment { " " } else { &text[..length] };
        text = &text[length..];
    }
    kept
}

fn ask_oracle(text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir_in(scratch_folder("assembler")).unwrap();
    fs::write(folder.path().join("test.hsail"), without_comments(text)).unwrap();
    run(Command::new("HSAILasm").arg("test.hsail").current_dir(&folder));
    fs::read(folder.path().join("test.brig")).unwrap()
}

#[test]
fn the_assembler_gives_the_same_bytes_as_hsailasm() {
    let has_oracle = has_oracle("our modules are made but not compared with its");
    let mut count = 0;
    let mut check = |name: &str, text: &str| {
        let ours = gangway_assembler::assemble(text).unwrap_or_else(|error| panic!("{name}:{error}"));
        gangway_finalizer::Module::parse(ours.clone()).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(!has_oracle || ours == ask_oracle(text), "{name} differs");
        count += 1;
    };

    let folder = std::env::var_os("GANGWAY_TEST_HSAIL").map_or_else(|| project(""), PathBuf::from);
    let mut sources = Vec::new();
    find_sources(&folder, &mut sources);
    assert!(!sources.is_empty(), "{} has no HSAIL", folder.display());
    for path in sources {
        for text in texts_of(&path) {
            check(&path.display().to_string(), &text);
        }
    }

    let first = setting("GANGWAY_TEST_SEED").unwrap_or(1);
    for seed in first..first + setting("GANGWAY_TEST_COUNT").unwrap_or(40) {
        let definitions = format!("extension \"IMAGE\";\n{}", generate(seed).text);
        check(&format!("seed {seed}"), &module_text(&definitions));
    }
    note(&format!("assembled {count} modules"));
}
