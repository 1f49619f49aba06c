//! A buffer's contents, and how they print.

use super::element::{Class, Element};
use serde_json::Value;

/// As in NumPy, text shows only the ends of each axis of an array that has more elements than this.
const MOST_SHOWN: usize = 1000;
const EDGE: usize = 3;

pub enum Kind {
    Numbers(Element),
    /// Records and the like, which go from file to file as they are.
    Other(npyz::DType),
}

/// Elements in C order and little-endian.
pub struct Array {
    pub kind: Kind,
    pub shape: Vec<u64>,
    pub bytes: Vec<u8>,
}

/// The bytes that an array takes, unless that overflows.
pub fn byte_size(shape: &[u64], element_size: usize) -> Option<usize> {
    shape.iter().try_fold(element_size, |size, &length| size.checked_mul(length.try_into().ok()?))
}

impl Array {
    pub fn numbers(&self) -> Option<Numbers<'_>> {
        let Kind::Numbers(element) = self.kind else { return None };
        Some(Numbers { element, shape: &self.shape, bytes: &self.bytes })
    }
}

/// An array of numbers, or a part of one.
#[derive(Clone, Copy)]
pub struct Numbers<'a> {
    pub element: Element,
    pub shape: &'a [u64],
    bytes: &'a [u8],
}

impl<'a> Numbers<'a> {
    /// The parts along the first axis. An array without elements has none.
    fn rows(self) -> impl ExactSizeIterator<Item = Numbers<'a>> {
        let size = (self.bytes.len() / self.shape[0].max(1) as usize).max(1);
        self.bytes.chunks(size).map(move |bytes| Numbers { shape: &self.shape[1..], bytes, ..self })
    }

    /// Each row has a line, and lines after the first are indented by `indent`.
    pub fn as_text(self, indent: usize) -> String {
        self.text(indent, self.bytes.len() / self.element.size > MOST_SHOWN)
    }

    fn text(self, indent: usize, shortens: bool) -> String {
        if self.shape.is_empty() {
            return self.element.show(self.bytes);
        }
        let count = self.rows().len();
        let hidden = if shortens && count > 2 * EDGE { EDGE..count - EDGE } else { count..count };
        let show = |row: Numbers<'_>| row.text(indent + 1, shortens);
        let mut parts: Vec<_> = self.rows().take(hidden.start).map(show).collect();
        parts.extend((!hidden.is_empty()).then(|| "...".into()));
        parts.extend(self.rows().skip(hidden.end).map(show));
        let gap = if self.shape.len() == 1 { ", ".into() } else { format!(",\n{}", " ".repeat(indent + 1)) };
        format!("[{}]", parts.join(&gap))
    }

    /// Nested lists with every element. JSON has no NaN or infinity, so those are strings.
    pub fn as_json(self) -> Value {
        if !self.shape.is_empty() {
            self.rows().map(Numbers::as_json).collect()
        } else if self.element.class == Class::Complex {
            Numbers { element: self.element.part(), shape: &[2], ..self }.as_json()
        } else {
            let text = self.element.show(self.bytes);
            let float = text.parse().ok().filter(|_| self.element.class == Class::Float);
            let exact = float.and_then(serde_json::Number::from_f64).map(Value::Number);
            exact.or_else(|| text.parse().ok()).unwrap_or(Value::String(text))
        }
    }
}
