//! What surrounds the checks: choosing them, their inputs, and the forms of their findings.

use crate::sandbox::{Outcome, Sandbox, assert_has};
use serde_json::{Value, json};

/// It has a race if `step` is 0, and is stopped by a fault if `far` is past the buffer.
const KERNEL: &str = "kernel void k(global int *data, int step, int far) {
    data[get_global_id(0) * step] = get_global_id(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_global_id(0) == 0) data[far] = 1;
}";
const RUN: &str = "gangway run k.cl --grid 2 zeros:i32:2";

/// Has one race, and forks. With an argument it also launches a second kernel with a race, and does not wait for that.
const PROGRAM: &str = r#"
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    const char *source = "kernel void first(global int *x) { *x = get_global_id(0); }"
                         "kernel void second(global int *x) { *x = get_global_id(0); }";
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    cl_device_id device;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_mem buffer = clCreateBuffer(context, 0, 4, NULL, NULL);
    size_t items = 2;
    cl_kernel first = clCreateKernel(program, "first", NULL);
    clSetKernelArg(first, 0, sizeof buffer, &buffer);
    for (int turn = 0; turn < 3; turn++) clEnqueueNDRangeKernel(queue, first, 1, NULL, &items, NULL, 0, NULL, NULL);
    clFinish(queue);
    if (fork() == 0) exit(0);
    wait(NULL);
    if (count == 1) return 0;
    cl_kernel second = clCreateKernel(program, "second", NULL);
    clSetKernelArg(second, 0, sizeof buffer, &buffer);
    return clEnqueueNDRangeKernel(queue, second, 1, NULL, &items, NULL, 0, NULL, NULL);
}
"#;

fn with_kernel() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("k.cl", KERNEL);
    sandbox
}

#[track_caller]
fn faulty(sandbox: &Sandbox, line: &str) -> Outcome {
    let outcome = sandbox.shell(line);
    assert_eq!(outcome.status, 3, "{line}\n{}", outcome.errors);
    outcome
}

fn document(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&sandbox.read(name)).unwrap()
}

/// The lines that count findings.
fn counts(outcome: &Outcome) -> Vec<&str> {
    outcome.errors.lines().filter(|line| line.contains("the checks found")).collect()
}

/// Makes `report` a program that tells `gangway exec` of a finding with events at these places, as the library does.
fn add_reporter(sandbox: &Sandbox, places: &[Value]) {
    let event = |place| json!({"work_item": [1, 2, 3], "text": "one stored", "place": place});
    let finding = json!({
        "check": null, "kernel": "&k", "title": "a fault", "detail": "in {x}", "variable": "x", "offset": -4,
        "events": Vec::from_iter(places.iter().map(event)), "stops": true,
    });
    sandbox.write("line", format!("{finding}\n"));
    sandbox.program("report", "cat line >> $GANGWAY_FINDINGS");
}

#[test]
fn an_unset_buffer_gives_back_what_the_kernel_wrote() {
    let sandbox = Sandbox::empty();
    let source = "kernel void k(global int *out, local int *own, int2 pair) {
        own[get_local_id(0)] = get_global_id(0);
        out[get_global_id(0)] = own[get_local_id(0)] + pair.y;
    }";
    sandbox.write("k.cl", source);
    for rest in ["unset:i32", "unset:i32:3 --check", "unset:i32 --repeat 2"] {
        let result = sandbox.json(&format!("gangway run k.cl --grid 3 -p out own=local:12 pair=0,5 {rest}"));
        assert_eq!(result["buffers"]["out"]["values"], json!([5, 6, 7]), "{rest}");
    }
    sandbox.refused("gangway run k.cl --grid 3 unset:f64 local:12 0,5", 2, "the buffer's elements are f64");
    sandbox.refused("gangway run k.cl --grid 3 unset local:12 0,5", 2, "write unset:TYPE or unset:TYPE:SHAPE");
    sandbox.refused("gangway run k.cl --grid 3 unset:i32 local:12 unset:i32:2", 2, "only a buffer can be unset");
}

