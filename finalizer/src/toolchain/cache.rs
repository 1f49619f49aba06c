//! The compilers' results on disk, each named by a hash of all that went into it. Whatever goes wrong here only costs time.
//!
//! A result ends in a hash of its name and its contents, so one that is damaged or renamed is never used.

use super::privacy;
use rustix::fs::OFlags;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file with a byte for each [`TALLY_UNIT`] bytes of entries. Appending to it is atomic, and spares most writes a
/// look at every entry.
const TALLY: &str = "gangway-tally";
const TALLY_UNIT: u64 = 4096;
/// Starts the name of an entry that is being written. One that a killed process leaves is removed as any old entry is.
const PARTIAL: &str = "gangway-partial-";

pub struct Cache<'a> {
    folder: &'a Path,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub files: u64,
    pub bytes: u64,
}

/// What an entry holds.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Code,
    /// Metadata, and the key of its code.
    Index,
    /// What OpenCL C was compiled to.
    Module,
    /// OpenCL C that has no file of its own, for debuggers to show.
    Source,
}

impl Kind {
    const ALL: [Kind; 4] = [Kind::Code, Kind::Index, Kind::Module, Kind::Source];

    fn suffix(self) -> &'static str {
        match self {
            Kind::Code => ".so",
            Kind::Index => ".index",
            Kind::Module => ".module",
            Kind::Source => ".cl",
        }
    }
}

struct Entry {
    used: SystemTime,
    bytes: u64,
    path: PathBuf,
}

impl Usage {
    fn of(entries: &[Entry]) -> Usage {
        Usage { files: entries.len() as u64, bytes: entries.iter().map(|entry| entry.bytes).sum() }
    }
}

/// Another process may be clearing the same files.
fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(None) } else { Err(error) })
}

/// An entry's contents without the hash. The folder may once have been open to others, or be in one that is.
fn read_checked(file: &mut File, path: &Path, key: blake3::Hash) -> io::Result<Vec<u8>> {
    let found = file.metadata()?;
    let mut bytes = Vec::new();
    if !found.is_file() {
        return Err(io::Error::other("it is no file"));
    }
    privacy::check(path, &found).map_err(io::Error::other)?;
    file.read_to_end(&mut bytes)?;
    let hash = bytes.split_off(bytes.len().saturating_sub(blake3::OUT_LEN));
    let is_whole = blake3::keyed_hash(key.as_bytes(), &bytes) == hash[..];
    if is_whole { Ok(bytes) } else { Err(io::Error::other("it is damaged")) }
}

impl Cache<'_> {
    /// The cache in a folder, which need not exist.
    pub fn at(folder: &Path) -> Cache<'_> {
        Cache { folder }
    }

    /// Makes the folder if need be, and says why it is not fit for use. One in which another user could put code is not.
    pub fn problem(folder: &Path) -> Option<String> {
        match privacy::make_folder(folder).and_then(|()| folder.metadata()) {
            Ok(found) => privacy::check(folder, &found).err(),
            Err(error) => Some(error.to_string()),
        }
    }

    pub(super) fn open(folder: &Path) -> Option<Cache<'_>> {
        let problem =
            Cache::problem(folder).inspect(|why| log::warn!("not using the cache {}: {why}", folder.display()));
        problem.is_none().then_some(Cache { folder })
    }

    pub fn usage(&self) -> io::Result<Usage> {
        Ok(Usage::of(&self.entries()?))
    }

    /// Removes every entry and no other file, and returns what they took.
    pub fn clear(&self) -> io::Result<Usage> {
        let entries = self.entries()?;
        for path in entries.iter().map(|entry| &entry.path).chain([&self.folder.join(TALLY)]) {
            unless_gone(fs::remove_file(path))?;
        }
        Ok(Usage::of(&entries))
    }

    fn entries(&self) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for file in unless_gone(fs::read_dir(self.folder))?.into_iter().flatten() {
            let file = file?;
            let is_key = |name: &str| {
                Kind::ALL
                    .iter()
                    .filter_map(|kind| name.strip_suffix(kind.suffix()))
                    .any(|key| blake3::Hash::from_hex(key).is_ok())
            };
            if file.file_name().to_str().is_some_and(|name| is_key(name) || name.starts_with(PARTIAL))
                && let Some(found) = unless_gone(file.metadata())?
            {
                entries.push(Entry { used: found.modified()?, bytes: found.len(), path: file.path() });
            }
        }
        Ok(entries)
    }

    fn path(&self, key: blake3::Hash, kind: Kind) -> PathBuf {
        self.folder.join(format!("{key}{}", kind.suffix()))
    }

    /// What `parse` makes of an entry, and its path.
    pub(super) fn read<T, E: Display>(
        &self,
        key: blake3::Hash,
        kind: Kind,
        parse: impl FnOnce(Vec<u8>) -> Result<T, E>,
    ) -> Option<(T, PathBuf)> {
        // Opening a pipe would wait for a writer.
        let path = self.path(key, kind);
        let flags = OFlags::NONBLOCK | OFlags::NOFOLLOW;
        let mut file = File::options().read(true).custom_flags(flags.bits() as i32).open(&path).ok()?;
        let ignore = |error: &dyn Display| log::warn!("ignoring {}: {error}", path.display());
        let bytes = read_checked(&mut file, &path, key).inspect_err(|error| ignore(error)).ok()?;
        // The time only decides what goes first when the cache is full.
        let _ = file.set_modified(SystemTime::now());
        let parsed = parse(bytes).inspect_err(|error| ignore(error));
        Some((parsed.ok()?, path))
    }

    /// The file appears whole or not at all. Returns its path if it does.
    pub(super) fn write(&self, key: blake3::Hash, kind: Kind, bytes: &[u8], limit: u64) -> Option<PathBuf> {
        let write = || -> io::Result<PathBuf> {
            let mut file = tempfile::NamedTempFile::with_prefix_in(PARTIAL, self.folder)?;
            file.write_all(bytes)?;
            if !matches!(kind, Kind::Source) {
                file.write_all(blake3::keyed_hash(key.as_bytes(), bytes).as_bytes())?;
            }
            file.persist(self.path(key, kind))?;
            self.count(bytes.len() as u64, limit).map(|()| self.path(key, kind))
        };
        write().inspect_err(|error| log::warn!("cannot write to the cache {}: {error}", self.folder.display())).ok()
    }

    /// Notes a new entry. If that makes the cache too large, a quarter goes: the entries that were used longest ago.
    fn count(&self, bytes: u64, limit: u64) -> io::Result<()> {
        let mut tally = File::options().append(true).create(true).open(self.folder.join(TALLY))?;
        let is_new = tally.metadata()?.len() == 0;
        tally.write_all(&vec![0; bytes.div_ceil(TALLY_UNIT) as usize])?;
        if !is_new && tally.metadata()?.len() <= limit / TALLY_UNIT {
            return Ok(());
        }
        let mut entries = self.entries()?;
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        let mut total = Usage::of(&entries).bytes;
        // The newest one stays unless it is too large by itself.
        let goal = (limit - limit / 4).max(bytes.min(limit));
        while let Some(oldest) = entries.pop_if(|_| total > goal) {
            unless_gone(fs::remove_file(oldest.path))?;
            total -= oldest.bytes;
        }
        tally.set_len(total.div_ceil(TALLY_UNIT))
    }
}
