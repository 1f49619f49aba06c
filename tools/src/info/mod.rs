//! `gangway info`: what Gangway finds on this machine, and how to mend what it lacks.

mod packages;
mod probes;

use crate::output::{self, Format, NOTABLE, STRONG};
use crate::{cache, embedded, settings};
use anyhow::{Context, Result, anyhow, ensure};
use gangway_code_object::{DefaultRounding, Profile, Target, amdgpu};
use gangway_finalizer::opencl::Tools;
use gangway_finalizer::{Module, Options, Program};
use gangway_hsa::Agent;
use hsa_sys::{HSA_DEVICE_TYPE_DSP, HSA_DEVICE_TYPE_GPU};
use packages::Tool;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Show the agent, the compilers and the cache, and how to mend what is missing
#[derive(clap::Args)]
#[command(after_help = "\
The exit status is 1 if kernels cannot be compiled and run here.

Examples:
  gangway info
  gangway info --json | jq .target.name")]
pub struct Arguments {
    #[command(flatten)]
    format: Format,
}

struct Facts {
    agent: Agent,
    options: Options,
    compiler: Option<(PathBuf, String)>,
    opencl: Option<Tools>,
    /// Only `compile --spirv` needs these, so their lack is no problem.
    spirv: Option<Tools>,
    loader: Option<PathBuf>,
    cache: Option<cache::State>,
    settings: BTreeMap<String, String>,
    problems: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let options = settings::options("")?;
    let cache = cache::State::of(&options);
    let trial = try_kernel(&options);
    let opencl = Tools::for_llvm().map_err(anyhow::Error::from);
    let loader = probes::opencl_loader();
    let errors = [trial.as_ref().err(), opencl.as_ref().err(), loader.as_ref().err(), cache.as_ref().err()];
    let mut problems: Vec<_> = errors.into_iter().flatten().map(|error| format!("{error:#}")).collect();
    problems.extend(cache.as_ref().ok().and_then(|cache| cache.problem.clone()));
    let variables = std::env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
    let facts = Facts {
        agent: Agent::start()?,
        compiler: options.find_compiler().ok().map(|path| (path.clone(), version(&path).unwrap_or("unknown".into()))),
        options,
        opencl: opencl.ok(),
        spirv: Tools::for_spirv().ok(),
        loader: loader.ok(),
        cache: cache.ok(),
        settings: variables.filter(|(name, _)| name.starts_with("GANGWAY_")).collect(),
        problems,
    };
    arguments.format.print(|| facts.as_json(), || facts.as_text())?;
    trial.map_err(|_| anyhow!("kernels cannot be compiled and run here"))
}

/// Only compiling shows that the compiler is a GCC, and that it has its assembler and linker.
fn try_kernel(options: &Options) -> Result<()> {
    if let Some(feature) = options.target.missing_feature() {
        anyhow::bail!("this CPU lacks {feature}, which the target {} needs; unset GANGWAY_CPU", options.target.name());
    }
    let compiler = options.find_compiler().map_err(|_| {
        anyhow!(
            "the C compiler {:?} was not found; install the package gcc, or name a GCC in GANGWAY_CC",
            options.compiler
        )
    })?;
    if let Some(name) = probes::missing_binutil(&compiler) {
        anyhow::bail!("{} cannot find {name}; install the package binutils", compiler.display());
    }
    let mut program = Program::new(Profile::Full, DefaultRounding::Default);
    program.add_module(Module::parse(gangway_assembler::assemble(embedded::MANDELBROT)?)?)?;
    let code = program.finalize(&Options { cache: None, ..options.clone() });
    code.map(drop).map_err(|error| anyhow!("{error}; install GCC 11 or later with binutils, or name one in GANGWAY_CC"))
}

fn version(compiler: &Path) -> Result<String> {
    let said = gangway_finalizer::Environment::current().command(compiler).arg("--version").output()?;
    ensure!(said.status.success(), "the compiler does not tell its version");
    Ok(String::from_utf8_lossy(&said.stdout).lines().next().context("the compiler said nothing")?.into())
}

fn tool_paths(tools: &Tools) -> String {
    let paths = [&tools.clang].into_iter().chain(&tools.translator);
    Vec::from_iter(paths.map(|path| path.display().to_string())).join(", ")
}

fn supported_targets() -> Vec<&'static str> {
    Target::ALL.into_iter().filter(|target| target.missing_feature().is_none()).map(Target::name).collect()
}

impl Facts {
    fn install_commands(&self) -> Vec<String> {
        let lacks_binutils = self.compiler.as_ref().is_some_and(|(path, _)| probes::missing_binutil(path).is_some());
        let tools = [
            self.compiler.is_none().then_some(Tool::Gcc),
            lacks_binutils.then_some(Tool::Binutils),
            self.opencl.is_none().then_some(Tool::Clang),
            self.loader.is_none().then_some(Tool::OpenClLoader),
        ];
        packages::install_commands(&Vec::from_iter(tools.into_iter().flatten()))
    }

