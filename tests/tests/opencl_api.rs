//! The OpenCL driver, tested by C programs that reach it through the system's ICD loader.

#[allow(dead_code, reason = "the rest of it is for programs that link the HSA library")]
mod c_support;

use c_support::{assert_causes, command_for, driver, project, run};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// A compiled program, in a folder that also holds its cache.
struct Program(TempDir);

impl Program {
    fn build(name: &str) -> Program {
        let program = Program(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        run(program.gcc(&format!("tests/c/opencl/{name}.c")).args(["-lOpenCL", "-o", "program"]));
        program
    }

    fn gcc(&self, source: &str) -> Command {
        let mut command = self.tool("gcc");
        command.args(["-Wall", "-Werror", "-O1", "-g", "-pthread"]).arg(project(source));
        command
    }

    fn tool(&self, path: impl AsRef<std::ffi::OsStr>) -> Command {
        self.set_up(Command::new(path))
    }

    fn set_up(&self, mut command: Command) -> Command {
        command.current_dir(&self.0).env_remove("LD_LIBRARY_PATH").env_remove("GANGWAY_LOG");
        command.env("OCL_ICD_VENDORS", driver()).env("GANGWAY_CACHE_DIR", self.0.path().join("cache"));
        command
    }

    fn command(&self) -> Command {
        self.set_up(command_for(self.0.path().join("program")))
    }
}

/// Returns the standard output of a command whose standard error has one line for each cause.
fn run_with_causes(command: &mut Command, causes: &[&str]) -> String {
    let (out, errors) = run(command);
    assert_causes(&Vec::from_iter(errors.lines().map(String::from)), causes);
    out
}

#[test]
fn objects() {
    let program = Program::build("objects");
    for (name, bit) in [("", "2"), ("gpu", "4"), ("accelerator", "8")] {
        run_with_causes(program.command().env("GANGWAY_DEVICE_TYPE", name).arg(bit), &[]);
    }
}

#[test]
fn buffers() {
    run_with_causes(Program::build("buffers").command().env("GANGWAY_THREADS", "3"), &[]);
}

#[test]
fn unified_shared_memory() {
    run_with_causes(&mut Program::build("usm").command(), &[]);
}

#[test]
fn extensions() {
    let program = Program::build("extensions");
    let uuids = ["1", "3"].map(|threads| run_with_causes(program.command().env("GANGWAY_THREADS", threads), &[]));
    assert_eq!(uuids[0].len(), 32);
    assert_eq!(uuids[0], uuids[1]);
}

#[test]
fn sub_devices() {
    run_with_causes(Program::build("sub_devices").command().env("GANGWAY_THREADS", "5"), &[]);
}

#[test]
fn sub_group_queries() {
    let program = Program::build("sub_groups");
    let stored = project("tests/stored/executable-format-1.bin");
    for vectorize in ["0", "1"] {
        run_with_causes(program.command().env("GANGWAY_VECTORIZE", vectorize).arg(&stored), &[]);
    }
}

#[test]
fn constructors() {
    let program = Program::build("constructors");
    run_with_causes(&mut program.command(), &[]);
    let causes = ["constructors of the program's variables have failed"; 2];
    let (_, errors) = run(program.command().env("GANGWAY_CHECK", "1").arg("faulty"));
    assert_causes(&Vec::from_iter(errors.lines().skip(1).map(String::from)), &causes);
}

#[test]
fn events() {
    let program = Program::build("events");
    for threads in ["1", "3"] {
        run_with_causes(program.command().env("GANGWAY_THREADS", threads), &[]);
    }
}

#[test]
fn out_of_order_queues() {
    let program = Program::build("out_of_order");
    for threads in ["2", "7"] {
        run_with_causes(program.command().env("GANGWAY_THREADS", threads), &[]);
    }
    let settings = [("GANGWAY_THREADS", "2"), ("GANGWAY_CHECK", "1")];
    run_with_causes(program.command().envs(settings).arg("fault"), &["in kernel &poke"]);
}

#[test]
fn kernels() {
    let out = run_with_causes(&mut Program::build("kernels").command(), &["more local memory", "under 2^64"]);
    assert_eq!(out, "said 42\nfinished\n");
}

#[test]
fn images() {
    let program = Program::build("images");
    for variants in ["0", "1"] {
        run_with_causes(program.command().env("GANGWAY_VARIANTS", variants), &[]);
    }
}

#[test]
fn programs() {
    let program = Program::build("programs");
    let assembly = project("tests/c/opencl/specialized.spvasm");
    run(program.tool("spirv-as").args(["--target-env", "spv1.2", "-o", "specialized.spv"]).arg(assembly));
    let stored = |name: &str| project(&format!("tests/stored/{name}.bin"));
    let libraries = ["library-format-1", "library-clang-14-format-1", "library-clang-22-format-1"].map(stored);
    let causes = ["is not one of Gangway's", "has format 3", "is damaged", "no whole SPIR-V module"];
    for clang in gangway_tests::clangs() {
        let path = only_gcc_and(&clang);
        let mut command = program.command();
        command.env("PATH", path.path()).env_remove("GANGWAY_CLANG");
        run_with_causes(command.args(["saved", "specialized.spv"]).args(&libraries), &causes);
    }

    let log = run_with_causes(program.command().arg("saved").env("PATH", "").env("GANGWAY_CACHE_DIR", "empty"), &[]);
    assert!(log.contains("clang"), "{log}");
    for executable in ["executable-format-1", "executable-clang-22-format-1"].map(stored) {
        run_with_causes(program.command().arg(executable).env("PATH", "").env("GANGWAY_CACHE_DIR", "empty"), &[]);
    }
}

/// A folder for `PATH` with gcc, its assembler and linker, and this clang under the plain name.
fn only_gcc_and(clang: &Path) -> TempDir {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    symlink(clang, folder.path().join("clang")).unwrap();
    for tool in ["gcc", "as", "ld"] {
        symlink(Path::new("/usr/bin").join(tool), folder.path().join(tool)).unwrap();
    }
    folder
}

#[test]
fn a_fault_fails_its_event_and_not_the_queue() {
    run_with_causes(
        Program::build("fault").command().env("GANGWAY_CHECK", "1"),
        &["past the end of a buffer of 40 bytes"],
    );
}

#[test]
fn exit_finishes_what_it_can_and_lists_what_is_left() {
    let (out, log) = run(Program::build("exit").command().env("GANGWAY_LOG", "1"));
    assert_eq!(out, "main 1\nhandler 2\n");
    assert_eq!(log.matches("never released").count(), 1, "{log}");
    assert!(log.ends_with("(contexts: 1, queues: 2, events: 1)\n"), "{log}");
}

#[test]
fn the_driver_and_rocr_keep_apart() {
    let program = Program::build("beside_rocr");
    run_with_causes(&mut program.command(), &[]);
    run_with_causes(program.command().arg("first"), &[]);
    let (exports, _) = run(Command::new("nm").args(["-D", "--defined-only", "-j"]).arg(driver()));
    assert_eq!(exports, "clGetExtensionFunctionAddress\nclGetPlatformInfo\nclIcdGetPlatformIDsKHR\n");
}

#[test]
fn the_offload_library_matches_the_reference_blas() {
    let program = Program::build("cblas");
    let accelerator = ("GANGWAY_DEVICE_TYPE", "accelerator");
    run(program.tool("make").arg("-f").arg(project("examples/cblas/Makefile")).envs([accelerator]));
    let (_, report) = run(program.command().envs([accelerator, ("CBLAS_OFFLOAD_REPORT", "1"), ("PATH", "")]));
    assert!(report.starts_with("cblas_offload: 1000 calls took ") && report.lines().count() == 1, "{report}");
}

#[test]
fn the_resize_example_mixes_light() {
    let program = Program(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
    run(program.gcc("examples/resize.c").args(["-lOpenCL", "-lpng", "-o", "program"]));
    let [input, output] = ["in.png", "out.png"].map(|name| program.0.path().join(name));
    let mut encoder = png::Encoder::new(std::fs::File::create(&input).unwrap(), 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&[0, 255, 9, 255, 255, 255, 9, 55]).unwrap();
    run_with_causes(program.command().arg(input).args(["3", "1"]).arg(&output), &[]);
    let mut pixels = [0; 12];
    let bytes = std::io::Cursor::new(std::fs::read(output).unwrap());
    png::Decoder::new(bytes).read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, [0, 255, 9, 255, 188, 255, 9, 155, 255, 255, 9, 55]);
}
