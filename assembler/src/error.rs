//! What is wrong with a text, and where.

use std::fmt;

/// How many characters of a line are quoted on each side of the mark.
const CONTEXT: usize = 100;

/// An error whose line has not been looked up yet.
pub struct Fault {
    /// A byte offset in the text.
    pub at: usize,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Fault>;

/// Returns a [`Fault`] at an offset, with a formatted message.
macro_rules! refuse {
    ($at:expr, $($message:tt)+) => {
        return Err($crate::error::Fault { at: $at, message: format!($($message)+) })
    };
}
pub(crate) use refuse;

/// Joins words as in `a, b or c`.
pub fn alternatives(words: impl IntoIterator<Item = impl ToString>) -> String {
    let words = Vec::from_iter(words.into_iter().map(|word| word.to_string()));
    match &words[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// A number with its noun, as in `1 operand` or `3 operands`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first mistake in a text. It prints as `LINE:COLUMN: MESSAGE`, and then the line with a mark under the column.
#[derive(Debug)]
pub struct Error {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    pub message: String,
    /// The parts of the line on the two sides of the mark.
    before: String,
    after: String,
}

impl Error {
    pub(crate) fn new(text: &str, fault: Fault) -> Error {
        let (head, tail) = text.split_at(text.floor_char_boundary(fault.at));
        let before = head.rsplit('\n').next().unwrap_or_default();
        let after = tail.lines().next().unwrap_or_default();
        Error {
            line: head.matches('\n').count() + 1,
            column: before.chars().count() + 1,
            message: keep_start(&fault.message, 4 * CONTEXT),
            before: keep_end(before.trim_start(), CONTEXT),
            after: keep_start(after.trim_end(), CONTEXT),
        }
    }
}

fn keep_start(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}...", printable(&text[..end])),
        None => printable(text),
    }
}

fn keep_end(text: &str, length: usize) -> String {
    match text.char_indices().nth_back(length) {
        Some((start, _)) => format!("...{}", printable(&text[start..])),
        None => printable(text),
    }
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Error { line, column, message, before, after } = self;
        let indent = " ".repeat(before.chars().count());
        write!(out, "{line}:{column}: {message}\n    {before}{after}\n    {indent}^")
    }
}

impl std::error::Error for Error {}
