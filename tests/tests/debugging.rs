//! Checked runs, gdb, and the trace.

#[expect(dead_code, reason = "other tests use the rest")]
mod c_support;

use c_support::{Program, has_oracle, project, run};
use serde_json::{Value, json};
use std::process::Command;
use std::sync::LazyLock;

const SOURCE: &str = "tests/c/debugging/kernels.hsail";

/// The host program, beside `lines.brig`, which has source lines, and `kernels.brig`, which has none.
static HOST: LazyLock<Program> = LazyLock::new(|| {
    let program = Program::build("tests/c/debugging/host.c", &[]);
    let source = project(SOURCE);
    let text = std::fs::read_to_string(&source).unwrap();
    let module = gangway_assembler::assemble_with_lines(&text, source.as_os_str().as_encoded_bytes()).unwrap();
    std::fs::write(program.0.path().join("lines.brig"), module).unwrap();
    program
});

/// The number of the line that ends with this comment.
fn line(comment: &str) -> usize {
    let source = std::fs::read_to_string(project(SOURCE)).unwrap();
    source.lines().position(|line| line.ends_with(&format!("; // {comment}"))).unwrap() + 1
}

fn checked(module: &str, arguments: &str) -> (String, String) {
    run(HOST.command().env("GANGWAY_CHECK", "1").arg(module).args(arguments.split(' ')))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn a_checked_run_reports_each_fault_and_nothing_just_short_of_it() {
    // A kernel, its last valid index, a wrong one, the line's comment and the report.
    let cases = [
        ("write_word", 256, 257, "put", "offset 257, past the end of a buffer of 260 bytes"),
        ("write_word", 0, -4, "put", "offset -4, before the start of a buffer of 260 bytes"),
        ("write_word", 0, 8000, "put", "offset 8000, past the end"),
        ("unused_load", 252, 256, "unused_load", "offset 260, past the end of a buffer of 260 bytes"),
        ("variable", 12, 16, "variable", "past the end of a buffer of 16 bytes"),
        ("group", 28, 32, "group", "stored 4 bytes at offset 32, outside the group segment of 32 bytes"),
        ("group", 0, -4, "group", "at offset -4, outside the group segment"),
        ("private", 28, 29, "private", "at offset 29, outside the private segment"),
        ("allocated", 28, 32, "allocated", "outside the private segment"),
        ("flat", 28, 32, "flat", "outside the group segment of 32 bytes (offset 32 of %shared)"),
        ("kernarg", 12, 16, "kernarg", "at offset 16, outside the kernarg segment of 16 bytes"),
        ("atomic", 4, 2, "atomic", "which is misaligned"),
        ("two_barriers", 0, 1, "two_barriers", "reached a barrier while others of its group wait at the barrier at"),
        ("one_line", 0, 1, "one_line", "reached a barrier while others of its group wait at the barrier at"),
        ("two_calls", 0, 1, "wait", "reached a barrier that others of its group reached through other calls"),
    ];
    for (kernel, valid, wrong, comment, report) in cases {
        assert_eq!(checked("lines.brig", &format!("&{kernel} {valid}")), ("status 0\n".into(), String::new()));
        let (status, errors) = checked("lines.brig", &format!("&{kernel} {wrong}"));
        assert_eq!((status.as_str(), errors.lines().count()), ("status 0x1016\n", 1), "{kernel}: {errors}");
        let place = format!("kernels.hsail:{} ", line(comment));
        assert_has(&errors, &[&format!("kernel &{kernel},"), "work-item (37, 0, 0)", &place, report]);
    }
}

#[test]
fn a_checked_run_reports_a_barrier_that_some_never_reach() {
    assert_eq!(checked("lines.brig", "&early_return 0").0, "status 0\n");
    let place = format!("kernels.hsail:{} ", line("early_return"));
    assert_has(&checked("lines.brig", "&early_return 1").1, &["(32, 0, 0)", &place, "only 31 of its group's 32"]);
}

#[test]
fn a_checked_run_tells_freed_and_unmapped_memory_from_the_programs_own() {
    assert_has(&checked("lines.brig", "&write_word 0 freed").1, &["offset 0 in a freed buffer of 260 bytes"]);
    assert_has(&checked("lines.brig", "&write_word 0 null").1, &["at 0x0, which is not mapped"]);
    assert_eq!(checked("lines.brig", "&write_word 256 malloc"), ("status 0\n".into(), String::new()));
}

#[test]
fn a_checked_run_knows_the_allocation_that_holds_the_arguments() {
    assert_has(&checked("lines.brig", "&group 0 short-kernarg").1, &["offset 8, past the end of a buffer of 8 bytes"]);
    assert_has(&checked("lines.brig", "&group 0 freed-kernarg").1, &["offset 0 in a freed buffer of 16 bytes"]);
}

#[test]
fn a_report_has_the_line_of_a_loc_directive_or_else_a_code_offset() {
    assert_has(&checked("kernels.brig", "&located 260").1, &[r#"at a "quoted" ??/ name.cl:1234 stored"#]);
    assert_has(&checked("kernels.brig", "&write_word 260").1, &["(37, 0, 0) at code offset "]);
}

#[test]
fn the_debug_section_of_hsailasm_gives_the_same_lines() {
    let mut modules = vec!["lines.brig"];
    if has_oracle("no debug section of its is read") {
        run(Command::new("HSAILasm").arg("-g").arg(project(SOURCE)).args(["-o", "section.brig"]).current_dir(&HOST.0));
        modules.push("section.brig");
    }
    for module in modules {
        assert_has(&checked(module, "&write_word 260").1, &[&format!("kernels.hsail:{} ", line("put"))]);
        assert_has(&checked(module, "&located 260").1, &["name.cl:1234 stored"]);
    }
}

fn gdb(debug: &str, arguments: &str, commands: &[&str]) -> String {
    let host = HOST.command();
    let mut gdb = Command::new("gdb");
    gdb.current_dir(&HOST.0).envs(host.get_envs().filter_map(|(name, value)| Some((name, value?))));
    gdb.env("GANGWAY_DEBUG", debug).env("GANGWAY_THREADS", "1").env("DEBUGINFOD_URLS", "");
    gdb.args(["-batch", "-nx", "-ex", "set breakpoint pending on", "-ex", "set width 0"]);
    gdb.args(commands.iter().flat_map(|command| ["-ex", command]));
    run(gdb.arg("--args").arg(host.get_program()).arg("lines.brig").args(arguments.split(' '))).0
}

#[test]
fn gdb_breaks_on_names_and_lines_and_shows_ids_and_registers() {
    let on_line = format!("break kernels.hsail:{} if id_x == 37", line("sum"));
    let commands =
        ["tbreak write_word", "run", &on_line, "continue", "print x", "print reg.d1.u", "break put", "continue"];
    let text = gdb("1", "&write_word 24", &commands);
    assert_has(
        &text,
        &["kernel_write_word (id_x=0, id_y=0, id_z=0,", "kernel_write_word (id_x=37,", "$d0, $d0, $d1; // sum"],
    );
    assert_has(&text, &["$1 = 5\n", "$2 = 24\n", "function_put (id_x=37,"]);
}

#[test]
fn gdb_breaks_on_each_kernels_copy_of_a_function() {
    let text = gdb("1", "&write_first 0", &["break put", "run", "backtrace 2"]);
    assert_has(&text, &["#0  function_put", " in kernel_write_first (id_x=0,"]);
}

#[test]
fn a_file_name_is_only_text_to_the_compiler_and_the_assembler() {
    let text = gdb("1", "&odd_names 0", &["break odd.cl:4", "run", "info sources"]);
    assert_has(&text, &["at C:/kernels/odd.cl:4", "quote'; .err #"]);
}

#[test]
fn gdb_shows_the_line_and_the_callers_of_a_fault() {
    let text = gdb("1", "&write_word 0 null", &["run", "backtrace"]);
    let frame = |number| text.lines().find(|line| line.starts_with(number)).unwrap_or_else(|| panic!("{text}"));
    assert_has(&text, &["SIGSEGV"]);
    assert_has(frame("#0"), &[" function_put (id_x=0,", &format!("kernels.hsail:{}", line("put"))]);
    assert_has(frame("#1"), &[" kernel_write_word (id_x=0,", &format!("kernels.hsail:{}", line("call"))]);
}

#[test]
fn for_profilers_the_fast_code_has_names_and_lines_in_a_file_that_stays() {
    // The store may be in a function of ours that is inlined at its line.
    let text = gdb("lines", "&write_word 0 null", &["run", "info symbol $pc", "backtrace 2"]);
    assert_has(&text, &["kernel_write_word_fast + ", &format!("kernels.hsail:{}", line("put"))]);
    let file = text.lines().find_map(|line| line.split_once(" in section .text of ")).unwrap().1;
    assert_has(
        &run(Command::new("nm").arg(file)).0,
        &[" t kernel_write_word_fast\n", " t kernel_write_word_general\n"],
    );
}

#[test]
fn the_trace_is_whole_without_a_shut_down_and_has_each_packet_on_its_queues_track() {
    let path = HOST.0.path().join("a trace.json");
    run(HOST.command().env("GANGWAY_TRACE", &path).args(["lines.brig", "&write_word", "0"]));
    let trace: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let track = |event: &Value| {
        events.iter().find(|other| other["name"] == "thread_name" && other["tid"] == event["tid"]).unwrap()["args"]["name"].clone()
    };
    let spans: Vec<&Value> = events.iter().filter(|event| event["ph"] == "X").collect();
    let named: Vec<_> = spans.iter().map(|span| json!([span["name"], track(span)])).collect();
    assert_eq!(
        json!(named),
        json!([["finalize", "finalizer"], ["&write_word", "queue 0"], ["barrier-AND", "queue 0"]])
    );
    assert_eq!(spans[1]["args"], json!({"packet": 0, "grid": [64], "work-group": [32], "group segment": 0}));
    let number = |span: &Value, key| span[key].as_f64().unwrap();
    assert!(spans.windows(2).all(|pair| number(pair[0], "ts") + number(pair[0], "dur") <= number(pair[1], "ts")));
}

#[test]
fn a_trace_that_cannot_be_written_fails_the_start() {
    let output = HOST.command().env("GANGWAY_TRACE", "no/such/folder").output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["GANGWAY_TRACE: cannot write no/such/folder", "hsa_init"]);
}
