//! Calls of mathematical functions: the agent's, and the routines that a kernel has for those that it calls often.

use super::statements::Statements;
use super::values::{At, Held, Values, c_type, held};
use super::{Source, emit};
use crate::analysis::Shape;
use crate::gang::Layout;
use crate::ir::{Location, Math, Type, Value};
use crate::lower::math::Routine;
use gangway_code_object::abi::Library;
use std::collections::BTreeSet;

fn routine_name(math: Math, ty: Type, held: Held) -> String {
    format!("gangway_{math:?}_{}", c_type(ty, held))
}

/// Defines a routine for scalars and, given the `lanes`, for vectors. The text may be repeated.
pub fn define_routine(out: &mut String, source: &Source, routine: &Routine, lanes: Option<u32>) {
    let f = &routine.function;
    if let Some(lanes) = lanes {
        define(out, source, routine, Values::in_gangs(f, &routine.shapes, Layout::single(lanes)), Shape::VECTOR);
    }
    define(out, source, routine, Values::scalar_path(f), Shape::UNIFORM);
}

fn define(out: &mut String, source: &Source, routine: &Routine, values: Values, shape: Shape) {
    let name = routine_name(routine.math, routine.ty, held(shape));
    let mut slots = routine.slots.clone();
    slots.values_mut().for_each(|slot| slot.shape = Some(shape));
    let typed = Vec::from_iter(slots.iter().map(|(slot, data)| (slot, c_type(data.ty, held(shape)))));
    let Some(((result, result_type), parameters)) = typed.split_last() else { return };
    let parameters = String::from_iter(parameters.iter().map(|(slot, ty)| format!(", {ty} {slot}")));
    emit!(out, "#ifndef {name}\n#define {name} {name}");
    emit!(out, "ROUTINE {result_type} {name}(const Launch *launch{parameters}) {{\n{result_type} next_{result};");
    let label = String::new();
    let outer = BTreeSet::new();
    Statements { values, slots: &slots, label, outer, owner: "", callees: &[], source, out }.function(&name);
    source.line(out, Location::default());
    emit!(out, "return next_{result};\n}}\n#endif");
}

impl Statements<'_> {
    /// A [`Kind::Math`](crate::ir::Kind::Math) that has a routine.
    pub fn call_routine(&self, value: Value, math: Math, at: At) -> String {
        let values = &self.values;
        let args = &values.f[value].args;
        let shape = values.shape(value);
        let name = routine_name(math, values.f[args[0]].ty, held(shape));
        let mask = if shape.is_vector() { self.lanes_in_use(value, at) } else { "1".into() };
        let args = Vec::from_iter(args.iter().map(|&arg| values.like(arg, shape, at)));
        format!("{name}(launch, {mask}, {})", args.join(", "))
    }

    /// A [`Kind::Library`](crate::ir::Kind::Library).
    pub fn library(&self, value: Value, function: Library, at: At) -> String {
        let values = &self.values;
        let shape = values.shape(value);
        let [is_needed, otherwise, x, y] =
            [0, 1, 2, 3].map(|index| values.like(values.f[value].args[index], shape, at));
        let ty = self.type_of(value);
        let number = function as u32;
        if !shape.is_vector() {
            return format!("SELDOM({is_needed}) ? ({ty})launch->services->library({number}, {x}, {y}) : {otherwise}");
        }
        let helper = if values.f.always_calls_library(value) { "library" } else { "rare_library" };
        let lanes = format!("mask_bits({is_needed} & {})", self.lanes_in_use(value, at));
        format!("{helper}_{ty}(launch, {number}, {lanes}, {otherwise}, {x}, {y})")
    }

    /// The mask of a pure instruction. It does not hold for a value that rows share, if their masks differ.
    fn lanes_in_use(&self, value: Value, at: At) -> String {
        let values = &self.values;
        let mask = values.f[value].mask.filter(|&mask| values.shape(value).by_row || !values.shape(mask).by_row);
        mask.map_or("ALL".into(), |mask| values.vector(mask, at))
    }
}
