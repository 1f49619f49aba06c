//! Fetches ahead in loops that jump through memory, as grid-stride loops and walks down a column do, and the rows of
//! the tiles that later work-groups take. The processor follows only a few streams of short steps by itself.

use crate::analysis::induction::{Counting, Induction};
use crate::analysis::shape::analyze;
use crate::ir::{Builder, Function, Kind, Leaf, Op, Rewrite, Segment, Type, Value};
use crate::opt::canonicalize;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

/// How many steps ahead to fetch, unless a step is no more than `short` bytes.
#[derive(Clone, Copy)]
struct Reach {
    steps: u64,
    short: u64,
}

const IN_LOOPS: Reach = Reach { steps: 6, short: 512 };
const IN_TILES: Reach = Reach { steps: 4, short: 0 };

/// How much a value grows from one turn or work-group to the next, as a sum of products of values that stay the same.
type Step = Vec<(i64, Vec<Value>)>;

pub fn prefetch(f: &mut Function, ignores_groups: bool) {
    let (cfg, loops) = canonicalize(f);
    let group_width = f.leaf(Leaf::GroupSize(0), Type::I32);
    let shapes = analyze(f, Some(&loops), &mut PrimaryMap::new());
    let counting = Counting::new(f, &cfg, &loops);
    let contiguous = |value: Value| {
        let (Kind::Load(access) | Kind::Store(access)) = f[value].kind else { return None };
        let [address, index] = [0, 1].map(|operand| f[value].args[operand]);
        let is_row = shapes[address].linear() == Some(access.width.bytes().into()) && f.as_const(index).is_some();
        (is_row && !matches!(access.segment, Segment::Group | Segment::Private)).then_some((value, address))
    };
    let mut steps = FxHashMap::<Value, (Reach, Step)>::default();
    for (of, _) in loops.all.iter().filter(|(_, data)| data.is_innermost) {
        let counters = Induction::all(f, &loops, of);
        let is_invariant = |value| counting.is_invariant(of, value, 4);
        let counts = |value| {
            let counter = counters.iter().find(|counter| counter.param == value)?;
            Some(vec![(if counter.subtracts { -1 } else { 1 }, vec![counter.step])])
        };
        let loads = f.instructions(loops.blocks(of)).filter(|&value| f[value].ty != Type::Void);
        for (load, address) in loads.filter_map(contiguous) {
            steps.extend(step(f, &counts, &is_invariant, address, 8).map(|step| (load, (IN_LOOPS, step))));
        }
    }
    let outside_loops = Vec::from_iter(cfg.order.iter().copied().filter(|&block| loops.around(block).next().is_none()));
    let tiles = f.instructions(&outside_loops).filter_map(contiguous).filter(|&(_, address)| shapes[address].by_row);
    for (access, address) in tiles.filter(|_| !ignores_groups) {
        let stays = |leaf| !matches!(leaf, Leaf::GroupId(0) | Leaf::GroupOrigin(0) | Leaf::AbsoluteId(0));
        let counts = |value| match f.as_leaf(f.as_op(value).filter(|&(op, _)| op == Op::ZExt)?.1[0])? {
            Leaf::GroupId(0) => Some(vec![(1, vec![])]),
            leaf => (!stays(leaf)).then(|| vec![(1, vec![group_width])]),
        };
        let step = step(f, &counts, &|value| f.is_formula(value, &mut 12, &stays), address, 12);
        steps.extend(step.filter(|step| !step.is_empty()).map(|step| (access, (IN_TILES, step))));
    }
    // A loop may compute a step only after the load, so it has to be one that can be computed anywhere.
    let is_at_hand = |&factor: &Value| shapes[factor].is_flat() && f.is_formula(factor, &mut 8, &|_| true);
    steps.retain(|_, (_, step)| step.iter().flat_map(|(_, factors)| factors).all(is_at_hand));
    let original = f.clone();
    f.rewrite(|b, access| {
        if let Some((reach, step)) = steps.get(&access).map(|(reach, step)| (*reach, build(b, &original, step)))
            && b.f.as_signed(step).is_none_or(|bytes| bytes.unsigned_abs() > reach.short)
        {
            let distance = b.constant(Type::I64, reach.steps);
            let ahead = b.multiply_add(step, distance, b.f[access].args[0]);
            b.effect(Kind::Prefetch, &[ahead]);
        }
        Rewrite::Keep
    });
}

/// `counts` gives the steps of the values from which all movement comes.
fn step(
    f: &Function,
    counts: &impl Fn(Value) -> Option<Step>,
    is_invariant: &impl Fn(Value) -> bool,
    value: Value,
    depth: u32,
) -> Option<Step> {
    if let step @ Some(_) = counts(value) {
        return step;
    }
    if is_invariant(value) {
        return Some(Step::new());
    }
    let of = |part| step(f, counts, is_invariant, part, depth.checked_sub(1)?);
    let times = |step: Step, constant: i64, factor: Option<Value>| {
        step.into_iter()
            .map(|(own, factors)| (own.wrapping_mul(constant), factors.into_iter().chain(factor).collect()))
            .collect()
    };
    Some(match f.as_op(value)? {
        (op @ (Op::Add | Op::Sub), &[a, b]) => {
            [of(a)?, times(of(b)?, if op == Op::Add { 1 } else { -1 }, None)].concat()
        }
        (Op::Mul, &[moving, fixed] | &[fixed, moving]) if is_invariant(fixed) => times(of(moving)?, 1, Some(fixed)),
        (Op::Shl, &[a, by]) => times(of(a)?, 1i64.wrapping_shl(f.as_const(by)? as u32), None),
        _ => return None,
    })
}

fn build(b: &mut Builder, original: &Function, step: &Step) -> Value {
    step.iter().fold(b.constant(Type::I64, 0), |sum, (constant, factors)| {
        let product = factors.iter().fold(b.constant(Type::I64, *constant as u64), |product, &factor| {
            let factor = b.import(original, factor);
            let factor = b.resize(Type::I64, factor, false);
            b.op(Op::Mul, [factor, product])
        });
        b.op(Op::Add, [product, sum])
    })
}
