//! The option string of an OpenCL build, split as other drivers split it.
//!
//! White space separates words. Double quotes hold a word together, and are removed. A backslash makes a double quote,
//! a backslash or white space an ordinary character, and before anything else it is one itself. Single quotes and `#`
//! mean nothing, so `-DC='\n'` defines a character literal.
#![forbid(unsafe_code)]

pub mod extensions;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// The value of one of these is the rest of its word, or else the next word.
const JOINED_OR_SEPARATE: [&str; 3] = ["-D", "-U", "-I"];
/// The value of one of these is the next word.
const SEPARATE: [&str; 2] = ["-s", "-x"];

#[derive(Debug, PartialEq, Eq)]
pub enum BuildOption {
    /// One word, such as `-w` or `-cl-std=CL3.0`.
    Flag(String),
    /// The value need not be UTF-8.
    Valued { name: &'static str, value: OsString },
}

/// The error is a sentence for the build log.
pub fn parse(text: &[u8]) -> Result<Vec<BuildOption>, String> {
    let mut words = split(text)?.into_iter();
    let mut options = Vec::new();
    while let Some(word) = words.next() {
        let joined = JOINED_OR_SEPARATE.into_iter().find(|name| word.starts_with(name.as_bytes()));
        let Some(name) = joined.or(SEPARATE.into_iter().find(|name| word == name.as_bytes())) else {
            options.push(BuildOption::Flag(String::from_utf8_lossy(&word).into_owned()));
            continue;
        };
        let value = match &word[name.len()..] {
            [] => words.next().ok_or_else(|| format!("the build option {name} needs a value"))?,
            rest => rest.to_vec(),
        };
        options.push(BuildOption::Valued { name, value: OsString::from_vec(value) });
    }
    Ok(options)
}

/// The options that take no separate value. A string that does not [`parse`] has none.
pub fn flags(text: &[u8]) -> Vec<String> {
    let flag = |option| match option {
        BuildOption::Flag(flag) => Some(flag),
        BuildOption::Valued { .. } => None,
    };
    parse(text).into_iter().flatten().filter_map(flag).collect()
}

/// Spells a word so that it is read back unchanged.
pub fn quote(word: &OsStr) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in word.as_bytes() {
        if matches!(byte, b'"' | b'\\') {
            quoted.push(b'\\');
        }
        quoted.push(byte);
    }
    quoted.push(b'"');
    quoted
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'\x0b'
}

fn split(text: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let mut words = Vec::new();
    // `None` between words. `""` is a word, though an empty one.
    let mut word: Option<Vec<u8>> = None;
    let mut is_quoted = false;
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        if is_space(byte) && !is_quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => {
                let escaped = bytes.next_if(|&next| matches!(next, b'"' | b'\\') || is_space(next));
                word.push(escaped.unwrap_or(byte));
            }
            _ => word.push(byte),
        }
    }
    if is_quoted {
        return Err("the build options end inside a quotation".into());
    }
    words.extend(word);
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn define(value: &[u8]) -> BuildOption {
        BuildOption::Valued { name: "-D", value: OsStr::from_bytes(value).into() }
    }

    #[test]
    fn only_double_quotes_and_their_escapes_are_removed() {
        for (text, value) in [
            (r#"-DX="a b""#, "X=a b"),
            (r#""-DX=a b""#, "X=a b"),
            (r#"-D "X=a -g b""#, "X=a -g b"),
            (r#"-DX=\"ab\""#, r#"X="ab""#),
            (r#"-DX="\"a b\"""#, r#"X="a b""#),
            (r#"-DX="2 * "'b'"#, "X=2 * 'b'"),
            (r"-DX=a\ b", "X=a b"),
            (r"-DX=a\\b", r"X=a\b"),
            (r"-DX='\n'", r"X='\n'"),
            (r"-DX=a\", r"X=a\"),
            ("\t-D\r\nX=#$`\n", "X=#$`"),
        ] {
            assert_eq!(parse(text.as_bytes()), Ok(vec![define(value.as_bytes())]), "{text}");
        }
    }

    #[test]
    fn a_value_is_no_flag_and_nothing_is_a_comment() {
        assert_eq!(flags(br#"-I -g -s -g -DX="a -g b" #c -w"#), ["#c", "-w"]);
    }

    #[test]
    fn a_quoted_word_comes_back() {
        let value = b"X=\"\\\" '\xe9' \\";
        let text = [b"-D ", &quote(OsStr::from_bytes(value))[..]].concat();
        assert_eq!(parse(&text), Ok(vec![define(value)]));
    }

    #[test]
    fn what_is_unfinished_is_refused() {
        for text in ["-w -D", "-I", "-s", "-DX=\"a"] {
            assert!(parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
