//! A kernel's C functions: its bodies, their guards, and the entry that describes them to the agent.

use super::blocks::{scalar_function, weight};
use super::parts::{Parts, Piece};
use super::statements::{Statements, rounding_name};
use super::values::{Form, Values, c_type, copies, copy_name, declare_fixed, form};
use super::{Source, calls, emit, math};
use crate::analysis::Shape;
use crate::gang::{Body, Guard};
use crate::ir::{Function, KernelSource, Kind, Location, Rounding};
use crate::pipeline::{Code, Plan};
use gangway_code_object::Debug;
use std::collections::BTreeSet;

const BODY_PARAMETERS: &str = "const Launch *launch, const Group *group, u32 left, u32 right, u32 top, u32 bottom";
const OPENING: &str =
    "const volatile u32 *const cancel = launch->cancel;\nconst u64 *const variables = launch->variables;\n";

/// What the loop over gangs adds to a region's [`weight`].
const REGION_WEIGHT: usize = 100;

struct Kernel<'a> {
    source: &'a Source<'a>,
    /// In the source, and that of its entry.
    name: &'a str,
    entry: &'a str,
    /// The C for a work-item's bytes of private memory.
    private_size: String,
}

/// The C of a kernel whose entry is `name`, as texts that can be compiled apart.
pub fn kernel(source: &Source, kernel: &KernelSource, name: &str, plan: &Plan) -> Vec<String> {
    let mut texts = Vec::new();
    let mut text = String::new();
    let out = &mut text;
    let frame = plan.frame;
    let rounding = source.unit.rounding;
    let private_size =
        if frame.has_stack { "launch->private_segment_size".into() } else { frame.private_size.to_string() };
    let flushes = kernel.flushes;
    let kernel = &Kernel { source, name: &kernel.symbol.name, entry: name, private_size };
    calls::functions(out, source, name, &plan.functions);
    let (bodies, waits) = match &plan.code {
        Code::Scalar { function, waits, .. } => (vec![scalar(out, kernel, function, *waits)], *waits),
        Code::Gangs { bodies, .. } => {
            let describe = |(number, body): (usize, &Body)| {
                let is_general = number + 1 == bodies.len();
                let (name, declarations) = declare_body(kernel, is_general, body);
                out.push_str(&declarations);
                // A fast body stands alone, unless it calls the kernel's functions.
                let own =
                    if is_general || !plan.functions.is_empty() { &mut *out } else { texts.push_mut(declarations) };
                gangs(own, kernel, &name, is_general, body);
                describe_body(out, source, &name, body)
            };
            (bodies.iter().enumerate().map(describe).collect(), bodies.iter().any(|body| body.regions.len() > 1))
        }
    };
    let mut rival = "0".to_owned();
    if let Code::Gangs { rival: Some(function), .. } = &plan.code {
        rival = format!("&(const Body){}", scalar(out, kernel, function, false));
    }
    emit!(out, "EXPORT u32 {name}(const Launch *launch, void *worker, u64 first, u64 count) {{");
    emit!(out, "static const Body bodies[] = {{{}}};", bodies.join(", "));
    emit!(
        out,
        "const Plan plan = {{bodies, {}, {}, {}, {rival}}};",
        bodies.len(),
        kernel.private_size,
        u32::from(waits)
    );
    let run = "launch->services->run_groups(launch, worker, &plan, first, count)";
    if rounding == Rounding::Nearest && !flushes {
        emit!(out, "return {run};\n}}");
    } else {
        emit!(out, "u64 before = set_rounding({});", rounding_name(rounding));
        emit!(out, "{}u32 status = {run};", if flushes { "start_flushing();\n" } else { "" });
        emit!(out, "restore_rounding(before);\nreturn status;\n}}");
    }
    texts.push(text);
    let routines = define_routines(source, plan);
    texts.into_iter().map(|text| routines.clone() + &text).collect()
}

