//! From OpenCL C to a module: the options, the macros, the built-ins' declarations, the headers and the cache.

use gangway_finalizer::opencl::{self, Compiled, Error, Header, Source, Tools};
use gangway_finalizer::{Cache, Options};
use std::fs;
use std::path::Path;

fn compile_in(cache: Option<&Path>, text: &str, options: &str, headers: &[(&str, &str)]) -> Result<Compiled, Error> {
    let headers = Vec::from_iter(headers.iter().map(|&(name, text)| Header { name: name.into(), text: text.into() }));
    let source = Source { text: text.as_bytes(), path: None, headers: &headers, options: options.as_bytes() };
    let options = Options { cache: cache.map(Into::into), ..Options::new("").unwrap() };
    opencl::compile(&source, &Tools::for_llvm().unwrap(), &options)
}

fn compile(text: &str, options: &str) -> Result<Compiled, Error> {
    compile_in(None, text, options, &[])
}

fn compile_with(tools: &Tools, text: &str, options: impl AsRef<[u8]>) -> Result<Compiled, Error> {
    let source = Source { text: text.as_bytes(), path: None, headers: &[], options: options.as_ref() };
    opencl::compile(&source, tools, &Options { cache: None, ..Options::new("").unwrap() })
}

/// What each installed clang makes of a valid source.
fn compile_with_each(text: &str, options: &str) -> Vec<Compiled> {
    let compile = |tools: &Tools| {
        compile_with(tools, text, options).unwrap_or_else(|error| panic!("{tools:?}, {options}: {error}"))
    };
    Tools::all_for_llvm().unwrap().iter().map(compile).collect()
}

fn has(compiled: &Compiled, text: &str) -> bool {
    String::from_utf8_lossy(&compiled.module).contains(text)
}

#[test]
fn options_reach_the_compiler() {
    let text = r#"_Static_assert(A + B == 4 && sizeof S == 6 && C == 10, "");
        _Static_assert(__FAST_RELAXED_MATH__ && __OPENCL_C_VERSION__ == 110, "");"#;
    let macros = r#"-D A -DB="1 + 2" -D S="\"$x `y\"" -DC='\n' -D HASH=#"#;
    compile(text, &format!("{macros}\r\n-cl-fast-relaxed-math -cl-std=CL1.1 -g -cl-opt-disable")).unwrap();
    compile("", "-profiling -s \"a b.cl\" -gline-tables-only -x cl -cl-intel-no-prera-scheduling").unwrap();
    assert!(compile("#warning hm", "").unwrap().log.starts_with("<source>:1:2: warning: hm"));
    assert_eq!(compile("#warning hm", "-w").unwrap().log, "");
    assert!(matches!(compile("#warning hm", "-Werror"), Err(Error::Failed(log)) if log.contains("error: hm")));
    let malformed = ["-D", "-I", "-s", "-D @file", "-D \"A", "-cl-std=CL1.5", "-cl-std=", "-x c"];
    for bad in malformed.into_iter().chain(["-o x", "x.cl", "-Wp,-MD,x", "-create-library", "-w #note"]) {
        assert!(matches!(compile("", bad), Err(Error::BadOption(_))), "{bad}");
    }
}

