//! A rough count of the instructions that a body runs for one vector, to compare two bodies of a kernel.

use super::profile::{TURNS, natural_loops};
use super::{Body, Region};
use crate::ir::{Block, Form, Kind, Pattern, Value};

/// What an access costs beside itself.
const WRAP_TEST: usize = 4;
const MASKED_LOAD: usize = 1;
const MASKED_STORE: usize = 4;
const EVEN_LANES: usize = 12;
const ANY_LANES: usize = 20;

pub fn cost(body: &Body) -> usize {
    body.regions.iter().map(region_cost).sum()
}

fn region_cost(region: &Region) -> usize {
    let f = &region.function;
    let loops = natural_loops(f);
    let block_cost = |block: Block| {
        let depth = loops.iter().filter(|blocks| blocks.contains(&block)).count().min(4);
        let once: usize = f.instructions(&[block]).map(|value| instruction_cost(region, value)).sum();
        once * TURNS.pow(depth as u32)
    };
    f.reachable().into_iter().map(block_cost).sum()
}

fn instruction_cost(Region { function: f, shapes }: &Region, value: Value) -> usize {
    let inst = &f[value];
    let Some(access) = inst.kind.access() else {
        let registers = if shapes[value].is_vector() { inst.ty.bits().div_ceil(32) } else { 1 };
        return (registers * if let Kind::Op(op) = inst.kind { op.cost() } else { 1 }) as usize;
    };
    let mask = match inst.mask {
        None => 0,
        Some(_) if inst.kind.has_effect() => MASKED_STORE,
        Some(_) => MASKED_LOAD,
    };
    let form = match access.form {
        Form::Scalar | Form::Field { .. } | Form::Combined => 0,
        Form::Linear(pattern) | Form::Tile(pattern) => pattern_cost(pattern),
        Form::Wrapping(pattern) => WRAP_TEST + pattern_cost(pattern),
        Form::Spaced => EVEN_LANES,
        Form::Indexed(..) | Form::Pointers(_) | Form::LaneByLane => ANY_LANES,
    };
    1 + mask + form
}

fn pattern_cost(pattern: Pattern) -> usize {
    match pattern {
        Pattern::Broadcast | Pattern::Contiguous | Pattern::Blended | Pattern::Fields(_) => 0,
        Pattern::Spaced(_) | Pattern::SpacedUnmasked(_) => EVEN_LANES,
        Pattern::Gather(_) => ANY_LANES,
    }
}
