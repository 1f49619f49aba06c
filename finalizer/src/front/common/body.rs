//! The kernel or function that is being built.

use super::checks::Watched;
use super::lowering::Lowering;
use super::{Id, Symbol};
use crate::ir::{Builder, Declarations, Function, Kind, Leaf, Location, Op, Site, Type, Value, Var};
use crate::target::Machine;
use crate::{Error, Options, Result};
use gangway_code_object::probe::{Probe, mark};
use gangway_code_object::{Argument, Debug};

pub struct Body<'a> {
    pub b: Builder<'a>,
    pub(super) lowering: &'a mut Lowering,
    /// The index of the module that it is from.
    module: usize,
    /// The first free private address.
    pub(super) stack: Var,
    pub(super) arguments: Arguments<'a>,
    pub(super) watched: Watched,
}

/// Where the arguments are.
#[derive(Clone, Copy)]
pub(super) enum Arguments<'a> {
    Kernarg(&'a [Argument]),
    /// At this private address, where the caller also expects the result.
    Frame(Value),
}

impl<'a> Body<'a> {
    /// A kernel has `kernargs`.
    pub(super) fn new(
        lowering: &'a mut Lowering,
        module: usize,
        f: &'a mut Function,
        kernargs: Option<&'a [Argument]>,
    ) -> Body<'a> {
        let free = match kernargs {
            Some(_) => f.leaf(Leaf::StackStart, Type::I32),
            None => f.add_param(f.entry, Type::I32),
        };
        let arguments = match kernargs {
            Some(kernargs) => Arguments::Kernarg(kernargs),
            None => Arguments::Frame(f.add_param(f.entry, Type::I32)),
        };
        let stack = f.vars.push(Type::I32);
        let mut b = f.at(f.entry);
        b.set(stack, free);
        Body { b, lowering, module, stack, arguments, watched: Watched::default() }
    }

    pub fn options(&self) -> &Options {
        &self.lowering.options
    }

    pub fn is_only_module(&self) -> bool {
        self.lowering.program.modules.len() == 1
    }

    /// Something in its own module.
    pub(super) fn symbol(&self, id: Id) -> Symbol {
        Symbol { module: self.module, id }
    }

    /// Before each instruction, with its offset in the module.
    pub fn start_instruction(&mut self, offset: usize) -> Result<()> {
        self.b.location.offset = offset as u32;
        crate::limits::check_growth(self.b.f.insts.len())
    }

    /// The index of a source file.
    pub fn file(&mut self, name: &str) -> u32 {
        self.lowering.unit.file(name)
    }

    /// What a debugger is told of the source.
    pub fn declarations(&mut self) -> &mut Declarations {
        &mut self.lowering.unit.declarations
    }

    /// Gives the instructions that follow their place in the source.
    pub fn set_line(&mut self, file: u32, line: u32) {
        let before = self.b.location;
        self.b.location = Location { file, line, ..before };
        if self.options().debug == Debug::Full && (before.file, before.line) != (file, line) {
            self.b.effect(Kind::Mark, &[]);
        }
    }

    /// Says in which instruction an error was found.
    pub fn blame(&self, error: Error, instruction: &str) -> Error {
        error.within(&format!("{instruction} at {}", self.lowering.unit.place(self.b.location)))
    }

    pub fn barrier(&mut self) {
        self.barrier_with_fences(true, true);
    }

    /// Only a checked run tells it from one that fences all memory.
    pub fn barrier_with_fences(&mut self, fences_group: bool, fences_global: bool) {
        if !self.options().check {
            return self.b.effect(Kind::Barrier, &[]);
        }
        let group = if fences_group { 0 } else { mark::SKIPS_GROUP };
        let global = if fences_global { 0 } else { mark::SKIPS_GLOBAL };
        self.probe(Site::marked(Probe::Barrier, group | global), &[]);
    }

    /// `x * y + z`, fused where that is fast.
    pub fn multiply_add(&mut self, [x, y, z]: [Value; 3]) -> Value {
        if Machine::of(self.options().target).has_fma {
            return self.b.op(Op::Fma, [x, y, z]);
        }
        let product = self.b.op(Op::FMul, [x, y]);
        self.b.op(Op::FAdd, [product, z])
    }
}
