//! OpenCL C files, and the flags for building them.

use crate::failure::usage;
use crate::{assembler, progress, settings};
use anyhow::{Result, anyhow};
use gangway_build_options::BuildOption;
use gangway_finalizer::opencl::{self, Error, Source, Tools};
pub use opencl::is_spirv;
use std::io::Write;
use std::path::Path;

const RELAXED_MATH: &str = "-cl-fast-relaxed-math";

#[derive(Clone, clap::Args)]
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
    /// The finalizer's option words. With `-g` or `-fcheck`, a module describes its variables.
    #[arg(skip)]
    finalizer_words: String,
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl"))
}

impl Build {
    /// The same flags, for modules that will be finalized with these option words.
    pub fn for_finalizer(&self, words: &str) -> Build {
        Build { finalizer_words: words.into(), ..self.clone() }
    }

    pub fn needs_source(&self) -> bool {
        let only_relaxes = |options: Vec<_>| options.iter().all(|it| *it == BuildOption::Flag(RELAXED_MATH.into()));
        !gangway_build_options::parse(&self.options()).is_ok_and(only_relaxes)
    }

    /// This option acts in the finalizer too, and so on SPIR-V.
    pub fn relaxes_math(&self) -> bool {
        gangway_build_options::flags(&self.options()).iter().any(|flag| flag == RELAXED_MATH)
    }

    /// All of the flags, as one option string.
    fn options(&self) -> Vec<u8> {
        let mut words = Vec::new();
        for (name, values) in [("-D", &self.define), ("-I", &self.include)] {
            words.extend(values.iter().flat_map(|value| [name.into(), gangway_build_options::quote(value.as_ref())]));
        }
        words.extend(self.build_options.iter().map(|options| options.clone().into_bytes()));
        words.join(&b' ')
    }

    /// The module that the tools make of a file's contents. The compiler's warnings go to standard error.
    pub fn compile(&self, bytes: &[u8], path: &Path, tools: &Tools) -> Result<Vec<u8>> {
        // Text in any other encoding keeps its bytes, which strings may depend on.
        let decoded = encoding_rs::Encoding::for_bom(bytes).map(|_| assembler::normalize(bytes));
        let absolute = std::path::absolute(path)?;
        let name = path.display().to_string();
        let text = decoded.as_ref().map_or(bytes, String::as_bytes);
        let source = Source { text, path: Some(&absolute), headers: &[], options: &self.options() };
        let options = settings::options(&self.finalizer_words)?;
        let shown = |log: &str| log.replace(&format!("{}:", absolute.display()), &format!("{name}:"));
        match progress::during(|| "Compiling".into(), || opencl::compile(&source, tools, &options)) {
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
