//! What a process inherits: preloaded libraries, its search path, its umask, its mounts and its cgroup.

use crate::c_support::{project, run};
use crate::host::{HOST, SUCCESS};
use crate::{Place, build};
use std::process::Command;

/// The test's user is root in there, and its group gets these members.
fn with_group(members: &str) -> String {
    format!(
        "echo root:x:0:0::/root:/bin/sh > $TMPDIR.passwd; mount --bind $TMPDIR.passwd /etc/passwd
        echo root:x:0:{members} > $TMPDIR.group; mount --bind $TMPDIR.group /etc/group
        export GANGWAY_LOG=warn"
    )
}

#[test]
fn a_preloaded_library_does_not_reach_the_compilers() {
    let place = Place::new();
    let mut gcc = Command::new("gcc");
    gcc.args(["-Wall", "-Werror", "-shared", "-fPIC"]).arg(project("tests/c/reliability/preloaded.c"));
    run(gcc.arg("-o").arg(place.path("preloaded.so")));
    let said = run(place.command(&HOST).arg("reports").env("LD_PRELOAD", place.path("preloaded.so")));
    assert_eq!(said, (SUCCESS.into(), "preloaded into program\n".into()));
}

#[test]
fn a_compilers_failure_always_has_a_cause() {
    let place = Place::new();
    let cases = [
        (r"printf '\n=====\nleaks found\n' >&2; exit 23", "leaks found"),
        (r"printf '\n \n' >&2; exit 3", "exit status: 3"),
        ("exit 0", "it wrote no file"),
    ];
    for (script, cause) in cases {
        let compiler = place.script("compiler", script);
        for variable in ["GANGWAY_CC", "GANGWAY_CLANG"] {
            let (report, errors) = run(place.command(&HOST).arg("reports").env(variable, &compiler));
            let failures = report.split_whitespace().filter(|&status| status != "0").count();
            assert!(failures != 0 && errors.matches(cause).count() == failures, "{variable}: {report}{errors}");
        }
    }
}

#[test]
fn there_is_no_search_path() {
    assert_eq!(run(Place::new().command(&HOST).arg("reports").env_remove("PATH")), (SUCCESS.into(), String::new()));
}

#[test]
fn gcc_finds_its_assembler_and_linker_outside_the_search_path() {
    let settings = [("PATH", "/nowhere"), ("GANGWAY_CC", "/usr/bin/gcc")];
    let (report, errors) = run(Place::new().command(&HOST).arg("reports").envs(settings));
    assert!(report == "0 -11\n" && errors.contains("clang is not in PATH"), "{report}{errors}");
}

#[test]
fn there_is_no_proc() {
    for debug in ["0", "lines"] {
        let script = format!("mount -t tmpfs none /proc; export GANGWAY_DEBUG={debug}");
        assert_eq!(Place::new().after(&script), (SUCCESS.into(), String::new()));
    }
}

#[test]
fn the_umask_has_no_say_in_the_caches_folders() {
    for umask in ["002", "000", "277"] {
        let place = Place::new();
        let script = format!("export GANGWAY_CACHE_DIR=$GANGWAY_CACHE_DIR/above/own GANGWAY_LOG=warn; umask {umask}");
        assert_eq!(place.after(&script), (SUCCESS.into(), String::new()));
        let (modes, _) =
            run(Command::new("stat").args(["-c", "%a", "above", "above/own"]).current_dir(place.path("cache")));
        assert!(modes == "700\n700\n" && !place.files("cache/above/own").is_empty(), "{umask}: {modes}");
    }
}

#[test]
fn a_cache_is_used_if_its_group_is_private_and_otherwise_the_log_says_why_not() {
    let place = Place::new();
    let (report, log) = place.after(&format!("{}; chmod 775 $GANGWAY_CACHE_DIR", with_group("guest")));
    assert!(report == SUCCESS && log.contains("its mode 775 lets group 0 write"), "{report}{log}");
    assert!(place.files("cache").is_empty());

    assert_eq!(place.after(&with_group("")), (SUCCESS.into(), String::new()));
    assert!(!place.files("cache").is_empty());
    // As after a copy under that umask. A file that is refused would be in the log.
    let script = format!("{}; chmod 664 $GANGWAY_CACHE_DIR/*", with_group(""));
    assert_eq!(place.after(&script), (SUCCESS.into(), String::new()));
}

#[test]
fn memory_sizes_keep_to_the_cgroups_limit() {
    let program = build("sizes", &["opencl_work"]);
    let versions =
        [("0:", "cgroup2 none rw", "memory.max"), ("4:memory", "cgroup none rw,memory", "memory.limit_in_bytes")];
    for (hierarchy, system, file) in versions {
        let script = format!(
            "mount -t tmpfs none /proc; mkdir -p /proc/self /proc/groups/job/step
            echo {hierarchy}:/job/step > /proc/self/cgroup
            echo '30 25 0:26 / /proc/groups rw - {system}' > /proc/self/mountinfo
            echo $((600 << 20)) > /proc/groups/job/{file}
            echo $((900 << 20)) > /proc/groups/job/step/{file}"
        );
        assert_eq!(Place::new().run_after(&script, &program).0, "600 600 600 300\n");
    }
}
