//! Runs the kernel that constructs a program's variables in C++ for OpenCL.

use crate::{Agent, Grid, Packet, Result, Ring, Symbol};

/// A part of a kernarg segment, aligned for any kernel.
#[derive(Clone)]
#[repr(align(128))]
struct Block {
    _bytes: [u8; 128],
}

impl Symbol {
    /// If this is such a kernel, runs it with one work-item on a queue of its own, and waits for it.
    pub fn construct(&self, agent: &Agent) -> Result {
        if !self.is_kernel()? || !self.kernel_info()?.is_constructor {
            return Ok(());
        }
        self.compile(None)?;
        let info = self.kernel_info()?;
        let kernarg = vec![Block { _bytes: [0; _] }; info.kernarg_segment_size as usize / size_of::<Block>() + 1];
        let packet = Packet {
            kernel_object: info.object,
            grid: Grid { dimensions: 1, size: [1; 3], group: [1; 3] },
            kernarg: kernarg.as_ptr().cast(),
            group_segment_size: info.group_segment_size,
            private_segment_size: info.private_segment_size,
        };
        let ring = Ring::new(agent, false)?;
        // SAFETY: the ring is new, the kernel takes no arguments, and it is over when this returns.
        unsafe { ring.submit(&packet) }.finish()
    }
}
