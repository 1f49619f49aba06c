//! Finds a fact for each value, optimistically: a value has none until one flows to it.

use crate::ir::{Function, Value};
use cranelift_entity::SecondaryMap;

/// An element of a lattice that has no endless chains.
pub trait Fact: Copy + PartialEq {
    /// What is true of something that is the one or the other.
    fn join(self, other: Self) -> Self;
}

/// `None` for a value that is undefined.
pub type Facts<T> = SecondaryMap<Value, Option<T>>;

/// `transfer` gives the fact of a leaf or an instruction from those of its operands.
pub fn solve<T: Fact>(f: &Function, transfer: impl Fn(&Facts<T>, Value) -> Option<T>) -> Facts<T> {
    let mut facts = Facts::with_capacity(f.insts.len());
    for leaf in f.insts.keys().filter(|&value| f.as_leaf(value).is_some() && !f.is_undef(value)) {
        facts[leaf] = transfer(&facts, leaf);
    }
    let order = f.reachable();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &order {
            for &value in &f.blocks[block].body {
                let found = transfer(&facts, value);
                changed |= raise(&mut facts[value], found);
            }
            for edge in f.blocks[block].end.edges() {
                for (&arg, &param) in edge.args.iter().zip(&f.blocks[edge.block].params) {
                    let passed = facts[arg];
                    changed |= raise(&mut facts[param], passed);
                }
            }
        }
    }
    facts
}

/// Joins a fact into what is known, and returns whether that has changed.
pub fn raise<T: Fact>(known: &mut Option<T>, found: Option<T>) -> bool {
    let before = *known;
    *known = join(before, found);
    *known != before
}

pub fn join<T: Fact>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).reduce(T::join)
}

/// The values that can be reached from those that are waiting, by going from each to its users.
pub fn reach(mut waiting: Vec<Value>, users: &SecondaryMap<Value, Vec<Value>>) -> SecondaryMap<Value, bool> {
    let mut reached = SecondaryMap::new();
    while let Some(value) = waiting.pop() {
        if !std::mem::replace(&mut reached[value], true) {
            waiting.extend(&users[value]);
        }
    }
    reached
}
