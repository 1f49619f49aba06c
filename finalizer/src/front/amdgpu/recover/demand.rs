//! Finds the lanes in which each value is needed, and drops the choices that make no difference to those.
//!
//! Each write to a vector register keeps the old value in inactive lanes. Mostly the register is then read only by lanes
//! that were active, and the old value is just what the register held before.

use super::conditions::{Conditions, EdgeId, condition_params};
use super::diagram::{ALWAYS, Formula, NEVER};
use crate::ir::{Block, Cfg, Function, Kind, Leaf, Op, Type, Value, WaveOp};
use cranelift_entity::SecondaryMap;

/// Each round takes the demands once more round the loops.
const MAX_ROUNDS: usize = 40;

struct Demand {
    conditions: Conditions,
    of: SecondaryMap<Value, Formula>,
    has_grown: bool,
}

pub fn drop_unneeded(f: &mut Function) {
    let (cfg, conditions) = Conditions::find(f);
    let mut demand = Demand { conditions, of: SecondaryMap::new(), has_grown: false };
    if !(0..MAX_ROUNDS).any(|_| demand.spread(f, &cfg)) {
        return;
    }
    // The formulas speak of the function as it was, so it changes only once all is decided.
    let mut changed = f.clone();
    for &block in &cfg.order {
        for &value in &f.blocks[block].body {
            for (index, &operand) in f[value].args.iter().enumerate() {
                let lanes = demand.for_operand(f, block, value, index);
                changed.insts[value].args[index] = demand.forward(f, &mut changed, operand, lanes);
            }
        }
        for (number, edge) in f.blocks[block].end.edges().iter().enumerate() {
            for (index, &arg) in edge.args.iter().enumerate() {
                let lanes = demand.for_argument(f, (block, number), index);
                let forwarded = demand.forward(f, &mut changed, arg, lanes);
                changed.blocks[block].end.edges_mut()[number].args[index] = forwarded;
            }
        }
    }
    *f = changed;
}

impl Demand {
    /// Goes backwards through the function once. Returns whether that is enough.
    fn spread(&mut self, f: &Function, cfg: &Cfg) -> bool {
        self.has_grown = false;
        for &block in cfg.order.iter().rev() {
            let data = &f.blocks[block];
            for (number, edge) in data.end.edges().iter().enumerate() {
                for (index, &arg) in edge.args.iter().enumerate() {
                    let lanes = self.for_argument(f, (block, number), index);
                    self.add(f, arg, lanes);
                }
            }
            data.end.condition().into_iter().for_each(|condition| self.add(f, condition, self.conditions.facts[block]));
            for &value in data.body.iter().rev() {
                for (index, &operand) in f[value].args.iter().enumerate() {
                    let lanes = self.for_operand(f, block, value, index);
                    self.add(f, operand, lanes);
                }
            }
        }
        !self.has_grown
    }

    fn add(&mut self, f: &Function, value: Value, lanes: Formula) {
        if f.as_leaf(value).is_some() || self.of[value] == ALWAYS {
            return;
        }
        let diagram = &mut self.conditions.diagram;
        let known_then = diagram.keep_atoms(lanes, self.conditions.atoms_at[value]);
        let all = diagram.or(self.of[value], known_then);
        let all = diagram.if_small(all).unwrap_or(ALWAYS);
        self.has_grown |= std::mem::replace(&mut self.of[value], all) != all && f[value].kind == Kind::Param;
    }

    /// The lanes among `lanes` in which a condition has a value, or else all of them.
    fn narrowed(&mut self, lanes: Formula, condition: Value, holds: bool) -> Formula {
        let Conditions { diagram, of, .. } = &mut self.conditions;
        let sides = if holds { [of[condition], lanes, NEVER] } else { [of[condition], NEVER, lanes] };
        let narrowed = diagram.choose(sides);
        diagram.if_small(narrowed).unwrap_or(lanes)
    }

    fn for_operand(&mut self, f: &Function, block: Block, value: Value, index: usize) -> Formula {
        let inst = &f[value];
        let own = self.of[value];
        let running = self.conditions.facts[block];
        match (inst.kind, index) {
            (Kind::Op(Op::Select), 1 | 2) => self.narrowed(own, inst.args[0], index == 1),
            // The first operand cannot be narrowed by the second as well: both might then be wrong where both are false.
            (Kind::Op(Op::And), 1) if inst.ty == Type::Bool => self.narrowed(own, inst.args[0], true),
            (Kind::Wave(WaveOp::FirstActive), 0) => self.narrowed(running, inst.args[1], true),
            (Kind::Wave(WaveOp::Shuffle), 1) => own,
            (Kind::Wave(op), _) if !op.crosses_lanes() => own,
            (Kind::Op(_) | Kind::Rounded(..) | Kind::Math(_), _) => own,
            _ => running,
        }
    }

    /// What a parameter's demand says of the block's own conditions, it says here of those that the edge passes.
    fn for_argument(&mut self, f: &Function, id @ (from, number): EdgeId, index: usize) -> Formula {
        let edge = &f.blocks[from].end.edges()[number];
        let wanted = self.of[f.blocks[edge.block].params[index]];
        let taking = self.conditions.on_edge(f, id);
        let diagram = &mut self.conditions.diagram;
        let earlier = diagram.keep_atoms(wanted, self.conditions.atoms_before[edge.block]);
        let both = diagram.and(earlier, taking);
        let mut lanes = diagram.if_small(both).unwrap_or(earlier);
        for (place, param) in condition_params(f, edge.block).filter(|_| wanted != ALWAYS && wanted != NEVER) {
            if let Some(holds) = self.conditions.diagram.decide(wanted, self.conditions.of[param]) {
                lanes = self.narrowed(lanes, edge.args[place], holds);
            }
        }
        lanes
    }

    /// A value that is the same in these lanes. A leaf is made in `changed`.
    fn forward(&mut self, f: &Function, changed: &mut Function, mut value: Value, lanes: Formula) -> Value {
        let Conditions { diagram, of, .. } = &mut self.conditions;
        if f[value].ty == Type::Bool
            && let Some(holds) = diagram.decide(lanes, of[value])
        {
            return changed.leaf(Leaf::Const(holds.into()), Type::Bool);
        }
        if lanes == NEVER {
            return changed.leaf(Leaf::Undef, f[value].ty);
        }
        loop {
            value = match f.as_op(value) {
                Some((Op::Select, &[condition, yes, no])) => match diagram.decide(lanes, of[condition]) {
                    Some(true) => yes,
                    Some(false) => no,
                    None => return value,
                },
                Some((Op::And, &[first, second])) if f[value].ty == Type::Bool && diagram.implies(lanes, of[first]) => second,
                _ => return value,
            };
        }
    }
}
