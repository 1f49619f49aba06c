//! Cuts a long C function into parts, because GCC's time grows faster than a function's length.
//!
//! The parts are nested functions, so they see what the whole one declares. A part takes the place at which to start,
//! and returns the one at which to go on. A place is a piece's number plus one, which leaves 0 for `STATUS_DONE`.

use super::emit;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The weight above which a function is cut, and the most that a part then has.
const MAX_WHOLE: usize = 2400;
const MAX_PART: usize = 800;
/// Blocks that weigh this much on average take GCC less time, and a cut through a hot one costs a sixth of its speed.
const STRAIGHT_BLOCK: usize = 100;
const MAX_WHOLE_IF_STRAIGHT: usize = 7000;

/// Text that stays together. Control may fall from it into the next piece.
#[derive(Default)]
pub struct Piece {
    pub label: Option<String>,
    /// About how many instructions would take GCC as long.
    pub weight: usize,
    /// The pieces to whose labels it may jump.
    pub targets: Vec<usize>,
}

pub struct Parts {
    /// The C function's name and what tells its parts from others in it, as arguments of `PART`.
    stem: String,
    pieces: Vec<Piece>,
    /// Each part's first piece, and then the number of pieces.
    bounds: Vec<usize>,
    /// The pieces to which another part jumps, each with whether a later one does.
    entries: BTreeMap<usize, bool>,
}

/// Cuts where the fewest loops are.
fn bounds(pieces: &[Piece]) -> Vec<usize> {
    let mut depths = vec![0_isize; pieces.len() + 1];
    for (from, piece) in pieces.iter().enumerate() {
        for &header in piece.targets.iter().filter(|&&to| to <= from) {
            depths[header] += 1;
            depths[from + 1] -= 1;
        }
    }
    let mut before = vec![0];
    for (index, piece) in pieces.iter().enumerate() {
        depths[index + 1] += depths[index];
        before.push(before[index] + piece.weight);
    }
    let total = before[pieces.len()];
    let is_straight = pieces.iter().filter(|piece| piece.label.is_some()).count() * STRAIGHT_BLOCK <= total;
    let stays_whole = total <= if is_straight { MAX_WHOLE_IF_STRAIGHT } else { MAX_WHOLE };
    let mut bounds = vec![0];
    let mut start = 0;
    while start < pieces.len() {
        let [least, most] =
            [MAX_PART / 2, MAX_PART].map(|size| before.partition_point(|&sum| sum < before[start] + size));
        let is_last = most >= pieces.len() || stays_whole;
        start = (least..=most).rev().filter(|_| !is_last).min_by_key(|&cut| depths[cut]).unwrap_or(pieces.len());
        bounds.push(start);
    }
    bounds
}

impl Parts {
    pub fn new(function: &str, label: &str, pieces: Vec<Piece>) -> Parts {
        let stem = format!("{function}, _{label}part");
        let bounds = bounds(&pieces);
        let mut parts = Parts { stem, pieces, bounds, entries: BTreeMap::new() };
        for from in 0..parts.pieces.len() {
            let own = parts.around(from);
            for &to in parts.pieces[from].targets.iter().filter(|to| !own.contains(to)) {
                *parts.entries.entry(to).or_default() |= to < from;
            }
        }
        parts
    }

    pub fn is_whole(&self) -> bool {
        self.bounds.len() <= 2
    }

    /// The pieces in the same part as this one.
    pub fn around(&self, piece: usize) -> Range<usize> {
        let next = self.bounds.partition_point(|&bound| bound <= piece);
        self.bounds[next - 1]..self.bounds[next]
    }

    /// Whether control may leave a piece's part, and come back to it after that piece.
    pub fn returns_after(&self, piece: usize) -> bool {
        self.entries.range(piece + 1..self.around(piece).end).any(|(_, &is_from_later)| is_from_later)
    }

    fn name(&self, part: &Range<usize>) -> String {
        format!("PART({}{})", self.stem, part.start)
    }

    fn label(&self, piece: usize) -> &str {
        self.pieces[piece].label.as_deref().unwrap_or_default()
    }

    /// What goes before a piece. If a part starts there, that includes what `declare` gives for its pieces.
    pub fn before(&self, piece: usize, declare: impl FnOnce(Range<usize>) -> String) -> String {
        let part = self.around(piece);
        let mut text = String::new();
        if part.start == piece && self.is_whole() {
            text = declare(part);
        } else if part.start == piece {
            emit!(text, "__attribute__((noipa)) u32 {}(u32 place) {{\n{}", self.name(&part), declare(part.clone()));
            for (&entry, _) in self.entries.range(part) {
                emit!(text, "if (place == {}) goto {};", entry + 1, self.label(entry));
            }
        }
        text.extend(self.pieces[piece].label.iter().map(|label| format!("{label}:;\n")));
        text
    }

    /// What goes after a piece. A part has labels of its own for the pieces outside it.
    pub fn after(&self, piece: usize) -> String {
        let part = self.around(piece);
        let mut text = String::new();
        if part.end != piece + 1 || self.is_whole() {
            return text;
        }
        emit!(text, "return {};", part.end + 1);
        let targets = self.pieces[part.clone()].iter().flat_map(|piece| &piece.targets);
        for &exit in BTreeSet::from_iter(targets.filter(|to| !part.contains(to))) {
            emit!(text, "{}: return {};", self.label(exit), exit + 1);
        }
        emit!(text, "}}");
        if part.end == self.pieces.len() {
            emit!(text, "for (u32 place = 1; place <= {};) switch (place) {{\ndefault: return STATUS_DONE;", part.end);
            for part in self.bounds.windows(2).map(|ends| ends[0]..ends[1]) {
                emit!(text, "case {} ... {}: place = {}(place); break;", part.start + 1, part.end, self.name(&part));
            }
            emit!(text, "}}");
        }
        text
    }
}
