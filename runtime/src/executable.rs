//! Executables: loaded code objects, the memory of their variables, and the links between them.

use crate::handle::{self, Registered};
use crate::memory::Allocation;
use crate::symbol::{self, Index};
use crate::{AgentId, Code, Error, Kernel, LoadedCode, Object, Result, Runtime, Symbol, addresses};
use gangway_code_object::abi::Descriptor;
use gangway_code_object::{self as format, DefaultRounding, Part, Profile, VariableSegment};
use gangway_host::sync::lock;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

pub struct Executable {
    pub profile: Profile,
    pub rounding: DefaultRounding,
    state: Mutex<State>,
}

impl Object for Executable {
    const INVALID: Error = Error::INVALID_EXECUTABLE;
    const KIND: &str = "executables";
}

#[derive(Default)]
struct State {
    frozen: bool,
    units: Vec<Unit>,
    /// The variables that any code object can refer to.
    definitions: HashMap<Key, Definition>,
    kernels: Vec<Registered<Kernel>>,
    /// Kernels of other executables may call its indirect functions too.
    linked: Arc<[Linked]>,
}

/// A variable's name, and its agent unless it has program allocation.
type Key = (String, Option<AgentId>);

struct Definition {
    address: u64,
    segment: VariableSegment,
    /// Unknown for the program's own memory.
    size: Option<u64>,
}

/// A code object in an executable.
struct Unit {
    code: Arc<Code>,
    /// A program code object has none.
    agent: Option<AgentId>,
    /// Only an agent's code is loaded, and deferred kernels each by itself.
    loaded: Option<Arc<dyn LoadedCode>>,
    /// The memory of each variable that it defines.
    storage: Arc<[Option<Allocation>]>,
    symbols: Vec<Registered<Symbol>>,
}

/// A unit of a frozen executable: all that its code needs in order to run.
struct Linked {
    variables: Arc<[u64]>,
    descriptors: Vec<Descriptor>,
    _loaded: Option<Arc<dyn LoadedCode>>,
    _storage: Arc<[Option<Allocation>]>,
}

impl Executable {
    pub fn new(profile: Profile, rounding: DefaultRounding, frozen: bool) -> Executable {
        let mut state = State::default();
        state.frozen = frozen;
        Executable { profile, rounding, state: Mutex::new(state) }
    }

    pub fn is_frozen(&self) -> bool {
        lock(&self.state).frozen
    }

