//! Loads the library that cargo built, by its path, so that no other HSA runtime can stand in for it.

use hsa_sys::*;
use std::ffi::{CStr, c_void};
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

static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
    let cache = std::env::var_os(CACHE_SETTING).map_or_else(|| scratch_folder("cache"), PathBuf::from);
    // SAFETY: the library is not loaded yet, and the tests read the environment only through std, which locks it.
    unsafe { std::env::set_var("GANGWAY_CACHE_DIR", cache) };
    let path = build_folder().join("libhsa-runtime64.so.1");
    // SAFETY: loading the library starts nothing.
    let library = unsafe { libloading::Library::new(&path) }.unwrap_or_else(|error| panic!("{error}"));
    let file = path.canonicalize().unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mapped: Vec<_> = maps.lines().filter(|line| line.contains("libhsa") && line.contains("runtime64")).collect();
    assert!(!mapped.is_empty() && mapped.iter().all(|line| line.contains(&*file.to_string_lossy())), "{mapped:#?}");
    library
});

/// Finds an export. `declaration` only gives the type: calling it would make the linker look for the function.
pub(crate) fn export<F: Copy>(name: &str, _declaration: impl FnOnce() -> F) -> F {
    // SAFETY: `hsa!` passes the type that hsa-sys declares for this name, and the library stays loaded.
    *unsafe { LIBRARY.get::<F>(name.as_bytes()) }.unwrap_or_else(|error| panic!("{error}"))
}

/// Calls a function of the library.
macro_rules! hsa {
    (@type $argument:expr) => { _ };
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::library::export(stringify!($name), || {
            let function: unsafe extern "C" fn($($crate::library::hsa!(@type $argument)),*) -> _ = hsa_sys::$name;
            function
        })($($argument),*)
    };
}

/// Calls a function of the library that must succeed.
macro_rules! must {
    ($name:ident $arguments:tt) => {{
        let status = $crate::library::hsa!($name $arguments);
        assert!(status == hsa_sys::HSA_STATUS_SUCCESS, "{} returned {status:#x}", stringify!($name));
    }};
}
pub(crate) use {hsa, must};

pub(crate) const NO_OPTIONS: &CStr = c"";

/// The first agent. Asking for it starts the runtime, which then runs until the process ends.
pub(crate) static AGENT: LazyLock<hsa_agent_t> = LazyLock::new(|| {
    unsafe extern "C" fn take(agent: hsa_agent_t, found: *mut c_void) -> hsa_status_t {
        // SAFETY: `found` points to the agent below.
        unsafe { found.cast::<hsa_agent_t>().write(agent) };
        HSA_STATUS_INFO_BREAK
    }
    let mut agent = hsa_agent_t::default();
    // SAFETY: the callback's data outlives the call.
    let status = unsafe {
        must!(hsa_init());
        hsa!(hsa_iterate_agents(Some(take), (&raw mut agent).cast()))
    };
    assert_eq!(status, HSA_STATUS_INFO_BREAK, "there is no agent");
    agent
});
