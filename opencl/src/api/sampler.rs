//! Samplers.

use super::argument::Properties;
use super::prelude::*;
use crate::sampler::Sampler;

#[entry_point]
fn clCreateSampler(
    context: Arc<Context>,
    is_normalized: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Created<Arc<Sampler>> {
    Sampler::new(context, &[], is_normalized, addressing, filter)
}

#[entry_point]
fn clCreateSamplerWithProperties(
    context: Arc<Context>,
    properties: Properties<cl_sampler_properties>,
) -> Created<Arc<Sampler>> {
    let mut is_normalized = true;
    let mut addressing = CL_ADDRESS_CLAMP;
    let mut filter = CL_FILTER_NEAREST;
    for pair in properties.pairs().ok_or(CL_INVALID_VALUE)? {
        match pair.map(u32::try_from) {
            [Ok(CL_SAMPLER_NORMALIZED_COORDS), Ok(value @ (CL_FALSE | CL_TRUE))] => is_normalized = value == CL_TRUE,
            [Ok(CL_SAMPLER_ADDRESSING_MODE), Ok(value)] => addressing = value,
            [Ok(CL_SAMPLER_FILTER_MODE), Ok(value)] => filter = value,
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    Sampler::new(context, properties.0, is_normalized, addressing, filter)
}

#[entry_point]
fn clGetSamplerInfo(sampler: Arc<Sampler>, name: cl_sampler_info, info: Info) -> Result {
    match name {
        CL_SAMPLER_REFERENCE_COUNT => info.set(sampler.references()),
        CL_SAMPLER_CONTEXT => info.set(sampler.context.raw()),
        CL_SAMPLER_NORMALIZED_COORDS => info.set_bool(sampler.is_normalized),
        CL_SAMPLER_ADDRESSING_MODE => info.set(sampler.addressing),
        CL_SAMPLER_FILTER_MODE => info.set(sampler.filter),
        CL_SAMPLER_PROPERTIES => info.set_all(&sampler.properties),
        _ => Err(CL_INVALID_VALUE),
    }
}
