//! The temporary folder of one compilation. The source stands among its headers, so that clang finds those first.

use super::{Error, Header};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;

const SOURCE: &str = "gangway-source.cl";
const INCLUDED: &str = "included";

pub struct Folder {
    top: TempDir,
    /// Deep enough for every `..` in a header's name to stay inside.
    sources: PathBuf,
}

impl Folder {
    pub fn new(source: &[u8], headers: &[Header]) -> Result<Folder, Error> {
        let top = tempfile::Builder::new().prefix("gangway").tempdir()?;
        let rise =
            |header: &Header| Path::new(&header.name).components().filter(|&it| it == Component::ParentDir).count();
        let depth = headers.iter().map(rise).max().unwrap_or(0);
        let sources = top.path().join(PathBuf::from_iter(vec!["sources"; depth + 1]));
        fs::create_dir_all(&sources)?;
        for Header { name, text } in headers.iter().rev() {
            let path = sources.join(name);
            let written = match path.parent() {
                Some(folder) if Path::new(name).is_relative() => {
                    fs::create_dir_all(folder).and_then(|()| fs::write(&path, text))
                }
                _ => Err(io::Error::other("it is not a relative path")),
            };
            written.map_err(|error| Error::Failed(format!("a header cannot be named {name:?}: {error}")))?;
        }
        fs::write(sources.join(SOURCE), source)?;
        Ok(Folder { top, sources })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.top.path().join(name)
    }

    /// Has clang compile the source, list what that includes, and keep this folder's name out of the module.
    pub fn flags(&self) -> [OsString; 9] {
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
        Ok(paths.map(PathBuf::from).filter(|path| !path.starts_with(self.top.path())).collect())
    }
}
