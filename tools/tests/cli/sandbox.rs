//! A scratch folder in which commands run, with `gangway` in `PATH` and none of the user's settings.

use serde_json::Value;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const GANGWAY: &str = env!("CARGO_BIN_EXE_gangway");

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub struct Sandbox {
    top: tempfile::TempDir,
}

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Sandbox {
    /// The working folder starts with the files of `examples/`.
    pub fn new() -> Sandbox {
        let sandbox = Sandbox::empty();
        let examples = fs::read_dir(checkout().join("examples")).unwrap().map(Result::unwrap);
        for file in examples.filter(|entry| entry.path().is_file()) {
            sandbox.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
        }
        sandbox
    }

    pub fn empty() -> Sandbox {
        let top = tempfile::tempdir().unwrap();
        ["work", "bin", "tmp", "home"].iter().for_each(|name| fs::create_dir(top.path().join(name)).unwrap());
        symlink(GANGWAY, top.path().join("bin/gangway")).unwrap();
        Sandbox { top }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.top.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Puts a shell script in `PATH`.
    pub fn program(&self, name: &str, script: &str) {
        let path = self.top.path().join("bin").join(name);
        fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Writes a module of the Full profile.
    pub fn module(&self, name: &str, text: &str) {
        self.write(&format!("{name}.hsail"), format!("module &{name}_module:1:0:$full:$large:$default;\n{text}\n"));
    }

    /// Runs a line of bash. Tests share one cache, so that a kernel is compiled once.
    pub fn shell(&self, line: &str) -> Outcome {
        let top = self.top.path();
        let mut command = Command::new("timeout");
        command.args(["300", "bash", "-o", "pipefail", "-c", line]).current_dir(self.path("")).stdin(Stdio::null());
        // The system's folders come first, because only Debian's Python has Debian's NumPy.
        let path = format!("{}:/usr/bin:/bin:{}", top.join("bin").display(), std::env::var("PATH").unwrap());
        command.env_clear().env("PATH", path).env("HOME", top.join("home")).env("TMPDIR", top.join("tmp"));
        command.env("LANG", "C.UTF-8").env("GANGWAY_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/cli-cache"));
        let output = command.output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { status: output.status.code().unwrap_or(-1), out, errors }
    }

    /// The output of a line that has to succeed with nothing on standard error.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let Outcome { status, out, errors } = self.shell(line);
        assert!(status == 0 && errors.is_empty(), "{line}\nended with {status}:\n{out}{errors}");
        out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let out = self.ok(&format!("{line} --json"));
        serde_json::from_str(&out).unwrap_or_else(|error| panic!("{line}: {error}:\n{out}"))
    }

    /// A line that has to fail with this status, and one message that has these words.
    #[track_caller]
    pub fn refused(&self, line: &str, expected: i32, words: &str) -> String {
        let Outcome { status, out, errors } = self.shell(line);
        let messages = errors.lines().filter(|line| line.starts_with("error: ") || line.starts_with("gangway: "));
        let is_right = status == expected && out.is_empty() && messages.count() == 1 && errors.contains(words);
        assert!(is_right, "{line}\nshould end with {expected} and {words:?}, and ended with {status}:\n{out}{errors}");
        errors
    }

    #[track_caller]
    pub fn python(&self, script: &str) {
        self.write("script.py", format!("import numpy as np\n{script}"));
        self.ok("OPENBLAS_NUM_THREADS=1 python3 script.py");
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
