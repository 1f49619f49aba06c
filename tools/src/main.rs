//! The `gangway` command.

// The command has a copy of the library to itself, and calls it through `gangway_hsa`.
extern crate hsa_runtime64;

mod amdgpu;
mod assemble;
mod assembler;
mod cache;
mod compile;
mod demo;
mod embedded;
mod exec;
mod explain;
mod failure;
mod files;
mod findings;
mod info;
mod input;
mod install;
mod kernel;
mod opencl;
mod output;
mod progress;
mod run;
mod settings;
mod supervisor;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use std::process::ExitCode;

/// An HSA runtime for CPUs: run HSAIL and OpenCL kernels and programs with no GPU
#[derive(Parser)]
#[command(
    name = "gangway",
    version,
    after_help = "\
Examples:
  gangway demo
  gangway run add.hsail --grid 8 zeros:f32 range:f32 random:f32 --print sum
  gangway exec --as-gpu -- ./my_hsa_program

Exit status:
  0  Success
  1  A file, a tool or a setting is missing or bad
  2  The command line is wrong, or does not fit the kernel
  3  The kernel faulted, or the checks found a fault"
)]
enum Command {
    Run(Box<run::Arguments>),
    Exec(exec::Arguments),
    Compile(compile::Arguments),
    Assemble(assemble::Arguments),
    Explain(explain::Arguments),
    Info(info::Arguments),
    Cache(cache::Arguments),
    Install(install::Install),
    Uninstall(install::Uninstall),
    Demo(demo::Arguments),
    /// Print a script that completes gangway's command lines
    #[command(after_help = "\
Examples:
  source <(gangway completions bash)
  gangway completions fish > ~/.config/fish/completions/gangway.fish")]
    Completions {
        /// The shell that is to read the script
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let run = <run::Arguments as clap::Args>::augment_args(clap::Command::new("run"));
    let result = match Command::parse_from(run::negative::mark(std::env::args_os().collect(), &run)) {
        Command::Run(arguments) => run::run(&arguments),
        Command::Exec(arguments) => exec::run(&arguments),
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Assemble(arguments) => assemble::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Cache(arguments) => cache::run(&arguments),
        Command::Install(arguments) => install::install(&arguments),
        Command::Uninstall(arguments) => install::uninstall(&arguments),
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Completions { shell } => completions(shell),
    };
    result.map_or_else(failure::report, |()| ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "gangway", &mut script);
    output::print(&String::from_utf8(script)?)
}
