//! The ways to finalize a kernel.

use crate::note;
use gangway_code_object::Target;
use std::fmt;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Config {
    Scalar,
    Gangs(Target),
}

static TARGETS: LazyLock<Vec<Target>> = LazyLock::new(|| {
    let runs = |target: &Target| {
        let missing = target.missing_feature();
        missing.inspect(|feature| note(&format!("not testing {}: this CPU lacks {feature}", target.name()))).is_none()
    };
    Target::ALL.into_iter().filter(runs).collect()
});

impl Config {
    /// Gangs on each target that this CPU runs, the fastest first. The other targets are named on stderr.
    pub fn gangs() -> Vec<Config> {
        TARGETS.iter().copied().map(Config::Gangs).collect()
    }

    /// The scalar path, and then [`Config::gangs`].
    pub fn all() -> Vec<Config> {
        [vec![Config::Scalar], Config::gangs()].concat()
    }

    /// What an application gets by default.
    pub fn best() -> Config {
        Config::in_turn(0)
    }

    /// One of [`Config::gangs`], for tests that share the targets out because each takes the compiler long.
    pub fn in_turn(turn: usize) -> Config {
        Config::Gangs(TARGETS[turn % TARGETS.len()])
    }

    /// The scalar path and [`Config::in_turn`].
    pub fn pair(turn: usize) -> Vec<Config> {
        vec![Config::Scalar, Config::in_turn(turn)]
    }

    pub(crate) fn options(self) -> String {
        match self {
            Config::Scalar => "-fno-vectorize".into(),
            Config::Gangs(target) => format!("-fvectorize -mcpu={}", target.name()),
        }
    }
}

impl fmt::Display for Config {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Config::Scalar => "scalar",
            Config::Gangs(target) => target.name(),
        })
    }
}
