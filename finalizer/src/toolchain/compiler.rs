//! Running GCC.

use super::process::{self, Outcome, Run};
use super::scratch::{self, Scratch};
use crate::ir::Rounding;
use crate::{Error, Options, Result};
use gangway_code_object::{Debug, Target};
use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;

#[rustfmt::skip]
const FLAGS: &[&str] = &[
    "-std=gnu11", "-pipe", "-w",
    // What C leaves open and HSAIL does not.
    "-fwrapv", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks", "-ffp-contract=off", "-fno-math-errno", "-fsignaling-nans",
    // The vectors are already there, and nothing may turn a loop into a call.
    "-fno-tree-vectorize", "-fno-tree-loop-distribute-patterns",
    // The passes have ordered the terms of sums, and GCC's order makes longer chains.
    "-fno-tree-reassoc",
    // Nothing is left for the linker to optimize.
    "-fno-use-linker-plugin",
    // A shared object that needs nothing else, whatever the distribution's defaults.
    "-shared", "-fPIC", "-fvisibility=hidden", "-fno-stack-protector", "-nostdlib", "-Wl,-z,defs", "-Wl,-z,noexecstack",
];

/// Each of these was measured on other people's kernels, against the time that it takes.
#[rustfmt::skip]
const LIGHT: &[&str] = &[
    "-O1",
    // The cheap parts of `-O2`: the layout of code, and `vzeroupper` before calls and returns.
    "-fexpensive-optimizations", "-falign-functions", "-falign-jumps", "-falign-loops",
    "-freorder-blocks-algorithm=stc", "-fcaller-saves", "-fpeephole2",
    // Addresses are integers, and the passes have done what can be done about memory.
    "-fno-tree-pta", "-fno-tree-dse", "-fno-dse", "-fno-ipa-modref", "-fno-ipa-pure-const", "-fno-ipa-reference",
    "-fno-ipa-profile", "-fira-region=one",
];

/// Range propagation and partial redundancy elimination.
const FOLDING: &[&str] = &["-ftree-vrp", "-ftree-pre"];

/// GCC 12 would build each constant vector in a loop anew from an integer register, with two more vector instructions.
const CONSTANTS_FROM_MEMORY: &str = "-mtune-ctrl=^inter_unit_moves_to_vec";

/// What the C needs of the compiler.
#[derive(Clone, Copy)]
pub struct Needs {
    pub rounding: Rounding,
    pub effort: Effort,
}

/// How much the compiler optimizes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    None,
    /// Gangs without barriers run no faster with more.
    Light,
    /// The loops between barriers also need their masks folded.
    Medium,
    /// This takes half as long again, and only scalar code gains from it.
    Full,
}

pub struct Compiler<'a> {
    options: &'a Options,
    path: PathBuf,
    flags: Vec<String>,
}

impl Compiler<'_> {
    pub fn find(options: &Options, needs: Needs) -> Result<Compiler<'_>> {
        let path = options.find_compiler()?;
        let optimizing = match needs.effort {
            Effort::None => &["-O0"][..],
            Effort::Light => LIGHT,
            Effort::Medium => &[LIGHT, FOLDING].concat(),
            Effort::Full => &["-O2"],
        };
        let (level, debugging): (&[&str], &[&str]) = match options.debug {
            Debug::None => (optimizing, &["-ftrack-macro-expansion=0"]),
            Debug::Lines => (optimizing, &["-g1", "-gno-column-info"]),
            // Names are mended in the output, which must not be compressed for that.
            Debug::Full => (&["-O0"], &["-g", "-gno-column-info", "-gz=none"]),
        };
        let mut flags = Vec::from_iter([level, debugging, FLAGS].concat().into_iter().map(String::from));
        flags.extend(options.target.features().iter().map(|feature| format!("-m{feature}")));
        flags.extend((options.target != Target::Portable).then(|| CONSTANTS_FROM_MEMORY.into()));
        flags.extend((needs.rounding != Rounding::Nearest).then(|| "-frounding-math".into()));
        Ok(Compiler { options, path, flags })
    }

    /// Changes when the flags do or the compiler is replaced.
    pub fn identity(&self) -> String {
        format!("{} {:?}", process::identity(&self.path), self.flags)
    }

    /// The shared object for some translation units, which are compiled side by side.
    pub fn build(&self, units: &[String]) -> Result<Vec<u8>> {
        self.in_folder(|scratch| {
            let mut inputs = Vec::new();
            for (number, unit) in units.iter().enumerate() {
                std::fs::write(inputs.push_mut(scratch.path().join(format!("kernels{number}.c"))), unit)?;
            }
            if inputs.len() > 1 {
                let runs = inputs
                    .iter()
                    .map(|input| self.start(scratch, &["-c"], std::slice::from_ref(input), input.with_extension("o")));
                inputs = Vec::from_iter(runs).into_iter().map(finish).collect::<io::Result<_>>()?;
            }
            finish(self.start(scratch, &["-lgcc"], &inputs, scratch.path().join("kernels.so")))
        })
    }

    pub fn assemble(&self, source: &str) -> Result<Vec<u8>> {
        self.in_folder(|scratch| {
            let input = scratch.path().join("kernels.c");
            std::fs::write(&input, source)?;
            finish(self.start(scratch, &["-S"], &[input], scratch.path().join("kernels.s")))
        })
    }

    /// The contents of the file that `make` leaves in a temporary folder.
    fn in_folder(&self, make: impl Fn(&Scratch) -> io::Result<PathBuf>) -> Result<Vec<u8>> {
        scratch::in_folder(self.options, |scratch| std::fs::read(make(scratch)?)).map_err(|error| {
            let kind = if scratch::is_shortage(&error) { Error::Exhausted } else { Error::Failed };
            kind(format!("the C compiler {:?} failed: {error}", self.path))
        })
    }

    fn start(&self, scratch: &Scratch, flags: &[&str], inputs: &[PathBuf], output: PathBuf) -> io::Result<Run> {
        let words = self.flags.iter().map(OsStr::new).chain(inputs.iter().map(|input| input.as_os_str()));
        Run::start(scratch, &self.path, words.chain(flags.iter().map(OsStr::new)), output)
    }
}

fn finish(run: io::Result<Run>) -> io::Result<PathBuf> {
    let Outcome { messages, output } = run?.finish()?;
    output.map_err(|status| {
        log::debug!("the compiler said:\n{messages}");
        io::Error::other(cause(&status, &messages))
    })
}

/// One line: the first error, or else how the compiler ended and the first thing that it said.
fn cause(status: &str, messages: &str) -> String {
    if let Some(error) = messages.lines().find(|line| line.contains("error")) {
        return error.into();
    }
    // A sanitizer's report starts with an empty line and a rule.
    match messages.lines().find(|line| line.contains(char::is_alphabetic)) {
        Some(line) => format!("{status}: {}", line.trim()),
        None => status.into(),
    }
}
