//! A program's modules, and which entry each name in them stands for.

use super::directives::{Linkage, Variable};
use super::format::{DataType, kind};
use super::module::{Entry, Module};
use super::{invalid, unsupported};
use crate::{Error, Result};
use gangway_code_object::{DefaultRounding, Profile, SymbolName};
use rustc_hash::FxHashMap;

/// An entry in the code section of one of the modules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub module: usize,
    pub offset: u32,
}

/// What the declarations and the definition of one name must have in common.
#[derive(Clone)]
enum Interface {
    Variable(Variable),
    Executable { kind: u16, results: usize, arguments: Vec<(DataType, u64)> },
}

impl Interface {
    /// What is not the same in both, if anything.
    fn difference(&self, other: &Interface) -> Option<&'static str> {
        let aspects = match (self, other) {
            (Interface::Variable(a), Interface::Variable(b)) => vec![
                (a.space != b.space, "segment"),
                (a.ty != b.ty, "type"),
                (a.is_array != b.is_array || a.size != b.size && !self.is_open() && !other.is_open(), "array length"),
                (a.has_program_allocation != b.has_program_allocation, "allocation"),
                (a.is_const != b.is_const, "const qualifier"),
            ],
            (
                Interface::Executable { kind, results, arguments },
                Interface::Executable { kind: other_kind, results: other_results, arguments: others },
            ) => vec![(kind != other_kind, "kind"), (results != other_results || arguments != others, "arguments")],
            _ => vec![(true, "kind")],
        };
        aspects.into_iter().find_map(|(differs, aspect)| differs.then_some(aspect))
    }

    /// Whether it declares an array and leaves the length to others.
    fn is_open(&self) -> bool {
        matches!(self, Interface::Variable(variable) if !variable.is_definition && variable.size == 0)
    }
}

#[derive(Clone)]
struct Symbol {
    /// The definition, or else the first declaration that is not [open](Interface::is_open).
    place: Place,
    is_defined: bool,
    interface: Interface,
}

#[derive(Clone)]
pub struct Linked {
    pub profile: Profile,
    pub rounding: DefaultRounding,
    pub modules: Vec<Module>,
    /// By name, and by module for a name of module linkage.
    symbols: FxHashMap<(Option<usize>, String), Symbol>,
}

impl Linked {
    pub fn new(profile: Profile, rounding: DefaultRounding) -> Linked {
        Linked { profile, rounding, modules: Vec::new(), symbols: FxHashMap::default() }
    }

    /// Adds a module, or changes nothing.
    pub fn add(&mut self, module: Module) -> Result<()> {
        self.check_compatible(&module)?;
        let index = self.modules.len();
        let mut changed = FxHashMap::<_, Symbol>::default();
        for entry in module.top_level() {
            if entry.is_instruction() {
                return invalid(format!(
                    "the instruction at offset {} is outside any kernel or function",
                    entry.offset
                ));
            }
            if entry.kind == kind::EXTENSION {
                check_extension(&module.string(entry.u32(4))?)?;
            }
            let Some((name, linkage, is_defined, interface)) = describe(&module, entry)? else { continue };
            let key = ((linkage != Linkage::Program).then_some(index), name);
            let mismatch = |how: &str| Err(Error::SymbolMismatch(format!("{} in {} {how}", key.1, module.name)));
            let known = changed.get(&key).or_else(|| self.symbols.get(&key));
            if let Some(aspect) = known.and_then(|known| known.interface.difference(&interface)) {
                return mismatch(&format!("differs from an earlier declaration in its {aspect}"));
            }
            match known {
                Some(known) if known.is_defined && is_defined => return mismatch("is already defined"),
                Some(known) if !is_defined && !known.interface.is_open() => {}
                _ => {
                    let place = Place { module: index, offset: entry.offset };
                    changed.insert(key, Symbol { place, is_defined, interface });
                }
            }
        }
        self.symbols.extend(changed);
        self.modules.push(module);
        Ok(())
    }

    fn check_compatible(&self, module: &Module) -> Result<()> {
        // The agent's default is to round to nearest.
        let own = if self.rounding == DefaultRounding::Default { DefaultRounding::Near } else { self.rounding };
        let conflict = if !module.is_large {
            "has the small machine model, and the program the large one".to_owned()
        } else if module.profile != self.profile {
            format!("has the {:?} profile, and the program the {:?} one", module.profile, self.profile)
        } else if ![DefaultRounding::Default, own].contains(&module.rounding) {
            format!("has the default rounding {:?}, and the program {:?}", module.rounding, self.rounding)
        } else {
            return Ok(());
        };
        Err(Error::IncompatibleModule(format!("{} {conflict}", module.name)))
    }

    /// The entry that a reference to `name` at `place` really means: its definition, if the program has one.
    pub(super) fn resolve(&self, place: Place, name: &str, linkage: Linkage) -> Place {
        let scope = match linkage {
            Linkage::Program => None,
            Linkage::Module => Some(place.module),
            Linkage::Local => return place,
        };
        self.symbols.get(&(scope, name.to_owned())).map_or(place, |symbol| symbol.place)
    }

    pub(super) fn symbol_name(&self, module: usize, name: &str, linkage: Linkage) -> SymbolName {
        let module = (linkage != Linkage::Program).then(|| self.modules[module].name.clone());
        SymbolName { module, name: name.to_owned() }
    }
}

/// Compilers declare both of these whether or not they use them.
fn check_extension(name: &str) -> Result<()> {
    match name {
        "" | "CORE" | "IMAGE" | "amd:gcn" => Ok(()),
        _ => unsupported(&format!("the extension {name:?}")),
    }
}

fn describe(module: &Module, entry: Entry) -> Result<Option<(String, Linkage, bool, Interface)>> {
    Ok(if matches!(entry.kind, kind::VARIABLE | kind::FBARRIER) {
        let variable = if entry.kind == kind::VARIABLE { module.variable(entry)? } else { module.fbarrier(entry)? };
        Some((variable.name.clone(), variable.linkage, variable.is_definition, Interface::Variable(variable)))
    } else if entry.is_executable() && entry.kind != kind::SIGNATURE {
        let code = module.executable(entry)?;
        let arguments = code.arguments.iter().map(|argument| (argument.ty, argument.size)).collect();
        let interface = Interface::Executable { kind: code.kind, results: code.results, arguments };
        Some((code.name, code.linkage, code.is_definition, interface))
    } else {
        None
    })
}
