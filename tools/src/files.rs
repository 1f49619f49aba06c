//! Files that appear whole or not at all.

use anyhow::{Context, Result};
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::{Builder, TempPath};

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
    /// A device or a pipe, such as `/dev/null`, which has to be written and not replaced.
    is_stream: bool,
    mode: Option<Permissions>,
}

impl Destination {
    /// Finds out, before the work is done, whether the result can be written.
    pub fn new(path: &Path) -> Result<Destination> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(fs::Metadata::is_dir) || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            anyhow::bail!("{}: it is a folder", cannot_write(path));
        }
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return Ok(Destination { path: path.to_owned(), is_stream: true, mode: None });
        }
        if existing.is_some() {
            let access = rustix::fs::access(path, rustix::fs::Access::WRITE_OK);
            access.map_err(io::Error::from).with_context(|| cannot_write(path))?;
        }
        Staged::file(path.canonicalize().as_deref().unwrap_or(path), &[], None)?;
        let folder = path.parent().unwrap_or(path).join(".").canonicalize().with_context(|| cannot_write(path))?;
        // A link stays, and the file behind it is replaced.
        let path = path.canonicalize().unwrap_or_else(|_| folder.join(path.file_name().unwrap_or_default()));
        Ok(Destination { path, is_stream: false, mode: existing.map(|file| file.permissions()) })
    }

    /// Whether writing here would replace that file.
    pub fn replaces(&self, path: &Path) -> bool {
        !self.is_stream && path.canonicalize().is_ok_and(|path| path == self.path)
    }

    pub fn collides_with(&self, other: &Destination) -> bool {
        !self.is_stream && self.path == other.path
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        write_all(&[(self, &[bytes])])
    }
}

/// Writes each file from its parts. None is replaced until all are ready.
pub fn write_all(files: &[(&Destination, &[&[u8]])]) -> Result<()> {
    let mut staged = Vec::new();
    for (Destination { path, is_stream, mode }, parts) in files {
        if *is_stream {
            let stream = fs::File::options().write(true).open(path);
            let written = stream.and_then(|mut stream| parts.iter().try_for_each(|part| stream.write_all(part)));
            written.with_context(|| cannot_write(path))?;
        } else {
            staged.push(Staged::file(path, parts, mode.clone())?);
        }
    }
    staged.into_iter().try_for_each(Staged::commit)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
