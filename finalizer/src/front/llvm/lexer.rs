//! The tokens of one definition or instruction.

use crate::Result;
use crate::error::{invalid, one_line};
use smallvec::SmallVec;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    /// A keyword, a number or a label.
    Word(&'t str),
    /// `%name`
    Local(&'t str),
    /// `@name`
    Global(&'t str),
    /// `!name` or `!7`. It is empty before a string or a list.
    Metadata(&'t str),
    /// What is between quotes, still with its escapes.
    Text(&'t str),
    /// Punctuation.
    Mark(char),
    End,
}

/// A place in a text. A copy remembers that place.
#[derive(Clone, Copy)]
pub struct Lexer<'t> {
    next: Token<'t>,
    /// What follows that token.
    rest: &'t str,
}

/// A run of flags, attributes or other keywords, each with the place after it.
#[derive(Default)]
pub struct Modifiers<'t>(SmallVec<[(&'t str, Lexer<'t>); 4]>);

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Lexer<'t> {
        let (next, rest) = scan(text);
        Lexer { next, rest }
    }

    pub fn peek(&self) -> Token<'t> {
        self.next
    }

    pub fn advance(&mut self) -> Token<'t> {
        std::mem::replace(self, Lexer::new(self.rest)).next
    }

    /// Advances if this token is next.
    pub fn take(&mut self, token: Token) -> bool {
        let is_next = self.next == token;
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn take_mark(&mut self, mark: char) -> bool {
        self.take(Token::Mark(mark))
    }

    pub fn expect(&mut self, token: Token) -> Result<()> {
        if self.take(token) { Ok(()) } else { self.refuse(&token.to_string()) }
    }

    pub fn expect_mark(&mut self, mark: char) -> Result<()> {
        self.expect(Token::Mark(mark))
    }

    /// The error for a next token that is not what is wanted.
    pub fn refuse<T>(&self, wanted: &str) -> Result<T> {
        let found: String = self.next.to_string().chars().take(80).collect();
        invalid(format!("expected {wanted}, and found {}", one_line(&found)))
    }

    pub fn word(&mut self) -> Result<&'t str> {
        let Token::Word(word) = self.next else { return self.refuse("a word") };
        self.advance();
        Ok(word)
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        let number = if let Token::Word(digits) = self.next { digits.parse().ok() } else { None };
        let Some(number) = number else { return self.refuse("a number") };
        self.advance();
        Ok(number)
    }

    pub fn local(&mut self) -> Result<&'t str> {
        let Token::Local(name) = self.next else { return self.refuse("a name that starts with %") };
        self.advance();
        Ok(name)
    }

    pub fn text(&mut self) -> Result<&'t str> {
        let Token::Text(text) = self.next else { return self.refuse("a string") };
        self.advance();
        Ok(text)
    }

    /// Skips to the next `@name`, and takes that.
    pub fn find_global(&mut self) -> Result<&'t str> {
        loop {
            match self.advance() {
                Token::Global(name) => return Ok(name),
                Token::End => return self.refuse("a name that starts with @"),
                _ => {}
            }
        }
    }

    /// Skips a token, and if that is an opening bracket, all up to its partner.
    pub fn skip_group(&mut self) {
        let mut depth = 0_usize;
        loop {
            match self.advance() {
                Token::Mark('(' | '[' | '{' | '<') => depth += 1,
                Token::Mark(')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
                Token::End => return,
                _ => {}
            }
            if depth == 0 {
                return;
            }
        }
    }

    /// Skips to the next comma or closing bracket that is outside any brackets.
    pub fn skip_item(&mut self) {
        while !matches!(self.next, Token::Mark(',' | ')' | ']' | '}' | '>') | Token::End) {
            self.skip_group();
        }
    }

    /// Whether a list has a further item. If so, this takes the comma before it, and otherwise the closing bracket.
    pub fn has_item(&mut self, closing: char) -> Result<bool> {
        self.take_mark(',');
        if self.next == Token::End {
            return self.refuse(&closing.to_string());
        }
        Ok(!self.take_mark(closing))
    }

    /// Takes words, with what belongs to them, until one passes the test.
    pub fn modifiers(&mut self, is_end: fn(&str) -> bool) -> Modifiers<'t> {
        let mut modifiers = Modifiers::default();
        while let Token::Word(word) = self.next
            && !is_end(word)
        {
            self.take_modifier(word, &mut modifiers);
        }
        modifiers
    }

    /// The words in all the rest.
    pub fn last_modifiers(&mut self) -> Modifiers<'t> {
        let mut modifiers = Modifiers::default();
        loop {
            match self.next {
                Token::Word(word) => self.take_modifier(word, &mut modifiers),
                Token::End => return modifiers,
                _ => self.skip_group(),
            }
        }
    }

    fn take_modifier(&mut self, word: &'t str, modifiers: &mut Modifiers<'t>) {
        // With a space between, the parenthesis would start the operands of a constant expression.
        let has_argument = self.rest.starts_with('(') || matches!(word, "align" | "cc");
        self.advance();
        modifiers.0.push((word, *self));
        if has_argument {
            self.skip_group();
        }
    }
}

