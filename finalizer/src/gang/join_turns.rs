//! Runs several turns of a loop as one, where each work-item walks along a row of its own.
//!
//! `a[i * n + j]` is a gather on each turn of `j`. Four turns together read four neighbouring words in each lane, which
//! [`records`](crate::lower::records) then loads whole. The loop itself stays behind the new one, for the last turns.

use crate::Result;
use crate::analysis::induction::{Count, Counting, Induction, Test};
use crate::analysis::shape::analyze;
use crate::analysis::{Loop, Shapes, Slots};
use crate::ir::{Block, Builder, Edge, End, Function, Kind, Op, Segment, Value};
use crate::opt::canonicalize;
use crate::target::budget;
use rustc_hash::FxHashMap;

/// The bytes of a record.
const RECORD: i64 = 16;
const MAX_DEPTH: u32 = 10;

/// A loop whose blocks follow each other, with one exit.
struct Chosen {
    of: Loop,
    blocks: Vec<Block>,
    count: Count,
    turns: i64,
}

/// Returns whether there was any such loop.
pub fn join_turns(f: &mut Function) -> Result<bool> {
    let (cfg, loops) = canonicalize(f);
    let shapes = analyze(f, Some(&loops), &mut Slots::new());
    let counting = Counting::new(f, &cfg, &loops);
    let chosen = Vec::from_iter(loops.all.keys().filter_map(|of| choose(&counting, &shapes, of)));
    for each in &chosen {
        add_joined_loop(f, loops.all[each.of].preheader, each);
    }
    Ok(!chosen.is_empty())
}

fn choose(counting: &Counting, shapes: &Shapes, of: Loop) -> Option<Chosen> {
    let Counting { f, loops, .. } = counting;
    let mut blocks = Vec::from_iter(counting.every_turn(of));
    blocks.reverse();
    let is_straight = blocks.len() == loops.blocks(of).len() && loops.all[of].is_innermost;
    let [exiting] = loops.exiting(f, of)[..] else { return None };
    let count = counting.count(of).filter(|_| is_straight)?;
    let step = count.counter.constant_step(f).filter(|step| (1..=64).contains(&step.unsigned_abs()))?;
    let has_one_test = blocks.iter().all(|&block| block == exiting || matches!(f.blocks[block].end, End::Jump(_)));
    let is_plain = |kind: Kind| matches!(kind, Kind::Op(_) | Kind::Load(_) | Kind::Store(_));
    let is_simple = has_one_test
        && is_whole_test(f, counting.exit_test(of, exiting)?.0)
        && !counting.homes[count.limit].is_some_and(|home| loops.contains(of, home))
        && !matches!(count.test, Test::Order { below, .. } if below != (step > 0))
        && f.instructions(&blocks).count() <= budget::JOINED_TURN
        && f.instructions(&blocks).all(|value| is_plain(f[value].kind));
    let walk = Walk { counting, of, counters: Induction::all(f, loops, of) };
    let turns = f.instructions(&blocks).filter_map(|value| walk.turns_for_a_record(shapes, value)).max();
    Some(Chosen { of, count, turns: turns.filter(|_| is_simple)?, blocks })
}

/// Whether a condition is one comparison, so that the count alone decides when the loop ends.
fn is_whole_test(f: &Function, condition: Value) -> bool {
    matches!(f.as_op(condition), Some((Op::SLt | Op::ULt | Op::Eq, _)))
}

struct Walk<'a> {
    counting: &'a Counting<'a>,
    of: Loop,
    counters: Vec<Induction>,
}

impl Walk<'_> {
    /// How many turns fill a record, for an access whose lanes are far apart and that moves on by one element.
    fn turns_for_a_record(&self, shapes: &Shapes, value: Value) -> Option<i64> {
        let f = self.counting.f;
        let access = f[value].kind.access().filter(|it| it.segment != Segment::Private && it.width.bytes() >= 4)?;
        let bytes = i64::from(access.width.bytes());
        let [base, index] = [f[value].args[0], f[value].args[1]];
        let apart = shapes[base].stride.zip(shapes[index].stride).map(|(base, index)| base.wrapping_add(index));
        let is_far = apart.is_none_or(|apart| apart.unsigned_abs() > RECORD as u64);
        let step = self.step(base, MAX_DEPTH)?.checked_add(self.step(index, MAX_DEPTH)?)?;
        (is_far && step.unsigned_abs() == bytes as u64).then_some(RECORD / bytes)
    }

    /// The constant by which a value grows on each turn.
    fn step(&self, value: Value, depth: u32) -> Option<i64> {
        let f = self.counting.f;
        if let Some(counter) = self.counters.iter().find(|counter| counter.param == value) {
            return counter.constant_step(f);
        }
        if self.counting.is_invariant(self.of, value, 6) {
            return Some(0);
        }
        let of = |operand| self.step(operand, depth.checked_sub(1)?);
        match f.as_op(value)? {
            (Op::Add, &[a, b]) => of(a)?.checked_add(of(b)?),
            (Op::Sub, &[a, b]) => of(a)?.checked_sub(of(b)?),
            (Op::Mul, &[a, times]) => of(a)?.checked_mul(f.as_signed(times)?),
            (Op::Shl, &[a, by]) => of(a)?.checked_mul(1 << f.as_const(by).filter(|&by| by < 32)?),
            (Op::SExt | Op::ZExt | Op::Trunc, &[a]) => of(a),
            _ => None,
        }
    }
}

