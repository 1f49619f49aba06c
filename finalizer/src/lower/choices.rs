//! Decides for a scalar alternative which integer choices in loops are branches, and which are conditional moves.
//!
//! A choice that waits for a load and that the next turn needs becomes a branch, so that the processor guesses and runs ahead: gangs already offer the
//! other way. A choice between computed values is usually hard to guess, and GCC would branch to save computing one.

use crate::ir::{Cfg, Function, Kind, Op, Rewrite, Value};

const MAX_DEPTH: u32 = 3;

pub fn settle_choices(f: &mut Function) {
    let in_cycles = Cfg::new(f).in_cycles();
    f.rewrite(|b, value| {
        let Some((Op::Select, &[condition, yes, no])) = b.f.as_op(value) else { return Rewrite::Keep };
        if !in_cycles[b.block] || !b.ty(value).is_int() {
            return Rewrite::Keep;
        }
        if waits_for_load(b.f, condition, MAX_DEPTH) {
            let is_carried = [yes, no].iter().any(|&arm| b.f[arm].kind == Kind::Param);
            return if is_carried {
                Rewrite::Replace(b.op(Op::SelectByBranch, [condition, yes, no]))
            } else {
                Rewrite::Keep
            };
        }
        let [yes, no] = [yes, no].map(|arm| if b.f.as_op(arm).is_some() { b.op(Op::Eager, [arm]) } else { arm });
        Rewrite::Replace(b.select(condition, yes, no))
    });
}

fn waits_for_load(f: &Function, value: Value, depth: u32) -> bool {
    match f.as_op(value) {
        Some((_, args)) => depth > 0 && args.iter().any(|&arg| waits_for_load(f, arg, depth - 1)),
        None => matches!(f[value].kind, Kind::Load(_)),
    }
}
