//! A kernel's C functions: its bodies, their guards, and the entry that describes them to the agent.

use super::statements::{Statements, rounding_name};
use super::values::{At, Values, c_type, copies, copy_name, declare_fixed, form};
use super::{calls, emit};
use crate::ir::{Function, Kind, Rounding};
use crate::passes::{Body, Code, Guard, Plan, Shape};
use cranelift_entity::PrimaryMap;

const BODY_PARAMETERS: &str = "const Launch *launch, const Group *group, u32 left, u32 right, u32 top, u32 bottom";
const OPENING: &str =
    "const volatile u32 *const cancel = launch->cancel;\nconst u64 *const variables = launch->variables;\n";

/// The C of a kernel whose entry is `name`.
pub fn kernel(name: &str, plan: &Plan, rounding: Rounding) -> String {
    let mut text = String::new();
    let (out, frame) = (&mut text, plan.frame);
    let private_size =
        &if frame.has_stack { "launch->private_segment_size".into() } else { frame.private_size.to_string() };
    calls::functions(out, name, &plan.functions);
    let (bodies, waits) = match &plan.code {
        Code::Scalar { function, waits, .. } => (vec![scalar(out, name, function, *waits, private_size)], *waits),
        Code::Gangs { bodies } => {
            let describe = |(number, body)| gangs(out, name, number, body, private_size);
            (bodies.iter().enumerate().map(describe).collect(), bodies.iter().any(|body| body.regions.len() > 1))
        }
    };
    emit!(out, "EXPORT u32 {name}(const Launch *launch, void *worker, u64 first, u64 count) {{");
    emit!(out, "static const Body bodies[] = {{{}}};", bodies.join(", "));
    emit!(out, "const Plan plan = {{bodies, {}, {private_size}, {}}};", bodies.len(), u32::from(waits));
    let run = "launch->services->run_groups(launch, worker, &plan, first, count)";
    if rounding == Rounding::Nearest {
        emit!(out, "return {run};\n}}");
    } else {
        emit!(out, "u64 before = set_rounding({});\nu32 status = {run};", rounding_name(rounding));
        emit!(out, "restore_rounding(before);\nreturn status;\n}}");
    }
    text
}

/// Prints a body on the scalar path, and returns its description.
fn scalar(out: &mut String, name: &str, f: &Function, waits: bool, private_size: &str) -> String {
    let parameters = "const Launch *launch, const Group *group, u64 x, u64 y, u64 z, u64 private_memory";
    emit!(out, "static u32 {name}_item({parameters}) {{\n{OPENING}{}", declare_fixed([f], None));
    if f.contains(|kind| kind.is_call() || *kind == Kind::Detected) {
        emit!(out, "Item *const item = NEW_ITEM(x, y, z, private_memory);");
    }
    Statements { values: Values::scalar_path(f), slots: &PrimaryMap::new(), label: String::new(), owner: name, out }
        .function();
    emit!(out, "return STATUS_DONE;\n}}");
    let run = if waits {
        emit!(out, "static void {name}_start(void *group, u32 index) {{");
        emit!(out, "START_ITEM({name}_item, group, index, {private_size});\n}}");
        format!("return run_items(group, {name}_start);")
    } else {
        let item = format!("{name}_item(launch, group, x, y, z, group->private_memory)");
        format!("FOR_GANGS(1, 1) {item};\nreturn STATUS_DONE;")
    };
    emit!(out, "static u32 {name}_body({BODY_PARAMETERS}) {{\n{run}\n}}");
    format!("{{{name}_body, 0, 1, 1, 0, 0}}")
}

/// Prints a body of gangs, and returns its description.
fn gangs(out: &mut String, owner: &str, number: usize, body: &Body, private_size: &str) -> String {
    let name = format!("{owner}_body{number}");
    let (mut kept, mut shared, mut handover) = (String::new(), String::new(), String::new());
    for (slot, data) in &body.slots {
        let shape = data.shape.unwrap_or(Shape::UNIFORM);
        let ty = c_type(data.ty, form(shape));
        if data.is_shared {
            shared += &format!("{ty} {slot} = 0, next_{slot} = 0;\n");
            handover += &format!("{slot} = next_{slot}; ");
        } else {
            let field = |at| format!("{ty} {}; ", copy_name(slot, shape, body.layout, at));
            kept.extend(copies(shape, body.layout).into_iter().map(field));
        }
    }
    emit!(out, "typedef struct {{ {kept}}} {name}_state;\nstatic u32 {name}({BODY_PARAMETERS}) {{");
    emit!(out, "{OPENING}{}{shared}", declare_fixed(body.regions.iter().map(|(f, _)| f), None));
    emit!(out, "const u64 all_private = group->private_memory;\n{name}_state *const states = (void *)group->state;");
    let (width, rows) = (body.layout.width(), body.layout.rows);
    for (number, (f, shapes)) in body.regions.iter().enumerate() {
        let each = if body.regions.len() > 1 { "FOR_WAITING_GANGS" } else { "FOR_GANGS" };
        emit!(out, "region{number}: {{\nu32 resume = 0;\n{each}({width}, {rows}) {{");
        emit!(out, "const mask active = first_lanes(right - x);");
        emit!(out, "const u64 private_memory = all_private + gang * {} * {private_size};", body.layout.size());
        emit!(out, "{name}_state *const state = states + gang;");
        let values = Values { f, shapes: Some(shapes), layout: body.layout };
        Statements { values, slots: &body.slots, label: format!("r{number}"), owner, out }.function();
        emit!(out, "}}\n{handover}");
        for value in f.instructions(&f.reachable()) {
            if let Kind::Resume(next) = f[value].kind {
                emit!(out, "if (resume == {next} && LIKELY(!*cancel)) goto region{next};");
            }
        }
        emit!(out, "return STATUS_DONE;\n}}");
    }
    emit!(out, "}}");
    let guard = body.guard.as_ref().map_or("0".into(), |own| guard(out, &format!("{name}_guard"), own));
    format!("{{{name}, {guard}, {width}, {rows}, {}, sizeof({name}_state)}}", u32::from(body.layout.is_masked))
}

fn guard(out: &mut String, name: &str, guard: &Guard) -> String {
    let values = Values::scalar_path(&guard.function);
    let holds = values.own(guard.holds, At::default());
    emit!(out, "static u32 {name}(const Launch *launch, const Group *group) {{");
    emit!(out, "{}", declare_fixed([&guard.function], Some(guard.holds)));
    Statements { values, slots: &PrimaryMap::new(), label: String::new(), owner: name, out }.function();
    emit!(out, "return {holds};\n}}");
    name.into()
}
