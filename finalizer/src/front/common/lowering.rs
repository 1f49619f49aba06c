//! From a program's kernels to the functions and variables that they reach. Nothing else is read.

use super::{Body, KernelSignature, Linked, Symbol};
use crate::error::invalid;
use crate::ir::{self, Function, FunctionId, KernelSource, Leaf, ObjectData, Rounding, Routine, Segment, Unit};
use crate::{Error, Options, Result};
use gangway_code_object::Argument;
use gangway_code_object::abi::MAX_ALIGNMENT;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// The kernel that runs a program's constructors. No source can have this name.
const CONSTRUCTORS: &str = "gangway.constructors";

pub fn lower(program: &Linked, options: &Options) -> Result<Unit> {
    let mut unit = Unit::new(Rounding::Nearest);
    unit.is_unoptimized = true;
    unit.has_provenance = true;
    unit.rounds_before_flushing = options.flushes;
    let mut lowering = Lowering {
        program: program.clone(),
        options: options.clone(),
        unit,
        functions: FxHashMap::default(),
        bodies: VecDeque::new(),
        addresses: FxHashMap::default(),
        initializers: Vec::new(),
        scratch: FxHashMap::default(),
    };
    let mut names = FxHashSet::default();
    for (index, module) in program.modules.iter().enumerate() {
        for (name, id) in module.kernels() {
            if !names.insert(name) {
                return Err(Error::SymbolMismatch(format!("the kernel {name} is defined twice")));
            }
            let kernel = Symbol { module: index, id: *id };
            lowering.kernel(name, kernel).map_err(|error| error.within(&format!("kernel {name}")))?;
        }
    }
    lowering.constructors().map_err(|error| error.within("a constructor"))?;
    Ok(lowering.unit)
}

pub struct Lowering {
    pub program: Linked,
    pub options: Options,
    pub unit: Unit,
    functions: FxHashMap<Symbol, FunctionId>,
    /// The functions that have no body yet.
    bodies: VecDeque<(Symbol, FunctionId)>,
    /// The address of each variable outside a function, in its segment.
    pub(super) addresses: FxHashMap<Symbol, Leaf>,
    /// The variables that have yet to get their contents, each with its index in the unit.
    pub(super) initializers: Vec<(Symbol, usize)>,
    /// The group variables that built-in functions use, by their purposes and sizes.
    pub(super) scratch: FxHashMap<(&'static str, u64), Leaf>,
}

impl Lowering {
    fn kernel(&mut self, name: &str, symbol: Symbol) -> Result<()> {
        let function = self.unit.routines.push(Routine { name: name.into(), function: Function::default() });
        let signature = self.program.modules[symbol.module].kernel_signature(name, symbol.id)?;
        let kernel = signature.describe(name, function, &self.options)?;
        self.unit.routines[function].function = self.body(symbol, Some(&kernel.arguments))?;
        self.unit.kernels.push(kernel);
        self.follow(name)
    }

    /// Adds a kernel that calls the constructors of all modules, if there are any.
    fn constructors(&mut self) -> Result<()> {
        let mut symbols = Vec::new();
        for (index, module) in self.program.modules.iter().enumerate() {
            symbols.extend(module.constructors().iter().map(|&id| Symbol { module: index, id }));
        }
        if symbols.is_empty() {
            return Ok(());
        }
        let mut f = Function::default();
        let mut body = Body::new(self, 0, &mut f, Some(&[]));
        for symbol in symbols {
            body.call(symbol, &[])?;
        }
        let function = self.unit.routines.push(Routine { name: CONSTRUCTORS.into(), function: f });
        let kernel = KernelSignature::default().describe(CONSTRUCTORS, function, &self.options)?;
        self.unit.kernels.push(KernelSource { is_constructor: true, ..kernel });
        self.follow(CONSTRUCTORS)
    }

    /// Lowers the functions and the variables that the kernel of this name has reached.
    fn follow(&mut self, name: &str) -> Result<()> {
        while let Some((symbol, id)) = self.bodies.pop_front() {
            let lowered = self.body(symbol, None);
            let routine = &mut self.unit.routines[id];
            routine.function = match lowered {
                Ok(function) => function,
                // Some compilers make a kernel a wrapper around a function of its name.
                Err(error) if routine.name == name => return Err(error),
                Err(error) => return Err(error.within(&format!("function {}", routine.name))),
            };
        }
        self.write_initializers()
    }

    /// A kernel has `kernargs`.
    fn body(&mut self, symbol: Symbol, kernargs: Option<&[Argument]>) -> Result<Function> {
        let mut f = Function::default();
        let module = self.program.modules[symbol.module].clone();
        module.lower_function(Body::new(self, symbol.module, &mut f, kernargs), symbol.id)?;
        match ir::check(&f) {
            Ok(()) => Ok(f),
            Err(_) => invalid("an operand has the wrong type, or is used where it is not defined"),
        }
    }

    /// The routine for a definition. It gets its body later.
    pub(super) fn function(&mut self, symbol: Symbol) -> FunctionId {
        *self.functions.entry(symbol).or_insert_with(|| {
            let name = self.program.modules[symbol.module].name(symbol.id);
            let id = self.unit.routines.push(Routine { name, function: Function::default() });
            self.bodies.push_back((symbol, id));
            id
        })
    }

    /// The address of a new variable in the group or the private segment.
    pub(super) fn object(&mut self, segment: Segment, size: u64, alignment: u32) -> Result<Leaf> {
        if alignment as usize > MAX_ALIGNMENT {
            return invalid(format!("an alignment of {alignment} bytes is past the limit of {MAX_ALIGNMENT}"));
        }
        let is_local = segment == Segment::Private;
        Ok(Leaf::Offset(self.unit.objects.push(ObjectData { segment, size, alignment, is_local })))
    }
}
