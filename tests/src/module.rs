//! From HSAIL text, OpenCL C or LLVM IR to a module.

use crate::program::compile_opencl;
use crate::{Buffer, Code, Config, Program, scratch_folder};
use gangway_finalizer::Options;
use gangway_finalizer::opencl::{self, Source, Tools};
use gangway_hsa::Format;
use hsa_sys::*;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

/// Puts a module header before kernels, functions and variables.
pub fn module_text(definitions: &str) -> String {
    format!("module &test:1:0:$full:$large:$default; extension \"amd:gcn\";\n\n{definitions}")
}

/// A kernel of three 64-bit arguments, `(out, in, n)`, whose `body` starts with these registers set:
///
/// | Register | Value |
/// |---|---|
/// | `$d0`, `$d1`, `$d2` | `out`, `in`, `n` |
/// | `$s0`, `$d3` | the flattened absolute ID |
/// | `$s1` | the low half of `n` |
/// | `$d4`, `$d5` | the addresses of the work-item's 32-bit words of `out` and `in` |
///
/// `body` may define variables anywhere. They move to the top, where HSAIL wants them.
pub fn kernel(name: &str, body: &str) -> String {
    let (variables, body) = hoist_variables(body);
    format!(
        "prog kernel &{name}(kernarg_u64 %out, kernarg_u64 %in, kernarg_u64 %n)
        {{
            {variables}
            ld_kernarg_u64 $d0, [%out];
            ld_kernarg_u64 $d1, [%in];
            ld_kernarg_u64 $d2, [%n];
            cvt_u32_u64 $s1, $d2;
            workitemflatabsid_u32 $s0;
            cvt_u64_u32 $d3, $s0;
            mad_u64 $d4, $d3, 4, $d0;
            mad_u64 $d5, $d3, 4, $d1;
            {body}
            ret;
        }};\n"
    )
}

fn defines_variable(statement: &str) -> bool {
    let word = statement.split_whitespace().find(|word| !word.starts_with("align(")).unwrap_or_default();
    ["global_", "readonly_", "group_", "private_", "spill_", "fbarrier"].iter().any(|segment| word.starts_with(segment))
}

/// An arg block with a call of `callee`, whose result and arguments are `u32`s.
pub fn call(result: &str, callee: &str, arguments: &[&str]) -> String {
    let names = Vec::from_iter((0..arguments.len()).map(|index| format!("%argument{index}")));
    let variables: String = names.iter().map(|name| format!("arg_u32 {name}; ")).collect();
    let stores: String =
        names.iter().zip(arguments).map(|(name, value)| format!("st_arg_u32 {value}, [{name}]; ")).collect();
    let names = names.join(", ");
    format!(
        "{{ arg_u32 %answer; {variables}{stores}call &{callee}(%answer)({names}); ld_arg_u32 {result}, [%answer]; }}\n"
    )
}

/// A function that finds its `u32` arguments from `$s0` on. `body` falls through with the result in `$s0`.
pub fn function(name: &str, arguments: usize, body: &str) -> String {
    let formals = Vec::from_iter((0..arguments).map(|index| format!("arg_u32 %formal{index}"))).join(", ");
    let loads: String = (0..arguments).map(|index| format!("ld_arg_u32 $s{index}, [%formal{index}]; ")).collect();
    let (variables, body) = hoist_variables(body);
    format!(
        "function &{name}(arg_u32 %result)({formals})
        {{ {variables} {loads}\n{body}\nst_arg_u32 $s0, [%result]; ret; }};\n"
    )
}

fn hoist_variables(body: &str) -> (String, String) {
    let (variables, body): (Vec<_>, Vec<_>) = body.split_inclusive(';').partition(|text| defines_variable(text));
    (variables.concat(), body.concat())
}

/// `tools/fuzz/run` starts from the tests' small modules.
fn keep_as_seed(module: Vec<u8>, extension: &str) -> Vec<u8> {
    if module.len() <= 1 << 16 {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&module);
        fs::write(scratch_folder("modules").join(format!("{hash:016x}.{extension}")), &module).unwrap();
    }
    module
}

/// Every clang in `PATH`, or the one that `GANGWAY_CLANG` names. `tools/test` installs an old and a new one.
pub fn clangs() -> Vec<PathBuf> {
    let all = Tools::all_for_llvm().unwrap_or_else(|error| panic!("{error}"));
    let mut clangs = Vec::from_iter(all.into_iter().map(|tools| tools.clang));
    clangs.dedup_by_key(|path| path.canonicalize().ok());
    clangs
}

/// A module, and those that are linked with it.
pub struct Module {
    brigs: Vec<Vec<u8>>,
    pub(crate) profile: hsa_profile_t,
    pub(crate) rounding: hsa_default_float_rounding_mode_t,
    pub(crate) directives: hsa_ext_control_directives_t,
}

