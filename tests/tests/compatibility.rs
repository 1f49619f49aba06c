//! The library as a replacement for ROCr: its exports and headers, AMD's extension, `rocminfo`, and heavy use.

mod c_support;

use c_support::{Program, SONAME, assert_causes, library_folder, project, run, test};
use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const HEADERS: [&str; 5] = ["hsa.h", "hsa_ext_finalize.h", "hsa_ext_image.h", "hsa_ext_amd.h", "hsa_ven_amd_loader.h"];

fn scratch() -> TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

#[test]
fn posing_as_a_gpu() {
    assert_causes(&test("gpu", &[]), &["GANGWAY_DEVICE_TYPE is \"abacus\"", "takes no kernels"]);
}

#[test]
fn amd_memory() {
    let causes = ["always coherent", "hsa_amd_ipc_memory_detach is not supported", "always linear"];
    assert_causes(&test("amd_memory", &[("GANGWAY_THREADS", "3")]), &causes);
}

#[test]
fn amd_unit_masks() {
    assert_causes(&test("amd_unit_masks", &[("GANGWAY_THREADS", "40")]), &[]);
}

#[test]
fn amd_signals() {
    assert_causes(&test("amd_signals", &[]), &["between processes"]);
}

#[test]
fn a_client_like_libgomps_plugin() {
    let program = Program::build("tests/c/plugin.c", &["-Wl,--as-needed"]);
    let settings = [("GANGWAY_DEVICE_TYPE", "gpu"), ("GANGWAY_THREADS", "1")];
    assert_eq!(run(program.command().envs(settings)).1, "");
}

fn stress(which: &str) {
    assert_eq!(run(Program::build("tests/c/stress.c", &[]).command().arg(which)).1, "");
}

#[test]
fn sixteen_threads_feed_one_small_queue() {
    stress("producers");
}

#[test]
fn a_hundred_thousand_signals_live_at_once() {
    stress("signals");
}

#[test]
fn thousands_of_queues_come_and_go() {
    stress("queues");
}

#[test]
fn threads_that_race_for_the_last_queues_keep_to_the_limit() {
    stress("limit");
}

/// The names of a library's functions, each with its version.
fn exported_functions(library: &Path) -> BTreeSet<String> {
    let (symbols, _) = run(Command::new("nm").args(["--dynamic", "--defined-only"]).arg(library));
    symbols.lines().filter_map(|line| Some(line.split_once(" T ")?.1.to_owned())).collect()
}

#[test]
fn every_function_of_rocrs_is_exported_at_its_version() {
    let (path, _) = run(Command::new("gcc").arg(format!("-print-file-name={SONAME}")).env_remove("LIBRARY_PATH"));
    let rocr = PathBuf::from(path.trim());
    let ours = library_folder().join(SONAME);
    assert_ne!(rocr.canonicalize().unwrap(), ours.canonicalize().unwrap());
    let wanted = exported_functions(&rocr);
    let found = exported_functions(&ours);
    assert!(wanted.contains("hsa_amd_memory_fill@@ROCR_1"), "{wanted:?}");
    assert_eq!(wanted.difference(&found).collect::<Vec<_>>(), [""; 0]);
}

fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with(|letter: char| !letter.is_ascii_digit()))
}

/// What one of our headers declares.
#[derive(Default)]
struct Declarations {
    /// The name of a constant or a type, and an integer expression about it.
    facts: Vec<(String, String)>,
    /// A function's name and prototype.
    functions: Vec<(String, String)>,
}

impl Declarations {
    fn read(header: &str) -> Declarations {
        let source = std::fs::read_to_string(project("include/hsa").join(header)).unwrap();
        let is_code = |line: &&str| !line.starts_with(['#']) && !["extern \"C\" {", "}"].contains(line);
        let code: String = source.lines().filter(is_code).map(|line| line.split("//").next().unwrap()).collect();
        let mut all = Declarations::default();
        let mut depth = 0;
        let ends = |letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            letter == ';' && depth == 0
        };
        code.split(ends).map(str::trim).filter(|text| !text.is_empty()).for_each(|text| all.add(text));
        all
    }

    fn add(&mut self, text: &str) {
        let (head, body) = text.split_once('{').unwrap_or((text, ""));
        let members = |end| body.rsplit_once('}').unwrap().0.split(end).filter(|member| !member.trim().is_empty());
        let name = declared_name(text.rsplit('}').next().unwrap()).unwrap_or_default();
        let mut note = |name: &str, fact: String| self.facts.push((name.to_owned(), fact));
        if head.starts_with("typedef") {
            note(name, format!("sizeof({name})"));
            note(name, format!("_Alignof({name})"));
        }
        if head.contains("enum ") {
            for constant in members(',').map(|member| identifiers(member).next().unwrap()) {
                note(constant, constant.to_owned());
            }
        } else if !body.is_empty() {
            for field in members(';').map(|member| declared_name(member).unwrap()) {
                note(name, format!("offsetof({name}, {field})"));
                note(name, format!("sizeof((({name} *)0)->{field})"));
            }
        } else if let Some((start, _)) = text.split_once('(').filter(|_| !head.starts_with("typedef")) {
            self.functions.push((identifiers(start).next_back().unwrap().to_owned(), format!("{text};\n")));
        }
    }
}

/// The name in the declaration of a field or a type, which may be that of a function pointer.
fn declared_name(text: &str) -> Option<&str> {
    match text.split_once("(*") {
        Some((_, rest)) => identifiers(rest).next(),
        None => identifiers(text).next_back(),
    }
}

