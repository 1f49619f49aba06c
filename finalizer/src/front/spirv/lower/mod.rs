//! From SPIR-V to IR. A value is a list of scalars, and each family of instructions has a file.

mod arithmetic;
mod atomics;
mod body;
mod calls;
mod composite;
mod control;
mod convert;
mod group;
mod images;
mod library;
mod memory;
mod pointers;
mod signature;
mod values;
mod variables;

use super::link::{Linked, Place};
use super::{Module, invalid};
use crate::ir::{Function, FunctionId, Leaf, ObjectData, Rounding, Routine, Segment, Unit, Value};
use crate::{Error, Options, Result};
use ::spirv::LinkageType;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// The scalars of a value, in the order of its type's cells.
type Parts = smallvec::SmallVec<[Value; 4]>;

/// The kernels of a program, and the functions and variables that they reach.
pub fn lower(program: &Linked, options: &Options) -> Result<Unit> {
    let unit = Unit::new(Rounding::Nearest);
    let (functions, bodies, addresses, initializers) = Default::default();
    let mut lowering = Lowering { program, options, unit, functions, bodies, addresses, initializers };
    lowering.unit.is_unoptimized = true;
    lowering.unit.rounds_before_flushing = options.flushes;
    let mut names = FxHashSet::default();
    for (index, module) in program.modules.iter().enumerate() {
        for (name, id) in &module.kernels {
            if !names.insert(name) {
                return Err(Error::SymbolMismatch(format!("the kernel {name} is defined twice")));
            }
            let place = Place { module: index, id: *id };
            lowering.kernel(name, place).map_err(|error| error.within(&format!("kernel {name}")))?;
        }
    }
    Ok(lowering.unit)
}

struct Lowering<'p> {
    program: &'p Linked,
    options: &'p Options,
    unit: Unit,
    functions: FxHashMap<Place, FunctionId>,
    /// The functions that have no body yet.
    bodies: VecDeque<(Place, FunctionId)>,
    /// The address of each variable outside a function, in its segment.
    addresses: FxHashMap<Place, Leaf>,
    /// The constants that have yet to be written into a variable, with its index.
    initializers: Vec<(Place, usize)>,
}

impl<'p> Lowering<'p> {
    fn kernel(&mut self, name: &str, place: Place) -> Result<()> {
        let function = self.unit.routines.push(Routine { name: name.into(), function: Function::default() });
        let kernel = signature::describe(self.module(place.module)?, name, place.id, function, self.options)?;
        self.unit.routines[function].function = body::lower(self, place, Some(&kernel.arguments))?;
        self.unit.kernels.push(kernel);
        while let Some((place, id)) = self.bodies.pop_front() {
            let lowered = body::lower(self, place, None);
            let routine = &mut self.unit.routines[id];
            // A kernel is a wrapper around a function of its name.
            let within = |error: Error| {
                if routine.name == name { error } else { error.within(&format!("function {}", routine.name)) }
            };
            routine.function = lowered.map_err(within)?;
        }
        self.write_initializers()
    }

    fn module(&self, index: usize) -> Result<&'p Module> {
        Ok(&self.program.modules[index])
    }

    /// The definition of what is declared at a place.
    fn resolve(&self, place: Place) -> Result<Place> {
        match &self.module(place.module)?.decorations(place.id).linkage {
            Some((name, LinkageType::Import | LinkageType::LinkOnceODR)) => self.program.find(name),
            _ => Ok(place),
        }
    }

    /// The routine for a definition. It gets its body later.
    fn function(&mut self, place: Place) -> Result<FunctionId> {
        let name = self.module(place.module)?.name(place.id);
        Ok(*self.functions.entry(place).or_insert_with(|| {
            let id = self.unit.routines.push(Routine { name, function: Function::default() });
            self.bodies.push_back((place, id));
            id
        }))
    }

    /// The address of a new variable in the group or the private segment.
    fn object(&mut self, segment: Segment, size: u64, alignment: u32) -> Result<Leaf> {
        if alignment as usize > gangway_code_object::abi::MAX_ALIGNMENT {
            return invalid(format!("a local or private variable cannot be aligned to {alignment} bytes"));
        }
        let is_local = segment == Segment::Private;
        Ok(Leaf::Offset(self.unit.objects.push(ObjectData { segment, size, alignment, is_local })))
    }
}
