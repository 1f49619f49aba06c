//! The platform, and the three functions that the library exports for the loader.

use super::language;
use super::prelude::*;

pub const VERSION: &str = concat!("OpenCL 3.0 Gangway ", env!("CARGO_PKG_VERSION"));
pub const PROFILE: &str = "FULL_PROFILE";

#[entry_point]
fn clGetPlatformIDs(platforms: Listing) -> Result {
    platforms.check_purpose()?;
    platforms.set([Platform::raw()].into_iter())
}

#[entry_point]
fn clGetPlatformInfo(_: Platform, name: cl_platform_info, info: Info) -> Result {
    match name {
        CL_PLATFORM_PROFILE => info.set_text(PROFILE),
        CL_PLATFORM_VERSION => info.set_text(VERSION),
        CL_PLATFORM_NUMERIC_VERSION => info.set(make_version(3, 0, 0)),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => info.set_text("Gangway"),
        CL_PLATFORM_EXTENSIONS => language::extensions(info),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => language::extensions_with_versions(info),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => info.set::<cl_ulong>(Device::root().map_or(0, |device| device.agent.tick)),
        CL_PLATFORM_ICD_SUFFIX_KHR => info.set_text("GANGWAY"),
        _ => Err(CL_INVALID_VALUE),
    }
}

/// The compiler is a process that has already ended.
#[entry_point]
fn clUnloadPlatformCompiler(platform: Raw) -> Result {
    require(platform == Platform::raw(), CL_INVALID_PLATFORM)
}

#[entry_point]
fn clUnloadCompiler() -> Result {
    Ok(())
}

/// The loader has functions of these names too, so the dispatch table must not refer to an export.
mod exports {
    use super::*;

    #[unsafe(export_name = "clIcdGetPlatformIDsKHR")]
    unsafe extern "C" fn platforms(room: cl_uint, platforms: *mut Raw, count: *mut cl_uint) -> cl_int {
        // SAFETY: the contract is the same.
        unsafe { clGetPlatformIDs(room, platforms, count) }
    }

    #[unsafe(export_name = "clGetPlatformInfo")]
    unsafe extern "C" fn info(platform: Raw, name: cl_uint, room: usize, place: Raw, size: *mut usize) -> cl_int {
        // SAFETY: the contract is the same.
        unsafe { clGetPlatformInfo(platform, name, room, place, size) }
    }

    #[unsafe(export_name = "clGetExtensionFunctionAddress")]
    unsafe extern "C" fn function(name: *const c_char) -> Raw {
        // SAFETY: the contract is the same.
        unsafe { crate::api::extensions::clGetExtensionFunctionAddress(name) }
    }
}
