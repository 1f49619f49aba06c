//! Replaces the image instructions: with vector code where the handles' tags are known, and otherwise with requests.
//!
//! Only a dispatch shows an image's format. So a kernel says where it finds its handles, and the agent asks for a
//! variant with their tags.

mod machine;

use crate::ir::{Builder, Function, Kind, Leaf, Op, Rewrite, Type, Value, Width};
use gangway_code_object::abi::Request;
use gangway_code_object::{HandlePlace, Variable};
use gangway_image::{Read, Tag};
use machine::Vectors;
use std::collections::BTreeSet;

/// The tags that are known, each with the place of its handle.
pub type Tags = [(HandlePlace, u16)];

/// Returns the places whose tags would make more vector code.
pub fn expand(f: &mut Function, variables: &[Variable], tags: &Tags) -> Vec<HandlePlace> {
    let mut wanted = BTreeSet::new();
    let mut last = None;
    f.rewrite(|b, value| {
        let inst = b.f[value].clone();
        let mut known = |handles: &[Value]| {
            let origins = handles.iter().map(|&handle| origin(b.f, handle, variables)).collect::<Option<Vec<_>>>()?;
            wanted.extend(origins.iter().filter_map(|origin| origin.err()));
            let look_up = |place| tags.iter().find(|(other, _)| *other == place).map(|&(_, tag)| Tag(tag));
            origins.into_iter().map(|origin| origin.map_or_else(look_up, Some)).collect::<Option<Vec<_>>>()
        };
        match (inst.kind, inst.args.as_slice()) {
            (Kind::ReadImage(read, channel), &[image, sampler, x, y, z]) => {
                let tags = known(&[image, sampler]);
                let key = (b.block, read, inst.args.clone());
                // The channels of one read come one after the other.
                let (_, channels) = match last.take().filter(|(other, _)| *other == key) {
                    Some(same) => last.insert(same),
                    None => {
                        let inline = tags.and_then(|tags| sample(b, read, image, [tags[0], tags[1]], [x, y, z]));
                        last.insert((key, inline.map_or([None; 4], |all| all.map(Some))))
                    }
                };
                let pair = channel / 2;
                let channel = usize::from(channel);
                if channels[channel].is_none() {
                    let halves = ask_for_pair(b, read, pair, [image, sampler], [x, y, z]);
                    channels[2 * usize::from(pair)..][..2].copy_from_slice(&halves.map(Some));
                }
                channels[channel].map_or(Rewrite::Keep, Rewrite::Replace)
            }
            (Kind::WriteImage, &[image, x, y, z, red, green, blue, alpha]) => {
                let tag = known(&[image]).map(|tags| tags[0]);
                let colour = [red, green, blue, alpha];
                match tag.and_then(|tag| Vectors::new(b, image, tag)) {
                    Some(vectors) => vectors.store([x, y, z], colour),
                    None => ask_to_write(b, image, [x, y, z], colour),
                }
                last = None;
                Rewrite::Remove
            }
            (kind, _) => {
                last.take_if(|_| kind.has_effect());
                Rewrite::Keep
            }
        }
    });
    wanted.into_iter().collect()
}

/// The tag of a handle that is a constant, or else the place that it is loaded from.
fn origin(f: &Function, handle: Value, variables: &[Variable]) -> Option<Result<Tag, HandlePlace>> {
    let address = match f[handle].kind {
        Kind::Leaf(Leaf::Const(bits)) => return Some(Ok(Tag::of_handle(bits))),
        Kind::Leaf(Leaf::Kernarg(offset, Width::Double)) => return Some(Err(HandlePlace::Kernarg(offset))),
        Kind::Load(_) => f[handle].args[0],
        _ => return None,
    };
    let (start, offset) = match f.as_op(address) {
        Some((Op::Add, &[start, offset])) => (start, f.as_const(offset)?),
        _ => (address, 0),
    };
    let Leaf::Variable(index) = f.as_leaf(start)? else { return None };
    (offset.checked_add(8)? <= variables[index as usize].size).then_some(Err(HandlePlace::Variable { index, offset }))
}

fn sample(b: &mut Builder, read: Read, image: Value, tags: [Tag; 2], place: [Value; 3]) -> Option<[Value; 4]> {
    let sampler = tags[1].sampler()?;
    let vectors = Vectors::new(b, image, tags[0])?;
    let colour = read.sample(&vectors, &vectors, sampler, place, [0, 1, 2, 3]);
    Some(colour.map(|channel| b.bits(channel)))
}

fn ask_for_pair(
    b: &mut Builder,
    read: Read,
    pair: u8,
    [image, sampler]: [Value; 2],
    [x, y, z]: [Value; 3],
) -> [Value; 2] {
    let modes = b.imm(Op::And, sampler, Tag(u16::MAX).handle());
    let depth = b.resize(Type::I64, z, false);
    let modes = b.imm(Op::Or, modes, u64::from(pair) << 40 | u64::from(read.number()) << 32);
    let operands = [image, b.join_halves([x, y]), b.op(Op::Or, [modes, depth])];
    let both = b.push(Kind::Request(Request::ReadImage), Type::I64, &operands);
    [both, b.imm(Op::UShr, both, 32)].map(|half| b.resize(Type::I32, half, false))
}

fn ask_to_write(b: &mut Builder, image: Value, place: [Value; 3], [red, green, blue, alpha]: [Value; 4]) {
    let tag = b.imm(Op::And, image, Tag(u16::MAX).handle());
    let start = b.image_texels(image);
    let target = (0..3).fold(b.op(Op::Or, [start, tag]), |address, axis| {
        let steps = b.resize(Type::I64, place[axis], false);
        let pitch = b.image_pitch(image, axis);
        b.multiply_add(steps, pitch, address)
    });
    let operands = [target, b.join_halves([red, green]), b.join_halves([blue, alpha])];
    b.push(Kind::Request(Request::WriteTexel), Type::I64, &operands);
}
