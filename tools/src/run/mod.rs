//! `gangway run`: a kernel with no host program.

mod arguments;
mod array;
mod crash;
mod declared;
mod element;
mod generate;
mod grid;
mod launch;
mod memory;
pub mod negative;
mod npy;
mod prepared;
mod results;
mod trace;

pub use arguments::Parameter;

use crate::failure::{self, Status, usage};
use crate::findings::{self, FindingsFile};
use crate::input;
use crate::output::{self, Format, STRONG};
use crate::settings;
use anyhow::Result;
use arguments::Value;
use clap::builder::{OsStringValueParser, TypedValueParser};
use gangway_runtime::findings::Finding;
use grid::Extent;
use launch::Launch;
use prepared::Prepared;
use results::Results;
use serde_json::{Map, json};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use trace::Trace;

/// Run a kernel from OpenCL C, SPIR-V, HSAIL, BRIG or a code object, with no host program
#[derive(clap::Args)]
#[command(after_help = "\
Values:
  42  -1.5  0xff        A number, in the type of the kernel's argument
  1,2,3,4               The numbers of a vector, a packed type or an array
  s32:-1                A number's bits in another type
  FILE.npy              A buffer with a NumPy array
  zeros:TYPE[:SHAPE]    A buffer of zeros, such as zeros:f32:64x32; the default shape is the grid's
  unset:TYPE[:SHAPE]    A buffer that is left uninitialized, so that --check can tell if the kernel relies on it
  range:TYPE[:SHAPE]    A buffer of 0, 1, 2, ...
  random:TYPE[:SHAPE][:LOW..HIGH]
                        A buffer of random numbers: floats in 0..1, or any integers
  list:TYPE:1,2,3       A buffer of these numbers
  local:BYTES           The address of so much local memory, which HSAIL calls group:BYTES

Examples:
  gangway run add.hsail --grid 8 zeros:f32 range:f32 random:f32 --print sum
  gangway run saxpy.hsail --grid 1000 a=2.5 x=x.npy y=y.npy --save y=result.npy
  gangway run sum.cl -D UNROLL=4 --grid 4096 --group 64 zeros:f32:64 x.npy local:256 --print 1
  gangway run scan.cl --grid 256 unset:f32 x.npy --check=races,uninitialized --findings faults.json
  gangway run blur.hsaco --grid 1920x1080 --group 64x4 zeros:u8 photo.npy --repeat 20")]
pub struct Arguments {
    /// OpenCL C, HSAIL text, a SPIR-V or BRIG module or a code object. More .cl, .spv, .hsail and .brig files may follow, to be linked with it
    #[arg(value_parser = OsStringValueParser::new().map(|word| PathBuf::from(negative::unmark(word))))]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// The kernel's arguments, by name or in order
    #[arg(value_name = "[NAME=]VALUE", value_hint = clap::ValueHint::FilePath)]
    #[arg(value_parser = OsStringValueParser::new().map(negative::unmark))]
    values: Vec<OsString>,
    /// The kernel, if there are several
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// The number of work-items, x first: 1024, 640x480 or 8x8x8
    #[arg(long, value_name = "SIZE", value_parser = Extent::parse)]
    grid: Option<Extent>,
    /// The size of a work-group [default: what the kernel requires, or up to 256 work-items]
    #[arg(long, value_name = "SIZE", value_parser = Extent::parse)]
    group: Option<Extent>,
    /// What an OpenCL kernel adds to its global IDs, x first [default: 0]
    #[arg(long, value_name = "SIZE", value_parser = grid::offset)]
    offset: Option<[u64; 3]>,
    /// Print a buffer after the run
    #[arg(short, long, value_name = "NAME", value_delimiter = ',')]
    print: Vec<String>,
    /// Write a buffer to a .npy file after the run
    #[arg(short = 'o', long, value_name = "NAME=FILE")]
    save: Vec<OsString>,
    /// Run this many times, each from the same inputs
    #[arg(short, long, value_name = "COUNT", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// The seed of random buffers
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    seed: u64,
    /// Dynamic group memory, directly after the kernel's own
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    group_memory: u32,
    /// More private memory for each work-item, for deep recursion and alloca
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    stack: u32,
    #[command(flatten)]
    code: settings::Code,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    debugging: settings::Debugging,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    for (name, value) in arguments.debugging.variables()? {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var(name, value) };
    }
    let is_module = |word: &&OsString| {
        Path::new(word).extension().is_some_and(|it| ["hsail", "brig", "cl", "spv"].iter().any(|known| it == *known))
    };
    let (modules, words) = arguments.values.split_at(arguments.values.iter().take_while(is_module).count());
    let files: Vec<_> = [arguments.file.clone()].into_iter().chain(modules.iter().map(PathBuf::from)).collect();
    let program = Prepared::new(&files, &arguments.code)?;
    if program.metadata().is_checked && !settings::environment_has_checks()? {
        // Without this the runtime would not tell the kernel's checks where buffers end.
        // SAFETY: the only other thread, which showed the progress, has ended.
        unsafe { std::env::set_var("GANGWAY_CHECK", "1") };
    }
    let kernel = input::choose(&program.metadata().kernels, arguments.kernel.as_deref())?;

    if arguments.offset.is_some() && !kernel.has_global_offset {
        return Err(usage!("{} has no global offset, which only OpenCL kernels have", kernel.symbol));
    }
    let mut directives = kernel.directives.clone();
    // OpenCL kernels count on whole work-groups, unless their caller chooses otherwise.
    directives.require_no_partial_workgroups |= kernel.has_global_offset && arguments.group.is_none();
    let grid = grid::choose(arguments.grid, arguments.group, &directives);
    let mut grid = grid.map_err(|error| Status::Usage.because(error))?;
    grid.dynamic_group_size = arguments.group_memory;
    grid.stack_size = arguments.stack;
    let shape: Vec<_> = grid.size[..grid.dimensions].iter().rev().map(|&size| size.into()).collect();
    let mut values = arguments::bind(kernel, words, &shape, arguments.seed)?;
    let results = Results::plan(kernel, &values, &arguments.save, &arguments.print, &files)?;
    let buffers = words.iter().map(|word| arguments::split_name(word).map_or(&**word, |(_, value)| value));
    let inputs = Vec::from_iter(files.iter().map(PathBuf::as_path).chain(buffers.map(Path::new)));
    let findings_file = arguments.debugging.findings.plan(inputs.iter().copied())?;
    if let Some(path) = findings_file.as_ref().and_then(|file| results.saved_to(&file.destination)) {
        return Err(usage!("the findings would replace {}", path.display()));
    }
    let trace = Trace::new(arguments.debugging.trace.as_deref())?;
    if let Some(Trace { destination, setting, .. }) = &trace {
        let input = inputs.iter().copied().find(|path| destination.replaces(path));
        if let Some(path) = input.or_else(|| results.saved_to(destination)) {
            return Err(usage!("the trace would replace {}", path.display()));
        }
        if let Some(file) = &findings_file {
            file.keep_apart_from_trace(destination)?;
        }
        // SAFETY: the only other thread, which showed the progress, has ended.
        unsafe { std::env::set_var("GANGWAY_TRACE", setting) };
    }

    let mut launch = Launch { program: &program, kernel, grid, offset: arguments.offset, repeat: arguments.repeat };
    // What a kernel prints would spoil JSON, or a buffer on standard output.
    let prints_findings = findings_file.as_ref().is_some_and(|file| file.destination.is_standard_output());
    let is_taken = arguments.format.json || results.takes_standard_output() || prints_findings;
    let work = || launch.run(&mut values, trace);
    let times = if is_taken { output::diverted(work) } else { work() };
    let found = gangway_runtime::findings::take();
    if times.as_ref().is_err_and(failure::is_fault) {
        report_before_failing(&found, findings_file.as_ref());
    }
    let times = times?;
    results.save(&values)?;
    if let Some(file) = &findings_file {
        file.write(&found)?;
    }
    let outcome = Outcome { launch, times, results, values };
    arguments.format.print(|| outcome.as_json(), || outcome.as_text())?;
    findings::fail_if_any(&found)
}

