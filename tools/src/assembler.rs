//! From a file of HSAIL text to BRIG.

use anyhow::{Result, anyhow};
use std::path::Path;

/// A file's text in UTF-8 with no byte-order mark, and with a line feed after every line.
pub fn normalize(bytes: &[u8]) -> String {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

/// The module has the text's lines, which it says are in `path`.
pub fn assemble(text: &str, path: &Path) -> Result<Vec<u8>> {
    let file = std::path::absolute(path)?;
    let module = gangway_assembler::assemble_with_lines(text, file.as_os_str().as_encoded_bytes());
    module.map_err(|error| in_file(path, error))
}

pub fn assemble_without_lines(text: &str, path: &Path) -> Result<Vec<u8>> {
    gangway_assembler::assemble(text).map_err(|error| in_file(path, error))
}

fn in_file(path: &Path, error: gangway_assembler::Error) -> anyhow::Error {
    anyhow!("{}:{error}", path.display())
}
