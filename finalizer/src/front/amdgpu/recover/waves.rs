//! Replaces the operations across a wave's lanes, in one of two ways.
//!
//! Compiled code is right for a wave with any of its lanes active, and so for a wave of one. If nothing shows what the
//! other lanes do, each work-item can be such a wave. A branch on EXEC is then that work-item's own branch, as in its source.

use crate::Result;
use crate::analysis::{Slots, shape};
use crate::ir::{Builder, Function, Kind, Leaf, Op, Rewrite, Type, Value, WaveOp};
use crate::opt::canonical::close_loops;
use gangway_code_object::amdgpu::WAVE_SIZE;

/// Other tests of masks than that of EXEC are right only if all lanes agree, which is left as a claim.
pub fn keep_one_lane(f: &mut Function) {
    f.rewrite(|b, value| {
        Rewrite::Replace(match b.f.as_wave(value) {
            Some((WaveOp::Exists, _)) => b.constant(Type::Bool, 1),
            Some((WaveOp::AnyInExec, &[exec])) => exec,
            Some((WaveOp::AnyActive, &[condition])) => {
                let zero = b.constant(Type::I32, 0);
                let word = b.select_constant(condition, 1, zero);
                b.wave(WaveOp::Agreed, [word]);
                condition
            }
            Some((WaveOp::FirstActive, &[word, _])) => {
                b.wave(WaveOp::Agreed, [word]);
                word
            }
            Some((WaveOp::Ballot, _)) => b.wave(WaveOp::Foreign(value.as_u32()), []),
            Some((WaveOp::AnyInMask, _)) => {
                let word = b.wave(WaveOp::Foreign(value.as_u32()), []);
                b.imm(Op::Eq, word, 0)
            }
            Some((WaveOp::Lane, _)) => lane_from_ids(b),
            Some((WaveOp::LaneBit, &[word])) => {
                let lane = lane_from_ids(b);
                has_bit(b, word, lane)
            }
            _ => return Rewrite::Keep,
        })
    });
}

fn lane_from_ids(b: &mut Builder) -> Value {
    let flat = b.flattened(Type::I32, Leaf::LocalId, Leaf::GroupExtent);
    b.imm(Op::And, flat, (WAVE_SIZE - 1).into())
}

fn has_bit(b: &mut Builder, word: Value, lane: Value) -> Value {
    let shifted = b.op(Op::UShr, [word, lane]);
    let bit = b.imm(Op::And, shifted, 1);
    b.imm(Op::Eq, bit, 1)
}

/// Whether nothing across lanes is left but claims that can be proved.
pub fn is_alone(f: &Function) -> Result<bool> {
    let is_claim = |kind: &Kind| *kind == Kind::Wave(WaveOp::Agreed);
    if f.contains(|kind| matches!(kind, Kind::Wave(_)) && !is_claim(kind)) {
        return Ok(false);
    }
    if !f.contains(is_claim) {
        return Ok(true);
    }
    let f = &mut f.clone();
    let loops = close_loops(f)?;
    let shapes = shape::analyze(f, Some(&loops), &mut Slots::new());
    let mut claims = f.instructions(&loops.order).filter(|&value| is_claim(&f[value].kind));
    Ok(claims.all(|claim| shapes[f[claim].args[0]].is_uniform()))
}

pub fn remove_claims(f: &mut Function) {
    f.rewrite(|b, value| if b.f[value].kind == Kind::Wave(WaveOp::Agreed) { Rewrite::Remove } else { Rewrite::Keep });
}

/// For work-groups that fill their last wave.
pub fn assume_full(f: &mut Function) {
    f.rewrite(|b, value| match b.f.as_wave(value) {
        Some((WaveOp::Exists, _)) => Rewrite::Replace(b.constant(Type::Bool, 1)),
        _ => Rewrite::Keep,
    });
}

/// Each wave is a sub-group, all of whose lanes come to each operation.
pub fn keep_all_lanes(f: &mut Function) {
    f.rewrite(|b, value| {
        let lane = b.sub_group_lane();
        Rewrite::Replace(match b.f.as_wave(value) {
            Some((WaveOp::Lane, _)) => lane,
            Some((WaveOp::Exists, _)) => {
                let extent = b.leaf(Leaf::SubGroupExtent, Type::I32);
                b.op(Op::ULt, [lane, extent])
            }
            Some((WaveOp::LaneBit, &[word])) => has_bit(b, word, lane),
            Some((WaveOp::Ballot, &[condition])) => b.ballot(condition),
            Some((WaveOp::AnyInMask | WaveOp::AnyActive | WaveOp::AnyInExec, &[condition, ..])) => {
                let lanes = b.ballot(condition);
                let is_empty = b.imm(Op::Eq, lanes, 0);
                b.not(is_empty)
            }
            Some((WaveOp::FirstActive, &[word, exec])) => {
                let lanes = b.ballot(exec);
                let first = b.lowest_bit(lanes);
                b.shuffle(word, first)
            }
            Some((WaveOp::Shuffle, &[word, source])) => b.shuffle(word, source),
            _ => return Rewrite::Keep,
        })
    });
}
