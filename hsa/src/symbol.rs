//! The symbols of an executable, and what its kernels say of themselves.

use crate::program::sink;
use crate::raw::{attribute, call};
use crate::{Executable, Log, Result};
use hsa_sys::*;
use std::ffi::{CStr, c_char};

pub struct Symbol {
    handle: hsa_executable_symbol_t,
    _executable: Executable,
}

/// The sizes of the group and private segments and the last two fields are exact only once the kernel is compiled.
pub struct KernelInfo {
    pub object: u64,
    pub attributes: String,
    pub arguments: Vec<Argument>,
    pub kernarg_segment_size: u32,
    pub has_global_offset: bool,
    /// Where its [`Reaches`](crate::Reaches) go. Only a checked kernel with a global offset takes them.
    pub reaches_offset: Option<usize>,
    pub required_group_size: Option<[u32; 3]>,
    pub sub_group_size: u32,
    pub required_sub_group_size: Option<u32>,
    /// Whether it is none of the program's own kernels, but [constructs](Symbol::construct) its variables.
    pub is_constructor: bool,
    /// The bytes of the whole program's global variables.
    pub variables_size: u64,
    pub group_segment_size: u32,
    pub private_segment_size: u32,
    pub preferred_multiple: [u32; 3],
    pub ignores_groups: bool,
}

pub struct Argument {
    pub name: String,
    pub type_name: String,
    pub kind: ArgumentKind,
    pub qualifiers: hsa_ven_gangway_qualifier_t,
    pub offset: usize,
    pub size: usize,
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

impl Symbol {
    pub(crate) fn new(handle: hsa_executable_symbol_t, executable: Executable) -> Symbol {
        Symbol { handle, _executable: executable }
    }

    /// An attribute that is a number, which all are but the names.
    pub fn number(&self, name: hsa_executable_symbol_info_t) -> Result<u64> {
        assert!(![HSA_EXECUTABLE_SYMBOL_INFO_NAME, HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME].contains(&name));
        // SAFETY: no other attribute has more than eight bytes.
        unsafe { attribute(hsa_executable_symbol_get_info, self.handle, name) }.map(u64::from_le_bytes)
    }

    pub fn name(&self) -> Result<String> {
        let mut name = vec![0u8; self.number(HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH)? as usize];
        let place = name.as_mut_ptr().cast();
        // SAFETY: there are as many bytes as the name has.
        unsafe { call!(hsa_executable_symbol_get_info(self.handle, HSA_EXECUTABLE_SYMBOL_INFO_NAME, place)) }?;
        Ok(String::from_utf8_lossy(&name).into())
    }

    pub fn is_kernel(&self) -> Result<bool> {
        Ok(self.number(HSA_EXECUTABLE_SYMBOL_INFO_TYPE)? == u64::from(HSA_SYMBOL_KIND_KERNEL))
    }

    /// Lets a kernel that is deferred be compiled in the background.
    pub fn prefetch(&self) -> Result {
        // SAFETY: the call takes no pointer.
        unsafe { call!(hsa_ven_gangway_kernel_prefetch(self.handle)) }
    }

    /// Returns once a kernel has its code.
    pub fn compile(&self, log: Log<'_>) -> Result {
        // SAFETY: the log outlives the call.
        unsafe { call!(hsa_ven_gangway_kernel_compile(self.handle, sink(log))) }
    }

    pub fn kernel_info(&self) -> Result<KernelInfo> {
        // SAFETY: zero is a value of the structure, and the call fills it with a string that the executable keeps.
        let (info, attributes) = unsafe {
            let mut info: hsa_ven_gangway_kernel_t = std::mem::zeroed();
            call!(hsa_ven_gangway_kernel_get_info(self.handle, size_of_val(&info), &mut info))?;
            (info, text(info.attributes))
        };
        Ok(KernelInfo {
            object: self.number(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)?,
            attributes,
            arguments: (0..info.argument_count).map(|index| self.argument(index)).collect::<Result<_>>()?,
            kernarg_segment_size: self.number(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE)? as u32,
            has_global_offset: info.has_global_offset != 0,
            reaches_offset: Some(info.reaches_offset as usize).filter(|&offset| offset != 0),
            required_group_size: Some(info.required_workgroup_size).filter(|size| !size.contains(&0)),
            sub_group_size: info.sub_group_size,
            required_sub_group_size: Some(info.required_sub_group_size).filter(|&size| size != 0),
            is_constructor: info.is_constructor != 0,
            variables_size: info.variables_size,
            group_segment_size: self.number(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE)? as u32,
            private_segment_size: self.number(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE)? as u32,
            preferred_multiple: info.preferred_workgroup_multiple,
            ignores_groups: info.ignores_workgroups != 0,
        })
    }

    fn argument(&self, index: u32) -> Result<Argument> {
        // SAFETY: zero is a value of the structure, and the call fills it with strings that the executable keeps.
        unsafe {
            let mut info: hsa_ven_gangway_argument_t = std::mem::zeroed();
            call!(hsa_ven_gangway_kernel_get_argument(self.handle, index, size_of_val(&info), &mut info))?;
            Ok(Argument {
                name: text(info.name),
                type_name: text(info.type_name),
                kind: argument_kind(info.kind),
                qualifiers: info.qualifiers,
                offset: info.offset as usize,
                size: info.size as usize,
            })
        }
    }
}

fn argument_kind(kind: hsa_ven_gangway_argument_kind_t) -> ArgumentKind {
    match kind {
        HSA_VEN_GANGWAY_ARGUMENT_GLOBAL => ArgumentKind::Global,
        HSA_VEN_GANGWAY_ARGUMENT_CONSTANT => ArgumentKind::Constant,
        HSA_VEN_GANGWAY_ARGUMENT_LOCAL => ArgumentKind::Local,
        HSA_VEN_GANGWAY_ARGUMENT_SAMPLER => ArgumentKind::Sampler,
        HSA_VEN_GANGWAY_ARGUMENT_READ_IMAGE => ArgumentKind::Image { reads: true, writes: false },
        HSA_VEN_GANGWAY_ARGUMENT_WRITE_IMAGE => ArgumentKind::Image { reads: false, writes: true },
        HSA_VEN_GANGWAY_ARGUMENT_READ_WRITE_IMAGE => ArgumentKind::Image { reads: true, writes: true },
        _ => ArgumentKind::Value,
    }
}

/// # Safety
///
/// This is a C string.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller says so.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into()
}
