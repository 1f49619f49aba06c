//! The functions whose names start with `llvm.`. Clang makes them of its `__builtin_` functions, and so does its optimizer.

mod float;
mod integer;

use super::calls::Arguments;
use super::values::Operand;
use super::{Decoder, convert};
use crate::Result;
use crate::error::unsupported;
use crate::front::common::{Integer, Parts, from_stored, one, to_stored};
use crate::front::llvm::types::{Element, Type};
use crate::ir::{self, Kind, Op};
use gangway_code_object::abi::Request;

/// Those that change nothing, by how their names start. If one has a result, zero will do.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "dbg.", "lifetime.", "invariant.", "assume", "prefetch", "donothing", "sideeffect", "var.annotation", "fake.use",
    "experimental.noalias.", "stacksave", "stackrestore", "pseudoprobe", "frameaddress", "returnaddress",
];

/// Those that give their first argument.
#[rustfmt::skip]
const IDENTITIES: &[&str] = &[
    "expect", "expect.with.probability", "annotation", "ptr.annotation", "arithmetic.fence", "ssa.copy",
    "launder.invariant.group", "strip.invariant.group",
];

/// A name without the types at its end, such as `.v4f32` or `.p1`.
pub fn stem(name: &str) -> &str {
    let is_type = |at: usize| matches!(name.as_bytes()[at + 1..], [b'i' | b'f' | b'v' | b'p', b'0'..=b'9', ..]);
    let end = name.match_indices('.').map(|(at, _)| at).find(|&at| is_type(at));
    &name[..end.unwrap_or(name.len())]
}

pub fn is_hint(stem: &str) -> bool {
    HINTS.iter().any(|start| stem.starts_with(start))
}

fn unknown<T>() -> Result<T> {
    unsupported("this intrinsic, on these operands,")
}

impl Decoder<'_, '_> {
    pub(super) fn intrinsic(&mut self, name: &str, arguments: &Arguments, result: &Type) -> Result<Parts> {
        let b = &mut self.body.b;
        match (name, &arguments.operands[..]) {
            (_, [first, ..]) if IDENTITIES.contains(&name) => Ok(first.parts.clone()),
            ("memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline", _) => {
                self.memory_intrinsic(name, arguments).map(|()| Parts::new())
            }
            ("is.constant", [_]) => self.zeros(result),
            // The size is not known, so this gives the least or the most, as it is asked to.
            ("objectsize", [_, wants_least, ..]) => {
                let wants_least = wants_least.index(b, ir::Type::I32, false)?;
                let size = if b.f.as_const(wants_least) == Some(0) { -1 } else { 0 };
                Ok(Integer::constant(b, result.elements()?.0.bits(), size).limbs)
            }
            ("ptrmask", [pointer @ Operand { ty: Type::Single(element @ Element::Pointer(_)), .. }, mask]) => {
                let address = to_stored(b, pointer.parts[0], element.scalar());
                let mask = mask.index(b, ir::Type::I64, false)?;
                let masked = b.op(Op::And, [address, mask]);
                Ok(one(from_stored(b, masked, element.scalar())))
            }
            ("trap" | "debugtrap" | "ubsantrap", _) => {
                let detail = b.constant(ir::Type::I32, 0);
                b.report(Request::DebugTrap, detail, 0);
                Ok(Parts::new())
            }
            ("readcyclecounter" | "readsteadycounter", []) => {
                let unused = b.constant(ir::Type::I64, 0);
                Ok(one(b.push(Kind::Request(Request::Timestamp), ir::Type::I64, &[unused; 3])))
            }
            // To the nearest.
            ("get.rounding" | "flt.rounds", []) => Ok(one(b.constant(ir::Type::I32, 1))),
            ("convert.from.fp16", [bits @ Operand { ty: Type::Single(Element::Int(16)), .. }]) => {
                let half = Operand { ty: Type::Single(Element::Float(16)), parts: bits.parts.clone() };
                convert::convert(b, &half, result.elements()?.0, false)
            }
            (_, operands @ [first, ..]) => match first.element()? {
                Element::Int(_) => integer::lower(b, name, operands, result),
                Element::Float(_) => float::lower(&mut self.body, name, operands, result),
                Element::Pointer(_) => unknown(),
            },
            (_, []) => unknown(),
        }
    }

    fn memory_intrinsic(&mut self, name: &str, arguments: &Arguments) -> Result<()> {
        let [to, source, size, is_volatile] = &arguments.operands[..] else { return unknown() };
        let to = to.pointer(arguments.alignments[0])?;
        let size = size.index(&mut self.body.b, ir::Type::I64, false)?;
        if name.starts_with("memset") {
            let byte = source.index(&mut self.body.b, ir::Type::I32, false)?;
            return self.fill(to, byte, size);
        }
        let from = source.pointer(arguments.alignments[1])?;
        let is_volatile = is_volatile.index(&mut self.body.b, ir::Type::I32, false)?;
        match [size, is_volatile].map(|value| self.body.b.f.as_const(value)) {
            [Some(size), Some(1)] if name != "memmove" => {
                self.body.copy_volatile(to, from, &self.extent(size, &[to, from]))
            }
            _ => self.copy(to, from, size, name == "memmove"),
        }
    }
}
