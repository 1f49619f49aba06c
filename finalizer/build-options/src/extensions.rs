//! The extensions and the optional features of OpenCL C that the device has. The driver lists them, and programs get a
//! macro for each.

pub struct Extension {
    pub name: &'static str,
    /// The major version. All minor ones are 0.
    pub version: u32,
    /// Whether it adds to OpenCL C, and not only to the API or to SPIR-V.
    pub has_macro: bool,
}

const fn language(name: &'static str) -> Extension {
    Extension { name, version: 1, has_macro: true }
}

const fn api(name: &'static str) -> Extension {
    Extension { name, version: 1, has_macro: false }
}

pub const EXTENSIONS: &[Extension] = &[
    api("cl_ext_cxx_for_opencl"),
    language("cl_ext_float_atomics"),
    language("cl_intel_required_subgroup_size"),
    api("cl_intel_spirv_subgroups"),
    language("cl_intel_subgroups"),
    language("cl_intel_subgroups_short"),
    api("cl_intel_unified_shared_memory"),
    language("cl_khr_3d_image_writes"),
    language("cl_khr_byte_addressable_store"),
    api("cl_khr_create_command_queue"),
    language("cl_khr_depth_images"),
    api("cl_khr_device_uuid"),
    api("cl_khr_expect_assume"),
    language("cl_khr_extended_bit_ops"),
    language("cl_khr_fp16"),
    language("cl_khr_fp64"),
    language("cl_khr_global_int32_base_atomics"),
    language("cl_khr_global_int32_extended_atomics"),
    api("cl_khr_icd"),
    api("cl_khr_il_program"),
    language("cl_khr_image2d_from_buffer"),
    language("cl_khr_int64_base_atomics"),
    language("cl_khr_int64_extended_atomics"),
    Extension { version: 2, ..language("cl_khr_integer_dot_product") },
    language("cl_khr_local_int32_base_atomics"),
    language("cl_khr_local_int32_extended_atomics"),
    api("cl_khr_spirv_linkonce_odr"),
    api("cl_khr_spirv_no_integer_wrap_decoration"),
    language("cl_khr_srgb_image_writes"),
    language("cl_khr_subgroup_ballot"),
    language("cl_khr_subgroup_clustered_reduce"),
    language("cl_khr_subgroup_extended_types"),
    language("cl_khr_subgroup_non_uniform_arithmetic"),
    language("cl_khr_subgroup_non_uniform_vote"),
    language("cl_khr_subgroup_rotate"),
    language("cl_khr_subgroup_shuffle"),
    language("cl_khr_subgroup_shuffle_relative"),
    language("cl_khr_subgroups"),
    api("cl_khr_suggested_local_work_size"),
];

/// Those of OpenCL C 3.0. Programs in 2.0 and in C++ get their macros too.
pub const FEATURES: &[&str] = &[
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_ext_fp16_global_atomic_add",
    "__opencl_c_ext_fp16_global_atomic_load_store",
    "__opencl_c_ext_fp16_global_atomic_min_max",
    "__opencl_c_ext_fp16_local_atomic_add",
    "__opencl_c_ext_fp16_local_atomic_load_store",
    "__opencl_c_ext_fp16_local_atomic_min_max",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];

/// The sizes of sub-group that a kernel may require.
pub const SUB_GROUP_SIZES: [u32; 3] = [8, 16, 32];
