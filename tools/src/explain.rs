//! `gangway explain`: each kernel's path, and what stays slow in it.

use crate::amdgpu::MachineCode;
use crate::input::{self, Contents, Input};
use crate::output::{self, BAD, FAINT, Format, NOTABLE, STRONG};
use crate::run::Parameter;
use crate::{assembler, progress, settings};
use anyhow::{Result, ensure};
use gangway_code_object::{Kernel, Metadata, Path};
use gangway_finalizer::{Options, Place, Remark, Report};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::PathBuf;

/// Say which path each kernel takes and why, and which of its lines stay slow
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gangway explain histogram.hsail
  gangway explain blur.cl -D RADIUS=3
  gangway explain app.hsaco --kernel blur --target avx2 --json
  gangway explain ./saxpy                Takes the kernels out of a HIP or OpenMP program")]
pub struct Arguments {
    /// OpenCL C, SPIR-V, HSAIL or BRIG files to link, a code object, or a file with AMD's code
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Explain only this kernel, or the one of AMD's that has this in its name
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    #[command(flatten)]
    code: settings::Code,
    #[command(flatten)]
    format: Format,
}

/// The files on the command line by their absolute names, which modules record, each with its given name and its text.
type Sources = HashMap<String, (String, String)>;

pub fn run(arguments: &Arguments) -> Result<()> {
    match Contents::read(&arguments.files, &arguments.code.build)? {
        Contents::Own(input) => explain_own(arguments, input),
        Contents::Amdgpu(code) => explain_amdgpu(arguments, &code),
    }
}

/// Each kernel is translated alone, as at its dispatch, so one that fails hides no other.
fn explain_amdgpu(arguments: &Arguments, code: &MachineCode) -> Result<()> {
    let options = arguments.code.apply(settings::options("")?);
    let translate = code.translator(&options);
    let kernels = code.choose(arguments.kernel.as_deref())?;
    let mut values = Vec::new();
    let mut lines = Vec::new();
    let mut failures = 0;
    let mut analyse = || {
        for &choice in &kernels {
            match translate(&[choice]) {
                Ok(translation) => {
                    for (kernel, report) in translation.metadata.kernels.iter().zip(&translation.reports) {
                        values.push(as_json((kernel, report)));
                        lines.extend(as_text(kernel, report, &Sources::new()));
                    }
                }
                Err(error) => {
                    failures += 1;
                    values.push(json!({"name": choice.name, "error": error.to_string()}));
                    lines.extend([format!("{STRONG}{}{STRONG:#}", choice.name), format!("  {BAD}{error}{BAD:#}")]);
                }
            }
        }
    };
    progress::during(|| "Analysing".into(), &mut analyse);
    arguments.format.print(|| json!({"target": options.target.name(), "kernels": values}), || lines)?;
    ensure!(failures == 0, "{failures} of {} cannot be translated", output::count(kernels.len(), "kernel"));
    Ok(())
}

fn explain_own(arguments: &Arguments, input: Input) -> Result<()> {
    let has_gangs = |code: &Metadata| code.kernels.iter().any(|kernel| kernel.path == Path::Gangs);
    let was_scalar = matches!(&input, Input::Code(code) if !has_gangs(code.metadata()));
    let (program, options) = input.program(&arguments.code, "")?;
    let translate = |options: &Options| progress::during(|| "Analysing".into(), || program.translate(options));
    let mut translation = translate(&options)?;
    // Only this shows that a code object was made with vectorizing off.
    if was_scalar && has_gangs(&translation.metadata) {
        translation = translate(&Options { vectorize: false, ..options.clone() })?;
    }
    let all = &translation.metadata.kernels;
    let chosen = match arguments.kernel.as_deref() {
        None if !all.is_empty() => all,
        name => std::slice::from_ref(input::choose(all, name)?),
    };
    let report = |kernel: &Kernel| translation.reports.iter().find(|report| report.symbol == kernel.symbol);
    let kernels = || chosen.iter().filter_map(|kernel| Some((kernel, report(kernel)?)));
    arguments.format.print(
        || json!({"target": options.target.name(), "kernels": Vec::from_iter(kernels().map(as_json))}),
        || {
            let sources = arguments.files.iter().filter_map(source).collect();
            kernels().flat_map(|(kernel, report)| as_text(kernel, report, &sources)).collect()
        },
    )
}

fn source(path: &PathBuf) -> Option<(String, (String, String))> {
    let text = assembler::normalize(&path.is_file().then(|| std::fs::read(path).ok())??);
    Some((std::path::absolute(path).ok()?.display().to_string(), (path.display().to_string(), text)))
}

/// What a code object says about a kernel.
pub fn describe(kernel: &Kernel) -> Value {
    let arguments = kernel.arguments.iter().map(|argument| {
        let Parameter { name, ty, .. } = Parameter::new(argument);
        json!({"name": name, "type": ty, "offset": argument.offset, "size": argument.size})
    });
    json!({
        "name": kernel.symbol.to_string(),
        "path": if kernel.path == Path::Gangs { "gangs" } else { "scalar" },
        "arguments": Vec::from_iter(arguments),
        "group_segment_size": kernel.group_segment_size,
        "private_segment_size": kernel.private_segment_size,
    })
}

fn as_json((kernel, report): (&Kernel, &Report)) -> Value {
    let remarks = report.remarks.iter().map(|Remark { what, detail, place }| {
        let Place { file, line, code_offset } = place;
        json!({"kind": what.name(), "detail": detail, "file": file, "line": line, "code_offset": code_offset})
    });
    let mut value = describe(kernel);
    value["summary"] = json!(report.summary);
    value["remarks"] = remarks.collect();
    value
}

fn as_text(kernel: &Kernel, report: &Report, sources: &Sources) -> Vec<String> {
    let mut lines =
        vec![format!("{STRONG}{}{STRONG:#}", Parameter::signature(kernel)), format!("  {}", report.summary)];
    for Remark { what, detail, place } in &report.remarks {
        let source = place.file.as_ref().and_then(|file| sources.get(file));
        let place = Place { file: source.map(|(name, _)| name).or(place.file.as_ref()).cloned(), ..*place };
        lines.push(format!("  {place}: {NOTABLE}{what}{NOTABLE:#}: {detail}"));
        let quoted = || source?.1.lines().nth(place.line?.checked_sub(1)? as usize);
        lines.extend(quoted().map(|line| format!("      {FAINT}{}{FAINT:#}", line.trim())));
    }
    if report.remarks.is_empty() && kernel.path == Path::Gangs {
        lines.push("  no gather, scatter, divergent loop or lane-by-lane operation remains".into());
    }
    lines
}