impl<'t> Modifiers<'t> {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|&(own, _)| own == word)
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    /// Empty if there is none.
    pub fn last(&self) -> &'t str {
        self.0.last().map_or("", |&(word, _)| word)
    }

    /// Where the argument of a word starts, inside any parentheses.
    pub fn argument(&self, word: &str) -> Option<Lexer<'t>> {
        let &(_, mut place) = self.0.iter().find(|&&(own, _)| own == word)?;
        place.take_mark('(');
        Some(place)
    }

    /// What `align` says, or else `otherwise`.
    pub fn alignment(&self, otherwise: u32) -> Result<u32> {
        let alignment = self.argument("align").map_or(Ok(otherwise), |mut place| place.number())?;
        if alignment.is_power_of_two() { Ok(alignment) } else { invalid("an alignment is no power of two") }
    }
}

impl std::fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Token::Word(word) => write!(out, "{word}"),
            Token::Local(name) => write!(out, "%{name}"),
            Token::Global(name) => write!(out, "@{name}"),
            Token::Metadata(name) => write!(out, "!{name}"),
            Token::Text(text) => write!(out, "\"{text}\""),
            Token::Mark(mark) => write!(out, "{mark}"),
            Token::End => write!(out, "the end of the line"),
        }
    }
}

/// The first token, and the text after it.
fn scan(text: &str) -> (Token<'_>, &str) {
    let text = skip_space(text);
    let mut characters = text.chars();
    let Some(first) = characters.next() else { return (Token::End, text) };
    let after_first = characters.as_str();
    let (make, (contents, rest)): (fn(_) -> _, _) = match first {
        '%' => (Token::Local, split_name(after_first)),
        '@' => (Token::Global, split_name(after_first)),
        '!' => (Token::Metadata, split_word(after_first)),
        '"' => (Token::Text, split_name(text)),
        _ if is_in_word(text.as_bytes()[0]) => (Token::Word, split_word(text)),
        _ => return (Token::Mark(first), after_first),
    };
    (make(contents), rest)
}

/// Comments count as space.
fn skip_space(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        let end = match text.as_bytes() {
            [b';', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return text,
        };
        text = text.split_once(end).map_or("", |(_, rest)| rest);
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+')
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_in_word(byte)).unwrap_or(text.len()))
}

/// A word, or anything between quotes.
fn split_name(text: &str) -> (&str, &str) {
    match text.strip_prefix('"') {
        Some(inside) => inside.split_once('"').unwrap_or((inside, "")),
        None => split_word(text),
    }
}

/// The bytes of a string or a name. A backslash comes before two hexadecimal digits, or before another backslash.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = if code.is_some() { &escape[2..] } else { escape.strip_prefix('\\').unwrap_or(escape) };
    }
    bytes.extend(rest.bytes());
    bytes
}

/// The same as text that fits in a line.
pub fn unescape_text(text: &str) -> String {
    one_line(&String::from_utf8_lossy(&unescape(text)))
}