#[test]
fn a_macro_keeps_bytes_that_are_not_utf_8() {
    let compiled = compile_with(&Tools::for_llvm().unwrap(), "constant char text[] = S;", b"-DS=\\\"caf\xe9\\\"");
    assert!(has(&compiled.unwrap(), r#"c"caf\E9\00""#));
}

#[test]
fn the_macros_name_what_is_offered() {
    let lacking =
        "cl_khr_mipmap_image cl_khr_kernel_clock cl_intel_subgroups_char __opencl_c_pipes __opencl_c_device_enqueue";
    let extensions = "cl_khr_fp16 cl_khr_fp64 cl_khr_int64_extended_atomics cl_khr_byte_addressable_store cl_khr_subgroups \
                      cl_khr_subgroup_shuffle cl_intel_subgroups cl_ext_float_atomics cl_khr_integer_dot_product \
                      __opencl_c_int64 __IMAGE_SUPPORT__";
    let features = "__opencl_c_fp64 __opencl_c_generic_address_space __opencl_c_atomic_scope_all_devices \
                    __opencl_c_read_write_images __opencl_c_subgroups __opencl_c_work_group_collective_functions";
    let refuse = |test, names: &str| -> String {
        names.split(' ').map(|name| format!("#{test} {name}\n#error {name}\n#endif\n")).collect()
    };
    let atomics = "global atomic_long count; kernel void k() { atomic_fetch_add(&count, 1); }";
    for start in ["", "__attribute__((overloadable)) void needs_the_full_header(void);\n"] {
        let always = start.to_owned() + &refuse("ifdef", lacking) + &refuse("ifndef", extensions);
        compile_with_each(&(always.clone() + &refuse("ifdef", features)), "");
        let text = always + &refuse("ifndef", features) + atomics;
        for version in ["-cl-std=CL2.0", "-cl-std=CL3.0"] {
            compile_with_each(&text, version).iter().for_each(|compiled| assert_eq!(compiled.log, ""));
        }
    }
}

#[test]
fn every_clang_declares_every_built_in() {
    let text = "kernel void k(global half *out, float4 x) { vstore_half(x.x, 0, out); vstorea_half4_rtz(x, 1, out); }";
    for compiled in compile_with_each(text, "-Werror") {
        assert!(has(&compiled, "@_Z11vstore_halff") && has(&compiled, "@_Z17vstorea_half4_rtz"));
    }
    for tools in Tools::all_for_llvm().unwrap() {
        let log = compile_with(&tools, &text.replace("1, out", "1, oops"), "").unwrap_err().to_string();
        assert!(log.contains("'oops'") && log.ends_with("1 error generated.\n"), "{log}");
    }
}

const OVERLOAD: &str = "__attribute__((overloadable)) int clz(float x) { return 7; }\n";
const CALLS_BOTH: &str = "kernel void k(global int *out) { *out = clz(1.5f) + clz(*out); }\n";

#[test]
fn an_overload_is_found_in_a_macro_of_the_options_or_of_the_source() {
    let declaration = "__attribute__((OVERLOAD)) int clz(float x) { return 7; }\n";
    for (start, options) in [("", "-DOVERLOAD=overloadable"), ("#define OVERLOAD __overloadable__\n", "")] {
        for compiled in compile_with_each(&format!("{start}{declaration}{CALLS_BOTH}"), options) {
            assert!(has(&compiled, "@_Z3clzf(") && has(&compiled, "@_Z3clzi("));
        }
    }
}

#[test]
fn an_overload_hides_no_built_in() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("own.h"), OVERLOAD).unwrap();
    let options = format!("-Werror -I {}", folder.path().display());
    for start in [OVERLOAD, "#include \"own.h\"\n"] {
        for compiled in compile_with_each(&format!("{start}{CALLS_BOTH}"), &options) {
            assert!(has(&compiled, "@_Z3clzf(") && has(&compiled, "@_Z3clzi("));
        }
    }
}

#[test]
fn a_program_with_overloads_may_use_the_names_in_clangs_header() {
    let names = "constant int step = image + coord; typedef int length; float mix(float a, float b, float c);
        static __attribute__((overloadable)) float sign(float x) { return x; }";
    for compiled in compile_with_each(&format!("{names}{OVERLOAD}{CALLS_BOTH}"), "-Werror -Dimage=1 -Dcoord=2") {
        assert!(has(&compiled, "@_Z3clzi(") && has(&compiled, "constant i32 3"));
    }
}

#[test]
fn every_inline_function_has_a_body_that_other_modules_may_share() {
    let call = "kernel void k(global int *out) { *out = used(*out); }";
    let noinline = "__attribute__((noinline))";
    for prefix in ["inline", "extern inline", &format!("inline {noinline}"), &format!("extern inline {noinline}")] {
        let text = format!(
            "int used(int); {prefix} int used(int x) {{ return x ? used(x - 1) : 1; }} {prefix} void unused() {{}}
            static __inline__ void own() {{}} inline {noinline} void other() {{}} {noinline} void plain() {{}} {call}"
        );
        for compiled in compile_with_each(&text, "-Wall -Werror") {
            let module = String::from_utf8(compiled.module).unwrap();
            assert!(module.contains("define dso_local spir_func void @plain("), "{module}");
            for name in ["@used(", "@unused(", "@other("] {
                let is_shared = |line: &str| line.starts_with("define available_externally ") && line.contains(name);
                assert!(module.lines().any(is_shared), "{module}");
            }
        }
    }
}

#[test]
fn a_program_may_make_a_macro_of_inline() {
    let rest = "inline int f(int x) { return x; } kernel void k(global int *out) { *out = f(*out); }";
    for (definition, options) in [
        ("#define inline", ""),
        ("#  define inline inline __attribute__((always_inline))", ""),
        ("#define __inline__ inline", ""),
        ("", "-Dinline=static"),
    ] {
        for compiled in compile_with_each(&format!("{definition}\n{rest}"), &format!("-Werror {options}")) {
            let module = String::from_utf8(compiled.module).unwrap();
            assert!(module.lines().any(|line| line.starts_with("define ") && line.contains("@f(")), "{module}");
        }
    }
}

#[test]
fn what_one_clang_only_warns_of_stops_no_other() {
    let text = "static twice(int x) { return 2 * x; } void take(global float *p);
        kernel void k(global int *out) { take(out); *out = twice(out); }";
    for compiled in compile_with_each(text, "") {
        assert!(compiled.log.contains("warning: incompatible pointer types"), "{}", compiled.log);
    }
    assert!(compile(text, "-Werror").is_err());
}

