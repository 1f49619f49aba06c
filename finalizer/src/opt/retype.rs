//! Finds the floats in a source whose registers are untyped bits.
//!
//! Parameters, choices and loads only pass bits on. Those that are connected form a web, and a web becomes floating
//! point if floats enter or leave it and no integer arithmetic feeds it. Bit casts go around each member, and
//! simplifying cancels them.

use crate::ir::{Function, Inst, Kind, Op, Rewrite, Value};
use cranelift_entity::SecondaryMap;

pub fn retype(f: &mut Function) {
    let order = f.reachable();
    let floats = float_members(f, &order);
    for &block in &order {
        let mut end = std::mem::take(&mut f.blocks[block].end);
        for edge in end.edges_mut() {
            for (index, arg) in edge.args.iter_mut().enumerate() {
                if floats[f.blocks[edge.block].params[index]] {
                    let ty = f[*arg].ty.as_float();
                    *arg = f.at(block).bitcast(ty, *arg);
                }
            }
        }
        f.blocks[block].end = end;
    }
    f.rewrite(|b, value| {
        if !floats[value] {
            return Rewrite::Keep;
        }
        let mut inst = b.f[value].clone();
        inst.ty = inst.ty.as_float();
        if inst.kind == Kind::Op(Op::Select) {
            inst.args[1..].iter_mut().for_each(|arm| *arm = b.bitcast(inst.ty, *arm));
        }
        let float = b.append(inst);
        Rewrite::Replace(b.bits(float))
    });
    for &block in &order {
        for (index, param) in f.blocks[block].params.clone().into_iter().enumerate().filter(|&(_, param)| floats[param])
        {
            let ty = f[param].ty;
            let float = f.insts.push(Inst::new(Kind::Param, ty.as_float(), &[]));
            f.blocks[block].params[index] = float;
            f.insts[param] = Inst::new(Kind::Op(Op::Bitcast), ty, &[float]);
            f.blocks[block].body.insert(0, param);
        }
    }
}

fn float_members(f: &Function, order: &[crate::ir::Block]) -> SecondaryMap<Value, bool> {
    let is_member = |value: Value| match f[value].kind {
        Kind::Param | Kind::Op(Op::Select) => f[value].ty.is_int(),
        Kind::Load(access) => f[value].ty.is_int() && access.width.bytes() >= 4,
        _ => false,
    };
    let mut flows = Vec::new();
    let mut seeds = Vec::new();
    for &block in order {
        for edge in f.blocks[block].end.edges() {
            flows.extend(edge.args.iter().copied().zip(f.blocks[edge.block].params.iter().copied()));
        }
        for &value in &f.blocks[block].body {
            match f.as_op(value) {
                Some((Op::Select, &[_, yes, no])) => flows.extend([(yes, value), (no, value)]),
                Some((Op::Bitcast, &[from])) if is_member(from) => seeds.push(from),
                _ => {}
            }
        }
    }
    let mut neighbours = SecondaryMap::<Value, Vec<Value>>::new();
    let mut integers = Vec::new();
    for (from, to) in flows.into_iter().filter(|&(_, to)| is_member(to)) {
        match f[from].kind {
            _ if is_member(from) => {
                neighbours[from].push(to);
                neighbours[to].push(from);
            }
            Kind::Op(Op::Bitcast) => seeds.push(to),
            Kind::Leaf(_) => {}
            _ => integers.push(to),
        }
    }
    let mut seen = SecondaryMap::<Value, bool>::new();
    let mut floats = SecondaryMap::new();
    for (mut waiting, is_float) in [(integers, false), (seeds, true)] {
        while let Some(value) = waiting.pop() {
            if !std::mem::replace(&mut seen[value], true) {
                floats[value] = is_float;
                waiting.extend(&neighbours[value]);
            }
        }
    }
    floats
}
