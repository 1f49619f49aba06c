//! Executables: loaded code objects, the memory of their variables, and the links between them.

use crate::handle::{self, Registered};
use crate::memory::Allocation;
use crate::symbol::{self, Index};
use crate::{AgentId, Code, Error, Kernel, LoadedCode, LoadedImage, Object, Result, Runtime, Symbol, addresses};
use gangway_code_object::abi::Descriptor;
use gangway_code_object::{self as format, DefaultRounding, Part, Profile, VariableSegment};
use gangway_host::sync::{Brief, lock_briefly};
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
    /// Where the symbols of each name are: the unit, and the place among its symbols.
    places: HashMap<String, Vec<(usize, usize)>>,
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
#[derive(Clone)]
pub struct LoadedObject {
    pub handle: u64,
    pub code: Arc<Code>,
    /// A program code object has none.
    pub agent: Option<AgentId>,
    /// Only AMD's code objects have one, which holds their variables too.
    pub image: Option<Arc<LoadedImage>>,
}

/// The same, with what only its executable needs.
struct Unit {
    object: LoadedObject,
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
    _image: Option<Arc<LoadedImage>>,
}

/// The addresses that a unit needs.
struct Links {
    /// What its kernels get as [`Launch::variables`](gangway_code_object::abi::Launch::variables).
    variables: Arc<[u64]>,
    /// One for each relocation of its image.
    relocations: Vec<u64>,
}

impl Executable {
    pub fn new(profile: Profile, rounding: DefaultRounding, frozen: bool) -> Executable {
        let mut state = State::default();
        state.frozen = frozen;
        Executable { profile, rounding, state: Mutex::new(state) }
    }

    pub fn is_frozen(&self) -> bool {
        lock_briefly(&self.state).frozen
    }

    fn unfrozen(&self) -> Result<Brief<MutexGuard<'_, State>>> {
        Some(lock_briefly(&self.state)).filter(|state| !state.frozen).ok_or(Error::FROZEN_EXECUTABLE)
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
        match code.machine_code() {
            Some(_) => check_amdgpu(runtime, agent)?,
            None => self.check_modes(code.metadata(), agent)?,
        }
        state.check_names(&code, agent)?;
        addresses::check(&code.metadata().variables)?;
        let unit = Unit::new(runtime, agent, code)?;
        Ok(state.add(unit))
    }

    /// In the order in which they were loaded.
    pub fn loaded_objects(&self) -> Vec<LoadedObject> {
        lock_briefly(&self.state).units.iter().map(|unit| unit.object.clone()).collect()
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
        let state = lock_briefly(&self.state);
        let has = |rounding| state.units.iter().any(|unit| unit.object.code.metadata().rounding == rounding);
        if has(DefaultRounding::Zero) && has(DefaultRounding::Near) {
            return Err(Error::INCOMPATIBLE_ARGUMENTS.because("the code objects differ in their default rounding"));
        }
        state.units.iter().try_for_each(|unit| state.link(unit).map(drop))
    }

    /// Links the variables, and gives each kernel and indirect function its object.
    pub fn freeze(&self, runtime: &Runtime) -> Result<()> {
        let state = &mut *self.unfrozen()?;
        let links = state.units.iter().map(|unit| state.link(unit)).collect::<Result<Vec<_>>>()?;
        // SAFETY: no address in the units is known until now.
        state.linked = state.units.iter().zip(links).map(|(unit, links)| unsafe { unit.finish(links) }).collect();
        for (unit, Linked { variables, descriptors, .. }) in state.units.iter().zip(state.linked.iter()) {
            for symbol in &unit.symbols {
                symbol.value.get_or_init(|| match symbol.index {
                    Index::Variable(index) => unit.own_address(index).unwrap_or_else(|| variables[index]),
                    Index::Function(index) => std::ptr::from_ref(&descriptors[index]).expose_provenance() as u64,
                    Index::Kernel(index) => {
                        let executable = Box::new(state.linked.clone());
                        let loaded = unit.loaded.clone();
                        let kernel =
                            Kernel::new(unit.object.code.clone(), index, loaded, variables.clone(), executable);
                        let handle = unit.kernel_object(index);
                        state.kernels.push(Registered::with_handle(&runtime.kernels, handle, kernel));
                        handle
                    }
                });
            }
        }
        state.frozen = true;
        Ok(())
    }

    /// The handles of the symbols that `select` picks.
    pub fn symbols(&self, select: impl Fn(&Symbol) -> bool) -> Vec<u64> {
        let state = lock_briefly(&self.state);
        let all = state.units.iter().flat_map(|unit| &unit.symbols);
        all.filter(|symbol| state.is_listed(symbol) && select(symbol)).map(|symbol| symbol.handle).collect()
    }

    /// The handle of a symbol that belongs to `agent` or to the whole program.
    pub fn find(&self, module: Option<&str>, name: &str, agent: Option<AgentId>) -> Result<u64> {
        let state = lock_briefly(&self.state);
        let (_, bare_name) = symbol::split(module, name);
        let listed = state.named(bare_name).filter(|symbol| state.is_listed(symbol));
        let candidates = listed.filter(|symbol| symbol.agent.is_none() || symbol.agent == agent);
        symbol::find(candidates.map(|symbol| (symbol.name(), symbol.handle)), module, name)
            .ok_or(Error::INVALID_SYMBOL_NAME)
    }
}

