//! Compilers that misbehave, folders that are unfit, and few cores.

use crate::c_support::{Program, run};
use crate::host::{HOST, SUCCESS};
use crate::{Place, build};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// What the program reports if both builds fail, if OpenCL's succeeds but its kernel cannot be compiled, and if both
/// jobs are out of resources.
const FAILURE: &str = "0x2005 -11\n";
const LATE_FAILURE: &str = "0x2005 -5\n";
const SHORTAGE: &str = "0x1008 -5\n";

impl Place {
    pub fn script(&self, name: &str, text: &str) -> PathBuf {
        // A file that this process had open for writing could be busy, in a child that another test has just forked.
        let write = r##"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""##;
        run(Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(text));
        self.path(name)
    }

    /// Whether both jobs succeed with no help from the cache, as opposed to with it.
    fn compiles(&self) -> bool {
        let counter = self.path("counter");
        if !counter.exists() {
            self.script("counter", r#"touch "$0.ran"; exec gcc "$@""#);
        }
        assert_eq!(run(self.command(&HOST).arg("reports").env("GANGWAY_CC", counter)).0, SUCCESS);
        fs::remove_file(self.path("counter.ran")).is_ok()
    }

    fn code_files(&self) -> Vec<PathBuf> {
        self.files("cache").into_iter().filter(|path| path.extension().is_some_and(|it| it == "so")).collect()
    }

    /// Runs both jobs after a script, which has mounts of its own.
    pub fn after(&self, script: &str) -> (String, String) {
        self.run_after(script, &HOST)
    }

    pub fn run_after(&self, script: &str, program: &Program) -> (String, String) {
        let inner = self.command(program);
        let mut command = Command::new("unshare");
        command.args([
            "--map-root-user",
            "--mount",
            "sh",
            "-ec",
            &format!("mkdir -p -m 700 $GANGWAY_CACHE_DIR; {script}\nexec \"$@\""),
            "-",
        ]);
        command.arg(inner.get_program()).args(inner.get_args()).arg("reports").current_dir(&program.0);
        run(command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?)))))
    }
}

/// Waits for what another process is about to do.
fn comes_true(condition: impl Fn() -> bool) -> bool {
    let nap = || std::thread::sleep(std::time::Duration::from_millis(10));
    std::iter::repeat_with(nap).take(6000).any(|()| condition())
}

/// A process that has been killed needs a core to end on.
fn assert_ends(id: &str) {
    assert!(comes_true(|| fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default().is_empty()), "{id} lives on");
}

