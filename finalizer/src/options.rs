//! What the caller and the environment may choose.

use crate::ir::Function;
use crate::{Environment, Error, Result};
use gangway_code_object::checks::Checks;
use gangway_code_object::{ControlDirectives, Debug, Part, Target, Variant, switch};
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_CACHE_LIMIT: u64 = 512 << 20;
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(300);

/// The cache's keys cover every field, apart from those that `Key::new` leaves out.
#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    /// False sends every kernel down the scalar path.
    pub vectorize: bool,
    pub debug: Debug,
    /// Whether kernels check their accesses and barriers.
    pub check: bool,
    /// Whether OpenCL's elementary functions may be as rough as `-cl-fast-relaxed-math` allows.
    pub relaxes_math: bool,
    /// Whether OpenCL's kernels may take subnormal numbers for zeros.
    pub flushes: bool,
    pub directives: ControlDirectives,
    pub part: Part,
    /// Set for the passes while a [`KernelFinalizer`](crate::KernelFinalizer) makes one.
    pub variant: Option<Variant>,
    /// Whether kernels should be compiled only when they are needed.
    pub defers: bool,
    /// Whether a deferred program's binary has optimized code for all kernels. `None` goes by its size.
    pub full_binaries: Option<bool>,
    /// The passes after which the IR is printed.
    pub print_after: Vec<String>,
    /// The C compiler: a path, or a name to look for in `PATH`.
    pub compiler: PathBuf,
    /// The cache's folder. `None` compiles every time.
    pub cache: Option<PathBuf>,
    /// In bytes.
    pub cache_limit: u64,
    /// For one finalization, or one compilation of OpenCL C.
    pub time_limit: Duration,
    /// Where the C compiler is looked for and works, and what it inherits.
    pub environment: Environment,
}

/// What `GANGWAY_VECTORIZE`, `GANGWAY_DEBUG`, `GANGWAY_CHECK` and `GANGWAY_FULL_BINARIES` ask for.
pub struct Switches {
    pub vectorize: bool,
    pub debug: Debug,
    pub check: bool,
    pub full_binaries: Option<bool>,
}

impl Switches {
    pub fn read() -> std::result::Result<Switches, String> {
        let debug = match setting("GANGWAY_DEBUG") {
            Some(value) if value.eq_ignore_ascii_case("lines") => Debug::Lines,
            _ if switch::read("GANGWAY_DEBUG", &["lines"])? == Some(true) => Debug::Full,
            _ => Debug::None,
        };
        let vectorize = switch::read("GANGWAY_VECTORIZE", &[])?.unwrap_or(true);
        let check = Checks::read()?.is_some();
        let full_binaries = switch::read("GANGWAY_FULL_BINARIES", &[])?;
        Ok(Switches { vectorize, debug, check, full_binaries })
    }
}

impl Options {
    /// The defaults, overridden by the `GANGWAY_*` settings and then by the option string of a finalize call.
    ///
    /// That string may hold `-fvectorize`, `-fno-vectorize`, `-mcpu=TARGET`, `-g`, `-gline-tables-only`, `-fcheck`,
    /// `-fdefer-kernels`, `-cl-fast-relaxed-math` and `-cl-denorms-are-zero`. Other words are ignored, since programs
    /// pass options that were meant for other finalizers.
    pub fn new(words: &str) -> Result<Options> {
        let Switches { vectorize, debug, check, full_binaries } = Switches::read().map_err(Error::Failed)?;
        let mut options = Options {
            debug,
            check,
            target: setting("GANGWAY_CPU").map_or(Ok(Target::host()), |name| target(&name.to_string_lossy()))?,
            vectorize,
            relaxes_math: false,
            flushes: false,
            directives: ControlDirectives::default(),
            part: Part::Whole,
            variant: None,
            defers: false,
            full_binaries,
            environment: Environment::current(),
            print_after: setting("GANGWAY_PRINT_AFTER")
                .map_or(Vec::new(), |names| names.to_string_lossy().split(',').map(str::to_owned).collect()),
            compiler: setting("GANGWAY_CC").unwrap_or_else(|| "gcc".into()).into(),
            cache: setting("GANGWAY_CACHE_DIR").map(PathBuf::from).or_else(user_cache),
            cache_limit: setting("GANGWAY_CACHE_SIZE")
                .map_or(Ok(DEFAULT_CACHE_LIMIT), |text| size(&text.to_string_lossy()))?,
            time_limit: setting("GANGWAY_COMPILE_TIMEOUT")
                .map_or(Ok(DEFAULT_TIME_LIMIT), |text| seconds(&text.to_string_lossy()))?,
        };
        for word in words.split_whitespace() {
            match word.split_once('=') {
                Some(("-mcpu", name)) => options.target = target(name)?,
                None if word == "-fvectorize" => options.vectorize = true,
                None if word == "-fno-vectorize" => options.vectorize = false,
                None if word == "-g" => options.debug = Debug::Full,
                None if word == "-gline-tables-only" => options.debug = Debug::Lines,
                None if word == "-fdefer-kernels" => options.defers = true,
                None if word == "-fcheck" => options.check = true,
                None if word == "-cl-fast-relaxed-math" => options.relaxes_math = true,
                None if word == "-cl-denorms-are-zero" => options.flushes = true,
                _ => log::info!("ignoring the finalizer option {word:?}"),
            }
        }
        Ok(options)
    }

    /// See [`Options::print_after`].
    pub(crate) fn print_if_asked(&self, f: &Function, pass: &str) {
        if self.print_after.iter().any(|wanted| wanted == pass || wanted == "all") {
            gangway_host::streams::print(&format!("; after {pass}\n{f}\n"));
        }
    }

    pub fn find_compiler(&self) -> Result<PathBuf> {
        let name = &self.compiler;
        let here = std::env::current_dir().unwrap_or_default();
        which::which_in(name, Some(self.environment.search_path()), here).map_err(|_| {
            Error::Failed(format!("the C compiler {name:?} was not found; install gcc, or name another in GANGWAY_CC"))
        })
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

fn size(text: &str) -> Result<u64> {
    let wrong = |error| Error::Failed(format!("GANGWAY_CACHE_SIZE is {text:?}, and no size such as 500M: {error}"));
    parse_size::Config::new().with_binary().parse_size(text).map_err(wrong)
}

fn seconds(text: &str) -> Result<Duration> {
    let wrong = || Error::Failed(format!("GANGWAY_COMPILE_TIMEOUT is {text:?}, not a whole number of seconds from 1"));
    text.trim().parse().ok().filter(|&count| count != 0).map(Duration::from_secs).ok_or_else(wrong)
}

fn user_cache() -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    // Without the variable, the C library may load a module to look the user up.
    if gangway_host::thread::is_ours() && std::env::var_os("HOME").is_none_or(|home| home.is_empty()) {
        return None;
    }
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("gangway"))
}
