//! What the MessagePack note of a code object says of its kernels.

use super::Error;
use serde::Deserialize;

/// The format has six levels.
const MAX_NESTING: usize = 32;

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<KernelMetadata>,
}

#[derive(Deserialize)]
pub struct KernelMetadata {
    #[serde(rename = ".name")]
    pub name: String,
    /// That of its descriptor, which is the name with `.kd`.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    pub kernarg_size: u32,
    #[serde(rename = ".kernarg_segment_align")]
    pub kernarg_alignment: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_group_size: u32,
    #[serde(rename = ".reqd_workgroup_size", default)]
    pub required_group_size: Option<[u32; 3]>,
}

#[derive(Deserialize)]
pub struct Argument {
    #[serde(rename = ".name", default)]
    pub name: String,
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    /// Such as `global_buffer` or `by_value`. That of an argument which the client's runtime adds starts with `hidden_`.
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

pub fn parse(note: &[u8]) -> Result<Vec<KernelMetadata>, Error> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(note);
    reader.set_max_depth(MAX_NESTING);
    match Note::deserialize(&mut reader) {
        Ok(note) => Ok(note.kernels),
        Err(error) => Err(Error::Damaged(format!("its metadata is invalid: {error}"))),
    }
}
