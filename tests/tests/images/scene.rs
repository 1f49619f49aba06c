//! One image that a kernel samples all over, and one that it fills.

use crate::reference::{Class, Format, taps};
use gangway_tests::{Buffer, Image, Sampler};
use hsa_sys::*;

pub const ITEMS: usize = 250;
/// The last work-items sample at coordinates that are no place at all.
const WILD: [f32; 8] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 3e9, -3e9, -1e-30];
const COLOURS: [f32; 10] = [0.0, 1.0, -1.0, -1.01, 0.003, 1e-6, 7e4, f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
const UNWRITTEN: u8 = 0xa5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    pub name: &'static str,
    pub number: u32,
    pub dimensions: usize,
    pub coordinates: usize,
}

impl Geometry {
    pub fn named(name: &'static str) -> Geometry {
        let number = ["1d", "2d", "3d", "1da", "2da", "1db", "2ddepth", "2dadepth"].iter().position(|&it| it == name);
        let dimensions = name[..1].parse().unwrap();
        Geometry {
            name,
            number: number.unwrap() as u32,
            dimensions,
            coordinates: dimensions + usize::from(name[1..].starts_with("da")),
        }
    }

    pub fn channels(self) -> usize {
        if self.name.ends_with("depth") { 1 } else { 4 }
    }
}

pub struct Scene {
    geometry: Geometry,
    format: Format,
    modes: hsa_ext_sampler_descriptor_t,
    sizes: [usize; 3],
    steps: [usize; 3],
    texels: Vec<u8>,
    /// For each work-item: where it samples, where it stores, and the colour.
    input: Vec<[u32; 10]>,
}

/// What a dispatch takes and leaves.
pub struct Stage {
    images: [Image; 2],
    sampler: Sampler,
    input: Buffer<[u32; 10]>,
    colours: Buffer<[u32; 4]>,
}

impl Stage {
    pub fn arguments(&self) -> [u64; 5] {
        [
            self.images[0].handle(),
            self.sampler.handle(),
            self.images[1].handle(),
            self.input.address(),
            self.colours.address(),
        ]
    }

    pub fn results(&self) -> (Vec<[u32; 4]>, Vec<u8>) {
        (self.colours.to_vec(), self.images[1].bytes.to_vec())
    }
}

