//! The machine on which the arithmetic of images becomes IR.

use crate::ir::{Builder, Kind, Op, Rounding, Segment, Type, Value, Width};
use gangway_image::{Binary, Format, Machine, Tag, Test, Texels, Unary, encode};
use std::cell::RefCell;

/// A word is an `I32` or an `F32`, whichever its last operation gave.
pub struct Vectors<'a, 'f> {
    b: RefCell<&'a mut Builder<'f>>,
    format: Format,
    is_small: bool,
    texels: Value,
    /// Along y and z.
    pitches: [Value; 2],
    sizes: [Value; 3],
}

impl<'a, 'f> Vectors<'a, 'f> {
    /// `None` if the tag is no image's.
    pub fn new(b: &'a mut Builder<'f>, image: Value, tag: Tag) -> Option<Vectors<'a, 'f>> {
        let format = tag.format()?;
        let texels = b.image_texels(image);
        let pitches = [1, 2].map(|axis| b.image_pitch(image, axis));
        let sizes = [0, 1, 2].map(|axis| b.image_size(image, axis));
        Some(Vectors { b: RefCell::new(b), format, is_small: tag.is_small(), texels, pitches, sizes })
    }

    /// Offsets of 32 bits make a gather of one instruction, where they reach.
    fn address(&self, place: [Value; 3]) -> Value {
        let b = &mut *self.b.borrow_mut();
        let ty = if self.is_small { Type::I32 } else { Type::I64 };
        let pitches = [b.constant(ty, self.format.size().into()), self.pitches[0], self.pitches[1]];
        let offset = (0..3).rfold(b.constant(ty, 0), |offset, axis| {
            let [steps, pitch] = [place[axis], pitches[axis]].map(|value| b.resize(ty, value, false));
            b.multiply_add(steps, pitch, offset)
        });
        let offset = b.resize(Type::I64, offset, true);
        b.op(Op::Add, [self.texels, offset])
    }

    /// The offset and the width of each access to a texel.
    fn pieces(&self) -> Vec<(u64, Width)> {
        match self.format.channel_bytes() {
            1 => vec![(0, Width::U8)],
            2 => vec![(0, Width::U16)],
            3 => vec![(0, Width::U8), (1, Width::U8), (2, Width::U8)],
            bytes => (0..bytes.into()).step_by(4).map(|offset| (offset, Width::Word)).collect(),
        }
    }

    pub fn store(&self, place: [Value; 3], colour: [Value; 4]) {
        let words = encode(self, self.format, colour);
        let address = self.address(place);
        let b = &mut *self.b.borrow_mut();
        for (offset, width) in self.pieces() {
            let (access, [base, index]) = b.access(Segment::Global, width, address, offset);
            let word = b.bits(words[offset as usize / 4]);
            let piece = b.imm(Op::UShr, word, offset % 4 * 8);
            b.effect(Kind::Store(access), &[base, index, piece]);
        }
    }
}

impl Texels<Value> for Vectors<'_, '_> {
    fn format(&self) -> Format {
        self.format
    }

    fn size(&self, axis: usize) -> Value {
        self.sizes[axis]
    }

    fn fetch(&self, place: [Value; 3]) -> [Value; 4] {
        let address = self.address(place);
        let mut words = [self.int(0); 4];
        let b = &mut *self.b.borrow_mut();
        for (offset, width) in self.pieces() {
            let (access, operands) = b.access(Segment::Global, width, address, offset);
            let piece = b.push(Kind::Load(access), Type::I32, &operands);
            let word = &mut words[offset as usize / 4];
            let piece = b.imm(Op::Shl, piece, offset % 4 * 8);
            *word = b.op(Op::Or, [piece, *word]);
        }
        words
    }
}

impl Machine for Vectors<'_, '_> {
    type Word = Value;

    fn int(&self, value: i32) -> Value {
        self.b.borrow_mut().constant(Type::I32, value as u64)
    }

    fn float(&self, value: f32) -> Value {
        self.b.borrow_mut().float(Type::F32, value.into())
    }

    fn unary(&self, op: Unary, a: Value) -> Value {
        let b = &mut *self.b.borrow_mut();
        let a = b.bitcast(if matches!(op, Unary::ToFloat | Unary::FromHalf) { Type::I32 } else { Type::F32 }, a);
        match op {
            Unary::ToFloat => b.convert(Op::SToF, Type::F32, a),
            Unary::ToInteger => b.convert(Op::FToS, Type::I32, a),
            Unary::Floor => b.op(Op::Floor, [a]),
            Unary::Round => b.op(Op::Rint, [a]),
            Unary::Sqrt => b.op(Op::Sqrt, [a]),
            Unary::FromHalf => b.widen_half(a),
            Unary::ToHalf => b.round_to_half(a, Rounding::Nearest),
        }
    }

    fn binary(&self, op: Binary, x: Value, y: Value) -> Value {
        let (op, ty) = match op {
            Binary::Add => (Op::Add, Type::I32),
            Binary::Sub => (Op::Sub, Type::I32),
            Binary::And => (Op::And, Type::I32),
            Binary::Or => (Op::Or, Type::I32),
            Binary::Shl => (Op::Shl, Type::I32),
            Binary::UShr => (Op::UShr, Type::I32),
            Binary::SShr => (Op::SShr, Type::I32),
            Binary::SMin => (Op::SMin, Type::I32),
            Binary::SMax => (Op::SMax, Type::I32),
            Binary::UMin => (Op::UMin, Type::I32),
            Binary::FAdd => (Op::FAdd, Type::F32),
            Binary::FSub => (Op::FSub, Type::F32),
            Binary::FMul => (Op::FMul, Type::F32),
            Binary::FDiv => (Op::FDiv, Type::F32),
        };
        let b = &mut *self.b.borrow_mut();
        let operands = [x, y].map(|operand| b.bitcast(ty, operand));
        b.op(op, operands)
    }

    fn choose(&self, test: Test, sides: [Value; 2], [yes, no]: [Value; 2]) -> Value {
        let (op, ty) = match test {
            Test::UnsignedLess => (Op::ULt, Type::I32),
            Test::FloatLess => (Op::FLt, Type::F32),
            Test::FloatEqual => (Op::FEq, Type::F32),
        };
        let b = &mut *self.b.borrow_mut();
        let sides = sides.map(|side| b.bitcast(ty, side));
        let no = b.bitcast(b.ty(yes), no);
        let holds = b.op(op, sides);
        b.select(holds, yes, no)
    }
}
