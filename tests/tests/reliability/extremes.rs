//! OpenCL programs at the edges of what is valid: in alignment, in width and in size.

use crate::c_support::{Program, project, run};
use crate::{Place, build};
use gangway_tests::Config;
use std::process::Command;
use std::sync::LazyLock;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| build("extremes", &[]));

/// Returns what the driver has printed.
fn run_section(place: &Place, section: &str, settings: &[(&str, &str)]) -> String {
    let mut command = place.command(&PROGRAM);
    command.arg(project("tests/c/reliability/extremes.cl")).arg(section);
    run(command.envs(settings.iter().copied())).1
}

/// With full debugging information no function is inlined, so they have their variables on a stack.
fn run_on_every_path(section: &str, more: &[(&str, &str)]) {
    let place = Place::new();
    let path = |config| match config {
        Config::Scalar => ("GANGWAY_VECTORIZE", "0"),
        Config::Gangs(target) => ("GANGWAY_CPU", target.name()),
    };
    let paths = Config::all().into_iter().map(path).chain([("GANGWAY_DEBUG", "1")]);
    for setting in paths.chain(more.iter().copied()) {
        assert_eq!(run_section(&place, section, &[setting]), "", "{setting:?}");
    }
}

const CHECKED: (&str, &str) = ("GANGWAY_CHECK", "1");

/// Its results are right in a checked run too.
fn assert_reports_only(section: &str, title: &str) {
    let errors = run_section(&Place::new(), section, &[CHECKED]);
    let (reports, count) = errors.trim_end().rsplit_once('\n').unwrap();
    assert!(reports.lines().all(|line| line.starts_with(title) || line.starts_with("  ")), "{errors}");
    assert!(count.starts_with("gangway: the checks found"), "{errors}");
}

#[test]
fn variables_and_arguments_are_aligned_to_pages() {
    run_on_every_path("alignments", &[CHECKED]);
}

#[test]
fn misaligned_accesses_reach_their_own_bytes() {
    run_on_every_path("misaligned", &[]);
    assert_reports_only("misaligned", "gangway: a misaligned access in kernel");
}

#[test]
fn bytes_and_shorts_are_atomic_and_volatile() {
    let template = std::fs::read_to_string(project("tests/c/reliability/extrema.spvasm")).unwrap();
    for bits in ["8", "16"] {
        let text = PROGRAM.0.path().join(format!("extrema{bits}.spvasm"));
        std::fs::write(&text, template.replace("BITS", bits)).unwrap();
        run(Command::new("spirv-as").args(["--target-env", "spv1.2", "-o"]).arg(text.with_extension("spv")).arg(text));
    }
    run_on_every_path("narrow", &[]);
    // Waiting on a volatile flag works, yet it is a race. Nothing else is reported.
    assert_reports_only("narrow", "gangway: a data race in kernel &waits,");
}

#[test]
fn the_largest_work_groups_meet_at_barriers() {
    run_on_every_path("groups", &[CHECKED, ("GANGWAY_VARIANTS", "1")]);
}

#[test]
fn ranges_have_more_work_items_than_32_bits_count() {
    assert_eq!(run_section(&Place::new(), "long_ranges", &[]), "");
}

#[test]
fn a_fault_in_such_a_range_names_its_work_item_and_fails_the_event() {
    let errors = run_section(&Place::new(), "long_fault", &[CHECKED]);
    assert!(errors.contains("work-item (17000000, 0, 0)") && errors.contains("past the end"), "{errors}");
}
