//! Samplers.

use crate::argument::{In, Out, checked};
use crate::entry_point;
use gangway_image::Sampler;
use gangway_runtime::{AgentId, Error, Result, Runtime};
use hsa_sys::*;

checked!(hsa_ext_sampler_t, |sampler: hsa_ext_sampler_t| Ok(sampler));

#[entry_point(makes)]
fn hsa_ext_sampler_create(
    runtime: &Runtime,
    _: AgentId,
    modes: In<hsa_ext_sampler_descriptor_t>,
    result: Out<hsa_ext_sampler_t>,
) -> Result<()> {
    let sampler = Sampler::from_numbers(modes.0.address_mode, modes.0.coordinate_mode, modes.0.filter_mode);
    result.set(hsa_ext_sampler_t { handle: runtime.create_sampler(sampler.ok_or(Error::SAMPLER_UNSUPPORTED)?) })
}

#[entry_point]
fn hsa_ext_sampler_destroy(runtime: &Runtime, _: AgentId, sampler: hsa_ext_sampler_t) -> Result<()> {
    runtime.samplers.remove(sampler.handle).map(drop)
}

#[entry_point(makes)]
fn hsa_ext_sampler_create_v2(
    runtime: &Runtime,
    _: AgentId,
    modes: In<hsa_ext_sampler_descriptor_v2_t>,
    result: Out<hsa_ext_sampler_t>,
) -> Result<()> {
    let [addressing, ..] = modes.0.address_modes;
    if modes.0.address_modes != [addressing; 3] {
        return Err(Error::SAMPLER_UNSUPPORTED.because("a sampler has one addressing mode for all coordinates"));
    }
    let sampler = Sampler::from_numbers(addressing, modes.0.coordinate_mode, modes.0.filter_mode);
    result.set(hsa_ext_sampler_t { handle: runtime.create_sampler(sampler.ok_or(Error::SAMPLER_UNSUPPORTED)?) })
}