#[test]
fn an_old_clang_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("script");
    let refuses_all_but_the_question = r#"#!/bin/sh
        for last; do :; done
        case "$*" in *-dM*) echo '#define __clang_major__ 11' > "$last" ;; *) echo 'error: unknown argument' >&2; exit 1 ;; esac"#;
    fs::write(&script, refuses_all_but_the_question).unwrap();
    // Another thread's child could hold open a file that this process wrote, and so keep it from running.
    let clang = folder.path().join("clang");
    assert!(std::process::Command::new("install").arg(&script).arg(&clang).status().unwrap().success());
    let why = compile_with(&Tools { clang, translator: None }, "", "").unwrap_err().to_string();
    assert!(why.ends_with("is clang 11, and OpenCL C needs clang 14 or later"), "{why}");
}

#[test]
fn the_form_of_the_text_makes_no_difference() {
    let text =
        "#define TWO \\\n 2\nkernel void k(global const int *restrict first, global int *out) {\n*out = TWO;\n}\n";
    for tools in Tools::all_for_llvm().unwrap().into_iter().chain([Tools::for_spirv().unwrap()]) {
        let plain = compile_with(&tools, text, "").unwrap();
        assert_eq!(opencl::is_spirv(&plain.module), tools.translator.is_some());
        assert!(["first", "int*", "restrict const", "<source>"].iter().all(|part| has(&plain, part)));
        let as_on_windows = format!("\u{feff}{}\0", text.replace('\n', "\r\n"));
        assert!(compile_with(&tools, &as_on_windows, "").unwrap() == plain);
    }
}

#[test]
fn given_headers_come_before_files() {
    // The working folder has a file of the first name.
    let headers = [
        ("Cargo.toml", "#include <a b/c.h>"),
        ("a b/c.h", "#include \"../../up.h\""),
        ("../up.h", "#warning up"),
        ("../up.h", "#error"),
    ];
    let log = compile_in(None, "#include \"Cargo.toml\"", "", &headers).unwrap().log;
    assert!(log.contains("In file included from Cargo.toml:1:") && log.contains("warning: up"), "{log}");
    assert!(
        matches!(compile_in(None, "", "", &[("", "")]), Err(Error::Failed(why)) if why.contains("cannot be named"))
    );
}

#[test]
fn the_cache_notices_what_changes() {
    let top = tempfile::tempdir().unwrap();
    let [cache, first, second] = ["cache", "first \"1\"", "second 2"].map(|name| top.path().join(name));
    [&first, &second].iter().for_each(|folder| fs::create_dir(folder).unwrap());
    let options = format!("-I {first:?} -I {second:?}");
    let build = || compile_in(Some(&cache), "#include \"name.h\"\nkernel void NAME() {}", &options, &[]).unwrap();
    fs::write(second.join("name.h"), "#warning kept\n#define NAME alpha").unwrap();
    let fresh = build();
    assert!(has(&fresh, "alpha") && fresh.log.contains("kept") && build() == fresh);
    assert_eq!(Cache::at(&cache).usage().unwrap().files, 1);

    let entry = cache.read_dir().unwrap().map(|entry| entry.unwrap().path()).find(|path| path.extension().is_some());
    let (entry, mut bytes) = entry.map(|path| (path.clone(), fs::read(path).unwrap())).unwrap();
    bytes[100] ^= 1;
    fs::write(entry, bytes).unwrap();
    assert!(build() == fresh);

    fs::write(second.join("name.h"), "#define NAME beta").unwrap();
    assert!(has(&build(), "beta"));
    fs::write(first.join("name.h"), "#define NAME gamma_").unwrap();
    assert!(has(&build(), "gamma_"));
    assert_eq!(Cache::at(&cache).clear().unwrap().files, 1);
    compile_in(Some(&cache), "constant char now[] = __TIME__;", "", &[]).unwrap();
    assert_eq!(Cache::at(&cache).usage().unwrap().files, 0);
}

#[test]
fn only_checked_and_debugged_modules_have_variables_and_text() {
    let cache = tempfile::tempdir().unwrap();
    let text = b"kernel void k(global size_t *out) { size_t own = get_global_id(0); *out = own; } // The end";
    let source = Source { text, path: None, headers: &[], options: b"" };
    for tools in Tools::all_for_llvm().unwrap() {
        for (words, is_described) in [("", false), ("-fcheck", true), ("-gline-tables-only", false), ("-g", true)] {
            let options = Options { cache: Some(cache.path().into()), ..Options::new(words).unwrap() };
            let compiled = opencl::compile(&source, &tools, &options).unwrap();
            assert_eq!(has(&compiled, "DILocalVariable(name: \"own\""), is_described, "{tools:?} {words}");
            assert_eq!(has(&compiled, "// The end"), is_described, "{tools:?} {words}");
            assert!(!has(&compiled, "#define"), "{tools:?} {words}: it has the text of clang's header");
        }
    }
}
