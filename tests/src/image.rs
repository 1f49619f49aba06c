//! Images and samplers.

use crate::Buffer;
use crate::library::{AGENT, must};
use hsa_sys::*;

pub struct Image {
    handle: hsa_ext_image_t,
    pub bytes: Buffer<u8>,
}

impl Image {
    /// A linear image over `bytes`, which has to be of exactly its size.
    pub fn new(descriptor: &hsa_ext_image_descriptor_t, [row, slice]: [usize; 2], bytes: Buffer<u8>) -> Image {
        let access = HSA_ACCESS_PERMISSION_RW;
        let layout = HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR;
        let mut handle = Default::default();
        let mut info = hsa_ext_image_data_info_t { size: 0, alignment: 0 };
        let data = bytes.pointer().cast_const().cast();
        // SAFETY: the image keeps its bytes, and the results go to locals.
        unsafe {
            must!(hsa_ext_image_data_get_info_with_layout(
                *AGENT,
                descriptor,
                access,
                layout,
                row,
                slice,
                &raw mut info
            ));
            assert_eq!(info.size, bytes.len(), "the size of {descriptor:?}");
            must!(hsa_ext_image_create_with_layout(
                *AGENT,
                descriptor,
                data,
                access,
                layout,
                row,
                slice,
                &raw mut handle
            ));
        }
        Image { handle, bytes }
    }

    pub fn handle(&self) -> u64 {
        self.handle.handle
    }

    /// Sets one texel through the host's call.
    pub fn clear(&self, [x, y, z]: [u32; 3], colour: [u32; 4]) {
        let region = hsa_ext_image_region_t { offset: hsa_dim3_t { x, y, z }, range: hsa_dim3_t { x: 1, y: 1, z: 1 } };
        // SAFETY: every pointer outlives the call.
        unsafe { must!(hsa_ext_image_clear(*AGENT, self.handle, colour.as_ptr().cast(), &raw const region)) }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer.
        unsafe { must!(hsa_ext_image_destroy(*AGENT, self.handle)) }
    }
}

pub struct Sampler(hsa_ext_sampler_t);

impl Sampler {
    pub fn new(modes: &hsa_ext_sampler_descriptor_t) -> Sampler {
        let mut handle = Default::default();
        // SAFETY: the result goes to a local.
        unsafe { must!(hsa_ext_sampler_create(*AGENT, modes, &raw mut handle)) };
        Sampler(handle)
    }

    pub fn handle(&self) -> u64 {
        self.0.handle
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer.
        unsafe { must!(hsa_ext_sampler_destroy(*AGENT, self.0)) }
    }
}
