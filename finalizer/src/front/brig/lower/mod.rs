//! From BRIG to IR. Registers become variables, and each family of instructions has a file.

mod body;
mod calls;
mod checks;
mod compare;
mod control;
mod convert;
mod exceptions;
mod fbarrier;
mod float;
mod images;
mod integer;
mod lanes;
mod memory;
mod multimedia;
mod operands;
mod packed;
mod special;
mod system;

use super::directives::{self, Executable, Linkage};
use super::format::{Space, kind};
use super::invalid;
use super::link::{Linked, Place};
use crate::analysis::CallGraph;
use crate::ir::{self, FunctionId, KernelSource, Leaf, ObjectData, Rounding, Routine, Segment, Unit};
use crate::target::Machine;
use crate::{Error, Options, Result};
use cranelift_entity::PrimaryMap;
use exceptions::Policy;
use gangway_code_object::{
    Allocation, Argument, ByteBuf, ControlDirectives, DefaultRounding, Variable, VariableSegment,
};
use rustc_hash::FxHashMap;

const MAX_KERNARG_SIZE: u64 = 1 << 24;
const MAX_VARIABLE_SIZE: u64 = 1 << 40;
const MAX_INITIALIZED_SIZE: u64 = 1 << 30;

/// The kernels and indirect functions of a program, the functions that they call, and its variables.
pub fn lower(program: &Linked, options: &Options) -> Result<Unit> {
    let directives = &options.directives;
    let unit = Unit::new(if program.rounding == DefaultRounding::Zero { Rounding::Zero } else { Rounding::Nearest });
    let mut lowering = Lowering {
        program,
        options,
        unit,
        addresses: Default::default(),
        functions: Default::default(),
        sources: Default::default(),
        lowered: 0,
    };
    for (index, module) in program.modules.iter().enumerate() {
        for entry in module.top_level() {
            let place = Place { module: index, offset: entry.offset };
            if entry.kind == kind::VARIABLE {
                // A declaration counts only once an instruction uses it.
                let variable = module.variable(entry)?;
                if variable.is_definition {
                    lowering.address(index, &variable)?;
                }
            } else if matches!(entry.kind, kind::KERNEL | kind::INDIRECT_FUNCTION) {
                let code = module.executable(entry)?;
                match entry.kind {
                    _ if !code.is_definition => {}
                    kind::KERNEL => lowering
                        .kernel(place, &code, directives)
                        .map_err(|error| error.within(&format!("kernel {}", code.name)))?,
                    _ => lowering.indirect_function(place, &code, directives)?,
                }
            }
        }
    }
    Ok(lowering.unit)
}

struct Lowering<'p> {
    program: &'p Linked,
    options: &'p Options,
    unit: Unit,
    /// The address of each variable other than the arguments of kernels and functions.
    addresses: FxHashMap<Place, Leaf>,
    /// A function is lowered once for each policy that it is called with.
    functions: FxHashMap<(Place, Policy), FunctionId>,
    /// What each routine is made from, and how many of them have their body so far.
    sources: PrimaryMap<FunctionId, Source>,
    lowered: usize,
}

#[derive(Clone)]
struct Source {
    module: usize,
    code: Executable,
    policy: Policy,
    /// Only a kernel has these.
    kernargs: Vec<Argument>,
    subnormals: Subnormals,
}

/// What a routine's own instructions want of subnormal numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Subnormals {
    #[default]
    Unused,
    Flushed,
    /// At least one needs them, or may.
    Kept,
}

