// Generated from hsa_ext_image.h by ../generate. Do not edit.

use crate::*;

pub const HSA_EXT_STATUS_ERROR_IMAGE_FORMAT_UNSUPPORTED: hsa_status_t = 0x3000;
pub const HSA_EXT_STATUS_ERROR_IMAGE_SIZE_UNSUPPORTED: hsa_status_t = 0x3001;
pub const HSA_EXT_STATUS_ERROR_IMAGE_PITCH_UNSUPPORTED: hsa_status_t = 0x3002;
pub const HSA_EXT_STATUS_ERROR_SAMPLER_DESCRIPTOR_UNSUPPORTED: hsa_status_t = 0x3003;

pub const HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS: hsa_status_t = 0x3000;
pub const HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS: hsa_status_t = 0x3001;
pub const HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS: hsa_status_t = 0x3002;
pub const HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS: hsa_status_t = 0x3003;
pub const HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS: hsa_status_t = 0x3004;
pub const HSA_EXT_AGENT_INFO_IMAGE_2DDEPTH_MAX_ELEMENTS: hsa_status_t = 0x3005;
pub const HSA_EXT_AGENT_INFO_IMAGE_2DADEPTH_MAX_ELEMENTS: hsa_status_t = 0x3006;
pub const HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS: hsa_status_t = 0x3007;
pub const HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS: hsa_status_t = 0x3008;
pub const HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES: hsa_status_t = 0x3009;
pub const HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES: hsa_status_t = 0x300a;
pub const HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS: hsa_status_t = 0x300b;
pub const HSA_EXT_AGENT_INFO_IMAGE_LINEAR_ROW_PITCH_ALIGNMENT: hsa_status_t = 0x300c;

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

pub type hsa_ext_image_channel_type_t = u32;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_SNORM_INT8: hsa_ext_image_channel_type_t = 0;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_SNORM_INT16: hsa_ext_image_channel_type_t = 1;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT8: hsa_ext_image_channel_type_t = 2;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT16: hsa_ext_image_channel_type_t = 3;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT24: hsa_ext_image_channel_type_t = 4;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_SHORT_555: hsa_ext_image_channel_type_t = 5;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565: hsa_ext_image_channel_type_t = 6;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_SHORT_101010: hsa_ext_image_channel_type_t = 7;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT8: hsa_ext_image_channel_type_t = 8;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT16: hsa_ext_image_channel_type_t = 9;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_SIGNED_INT32: hsa_ext_image_channel_type_t = 10;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8: hsa_ext_image_channel_type_t = 11;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16: hsa_ext_image_channel_type_t = 12;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32: hsa_ext_image_channel_type_t = 13;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_HALF_FLOAT: hsa_ext_image_channel_type_t = 14;
pub const HSA_EXT_IMAGE_CHANNEL_TYPE_FLOAT: hsa_ext_image_channel_type_t = 15;

pub type hsa_ext_image_channel_order_t = u32;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_A: hsa_ext_image_channel_order_t = 0;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_R: hsa_ext_image_channel_order_t = 1;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_RX: hsa_ext_image_channel_order_t = 2;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_RG: hsa_ext_image_channel_order_t = 3;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_RGX: hsa_ext_image_channel_order_t = 4;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_RA: hsa_ext_image_channel_order_t = 5;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_RGB: hsa_ext_image_channel_order_t = 6;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_RGBX: hsa_ext_image_channel_order_t = 7;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_RGBA: hsa_ext_image_channel_order_t = 8;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_BGRA: hsa_ext_image_channel_order_t = 9;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_ARGB: hsa_ext_image_channel_order_t = 10;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_ABGR: hsa_ext_image_channel_order_t = 11;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_SRGB: hsa_ext_image_channel_order_t = 12;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_SRGBX: hsa_ext_image_channel_order_t = 13;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_SRGBA: hsa_ext_image_channel_order_t = 14;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_SBGRA: hsa_ext_image_channel_order_t = 15;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_INTENSITY: hsa_ext_image_channel_order_t = 16;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_LUMINANCE: hsa_ext_image_channel_order_t = 17;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_DEPTH: hsa_ext_image_channel_order_t = 18;
pub const HSA_EXT_IMAGE_CHANNEL_ORDER_DEPTH_STENCIL: hsa_ext_image_channel_order_t = 19;

