//! Forked children that use OpenCL after their parent has.

use crate::c_support::{Program, assert_causes, run};
use crate::{Place, build};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

static FORKS: LazyLock<Program> = LazyLock::new(|| build("forks", &["opencl_work"]));

/// One more child and its own child follow these.
fn fork(children: &str, place: &Place, settings: &[(&str, &str)]) {
    let mut command = place.command(&FORKS);
    command.arg(children).current_dir(&place.0).env("GANGWAY_THREADS", "3").envs(settings.iter().copied());
    let (_, errors) = run(&mut command);
    assert_causes(&Vec::from_iter(errors.lines().map(String::from)), &["its parent's queues and events"; 3]);
    assert!(place.files("tmp").is_empty());
}

/// The IDs of the processes whose kernels a trace shows.
fn launchers(trace: &Path) -> BTreeSet<u64> {
    let trace: Value = serde_json::from_slice(&std::fs::read(trace).unwrap()).unwrap();
    let launches = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["cat"] == "packet");
    launches.map(|event| event["pid"].as_u64().unwrap()).collect()
}

/// `GANGWAY_TEST_COUNT` makes it more.
#[test]
fn children_run_kernels_while_their_parents_threads_are_busy() {
    let children = std::env::var("GANGWAY_TEST_COUNT").unwrap_or("60".into());
    fork(&children, &Place::new(), &[]);
}

#[test]
fn children_run_checked_kernels_and_leave_their_parents_trace_alone() {
    let place = Place::new();
    fork("5", &place, &[("GANGWAY_CHECK", "1"), ("GANGWAY_TRACE", "trace")]);
    assert_eq!(launchers(&place.path("trace")).len(), 1);
}

#[test]
fn each_child_has_a_trace_if_the_name_has_its_id() {
    let place = Place::new();
    std::fs::create_dir(place.path("traces")).unwrap();
    fork("3", &place, &[("GANGWAY_TRACE", "traces/%p")]);
    assert_eq!(place.files("traces").len(), 6);
    for trace in place.files("traces") {
        let id = trace.file_name().unwrap().to_str().unwrap().parse().unwrap();
        assert_eq!(launchers(&trace), BTreeSet::from([id]));
    }
}
