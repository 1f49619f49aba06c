//! The device and its attributes.

use super::platform;
use super::prelude::*;
use crate::device::ALIGNMENT;
use crate::error::failed;
use gangway_build_options::extensions::SUB_GROUP_SIZES;
use gangway_code_object::checks::Checks;

const SVM: cl_device_svm_capabilities = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
    | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
    | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
    | CL_DEVICE_SVM_ATOMICS;
pub const QUEUE_PROPERTIES: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

/// Promises and not limits: constants, variables and `printf`'s output are ordinary memory.
const GENEROUS_SIZE: usize = 16 << 20;
const PARAMETERS_SIZE: usize = 4096;

#[entry_point]
fn clGetDeviceIDs(_: Platform, types: cl_device_type, devices: Listing) -> Result {
    devices.check_purpose()?;
    // Programs read the count even if the call fails.
    let device = Device::of_type(types);
    devices.set(device.iter().map(|device| device.raw())).and(device.map(drop))
}

#[entry_point]
fn clGetDeviceInfo(device: Arc<Device>, name: cl_device_info, info: Info) -> Result {
    let agent = device.agent;
    match name {
        CL_DEVICE_TYPE => info.set(device.kind()),
        CL_DEVICE_PLATFORM => info.set(Platform::raw()),
        CL_DEVICE_NAME => info.set_text(&agent.name),
        CL_DEVICE_VENDOR => info.set_text(&agent.vendor),
        CL_DEVICE_VENDOR_ID => info.set::<cl_uint>(pci_vendor(&agent.vendor)),
        CL_DEVICE_REFERENCE_COUNT => info.set(device.references()),
        CL_DEVICE_PARENT_DEVICE => info.set(device.parent.as_ref().map_or(null_mut(), |parent| parent.raw())),
        CL_DEVICE_PARTITION_TYPE => info.set_all(&device.partition),
        CL_DEVICE_PARTITION_PROPERTIES => info.set_all(&super::sub_device::schemes(&device)),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => info.set(crate::partition::affinity_domains(&device)),
        CL_DEVICE_MAX_COMPUTE_UNITS | CL_DEVICE_PARTITION_MAX_SUB_DEVICES => info.set(device.unit_count()),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => info.set(agent.megahertz),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => info.set(agent.group_max_size),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => info.set(agent.group_max_size as cl_uint / SUB_GROUP_SIZES[0]),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => info.set_all(&[agent.group_max_size; 3]),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => info.set(vector_size() as usize / 4),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => info.set(agent.tick as usize),
        CL_DEVICE_GLOBAL_MEM_SIZE => info.set(agent.global_region.size as cl_ulong),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => info.set(device.allocation_max_size() as cl_ulong),
        CL_DEVICE_LOCAL_MEM_SIZE => info.set(device.local_memory_size() as cl_ulong),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => info.set(cl_ulong::from(agent.cache_size)),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => info.set(agent.cache_line_size),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => {
            info.set(agent.image_limits().map_err(failed)?.plane)
        }
        CL_DEVICE_IMAGE3D_MAX_WIDTH | CL_DEVICE_IMAGE3D_MAX_HEIGHT | CL_DEVICE_IMAGE3D_MAX_DEPTH => {
            info.set(agent.image_limits().map_err(failed)?.volume)
        }
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => info.set(agent.image_limits().map_err(failed)?.buffer),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => info.set(agent.image_limits().map_err(failed)?.layers),
        CL_DEVICE_UUID_KHR => info.set_all(&device_uuid(&device)),
        _ => constant(name, info),
    }
}

