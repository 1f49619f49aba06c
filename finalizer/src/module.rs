//! A module of any language.

use crate::Result;
use crate::front::{brig, common, llvm, spirv};
use gangway_code_object::{DefaultRounding, Profile};
use std::sync::Arc;

/// A module whose structure has been checked. Cloning is cheap.
#[derive(Clone)]
pub struct Module(pub(crate) Language);

#[derive(Clone)]
pub(crate) enum Language {
    Brig(brig::Module),
    /// SPIR-V or LLVM IR.
    OpenCl(Arc<dyn common::Module>),
}

impl Module {
    /// How many bytes [`Module::declared_size`] needs.
    pub const PREFIX_SIZE: usize = 24;

    /// The size that a BRIG module's first bytes claim for it, within the limit on a module's size.
    pub fn declared_size(prefix: &[u8]) -> Result<usize> {
        brig::Module::declared_size(prefix)
    }

    pub fn is_spirv(bytes: &[u8]) -> bool {
        spirv::Module::has_magic(bytes)
    }

    /// Whether it starts as the text of LLVM IR does.
    pub fn is_llvm(bytes: &[u8]) -> bool {
        llvm::Module::has_magic(bytes)
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Module> {
        crate::limits::check_modules(bytes.len())?;
        Ok(Module(if Module::is_spirv(&bytes) {
            Language::OpenCl(Arc::new(spirv::Module::parse(&bytes)?))
        } else if Module::is_llvm(&bytes) {
            Language::OpenCl(Arc::new(llvm::Module::parse(&bytes)?))
        } else {
            Language::Brig(brig::Module::parse(bytes)?)
        }))
    }

    pub fn profile(&self) -> Profile {
        if let Language::Brig(module) = &self.0 { module.profile() } else { Profile::Full }
    }

    pub fn rounding(&self) -> DefaultRounding {
        if let Language::Brig(module) = &self.0 { module.rounding() } else { DefaultRounding::Default }
    }
}
