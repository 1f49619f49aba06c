//! The kernels, indirect functions and variables that programs look up by name.

use crate::{AgentId, Code, Error, Object};
use gangway_code_object::{self as format, SymbolName};
use gangway_host::sync::lock_briefly;
use std::collections::BTreeSet;
use std::ffi::{CString, c_char};
use std::sync::{Arc, Mutex, OnceLock};

/// A place in one of the lists of a code object's metadata.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Index {
    Kernel(usize),
    Function(usize),
    Variable(usize),
}

/// What a code object says about a symbol.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Kernel(&'a format::Kernel),
    Function(&'a format::IndirectFunction),
    Variable(&'a format::Variable),
}

pub struct Symbol {
    pub(crate) code: Arc<Code>,
    pub(crate) index: Index,
    /// `None` for a variable of program allocation.
    pub agent: Option<AgentId>,
    pub(crate) value: OnceLock<u64>,
    strings: Mutex<BTreeSet<CString>>,
}

impl Object for Symbol {
    const INVALID: Error = Error::INVALID_EXECUTABLE_SYMBOL;
}

impl Symbol {
    /// A code object's symbols, as they are when it is loaded for this agent or for none.
    pub(crate) fn all(code: &Arc<Code>, agent: Option<AgentId>) -> impl Iterator<Item = Symbol> {
        let format::Metadata { kernels, indirect_functions, .. } = code.metadata();
        let visible = code.variables().iter().enumerate().filter(|(_, variable)| variable.visible);
        (0..kernels.len())
            .map(move |index| (Index::Kernel(index), agent))
            .chain((0..indirect_functions.len()).map(move |index| (Index::Function(index), agent)))
            .chain(visible.map(move |(index, variable)| (Index::Variable(index), owner(variable, agent))))
            .map(|(index, agent)| Symbol {
                code: code.clone(),
                index,
                agent,
                value: OnceLock::new(),
                strings: Mutex::default(),
            })
    }

    pub fn item(&self) -> Item<'_> {
        match self.index {
            // Programs fill in their packets from the sizes in AMD's descriptor, which the translation's must not replace.
            Index::Kernel(index) if self.is_machine_code() => Item::Kernel(&self.code.metadata().kernels[index]),
            Index::Kernel(index) => Item::Kernel(self.code.kernel(index)),
            Index::Function(index) => Item::Function(&self.code.metadata().indirect_functions[index]),
            Index::Variable(index) => Item::Variable(&self.code.variables()[index]),
        }
    }

    /// Whether it is from one of AMD's code objects.
    pub fn is_machine_code(&self) -> bool {
        self.code.machine_code().is_some()
    }

    /// What its code object says.
    pub fn origin(&self) -> &format::Metadata {
        self.code.metadata()
    }

    /// A C string that lives as long as the symbol.
    pub fn c_string(&self, text: &str) -> *const c_char {
        let text = CString::new(text).unwrap_or_default();
        let mut strings = lock_briefly(&self.strings);
        strings.insert(text.clone());
        strings.get(&text).map_or(c"".as_ptr(), |kept| kept.as_ptr())
    }

    pub fn name(&self) -> &SymbolName {
        match self.index {
            Index::Kernel(index) => self.code.kernel_name(index),
            Index::Function(index) => &self.code.metadata().indirect_functions[index].symbol,
            Index::Variable(index) => &self.code.variables()[index].symbol,
        }
    }

    pub fn is_definition(&self) -> bool {
        !matches!(self.item(), Item::Variable(variable) if variable.definition.is_none())
    }

    /// A kernel's or a function's object, or a variable's address; 0 until the executable is frozen.
    pub fn value(&self) -> u64 {
        self.value.get().copied().unwrap_or(0)
    }
}

/// The agent that a variable belongs to: none, if it has program allocation.
pub(crate) fn owner(variable: &format::Variable, agent: Option<AgentId>) -> Option<AgentId> {
    agent.filter(|_| variable.allocation == format::Allocation::Agent)
}

/// The module and the name proper, where `name` may have both.
pub(crate) fn split<'a>(module: Option<&'a str>, name: &'a str) -> (Option<&'a str>, &'a str) {
    match name.rsplit_once("::") {
        Some((module, name)) => (Some(module), name),
        None => (module.filter(|module| !module.is_empty()), name),
    }
}

/// Picks the candidate that a program means by `name`, which may have the form `&module::&name`.
///
/// Programs are loose about linkage. So failing an exact match, a name with a module also finds a symbol of program
/// linkage, and one without finds a symbol of module linkage if only one module has it.
pub(crate) fn find<'a, T>(
    candidates: impl Iterator<Item = (&'a SymbolName, T)>,
    module: Option<&str>,
    name: &str,
) -> Option<T> {
    let (module, name) = split(module, name);
    let mut loose = Vec::new();
    for (candidate, result) in candidates.filter(|(candidate, _)| candidate.name == name) {
        if candidate.module.as_deref() == module {
            return Some(result);
        }
        if candidate.module.is_none() || module.is_none() {
            loose.push(result);
        }
    }
    loose.pop().filter(|_| loose.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_find_symbols_unless_they_are_ambiguous() {
        let names = [(None, "&a"), (Some("&m"), "&a"), (Some("&m"), "&b"), (Some("&m"), "&c"), (Some("&n"), "&c")]
            .map(|(module, name)| SymbolName { module: module.map(String::from), name: name.into() });
        let find = |module, name| find(names.iter().zip(0..), module, name);
        assert_eq!([find(None, "&a"), find(Some(""), "&a"), find(Some("&n"), "&a")], [Some(0); 3]);
        assert_eq!([find(Some("&m"), "&a"), find(None, "&m::&a")], [Some(1); 2]);
        assert_eq!([find(None, "&b"), find(None, "&n::&c")], [Some(2), Some(4)]);
        assert_eq!([find(None, "&c"), find(Some("&n"), "&b"), find(None, "a")], [None; 3]);
    }
}
