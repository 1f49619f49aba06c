//! The `gangway` command.

mod demo;
mod hsa;

use clap::Parser;
use std::process::ExitCode;

/// An HSA runtime for CPUs.
#[derive(Parser)]
#[command(name = "gangway", version)]
enum Command {
    /// Draw the Mandelbrot set with an HSAIL kernel, with and without vectors, and compare the times
    Demo(demo::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Demo(arguments) => demo::run(&arguments),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
