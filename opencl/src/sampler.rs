//! Samplers.

use crate::context::Context;
use crate::error::Result;
use crate::error::failed;
use crate::handle::{Handle, object};
use gangway_hsa::SamplerHandle;
use hsa_sys::*;
use opencl_sys::*;
use std::sync::Arc;

pub struct Sampler {
    pub is_normalized: bool,
    pub addressing: cl_addressing_mode,
    pub filter: cl_filter_mode,
    /// As the program gave them, with the zero at their end.
    pub properties: Vec<cl_sampler_properties>,
    pub own: SamplerHandle,
    pub context: Arc<Context>,
    handle: Handle<Sampler>,
}

object!(Sampler, CL_INVALID_SAMPLER);

impl Sampler {
    pub fn new(
        context: Arc<Context>,
        properties: &[cl_sampler_properties],
        is_normalized: bool,
        addressing: cl_addressing_mode,
        filter: cl_filter_mode,
    ) -> Result<Arc<Sampler>> {
        let address_mode = match addressing {
            CL_ADDRESS_CLAMP_TO_EDGE => HSA_EXT_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE,
            CL_ADDRESS_CLAMP => HSA_EXT_SAMPLER_ADDRESSING_MODE_CLAMP_TO_BORDER,
            CL_ADDRESS_REPEAT if is_normalized => HSA_EXT_SAMPLER_ADDRESSING_MODE_REPEAT,
            CL_ADDRESS_MIRRORED_REPEAT if is_normalized => HSA_EXT_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT,
            CL_ADDRESS_NONE | CL_ADDRESS_REPEAT | CL_ADDRESS_MIRRORED_REPEAT => {
                HSA_EXT_SAMPLER_ADDRESSING_MODE_UNDEFINED
            }
            _ => return Err(CL_INVALID_VALUE),
        };
        let filter_mode = match filter {
            CL_FILTER_NEAREST => HSA_EXT_SAMPLER_FILTER_MODE_NEAREST,
            CL_FILTER_LINEAR => HSA_EXT_SAMPLER_FILTER_MODE_LINEAR,
            _ => return Err(CL_INVALID_VALUE),
        };
        let modes = hsa_ext_sampler_descriptor_t { coordinate_mode: is_normalized.into(), filter_mode, address_mode };
        let own = context.device().agent.create_sampler(&modes).map_err(failed)?;
        let properties = properties.to_vec();
        let handle = Handle::default();
        Ok(Arc::new(Sampler { is_normalized, addressing, filter, properties, own, context, handle }))
    }
}
