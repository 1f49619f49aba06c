//! OpenCL's formats and types of image, as the runtime names them.

use crate::error::{Result, require};
use gangway_hsa::Agent;
use hsa_sys::*;
use opencl_sys::*;

/// The orders that end in x are left out: OpenCL gives them a channel of padding, and HSA does not.
const ORDERS: [(cl_channel_order, hsa_ext_image_channel_order_t); 14] = [
    (CL_R, HSA_EXT_IMAGE_CHANNEL_ORDER_R),
    (CL_A, HSA_EXT_IMAGE_CHANNEL_ORDER_A),
    (CL_RG, HSA_EXT_IMAGE_CHANNEL_ORDER_RG),
    (CL_RA, HSA_EXT_IMAGE_CHANNEL_ORDER_RA),
    (CL_RGB, HSA_EXT_IMAGE_CHANNEL_ORDER_RGB),
    (CL_RGBA, HSA_EXT_IMAGE_CHANNEL_ORDER_RGBA),
    (CL_BGRA, HSA_EXT_IMAGE_CHANNEL_ORDER_BGRA),
    (CL_ARGB, HSA_EXT_IMAGE_CHANNEL_ORDER_ARGB),
    (CL_ABGR, HSA_EXT_IMAGE_CHANNEL_ORDER_ABGR),
    (CL_INTENSITY, HSA_EXT_IMAGE_CHANNEL_ORDER_INTENSITY),
    (CL_LUMINANCE, HSA_EXT_IMAGE_CHANNEL_ORDER_LUMINANCE),
    (CL_DEPTH, HSA_EXT_IMAGE_CHANNEL_ORDER_DEPTH),
    (CL_sRGBA, HSA_EXT_IMAGE_CHANNEL_ORDER_SRGBA),
    (CL_sBGRA, HSA_EXT_IMAGE_CHANNEL_ORDER_SBGRA),
];

const TYPES: [(cl_channel_type, hsa_ext_image_channel_type_t); 15] = [
    (CL_SNORM_INT8, HSA_EXT_IMAGE_CHANNEL_TYPE_SNORM_INT8),
    (CL_SNORM_INT16, HSA_EXT_IMAGE_CHANNEL_TYPE_SNORM_INT16),
    (CL_UNORM_INT8, HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT8),
    (CL_UNORM_INT16, HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT16),
    (CL_UNORM_SHORT_565, HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565),
    (CL_UNORM_SHORT_555, HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_SHORT_555),
    (CL_UNORM_INT_101010, HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_SHORT_101010),
    (CL_SIGNED_INT8, HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT8),
    (CL_SIGNED_INT16, HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT16),
    (CL_SIGNED_INT32, HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT32),
    (CL_UNSIGNED_INT8, HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8),
    (CL_UNSIGNED_INT16, HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16),
    (CL_UNSIGNED_INT32, HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32),
    (CL_HALF_FLOAT, HSA_EXT_IMAGE_CHANNEL_TYPE_HALF_FLOAT),
    (CL_FLOAT, HSA_EXT_IMAGE_CHANNEL_TYPE_FLOAT),
];

/// A format that images of one type can have.
#[derive(Clone, Copy)]
pub struct Format {
    pub given: cl_image_format,
    pub(super) geometry: hsa_ext_image_geometry_t,
    pub(super) own: hsa_ext_image_format_t,
    pub texel_size: usize,
}

impl Format {
    pub fn new(agent: &Agent, kind: cl_mem_object_type, given: cl_image_format) -> Result<Format> {
        let order = given.image_channel_order;
        let ty = given.image_channel_data_type;
        require(is_valid(order, ty), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        let geometry = match (kind, order == CL_DEPTH) {
            (CL_MEM_OBJECT_IMAGE1D, _) => HSA_EXT_IMAGE_GEOMETRY_1D,
            (CL_MEM_OBJECT_IMAGE1D_ARRAY, _) => HSA_EXT_IMAGE_GEOMETRY_1DA,
            (CL_MEM_OBJECT_IMAGE1D_BUFFER, _) => HSA_EXT_IMAGE_GEOMETRY_1DB,
            (CL_MEM_OBJECT_IMAGE2D, false) => HSA_EXT_IMAGE_GEOMETRY_2D,
            (CL_MEM_OBJECT_IMAGE2D, true) => HSA_EXT_IMAGE_GEOMETRY_2DDEPTH,
            (CL_MEM_OBJECT_IMAGE2D_ARRAY, false) => HSA_EXT_IMAGE_GEOMETRY_2DA,
            (CL_MEM_OBJECT_IMAGE2D_ARRAY, true) => HSA_EXT_IMAGE_GEOMETRY_2DADEPTH,
            (CL_MEM_OBJECT_IMAGE3D, _) => HSA_EXT_IMAGE_GEOMETRY_3D,
            _ => return Err(CL_INVALID_IMAGE_DESCRIPTOR),
        };
        let find = |table: &[(u32, u32)], name| table.iter().find(|row| row.0 == name).map(|row| row.1);
        let (channel_order, channel_type) =
            find(&ORDERS, order).zip(find(&TYPES, ty)).ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)?;
        let own = hsa_ext_image_format_t { channel_type, channel_order };
        Ok(Format {
            given,
            geometry,
            own,
            texel_size: agent.texel_size(geometry, own).ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)?,
        })
    }

    pub fn all(agent: &Agent, kind: cl_mem_object_type) -> impl Iterator<Item = Format> {
        let pairs = ORDERS.into_iter().flat_map(|(order, _)| TYPES.map(|(ty, _)| (order, ty)));
        pairs.filter_map(move |(image_channel_order, image_channel_data_type)| {
            Format::new(agent, kind, cl_image_format { image_channel_order, image_channel_data_type }).ok()
        })
    }

    pub fn is_depth(&self) -> bool {
        self.given.image_channel_order == CL_DEPTH
    }

    pub fn is_same(&self, other: &Format) -> bool {
        (self.own.channel_order, self.own.channel_type) == (other.own.channel_order, other.own.channel_type)
    }

    /// Whether an image of this format may be another view of one of that format.
    #[allow(non_upper_case_globals)]
    pub fn may_view(&self, other: &Format) -> bool {
        let family = |format: &Format| match format.given.image_channel_order {
            CL_sRGBA => CL_RGBA,
            CL_sBGRA => CL_BGRA,
            CL_DEPTH => CL_R,
            order => order,
        };
        (family(self), self.own.channel_type) == (family(other), other.own.channel_type)
    }
}

/// Whether OpenCL has such a format at all.
#[allow(non_upper_case_globals)]
fn is_valid(order: cl_channel_order, ty: cl_channel_type) -> bool {
    let is_known = (CL_R..=CL_ABGR).contains(&order) && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&ty);
    let is_packed = matches!(ty, CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 | CL_UNORM_INT_101010);
    is_known
        && match order {
            CL_RGB | CL_RGBx => is_packed,
            CL_BGRA | CL_ARGB | CL_ABGR => {
                matches!(ty, CL_UNORM_INT8 | CL_SNORM_INT8 | CL_SIGNED_INT8 | CL_UNSIGNED_INT8)
            }
            CL_INTENSITY | CL_LUMINANCE => matches!(ty, CL_SNORM_INT8..=CL_UNORM_INT16 | CL_HALF_FLOAT | CL_FLOAT),
            _ => !is_packed,
        }
}
