//! The functions of a sub-group, apart from its reductions and scans: queries, votes, ballots and shuffles.

use super::{Argument, Call, Outcome, Refusal, group};
use crate::front::common::{Body, Parts, Scalar, convert_float, from_stored, one, pick, to_stored};
use crate::ir::{Builder, Kind, Leaf, Op, Scope, Site, Type, Value};
use gangway_code_object::probe::Probe;

/// The words of a ballot. Ours has bits only in the first.
const BALLOT_WORDS: usize = 4;

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let b = &mut body.b;
    if call.arguments.is_empty()
        && let Some(parts) = query(b, call.name)
    {
        return Ok(parts);
    }
    if let Some(name) = call.name.strip_prefix("intel_sub_group_") {
        return shuffle(b, name, call.arguments);
    }
    let name = call.name.strip_prefix("sub_group_").ok_or(Refusal::NoMatch)?;
    let name = name.trim_start_matches("non_uniform_");
    match (name, call.arguments) {
        ("barrier", [_]) => barrier(body),
        ("barrier", [_, scope]) => {
            group::fence_for_scope(body, scope.integer()?);
            barrier(body);
        }
        ("ballot", [predicate]) => {
            let holds = predicate.condition(b)?;
            let bits = b.ballot(holds);
            return Ok(as_ballot(b, bits));
        }
        ("any" | "all" | "all_equal" | "elect" | "inverse_ballot" | "ballot_bit_extract", arguments) => {
            let holds = vote(b, name, arguments)?;
            return Ok(one(call.truth(b, holds)?));
        }
        (_, [ballot]) if name.starts_with("ballot_") => {
            let count = count_bits(b, name, ballot)?;
            return Ok(one(b.resize(call.result()?.scalar.ty(), count, false)));
        }
        ("broadcast", [value, lane]) => {
            let lane = lane.word(b)?;
            body.expect_one_lane(lane);
            return Ok(from_lane(&mut body.b, value, lane));
        }
        (_, arguments) => return shuffle(b, name, arguments),
    }
    Ok(Parts::new())
}

/// Whether all work-items of a sub-group have to call the function with this name in OpenCL C.
pub fn needs_all_lanes(name: &str) -> bool {
    let Some(name) = name.strip_prefix("sub_group_") else { return false };
    matches!(name, "all" | "any" | "broadcast") || name.starts_with("reduce_") || name.starts_with("scan_")
}

/// The answer of a function without arguments, in words of 32 bits.
pub fn query(b: &mut Builder, name: &str) -> Option<Parts> {
    let leaf = match name {
        "get_sub_group_local_id" => Leaf::SubGroupLane,
        "get_sub_group_id" => Leaf::SubGroupId,
        "get_sub_group_size" => Leaf::SubGroupExtent,
        "get_max_sub_group_size" => Leaf::SubGroupSize,
        "get_num_sub_groups" => return Some(one(count_sub_groups(b, Leaf::GroupExtent))),
        "get_enqueued_num_sub_groups" => return Some(one(count_sub_groups(b, Leaf::GroupSize))),
        _ => {
            let relation = name.strip_prefix("get_sub_group_")?.strip_suffix("_mask")?;
            let bits = lanes_that_are(b, relation)?;
            return Some(as_ballot(b, bits));
        }
    };
    Some(one(b.leaf(leaf, Type::I32)))
}

/// The lanes of a gang run together anyway. The fence keeps their accesses on each side.
pub fn barrier(body: &mut Body) {
    body.expect_whole_sub_group();
    body.b.converge();
    body.b.effect(Kind::Fence(Scope::Group), &[]);
    body.probe(Site::new(Probe::SubGroupBarrier), &[]);
}

fn count_sub_groups(b: &mut Builder, side: fn(usize) -> Leaf) -> Value {
    let [width, height, depth] = [0, 1, 2].map(|axis| b.leaf(side(axis), Type::I32));
    let area = b.op(Op::Mul, [width, height]);
    let size = b.leaf(Leaf::SubGroupSize, Type::I32);
    let almost_size = b.imm(Op::Sub, size, 1);
    let rounded_up = b.multiply_add(area, depth, almost_size);
    b.op(Op::UDiv, [rounded_up, size])
}

