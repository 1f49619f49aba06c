//! From some of a unit's kernels to their C, and to what a code object says about them.

use crate::back::c;
use crate::ir::{Callee, KernelSource, Unit};
use crate::pipeline::{Code, Plan};
use crate::toolchain::{CodeKey, Effort, Needs};
use crate::{Options, Report, Result, limits, outline, pipeline, toolchain};
use gangway_code_object::{CodeObject, IndirectFunction, Kernel, Metadata, Path};

/// About how many bytes of a kernel's C gcc compiles in a millisecond.
const BYTES_PER_MILLISECOND: usize = 130;
/// Unoptimized C has a place on the stack for every value, and work-items that wait for each other have small stacks. So
/// their kernel is optimized a little if it has more bytes of C than this.
const MAX_UNOPTIMIZED_WAITING: usize = 512 << 10;

/// A program as far as it gets without a compiler.
pub struct Translation {
    /// The IR that was emitted.
    pub ir: String,
    pub c: String,
    /// Where each text starts that can be compiled apart from the others.
    starts: Vec<usize>,
    pub metadata: Metadata,
    /// One for each kernel.
    pub reports: Vec<Report>,
    needs: Needs,
}

impl Translation {
    /// What the compiler makes of the C, given the options of the translation.
    pub fn assembly(&self, options: &Options) -> Result<String> {
        limits::within(options.time_limit, || toolchain::assembly(&self.c, self.needs, options))
    }

    /// Compiles the C on up to this many cores.
    pub(crate) fn build(&self, cores: usize, options: &Options) -> Result<(CodeObject, CodeKey)> {
        toolchain::build(&self.c, &self.starts, &self.metadata, self.needs, cores, options)
    }
}

/// A translation that is being put together.
pub struct Translator<'a> {
    unit: &'a Unit,
    source: c::Source<'a>,
    headers: c::Headers,
    options: &'a Options,
    /// Whether the IR and the reports are wanted.
    explains: bool,
    ir: String,
    reports: Vec<Report>,
    texts: Vec<String>,
    length: usize,
    metadata: Metadata,
}

impl<'a> Translator<'a> {
    /// The kernels and functions are added to `metadata`.
    pub fn new(unit: &'a Unit, metadata: Metadata, options: &'a Options, explains: bool) -> Translator<'a> {
        Translator {
            unit,
            source: c::Source::new(unit, options.debug),
            headers: c::Headers::default(),
            options,
            explains,
            ir: String::new(),
            reports: Vec::new(),
            texts: Vec::new(),
            length: 0,
            metadata,
        }
    }

    pub fn add_kernel(&mut self, number: usize) -> Result<()> {
        let source = &self.unit.kernels[number];
        let plan = plan_kernel(self.unit, source, self.options)?;
        self.add_planned(source, outline::signature(source, number), &plan)?;
        self.metadata.kernels.last().into_iter().for_each(log_path);
        Ok(())
    }

    pub fn add_planned(&mut self, source: &KernelSource, signature: Kernel, plan: &Plan) -> Result<()> {
        let mut kernel = describe(source, signature, plan, self.options);
        if self.explains {
            self.explain(&kernel, plan);
        }
        self.headers.cover(&plan.code);
        let before = self.length;
        for text in c::kernel(&self.source, source, &kernel.entry, plan) {
            self.add_text(text)?;
        }
        kernel.compile_milliseconds = ((self.length - before) / BYTES_PER_MILLISECOND) as u32;
        self.metadata.kernels.push(kernel);
        Ok(())
    }

    pub fn add_indirect_functions(&mut self) -> Result<()> {
        for (number, (symbol, root)) in self.unit.indirect_functions.iter().enumerate() {
            let callees = pipeline::plan_indirect(self.unit, *root, self.options);
            let callees = callees.map_err(|error| error.within(&format!("indirect function {}", symbol.name)))?;
            if self.explains {
                self.ir += &format!("indirect function {symbol}\n{}", self.print(&callees));
            }
            let entry = format!("gangway_indirect{number}");
            self.add_text(c::indirect_function(&self.source, &entry, *root, &callees))?;
            self.metadata.indirect_functions.push(IndirectFunction { symbol: symbol.clone(), entry });
        }
        Ok(())
    }

    pub fn finish(self) -> Translation {
        let needs = Needs { rounding: self.unit.rounding, effort: effort(&self.metadata) };
        let mut c = self.headers.text(self.options.target);
        let mut starts = Vec::new();
        for text in self.texts {
            starts.push(c.len());
            c += &text;
        }
        Translation { ir: self.ir, c, starts, metadata: self.metadata, reports: self.reports, needs }
    }

    fn add_text(&mut self, text: String) -> Result<()> {
        self.length += text.len();
        self.texts.push(text);
        limits::check_source(self.length)
    }

    fn explain(&mut self, kernel: &Kernel, plan: &Plan) {
        self.ir += &format!("kernel {}\n{}", kernel.symbol, plan.code);
        let remarks = pipeline::remarks(self.unit, &plan.code);
        self.reports.push(Report { symbol: kernel.symbol.clone(), summary: kernel.summary.clone(), remarks });
    }

    fn print(&self, callees: &[Callee]) -> String {
        callees.iter().map(|(id, f)| format!("{id}, {}:\n{f}", self.unit.routines[*id].name)).collect()
    }
}

