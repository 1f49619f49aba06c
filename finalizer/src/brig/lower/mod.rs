//! From BRIG to IR. Registers become variables, and each family of instructions has a file.

mod body;
mod compare;
mod control;
mod convert;
mod float;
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
use super::link::{Linked, Place};
use super::{invalid, unsupported};
use crate::ir::{self, FunctionId, KernelSource, Leaf, ObjectData, Rounding, Routine, Segment, Unit};
use crate::{Error, Result};
use cranelift_entity::PrimaryMap;
use gangway_code_object::{
    Allocation, Argument, ByteBuf, ControlDirectives, DefaultRounding, Variable, VariableSegment,
};
use rustc_hash::FxHashMap;

const MAX_KERNARG_SIZE: u64 = 1 << 24;
const MAX_VARIABLE_SIZE: u64 = 1 << 40;
const MAX_INITIALIZED_SIZE: u64 = 1 << 30;

/// The kernels of a program, the functions that they call, and its variables.
pub fn lower(program: &Linked, directives: &ControlDirectives) -> Result<Unit> {
    let unit = Unit {
        rounding: if program.rounding == DefaultRounding::Zero { Rounding::Zero } else { Rounding::Nearest },
        kernels: Vec::new(),
        routines: PrimaryMap::new(),
        objects: PrimaryMap::new(),
        variables: Vec::new(),
        files: vec![String::new()],
    };
    let mut lowering = Lowering {
        program,
        unit,
        addresses: FxHashMap::default(),
        functions: FxHashMap::default(),
        waiting: Vec::new(),
    };
    for (index, module) in program.modules.iter().enumerate() {
        for entry in module.top_level() {
            let place = Place { module: index, offset: entry.offset };
            if entry.kind == kind::VARIABLE {
                lowering.address(index, &module.variable(entry)?)?;
            } else if entry.kind == kind::KERNEL {
                let kernel = module.executable(entry)?;
                if kernel.is_definition {
                    let name = kernel.name.clone();
                    lowering
                        .kernel(place, kernel, directives)
                        .map_err(|error| error.within(&format!("kernel {name}")))?;
                }
            }
        }
    }
    Ok(lowering.unit)
}

struct Lowering<'p> {
    program: &'p Linked,
    unit: Unit,
    /// The address of each variable other than the arguments of kernels and functions.
    addresses: FxHashMap<Place, Leaf>,
    functions: FxHashMap<Place, FunctionId>,
    /// Functions that are called and still have no body.
    waiting: Vec<(FunctionId, usize, Executable)>,
}

impl Lowering<'_> {
    fn kernel(&mut self, place: Place, kernel: Executable, given: &ControlDirectives) -> Result<()> {
        let directives = self.program.modules[place.module].control_directives(&kernel, given)?;
        if directives.break_exceptions | directives.detect_exceptions != 0 {
            return unsupported("an exception policy");
        }
        let (mut end, mut alignment) = (0u64, 16);
        let mut arguments = Vec::new();
        for argument in &kernel.arguments {
            let offset = end.next_multiple_of(argument.alignment.into());
            end = offset.saturating_add(argument.size);
            alignment = argument.alignment.max(alignment);
            if argument.space != Space::Kernarg || end > MAX_KERNARG_SIZE {
                return invalid(format!("{} is not within {MAX_KERNARG_SIZE} bytes of kernarg segment", argument.name));
            }
            let (name, type_name) = (argument.name.clone(), argument.ty.to_string());
            arguments.push(Argument { name, type_name, offset: offset as u32, size: argument.size as u32 });
        }
        let function = body::lower(self, place.module, &kernel, &arguments)?;
        let function = self.unit.routines.push(Routine { name: kernel.name.clone(), function });
        self.unit.kernels.push(KernelSource {
            symbol: self.program.symbol_name(place.module, &kernel.name, kernel.linkage),
            function,
            arguments,
            kernarg_size: (end as u32).next_multiple_of(16),
            kernarg_alignment: alignment,
            directives,
        });
        while let Some((id, module, callee)) = self.waiting.pop() {
            let lowered = body::lower(self, module, &callee, &[]);
            self.unit.routines[id].function =
                lowered.map_err(|error| error.within(&format!("function {}", callee.name)))?;
        }
        Ok(())
    }

    /// The function that a call in `module` means by `declared`.
    fn function(&mut self, module: usize, offset: u32, declared: &Executable) -> Result<FunctionId> {
        let place = self.program.resolve(Place { module, offset }, &declared.name, declared.linkage);
        if let Some(&id) = self.functions.get(&place) {
            return Ok(id);
        }
        let home = &self.program.modules[place.module];
        let callee = home.executable(home.code(place.offset)?)?;
        if !callee.is_definition {
            return Err(Error::Failed(format!("no module defines the function {}", callee.name)));
        }
        let id = self.unit.routines.push(Routine { name: callee.name.clone(), function: ir::Function::default() });
        self.functions.insert(place, id);
        self.waiting.push((id, place.module, callee));
        Ok(id)
    }

    /// The address, in its segment, of the variable that `declared` means in `module`.
    fn address(&mut self, module: usize, declared: &directives::Variable) -> Result<Leaf> {
        let place = self.program.resolve(Place { module, offset: declared.offset }, &declared.name, declared.linkage);
        if let Some(&address) = self.addresses.get(&place) {
            return Ok(address);
        }
        let home = &self.program.modules[place.module];
        let variable = home.variable(home.code(place.offset)?)?;
        let address = self.allocate(place.module, &variable).map_err(|error| error.within(&variable.name))?;
        self.addresses.insert(place, address);
        Ok(address)
    }

    fn allocate(&mut self, module: usize, variable: &directives::Variable) -> Result<Leaf> {
        let (size, alignment) = (variable.size, variable.alignment);
        let limit = if variable.initializer.is_some() { MAX_INITIALIZED_SIZE } else { MAX_VARIABLE_SIZE };
        if size > limit {
            return Err(Error::Failed(format!("its {size} bytes are past the limit of {limit}")));
        }
        let mut object = |segment| Ok(Leaf::Offset(self.unit.objects.push(ObjectData { segment, size, alignment })));
        let segment = match variable.space {
            Space::Global => VariableSegment::Global,
            Space::Readonly => VariableSegment::Readonly,
            Space::Group => return object(Segment::Group),
            Space::Private | Space::Spill | Space::Arg => return object(Segment::Private),
            Space::Flat | Space::Kernarg => return invalid("it is used outside its scope"),
        };
        let initializer = variable.initializer.map(|at| self.program.modules[module].initializer(at, size));
        let initializer = initializer.transpose()?.unwrap_or_default();
        self.unit.variables.push(Variable {
            symbol: self.program.symbol_name(module, &variable.name, variable.linkage),
            visible: variable.linkage != Linkage::Local,
            segment,
            allocation: if variable.has_program_allocation { Allocation::Program } else { Allocation::Agent },
            size,
            alignment,
            is_const: variable.is_const,
            definition: variable.is_definition.then(|| ByteBuf::from(initializer)),
        });
        Ok(Leaf::Variable(self.unit.variables.len() as u32 - 1))
    }
}
