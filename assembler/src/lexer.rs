//! Cuts text into tokens, one at a time.

use crate::error::{Result, refuse};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, or an opcode with its modifiers up to a parenthesis.
    Word,
    /// `&name`
    Global,
    /// `%name`
    Local,
    /// `@name`
    Label,
    /// A register, or a word such as `$full`.
    Dollar,
    /// Whatever starts as a number does. That includes a geometry such as `2d`.
    Number,
    /// With its quotes and escapes.
    String,
    Punctuation,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    /// A byte offset in the whole text.
    pub at: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.at + self.text.len()
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind == Kind::End { out.write_str("the end of the text") } else { write!(out, "`{}`", self.text) }
    }
}

/// The first token at or after an offset.
pub fn token_from(text: &str, from: usize) -> Result<Token<'_>> {
    let at = skip_blanks(text, from)?;
    let rest = &text[at..];
    let (kind, length) = match rest.as_bytes() {
        // An error at the end is shown after the last token.
        [] => return Ok(Token { kind: Kind::End, text: "", at: from }),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, word_length(rest)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
        [b'&', ..] => (Kind::Global, name_length(rest, at)?),
        [b'%', ..] => (Kind::Local, name_length(rest, at)?),
        [b'@', ..] => (Kind::Label, name_length(rest, at)?),
        [b'$', ..] => (Kind::Dollar, name_length(rest, at)?),
        [b'"', ..] => (Kind::String, string_length(rest, at)?),
        [first, ..] if b"(){}[],;:=+-".contains(first) => (Kind::Punctuation, 1),
        _ => {
            let stray = rest.chars().next().unwrap_or_default();
            refuse!(at, "the character {stray:?} (U+{:04X}) has no meaning in HSAIL", u32::from(stray))
        }
    };
    Ok(Token { kind, text: &rest[..length], at })
}

/// Skips white space and comments.
fn skip_blanks(text: &str, mut at: usize) -> Result<usize> {
    loop {
        let rest = &text[at..];
        at += match rest.as_bytes() {
            [b' ' | b'\t'..=b'\r', ..] => 1,
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(length) => length + 4,
                None => refuse!(at, "this comment has no `*/` to end it"),
            },
            _ => return Ok(at),
        };
    }
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.').count()
}

/// With the sign that it starts with.
fn name_length(text: &str, at: usize) -> Result<usize> {
    let (sign, name) = text.split_at(1);
    if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        refuse!(at, "a letter or `_` has to follow `{sign}`");
    }
    Ok(1 + word_length(name))
}

fn number_length(text: &str) -> usize {
    let (digits, rest) = text.split_at(word_length(text));
    let is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    let exponent_letters = if is_hexadecimal { ['p', 'P'] } else { ['e', 'E'] };
    if digits.ends_with(exponent_letters) && rest.starts_with(['+', '-']) {
        digits.len() + 1 + word_length(&rest[1..])
    } else {
        digits.len()
    }
}

fn string_length(text: &str, at: usize) -> Result<usize> {
    let mut is_escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => break,
            b'"' if !is_escaped => return Ok(index + 1),
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    refuse!(at, "this string does not end on its line")
}
