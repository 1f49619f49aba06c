//! What kernels report, and the queue errors that their faults become.

use gangway_code_object::abi::{Group, Launch, MAX_STACK_SEGMENT_SIZE, Request, access, exception};
use gangway_runtime::{Error, Result};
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
    /// Finding the string's end is left until there is a fault.
    pub place: &'a dyn Fn() -> &'a CStr,
    pub place_address: u64,
}

impl Report<'_> {
    pub fn access(&self) -> u16 {
        (self.about >> 48) as u16
    }

    pub fn access_size(&self) -> usize {
        (self.access() & access::SIZE).into()
    }

    fn local_id(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| ((self.about >> (16 * axis)) as u16).wrapping_sub(self.group.origin[axis] as u16).into())
    }

    pub fn flat_local_id(&self) -> u16 {
        let [x, y, z] = self.local_id();
        let [width, height, _] = self.group.extent;
        ((z * height + y) * width + x) as u16
    }

    /// By its absolute ID. `origin` is that of its work-group's first.
    pub fn name_item(&self, origin: [u32; 3], local_id: [u32; 3]) -> String {
        // SAFETY: a launch's slice is null or lives as long as the launch.
        let first = unsafe { self.launch.slice.as_ref() }.map_or([0; 3], |slice| slice.first_item);
        let [x, y, z] = [0, 1, 2].map(|axis| first[axis] + u64::from(origin[axis]) + u64::from(local_id[axis]));
        format!("work-item ({x}, {y}, {z})")
    }

    pub fn is_load(&self) -> bool {
        self.access() & !access::SIZE == 0
    }

    /// The error for something that the work-item did.
    pub fn blame(&self, error: Error, what: impl Display) -> Error {
        let item = self.name_item(self.group.origin, self.local_id());
        error.because(format_args!("{item} at {} {what}", (self.place)().to_string_lossy()))
    }

    /// The same for an access, which was `where_`.
    pub fn blame_access(&self, where_: impl Display) -> Error {
        let verb = match self.access() & !access::SIZE {
            access::STORE => "stored",
            access::ATOMIC => "made an atomic access to",
            _ => "loaded",
        };
        self.blame(Error::EXCEPTION, format_args!("{verb} {} {where_}", bytes(self.access_size())))
    }

    /// Takes a request that is always a fault.
    pub fn fault(&self, request: Request) -> Result<()> {
        let detail = self.detail;
        let outside = |name, size: u32| {
            let size = bytes(size as usize);
            self.blame_access(format_args!("at offset {}, outside the {name} segment of {size}", detail as i32))
        };
        Err(match request {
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
            Request::OutsideGroup => outside("group", self.launch.group_segment_size),
            Request::OutsideKernarg => outside("kernarg", self.launch.kernarg_segment_size),
            Request::OutsidePrivate => {
                self.blame_access(format_args!("at offset {}, outside the private segment", detail as i32))
            }
            Request::Misaligned => self.blame_access(format_args!("at {detail:#x}, which is misaligned")),
            _ => {
                let size = self.launch.private_segment_size;
                let advice = match size {
                    MAX_STACK_SEGMENT_SIZE => ", the most that there can be",
                    _ if self.launch.packet != 0 => ": raise hipLimitStackSize, or LIBOMPTARGET_STACK_SIZE for OpenMP",
                    _ => ": raise private_segment_size in the dispatch packet, or --stack for gangway run",
                };
                self.blame(Error::OUT_OF_RESOURCES, format_args!("ran out of its {} KiB of stack{advice}", size >> 10))
            }
        })
    }
}

pub fn bytes(count: usize) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}
