//! The agents' attributes that concern images.

use crate::argument::{Value, require};
use crate::entry_point;
use gangway_image::Geometry;
use gangway_runtime::{AgentId, Error, Result};
use hsa_sys::*;

/// A promise and no limit: only memory bounds their number.
const HANDLES: u32 = 1 << 16;

/// All are 32 bits wide, as in version 1.0 and in ROCr.
pub fn attribute(attribute: hsa_agent_info_t, value: Value) -> Result<()> {
    let geometry = match attribute {
        HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS => Geometry::Line,
        HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS => Geometry::Lines,
        HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS => Geometry::Buffer,
        HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS => Geometry::Plane,
        HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS => Geometry::Planes,
        HSA_EXT_AGENT_INFO_IMAGE_2DDEPTH_MAX_ELEMENTS => Geometry::DepthPlane,
        HSA_EXT_AGENT_INFO_IMAGE_2DADEPTH_MAX_ELEMENTS => Geometry::DepthPlanes,
        HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS => Geometry::Volume,
        HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS => return value.set::<u32>(Geometry::MAX_LAYERS),
        HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES..=HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS => {
            return value.set::<u32>(HANDLES);
        }
        HSA_EXT_AGENT_INFO_IMAGE_LINEAR_ROW_PITCH_ALIGNMENT => return value.set::<u32>(1),
        _ => return Err(Error::INVALID_ARGUMENT),
    };
    value.set_prefix([geometry.max_size(); 3], geometry.dimensions() * size_of::<u32>())
}

#[entry_point]
fn hsa_amd_image_get_info_max_dim(_: AgentId, name: hsa_agent_info_t, value: Value) -> Result<()> {
    require(name <= HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS).and_then(|()| attribute(name, value))
}
