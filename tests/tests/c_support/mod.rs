//! Builds and runs C programs as users do, against Debian's ROCr headers and with `-lhsa-runtime64`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const SONAME: &str = "libhsa-runtime64.so.1";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// `target/debug` or `target/release`.
pub fn library_folder() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

/// Cargo copies a library out of `deps` only if it was asked for that one.
#[allow(dead_code, reason = "not every test uses OpenCL")]
pub fn driver() -> PathBuf {
    library_folder().join("deps/libgangway_opencl.so")
}

/// A command for one of our C programs. With `GANGWAY_TEST_VALGRIND=1` it runs under valgrind.
pub fn command_for(program: PathBuf) -> Command {
    if std::env::var_os("GANGWAY_TEST_VALGRIND").is_none() {
        return Command::new(program);
    }
    let mut command = Command::new("/usr/bin/valgrind");
    command.args([
        "-q",
        "--error-exitcode=99",
        "--fair-sched=yes",
        "--max-threads=1100",
        "--child-silent-after-fork=yes",
    ]);
    command.arg(format!("--suppressions={}", project("tests/c/valgrind.supp").display())).arg(program);
    command
}

/// Runs a command that must succeed, and returns its standard output and error.
pub fn run(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {}\n{out}{errors}", output.status);
    (out, errors)
}

/// Whether `HSAILasm` is installed, which Debian 13 does not offer. If not, it says what the test goes without.
#[allow(dead_code, reason = "only two tests use it")]
pub fn has_oracle(otherwise: &str) -> bool {
    let is_installed = Command::new("HSAILasm").arg("-version").output().is_ok();
    if !is_installed {
        let notice = format!("NOT CHECKED: the oracle, HSAILasm, is absent, so {otherwise}\n");
        // Unlike `eprintln!`, this shows when the test passes.
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    is_installed
}

/// A compiled program, in a folder that also holds the modules beside its source.
pub struct Program(pub TempDir);

impl Program {
    pub fn build(source: &str, flags: &[&str]) -> Program {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let source = project(source);
        for entry in source.parent().unwrap().read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "hsail") {
                let brig = folder.path().join(path.file_name().unwrap()).with_extension("brig");
                let module = gangway_assembler::assemble(&std::fs::read_to_string(&path).unwrap());
                std::fs::write(brig, module.unwrap_or_else(|error| panic!("{}:{error}", path.display()))).unwrap();
            }
        }
        let library = library_folder().join(SONAME);
        assert!(library.exists(), "{} is missing, and the system's would take its place", library.display());
        run(Command::new("gcc")
            .args(["-Wall", "-Werror", "-O1", "-g", "-pthread", &format!("-DLIBRARY={library:?}")])
            .args(flags)
            .arg(source)
            .arg("-L")
            .arg(library_folder())
            .args(["-lhsa-runtime64", "-lm", "-o"])
            .arg(folder.path().join("program")));
        Program(folder)
    }

    pub fn command(&self) -> Command {
        let mut command = command_for(self.0.path().join("program"));
        command.current_dir(&self.0).env("LD_LIBRARY_PATH", library_folder()).env_remove("GANGWAY_LOG");
        command.env("GANGWAY_CACHE_DIR", self.0.path().join("cache"));
        command
    }
}

/// Runs one of `tests/c`, and returns what the library printed.
pub fn test(name: &str, settings: &[(&str, &str)]) -> Vec<String> {
    let program = Program::build(&format!("tests/c/{name}.c"), &[]);
    let (_, errors) = run(program.command().envs(settings.iter().copied()));
    errors.lines().map(String::from).collect()
}

/// Checks that there is one line for each cause, and no other.
pub fn assert_causes(lines: &[String], causes: &[&str]) {
    let names = |(line, cause): (&String, &&str)| line.starts_with("gangway: ") && line.contains(cause);
    assert!(lines.len() == causes.len() && lines.iter().zip(causes).all(names), "{lines:#?}");
}
