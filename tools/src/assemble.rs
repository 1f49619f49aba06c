//! `gangway assemble`: makes the BRIG that an HSA program loads.

use crate::compile::{destination, named_after};
use crate::failure::usage;
use crate::output::{self, Format};
use crate::{assembler, files, opencl};
use anyhow::{Result, bail};
use serde_json::json;
use std::path::PathBuf;

/// Turn HSAIL text into a BRIG module, for a program that loads one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gangway assemble add.hsail                    Writes add.brig
  gangway assemble add.hsail --no-lines -o kernels.brig")]
pub struct Arguments {
    /// HSAIL text
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Where to write [default: FILE's name with .brig]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out FILE's path and lines, which faults, checked runs and gdb show
    #[arg(long)]
    no_lines: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { file, format, .. } = arguments;
    let name = file.display();
    if opencl::is_source(file) {
        return Err(usage!("{name} is OpenCL C, which does not become BRIG; use gangway compile"));
    }
    let bytes = files::read(file)?;
    if bytes.starts_with(b"HSA BRIG") {
        bail!("{name} is a BRIG module already");
    }
    let text = assembler::normalize(&bytes);
    if text.contains('\0') {
        bail!("{name} is not HSAIL text");
    }
    let path = arguments.output.clone().unwrap_or_else(|| named_after(file, "brig"));
    let destination = destination(&path, std::slice::from_ref(file))?;
    let assemble = if arguments.no_lines { assembler::assemble_without_lines } else { assembler::assemble };
    let module = assemble(&text, file)?;
    destination.write(&module)?;
    let path = path.to_string_lossy();
    format.print(
        || json!({"output": path, "bytes": module.len()}),
        || vec![format!("Wrote {path}: {}", output::size(module.len() as u64))],
    )
}
