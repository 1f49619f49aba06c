//! Runs the cases in `tests/passes/*.ir`. Each is a function, the passes to run on it, and what they have to give:
//!
//! ```text
//! ; Any other line that starts so is a comment.
//! ; run: forward simplify
//! b0():
//!     ...
//! ; gives:
//! b0():
//!     ...
//! ```
//!
//! `; gives the same` says that the passes must leave the function alone. The kernel's arguments are three buffers at the
//! offsets 32, 40 and 48, the last with `restrict`. Objects are private, with 64 bytes each. Gangs are one vector of AVX2.

use crate::analysis::alias::{Aliasing, Extent};
use crate::analysis::induction::Counting;
use crate::analysis::provenance::Inputs;
use crate::analysis::{Shapes, Slots, shape};
use crate::front::amdgpu;
use crate::gang::bounds::{self, Dropped};
use crate::gang::likely_size::likely_group_size;
use crate::gang::{
    Formula, Layout, group_size, idle, join_turns, linearize, packing, prefetch, private, prologue, regions, schedule,
    spin, split_id, sub_groups, transpose, widen,
};
use crate::ir::{Function, FunctionId, Leaf, ObjectData, Segment, Type, verify};
use crate::lower::forms::{self, Goal};
use crate::lower::frame::{self, Frame};
use crate::lower::{
    address, broadcasts, choices, collect, division, lanes, laps, math, meetings, one_lane, poll, records, spacing,
};
use crate::opt::unroll::{Reason, unroll};
use crate::opt::{
    canonical, canonicalize, cells, dead_stores, flatten, forward, hoist, objects, parameters, promote, resolve,
    retype, simplify,
};
use crate::target::{Machine, budget};
use crate::{Result, limits};
use gangway_code_object::{AddressSpace, Argument, Declaration, Target};
use std::fs;
use std::path::Path;
use std::time::Duration;

/// A function on its way through a case's passes.
struct Subject {
    f: Function,
    aliasing: Aliasing,
    slots: Slots,
    /// What the passes have found or made beside the function.
    notes: String,
}

impl Subject {
    fn new(text: &str) -> Subject {
        let code = Vec::from_iter(text.lines().filter(|line| !line.starts_with(';'))).join("\n");
        let f = code.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
        Subject { f, aliasing: Aliasing::cautious(Extent::Kernel), slots: Slots::new(), notes: String::new() }
    }

