//! The file that `--findings` asks for.

use super::sarif;
use crate::failure::usage;
use crate::files::Destination;
use anyhow::Result;
use gangway_runtime::findings::Finding;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Flags {
    /// Write what the checks find as JSON, or as SARIF if the name ends in .sarif or .sarif.json; implies --check
    #[arg(long, value_name = "FILE")]
    findings: Option<PathBuf>,
    /// The format of that file, whatever its name
    #[arg(long, value_name = "FORMAT", requires = "findings")]
    findings_format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    Sarif,
}

impl Format {
    fn of(path: &Path) -> Format {
        let name = path.to_string_lossy().to_ascii_lowercase();
        if name.ends_with(".sarif") || name.ends_with(".sarif.json") { Format::Sarif } else { Format::Json }
    }
}

impl Flags {
    pub fn wants_file(&self) -> bool {
        self.findings.is_some()
    }

    /// Finds out, before anything runs, whether the file can be written and is none of the `inputs`.
    pub fn plan<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Option<FindingsFile>> {
        let Some(path) = &self.findings else { return Ok(None) };
        let format = self.findings_format.unwrap_or(Format::of(path));
        let file = FindingsFile { destination: Destination::new(path)?, format };
        file.spare(inputs)?;
        Ok(Some(file))
    }
}

pub struct FindingsFile {
    pub destination: Destination,
    format: Format,
}

impl FindingsFile {
    fn spare<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        match inputs.into_iter().find(|path| self.destination.replaces(path)) {
            Some(path) => Err(usage!("the findings would replace {}", path.display())),
            None => Ok(()),
        }
    }

    pub fn keep_apart_from_trace(&self, trace: &Destination) -> Result<()> {
        if self.destination.collides_with(trace) {
            return Err(usage!("the findings and the trace need a file each"));
        }
        Ok(())
    }

    pub fn write(&self, findings: &[Finding]) -> Result<()> {
        // Only now do sources show that the command line does not name, such as headers.
        let events = findings.iter().flat_map(|finding| &finding.events);
        self.spare(events.filter_map(|event| event.place.file.as_deref()).map(Path::new))?;
        let document = match self.format {
            Format::Json => json!({"count": findings.len(), "findings": findings}),
            Format::Sarif => sarif::log(findings, std::env::current_dir().ok().as_deref()),
        };
        self.destination.write(format!("{document:#}\n").as_bytes())
    }
}
