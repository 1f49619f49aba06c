//! Reading an image: from coordinates to texels and their weights, and from those to a colour.

use crate::convert::decode;
use crate::format::{Encoding, Format};
use crate::machine::{Binary::*, Machine, Test, Unary};
use crate::numbered;
use crate::sampler::{Addressing, Sampler};
use crate::shape::Geometry;

numbered!(
    /// The two kinds of floats differ only where a mirrored coordinate is exactly between two texels.
    Coordinates { Integers, HsaFloats, OpenClFloats }
);

/// How a machine with words of this type reaches one image.
pub trait Texels<W> {
    fn format(&self) -> Format;

    fn size(&self, axis: usize) -> W;

    /// The words of the texel at a place inside the image.
    fn fetch(&self, place: [W; 3]) -> [W; 4];
}

/// What an instruction says of a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    pub geometry: Geometry,
    pub coordinates: Coordinates,
}

/// One of the texels along an axis that a read takes.
#[derive(Clone, Copy)]
struct Tap<W> {
    /// Inside the image, whatever the coordinate was.
    index: W,
    /// All bits, or none for the border.
    inside: W,
    weight: W,
}

impl Read {
    pub fn number(self) -> u8 {
        (self.coordinates as u8) << 3 | self.geometry as u8
    }

    pub fn from_number(number: u8) -> Option<Read> {
        let geometry = u32::from(number & 7);
        let coordinates = u32::from(number >> 3);
        Some(Read { geometry: Geometry::from_number(geometry)?, coordinates: Coordinates::from_number(coordinates)? })
    }

    /// The given channels of the colour at a place.
    pub fn sample<M: Machine, const N: usize>(
        self,
        m: &M,
        image: &impl Texels<M::Word>,
        mut sampler: Sampler,
        place: [M::Word; 3],
        channels: [usize; N],
    ) -> [M::Word; N] {
        let format = image.format();
        sampler.is_linear &= self.coordinates != Coordinates::Integers && !format.is_integer();
        let taps = [0, 1, 2].map(|axis| self.taps(m, sampler, axis, image.size(axis), place[axis]));
        let corner = |number: usize| {
            let [x, y, z] = [0, 1, 2].map(|axis| taps[axis][number >> axis & 1]);
            let words = image.fetch([x.index, y.index, z.index]);
            let inside = m.binary(And, x.inside, y.inside);
            channels.map(|channel| decode(m, format, words, m.binary(And, inside, z.inside), channel))
        };
        let mut colour = corner(0);
        if !sampler.is_linear {
            return colour;
        }
        let dimensions = self.geometry.dimensions();
        let first = colour;
        for number in 0..1 << dimensions {
            let each = |axis: usize| taps[axis][number >> axis & 1].weight;
            let weight = (1..dimensions).fold(each(0), |weight, axis| m.binary(FMul, weight, each(axis)));
            let own = if number == 0 { first } else { corner(number) }.map(|value| m.binary(FMul, weight, value));
            colour = std::array::from_fn(|at| if number == 0 { own[at] } else { m.binary(FAdd, colour[at], own[at]) });
        }
        // The weights may not add up to exactly 1.
        let borders = sampler.addressing == Addressing::ClampToBorder && format.has_clear_border();
        std::array::from_fn(|at| match format.encoding() {
            _ if format.fields[channels[at]].is_none() && !borders => first[at],
            Encoding::Unorm => m.choose(Test::FloatLess, [colour[at], m.float(1.0)], [colour[at], m.float(1.0)]),
            Encoding::Snorm => m.clamp(colour[at], m.float(-1.0), m.float(1.0)),
            _ => colour[at],
        })
    }

    /// The second counts only under a linear filter.
    fn taps<M: Machine>(
        self,
        m: &M,
        sampler: Sampler,
        axis: usize,
        size: M::Word,
        coordinate: M::Word,
    ) -> [Tap<M::Word>; 2] {
        let zero = m.int(0);
        let all = m.int(-1);
        let one = m.float(1.0);
        if axis >= self.geometry.coordinates() {
            return [Tap { index: zero, inside: all, weight: one }; 2];
        }
        let is_layer = axis == self.geometry.dimensions();
        let last = m.with_int(Add, size, -1);
        let extent = m.unary(Unary::ToFloat, size);
        let is_integer = self.coordinates == Coordinates::Integers;
        let (first, share) = match (is_integer, is_layer) {
            (true, _) => (coordinate, zero),
            (_, true) => (m.unary(Unary::ToInteger, m.unary(Unary::Round, m.clamp(coordinate, zero, extent))), zero),
            _ => {
                let position = self.position(m, sampler, coordinate, extent);
                let whole = m.unary(Unary::Floor, position);
                (m.unary(Unary::ToInteger, whole), m.binary(FSub, position, whole))
            }
        };
        let tap = |index, weight| {
            let wrapped = match sampler.addressing {
                _ if is_integer || is_layer => index,
                Addressing::Repeat => wrap(m, index, size),
                Addressing::MirroredRepeat if self.coordinates == Coordinates::HsaFloats => {
                    let period = m.binary(Add, size, size);
                    let forwards = wrap(m, index, period);
                    m.binary(SMin, forwards, m.binary(Sub, m.with_int(Add, period, -1), forwards))
                }
                _ => index,
            };
            let has_border = sampler.addressing == Addressing::ClampToBorder && !is_layer;
            let inside = if has_border { m.choose(Test::UnsignedLess, [index, size], [all, zero]) } else { all };
            Tap { index: m.binary(SMin, m.binary(SMax, wrapped, zero), last), inside, weight }
        };
        let lower = tap(first, m.binary(FSub, one, share));
        [lower, if sampler.is_linear { tap(m.with_int(Add, first, 1), share) } else { lower }]
    }

    /// A coordinate in texels, within a few of the image or of its mirror image. NaN counts as far below.
    fn position<M: Machine>(self, m: &M, sampler: Sampler, coordinate: M::Word, extent: M::Word) -> M::Word {
        let rest = |op, period: f32| {
            let periods = m.unary(op, m.with_float(FMul, coordinate, 1.0 / period));
            m.binary(FSub, coordinate, m.with_float(FMul, periods, period))
        };
        let reduced = match (sampler.addressing, self.coordinates) {
            (Addressing::Repeat, _) => m.binary(FSub, coordinate, m.unary(Unary::Floor, coordinate)),
            (Addressing::MirroredRepeat, Coordinates::HsaFloats) => rest(Unary::Floor, 2.0),
            (Addressing::MirroredRepeat, _) => m.with_int(And, rest(Unary::Round, 2.0), i32::MAX),
            _ => coordinate,
        };
        let scaled = if sampler.is_normalized { m.binary(FMul, reduced, extent) } else { reduced };
        let centred = if sampler.is_linear { m.with_float(FSub, scaled, 0.5) } else { scaled };
        m.clamp(centred, m.float(-2.0), m.binary(FAdd, extent, extent))
    }
}

/// An index that is at most one period out.
fn wrap<M: Machine>(m: &M, index: M::Word, period: M::Word) -> M::Word {
    let raised = m.binary(Add, index, m.binary(And, m.with_int(SShr, index, 31), period));
    m.binary(UMin, raised, m.binary(Sub, raised, period))
}