    fn run(&mut self, name: &str) -> Result<()> {
        let machine = Machine::of(Target::Avx2);
        let layout = Layout { is_masked: false, ..Layout::single(machine.lanes) };
        let Subject { f, aliasing, slots, notes } = self;
        match name {
            "guarded" => *aliasing = Aliasing::guarded(),
            "simplify" => simplify(f),
            "promote" => promote(f)?,
            "retype" => retype::retype(f),
            "reducible" => canonical::make_reducible(f)?,
            "flatten" => _ = flatten::flatten(f),
            "unroll" => _ = unroll(f, Reason::Hint, &mut { budget::UNROLLING })?,
            "unroll-stencil" => _ = unroll(f, Reason::Stencil, &mut { budget::STENCIL })?,
            "segments" => _ = resolve::resolve_segments(f, &inputs()),
            "origins" => resolve::note_origins(f, &inputs()),
            "objects" => promote_objects(f)?,
            "forward" => _ = forward::forward_loads(f, aliasing),
            "cells" => _ = cells::promote_cells(f, aliasing)?,
            "hoist" => hoist::hoist_from_loops(f, 0),
            "dead-stores" => _ = dead_stores::remove_dead_stores(f, aliasing),
            "specialize-math" => math::specialize(f, machine),
            "spin" => spin::pause_spin_loops(f, false, spin::Pace::EveryTurn),
            "group-loads" => spin::make_group_loads_plain(f),
            "poll" => poll::poll_loops(f, &[]),
            "laps" => _ = laps::run_in_laps(f, Goal::Brevity),
            "laps-with-bypass" => _ = laps::run_in_laps(f, Goal::Speed),
            "transpose" => transpose::transpose(f),
            "group-size" => group_size::fix_group_size(f, [4, 4, 1]),
            "split-id" => split_id::split_local_id(f, layout),
            "likely-size" => *notes += &format!("; likely size: {:?}\n", likely_group_size(f)),
            "pack-groups" => pack_groups(f),
            "bounds" => *notes += &describe("bounds", bounds::find_bounds(f, Dropped::AtEntry).map(|it| it.formula)),
            "widen" => *notes += &describe("guard", widen::widen(f, true).0.finish()),
            "join-turns" => _ = join_turns::join_turns(f)?,
            "prefetch" => prefetch::prefetch(f, true),
            "share-private" => share_private(f, layout),
            "take-values" => _ = parameters::take_values(f)?,
            "expand-math" => math::expand(f, &[], machine)?,
            "close-loops" => _ = canonical::close_loops(f)?,
            "open-frame" => _ = frame::open_frame(f, &Default::default(), &objects())?,
            "split-pointers" => address::split_stepping_pointers(f, slots),
            "find-indexes" => address::find_indexes(f, slots),
            "split-regions" => *notes += &split_regions(f, slots)?,
            "linearize" => linearize_for_whole_gangs(f, slots)?,
            "pin-loops" => sub_groups::pin_loops(f),
            "flatten-ids" => sub_groups::flatten_ids(f, 8),
            "expand-lanes" => lanes::expand(f, 4),
            "meetings" => meetings::expand(f, 8),
            "collect" => collect::leave_to_first_item(f),
            "unroll-lanes" => _ = unroll(f, Reason::LaneNumber, &mut { budget::UNROLLING })?,
            "choices" => choices::settle_choices(f),
            _ if let Some(pass) = amdgpu::named_pass(name) => pass(f),
            _ => {
                let shapes = shape::analyze(f, None, slots);
                self.run_with_shapes(name, &shapes, layout, machine)?;
            }
        }
        verify(&self.f, name)
    }

    fn run_with_shapes(&mut self, name: &str, shapes: &Shapes, layout: Layout, machine: &Machine) -> Result<()> {
        let f = &mut self.f;
        match name {
            "idle" => _ = idle::end_idle_rows(f, shapes, &self.slots)?,
            "broadcasts" => _ = broadcasts::load_broadcasts(f, shapes, layout, &mut self.aliasing),
            "prologue" => prologue::open_prologue(f, shapes, &self.aliasing),
            "records" => _ = records::group_records(f, shapes, layout, machine, &mut self.aliasing),
            "repeated-rows" => forms::index_repeated_rows(f, shapes, Layout { span: 2, rows: 4, ..layout }, machine),
            "spacing" => spacing::find_spacing(f, shapes),
            "peel-constants" => address::peel_constants(f, shapes),
            "one-lane" => one_lane::test_ranges(f, shapes, layout),
            "division" => division::share_divisors(f, shapes, layout),
            "forms" => forms::choose_forms(f, shapes, layout, machine, Goal::Speed),
            "schedule" => schedule::schedule(f, shapes, layout, 2),
            _ => panic!("there is no pass {name}"),
        }
        Ok(())
    }

    fn text(&self) -> String {
        let assumed =
            self.aliasing.assumed.iter().map(|(a, b)| format!("; assumes that buffers {a} and {b} are apart\n"));
        format!("{}{}{}", self.f, self.notes, String::from_iter(assumed))
    }
}

fn inputs() -> Inputs {
    let buffer = |(offset, is_restrict)| Argument {
        name: String::new(),
        type_name: "u64".into(),
        offset,
        size: 8,
        declaration: Some(Declaration {
            space: AddressSpace::Global,
            type_name: String::new(),
            is_const: false,
            is_restrict,
            is_volatile: false,
        }),
    };
    Inputs::of_kernel(&[(32, false), (40, false), (48, true)].map(buffer))
}

