//! The record of an installation, by which a later one and `uninstall` know what is ours.

use super::contents::Content;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

pub const PATH: &str = "share/gangway/installed.json";

/// All paths are below the prefix, and the empty one is the prefix itself.
#[derive(Default)]
pub struct Manifest {
    /// Each file's fingerprint.
    pub files: BTreeMap<String, String>,
    /// The folders that were not there before.
    pub folders: BTreeSet<String>,
}

impl Manifest {
    pub fn read(prefix: &Path) -> Result<Option<Manifest>> {
        let path = prefix.join(PATH);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let manifest = Manifest::parse(&crate::files::read(&path)?);
        manifest.map(Some).with_context(|| format!("{} is damaged; remove it, and install again", path.display()))
    }

    fn parse(bytes: &[u8]) -> Option<Manifest> {
        let mut value: Value = serde_json::from_slice(bytes).ok()?;
        let manifest = Manifest {
            files: serde_json::from_value(value.get_mut("files")?.take()).ok()?,
            folders: serde_json::from_value(value.get_mut("folders")?.take()).ok()?,
        };
        let is_below = |path: &String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        manifest.files.keys().chain(&manifest.folders).all(is_below).then_some(manifest)
    }

    pub fn content(&self) -> Content {
        let value = json!({"version": env!("CARGO_PKG_VERSION"), "files": self.files, "folders": self.folders});
        Content::File(format!("{value:#}\n").into_bytes().into())
    }
}
