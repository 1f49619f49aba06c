//! Code objects on disk, each named by a hash of all that went into its code. Whatever goes wrong here only costs time.

use gangway_code_object::CodeObject;
use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

pub struct Cache<'a> {
    folder: &'a Path,
}

impl Cache<'_> {
    /// Makes the folder if need be. One in which another user could put code is not used.
    pub fn open(folder: &Path) -> Option<Cache<'_>> {
        let check = || {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            let metadata = folder.metadata()?;
            if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
                return Err(io::Error::other("another user can write there"));
            }
            Ok(Cache { folder })
        };
        check().inspect_err(|error| log::warn!("not using the cache {}: {error}", folder.display())).ok()
    }

    fn path(&self, key: blake3::Hash) -> PathBuf {
        self.folder.join(format!("{key}.so"))
    }

    pub fn read(&self, key: blake3::Hash) -> Option<CodeObject> {
        let path = self.path(key);
        let object = CodeObject::parse(std::fs::read(&path).ok()?);
        object.inspect_err(|error| log::warn!("ignoring {}: {error}", path.display())).ok()
    }

    /// The file appears whole or not at all.
    pub fn write(&self, key: blake3::Hash, object: &CodeObject) {
        let write = || -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(self.folder)?;
            file.write_all(object.bytes())?;
            file.persist(self.path(key))?;
            Ok(())
        };
        write().unwrap_or_else(|error| log::warn!("cannot write to the cache {}: {error}", self.folder.display()));
    }
}
