//! A built program's kernels. Each is compiled when it is first needed, or before that in the background.

use super::constructor::Constructor;
use crate::error::{Result, because, failed};
use gangway_host::sync::SetOnce;
use gangway_hsa::{Agent, Argument, KernelInfo, Symbol};
use opencl_sys::CL_OUT_OF_RESOURCES;
use std::sync::Arc;

/// It keeps its executable loaded.
pub struct KernelCode {
    pub name: String,
    pub attributes: String,
    pub arguments: Vec<Argument>,
    pub kernarg_size: usize,
    pub has_global_offset: bool,
    /// Only a checked kernel has one.
    pub reaches_offset: Option<usize>,
    pub required_group_size: Option<[usize; 3]>,
    /// Not zero.
    pub sub_group_size: usize,
    pub required_sub_group_size: Option<usize>,
    /// Its program's, which has to run first.
    pub constructor: Option<Arc<Constructor>>,
    /// The bytes of the whole program's global variables.
    pub variables_size: usize,
    /// These two are for queries, which so need not wait for the compiler. The first is an upper bound.
    pub local_variables_size: usize,
    pub preferred_width: usize,
    pub object: u64,
    compiled: SetOnce<Compiled>,
    symbol: Symbol,
}

/// What only compiling a kernel tells.
pub struct Compiled {
    pub group_segment_size: usize,
    pub private_segment_size: u32,
    /// No size is zero, and a work-group can have this size.
    pub preferred_multiple: [u32; 3],
    pub ignores_groups: bool,
}

impl KernelCode {
    pub(super) fn new(
        symbol: Symbol,
        info: KernelInfo,
        constructor: Option<Arc<Constructor>>,
    ) -> gangway_hsa::Result<KernelCode> {
        let name = symbol.name()?;
        Ok(KernelCode {
            name: name.strip_prefix('&').unwrap_or(&name).into(),
            attributes: info.attributes,
            arguments: info.arguments,
            kernarg_size: info.kernarg_segment_size as usize,
            has_global_offset: info.has_global_offset,
            reaches_offset: info.reaches_offset,
            required_group_size: info.required_group_size.map(|sizes| sizes.map(|size| size as usize)),
            sub_group_size: info.sub_group_size as usize,
            required_sub_group_size: info.required_sub_group_size.map(|size| size as usize),
            constructor,
            variables_size: info.variables_size as usize,
            local_variables_size: info.group_segment_size as usize,
            preferred_width: info.preferred_multiple[0].max(1) as usize,
            object: info.object,
            compiled: SetOnce::new(),
            symbol,
        })
    }

    /// Lets it be compiled in the background. If that cannot start, it is only compiled later.
    pub fn prefetch(&self) {
        let _ = self.symbol.prefetch();
        self.constructor.iter().for_each(|constructor| constructor.prefetch());
    }

    /// Compiles it, or waits until that is done.
    #[inline]
    pub fn compiled(&self, agent: &Agent) -> Result<&Compiled> {
        if let Some(compiled) = self.compiled.get() {
            return Ok(compiled);
        }
        let compiled = self.compile(agent)?;
        Ok(self.compiled.get_or_init(|| compiled))
    }

    #[cold]
    fn compile(&self, agent: &Agent) -> Result<Compiled> {
        let mut log = Vec::new();
        if let Err(error) = self.symbol.compile(Some(&mut log)) {
            let said = String::from_utf8_lossy(&log).trim().replace('\n', " ");
            let cause = if said.is_empty() { error.to_string() } else { said };
            return Err(because(CL_OUT_OF_RESOURCES, format_args!("kernel {} cannot be compiled: {cause}", self.name)));
        }
        let info = self.symbol.kernel_info().map_err(failed)?;
        let most = agent.group_max_size as u32;
        let across = info.preferred_multiple[0].clamp(1, most);
        let down = info.preferred_multiple[1].clamp(1, most / across);
        Ok(Compiled {
            group_segment_size: info.group_segment_size as usize,
            private_segment_size: info.private_segment_size,
            preferred_multiple: [across, down, 1],
            ignores_groups: info.ignores_groups,
        })
    }
}
