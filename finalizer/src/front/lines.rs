//! Source lines from the DWARF of an ELF file. For BRIG that is a module's debug section, whose addresses are offsets in
//! the code section.

use gimli::{EndianSlice, LittleEndian};
use object::{Object, ObjectSection};
use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;

/// How an assembler names a source that it has put into the section.
const EMBEDDED: &str = "hsa::self()";

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

#[derive(Default)]
pub struct Lines {
    files: Vec<String>,
    /// The offset from which each holds, an index into `files`, and the line. In order of offset.
    rows: Vec<(u32, usize, u32)>,
}

impl Lines {
    pub fn parse(file: &[u8]) -> Result<Lines, Box<dyn Error>> {
        let elf = object::File::parse(file)?;
        let dwarf = gimli::Dwarf::load(|id| -> object::Result<_> {
            let bytes = elf.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data())?;
            Ok(EndianSlice::new(bytes, LittleEndian))
        })?;
        let mut lines = Lines::default();
        let mut units = dwarf.units();
        while let Some(header) = units.next()? {
            lines.add_unit(&dwarf, &dwarf.unit(header)?)?;
        }
        lines.rows.sort_unstable();
        Ok(lines)
    }

    fn add_unit(&mut self, dwarf: &gimli::Dwarf<Bytes>, unit: &gimli::Unit<Bytes>) -> gimli::Result<()> {
        let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else { return Ok(()) };
        let text = |value| dwarf.attr_string(unit, value).map(|text| text.to_string_lossy().into_owned());
        let mut known = HashMap::new();
        while let Some((header, row)) = rows.next_row()? {
            let (Some(file), Some(line), false) = (row.file(header), row.line(), row.end_sequence()) else { continue };
            let index = *known.entry(row.file_index()).or_insert(self.files.len());
            if index == self.files.len() {
                let name = text(file.path_name())?;
                let mut path = PathBuf::from(
                    unit.comp_dir.map(|folder| folder.to_string_lossy().into_owned()).unwrap_or_default(),
                );
                path.extend(file.directory(header).filter(|_| file.directory_index() != 0).map(text).transpose()?);
                let path = path.join(&name).display().to_string();
                self.files.push(if name.starts_with(EMBEDDED) { String::new() } else { path });
            }
            self.rows.push((row.address() as u32, index, line.get() as u32));
        }
        Ok(())
    }

    /// The file, which may be empty, and the line of the instruction at an offset.
    pub fn at(&self, offset: u32) -> Option<(&str, u32)> {
        let &(_, file, line) = self.rows[..self.rows.partition_point(|row| row.0 <= offset)].last()?;
        Some((&self.files[file], line))
    }
}
