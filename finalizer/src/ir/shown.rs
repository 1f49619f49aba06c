//! What a debugger shows.

use serde::{Deserialize, Serialize};

/// A name under which a debugger shows a value, such as `s3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shown {
    pub letter: char,
    pub number: u16,
    /// Which half it is, of a value of 128 bits.
    pub half: Option<u8>,
}
