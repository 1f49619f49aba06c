//! Builds each file of cases in both forms, and runs its kernels one by one.

use super::case::{self, Case, Form, Language};
use crate::sandbox::{Sandbox, checkout};
use std::{fs, thread};

fn run_cases(file: &str, language: Language) {
    let complaints = thread::scope(|scope| {
        let runs = [Form::Faulty, Form::Mended].map(|form| scope.spawn(move || run_form(file, language, form)));
        runs.map(|run| run.join().unwrap()).concat()
    });
    assert!(complaints.is_empty(), "{file}:\n{}", complaints.join("\n"));
}

/// Gives a complaint for each case that fails.
fn run_form(file: &str, language: Language, form: Form) -> Vec<String> {
    let sandbox = Sandbox::empty();
    for name in [file, "forms.h", "opencl.h"] {
        sandbox.write(name, fs::read(checkout().join("tools/tests/cli/checks/cases").join(name)).unwrap());
    }
    build(&sandbox, file, language, form);
    let cases = case::parse(file, language, &String::from_utf8(sandbox.read(file)).unwrap());
    cases.iter().filter_map(|case| case.complaint(form, &sandbox.shell(&command(case, language)))).collect()
}

/// One code object for all of a file's kernels takes much less time than one for each.
fn build(sandbox: &Sandbox, file: &str, language: Language, form: Form) {
    let flag = if form == Form::Faulty { "-DIS_FAULTY" } else { "" };
    let opencl = format!("{file} {flag} --build-options=-cl-std=CL3.0");
    let finalize = "gangway compile --check -o cases.hsaco";
    match language {
        Language::OpenclC => {
            sandbox.ok(&format!("{finalize} {opencl}"));
        }
        Language::Spirv => {
            sandbox.ok(&format!("gangway compile --spirv {opencl} -o cases.spv"));
            sandbox.ok(&format!("{finalize} cases.spv"));
        }
        Language::Hsail => {
            // This moves the lines, so the cases are read from its result.
            sandbox.ok(&format!("gcc -E -P -C -nostdinc -x c {flag} {file} -o expanded && mv expanded {file}"));
            sandbox.ok(&format!("{finalize} {file}"));
        }
        Language::Hip => {
            build_hip_host(sandbox);
            sandbox.ok(&format!("hipcc --genco --offload-arch=gfx1030 -O2 -gline-tables-only {flag} {file} -o cases"));
        }
    }
}

fn build_hip_host(sandbox: &Sandbox) {
    let host = checkout().join("tests/c/checks/launch_hip.c");
    sandbox.ok(&format!("gcc -Wall -Werror '{}' -lamdhip64 -o launch", host.display()));
}

fn command(case: &Case, language: Language) -> String {
    let Case { kernel, checks, .. } = case;
    if language == Language::Hip {
        return format!("ulimit -c 0; gangway exec --as-amdgpu --check={checks} -- ./launch cases {kernel}");
    }
    let arguments = Vec::from_iter(case.parameters.iter().map(|name| argument(name))).join(" ");
    format!("gangway run cases.hsaco --kernel {kernel} --check={checks} --grid 128 --group 64 {arguments}")
}

fn argument(parameter: &str) -> &'static str {
    match parameter {
        "data" | "flags" => "zeros:i32:256",
        "unset" => "unset:i32:256",
        "scratch" | "more_scratch" => "local:256",
        _ => panic!("no argument is known for a parameter named {parameter}"),
    }
}

/// Makes the tests `NAME::in_opencl_c` and `NAME::in_spirv` of each `cases/NAME.cl`.
macro_rules! opencl_files {
    ($($name:ident),*) => {$(
        mod $name {
            use super::{Language, run_cases};

            const FILE: &str = concat!(stringify!($name), ".cl");

            #[test]
            fn in_opencl_c() {
                run_cases(FILE, Language::OpenclC);
            }

            #[test]
            fn in_spirv() {
                run_cases(FILE, Language::Spirv);
            }
        }
    )*};
}

opencl_files!(bounds, collectives, orders, races, uninitialized);

#[test]
fn in_hsail() {
    run_cases("all.hsail", Language::Hsail);
}

#[test]
fn in_amds_code() {
    run_cases("all.hip", Language::Hip);
}

#[test]
fn an_unoptimized_loop_of_compare_and_exchanges_is_no_race() {
    let sandbox = Sandbox::empty();
    let source = "#include <hip/hip_runtime.h>
        extern \"C\" __global__ void add(float *data, int *unset) { atomicAdd(data, 1.0f); }";
    sandbox.write("add.hip", source);
    build_hip_host(&sandbox);
    sandbox.ok("hipcc --genco --offload-arch=gfx1030 -O0 add.hip -o add");
    sandbox.ok("gangway exec --as-amdgpu --check -- ./launch add add");
}
