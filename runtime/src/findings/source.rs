//! Finds the text of a place's line. A module may name any file, so this is careful about what it reads.

use super::Place;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;

const MAX_FILE_SIZE: u64 = 16 << 20;

/// As it is in the source, without its end.
pub(super) fn whole_line(place: &Place) -> Option<String> {
    if place.source.is_some() {
        return place.source.clone();
    }
    let index = place.line?.checked_sub(1)?;
    let bytes = read_regular_file(place.file.as_ref()?)?;
    let text = decode(&bytes).replace("\r\n", "\n");
    text.split_terminator(['\n', '\r']).nth(index as usize).map(String::from)
}

fn read_regular_file(path: &str) -> Option<Vec<u8>> {
    // Even opening a device or a pipe may have an effect.
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_SIZE)?;
    // The file may have been replaced since, so this neither waits nor trusts the size.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path).ok()?;
    let mut bytes = Vec::new();
    file.take(MAX_FILE_SIZE).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// UTF-8, unless a byte order mark says otherwise.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, _) = bytes.as_chunks();
        String::from_utf16_lossy(&Vec::from_iter(pairs.iter().copied().map(unit)))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustix::fs::{CWD, Mode, mkfifoat};
    use std::path::Path;

    fn line_of(path: &Path, line: u32) -> Option<String> {
        let file = Some(path.display().to_string());
        whole_line(&Place { name: String::new(), file, line: Some(line), source: None })
    }

    #[test]
    fn a_line_is_the_same_however_the_file_was_saved() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let marked = "\u{feff}one\r\n\r\n  thrée";
        let variants: [Vec<u8>; 5] = [
            "one\n\n  thrée\n".into(),
            "one\r\r  thrée\r".into(),
            marked.into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for bytes in variants {
            fs::write(&file, &bytes).unwrap();
            let lines = [0, 1, 2, 3, 4].map(|line| line_of(file.path(), line));
            let expected = [None, Some("one"), Some(""), Some("  thrée"), None];
            assert_eq!(lines.each_ref().map(Option::as_deref), expected, "{bytes:?}");
        }
    }

    #[test]
    fn only_a_regular_file_of_bounded_size_is_read() {
        let folder = tempfile::tempdir().unwrap();
        mkfifoat(CWD, folder.path().join("pipe"), Mode::RUSR).unwrap();
        File::create(folder.path().join("huge")).unwrap().set_len(MAX_FILE_SIZE + 1).unwrap();
        for name in ["pipe", "huge", "missing", "."] {
            assert_eq!(line_of(&folder.path().join(name), 1), None, "{name}");
        }
    }
}