fn objects() -> objects::Objects {
    let object = || ObjectData { segment: Segment::Private, size: 64, alignment: 8, is_local: true };
    [object(), object()].into_iter().collect()
}

fn share_private(f: &mut Function, layout: Layout) {
    let frame = &Frame { private_size: 64, ..Frame::default() };
    let sharing = private::choose_sharing(&[(FunctionId::from_u32(0), f)], frame, true);
    private::share_private(f, frame, sharing, layout);
}

fn promote_objects(f: &mut Function) -> Result<()> {
    let (cfg, loops) = canonicalize(f);
    let parts = objects::find_parts(f, Some(&Counting::new(f, &cfg, &loops)), &objects(), true);
    objects::promote_parts(f, parts).map(drop)
}

fn pack_groups(f: &mut Function) {
    let frame = Frame { private_size: 20, group_size: 64, ..Frame::default() };
    if packing::is_for_single_items(f, &frame) {
        packing::pack_groups(f, &frame);
    }
}

/// The function becomes the first region, and the text has the others.
fn split_regions(f: &mut Function, slots: &mut Slots) -> Result<String> {
    let mut all = regions::split(f, slots)?.expect("the barriers repeat little code");
    all.iter_mut().for_each(simplify);
    *f = all.remove(0);
    Ok((1..).zip(all).map(|(number, region)| format!("; region {number}:\n{region}")).collect())
}

fn linearize_for_whole_gangs(f: &mut Function, slots: &mut Slots) -> Result<()> {
    let loops = canonical::close_loops(f)?;
    let shapes = shape::analyze(f, Some(&loops), slots);
    let active = f.leaf(Leaf::Const(1), Type::Bool);
    linearize::linearize(f, &loops, &shapes, active)
}

/// A formula is shown as a function that saves its results.
fn describe(name: &str, formula: Option<Formula>) -> String {
    let Some(Formula { mut function, results }) = formula else { return format!("; no {name}\n") };
    Formula::save(&mut function, &results);
    format!("; {name}:\n{function}")
}

/// What the passes give, if that is not what the case says.
fn run_case(case: &str) -> Option<String> {
    let (passes, rest) = case.split_once('\n').unwrap();
    let (input, rest) = rest.split_once("; gives").expect("a case says what it gives");
    let mut subject = Subject::new(input);
    let expected = match rest.strip_prefix(":\n") {
        Some(rest) => rest.split("\n\n").next().unwrap().to_owned(),
        None => subject.text(),
    };
    let run_all = || passes.split(' ').try_for_each(|name| subject.run(name));
    limits::within(Duration::from_secs(300), run_all).unwrap_or_else(|error| panic!("{error}\n{input}"));
    let printed = subject.f.to_string();
    assert_eq!(Subject::new(&printed).f.to_string(), printed, "the text does not read back");
    let actual = subject.text();
    (actual.trim() != expected.trim()).then_some(actual)
}

#[test]
fn passes_give_what_their_cases_say() {
    let mut failures = String::new();
    let mut count = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).unwrap() {
        let path = entry.unwrap().path();
        for (number, case) in fs::read_to_string(&path).unwrap().split("; run: ").enumerate().skip(1) {
            count += 1;
            failures
                .extend(run_case(case).map(|actual| format!("case {number} of {} gives:\n{actual}\n", path.display())));
        }
    }
    assert!(count > 0 && failures.is_empty(), "{failures}");
}

#[test]
fn the_parser_names_the_line_of_a_mistake() {
    let error = |text: &str| text.parse::<Function>().err().unwrap();
    assert!(error("b0():\nv0: I32 = Add v1, 1\nReturn").starts_with("v1 is not defined, in the line \"v0: I32"));
    assert!(error("b0():\nv0: I32 = Plus 1, 1\nReturn").starts_with("\"Plus\" is not understood"));
}
