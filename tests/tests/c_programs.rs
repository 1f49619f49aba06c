//! The core API, tested by C programs.

mod c_support;

use c_support::{Program, SONAME, assert_causes, library_folder, project, run, test};
use gangway_code_object::abi::{self, Body, Descriptor, Group, Item, Launch, Plan, Services, Slice};
use gangway_code_object::probe::Site;
use std::mem::offset_of;
use std::process::Command;

#[test]
fn life_cycle() {
    assert_causes(&test("life_cycle", &[]), &["GANGWAY_THREADS"]);
}

#[test]
fn queries() {
    assert_causes(&test("queries", &[]), &[]);
}

#[test]
fn signals() {
    assert_causes(&test("signals", &[]), &[]);
}

#[test]
fn queues() {
    assert_causes(&test("queues", &[]), &[]);
}

#[test]
fn the_log_explains_queue_errors() {
    let lines = test("queues", &[("GANGWAY_LOG", "1")]);
    assert!(lines.iter().any(|line| line.contains("a queue has stopped") && line.contains("type 127")), "{lines:#?}");
}

#[test]
fn packets_without_the_barrier_bit_overlap() {
    for threads in ["3", "16"] {
        assert_causes(&test("overlap", &[("GANGWAY_THREADS", threads)]), &["in kernel &trap"]);
    }
}

#[test]
fn callbacks_may_destroy_each_others_queues() {
    assert_causes(&test("callbacks", &[]), &[]);
}

#[test]
fn a_checked_program_without_a_callback_goes_on_after_a_fault() {
    assert_causes(&test("callbacks", &[("GANGWAY_CHECK", "1")]), &["which is not mapped"]);
}

#[test]
fn dispatch() {
    assert_causes(&test("dispatch", &[]), &[]);
}

#[test]
fn images() {
    let causes = ["not aligned", "is outside an image", "past the end of memory", "differ in their formats"];
    for setting in [("GANGWAY_VARIANTS", "0"), ("GANGWAY_VARIANTS", "1"), ("GANGWAY_CHECK", "1")] {
        assert_causes(&test("images", &[setting]), &causes);
    }
}

#[test]
fn kernel_signals() {
    assert_causes(&test("kernel_signals", &[]), &[]);
    assert_causes(&test("kernel_signals", &[("GANGWAY_VECTORIZE", "0")]), &[]);
}

#[test]
fn long_dispatch() {
    let program = Program::build("tests/c/long_dispatch.c", &["-I", project("include").to_str().unwrap()]);
    assert_eq!(run(&mut program.command()).1, "");
}

#[test]
fn dispatch_on_the_scalar_path() {
    assert_causes(&test("dispatch", &[("GANGWAY_VECTORIZE", "0")]), &[]);
}

#[test]
fn executables() {
    let causes = [
        "MODULE_ALREADY_INCLUDED",
        "null",
        "requireddim is not",
        "no grid fits",
        "no work-group fits",
        "INVALID_PROGRAM",
        "not a whole ELF file",
        "checksum",
        "&outside has no definition",
        "already defines &outside",
        "profile",
        "default rounding",
    ];
    assert_causes(&test("executables", &[]), &causes);
}

#[test]
fn signal_groups() {
    assert_causes(&test("signal_groups", &[]), &[]);
}

#[test]
fn soft_queues() {
    assert_causes(&test("soft_queues", &[]), &[]);
}

#[test]
fn ordering() {
    assert_causes(&test("ordering", &[]), &[]);
}

#[test]
fn program_and_agent_code_objects() {
    let program = Program::build("tests/c/parts.c", &["-I", project("include").to_str().unwrap()]);
    let lines: Vec<_> = run(&mut program.command()).1.lines().map(String::from).collect();
    let causes = [
        "not the program's",
        "not an agent's",
        "has no definition",
        "already defines",
        "regular file",
        "not open for reading",
        "not a whole ELF file",
        "not open for writing",
        "INVALID_ARGUMENT",
        "INVALID_ALLOCATION",
        "INVALID_ISA",
        "INVALID_PROGRAM",
        "INVALID_CODE_OBJECT_WRITER",
    ];
    assert_causes(&lines, &causes);
}

#[test]
fn the_vendor_extension() {
    let program = Program::build("tests/c/vendor.c", &["-I", project("include").to_str().unwrap()]);
    let (out, errors) = run(program.command().env("GANGWAY_THREADS", "4"));
    let causes = ["does not start as SPIR-V", "<source>:1:2: error: no", "INVALID_ARGUMENT"];
    assert_causes(&Vec::from_iter(errors.lines().map(String::from)), &causes);
    let (first, rest) = out.split_once('\n').unwrap();
    assert_eq!(first, "before|kernel -1,2 1.0,2.0,3.0|after");
    let mut lines = Vec::from_iter(rest.lines());
    let mut expected = Vec::from_iter((0..5000).map(|id| format!("{id} is {id}")));
    lines.sort();
    expected.sort();
    assert_eq!(lines, expected);
}

