//! Functions that are not inlined, and the calls of them.

use super::blocks::scalar_function;
use super::statements::{Statements, rounding_name};
use super::values::{At, declare_fixed};
use super::{Source, emit};
use crate::analysis::Shape;
use crate::ir::Callee;
use crate::ir::{FunctionId, Kind, Value};

const PARAMETERS: &str = "Item *item, const u64 *variables, u32 stack, const u32 *arguments";

/// The C of an indirect function whose entry is `name`. Its caller may have another default rounding.
pub fn indirect_function(source: &Source, name: &str, root: FunctionId, callees: &[Callee]) -> String {
    let mut text = String::new();
    functions(&mut text, source, name, callees);
    let ids = source.id_arguments("item->group", ["item->local_id[0]", "item->local_id[1]", "item->local_id[2]"]);
    emit!(text, "EXPORT u32 {name}({PARAMETERS}) {{");
    emit!(text, "u64 before = set_rounding({});", rounding_name(source.unit.rounding));
    emit!(text, "u32 status = {name}_{root}({ids}item, variables, stack, arguments);");
    emit!(text, "restore_rounding(before);\nreturn status;\n}}");
    text
}

/// Prints the functions that belong to a kernel or an indirect function.
pub fn functions(out: &mut String, source: &Source, owner: &str, callees: &[Callee]) {
    let header =
        |id| format!("static __attribute__((noinline)) u32 {owner}_{id}({}{PARAMETERS})", source.id_parameters());
    for (id, _) in callees {
        let name = &source.unit.routines[*id].name;
        source.rename(out, &format!("{owner}_{id}"), "function_", name, "");
        emit!(out, "{}{};", header(id), source.label(name));
    }
    for (id, f) in callees {
        let opening = format!("{} {{\nOPEN_FUNCTION;\n{}", header(id), declare_fixed([f], &[]));
        scalar_function(out, source, [owner, &format!("{owner}_{id}")], f, [&opening, ""]);
    }
}

impl Statements<'_> {
    /// On the scalar path.
    pub fn call(&mut self, value: Value) {
        let inst = &self.values.f[value];
        let all = Vec::from_iter(inst.args.iter().map(|&arg| self.values.own(arg, At::default())));
        let (start, variables, args) = if let Kind::Call(id) = inst.kind {
            let ids = self.source.id_arguments("group", ["x", "y", "z"]);
            (format!("{}_{id}({ids}", self.owner), "variables".into(), &all[..])
        } else {
            let descriptor = format!("((const Descriptor *){})", all[0]);
            (format!("{descriptor}->function("), format!("{descriptor}->variables"), &all[1..])
        };
        emit!(self.out, "{{ {start}item, {variables}, {}, (const u32[]){{{}}}); }}", args[0], args[1..].join(", "));
    }

    /// The callee's slots after the call. The gang is one vector.
    pub fn vector_call(&self, value: Value, callee: FunctionId) -> String {
        let values = &self.values;
        let inst = &values.f[value];
        let name = format!("{}_{callee}", self.owner);
        let mut text = format!("({{ {name}_state slots; ");
        let slots = self.callees.iter().filter(|it| it.id == callee).flat_map(|it| &it.body.slots);
        for ((slot, data), &arg) in slots.zip(&inst.args) {
            text +=
                &format!("slots.{slot} = {}; ", values.like(arg, data.shape.unwrap_or(Shape::UNIFORM), At::default()));
        }
        let mask = inst.mask.map_or("ALL".into(), |mask| values.vector(mask, At::default()));
        text + &format!("{name}(launch, group, x, y, z, private_memory, {mask}, &slots); slots; }})")
    }
}
