//! How many vectors a gang has, and along which dimension.

use super::Body;
use crate::analysis::Shapes;
use crate::ir::{Block, Cfg, Function, Kind, Leaf, Type, Value};
use crate::opt::canonicalize;
use gangway_code_object::Target;
use std::collections::BTreeSet;

/// The most instructions that interleaving may make of a kernel, since GCC's time is the user's.
const MAX_INSTRUCTIONS: usize = 1600;

/// With this many floating-point instructions, the processor no longer overlaps one gang of straight code with the next.
const LONG: usize = 48;

/// About as many vector instructions as take the time of one that goes lane by lane.
const BY_LANE: usize = 40;

/// Each row takes registers for its addresses.
const MAX_ROWS: u32 = 8;

/// A gang is `columns` vectors side by side in x, on each of `rows` rows. Or it is *folded*: a vector holds several
/// of those rows, and there is one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub lanes: u32,
    /// The lanes of each row in a vector.
    pub span: u32,
    pub columns: u32,
    pub rows: u32,
    /// Whether the lanes at the end of the rows may hold no work-item. Then there is one column.
    pub is_masked: bool,
    /// Whether the last rows may hold none either.
    pub has_spare_rows: bool,
}

impl Layout {
    pub const MAX_SIZE: u32 = 128;

    /// One masked vector.
    pub fn single(lanes: u32) -> Layout {
        Layout { lanes, span: lanes, columns: 1, rows: 1, is_masked: true, has_spare_rows: false }
    }

    /// Work-items in x.
    pub fn width(self) -> u32 {
        self.span * self.columns
    }

    /// The rows in a vector.
    pub fn fold(self) -> u32 {
        self.lanes / self.span
    }

    /// The layout with as many vectors as this one, or fewer, that suits work-groups of one size best.
    pub fn fitted(self, [x, y, _]: [u32; 3]) -> Layout {
        let lanes = self.lanes;
        let vectors = self.columns * self.rows;
        let span = x.next_power_of_two().max(lanes / y.next_power_of_two()).min(lanes);
        if span == lanes && x.is_multiple_of(lanes) && self.rows == 1 {
            let columns = vectors.min(1 << (x / lanes).trailing_zeros());
            return Layout { columns, is_masked: false, ..self };
        }
        let fold = lanes / span;
        let vectors = vectors.min(1 << y.div_ceil(fold).trailing_zeros()).min((MAX_ROWS / fold).max(1));
        let rows = vectors * fold;
        let has_spare_rows = !y.is_multiple_of(fold);
        Layout { lanes, span, columns: 1, rows, is_masked: has_spare_rows || !x.is_multiple_of(span), has_spare_rows }
    }

    pub fn size(self) -> u32 {
        self.width() * self.rows
    }
}

/// See [`Kernel::cost`](gangway_code_object::Kernel::cost).
pub fn cost(f: &mut Function) -> Option<u32> {
    let (cfg, loops) = canonicalize(f);
    let cost = |value: Value| match f[value].kind {
        Kind::Op(op) => op.cost(),
        kind if kind.is_volatile_load() => 2,
        Kind::Rounded(..) | Kind::Atomic(..) | Kind::Request(_) | Kind::Barrier => 32,
        Kind::Math(_) => 32,
        Kind::Library(_) if f.always_calls_library(value) => 32,
        _ => 2,
    };
    loops.all.is_empty().then(|| f.instructions(&cfg.order).map(cost).sum())
}

/// What an innermost loop of the general body is like.
struct Profile {
    /// The vector registers that each vector of the gang keeps for the whole loop.
    registers: u32,
    /// The registers that the widest of those values takes.
    widest: u32,
    has_floats: bool,
    diverges: bool,
    /// Whether it has a gather or a scatter.
    gathers: bool,
    /// Whether those and atomics are much of its work.
    is_by_lane: bool,
    /// Whether it loads something that differs by row alone, or by lane alone.
    shares_loads: bool,
}

impl Profile {
    /// More lanes wait longer for the last of them to leave, so a divergent loop gets only as many registers' worth as
    /// hide its latency, and a gather costs as much when lanes have left.
    fn useful_vectors(&self) -> u32 {
        match (self.diverges, self.gathers) {
            (_, true) => 2,
            (true, false) => 4 / self.widest / if self.has_floats { 1 } else { 2 },
            (false, false) => 8,
        }
    }
}

/// Whether a loop is so full of gathers, scatters or atomics that one work-item at a time might be faster. That depends
/// on the data and on the processor, so the agent finds out.
pub fn may_lose_to_scalar(general: &Body) -> bool {
    let [(f, shapes)] = general.regions.as_slice() else { return false };
    f.instructions(&f.reachable()).count() <= MAX_INSTRUCTIONS / 2
        && profiles(f, shapes).iter().any(|profile| profile.is_by_lane)
}

/// The vector registers, less a few for constants and for what is used at once.
pub fn registers(target: Target) -> u32 {
    if target == Target::Avx512 { 26 } else { 12 }
}

