//! Statuses, and the causes behind them.

use hsa_sys::*;
use std::ffi::CStr;
use std::fmt::{self, Display};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub type Result<T, E = Error> = std::result::Result<T, E>;

static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

/// A status other than success. One with a cause is worth a line on standard error; one without says it all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    status: hsa_status_t,
    cause: Option<Box<str>>,
}

impl Error {
    /// Takes any status, since a program's callback may return one of its own.
    pub fn check(status: hsa_status_t) -> Result<()> {
        if status == HSA_STATUS_SUCCESS { Ok(()) } else { Err(Error { status, cause: None }) }
    }

    #[cold]
    pub fn because(self, cause: impl Display) -> Error {
        Error { cause: Some(cause.to_string().into()), ..self }
    }

    pub fn status(&self) -> hsa_status_t {
        self.status
    }

    pub fn has_cause(&self) -> bool {
        self.cause.is_some()
    }

    /// Prints one line on standard error.
    #[cold]
    pub fn print(&self) {
        let line = format!("gangway: {}\n", self.to_string().trim_end().replace(char::is_control, " "));
        gangway_host::streams::print(&line);
        HAS_PRINTED.store(true, Relaxed);
    }

    /// Whether an error has been printed since the last call. A program that links this crate need not repeat it.
    pub fn take_printed() -> bool {
        HAS_PRINTED.swap(false, Relaxed)
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.cause, Error::describe(self.status)) {
            (Some(cause), _) => formatter.write_str(cause),
            (None, Some(text)) => formatter.write_str(&text.to_string_lossy()),
            (None, None) => write!(formatter, "status {:#x}", self.status),
        }
    }
}

impl std::error::Error for Error {}

macro_rules! errors {
    ($($name:ident = $status:ident, $text:literal;)*) => {
        impl Error {
            $(pub const $name: Error = Error { status: $status, cause: None };)*

            /// A status's name and meaning.
            pub fn describe(status: hsa_status_t) -> Option<&'static CStr> {
                let text = match status {
                    HSA_STATUS_SUCCESS => "HSA_STATUS_SUCCESS: the call succeeded\0",
                    HSA_STATUS_INFO_BREAK => "HSA_STATUS_INFO_BREAK: a callback ended the iteration\0",
                    HSA_STATUS_CU_MASK_REDUCED => "HSA_STATUS_CU_MASK_REDUCED: some compute units stay disabled\0",
                    $($status => concat!(stringify!($status), ": ", $text, "\0"),)*
                    _ => return None,
                };
                CStr::from_bytes_with_nul(text.as_bytes()).ok()
            }
        }
    };
}

