//! Addresses in segments, and a work-item's place in the grid.

use super::{Access, Builder, Leaf, Op, Segment, Type, Value, Width};

impl Segment {
    /// The flat address and the size of a segment whose own addresses are offsets.
    pub fn bounds(self) -> Option<[Leaf; 2]> {
        match self {
            Segment::Group => Some([Leaf::GroupBase, Leaf::GroupSegmentSize]),
            Segment::Private => Some([Leaf::PrivateBase, Leaf::PrivateSegmentSize]),
            Segment::Flat | Segment::Global | Segment::Constant => None,
        }
    }
}

impl Builder<'_> {
    fn base(&mut self, segment: Segment) -> Value {
        self.leaf(segment.bounds().map_or(Leaf::Const(0), |[base, _]| base), Type::I64)
    }

    /// An access `offset` bytes past a segment address, with its base and index.
    pub fn access(&mut self, segment: Segment, width: Width, address: Value, offset: u64) -> (Access, [Value; 2]) {
        let address = self.imm(Op::Add, address, offset);
        let operands = match segment.bounds() {
            Some(_) => [self.base(segment), address],
            None => [address, self.constant(Type::I32, 0)],
        };
        (Access::new(segment, width), operands)
    }

    pub fn flat_address(&mut self, segment: Segment, offset: Value) -> Value {
        let terms = [self.base(segment), self.resize(Type::I64, offset, false)];
        self.op(Op::Add, terms)
    }

    /// How far a flat address is past the start of a segment, in 64 bits.
    pub fn distance(&mut self, segment: Segment, flat: Value) -> Value {
        let base = self.base(segment);
        self.op(Op::Sub, [flat, base])
    }

    pub fn segment_offset(&mut self, segment: Segment, flat: Value) -> Value {
        let distance = self.distance(segment, flat);
        self.resize(Type::I32, distance, false)
    }

    /// Whether a flat address is in the group or in the private segment.
    pub fn is_in_segment(&mut self, segment: Segment, flat: Value) -> Value {
        let size = self.leaf(segment.bounds().map_or(Leaf::Const(0), |[_, size]| size), Type::I32);
        let sides = [self.distance(segment, flat), self.resize(Type::I64, size, false)];
        self.op(Op::ULt, sides)
    }

    /// Whether some of `bytes` bytes from an offset are past a size.
    pub fn leaves(&mut self, offset: Value, bytes: u32, size: Value) -> Value {
        let [offset, size] = [offset, size].map(|value| self.resize(Type::I64, value, false));
        let end = self.imm(Op::Add, offset, bytes.into());
        let signs = [self.op(Op::ULt, [size, offset]), self.op(Op::ULt, [size, end])];
        self.op(Op::Or, signs)
    }

    /// An ID in three dimensions as one number.
    pub fn flattened(&mut self, ty: Type, id: fn(usize) -> Leaf, size: fn(usize) -> Leaf) -> Value {
        let [x, y, z, width, height] = [id(0), id(1), id(2), size(0), size(1)].map(|leaf| {
            let value = self.leaf(leaf, Type::I32);
            self.resize(ty, value, false)
        });
        let row = self.multiply_add(z, height, y);
        self.multiply_add(row, width, x)
    }
}
