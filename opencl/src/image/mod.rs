//! Images. One is a buffer whose bytes are rows of texels, with a handle of the runtime's over them.

mod formats;

pub use formats::Format;

use crate::buffer::{Buffer, check_flags};
use crate::context::Context;
use crate::error::{Result, failed, require};
use crate::rectangle::Rectangle;
use crate::transfer;
use gangway_hsa::ImageHandle;
use hsa_sys::hsa_ext_image_descriptor_t;
use opencl_sys::*;
use std::sync::Arc;

pub struct Image {
    pub layout: Layout,
    pub handle: ImageHandle,
}

/// What a program says of a new image.
pub struct Description {
    pub format: cl_image_format,
    pub kind: cl_mem_object_type,
    /// The width, the height, the depth and the layers.
    pub extent: [usize; 4],
    pub pitches: [usize; 2],
    pub parent: Option<Arc<Buffer>>,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub kind: cl_mem_object_type,
    pub format: Format,
    /// Along each coordinate, of which an array's last one counts the layers. 1 where there is no coordinate.
    pub sizes: [usize; 3],
    /// Those of rows and of slices, as the program sees them. The second is 0 if there are no slices or layers.
    pub pitches: [usize; 2],
}

impl Layout {
    /// With no gaps.
    fn new(context: &Context, Description { format, kind, extent, .. }: &Description) -> Result<Layout> {
        let format = Format::new(context.device().agent, *kind, *format)?;
        let limits = context.device().agent.image_limits().map_err(failed)?;
        let [width, height, depth, layers] = *extent;
        let none = (1, 1);
        let bounded = match *kind {
            CL_MEM_OBJECT_IMAGE1D => [(width, limits.plane), none, none],
            CL_MEM_OBJECT_IMAGE1D_BUFFER => [(width, limits.buffer), none, none],
            CL_MEM_OBJECT_IMAGE1D_ARRAY => [(width, limits.plane), (layers, limits.layers), none],
            CL_MEM_OBJECT_IMAGE2D => [(width, limits.plane), (height, limits.plane), none],
            CL_MEM_OBJECT_IMAGE2D_ARRAY => [(width, limits.plane), (height, limits.plane), (layers, limits.layers)],
            _ => [width, height, depth].map(|size| (size, limits.volume)),
        };
        require(bounded.iter().all(|&(size, _)| size != 0), CL_INVALID_IMAGE_DESCRIPTOR)?;
        require(bounded.iter().all(|(size, most)| size <= most), CL_INVALID_IMAGE_SIZE)?;
        let sizes = bounded.map(|(size, _)| size);
        Layout { kind: *kind, format, sizes, pitches: [0, 0] }.pitched([0, 0]).ok_or(CL_INVALID_IMAGE_SIZE)
    }

    fn has_slices(&self) -> bool {
        matches!(self.kind, CL_MEM_OBJECT_IMAGE1D_ARRAY | CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D)
    }

    /// `None` if a pitch is too small or too large. One of 0 is the least that there can be.
    fn pitched(self, [row, slice]: [usize; 2]) -> Option<Layout> {
        let at_least =
            |given: usize, least: usize| Some(if given == 0 { least } else { given }).filter(|&it| it >= least);
        let row = at_least(row, self.sizes[0] * self.format.texel_size)?;
        let rows = if self.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { 1 } else { self.sizes[1] };
        let slice = if self.has_slices() { at_least(slice, row.checked_mul(rows)?)? } else { 0 };
        Some(Layout { pitches: [row, slice], ..self }).filter(|layout| layout.checked_size().is_some())
    }

    /// The bytes of a step along y and along z.
    fn steps(&self) -> [usize; 2] {
        let [row, slice] = self.pitches;
        let second = if self.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { slice } else { row };
        [second, slice.max(second.saturating_mul(self.sizes[1]))]
    }

    fn checked_size(&self) -> Option<usize> {
        self.steps()[1].checked_mul(self.sizes[2]).filter(|&size| size < 1 << 47)
    }

    pub fn size(&self) -> usize {
        self.steps()[1] * self.sizes[2]
    }

    /// A region that has to be inside, of such an image at `address`.
    pub fn rectangle(&self, address: usize, origin: [usize; 3], region: [usize; 3]) -> Result<Rectangle> {
        let fits = |axis: usize| origin[axis].checked_add(region[axis]).is_some_and(|end| end <= self.sizes[axis]);
        require((0..3).all(fits), CL_INVALID_VALUE)?;
        let in_bytes = |[x, y, z]: [usize; 3]| [x * self.format.texel_size, y, z];
        Rectangle::with_any_pitches(address, in_bytes(origin), in_bytes(region), self.steps())
    }