pub type hsa_ext_image_capability_t = u32;
pub const HSA_EXT_IMAGE_CAPABILITY_NOT_SUPPORTED: hsa_ext_image_capability_t = 0;
pub const HSA_EXT_IMAGE_CAPABILITY_READ_ONLY: hsa_ext_image_capability_t = 1;
pub const HSA_EXT_IMAGE_CAPABILITY_WRITE_ONLY: hsa_ext_image_capability_t = 2;
pub const HSA_EXT_IMAGE_CAPABILITY_READ_WRITE: hsa_ext_image_capability_t = 4;
pub const HSA_EXT_IMAGE_CAPABILITY_READ_MODIFY_WRITE: hsa_ext_image_capability_t = 8;
pub const HSA_EXT_IMAGE_CAPABILITY_ACCESS_INVARIANT_DATA_LAYOUT: hsa_ext_image_capability_t = 16;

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

pub type hsa_ext_sampler_coordinate_mode_t = u32;
pub const HSA_EXT_SAMPLER_COORDINATE_MODE_UNNORMALIZED: hsa_ext_sampler_coordinate_mode_t = 0;
pub const HSA_EXT_SAMPLER_COORDINATE_MODE_NORMALIZED: hsa_ext_sampler_coordinate_mode_t = 1;

pub type hsa_ext_sampler_filter_mode_t = u32;
pub const HSA_EXT_SAMPLER_FILTER_MODE_NEAREST: hsa_ext_sampler_filter_mode_t = 0;
pub const HSA_EXT_SAMPLER_FILTER_MODE_LINEAR: hsa_ext_sampler_filter_mode_t = 1;

/// The two that repeat need normalized coordinates.
pub type hsa_ext_sampler_addressing_mode_t = u32;
pub const HSA_EXT_SAMPLER_ADDRESSING_MODE_UNDEFINED: hsa_ext_sampler_addressing_mode_t = 0;
pub const HSA_EXT_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE: hsa_ext_sampler_addressing_mode_t = 1;
pub const HSA_EXT_SAMPLER_ADDRESSING_MODE_CLAMP_TO_BORDER: hsa_ext_sampler_addressing_mode_t = 2;
pub const HSA_EXT_SAMPLER_ADDRESSING_MODE_REPEAT: hsa_ext_sampler_addressing_mode_t = 3;
pub const HSA_EXT_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT: hsa_ext_sampler_addressing_mode_t = 4;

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

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_sampler_descriptor_v2_t {
    pub coordinate_mode: hsa_ext_sampler_coordinate_mode32_t,
    pub filter_mode: hsa_ext_sampler_filter_mode32_t,
    pub address_modes: [hsa_ext_sampler_addressing_mode32_t; 3],
}

/// The table of version 1.0 of HSA_EXTENSION_IMAGES.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_images_1_00_pfn_t {
    pub hsa_ext_image_get_capability: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            geometry: hsa_ext_image_geometry_t,
            format: *const hsa_ext_image_format_t,
            capabilities: *mut u32,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_data_get_info: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            descriptor: *const hsa_ext_image_descriptor_t,
            access: hsa_access_permission_t,
            info: *mut hsa_ext_image_data_info_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_create: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            descriptor: *const hsa_ext_image_descriptor_t,
            data: *const c_void,
            access: hsa_access_permission_t,
            image: *mut hsa_ext_image_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_destroy: Option<unsafe extern "C" fn(agent: hsa_agent_t, image: hsa_ext_image_t) -> hsa_status_t>,
    pub hsa_ext_image_copy: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            from: hsa_ext_image_t,
            from_offset: *const hsa_dim3_t,
            to: hsa_ext_image_t,
            to_offset: *const hsa_dim3_t,
            range: *const hsa_dim3_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_import: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            from: *const c_void,
            row_pitch: usize,
            slice_pitch: usize,
            to: hsa_ext_image_t,
            region: *const hsa_ext_image_region_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_export: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            from: hsa_ext_image_t,
            to: *mut c_void,
            row_pitch: usize,
            slice_pitch: usize,
            region: *const hsa_ext_image_region_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_clear: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            image: hsa_ext_image_t,
            value: *const c_void,
            region: *const hsa_ext_image_region_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_sampler_create: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            descriptor: *const hsa_ext_sampler_descriptor_t,
            sampler: *mut hsa_ext_sampler_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_sampler_destroy:
        Option<unsafe extern "C" fn(agent: hsa_agent_t, sampler: hsa_ext_sampler_t) -> hsa_status_t>,
}

