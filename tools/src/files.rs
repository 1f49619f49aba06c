//! Files that appear whole or not at all.

use crate::output;
use anyhow::{Context, Result};
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use tempfile::{Builder, TempPath};

/// Where the names of open descriptors start.
const DESCRIPTORS: [&str; 3] = ["/dev/fd", "/dev/stderr", "/proc/self/fd"];

/// A finished file beside the path that it is meant for. Dropping it removes it.
pub struct Staged {
    temporary: TempPath,
    path: PathBuf,
}

impl Staged {
    /// `mode` is exact. Without one the file gets what the umask allows.
    pub fn file(path: &Path, parts: &[&[u8]], mode: Option<Permissions>) -> Result<Staged> {
        Staged::make(path, |builder, folder| {
            let mut file = builder.make_in(folder, |path| fs::File::create_new(path))?;
            parts.iter().try_for_each(|part| file.as_file_mut().write_all(part))?;
            mode.map(|mode| file.as_file().set_permissions(mode)).transpose()?;
            Ok(file.into_temp_path())
        })
    }

    pub fn link(path: &Path, target: &str) -> Result<Staged> {
        Staged::make(path, |builder, folder| {
            Ok(builder.make_in(folder, |link| std::os::unix::fs::symlink(target, link))?.into_temp_path())
        })
    }

    fn make(path: &Path, make: impl FnOnce(&mut Builder, &Path) -> io::Result<TempPath>) -> Result<Staged> {
        let folder = path.parent().unwrap_or(path);
        let temporary = make(Builder::new().prefix(".gangway"), folder).with_context(|| cannot_write(path))?;
        Ok(Staged { temporary, path: path.to_owned() })
    }

    /// Where it is until it is committed.
    pub fn temporary(&self) -> &Path {
        &self.temporary
    }

    pub fn commit(self) -> Result<()> {
        self.temporary.persist(&self.path).map_err(|error| error.error).with_context(|| cannot_write(&self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A path that the user named for a result.
pub struct Destination {
    path: PathBuf,
    kind: Kind,
}

enum Kind {
    /// With the mode of the file that it replaces.
    File(Option<Permissions>),
    /// A device, a pipe or an open descriptor, which has to be written and not replaced.
    Stream,
    StandardOutput,
}

impl Destination {
    /// Finds out, before the work is done, whether the result can be written.
    pub fn new(path: &Path) -> Result<Destination> {
        if path.as_os_str() == "-" {
            return Ok(Destination { path: path.to_owned(), kind: Kind::StandardOutput });
        }
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(fs::Metadata::is_dir) || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            anyhow::bail!("{}: it is a folder", cannot_write(path));
        }
        if let Some(file) = &existing {
            // Whatever shares `/dev/null` or a terminal with the report does not get in its way.
            let is_same = |out: rustix::fs::Stat| (out.st_dev, out.st_ino) == (file.dev(), file.ino());
            if !file.file_type().is_char_device() && rustix::fs::fstat(io::stdout()).is_ok_and(is_same) {
                return Ok(Destination { path: path.to_owned(), kind: Kind::StandardOutput });
            }
            let access = rustix::fs::access(path, rustix::fs::Access::WRITE_OK);
            access.map_err(io::Error::from).with_context(|| cannot_write(path))?;
            if !file.is_file() || DESCRIPTORS.iter().any(|start| path.starts_with(start)) {
                return Ok(Destination { path: path.to_owned(), kind: Kind::Stream });
            }
        }
        Staged::file(path.canonicalize().as_deref().unwrap_or(path), &[], None)?;
        let folder = path.parent().unwrap_or(path).join(".").canonicalize().with_context(|| cannot_write(path))?;
        // A link stays, and the file behind it is replaced.
        let path = path.canonicalize().unwrap_or_else(|_| folder.join(path.file_name().unwrap_or_default()));
        Ok(Destination { path, kind: Kind::File(existing.map(|file| file.permissions())) })
    }

    /// Whether writing here would replace that file.
    pub fn replaces(&self, path: &Path) -> bool {
        matches!(self.kind, Kind::File(_)) && path.canonicalize().is_ok_and(|path| path == self.path)
    }

    pub fn collides_with(&self, other: &Destination) -> bool {
        matches!(self.kind, Kind::File(_)) && self.path == other.path
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self.kind, Kind::StandardOutput)
    }

    /// `None` for a stream.
    pub fn stage(&self, parts: &[&[u8]]) -> Result<Option<Staged>> {
        let Kind::File(mode) = &self.kind else { return Ok(None) };
        Staged::file(&self.path, parts, mode.clone()).map(Some)
    }

    /// Does nothing for a file.
    fn stream(&self, parts: &[&[u8]]) -> Result<()> {
        match self.kind {
            Kind::File(_) => Ok(()),
            Kind::StandardOutput => parts.iter().try_for_each(|part| output::print_data(part)),
            Kind::Stream => {
                let stream = fs::File::options().append(true).open(&self.path);
                let written = stream.and_then(|mut stream| parts.iter().try_for_each(|part| stream.write_all(part)));
                written.with_context(|| cannot_write(&self.path))
            }
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        write_all(&[(self, &[bytes])])
    }
}

/// Writes each file from its parts. None is replaced, and no stream written, until all files are ready.
pub fn write_all(files: &[(&Destination, &[&[u8]])]) -> Result<()> {
    let staged: Vec<_> = files.iter().map(|(destination, parts)| destination.stage(parts)).collect::<Result<_>>()?;
    files.iter().try_for_each(|(destination, parts)| destination.stream(parts))?;
    staged.into_iter().flatten().try_for_each(Staged::commit)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