#[test]
fn a_run_writes_its_findings_even_if_there_are_none() {
    let sandbox = with_kernel();
    let outcome = faulty(&sandbox, &format!("{RUN} 0 0 --repeat 3 --findings found.json"));
    assert_eq!(counts(&outcome), ["error: the checks found 1 fault"]);
    let found = document(&sandbox, "found.json");
    assert_eq!(found["count"], 1);
    assert_eq!(found["findings"][0]["check"], "races");
    assert_has(found["findings"][0]["events"][1]["place"]["name"].as_str().unwrap(), "k.cl:2");

    sandbox.ok(&format!("{RUN} 1 0 --findings found.json"));
    assert_eq!(document(&sandbox, "found.json"), json!({"count": 0, "findings": []}));
}

#[test]
fn a_kernel_that_is_stopped_keeps_its_findings() {
    let sandbox = with_kernel();
    let outcome = faulty(&sandbox, &format!("{RUN} 0 2 --findings found.json"));
    assert_has(&outcome.errors, "a queue has stopped");
    assert_eq!(counts(&outcome).len(), 1);
    assert_eq!(document(&sandbox, "found.json")["findings"][0]["check"], "races");
}

#[test]
fn the_format_follows_the_flag_or_else_the_name() {
    let sandbox = Sandbox::empty();
    let cases = [
        ("a.sarif", "", "runs"),
        ("b.SARIF.json", "", "runs"),
        ("c.txt", "", "findings"),
        ("d.sarif", "--findings-format json", "findings"),
        ("e.json", "--findings-format sarif", "runs"),
    ];
    for (name, flag, list) in cases {
        sandbox.ok(&format!("gangway exec --findings {name} {flag} true"));
        assert!(document(&sandbox, name)[list].is_array(), "{name}");
    }
    assert_eq!(document(&sandbox, "a.sarif")["runs"][0]["results"], json!([]));
    sandbox.refused("gangway exec --findings-format json true", 2, "--findings <FILE>");
}

#[test]
fn findings_on_standard_output_have_it_to_themselves() {
    let outcome = faulty(&with_kernel(), &format!("{RUN} 0 0 --findings /dev/stdout --findings-format sarif"));
    let log: Value = serde_json::from_str(&outcome.out).unwrap();
    assert_eq!(log["runs"][0]["results"][0]["ruleId"], "races");
    assert_has(&outcome.errors, "Ran &k");
}

#[test]
fn sarif_has_the_fault_as_its_location_and_the_other_events_beside_it() {
    let sandbox = Sandbox::empty();
    let inside = sandbox.path("").canonicalize().unwrap().join("my kernels/é.cl");
    let places = [
        json!({"name": "code offset 96"}),
        json!({"name": "a.h:1", "file": "/elsewhere/a#.h", "line": 1}),
        json!({"name": "é.cl:7", "file": inside, "line": 7, "source": "  x[-1] = 0;"}),
    ];
    add_reporter(&sandbox, &places);
    faulty(&sandbox, "gangway exec --findings found.sarif report");
    let log = document(&sandbox, "found.sarif");
    assert_eq!(log["version"], "2.1.0");
    let run = &log["runs"][0];
    let own_folder = format!("/{}/", sandbox.path("").file_name().unwrap().display());
    assert!(run["originalUriBaseIds"]["SRCROOT"]["uri"].as_str().unwrap().ends_with(&own_folder));

    let result = &run["results"][0];
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
    assert_has(result["message"]["text"].as_str().unwrap(), "a fault in kernel &k, in {{x}}: one stored at code");
    let fault = json!({
        "artifactLocation": {"uri": "my%20kernels/%C3%A9.cl", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 7, "snippet": {"text": "  x[-1] = 0;"}},
    });
    assert_eq!(result["locations"][0]["physicalLocation"], fault);
    let header = json!({"artifactLocation": {"uri": "file:///elsewhere/a%23.h"}, "region": {"startLine": 1}});
    let related = result["relatedLocations"].as_array().unwrap();
    assert_eq!(Vec::from_iter(related.iter().map(|it| it.get("physicalLocation"))), [None, Some(&header)]);
}

