//! The temporary folder of one compilation. The source stands among its headers, so that clang finds those first.

use super::Header;
use crate::toolchain::scratch::{self, Scratch};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

const SOURCE: &str = "gangway-source.cl";
const PRELUDE: &str = "gangway-prelude.h";
const INCLUDED: &str = "included";

pub struct Folder<'a> {
    pub scratch: &'a Scratch<'a>,
    /// Deep enough for every `..` in a header's name to stay inside.
    sources: PathBuf,
}

impl<'a> Folder<'a> {
    pub fn new(scratch: &'a Scratch, source: &[u8], headers: &[Header]) -> io::Result<Folder<'a>> {
        let rise =
            |header: &Header| Path::new(&header.name).components().filter(|&it| it == Component::ParentDir).count();
        let depth = headers.iter().map(rise).max().unwrap_or(0);
        let sources = scratch.path().join(PathBuf::from_iter(vec!["sources"; depth + 1]));
        fs::create_dir_all(&sources)?;
        for Header { name, text } in headers.iter().rev() {
            let path = sources.join(name);
            let written = match path.parent() {
                Some(folder) if Path::new(name).is_relative() => {
                    fs::create_dir_all(folder).and_then(|()| fs::write(&path, text))
                }
                _ => Err(io::Error::other("it is not a relative path")),
            };
            written.map_err(|error| scratch::explain(error, format_args!("a header cannot be named {name:?}")))?;
        }
        fs::write(sources.join(SOURCE), source)?;
        Ok(Folder { scratch, sources })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Before each run of clang, which appends to the list of included files.
    pub fn prepare(&self, prelude: &str) -> io::Result<()> {
        fs::write(self.file(INCLUDED), "")?;
        fs::write(self.sources.join(PRELUDE), prelude)
    }

    /// Has clang compile the prelude and the source, list what they include, and keep this folder's name out of the module.
    pub fn flags(&self) -> [OsString; 11] {
        let around = |before: &str, after: &str| {
            OsString::from_iter([before.as_ref(), self.sources.as_os_str(), after.as_ref()])
        };
        [
            around("-I", ""),
            around("-ffile-prefix-map=", "/="),
            "-Xclang".into(),
            "-sys-header-deps".into(),
            "-Xclang".into(),
            "-header-include-file".into(),
            "-Xclang".into(),
            self.file(INCLUDED).into(),
            "-include".into(),
            self.sources.join(PRELUDE).into(),
            self.sources.join(SOURCE).into(),
        ]
    }

    /// Messages with the headers' own names.
    pub fn hide_in(&self, messages: &str) -> String {
        messages.replace(&format!("{}/", self.sources.display()), "")
    }

    /// The files outside this folder that clang has read.
    pub fn included(&self) -> io::Result<Vec<PathBuf>> {
        let list = fs::read(self.file(INCLUDED))?;
        let paths = list.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(OsStr::from_bytes);
        Ok(paths.map(PathBuf::from).filter(|path| !path.starts_with(self.scratch.path())).collect())
    }
}