errors! {
    GENERIC = HSA_STATUS_ERROR, "the call failed";
    INVALID_ARGUMENT = HSA_STATUS_ERROR_INVALID_ARGUMENT, "an argument is invalid";
    INVALID_QUEUE_CREATION = HSA_STATUS_ERROR_INVALID_QUEUE_CREATION, "the agent has no such queues";
    INVALID_ALLOCATION = HSA_STATUS_ERROR_INVALID_ALLOCATION, "the region does not allow this allocation";
    INVALID_AGENT = HSA_STATUS_ERROR_INVALID_AGENT, "no such agent";
    INVALID_REGION = HSA_STATUS_ERROR_INVALID_REGION, "no such region";
    INVALID_SIGNAL = HSA_STATUS_ERROR_INVALID_SIGNAL, "no such signal";
    INVALID_QUEUE = HSA_STATUS_ERROR_INVALID_QUEUE, "no such queue";
    OUT_OF_RESOURCES = HSA_STATUS_ERROR_OUT_OF_RESOURCES, "out of memory, threads or descriptors";
    INVALID_PACKET_FORMAT = HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "a packet is malformed";
    RESOURCE_FREE = HSA_STATUS_ERROR_RESOURCE_FREE, "a resource could not be released";
    NOT_INITIALIZED = HSA_STATUS_ERROR_NOT_INITIALIZED, "hsa_init has not been called";
    REFCOUNT_OVERFLOW = HSA_STATUS_ERROR_REFCOUNT_OVERFLOW, "hsa_init has been called too often";
    INCOMPATIBLE_ARGUMENTS = HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "the arguments do not fit together";
    INVALID_INDEX = HSA_STATUS_ERROR_INVALID_INDEX, "an index is out of range";
    INVALID_ISA = HSA_STATUS_ERROR_INVALID_ISA, "no such instruction set";
    INVALID_CODE_OBJECT = HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "the code object is invalid";
    INVALID_EXECUTABLE = HSA_STATUS_ERROR_INVALID_EXECUTABLE, "no such executable";
    FROZEN_EXECUTABLE = HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "the executable is frozen";
    INVALID_SYMBOL_NAME = HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, "no symbol has this name";
    VARIABLE_ALREADY_DEFINED = HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED, "the variable has a definition";
    VARIABLE_UNDEFINED = HSA_STATUS_ERROR_VARIABLE_UNDEFINED, "a variable has no definition";
    EXCEPTION = HSA_STATUS_ERROR_EXCEPTION, "a kernel raised an exception";
    INVALID_ISA_NAME = HSA_STATUS_ERROR_INVALID_ISA_NAME, "no instruction set has this name";
    INVALID_CODE_SYMBOL = HSA_STATUS_ERROR_INVALID_CODE_SYMBOL, "no such symbol of a code object";
    INVALID_EXECUTABLE_SYMBOL = HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL, "no such symbol of an executable";
    INVALID_FILE = HSA_STATUS_ERROR_INVALID_FILE, "the file cannot be used";
    INVALID_CODE_OBJECT_READER = HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER, "no such code object reader";
    INVALID_CACHE = HSA_STATUS_ERROR_INVALID_CACHE, "no such cache";
    INVALID_WAVEFRONT = HSA_STATUS_ERROR_INVALID_WAVEFRONT, "no such wavefront";
    INVALID_SIGNAL_GROUP = HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP, "no such signal group";
    INVALID_RUNTIME_STATE = HSA_STATUS_ERROR_INVALID_RUNTIME_STATE, "the runtime's state does not allow this";
    FATAL = HSA_STATUS_ERROR_FATAL, "the queue cannot go on";
    INVALID_MEMORY_POOL = HSA_STATUS_ERROR_INVALID_MEMORY_POOL, "no such memory pool, or not one for this use";
    APERTURE_VIOLATION = HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, "a kernel went past the last address";
    ILLEGAL_INSTRUCTION = HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, "a kernel has an invalid instruction";
    MEMORY_FAULT = HSA_STATUS_ERROR_MEMORY_FAULT, "a kernel used memory that it may not";
    OUT_OF_REGISTERS = HSA_STATUS_ERROR_OUT_OF_REGISTERS, "a kernel needs more registers than the agent has";
    RESOURCE_BUSY = HSA_STATUS_ERROR_RESOURCE_BUSY, "a resource is in use";
    INVALID_PROGRAM = HSA_EXT_STATUS_ERROR_INVALID_PROGRAM, "no such program";
    INVALID_MODULE = HSA_EXT_STATUS_ERROR_INVALID_MODULE, "the module is not valid BRIG";
    INCOMPATIBLE_MODULE = HSA_EXT_STATUS_ERROR_INCOMPATIBLE_MODULE, "the module does not fit the program";
    MODULE_ALREADY_INCLUDED = HSA_EXT_STATUS_ERROR_MODULE_ALREADY_INCLUDED, "the program has this module";
    SYMBOL_MISMATCH = HSA_EXT_STATUS_ERROR_SYMBOL_MISMATCH, "a symbol's declarations disagree";
    FINALIZATION_FAILED = HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED, "the program could not be compiled";
    DIRECTIVE_MISMATCH = HSA_EXT_STATUS_ERROR_DIRECTIVE_MISMATCH, "control directives disagree";
    INVALID_CODE_OBJECT_WRITER = HSA_EXT_STATUS_ERROR_INVALID_CODE_OBJECT_WRITER, "no such code object writer";
    IMAGE_FORMAT_UNSUPPORTED = HSA_EXT_STATUS_ERROR_IMAGE_FORMAT_UNSUPPORTED, "the agent has no images of this format";
    IMAGE_SIZE_UNSUPPORTED = HSA_EXT_STATUS_ERROR_IMAGE_SIZE_UNSUPPORTED, "the agent has no images of this size";
    IMAGE_PITCH_UNSUPPORTED = HSA_EXT_STATUS_ERROR_IMAGE_PITCH_UNSUPPORTED, "the agent has no images of this pitch";
    SAMPLER_UNSUPPORTED = HSA_EXT_STATUS_ERROR_SAMPLER_DESCRIPTOR_UNSUPPORTED, "the agent has no such samplers";
}