#[test]
fn the_findings_replace_no_input_and_no_other_output() {
    let sandbox = with_kernel();
    sandbox.ok(&format!("{RUN} 1 0 --save data=data.npy && ln -s k.cl link"));
    let cases = [
        (format!("{RUN} 0 0 --findings link"), 2, "would replace k.cl"),
        ("gangway run k.cl --grid 2 data=data.npy 0 0 --findings data.npy".into(), 2, "would replace data.npy"),
        (format!("{RUN} 0 0 --save data=new --findings new"), 2, "would replace new"),
        (format!("{RUN} 0 0 --trace new --findings new"), 2, "a file each"),
        (format!("{RUN} 0 0 --findings nowhere/new"), 1, "cannot write nowhere/new"),
        (format!("{RUN} 0 0 --group 9999 --findings new"), 2, "at most"),
        ("gangway exec --findings k.cl cat k.cl".into(), 125, "would replace k.cl"),
        ("gangway exec --findings ../bin/report report".into(), 125, "would replace"),
        ("gangway exec --findings k.cl report".into(), 125, "would replace k.cl"),
        ("gangway exec --findings new --trace new true".into(), 125, "a file each"),
        ("gangway exec --findings new no-such-program".into(), 127, "cannot run"),
    ];
    add_reporter(&sandbox, &[json!({"name": "k.cl:1", "file": "k.cl", "line": 1})]);
    for (line, status, words) in cases {
        sandbox.refused(&line, status, words);
    }
    assert_eq!(sandbox.read("k.cl"), KERNEL.as_bytes());
    assert!(!sandbox.path("new").exists());
}

#[test]
fn a_fault_that_several_processes_find_counts_once() {
    let sandbox = with_kernel();
    add_reporter(&sandbox, &[]);
    let script = format!("{RUN} 0 0; {RUN} 0 1; gangway exec report; true");
    let outcome = faulty(&sandbox, &format!("gangway exec --findings found.json sh -c '{script}'"));
    assert_eq!(counts(&outcome).last(), Some(&"gangway: the checks found 2 faults"));
    assert_eq!(document(&sandbox, "found.json")["findings"].as_array().unwrap().len(), 2);
}

#[test]
fn the_count_comes_once_and_last_with_or_without_the_command() {
    let sandbox = Sandbox::empty();
    sandbox.write("program.c", PROGRAM);
    sandbox.ok("gcc program.c -lOpenCL");
    let cases = [
        ("gangway exec env GANGWAY_CHECK=1 ./a.out", 0, "gangway: the checks found 1 fault"),
        ("gangway exec env GANGWAY_CHECK=1 ./a.out more", 0, "gangway: the checks found 2 faults"),
        ("gangway exec --check ./a.out more", 3, "gangway: the checks found 2 faults"),
    ];
    for (line, status, count) in cases {
        let outcome = sandbox.shell(line);
        assert_eq!(outcome.status, status, "{line}");
        assert_eq!(counts(&outcome), [count], "{line}");
        assert_eq!(outcome.errors.lines().last(), Some(count), "{line}");
    }
}

#[test]
fn a_list_of_checks_comes_from_the_flag_or_else_the_environment() {
    let sandbox = Sandbox::empty();
    let cases = [
        ("", "--check", "1"),
        ("0", "--check", "1"),
        ("races,bounds", "", "races,bounds"),
        ("races,bounds", "--check", "races,bounds"),
        ("races", "--findings found.json", "races"),
        ("wrong", "--check=no-races,same-value-races", "no-races,same-value-races"),
        ("", "--check=races --check=bounds", "races,bounds"),
    ];
    for (setting, flags, expected) in cases {
        let line = format!("GANGWAY_CHECK={setting} gangway exec {flags} printenv GANGWAY_CHECK GANGWAY_FINDINGS");
        assert_eq!(sandbox.ok(&line).lines().next(), Some(expected), "{line}");
    }
}

#[test]
fn a_run_takes_a_list_only_after_an_equals_sign() {
    let sandbox = with_kernel();
    faulty(&sandbox, &format!("{RUN} --check=bounds,races 0 0"));
    faulty(&sandbox, &format!("GANGWAY_CHECK=races {RUN} --check -0 0"));
    sandbox.refused(&format!("{RUN} 0 0 --check races"), 2, "takes 3 arguments, not 4");
}

#[test]
fn a_wrong_name_of_a_check_is_refused() {
    let sandbox = with_kernel();
    sandbox.refused(&format!("{RUN} 0 0 --check=bounds,race"), 2, "a similar value exists: 'races'");
    sandbox.refused("gangway exec --check= true", 2, "uninitialized");
    sandbox.refused(&format!("GANGWAY_CHECK=race {RUN} 0 0"), 1, "\"race\" is no check");
    sandbox.refused(&format!("GANGWAY_CHECK=race {RUN} 0 0 --check"), 1, "\"race\" is no check");
    sandbox.refused("GANGWAY_CHECK=race gangway exec true", 125, "\"race\" is no check");
}
