//! The registry of extensions.

use crate::argument::{Out, Value, checked, require};
use crate::{amd, entry_point, finalize, image};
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
    /// Whether an agent has it, or the system if there is none.
    is_present: fn(&Runtime, Option<AgentId>) -> bool,
    /// Writes at most this many bytes of the table of functions that this minor version has.
    write_table: fn(Value, usize, u16) -> Result<()>,
}

static EXTENSIONS: [Extension; 7] = [
    Extension {
        id: HSA_EXTENSION_FINALIZER,
        name: c"HSA_EXTENSION_FINALIZER",
        support: Some(Support { major: 1, minor: 1, is_present: everywhere, write_table: finalize::write_table }),
    },
    Extension {
        id: HSA_EXTENSION_IMAGES,
        name: c"HSA_EXTENSION_IMAGES",
        support: Some(Support { major: 1, minor: 1, is_present: has_images, write_table: image::write_table }),
    },
    Extension { id: HSA_EXTENSION_PERFORMANCE_COUNTERS, name: c"HSA_EXTENSION_PERFORMANCE_COUNTERS", support: None },
    Extension { id: HSA_EXTENSION_PROFILING_EVENTS, name: c"HSA_EXTENSION_PROFILING_EVENTS", support: None },
    Extension { id: HSA_EXTENSION_AMD_PROFILER, name: c"HSA_EXTENSION_AMD_PROFILER", support: None },
    Extension {
        id: HSA_EXTENSION_AMD_LOADER,
        name: c"HSA_EXTENSION_AMD_LOADER",
        support: Some(Support { major: 1, minor: 3, is_present: has_loader, write_table: amd::loader::write_table }),
    },
    Extension { id: HSA_EXTENSION_AMD_AQLPROFILE, name: c"HSA_EXTENSION_AMD_AQLPROFILE", support: None },
];

checked!(&'static Extension, |id: u16| {
    EXTENSIONS.iter().find(|extension| extension.id == u32::from(id)).ok_or(Error::INVALID_ARGUMENT)
});

fn everywhere(_: &Runtime, _: Option<AgentId>) -> bool {
    true
}

/// AMD's kernels read an image through a descriptor of the hardware's, which our images lack.
fn has_images(runtime: &Runtime, agent: Option<AgentId>) -> bool {
    agent.is_none_or(|agent| !runtime.agent(agent).properties().is_amdgpu)
}

fn has_loader(runtime: &Runtime, _: Option<AgentId>) -> bool {
    runtime.has_amdgpu()
}

impl Extension {
    /// What an agent has of it, or the system if there is none.
    fn support(&self, runtime: &Runtime, agent: Option<AgentId>) -> Option<&Support> {
        self.support.as_ref().filter(|support| (support.is_present)(runtime, agent))
    }

    fn version(&self, runtime: &Runtime, agent: Option<AgentId>, major: u16) -> Option<&Support> {
        self.support(runtime, agent).filter(|support| support.major == major)
    }
}

fn report(support: Option<&Support>, minor: Out<u16>, result: Out<bool>) -> Result<()> {
    result.set(support.is_some())?;
    support.map_or(Ok(()), |support| minor.set(support.minor))
}

/// A bit for each extension that an agent has, or the system if there is none.
pub fn mask(runtime: &Runtime, agent: Option<AgentId>) -> [u8; 128] {
    let mut mask = [0; 128];
    for extension in EXTENSIONS.iter().filter(|extension| extension.support(runtime, agent).is_some()) {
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
    runtime: &Runtime,
    extension: &'static Extension,
    major: u16,
    minor: u16,
    result: Out<bool>,
) -> Result<()> {
    result.set(extension.version(runtime, None, major).is_some_and(|support| minor <= support.minor))
}

#[entry_point]
fn hsa_agent_extension_supported(
    runtime: &Runtime,
    extension: &'static Extension,
    agent: AgentId,
    major: u16,
    minor: u16,
    result: Out<bool>,
) -> Result<()> {
    result.set(extension.version(runtime, Some(agent), major).is_some_and(|support| minor <= support.minor))
}

#[entry_point]
fn hsa_system_major_extension_supported(
    runtime: &Runtime,
    extension: &'static Extension,
    major: u16,
    minor: Out<u16>,
    result: Out<bool>,
) -> Result<()> {
    report(extension.version(runtime, None, major), minor, result)
}

#[entry_point]
fn hsa_agent_major_extension_supported(
    runtime: &Runtime,
    extension: &'static Extension,
    agent: AgentId,
    major: u16,
    minor: Out<u16>,
    result: Out<bool>,
) -> Result<()> {
    report(extension.version(runtime, Some(agent), major), minor, result)
}

#[entry_point]
fn hsa_system_get_extension_table(
    runtime: &Runtime,
    extension: &'static Extension,
    major: u16,
    minor: u16,
    table: Value,
) -> Result<()> {
    let support = extension.version(runtime, None, major).ok_or(Error::INVALID_ARGUMENT)?;
    require(minor <= support.minor)?;
    (support.write_table)(table, usize::MAX, minor)
}

#[entry_point]
fn hsa_system_get_major_extension_table(
    runtime: &Runtime,
    extension: &'static Extension,
    major: u16,
    length: usize,
    table: Value,
) -> Result<()> {
    let support = extension.version(runtime, None, major).ok_or(Error::INVALID_ARGUMENT)?;
    (support.write_table)(table, length, support.minor)
}
