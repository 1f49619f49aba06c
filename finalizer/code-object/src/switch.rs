//! The environment's on/off settings, which all parts spell alike.

use std::ffi::OsStr;

/// What a word for on or off means, in any case.
pub fn parse(word: &OsStr) -> Option<bool> {
    match word.to_str()?.to_ascii_lowercase().as_str() {
        "1" | "on" | "true" | "yes" => Some(true),
        "0" | "off" | "false" | "no" => Some(false),
        _ => None,
    }
}

/// `None` if the variable is unset or empty. The error names the `other` words, which the caller has looked for.
pub fn read(name: &str, other: &[&str]) -> Result<Option<bool>, String> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let other: String = other.iter().map(|word| format!("{word}, ")).collect();
    parse(&value).map(Some).ok_or_else(|| format!("{name} is {value:?}, not {other}0 or 1"))
}