impl Lowering<'_> {
    fn kernel(&mut self, place: Place, kernel: &Executable, given: &ControlDirectives) -> Result<()> {
        let mut end = 0u64;
        let mut alignment = 16;
        let mut arguments = Vec::new();
        for argument in &kernel.arguments {
            let offset = end.next_multiple_of(argument.alignment.into());
            end = offset.saturating_add(argument.size);
            alignment = argument.alignment.max(alignment);
            if argument.space != Space::Kernarg || end > MAX_KERNARG_SIZE {
                return invalid(format!("{} is not within {MAX_KERNARG_SIZE} bytes of kernarg segment", argument.name));
            }
            let name = argument.name.clone();
            let type_name = argument.ty.to_string();
            arguments.push(Argument {
                name,
                type_name,
                offset: offset as u32,
                size: argument.size as u32,
                declaration: None,
            });
        }
        let mut function = self.declare(place.module, kernel.clone(), Policy::of(given), arguments.clone())?;
        self.lower_declared()?;
        let reached = CallGraph::new(&self.unit, function).order;
        // Where every instruction has `ftz`, the processor does that for nothing. The portable target may need libm.
        let flushes = reached.iter().map(|&id| self.sources[id].subnormals).max() == Some(Subnormals::Flushed)
            && Machine::of(self.options.target).can_flush;
        if flushes {
            function =
                self.declare(place.module, kernel.clone(), Policy::of(given).flushing(true), arguments.clone())?;
            self.lower_declared()?;
        }
        let mut directives = given.clone();
        for &reached in reached.iter().rev() {
            let Source { module, code, .. } = &self.sources[reached];
            directives = self.program.modules[*module].control_directives(code, &directives)?;
        }
        if let Some(problem) = directives.contradiction() {
            return Err(Error::DirectiveMismatch(problem.into()));
        }
        self.unit.kernels.push(KernelSource {
            symbol: self.program.symbol_name(place.module, &kernel.name, kernel.linkage),
            function,
            arguments,
            kernarg_size: (end as u32).next_multiple_of(16),
            kernarg_alignment: alignment,
            directives,
            flushes,
            has_global_offset: false,
            attributes: String::new(),
            sub_group_size: 1,
            requires_sub_group_size: false,
            has_whole_waves: false,
            placed_group_size: 0,
            is_constructor: false,
        });
        Ok(())
    }

    fn indirect_function(&mut self, place: Place, code: &Executable, given: &ControlDirectives) -> Result<()> {
        let function = self.function(place, code, Policy::of(given))?;
        let symbol = self.program.symbol_name(place.module, &code.name, code.linkage);
        self.unit.indirect_functions.push((symbol, function));
        self.lower_declared()
    }

    /// Adds a routine that has no body yet. Its own directives add to the policy that it inherits.
    fn declare(
        &mut self,
        module: usize,
        code: Executable,
        outer: Policy,
        kernargs: Vec<Argument>,
    ) -> Result<FunctionId> {
        let policy = Policy::of(&self.program.modules[module].control_directives(&code, &outer.directives())?);
        self.unit.routines.push(Routine { name: code.name.clone(), function: ir::Function::default() });
        let subnormals = if policy.is_enabled() { Subnormals::Kept } else { Subnormals::Unused };
        Ok(self.sources.push(Source { module, code, policy: policy.flushing(outer.flushes), kernargs, subnormals }))
    }

    fn lower_declared(&mut self) -> Result<()> {
        while self.lowered < self.sources.len() {
            let id = FunctionId::from_u32(self.lowered as u32);
            let source = self.sources[id].clone();
            (self.unit.routines[id].function, self.sources[id].subnormals) =
                body::lower(self, &source).map_err(|error| match source.code.kind {
                    kind::KERNEL => error,
                    _ => error.within(&format!("function {}", source.code.name)),
                })?;
            self.lowered += 1;
        }
        Ok(())
    }

    /// The function that is meant by `declared`, which is at `place`.
    fn function(&mut self, place: Place, declared: &Executable, policy: Policy) -> Result<FunctionId> {
        let place = self.program.resolve(place, &declared.name, declared.linkage);
        if let Some(&id) = self.functions.get(&(place, policy)) {
            return Ok(id);
        }
        let home = &self.program.modules[place.module];
        let callee = home.executable(home.code(place.offset)?)?;
        if !callee.is_definition {
            return Err(Error::Failed(format!("no module defines the function {}", callee.name)));
        }
        let id = self.declare(place.module, callee, policy, Vec::new())?;
        self.functions.insert((place, policy), id);
        Ok(id)
    }

    /// The address, in its segment, of the variable that `declared` means in `module`.
    fn address(&mut self, module: usize, declared: &directives::Variable) -> Result<Leaf> {
        let place = self.program.resolve(Place { module, offset: declared.offset }, &declared.name, declared.linkage);
        if let Some(&address) = self.addresses.get(&place) {
            return Ok(address);
        }
        let home = &self.program.modules[place.module];
        let entry = home.code(place.offset)?;
        let variable = if entry.kind == kind::FBARRIER { home.fbarrier(entry)? } else { home.variable(entry)? };
        let address = self.allocate(place.module, &variable).map_err(|error| error.within(&variable.name))?;
        self.addresses.insert(place, address);
        Ok(address)
    }

    fn allocate(&mut self, module: usize, variable: &directives::Variable) -> Result<Leaf> {
        let is_external =
            variable.linkage == Linkage::Program && matches!(variable.space, Space::Global | Space::Readonly);
        if !variable.is_definition && !is_external && variable.linkage != Linkage::Local {
            let rule = "only a global or readonly variable of program linkage can be left to the executable";
            return Err(Error::Failed(format!("no module defines it, and {rule}")));
        }
        let size = variable.size;
        let alignment = variable.alignment;
        let limit = if variable.initializer.is_some() { MAX_INITIALIZED_SIZE } else { MAX_VARIABLE_SIZE };
        if size > limit {
            return Err(Error::Failed(format!("its {size} bytes are past the limit of {limit}")));
        }
        let mut object = |segment| {
            let is_local = segment == Segment::Private && variable.linkage == Linkage::Local;
            let object = self.unit.objects.push(ObjectData { segment, size, alignment, is_local });
            self.unit.name_object(object, &variable.name);
            Ok(Leaf::Offset(object))
        };
        let segment = match variable.space {
            Space::Global => VariableSegment::Global,
            Space::Readonly => VariableSegment::Readonly,
            Space::Group => return object(Segment::Group),
            Space::Private | Space::Spill | Space::Arg => return object(Segment::Private),
            Space::Flat | Space::Kernarg => return invalid("it is used outside its scope"),
        };
        let initializer = variable.initializer.map(|at| self.program.modules[module].initializer(at, size));
        let initializer = initializer.transpose()?.unwrap_or_default();
        if variable.has_program_allocation && !initializer.images.is_empty() {
            return invalid("a variable that starts as an image needs agent allocation");
        }
        let symbol = self.program.symbol_name(module, &variable.name, variable.linkage);
        let addresses = initializer.images.iter().map(|(at, shape)| (*at, self.add_image(&symbol, shape))).collect();
        self.unit.variables.push(Variable {
            symbol,
            visible: variable.linkage != Linkage::Local,
            segment,
            allocation: if variable.has_program_allocation { Allocation::Program } else { Allocation::Agent },
            size,
            alignment,
            is_const: variable.is_const,
            definition: variable.is_definition.then(|| ByteBuf::from(initializer.bytes)),
            addresses,
        });
        Ok(Leaf::Variable(self.unit.variables.len() as u32 - 1))
    }
}
