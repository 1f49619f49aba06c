//! The registry of extensions. Every agent has all that the system has.

use crate::argument::{Out, Value, checked, require};
use crate::{entry_point, finalize, image};
use gangway_runtime::{AgentId, Error, Result, Runtime};
use hsa_sys::*;
use std::ffi::{CStr, c_char};

pub(crate) struct Extension {
    id: hsa_extension_t,
    name: &'static CStr,
    /// `None` for one that the specification or ROCr names and this library lacks.
    support: Option<Support>,
}

struct Support {
    major: u16,
    minor: u16,
    /// Writes at most this many bytes of the table of functions that this minor version has.
    write_table: fn(Value, usize, u16) -> Result<()>,
}

static EXTENSIONS: [Extension; 7] = [
    Extension {
        id: HSA_EXTENSION_FINALIZER,
        name: c"HSA_EXTENSION_FINALIZER",
        support: Some(Support { major: 1, minor: 1, write_table: finalize::write_table }),
    },
    Extension {
        id: HSA_EXTENSION_IMAGES,
        name: c"HSA_EXTENSION_IMAGES",
        support: Some(Support { major: 1, minor: 1, write_table: image::write_table }),
    },
    Extension { id: HSA_EXTENSION_PERFORMANCE_COUNTERS, name: c"HSA_EXTENSION_PERFORMANCE_COUNTERS", support: None },
    Extension { id: HSA_EXTENSION_PROFILING_EVENTS, name: c"HSA_EXTENSION_PROFILING_EVENTS", support: None },
    Extension { id: HSA_EXTENSION_AMD_PROFILER, name: c"HSA_EXTENSION_AMD_PROFILER", support: None },
    Extension { id: HSA_EXTENSION_AMD_LOADER, name: c"HSA_EXTENSION_AMD_LOADER", support: None },
    Extension { id: HSA_EXTENSION_AMD_AQLPROFILE, name: c"HSA_EXTENSION_AMD_AQLPROFILE", support: None },
];

checked!(&'static Extension, |id: u16| {
    EXTENSIONS.iter().find(|extension| extension.id == u32::from(id)).ok_or(Error::INVALID_ARGUMENT)
});

impl Extension {
    fn version(&self, major: u16) -> Option<&Support> {
        self.support.as_ref().filter(|support| support.major == major)
    }

    fn has(&self, major: u16, minor: u16) -> bool {
        self.version(major).is_some_and(|support| minor <= support.minor)
    }

    fn report(&self, major: u16, minor: Out<u16>, result: Out<bool>) -> Result<()> {
        result.set(self.version(major).is_some())?;
        self.version(major).map_or(Ok(()), |support| minor.set(support.minor))
    }

    /// With no minor version, it is the highest.
    fn write_table(&self, major: u16, minor: Option<u16>, table: Value, length: usize) -> Result<()> {
        let support = self.version(major).ok_or(Error::INVALID_ARGUMENT)?;
        (support.write_table)(table, length, minor.unwrap_or(support.minor))
    }
}

/// A bit for each supported extension.
pub fn mask() -> [u8; 128] {
    let mut mask = [0; 128];
    for extension in EXTENSIONS.iter().filter(|extension| extension.support.is_some()) {
        mask[extension.id as usize / 8] |= 1 << (extension.id % 8);
    }
    mask
}

#[entry_point]
fn hsa_extension_get_name(_: &Runtime, extension: &'static Extension, name: Out<*const c_char>) -> Result<()> {
    name.set(extension.name.as_ptr())
}

#[entry_point]
fn hsa_system_extension_supported(
    _: &Runtime,
    extension: &'static Extension,
    major: u16,
    minor: u16,
    result: Out<bool>,
) -> Result<()> {
    result.set(extension.has(major, minor))
}

#[entry_point]
fn hsa_agent_extension_supported(
    _: &Runtime,
    extension: &'static Extension,
    _: AgentId,
    major: u16,
    minor: u16,
    result: Out<bool>,
) -> Result<()> {
    result.set(extension.has(major, minor))
}

#[entry_point]
fn hsa_system_major_extension_supported(
    _: &Runtime,
    extension: &'static Extension,
    major: u16,
    minor: Out<u16>,
    result: Out<bool>,
) -> Result<()> {
    extension.report(major, minor, result)
}

#[entry_point]
fn hsa_agent_major_extension_supported(
    _: &Runtime,
    extension: &'static Extension,
    _: AgentId,
    major: u16,
    minor: Out<u16>,
    result: Out<bool>,
) -> Result<()> {
    extension.report(major, minor, result)
}

#[entry_point]
fn hsa_system_get_extension_table(
    _: &Runtime,
    extension: &'static Extension,
    major: u16,
    minor: u16,
    table: Value,
) -> Result<()> {
    require(extension.has(major, minor))?;
    extension.write_table(major, Some(minor), table, usize::MAX)
}

#[entry_point]
fn hsa_system_get_major_extension_table(
    _: &Runtime,
    extension: &'static Extension,
    major: u16,
    length: usize,
    table: Value,
) -> Result<()> {
    extension.write_table(major, None, table, length)
}
