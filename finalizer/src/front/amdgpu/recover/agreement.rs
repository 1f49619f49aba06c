//! Drops the operations across lanes whose operands are the same in all lanes anyway.
//!
//! The scalar unit lacks most arithmetic, so compilers let every lane compute a uniform value and then read one lane's.

use crate::analysis::dataflow::reach;
use crate::ir::{Cfg, Function, Kind, Leaf, Op, Rewrite, Segment, Value, WaveOp};
use cranelift_entity::SecondaryMap;

pub fn drop_exchanges(f: &mut Function) {
    let mut varies = find_varying(f);
    f.rewrite(|b, value| {
        let found = match b.f.as_wave(value) {
            Some((WaveOp::FirstActive | WaveOp::Shuffle | WaveOp::AnyInMask | WaveOp::AnyActive, &[own, ..]))
                if !varies[own] =>
            {
                own
            }
            Some((WaveOp::AnyActive, &[condition])) => {
                let Some((Op::And, &[x, y])) = b.f.as_op(condition) else { return Rewrite::Keep };
                let Some([lanes, uniform]) = [[x, y], [y, x]].into_iter().find(|&[_, other]| !varies[other]) else {
                    return Rewrite::Keep;
                };
                let any = b.wave(WaveOp::AnyActive, [lanes]);
                b.op(Op::And, [uniform, any])
            }
            _ => return Rewrite::Keep,
        };
        varies[found] = false;
        Rewrite::Replace(found)
    });
}

/// The values that may differ between the lanes of a wave. Only a branch around an access parts those.
fn find_varying(f: &Function) -> SecondaryMap<Value, bool> {
    let cfg = Cfg::new(f);
    let mut users = SecondaryMap::<Value, Vec<Value>>::new();
    let is_id =
        |&value: &Value| matches!(f.as_leaf(value), Some(Leaf::LocalId(_) | Leaf::AbsoluteId(_) | Leaf::PrivateBase));
    let mut waiting = Vec::from_iter(f.insts.keys().filter(is_id));
    for (param, args) in f.passed_arguments().iter() {
        args.iter().for_each(|&arg| users[arg].push(param));
    }
    for &block in &cfg.order {
        if let Some(condition) = f.blocks[cfg.dominator[block]].end.condition() {
            users[condition].extend(&f.blocks[block].params);
        }
        for &value in &f.blocks[block].body {
            let is_private = f[value].kind.access().is_some_and(|access| access.segment == Segment::Private);
            waiting.extend(is_private.then_some(value));
            match f[value].kind {
                Kind::Wave(WaveOp::Lane | WaveOp::Exists | WaveOp::LaneBit) | Kind::Atomic(..) | Kind::Request(_) => {
                    waiting.push(value);
                }
                Kind::Wave(WaveOp::Shuffle) => users[f[value].args[1]].push(value),
                Kind::Wave(op) if op.crosses_lanes() => {}
                _ => f[value].operands().for_each(|operand| users[operand].push(value)),
            }
        }
    }
    reach(waiting, &users)
}
