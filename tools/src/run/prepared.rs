//! A program whose kernels are known, so that the command line can be checked before the compiler starts.

use crate::input::Input;
use crate::kernel::Source;
use crate::{progress, settings};
use anyhow::Result;
use gangway_code_object::{CodeObject, Debug, Metadata};
use gangway_hsa::Code;
use std::path::PathBuf;

pub enum Prepared {
    Stored(Box<CodeObject>),
    /// What the finalizer will make, given these option words.
    Translated(Box<Metadata>, String),
}

impl Prepared {
    /// A code object needs no compiler, unless the flags ask for other code than it has.
    pub fn new(files: &[PathBuf], flags: &settings::Code) -> Result<Prepared> {
        let fits = |code: &Metadata| {
            !flags.no_vectorize
                && (code.relaxes_math || !flags.build.relaxes_math())
                && flags.target.is_none_or(|target| target == code.target)
        };
        let (program, options) = match Input::read(files, &flags.build)? {
            Input::Code(code) if fits(code.metadata()) => return Ok(Prepared::Stored(code)),
            input => input.program(flags, "")?,
        };
        let metadata = progress::during(|| "Analysing".into(), || program.translate(&options))?.metadata;
        options.find_compiler()?;
        let switches = [
            (!options.vectorize, " -fno-vectorize"),
            (options.relaxes_math, " -cl-fast-relaxed-math"),
            (options.check, " -fcheck"),
            (options.debug == Debug::Lines, " -gline-tables-only"),
            (options.debug == Debug::Full, " -g"),
        ];
        let switches: String = switches.iter().filter(|(on, _)| *on).map(|(_, word)| *word).collect();
        Ok(Prepared::Translated(metadata.into(), format!("-mcpu={}{switches}", options.target.name())))
    }

    pub fn metadata(&self) -> &Metadata {
        match self {
            Prepared::Stored(code) => code.metadata(),
            Prepared::Translated(metadata, _) => metadata,
        }
    }

    pub fn hand_to_runtime(&self) -> Result<Code> {
        match self {
            Prepared::Stored(code) => Ok(Code::deserialize(code.bytes())?),
            Prepared::Translated(metadata, words) => {
                let modules = metadata.modules.iter().map(|module| &module[..]).collect();
                Source { modules, profile: metadata.profile, rounding: metadata.rounding }.finalize(words)
            }
        }
    }
}
