//! What an installation consists of.

use crate::embedded::{self, DRIVER, ICD, LINK_NAME, SONAME};
use crate::files::Staged;
use anyhow::{Context, Result};
use std::borrow::Cow;
use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The package version of ROCr 5.2.3, whose functions the library exports.
const VERSION: &str = "1.5.0";

/// A folder for an OpenCL loader.
pub const VENDORS: &str = "etc/OpenCL/vendors";

pub enum Content {
    File(Cow<'static, [u8]>),
    Link(String),
}

/// Each file, by its path below the prefix.
pub fn all(prefix: &Path) -> Result<Vec<(String, Content)>> {
    let prefix = prefix.to_str().filter(|prefix| suits_build_tools(prefix)).context(
        "build tools cannot take a prefix that has one of , : ; $ | \\, a lone bracket or a control character, \
        or that is not UTF-8",
    )?;
    let driver = format!("{prefix}/lib/{DRIVER}\n");
    let escape = |c: char| (c.is_whitespace() || "\"'#".contains(c)).then_some('\\').into_iter().chain([c]);
    // pkg-config drops white space at the end of a line, escaped or not.
    let end = prefix.ends_with(char::is_whitespace).then_some('/');
    let prefix: String = prefix.chars().flat_map(escape).chain(end).collect();
    let fill =
        |text: &str| Content::File(text.replace("@VERSION@", VERSION).replace("@PREFIX@", &prefix).into_bytes().into());
    let cmake = "lib/cmake/hsa-runtime64/hsa-runtime64";
    let mut files = vec![
        (format!("lib/{SONAME}"), Content::File(embedded::library().into())),
        (format!("lib/{LINK_NAME}"), Content::Link(SONAME.into())),
        (format!("lib/{DRIVER}"), Content::File(embedded::driver().into())),
        (format!("{VENDORS}/{ICD}"), Content::File(driver.into_bytes().into())),
        ("lib/pkgconfig/hsa-runtime64.pc".into(), fill(include_str!("hsa-runtime64.pc"))),
        (format!("{cmake}-config.cmake"), fill(include_str!("hsa-runtime64-config.cmake"))),
        (format!("{cmake}-config-version.cmake"), fill(include_str!("hsa-runtime64-config-version.cmake"))),
    ];
    files.extend(
        embedded::HEADERS.iter().map(|&(name, text)| (format!("include/hsa/{name}"), Content::File(text.into()))),
    );
    Ok(files)
}

/// Each of these breaks the linker's options, the run path, a CMake list or a Makefile.
fn suits_build_tools(prefix: &str) -> bool {
    let is_paired = prefix.matches('[').count() == prefix.matches(']').count();
    is_paired && !prefix.contains(|c: char| c.is_control() || ",:;$|\\".contains(c))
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
    let found = match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        found => found.with_context(|| format!("cannot read {}", path.display()))?,
    };
    Ok(Some(if found.is_symlink() {
        format!("-> {}", fs::read_link(path)?.display())
    } else if found.is_file() {
        Content::File(crate::files::read(path)?.into()).fingerprint()
    } else {
        "no file".into()
    }))
}
