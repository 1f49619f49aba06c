// Generated from hsa_ext_image.h by ../generate. Do not edit.

use crate::*;

pub const HSA_EXT_STATUS_ERROR_IMAGE_FORMAT_UNSUPPORTED: hsa_status_t = 0x3000;
pub const HSA_EXT_STATUS_ERROR_IMAGE_SIZE_UNSUPPORTED: hsa_status_t = 0x3001;
pub const HSA_EXT_STATUS_ERROR_IMAGE_PITCH_UNSUPPORTED: hsa_status_t = 0x3002;
pub const HSA_EXT_STATUS_ERROR_SAMPLER_DESCRIPTOR_UNSUPPORTED: hsa_status_t = 0x3003;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_ext_image_t {
    pub handle: u64,
}

pub type hsa_ext_image_geometry_t = u32;
pub const HSA_EXT_IMAGE_GEOMETRY_1D: hsa_ext_image_geometry_t = 0;
pub const HSA_EXT_IMAGE_GEOMETRY_2D: hsa_ext_image_geometry_t = 1;
pub const HSA_EXT_IMAGE_GEOMETRY_3D: hsa_ext_image_geometry_t = 2;
pub const HSA_EXT_IMAGE_GEOMETRY_1DA: hsa_ext_image_geometry_t = 3;
pub const HSA_EXT_IMAGE_GEOMETRY_2DA: hsa_ext_image_geometry_t = 4;
pub const HSA_EXT_IMAGE_GEOMETRY_1DB: hsa_ext_image_geometry_t = 5;
pub const HSA_EXT_IMAGE_GEOMETRY_2DDEPTH: hsa_ext_image_geometry_t = 6;
pub const HSA_EXT_IMAGE_GEOMETRY_2DADEPTH: hsa_ext_image_geometry_t = 7;

pub type hsa_ext_image_data_layout_t = u32;
pub const HSA_EXT_IMAGE_DATA_LAYOUT_OPAQUE: hsa_ext_image_data_layout_t = 0;
pub const HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR: hsa_ext_image_data_layout_t = 1;

pub type hsa_ext_image_channel_type32_t = u32;

pub type hsa_ext_image_channel_order32_t = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_image_format_t {
    pub channel_type: hsa_ext_image_channel_type32_t,
    pub channel_order: hsa_ext_image_channel_order32_t,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_image_descriptor_t {
    pub geometry: hsa_ext_image_geometry_t,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub array_size: usize,
    pub format: hsa_ext_image_format_t,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_image_data_info_t {
    pub size: usize,
    pub alignment: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_image_region_t {
    pub offset: hsa_dim3_t,
    pub range: hsa_dim3_t,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_ext_sampler_t {
    pub handle: u64,
}

pub type hsa_ext_sampler_coordinate_mode32_t = u32;

pub type hsa_ext_sampler_filter_mode32_t = u32;

pub type hsa_ext_sampler_addressing_mode32_t = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_sampler_descriptor_t {
    pub coordinate_mode: hsa_ext_sampler_coordinate_mode32_t,
    pub filter_mode: hsa_ext_sampler_filter_mode32_t,
    pub address_mode: hsa_ext_sampler_addressing_mode32_t,
}

unsafe extern "C" {
    pub fn hsa_ext_image_get_capability(
        agent: hsa_agent_t,
        geometry: hsa_ext_image_geometry_t,
        format: *const hsa_ext_image_format_t,
        capabilities: *mut u32,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_get_capability_with_layout(
        agent: hsa_agent_t,
        geometry: hsa_ext_image_geometry_t,
        format: *const hsa_ext_image_format_t,
        layout: hsa_ext_image_data_layout_t,
        capabilities: *mut u32,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_data_get_info(
        agent: hsa_agent_t,
        descriptor: *const hsa_ext_image_descriptor_t,
        access: hsa_access_permission_t,
        info: *mut hsa_ext_image_data_info_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_data_get_info_with_layout(
        agent: hsa_agent_t,
        descriptor: *const hsa_ext_image_descriptor_t,
        access: hsa_access_permission_t,
        layout: hsa_ext_image_data_layout_t,
        row_pitch: usize,
        slice_pitch: usize,
        info: *mut hsa_ext_image_data_info_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_create(
        agent: hsa_agent_t,
        descriptor: *const hsa_ext_image_descriptor_t,
        data: *const c_void,
        access: hsa_access_permission_t,
        image: *mut hsa_ext_image_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_create_with_layout(
        agent: hsa_agent_t,
        descriptor: *const hsa_ext_image_descriptor_t,
        data: *const c_void,
        access: hsa_access_permission_t,
        layout: hsa_ext_image_data_layout_t,
        row_pitch: usize,
        slice_pitch: usize,
        image: *mut hsa_ext_image_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_destroy(agent: hsa_agent_t, image: hsa_ext_image_t) -> hsa_status_t;
    pub fn hsa_ext_image_copy(
        agent: hsa_agent_t,
        from: hsa_ext_image_t,
        from_offset: *const hsa_dim3_t,
        to: hsa_ext_image_t,
        to_offset: *const hsa_dim3_t,
        range: *const hsa_dim3_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_import(
        agent: hsa_agent_t,
        from: *const c_void,
        row_pitch: usize,
        slice_pitch: usize,
        to: hsa_ext_image_t,
        region: *const hsa_ext_image_region_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_export(
        agent: hsa_agent_t,
        from: hsa_ext_image_t,
        to: *mut c_void,
        row_pitch: usize,
        slice_pitch: usize,
        region: *const hsa_ext_image_region_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_image_clear(
        agent: hsa_agent_t,
        image: hsa_ext_image_t,
        value: *const c_void,
        region: *const hsa_ext_image_region_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_sampler_create(
        agent: hsa_agent_t,
        descriptor: *const hsa_ext_sampler_descriptor_t,
        sampler: *mut hsa_ext_sampler_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_sampler_destroy(agent: hsa_agent_t, sampler: hsa_ext_sampler_t) -> hsa_status_t;
}
