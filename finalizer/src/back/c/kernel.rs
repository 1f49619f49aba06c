//! A kernel's C functions: its bodies, their guards, and the entry that describes them to the agent.

use super::blocks::{formula, scalar_function};
use super::statements::rounding_name;
use super::values::declare_fixed;
use super::{Source, calls, emit, gangs, math};
use crate::gang::Formula;
use crate::ir::{Function, KernelSource, Kind, Rounding};
use crate::pipeline::{Code, Gangs, Plan};
use gangway_code_object::Debug;

pub const BODY_PARAMETERS: &str = "const Launch *launch, const Group *group, u32 left, u32 right, u32 top, u32 bottom";
pub const OPENING: &str =
    "const volatile u32 *const cancel = launch->cancel;\nconst u64 *const variables = launch->variables;\n";

pub struct Kernel<'a> {
    pub source: &'a Source<'a>,
    /// In the source, and that of its entry.
    pub name: &'a str,
    pub entry: &'a str,
    /// The C for a work-item's bytes of private memory.
    pub private_size: String,
    /// On the scalar path, work-items are added to a work-group until it is a multiple of this.
    pub padding: u32,
}

/// A kernel's C, and the initializers of the structures that describe its bodies.
#[derive(Default)]
struct Printed {
    /// What can be compiled apart from the rest.
    separate: Vec<String>,
    /// The entry goes after this.
    main: String,
    bodies: Vec<String>,
    scalar_alternative: Option<String>,
    /// The body for packed work-groups, and its bytes of private memory.
    packed: Option<(String, u32)>,
}

/// The C of a kernel whose entry is `entry`, as texts that can be compiled apart.
pub fn kernel(source: &Source, kernel: &KernelSource, entry: &str, plan: &Plan) -> Vec<String> {
    let private_size =
        if plan.frame.has_stack { "launch->private_segment_size".into() } else { plan.frame.private_size.to_string() };
    let padding = if kernel.has_whole_waves { kernel.sub_group_size } else { 1 };
    let own = &Kernel { source, name: &kernel.symbol.name, entry, private_size, padding };
    let mut printed = Printed::default();
    match &plan.code {
        Code::Scalar { function, callees, waits, .. } => {
            calls::functions(&mut printed.main, source, entry, callees);
            printed.bodies.push(scalar(&mut printed.main, own, function, *waits, "0"));
        }
        Code::Gangs(code) => print_gangs(&mut printed, own, code),
    }
    print_entry(&mut printed, own, plan.code.waits(), kernel.flushes);
    let routines = define_routines(source, plan);
    printed.separate.into_iter().chain([printed.main]).map(|text| routines.clone() + &text).collect()
}

fn print_gangs(printed: &mut Printed, kernel: &Kernel, code: &Gangs) {
    let Some((general, fast)) = code.bodies.split_last() else { return };
    let general_name = format!("{}_general", kernel.entry);
    let mut shared = gangs::declare_body(kernel, &general_name, "_general", general);
    shared.extend(code.callees.iter().map(|callee| gangs::declare_callee(kernel, callee)));
    printed.main += &shared;
    for (number, body) in fast.iter().enumerate() {
        let name = format!("{}_fast{number}", kernel.entry);
        let declarations = gangs::declare_body(kernel, &name, "_fast", body);
        let mut text = shared.clone() + &declarations;
        gangs::print_body(&mut text, kernel, &name, &general_name, body, &code.callees);
        printed.separate.push(text);
        printed.main += &declarations;
        let guard = guard(&mut printed.main, kernel.source, &name, body.guard.as_ref());
        printed.bodies.push(gangs::describe_body(&name, &guard, body));
    }
    for callee in &code.callees {
        gangs::print_callee(printed.separate.push_mut(shared.clone()), kernel, callee, &code.callees);
    }
    gangs::print_body(&mut printed.main, kernel, &general_name, &general_name, general, &code.callees);
    printed.bodies.push(gangs::describe_body(&general_name, "0", general));
    if let Some(packed) = &code.packed {
        let name = format!("{}_packed", kernel.entry);
        let kernel = &Kernel { private_size: packed.private_size.to_string(), ..*kernel };
        let declarations = gangs::declare_body(kernel, &name, "_packed", &packed.body);
        gangs::print_body(printed.separate.push_mut(declarations.clone()), kernel, &name, &name, &packed.body, &[]);
        printed.main += &declarations;
        printed.packed = Some((gangs::describe_body(&name, "0", &packed.body), packed.private_size));
    }
    if let Some(alternative) = &code.scalar_alternative {
        let name = format!("{}_scalar", kernel.entry);
        let guard = guard(&mut printed.main, kernel.source, &name, alternative.guard.as_ref());
        printed.scalar_alternative = Some(scalar(&mut printed.main, kernel, &alternative.function, false, &guard));
    }
}

