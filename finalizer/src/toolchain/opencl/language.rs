//! The versions, extensions and features of OpenCL C that programs are offered.

use super::Error;

pub const DEFAULT_VERSION: &str = "CL1.2";
const VERSIONS: &[&str] = &["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"];

#[rustfmt::skip]
const MACROS: &[&str] = &[
    // Under the first, clang's header offers every feature that SPIR has.
    "-U__SPIR__", "-D__OPENCL_VERSION__=300",
    // Clang knows only the extensions that change the language.
    "-Dcl_khr_image2d_from_buffer=1", "-Dcl_khr_srgb_image_writes=1",
];

const EXTENSIONS: &[&str] = &[
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_depth_images",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
];

/// Those of OpenCL C 2.0 and 3.0, apart from `__opencl_c_int64`, which clang always has. `prelude.h` takes back the
/// others that clang's header defines.
const FEATURES: &[&str] = &[
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_read_write_images",
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
];

/// The version that `-cl-std=` names.
pub fn version(name: &str) -> Result<&'static str, Error> {
    let known = VERSIONS.iter().copied().find(|known| known.eq_ignore_ascii_case(name));
    known.ok_or_else(|| Error::BadOption(format!("-cl-std is {name:?}, and none of {}", VERSIONS.join(", "))))
}

pub fn flags(version: &str) -> Vec<String> {
    let features = if version.starts_with("CL1.") { &[] } else { FEATURES };
    let offered: String = EXTENSIONS.iter().chain(features).map(|name| format!(",+{name}")).collect();
    let mut flags = vec![format!("-cl-std={version}"), "-Xclang".into(), format!("-cl-ext=-all{offered}")];
    flags.extend(MACROS.iter().map(|&flag| flag.into()));
    // Clang leaves some of the features' macros to its header.
    flags.extend(features.iter().map(|name| format!("-D{name}=1")));
    flags
}
