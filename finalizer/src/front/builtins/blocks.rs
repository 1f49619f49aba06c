//! Intel's block reads and writes. A sub-group moves consecutive elements: one for each lane, and then the next such run.

use super::{Argument, Call, Outcome, Refusal};
use crate::front::common::{Body, Conditional, Parts, Pointer, Row, Scalar};
use crate::ir::{Builder, Leaf, Op, Segment, Type, Value};

pub(super) fn lower(body: &mut Body, call: &Call) -> Outcome {
    let name = call.name.strip_prefix("intel_sub_group_block_").ok_or(Refusal::NoMatch)?;
    match call.arguments {
        [start] if name.starts_with("read") => read(body, start, call.result()?),
        [start, data] if name.starts_with("write") => write(body, start, data),
        [image, corner] if name.starts_with("read") => Ok(ImageBlock::new(image, corner)?.read(body, call.result()?)),
        [image, corner, data] if name.starts_with("write") => ImageBlock::new(image, corner)?.write(body, data),
        _ => Err(Refusal::NoMatch),
    }
}

/// Where the lane's element of a run is.
fn element(body: &mut Body, start: Pointer, run: u64, scalar: Scalar) -> Pointer {
    let lane = body.b.sub_group_lane();
    let size = body.b.leaf(Leaf::SubGroupSize, Type::I32);
    let before = body.b.imm(Op::Mul, size, run);
    let [lane, before] = [lane, before].map(|index| body.b.resize(Type::I64, index, false));
    let first = body.advance(start, lane, scalar.bytes());
    body.advance(first, before, scalar.bytes())
}

fn read(body: &mut Body, start: &Argument, Row { scalar, length }: Row) -> Outcome {
    let start = start.pointer_to(scalar)?;
    let mut parts = Parts::new();
    for run in 0..length {
        let from = element(body, start, run, scalar);
        parts.extend(body.load(from, &scalar.row(1)));
    }
    Ok(parts)
}

fn write(body: &mut Body, start: &Argument, data: &Argument) -> Outcome {
    let start = start.pointer_to(data.scalar)?;
    for (run, &part) in (0..).zip(&data.parts) {
        let to = element(body, start, run, data.scalar);
        body.store(to, &data.scalar.row(1), &[part])?;
    }
    Ok(Parts::new())
}

/// A block of an image's bytes, with a run in each row. No format applies to them.
struct ImageBlock {
    image: Value,
    /// In bytes.
    left: Value,
    top: Value,
}

impl ImageBlock {
    fn new(image: &Argument, corner: &Argument) -> Outcome<ImageBlock> {
        match (image.geometry, corner.scalar, &corner.parts[..]) {
            (Some(_), Scalar::Int(32), &[left, top]) => Ok(ImageBlock { image: image.parts[0], left, top }),
            _ => Err(Refusal::NoMatch),
        }
    }

    /// The lane's first byte in a row, and that row.
    fn place(&self, b: &mut Builder, run: u64, scalar: Scalar) -> [Value; 2] {
        let lane = b.sub_group_lane();
        let bytes = b.constant(Type::I32, scalar.bytes());
        [b.multiply_add(lane, bytes, self.left), b.imm(Op::Add, self.top, run)]
    }

    /// The last place at which an element starts. It is negative if the rows are shorter than an element.
    fn last_place(&self, b: &mut Builder, scalar: Scalar) -> [Value; 2] {
        let texel_size = b.image_pitch(self.image, 0);
        let factors = [b.resize(Type::I32, texel_size, false), b.image_size(self.image, 0)];
        let row_size = b.op(Op::Mul, factors);
        let rows = b.image_size(self.image, 1);
        [b.imm(Op::Sub, row_size, scalar.bytes()), b.imm(Op::Sub, rows, 1)]
    }

    fn pointer(&self, b: &mut Builder, place: [Value; 2]) -> Pointer {
        let [x, y] = place.map(|coordinate| b.resize(Type::I64, coordinate, true));
        let pitch = b.image_pitch(self.image, 1);
        let texels = b.image_texels(self.image);
        let row = b.multiply_add(y, pitch, texels);
        Pointer { segment: Segment::Global, address: b.op(Op::Add, [row, x]), alignment: 1 }
    }

    /// Outside the image, the elements at its edges repeat.
    fn read(&self, body: &mut Body, Row { scalar, length }: Row) -> Parts {
        let mut parts = Parts::new();
        for run in 0..length {
            let b = &mut body.b;
            let place = self.place(b, run, scalar);
            let last = self.last_place(b, scalar);
            let lowered = [0, 1].map(|axis| b.op(Op::SMin, [place[axis], last[axis]]));
            let clamped = lowered.map(|coordinate| b.imm(Op::SMax, coordinate, 0));
            let from = self.pointer(b, clamped);
            parts.extend(body.read(from, &scalar.row(1)));
        }
        parts
    }

    /// What is outside the image is dropped.
    fn write(&self, body: &mut Body, data: &Argument) -> Outcome {
        for (run, &part) in (0..).zip(&data.parts) {
            let b = &mut body.b;
            let place = self.place(b, run, data.scalar);
            let last = self.last_place(b, data.scalar);
            let margins = [0, 1].map(|axis| b.op(Op::Sub, [last[axis], place[axis]]));
            let signs = place.into_iter().chain(margins).reduce(|all, next| b.op(Op::Or, [all, next]));
            let is_outside = b.imm(Op::SLt, signs.ok_or(Refusal::NoMatch)?, 0);
            let is_inside = b.not(is_outside);
            let inside = Conditional::open(b, is_inside);
            let to = self.pointer(b, place);
            body.write(to, &data.scalar.row(1), &[part]);
            inside.close(&mut body.b);
        }
        Ok(Parts::new())
    }
}
