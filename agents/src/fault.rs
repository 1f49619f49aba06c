//! The queue errors that a kernel's faults become.

use gangway_code_object::abi::{Request, exception};
use gangway_runtime::Error;

const EXCEPTIONS: [(u32, &str); 5] = [
    (exception::INVALID, "invalid operation"),
    (exception::DIVIDE_BY_ZERO, "division by zero"),
    (exception::OVERFLOW, "overflow"),
    (exception::UNDERFLOW, "underflow"),
    (exception::INEXACT, "inexact"),
];

/// Takes a fault with its operands.
pub fn describe(fault: Request, detail: u64, xy: u64, z_and_line: u64) -> Error {
    let (error, what) = match fault {
        Request::DebugTrap => (Error::EXCEPTION, format!("reached debugtrap {detail}")),
        Request::Break => {
            let raised = EXCEPTIONS.iter().filter(|(bit, _)| detail as u32 & bit != 0).map(|&(_, name)| name);
            (Error::EXCEPTION, format!("raised a floating-point exception ({})", Vec::from_iter(raised).join(", ")))
        }
        Request::NullCall => (Error::EXCEPTION, "called a null function handle".into()),
        _ => (Error::OUT_OF_RESOURCES, "ran out of stack (a larger private_segment_size gives it more)".into()),
    };
    let [[x, y], [z, line]] = [xy, z_and_line].map(|pair| [pair as u32, (pair >> 32) as u32]);
    let place = if line == 0 { String::new() } else { format!(" at line {line}") };
    error.because(format_args!("work-item ({x}, {y}, {z}){place} {what}"))
}