fn print_entry(printed: &mut Printed, kernel: &Kernel, waits: bool, flushes: bool) {
    let out = &mut printed.main;
    let alternative = printed.scalar_alternative.as_ref().map_or("0".into(), |body| format!("&(const Body){body}"));
    emit!(out, "EXPORT u32 {}(const Launch *launch, void *worker, u64 first, u64 count) {{", kernel.entry);
    emit!(out, "static const Body bodies[] = {{{}}};", printed.bodies.join(", "));
    let count = printed.bodies.len();
    emit!(out, "Plan plan = {{bodies, {count}, {}, {}, {alternative}}};", kernel.private_size, u32::from(waits));
    if let Some((body, private_size)) = &printed.packed {
        emit!(out, "static const Body packed = {body};");
        emit!(out, "if (launch->packs_groups) plan = (Plan){{&packed, 1, {private_size}, 0, 0}};");
    }
    let run = "launch->services->run_groups(launch, worker, &plan, first, count)";
    let rounding = kernel.source.unit.rounding;
    if rounding == Rounding::Nearest && !flushes {
        return emit!(out, "return {run};\n}}");
    }
    emit!(out, "u64 before = set_rounding({});", rounding_name(rounding));
    emit!(out, "{}u32 status = {run};", if flushes { "start_flushing();\n" } else { "" });
    emit!(out, "restore_rounding(before);\nreturn status;\n}}");
}

fn define_routines(source: &Source, plan: &Plan) -> String {
    let lanes = match &plan.code {
        Code::Scalar { .. } => None,
        Code::Gangs(gangs) => Some(gangs.bodies[0].layout.lanes),
    };
    let mut text = String::new();
    plan.routines.iter().for_each(|routine| math::define_routine(&mut text, source, routine, lanes));
    text
}

/// Prints a body on the scalar path, and returns its description.
fn scalar(out: &mut String, kernel: &Kernel, f: &Function, waits: bool, guard: &str) -> String {
    let Kernel { source, entry: name, private_size, padding, .. } = kernel;
    let parameters = "const Launch *launch, const Group *group, u64 x, u64 y, u64 z, u64 private_memory";
    let header = format!("static u32 {name}_item({}{parameters})", source.id_parameters());
    for (own, suffix) in [("item", ""), ("start", "_start"), ("body", "_scalar")] {
        source.rename(out, &format!("{name}_{own}"), "kernel_", kernel.name, suffix);
    }
    let fixed = declare_fixed([f], &[]);
    let description = format!("{{{name}_body, {guard}, {padding}, 1, 0, 0}}");
    let has_item = f.contains(|kind| kind.is_call() || *kind == Kind::Detected);
    let new_item = if has_item { "Item *const item = NEW_ITEM(x, y, z, private_memory);\n" } else { "" };
    let body = format!("static u32 {name}_body({BODY_PARAMETERS}) {{");
    let each = "const u64 private_memory = group->private_memory;\nFOR_GANGS(1, 1)";
    // Without a function for each work-item, the arguments are read once for the whole group.
    if !waits && source.debug != Debug::Full {
        let opening = format!("{body}\n{OPENING}{fixed}{each} {{\n{new_item}");
        scalar_function(out, source, [name, &format!("{name}_body")], f, [&opening, "}\n"]);
        return description;
    }
    emit!(out, "{header}{};", source.label(kernel.name));
    let opening = format!("{header} {{\n{OPENING}{fixed}{new_item}");
    scalar_function(out, source, [name, &format!("{name}_item")], f, [&opening, ""]);
    let item =
        format!("{name}_item({}launch, group, x, y, z, private_memory)", source.id_arguments("group", ["x", "y", "z"]));
    let run = if waits {
        emit!(out, "static void {name}_start(void *pointer, u32 index) {{");
        emit!(out, "OPEN_ITEM(pointer, index, {private_size});\nif (LIKELY(!*launch->cancel)) {item};\n}}");
        format!("return run_items(group, {padding}, {name}_start);")
    } else {
        format!("{each} {item};\nreturn STATUS_DONE;")
    };
    emit!(out, "{body}\n{run}\n}}");
    description
}

/// Prints the guard of a body, if it has one, and returns the C of the pointer to that.
fn guard(out: &mut String, source: &Source, body: &str, guard: Option<&Formula>) -> String {
    let Some(guard) = guard else { return "0".into() };
    emit!(out, "static u32 {body}_guard(const Launch *launch, const Group *group) {{");
    let holds = formula(out, source, guard).concat();
    emit!(out, "return {holds};\n}}");
    format!("{body}_guard")
}
