//! The IR as text. Values and blocks are numbered in the order in which they are printed.

use super::{Block, Edge, End, Extend, Function, Kind, Leaf, Type, Value};
use cranelift_entity::SecondaryMap;
use std::fmt::{Display, Formatter, Result};

struct Names<'f> {
    f: &'f Function,
    values: SecondaryMap<Value, Option<usize>>,
    blocks: SecondaryMap<Block, usize>,
}

impl Names<'_> {
    fn value(&self, value: Value) -> String {
        match (self.f.as_leaf(value), self.f[value].ty, self.values[value]) {
            (Some(Leaf::Const(bits)), Type::Bool, _) => (bits != 0).to_string(),
            (Some(Leaf::Const(bits)), Type::F32, _) => format!("{:?}", f32::from_bits(bits as u32)),
            (Some(Leaf::Const(bits)), Type::F64, _) => format!("{:?}", f64::from_bits(bits)),
            (Some(Leaf::Const(bits)), ty, _) => ty.signed(bits).to_string(),
            (Some(leaf), ..) => format!("{leaf:?}"),
            (None, _, Some(number)) => format!("v{number}"),
            (None, _, None) => format!("lost_{value}"),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn edge(&self, edge: &Edge) -> String {
        format!("b{}({})", self.blocks[edge.block], self.list(&edge.args))
    }

    fn instruction(&self, value: Value) -> String {
        let inst = &self.f[value];
        let name = match inst.kind {
            Kind::Op(op) => format!("{op:?}"),
            Kind::Load(_) => "Load".into(),
            Kind::Store(_) => "Store".into(),
            Kind::Atomic(_, op, order) => format!("Atomic {op:?} {order:?}"),
            Kind::Call(function) => format!("Call {function}"),
            kind => format!("{kind:?}"),
        };
        let operands = match inst.kind.access() {
            Some(access) => {
                let mut address = self.value(inst.args[0]);
                if self.f.as_const(inst.args[1]) != Some(0) {
                    let extend = if access.extend == Extend::Zero { "zext" } else { "sext" };
                    address += &format!(" + {extend} {} * {}", self.value(inst.args[1]), access.scale);
                }
                format!("{:?} {:?} [{address}] {}", access.segment, access.width, self.list(&inst.args[2..]))
            }
            None => self.list(&inst.args),
        };
        let result =
            if inst.ty == Type::Void { String::new() } else { format!("{}: {:?} = ", self.value(value), inst.ty) };
        let mask = inst.mask.map_or(String::new(), |mask| format!(" if {}", self.value(mask)));
        format!("{result}{name} {operands}").trim_end().to_owned() + &mask
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let order = self.reachable();
        let mut names = Names { f: self, values: SecondaryMap::new(), blocks: SecondaryMap::new() };
        let defined = order.iter().flat_map(|&block| self.blocks[block].params.iter().chain(&self.blocks[block].body));
        for (number, &value) in defined.filter(|&&value| self[value].ty != Type::Void).enumerate() {
            names.values[value] = Some(number);
        }
        for (number, &block) in order.iter().enumerate() {
            names.blocks[block] = number;
        }
        for &block in &order {
            let data = &self.blocks[block];
            let params: Vec<_> = data.params.iter().map(|&p| format!("{}: {:?}", names.value(p), self[p].ty)).collect();
            writeln!(out, "b{}({}):", names.blocks[block], params.join(", "))?;
            for &value in &data.body {
                writeln!(out, "    {}", names.instruction(value))?;
            }
            match &data.end {
                End::Jump(edge) => writeln!(out, "    Jump {}", names.edge(edge))?,
                End::Branch(condition, [yes, no]) => {
                    writeln!(out, "    Branch {}, {}, {}", names.value(*condition), names.edge(yes), names.edge(no))?;
                }
                End::Return => writeln!(out, "    Return")?,
            }
        }
        Ok(())
    }
}
