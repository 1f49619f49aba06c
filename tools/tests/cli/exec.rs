use crate::sandbox::{Sandbox, assert_has};

/// Prints the first agent's device type, and the file that its runtime came from.
const PROBE: &str = r#"
#define _GNU_SOURCE
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <stdio.h>

static hsa_status_t show(hsa_agent_t agent, void *data) {
    hsa_device_type_t type;
    Dl_info library;
    hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
    dladdr(dlsym(dlopen("libhsa-runtime64.so", RTLD_NOW), "hsa_init"), &library);
    printf("%s %s\n", type == HSA_DEVICE_TYPE_GPU ? "gpu" : "cpu", library.dli_fname);
    return HSA_STATUS_INFO_BREAK;
}

int main(void) { return hsa_init() || hsa_iterate_agents(show, NULL) != HSA_STATUS_INFO_BREAK || hsa_shut_down(); }
"#;

#[test]
fn a_program_built_for_rocr_gets_our_library() {
    let sandbox = Sandbox::empty();
    sandbox.write("probe.c", PROBE);
    sandbox.ok("gcc probe.c -lhsa-runtime64 -o probe && gcc -fsanitize=address probe.c -lhsa-runtime64 -o sanitized");
    let ours = format!(" {}/gangway-", sandbox.ok("echo $TMPDIR").trim());
    assert_has(&sandbox.ok("gangway exec -- ./probe"), &format!("cpu{ours}"));
    assert_has(&sandbox.ok("gangway exec --as-gpu sh -c 'cd / && $OLDPWD/probe'"), &format!("gpu{ours}"));
    assert_has(&sandbox.ok("ASAN_OPTIONS=detect_leaks=0 gangway exec ./sanitized"), &ours);

    // A copy that has been damaged is written again.
    sandbox.ok("truncate -s 1000 $TMPDIR/gangway-*/*/*.so.1");
    assert_has(&sandbox.ok("gangway exec ./probe"), &ours);
}

#[test]
fn an_rpath_to_another_runtime_loses() {
    let sandbox = Sandbox::new();
    let rocr = "$(dirname $(realpath $(gcc -print-file-name=libhsa-runtime64.so)))";
    sandbox.ok(&format!(
        "gcc vector_add.c -lhsa-runtime64 -Wl,--disable-new-dtags,-rpath,{rocr} && gangway assemble vector_add.hsail"
    ));
    assert_has(&sandbox.ok("gangway exec ./a.out vector_add.brig"), "1000000 of 1000000");
}

#[test]
fn the_program_gets_its_arguments_its_streams_and_the_settings() {
    let sandbox = Sandbox::empty();
    assert_eq!(sandbox.ok("echo in | gangway exec sh -c 'cat; echo \"$@\"' sh --as-gpu 'a  b'"), "in\n--as-gpu a  b\n");
    let variables = sandbox.ok("LD_LIBRARY_PATH=/mine gangway exec --check --debug --trace t.json -- env");
    let trace = format!("GANGWAY_TRACE={}\n", sandbox.path("t.json").display());
    ["GANGWAY_CHECK=1\n", "GANGWAY_DEBUG=1\n", &trace, ":/mine\n"].iter().for_each(|line| assert_has(&variables, line));
    assert_eq!(sandbox.ok("gangway exec --profile printenv GANGWAY_DEBUG"), "lines\n");
}

#[test]
fn the_status_is_the_programs_or_says_why_it_did_not_start() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shell("gangway exec sh -c 'exit 42'").status, 42);
    assert_eq!(sandbox.ok("gangway exec yes | head -1; echo ${PIPESTATUS[0]}"), "y\n141\n");
    sandbox.refused("gangway exec no-such-program", 127, "cannot run no-such-program");
    sandbox.refused("gangway exec ./vector_add.c", 126, "Permission denied");
    sandbox.refused("gangway exec --trace nowhere/t.json true", 125, "cannot write nowhere/t.json");
}

#[test]
fn a_checked_program_that_cannot_hear_of_its_fault_is_aborted() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "gcc vector_add.c -lhsa-runtime64 && sed 's/^.*st_global/st_group_u32 0, [8]; &/' vector_add.hsail > bad.hsail",
    );
    sandbox.ok("gangway assemble bad.hsail");
    let outcome = sandbox.shell("ulimit -c 0 && gangway exec --check ./a.out bad.brig; echo $?");
    assert_eq!((&*outcome.out, outcome.errors.matches("outside the group segment").count()), ("134\n", 1));
    // A test runner goes on.
    let outcome = sandbox.shell("ulimit -c 0; GANGWAY_CHECK=1 gangway exec sh -c './a.out bad.brig; echo $?; exit 7'");
    assert_eq!((&*outcome.out, outcome.status), ("134\n", 7));
    assert_eq!(sandbox.ok("gangway exec --check sh -c 'exec cat /proc/$$/task/$$/children'"), "");
}
