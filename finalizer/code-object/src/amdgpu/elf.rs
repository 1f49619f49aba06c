//! Reads the ELF file, and checks each offset and size in it.

use super::descriptor::DESCRIPTOR_SIZE;
use super::{AddressPart, Descriptor, Error, Kernel, KernelMetadata, MAX_IMAGE_SIZE, Object, Referent, Relocation};
use super::{Segment, Symbol, metadata, processor};
use object::LittleEndian;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use std::collections::HashMap;

pub type Header = FileHeader64<LittleEndian>;
type Symbols<'a> = SymbolTable<'a, Header>;

pub const LE: LittleEndian = LittleEndian;
const OS_AMDHSA: u8 = 64;
const NOTE_METADATA: u32 = 32;
const PAGE: u64 = 4096;
const MAX_ALIGNMENT: u64 = 1 << 30;

const RELOCATION_NONE: u32 = 0;
const RELOCATION_LOW: u32 = 1;
const RELOCATION_HIGH: u32 = 2;
const RELOCATION_WHOLE: u32 = 3;
const RELOCATION_RELATIVE: u32 = 13;

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Error {
        Error::Damaged(error.to_string())
    }
}

fn damaged<T>(why: impl Into<String>) -> Result<T, Error> {
    Err(Error::Damaged(why.into()))
}

pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG) && bytes.get(18..20) == Some(&elf::EM_AMDGPU.to_le_bytes())
}

pub fn parse(bytes: Vec<u8>) -> Result<Object, Error> {
    let header = Header::parse(&*bytes)?;
    let version = check_header(header)?;
    let segments = segments(header, &bytes)?;
    let image_size = segments.iter().map(|segment| segment.address + segment.size).max().unwrap_or(0);
    let sections = header.sections(LE, &*bytes)?;
    let exported = sections.symbols(LE, &*bytes, elf::SHT_DYNSYM)?;
    let all = sections.symbols(LE, &*bytes, elf::SHT_SYMTAB)?;
    let mut functions = defined(if all.is_empty() { &exported } else { &all }, elf::STT_FUNC, image_size)?;
    functions.sort_by_key(|function| function.address);
    let variables = defined(&exported, elf::STT_OBJECT, image_size)?;
    let relocations = relocations(&sections, &exported, &bytes, image_size)?;
    let described = metadata::parse(metadata_note(header, &bytes)?)?;
    let image_alignment = image_alignment(header, &bytes)?;
    let mut object = Object {
        bytes,
        version,
        image_size,
        image_alignment,
        segments,
        relocations,
        kernels: Vec::new(),
        variables,
        functions,
    };
    add_kernels(&mut object, described)?;
    Ok(object)
}

/// Gives the version of the code object.
fn check_header(header: &Header) -> Result<u32, Error> {
    if header.e_machine(LE) != elf::EM_AMDGPU || header.e_ident.os_abi != OS_AMDHSA {
        return damaged("it is not for HSA on one of AMD's GPUs");
    }
    processor::check(header.e_flags(LE) as u8)?;
    let version = u32::from(header.e_ident.abi_version) + 2;
    if !(4..=6).contains(&version) {
        return Err(Error::OtherVersion(version));
    }
    if header.e_type(LE) != elf::ET_DYN {
        return damaged("it has not been linked");
    }
    Ok(version)
}

fn segments(header: &Header, bytes: &[u8]) -> Result<Vec<Segment>, Error> {
    let mut segments = Vec::<Segment>::new();
    for loaded in header.program_headers(LE, bytes)?.iter().filter(|it| it.p_type(LE) == elf::PT_LOAD) {
        let address = loaded.p_vaddr(LE);
        let size = loaded.p_memsz(LE);
        let (start, length) = loaded.file_range(LE);
        if length > size || start.saturating_add(length) > bytes.len() as u64 {
            return damaged("a segment reaches past the end of the file");
        }
        if address.saturating_add(size) > MAX_IMAGE_SIZE {
            return damaged(format!("its image is past the limit of {} GiB", MAX_IMAGE_SIZE >> 30));
        }
        if segments.last().is_some_and(|last| address < last.address + last.size) {
            return damaged("its segments overlap or are out of order");
        }
        let is_writable = loaded.p_flags(LE) & elf::PF_W != 0;
        let is_code = loaded.p_flags(LE) & elf::PF_X != 0;
        let in_file = start as usize..(start + length) as usize;
        segments.push(Segment { address, size, is_writable, is_code, in_file });
    }
    if segments.is_empty() { damaged("it has no segment") } else { Ok(segments) }
}

fn image_alignment(header: &Header, bytes: &[u8]) -> Result<u64, Error> {
    let loaded = header.program_headers(LE, bytes)?.iter().filter(|it| it.p_type(LE) == elf::PT_LOAD);
    let alignment = loaded.map(|segment| segment.p_align(LE)).fold(PAGE, u64::max);
    if !alignment.is_power_of_two() || alignment > MAX_ALIGNMENT {
        return damaged(format!("a segment has the alignment {alignment}"));
    }
    Ok(alignment)
}