#[test]
fn the_last_shut_down_frees_and_reports_what_is_left() {
    // The allocator would count the blocks in its threads' caches as used.
    let lines = test("leftovers", &[("GANGWAY_LOG", "1"), ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")]);
    let left = "(queues: 1, soft queues: 1, signals: 1, allocations: 1, code objects: 1, executables: 1, \
                signal groups: 1, code object readers: 1, programs: 1)";
    assert!(lines.last().is_some_and(|line| line.ends_with(left)), "{:?}", lines.last());
}

#[test]
fn the_conformance_runner_compares_with_the_known_failures() {
    let suite = Program::build("tests/c/mock_suite.c", &[]);
    let list = ["passes", "fails", "crashes", "hangs", "missing"].map(|name| format!("{name}:program\n"));
    std::fs::write(suite.0.path().join("test.lst"), list.concat()).unwrap();
    let compare = |failures: &[&str], arguments: &[&str]| {
        let known = suite.0.path().join("known.toml");
        std::fs::write(&known, format!("[[failure]]\nreason = 'why'\ncases = {failures:?}")).unwrap();
        let mut command = Command::new(project("conformance/runtime"));
        command.arg(suite.0.path()).arg("--known").arg(known).arg("--library").arg(library_folder());
        let output = command.args(arguments).output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let (succeeded, report) = compare(&["fails"], &["--skip", "crashes", "--skip", "hangs"]);
    let counts = "listed: 1 passed, 1 failed, 1 matched no case\nunlisted: 1 passed\n";
    assert!(succeeded && report.ends_with(counts), "{report}");
    let (succeeded, report) = compare(&["passes", "crashes"], &["--skip", "hangs"]);
    assert!(!succeeded && report.ends_with("unexpected: crashes fails passes\n"), "{report}");
    let (succeeded, report) = compare(&["hangs"], &["hangs", "--limit", "0.2"]);
    assert!(!succeeded && report.contains("hangs: timed out"), "{report}");
}

#[test]
fn the_example_runs_with_debians_headers_and_with_ours() {
    for flags in [&[][..], &["-I", project("include").to_str().unwrap()]] {
        let program = Program::build("examples/vector_add.c", flags);
        let output = run(program.command().arg("vector_add.brig"));
        assert_eq!(output, ("1000000 of 1000000 sums are right\n".into(), String::new()));
    }
}

#[test]
fn the_library_has_rocrs_name_and_symbol_version() {
    let library = library_folder().join(SONAME);
    let (dynamic, _) = run(Command::new("readelf").arg("--dynamic").arg(&library));
    assert!(dynamic.contains(&format!("[{SONAME}]")) && dynamic.contains("NODELETE"), "{dynamic}");
    let (exports, _) = run(Command::new("nm").args(["--dynamic", "--defined-only", "-j"]).arg(&library));
    assert!(exports.lines().any(|name| name == "hsa_init@@ROCR_1"), "{exports}");
    assert!(exports.lines().all(|name| name.starts_with("hsa_") && name.ends_with("@@ROCR_1")), "{exports}");
}

/// C assertions that a struct has the size, and its fields the offsets, that they have in Rust.
macro_rules! same_layout {
    ($name:ident { $($field:ident),* }) => {{
        // This stops compiling when the struct gains a field that is not listed.
        let _ = |$name { $($field: _),* }: $name| ();
        let name = stringify!($name);
        [
            format!("sizeof({name}) == {}", size_of::<$name>()),
            $(format!("__builtin_offsetof({name}, {}) == {}", stringify!($field), offset_of!($name, $field)),)*
        ]
        .to_vec()
    }};
}

#[test]
fn the_kernel_abi_is_the_same_in_c_and_in_rust() {
    let services = same_layout!(Services { run_groups, run_items, barrier, pause, fmaf, fma, request, library, probe });
    let plan = same_layout!(Plan { bodies, body_count, private_size, waits, scalar_alternative });
    let body = same_layout!(Body { run, guard, width, rows, is_masked, state_size });
    let group = same_layout!(Group { launch, worker, group_memory, private_memory, state, id, origin, extent, answer });
    let site = same_layout!(Site {
        probe,
        space,
        subject,
        size,
        marks,
        alignment,
        extent,
        line,
        code_offset,
        file,
        source,
        name
    });
    let launch = same_layout!(Launch {
        services,
        variables,
        kernarg,
        cancel,
        packet_id,
        completion_signal,
        grid_size,
        group_size,
        group_count,
        dimensions,
        group_segment_size,
        private_segment_size,
        native_stack_size,
        kernarg_segment_size,
        slice,
        packs_groups,
        packet,
        queue
    });
    let slice = same_layout!(Slice { first_item, first_group, other_items, other_groups });
    let item = same_layout!(Item { group, private_memory, stack_limit, local_id, detected });
    let descriptor = same_layout!(Descriptor { function, variables });
    let statuses = vec![
        format!("STATUS_DONE == {}", abi::status::DONE),
        format!("STATUS_OUT_OF_MEMORY == {}", abi::status::OUT_OF_MEMORY),
    ];
    let overlap = (hsa_sys::HSA_VEN_GANGWAY_OVERLAP_OFFSET, hsa_sys::HSA_VEN_GANGWAY_OVERLAP_TAG);
    assert_eq!(overlap, (abi::OVERLAP_OFFSET, abi::OVERLAP_TAG));
    let claims = [services, launch, slice, plan, body, group, item, descriptor, site, statuses].concat();
    let assertions: String = claims.iter().map(|claim| format!("_Static_assert({claim}, \"{claim}\");\n")).collect();
    let source = tempfile::NamedTempFile::with_suffix(".c").unwrap();
    std::fs::write(&source, abi::C_HEADER.to_owned() + &assertions).unwrap();
    run(Command::new("gcc").arg("-fsyntax-only").arg(source.path()));
}
