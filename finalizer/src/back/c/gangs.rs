//! The C function of a body of gangs, with its loops over them, and the functions that a gang calls.

use super::blocks::{formula, prologue, weight};
use super::emit;
use super::kernel::{BODY_PARAMETERS, Kernel, OPENING};
use super::parts::{Parts, Piece};
use super::statements::Statements;
use super::values::{Held, Values, c_type, copies, copy_name, declare_fixed, held};
use crate::analysis::Shape;
use crate::gang::layout::SubGroup;
use crate::gang::{Body, Layout, Region};
use crate::ir::{Function, Kind, Location};
use crate::pipeline::VectorFunction;
use std::collections::BTreeSet;

/// What the loop over gangs adds to a region's [`weight`].
const REGION_WEIGHT: usize = 100;
const MEMORY: &str = "const u64 all_private = group->private_memory;";

/// The declarations of a body, which may be repeated. Its symbol ends in `suffix`.
pub fn declare_body(kernel: &Kernel, name: &str, suffix: &str, body: &Body) -> String {
    let mut text = format!("#ifndef {name}\n");
    kernel.source.rename(&mut text, name, "kernel_", kernel.name, suffix);
    emit!(text, "{}\nu32 {name}({BODY_PARAMETERS});\n#endif", state_type(name, body));
    text
}

/// The same for a function.
pub fn declare_callee(kernel: &Kernel, callee: &VectorFunction) -> String {
    let name = format!("{}_{}", kernel.entry, callee.id);
    let mut text = format!("#ifndef {name}\n");
    kernel.source.rename(&mut text, &name, "function_", &kernel.source.unit.routines[callee.id].name, "");
    emit!(text, "{}\n{};\n#endif", state_type(&name, &callee.body), callee_header(&name));
    text
}

/// The structure with the slots that each gang has of its own.
fn state_type(name: &str, body: &Body) -> String {
    let mut fields = String::new();
    for (slot, data) in body.slots.iter().filter(|(_, data)| !data.is_shared) {
        let shape = data.shape.unwrap_or(Shape::UNIFORM);
        let field = |at| format!("{} {}; ", c_type(data.ty, held(shape)), copy_name(slot, shape, body.layout, at));
        fields.extend(copies(shape, body.layout).into_iter().map(field));
    }
    format!("typedef struct {{ {fields}}} {name}_state;")
}

/// The initializer of the structure that describes a body to the agent.
pub fn describe_body(name: &str, guard: &str, body: &Body) -> String {
    // A body of sub-groups has to get whole work-groups, and passes on those that do not suit it.
    let masked =
        u32::from(body.layout.is_masked || body.layout.sub_group.is_some()) + u32::from(body.layout.has_spare_rows);
    format!("{{{name}, {guard}, {}, {}, {masked}, sizeof({name}_state)}}", body.layout.width(), body.layout.rows)
}

fn callee_header(name: &str) -> String {
    let place = "const Launch *launch, const Group *group, u64 x, u64 y, u64 z, u64 private_memory";
    format!("__attribute__((noinline, noclone)) u32 {name}({place}, mask active, {name}_state *restrict state)")
}

pub fn print_callee(out: &mut String, kernel: &Kernel, callee: &VectorFunction, callees: &[VectorFunction]) {
    let name = format!("{}_{}", kernel.entry, callee.id);
    let region = &callee.body.regions[0];
    emit!(out, "{} {{\n{OPENING}{}", callee_header(&name), declare_fixed([&region.function], &[]));
    declare_sub_group(out, callee.body.layout);
    print_statements(out, kernel, &name, &callee.body, 0, callees);
    emit!(out, "return STATUS_DONE;\n}}");
}