fn define_routines(source: &Source, plan: &Plan) -> String {
    let lanes = match &plan.code {
        Code::Scalar { .. } => None,
        Code::Gangs { bodies, .. } => Some(bodies[0].layout.lanes),
    };
    let mut text = String::new();
    plan.routines.iter().for_each(|routine| math::define_routine(&mut text, source, routine, lanes));
    text
}

/// Prints a body on the scalar path, and returns its description.
fn scalar(out: &mut String, kernel: &Kernel, f: &Function, waits: bool) -> String {
    let Kernel { source, entry: name, private_size, .. } = kernel;
    let parameters = "const Launch *launch, const Group *group, u64 x, u64 y, u64 z, u64 private_memory";
    let header = format!("static u32 {name}_item({}{parameters})", source.id_parameters());
    for (own, suffix) in [("item", ""), ("start", "_start"), ("body", "_scalar")] {
        source.rename(out, &format!("{name}_{own}"), "kernel_", kernel.name, suffix);
    }
    let fixed = declare_fixed([f], None);
    let description = format!("{{{name}_body, 0, 1, 1, 0, 0}}");
    let has_item = f.contains(|kind| kind.is_call() || *kind == Kind::Detected);
    let new_item = if has_item { "Item *const item = NEW_ITEM(x, y, z, private_memory);\n" } else { "" };
    let body = format!("static u32 {name}_body({BODY_PARAMETERS}) {{");
    let each = "const u64 private_memory = group->private_memory;\nFOR_GANGS(1, 1)";
    // Without a function for each work-item, the arguments are read once for the whole group.
    if !waits && source.debug != Debug::Full {
        let opening = format!("{body}\n{OPENING}{fixed}{each} {{\n{new_item}");
        scalar_function(out, source, [name, &format!("{name}_body")], f, [&opening, "}\n"], None);
        return description;
    }
    emit!(out, "{header}{};", source.label(kernel.name));
    let opening = format!("{header} {{\n{OPENING}{fixed}{new_item}");
    scalar_function(out, source, [name, &format!("{name}_item")], f, [&opening, ""], None);
    let item =
        format!("{name}_item({}launch, group, x, y, z, private_memory)", source.id_arguments("group", ["x", "y", "z"]));
    let run = if waits {
        emit!(out, "static void {name}_start(void *pointer, u32 index) {{");
        emit!(out, "OPEN_ITEM(pointer, index, {private_size});\nif (LIKELY(!*launch->cancel)) {item};\n}}");
        format!("return run_items(group, {name}_start);")
    } else {
        format!("{each} {item};\nreturn STATUS_DONE;")
    };
    emit!(out, "{body}\n{run}\n}}");
    description
}

/// The name of a body of gangs, and its declarations, which may be repeated.
fn declare_body(kernel: &Kernel, is_general: bool, body: &Body) -> (String, String) {
    let name = format!("{}_body{}", kernel.entry, u32::from(is_general));
    let mut text = format!("#ifndef {name}\n");
    kernel.source.rename(&mut text, &name, "kernel_", kernel.name, if is_general { "_general" } else { "_fast" });
    text += "typedef struct { ";
    for (slot, data) in body.slots.iter().filter(|(_, data)| !data.is_shared) {
        let shape = data.shape.unwrap_or(Shape::UNIFORM);
        let field = |at| format!("{} {}; ", c_type(data.ty, form(shape)), copy_name(slot, shape, body.layout, at));
        text.extend(copies(shape, body.layout).into_iter().map(field));
    }
    emit!(text, "}} {name}_state;\nu32 {name}({BODY_PARAMETERS});\n#endif");
    (name, text)
}