    /// The other side of a read, a write or a copy of a region that is inside.
    pub fn counterpart(&self, address: usize, region: [usize; 3], pitches: [usize; 2]) -> Result<Rectangle> {
        let layout = Layout { sizes: region, ..*self }.pitched(pitches).filter(|_| address != 0);
        layout.ok_or(CL_INVALID_VALUE)?.rectangle(address, [0; 3], region)
    }

    fn descriptor(&self) -> hsa_ext_image_descriptor_t {
        let [width, height, depth] = self.sizes;
        let Format { geometry, own: format, .. } = self.format;
        let array_size = if self.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { height } else { depth };
        hsa_ext_image_descriptor_t { geometry, width, height, depth, array_size, format }
    }
}

impl Image {
    /// # Safety
    ///
    /// `host` is zero, or the address of such an image, which stays valid for as long as the flags say.
    pub unsafe fn create(
        context: Arc<Context>,
        properties: &[cl_mem_properties],
        flags: cl_mem_flags,
        description: Description,
        host: usize,
    ) -> Result<Arc<Buffer>> {
        check_flags(flags)?;
        let tight = Layout::new(&context, &description)?;
        let is_whole = |layout: &Layout| {
            let [row, slice] = layout.pitches;
            row.is_multiple_of(layout.format.texel_size) && slice.is_multiple_of(row)
        };
        let given = tight.pitched(description.pitches).filter(is_whole).ok_or(CL_INVALID_IMAGE_DESCRIPTOR);
        let (mut buffer, layout) = match description.parent {
            Some(parent) => {
                context.require_same(&parent.context).or(Err(CL_INVALID_IMAGE_DESCRIPTOR))?;
                require(host == 0, CL_INVALID_HOST_PTR)?;
                let layout = inside(&parent, given?, description.pitches[0])?;
                (parent.view(flags, 0, layout.size())?, layout)
            }
            None => {
                require(tight.kind != CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_IMAGE_DESCRIPTOR)?;
                require(
                    (host != 0) == (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0),
                    CL_INVALID_HOST_PTR,
                )?;
                require(host != 0 || description.pitches == [0, 0], CL_INVALID_IMAGE_DESCRIPTOR)?;
                let layout = if flags & CL_MEM_USE_HOST_PTR != 0 { given? } else { given.and(Ok(tight))? };
                require(layout.size() <= context.device().allocation_max_size(), CL_INVALID_IMAGE_SIZE)?;
                (Buffer::place(context, flags, layout.size(), host)?, layout)
            }
        };
        if flags & CL_MEM_COPY_HOST_PTR != 0 {
            let [to, from] =
                [(layout, buffer.address), (given?, host)].map(|(side, at)| side.rectangle(at, [0; 3], layout.sizes));
            // SAFETY: the buffer is new, and the caller vouches for the source.
            unsafe { transfer::copy_rectangle(to?, from?) };
        }
        // SAFETY: the buffer has this layout's size, and owns the handle.
        let handle =
            unsafe { buffer.context.device().agent.create_image(&layout.descriptor(), buffer.address, layout.pitches) }
                .map_err(failed)?;
        buffer.image = Some(Image { layout, handle });
        buffer.properties = properties.to_vec();
        Ok(Arc::new(buffer))
    }
}

/// The layout of an image over a buffer or over another image.
fn inside(parent: &Buffer, layout: Layout, given_pitch: usize) -> Result<Layout> {
    let Some(Image { layout: outer, .. }) = &parent.image else {
        require(
            matches!(layout.kind, CL_MEM_OBJECT_IMAGE1D_BUFFER | CL_MEM_OBJECT_IMAGE2D),
            CL_INVALID_IMAGE_DESCRIPTOR,
        )?;
        let status = if layout.kind == CL_MEM_OBJECT_IMAGE2D {
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR
        } else {
            CL_INVALID_IMAGE_SIZE
        };
        return require(layout.size() <= parent.size, status).map(|()| layout);
    };
    let is_same = [layout.kind, outer.kind] == [CL_MEM_OBJECT_IMAGE2D; 2]
        && layout.sizes == outer.sizes
        && [0, outer.pitches[0]].contains(&given_pitch);
    require(is_same, CL_INVALID_IMAGE_DESCRIPTOR)?;
    require(layout.format.may_view(&outer.format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    Ok(Layout { pitches: outer.pitches, ..layout })
}