fn name(symbols: &Symbols, symbol: &elf::Sym64<LittleEndian>) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(symbols.symbol_name(LE, symbol)?).into_owned())
}

/// The symbols of one type that the image holds.
fn defined(symbols: &Symbols, symbol_type: u8, image_size: u64) -> Result<Vec<Symbol>, Error> {
    let mut found = Vec::new();
    for symbol in symbols.iter().filter(|it| it.st_type() == symbol_type && it.is_definition(LE)) {
        let symbol = Symbol { name: name(symbols, symbol)?, address: symbol.st_value(LE), size: symbol.st_size(LE) };
        if symbol.address.saturating_add(symbol.size) > image_size {
            return damaged(format!("the symbol {:?} is outside the image", symbol.name));
        }
        found.push(symbol);
    }
    Ok(found)
}

fn relocations(
    sections: &SectionTable<Header>,
    symbols: &Symbols,
    bytes: &[u8],
    image_size: u64,
) -> Result<Vec<Relocation>, Error> {
    let mut all = Vec::new();
    let is_dynamic = |section: &&elf::SectionHeader64<_>| section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) != 0;
    for section in sections.iter().filter(is_dynamic) {
        let entries = section.rela(LE, bytes)?.map_or(&[][..], |(entries, _)| entries);
        for entry in entries.iter().filter(|entry| entry.r_type(LE, false) != RELOCATION_NONE) {
            all.push(relocation(entry, symbols)?);
        }
        if all.len() > bytes.len() / size_of::<elf::Rela64<LittleEndian>>() {
            return damaged("its tables of relocations overlap");
        }
    }
    if all.iter().any(|it| it.offset.saturating_add(it.part.bytes()) > image_size) {
        return damaged("a relocation is outside the image");
    }
    all.sort_by_key(|relocation| relocation.offset);
    Ok(all)
}

fn relocation(entry: &elf::Rela64<LittleEndian>, symbols: &Symbols) -> Result<Relocation, Error> {
    let offset = entry.r_offset(LE);
    let addend = entry.r_addend(LE) as u64;
    let part = match entry.r_type(LE, false) {
        RELOCATION_RELATIVE => {
            return Ok(Relocation { offset, target: Referent::Image, addend, part: AddressPart::Whole });
        }
        RELOCATION_WHOLE => AddressPart::Whole,
        RELOCATION_LOW => AddressPart::Low,
        RELOCATION_HIGH => AddressPart::High,
        other => return damaged(format!("a relocation has the type {other}, which no loader applies")),
    };
    let symbol = symbols.symbol(object::SymbolIndex(entry.r_sym(LE, false) as usize))?;
    if symbol.is_undefined(LE) {
        let target = Referent::External { name: name(symbols, symbol)?, is_weak: symbol.is_weak() };
        return Ok(Relocation { offset, target, addend, part });
    }
    Ok(Relocation { offset, target: Referent::Image, addend: addend.wrapping_add(symbol.st_value(LE)), part })
}

fn metadata_note<'a>(header: &Header, bytes: &'a [u8]) -> Result<&'a [u8], Error> {
    for segment in header.program_headers(LE, bytes)? {
        for note in segment.notes(LE, bytes)?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(LE) == NOTE_METADATA {
                return Ok(note.desc());
            }
        }
    }
    damaged("it has no metadata")
}

/// Takes the kernels out of the lists of variables and of functions.
fn add_kernels(object: &mut Object, described: Vec<KernelMetadata>) -> Result<(), Error> {
    let mut addresses = HashMap::<_, _>::from_iter(object.variables.iter().map(|it| (it.name.clone(), it.address)));
    for metadata in described {
        let Some(descriptor_address) = addresses.remove(&metadata.symbol) else {
            return damaged(format!("the kernel {:?} has no descriptor of its own", metadata.name));
        };
        let contents = object.contents_from(descriptor_address).and_then(<[u8]>::first_chunk::<DESCRIPTOR_SIZE>);
        let Some(descriptor) = contents.map(Descriptor::new) else {
            return damaged(format!("the descriptor of the kernel {:?} is cut short", metadata.name));
        };
        let entry = descriptor_address.wrapping_add(descriptor.entry_offset);
        object.kernels.push(Kernel { metadata, descriptor, descriptor_address, entry });
    }
    object.variables.retain(|variable| addresses.contains_key(&variable.name));
    let mut entries = Vec::from_iter(object.kernels.iter().map(|kernel| kernel.entry));
    entries.sort_unstable();
    object.functions.retain(|function| entries.binary_search(&function.address).is_err());
    Ok(())
}
