//! Finds the code objects inside another file.
//!
//! Compilers put them into programs and libraries, in containers that differ between HIP and OpenMP and between releases.
//! All but the compressed ones hold each code object whole, so this looks for the objects and not for their containers.

use super::elf::{Header, LE, has_magic};
use super::{Error, processor};
use object::read::elf::FileHeader;

/// The bytes of each code object in a file, for any GPU. They are not checked yet.
pub fn find_embedded(mut file: &[u8]) -> Vec<&[u8]> {
    let mut found = Vec::new();
    while let Some(start) = file.iter().position(|&byte| byte == object::elf::ELFMAG[0]) {
        file = &file[start..];
        let object = object_at(file);
        found.extend(object);
        file = &file[object.map_or(1, <[u8]>::len)..];
    }
    found
}

/// Fails if a file has code objects, and all are for other GPUs.
pub fn check_embedded(file: &[u8]) -> Result<(), Error> {
    let headers = find_embedded(file).into_iter().filter_map(|object| Header::parse(object).ok());
    let outcomes = headers.map(|header| processor::check(header.e_flags(LE) as u8));
    outcomes.reduce(Result::or).unwrap_or(Ok(()))
}

/// Linkers end a file with its table of sections.
fn object_at(bytes: &[u8]) -> Option<&[u8]> {
    if !has_magic(bytes) {
        return None;
    }
    let header = Header::parse(bytes).ok()?;
    let table_size = u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE));
    let size = usize::try_from(header.e_shoff(LE).checked_add(table_size)?).ok()?;
    bytes.get(..size).filter(|_| size > size_of::<Header>())
}
