//! Runs each target on its seeds, and on the inputs in `findings/` that once broke it.

use gangway_fuzz::TARGETS;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

#[test]
fn seeds_are_accepted_and_findings_stay_mended() {
    // SAFETY: this is the program's only test.
    unsafe { std::env::set_var("GANGWAY_CC", "/no/compiler") };
    // The libraries catch their own panics.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        HAS_PANICKED.store(true, SeqCst);
        usual(panic);
    }));
    let findings = Path::new(env!("CARGO_MANIFEST_DIR")).join("findings").read_dir().unwrap().map(Result::unwrap);
    let findings = Vec::from_iter(findings.map(|file| file.path()));
    for target in TARGETS {
        let accepted = (target.seeds)().iter().filter(|seed| (target.run)(seed, true)).count();
        assert!(accepted >= 1, "{} accepts none of its seeds", target.name);
        for path in findings.iter().filter(|path| path.extension().is_some_and(|it| it == target.name)) {
            println!("{}", path.display());
            (target.run)(&std::fs::read(path).unwrap(), true);
            assert!(!HAS_PANICKED.load(SeqCst));
        }
    }
}
