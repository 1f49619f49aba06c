//! Moves what a long loop computes alike on each turn to before it. GCC does that only for short loops, and only within one
//! of the [parts](crate::back::c) of a long function.
//!
//! A sum is first regrouped so that its invariant terms are added to each other: a hash function adds a constant and a word
//! of its message in each round, and neither changes.

use super::canonicalize;
use crate::analysis::Loop;
use crate::analysis::induction::Counting;
use crate::ir::{Block, Function, Op, Rewrite, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// The instructions that each turn has to run. In a shorter loop, GCC knows better what the registers can hold.
const MIN_TURN: usize = 100;
const MAX_TERMS: usize = 8;

/// What each turn of a loop runs.
struct Turn {
    preheader: Block,
    blocks: Vec<Block>,
    /// The values of the loop that may differ from turn to turn.
    varying: FxHashSet<Value>,
}

pub fn hoist_invariants(f: &mut Function) {
    hoist_from_loops(f, MIN_TURN);
}

/// For the loops whose turns have at least so many instructions.
pub fn hoist_from_loops(f: &mut Function, least: usize) {
    let turns = long_turns(f, least);
    if turns.is_empty() {
        return;
    }
    regroup_sums(f, &turns);
    for turn in long_turns(f, least) {
        for &block in &turn.blocks {
            let hoisted = Vec::from_iter(f.blocks[block].body.extract_if(.., |value| !turn.varying.contains(value)));
            f.blocks[turn.preheader].body.extend(hoisted);
        }
    }
}

/// What is computed before a loop with a barrier would have to be saved at that.
fn long_turns(f: &mut Function, least: usize) -> Vec<Turn> {
    let (cfg, loops) = canonicalize(f);
    let counting = Counting::new(f, &cfg, &loops);
    let waits = |of: Loop| f.instructions(loops.blocks(of)).any(|value| f[value].kind.waits());
    let with_blocks = loops.all.keys().map(|of| (of, own_blocks(&counting, of)));
    let long = with_blocks.filter(|(of, blocks)| f.instructions(blocks).count() >= least && !waits(*of));
    long.map(|(of, blocks)| Turn::new(&counting, of, blocks)).collect()
}

/// The blocks that each turn goes through, outside inner loops, in order.
fn own_blocks(counting: &Counting, of: Loop) -> Vec<Block> {
    let mut blocks = Vec::from_iter(counting.every_turn(of).filter(|&it| counting.loops.innermost[it] == Some(of)));
    blocks.reverse();
    blocks
}

impl Turn {
    fn new(Counting { f, loops, .. }: &Counting, of: Loop, blocks: Vec<Block>) -> Turn {
        let all = loops.blocks(of);
        let params = all.iter().flat_map(|&block| f.blocks[block].params.iter().copied());
        let mut varying = FxHashSet::from_iter(params.chain(f.instructions(all)));
        for value in f.instructions(&blocks) {
            if f.as_op(value).is_some_and(|(_, args)| !args.iter().any(|arg| varying.contains(arg))) {
                varying.remove(&value);
            }
        }
        Turn { preheader: loops.all[of].preheader, blocks, varying }
    }

    /// The terms of a sum, as far down as its partial sums have no other use.
    fn terms(&self, f: &Function, uses: &SecondaryMap<Value, u32>, sum: Value) -> Option<(Op, Vec<Value>)> {
        let (op @ (Op::Add | Op::Xor), args) = f.as_op(sum)? else { return None };
        let is_partial = |&term: &Value| {
            uses[term] == 1 && self.varying.contains(&term) && f.as_op(term).is_some_and(|it| it.0 == op)
        };
        let mut terms = args.to_vec();
        while let Some(at) = terms.iter().position(is_partial).filter(|_| terms.len() < MAX_TERMS) {
            terms.splice(at..=at, f[terms[at]].args.iter().copied());
        }
        Some((op, terms))
    }
}

fn regroup_sums(f: &mut Function, turns: &[Turn]) {
    let mut uses = SecondaryMap::<Value, u32>::new();
    f.reachable().into_iter().flat_map(|block| f.uses(block)).for_each(|value| uses[value] += 1);
    let mut regrouped = FxHashMap::default();
    for turn in turns {
        // The other sums are mostly addresses, whose constant offsets cost nothing where they are.
        let is_word = |&value: &Value| turn.varying.contains(&value) && f[value].ty.bits() == 32;
        for sum in f.instructions(&turn.blocks).filter(is_word) {
            let Some((op, mut terms)) = turn.terms(f, &uses, sum) else { continue };
            terms.sort_by_key(|term| turn.varying.contains(term));
            if !turn.varying.contains(&terms[1]) {
                regrouped.insert(sum, (op, terms));
            }
        }
    }
    // Each sum keeps its name, since it may be a term of another.
    f.rewrite(|b, value| {
        if let Some((op, [first, middle @ .., last])) = regrouped.get(&value).map(|(op, terms)| (*op, &terms[..])) {
            let rest = middle.iter().fold(*first, |total, &term| b.op(op, [total, term]));
            b.f.insts[value].args.copy_from_slice(&[rest, *last]);
        }
        Rewrite::Keep
    });
    super::simplify(f);
}
