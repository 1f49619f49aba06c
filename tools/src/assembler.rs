//! From HSAIL text to BRIG, by way of `HSAILasm`.

use anyhow::{Context, Result, anyhow};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

pub fn find() -> Result<PathBuf> {
    which::which("HSAILasm")
        .map_err(|_| anyhow!("HSAILasm, which reads HSAIL text, is not in PATH; install the package hsail-tools"))
}

/// A file's text as the assembler needs it: UTF-8 with no byte-order mark, and a line feed after every line.
pub fn normalize(bytes: &[u8]) -> String {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

/// The module has a debug section with the text's lines, which it says are in `path`, unless the assembler
/// cannot write one.
pub fn assemble(text: &str, path: &Path) -> Result<Vec<u8>> {
    // The assembler splits its arguments at spaces, and records the name that it read. So it reads standard input under
    // a name as long as the real one, which then takes its place.
    const INPUT: &str = "/dev/fd/0";
    let mut name = std::path::absolute(path)?.into_os_string().into_encoded_bytes();
    while name.len() < INPUT.len() {
        name.insert(0, b'/');
    }
    let stand_in = format!("{INPUT:/>width$}", width = name.len());
    let assembler = std::path::absolute(find()?)?;
    let run = |flags| call(&assembler, flags, text).with_context(|| format!("cannot run {}", assembler.display()));
    let flags = ["-g", &stand_in];
    let (status, mut output) = match run(&flags)? {
        // Writing the debug section crashes it if a kernel or function has no instruction.
        (status, _) if status.code().is_none() => run(&flags[1..])?,
        outcome => outcome,
    };
    if status.success() {
        let places = output.windows(name.len()).enumerate().filter(|(_, bytes)| *bytes == stand_in.as_bytes());
        for at in Vec::from_iter(places.map(|(at, _)| at)) {
            output[at..][..name.len()].copy_from_slice(&name);
        }
        return Ok(output);
    }
    let said = String::from_utf8_lossy(&output);
    let path = path.display();
    Err(match (said.lines().find_map(located), said.lines().rfind(|line| !line.trim().is_empty())) {
        (Some((line, column, message)), _) => anyhow!("{path}:{line}:{column}: {message}{}", quote(text, line, column)),
        (None, Some(message)) if status.code().is_some() => anyhow!("{path}: {message}"),
        (None, _) => anyhow!("{path}: HSAILasm failed ({status})"),
    })
}

/// The output is the module, or else what the assembler said.
fn call(assembler: &Path, arguments: &[&str], text: &str) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut input = tempfile::tempfile()?;
    let mut output = tempfile::tempfile()?;
    input.write_all(text.as_bytes())?;
    let mut command = Command::new(assembler);
    // It records its folder too, and a module should not depend on where it was made.
    command.args(arguments).args(["-o", "/dev/fd/1"]).current_dir("/");
    let result = command.stdin(input).stdout(output.try_clone()?).output()?;
    let mut bytes = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut bytes)?;
    bytes.extend(if result.status.success() { Vec::new() } else { result.stderr });
    Ok((result.status, bytes))
}

/// Reads `input(LINE,COLUMN): MESSAGE`.
fn located(said: &str) -> Option<(usize, usize, &str)> {
    let (place, message) = said.strip_prefix("input(")?.split_once("): ")?;
    let (line, column) = place.split_once(',')?;
    Some((line.parse().ok()?, column.parse().ok()?, message))
}

/// The line, and a mark under the column, which counts bytes.
fn quote(text: &str, line: usize, column: usize) -> String {
    let Some(line) = text.lines().nth(line.saturating_sub(1)) else { return String::new() };
    let before = line[..line.floor_char_boundary(column.saturating_sub(1))].trim_start().chars().count();
    format!("\n    {}\n    {}^", line.trim().replace(char::is_control, " "), " ".repeat(before))
}