/// Reports the findings of a kernel that a fault has stopped. That fault stays the command's error.
fn report_before_failing(found: &[Finding], file: Option<&FindingsFile>) {
    if let Some(Err(error)) = file.map(|file| file.write(found)) {
        failure::report(error);
    }
    if found.iter().any(|finding| !finding.stops) {
        findings::print_count(found);
    }
}

struct Outcome<'a> {
    launch: Launch<'a>,
    times: Vec<Duration>,
    results: Results<'a>,
    values: Vec<Value>,
}

impl Outcome<'_> {
    /// The least, the median and the greatest time.
    fn spread(&self) -> [Duration; 3] {
        let mut times = self.times.clone();
        let last = self.times.len() - 1;
        times.sort();
        [times[0], (times[last / 2] + times[last.div_ceil(2)]) / 2, times[last]]
    }

    fn as_json(&self) -> serde_json::Value {
        let Launch { program, kernel, grid, .. } = &self.launch;
        let [min, median, max] = self.spread().map(|time| time.as_secs_f64());
        let runs: Vec<_> = self.times.iter().map(Duration::as_secs_f64).collect();
        let buffers = self.results.printed(&self.values).map(|(name, numbers)| {
            (
                name.into(),
                json!({"type": numbers.element.to_string(), "shape": numbers.shape, "values": numbers.as_json()}),
            )
        });
        let saved = self.results.saved.iter().map(|it| json!({"name": it.name, "file": it.path.to_string_lossy()}));
        json!({
            "kernel": kernel.symbol.to_string(),
            "target": program.metadata().target.name(),
            "grid": grid.size[..grid.dimensions],
            "group": grid.group[..grid.dimensions],
            "seconds": {"min": min, "median": median, "max": max, "runs": runs},
            "buffers": Map::from_iter(buffers),
            "saved": Vec::from_iter(saved),
        })
    }

    fn as_text(&self) -> Vec<String> {
        let Launch { kernel, grid, .. } = &self.launch;
        let size = grid::show(&grid.size[..grid.dimensions]);
        let group = grid::show(&grid.group[..grid.dimensions]);
        let [least, median, greatest] = self.spread().map(output::time);
        let time = match self.times.len() {
            1 => least,
            runs => format!("{least} at best, {median} median, {greatest} at worst, in {runs} runs"),
        };
        let printed = self.results.printed(&self.values);
        let mut lines: Vec<_> = printed
            .map(|(name, numbers)| format!("{STRONG}{name}{STRONG:#} = {}", numbers.as_text(name.len() + 3)))
            .collect();
        lines.push(format!("Ran {} on a grid of {size} in groups of {group}: {time}", kernel.symbol));
        lines
            .extend(self.results.saved.iter().map(|saved| format!("Wrote {} to {}", saved.name, saved.path.display())));
        lines
    }
}
