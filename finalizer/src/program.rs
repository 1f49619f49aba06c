//! A program's way from modules to a code object.

use crate::back::c;
use crate::front::{brig, common};
use crate::ir::Callee;
use crate::ir::{KernelSource, Rounding};
use crate::module::Language;
use crate::pipeline::{Code, Plan};
use crate::{Error, Module, Options, Report, Result, limits, pipeline, toolchain};
use gangway_code_object::{
    Allocation, ByteBuf, CodeObject, DefaultRounding, IndirectFunction, Kernel, Metadata, Part, Path, Profile, Section,
    Variable, Variant,
};

/// Modules that are finalized together. Cloning is cheap.
#[derive(Clone)]
pub struct Program {
    linked: brig::Linked,
    /// Empty unless that one is.
    opencl: common::Linked,
}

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
    section: Section,
    rounding: Rounding,
}

impl Translation {
    /// What the compiler makes of the C, given the options of the translation.
    pub fn assembly(&self, options: &Options) -> Result<String> {
        limits::within(options.time_limit, || toolchain::assembly(&self.c, self.rounding, options))
    }
}

impl Program {
    /// A program of the large machine model.
    pub fn new(profile: Profile, rounding: DefaultRounding) -> Program {
        Program { linked: brig::Linked::new(profile, rounding), opencl: common::Linked::default() }
    }

    /// Adds a module, or leaves the program as it was.
    pub fn add_module(&mut self, module: Module) -> Result<()> {
        match module.0 {
            Language::Brig(module) if self.opencl.modules.is_empty() => self.linked.add(module),
            Language::OpenCl(module) if self.linked.modules.is_empty() => self.opencl.add(module),
            _ => Err(Error::IncompatibleModule("a program holds either BRIG, or SPIR-V and LLVM IR".into())),
        }
    }

    pub fn finalize(&self, options: &Options) -> Result<CodeObject> {
        limits::within(options.time_limit, || {
            let Translation { c, starts, section, rounding, .. } = self.run_passes(options, false)?;
            toolchain::build(&c, &starts, &section, rounding, options)
        })
    }

    pub fn translate(&self, options: &Options) -> Result<Translation> {
        limits::within(options.time_limit, || self.run_passes(options, true))
    }

    fn run_passes(&self, options: &Options, explains: bool) -> Result<Translation> {
        let unit = match self.opencl.modules.is_empty() {
            true => brig::lower(&self.linked, options)?,
            false => common::lower(&self.opencl, options)?,
        };
        let origin = &c::Source::new(&unit, options.debug);
        let mut reports = Vec::new();
        let mut ir = String::new();
        let mut c = Vec::new();
        let mut kernels = Vec::new();
        let mut length = 0;
        let mut add = |part: String| {
            length += c.push_mut(part).len();
            limits::check_source(length)
        };
        let print = |callees: &[Callee]| -> String {
            callees.iter().map(|(id, f)| format!("{id}, {}:\n{f}", unit.routines[*id].name)).collect()
        };
        let is_wanted = |number| {
            options.part != Part::Program && options.variant.as_ref().is_none_or(|it| Some(it.kernel) == number)
        };
        for (number, source) in unit.kernels.iter().enumerate().filter(|&(number, _)| is_wanted(Some(number))) {
            let plan = pipeline::plan(&unit, source, options);
            let plan = plan.map_err(|error| error.within(&format!("kernel {}", source.symbol.name)))?;
            let kernel = describe(source, &plan, format!("gangway_kernel{number}"));
            log::info!("kernel {}: {}", source.symbol, plan.code.summary(options.target));
            if explains {
                ir += &format!("kernel {}\n{}{}", source.symbol, plan.code, print(&plan.functions));
                let remarks = if let Code::Gangs { bodies, .. } = &plan.code {
                    c::remarks(origin, &bodies[0])
                } else {
                    Vec::new()
                };
                reports.push(Report {
                    symbol: source.symbol.clone(),
                    summary: plan.code.summary(options.target),
                    remarks,
                });
            }
            c::kernel(origin, source, &kernel.entry, &plan).into_iter().try_for_each(&mut add)?;
            kernels.push(kernel);
        }
        let mut indirect_functions = Vec::new();
        for (symbol, root) in unit.indirect_functions.iter().filter(|_| is_wanted(None)) {
            let callees = pipeline::plan_indirect(&unit, *root, options);
            let callees = callees.map_err(|error| error.within(&format!("indirect function {}", symbol.name)))?;
            if explains {
                ir += &format!("indirect function {symbol}\n{}", print(&callees));
            }
            let entry = format!("gangway_indirect{}", indirect_functions.len());
            add(c::indirect_function(origin, &entry, *root, &callees))?;
            indirect_functions.push(IndirectFunction { symbol: symbol.clone(), entry });
        }
        let has_gangs = kernels.iter().any(|kernel| kernel.path == Path::Gangs);
        let modules = self.linked.modules.iter().map(|module| ByteBuf::from(module.bytes()));
        let modules = Vec::from_iter(modules.chain(self.opencl.modules.iter().map(|module| module.bytes().into())));
        let initializers = unit.variables.iter().filter_map(|variable| variable.definition.as_ref());
        limits::check_modules(modules.iter().chain(initializers).map(|bytes| bytes.len()).sum())?;
        let metadata = Metadata {
            architecture: std::env::consts::ARCH.into(),
            target: options.target,
            profile: self.linked.profile,
            rounding: self.linked.rounding,
            kernels,
            variables: select(unit.variables.clone(), options.part),
            modules,
            directives: options.directives.clone(),
            part: options.part,
            indirect_functions,
            debug: options.debug,
            is_checked: options.check,
            relaxes_math: options.relaxes_math,
            flushes: options.flushes,
        };
        let section = Section::new(&metadata).map_err(|error| Error::Failed(error.to_string()))?;
        let parts = c;
        let mut c = c::preamble(options.target, has_gangs);
        let mut starts = Vec::new();
        for part in parts {
            starts.push(c.len());
            c += &part;
        }
        Ok(Translation { ir, c, starts, metadata, reports, section, rounding: unit.rounding })
    }
}

