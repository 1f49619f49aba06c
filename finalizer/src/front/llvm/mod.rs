//! The front end for LLVM IR, as the text that clang 14 or any later one writes for OpenCL, optimized or not.
//!
//! There is no syntax tree. [`Module`] only notes where each definition is, and the text of one is read when a kernel
//! reaches it: `lower` decodes each instruction straight from its line. Attributes, flags and metadata that make no
//! difference to us are skipped without being known, which is most of what changes between versions of LLVM.

mod embedded;
mod lexer;
mod literals;
mod lower;
mod metadata;
mod module;
mod signature;
mod source_types;
mod types;

pub use module::Module;

use super::common::{self, Body, Id, Image, KernelSignature, Linkage, Signature, VariableData};
use crate::Result;
use lower::Decoder;

impl common::Module for Module {
    fn bytes(&self) -> Vec<u8> {
        self.text.clone().into_bytes()
    }

    fn kernels(&self) -> &[(String, Id)] {
        &self.kernels
    }

    fn constructors(&self) -> &[Id] {
        &self.constructors
    }

    fn exports(&self) -> Vec<(&str, Linkage, Id)> {
        let linked = self.symbols.iter().filter_map(|symbol| Some((&symbol.name[..], symbol.linkage?, symbol.target)));
        linked.filter(|&(_, linkage, _)| linkage != Linkage::Import).collect()
    }

    fn linkage(&self, id: Id) -> Option<(&str, Linkage)> {
        let symbol = self.symbol(id);
        // The module that defines a kernel may be from a compiler that makes no wrapper, so the kernel itself is called.
        let name = if symbol.linkage == Some(Linkage::Import) { symbol.source_name() } else { &symbol.name };
        symbol.linkage.map(|linkage| (name, linkage))
    }

    fn name(&self, id: Id) -> String {
        self.symbol(id).source_name().into()
    }

    fn signature(&self, function: Id) -> Result<Signature> {
        self.header(function)?.signature()
    }

    fn kernel_signature(&self, _name: &str, kernel: Id) -> Result<KernelSignature> {
        self.header(kernel)?.kernel_signature(self)
    }

    fn lower_function(&self, body: Body, function: Id) -> Result<()> {
        Decoder::new(self, body).function(function)
    }

    fn variable(&self, variable: Id) -> Result<VariableData> {
        self.variable_definition(variable).map(|definition| definition.data)
    }

    fn write_initializer(&self, body: Body, variable: Id, image: &mut Image) -> Result<()> {
        let mut definition = self.variable_definition(variable)?;
        Decoder::new(self, body).write_constant(&mut definition.initializer, &definition.ty, 0, image)
    }
}