fn effort(code: &Metadata) -> Effort {
    let of_kernel = |kernel: &Kernel| {
        let is_long = kernel.compile_milliseconds as usize * BYTES_PER_MILLISECOND > MAX_UNOPTIMIZED_WAITING;
        if kernel.is_fallback {
            if kernel.waits && is_long { Effort::Light } else { Effort::None }
        } else if code.is_checked {
            Effort::Light
        } else if kernel.path == Path::Gangs {
            if kernel.waits { Effort::Medium } else { Effort::Light }
        } else {
            Effort::Full
        }
    };
    let least = if code.indirect_functions.is_empty() { Effort::None } else { Effort::Full };
    code.kernels.iter().map(of_kernel).fold(least, Effort::max)
}

pub fn plan_kernel(unit: &Unit, source: &KernelSource, options: &Options) -> Result<Plan> {
    pipeline::plan(unit, source, options).map_err(|error| error.within(&format!("kernel {}", source.symbol.name)))
}

pub fn log_path(kernel: &Kernel) {
    log::info!("kernel {}: {}", kernel.symbol, kernel.summary);
}

/// Adds to a kernel's signature what the passes have found.
fn describe(source: &KernelSource, signature: Kernel, plan: &Plan, options: &Options) -> Kernel {
    let (path, tile) = match &plan.code {
        Code::Scalar { reason, .. } => (Path::Scalar { reason: reason.clone() }, [1, 1]),
        Code::Gangs(gangs) => (Path::Gangs, [gangs.bodies[0].layout.width(), gangs.bodies[0].layout.rows]),
    };
    let gangs = if let Code::Gangs(gangs) = &plan.code { Some(gangs) } else { None };
    let is_transposed = gangs.is_some_and(|gangs| gangs.is_transposed);
    let fitted = gangs.and_then(|gangs| gangs.bodies[0].group_size);
    Kernel {
        has_independent_groups: plan.has_independent_groups,
        packs_groups: gangs.is_some_and(|gangs| gangs.packed.is_some()),
        fitted_group_size: fitted.map(|[x, y, z]| if is_transposed { [y, x, z] } else { [x, y, z] }),
        group_segment_size: plan.frame.group_size.max(source.placed_group_size),
        private_segment_size: plan.frame.private_size,
        private_segment_alignment: plan.frame.private_alignment,
        dynamic_callstack: plan.frame.has_stack,
        waits: plan.code.waits(),
        path,
        tile: plan.ignores_groups.then_some(tile),
        cost: plan.cost,
        handles: plan.handles.clone(),
        is_transposed,
        summary: plan.code.summary(options.target),
        ..signature
    }
}
