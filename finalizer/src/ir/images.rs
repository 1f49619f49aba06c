//! The image instructions that both front ends make, and what a handle and its descriptor tell.

use super::{Builder, Kind, Op, Segment, Type, Value, Width};
use gangway_image::{Descriptor, Geometry, Read};
use std::mem::offset_of;
use std::ops::Range;

impl Builder<'_> {
    /// Some bits of a handle.
    pub fn handle_field(&mut self, handle: Value, bits: Range<u32>) -> Value {
        let moved = self.imm(Op::UShr, handle, bits.start.into());
        let word = self.resize(Type::I32, moved, false);
        self.extend_low(word, bits.len() as u32, false)
    }

    pub fn image_descriptor(&mut self, image: Value) -> Value {
        self.imm(Op::And, image, Descriptor::ADDRESS)
    }

    fn described(&mut self, image: Value, width: Width, offset: usize) -> Value {
        let descriptor = self.image_descriptor(image);
        let (access, operands) = self.access(Segment::Constant, width, descriptor, offset as u64);
        self.push(Kind::Load(access), width.ty(), &operands)
    }

    pub fn image_texels(&mut self, image: Value) -> Value {
        self.described(image, Width::Double, offset_of!(Descriptor, texels))
    }

    pub fn image_pitch(&mut self, image: Value, axis: usize) -> Value {
        self.described(image, Width::Double, offset_of!(Descriptor, pitches) + 8 * axis)
    }

    pub fn image_size(&mut self, image: Value, axis: usize) -> Value {
        self.described(image, Width::Word, offset_of!(Descriptor, sizes) + 4 * axis)
    }

    /// The bits of the values, and zeros after them.
    fn padded<const N: usize>(&mut self, values: &[Value]) -> [Value; N] {
        let zero = self.constant(Type::I32, 0);
        std::array::from_fn(|index| self.bits(values.get(index).copied().unwrap_or(zero)))
    }

    /// The bits of the geometry's channels. `place` has a 32-bit value for each of its coordinates.
    pub fn read_image(&mut self, read: Read, [image, sampler]: [Value; 2], place: &[Value]) -> Vec<Value> {
        let [x, y, z] = self.padded(place);
        let channels = 0..read.geometry.channels();
        channels
            .map(|channel| self.push(Kind::ReadImage(read, channel as u8), Type::I32, &[image, sampler, x, y, z]))
            .collect()
    }

    /// Does nothing outside the image, and goes on in a new block.
    pub fn write_image(&mut self, geometry: Geometry, image: Value, place: &[Value], colour: &[Value]) {
        let place = self.padded::<3>(place);
        let colour = self.padded::<4>(colour);
        let is_inside = (0..geometry.coordinates()).fold(self.constant(Type::Bool, 1), |so_far, axis| {
            let size = self.image_size(image, axis);
            let is_below = self.op(Op::ULt, [place[axis], size]);
            self.op(Op::And, [so_far, is_below])
        });
        let [writing, next] = [self.f.add_block(), self.f.add_block()];
        self.branch(is_inside, writing, next);
        self.block = writing;
        self.effect(Kind::WriteImage, &[&[image][..], &place, &colour].concat());
        self.jump(next);
        self.block = next;
    }
}
