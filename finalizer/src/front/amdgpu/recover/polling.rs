//! Finds the loads from the LDS with which one wave may wait for another. Nothing in the code marks them as volatile or atomic.

use crate::ir::{Access, AtomicOp, Block, Function, Kind, Order, Rewrite, Segment, Value};
use crate::opt::canonicalize;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

/// Makes those atomic that a loop repeats while another wave may write to the LDS.
pub fn mark_loads(f: &mut Function) {
    let (cfg, loops) = canonicalize(f);
    let intervals = Intervals::new(f, &cfg.order);
    let stores = f.instructions(&cfg.order).filter(|&value| may_write_lds(f[value].kind));
    let written: FxHashSet<usize> = stores.map(|store| intervals.of(store)).collect();
    let in_loops: Vec<Block> = cfg.order.iter().copied().filter(|&block| loops.innermost[block].is_some()).collect();
    let exposed: FxHashSet<Value> =
        f.instructions(&in_loops).filter(|&value| written.contains(&intervals.of(value))).collect();
    f.rewrite(|b, value| match b.f[value].kind {
        Kind::Load(access) if access.segment == Segment::Group && exposed.contains(&value) => {
            let unsigned = Access { width: access.width.unsigned(), ..access };
            b.f.insts[value].kind = Kind::Atomic(unsigned, AtomicOp::Load, Order::Relaxed);
            if unsigned == access {
                return Rewrite::Keep;
            }
            let load = b.f[value].clone();
            let ty = load.ty;
            let bits = b.append(load);
            Rewrite::Replace(b.as_loaded(bits, access.width, ty))
        }
        _ => Rewrite::Keep,
    });
}

fn may_write_lds(kind: Kind) -> bool {
    let writes = kind.has_effect() && !matches!(kind, Kind::Atomic(_, AtomicOp::Load, _));
    writes && kind.access().is_some_and(|access| matches!(access.segment, Segment::Group | Segment::Flat))
}

/// The sets of instructions that no barrier keeps apart, as a union-find forest over stretches of blocks.
struct Intervals {
    stretch: SecondaryMap<Value, usize>,
    parent: Vec<usize>,
}

impl Intervals {
    fn new(f: &Function, blocks: &[Block]) -> Intervals {
        let mut stretch = SecondaryMap::new();
        let mut ends = SecondaryMap::<Block, (usize, usize)>::new();
        let mut count = 0;
        for &block in blocks {
            let first = count;
            for &value in &f.blocks[block].body {
                count += usize::from(f[value].kind == Kind::Barrier);
                stretch[value] = count;
            }
            ends[block] = (first, count);
            count += 1;
        }
        let mut intervals = Intervals { stretch, parent: (0..count).collect() };
        for &block in blocks {
            for edge in f.blocks[block].end.edges() {
                intervals.unite(ends[block].1, ends[edge.block].0);
            }
        }
        intervals
    }

    fn unite(&mut self, first: usize, second: usize) {
        let roots = [self.root(first), self.root(second)];
        let oldest = roots[0].min(roots[1]);
        for stretch in [first, second, roots[0], roots[1]] {
            self.parent[stretch] = oldest;
        }
    }

    fn root(&self, mut stretch: usize) -> usize {
        while self.parent[stretch] != stretch {
            stretch = self.parent[stretch];
        }
        stretch
    }

    fn of(&self, value: Value) -> usize {
        self.root(self.stretch[value])
    }
}
