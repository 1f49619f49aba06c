//! From modules or a code object to a kernel that runs, through the public API.

use anyhow::Result;
use gangway_code_object::{DefaultRounding, Profile};
use gangway_finalizer::Module;
use gangway_hsa::{self as hsa, Agent, Code, Executable, KernelInfo, Packet, Ring};
use hsa_sys::*;
use std::ffi::CString;
use std::sync::Arc;

/// Modules, and the modes of the program that they form.
pub struct Source<'a> {
    pub modules: Vec<&'a [u8]>,
    pub profile: Profile,
    pub rounding: DefaultRounding,
}

impl Source<'_> {
    pub fn finalize(&self, options: &str) -> Result<Code> {
        let profile = match self.profile {
            Profile::Base => HSA_PROFILE_BASE,
            Profile::Full => HSA_PROFILE_FULL,
        };
        let rounding = match self.rounding {
            DefaultRounding::Default => HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
            DefaultRounding::Zero => HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO,
            DefaultRounding::Near => HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
        };
        let program = hsa::Program::new(profile, rounding)?;
        for module in &self.modules {
            if Module::is_llvm(module) || Module::is_spirv(module) {
                program.add_compiled(module, None)?;
            } else {
                program.add_brig(module)?;
            }
        }
        Ok(program.finalize(&CString::new(options)?, None)?)
    }
}

/// The sizes of a dispatch. Unused dimensions have size 1.
pub struct Grid {
    pub dimensions: usize,
    pub size: [u32; 3],
    pub group: [u16; 3],
    /// Bytes of group memory beyond the kernel's own.
    pub dynamic_group_size: u32,
    /// Bytes of private memory beyond the kernel's own.
    pub stack_size: u32,
}

pub struct Kernel {
    info: KernelInfo,
    executable: Executable,
}

impl Kernel {
    /// Loads the code into an executable of its own, and finds one of its kernels.
    pub fn load(agent: &Agent, code: &Code, name: &str) -> Result<Kernel> {
        let executable = Executable::load(agent, &[code], code.profile()?, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT)?;
        let info = executable.symbol(agent, &CString::new(name)?)?.kernel_info()?;
        Ok(Kernel { info, executable })
    }

    /// Runs the constructors of the executable's variables, if it has any.
    pub fn construct(&self, agent: &Agent) -> Result<()> {
        for symbol in self.executable.symbols()? {
            symbol.construct(agent)?;
        }
        Ok(())
    }

    /// Dispatches it and waits for it.
    ///
    /// # Safety
    ///
    /// No other thread uses the ring. `arguments` has the kernel's layout, and all memory that the kernel uses on this
    /// grid is valid for that use.
    pub unsafe fn run(&self, ring: &Arc<Ring>, grid: &Grid, arguments: *const u8) -> Result<()> {
        let packet = Packet {
            kernel_object: self.info.object,
            grid: hsa::Grid { dimensions: grid.dimensions as u16, size: grid.size.map(u64::from), group: grid.group },
            kernarg: arguments,
            group_segment_size: self.info.group_segment_size + grid.dynamic_group_size,
            private_segment_size: self.info.private_segment_size.saturating_add(grid.stack_size),
        };
        // SAFETY: the caller's promise, and the packet is over when this returns.
        Ok(unsafe { ring.submit(&packet) }.finish()?)
    }
}
