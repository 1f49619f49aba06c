//! `gangway install` and `gangway uninstall`.

mod changes;
mod contents;
mod manifest;
mod registration;

use crate::embedded::SONAME;
use crate::output::{self, Format};
use anyhow::{Context, Result, bail, ensure};
use changes::Changes;
use contents::{Content, VENDORS, fingerprint};
use manifest::Manifest;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

/// Write the library, the OpenCL driver, the headers, a pkg-config file and a CMake package
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gangway install --prefix ~/gangway
  sudo gangway install --prefix /opt/gangway --register
  cmake -B build -DCMAKE_PREFIX_PATH=$HOME/gangway
  cc app.c $(PKG_CONFIG_PATH=~/gangway/lib/pkgconfig pkg-config --cflags --libs hsa-runtime64)")]
pub struct Install {
    /// The folder that gets lib/, include/, etc/ and share/
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    prefix: PathBuf,
    /// Replace files that are not Gangway's; uninstall brings them back
    #[arg(long)]
    force: bool,
    /// Show the driver to every OpenCL program, by a link in the loader's folder
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = "/etc/OpenCL/vendors")]
    register: Option<PathBuf>,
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
    let prefix = resolve(&arguments.prefix)?;
    let top = arguments.destdir.as_deref().map(resolve).transpose()?;
    let below_top =
        |path: &Path| top.as_ref().map_or(Ok(path.into()), |top| path.strip_prefix("/").map(|it| top.join(it)));
    let root = below_top(&prefix)?;
    let files = contents::all(&prefix)?;
    let recorded = Manifest::read(&root)?;
    let mut earlier = recorded.map_or_else(|| without_record(&root, &files), Ok)?;
    let mut manifest =
        Manifest { folders: earlier.folders.clone(), vendors: earlier.vendors.clone(), ..Manifest::default() };
    // A file of somebody else's that is the same as ours needs no force, but has to be there after `uninstall`.
    let mut theirs = Vec::new();
    let mut foreign = Vec::new();
    for (name, content) in &files {
        let new = content.fingerprint();
        let old = earlier.files.remove(name).filter(|_| earlier.reaches(&root, name));
        if let Some(found) = fingerprint(&root.join(name))?
            && old.is_none_or(|old| found != old && found != new)
        {
            theirs.push(name);
            foreign.extend((found != new).then_some(name));
        }
        manifest.files.insert(name.clone(), new);
    }
    if !foreign.is_empty() && !arguments.force {
        let list: String = foreign.iter().map(|name| format!("\n    {}", root.join(name).display())).collect();
        bail!(
            "these files are not Gangway's, or have changed; choose another prefix, or replace them with --force:{list}"
        );
    }

    let mut changes = Changes::default();
    let names = files.iter().map(|(name, _)| name.as_str()).chain([manifest::PATH]);
    for folder in BTreeSet::from_iter(names.flat_map(|name| Path::new(name).ancestors().skip(1))) {
        let path = root.join(folder);
        top.as_deref().map(|top| check_inside(top, &path)).transpose()?;
        manifest.folders.extend((!path.is_dir()).then(|| folder.display().to_string()));
        manifest.links.extend(path.is_symlink().then(|| folder.display().to_string()));
        changes.make_folder(&path)?;
    }
    let vendors = arguments.register.as_deref().map(resolve).transpose()?;
    if let Some(folder) = vendors.as_ref().filter(|&folder| *folder != prefix.join(VENDORS)) {
        manifest.vendors.insert(folder.to_str().context("the folder for --register is not UTF-8")?.into());
        let folder = below_top(folder)?;
        top.as_deref().map(|top| check_inside(top, &folder)).transpose()?;
        registration::add(&mut changes, &folder, &prefix)?;
    }
    // All that is likely to fail comes before anything is replaced, and the record comes last.
    let record = (manifest::PATH.to_owned(), manifest.content());
    let mut staged = Vec::new();
    for (name, content) in files.iter().chain([&record]) {
        staged.push((changes.stage(content, &root.join(name))?, name));
    }
    // What is left of the earlier installation is what this version no longer has.
    remove_files(&mut changes, &root, &earlier)?;
    let mut waiting = BTreeMap::new();
    for (temporary, name) in staged {
        let path = root.join(name);
        if theirs.contains(&name) {
            let aside = set_aside(&path, waiting_for(&path).count());
            changes.rename(&path, waiting.entry(name).or_insert(aside))?;
        } else if is_there(&path) {
            changes.remove(&path)?;
        }
        changes.rename(&temporary, &path)?;
    }
    changes.keep();

    let shown = prefix.to_string_lossy();
    arguments.format.print(
        || json!({"prefix": shown, "files": Vec::from_iter(manifest.files.keys()), "replaced": foreign, "registered": manifest.vendors}),
        || {
            let mut lines = vec![format!("Installed {} in {}", output::count(files.len(), "file"), root.display())];
            lines.extend(foreign.iter().map(|name| format!("  replaced {name}, now {}", waiting[name].display())));
            lines.extend(manifest.vendors.iter().map(|folder| format!("  registered in {folder}")));
            lines.push(format!("  for OpenCL:      OCL_ICD_VENDORS={}", for_shell(&format!("{shown}/{VENDORS}"))));
            lines.push(format!("  for CMake:       -DCMAKE_PREFIX_PATH={}", for_shell(&shown)));
            lines.push(format!("  for pkg-config:  PKG_CONFIG_PATH={}", for_shell(&format!("{shown}/lib/pkgconfig"))));
            lines
        },
    )
}