    fn as_json(&self) -> Value {
        let Facts { agent, options: Options { target, vectorize, .. }, .. } = self;
        let regions = regions(agent).into_iter().map(|(segment, size)| json!({"segment": segment, "size": size}));
        json!({
            "version": env!("CARGO_PKG_VERSION"),
            "agent": {
                "name": agent.name, "device_type": device_type(agent), "workgroup_max_size": agent.group_max_size
            },
            "emulates": is_amdgpu(agent).then(|| {
                json!({"isa": amdgpu::ISA_NAME, "wavefront_size": agent.wavefront_size, "compute_units": agent.threads})
            }),
            "target": {
                "name": target.name(), "lanes": target.lanes(), "vectorize": vectorize, "supported": supported_targets()
            },
            "threads": threads(agent),
            "regions": Vec::from_iter(regions),
            "compiler": self.compiler.as_ref().map(|(path, version)| {
                json!({"path": path.to_string_lossy(), "version": version})
            }),
            "clang": self.opencl.as_ref().map(|tools| tools.clang.to_string_lossy()),
            "llvm_spirv": self.spirv.as_ref().and_then(|tools| Some(tools.translator.as_ref()?.to_string_lossy())),
            "opencl_loader": self.loader.as_ref().map(|path| path.to_string_lossy()),
            "cache": self.cache.as_ref().map(cache::State::as_json),
            "settings": self.settings,
            "problems": self.problems,
            "install": self.install_commands(),
        })
    }

    fn as_text(&self) -> Vec<String> {
        let Facts { agent, options: Options { target, vectorize, .. }, .. } = self;
        let lanes = if *vectorize { format!("{} lanes", target.lanes()) } else { "vectorizing is off".into() };
        let regions = regions(agent).into_iter().map(|(segment, size)| format!("{segment} {}", output::size(size)));
        let mut rows = vec![
            ("Gangway", Some(env!("CARGO_PKG_VERSION").into())),
            ("Agent", Some(format!("{}, as a {}", agent.product, device_type(agent).to_uppercase()))),
            ("Target", Some(format!("{}, {lanes} (this CPU runs {})", target.name(), supported_targets().join(", ")))),
            ("Threads", Some(threads(agent).to_string())),
            ("Regions", Some(Vec::from_iter(regions).join(", "))),
            ("Compiler", self.compiler.as_ref().map(|(path, version)| format!("{}, {version}", path.display()))),
            ("OpenCL C", self.opencl.as_ref().map(tool_paths)),
            (
                "To SPIR-V",
                Some(self.spirv.as_ref().map_or("no llvm-spirv, which only compile --spirv needs".into(), tool_paths)),
            ),
            ("ICD loader", self.loader.as_ref().map(|path| path.display().to_string())),
            ("Cache", self.cache.as_ref().map(cache::State::as_text)),
        ];
        if is_amdgpu(agent) {
            rows.insert(2, ("Emulates", Some(emulation(agent))));
        }
        rows.extend(self.settings.iter().map(|(name, value)| ("Setting", Some(format!("{name}={value}")))));
        let rows = rows.into_iter().map(|(name, value)| (STRONG, name, value.unwrap_or("missing".into())));
        let problems = self.problems.iter().map(|problem| (NOTABLE, "Problem", problem.clone()));
        let commands = self.install_commands().into_iter().enumerate();
        let commands =
            commands.map(|(index, command)| (NOTABLE, if index == 0 { "To install" } else { "or" }, command));
        rows.chain(problems)
            .chain(commands)
            .map(|(style, name, value)| format!("{style}{name:<10}{style:#} {value}"))
            .collect()
    }
}

fn is_amdgpu(agent: &Agent) -> bool {
    agent.name == amdgpu::PROCESSOR
}

fn emulation(agent: &Agent) -> String {
    format!(
        "AMD's {}, with waves of {} and {} compute units. A kernel is translated at its first dispatch.",
        amdgpu::PROCESSOR,
        agent.wavefront_size,
        agent.threads
    )
}

fn threads(agent: &Agent) -> u32 {
    if is_amdgpu(agent) { agent.threads / amdgpu::UNITS_PER_PAIR } else { agent.threads }
}

fn device_type(agent: &Agent) -> &'static str {
    match agent.device_type {
        HSA_DEVICE_TYPE_GPU => "gpu",
        HSA_DEVICE_TYPE_DSP => "dsp",
        _ => "cpu",
    }
}

/// The segment and the size of each.
fn regions(agent: &Agent) -> [(&'static str, u64); 2] {
    [("global", agent.global_region.size as u64), ("group", agent.group_region.size as u64)]
}
