//! Functions that are not inlined, and the calls of them.

use super::emit;
use super::statements::Statements;
use super::values::{At, Values, copies, declare_fixed};
use crate::ir::{FunctionId, Kind, Value};
use crate::passes::{Callee, Shape};
use cranelift_entity::PrimaryMap;

const PARAMETERS: &str = "Item *item, const u64 *variables, u32 stack, const u32 *arguments";

/// The C of an indirect function whose entry is `name`.
pub fn indirect_function(name: &str, root: FunctionId, callees: &[Callee]) -> String {
    let mut text = String::new();
    functions(&mut text, name, callees);
    emit!(text, "EXPORT Function {name} __attribute__((alias(\"{name}_{root}\")));");
    text
}

/// Prints the functions that belong to a kernel or an indirect function.
pub fn functions(out: &mut String, owner: &str, callees: &[Callee]) {
    callees.iter().for_each(|(id, _)| emit!(out, "static __attribute__((noinline)) Function {owner}_{id};"));
    for (id, f) in callees {
        emit!(out, "static u32 {owner}_{id}({PARAMETERS}) {{\nOPEN_FUNCTION;\n{}", declare_fixed([f], None));
        Statements { values: Values::scalar_path(f), slots: &PrimaryMap::new(), label: String::new(), owner, out }
            .function();
        emit!(out, "return STATUS_DONE;\n}}");
    }
}

impl Statements<'_> {
    pub fn call(&mut self, value: Value) {
        let (values, inst) = (&self.values, &self.values.f[value]);
        let call = |item: &str, args: &[String]| {
            let (function, variables, args) = match inst.kind {
                Kind::Call(id) => (format!("{}_{id}", self.owner), "variables".into(), args),
                _ => {
                    let descriptor = format!("((const Descriptor *){})", args[0]);
                    (format!("{descriptor}->function"), format!("{descriptor}->variables"), &args[1..])
                }
            };
            format!("{function}({item}, {variables}, {}, (const u32[]){{{}}});", args[0], args[1..].join(", "))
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
