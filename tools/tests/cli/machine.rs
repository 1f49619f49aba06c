//! `gangway info` and `gangway cache`.

use crate::sandbox::{Sandbox, assert_has};
use serde_json::{Value, json};

#[test]
fn info_shows_the_machine_under_the_settings() {
    let info = Sandbox::empty().json("GANGWAY_THREADS=3 GANGWAY_CPU=portable GANGWAY_DEVICE_TYPE=gpu gangway info");
    assert_eq!((&info["threads"], &info["target"]["name"]), (&json!(3), &json!("portable")));
    assert_eq!((&info["agent"]["device_type"], &info["settings"]["GANGWAY_THREADS"]), (&json!("gpu"), &json!("3")));
    assert!(info["regions"].as_array().unwrap().contains(&json!({"segment": "group", "size": 1 << 20})), "{info}");
    assert_has(info["compiler"]["version"].as_str().unwrap(), "gcc");
    assert_has(info["clang"].as_str().unwrap(), "/usr/");
    assert_eq!(info["problems"], json!([]));
    assert_eq!(info["install"], json!([]));
}

#[test]
fn info_says_how_to_mend_what_is_missing() {
    let sandbox = Sandbox::empty();
    let outcome = sandbox.shell("mkdir -m 777 open && PATH=${PATH%%:*} GANGWAY_CACHE_DIR=open gangway info");
    assert_eq!(outcome.status, 1);
    for advice in [
        "install the package gcc",
        "install the package clang",
        "apt install gcc clang\n",
        "only you can write in GANGWAY_CACHE_DIR",
    ] {
        assert_has(&outcome.out, advice);
    }
    let outcome = sandbox.shell("GANGWAY_CC=false gangway info --json");
    let info: Value = serde_json::from_str(&outcome.out).unwrap();
    assert!(outcome.status == 1 && info["problems"][0].as_str().unwrap().contains("GCC 11"), "{info}");
    sandbox.refused("GANGWAY_CPU=neon gangway info", 1, "the targets are");
    sandbox.refused("GANGWAY_THREADS=many gangway info", 1, "not a number");
}

/// The commands that `info` suggests on a system with this `os-release`, whose gcc has no binutils beside it, and which
/// has no clang and no ICD loader.
fn install_commands(release: &str, settings: &str) -> Value {
    let sandbox = Sandbox::empty();
    sandbox.write("os-release", release);
    let script = format!(
        "mount --bind os-release /etc/os-release
        mount --bind /dev/null /usr/lib/x86_64-linux-gnu/libOpenCL.so.1
        mount --bind /dev/null /usr/bin/as
        PATH=${{PATH%%:*}} GANGWAY_CC=/usr/bin/gcc {settings} gangway info --json"
    );
    let outcome = sandbox.shell(&format!("unshare --map-root-user --mount sh -ec '{script}'"));
    assert_eq!(outcome.status, 1, "{}", outcome.errors);
    for problem in ["cannot find as; install the package binutils", "clang is not in PATH", "no ICD loader"] {
        assert_has(&outcome.out, problem);
    }
    serde_json::from_str::<Value>(&outcome.out).unwrap()["install"].take()
}

#[test]
fn info_finds_the_tools_without_a_path() {
    Sandbox::empty().ok("env -u PATH $(command -v gangway) info");
}

#[test]
fn info_gives_the_command_of_the_systems_package_manager() {
    for (release, command) in [
        ("VERSION_ID=\"13\"\nID=debian", "apt install binutils clang ocl-icd-libopencl1"),
        ("ID=linuxmint\nID_LIKE=\"ubuntu debian\"", "apt install binutils clang ocl-icd-libopencl1"),
        ("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"", "dnf install binutils clang ocl-icd"),
        ("ID=manjaro\nID_LIKE=arch", "pacman -S binutils clang ocl-icd"),
        ("ID='opensuse-leap'\nID_LIKE='suse opensuse'", "zypper install binutils clang libOpenCL1"),
    ] {
        assert_eq!(install_commands(release, ""), json!([command]));
    }
    assert_eq!(install_commands("ID=unheard-of", ""), json!([]));
    let commands = ["dnf install binutils clang ocl-icd", "conda install -c conda-forge binutils clang ocl-icd"];
    assert_eq!(install_commands("ID=fedora", "CONDA_PREFIX=$PWD"), json!(commands));
}

#[test]
fn the_cache_is_shown_kept_small_and_cleared() {
    let sandbox = Sandbox::new();
    let gangway = "env -u GANGWAY_CACHE_DIR XDG_CACHE_HOME=$PWD/xdg gangway";
    assert_eq!(sandbox.json(&format!("{gangway} cache clear"))["files"], 0);
    sandbox.ok(&format!("{gangway} compile lookup.hsail --no-vectorize"));
    let state = sandbox.json(&format!("{gangway} cache"));
    assert_eq!((&state["folder"], &state["files"]), (&json!(sandbox.path("xdg/gangway")), &json!(2)));

    let limit = state["bytes"].as_u64().unwrap() * 3 / 2;
    let gangway = format!("GANGWAY_CACHE_SIZE={limit} {gangway}");
    sandbox.ok(&format!("{gangway} compile vector_add.hsail --no-vectorize"));
    let state = sandbox.json(&format!("{gangway} cache show"));
    assert!(state["limit"] == limit && state["bytes"].as_u64().unwrap() <= limit);

    sandbox.write("xdg/gangway/notes.so", "mine");
    assert_has(&sandbox.ok(&format!("{gangway} cache clear")), &format!("Removed {} file", state["files"]));
    assert_eq!(sandbox.ok("ls -A xdg/gangway"), "notes.so\n");
}
