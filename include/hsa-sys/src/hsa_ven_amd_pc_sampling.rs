// Generated from hsa_ven_amd_pc_sampling.h by ../generate. Do not edit.

use crate::*;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_ven_amd_pcs_t {
    pub handle: u64,
}

pub type hsa_ven_amd_pcs_method_kind_t = u32;
pub const HSA_VEN_AMD_PCS_METHOD_HOSTTRAP_V1: hsa_ven_amd_pcs_method_kind_t = 0;
pub const HSA_VEN_AMD_PCS_METHOD_STOCHASTIC_V1: hsa_ven_amd_pcs_method_kind_t = 1;

pub type hsa_ven_amd_pcs_units_t = u32;
pub const HSA_VEN_AMD_PCS_INTERVAL_UNITS_MICRO_SECONDS: hsa_ven_amd_pcs_units_t = 0;
pub const HSA_VEN_AMD_PCS_INTERVAL_UNITS_CLOCK_CYCLES: hsa_ven_amd_pcs_units_t = 1;
pub const HSA_VEN_AMD_PCS_INTERVAL_UNITS_INSTRUCTIONS: hsa_ven_amd_pcs_units_t = 2;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_amd_pcs_configuration_t {
    pub method: hsa_ven_amd_pcs_method_kind_t,
    pub units: hsa_ven_amd_pcs_units_t,
    pub min_interval: usize,
    pub max_interval: usize,
    pub flags: u64,
}

pub type hsa_ven_amd_pcs_iterate_configuration_callback_t = Option<
    unsafe extern "C" fn(configuration: *const hsa_ven_amd_pcs_configuration_t, data: *mut c_void) -> hsa_status_t,
>;

pub type hsa_ven_amd_pcs_data_copy_callback_t =
    Option<unsafe extern "C" fn(data: *mut c_void, size: usize, destination: *mut c_void) -> hsa_status_t>;

pub type hsa_ven_amd_pcs_data_ready_callback_t = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        size: usize,
        lost_count: usize,
        copy: hsa_ven_amd_pcs_data_copy_callback_t,
        copy_data: *mut c_void,
    ),
>;

unsafe extern "C" {
    pub fn hsa_ven_amd_pcs_iterate_configuration(
        agent: hsa_agent_t,
        callback: hsa_ven_amd_pcs_iterate_configuration_callback_t,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_ven_amd_pcs_create(
        agent: hsa_agent_t,
        method: hsa_ven_amd_pcs_method_kind_t,
        units: hsa_ven_amd_pcs_units_t,
        interval: usize,
        latency: usize,
        buffer_size: usize,
        callback: hsa_ven_amd_pcs_data_ready_callback_t,
        data: *mut c_void,
        sampling: *mut hsa_ven_amd_pcs_t,
    ) -> hsa_status_t;
    pub fn hsa_ven_amd_pcs_create_from_id(
        id: u32,
        agent: hsa_agent_t,
        method: hsa_ven_amd_pcs_method_kind_t,
        units: hsa_ven_amd_pcs_units_t,
        interval: usize,
        latency: usize,
        buffer_size: usize,
        callback: hsa_ven_amd_pcs_data_ready_callback_t,
        data: *mut c_void,
        sampling: *mut hsa_ven_amd_pcs_t,
    ) -> hsa_status_t;
    pub fn hsa_ven_amd_pcs_destroy(sampling: hsa_ven_amd_pcs_t) -> hsa_status_t;
    pub fn hsa_ven_amd_pcs_start(sampling: hsa_ven_amd_pcs_t) -> hsa_status_t;
    pub fn hsa_ven_amd_pcs_stop(sampling: hsa_ven_amd_pcs_t) -> hsa_status_t;
    pub fn hsa_ven_amd_pcs_flush(sampling: hsa_ven_amd_pcs_t) -> hsa_status_t;
}
