//! Turns a kernel's tests of its IDs into bounds on the gangs that a body runs.
//!
//! A kernel that begins with `if (x < n && y >= k)` is often launched over a whole matrix for one corner of it, and outside
//! those *outer* bounds no gang need run. A stencil clamps its neighbours' indexes at the edges, and inside the *inner*
//! bounds it need not. There the body has none of these tests, and the general one runs the rim around it.

use super::id_test::{IdTest, Relation, Span};
use super::{Bounds, Formula};
use crate::ir::{Block, Builder, End, Function, Leaf, Op, Rewrite, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many blocks are followed, and how many operations of a condition.
const MAX_BLOCKS: usize = 8;
const MAX_DEPTH: u32 = 8;
/// The most tests that make bounds.
const MAX_TESTS: usize = 40;
/// A constant up to this is taken for the width of a rim, and not for a size.
const MAX_RIM: u64 = 64;

/// Which tests a body leaves out.
#[derive(Clone, Copy, PartialEq)]
pub enum Dropped {
    None,
    /// Those at the kernel's start, on which all its effects depend.
    AtEntry,
    /// Also those that only the grid's edges fail. The IDs must be absolute ones, or each group would have a rim.
    AtEntryAndEdges,
}

/// The bounds along x and y, as they are being built.
struct Collector {
    function: Function,
    outer: [Span; 2],
    inner: [Span; 2],
    tests: usize,
}

/// For a kernel without barriers. If it drops tests, it is afterwards right only inside the inner bounds.
pub fn find_bounds(f: &mut Function, dropped: Dropped) -> Option<Bounds> {
    let mut collector = Collector::new();
    let mut settled = FxHashMap::default();
    for (condition, wanted) in entry_tests(f) {
        if IdTest::of_condition(f, condition).is_some_and(|test| collector.add(f, &test, wanted, true)) {
            settled.insert(condition, wanted);
        }
    }
    if dropped != Dropped::None {
        let uses = Uses::new(f);
        f.rewrite(|b, value| match settled.get(&value) {
            Some(&holds) => Rewrite::Replace(b.constant(Type::Bool, holds.into())),
            None if dropped == Dropped::AtEntry => Rewrite::Keep,
            None => collector.away_from_edges(b, value, &uses).map_or(Rewrite::Keep, Rewrite::Replace),
        });
    }
    let Collector { function, outer, inner, tests } = collector;
    let spans = outer.into_iter().chain(inner.into_iter().filter(|_| dropped != Dropped::None));
    let results = Vec::from_iter(spans.flat_map(|span| [span.first, span.end]));
    (tests > 0).then(|| Bounds { formula: Formula::new(function, &results), drops_tests: dropped != Dropped::None })
}

impl Collector {
    fn new() -> Collector {
        let mut function = Function::default();
        let first = function.leaf(Leaf::Const(0), Type::I32);
        let whole = [0, 1].map(|axis| Span { first, end: function.leaf(Leaf::GroupExtent(axis), Type::I32) });
        Collector { function, outer: whole, inner: whole, tests: 0 }
    }

    /// Narrows the inner bounds to where a test is as wanted, and the outer ones too if the others are `idle`. Returns
    /// whether it could.
    fn add(&mut self, f: &Function, test: &IdTest, wanted: bool, idle: bool) -> bool {
        if self.tests == MAX_TESTS || idle && test.relation == Relation::Equal && !wanted {
            return false;
        }
        self.tests += 1;
        let b = &mut self.function.at(self.function.entry);
        let passing = test.passing(b, f, wanted);
        self.inner[test.axis] = self.inner[test.axis].intersect(b, passing.surely);
        if idle {
            self.outer[test.axis] = self.outer[test.axis].intersect(b, passing.possibly);
        }
        true
    }

    /// What an operation gives away from the grid's edges, if it tests for those.
    fn away_from_edges(&mut self, b: &mut Builder, value: Value, uses: &Uses) -> Option<Value> {
        let (op, args) = b.f.as_op(value)?;
        if let (Op::Select, &[condition, yes, no]) = (op, args) {
            return b.f.as_const(condition).map(|holds| if holds != 0 { yes } else { no });
        }
        if let Some((test, wanted)) = IdTest::of_clamp(b.f, value) {
            return self.add(b.f, &test, wanted, false).then_some(test.rising);
        }
        let test = IdTest::of_condition(b.f, value)?;
        let wanted = usual_outcome(b.f, &test, uses.choices.get(&value))?;
        if !wanted && uses.detours.contains(&value) {
            return None;
        }
        self.add(b.f, &test, wanted, false).then(|| b.constant(Type::Bool, wanted.into()))
    }
}

/// What a kernel does with its conditions.
struct Uses {
    /// For each, the two values of an integer choice that it makes.
    choices: FxHashMap<Value, [Value; 2]>,
    /// Those that only lead through one more block. The other gangs skip that, and lose nothing to the test.
    detours: FxHashSet<Value>,
}

impl Uses {
    fn new(f: &Function) -> Uses {
        let order = f.reachable();
        let choice = |value: Value| match f.as_op(value)? {
            (Op::Select, &[condition, yes, no]) if f[value].ty.is_int() => Some((condition, [yes, no])),
            _ => None,
        };
        let detour = |&block: &Block| {
            let End::Branch(condition, [yes, no]) = &f.blocks[block].end else { return None };
            let End::Jump(back) = &f.blocks[yes.block].end else { return None };
            (back.block == no.block && back.args.is_empty()).then_some(*condition)
        };
        Uses {
            choices: f.instructions(&order).filter_map(choice).collect(),
            detours: order.iter().filter_map(detour).collect(),
        }
    }
}

/// What a test gives for most of the grid, if its form tells.
fn usual_outcome(f: &Function, test: &IdTest, choice: Option<&[Value; 2]>) -> Option<bool> {
    let constant = f.as_signed(test.limit);
    let is_rim = constant.is_some_and(|limit| limit.unsigned_abs() <= MAX_RIM);
    let is_small = |offset: Value| f.as_signed(offset).is_some_and(|offset| offset.unsigned_abs() <= MAX_RIM);
    let is_neighbour = matches!(f.as_op(test.rising), Some((Op::Add, &[_, offset])) if is_small(offset));
    let clamps = choice.and_then(|arms| arms.iter().position(|&arm| arm == test.rising));
    match (test.relation, clamps) {
        (Relation::Equal, _) => constant.map_or(choice.is_some(), |limit| limit.unsigned_abs() <= 1).then_some(false),
        (Relation::Below | Relation::Above, Some(arm)) if !is_rim => Some(arm == 0),
        (Relation::Below | Relation::Above, _) if is_rim => Some(test.relation == Relation::Above),
        (Relation::Below | Relation::Above, _) => is_neighbour.then_some(test.relation == Relation::Below),
    }
}

fn has_effect(f: &Function, block: Block) -> bool {
    f.blocks[block].body.iter().any(|&value| f[value].kind.has_effect())
}

/// Whether a work-item that gets here returns without having done anything more.
fn is_idle(f: &Function, mut block: Block) -> bool {
    for _ in 0..MAX_BLOCKS {
        match &f.blocks[block].end {
            _ if has_effect(f, block) => return false,
            End::Return => return true,
            End::Jump(edge) => block = edge.block,
            End::Branch(..) => return false,
        }
    }
    false
}

/// The conditions that a work-item has to meet to have any effect, each with the value that it must have.
fn entry_tests(f: &Function) -> Vec<(Value, bool)> {
    let mut tests = Vec::new();
    let mut block = f.entry;
    for _ in 0..MAX_BLOCKS {
        let (condition, wanted, next) = match &f.blocks[block].end {
            _ if has_effect(f, block) => break,
            End::Branch(condition, [yes, no]) if is_idle(f, no.block) => (*condition, true, yes.block),
            End::Branch(condition, [yes, no]) if is_idle(f, yes.block) => (*condition, false, no.block),
            End::Branch(..) | End::Jump(_) | End::Return => break,
        };
        add_parts(f, condition, wanted, MAX_DEPTH, &mut tests);
        block = next;
    }
    tests
}

fn add_parts(f: &Function, condition: Value, wanted: bool, depth: u32, tests: &mut Vec<(Value, bool)>) {
    match (f.as_op(condition).filter(|_| depth > 0), wanted) {
        (Some((Op::Not, &[opposite])), _) => add_parts(f, opposite, !wanted, depth - 1, tests),
        (Some((Op::And, parts)), true) | (Some((Op::Or, parts)), false) => {
            parts.iter().for_each(|&part| add_parts(f, part, wanted, depth - 1, tests));
        }
        _ => tests.push((condition, wanted)),
    }
}