impl Scene {
    pub fn new(geometry: Geometry, format: Format, mut modes: hsa_ext_sampler_descriptor_t, seed: u64) -> Scene {
        let mut random = fastrand::Rng::with_seed(seed);
        let is_integer = matches!(format.class(), Class::Signed | Class::Unsigned);
        modes.filter_mode *= u32::from(!is_integer);
        let sizes = [[37, 1, 1], [19, 5, 1], [7, 5, 3]][geometry.coordinates - 1];
        let row = (sizes[0] + seed as usize % 2) * format.size();
        let steps = [format.size(), row, row * (sizes[1] + usize::from(geometry.coordinates == 3))];
        let mut texels = Vec::from_iter((0..steps[2] * sizes[2]).map(|_| random.u8(..)));
        if format.class() == Class::Float {
            // This keeps every float below 2.
            texels.iter_mut().for_each(|byte| *byte &= !0x40);
        }
        let item = |index: usize| {
            // Multiples of small powers of two, so that no rounding decides between texels.
            let sampled = [0, 1, 2].map(|axis| match ITEMS - index {
                ..=24 => WILD[random.usize(..WILD.len())],
                _ if modes.coordinate_mode == 1 && axis < geometry.dimensions => random.i32(-150..200) as f32 / 64.0,
                _ => random.i32(-8..4 * sizes[axis] as i32 + 8) as f32 / 4.0,
            });
            let mut stored =
                [index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]].map(|it| it as u32);
            if index >= sizes.iter().product() {
                let axis = random.usize(..geometry.coordinates);
                stored[axis] = [sizes[axis] as u32, u32::MAX, 1 << 31, 1 << 30][index % 4];
            }
            let colour = [(); 4].map(|()| match random.usize(..40) {
                shift if is_integer => (random.i32(..) >> shift.min(31)) as u32,
                rare @ ..10 => COLOURS[rare].to_bits(),
                _ => (random.f32() * 2.4 - 1.2).to_bits(),
            });
            [&sampled.map(f32::to_bits)[..], &stored, &colour].concat().try_into().unwrap()
        };
        Scene { geometry, format, modes, sizes, steps, texels, input: (0..ITEMS).map(item).collect() }
    }

    fn image(&self, bytes: &[u8], ends_at_guard: bool) -> Image {
        let [width, height, depth] = self.sizes;
        let format = hsa_ext_image_format_t { channel_type: self.format.ty, channel_order: self.format.order };
        let geometry = self.geometry.number;
        let array_size = self.sizes[self.geometry.coordinates - 1];
        let pitches = [self.steps[1], if self.geometry.coordinates == 3 { self.steps[2] } else { 0 }];
        let bytes = if ends_at_guard { Buffer::new(bytes) } else { Buffer::after_guard(bytes) };
        Image::new(&hsa_ext_image_descriptor_t { geometry, width, height, depth, array_size, format }, pitches, bytes)
    }

    pub fn stage(&self, ends_at_guard: bool) -> Stage {
        Stage {
            images: [&self.texels, &vec![UNWRITTEN; self.texels.len()]].map(|bytes| self.image(bytes, ends_at_guard)),
            sampler: Sampler::new(&self.modes),
            input: Buffer::new(&self.input),
            colours: Buffer::filled(ITEMS, [0; 4]),
        }
    }

    fn bytes_of(&self, place: [usize; 3]) -> std::ops::Range<usize> {
        let start = (0..3).map(|axis| place[axis] * self.steps[axis]).sum();
        start..start + self.format.size()
    }

    fn sample(&self, place: [f64; 3]) -> [f64; 4] {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| match self.sizes[axis] as i64 {
            size if axis < self.geometry.dimensions => taps(&self.modes, place[axis], size),
            size => vec![(Some((place[axis].round_ties_even() as i64).clamp(0, size - 1)), 1.0)],
        });
        let mut sum = [0.0; 4];
        for (x, y, z) in
            xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))).flat_map(|(x, y)| zs.iter().map(move |z| (x, y, z)))
        {
            let colour = match (x.0, y.0, z.0) {
                (Some(x), Some(y), Some(z)) => {
                    self.format.load(&self.texels[self.bytes_of([x, y, z].map(|it| it as usize))])
                }
                _ => self.format.border(),
            };
            (0..4).for_each(|channel| sum[channel] += x.1 * y.1 * z.1 * colour[channel]);
        }
        sum
    }

    /// The places and the colours of the stores that are inside the image.
    fn stores(&self) -> impl Iterator<Item = ([u32; 3], [u32; 4])> {
        let inside = &self.input[..self.sizes.iter().product()];
        inside.iter().map(|item| (item[3..6].try_into().unwrap(), item[6..].try_into().unwrap()))
    }

    /// What the host's call makes of the same stores.
    pub fn cleared(&self) -> Vec<u8> {
        let image = self.image(&vec![UNWRITTEN; self.texels.len()], true);
        self.stores().for_each(|(place, colour)| image.clear(place, colour));
        image.bytes.to_vec()
    }

    pub fn check(&self, (colours, written): &(Vec<[u32; 4]>, Vec<u8>)) {
        let format = self.format;
        let name = format!("{} {format:?} {:?}", self.geometry.name, self.modes);
        let is_exact = self.modes.filter_mode == 0 && !matches!(format.class(), Class::Snorm | Class::Unorm);
        for (item, colour) in self.input.iter().zip(colours).take(ITEMS - 24) {
            let place = [0, 1, 2].map(|axis| f64::from(f32::from_bits(item[axis])));
            let got = colour.map(|word| format.value(word));
            let expected = self.sample(place);
            let is_right = |at: usize| (got[at] - expected[at]).abs() <= if is_exact { 0.0 } else { 1e-6 };
            assert!((0..self.geometry.channels()).all(is_right), "{name} at {place:?}: {got:?}, not {expected:?}");
        }
        let mut rest = written.clone();
        for (place, colour) in self.stores() {
            let bytes = self.bytes_of(place.map(|it| it as usize));
            for (letter, start, bits) in format.components() {
                let got = format.stored(&written[bytes.clone()], start, bits);
                let ideal = format.ideal(letter, bits, colour);
                let room = match (format.class(), bits) {
                    (Class::Float, 16) if ideal.is_finite() => (ideal.abs() * 2f64.powi(-11)).max(2f64.powi(-25)),
                    // A float's product has no more digits than this.
                    (Class::Unorm, 24) => 1.0,
                    (Class::Snorm | Class::Unorm, _) => 0.51,
                    _ => 0.0,
                };
                let is_right = got == ideal || got.is_nan() && ideal.is_nan() || (got - ideal).abs() <= room;
                assert!(is_right, "{name} stores {got} for {letter} of {colour:x?}, not {ideal}");
                rest[bytes.clone()][start as usize / 8..(start + bits).div_ceil(8) as usize].fill(UNWRITTEN);
            }
        }
        assert!(rest.iter().all(|&byte| byte == UNWRITTEN), "{name} writes a gap or a stencil");
    }
}
