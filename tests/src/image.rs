//! Images and samplers.

use crate::Buffer;
use crate::library::AGENT;
use gangway_hsa::{ImageHandle, SamplerHandle};
use hsa_sys::{hsa_ext_image_descriptor_t, hsa_ext_sampler_descriptor_t};

pub struct Image {
    handle: ImageHandle,
    pub bytes: Buffer<u8>,
}

impl Image {
    /// A linear image over `bytes`, which has to be of exactly its size.
    pub fn new(descriptor: &hsa_ext_image_descriptor_t, pitches: [usize; 2], bytes: Buffer<u8>) -> Image {
        assert_eq!(AGENT.image_size(descriptor, pitches), Ok(bytes.len()), "the size of {descriptor:?}");
        // SAFETY: the image keeps its bytes.
        let handle = unsafe { AGENT.create_image(descriptor, bytes.address() as usize, pitches) }.unwrap();
        Image { handle, bytes }
    }

    pub fn handle(&self) -> u64 {
        self.handle.bits()
    }

    /// Sets one texel through the host's call.
    pub fn clear(&self, place: [u32; 3], colour: [u32; 4]) {
        self.handle.clear(place.map(|coordinate| coordinate as usize), [1; 3], &colour).unwrap();
    }
}

pub struct Sampler(SamplerHandle);

impl Sampler {
    pub fn new(modes: &hsa_ext_sampler_descriptor_t) -> Sampler {
        Sampler(AGENT.create_sampler(modes).unwrap())
    }

    pub fn handle(&self) -> u64 {
        self.0.bits()
    }
}
