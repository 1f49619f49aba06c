//! Why a module was refused or a program could not be finalized.

/// Each kind maps to one HSA status, and prints as one line that names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("invalid module: {0}")]
    InvalidModule(String),
    #[error("incompatible module: {0}")]
    IncompatibleModule(String),
    #[error("symbol mismatch: {0}")]
    SymbolMismatch(String),
    #[error("control directive mismatch: {0}")]
    DirectiveMismatch(String),
    #[error("finalization failed: {0}")]
    Failed(String),
    /// The machine has run out of something.
    #[error("finalization failed: {0}")]
    Exhausted(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::InvalidModule(message.into()))
}

pub(crate) fn unsupported<T>(what: &str) -> Result<T> {
    Err(Error::Failed(format!("{what} is not supported")))
}

/// A name, with any character that could break a line of text escaped.
pub(crate) fn one_line(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

impl Error {
    /// Says where it happened.
    pub(crate) fn within(mut self, place: &str) -> Error {
        let (Error::InvalidModule(message)
        | Error::IncompatibleModule(message)
        | Error::SymbolMismatch(message)
        | Error::DirectiveMismatch(message)
        | Error::Failed(message)
        | Error::Exhausted(message)) = &mut self;
        *message = format!("{place}: {message}");
        self
    }
}
