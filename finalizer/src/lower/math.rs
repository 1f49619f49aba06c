//! Turns calls of mathematical functions into their formulas, or into calls of one copy where there are many.

use crate::analysis::{Shape, Shapes, SlotData, Slots, shape};
use crate::ir::{Function, Kind, Math, Rewrite, Type};
use crate::opt::simplify;
use crate::target::{Machine, budget};
use crate::{Result, limits, math};

/// A formula with fewer operations than this takes GCC no longer than a call.
const MIN_SIZE: usize = 14;

/// A formula as a function of its own, for a scalar or for one vector.
pub struct Routine {
    pub math: Math,
    /// The type of the first argument.
    pub ty: Type,
    /// It restores its parameters from all of the slots but the last, and saves its result in that.
    pub function: Function,
    pub shapes: Shapes,
    /// The mask, the arguments and the result.
    pub slots: Slots,
}

/// Replaces the calls that constant arguments make much cheaper. That may change the last bits of a result.
pub fn specialize(f: &mut Function, machine: &'static Machine) {
    f.rewrite(|b, value| {
        let inst = b.f[value].clone();
        let Kind::Math(function) = inst.kind else { return Rewrite::Keep };
        math::specialize(b, function, &inst.args, machine).map_or(Rewrite::Keep, Rewrite::Replace)
    });
}

/// The routines for the formulas that some functions would have too many copies of.
pub fn choose_routines(functions: &[&Function], machine: &'static Machine) -> Vec<Routine> {
    let mut calls: Vec<(Math, Vec<Type>, usize)> = Vec::new();
    let instructions = |&f| Vec::from_iter(Function::instructions(f, &f.reachable()).map(|value| (f, value)));
    for (f, value) in functions.iter().flat_map(instructions) {
        let Kind::Math(function) = f[value].kind else { continue };
        let types = Vec::from_iter(f[value].args.iter().map(|&arg| f[arg].ty));
        match calls.iter_mut().find(|known| known.0 == function && known.1 == types) {
            Some((.., count)) => *count += 1,
            None => calls.push((function, types, 1)),
        }
    }
    let mut routines = Vec::new();
    for (function, types, count) in calls.into_iter().filter(|&(.., count)| count > 1) {
        let routine = routine(function, &types, machine);
        let size = routine.size();
        if size >= MIN_SIZE && (count - 1) * size * (routine.ty.bits() / 32) as usize > budget::FORMULA_COPIES {
            routines.push(routine);
        }
    }
    routines
}

/// Replaces every call but those of the `routines`.
pub fn expand(f: &mut Function, routines: &[Routine], machine: &'static Machine) -> Result<()> {
    let mut growth = Ok(());
    f.rewrite(|b, value| {
        let inst = b.f[value].clone();
        let Kind::Math(function) = inst.kind else { return Rewrite::Keep };
        let has_routine = routines.iter().any(|it| it.math == function && it.ty == b.ty(inst.args[0]));
        if has_routine || growth.is_err() {
            return Rewrite::Keep;
        }
        growth = limits::check_growth(b.f.insts.len());
        Rewrite::Replace(math::expand(b, function, &inst.args, machine))
    });
    growth
}

fn routine(math: Math, types: &[Type], machine: &'static Machine) -> Routine {
    let mut slots = Slots::new();
    let mut add_slot = |ty| slots.push(SlotData { ty, shape: Some(Shape::VECTOR), is_shared: true });
    let mut function = Function::default();
    let b = &mut function.at(function.entry);
    let mask = b.push(Kind::Restore(add_slot(Type::Bool)), Type::Bool, &[]);
    let args = Vec::from_iter(types.iter().map(|&ty| b.push(Kind::Restore(add_slot(ty)), ty, &[])));
    let result = math::expand(b, math, &args, machine);
    b.effect(Kind::Save(add_slot(b.ty(result))), &[result]);
    for inst in function.insts.values_mut().filter(|inst| inst.kind.takes_mask()) {
        inst.mask = Some(mask);
    }
    simplify(&mut function);
    let shapes = shape::analyze(&function, None, &mut slots);
    Routine { math, ty: types[0], function, shapes, slots }
}

impl Routine {
    fn size(&self) -> usize {
        let f = &self.function;
        let counts = |kind| matches!(kind, Kind::Op(op) if op.cost() > 0);
        f.instructions(&f.reachable()).filter(|&value| counts(f[value].kind)).count()
    }
}
