//! Turns BRIG modules into native code objects.

mod error;
mod options;

pub use error::{Error, Result};
pub use options::Options;

use gangway_code_object::{CodeObject, DefaultRounding, Profile};

/// A BRIG module whose structure has been checked.
#[derive(Clone)]
pub struct Module;

impl Module {
    /// How many bytes [`Module::declared_size`] needs.
    pub const PREFIX_SIZE: usize = 24;

    /// The size that a module's first bytes claim for it, within the limit on a module's size.
    pub fn declared_size(prefix: &[u8]) -> Result<usize> {
        match prefix.get(16..24).and_then(|size| size.try_into().ok()) {
            Some(size) if prefix.starts_with(b"HSA BRIG") => Ok(u64::from_le_bytes(size) as usize),
            _ => Err(Error::InvalidModule("it does not start with \"HSA BRIG\"".into())),
        }
    }

    pub fn parse(_bytes: Vec<u8>) -> Result<Module> {
        Err(Error::Failed("the BRIG reader is missing".into()))
    }
}

/// Modules that are finalized together. Cloning is cheap.
#[derive(Clone)]
pub struct Program;

impl Program {
    /// A program of the large machine model.
    pub fn new(_profile: Profile, _rounding: DefaultRounding) -> Program {
        Program
    }

    /// Adds a module, or leaves the program as it was.
    pub fn add_module(&mut self, _module: Module) -> Result<()> {
        Err(Error::Failed("the linker is missing".into()))
    }

    pub fn finalize(&self, _options: &Options) -> Result<CodeObject> {
        Err(Error::Failed("the code generator is missing".into()))
    }
}
