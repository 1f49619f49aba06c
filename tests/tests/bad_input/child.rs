//! Finalizes modules in another process, which has an environment and a stderr of its own.
//!
//! The child is this test program, running only [`finalizes_and_runs`].

use gangway_tests::{Buffer, CACHE_SETTING, Config, Grid, Module, assert_same, kernel, scratch_folder};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use tempfile::TempDir;

/// The folder of the child's modules, `0.brig` and so on.
const MODULES: &str = "GANGWAY_TEST_MODULES";
/// Set if the modules are not to be run.
const FINALIZE_ONLY: &str = "GANGWAY_TEST_FINALIZE_ONLY";
const MARK: &str = "status of a module: ";

pub const SQUARES: &str = "mul_u32 $s2, $s0, $s0; st_global_u32 $s2, [$d4];";

/// The module that a child can run.
pub fn squares() -> Module {
    Module::new(&kernel("squares", SQUARES))
}

fn finalize(module: &Module, config: Config, run: bool) -> u32 {
    match module.try_finalize(config) {
        Err(refusal) => return refusal.status,
        Ok(code) if run => {
            let program = code.load();
            let output = Buffer::filled(100, 0_u32);
            if let Err(status) = program.kernel("squares").try_run(Grid::new([100], [32]), &[output.address(), 0, 0]) {
                return status;
            }
            assert_same(&output.to_vec(), &Vec::from_iter((0..100).map(|id| id * id)), config);
        }
        Ok(_) => {}
    }
    hsa_sys::HSA_STATUS_SUCCESS
}

/// In a child, reports on each of its modules. Otherwise shows that nothing is wrong with the good one.
#[test]
fn finalizes_and_runs() {
    let config = Config::Gangs(gangway_code_object::Target::host());
    let Some(folder) = env::var_os(MODULES).map(PathBuf::from) else {
        return assert_eq!(finalize(&squares(), config, true), hsa_sys::HSA_STATUS_SUCCESS);
    };
    for brig in (0..).map_while(|index| fs::read(folder.join(format!("{index}.brig"))).ok()) {
        println!("\n{MARK}{}", finalize(&Module::from_brig(brig), config, env::var_os(FINALIZE_ONLY).is_none()));
    }
}

pub struct Child {
    command: Command,
    folder: TempDir,
    module_count: usize,
}

pub struct Report {
    /// For each module, the status that refused it or stopped its queue, or success.
    pub statuses: Vec<u32>,
    pub stderr: Vec<String>,
}

pub fn temporary_folder() -> TempDir {
    tempfile::tempdir_in(scratch_folder("bad_input")).unwrap()
}

impl Child {
    /// A child that finalizes and runs [`squares`].
    pub fn running_squares(cache: &Path) -> Child {
        Child::running(&squares()).env(CACHE_SETTING, cache)
    }

    /// A child that finalizes a module and runs its kernel `&squares`.
    pub fn running(module: &Module) -> Child {
        Child::new(&[module.brig().to_vec()])
    }

    pub fn finalizing(modules: &[Vec<u8>]) -> Child {
        Child::new(modules).env(FINALIZE_ONLY, "1")
    }

    fn new(modules: &[Vec<u8>]) -> Child {
        let folder = temporary_folder();
        for (index, brig) in modules.iter().enumerate() {
            fs::write(folder.path().join(format!("{index}.brig")), brig).unwrap();
        }
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "child::finalizes_and_runs", "--nocapture"]);
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GANGWAY_")) {
            command.env_remove(name);
        }
        command.env(MODULES, folder.path());
        Child { command, folder, module_count: modules.len() }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Child {
        self.command.env(name, value);
        self
    }

    /// Fails if the child crashes, and then keeps its modules.
    #[track_caller]
    pub fn report(mut self) -> Report {
        let output = self.command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let statuses = Vec::from_iter(stdout.lines().filter_map(|line| line.strip_prefix(MARK)?.parse().ok()));
        if !output.status.success() || statuses.len() != self.module_count {
            let module = self.folder.keep().join(format!("{}.brig", statuses.len()));
            panic!("the child ended with {} at {}:\n{stderr}", output.status, module.display());
        }
        Report { statuses, stderr: stderr.lines().map(String::from).collect() }
    }
}

impl Report {
    /// The one module was refused with `status` and one line, which has all of `words`.
    #[track_caller]
    pub fn assert_refusal(&self, status: u32, words: &[&str]) {
        assert_eq!(self.statuses, [status], "{:?}", self.stderr);
        assert_eq!(self.stderr.len(), 1, "{:?}", self.stderr);
        assert!(words.iter().all(|word| self.stderr[0].contains(word)), "{:?} lacks one of {words:?}", self.stderr[0]);
    }

    #[track_caller]
    pub fn assert_success(&self) {
        assert_eq!(self.statuses, [hsa_sys::HSA_STATUS_SUCCESS], "{:?}", self.stderr);
    }
}
