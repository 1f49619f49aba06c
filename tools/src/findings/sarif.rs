//! Findings in SARIF 2.1.0, the format in which editors and code review services take a tool's results.

use gangway_code_object::checks::Check;
use gangway_runtime::findings::{Event, Finding, Place};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::path::Path;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Stands for the working folder. Services match files in a repository by their paths from there.
const ROOT: &str = "SRCROOT";
/// The rule for faults that belong to no check.
const OTHER_RULE: &str = "fault";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Files below `root` get relative names.
pub fn log(findings: &[Finding], root: Option<&Path>) -> Value {
    let mut rules = Vec::from_iter(Check::ALL.map(|check| rule(check.name(), check.description())));
    rules.push(rule(OTHER_RULE, "A fault that every checked run looks for."));
    let mut run = json!({
        "tool": {"driver": {"name": "Gangway", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "results": Vec::from_iter(findings.iter().map(|finding| result(finding, root))),
    });
    if let Some(root) = root {
        // The URI of a base has to end in a slash.
        run["originalUriBaseIds"] = json!({ROOT: {"uri": file_uri(&root.join(""))}});
    }
    json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
}

fn rule(id: &str, description: &str) -> Value {
    json!({"id": id, "shortDescription": {"text": description}, "defaultConfiguration": {"level": "error"}})
}

fn result(finding: &Finding, root: Option<&Path>) -> Value {
    let mut text = finding.headline();
    for (index, Event { text: deed, place, .. }) in finding.events.iter().enumerate() {
        let separator = if index == 0 { ':' } else { ';' };
        text += &format!("{separator} {deed} at {}", place.name);
    }
    let numbered = finding.events.iter().enumerate();
    let mut others = Vec::from_iter(numbered.map(|(id, event)| location(id, event, &finding.kernel, root)));
    let fault = others.pop();
    json!({
        "ruleId": finding.check.map_or(OTHER_RULE, Check::name),
        "level": "error",
        "message": message(&text),
        "locations": Vec::from_iter(fault),
        "relatedLocations": others,
        "properties": {"variable": finding.variable, "offset": finding.offset, "stops": finding.stops},
    })
}

/// A single brace would start a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn location(id: usize, event: &Event, kernel: &str, root: Option<&Path>) -> Value {
    let mut location = json!({
        "id": id,
        "message": message(&event.text),
        "logicalLocations": [{"name": kernel, "kind": "function"}],
        "properties": {"workItem": event.work_item},
    });
    if let Some(physical) = physical_location(&event.place, root) {
        location["physicalLocation"] = physical;
    }
    location
}

fn physical_location(place: &Place, root: Option<&Path>) -> Option<Value> {
    let file = Path::new(place.file.as_ref()?);
    let mut physical = json!({"artifactLocation": artifact_location(file, root)});
    if let Some(line @ 1..) = place.line {
        physical["region"] = json!({"startLine": line});
        if let Some(source) = &place.source {
            physical["region"]["snippet"] = json!({"text": source});
        }
    }
    Some(physical)
}

fn artifact_location(file: &Path, root: Option<&Path>) -> Value {
    let from_root = root.and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file);
    if from_root.is_absolute() {
        return json!({"uri": file_uri(file)});
    }
    json!({"uri": escaped(from_root), "uriBaseId": ROOT})
}

fn file_uri(absolute: &Path) -> String {
    format!("file://{}", escaped(absolute))
}

fn escaped(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED_IN_PATHS).to_string()
}
