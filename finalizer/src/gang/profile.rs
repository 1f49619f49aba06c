//! What the innermost loops of a body are like, for the choices that depend on that.

use super::{Body, Region};
use crate::ir::{Block, Cfg, Form, Function, Kind, Pattern, Type, Value};
use crate::target::{Machine, budget};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How much more an instruction counts for each loop around it.
pub const TURNS: usize = 8;

/// With this many independent integer operations for each step of a chain, a processor's vector units are seldom idle.
const FULL_PARALLELISM: usize = 7;
/// A processor does not see this many operations at once.
const LONG_CHAIN: usize = 150;

/// An innermost loop that works on vectors.
pub struct Profile {
    /// A guess at its share of the kernel's time.
    pub weight: usize,
    /// The vector registers that each vector of the gang needs for the whole loop. A value that the loop only reads
    /// counts for less, since an instruction can take that from memory.
    pub registers: u32,
    /// The registers that the widest of those values takes.
    pub widest: u32,
    pub has_floats: bool,
    pub diverges: bool,
    /// Whether it has a gather or a scatter, and whether one of them differs by row.
    pub gathers: bool,
    pub gathers_by_row: bool,
    pub moves_records: bool,
    /// Whether it loads something that differs by row alone, or by lane alone.
    pub shares_loads: bool,
    instructions: usize,
    /// The gathers, scatters and atomics, apart from those of whole records.
    by_lane: usize,
}

pub fn profiles(body: &Body) -> Vec<Profile> {
    let mut all = Vec::new();
    for region in &body.regions {
        let loops = natural_loops(&region.function);
        for blocks in &loops {
            let is_innermost = loops.iter().all(|other| other[0] == blocks[0] || !blocks.contains(&other[0]));
            if is_innermost {
                let depth = loops.iter().filter(|outer| outer.contains(&blocks[0])).count();
                all.extend(profile(region, blocks, depth as u32));
            }
        }
    }
    all
}

/// Whether one work-item at a time might be faster: a loop is full of gathers, scatters or atomics, or its lanes may
/// run very different numbers of turns. That depends on the data and on the processor, so the agent finds out.
pub fn may_lose_to_scalar(body: &Body, machine: &Machine) -> bool {
    let is_by_lane = |profile: &Profile| profile.by_lane * machine.by_lane_cost >= profile.instructions;
    body.regions.len() == 1
        && body.size() <= budget::SCALAR_ALTERNATIVE
        && (profiles(body).iter().any(is_by_lane) || body.divergent_loops.iter().any(|it| it.is_uneven))
}

/// How many vectors it takes to keep the processor busy in a block that is most of the body's work and one long chain, as
/// the rounds of a hash function are. The processor sees too little of that at once to overlap it with the next turn.
pub fn vectors_for_long_chain(body: &Body) -> Option<u32> {
    let mut chains = Vec::new();
    for region in &body.regions {
        let in_cycles = Cfg::new(&region.function).in_cycles();
        let blocks = region.function.reachable().into_iter();
        chains.extend(blocks.map(|block| Chain::of(region, block, if in_cycles[block] { TURNS } else { 1 })));
    }
    let all: usize = chains.iter().map(Chain::weight).sum();
    let heaviest = chains.into_iter().max_by_key(Chain::weight)?;
    let vectors = (heaviest.latency * FULL_PARALLELISM + heaviest.operations / 2).checked_div(heaviest.operations)?;
    (heaviest.operations >= LONG_CHAIN && heaviest.weight() * 3 >= all && vectors > 1).then_some(vectors as u32)
}

/// A block's integer operations on vectors.
struct Chain {
    operations: usize,
    /// How many of them have to run one after the other.
    latency: usize,
    turns: usize,
}

impl Chain {
    fn of(Region { function: f, shapes }: &Region, block: Block, turns: usize) -> Chain {
        let mut depths = FxHashMap::<Value, usize>::default();
        for &value in &f.blocks[block].body {
            if let Some((_, args)) = f.as_op(value).filter(|_| shapes[value].is_vector() && f[value].ty.is_int()) {
                let before = args.iter().filter_map(|arg| depths.get(arg).copied()).max();
                depths.insert(value, before.unwrap_or(0) + 1);
            }
        }
        Chain { operations: depths.len(), latency: depths.values().copied().max().unwrap_or(0), turns }
    }

