//! A program's modules, and which definition each name in them stands for.

use super::{Body, Image, KernelSignature, Signature, VariableData};
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The number of a function or a variable within its module.
pub type Id = u32;

/// A function or a variable in one of the modules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub module: usize,
    pub id: Id,
}

/// How a name links. Of two definitions, the one that is later in this list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    /// Only declared.
    Import,
    Weak,
    /// C's inline definition. Its own module always uses it.
    Inline,
    /// There can be only one of these.
    Export,
}

/// A module of SPIR-V or of LLVM IR.
pub trait Module: Send + Sync {
    /// What it was read from.
    fn bytes(&self) -> Vec<u8>;

    fn kernels(&self) -> &[(String, Id)];

    /// The functions that initialize its variables, in the order in which they have to run.
    fn constructors(&self) -> &[Id];

    /// The definitions that other modules can see.
    fn exports(&self) -> Vec<(&str, Linkage, Id)>;

    /// The name by which something links, unless it is the module's own affair.
    fn linkage(&self, id: Id) -> Option<(&str, Linkage)>;

    /// For messages and debuggers. Empty if it has none.
    fn name(&self, id: Id) -> String;

    fn signature(&self, function: Id) -> Result<Signature>;

    fn kernel_signature(&self, name: &str, kernel: Id) -> Result<KernelSignature>;

    fn lower_function(&self, body: Body, function: Id) -> Result<()>;

    fn variable(&self, variable: Id) -> Result<VariableData>;

    /// The body is scratch space, in which constants fold.
    fn write_initializer(&self, body: Body, variable: Id, image: &mut Image) -> Result<()>;
}

#[derive(Clone, Default)]
pub struct Linked {
    pub modules: Vec<Arc<dyn Module>>,
    exports: FxHashMap<String, (Linkage, Symbol)>,
}

impl Linked {
    /// Adds a module, or changes nothing.
    pub fn add(&mut self, module: Arc<dyn Module>) -> Result<()> {
        let exports = module.exports();
        let strong = exports.iter().filter(|&&(_, linkage, _)| linkage == Linkage::Export);
        let twice = strong.map(|&(name, ..)| name).filter(|&name| self.linkage_of(name) == Linkage::Export);
        if let Some(name) = twice.min() {
            return Err(Error::SymbolMismatch(format!("{name} is already defined")));
        }
        for (name, linkage, id) in exports {
            if linkage > self.linkage_of(name) {
                self.exports.insert(name.into(), (linkage, Symbol { module: self.modules.len(), id }));
            }
        }
        self.modules.push(module);
        Ok(())
    }

    fn linkage_of(&self, name: &str) -> Linkage {
        self.exports.get(name).map_or(Linkage::Import, |&(linkage, _)| linkage)
    }

    /// The definition of what a module has declared, if any module has one.
    pub fn resolve(&self, declared: Symbol) -> Option<Symbol> {
        match self.modules[declared.module].linkage(declared.id) {
            Some((name, Linkage::Import | Linkage::Weak)) => self.exports.get(name).map(|&(_, symbol)| symbol),
            Some((_, Linkage::Inline | Linkage::Export)) | None => Some(declared),
        }
    }

    /// The name of something that [`Linked::resolve`] does not find.
    pub fn imported_name(&self, declared: Symbol) -> &str {
        self.modules[declared.module].linkage(declared.id).map_or("", |(name, _)| name)
    }
}