    fn unfrozen(&self) -> Result<MutexGuard<'_, State>> {
        Some(lock(&self.state)).filter(|state| !state.frozen).ok_or(Error::FROZEN_EXECUTABLE)
    }

    /// Defines a variable in the program's own memory. It has program allocation if there is no agent.
    pub fn define(&self, name: String, agent: Option<AgentId>, segment: VariableSegment, address: u64) -> Result<()> {
        let mut state = self.unfrozen()?;
        let key = (name, agent);
        if state.definitions.contains_key(&key) {
            return Err(Error::VARIABLE_ALREADY_DEFINED);
        }
        state.definitions.insert(key, Definition { address, segment, size: None });
        Ok(())
    }

    /// Loads a code object and allocates its variables, or leaves the executable as it was. A program code object
    /// takes no agent. Returns a handle for the loaded code object.
    pub fn load(&self, runtime: &Runtime, agent: Option<AgentId>, code: Arc<Code>) -> Result<u64> {
        let mut state = self.unfrozen()?;
        self.check_modes(code.metadata(), agent)?;
        state.check_names(code.metadata(), agent)?;
        addresses::check(&code.metadata().variables)?;
        let unit = Unit::new(runtime, agent, code)?;
        for (variable, memory) in unit.code.metadata().variables.iter().zip(unit.storage.iter()) {
            if let Some(memory) = memory.as_ref().filter(|_| variable.visible) {
                let address = memory.start() as u64;
                let segment = variable.segment;
                let size = Some(variable.size);
                state.definitions.entry(key(variable, agent)).or_insert(Definition { address, segment, size });
            }
        }
        state.units.push(unit);
        Ok(handle::fresh())
    }

    fn check_modes(&self, code: &format::Metadata, agent: Option<AgentId>) -> Result<()> {
        let mismatch = |what| Error::INCOMPATIBLE_ARGUMENTS.because(format_args!("the code object's {what}"));
        match agent {
            None if code.part != Part::Program || !code.kernels.is_empty() => {
                return Err(mismatch("contents are an agent's, not the program's"));
            }
            Some(_) if code.part == Part::Program => {
                return Err(mismatch("contents are the program's, not an agent's"));
            }
            _ => {}
        }
        if code.profile != self.profile {
            return Err(mismatch("profile is not the executable's"));
        }
        if code.rounding != self.rounding && ![code.rounding, self.rounding].contains(&DefaultRounding::Default) {
            return Err(mismatch("default rounding is not the executable's"));
        }
        Ok(())
    }

    /// Checks that every declared variable has a definition that fits, and that the code objects round alike.
    pub fn validate(&self) -> Result<()> {
        let state = lock(&self.state);
        let has = |rounding| state.units.iter().any(|unit| unit.code.metadata().rounding == rounding);
        if has(DefaultRounding::Zero) && has(DefaultRounding::Near) {
            return Err(Error::INCOMPATIBLE_ARGUMENTS.because("the code objects differ in their default rounding"));
        }
        state.units.iter().try_for_each(|unit| state.link(unit).map(drop))
    }

    /// Links the variables, and gives each kernel and indirect function its object.
    pub fn freeze(&self, runtime: &Runtime) -> Result<()> {
        let state = &mut *self.unfrozen()?;
        state.linked = state.units.iter().map(|unit| Ok(unit.linked(state.link(unit)?))).collect::<Result<_>>()?;
        for (unit, Linked { variables, descriptors, .. }) in state.units.iter().zip(state.linked.iter()) {
            // SAFETY: the variables were checked when they were loaded, and no address of theirs is known until now.
            unsafe { addresses::apply(&unit.code.metadata().variables, variables) };
            for symbol in &unit.symbols {
                symbol.value.get_or_init(|| match symbol.index {
                    Index::Variable(index) => variables[index],
                    Index::Function(index) => std::ptr::from_ref(&descriptors[index]).expose_provenance() as u64,
                    Index::Kernel(index) => {
                        let executable = Box::new(state.linked.clone());
                        let loaded = unit.loaded.clone();
                        let kernel = Kernel::new(unit.code.clone(), index, loaded, variables.clone(), executable);
                        state.kernels.push_mut(Registered::new(&runtime.kernels, kernel)).handle
                    }
                });
            }
        }
        state.frozen = true;
        Ok(())
    }

    /// The handles of the symbols that `select` picks.
    pub fn symbols(&self, select: impl Fn(&Symbol) -> bool) -> Vec<u64> {
        lock(&self.state).symbols().filter(|symbol| select(symbol)).map(|symbol| symbol.handle).collect()
    }

    /// The handle of a symbol that belongs to `agent` or to the whole program.
    pub fn find(&self, module: Option<&str>, name: &str, agent: Option<AgentId>) -> Result<u64> {
        let state = lock(&self.state);
        let candidates = state.symbols().filter(|symbol| symbol.agent.is_none() || symbol.agent == agent);
        symbol::find(candidates.map(|symbol| (symbol.name(), symbol.handle)), module, name)
            .ok_or(Error::INVALID_SYMBOL_NAME)
    }
}

impl State {
    fn all_symbols(&self) -> impl Iterator<Item = &Registered<Symbol>> {
        self.units.iter().flat_map(|unit| &unit.symbols)
    }

