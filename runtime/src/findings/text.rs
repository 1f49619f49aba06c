//! Findings as a terminal shows them.

use super::{Finding, Place, source};

/// The most characters that are quoted of a line.
const MAX_QUOTED: usize = 200;

impl Finding {
    /// Such as `a data race in kernel &scan, at offset 8 of tile`.
    pub fn headline(&self) -> String {
        let comma = if self.detail.is_empty() { "" } else { ", " };
        format!("{} in kernel {}{comma}{}", self.title, self.kernel, self.detail)
    }
}

pub fn summary(count: usize) -> String {
    format!("the checks found {count} {}", if count == 1 { "fault" } else { "faults" })
}

/// The place's line, from its `source` or else from its file, trimmed and fit to be printed. `None` if it is blank.
pub fn source_line(place: &Place) -> Option<String> {
    let whole = source::whole_line(place)?;
    let line = whole.trim_start_matches('\u{feff}').trim();
    let quoted = match line.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => harmless(&line[..end]) + "...",
        None => harmless(line),
    };
    (!quoted.is_empty()).then_some(quoted)
}

/// Whole lines, with their ends.
pub(super) fn report(finding: &Finding) -> String {
    let mut lines = vec![format!("gangway: {}", finding.headline())];
    for event in &finding.events {
        lines.push(format!("  {} at {}", event.text, event.place.name));
        lines.extend(source_line(&event.place).map(|line| format!("    {line}")));
    }
    lines.iter().map(|line| harmless(line) + "\n").collect()
}

/// Replaces what would command a terminal, break the line, or change the direction of the text.
fn harmless(text: &str) -> String {
    let replace = |character: char| match character {
        '\t' => ' ',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(replace).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::findings::Event;

    fn place(source: Option<&str>) -> Place {
        Place { name: "k.cl:3".into(), file: None, line: Some(3), source: source.map(String::from) }
    }

    #[test]
    fn a_report_quotes_the_lines_that_it_has() {
        let event = |text: &str, source| Event { work_item: [0; 3], text: text.into(), place: place(source) };
        let mut finding = Finding {
            check: None,
            kernel: "&k\n".into(),
            title: "a fault".into(),
            detail: String::new(),
            variable: None,
            offset: None,
            events: vec![event("one stored", Some("\tx = 1;\r")), event("two loaded", None)],
            stops: false,
        };
        let events = "  one stored at k.cl:3\n    x = 1;\n  two loaded at k.cl:3\n";
        assert_eq!(report(&finding), format!("gangway: a fault in kernel &k\u{fffd}\n{events}"));
        finding.detail = "in x".into();
        assert_eq!(report(&finding), format!("gangway: a fault in kernel &k\u{fffd}, in x\n{events}"));
    }

    #[test]
    fn a_quoted_line_is_harmless_and_short() {
        let quote = |source: &str| source_line(&place(Some(source)));
        assert_eq!(quote("a\tb \x1b[2J \u{9b}\u{202e}").unwrap(), "a b \u{fffd}[2J \u{fffd}\u{fffd}");
        assert_eq!(quote(&"é".repeat(MAX_QUOTED)).unwrap(), "é".repeat(MAX_QUOTED));
        assert_eq!(quote(&"é".repeat(MAX_QUOTED + 1)).unwrap(), "é".repeat(MAX_QUOTED) + "...");
        assert_eq!(quote(" \t"), None);
    }
}