/// One vector suits short straight code, which is bound by memory. A loop is bound by the latency of what it carries from
/// turn to turn, and gets as many independent vectors as the registers hold.
pub fn choose(kernel: &Function, general: &Body, target: Target, ignores_groups: bool) -> Layout {
    let profiles: Vec<Profile> = general.regions.iter().flat_map(|(f, shapes)| profiles(f, shapes)).collect();
    let uses =
        |dimension| kernel.uses_leaf(|leaf| leaf == Leaf::AbsoluteId(dimension) || leaf == Leaf::LocalId(dimension));
    // A flattened ID uses all three dimensions, whichever the dispatch has.
    let shares_loads = profiles.iter().any(|profile| profile.shares_loads);
    let by_rows = uses(1) && (!uses(2) || shares_loads);
    let floats = kernel.instructions(&kernel.reachable()).filter(|&value| kernel[value].ty.is_float()).count();
    let is_long = floats >= LONG && general.regions.len() == 1;
    let spare = registers(target);
    let fitting = profiles.iter().map(|profile| (spare / profile.registers.max(1)).min(profile.useful_vectors()));
    let size: usize = general.regions.iter().map(|(f, _)| f.instructions(&f.reachable()).count()).sum();
    // A work-group is seldom narrower than 64, or in two dimensions lower than 4, and tiles that share loads are higher.
    let most = if by_rows && (ignores_groups || shares_loads) { 8 } else { 4 };
    let vectors = fitting
        .min()
        .unwrap_or(if is_long { 2 } else { 1 })
        .min(most)
        .min((MAX_INSTRUCTIONS / size.max(1)) as u32)
        .max(1);
    let vectors = 1 << vectors.ilog2();
    let (columns, rows) = if by_rows { (1, vectors) } else { (vectors, 1) };
    // Groups of 8x8 are common and half as wide as AVX-512, whose masks cost next to nothing.
    let is_masked = rows > 1 && !ignores_groups && target == Target::Avx512;
    Layout { columns, rows, is_masked, ..Layout::single(target.lanes()) }
}

fn profiles(f: &Function, shapes: &Shapes) -> Vec<Profile> {
    let cfg = Cfg::new(f);
    let is_back = |from: Block, to: Block| cfg.dominates(to, from);
    let headers = cfg.order.iter().filter(|&&to| cfg.predecessors[to].iter().any(|&from| is_back(from, to)));
    let mut all = Vec::new();
    for &header in headers {
        let mut blocks = BTreeSet::from([header]);
        let mut waiting: Vec<Block> =
            cfg.predecessors[header].iter().copied().filter(|&from| is_back(from, header)).collect();
        while let Some(block) = waiting.pop() {
            if blocks.insert(block) {
                waiting.extend(&cfg.predecessors[block]);
            }
        }
        if blocks
            .iter()
            .all(|&from| f.successors(from).all(|to| to == header || !is_back(from, to) || !blocks.contains(&to)))
        {
            all.extend(profile(f, shapes, header, &blocks.into_iter().collect::<Vec<_>>()));
        }
    }
    all
}

/// `None` for a loop that does nothing on vectors.
fn profile(f: &Function, shapes: &Shapes, header: Block, blocks: &[Block]) -> Option<Profile> {
    let is_vector = |&value: &Value| shapes[value].is_vector();
    let homes = f.homes(blocks);
    let outer = blocks.iter().flat_map(|&block| f.uses(block)).filter(|&value| homes[value].is_none());
    let kept: BTreeSet<Value> = outer.chain(f.blocks[header].params.iter().copied()).filter(is_vector).collect();
    let loads =
        || f.instructions(blocks).filter(|&value| matches!(f[value].kind, Kind::Load(_))).map(|load| shapes[load]);
    let is_busy = f.instructions(blocks).any(|value| is_vector(&value) || f[value].kind.access().is_some());
    let is_atomic = |kind: Kind| matches!(kind, Kind::Atomic(..)) && !kind.is_volatile_load();
    let by_lane = |&value: &Value| gathers(f, shapes, value) || is_atomic(f[value].kind);
    is_busy.then(|| Profile {
        is_by_lane: f.instructions(blocks).filter(by_lane).count() * BY_LANE >= f.instructions(blocks).count(),
        registers: kept.iter().map(|&value| f[value].ty.bits() / 32).sum::<u32>() + 1,
        widest: kept.iter().map(|&value| f[value].ty.bits() / 32).fold(1, u32::max),
        has_floats: f.instructions(blocks).any(|value| f[value].ty.is_float() && is_vector(&value)),
        diverges: f.blocks[header].params.iter().any(|param| f[*param].ty == Type::Bool && is_vector(param)),
        gathers: f.instructions(blocks).any(|value| gathers(f, shapes, value)),
        shares_loads: loads().any(|load| load.is_flat() == load.by_row),
    })
}

/// Whether a load or a store is likely to be neither contiguous nor on one address.
fn gathers(f: &Function, shapes: &Shapes, value: Value) -> bool {
    let (Kind::Load(access) | Kind::Store(access)) = f[value].kind else { return false };
    let [base, index] = [0, 1].map(|operand| shapes[f[value].args[operand]].stride);
    let bytes = base.zip(index).map(|(base, index)| base.wrapping_add(index.wrapping_mul(access.scale)));
    bytes.is_none_or(|bytes| bytes != 0 && bytes != access.width.bytes().into())
}
