//! The instruction sets that kernels are compiled for.

use serde::{Deserialize, Serialize};

/// A vector instruction set, together with the CPU features that its code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    /// 512-bit vectors with mask registers.
    Avx512,
    /// 256-bit vectors with FMA.
    Avx2,
    /// 128-bit vectors in the architecture's base instruction set.
    Portable,
}

impl Target {
    /// Every target, the fastest first.
    pub const ALL: [Target; 3] = [Target::Avx512, Target::Avx2, Target::Portable];

    /// The name that `GANGWAY_CPU` takes.
    pub fn name(self) -> &'static str {
        match self {
            Target::Avx512 => "avx512",
            Target::Avx2 => "avx2",
            Target::Portable => "portable",
        }
    }

    pub fn from_name(name: &str) -> Option<Target> {
        Target::ALL.into_iter().find(|target| target.name() == name)
    }

    /// The fastest target that this CPU runs.
    pub fn host() -> Target {
        Target::ALL.into_iter().find(|target| target.missing_feature().is_none()).unwrap_or(Target::Portable)
    }

    /// How many 32-bit lanes a vector has.
    pub fn lanes(self) -> u32 {
        match self {
            Target::Avx512 => 16,
            Target::Avx2 => 8,
            Target::Portable => 4,
        }
    }

    /// The CPU features that code for this target needs, as GCC names them. Stored code objects rely on each
    /// list staying as it is: more features make a new target.
    pub fn features(self) -> &'static [&'static str] {
        const FEATURES: [&str; 12] = [
            "avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "popcnt", "avx512f", "avx512cd", "avx512dq", "avx512bw",
            "avx512vl",
        ];
        match self {
            Target::Avx512 => &FEATURES,
            Target::Avx2 => &FEATURES[..7],
            Target::Portable => &[],
        }
    }

    /// A feature that the target needs and this CPU lacks.
    pub fn missing_feature(self) -> Option<&'static str> {
        self.features().iter().copied().find(|feature| !detected(feature))
    }
}

#[cfg(target_arch = "x86_64")]
fn detected(feature: &str) -> bool {
    match feature {
        "avx2" => is_x86_feature_detected!("avx2"),
        "fma" => is_x86_feature_detected!("fma"),
        "f16c" => is_x86_feature_detected!("f16c"),
        "bmi" => is_x86_feature_detected!("bmi1"),
        "bmi2" => is_x86_feature_detected!("bmi2"),
        "lzcnt" => is_x86_feature_detected!("lzcnt"),
        "popcnt" => is_x86_feature_detected!("popcnt"),
        "avx512f" => is_x86_feature_detected!("avx512f"),
        "avx512cd" => is_x86_feature_detected!("avx512cd"),
        "avx512dq" => is_x86_feature_detected!("avx512dq"),
        "avx512bw" => is_x86_feature_detected!("avx512bw"),
        "avx512vl" => is_x86_feature_detected!("avx512vl"),
        _ => false,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn detected(_feature: &str) -> bool {
    false
}