/// An absolute path with no `..`, which would depend on a folder that may go, or lead out of `--destdir`.
fn resolve(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir {
            resolved = resolved.canonicalize().unwrap_or(resolved);
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    Ok(resolved)
}

/// Refuses a folder that a link takes out of `--destdir`.
fn check_inside(top: &Path, folder: &Path) -> Result<()> {
    let existing = folder.ancestors().take_while(|it| it.starts_with(top)).find_map(|it| it.canonicalize().ok());
    let is_inside = existing.zip(top.canonicalize().ok()).is_none_or(|(found, top)| found.starts_with(top));
    ensure!(is_inside, "{} leads out of {}", folder.display(), top.display());
    Ok(())
}

/// Where this very library is, an installation has lost its record or was interrupted. Its files are ours.
fn without_record(root: &Path, files: &[(String, Content)]) -> Result<Manifest> {
    let files = BTreeMap::from_iter(files.iter().map(|(name, content)| (name.clone(), content.fingerprint())));
    let library = format!("lib/{SONAME}");
    let is_ours = fingerprint(&root.join(&library))?.as_ref() == files.get(&library);
    Ok(if is_ours { Manifest { files, ..Manifest::default() } } else { Manifest::default() })
}

fn for_shell(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

pub fn uninstall(arguments: &Uninstall) -> Result<()> {
    let root = &resolve(&arguments.prefix)?;
    let manifest = Manifest::read(root)?.with_context(|| format!("Gangway is not installed in {}", root.display()))?;
    let mut changes = Changes::default();
    let Removal { removed, restored, kept, aside } = remove_files(&mut changes, root, &manifest)?;
    let mut unlinked = Vec::new();
    for folder in &manifest.vendors {
        unlinked
            .extend(registration::remove(&mut changes, folder.as_ref(), root)?.map(|link| link.display().to_string()));
    }
    changes.remove(&root.join(manifest::PATH))?;
    changes.keep();
    // A folder that holds other files by now stays.
    for folder in manifest.folders.iter().rev().filter(|folder| manifest.reaches(root, folder)) {
        let _ = fs::remove_dir(root.join(folder));
    }
    let prefix = root.to_string_lossy();
    arguments.format.print(
        || json!({
            "prefix": prefix, "removed": removed, "restored": restored, "kept": kept, "aside": aside, "unlinked": unlinked
        }),
        || {
            let mut lines = vec![format!("Removed {} from {prefix}", output::count(removed.len(), "file"))];
            lines.extend(unlinked.iter().map(|link| format!("  removed the link {link}")));
            lines.extend(restored.iter().map(|name| format!("  brought back the earlier {name}")));
            lines.extend(kept.iter().map(|name| format!("  kept {name}, which has changed")));
            lines.extend(aside.iter().map(|name| format!("  kept {name}, which install had set aside")));
            lines
        },
    )
}

#[derive(Default)]
struct Removal<'a> {
    removed: Vec<&'a str>,
    restored: Vec<&'a str>,
    kept: Vec<&'a str>,
    /// Files that were set aside, and whose place is taken.
    aside: Vec<String>,
}

fn remove_files<'a>(changes: &mut Changes, root: &Path, manifest: &'a Manifest) -> Result<Removal<'a>> {
    let mut removal = Removal::default();
    for (name, ours) in &manifest.files {
        let path = root.join(name);
        let is_reached = manifest.reaches(root, name);
        match fingerprint(&path)? {
            Some(found) if found != *ours || !is_reached => removal.kept.push(name),
            Some(_) => {
                changes.remove(&path)?;
                removal.removed.push(name);
            }
            None => {}
        }
        for number in Vec::from_iter(waiting_for(&path)) {
            if is_reached && !is_there(&path) {
                changes.rename(&set_aside(&path, number), &path)?;
                removal.restored.push(name);
            } else {
                removal.aside.push(set_aside(Path::new(name), number).display().to_string());
            }
        }
    }
    Ok(removal)
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The numbers of the files that have been set aside from a path. The first was there before Gangway.
fn waiting_for(path: &Path) -> impl Iterator<Item = usize> {
    (0..).take_while(|&number| is_there(&set_aside(path, number)))
}

/// Where a replaced file waits. The name is hidden, so that `ldconfig` does not take it for a library.
fn set_aside(path: &Path, number: usize) -> PathBuf {
    let end = if number == 0 { String::new() } else { format!("-{}", number + 1) };
    path.with_file_name(format!(".{}.before-gangway{end}", path.file_name().unwrap_or_default().display()))
}
