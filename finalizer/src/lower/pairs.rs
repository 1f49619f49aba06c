//! Makes one 64-bit access of two words that are neighbours, as the parts of a complex number or of a key and its value
//! are. That halves a gather or a scatter, and an array of pairs becomes contiguous.

use crate::analysis::shape::{Shapes, analyze};
use crate::ir::{Access, Function, Kind, Op, Rewrite, Segment, Type, Value, Width};
use crate::opt::canonicalize;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

/// A base, an index and a constant that add up to an address.
type Place = (Value, Value, i64);

/// `shuffles_fields` tells whether the target has a fast way to reach the fields of structures of 12 or 16 bytes.
pub fn join_pairs(f: &mut Function, shuffles_fields: bool) {
    let (cfg, loops) = canonicalize(f);
    let shapes = analyze(f, Some(&loops), &mut PrimaryMap::new());
    // The earlier and the later access of each pair, which has the lower address first.
    let mut firsts = FxHashMap::default();
    let mut seconds = FxHashMap::default();
    for &block in &cfg.order {
        let mut loads = FxHashMap::<Place, Value>::default();
        let mut last_store = None;
        for &value in &f.blocks[block].body {
            let place = place(f, &shapes, value, shuffles_fields);
            let before = place.map(|(base, index, offset)| (base, index, offset.wrapping_sub(4)));
            let earlier = match f[value].kind {
                Kind::Load(_) => {
                    last_store = None;
                    let earlier = before.and_then(|before| loads.remove(&before));
                    loads.extend(place.filter(|_| earlier.is_none()).map(|place| (place, value)));
                    earlier
                }
                kind if kind.has_effect() => {
                    loads.clear();
                    let earlier = last_store.take().filter(|&(place, _)| Some(place) == before).map(|(_, store)| store);
                    last_store = place.filter(|_| earlier.is_none()).map(|place| (place, value));
                    earlier
                }
                _ => None,
            };
            if let Some(earlier) = earlier {
                firsts.insert(earlier, None);
                seconds.insert(value, earlier);
            }
        }
    }
    f.rewrite(|b, value| {
        let inst = b.f[value].clone();
        let earlier = seconds.get(&value).copied();
        let Some(access) = inst.kind.access().filter(|_| earlier.is_some() || firsts.contains_key(&value)) else {
            return Rewrite::Keep;
        };
        let wide = Access { width: Width::Double, ..access };
        let word = match (inst.kind, earlier) {
            (Kind::Load(_), None) => {
                *firsts.entry(value).or_default().insert(b.push(Kind::Load(wide), Type::I64, &inst.args))
            }
            (Kind::Load(_), Some(earlier)) => b.imm(Op::UShr, firsts[&earlier].unwrap_or(value), 32),
            (_, None) => return Rewrite::Remove,
            (_, Some(earlier)) => {
                let first = b.f[earlier].args.clone();
                let halves = [first[2], inst.args[2]].map(|half| b.bits(half));
                let both = b.join_halves(halves);
                b.effect(Kind::Store(wide), &[first[0], first[1], both]);
                return Rewrite::Remove;
            }
        };
        let bits = b.resize(Type::I32, word, false);
        Rewrite::Replace(b.bitcast(inst.ty, bits))
    });
}

/// The place of a load or store of a word, if that would gain from being part of a pair.
fn place(f: &Function, shapes: &Shapes, value: Value, shuffles_fields: bool) -> Option<Place> {
    let (Kind::Load(access) | Kind::Store(access)) = f[value].kind else { return None };
    let [base, index] = [0, 1].map(|operand| f[value].args[operand]);
    let gains = match shapes[base].stride.zip(shapes[index].stride).map(|(base, index)| base.wrapping_add(index)) {
        Some(-7..8) => false,
        Some(12 | 16) => !shuffles_fields,
        _ => true,
    };
    let split = |part| match f.as_op(part) {
        Some((Op::Add, &[rest, constant])) => f.as_signed(constant).map_or((part, 0), |constant| (rest, constant)),
        _ => (part, 0),
    };
    let (base, first) = split(base);
    let (index, second) = split(index);
    // Patterns in the group segment have a cheap form as words, and private memory is interleaved by words.
    let is_far = !matches!(access.segment, Segment::Group | Segment::Private);
    (gains && is_far && access.width == Width::Word).then_some((base, index, first.wrapping_add(second)))
}