fn add_joined_loop(f: &mut Function, preheader: Block, chosen: &Chosen) {
    let End::Jump(entering) = f.blocks[preheader].end.clone() else { return };
    let old_params = f.blocks[entering.block].params.clone();
    let [header, body] = [(); 2].map(|()| f.add_block());
    let params = Vec::from_iter(old_params.iter().map(|&param| f.add_param(header, f[param].ty)));
    let counter = old_params.iter().zip(&params).find(|(old, _)| **old == chosen.count.counter.param);
    let Some((_, &counter)) = counter else { return };

    let b = &mut f.at(preheader);
    let limit = Limit::for_all_turns(b, chosen);
    b.end(End::Jump(Edge { block: header, args: entering.args }));
    b.block = header;
    let has_room = limit.test(b, counter);
    b.end(End::Branch(has_room, [body.into(), Edge { block: entering.block, args: params.as_slice().into() }]));
    b.block = body;
    let mut carried = params;
    for _ in 0..chosen.turns {
        carried = copy_turn(b, &chosen.blocks, carried);
    }
    b.end(End::Jump(Edge { block: header, args: carried.into() }));
}

/// While the counter is on the near side of this, the tests of all the joined turns would pass.
struct Limit {
    value: Value,
    less: Op,
    rises: bool,
}

impl Limit {
    fn for_all_turns(b: &mut Builder, chosen: &Chosen) -> Limit {
        let Count { counter, tests_next, test, limit } = chosen.count;
        let step = counter.constant_step(b.f).unwrap_or(1);
        let (signed, inclusive) = match test {
            Test::Order { signed, inclusive, .. } => (signed, inclusive),
            Test::Differs => (true, false),
        };
        let margin = (chosen.turns - 1 + i64::from(tests_next)) as u64 * step.unsigned_abs() - u64::from(inclusive);
        let ty = b.ty(limit);
        let least = if signed { ty.sign_bit() } else { 0 };
        let most = least.wrapping_sub(1);
        let [lower, higher] = if signed { [Op::SMin, Op::SMax] } else { [Op::UMin, Op::UMax] };
        // The limit stops at the end of its type, and does not wrap around.
        let value = if step > 0 {
            let clamped = b.imm(higher, limit, least.wrapping_add(margin));
            b.imm(Op::Sub, clamped, margin)
        } else {
            let clamped = b.imm(lower, limit, most.wrapping_sub(margin));
            b.imm(Op::Add, clamped, margin)
        };
        Limit { value, less: if signed { Op::SLt } else { Op::ULt }, rises: step > 0 }
    }

    fn test(&self, b: &mut Builder, counter: Value) -> Value {
        b.op(self.less, if self.rises { [counter, self.value] } else { [self.value, counter] })
    }
}

/// Appends one turn that does not leave the loop. Takes the values of the header's parameters, and returns the next.
fn copy_turn(b: &mut Builder, blocks: &[Block], mut args: Vec<Value>) -> Vec<Value> {
    let mut copies = FxHashMap::<Value, Value>::default();
    for (&block, &next) in blocks.iter().zip(blocks.iter().cycle().skip(1)) {
        let data = b.f.blocks[block].clone();
        copies.extend(data.params.into_iter().zip(args));
        for value in data.body {
            let mut inst = b.f[value].clone();
            inst.map_operands(|operand| *copies.get(&operand).unwrap_or(&operand));
            copies.insert(value, b.append(inst));
        }
        let passed = data.end.edges().iter().filter(|edge| edge.block == next).flat_map(|edge| &edge.args);
        args = passed.map(|arg| *copies.get(arg).unwrap_or(arg)).collect();
    }
    args
}
