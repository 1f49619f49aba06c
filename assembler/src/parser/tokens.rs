//! Taking tokens, and the small phrases that many statements share.

use super::Parser;
use crate::error::{Result, alternatives, refuse};
use crate::instruction;
use crate::lexer::{self, Kind, Token};
use crate::literal::{self, Number};
use std::ops::RangeInclusive;

impl<'t> Parser<'t> {
    pub(super) fn advance(&mut self) -> Result<Token<'t>> {
        self.previous_end = self.token.end();
        let next = lexer::token_from(self.text, self.previous_end)?;
        Ok(std::mem::replace(&mut self.token, next))
    }

    /// Takes a keyword or punctuation, if it comes next.
    pub(super) fn take(&mut self, text: &str) -> Result<bool> {
        let is_next = self.token.text == text;
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    pub(super) fn is_at_sign(&self) -> bool {
        matches!(self.token.text, "+" | "-")
    }

    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        refuse!(self.token.at, "expected {what}, but found {}", self.token)
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text)? {
            return Ok(());
        }
        // What is missing at the end of a line is shown there, and not on the next.
        let is_on_later_line = self.text[self.previous_end..self.token.at].contains('\n');
        let at = if is_on_later_line { self.previous_end } else { self.token.at };
        refuse!(at, "expected `{text}`, but found {}", self.token)
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'t>> {
        if self.token.kind == kind { self.advance() } else { self.expected(what) }
    }

    pub(super) fn one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        match choices.iter().find(|(name, _)| *name == self.token.text) {
            Some(&(_, value)) => self.advance().map(|_| value),
            None => self.expected(&alternatives(choices.iter().map(|(name, _)| name))),
        }
    }

    /// One or more items with commas between them, and then `end`.
    pub(super) fn items<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",")? {
            items.push(item(self)?);
        }
        if !self.take(end)? {
            return self.expected(&format!("`,` or `{end}`"));
        }
        Ok(items)
    }

    /// Any number of items in parentheses.
    pub(super) fn parenthesized<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        if self.take(")")? { Ok(Vec::new()) } else { self.items(")", item) }
    }

    /// An integer with no sign.
    pub(super) fn integer(&mut self, what: &str, range: RangeInclusive<u64>) -> Result<u64> {
        let token = self.expect_kind(Kind::Number, what)?;
        match literal::number(token)? {
            Number::Integer(value) if range.contains(&value) => Ok(value),
            Number::Integer(_) | Number::Float { .. } => {
                refuse!(token.at, "{what} is an integer from {} to {}", range.start(), range.end())
            }
        }
    }

    /// Strings that follow each other are one.
    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let mut bytes = literal::string(self.expect_kind(Kind::String, "a string")?)?;
        while self.token.kind == Kind::String {
            bytes.extend(literal::string(self.advance()?)?);
        }
        Ok(bytes)
    }

    /// `align(n)`, if it comes next.
    pub(super) fn alignment(&mut self) -> Result<Option<u64>> {
        if !self.take("align")? {
            return Ok(None);
        }
        self.expect("(")?;
        let bytes = instruction::alignment(self.advance()?)?;
        self.expect(")")?;
        Ok(Some(bytes))
    }
}
