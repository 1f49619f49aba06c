//! Functions that are not inlined, and the calls of them.

use super::blocks::scalar_function;
use super::statements::{Statements, rounding_name};
use super::values::{At, copies, declare_fixed};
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
        let opening = format!("{} {{\nOPEN_FUNCTION;\n{}", header(id), declare_fixed([f], None));
        scalar_function(out, source, [owner, &format!("{owner}_{id}")], f, [&opening, ""], None);
    }
}

impl Statements<'_> {
    pub fn call(&mut self, value: Value) {
        let values = &self.values;
        let inst = &self.values.f[value];
        let call = |item: &str, args: &[String]| {
            let (start, variables, args) = match inst.kind {
                Kind::Call(id) => {
                    let ids = self.source.id_arguments("group", ["x", "y", "z"]);
                    (format!("{}_{id}({ids}", self.owner), "variables".into(), args)
                }
                _ => {
                    let descriptor = format!("((const Descriptor *){})", args[0]);
                    (format!("{descriptor}->function("), format!("{descriptor}->variables"), &args[1..])
                }
            };
            format!("{start}{item}, {variables}, {}, (const u32[]){{{}}});", args[0], args[1..].join(", "))
        };
        if values.shapes.is_none() {
            let args: Vec<String> = inst.args.iter().map(|&arg| values.own(arg, At::default())).collect();
            return emit!(self.out, "{{ {} }}", call("item", &args));
        }
        for at in copies(Shape { by_row: true, ..Shape::VECTOR }, values.layout) {
            let mut arrays = String::new();
            let args: Vec<String> = inst.args.iter().map(|&arg| values.lane(arg, at, &mut arrays)).collect();
            let (args, place) = args.split_at(args.len() - 4);
            let call = call(&format!("NEW_ITEM({})", place.join(", ")), args);
            emit!(self.out, "{{ {arrays}FOR_LANES({}) {call} }}", values.active_lanes(value, at));
        }
    }
}
