//! The image extension.

mod create;
mod limits;
mod sampler;
mod transfer;

use crate::argument::{Value, checked};
use create::*;
use gangway_runtime::{Image, Result, Runtime};
use hsa_sys::{hsa_ext_image_t, hsa_ext_images_1_00_pfn_t, hsa_ext_images_1_pfn_t};
pub use limits::attribute;
use sampler::*;
use std::sync::Arc;
use transfer::*;

const TABLE: hsa_ext_images_1_pfn_t = hsa_ext_images_1_pfn_t {
    hsa_ext_image_get_capability: Some(hsa_ext_image_get_capability),
    hsa_ext_image_data_get_info: Some(hsa_ext_image_data_get_info),
    hsa_ext_image_create: Some(hsa_ext_image_create),
    hsa_ext_image_destroy: Some(hsa_ext_image_destroy),
    hsa_ext_image_copy: Some(hsa_ext_image_copy),
    hsa_ext_image_import: Some(hsa_ext_image_import),
    hsa_ext_image_export: Some(hsa_ext_image_export),
    hsa_ext_image_clear: Some(hsa_ext_image_clear),
    hsa_ext_sampler_create: Some(hsa_ext_sampler_create),
    hsa_ext_sampler_destroy: Some(hsa_ext_sampler_destroy),
    hsa_ext_image_get_capability_with_layout: Some(hsa_ext_image_get_capability_with_layout),
    hsa_ext_image_data_get_info_with_layout: Some(hsa_ext_image_data_get_info_with_layout),
    hsa_ext_image_create_with_layout: Some(hsa_ext_image_create_with_layout),
};

/// The table of version 1.0 is the start of that of 1.1.
pub fn write_table(to: Value, length: usize, minor: u16) -> Result<()> {
    to.set_prefix(TABLE, if minor == 0 { length.min(size_of::<hsa_ext_images_1_00_pfn_t>()) } else { length })
}

checked!(Arc<Image>, |image: hsa_ext_image_t| Runtime::current()?.images.get(image.handle));
