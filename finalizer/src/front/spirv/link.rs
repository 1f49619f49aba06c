//! A program's modules, and which definition each name in them stands for.

use super::{Id, Module};
use crate::{Error, Result};
use ::spirv::LinkageType;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Something in one of the modules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub module: usize,
    pub id: Id,
}

#[derive(Clone, Default)]
pub struct Linked {
    pub modules: Vec<Arc<Module>>,
    exports: FxHashMap<String, Place>,
}

impl Linked {
    /// Adds a module, or changes nothing.
    pub fn add(&mut self, module: Arc<Module>) -> Result<()> {
        let exports = || module.linkages().filter(|&(_, _, kind)| kind != LinkageType::Import);
        let twice = exports().filter(|&(_, name, kind)| kind == LinkageType::Export && self.exports.contains_key(name));
        if let Some(name) = twice.map(|(_, name, _)| name).min() {
            return Err(Error::SymbolMismatch(format!("{name} is already defined")));
        }
        for (id, name, _) in exports() {
            self.exports.entry(name.into()).or_insert(Place { module: self.modules.len(), id });
        }
        self.modules.push(module);
        Ok(())
    }

    pub(super) fn find(&self, name: &str) -> Result<Place> {
        self.exports.get(name).copied().ok_or_else(|| Error::Failed(format!("no module defines {name}")))
    }
}
