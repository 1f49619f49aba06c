//! Running GCC, with no shell in between.

use crate::ir::Rounding;
use crate::{Error, Options, Result};
use gangway_code_object::Debug;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

#[rustfmt::skip]
const FLAGS: &[&str] = &[
    "-std=gnu11", "-pipe", "-w",
    // What C leaves open and HSAIL does not.
    "-fwrapv", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks", "-ffp-contract=off", "-fno-math-errno", "-fsignaling-nans",
    // The vectors are already there, and nothing may turn a loop into a call.
    "-fno-tree-vectorize", "-fno-tree-loop-distribute-patterns",
    // A shared object that needs nothing else, whatever the distribution's defaults.
    "-shared", "-fPIC", "-fvisibility=hidden", "-fno-stack-protector", "-nostdlib", "-Wl,-z,defs", "-Wl,-z,noexecstack",
];

pub struct Compiler {
    path: PathBuf,
    flags: Vec<String>,
}

impl Compiler {
    pub fn find(options: &Options, rounding: Rounding) -> Result<Compiler> {
        let path = options.find_compiler()?;
        let level: &[&str] = match options.debug {
            Debug::None => &["-O2"],
            Debug::Lines => &["-O2", "-g1", "-gno-column-info"],
            Debug::Full => &["-O0", "-g", "-gno-column-info"],
        };
        let mut flags: Vec<String> = level.iter().chain(FLAGS).map(|&flag| flag.into()).collect();
        flags.extend(options.target.features().iter().map(|feature| format!("-m{feature}")));
        flags.extend((rounding != Rounding::Nearest).then(|| "-frounding-math".into()));
        Ok(Compiler { path, flags })
    }

    /// Changes when the flags do or the compiler is replaced. Finding it starts no process.
    pub fn identity(&self) -> String {
        let file = self.path.metadata().map(|file| (file.size(), file.mtime(), file.mtime_nsec())).ok();
        format!("{:?} {file:?} {:?}", self.path, self.flags)
    }

    /// The shared object for some translation units, which are compiled side by side.
    pub fn build(&self, units: &[String]) -> Result<Vec<u8>> {
        self.in_folder(|folder| {
            let mut inputs = Vec::new();
            for (number, unit) in units.iter().enumerate() {
                std::fs::write(inputs.push_mut(folder.join(format!("kernels{number}.c"))), unit)?;
            }
            if inputs.len() > 1 {
                let runs = inputs
                    .iter()
                    .map(|input| self.start(&["-c"], std::slice::from_ref(input), input.with_extension("o")));
                // Each is waited for, even if another has failed.
                let outcomes: Vec<_> = Vec::from_iter(runs).into_iter().map(|run| run?.finish()).collect();
                inputs = outcomes.into_iter().collect::<io::Result<_>>()?;
            }
            self.start(&["-lgcc"], &inputs, folder.join("kernels.so"))?.finish()
        })
    }

    pub fn assemble(&self, source: &str) -> Result<Vec<u8>> {
        self.in_folder(|folder| {
            let input = folder.join("kernels.c");
            std::fs::write(&input, source)?;
            self.start(&["-S"], &[input], folder.join("kernels.s"))?.finish()
        })
    }

    /// The contents of the file that `make` leaves in a temporary folder.
    fn in_folder(&self, make: impl FnOnce(&Path) -> io::Result<PathBuf>) -> Result<Vec<u8>> {
        let folder = tempfile::Builder::new().prefix("gangway").tempdir();
        let contents = folder.and_then(|folder| std::fs::read(make(folder.path())?));
        contents.map_err(|error| Error::Failed(format!("the C compiler {:?} failed: {error}", self.path)))
    }

    fn start(&self, flags: &[&str], inputs: &[PathBuf], output: PathBuf) -> io::Result<Run> {
        let mut command = Command::new(&self.path);
        command.args(&self.flags).args(inputs).args(flags).arg("-o").arg(&output).env("LC_ALL", "C");
        Ok(Run { child: command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?, output })
    }
}

struct Run {
    child: Child,
    output: PathBuf,
}

impl Run {
    fn finish(mut self) -> io::Result<PathBuf> {
        let mut messages = Vec::new();
        self.child.stderr.take().map(|mut pipe| pipe.read_to_end(&mut messages)).transpose()?;
        // The host program may have reaped the child, or ignore SIGCHLD. Then only the output can tell.
        let failure = self.child.wait().ok().filter(|status| !status.success());
        if failure.is_none() && self.output.exists() {
            return Ok(self.output);
        }
        let messages = String::from_utf8_lossy(&messages);
        log::debug!("the compiler said:\n{messages}");
        let cause = messages.lines().find(|line| line.contains("error")).or_else(|| messages.lines().next());
        let status = failure.map_or("it wrote no file".into(), |status| status.to_string());
        Err(io::Error::other(cause.map_or(status, str::to_owned)))
    }
}