fn as_ballot(b: &mut Builder, bits: Value) -> Parts {
    let mut words = Parts::from_elem(b.constant(Type::I32, 0), BALLOT_WORDS);
    words[0] = bits;
    words
}

/// A bit for each lane of a whole sub-group.
fn all_lanes(b: &mut Builder) -> Value {
    let size = b.leaf(Leaf::SubGroupSize, Type::I32);
    // Shifts count modulo 32.
    let unused = b.negate(size);
    let ones = b.constant(Type::I32, u64::MAX);
    b.op(Op::UShr, [ones, unused])
}

/// A bit for each lane whose number has a relation, such as `lt`, to the work-item's own.
fn lanes_that_are(b: &mut Builder, relation: &str) -> Option<Value> {
    let unit = b.constant(Type::I32, 1);
    let lane = b.sub_group_lane();
    let own = b.op(Op::Shl, [unit, lane]);
    let below = b.op(Op::Sub, [own, unit]);
    let up_to_own = b.op(Op::Or, [below, own]);
    let excluded = match relation {
        "eq" => return Some(own),
        "lt" => return Some(below),
        "le" => return Some(up_to_own),
        "ge" => below,
        "gt" => up_to_own,
        _ => return None,
    };
    let all = all_lanes(b);
    Some(b.op(Op::Xor, [all, excluded]))
}

fn first_active_lane(b: &mut Builder) -> Value {
    let always = b.constant(Type::Bool, 1);
    let active = b.ballot(always);
    b.lowest_bit(active)
}

fn holds_nowhere(b: &mut Builder, condition: Value) -> Value {
    let bits = b.ballot(condition);
    b.imm(Op::Eq, bits, 0)
}

fn vote(b: &mut Builder, name: &str, arguments: &[Argument]) -> Outcome<Value> {
    Ok(match (name, arguments) {
        ("any", [predicate]) => {
            let holds = predicate.condition(b)?;
            let is_nowhere = holds_nowhere(b, holds);
            b.not(is_nowhere)
        }
        ("all", [predicate]) => {
            let holds = predicate.condition(b)?;
            let fails = b.not(holds);
            holds_nowhere(b, fails)
        }
        ("all_equal", [value]) => {
            let differs = differs_from_first(b, value);
            holds_nowhere(b, differs)
        }
        ("elect", []) => {
            let lanes = [b.sub_group_lane(), first_active_lane(b)];
            b.op(Op::Eq, lanes)
        }
        ("inverse_ballot", [ballot]) => {
            let lane = b.sub_group_lane();
            bit_of(b, ballot_words(ballot)?[0], lane)
        }
        ("ballot_bit_extract", [ballot, index]) => {
            let index = index.word(b)?;
            let word_index = b.imm(Op::UShr, index, 5);
            let zero = b.constant(Type::I32, 0);
            let word = pick(b, word_index, ballot_words(ballot)?, zero);
            bit_of(b, word, index)
        }
        _ => return Err(Refusal::NoMatch),
    })
}

fn differs_from_first(b: &mut Builder, value: &Argument) -> Value {
    let lane = first_active_lane(b);
    let firsts = from_lane(b, value, lane);
    let mut are_equal = b.constant(Type::Bool, 1);
    for (&own, first) in value.parts.iter().zip(firsts) {
        let is_equal = if let Scalar::Float(bits) = value.scalar {
            let sides = [own, first].map(|side| convert_float(b, side, bits.max(32), None));
            b.op(Op::FEq, sides)
        } else {
            let sides = [own, first].map(|side| to_stored(b, side, value.scalar));
            b.op(Op::Eq, sides)
        };
        are_equal = b.op(Op::And, [are_equal, is_equal]);
    }
    b.not(are_equal)
}

