//! OpenCL C files, and the flags for building them.

use crate::failure::usage;
use crate::{assembler, progress, settings};
use anyhow::{Context, Result, anyhow};
use gangway_finalizer::opencl::{self, Error, Source};
pub use opencl::is_spirv;
use std::io::Write;
use std::path::Path;

const RELAXED_MATH: &str = "-cl-fast-relaxed-math";

#[derive(clap::Args)]
#[group(skip)]
pub struct Build {
    /// Define a macro in OpenCL C
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Search this folder for OpenCL C's headers
    #[arg(short = 'I', value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    include: Vec<String>,
    /// Options for OpenCL C, as clBuildProgram takes them
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    build_options: Vec<String>,
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl"))
}

impl Build {
    pub fn needs_source(&self) -> bool {
        !self.define.is_empty() || !self.include.is_empty() || self.words().any(|word| word != RELAXED_MATH)
    }

    /// This option acts in the finalizer too, and so on SPIR-V.
    pub fn relaxes_math(&self) -> bool {
        self.words().any(|word| word == RELAXED_MATH)
    }

    fn words(&self) -> impl Iterator<Item = String> {
        shlex::split(&self.build_options.join(" ")).into_iter().flatten()
    }

    fn options(&self) -> Result<String> {
        let defines = self.define.iter().flat_map(|value| ["-D", value]);
        let quoted = shlex::try_join(defines.chain(self.include.iter().flat_map(|value| ["-I", value])))?;
        Ok(format!("{quoted} {}", self.build_options.join(" ")))
    }

    /// The SPIR-V of a file's contents. The compiler's warnings go to standard error.
    pub fn compile(&self, bytes: &[u8], path: &Path) -> Result<Vec<u8>> {
        // Text in any other encoding keeps its bytes, which strings may depend on.
        let decoded = encoding_rs::Encoding::for_bom(bytes).map(|_| assembler::normalize(bytes));
        let (absolute, name) = (std::path::absolute(path)?, path.display().to_string());
        let text = decoded.as_ref().map_or(bytes, String::as_bytes);
        let source = Source { text, path: Some(&absolute), headers: &[], options: &self.options()? };
        let options = settings::options("")?;
        let shown = |log: &str| log.replace(&format!("{}:", absolute.display()), &format!("{name}:"));
        opencl::Tools::find().with_context(|| name.clone())?;
        match progress::during(|| "Compiling".into(), || opencl::compile(&source, &options)) {
            Ok(compiled) => {
                // With standard error closed, nobody wants warnings.
                let _ = anstream::stderr().write_all(shown(&compiled.log).as_bytes());
                Ok(compiled.module)
            }
            Err(Error::BadOption(why)) => Err(usage!("{why}")),
            Err(Error::Exhausted(why)) => Err(anyhow!("{name}: {why}")),
            Err(Error::Failed(log)) => Err(anyhow!("{name} does not compile:\n{}", shown(&log).trim_end())),
        }
    }
}
