//! Starts the library that cargo built, and makes sure that no other HSA runtime stands in for it.

use gangway_hsa::Agent;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Names the finalizer's cache folder for a test process. The user's `GANGWAY_CACHE_DIR` is never used.
pub const CACHE_SETTING: &str = "GANGWAY_TEST_CACHE_DIR";

/// `target/debug` or `target/release`: the test program is in its `deps`.
fn build_folder() -> PathBuf {
    let program = std::env::current_exe().expect("the test program has a path");
    program.ancestors().nth(2).map(Path::to_owned).expect("the test program is in cargo's build folder")
}

/// Makes a folder under `target/tmp`.
pub fn scratch_folder(name: &str) -> PathBuf {
    let folder = build_folder().with_file_name("tmp").join(name);
    std::fs::create_dir_all(&folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    folder
}

/// Asking for it starts the runtime, which then runs until the process ends.
pub(crate) static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let file = build_folder().join("libhsa-runtime64.so.1").canonicalize().unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mapped: Vec<_> = maps.lines().filter(|line| line.contains("libhsa") && line.contains("runtime64")).collect();
    assert!(!mapped.is_empty() && mapped.iter().all(|line| line.contains(&*file.to_string_lossy())), "{mapped:#?}");

    let cache = std::env::var_os(CACHE_SETTING).map_or_else(|| scratch_folder("cache"), PathBuf::from);
    // SAFETY: the runtime has not started, and the tests read the environment only through std, which locks it.
    unsafe { std::env::set_var("GANGWAY_CACHE_DIR", cache) };
    Agent::start().unwrap()
});
