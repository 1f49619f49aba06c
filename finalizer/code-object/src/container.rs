//! The code object file: an ELF shared object with one section of metadata.
//!
//! The section holds a magic number (8 bytes), the format version (4, little-endian), a BLAKE3 checksum of the
//! whole file apart from the checksum itself (32), and then the [`Metadata`] as CBOR.

use crate::Metadata;
use object::elf::SectionHeader64;
use object::{Endianness, Object, ObjectSection};
use std::mem::offset_of;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// The name of the metadata section.
pub const SECTION: &str = ".gangway";
pub const FORMAT_VERSION: u32 = 1;

const MAGIC: &[u8; 8] = b"GANGWAY\0";
const VERSION: Range<usize> = 8..12;
const CHECKSUM: Range<usize> = 12..44;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the code object is not a whole ELF file: {0}")]
    NotElf(#[from] object::Error),
    #[error("the code object was not made by Gangway")]
    Foreign,
    #[error("the code object has format version {0}, and this release reads up to {FORMAT_VERSION}")]
    Version(u32),
    #[error("the code object is damaged: its checksum does not match")]
    Checksum,
    #[error("the code object's metadata is invalid: {0}")]
    Metadata(String),
}

/// The contents of a metadata section, still without the checksum.
pub struct Section(Vec<u8>);

impl Section {
    pub fn new(metadata: &Metadata) -> Result<Section, Error> {
        let mut bytes = [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes()].concat();
        bytes.resize(CHECKSUM.end, 0);
        ciborium::into_writer(metadata, &mut bytes).map_err(|error| Error::Metadata(error.to_string()))?;
        Ok(Section(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Makes a code object of a shared object that has a [`SECTION`] with any contents. The new contents go at the end
    /// of the file, so the code does not depend on them and can be sealed again.
    pub fn seal(&self, mut file: Vec<u8>) -> Result<CodeObject, Error> {
        let Place { header, contents } = locate(&file)?;
        if contents.end == file.len() {
            file.truncate(contents.start);
        }
        let start = file.len();
        let extent = [start, self.0.len()].map(|number| (number as u64).to_ne_bytes());
        let fields = header + offset_of!(SectionHeader64<Endianness>, sh_offset);
        file.get_mut(fields..fields + size_of_val(&extent))
            .ok_or(Error::Foreign)?
            .copy_from_slice(extent.as_flattened());
        file.extend(&self.0);
        let sum = checksum(&file, start);
        file[start..][CHECKSUM].copy_from_slice(sum.as_bytes());
        CodeObject::parse(file)
    }
}

/// A code object whose checksum matches.
#[derive(Clone, Debug)]
pub struct CodeObject {
    bytes: Vec<u8>,
    metadata: Arc<Metadata>,
    checksum: [u8; 32],
    /// A file with the same code. Loaded from there, it can be read by tools that outlive the process.
    pub file: Option<PathBuf>,
}

impl CodeObject {
    pub fn parse(bytes: Vec<u8>) -> Result<CodeObject, Error> {
        let range = locate(&bytes)?.contents;
        let section = &bytes[range.clone()];
        if !section.starts_with(MAGIC) || section.len() < CHECKSUM.end {
            return Err(Error::Foreign);
        }
        let version = section[VERSION].iter().rev().fold(0, |version, &byte| version << 8 | u32::from(byte));
        if version != FORMAT_VERSION {
            return Err(Error::Version(version));
        }
        let checksum = *checksum(&bytes, range.start).as_bytes();
        if checksum != section[CHECKSUM] {
            return Err(Error::Checksum);
        }
        let metadata =
            ciborium::from_reader(&section[CHECKSUM.end..]).map_err(|error| Error::Metadata(error.to_string()))?;
        Ok(CodeObject { bytes, metadata: Arc::new(metadata), checksum, file: None })
    }

    /// The whole file, which `dlopen` can load.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The same, to keep.
    pub fn shared_metadata(&self) -> Arc<Metadata> {
        self.metadata.clone()
    }

    /// Equal for two code objects only if they are the same.
    pub fn checksum(&self) -> [u8; 32] {
        self.checksum
    }
}

/// Where the metadata section is in a file.
struct Place {
    header: usize,
    contents: Range<usize>,
}

fn locate(file: &[u8]) -> Result<Place, Error> {
    let elf = object::read::elf::ElfFile64::<Endianness>::parse(file)?;
    let section = elf.section_by_name(SECTION).ok_or(Error::Foreign)?;
    let start = section.file_range().ok_or(Error::Foreign)?.0 as usize;
    let table = elf.elf_header().e_shoff.get(elf.endian()) as usize;
    let header = table + section.index().0 * size_of::<SectionHeader64<Endianness>>();
    Ok(Place { header, contents: start..start + section.data()?.len() })
}

fn checksum(file: &[u8], section: usize) -> blake3::Hash {
    blake3::Hasher::new().update(&file[..section + CHECKSUM.start]).update(&file[section + CHECKSUM.end..]).finalize()
}
