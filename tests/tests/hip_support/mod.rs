//! Builds the programs of `tests/hip` for gfx1030, and runs them on the agent that stands for that GPU.

use crate::c_support::{SONAME, library_folder, project, run};
use std::process::Command;
use tempfile::TempDir;

pub struct Program(pub TempDir);

impl Program {
    pub fn build(compiler: &mut Command, source: &str) -> Program {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        // Both sides have to round each operation by itself.
        compiler.args(["--offload-arch=gfx1030", "-O2", "-ffp-contract=off", "-Wall", "-Werror", "-pthread"]);
        run(compiler.arg(project("tests/hip").join(source)).arg("-o").arg(folder.path().join("program")));
        Program(folder)
    }

    /// It finds our library as under `gangway exec`, and a hang ends it.
    pub fn command(&self) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", "ulimit -c 0 && exec timeout 300 ./program \"$@\"", "sh"]).current_dir(&self.0);
        command.env("LD_LIBRARY_PATH", library_folder()).env("LD_PRELOAD", library_folder().join(SONAME));
        command.env("GANGWAY_DEVICE_TYPE", "amdgpu").env("GANGWAY_CACHE_DIR", self.0.path().join("cache"));
        command.env_remove("GANGWAY_LOG");
        command
    }
}

pub fn assert_passes_quietly(command: &mut Command) {
    assert_eq!(run(command), (String::new(), String::new()));
}
