//! One launch of a kernel, with all that its packet points to.

use crate::device::ALIGNMENT;
use crate::program::KernelCode;
use gangway_hsa::{Grid, Packet};
use std::ffi::c_void;
use std::sync::Arc;

pub struct Dispatch {
    pub code: Arc<KernelCode>,
    pub grid: Grid,
    pub kernarg: Kernarg,
    pub group_segment_size: u32,
    pub private_segment_size: u32,
}

impl Dispatch {
    pub fn packet(&self) -> Packet {
        Packet {
            kernel_object: self.code.object,
            grid: self.grid,
            kernarg: self.kernarg.bytes[self.kernarg.start..].as_ptr(),
            group_segment_size: self.group_segment_size,
            private_segment_size: self.private_segment_size,
        }
    }
}

/// A kernarg segment that is aligned for any of OpenCL's own types.
pub struct Kernarg {
    bytes: Box<[u8]>,
    start: usize,
}

impl Kernarg {
    pub fn new(contents: &[u8]) -> Kernarg {
        let bytes = vec![0; contents.len() + ALIGNMENT].into_boxed_slice();
        let mut kernarg = Kernarg { start: bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT, bytes };
        kernarg.write(0, contents);
        kernarg
    }

    pub fn write(&mut self, offset: usize, value: &[u8]) {
        self.bytes[self.start + offset..][..value.len()].copy_from_slice(value);
    }

    pub fn contents(&self) -> &[u8] {
        &self.bytes[self.start..][..self.bytes.len() - ALIGNMENT]
    }

    pub fn as_mut_ptr(&mut self) -> *mut c_void {
        self.bytes[self.start..].as_mut_ptr().cast()
    }
}
