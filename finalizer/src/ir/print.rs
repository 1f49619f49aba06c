//! The IR as text. Values and blocks are numbered in the order in which they are printed.
//!
//! ```text
//! b0():
//!     v0: Bool = ULt AbsoluteId(0), Kernarg(40,Word)
//!     Branch v0, b1(), b2()
//! b1():
//!     v1: F32 = Load Global Word from Buffer(0) [Kernarg(32,Double):I64 + zext AbsoluteId(0) * 4]
//! ```
//!
//! A leaf is followed by its type, unless that is `I32`. What an enum's variant holds is written in RON.

use super::{Access, Block, Edge, End, Extend, Form, Function, Inst, Kind, Leaf, Origin, Type, Value};
use cranelift_entity::SecondaryMap;
use serde::Serialize;
use std::fmt::{Display, Formatter, Result};

struct Names<'f> {
    f: &'f Function,
    values: SecondaryMap<Value, Option<usize>>,
    blocks: SecondaryMap<Block, usize>,
}

/// A word without spaces.
fn word(value: &impl Serialize) -> String {
    ron::to_string(value).unwrap_or_else(|error| error.to_string())
}

fn leaf(leaf: Leaf, ty: Type) -> String {
    let text = match (leaf, ty) {
        (Leaf::Const(bits), Type::Bool) => return (bits != 0).to_string(),
        (Leaf::Const(bits), Type::I32 | Type::I64) => ty.signed(bits).to_string(),
        (Leaf::Const(bits), Type::F32) if !f32::from_bits(bits as u32).is_nan() => {
            format!("{:?}", f32::from_bits(bits as u32))
        }
        (Leaf::Const(bits), Type::F64) if !f64::from_bits(bits).is_nan() => format!("{:?}", f64::from_bits(bits)),
        (other, _) => word(&other),
    };
    if ty == Type::I32 { text } else { format!("{text}:{ty:?}") }
}

/// What stands between the name of an access and its address.
fn describe(access: Access) -> String {
    let mut text = format!("{:?} {:?}", access.segment, access.width);
    if access.origin != Origin::Unknown {
        text += &format!(" from {}", word(&access.origin));
    }
    if access.form != Form::Scalar {
        text += &format!(" as {}", word(&access.form));
    }
    if access.is_outlined {
        text += " outlined";
    }
    text
}

impl<'f> Names<'f> {
    fn new(f: &'f Function, order: &[Block]) -> Names<'f> {
        let mut names = Names { f, values: SecondaryMap::new(), blocks: SecondaryMap::new() };
        let defined = order.iter().flat_map(|&block| f.blocks[block].params.iter().chain(&f.blocks[block].body));
        for (number, &value) in defined.filter(|&&value| f[value].ty != Type::Void).enumerate() {
            names.values[value] = Some(number);
        }
        for (number, &block) in order.iter().enumerate() {
            names.blocks[block] = number;
        }
        names
    }

    fn value(&self, value: Value) -> String {
        match (self.f.as_leaf(value), self.values[value]) {
            (Some(own), _) => leaf(own, self.f[value].ty),
            (None, Some(number)) => format!("v{number}"),
            (None, None) => format!("lost_{value}"),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|&value| self.value(value))).join(", ")
    }

    fn definition(&self, value: Value) -> String {
        format!("{}: {:?}", self.value(value), self.f[value].ty)
    }

    fn edge(&self, edge: &Edge) -> String {
        format!("b{}({})", self.blocks[edge.block], self.list(&edge.args))
    }

    fn access(&self, name: &str, access: Access, inst: &Inst) -> String {
        let mut address = self.value(inst.args[0]);
        if access.form == Form::Spaced {
            address += &format!(" + lane * {}", self.value(inst.args[1]));
        } else if self.f.as_const(inst.args[1]) != Some(0) {
            let extend = match access.extend {
                Extend::Sign => "sext",
                Extend::Zero => "zext",
                Extend::Offset => "offset",
            };
            address += &format!(" + {extend} {} * {}", self.value(inst.args[1]), access.scale);
        }
        format!("{name} {} [{address}] {}", describe(access), self.list(&inst.args[2..]))
    }

    fn instruction(&self, value: Value) -> String {
        let inst = &self.f[value];
        let text = match inst.kind {
            Kind::Load(access) => self.access("Load", access, inst),
            Kind::Store(access) => self.access("Store", access, inst),
            Kind::LoadRecord(access, words) => self.access(&format!("LoadRecord {words}"), access, inst),
            Kind::StoreRecord(access) => self.access("StoreRecord", access, inst),
            Kind::Atomic(access, op, order) => self.access(&format!("Atomic {} {order:?}", word(&op)), access, inst),
            Kind::Op(op) => format!("{op:?} {}", self.list(&inst.args)),
            other => format!("{} {}", word(&other), self.list(&inst.args)),
        };
        let result = if inst.ty == Type::Void { String::new() } else { format!("{} = ", self.definition(value)) };
        let mask = inst.mask.map(|mask| format!(" if {}", self.value(mask)));
        format!("{result}{}{}", text.trim_end(), mask.unwrap_or_default())
    }

    fn end(&self, end: &End) -> String {
        match end {
            End::Jump(edge) => format!("Jump {}", self.edge(edge)),
            End::Branch(condition, [yes, no]) => {
                format!("Branch {}, {}, {}", self.value(*condition), self.edge(yes), self.edge(no))
            }
            End::Return => "Return".into(),
        }
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let order = self.reachable();
        let names = Names::new(self, &order);
        for &block in &order {
            let data = &self.blocks[block];
            let params = Vec::from_iter(data.params.iter().map(|&param| names.definition(param)));
            writeln!(out, "b{}({}):", names.blocks[block], params.join(", "))?;
            for &value in &data.body {
                writeln!(out, "    {}", names.instruction(value))?;
            }
            writeln!(out, "    {}", names.end(&data.end))?;
        }
        Ok(())
    }
}
