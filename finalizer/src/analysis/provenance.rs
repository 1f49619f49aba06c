//! What each pointer was derived from: which segment a flat address is in, and which buffer or variable.
//!
//! Pointers are integers in the IR. Adding a plain number to one keeps its provenance, and anything that mixes two
//! pointers has none, nor has what the source has converted to an integer. What is loaded from memory is a plain number, so
//! an address made of that has no known origin.

use super::dataflow::{Fact, Facts, join, solve};
use crate::ir::{Function, Kind, Leaf, Op, Origin, Segment, Slot, Type, Value, Width};
use cranelift_entity::SecondaryMap;
use gangway_code_object::{AddressSpace, Argument};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provenance {
    /// The 64-bit zero, which is a number or a pointer through which nothing is accessed.
    Null,
    Number,
    /// The flat address at which a segment starts.
    Base(Segment),
    Pointer {
        /// The segment, if this is a flat address. `None` for an offset in a segment.
        flat: Option<Segment>,
        origin: Origin,
    },
    /// Made of pointers in some other way.
    Mixed,
}

impl Provenance {
    /// The segment that a flat address is sure to be in, unless it is null.
    pub fn segment(self) -> Option<Segment> {
        match self {
            Provenance::Base(segment) => Some(segment),
            Provenance::Pointer { flat, .. } => flat,
            Provenance::Null | Provenance::Number | Provenance::Mixed => None,
        }
    }

    pub fn origin(self) -> Origin {
        match self {
            Provenance::Pointer { origin, .. } => origin,
            Provenance::Null | Provenance::Number | Provenance::Base(_) | Provenance::Mixed => Origin::Unknown,
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Provenance::Null | Provenance::Number)
    }
}

impl Fact for Provenance {
    fn join(self, other: Provenance) -> Provenance {
        match (self, other) {
            (Provenance::Null, either) | (either, Provenance::Null) => either,
            _ if self == other => self,
            _ if self.segment().is_some() && self.segment() == other.segment() => {
                Provenance::Pointer { flat: self.segment(), origin: Origin::Unknown }
            }
            _ => Provenance::Mixed,
        }
    }
}

/// What is known of the values that a kernel or a function is given.
#[derive(Clone, Default)]
pub struct Inputs {
    /// The kernel's pointer arguments, by their kernarg offsets.
    pointers: FxHashMap<u32, Origin>,
    /// The slots that a function restores.
    pub parameters: SecondaryMap<Slot, Option<Provenance>>,
}

impl Inputs {
    pub fn of_kernel(arguments: &[Argument]) -> Inputs {
        let mut inputs = Inputs::default();
        let mut buffers = 0;
        for argument in arguments {
            let Some(declared) = &argument.declaration else { continue };
            let origin = match declared.space {
                AddressSpace::Private => continue,
                AddressSpace::Local => Origin::GroupArgument(argument.offset),
                AddressSpace::Global | AddressSpace::Constant => {
                    buffers += 1;
                    if declared.is_restrict { Origin::Restricted(buffers - 1) } else { Origin::Buffer(buffers - 1) }
                }
            };
            inputs.pointers.insert(argument.offset, origin);
        }
        inputs
    }

    fn of_leaf(&self, leaf: Leaf, ty: Type) -> Provenance {
        let global = |origin| Provenance::Pointer { flat: Some(Segment::Global), origin };
        let offset = |origin| Provenance::Pointer { flat: None, origin };
        match leaf {
            Leaf::Const(0) if ty == Type::I64 => Provenance::Null,
            Leaf::GroupBase => Provenance::Base(Segment::Group),
            Leaf::PrivateBase => Provenance::Base(Segment::Private),
            Leaf::Variable(index) => global(Origin::Variable(index)),
            Leaf::Offset(object) => offset(Origin::Object(object)),
            Leaf::Kernarg(at, width) => match (self.pointers.get(&at), width) {
                (Some(&origin @ Origin::GroupArgument(_)), Width::Word) => offset(origin),
                (Some(&origin), Width::Double) => global(origin),
                (Some(_), _) => Provenance::Mixed,
                (None, _) => Provenance::Number,
            },
            _ => Provenance::Number,
        }
    }
}

pub fn analyze(f: &Function, inputs: &Inputs) -> Facts<Provenance> {
    let transfer = |facts: &Facts<Provenance>, value: Value| match f[value].kind {
        _ if f[value].ty == Type::Bool => Some(Provenance::Number),
        Kind::Leaf(leaf) => Some(inputs.of_leaf(leaf, f[value].ty)),
        Kind::Restore(slot) => Some(inputs.parameters[slot].unwrap_or(Provenance::Number)),
        Kind::Op(Op::Select) => join(facts[f[value].args[1]], facts[f[value].args[2]]),
        Kind::Op(Op::Expose) => Some(Provenance::Mixed),
        Kind::Op(op) => Some(of_operation(f, facts, op, &f[value].args)),
        _ => Some(Provenance::Number),
    };
    solve(f, transfer)
}

fn of_operation(f: &Function, facts: &Facts<Provenance>, op: Op, args: &[Value]) -> Provenance {
    let of = |arg: Value| facts[arg].unwrap_or(Provenance::Number);
    if args.iter().all(|&arg| of(arg).is_number()) {
        return Provenance::Number;
    }
    let last = args[args.len() - 1];
    match (op, of(args[0]), of(last)) {
        (Op::Add, Provenance::Base(segment), offset) => {
            Provenance::Pointer { flat: Some(segment), origin: offset.origin() }
        }
        (Op::Sub, Provenance::Pointer { flat: Some(segment), origin }, Provenance::Base(base)) if segment == base => {
            Provenance::Pointer { flat: None, origin }
        }
        (Op::Add, pointer @ Provenance::Pointer { .. }, other) if other.is_number() => pointer,
        // Any other number might be an address that came through memory.
        (Op::Sub, pointer @ Provenance::Pointer { .. }, _) if f.as_const(last).is_some() => pointer,
        (Op::ZExt | Op::Trunc, offset @ Provenance::Pointer { flat: None, .. }, _) => offset,
        _ => Provenance::Mixed,
    }
}
