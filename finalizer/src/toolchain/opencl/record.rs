//! A compilation in the cache: its result, and the state of every file that could change it.
//!
//! An entry is CBOR.

use super::Compiled;
use gangway_code_object::ByteBuf;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A text with one of these depends on more than the files that it includes.
const VOLATILE: &[&str] = &["__DATE__", "__TIME__", "__TIMESTAMP__", "__has_include"];

/// The hash of a file, or `None` where there is none.
type State = Option<[u8; blake3::OUT_LEN]>;

pub struct Record {
    pub compiled: Compiled,
    files: Vec<(PathBuf, State)>,
}

impl Record {
    pub fn parse(bytes: Vec<u8>) -> Result<Record, String> {
        let (module, log, files): (ByteBuf, _, _) =
            ciborium::from_reader(&bytes[..]).map_err(|error| error.to_string())?;
        Ok(Record { compiled: Compiled { module: module.into_vec(), log }, files })
    }

    pub fn is_current(&self) -> bool {
        self.files.iter().all(|(path, known)| state(path) == *known)
    }
}

/// The entry for a compilation that began at `start`, unless it might not give the same result again.
pub fn make<'a>(
    compiled: &Compiled,
    mut texts: impl Iterator<Item = &'a [u8]>,
    included: &[PathBuf],
    search: &[PathBuf],
    start: SystemTime,
) -> Option<Vec<u8>> {
    let files = Vec::from_iter(candidates(included, search).into_iter().map(|path| (path.clone(), state(&path))));
    let is_new = |path: &Path| {
        let changed = path.metadata().and_then(|file| file.modified());
        changed.is_ok_and(|time| (start..=SystemTime::now()).contains(&time))
    };
    if texts.any(is_volatile)
        || included.iter().any(|path| contents(path).is_none_or(|text| is_volatile(&text)))
        || files.iter().any(|(path, state)| state.is_some() && is_new(path))
    {
        return None;
    }
    let mut bytes = Vec::new();
    ciborium::into_writer(&(ByteBuf::from(&compiled.module[..]), &compiled.log, files), &mut bytes).ok()?;
    Some(bytes)
}

/// The included files, and every path at which a new file could take the place of one.
fn candidates(included: &[PathBuf], search: &[PathBuf]) -> BTreeSet<PathBuf> {
    let homes = included.iter().filter_map(|path| path.parent());
    let folders = BTreeSet::from_iter(search.iter().map(PathBuf::as_path).chain(homes));
    let names = included.iter().flat_map(|path| folders.iter().filter_map(|folder| path.strip_prefix(folder).ok()));
    names.flat_map(|name| folders.iter().map(move |folder| folder.join(name))).collect()
}

fn contents(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| std::fs::read(path).ok())?
}

fn state(path: &Path) -> State {
    contents(path).map(|text| blake3::hash(&text).into())
}

fn is_volatile(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    VOLATILE.iter().any(|word| text.contains(word))
}