/// `general` is the body that takes the work-groups which this one is not made for.
pub fn print_body(
    out: &mut String,
    kernel: &Kernel,
    name: &str,
    general: &str,
    body: &Body,
    callees: &[VectorFunction],
) {
    if body.layout.has_coroutines() {
        print_coroutine(out, kernel, name, body, callees);
    }
    emit!(out, "u32 {name}({BODY_PARAMETERS}) {{");
    if let Some(is_unsuited) = refusal(body) {
        emit!(out, "if (UNLIKELY({is_unsuited})) return {general}(launch, group, left, right, top, bottom);");
    }
    if body.layout.has_coroutines() {
        return emit!(out, "return run_gangs(group, {}, {name}_start);\n}}", body.layout.width());
    }
    if body.layout.is_flattened() {
        emit!(out, "right = group_items(group);");
    }
    if let Some(bounds) = &body.bounds {
        emit!(out, "{{");
        let results = formula(out, kernel.source, &bounds.formula).join(", ");
        let clip = if bounds.drops_tests { "CLIP_TO_INSIDE" } else { "CLIP_TO_GANGS" };
        emit!(out, "{clip}({results}, {}, {}, {general});\n}}", body.layout.width(), body.layout.rows);
    }
    for (slot, data) in body.slots.iter().filter(|(_, data)| data.is_shared) {
        emit!(out, "{} {slot} = 0, next_{slot} = 0;", c_type(data.ty, Held::Scalar));
    }
    let order = Order::new(body);
    if !order.spinning.is_empty() {
        emit!(out, "u32 resume = 0;\nu64 waiting = 0;");
    }
    let piece = |(number, region): (usize, &Region)| Piece {
        label: Some(format!("region{number}")),
        weight: REGION_WEIGHT + weight(&Values::in_gangs(&region.function, &region.shapes, body.layout)),
        targets: order.spinning.iter().chain(&order.after(region)).copied().collect(),
    };
    let parts = Parts::new(name, "", body.regions.iter().enumerate().map(piece).collect());
    for (number, region) in body.regions.iter().enumerate() {
        *out += &parts.before(number, |part| {
            let fixed = declare_fixed(body.regions[part].iter().map(|region| &region.function), &[]);
            format!("{OPENING}{fixed}{MEMORY}\n{name}_state *const states = (void *)group->state;\n")
        });
        emit!(out, "{{\n{}", if order.spinning.is_empty() { "u32 resume = 0;" } else { "" });
        let mut once = statements(out, kernel, body, number, callees);
        prologue(&region.function).iter().for_each(|&value| once.instruction(value));
        open_gang_loop(out, kernel, name, body);
        print_statements(out, kernel, name, body, number, callees);
        emit!(out, "}}");
        let saved = find(&region.function, |kind| if let Kind::Save(slot) = kind { Some(slot) } else { None });
        for slot in saved.into_iter().filter(|&slot| body.slots[slot].is_shared) {
            emit!(out, "{slot} = next_{slot};");
        }
        order.print_jumps(out, number, region);
        emit!(out, "}}\n{}", parts.after(number));
    }
    emit!(out, "}}");
}

/// The condition under which a body leaves a work-group to the general one.
fn refusal(body: &Body) -> Option<String> {
    match (body.group_size, body.layout.sub_group) {
        (Some([x, y, z]), _) => {
            Some(format!("group->extent[0] != {x} || group->extent[1] != {y} || group->extent[2] != {z}"))
        }
        (None, Some(SubGroup { size, is_flattened: false, .. })) => Some(format!("group->extent[0] % {size}")),
        (None, Some(SubGroup { is_flattened: true, .. }) | None) => None,
    }
}

/// The function that runs one gang from start to end, and the one with which its coroutine starts.
fn print_coroutine(out: &mut String, kernel: &Kernel, name: &str, body: &Body, callees: &[VectorFunction]) {
    emit!(out, "static u32 {name}_gang(const Launch *launch, const Group *group, u64 gang) {{");
    emit!(out, "{OPENING}{}{MEMORY}", declare_fixed([&body.regions[0].function], &[]));
    let row = if body.layout.is_flattened() { "group_items(group)" } else { "group->extent[0]" };
    emit!(out, "PLACE_GANG({row}, {});", body.layout.width());
    open_gang(out, kernel, body);
    print_statements(out, kernel, name, body, 0, callees);
    emit!(out, "return STATUS_DONE;\n}}");
    emit!(out, "static void {name}_start(void *group, u32 gang) {{");
    emit!(out, "{name}_gang(((const Group *)group)->launch, group, gang);\n}}");
}

