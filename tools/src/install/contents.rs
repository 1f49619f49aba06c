//! What an installation consists of.

use crate::embedded::{self, LINK_NAME, SONAME};
use crate::files::Staged;
use anyhow::{Context, Result};
use std::borrow::Cow;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The package version of ROCr 5.2.3, whose functions the library exports.
const VERSION: &str = "1.5.0";

pub enum Content {
    File(Cow<'static, [u8]>),
    Link(&'static str),
}

/// Each file, by its path below the prefix.
pub fn all(prefix: &Path) -> Result<Vec<(String, Content)>> {
    let prefix = prefix.to_str().filter(|prefix| !prefix.contains([',', ':', ';', '$', '\n']));
    let prefix = prefix.context("build tools cannot take a prefix that has one of , : ; $ or is not UTF-8")?;
    let escape = |c: char| (c.is_whitespace() || "\\\"'#".contains(c)).then_some('\\').into_iter().chain([c]);
    let prefix: String = prefix.chars().flat_map(escape).collect();
    let fill =
        |text: &str| Content::File(text.replace("@VERSION@", VERSION).replace("@PREFIX@", &prefix).into_bytes().into());
    let cmake = "lib/cmake/hsa-runtime64/hsa-runtime64";
    let mut files = vec![
        (format!("lib/{SONAME}"), Content::File(embedded::library().into())),
        (format!("lib/{LINK_NAME}"), Content::Link(SONAME)),
        ("lib/pkgconfig/hsa-runtime64.pc".into(), fill(include_str!("hsa-runtime64.pc"))),
        (format!("{cmake}-config.cmake"), fill(include_str!("hsa-runtime64-config.cmake"))),
        (format!("{cmake}-config-version.cmake"), fill(include_str!("hsa-runtime64-config-version.cmake"))),
    ];
    files.extend(
        embedded::HEADERS.iter().map(|&(name, text)| (format!("include/hsa/{name}"), Content::File(text.into()))),
    );
    Ok(files)
}

impl Content {
    /// Equal to what [`fingerprint`] gives once this is written.
    pub fn fingerprint(&self) -> String {
        match self {
            Content::File(bytes) => blake3::hash(bytes).to_string(),
            Content::Link(target) => format!("-> {target}"),
        }
    }

    pub fn stage(&self, path: &Path) -> Result<Staged> {
        match self {
            Content::File(bytes) => Staged::file(path, &[bytes], Some(Permissions::from_mode(0o644))),
            Content::Link(target) => Staged::link(path, target),
        }
    }
}

/// Tells apart whatever may be at a path. `None` if nothing is.
pub fn fingerprint(path: &Path) -> Result<Option<String>> {
    let Ok(found) = path.symlink_metadata() else { return Ok(None) };
    Ok(Some(if found.is_symlink() {
        format!("-> {}", fs::read_link(path)?.display())
    } else if found.is_file() {
        Content::File(crate::files::read(path)?.into()).fingerprint()
    } else {
        "no file".into()
    }))
}
