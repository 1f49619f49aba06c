//! The runtime's images and samplers.

use crate::raw::{attribute, call};
use crate::{Agent, Result};
use hsa_sys::*;
use std::ffi::c_void;

/// The most texels along each dimension, and the most layers.
pub struct ImageLimits {
    pub plane: usize,
    pub volume: usize,
    pub buffer: usize,
    pub layers: usize,
}

pub struct ImageHandle(hsa_agent_t, hsa_ext_image_t);

pub struct SamplerHandle(hsa_agent_t, hsa_ext_sampler_t);

impl Agent {
    pub fn image_limits(&self) -> Result<ImageLimits> {
        let first = |name| {
            // SAFETY: each attribute is up to three of these.
            unsafe { attribute::<_, [u32; 3]>(hsa_agent_get_info, self.handle, name) }.map(|all| all[0] as usize)
        };
        Ok(ImageLimits {
            plane: first(HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS)?,
            volume: first(HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS)?,
            buffer: first(HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS)?,
            layers: first(HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS)?,
        })
    }

    /// The bytes of one texel, or `None` if there are no such images.
    pub fn texel_size(&self, geometry: hsa_ext_image_geometry_t, format: hsa_ext_image_format_t) -> Option<usize> {
        let descriptor = hsa_ext_image_descriptor_t { geometry, width: 1, height: 1, depth: 1, array_size: 1, format };
        let mut info = hsa_ext_image_data_info_t { size: 0, alignment: 0 };
        // SAFETY: both pointers are to locals.
        let status =
            unsafe { hsa_ext_image_data_get_info(self.handle, &descriptor, HSA_ACCESS_PERMISSION_RW, &mut info) };
        (status == HSA_STATUS_SUCCESS).then_some(info.size)
    }

    /// The bytes of a linear image with these pitches of its rows and its slices.
    pub fn image_size(&self, descriptor: &hsa_ext_image_descriptor_t, [row, slice]: [usize; 2]) -> Result<usize> {
        let mut info = hsa_ext_image_data_info_t { size: 0, alignment: 0 };
        let agent = self.handle;
        let access = HSA_ACCESS_PERMISSION_RW;
        let layout = HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR;
        // SAFETY: the result goes to a local.
        unsafe {
            call!(hsa_ext_image_data_get_info_with_layout(agent, descriptor, access, layout, row, slice, &mut info))
        }?;
        Ok(info.size)
    }

    /// # Safety
    ///
    /// `address` holds such an image for as long as the handle lives.
    pub unsafe fn create_image(
        &self,
        descriptor: &hsa_ext_image_descriptor_t,
        address: usize,
        [row, slice]: [usize; 2],
    ) -> Result<ImageHandle> {
        let mut image = Default::default();
        let access = HSA_ACCESS_PERMISSION_RW;
        let layout = HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR;
        let data = address as *const c_void;
        // SAFETY: the caller's promise, and the result goes to a local.
        unsafe {
            call!(hsa_ext_image_create_with_layout(
                self.handle,
                descriptor,
                data,
                access,
                layout,
                row,
                slice,
                &mut image
            ))
        }?;
        Ok(ImageHandle(self.handle, image))
    }

    pub fn create_sampler(&self, modes: &hsa_ext_sampler_descriptor_t) -> Result<SamplerHandle> {
        let mut sampler = Default::default();
        // SAFETY: the result goes to a local.
        unsafe { call!(hsa_ext_sampler_create(self.handle, modes, &mut sampler)) }?;
        Ok(SamplerHandle(self.handle, sampler))
    }
}

impl ImageHandle {
    /// What a kernel takes.
    pub fn bits(&self) -> u64 {
        self.1.handle
    }

    /// The region is inside the image.
    pub fn clear(&self, origin: [usize; 3], region: [usize; 3], colour: &[u32; 4]) -> Result {
        let [offset, range] = [origin, region].map(|[x, y, z]| hsa_dim3_t { x: x as u32, y: y as u32, z: z as u32 });
        let region = hsa_ext_image_region_t { offset, range };
        let &ImageHandle(agent, image) = self;
        // SAFETY: no image has more channels than the colour.
        unsafe { call!(hsa_ext_image_clear(agent, image, colour.as_ptr().cast(), &region)) }
    }
}

impl SamplerHandle {
    /// What a kernel takes.
    pub fn bits(&self) -> u64 {
        self.1.handle
    }
}

impl Drop for ImageHandle {
    fn drop(&mut self) {
        // SAFETY: the runtime checks handles, and this is the one owner.
        unsafe { hsa_ext_image_destroy(self.0, self.1) };
    }
}

impl Drop for SamplerHandle {
    fn drop(&mut self) {
        // SAFETY: the runtime checks handles, and this is the one owner.
        unsafe { hsa_ext_sampler_destroy(self.0, self.1) };
    }
}
