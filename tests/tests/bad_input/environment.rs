//! The compiler and the cache.

use crate::child::{Child, SQUARES, temporary_folder};
use gangway_tests::{CACHE_SETTING, Module, kernel};
use hsa_sys::HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A cache folder, and a `gcc` that counts its runs.
struct Bench {
    folder: TempDir,
    cache: PathBuf,
}

impl Bench {
    fn new(cache: &str) -> Bench {
        let folder = temporary_folder();
        let script = folder.path().join("counting-gcc");
        fs::write(&script, "#!/bin/sh\necho run >> \"$0.log\"\nexec gcc \"$@\"\n").unwrap();
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
        Bench { cache: folder.path().join(cache), folder }
    }

    /// Finalizes and runs a kernel in a new process, and tells whether that took the compiler.
    #[track_caller]
    fn compiles(&self) -> bool {
        self.compiles_for(Child::running_squares(&self.cache))
    }

    #[track_caller]
    fn compiles_for(&self, child: Child) -> bool {
        let script = self.folder.path().join("counting-gcc");
        child.env(CACHE_SETTING, &self.cache).env("GANGWAY_CC", &script).report().assert_success();
        fs::remove_file(script.with_extension("log")).is_ok()
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn without_gcc() {
    let folder = temporary_folder();
    let report = Child::running_squares(&folder.path().join("cache")).env("PATH", folder.path()).report();
    report.assert_refusal(HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED, &["gcc"]);
}

#[test]
fn a_compiler_that_fails_leaves_nothing_in_the_way() {
    let bench = Bench::new("cache");
    let report = Child::running_squares(&bench.cache).env("GANGWAY_CC", "false").report();
    report.assert_refusal(HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED, &["false"]);
    assert!(bench.compiles());
}

#[test]
fn a_second_run_needs_no_compiler() {
    let bench = Bench::new("cache");
    assert!(bench.compiles());
    assert!(!bench.compiles());
}

/// The child checks the size of its kernel's arguments, which would be wrong with the first module's metadata.
#[test]
fn modules_that_give_the_same_code_share_one_compile() {
    let bench = Bench::new("cache");
    let longer = Module::new(&kernel("squares", SQUARES).replacen("%n)", "%n, kernarg_u64 %unused[8])", 1));
    assert!(bench.compiles_for(Child::finalizing(&[longer.brig().to_vec()])));
    assert!(!bench.compiles());
}

#[test]
fn a_cache_folder_with_spaces_and_quotes() {
    let bench = Bench::new("my cache/it's \"here\" $HOME");
    assert!(bench.compiles());
    assert!(!files(&bench.cache).is_empty());
    assert!(!bench.compiles());
}

/// Not even root can make a folder inside a file.
#[test]
fn an_unwritable_cache_folder_only_costs_time() {
    let bench = Bench::new("file/cache");
    fs::write(bench.cache.parent().unwrap(), "").unwrap();
    assert!(bench.compiles());
    assert!(bench.compiles());
}

#[test]
fn a_damaged_cache_file_is_replaced() {
    type Damage = fn(&mut Vec<u8>);
    let damages: [(&str, Damage); 4] = [
        ("emptied", Vec::clear),
        ("cut in half", |bytes| bytes.truncate(bytes.len() / 2)),
        ("zeroed", |bytes| bytes.fill(0)),
        ("with one bit flipped", |bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 4;
        }),
    ];
    let bench = Bench::new("cache");
    assert!(bench.compiles());
    for (name, damage) in damages {
        for file in files(&bench.cache) {
            let mut bytes = fs::read(&file).unwrap();
            if !bytes.is_empty() {
                damage(&mut bytes);
                fs::write(&file, bytes).unwrap();
            }
        }
        assert!(bench.compiles(), "a file {name} was used");
        assert!(!bench.compiles(), "a file {name} was not replaced");
    }
}
