//! `gangway install` and `gangway uninstall`.

mod contents;
mod manifest;

use crate::files::Staged;
use crate::output::{self, Format};
use anyhow::{Context, Result, bail};
use contents::{Content, fingerprint};
use manifest::Manifest;
use serde_json::json;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Write the library, the headers, a pkg-config file and a CMake package
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gangway install --prefix ~/gangway
  cmake -B build -DCMAKE_PREFIX_PATH=$HOME/gangway
  cc app.c $(PKG_CONFIG_PATH=~/gangway/lib/pkgconfig pkg-config --cflags --libs hsa-runtime64)")]
pub struct Install {
    /// The folder that gets lib/, include/ and share/
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    prefix: PathBuf,
    /// Replace files that are not Gangway's; uninstall brings them back
    #[arg(long)]
    force: bool,
    /// Write below this folder as if it were the root, to build a package
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    destdir: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

/// Remove what install wrote, and bring back what it replaced
#[derive(clap::Args)]
#[command(after_help = "\
Files that have changed since they were installed stay.

Examples:
  gangway uninstall --prefix ~/gangway")]
pub struct Uninstall {
    /// The folder that install was given
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    prefix: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn install(arguments: &Install) -> Result<()> {
    let prefix = std::path::absolute(&arguments.prefix)?;
    let root =
        arguments.destdir.as_ref().map_or(Ok(prefix.clone()), |top| prefix.strip_prefix("/").map(|it| top.join(it)))?;
    let (files, mut earlier) = (contents::all(&prefix)?, Manifest::read(&root)?.unwrap_or_default());
    let mut manifest = Manifest { folders: earlier.folders.clone(), ..Manifest::default() };
    let mut foreign = Vec::new();
    for (name, content) in &files {
        let (new, old) = (content.fingerprint(), earlier.files.remove(name));
        if fingerprint(&root.join(name))?.is_some_and(|found| found != new && Some(&found) != old.as_ref()) {
            foreign.push(name);
        }
        manifest.files.insert(name.clone(), new);
    }
    if !foreign.is_empty() && !arguments.force {
        let list: String = foreign.iter().map(|name| format!("\n    {}", root.join(name).display())).collect();
        bail!(
            "these files are not Gangway's, or have changed; choose another prefix, or replace them with --force:{list}"
        );
    }

    let staged = stage(&root, &files, &mut manifest);
    let staged = staged.inspect_err(|_| remove_folders(&root, &(&manifest.folders - &earlier.folders)))?;
    for path in foreign.iter().map(|name| root.join(name)) {
        // The first file to be set aside is the one that was there before Gangway.
        if set_aside(&path).symlink_metadata().is_err() {
            fs::rename(&path, set_aside(&path)).with_context(|| format!("cannot move {} aside", path.display()))?;
        }
    }
    staged.into_iter().try_for_each(Staged::commit)?;
    // What is left of the earlier installation is what this version no longer has.
    remove_files(&root, &earlier)?;

    let shown = prefix.to_string_lossy();
    arguments.format.print(
        || json!({"prefix": shown, "files": Vec::from_iter(manifest.files.keys()), "replaced": foreign}),
        || {
            let mut lines = vec![format!("Installed {} in {}", output::count(files.len(), "file"), root.display())];
            lines.extend(foreign.iter().map(|name| format!("  replaced {name}")));
            lines.push(format!("  for CMake:       -DCMAKE_PREFIX_PATH={shown}"));
            lines.push(format!("  for pkg-config:  PKG_CONFIG_PATH={}", prefix.join("lib/pkgconfig").display()));
            lines
        },
    )
}

/// Does all that is likely to fail, and replaces nothing. The manifest comes last.
fn stage(root: &Path, files: &[(String, Content)], manifest: &mut Manifest) -> Result<Vec<Staged>> {
    let names = files.iter().map(|(name, _)| name.as_str()).chain([manifest::PATH]);
    for folder in BTreeSet::from_iter(names.flat_map(|name| Path::new(name).ancestors().skip(1))) {
        let path = root.join(folder);
        if !path.is_dir() {
            fs::create_dir_all(&path).with_context(|| format!("cannot make the folder {}", path.display()))?;
            manifest.folders.insert(folder.display().to_string());
        }
    }
    let files = files.iter().map(|(name, content)| content.stage(&root.join(name)));
    files.chain([manifest.content().stage(&root.join(manifest::PATH))]).collect()
}

pub fn uninstall(arguments: &Uninstall) -> Result<()> {
    let root = &std::path::absolute(&arguments.prefix)?;
    let manifest = Manifest::read(root)?.with_context(|| format!("Gangway is not installed in {}", root.display()))?;
    let Removal { removed, restored, kept } = remove_files(root, &manifest)?;
    remove(&root.join(manifest::PATH))?;
    remove_folders(root, &manifest.folders);
    arguments.format.print(
        || json!({"prefix": root.to_string_lossy(), "removed": removed, "restored": restored, "kept": kept}),
        || {
            let mut lines = vec![format!("Removed {} from {}", output::count(removed.len(), "file"), root.display())];
            lines.extend(restored.iter().map(|name| format!("  brought back the earlier {name}")));
            lines.extend(kept.iter().map(|name| format!("  kept {name}, which has changed")));
            lines
        },
    )
}

#[derive(Default)]
struct Removal<'a> {
    removed: Vec<&'a str>,
    restored: Vec<&'a str>,
    kept: Vec<&'a str>,
}

fn remove_files<'a>(root: &Path, manifest: &'a Manifest) -> Result<Removal<'a>> {
    let mut removal = Removal::default();
    for (name, ours) in &manifest.files {
        let path = root.join(name);
        match fingerprint(&path)? {
            Some(found) if found != *ours => {
                removal.kept.push(name);
                continue;
            }
            Some(_) => {
                remove(&path)?;
                removal.removed.push(name);
            }
            None => {}
        }
        if set_aside(&path).symlink_metadata().is_ok() {
            fs::rename(set_aside(&path), &path).with_context(|| format!("cannot bring back {}", path.display()))?;
            removal.restored.push(name);
        }
    }
    Ok(removal)
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}

/// A folder that holds other files by now stays.
fn remove_folders(root: &Path, folders: &BTreeSet<String>) {
    for folder in folders.iter().rev() {
        let _ = fs::remove_dir(root.join(folder));
    }
}

/// Where a replaced file waits. The name is hidden, so that `ldconfig` does not take it for a library.
fn set_aside(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.before-gangway", path.file_name().unwrap_or_default().display()))
}
