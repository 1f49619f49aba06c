//! A code object that is loaded without the system's dynamic loader.
//!
//! Code objects link with nothing and have no initializers, so loading one is mapping its segments and relocating them.

use super::{Exports, file, refused};
use gangway_code_object::CodeObject;
use gangway_runtime::{Error, Result};
use memmap2::MmapMut;
use object::elf::{self, FileHeader64, ProgramHeader64, Rela64};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{NativeEndian, SymbolIndex};
use rustix::mm::{MapFlags, ProtFlags, mmap};
use std::fs::File;
use std::ops::Range;

type Header = FileHeader64<NativeEndian>;
type Segment = ProgramHeader64<NativeEndian>;

const ENDIAN: NativeEndian = NativeEndian {};

pub struct Mapped {
    pub exports: Exports,
    _memory: MmapMut,
}

impl Mapped {
    pub fn new(code: &CodeObject) -> Result<Mapped> {
        let bytes = code.bytes();
        let header = Header::parse(bytes).map_err(refused)?;
        let sections = header.sections(ENDIAN, bytes).map_err(refused)?;
        let symbols = sections.symbols(ENDIAN, bytes, elf::SHT_DYNSYM).map_err(refused)?;
        let segments = header.program_headers(ENDIAN, bytes).map_err(refused)?;
        let segments = Vec::from_iter(segments.iter().filter(|segment| segment.p_type(ENDIAN) == elf::PT_LOAD));

        let size = segments.iter().map(|segment| addresses(segment).end).max().unwrap_or(0);
        let mut memory = MmapMut::map_anon(size).map_err(no_room)?;
        let (writable, fixed): (Vec<&Segment>, Vec<&Segment>) =
            segments.into_iter().partition(|segment| has(segment, elf::PF_W));
        for segment in writable {
            let contents = segment.data(ENDIAN, bytes).map_err(|()| refused("a segment is outside the file"))?;
            let place = memory[addresses(segment)].get_mut(..contents.len());
            place.ok_or_else(|| refused("a segment is smaller than its contents"))?.copy_from_slice(contents);
        }
        relocate(&mut memory, bytes, &sections, &symbols)?;
        let exports = exports(memory.as_ptr().expose_provenance(), &symbols)?;

        // Some systems let only a file's pages be executed, and profilers show the file's name.
        let file = file::create(code).map_err(file::failure)?;
        for segment in fixed {
            map_segment(&mut memory, segment, &file)?;
        }
        Ok(Mapped { exports, _memory: memory })
    }
}

fn no_room(error: impl std::fmt::Display) -> Error {
    Error::OUT_OF_RESOURCES.because(format_args!("cannot map a code object: {error}"))
}

fn has(segment: &Segment, flag: u32) -> bool {
    segment.p_flags(ENDIAN) & flag != 0
}

/// Where a segment is, from the start of the mapping.
fn addresses(segment: &Segment) -> Range<usize> {
    let start = segment.p_vaddr(ENDIAN) as usize;
    start..start.saturating_add(segment.p_memsz(ENDIAN) as usize)
}

/// Puts the file's pages for a segment that cannot be written in place of those that `memory` has there.
fn map_segment(memory: &mut MmapMut, segment: &Segment, file: &File) -> Result<()> {
    let Range { start, end } = addresses(segment);
    let within_page = start % rustix::param::page_size();
    let offset = segment.p_offset(ENDIAN).wrapping_sub(within_page as u64);
    let access = if has(segment, elf::PF_X) { ProtFlags::READ | ProtFlags::EXEC } else { ProtFlags::READ };
    let pages = memory.as_mut_ptr().wrapping_add(start - within_page);
    let size = end - start + within_page;
    // SAFETY: the pages are part of `memory`, which is large enough for every segment and is not written afterwards.
    let mapped = unsafe { mmap(pages.cast(), size, access, MapFlags::PRIVATE | MapFlags::FIXED, file, offset) };
    mapped.map(drop).map_err(no_room)
}

fn relocate(
    memory: &mut [u8],
    bytes: &[u8],
    sections: &SectionTable<Header>,
    symbols: &SymbolTable<Header>,
) -> Result<()> {
    let base = memory.as_ptr().addr() as u64;
    let is_loaded = |section: &&elf::SectionHeader64<_>| section.sh_flags(ENDIAN) & u64::from(elf::SHF_ALLOC) != 0;
    for section in sections.iter().filter(is_loaded) {
        if let Some((relocations, _)) = section.rela(ENDIAN, bytes).map_err(refused)? {
            for relocation in relocations {
                let address = base.wrapping_add(target(relocation, symbols)?);
                *word_at(memory, relocation.r_offset(ENDIAN))? = address.to_ne_bytes();
            }
        }
        // In the packed form, each word holds its own addend.
        for offset in section.relr(ENDIAN, bytes).map_err(refused)?.into_iter().flatten() {
            let word = word_at(memory, offset)?;
            *word = base.wrapping_add(u64::from_ne_bytes(*word)).to_ne_bytes();
        }
    }
    Ok(())
}

fn word_at(memory: &mut [u8], offset: u64) -> Result<&mut [u8; 8]> {
    let word = memory.get_mut(offset as usize..).and_then(<[u8]>::first_chunk_mut);
    word.ok_or_else(|| refused("a relocation is outside its segments"))
}

/// What a relocation points to, from the start of the mapping.
fn target(relocation: &Rela64<NativeEndian>, symbols: &SymbolTable<Header>) -> Result<u64> {
    let addend = relocation.r_addend(ENDIAN) as u64;
    match relocation.r_type(ENDIAN, false) {
        elf::R_X86_64_RELATIVE | elf::R_AARCH64_RELATIVE => Ok(addend),
        elf::R_X86_64_64
        | elf::R_X86_64_GLOB_DAT
        | elf::R_X86_64_JUMP_SLOT
        | elf::R_AARCH64_ABS64
        | elf::R_AARCH64_GLOB_DAT
        | elf::R_AARCH64_JUMP_SLOT => {
            let symbol = symbols.symbol(SymbolIndex(relocation.r_sym(ENDIAN, false) as usize)).map_err(refused)?;
            if symbol.is_undefined(ENDIAN) {
                return Err(refused("it needs a symbol of another library"));
            }
            Ok(symbol.st_value(ENDIAN).wrapping_add(addend))
        }
        other => Err(refused(format_args!("it has a relocation of type {other}"))),
    }
}

fn exports(base: usize, symbols: &SymbolTable<Header>) -> Result<Exports> {
    let mut exports = Exports::new();
    for symbol in symbols.iter().filter(|symbol| !symbol.is_undefined(ENDIAN)) {
        let name = symbols.symbol_name(ENDIAN, symbol).map_err(refused)?;
        exports.insert(String::from_utf8_lossy(name).into(), base.wrapping_add(symbol.st_value(ENDIAN) as usize));
    }
    Ok(exports)
}