/// Finalizes the modules that a code object carries, as it was made but for the default rounding. The settings
/// may add debugging and checks.
pub fn finalize_again(code: &Metadata, rounding: DefaultRounding) -> Result<CodeObject> {
    let wanted = Options::new("")?;
    let debug = wanted.debug.max(code.debug);
    let check = wanted.check || code.is_checked;
    finalize_from(code, rounding, Options { debug, check, ..wanted })
}

/// A code object with one kernel, which takes the variables and the segments that it has in `code`.
pub fn finalize_variant(code: &Metadata, variant: &Variant) -> Result<CodeObject> {
    let vectorize = code.kernels.get(variant.kernel).is_some_and(|kernel| kernel.path == Path::Gangs);
    let variant = Some(variant.clone());
    let options = Options { variant, vectorize, debug: code.debug, check: code.is_checked, ..Options::new("")? };
    let variant = finalize_from(code, code.rounding, options)?;
    // Another version of the finalizer may have made other variables.
    (variant.metadata().variables == code.variables)
        .then_some(variant)
        .ok_or(Error::Failed("its variables have changed".into()))
}

fn finalize_from(code: &Metadata, rounding: DefaultRounding, options: Options) -> Result<CodeObject> {
    let mut program = Program::new(code.profile, rounding);
    code.modules.iter().try_for_each(|bytes| program.add_module(Module::parse(bytes.to_vec())?))?;
    let Metadata { target, part, relaxes_math, flushes, .. } = *code;
    program.finalize(&Options { target, part, relaxes_math, flushes, directives: code.directives.clone(), ..options })
}

/// The variables of one part. Code reaches them by index, so the agent's part keeps them all in order. One inside a
/// kernel or function is no symbol that could be linked, and stays with its code.
fn select(mut variables: Vec<Variable>, part: Part) -> Vec<Variable> {
    let is_shared = |variable: &Variable| variable.visible && variable.allocation == Allocation::Program;
    match part {
        Part::Whole => {}
        Part::Program => variables.retain(|variable| is_shared(variable) && variable.definition.is_some()),
        Part::Agent => variables.iter_mut().filter(|it| is_shared(it)).for_each(|variable| variable.definition = None),
    }
    variables
}

fn describe(source: &KernelSource, plan: &Plan, entry: String) -> Kernel {
    let (path, tile) = match &plan.code {
        Code::Scalar { reason, .. } => (Path::Scalar { reason: reason.clone() }, [1, 1]),
        Code::Gangs { bodies, .. } => (Path::Gangs, [bodies[0].layout.width(), bodies[0].layout.rows]),
    };
    let waits = match &plan.code {
        Code::Scalar { waits, .. } => *waits,
        Code::Gangs { bodies, .. } => bodies.iter().any(|body| body.regions.len() > 1),
    };
    Kernel {
        symbol: source.symbol.clone(),
        entry,
        arguments: source.arguments.clone(),
        kernarg_segment_size: source.kernarg_size,
        kernarg_segment_alignment: source.kernarg_alignment,
        group_segment_size: plan.frame.group_size,
        private_segment_size: plan.frame.private_size,
        private_segment_alignment: plan.frame.private_alignment,
        dynamic_callstack: plan.frame.has_stack,
        waits,
        directives: source.directives.clone(),
        path,
        tile: plan.ignores_groups.then_some(tile),
        cost: plan.cost,
        has_global_offset: source.has_global_offset,
        attributes: source.attributes.clone(),
        handles: plan.handles.clone(),
        is_transposed: matches!(plan.code, Code::Gangs { is_transposed: true, .. }),
    }
}
