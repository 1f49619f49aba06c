//! What kernels report, and the queue errors that their faults become.

use gangway_code_object::abi::{Group, Launch, MAX_STACK_SEGMENT_SIZE, Request, exception};
use gangway_runtime::Error;
use std::ffi::CStr;
use std::fmt::Display;

const EXCEPTIONS: [(u32, &str); 5] = [
    (exception::INVALID, "invalid operation"),
    (exception::DIVIDE_BY_ZERO, "division by zero"),
    (exception::OVERFLOW, "overflow"),
    (exception::UNDERFLOW, "underflow"),
    (exception::INEXACT, "inexact"),
];

/// The number that AMD's compilers give the trap of `abort` and `__builtin_trap`.
const ABORT_TRAP: u64 = 2;

/// The operands of a [`Request`] that is a report.
pub struct Report<'a> {
    pub launch: &'a Launch,
    pub group: &'a Group,
    pub detail: u64,
    pub about: u64,
    pub place: &'a CStr,
}

/// A work-item's ID in the whole grid. `origin` is that of its work-group's first, in the launch.
pub fn absolute_id(launch: &Launch, origin: [u32; 3], local_id: [u32; 3]) -> [u64; 3] {
    // SAFETY: a launch's slice is null or lives as long as the launch.
    let first = unsafe { launch.slice.as_ref() }.map_or([0; 3], |slice| slice.first_item);
    [0, 1, 2].map(|axis| first[axis] + u64::from(origin[axis]) + u64::from(local_id[axis]))
}

pub fn name_item([x, y, z]: [u64; 3]) -> String {
    format!("work-item ({x}, {y}, {z})")
}

impl Report<'_> {
    pub fn work_item(&self) -> [u64; 3] {
        let origin = self.group.origin;
        let local_id =
            [0, 1, 2].map(|axis| ((self.about >> (16 * axis)) as u16).wrapping_sub(origin[axis] as u16).into());
        absolute_id(self.launch, origin, local_id)
    }

    /// The error for something that the work-item did.
    fn blame(&self, error: Error, what: impl Display) -> Error {
        error.because(format_args!("{} at {} {what}", name_item(self.work_item()), self.place.to_string_lossy()))
    }

    pub fn fault(&self, request: Request) -> Error {
        let detail = self.detail;
        match request {
            Request::DebugTrap => self.blame(Error::EXCEPTION, format_args!("reached debugtrap {detail}")),
            Request::Break => {
                let raised = EXCEPTIONS.iter().filter(|(bit, _)| detail as u32 & bit != 0).map(|&(_, name)| name);
                let raised = Vec::from_iter(raised).join(", ");
                self.blame(Error::EXCEPTION, format_args!("raised a floating-point exception ({raised})"))
            }
            Request::Trap if detail == ABORT_TRAP => {
                self.blame(Error::EXCEPTION, format_args!("aborted (s_trap {detail}), as after a failed assertion"))
            }
            Request::Trap => self.blame(Error::EXCEPTION, format_args!("reached s_trap {detail}")),
            Request::WildJump => self.blame(
                Error::EXCEPTION,
                format_args!("jumped to {detail:#x}, where no function starts and no call returns"),
            ),
            Request::NullCall => self.blame(Error::EXCEPTION, "called a null function handle"),
            Request::OutsideKernarg => {
                let [loaded, size] = [self.about >> 48, self.launch.kernarg_segment_size.into()].map(bytes);
                let what =
                    format!("loaded {loaded} at offset {}, outside the kernarg segment of {size}", detail as i32);
                self.blame(Error::EXCEPTION, what)
            }
            _ => {
                let size = self.launch.private_segment_size;
                let advice = match size {
                    MAX_STACK_SEGMENT_SIZE => ", the most that there can be",
                    _ if self.launch.packet != 0 => ": raise hipLimitStackSize, or LIBOMPTARGET_STACK_SIZE for OpenMP",
                    _ => ": raise private_segment_size in the dispatch packet, or --stack for gangway run",
                };
                self.blame(Error::OUT_OF_RESOURCES, format_args!("ran out of its {} KiB of stack{advice}", size >> 10))
            }
        }
    }
}

pub fn bytes(count: u64) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}
