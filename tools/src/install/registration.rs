//! The link in an OpenCL loader's folder, by which every program finds the driver.

use super::changes::Changes;
use super::contents::{Content, VENDORS};
use crate::embedded::ICD;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

fn target(prefix: &Path) -> PathBuf {
    prefix.join(VENDORS).join(ICD)
}

fn is_ours(link: &Path, prefix: &Path) -> bool {
    link.read_link().is_ok_and(|found| found == target(prefix))
}

pub fn add(changes: &mut Changes, folder: &Path, prefix: &Path) -> Result<()> {
    let link = folder.join(ICD);
    if is_ours(&link, prefix) {
        return Ok(());
    }
    ensure!(!super::is_there(&link), "{} is in the way; uninstall what it belongs to, or remove it", link.display());
    changes.make_folder(folder)?;
    let staged = changes.stage(&Content::Link(target(prefix).display().to_string()), &link)?;
    changes.rename(&staged, &link)
}

/// Leaves a link that leads elsewhere by now. Returns the one that it removed.
pub fn remove(changes: &mut Changes, folder: &Path, prefix: &Path) -> Result<Option<PathBuf>> {
    let link = folder.join(ICD);
    is_ours(&link, prefix).then(|| changes.remove(&link).map(|()| link)).transpose()
}
