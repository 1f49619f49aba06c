//! The passes that come before private objects get their places, and make values of as many as they can.

use super::{run, try_run};
use crate::ir::{Function, FunctionId, Leaf, Type, Unit, verify};
use crate::opt::objects;
use crate::opt::simplify::simplify;
use crate::opt::{canonical, flatten, inline, promote, resolve, reuse, unroll};
use crate::{Options, Result};
use std::collections::BTreeSet;

/// How often a pass runs whose result may give it more to do.
const MAX_ROUNDS: usize = 6;
/// The most instructions that unrolling adds to a kernel, since GCC's time is the user's.
const UNROLLING_BUDGET: usize = 6000;

/// A kernel or function with its callees inlined, and values for its registers and what private memory allows.
pub fn to_values(unit: &Unit, root: FunctionId, kept: &BTreeSet<FunctionId>, options: &Options) -> Result<Function> {
    let mut f = inline::inline(unit, root, kept)?;
    if !options.variant.as_ref().is_some_and(|variant| variant.is_sliced) {
        f.map_leaves(|b, leaf| matches!(leaf, Leaf::Slice(..)).then(|| b.constant(Type::I64, 0)));
    }
    verify(&f, "inlining")?;
    try_run(&mut f, "promoting registers", promote)?;
    run(&mut f, "simplifying", simplify)?;
    promote_private(&mut f, unit, kept.is_empty()).map(|_| f)
}

/// Runs a pass for as long as it changes something, and returns whether it has.
fn repeat(f: &mut Function, name: &str, mut pass: impl FnMut(&mut Function) -> Result<bool>) -> Result<bool> {
    for round in 0..MAX_ROUNDS {
        if !try_run(f, name, &mut pass)? {
            return Ok(round > 0);
        }
        run(f, "simplifying", simplify)?;
    }
    Ok(true)
}

/// A variable that becomes a value may have held the address of another.
fn promote_private(f: &mut Function, unit: &Unit, is_alone: bool) -> Result<bool> {
    repeat(f, "promoting private variables", |f| {
        let resolved = resolve::resolve_addresses(f, &unit.variables);
        if resolved {
            simplify(f);
        }
        Ok(resolved | objects::promote_objects(f, &unit.objects, is_alone)?)
    })
}

/// What a compiler would have done before it wrote the module.
pub fn optimize(f: &mut Function, unit: &Unit, is_alone: bool) -> Result<()> {
    try_run(f, "making loops reducible", canonical::make_reducible)?;
    canonical::check_nesting(f)?;
    let mut unrolled = f.clone();
    let mut budget = UNROLLING_BUDGET;
    if repeat(&mut unrolled, "unrolling", |f| unroll::unroll(f, &mut budget))?
        && promote_private(&mut unrolled, unit, is_alone)?
    {
        *f = unrolled;
    }
    run(f, "simplifying", simplify)?;
    repeat(f, "flattening branches", |f| {
        reuse::reuse_loads(f);
        Ok(flatten::flatten(f))
    })
    .map(drop)
}
