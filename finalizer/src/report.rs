//! What the finalizer can say about how a kernel will run.

use gangway_code_object::SymbolName;
use std::fmt;

pub struct Report {
    pub symbol: SymbolName,
    /// The path, and why or how.
    pub summary: String,
    /// In the order of the source.
    pub remarks: Vec<Remark>,
}

/// Something slow that remains in a kernel's gangs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub place: Place,
    pub what: Remarkable,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remarkable {
    Gather,
    Scatter,
    DivergentLoop,
    LaneByLane,
    SpinLoop,
    Call,
}

impl Remarkable {
    pub fn name(self) -> &'static str {
        match self {
            Remarkable::Gather => "gather",
            Remarkable::Scatter => "scatter",
            Remarkable::DivergentLoop => "divergent loop",
            Remarkable::LaneByLane => "lane by lane",
            Remarkable::SpinLoop => "spin loop",
            Remarkable::Call => "call",
        }
    }
}

impl fmt::Display for Remarkable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// An instruction's place. A module has lines only from `loc` directives or from its debug section.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub code_offset: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}"),
            (None, Some(line)) => write!(out, "line {line}"),
            (_, None) => write!(out, "code offset {}", self.code_offset),
        }
    }
}
