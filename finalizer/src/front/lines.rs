//! Source lines from the DWARF of an ELF file. For BRIG that is a module's debug section, whose addresses are offsets in
//! the code section.

use gimli::{EndianSlice, LittleEndian};
use object::{Object, ObjectSection};
use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;

/// How an assembler names a source that it has put into the section.
const EMBEDDED: &str = "hsa::self()";

/// Parts of the paths of the headers that define HIP's built-in functions.
const BUILT_IN_HEADERS: [&str; 2] = ["/include/hip/", "/lib/clang/"];

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

type Files = HashMap<u64, usize>;

/// Some of the code of a call that is inlined.
struct Call {
    code: gimli::Range,
    file: usize,
    line: u32,
}

#[derive(Default)]
pub struct Lines {
    files: Vec<String>,
    /// The offset from which each holds, an index into `files`, and the line. In order of offset.
    rows: Vec<(u32, usize, u32)>,
}

impl Lines {
    pub fn parse(file: &[u8]) -> Result<Lines, Box<dyn Error>> {
        Lines::read(file, false)
    }

    /// The same, but a built-in function that is inlined has the line of its call.
    pub fn parse_callers(file: &[u8]) -> Result<Lines, Box<dyn Error>> {
        Lines::read(file, true)
    }

    fn read(file: &[u8], finds_callers: bool) -> Result<Lines, Box<dyn Error>> {
        let elf = object::File::parse(file)?;
        let dwarf = gimli::Dwarf::load(|id| -> object::Result<_> {
            let bytes = elf.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data())?;
            Ok(EndianSlice::new(bytes, LittleEndian))
        })?;
        let mut lines = Lines::default();
        let mut calls = Vec::new();
        let mut units = dwarf.units();
        while let Some(header) = units.next()? {
            let unit = dwarf.unit(header)?;
            let files = lines.add_files(&dwarf, &unit)?;
            lines.add_rows(&unit, &files)?;
            if finds_callers {
                calls.extend(find_calls(&dwarf, &unit, &files)?);
            }
        }
        lines.rows.sort_unstable();
        lines.move_to_callers(&calls);
        Ok(lines)
    }

    /// Gives the index in `files` of each of a unit's own.
    fn add_files(&mut self, dwarf: &gimli::Dwarf<Bytes>, unit: &gimli::Unit<Bytes>) -> gimli::Result<Files> {
        let mut known = Files::new();
        let Some(header) = unit.line_program.as_ref().map(|program| program.header()) else { return Ok(known) };
        let text = |value| dwarf.attr_string(unit, value).map(|text| text.to_string_lossy().into_owned());
        let home = PathBuf::from(unit.comp_dir.map(|folder| folder.to_string_lossy().into_owned()).unwrap_or_default());
        for (number, file) in (0..=header.file_names().len() as u64).filter_map(|it| Some((it, header.file(it)?))) {
            let name = text(file.path_name())?;
            let mut path = home.clone();
            path.extend(file.directory(header).filter(|_| file.directory_index() != 0).map(text).transpose()?);
            known.insert(number, self.files.len());
            self.files.push(if name.starts_with(EMBEDDED) {
                String::new()
            } else {
                path.join(&name).display().to_string()
            });
        }
        Ok(known)
    }

    fn add_rows(&mut self, unit: &gimli::Unit<Bytes>, files: &Files) -> gimli::Result<()> {
        let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else { return Ok(()) };
        while let Some((_, row)) = rows.next_row()? {
            if let (Some(&file), Some(line), false) = (files.get(&row.file_index()), row.line(), row.end_sequence()) {
                self.rows.push((row.address() as u32, file, line.get() as u32));
            }
        }
        Ok(())
    }

    /// An inner call comes after the one around it, and so has the last word.
    fn move_to_callers(&mut self, calls: &[Call]) {
        let is_built_in =
            Vec::from_iter(self.files.iter().map(|name| BUILT_IN_HEADERS.iter().any(|it| name.contains(it))));
        let moves = Vec::from_iter(self.rows.iter().map(|&(_, file, _)| is_built_in[file]));
        for call in calls.iter().filter(|call| !is_built_in[call.file]) {
            let [first, end] =
                [call.code.begin, call.code.end].map(|at| self.rows.partition_point(|row| u64::from(row.0) < at));
            for index in (first..end).filter(|&index| moves[index]) {
                self.rows[index] = (self.rows[index].0, call.file, call.line);
            }
        }
    }

    /// The file, which may be empty, and the line of the instruction at an offset.
    pub fn at(&self, offset: u32) -> Option<(&str, u32)> {
        let &(_, file, line) = self.rows[..self.rows.partition_point(|row| row.0 <= offset)].last()?;
        Some((&self.files[file], line))
    }
}

fn find_calls(dwarf: &gimli::Dwarf<Bytes>, unit: &gimli::Unit<Bytes>, files: &Files) -> gimli::Result<Vec<Call>> {
    let mut calls = Vec::new();
    let mut entries = unit.entries();
    while let Some((_, entry)) = entries.next_dfs()? {
        let Some(gimli::AttributeValue::FileIndex(file)) = entry.attr_value(gimli::DW_AT_call_file)? else { continue };
        let line = entry.attr_value(gimli::DW_AT_call_line)?.and_then(|line| line.udata_value());
        let (Some(&file), Some(line @ 1..)) = (files.get(&file), line) else { continue };
        let mut ranges = dwarf.die_ranges(unit, entry)?;
        while let Some(code) = ranges.next()? {
            calls.push(Call { code, file, line: line as u32 });
        }
    }
    Ok(calls)
}