/// With `GANGWAY_TEST_ROCM=FOLDER`, they are compared with the release that is installed there.
#[test]
fn our_headers_have_rocrs_sizes_offsets_values_and_prototypes() {
    let folder = scratch();
    let source = folder.path().join("facts.c");
    let program = folder.path().join("facts");
    let includes = HEADERS.map(|header| format!("#include <hsa/{header}>\n")).concat();
    std::fs::write(&source, &includes).unwrap();
    let rocr_flags = Vec::from_iter(std::env::var("GANGWAY_TEST_ROCM").map(|folder| format!("-I{folder}/include")));
    let (rocr, _) = run(Command::new("gcc").args(&rocr_flags).arg("-E").arg(&source));
    let in_rocr: BTreeSet<_> = identifiers(&rocr).collect();
    assert!(in_rocr.contains("HSA_AMD_MEMORY_FAULT_NX"), "these are not ROCr's headers");

    let mut prototypes = String::new();
    let mut prints = String::new();
    for header in HEADERS {
        let Declarations { facts, functions } = Declarations::read(header);
        // ROCr has only version 1.0 of the finalizer extension, and Debian's release lacks what AMD has added since.
        let is_shared = |(name, _): &&(String, String)| in_rocr.contains(&**name);
        prototypes.extend(functions.iter().filter(is_shared).map(|(_, prototype)| &**prototype));
        for (_, fact) in facts.iter().filter(is_shared) {
            prints += &format!("printf(\"{fact} = %lld\\n\", (long long){fact});\n");
        }
    }
    // The compiler refuses a prototype that differs from the one before it.
    let text = format!("{includes}#include <stdio.h>\n{prototypes}int main(void) {{\n{prints}}}\n");
    std::fs::write(&source, text).unwrap();
    let [theirs, ours] = [rocr_flags, vec![format!("-I{}", project("include").display())]].map(|flags| {
        run(Command::new("gcc").args(["-Wall", "-Werror"]).args(flags).arg(&source).arg("-o").arg(&program));
        run(&mut Command::new(&program)).0
    });
    assert_eq!(ours.lines().zip(theirs.lines()).filter(|(ours, theirs)| ours != theirs).collect::<Vec<_>>(), []);
    for fact in ["offsetof(hsa_kernel_dispatch_packet_t, kernel_object) = 32", "HSA_AMD_AGENT_INFO_UUID = 40977"] {
        assert!(ours.contains(fact), "{ours}");
    }
    assert!(prototypes.contains(" hsa_init(") && prototypes.contains(" hsa_amd_pointer_info("), "{prototypes}");
}

/// The lines that Debian's `rocminfo` prints, with single spaces. It first looks for a GPU's driver, so this one
/// process gets a mock of `lsmod` and one of the driver's device.
fn rocminfo(device_type: &str) -> Vec<String> {
    let folder = scratch();
    let lsmod = folder.path().join("lsmod");
    let preload = folder.path().join("mock_kfd.so");
    // Another process writes the script: a descriptor that a forked test had inherited would keep it from running.
    run(Command::new("sh").args(["-c", r#"printf '#!/bin/sh\necho amdgpu 1 0\n' > "$0""#]).arg(&lsmod));
    std::fs::set_permissions(&lsmod, PermissionsExt::from_mode(0o755)).unwrap();
    let mock = project("tests/c/mock_kfd.c");
    run(Command::new("gcc").args(["-Wall", "-Werror", "-shared", "-fPIC"]).arg(mock).arg("-o").arg(&preload));
    let (output, errors) = run(Command::new("/usr/bin/rocminfo")
        .env_clear()
        .env("PATH", format!("{}:/usr/bin:/bin", folder.path().display()))
        .env("LD_PRELOAD", preload)
        .env("LD_LIBRARY_PATH", library_folder())
        .envs([("GANGWAY_DEVICE_TYPE", device_type), ("GANGWAY_THREADS", "3")]));
    assert_eq!(errors, "");
    output.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn rocminfo_describes_the_agents() {
    let isa = format!("Name: Gangway:{}", std::env::consts::ARCH);
    for (device_type, gpus) in [("cpu", 0), ("gpu", 1)] {
        let lines = rocminfo(device_type);
        let expected = [
            ("Device Type: CPU", 1),
            ("Device Type: GPU", gpus),
            ("Feature: KERNEL_DISPATCH", 1),
            ("Compute Unit: 3", 1 + gpus),
            ("Segment: GLOBAL; FLAGS: KERNARG, FINE GRAINED", 1 + gpus),
            ("Segment: GLOBAL; FLAGS: COARSE GRAINED", gpus),
            ("Segment: GROUP", 1),
            (&isa, 1),
            ("*** Done ***", 1),
        ];
        for (text, count) in expected {
            assert_eq!(lines.iter().filter(|line| line.contains(text)).count(), count, "{text} in {lines:#?}");
        }
    }
}

#[test]
fn rocminfo_describes_amds_gpu() {
    let lines = rocminfo("amdgpu");
    for text in ["Name: gfx1030", "Name: amdgcn-amd-amdhsa--gfx1030", "Wavefront Size: 32(0x20)", "*** Done ***"] {
        assert_eq!(lines.iter().filter(|line| line.contains(text)).count(), 1, "{text} in {lines:#?}");
    }
}