/// The table of version 1.1 of HSA_EXTENSION_IMAGES.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_images_1_pfn_t {
    pub hsa_ext_image_get_capability: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            geometry: hsa_ext_image_geometry_t,
            format: *const hsa_ext_image_format_t,
            capabilities: *mut u32,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_data_get_info: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            descriptor: *const hsa_ext_image_descriptor_t,
            access: hsa_access_permission_t,
            info: *mut hsa_ext_image_data_info_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_create: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            descriptor: *const hsa_ext_image_descriptor_t,
            data: *const c_void,
            access: hsa_access_permission_t,
            image: *mut hsa_ext_image_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_destroy: Option<unsafe extern "C" fn(agent: hsa_agent_t, image: hsa_ext_image_t) -> hsa_status_t>,
    pub hsa_ext_image_copy: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            from: hsa_ext_image_t,
            from_offset: *const hsa_dim3_t,
            to: hsa_ext_image_t,
            to_offset: *const hsa_dim3_t,
            range: *const hsa_dim3_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_import: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            from: *const c_void,
            row_pitch: usize,
            slice_pitch: usize,
            to: hsa_ext_image_t,
            region: *const hsa_ext_image_region_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_export: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            from: hsa_ext_image_t,
            to: *mut c_void,
            row_pitch: usize,
            slice_pitch: usize,
            region: *const hsa_ext_image_region_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_clear: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            image: hsa_ext_image_t,
            value: *const c_void,
            region: *const hsa_ext_image_region_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_sampler_create: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            descriptor: *const hsa_ext_sampler_descriptor_t,
            sampler: *mut hsa_ext_sampler_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_sampler_destroy:
        Option<unsafe extern "C" fn(agent: hsa_agent_t, sampler: hsa_ext_sampler_t) -> hsa_status_t>,
    pub hsa_ext_image_get_capability_with_layout: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            geometry: hsa_ext_image_geometry_t,
            format: *const hsa_ext_image_format_t,
            layout: hsa_ext_image_data_layout_t,
            capabilities: *mut u32,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_data_get_info_with_layout: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            descriptor: *const hsa_ext_image_descriptor_t,
            access: hsa_access_permission_t,
            layout: hsa_ext_image_data_layout_t,
            row_pitch: usize,
            slice_pitch: usize,
            info: *mut hsa_ext_image_data_info_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_image_create_with_layout: Option<
        unsafe extern "C" fn(
            agent: hsa_agent_t,
            descriptor: *const hsa_ext_image_descriptor_t,
            data: *const c_void,
            access: hsa_access_permission_t,
            layout: hsa_ext_image_data_layout_t,
            row_pitch: usize,
            slice_pitch: usize,
            image: *mut hsa_ext_image_t,
        ) -> hsa_status_t,
    >,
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
    /// ROCr's addition. The three addressing modes have to be the same.
    pub fn hsa_ext_sampler_create_v2(
        agent: hsa_agent_t,
        descriptor: *const hsa_ext_sampler_descriptor_v2_t,
        sampler: *mut hsa_ext_sampler_t,
    ) -> hsa_status_t;
}