fn open_gang_loop(out: &mut String, kernel: &Kernel, name: &str, body: &Body) {
    let width = body.layout.width();
    let rows = body.layout.rows;
    match body.group_size.filter(|_| body.bounds.is_none()) {
        Some([x, y, z]) => {
            let waits = u32::from(body.regions.len() > 1);
            emit!(out, "const u32 right = {x};\nFOR_FIXED_GANGS({width}, {rows}, {x}, {y}, {z}, {waits}) {{");
        }
        None if body.layout.is_flattened() => emit!(out, "FOR_FLAT_GANGS({width}, {}) {{", u32::from(body.waits())),
        None if body.regions.len() > 1 => emit!(out, "FOR_WAITING_GANGS({width}, {rows}) {{"),
        None => emit!(out, "FOR_GANGS({width}, {rows}) {{"),
    }
    open_gang(out, kernel, body);
    emit!(out, "{name}_state *const state = states + gang;");
}

/// Declares what follows from a gang's place.
fn open_gang(out: &mut String, kernel: &Kernel, body: &Body) {
    let layout = body.layout;
    let width = layout.width();
    if layout.fold() > 1 {
        emit!(out, "const mask active = ult_vu32(LANE_NUMBERS % {width}, splat_vu32(right - x));");
    } else if width < layout.lanes {
        let count = if layout.is_flattened() { format!("umin_u32(right - x, {width})") } else { width.to_string() };
        emit!(out, "const mask active = first_lanes({count});");
    } else {
        emit!(out, "const mask active = first_lanes(right - x);");
    }
    for column in (1..layout.columns).filter(|_| layout.is_masked) {
        let before = column * layout.lanes;
        emit!(out, "const mask active_{column} = first_lanes(umax_u32(right - x, {before}) - {before});");
    }
    emit!(out, "const u64 private_memory = all_private + gang * {} * {};", layout.size(), kernel.private_size);
    declare_sub_group(out, layout);
}

fn declare_sub_group(out: &mut String, layout: Layout) {
    if let Some(SubGroup { size, .. }) = layout.sub_group {
        emit!(out, "const u32 sub_group = ((z * group->extent[1] + y) * group->extent[0] + x) / {size};");
    }
}

/// One region, for one gang.
fn print_statements(
    out: &mut String,
    kernel: &Kernel,
    name: &str,
    body: &Body,
    number: usize,
    callees: &[VectorFunction],
) {
    statements(out, kernel, body, number, callees).function(name);
    kernel.source.line(out, Location::default());
}

fn statements<'a>(
    out: &'a mut String,
    kernel: &'a Kernel,
    body: &'a Body,
    number: usize,
    callees: &'a [VectorFunction],
) -> Statements<'a> {
    let &Kernel { source, entry: owner, .. } = kernel;
    let region = &body.regions[number];
    let values = Values::in_gangs(&region.function, &region.shapes, body.layout);
    let label = format!("r{number}");
    Statements { values, slots: &body.slots, label, outer: BTreeSet::new(), owner, callees, source, out }
}

/// Which region follows which.
struct Order {
    /// The regions that start at a pause, and those that start at a barrier.
    spinning: BTreeSet<usize>,
    at_barriers: BTreeSet<usize>,
}

impl Order {
    fn new(body: &Body) -> Order {
        let yields =
            |region: &Region| find(&region.function, |kind| if let Kind::Yield(to) = kind { Some(to) } else { None });
        Order {
            spinning: body.regions.iter().flat_map(yields).collect(),
            at_barriers: body.regions.iter().flat_map(resumes).collect(),
        }
    }

    /// The regions at barriers that may come next. Where lanes spin, an earlier region may have named any.
    fn after(&self, region: &Region) -> BTreeSet<usize> {
        if self.spinning.is_empty() { resumes(region) } else { self.at_barriers.clone() }
    }

    /// The regions in which lanes spin take turns, and a barrier waits for them all.
    fn print_jumps(&self, out: &mut String, number: usize, region: &Region) {
        for next in self.spinning.range(number + 1..).chain(self.spinning.range(..=number)) {
            emit!(out, "if (TAKE_TURN({next})) goto region{next};");
        }
        for next in self.after(region) {
            emit!(out, "if (resume == {next} && LIKELY(!*cancel)) {{ resume = 0; goto region{next}; }}");
        }
        emit!(out, "return STATUS_DONE;");
    }
}

fn resumes(region: &Region) -> BTreeSet<usize> {
    find(&region.function, |kind| if let Kind::Resume(next) = kind { Some(next) } else { None })
}

/// What `pick` finds in a function's instructions.
fn find<T: Ord>(f: &Function, pick: impl Fn(Kind) -> Option<T>) -> BTreeSet<T> {
    f.instructions(&f.reachable()).filter_map(|value| pick(f[value].kind)).collect()
}