fn gangs(out: &mut String, kernel: &Kernel, name: &str, is_general: bool, body: &Body) {
    let &Kernel { source, entry: owner, ref private_size, .. } = kernel;
    emit!(out, "u32 {name}({BODY_PARAMETERS}) {{");
    for (slot, data) in body.slots.iter().filter(|(_, data)| data.is_shared) {
        emit!(out, "{} {slot} = 0, next_{slot} = 0;", c_type(data.ty, Form::Scalar));
    }
    let values =
        Vec::from_iter(body.regions.iter().map(|(f, shapes)| Values::in_gangs(f, shapes, body.layout, is_general)));
    let piece = |(number, values): (usize, &Values)| Piece {
        label: Some(format!("region{number}")),
        weight: REGION_WEIGHT + weight(values),
        targets: find(values.f, |kind| if let Kind::Resume(next) = kind { Some(next) } else { None }).collect(),
    };
    let pieces = Vec::from_iter(values.iter().enumerate().map(piece));
    let onward = Vec::from_iter(pieces.iter().map(|piece| piece.targets.clone()));
    let parts = Parts::new(name, "", pieces);
    let width = body.layout.width();
    let rows = body.layout.rows;
    for (number, values) in values.into_iter().enumerate() {
        *out += &parts.before(number, |part| {
            let fixed = declare_fixed(body.regions[part].iter().map(|(f, _)| f), None);
            let memory = "const u64 all_private = group->private_memory;";
            format!("{OPENING}{fixed}{memory}\n{name}_state *const states = (void *)group->state;\n")
        });
        let f = values.f;
        let each = if body.regions.len() > 1 { "FOR_WAITING_GANGS" } else { "FOR_GANGS" };
        emit!(out, "{{\nu32 resume = 0;\n{each}({width}, {rows}) {{");
        match body.layout.fold() {
            1 => emit!(out, "const mask active = first_lanes(right - x);"),
            _ => emit!(out, "const mask active = ult_vu32(LANE_NUMBERS % {width}, splat_vu32(right - x));"),
        }
        emit!(out, "const u64 private_memory = all_private + gang * {} * {private_size};", body.layout.size());
        emit!(out, "{name}_state *const state = states + gang;");
        let label = format!("r{number}");
        let outer = BTreeSet::new();
        Statements { values, slots: &body.slots, label, outer, owner, source, out }.function(name);
        source.line(out, Location::default());
        emit!(out, "}}");
        let saved = find(f, |kind| if let Kind::Save(slot) = kind { Some(slot) } else { None });
        saved.filter(|&slot| body.slots[slot].is_shared).for_each(|slot| emit!(out, "{slot} = next_{slot};"));
        for next in &onward[number] {
            emit!(out, "if (resume == {next} && LIKELY(!*cancel)) goto region{next};");
        }
        emit!(out, "return STATUS_DONE;\n}}\n{}", parts.after(number));
    }
    emit!(out, "}}");
}

/// Prints a body's guard, and returns the body's description.
fn describe_body(out: &mut String, source: &Source, name: &str, body: &Body) -> String {
    let width = body.layout.width();
    let rows = body.layout.rows;
    let masked = u32::from(body.layout.is_masked) + u32::from(body.layout.has_spare_rows);
    let guard = body.guard.as_ref().map_or("0".into(), |own| guard(out, source, &format!("{name}_guard"), own));
    format!("{{{name}, {guard}, {width}, {rows}, {}, sizeof({name}_state)}}", masked)
}

/// What `pick` finds in a function's instructions, each thing once.
fn find<T: Ord>(f: &Function, pick: impl Fn(Kind) -> Option<T>) -> std::collections::btree_set::IntoIter<T> {
    BTreeSet::from_iter(f.instructions(&f.reachable()).filter_map(|value| pick(f[value].kind))).into_iter()
}

fn guard(out: &mut String, source: &Source, name: &str, guard: &Guard) -> String {
    let f = &guard.function;
    let holds = guard.holds;
    let opening =
        format!("static u32 {name}(const Launch *launch, const Group *group) {{\n{}", declare_fixed([f], Some(holds)));
    scalar_function(out, source, [name; 2], f, [&opening, ""], Some(holds));
    name.into()
}