impl Module {
    /// Assembles kernels, functions and variables.
    pub fn new(definitions: &str) -> Module {
        Module::assemble(&module_text(definitions))
    }

    fn assemble(text: &str) -> Module {
        let brig = gangway_assembler::assemble(text).unwrap_or_else(|error| panic!("{error}"));
        keep_as_seed(text.into(), "hsail");
        Module::from_brig(keep_as_seed(brig, "brig"))
    }

    pub fn from_brig(brig: Vec<u8>) -> Module {
        // SAFETY: zeros are control directives that promise nothing.
        let directives = unsafe { std::mem::zeroed() };
        let rounding = HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT;
        Module { brigs: vec![brig], profile: HSA_PROFILE_FULL, rounding, directives }
    }

    /// Compiles OpenCL C as the driver does.
    pub fn from_opencl(source: &str, options: &str) -> Module {
        Module::from_brig(keep_as_seed(compile_opencl(source, options, Format::Own), "ll"))
    }

    /// Compiles OpenCL C to SPIR-V.
    pub fn from_opencl_through_spirv(source: &str, options: &str) -> Module {
        Module::from_brig(keep_as_seed(compile_opencl(source, options, Format::Spirv), "spv"))
    }

    /// Compiles OpenCL C to LLVM IR with one of [`clangs`].
    pub fn from_opencl_with(clang: &Path, source: &str, options: &str) -> Module {
        let source = Source { text: source.as_bytes(), path: None, headers: &[], options: options.as_bytes() };
        let tools = Tools { clang: clang.into(), translator: None };
        let settings = Options { cache: Some(scratch_folder("cache")), ..Options::new("").unwrap() };
        let compiled = opencl::compile(&source, &tools, &settings);
        let compiled = compiled.unwrap_or_else(|error| panic!("{}: {error}", clang.display()));
        Module::from_brig(keep_as_seed(compiled.module, "ll"))
    }

    /// Takes LLVM IR text, with or without clang's first line.
    pub fn from_llvm(text: &str) -> Module {
        let start = if gangway_finalizer::Module::is_llvm(text.as_bytes()) { "" } else { "; ModuleID = 'test'\n" };
        Module::from_brig(keep_as_seed(format!("{start}{text}").into_bytes(), "ll"))
    }

    /// Puts the modules of another into the same program.
    pub fn with(mut self, other: Module) -> Module {
        self.brigs.extend(other.brigs);
        self
    }

    /// Puts another module into the same program.
    pub fn linked_with(mut self, definitions: &str) -> Module {
        let text = module_text(definitions).replacen("&test", &format!("&test{}", self.brigs.len()), 1);
        self.brigs.extend(Module::assemble(&text).brigs);
        self
    }

    /// Sets the profile of the program that the module goes into.
    pub fn with_profile(self, profile: hsa_profile_t) -> Module {
        Module { profile, ..self }
    }

    /// Sets the default rounding of the program that the module goes into.
    pub fn with_rounding(self, rounding: hsa_default_float_rounding_mode_t) -> Module {
        Module { rounding, ..self }
    }

    /// Sets the exceptions that the finalizer is told to enable for the BREAK and the DETECT policy.
    pub fn with_policies(mut self, breaks: u16, detects: u16) -> Module {
        self.directives.control_directives_mask |= 0b110;
        self.directives.break_exceptions_mask = breaks;
        self.directives.detect_exceptions_mask = detects;
        self
    }

    pub fn brig(&self) -> &[u8] {
        &self.brigs[0]
    }

    /// Finalizes without loading. The module is handed over next to a guard page.
    pub fn try_finalize(&self, config: Config) -> Result<Code, crate::Refusal> {
        let pad = |brig: &Vec<u8>| {
            let comes_with_size = opencl::is_spirv(brig) || gangway_finalizer::Module::is_llvm(brig);
            let mut padded = brig.clone();
            padded.resize(brig.len().next_multiple_of(if comes_with_size { 1 } else { 16 }), 0);
            Buffer::new(&padded)
        };
        Code::finalize(&Vec::from_iter(self.brigs.iter().map(pad)), self, config)
    }

    pub fn finalize(&self, config: Config) -> Program {
        self.try_finalize(config).unwrap_or_else(|refusal| panic!("{config}: {refusal}")).load()
    }

    /// The module finalized for each of [`Config::all`] in turn.
    pub fn programs(&self) -> impl Iterator<Item = Program> {
        self.programs_for(Config::all())
    }

    pub fn programs_for(&self, configs: Vec<Config>) -> impl Iterator<Item = Program> {
        configs.into_iter().map(|config| self.finalize(config))
    }
}
