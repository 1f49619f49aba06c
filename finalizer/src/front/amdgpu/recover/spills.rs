//! Finds the scalar registers that were only spilled to a lane, and those that are masks.

use crate::analysis::dataflow::reach;
use crate::ir::{Function, Kind, Op, Rewrite, Type, Value, WaveOp};
use crate::opt::simplify;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

pub fn resolve(f: &mut Function) {
    if f.contains(|kind| matches!(kind, Kind::Wave(WaveOp::IsSpilled | WaveOp::WriteLane))) {
        resolve_spills(f);
        simplify(f);
    }
    let masks = find_masks(f);
    f.rewrite(|b, value| {
        let Some((WaveOp::NonZero, &[word, bit, exec])) = b.f.as_wave(value) else { return Rewrite::Keep };
        if masks[word] {
            return Rewrite::Replace(b.wave(WaveOp::AnyInMask, [bit, exec]));
        }
        let is_zero = b.imm(Op::Eq, word, 0);
        Rewrite::Replace(b.not(is_zero))
    });
}

fn resolve_spills(f: &mut Function) {
    let passed = f.passed_arguments();
    let mut proved = FxHashSet::default();
    let mut spilled = FxHashSet::default();
    for value in f.instructions(&f.reachable()) {
        if let Some((WaveOp::IsSpilled, &[register, lane])) = f.as_wave(value)
            && let Some(seen) = trace(f, &passed, register, lane, &proved)
        {
            proved.extend(seen);
            spilled.insert(value);
        }
    }
    f.rewrite(|b, value| match b.f.as_wave(value) {
        Some((WaveOp::IsSpilled, _)) => Rewrite::Replace(b.constant(Type::Bool, spilled.contains(&value).into())),
        Some((WaveOp::WriteLane, &[before, word, lane])) => {
            let own = b.wave(WaveOp::Lane, []);
            let is_meant = b.op(Op::Eq, [own, lane]);
            Rewrite::Replace(b.select(is_meant, word, before))
        }
        _ => Rewrite::Keep,
    });
}

/// The values that a register has had since a lane was spilled to, if nothing else has written it meanwhile.
fn trace(
    f: &Function,
    passed: &SecondaryMap<Value, Vec<Value>>,
    register: Value,
    lane: Value,
    proved: &FxHashSet<(Value, Value)>,
) -> Option<FxHashSet<(Value, Value)>> {
    let mut seen = FxHashSet::default();
    let mut waiting = vec![register];
    while let Some(value) = waiting.pop() {
        if f.is_undef(value) || proved.contains(&(value, lane)) || !seen.insert((value, lane)) {
            continue;
        }
        match f.as_wave(value) {
            Some((WaveOp::WriteLane, &[before, _, written])) => waiting.extend((written != lane).then_some(before)),
            _ if f[value].kind == Kind::Param => waiting.extend(&passed[value]),
            _ => return None,
        }
    }
    Some(seen)
}

/// The words that are made of ballots by logic alone.
fn find_masks(f: &Function) -> SecondaryMap<Value, bool> {
    let mut users = SecondaryMap::<Value, Vec<Value>>::new();
    let mut waiting = Vec::new();
    for (param, args) in f.passed_arguments().iter() {
        args.iter().for_each(|&arg| users[arg].push(param));
    }
    for value in f.instructions(&f.reachable()).filter(|&value| f[value].ty == Type::I32) {
        match f[value].kind {
            Kind::Wave(WaveOp::Ballot) => waiting.push(value),
            Kind::Op(Op::And | Op::Or | Op::Xor | Op::Not | Op::Select) => {
                f[value].args.iter().for_each(|&arg| users[arg].push(value));
            }
            _ => {}
        }
    }
    reach(waiting, &users)
}