    /// Each symbol once: its definition, or else its first declaration.
    fn symbols(&self) -> impl Iterator<Item = &Registered<Symbol>> {
        self.all_symbols().filter(|symbol| {
            symbol.is_definition()
                || !self.all_symbols().any(|other| {
                    (other.name(), other.agent) == (symbol.name(), symbol.agent)
                        && (other.is_definition() || other.handle < symbol.handle)
                })
        })
    }

    /// Checks that a code object defines nothing that the executable has.
    fn check_names(&self, code: &format::Metadata, agent: Option<AgentId>) -> Result<()> {
        let twice = |error: Error, name| Err(error.because(format_args!("the executable already defines {name}")));
        let functions = code.indirect_functions.iter().map(|function| &function.symbol);
        for name in code.kernels.iter().map(|kernel| &kernel.symbol).chain(functions) {
            if self.all_symbols().any(|symbol| symbol.agent == agent && symbol.name() == name) {
                return twice(Error::INCOMPATIBLE_ARGUMENTS, name);
            }
        }
        // Two programs may each have a module of one name. That only matters if a variable is linked by that name.
        let is_linked = |variable: &format::Variable| variable.symbol.module.is_none() || code.part == Part::Program;
        for variable in code.variables.iter().filter(|it| it.definition.is_some() && it.visible && is_linked(it)) {
            if self.definitions.contains_key(&key(variable, agent)) {
                return twice(Error::VARIABLE_ALREADY_DEFINED, &variable.symbol);
            }
        }
        Ok(())
    }

    /// The address of each of a unit's variables.
    fn link(&self, unit: &Unit) -> Result<Arc<[u64]>> {
        let resolve = |(variable, memory): (&format::Variable, &Option<Allocation>)| {
            if let Some(memory) = memory {
                return Ok(memory.start() as u64);
            }
            let problem = match self.definitions.get(&key(variable, unit.agent)) {
                None => "has no definition",
                Some(found) if found.segment != variable.segment => "is defined in another segment",
                // An array that is declared without a length has the size 0.
                Some(found) if found.size.is_some_and(|size| ![0, size].contains(&variable.size)) => {
                    "is defined with another size"
                }
                Some(found) => return Ok(found.address),
            };
            Err(Error::VARIABLE_UNDEFINED.because(format_args!("the variable {} {problem}", variable.symbol)))
        };
        unit.code.metadata().variables.iter().zip(unit.storage.iter()).map(resolve).collect()
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.kernels.iter().for_each(|kernel| kernel.mark_destroyed());
    }
}

impl Unit {
    fn new(runtime: &Runtime, agent: Option<AgentId>, code: Arc<Code>) -> Result<Unit> {
        let loaded = agent
            .zip(code.object())
            .map(|(agent, object)| runtime.agent(agent).load(object))
            .transpose()?
            .map(Arc::from);
        let allocate = |variable: &format::Variable| {
            let size = variable.size as usize;
            let alignment = variable.alignment as usize;
            variable.definition.as_ref().map(|bytes| Allocation::initialized(size, alignment, bytes)).transpose()
        };
        let storage = code.metadata().variables.iter().map(allocate).collect::<Result<_>>()?;
        let symbols = Symbol::all(&code, agent).map(|symbol| Registered::new(&runtime.symbols, symbol)).collect();
        Ok(Unit { code, agent, loaded, storage, symbols })
    }

    fn linked(&self, variables: Arc<[u64]>) -> Linked {
        let list = variables.as_ptr().expose_provenance() as u64;
        let describe = |index| Some(Descriptor { function: self.loaded.as_ref()?.function(index), variables: list });
        let descriptors = (0..self.code.metadata().indirect_functions.len()).filter_map(describe).collect();
        Linked { variables, descriptors, _loaded: self.loaded.clone(), _storage: self.storage.clone() }
    }
}

fn key(variable: &format::Variable, agent: Option<AgentId>) -> Key {
    (variable.symbol.to_string(), symbol::owner(variable, agent))
}
