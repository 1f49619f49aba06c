//! The BRIG container: a header and three sections of entries that refer to each other by offset.

use super::format::kind;
use super::invalid;
use crate::error::one_line;
use crate::front::lines::Lines;
use crate::{Error, Result};
use gangway_code_object::{DefaultRounding, Profile};
use std::ops::Range;
use std::sync::Arc;

const HEADER_SIZE: usize = 104;
const MAX_SIZE: usize = 1 << 30;

/// A BRIG module whose structure has been checked. Cloning is cheap.
#[derive(Clone)]
pub struct Module {
    bytes: Arc<Vec<u8>>,
    data: Range<usize>,
    code: Arc<Section>,
    operands: Arc<Section>,
    pub(super) lines: Arc<Lines>,
    pub(super) name: String,
    pub(super) profile: Profile,
    pub(super) is_large: bool,
    pub(super) rounding: DefaultRounding,
}

struct Section {
    name: &'static str,
    range: Range<usize>,
    /// The offset of each entry.
    entries: Vec<u32>,
}

/// An entry of the code or the operand section, which is at least as long as its kind requires.
#[derive(Clone, Copy)]
pub struct Entry<'m> {
    pub offset: u32,
    pub kind: u16,
    bytes: &'m [u8],
}

impl Entry<'_> {
    pub fn u8(&self, at: usize) -> u8 {
        field(self.bytes, at, 1) as u8
    }

    pub fn u16(&self, at: usize) -> u16 {
        field(self.bytes, at, 2) as u16
    }

    pub fn u32(&self, at: usize) -> u32 {
        field(self.bytes, at, 4) as u32
    }

    pub fn u64(&self, at: usize) -> u64 {
        field(self.bytes, at, 8)
    }

    pub fn is_instruction(&self) -> bool {
        kind::INSTRUCTIONS.contains(&self.kind)
    }
}

/// A little-endian number. Bytes past the end count as zeros.
pub(super) fn field(bytes: &[u8], at: usize, size: usize) -> u64 {
    bytes.get(at..).unwrap_or_default().iter().take(size).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Module {
    /// The size that a module's first bytes claim for it, within the limit on a module's size.
    pub fn declared_size(prefix: &[u8]) -> Result<usize> {
        if !prefix.starts_with(b"HSA BRIG") {
            return invalid("it does not start with \"HSA BRIG\"");
        }
        match (field(prefix, 8, 4), field(prefix, 16, 8) as usize) {
            (1, size @ HEADER_SIZE..=MAX_SIZE) => Ok(size),
            (1, size) => invalid(format!("its header gives a size of {size} bytes, not {HEADER_SIZE} to {MAX_SIZE}")),
            (major, _) => invalid(format!("its BRIG version is {major}.{}, not 1", field(prefix, 12, 4))),
        }
    }

    pub fn parse(mut bytes: Vec<u8>) -> Result<Module> {
        let size = Module::declared_size(&bytes)?;
        if bytes.len() < size {
            return invalid(format!("it is truncated to {} of its {size} bytes", bytes.len()));
        }
        bytes.truncate(size);
        let mut module = Module {
            data: section_range(&bytes, 0, "hsa_data")?,
            code: Arc::new(Section::parse(&bytes, 1, "hsa_code", 0x1000..0x3000)?),
            operands: Arc::new(Section::parse(&bytes, 2, "hsa_operand", 0x3000..0x4000)?),
            lines: Arc::new(debug_lines(&bytes)),
            bytes: Arc::new(bytes),
            name: String::new(),
            profile: Profile::Full,
            is_large: true,
            rounding: DefaultRounding::Default,
        };
        module.read_header()?;
        for entry in module.entries(0..u32::MAX).filter(Entry::is_instruction) {
            module.instruction(entry)?;
        }
        Ok(module)
    }

    fn read_header(&mut self) -> Result<()> {
        let Some(header) = self.entries(0..u32::MAX).find(|entry| entry.kind == kind::MODULE) else {
            return invalid("it has no module directive");
        };
        let name = self.string(header.u32(4))?;
        if header.u32(8) != 1 {
            return invalid(format!("its HSAIL version is {}.{}, not 1", header.u32(8), header.u32(12)));
        }
        let (profile @ 0..=1, model @ 0..=1, rounding @ 1..=3) = (header.u8(16), header.u8(17), header.u8(18)) else {
            return invalid("its module directive names an unknown profile, machine model or rounding mode");
        };
        self.name = name;
        self.profile = [Profile::Base, Profile::Full][usize::from(profile)];
        self.is_large = model == 1;
        self.rounding =
            [DefaultRounding::Default, DefaultRounding::Near, DefaultRounding::Zero][usize::from(rounding - 1)];
        Ok(())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn profile(&self) -> Profile {
        self.profile
    }

    pub fn rounding(&self) -> DefaultRounding {
        self.rounding
    }

    pub(super) fn code(&self, offset: u32) -> Result<Entry<'_>> {
        self.code.find(&self.bytes, offset)
    }

    pub(super) fn operand_entry(&self, offset: u32) -> Result<Entry<'_>> {
        self.operands.find(&self.bytes, offset)
    }

    /// The code entries that start in a range of offsets.
    pub(super) fn entries(&self, range: Range<u32>) -> impl Iterator<Item = Entry<'_>> {
        let offsets = &self.code.entries[self.code.entries.partition_point(|&offset| offset < range.start)..];
        offsets.iter().take_while(move |&&offset| offset < range.end).map(|&offset| self.code.at(&self.bytes, offset))
    }

    /// The bytes of an entry in the data section. Offset 0 stands for none.
    pub(super) fn data(&self, offset: u32) -> Result<&[u8]> {
        let section = &self.bytes[self.data.clone()];
        let start = offset as usize + 4;
        match section.get(start..start + field(section, offset as usize, 4) as usize) {
            _ if offset == 0 => Ok(&[]),
            Some(bytes) if offset.is_multiple_of(4) => Ok(bytes),
            _ => invalid(format!("there is no entry at offset {offset} of hsa_data")),
        }
    }

    pub(super) fn string(&self, offset: u32) -> Result<String> {
        Ok(one_line(&String::from_utf8_lossy(self.data(offset)?)))
    }

    /// A list of offsets in the data section.
    pub(super) fn list(&self, offset: u32) -> Result<impl ExactSizeIterator<Item = u32>> {
        match self.data(offset)?.as_chunks() {
            (words, []) => Ok(words.iter().map(|&word| u32::from_le_bytes(word))),
            _ => invalid(format!("the list at offset {offset} of hsa_data has a size that is no multiple of 4")),
        }
    }
}