#[test]
fn a_compiler_is_missing_fails_is_killed_or_hangs() {
    let place = Place::new();
    let hang = r#"sleep 1000 & echo $! >> "$0.children"; wait"#;
    let cases = [
        (place.path("missing"), "was not found"),
        (place.script("fails", "echo 'an error of its own' >&2; exit 3"), "an error of its own"),
        (place.script("killed", "kill -TERM $$; sleep 1000"), "SIGTERM"),
        (place.script("half", r#"for last; do :; done; echo ELF > "$last"; kill -KILL $$"#), "SIGKILL"),
        (place.script("hangs", hang), "limit of 2 s"),
        (place.script("hangs-in-silence", &format!("exec 2>&-; {hang}")), "limit of 2 s"),
    ];
    for (compiler, cause) in &cases {
        let limit = if cause.contains("limit") { "2" } else { "" };
        for habit in ["reports", "ignores_sigchld"] {
            let settings = [("GANGWAY_CC", compiler.to_str().unwrap()), ("GANGWAY_COMPILE_TIMEOUT", limit)];
            let (report, errors) = run(place.command(&HOST).arg(habit).envs(settings));
            // How a compiler ended is lost on a program that ignores that.
            let is_named = errors.matches(cause).count() == 2 || (habit != "reports" && cause.starts_with("SIG"));
            let expected = if compiler.exists() { LATE_FAILURE } else { FAILURE };
            assert!(report == expected && is_named, "{compiler:?}, {habit}: {report}{errors}");
        }
    }
    let settings = [("GANGWAY_CLANG", cases[4].0.to_str().unwrap()), ("GANGWAY_COMPILE_TIMEOUT", "1")];
    let (report, errors) = run(place.command(&HOST).arg("reports").envs(settings));
    assert!(report.ends_with(" -11\n") && errors.contains("hangs failed: it is past the limit of 1 s"), "{errors}");
    fs::read_to_string(place.path("hangs.children")).unwrap().lines().for_each(assert_ends);
    assert!(place.files("tmp").is_empty() && place.compiles());
}

#[test]
fn no_compiler_outlives_its_program_and_no_folder_stays() {
    let program = build("sudden_end", &["hsa_work", "opencl_work"]);
    let place = Place::new();
    fs::copy(program.0.path().join("kernels.brig"), place.path("kernels.brig")).unwrap();
    // It has a child of its own, which takes no hint.
    let script =
        r#"(trap '' TERM HUP; exec sleep 100) & echo $$ $! > "$TMPDIR/ids"; cp "$TMPDIR/ids" .; touch started; wait"#;
    let compiler = place.script("compiler", script);
    let ways = ["is_killed", "exits", "exits_at_once", "executes", "leaves_a_child"].map(|way| (way, "GANGWAY_CC"));
    for (way, variable) in ways.into_iter().chain([("is_killed", "GANGWAY_CLANG")]) {
        let mut command = place.command(&program);
        command.arg(way).env(variable, &compiler).current_dir(&place.0).stdin(Stdio::piped());
        let mut host = command.spawn().unwrap();
        assert!(comes_true(|| place.path("started").exists()), "{way}");
        fs::read_to_string(place.path("ids")).unwrap().split_whitespace().for_each(assert_ends);
        assert!(comes_true(|| place.files("tmp").is_empty()), "{way}");
        host.wait().unwrap();
        fs::remove_file(place.path("started")).unwrap();
    }
}

#[test]
fn the_systems_oldest_gcc_serves() {
    let mut compilers = (11..100).map(|version| PathBuf::from(format!("/usr/bin/gcc-{version}")));
    let oldest = compilers.find(|path| path.exists()).unwrap();
    assert_eq!(run(Place::new().command(&HOST).arg("reports").env("GANGWAY_CC", oldest)).0, SUCCESS);
}

#[test]
fn a_folder_is_read_only_full_or_noexec() {
    let mount = |options: &str, folder: &str| format!("mount -t tmpfs -o mode=700,{options} none ${folder};");
    for options in ["ro", "size=4k", "size=40k"] {
        for folder in ["TMPDIR", "GANGWAY_CACHE_DIR"] {
            assert_eq!(
                Place::new().after(&mount(options, folder)),
                (SUCCESS.into(), String::new()),
                "{options} {folder}"
            );
        }
    }
    let both = |options| Place::new().after(&(mount(options, "TMPDIR") + &mount(options, "GANGWAY_CACHE_DIR")));
    assert_eq!(both("noexec").0, SUCCESS);
    assert_eq!(Place::new().after(&(mount("noexec", "GANGWAY_CACHE_DIR") + "export GANGWAY_DEBUG=1")).0, SUCCESS);
    for (options, report, cause) in [("ro", FAILURE, "Read-only file system"), ("size=4k", SHORTAGE, "No space left")] {
        let (said, errors) = both(options);
        assert!(said == report && errors.contains(cause), "{said}{errors}");
    }
}

#[test]
fn eight_processes_start_on_one_empty_cache() {
    let place = Place::new();
    let start = |_| place.command(&HOST).arg("reports").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for child in Vec::from_iter((0..8).map(start)) {
        let output = child.wait_with_output().unwrap();
        assert_eq!((&output.stdout[..], &output.stderr[..]), (SUCCESS.as_bytes(), &b""[..]));
    }
    // Two code objects with an index entry each, the OpenCL program's module and outline, and the tally.
    assert_eq!(place.files("cache").len(), 7);
}

#[test]
fn a_process_is_killed_while_it_writes_to_the_cache() {
    let place = Place::new();
    assert!(!place.command(&HOST).arg("is_killed_while_it_writes").status().unwrap().success());
    let left = place.files("cache");
    assert!(left.len() == 1 && left[0].metadata().unwrap().len() == 5000 && place.code_files().is_empty());
    assert!(place.compiles() && !place.compiles());
    assert_eq!(gangway_finalizer::Cache::at(&place.path("cache")).clear().unwrap().files, 7);
}

#[test]
fn code_that_is_damaged_misplaced_or_open_to_others_is_never_loaded() {
    let place = Place::new();
    assert!(place.compiles() && !place.compiles());
    let [first, second] = &place.code_files()[..] else { panic!("each job has one entry") };
    let set_mode = |path: &PathBuf, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    let harms: [&dyn Fn(); _] = [
        &|| _ = fs::copy(first, second).unwrap(),
        &|| fs::write(first, &fs::read(first).unwrap()[..9000]).unwrap(),
        &|| set_mode(first, 0o606),
        &|| _ = run(Command::new("sh").args(["-c", r#"rm "$0" && mkfifo "$0""#]).arg(first)),
    ];
    for harm in harms {
        harm();
        assert!(place.compiles() && !place.compiles());
    }
    for mode in [0o707, 0o1777] {
        set_mode(&place.path("cache"), mode);
        assert!(place.compiles());
    }
}

#[test]
fn no_other_user_can_reach_the_compilers_files() {
    let place = Place::new();
    let compiler = place.script("gcc", r#"[ "$(stat -c %a "$TMPDIR")" = 700 ] && exec gcc "$@""#);
    assert_eq!(place.after(&format!("umask 0; export GANGWAY_CC='{}'", compiler.display())).0, SUCCESS);
}

#[test]
fn there_is_one_core_or_a_quota() {
    let one_core =
        "taskset -pc $(sed -n 's/^Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status) $$ > /dev/null";
    // Both versions of the files in which the system tells of a quota.
    let quota = "mount -t tmpfs none /sys/fs/cgroup
        for group in $(cut -d: -f3 /proc/self/cgroup); do for top in /sys/fs/cgroup /sys/fs/cgroup/cpu; do
            mkdir -p $top$group; touch $top$group/cgroup.controllers; echo 50000 100000 > $top$group/cpu.max
            echo 50000 > $top$group/cpu.cfs_quota_us; echo 100000 > $top$group/cpu.cfs_period_us
        done; done";
    for script in [one_core, quota] {
        let (report, log) = Place::new().after(&format!("{script}\nexport GANGWAY_LOG=debug"));
        assert!(report == SUCCESS && log.matches("on up to 1 threads").count() == 2, "{report}{log}");
    }
}
