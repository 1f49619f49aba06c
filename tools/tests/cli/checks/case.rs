//! Reads the comments of a file of cases, and compares a run with them.

use crate::sandbox::Outcome;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Faulty,
    Mended,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    OpenclC,
    Spirv,
    Hsail,
    Hip,
}

pub struct Case {
    pub kernel: String,
    pub parameters: Vec<String>,
    pub checks: String,
    language: Language,
    is_in_spirv: bool,
    headline: String,
    mentions: Vec<Mention>,
}

/// A line that a report has to name.
struct Mention {
    /// Such as `races.cl:8`.
    place: String,
    source: String,
    words: String,
}

/// The cases that the language can express.
pub fn parse(file: &str, language: Language, text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut checks = None;
    let mut is_in_spirv = true;
    let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    while let Some((line, number)) = lines.next() {
        if let Some(list) = line.strip_prefix("// Checks: ") {
            checks = Some(list);
        } else if line.starts_with("// Not in SPIR-V: ") {
            is_in_spirv = false;
        } else if let Some(headline) = line.strip_prefix("// Reports: ") {
            let (signature, _) = lines.next().unwrap();
            let (before, parameters) = signature.rsplit_once('(').unwrap();
            cases.push(Case {
                kernel: last_word(before),
                parameters: parameters.split(',').map(last_word).collect(),
                checks: checks.take().unwrap_or("default").into(),
                language,
                is_in_spirv: std::mem::replace(&mut is_in_spirv, true),
                headline: resolve_brackets(headline, language),
                mentions: Vec::new(),
            });
        } else if let Some((_, all)) = line.split_once("// Here: ") {
            let all = all.split("; ").map(|words| resolve_brackets(words, language)).filter(|words| !words.is_empty());
            let mentions = all.map(|words| Mention { place: format!("{file}:{number}"), source: line.into(), words });
            cases.last_mut().unwrap().mentions.extend(mentions);
        }
    }
    cases.retain(|case| case.is_in_spirv || language != Language::Spirv);
    assert!(!cases.is_empty(), "{file} has no cases");
    assert!(cases.iter().all(|case| !case.mentions.is_empty()), "a case of {file} names no line");
    cases
}

/// Brackets are at the end, if there are any.
fn resolve_brackets(words: &str, language: Language) -> String {
    match words.split_once('[') {
        Some((before, _)) if language == Language::Spirv => before.trim_end().into(),
        _ => words.replace(['[', ']'], ""),
    }
}

fn last_word(text: &str) -> String {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').rfind(|word| !word.is_empty()).unwrap().into()
}

/// Whether the text has the pieces between the pattern's `...`, in their order.
pub fn matches(text: &str, pattern: &str) -> bool {
    pattern.split(" ... ").try_fold(text, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

impl Case {
    fn stops_its_queue(&self) -> bool {
        self.headline.starts_with("a queue has stopped")
    }

    /// What is wrong with the outcome of a run, if anything is.
    pub fn complaint(&self, form: Form, outcome: &Outcome) -> Option<String> {
        let missing = match form {
            Form::Faulty => self.missing_from(outcome)?,
            Form::Mended if outcome.status == 0 && outcome.errors.is_empty() => return None,
            Form::Mended => "a quiet success".into(),
        };
        let Outcome { status, errors, .. } = outcome;
        Some(format!("{form:?} {}: expected {missing}, and got the status {status} with:\n{errors}", self.kernel))
    }

    fn missing_from(&self, outcome: &Outcome) -> Option<String> {
        // Quotes hold the very words that are looked for, so they become a mark.
        let quotes = self.mentions.iter().map(|mention| (&mention.source, format!(" <quote of {}>", mention.place)));
        let report = quotes.fold(outcome.errors.clone(), |report, (source, mark)| {
            report.replace(&format!("\n    {source}"), &mark).replace(&format!(": `{source}`"), &mark)
        });
        let first = report.lines().next().unwrap_or_default();
        if !matches(first, &self.headline) || !first.contains(&self.kernel) {
            return Some(format!("{:?}", self.headline));
        }
        if report.lines().filter(|line| line.contains(" in kernel ")).count() != 1 {
            return Some("only one finding".into());
        }
        // HIP aborts a program whose queue has stopped.
        let status = if self.stops_its_queue() && self.language == Language::Hip { 134 } else { 3 };
        if outcome.status != status {
            return Some(format!("the status {status}"));
        }
        if !self.stops_its_queue() && !report.ends_with("the checks found 1 fault\n") {
            return Some("a count".into());
        }
        let is_made = |Mention { place, words, .. }: &Mention| {
            let quotes_it = |line: &&str| line.contains(&format!("{place} ")) && line.ends_with(&format!("{place}>"));
            report.lines().filter(quotes_it).any(|line| matches(line, words))
        };
        let missing = self.mentions.iter().find(|mention| !is_made(mention))?;
        Some(format!("{:?} at {}", missing.words, missing.place))
    }
}