/// A module runs as well without its debug section, so a damaged one only loses its lines.
fn debug_lines(bytes: &[u8]) -> Lines {
    let listed = (bytes.len() - field(bytes, 96, 8) as usize) / 8;
    let mut others = 3..listed.min(field(bytes, 92, 4) as usize);
    let section = others.find_map(|index| section_range(bytes, index, "hsa_debug").ok()).map(|range| &bytes[range]);
    let lines = section.map(|section| Lines::parse(&section[field(section, 8, 4) as usize..]));
    lines
        .transpose()
        .inspect_err(|error| log::warn!("ignoring a debug section: {error}"))
        .ok()
        .flatten()
        .unwrap_or_default()
}

fn section_range(bytes: &[u8], index: usize, name: &str) -> Result<Range<usize>> {
    let table = field(bytes, 96, 8) as usize;
    if field(bytes, 92, 4) < 3 || table > bytes.len() - 24 {
        return invalid("its index does not list the three standard sections");
    }
    let start = field(bytes, table + 8 * index, 8) as usize;
    let rest = bytes.get(start..).unwrap_or_default();
    let size = field(rest, 0, 8) as usize;
    let header_size = field(rest, 8, 4) as usize;
    if size > rest.len() || !(16..=size).contains(&header_size) || !rest[16..].starts_with(name.as_bytes()) {
        return invalid(format!("its section {name} is truncated or damaged"));
    }
    Ok(start..start + size)
}

impl Section {
    fn parse(module: &[u8], index: usize, name: &'static str, kinds: Range<u16>) -> Result<Section> {
        let range = section_range(module, index, name)?;
        let bytes = &module[range.clone()];
        let mut entries = Vec::new();
        let mut offset = field(bytes, 8, 4) as usize;
        while offset < bytes.len() {
            let size = field(bytes, offset, 2) as usize;
            let kind = field(bytes, offset + 2, 2) as u16;
            let least = kind::size(kind).filter(|_| kind == kind::NONE || kinds.contains(&kind));
            if least.is_none_or(|least| size < least) || !size.is_multiple_of(4) || offset + size > bytes.len() {
                return invalid(format!("the entry at offset {offset} of {name} is truncated or damaged"));
            }
            entries.push(offset as u32);
            offset += size;
        }
        Ok(Section { name, range, entries })
    }

    fn at<'m>(&self, module: &'m [u8], offset: u32) -> Entry<'m> {
        let rest = &module[self.range.start + offset as usize..];
        Entry { offset, kind: field(rest, 2, 2) as u16, bytes: &rest[..field(rest, 0, 2) as usize] }
    }

    fn find<'m>(&self, module: &'m [u8], offset: u32) -> Result<Entry<'m>> {
        let missing = |_| Error::InvalidModule(format!("there is no entry at offset {offset} of {}", self.name));
        self.entries.binary_search(&offset).map(|_| self.at(module, offset)).map_err(missing)
    }
}