impl State {
    /// Returns the handle of its loaded code object.
    fn add(&mut self, unit: Unit) -> u64 {
        for (index, variable) in unit.object.code.variables().iter().enumerate() {
            if let Some(address) = unit.own_address(index).filter(|_| variable.visible) {
                let definition = Definition { address, segment: variable.segment, size: Some(variable.size) };
                self.definitions.entry(key(variable, unit.object.agent)).or_insert(definition);
            }
        }
        for (index, symbol) in unit.symbols.iter().enumerate() {
            self.places.entry(symbol.name().name.clone()).or_default().push((self.units.len(), index));
        }
        self.units.push_mut(unit).object.handle
    }

    /// The symbols of any module that have this name.
    fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Registered<Symbol>> + use<'a> {
        let places = self.places.get(name).into_iter().flatten();
        places.map(|&(unit, index)| &self.units[unit].symbols[index])
    }

    /// Programs see each symbol once: its definition, or else its first declaration.
    fn is_listed(&self, symbol: &Registered<Symbol>) -> bool {
        symbol.is_definition()
            || !self.named(&symbol.name().name).any(|other| {
                (other.name(), other.agent) == (symbol.name(), symbol.agent)
                    && (other.is_definition() || other.handle < symbol.handle)
            })
    }

    /// Checks that a code object defines nothing that the executable has.
    fn check_names(&self, whole: &Code, agent: Option<AgentId>) -> Result<()> {
        let twice = |error: Error, name| Err(error.because(format_args!("the executable already defines {name}")));
        let code = whole.metadata();
        let functions = code.indirect_functions.iter().map(|function| &function.symbol);
        for name in (0..code.kernels.len()).map(|index| whole.kernel_name(index)).chain(functions) {
            if self.named(&name.name).any(|symbol| symbol.agent == agent && symbol.name() == name) {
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

    fn link(&self, unit: &Unit) -> Result<Links> {
        let Some(image) = &unit.object.image else {
            return Ok(Links { variables: self.link_variables(unit)?, relocations: Vec::new() });
        };
        let relocations = image.resolve(|name, is_weak| self.find_external(name, is_weak, unit.object.agent))?;
        Ok(Links { variables: [image.start()].into(), relocations })
    }

    /// The address of a variable that one of AMD's code objects names and does not define.
    fn find_external(&self, name: &str, is_weak: bool, agent: Option<AgentId>) -> Result<u64> {
        match [agent, None].into_iter().find_map(|owner| self.definitions.get(&(name.into(), owner))) {
            Some(found) => Ok(found.address),
            None if is_weak => Ok(0),
            None => Err(Error::VARIABLE_UNDEFINED.because(format_args!("the variable {name} has no definition"))),
        }
    }

    /// The address of each of a unit's variables.
    fn link_variables(&self, unit: &Unit) -> Result<Arc<[u64]>> {
        let resolve = |(variable, memory): (&format::Variable, &Option<Allocation>)| {
            if let Some(memory) = memory {
                return Ok(memory.start() as u64);
            }
            let problem = match self.definitions.get(&key(variable, unit.object.agent)) {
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
        unit.object.code.metadata().variables.iter().zip(unit.storage.iter()).map(resolve).collect()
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
        let image = code.machine_code().map(|code| LoadedImage::new(code.object.clone())).transpose()?.map(Arc::new);
        let object = LoadedObject { handle: handle::fresh(), code, agent, image };
        Ok(Unit { object, loaded, storage, symbols })
    }

    /// `None` for a variable that it only declares.
    fn own_address(&self, variable: usize) -> Option<u64> {
        match &self.object.image {
            Some(image) => Some(image.start() + image.object.variables[variable].address),
            None => self.storage[variable].as_ref().map(|memory| memory.start() as u64),
        }
    }

    /// What packets will name a kernel by. For one of AMD's that is the address of its descriptor.
    fn kernel_object(&self, kernel: usize) -> u64 {
        match &self.object.image {
            Some(image) => image.start() + image.object.kernels[kernel].descriptor_address,
            None => handle::fresh(),
        }
    }

    /// Writes the addresses that the variables or the image hold.
    ///
    /// # Safety
    ///
    /// The links are this unit's, and nothing else uses its memory yet.
    unsafe fn finish(&self, Links { variables, relocations }: Links) -> Linked {
        let LoadedObject { code, image, .. } = &self.object;
        match image {
            // SAFETY: the caller's promise.
            Some(image) => unsafe { image.relocate(&relocations) },
            // SAFETY: the same, and the variables were checked when they were loaded.
            None => unsafe { addresses::apply(&code.metadata().variables, &variables) },
        }
        let list = variables.as_ptr().expose_provenance() as u64;
        let describe = |index| Some(Descriptor { function: self.loaded.as_ref()?.function(index), variables: list });
        let descriptors = (0..code.metadata().indirect_functions.len()).filter_map(describe).collect();
        Linked {
            variables,
            descriptors,
            _loaded: self.loaded.clone(),
            _storage: self.storage.clone(),
            _image: image.clone(),
        }
    }
}

/// AMD's code has no profile and no default rounding, so any executable takes it.
fn check_amdgpu(runtime: &Runtime, agent: Option<AgentId>) -> Result<()> {
    let problem = match agent {
        Some(agent) if runtime.agent(agent).properties().is_amdgpu => return Ok(()),
        _ if runtime.has_amdgpu() => "has to be loaded for the GPU agent",
        _ => "needs GANGWAY_DEVICE_TYPE=amdgpu, which gangway exec --as-amdgpu sets",
    };
    Err(Error::INCOMPATIBLE_ARGUMENTS.because(format_args!("a code object for one of AMD's GPUs {problem}")))
}

fn key(variable: &format::Variable, agent: Option<AgentId>) -> Key {
    (variable.symbol.to_string(), symbol::owner(variable, agent))
}
