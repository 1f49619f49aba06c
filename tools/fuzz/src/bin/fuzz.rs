//! libFuzzer, on the target that `GANGWAY_FUZZ_TARGET` names. `../../run` builds and starts it.
#![no_main]

use gangway_fuzz::Target;
use std::sync::LazyLock;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let target = Target::named(&std::env::var("GANGWAY_FUZZ_TARGET").expect("GANGWAY_FUZZ_TARGET names a target"));
    if let Some(folder) = std::env::var_os("GANGWAY_FUZZ_SEEDS") {
        for seed in (target.seeds)() {
            std::fs::write(std::path::Path::new(&folder).join(&*blake3::hash(&seed).to_hex()), seed).unwrap();
        }
    }
    target
});

static COMPILES: LazyLock<bool> = LazyLock::new(|| std::env::var_os("GANGWAY_FUZZ_COMPILE").is_some());

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&TARGET); }, |input: &[u8]| {
    (TARGET.run)(input, *COMPILES);
});
