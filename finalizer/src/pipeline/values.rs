//! The passes that come before private objects get their places, and make values of as many as they can.

use super::Pipeline;
use super::inlining::Kept;
use crate::Result;
use crate::analysis::alias::{Aliasing, Extent};
use crate::analysis::induction::Counting;
use crate::analysis::provenance::Inputs;
use crate::gang::sub_groups;
use crate::ir::{Function, FunctionId, Leaf, Type};
use crate::opt::unroll::{Reason, unroll};
use crate::opt::{canonical, canonicalize, flatten, forward, inline, objects, promote, resolve, simplify};
use crate::target::budget;

/// How often a pass runs whose result may give it more to do.
const MAX_ROUNDS: usize = 6;

/// What the passes on private memory may rely on.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub inputs: &'a Inputs,
    /// Whether no other function runs, which could reach the module's private variables.
    pub is_alone: bool,
    /// Whether the function's loops have been checked and made reducible.
    pub has_plain_loops: bool,
}

impl Pipeline<'_> {
    /// A kernel or function with its callees inlined, and values for its registers and what private memory allows.
    pub(super) fn to_values(&self, root: FunctionId, kept: &Kept) -> Result<Function> {
        let mut f = Function::default();
        self.try_run(&mut f, "inline", |f| inline::inline(self.unit, root, kept).map(|inlined| *f = inlined))?;
        if !self.options.variant.as_ref().is_some_and(|variant| variant.is_sliced) {
            f.map_leaves(|b, leaf| matches!(leaf, Leaf::Slice(..)).then(|| b.constant(Type::I64, 0)));
        }
        sub_groups::fix_size(&mut f, self.sub_groups.size);
        if self.sub_groups.are_crossed {
            self.run(&mut f, "pin-loops", sub_groups::pin_loops)?;
        }
        self.try_run(&mut f, "promote", promote)?;
        self.simplify(&mut f)?;
        let is_alone = kept.is_empty() && self.unit.kernels.iter().any(|kernel| kernel.function == root);
        self.promote_private(&mut f, Surroundings { inputs: &Inputs::default(), is_alone, has_plain_loops: false })?;
        Ok(f)
    }

    pub(super) fn simplify(&self, f: &mut Function) -> Result<()> {
        self.run(f, "simplify", simplify)
    }

    /// Runs a pass for as long as it changes something, and returns whether it has.
    pub(super) fn repeat(
        &self,
        f: &mut Function,
        name: &str,
        mut pass: impl FnMut(&mut Function) -> Result<bool>,
    ) -> Result<bool> {
        for round in 0..MAX_ROUNDS {
            if !self.try_run(f, name, &mut pass)? {
                return Ok(round > 0);
            }
            self.simplify(f)?;
        }
        Ok(true)
    }

    /// In rounds, since a variable that becomes a value may have held the address of another.
    pub(super) fn promote_private(&self, f: &mut Function, around: Surroundings) -> Result<bool> {
        self.repeat(f, "objects", |f| {
            let resolved =
                resolve::fold_constant_loads(f, &self.unit.variables) | resolve::resolve_segments(f, around.inputs);
            if resolved {
                simplify(f);
            }
            let structure = around.has_plain_loops.then(|| canonicalize(f));
            let counting = structure.as_ref().map(|(cfg, loops)| Counting::new(f, cfg, loops));
            let parts = objects::find_parts(f, counting.as_ref(), &self.unit.objects, around.is_alone);
            Ok(resolved | objects::promote_parts(f, parts)?)
        })
    }

    pub(super) fn make_loops_plain(&self, f: &mut Function) -> Result<()> {
        self.try_run(f, "reducible", canonical::make_reducible)?;
        canonical::check_nesting(f)
    }

    /// What a compiler would have done before it wrote the module.
    pub(super) fn optimize(&self, f: &mut Function, around: Surroundings) -> Result<()> {
        self.make_loops_plain(f)?;
        let around = Surroundings { has_plain_loops: true, ..around };
        let mut budget = budget::UNROLLING;
        self.repeat(f, "unroll", |f| unroll(f, Reason::Hint, &mut budget))?;
        self.promote_private(f, around)?;
        // Loops over private arrays are unrolled only if that makes values of something, or adds little.
        let mut unrolled = f.clone();
        if self.repeat(&mut unrolled, "unroll", |f| unroll(f, Reason::PrivateIndex, &mut budget))?
            && (self.promote_private(&mut unrolled, around)? || unrolled.size() <= f.size() + budget::CHEAP_UNROLLING)
        {
            *f = unrolled;
        }
        if self.sub_groups.are_crossed {
            self.repeat(f, "unroll", |f| unroll(f, Reason::LaneNumber, &mut budget))?;
        }
        crate::opt::unroll::remove_hints(f);
        self.simplify(f)?;
        self.repeat(f, "flatten", |f| {
            let forwarded = forward::forward_loads(f, &mut Aliasing::cautious(Extent::Callee));
            Ok(flatten::flatten(f) | forwarded)
        })?;
        Ok(())
    }
}
