//! Geometries, their limits, and how an image's texels lie in memory.

use crate::format::Format;
use crate::numbered;

numbered!(Geometry { Line, Plane, Volume, Lines, Planes, Buffer, DepthPlane, DepthPlanes });

/// Why there can be no such image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Format,
    Size,
    Pitch,
}

/// Rows of texels, and slices of rows, without overlap.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub geometry: Geometry,
    pub format: Format,
    /// Along each coordinate, of which an array's last one counts the layers. 1 where there is no coordinate.
    pub sizes: [u32; 3],
    /// The bytes of one step along each coordinate.
    pub pitches: [u64; 3],
    pub bytes: u64,
}

impl Geometry {
    pub const MAX_LAYERS: u32 = 2048;

    /// The coordinates apart from the layer.
    pub fn dimensions(self) -> usize {
        match self {
            Geometry::Line | Geometry::Lines | Geometry::Buffer => 1,
            Geometry::Volume => 3,
            _ => 2,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Geometry::Lines | Geometry::Planes | Geometry::DepthPlanes)
    }

    pub fn is_depth(self) -> bool {
        matches!(self, Geometry::DepthPlane | Geometry::DepthPlanes)
    }

    pub fn coordinates(self) -> usize {
        self.dimensions() + usize::from(self.is_array())
    }

    /// The channels that an access takes or gives.
    pub fn channels(self) -> usize {
        if self.is_depth() { 1 } else { 4 }
    }

    /// The most texels along each of its dimensions.
    pub fn max_size(self) -> u32 {
        match self {
            Geometry::Buffer => 1 << 27,
            Geometry::Volume => 2048,
            _ => 1 << 15,
        }
    }

    pub fn takes(self, format: Format) -> bool {
        self.is_depth() == format.is_depth()
    }
}

impl Shape {
    /// `extent` has the width, the height, the depth and the layers, of which only the geometry's own count. A pitch
    /// of 0 is the least that there can be.
    pub fn new(geometry: Geometry, format: Format, extent: [u64; 4], [row, slice]: [u64; 2]) -> Result<Shape, Problem> {
        let mut sizes = [1; 3];
        let dimensions = extent[..geometry.dimensions()].iter().map(|&size| (size, geometry.max_size()));
        let layers = geometry.is_array().then_some((extent[3], Geometry::MAX_LAYERS));
        if !geometry.takes(format) {
            return Err(Problem::Format);
        }
        for (own, (size, most)) in sizes.iter_mut().zip(dimensions.chain(layers)) {
            *own = u32::try_from(size).ok().filter(|size| (1..=most).contains(size)).ok_or(Problem::Size)?;
        }
        let pitch = |given: u64, unit: u64, count: u32| {
            let least = unit.checked_mul(count.into()).ok_or(Problem::Size)?;
            let pitch = if given == 0 { least } else { given };
            (pitch >= least && pitch.is_multiple_of(unit)).then_some(pitch).ok_or(Problem::Pitch)
        };
        let texel = u64::from(format.size());
        let row = pitch(row, texel, sizes[0])?;
        let second = if geometry == Geometry::Lines { pitch(slice, row, 1)? } else { row };
        let third = pitch(if geometry.coordinates() == 3 { slice } else { 0 }, second, sizes[1])?;
        let bytes = third.checked_mul(sizes[2].into()).filter(|&bytes| bytes < 1 << 47).ok_or(Problem::Size)?;
        Ok(Shape { geometry, format, sizes, pitches: [texel, second, third], bytes })
    }
}
