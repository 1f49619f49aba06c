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
    /// The folders that were symbolic links at the time.
    pub links: BTreeSet<String>,
    /// The OpenCL loaders' folders that were given a link. These alone are absolute paths.
    pub vendors: BTreeSet<String>,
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
            links: serde_json::from_value(value.get_mut("links").map_or(json!([]), Value::take)).ok()?,
            vendors: serde_json::from_value(value.get_mut("vendors").map_or(json!([]), Value::take)).ok()?,
        };
        let is_below = |path: &String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let has_names = !manifest.files.contains_key("") && !manifest.files.contains_key(PATH);
        (has_names && manifest.files.keys().chain(&manifest.folders).all(is_below)).then_some(manifest)
    }

    /// Whether a path still leads where it did. Behind a link that has come since, all is somebody else's.
    pub fn reaches(&self, prefix: &Path, name: &str) -> bool {
        let mut folders = Path::new(name).ancestors().skip(1).filter_map(Path::to_str);
        folders.all(|folder| folder.is_empty() || self.links.contains(folder) || !prefix.join(folder).is_symlink())
    }

    pub fn content(&self) -> Content {
        let Manifest { files, folders, links, vendors } = self;
        let value = json!({
            "version": env!("CARGO_PKG_VERSION"), "files": files, "folders": folders, "links": links, "vendors": vendors
        });
        Content::File(format!("{value:#}\n").into_bytes().into())
    }
}
