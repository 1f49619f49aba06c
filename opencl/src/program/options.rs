//! The options that matter after the compiler, which checks all of them itself.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ffi::CStr;

/// Each option that allows less exact arithmetic, and the others that it stands for.
const RELAXATIONS: [(&str, &[&str]); 6] = [
    ("-cl-fast-relaxed-math", &["-cl-finite-math-only", "-cl-unsafe-math-optimizations"]),
    ("-cl-unsafe-math-optimizations", &["-cl-no-signed-zeros", "-cl-mad-enable", "-cl-denorms-are-zero"]),
    ("-cl-finite-math-only", &[]),
    ("-cl-no-signed-zeros", &[]),
    ("-cl-mad-enable", &[]),
    ("-cl-denorms-are-zero", &[]),
];
/// The options that ask more of the finalizer.
const DEMANDS: [&str; 3] = ["-cl-fp32-correctly-rounded-divide-sqrt", "-g", "-gline-tables-only"];

/// This is part of the format of binaries.
#[derive(Clone, Serialize, Deserialize)]
pub struct Options {
    relaxations: BTreeSet<String>,
    demands: BTreeSet<String>,
    /// Whether a link's options may relax the arithmetic further.
    takes_link_options: bool,
    pub must_be_uniform: bool,
}

/// Without the options that have values, such as `-D`.
fn words(options: &CStr) -> Vec<String> {
    gangway_build_options::flags(options.to_bytes())
}

pub fn omit_argument_info(options: &CStr) -> bool {
    !words(options).iter().any(|word| word == "-cl-kernel-arg-info")
}

fn relaxations(words: &[String]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    // An option comes before those that it stands for.
    for (option, implied) in RELAXATIONS {
        if words.iter().any(|word| word == option) || found.contains(option) {
            found.extend(implied.iter().chain([&option]).map(|&option| option.into()));
        }
    }
    found
}

impl Options {
    pub fn for_il(options: &CStr) -> Options {
        let words = words(options);
        Options {
            relaxations: relaxations(&words),
            demands: words.iter().filter(|word| DEMANDS.contains(&word.as_str())).cloned().collect(),
            takes_link_options: true,
            must_be_uniform: words.iter().any(|word| word == "-cl-uniform-work-group-size"),
        }
    }

    /// OpenCL C 1, which is the default, has only uniform work-groups.
    pub fn for_source(options: &CStr) -> Options {
        let standard = words(options).into_iter().rfind(|word| word.starts_with("-cl-std="));
        let mut options = Options::for_il(options);
        options.must_be_uniform |= standard.is_none_or(|word| word.to_ascii_lowercase().starts_with("-cl-std=cl1"));
        options
    }

    pub fn for_finalizer(&self) -> String {
        // The finalizer obeys the last of the debugging options, which has to be `-g`.
        Vec::from_iter(self.relaxations.iter().chain(self.demands.iter().rev()).map(String::as_str)).join(" ")
    }
}

pub struct LinkOptions {
    pub creates_library: bool,
    enables_link_options: bool,
    own: Options,
}

impl LinkOptions {
    pub fn parse(options: &CStr) -> Option<LinkOptions> {
        let parsed = gangway_build_options::parse(options.to_bytes()).ok()?;
        let words = words(options);
        let own = Options::for_il(options);
        let has = |option: &str| words.iter().any(|word| word == option);
        let creates_library = has("-create-library");
        let enables_link_options = has("-enable-link-options");
        let is_known = |word: &String| {
            ["-create-library", "-enable-link-options", "-cl-no-subgroup-ifp"].contains(&word.as_str())
                || own.relaxations.contains(word)
                || own.demands.contains(word)
        };
        let has_only_flags = words.len() == parsed.len();
        let is_valid = has_only_flags && words.iter().all(is_known) && (creates_library || !enables_link_options);
        is_valid.then_some(LinkOptions { creates_library, enables_link_options, own })
    }

    /// The modules are finalized together, so they get what all of them allow, and what any of them demands.
    pub fn combine(&self, inputs: Vec<Options>) -> Options {
        let allowed = |input: &Options| match input.takes_link_options {
            true => &input.relaxations | &self.own.relaxations,
            false => input.relaxations.clone(),
        };
        Options {
            relaxations: inputs.iter().map(allowed).reduce(|some, more| &some & &more).unwrap_or_default(),
            demands: inputs.iter().chain([&self.own]).flat_map(|input| input.demands.clone()).collect(),
            takes_link_options: self.enables_link_options && inputs.iter().all(|input| input.takes_link_options),
            must_be_uniform: inputs.iter().any(|input| input.must_be_uniform),
        }
    }
}
