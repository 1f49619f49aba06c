//! Changes to a prefix that are made all together or not at all.

use super::contents::Content;
use crate::files::Staged;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// Dropping this undoes them, unless they are kept.
#[derive(Default)]
pub struct Changes {
    folders: Vec<PathBuf>,
    /// From where to where.
    moves: Vec<(PathBuf, PathBuf)>,
    /// The temporary names of new files and of removed ones. Whatever has one in the end is deleted.
    temporaries: Vec<Staged>,
}

impl Changes {
    /// Makes those above it too.
    pub fn make_folder(&mut self, path: &Path) -> Result<()> {
        let missing = path.ancestors().take_while(|folder| !folder.is_dir());
        for folder in Vec::from_iter(missing).into_iter().rev() {
            fs::create_dir(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
            self.folders.push(folder.into());
        }
        Ok(())
    }

    /// Writes a file beside `path`, and returns where.
    pub fn stage(&mut self, content: &Content, path: &Path) -> Result<PathBuf> {
        Ok(self.temporaries.push_mut(content.stage(path)?).temporary().into())
    }

    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        fs::rename(from, to).with_context(|| format!("cannot move {} to {}", from.display(), to.display()))?;
        self.moves.push((from.into(), to.into()));
        Ok(())
    }

    pub fn remove(&mut self, path: &Path) -> Result<()> {
        let temporary = self.stage(&Content::File(Vec::new().into()), path)?;
        self.rename(path, &temporary)
    }

    pub fn keep(mut self) {
        self.moves.clear();
        self.folders.clear();
    }
}

impl Drop for Changes {
    fn drop(&mut self) {
        // If one cannot be undone, undoing those before it could overwrite a file.
        let _ = self.moves.iter().rev().try_for_each(|(from, to)| fs::rename(to, from));
        self.temporaries.clear();
        for folder in self.folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}
