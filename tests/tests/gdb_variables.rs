//! What gdb shows of the variables of OpenCL C, with each installed clang.

#[expect(dead_code, reason = "other tests use the rest")]
mod c_support;

use c_support::{driver, project, run};
use gangway_finalizer::opencl::Tools;
use std::process::Command;
use std::sync::LazyLock;
use tempfile::TempDir;

const SOURCE: &str = "tests/c/opencl/debugged.cl";

/// A folder with the host program and its cache.
static HOST: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-Wall", "-Werror"]).arg(project("tests/c/opencl/debugged.c"));
    run(gcc.args(["-lOpenCL", "-o"]).arg(folder.path().join("program")));
    folder
});

/// A place to stop at, and what gdb has to say there.
struct Stop<'a> {
    /// What ends its line.
    comment: &'a str,
    condition: &'a str,
    /// Commands, each with a part of its output.
    answers: &'a [(&'a str, &'a str)],
}

/// How a debug build is asked for.
#[derive(Clone, Copy)]
struct Build<'a> {
    settings: &'a [(&'a str, &'a str)],
    options: &'a str,
}

const BY_SETTING: Build = Build { settings: &[("GANGWAY_DEBUG", "1")], options: "" };

/// Comes before each command's output.
const SEPARATOR: &str = "<answer>";

fn line(comment: &str) -> usize {
    let source = std::fs::read_to_string(project(SOURCE)).unwrap();
    source.lines().position(|line| line.ends_with(&format!("; // {comment}"))).unwrap() + 1
}

fn commands(stops: &[Stop]) -> Vec<String> {
    let mut commands = vec!["set breakpoint pending on".into(), "set width 0".into()];
    for (index, stop) in stops.iter().enumerate() {
        commands.push(format!("tbreak debugged.cl:{} if {}", line(stop.comment), stop.condition));
        commands.push(if index == 0 { "run" } else { "continue" }.into());
        for (command, _) in stop.answers {
            commands.push(format!("echo {SEPARATOR}"));
            commands.push(command.to_string());
        }
    }
    commands
}

fn assert_shows(kernel: &str, build: Build, stops: &[Stop]) {
    for Tools { clang, .. } in Tools::all_for_llvm().unwrap() {
        let mut gdb = Command::new("gdb");
        gdb.current_dir(HOST.path()).env_remove("LD_LIBRARY_PATH").env("DEBUGINFOD_URLS", "");
        gdb.env("OCL_ICD_VENDORS", driver()).env("GANGWAY_CACHE_DIR", HOST.path().join("cache"));
        gdb.env("GANGWAY_CLANG", &clang).env("GANGWAY_THREADS", "1").envs(build.settings.iter().copied());
        gdb.args(["-batch", "-nx"]).args(commands(stops).iter().flat_map(|command| ["-ex", command]));
        gdb.args(["--args", "./program"]).arg(project(SOURCE)).args([kernel, build.options]);
        let (text, errors) = run(&mut gdb);
        let mut outputs = text.split(SEPARATOR).skip(1);
        for (command, expected) in stops.iter().flat_map(|stop| stop.answers) {
            let output = outputs.next().unwrap_or_default();
            let is_right = output.lines().any(|line| line.ends_with(expected));
            assert!(is_right, "with {clang:?}, {command:?} gives no {expected:?} in:\n{text}{errors}");
        }
    }
}

#[test]
fn variables_have_their_types() {
    let answers = &[
        ("whatis i", "= size_t"),
        ("print tiny", r"= -3 '\375'"),
        ("print byte + 0", "= 200"),
        ("print small", "= -300"),
        ("print word", "= 60000"),
        ("print negative", "= -5"),
        ("print large", "= 4000000000"),
        ("print wide", "= -5000000000"),
        ("print widest", "= 18446744073709551615"),
        ("print quarters", "= 1.25"),
        ("print precise", "= 1e+100"),
        ("print is_odd", "= true"),
        ("print data[7]", "= 107"),
        ("print vector", "= {1, 7, 3, 4}"),
        ("print part", "= {tag = 97 'a', weight = 1.5, pair = {8, 9}}"),
        ("print link", r"= {next = 0x0, value = {whole = 258, low = 2 '\002'}}"),
        ("print grid[1][2]", "= 6"),
        ("print page.words[255]", "= 11"),
        ("print book->pages[1].words[2]", "= 11"),
        ("print primes[2]", "= 5"),
        ("info locals", "negative = -5"),
    ];
    assert_shows("types", BY_SETTING, &[Stop { comment: "types", condition: "i == 5", answers }]);
}

/// The kernel `writes`, in work-item 3.
const WRITES: &[Stop] = &[
    Stop {
        comment: "barrier",
        condition: "i == 3",
        answers: &[("print sum", "= 1"), ("print *own", "= 30"), ("print tile[7]", "= 70"), ("print shared", "= 70")],
    },
    Stop { comment: "pointer", condition: "i == 3", answers: &[("print sum", "= 2"), ("print *alias", "= 2")] },
    Stop {
        comment: "add",
        condition: "amount == 3",
        answers: &[("print *total", "= 2"), ("print before", "= 2"), ("frame apply level 1 print i", "= 3")],
    },
    Stop { comment: "call", condition: "i == 3", answers: &[("print sum", "= 5")] },
];

#[test]
fn writes_through_pointers_and_by_other_work_items_are_seen() {
    assert_shows("writes", BY_SETTING, WRITES);
}

#[test]
fn the_build_option_does_the_same_with_generic_pointers_and_checks() {
    assert_shows("writes", Build { settings: &[("GANGWAY_CHECK", "1")], options: "-g -cl-std=CL2.0" }, WRITES);
}

#[test]
fn a_name_means_the_variable_of_the_innermost_scope() {
    let stops = [
        Stop { comment: "loop", condition: "n == 2", answers: &[("whatis n", "= int"), ("print sum", "= 1")] },
        Stop { comment: "inner", condition: "sum == 3", answers: &[("whatis n", "= long"), ("print n", "= -7")] },
        Stop { comment: "outer", condition: "sum == -4", answers: &[("print n", "= 0.5")] },
    ];
    assert_shows("scopes", BY_SETTING, &stops);
}

#[test]
fn the_sources_names_win_over_those_of_the_generated_code() {
    let in_kernel = &[
        ("print x", "= 21"),
        ("print y", "= 22"),
        ("print launch", "= 23"),
        ("print v1", "= 24"),
        ("print u32", "= 25"),
        ("print reg", "= 26"),
        ("print values", "= 27"),
        ("print id_z", "= 28"),
        ("print ALL", "= 29"),
        ("print a_b", "= 30"),
        ("print group[7]", "= 107"),
        ("print z", "= 0"),
    ];
    let in_function = &[
        ("print x", "= 21"),
        ("print item", "= 42"),
        ("print stack", "= 31"),
        ("print private_memory", "= 32"),
        ("print launch->grid_size[0]", "= 8"),
    ];
    let stops = [
        Stop { comment: "names", condition: "id_x == 2", answers: in_kernel },
        Stop { comment: "twice", condition: "id_x == 2", answers: in_function },
    ];
    assert_shows("names", BY_SETTING, &stops);
}