/// The attributes that are the same on every machine.
fn constant(name: cl_device_info, info: Info) -> Result {
    match name {
        CL_DEVICE_PROFILE => info.set_text(platform::PROFILE),
        CL_DEVICE_VERSION => info.set_text(platform::VERSION),
        CL_DEVICE_NUMERIC_VERSION => info.set(make_version(3, 0, 0)),
        CL_DRIVER_VERSION => info.set_text(driver_version()),
        // This is how a driver says that it has no certificate.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => info.set_text("v0000-01-01-00"),
        CL_DEVICE_SVM_CAPABILITIES => info.set(SVM),
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL => info.set(super::usm::CAPABILITIES),
        CL_DRIVER_UUID_KHR => info.set_all(&uuid(&["driver", platform::VERSION])),
        CL_DEVICE_EXECUTION_CAPABILITIES => info.set(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => info.set(QUEUE_PROPERTIES),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => info.set::<cl_uint>(3),
        CL_DEVICE_ADDRESS_BITS => info.set::<cl_uint>(usize::BITS),
        CL_DEVICE_ENDIAN_LITTLE => info.set_bool(cfg!(target_endian = "little")),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => info.set(ALIGNMENT as cl_uint * 8),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => info.set(ALIGNMENT as cl_uint),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => info.set(CL_READ_WRITE_CACHE),
        CL_DEVICE_LOCAL_MEM_TYPE => info.set(CL_GLOBAL),
        CL_DEVICE_MAX_PARAMETER_SIZE => info.set(PARAMETERS_SIZE),
        CL_DEVICE_MAX_CONSTANT_ARGS => info.set::<cl_uint>(64),
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS => info.set::<cl_uint>(128),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => info.set::<cl_uint>(1),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => info.set(GENEROUS_SIZE as cl_ulong),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
        | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE
        | CL_DEVICE_PRINTF_BUFFER_SIZE => info.set(GENEROUS_SIZE),
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_IMAGE_SUPPORT
        | CL_DEVICE_HOST_UNIFIED_MEMORY
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => info.set_bool(true),
        // Zero stands for each type's own alignment.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => info.set::<cl_uint>(0),
        _ => super::language::attribute(name, info),
    }
}

/// A sub-device's tells its compute units too.
fn device_uuid(device: &Device) -> [u8; CL_UUID_SIZE_KHR] {
    let units = if device.parent.is_some() { format!("{:?}", device.units) } else { String::new() };
    uuid(&["device", &device.agent.vendor, &device.agent.name, &units])
}

/// A UUID of version 8, which is the same in every process for the same words.
fn uuid(words: &[&str]) -> [u8; CL_UUID_SIZE_KHR] {
    let hash = blake3::hash(format!("Gangway\n{}", words.join("\n")).as_bytes());
    let mut uuid: [u8; CL_UUID_SIZE_KHR] = std::array::from_fn(|index| hash.as_bytes()[index]);
    // The version, and then the variant.
    uuid[6] = uuid[6] & 0x0f | 0x80;
    uuid[8] = uuid[8] & 0x3f | 0x80;
    uuid
}

fn pci_vendor(name: &str) -> cl_uint {
    [("Intel", 0x8086), ("AMD", 0x1022)].into_iter().find(|(part, _)| name.contains(part)).map_or(0, |(_, id)| id)
}

/// The bytes of the processor's widest registers.
fn vector_size() -> cl_uint {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return if is_x86_feature_detected!("avx512f") { 64 } else { 32 };
    }
    16
}

#[entry_point]
fn clGetDeviceAndHostTimer(device: Arc<Device>, device_time: Out<cl_ulong>, host_time: Out<cl_ulong>) -> Result {
    require(device_time.is_wanted() && host_time.is_wanted(), CL_INVALID_VALUE)?;
    let now = device.agent.now();
    [device_time, host_time].iter().for_each(|time| time.set(now));
    Ok(())
}

#[entry_point]
fn clGetHostTimer(device: Arc<Device>, time: Out<cl_ulong>) -> Result {
    require(time.is_wanted(), CL_INVALID_VALUE).map(|()| time.set(device.agent.now()))
}

/// Programs keep binaries by this. One from an ordinary run lacks the names and the source that reports quote.
fn driver_version() -> String {
    let suffix = if Checks::read().is_ok_and(|checks| checks.is_some()) { "+checked" } else { "" };
    format!("{}{suffix}", env!("CARGO_PKG_VERSION"))
}
