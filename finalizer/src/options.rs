//! What the caller and the environment may choose.

use crate::{Error, Result};
use gangway_code_object::{ControlDirectives, Part, Target};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    /// False sends every kernel down the scalar path.
    pub vectorize: bool,
    pub directives: ControlDirectives,
    pub part: Part,
    /// The C compiler: a path, or a name to look for in `PATH`.
    pub compiler: PathBuf,
    /// The cache's folder. `None` compiles every time.
    pub cache: Option<PathBuf>,
}

impl Options {
    /// The defaults, overridden by the `GANGWAY_*` settings and then by the option string of a finalize call.
    ///
    /// That string may hold `-fvectorize`, `-fno-vectorize` and `-mcpu=TARGET`. Other words are ignored, since programs
    /// pass options that were meant for other finalizers.
    pub fn new(words: &str) -> Result<Options> {
        let mut options = Options {
            target: setting("GANGWAY_CPU").map_or(Ok(Target::host()), |name| target(&name.to_string_lossy()))?,
            vectorize: setting("GANGWAY_VECTORIZE").is_none_or(|value| value != "0"),
            directives: ControlDirectives::default(),
            part: Part::Whole,
            compiler: setting("GANGWAY_CC").unwrap_or_else(|| "gcc".into()).into(),
            cache: setting("GANGWAY_CACHE_DIR").map(PathBuf::from).or_else(user_cache),
        };
        for word in words.split_whitespace() {
            match word.split_once('=') {
                Some(("-mcpu", name)) => options.target = target(name)?,
                None if word == "-fvectorize" => options.vectorize = true,
                None if word == "-fno-vectorize" => options.vectorize = false,
                _ => log::info!("ignoring the finalizer option {word:?}"),
            }
        }
        Ok(options)
    }
}

fn setting(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn target(name: &str) -> Result<Target> {
    Target::from_name(name).ok_or_else(|| {
        let known = Target::ALL.map(Target::name).join(", ");
        Error::Failed(format!("{name:?} is no target for GANGWAY_CPU or -mcpu; the targets are {known}"))
    })
}

fn user_cache() -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("gangway"))
}
