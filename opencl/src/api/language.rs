//! The device's attributes that tell what kernels may use.

use super::prelude::*;
use gangway_build_options::extensions::{EXTENSIONS, FEATURES, SUB_GROUP_SIZES};

const C_VERSIONS: [(u32, u32); 4] = [(1, 0), (1, 1), (1, 2), (3, 0)];
/// Of SPIR-V 1.
const IL_MINOR_VERSIONS: [u32; 7] = [0, 1, 2, 3, 4, 5, 6];

const HALVES: cl_device_fp_config = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
const FLOATS: cl_device_fp_config = HALVES | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
const ATOMICS: cl_device_atomic_capabilities = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE
    | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
const DOT_PRODUCTS: cl_bitfield =
    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR;

/// The names of `cl_ext_float_atomics`, which `opencl_sys` lacks.
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
/// A bit each for loads and stores, for sums, and for minima and maxima. Those for local memory are 16 places higher.
const GLOBAL_FLOAT_ATOMICS: cl_bitfield = 0b111;
const FLOAT_ATOMICS: cl_bitfield = GLOBAL_FLOAT_ATOMICS | GLOBAL_FLOAT_ATOMICS << 16;

/// Those of the devices are the platform's too.
pub fn extensions(info: Info) -> Result {
    info.set_text(Vec::from_iter(EXTENSIONS.iter().map(|extension| extension.name)).join(" "))
}

pub fn extensions_with_versions(info: Info) -> Result {
    info.set_versions(EXTENSIONS.iter().map(|extension| (extension.name, make_version(extension.version, 0, 0))))
}

#[allow(non_upper_case_globals, reason = "Khronos's names have a small x")]
pub fn attribute(name: cl_device_info, info: Info) -> Result {
    match name {
        CL_DEVICE_EXTENSIONS => extensions(info),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => extensions_with_versions(info),
        CL_DEVICE_OPENCL_C_VERSION => info.set_text("OpenCL C 1.2 Gangway"),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            info.set_versions(C_VERSIONS.map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0))))
        }
        CL_DEVICE_OPENCL_C_FEATURES => info.set_versions(FEATURES.iter().map(|&name| (name, make_version(3, 0, 0)))),
        // That of `-cl-std=CLC++`. The other one, 2021, does not fit the ten bits of a major version.
        CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT => info.set(make_version(1, 0, 0)),
        CL_DEVICE_IL_VERSION => info.set_text(IL_MINOR_VERSIONS.map(|minor| format!("SPIR-V_1.{minor}")).join(" ")),
        CL_DEVICE_ILS_WITH_VERSION => {
            info.set_versions(IL_MINOR_VERSIONS.map(|minor| ("SPIR-V", make_version(1, minor, 0))))
        }
        CL_DEVICE_HALF_FP_CONFIG => info.set(HALVES),
        CL_DEVICE_SINGLE_FP_CONFIG => info.set(FLOATS | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG => info.set(FLOATS),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => info.set(ATOMICS),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => info.set(ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
        CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT
        | CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
        | CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => info.set(FLOAT_ATOMICS),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => info.set(DOT_PRODUCTS),
        // No kind of dot product is faster than the same arithmetic written out.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR => info.set_all(&[CL_FALSE; 6]),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => info.set_all(&SUB_GROUP_SIZES.map(|size| size as usize)),
        // The vectors are made of work-items, so a kernel gains nothing from wider types.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => info.set::<cl_uint>(1),
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => info.set_bool(true),
        _ => super::absent::attribute(name, info),
    }
}