fn ballot_words(ballot: &Argument) -> Outcome<&[Value]> {
    let fits = ballot.scalar == Scalar::Int(32) && ballot.parts.len() == BALLOT_WORDS;
    if fits { Ok(&ballot.parts) } else { Err(Refusal::NoMatch) }
}

fn bit_of(b: &mut Builder, word: Value, index: Value) -> Value {
    let moved = b.op(Op::UShr, [word, index]);
    let bit = b.imm(Op::And, moved, 1);
    b.imm(Op::Eq, bit, 1)
}

fn count_bits(b: &mut Builder, name: &str, ballot: &Argument) -> Outcome<Value> {
    let counted = match name {
        "ballot_inclusive_scan" => lanes_that_are(b, "le"),
        "ballot_exclusive_scan" => lanes_that_are(b, "lt"),
        "ballot_bit_count" | "ballot_find_lsb" | "ballot_find_msb" => Some(all_lanes(b)),
        _ => None,
    };
    let bits = b.op(Op::And, [ballot_words(ballot)?[0], counted.ok_or(Refusal::NoMatch)?]);
    Ok(match name {
        "ballot_find_lsb" => b.lowest_bit(bits),
        "ballot_find_msb" => {
            let terms = [b.constant(Type::I32, 31), b.op(Op::LeadingZeros, [bits])];
            b.op(Op::Sub, terms)
        }
        _ => b.op(Op::CountOnes, [bits]),
    })
}

fn from_lane(b: &mut Builder, value: &Argument, lane: Value) -> Parts {
    let each = |&part: &Value| {
        if value.scalar != Scalar::Bool {
            return b.shuffle(part, lane);
        }
        let stored = to_stored(b, part, Scalar::Bool);
        let moved = b.shuffle(stored, lane);
        from_stored(b, moved, Scalar::Bool)
    };
    value.parts.iter().map(each).collect()
}

fn shuffle(b: &mut Builder, name: &str, arguments: &[Argument]) -> Outcome {
    let own = b.sub_group_lane();
    let lane = match (name, arguments) {
        ("broadcast_first", [_]) => first_active_lane(b),
        ("shuffle", [_, lane]) => lane.word(b)?,
        ("shuffle_xor" | "shuffle_up" | "shuffle_down" | "rotate", [_, distance]) => {
            let operands = [own, distance.word(b)?];
            match name {
                "shuffle_xor" => b.op(Op::Xor, operands),
                "shuffle_up" => b.op(Op::Sub, operands),
                _ => b.op(Op::Add, operands),
            }
        }
        ("clustered_rotate", [_, distance, cluster_size]) => {
            let [distance, cluster_size] = [distance.word(b)?, cluster_size.word(b)?];
            let moved = b.op(Op::Add, [own, distance]);
            let within_cluster = b.imm(Op::Sub, cluster_size, 1);
            b.select_bits(within_cluster, moved, own)
        }
        ("shuffle_down", [current, next, distance]) => return shuffle_two(b, Op::Add, [current, next], distance),
        ("shuffle_up", [previous, current, distance]) => return shuffle_two(b, Op::Sub, [current, previous], distance),
        _ => return Err(Refusal::NoMatch),
    };
    Ok(from_lane(b, &arguments[0], lane))
}

/// Intel's relative shuffles, which go on in a second value past the sub-group's end.
fn shuffle_two(b: &mut Builder, direction: Op, [current, beyond]: [&Argument; 2], distance: &Argument) -> Outcome {
    let operands = [b.sub_group_lane(), distance.word(b)?];
    let lane = b.op(direction, operands);
    let size = b.leaf(Leaf::SubGroupSize, Type::I32);
    let is_inside = b.op(Op::ULt, [lane, size]);
    let inside = from_lane(b, current, lane);
    // SYCL passes the same value twice.
    if current.parts == beyond.parts {
        return Ok(inside);
    }
    let outside = from_lane(b, beyond, lane);
    Ok(inside.into_iter().zip(outside).map(|(inside, outside)| b.select(is_inside, inside, outside)).collect())
}
