//! Program binaries. Users store them, so every later release has to read every format that was ever written.
//!
//! Format 1 is eight bytes of magic, the version in four little-endian bytes, the BLAKE3 hash of the body, and the
//! body: a [`Binary`] in CBOR.

use super::options::Options;
use crate::error::Result;
use gangway_hsa::Code;
use opencl_sys::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

const MAGIC: &[u8; 8] = b"GANGWYCL";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Binary {
    pub(super) contents: Contents,
    pub(super) options: Options,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Contents {
    /// Modules of compiled source or of SPIR-V, whose first bytes tell which.
    Object(Vec<ByteBuf>),
    Library(Vec<ByteBuf>),
    /// A serialized code object.
    Executable(ByteBuf),
    /// The runtime's code object, whose kernels may not be compiled yet. It is stored as an `Executable`.
    #[serde(skip)]
    Linked(Code),
}

impl Binary {
    pub fn kind(&self) -> cl_program_binary_type {
        match self.contents {
            Contents::Object(_) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Contents::Library(_) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Contents::Executable(_) | Contents::Linked(_) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }
    }

    /// `None` for an executable.
    pub(super) fn modules(&self) -> Option<&[ByteBuf]> {
        match &self.contents {
            Contents::Object(modules) | Contents::Library(modules) => Some(modules),
            Contents::Executable(_) | Contents::Linked(_) => None,
        }
    }

    /// An executable's binary has to run without a compiler, so this makes code for all its kernels.
    pub fn encode(&self) -> Result<Vec<u8>> {
        if let Contents::Linked(code) = &self.contents {
            // The runtime has printed why a kernel could not be compiled.
            let bytes = code.serialize().map_err(|_| CL_OUT_OF_RESOURCES)?;
            return Binary { contents: Contents::Executable(bytes.into()), options: self.options.clone() }.encode();
        }
        let mut body = Vec::new();
        ciborium::into_writer(self, &mut body).expect("writing to memory cannot fail");
        Ok([&MAGIC[..], &VERSION.to_le_bytes(), blake3::hash(&body).as_bytes(), &body].concat())
    }

    /// The error completes the sentence "the binary ...".
    pub fn decode(bytes: &[u8]) -> Result<Binary, String> {
        let rest = bytes.strip_prefix(MAGIC).ok_or("is not one of Gangway's")?;
        let (&version, rest) = rest.split_first_chunk().ok_or("is damaged")?;
        let version = u32::from_le_bytes(version);
        if version != VERSION {
            return Err(format!("has format {version}, and this release reads only format {VERSION}"));
        }
        let is_whole = |&(hash, body): &(&[u8; 32], &[u8])| blake3::hash(body) == *hash;
        let (_, body) = rest.split_first_chunk().filter(is_whole).ok_or("is damaged")?;
        ciborium::from_reader(body).map_err(|error| format!("cannot be read: {error}"))
    }
}
