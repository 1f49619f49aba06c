//! Loaded code, and what its kernels say of themselves.

use super::{Agent, Owned, attribute, call, push};
use crate::error::Result;
use hsa_sys::*;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null;
use std::sync::Arc;

type Loaded = Arc<Owned<hsa_executable_t>>;

pub struct Executable {
    pub kernels: Vec<Arc<KernelCode>>,
}

/// It keeps its executable loaded.
pub struct KernelCode {
    pub name: String,
    pub attributes: String,
    pub arguments: Vec<Argument>,
    pub kernarg_size: usize,
    pub group_segment_size: usize,
    pub private_segment_size: u32,
    pub has_global_offset: bool,
    pub required_group_size: Option<[usize; 3]>,
    /// No size is zero, and a work-group can have this size.
    pub preferred_multiple: [u32; 3],
    pub ignores_groups: bool,
    /// The bytes of the whole program's global variables.
    pub variables_size: usize,
    pub(super) object: u64,
    _executable: Loaded,
}

pub struct Argument {
    pub name: String,
    pub type_name: String,
    pub kind: ArgumentKind,
    pub qualifiers: hsa_ven_gangway_qualifier_t,
    pub offset: usize,
    pub size: usize,
}

impl Argument {
    /// PoCL takes a vector of three without its padding too, so programs pass one so.
    pub fn takes_size(&self, size: usize) -> bool {
        let element = self.type_name.strip_suffix('3').map(|name| name.strip_prefix('u').unwrap_or(name));
        let is_three = matches!(element, Some("char" | "short" | "int" | "long" | "float" | "double"));
        size == self.size || is_three && size == self.size / 4 * 3
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Value,
    Global,
    Constant,
    Local,
    Sampler,
    Image { reads: bool, writes: bool },
}

impl Executable {
    /// Loads a serialized code object. The runtime prints why if it cannot.
    pub fn load(agent: &Agent, bytes: &[u8]) -> Result<Executable> {
        unsafe extern "C" fn visit(_: hsa_executable_t, symbol: hsa_executable_symbol_t, to: *mut c_void) -> u32 {
            // SAFETY: the data is the vector of symbols.
            unsafe { push(symbol, to) }
        }
        let (mut code, mut executable) = Default::default();
        let mut symbols = Vec::<hsa_executable_symbol_t>::new();
        let mut result = Executable { kernels: Vec::new() };
        let rounding = HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR;
        // SAFETY: the bytes are only read, and each result goes to a value of its type.
        unsafe {
            call!(hsa_code_object_deserialize(bytes.as_ptr().cast_mut().cast(), bytes.len(), null(), &mut code))?;
            let _code = Owned(code, hsa_code_object_destroy);
            call!(hsa_executable_create_alt(HSA_PROFILE_FULL, rounding, null(), &mut executable))?;
            let loaded = Arc::new(Owned(executable, hsa_executable_destroy));
            call!(hsa_executable_load_code_object(executable, agent.handle, code, null()))?;
            match hsa_executable_freeze(executable, null()) {
                HSA_STATUS_ERROR_VARIABLE_UNDEFINED => return Err(opencl_sys::CL_INVALID_BINARY),
                status => super::check(status, "hsa_executable_freeze")?,
            }
            call!(hsa_executable_iterate_symbols(executable, Some(visit), (&raw mut symbols).cast()))?;
            for symbol in symbols {
                let get = hsa_executable_symbol_get_info;
                let kind: hsa_symbol_kind_t = attribute(get, symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE)?;
                if kind == HSA_SYMBOL_KIND_KERNEL {
                    result.kernels.push(Arc::new(KernelCode::read(agent, symbol, loaded.clone())?));
                }
            }
        }
        Ok(result)
    }
}

impl KernelCode {
    fn read(agent: &Agent, symbol: hsa_executable_symbol_t, executable: Loaded) -> Result<KernelCode> {
        // SAFETY: each attribute goes to a value of its type, and the name to as many bytes as it has.
        unsafe {
            let number = |name| attribute::<_, u32>(hsa_executable_symbol_get_info, symbol, name);
            let mut name = vec![0u8; number(HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH)? as usize];
            call!(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, name.as_mut_ptr().cast()))?;
            let mut info: hsa_ven_gangway_kernel_t = std::mem::zeroed();
            call!(hsa_ven_gangway_kernel_get_info(symbol, size_of_val(&info), &mut info))?;
            let required = info.required_workgroup_size.map(|size| size as usize);
            let most = agent.group_max_size as u32;
            let across = info.preferred_workgroup_multiple[0].clamp(1, most);
            Ok(KernelCode {
                name: String::from_utf8_lossy(name.strip_prefix(b"&").unwrap_or(&name)).into(),
                attributes: text(info.attributes),
                arguments: (0..info.argument_count)
                    .map(|index| Argument::read(symbol, index))
                    .collect::<Result<_>>()?,
                kernarg_size: number(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE)? as usize,
                group_segment_size: number(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE)? as usize,
                private_segment_size: number(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE)?,
                has_global_offset: info.has_global_offset != 0,
                required_group_size: (!required.contains(&0)).then_some(required),
                preferred_multiple: [across, info.preferred_workgroup_multiple[1].clamp(1, most / across), 1],
                ignores_groups: info.ignores_workgroups != 0,
                variables_size: info.variables_size as usize,
                object: attribute(hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)?,
                _executable: executable,
            })
        }
    }
}

impl Argument {
    fn read(kernel: hsa_executable_symbol_t, index: u32) -> Result<Argument> {
        // SAFETY: zero is a value of the structure, and the call fills it with strings that live on.
        unsafe {
            let mut info: hsa_ven_gangway_argument_t = std::mem::zeroed();
            call!(hsa_ven_gangway_kernel_get_argument(kernel, index, size_of_val(&info), &mut info))?;
            let kind = match info.kind {
                HSA_VEN_GANGWAY_ARGUMENT_GLOBAL => ArgumentKind::Global,
                HSA_VEN_GANGWAY_ARGUMENT_CONSTANT => ArgumentKind::Constant,
                HSA_VEN_GANGWAY_ARGUMENT_LOCAL => ArgumentKind::Local,
                HSA_VEN_GANGWAY_ARGUMENT_SAMPLER => ArgumentKind::Sampler,
                HSA_VEN_GANGWAY_ARGUMENT_READ_IMAGE => ArgumentKind::Image { reads: true, writes: false },
                HSA_VEN_GANGWAY_ARGUMENT_WRITE_IMAGE => ArgumentKind::Image { reads: false, writes: true },
                HSA_VEN_GANGWAY_ARGUMENT_READ_WRITE_IMAGE => ArgumentKind::Image { reads: true, writes: true },
                _ => ArgumentKind::Value,
            };
            let name = text(info.name);
            let type_name = text(info.type_name);
            let qualifiers = info.qualifiers;
            Ok(Argument { name, type_name, kind, qualifiers, offset: info.offset as usize, size: info.size as usize })
        }
    }
}

/// # Safety
///
/// This is a C string.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller says so.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into()
}
