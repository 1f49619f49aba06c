//! A kernel's C functions: its bodies, and the entry that runs them for each work-group.

use super::emit;
use super::statements::{Statements, rounding_name};
use super::values::{At, Values, c_type, copies, copy_name, declare_fixed, form};
use crate::ir::{Function, Kind, Rounding};
use crate::passes::{Body, Code, Guard, Plan, Shape};
use cranelift_entity::PrimaryMap;

/// What the entry does, in C.
struct Driver {
    /// How many private segments and how many bytes of state a work-group needs at once.
    private_copies: String,
    state_size: String,
    before: String,
    each_group: String,
}

/// The C of a kernel whose entry is `name`.
pub fn kernel(name: &str, plan: &Plan, rounding: Rounding) -> String {
    let mut out = String::new();
    let private_size = plan.frame.private_size;
    let Driver { private_copies, state_size, before, each_group } = match &plan.code {
        Code::Scalar { function, .. } => scalar(&mut out, name, function, private_size),
        Code::Gangs { general, fast, guard } => gangs(&mut out, name, [general, fast], guard, private_size),
    };
    let (set, restore) = match rounding {
        Rounding::Nearest => (String::new(), ""),
        _ => (
            format!("const u64 rounding = set_rounding({});\n", rounding_name(rounding)),
            "restore_rounding(rounding);\n",
        ),
    };
    emit!(
        out,
        "EXPORT u32 {name}(const Launch *launch, void *worker, u64 first, u64 count) {{
Group current, *group = &current;
u32 status = open_group(group, launch, worker, first, {private_size}ull * {private_copies}, {state_size});
{set}{before}for (; count-- && !status && !*launch->cancel; next_group(group, launch)) {{
{each_group}
}}
{restore}return status;
}}"
    );
    out
}

const POLLED: &str = "const volatile u32 *const cancel = launch->cancel;\n";

fn scalar(out: &mut String, name: &str, f: &Function, private_size: u32) -> Driver {
    let waits = f.contains(|kind| matches!(kind, Kind::Barrier | Kind::Pause));
    emit!(
        out,
        "BODY void {name}_item(const Launch *launch, const Group *group, u32 x, u32 y, u32 z, u64 private_memory) {{"
    );
    emit!(out, "{POLLED}{}", declare_fixed([f], None));
    Statements { values: Values::scalar_path(f), slots: &PrimaryMap::new(), label: String::new(), out }.function();
    emit!(out, "}}");
    let (private_copies, each_group) = if waits {
        emit!(
            out,
            "static void {name}_start(void *group, u32 index) {{ START_ITEM({name}_item, group, index, {private_size}); }}"
        );
        ("gang_count(launch, 1)", format!("status = run_items(group, {name}_start);"))
    } else {
        (
            "1",
            format!(
                "FOR_GANGS(0, group->extent[0], 1, 0, group->extent[1], 1) {name}_item(launch, group, x, y, z, group->private_memory);"
            ),
        )
    };
    Driver { private_copies: private_copies.into(), state_size: "0".into(), before: String::new(), each_group }
}

fn gangs(out: &mut String, name: &str, [general, fast]: [&Body; 2], guard: &Guard, private_size: u32) -> Driver {
    body(out, &format!("{name}_general"), general, private_size);
    body(out, &format!("{name}_fast"), fast, private_size);
    let values = Values::scalar_path(&guard.function);
    let holds = values.own(guard.holds, At::default());
    emit!(out, "BODY b1 {name}_guard(const Launch *launch, const Group *group) {{");
    emit!(out, "{}", declare_fixed([&guard.function], Some(guard.holds)));
    Statements { values, slots: &PrimaryMap::new(), label: String::new(), out }.function();
    emit!(out, "return {holds};\n}}");

    let before =
        format!("const Group grid = whole_grid(launch);\nconst b1 is_guarded = {name}_guard(launch, &grid);\n");
    let (width, rows) = (fast.layout.width(), fast.layout.rows);
    let arguments = format!("{name}_general, {name}_fast, {width}, {rows}, is_guarded || {name}_guard(launch, group)");
    if general.regions.len().max(fast.regions.len()) == 1 {
        let (private_copies, each_group) = (fast.layout.size().to_string(), format!("RUN_IN_PARTS({arguments});"));
        return Driver { private_copies, state_size: "0".into(), before, each_group };
    }
    // The fast body runs only on whole gangs, so it has at most one gang for each of the general body's.
    let vectors = fast.layout.columns * rows;
    Driver {
        private_copies: "LANES * gang_count(launch, LANES)".into(),
        state_size: format!(
            "gang_count(launch, LANES) * umax_u64(sizeof({name}_general_state), sizeof({name}_fast_state) / {vectors} + 1)"
        ),
        before,
        each_group: format!("RUN_WHOLE({arguments});"),
    }
}

/// A function that runs the gangs of a rectangle of the work-group, on all its planes.
fn body(out: &mut String, name: &str, body: &Body, private_size: u32) {
    let (mut kept, mut shared, mut handover) = (String::new(), String::new(), String::new());
    for (slot, data) in &body.slots {
        let shape = data.shape.unwrap_or(Shape::UNIFORM);
        let ty = c_type(data.ty, form(shape));
        if data.is_shared {
            shared += &format!("{ty} {slot} = 0, next_{slot} = 0;\n");
            handover += &format!("{slot} = next_{slot}; ");
        } else {
            kept.extend(
                copies(shape, body.layout)
                    .iter()
                    .map(|&at| format!("{ty} {}; ", copy_name(slot, shape, body.layout, at))),
            );
        }
    }
    emit!(out, "typedef struct {{ {kept}}} {name}_state;");
    emit!(
        out,
        "BODY void {name}(const Launch *launch, const Group *group, u32 left, u32 right, u32 top, u32 bottom) {{"
    );
    emit!(out, "{POLLED}{}{shared}", declare_fixed(body.regions.iter().map(|(f, _)| f), None));
    let (width, rows) = (body.layout.width(), body.layout.rows);
    for (number, (f, shapes)) in body.regions.iter().enumerate() {
        emit!(
            out,
            "region{number}: {{\nu32 resume = 0;\n{name}_state *state = group->state;\nu64 private_memory = group->private_memory;"
        );
        emit!(
            out,
            "FOR_GANGS(left, right, {width}, top, bottom, {rows}) {{\nconst mask active = first_lanes(right - x);"
        );
        let values = Values { f, shapes: Some(shapes), layout: body.layout };
        Statements { values, slots: &body.slots, label: format!("r{number}"), out }.function();
        if body.regions.len() > 1 {
            emit!(out, "state++, private_memory += {};", body.layout.size() * private_size);
        }
        emit!(out, "}}\n{handover}");
        for value in f.instructions(&f.reachable()) {
            if let Kind::Resume(next) = f[value].kind {
                emit!(out, "if (resume == {next}) goto region{next};");
            }
        }
        emit!(out, "return;\n}}");
    }
    emit!(out, "}}");
}