    fn weight(&self) -> usize {
        self.operations * self.turns
    }
}

/// The blocks of each, its header first. Linearized loops are not canonical.
pub fn natural_loops(f: &Function) -> Vec<Vec<Block>> {
    let cfg = Cfg::new(f);
    let latches =
        |header: Block| cfg.predecessors[header].iter().copied().filter(|&it| cfg.dominates(header, it)).collect();
    let mut all = Vec::new();
    for &header in &cfg.order {
        let mut waiting: Vec<Block> = latches(header);
        if waiting.is_empty() {
            continue;
        }
        let mut others = BTreeSet::new();
        while let Some(block) = waiting.pop() {
            if block != header && others.insert(block) {
                waiting.extend(&cfg.predecessors[block]);
            }
        }
        all.push([header].into_iter().chain(others).collect());
    }
    all
}

/// `None` for a loop that does nothing on vectors.
fn profile(region: &Region, blocks: &[Block], depth: u32) -> Option<Profile> {
    let Region { function: f, shapes } = region;
    let is_vector = |value: &Value| shapes[*value].is_vector();
    let instructions = Vec::from_iter(f.instructions(blocks));
    if !instructions.iter().any(|value| is_vector(value) || f[*value].kind.access().is_some()) {
        return None;
    }
    let homes = f.homes(blocks);
    let carried = &f.blocks[blocks[0]].params;
    let from_outside = blocks.iter().flat_map(|&block| f.uses(block)).filter(|&value| homes[value].is_none());
    let kept = BTreeSet::from_iter(from_outside.chain(carried.iter().copied()).filter(is_vector));
    let widths = Vec::from_iter(kept.iter().map(|&value| f[value].ty.bits() / 32));
    let carried_registers: u32 = carried.iter().filter(|it| is_vector(it)).map(|&value| f[value].ty.bits() / 32).sum();
    let gathers = Vec::from_iter(instructions.iter().copied().filter(|&value| is_gather(f[value].kind)));
    let is_single = |value: &&Value| matches!(f[**value].kind, Kind::Load(_) | Kind::Store(_));
    let is_atomic = |value: &&Value| matches!(f[**value].kind, kind @ Kind::Atomic(..) if !kind.is_volatile_load());
    let mut loads = instructions.iter().filter(|&&value| matches!(f[value].kind, Kind::Load(_) | Kind::LoadRecord(..)));
    Some(Profile {
        weight: instructions.len() * TURNS.pow(depth.min(4)),
        registers: carried_registers + (widths.iter().sum::<u32>() - carried_registers) / 2 + 1,
        moves_records: gathers.iter().any(|value| !is_single(&value)),
        widest: widths.iter().copied().fold(1, u32::max),
        has_floats: instructions.iter().any(|value| f[*value].ty.is_float() && is_vector(value)),
        diverges: carried.iter().any(|param| f[*param].ty == Type::Bool && is_vector(param)),
        gathers: !gathers.is_empty(),
        gathers_by_row: gathers.iter().any(|&value| f[value].args.iter().any(|&arg| shapes[arg].by_row)),
        shares_loads: loads.any(|&load| shapes[load].is_flat() == shapes[load].by_row),
        instructions: instructions.len(),
        by_lane: gathers.iter().filter(is_single).count() + instructions.iter().filter(is_atomic).count(),
    })
}

/// Whether a load or a store is likely to be neither contiguous nor on one address.
fn is_gather(kind: Kind) -> bool {
    let Some(access) = kind.access().filter(|_| !matches!(kind, Kind::Atomic(..))) else { return false };
    let takes_shuffles = matches!(access.form, Form::Field { .. } | Form::Linear(Pattern::Fields(_)));
    takes_shuffles || access.form.is_by_lane() && !access.form.has_likely_pattern()
}
