//! The front end for SPIR-V, as OpenCL uses it.
//!
//! [`Module`] indexes a module's declarations, `types` lays out its types, `literals` computes the constants that
//! types depend on, and `lower` turns functions and initializers into IR.

mod instruction;
mod integers;
mod literals;
mod lower;
mod module;
mod signature;
mod types;

pub use module::Module;

use super::common::{self, Body, Id, Image, KernelSignature, Linkage, Signature, VariableData};
use crate::error::{invalid, unsupported};
use crate::{Error, Result};
use instruction::Opcode;
use lower::Decoder;

impl common::Module for Module {
    fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn kernels(&self) -> &[(String, Id)] {
        &self.kernels
    }

    fn constructors(&self) -> &[Id] {
        &self.constructors
    }

    fn exports(&self) -> Vec<(&str, Linkage, Id)> {
        self.linkages().filter(|&(_, linkage, _)| linkage != Linkage::Import).collect()
    }

    fn linkage(&self, id: Id) -> Option<(&str, Linkage)> {
        self.decorations(id).linkage.as_ref().map(|(name, linkage)| (name.as_str(), *linkage))
    }

    fn name(&self, id: Id) -> String {
        self.debug_name(id)
    }

    fn signature(&self, function: Id) -> Result<Signature> {
        signature::of_function(self, function)
    }

    fn kernel_signature(&self, name: &str, kernel: Id) -> Result<KernelSignature> {
        signature::of_kernel(self, name, kernel)
    }

    fn lower_function(&self, body: Body, function: Id) -> Result<()> {
        Decoder::new(self, body).function(function)
    }

    fn variable(&self, variable: Id) -> Result<VariableData> {
        let Some(inst) = self.global(variable).ok().filter(|inst| inst.opcode == Opcode::Variable) else {
            return Err(Error::SymbolMismatch(format!("{} is no variable", self.debug_name(variable))));
        };
        let (segment, ty) = self.types.pointer(inst.first::<1>()?[0])?;
        let layout = self.types.get(ty)?;
        let decorations = self.decorations(variable);
        let alignment = layout.alignment.max(decorations.alignment.unwrap_or(1));
        Ok(VariableData { segment, size: layout.size, alignment, is_const: decorations.is_constant })
    }

    fn write_initializer(&self, body: Body, variable: Id, image: &mut Image) -> Result<()> {
        match self.global(variable)?.from(3).first() {
            Some(&constant) => Decoder::new(self, body).write_constant(constant, 0, image),
            None => Ok(()),
        }
    }
}
