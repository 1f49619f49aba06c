//! The initial values of variables.

use super::format::{self, kind};
use super::invalid;
use super::module::{Entry, Module};
use crate::{Result, limits};
use gangway_image::{Format, Geometry, Problem, Sampler, Shape, Tag};

#[derive(Default)]
pub struct Initializer {
    pub bytes: Vec<u8>,
    /// The images that it asks for, each with the offset of a handle that still lacks its address.
    pub images: Vec<(u64, Shape)>,
}

impl Module {
    /// It must not be longer than its variable.
    pub(super) fn initializer(&self, offset: u32, size: u64) -> Result<Initializer> {
        let mut all = Initializer::default();
        self.append(self.operand_entry(offset)?, size, 2, &mut all).map(|()| all)
    }

    /// An aggregate may hold arrays of handles, which are lists too.
    fn append(&self, part: Entry, size: u64, depth: u32, all: &mut Initializer) -> Result<()> {
        let bytes = &mut all.bytes;
        match part.kind {
            kind::CONSTANT_BYTES => {
                let data = self.data(part.u32(8))?;
                limits::count_data(data.len())?;
                bytes.extend(data);
            }
            kind::ALIGN => {
                let length = bytes.len().next_multiple_of(format::alignment(part.u8(4))? as usize);
                limits::count_data(length - bytes.len())?;
                bytes.resize(length, 0);
            }
            kind::CONSTANT_IMAGE => {
                limits::count_data(2 * size_of::<Shape>())?;
                let (_, shape) = all.images.push_mut((bytes.len() as u64, image(part)?));
                bytes.extend(Tag::of_image(shape).handle().to_le_bytes());
            }
            kind::CONSTANT_SAMPLER => {
                let [coordinates, filter, addressing] = [6, 7, 8].map(|at| part.u8(at).into());
                let Some(sampler) = Sampler::from_numbers(addressing, coordinates, filter) else {
                    return invalid("its sampler has an unknown mode, or repeats without normalized coordinates");
                };
                limits::count_data(size_of::<u64>())?;
                bytes.extend(Tag::of_sampler(sampler).handle().to_le_bytes());
            }
            kind::CONSTANT_LIST if depth > 0 => {
                for inner in self.list(part.u32(8))? {
                    let inner = self.operand_entry(inner)?;
                    let before = all.bytes.len();
                    // Variables can share a long list of empty parts.
                    limits::count_data(1)?;
                    self.append(inner, size, depth - 1, all)?;
                    // Otherwise lists of lists could take any time.
                    if depth == 1 && all.bytes.len() == before {
                        return invalid("an element of an array in its initializer is empty");
                    }
                }
            }
            _ => return invalid("its initializer is no constant"),
        }
        if all.bytes.len() as u64 > size { invalid("its initializer is longer than it is") } else { Ok(()) }
    }
}

fn image(entry: Entry) -> Result<Shape> {
    let kind =
        Geometry::from_number(entry.u8(6).into()).zip(Format::from_numbers(entry.u8(7).into(), entry.u8(8).into()));
    let extent = [12, 20, 28, 36].map(|at| entry.u64(at));
    match kind.ok_or(Problem::Format).and_then(|(geometry, format)| Shape::new(geometry, format, extent, [0, 0])) {
        Ok(shape) => Ok(shape),
        Err(Problem::Format) => invalid("its image has a geometry, an order and a type that do not go together"),
        Err(_) => invalid(format!("its image's sizes, {extent:?}, are 0 or past the agent's limits")),
    }
}
