//! Values that start with a minus sign, such as `-inf`, `-1e-3` and `-1,2`, which clap would take for flags.
//!
//! They get past it behind a mark that no real argument can have.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

const MARK: &str = "\0";

/// Marks them in a whole command line, if that is one of `run`.
pub fn mark(mut words: Vec<OsString>, run: &clap::Command) -> Vec<OsString> {
    let takes_value = |word: &OsStr| {
        let options = run.get_arguments().filter(|option| option.get_action().takes_values());
        let mut options = options.filter(|option| !option.is_require_equals_set());
        options.any(|option| {
            let long = option.get_long();
            let short = option.get_short();
            long.is_some_and(|name| word == &*format!("--{name}")) || short.is_some_and(|it| word == &*format!("-{it}"))
        })
    };
    if words.get(1).is_some_and(|word| word == run.get_name()) {
        for at in 2..words.len() {
            if is_negative(&words[at]) && !takes_value(&words[at - 1]) {
                words[at] = OsString::from_iter([MARK.as_ref(), &*words[at]]);
            }
        }
    }
    words
}

pub fn unmark(word: OsString) -> OsString {
    OsStr::from_bytes(word.as_bytes().strip_prefix(MARK.as_bytes()).unwrap_or(word.as_bytes())).into()
}

fn is_negative(word: &OsStr) -> bool {
    let word = word.as_bytes().to_ascii_lowercase();
    matches!(word[..], [b'-', b'0'..=b'9' | b'.', ..]) || word.starts_with(b"-inf") || word.starts_with(b"-nan")
}
