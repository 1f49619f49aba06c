//! From OpenCL C to SPIR-V: the options, the headers and the cache.

use gangway_finalizer::opencl::{self, Compiled, Error, Header, Source};
use gangway_finalizer::{Cache, Options};
use std::fs;
use std::path::Path;

fn compile_in(cache: Option<&Path>, text: &str, options: &str, headers: &[(&str, &str)]) -> Result<Compiled, Error> {
    let headers = Vec::from_iter(headers.iter().map(|&(name, text)| Header { name: name.into(), text: text.into() }));
    let source = Source { text: text.as_bytes(), path: None, headers: &headers, options };
    opencl::compile(&source, &Options { cache: cache.map(Into::into), ..Options::new("").unwrap() })
}

fn compile(text: &str, options: &str) -> Result<Compiled, Error> {
    compile_in(None, text, options, &[])
}

fn has(compiled: &Compiled, text: &str) -> bool {
    String::from_utf8_lossy(&compiled.module).contains(text)
}

#[test]
fn options_are_quoted_and_reach_the_compiler() {
    let text =
        "_Static_assert(A + B == 4 && sizeof S == 6 && __FAST_RELAXED_MATH__ && __OPENCL_C_VERSION__ == 110, \"\");";
    compile(text, "-D A -DB=\"1 + 2\"\r\n-D 'S=\"$x `y\"' -cl-fast-relaxed-math -cl-std=CL1.1 -g -cl-opt-disable")
        .unwrap();
    assert!(compile("#warning hm", "").unwrap().log.starts_with("<source>:1:2: warning: hm"));
    assert_eq!(compile("#warning hm", "-w").unwrap().log, "");
    assert!(matches!(compile("#warning hm", "-Werror"), Err(Error::Failed(log)) if log.contains("error: hm")));
    for bad in
        ["-D", "-I", "-D @file", "-D 'A", "-cl-std=CL1.5", "-cl-std=", "-o x", "x.cl", "-Wp,-MD,x", "-create-library"]
    {
        assert!(matches!(compile("", bad), Err(Error::BadOption(_))), "{bad}");
    }
}

#[test]
fn the_macros_name_what_is_offered() {
    let lacking = "cl_khr_fp16 cl_khr_subgroups __opencl_c_pipes cl_ext_float_atomics \
                   __opencl_c_subgroups __opencl_c_work_group_collective_functions __opencl_c_device_enqueue";
    let extensions =
        "cl_khr_fp64 cl_khr_int64_extended_atomics cl_khr_byte_addressable_store __opencl_c_int64 __IMAGE_SUPPORT__";
    let features = "__opencl_c_fp64 __opencl_c_generic_address_space __opencl_c_atomic_scope_all_devices __opencl_c_read_write_images";
    let refuse = |test, names: &str| -> String {
        names.split(' ').map(|name| format!("#{test} {name}\n#error {name}\n#endif\n")).collect()
    };
    let always = refuse("ifdef", lacking) + &refuse("ifndef", extensions);
    compile(&(always.clone() + &refuse("ifdef", features)), "").unwrap();
    let atomics = "global atomic_long count; kernel void k() { atomic_fetch_add(&count, 1); }";
    assert_eq!(compile(&(always + &refuse("ifndef", features) + atomics), "-cl-std=CL3.0").unwrap().log, "");
}

#[test]
fn the_form_of_the_text_makes_no_difference() {
    let text =
        "#define TWO \\\n 2\nkernel void k(global const int *restrict first, global int *out) {\n*out = TWO;\n}\n";
    let plain = compile(text, "").unwrap();
    assert!(["first", "int*,int*", "restrict const", "<source>"].iter().all(|part| has(&plain, part)));
    assert!(compile(&format!("\u{feff}{}\0", text.replace('\n', "\r\n")), "").unwrap() == plain);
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
    let options = format!("-I '{}' -I '{}'", first.display(), second.display());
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
