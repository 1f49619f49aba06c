//! The mathematical library, through the OpenCL driver. `tests/c/opencl/math.c` has the functions and their bounds.

#[allow(dead_code, reason = "the rest of it is for programs that link the HSA library")]
mod c_support;

use c_support::{driver, project, run};
use gangway_code_object::Target;
use gangway_code_object::{DefaultRounding, Profile};
use gangway_finalizer::{Module, Options, Program};
use gangway_tests::Config;
use std::process::Command;

/// Checks every function, and returns each one's largest error and the hash of its results.
fn check(ty: &str, options: &str, config: Config) -> String {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join("program");
    let mut gcc = Command::new("gcc");
    gcc.args(["-Wall", "-Werror", "-O1"]).arg(project("tests/c/opencl/math.c"));
    run(gcc.args(["-lOpenCL", "-lm", "-o"]).arg(&program));

    let mut command = Command::new(program);
    command.args([ty, options]).env("OCL_ICD_VENDORS", driver()).env("GANGWAY_CACHE_DIR", folder.path().join("cache"));
    match config {
        Config::Scalar => command.env("GANGWAY_VECTORIZE", "0").env_remove("GANGWAY_CPU"),
        Config::Gangs(target) => command.env("GANGWAY_VECTORIZE", "1").env("GANGWAY_CPU", target.name()),
    };
    run(&mut command).0
}

fn check_every_path(ty: &str) {
    let scalar = check(ty, "", Config::Scalar);
    for config in Config::gangs() {
        let gangs = check(ty, "", config);
        if config == Config::best() {
            assert_eq!(gangs, scalar, "the two paths differ");
        }
    }
}

#[test]
fn float() {
    check_every_path("float");
}

#[test]
fn double() {
    check_every_path("double");
}

#[test]
fn with_subnormal_numbers_flushed() {
    check("float", "-cl-denorms-are-zero", Config::in_turn(0));
    check("double", "-cl-denorms-are-zero", Config::in_turn(1));
}

/// The IR of a kernel that stores an expression of the `T` in `x`.
fn translate(ty: &str, expression: &str, target: Target) -> gangway_finalizer::Translation {
    let source = format!(
        "typedef {ty} T;
        T raise(T base, int exponent) {{ return pow(base, (T)exponent); }}
        kernel void k(global T *p) {{ T x = p[get_global_id(0)]; p[get_global_id(0)] = {expression}; }}"
    );
    let module = gangway_tests::Module::from_opencl(&source, "");
    let mut program = Program::new(Profile::Full, DefaultRounding::Default);
    program.add_module(Module::parse(module.brig().to_vec()).unwrap()).unwrap();
    program.translate(&Options { target, ..Options::new("-fvectorize").unwrap() }).unwrap()
}

/// How often the fast body has an operation.
fn count(expression: &str, operation: &str, target: Target) -> usize {
    let ir = translate("float", expression, target).ir;
    ir.split("body 1").next().unwrap().matches(&format!("= {operation}")).count()
}

#[test]
fn constant_arguments_fold() {
    for target in Target::ALL {
        for expression in ["pow(x, 2.0f)", "pown(x, 2)", "raise(x, 2)", "x * exp(sin(1.0f) + pow(3.0f, 0.7f))"] {
            let arithmetic = ["FMul", "Fma", "Library"].map(|operation| count(expression, operation, target));
            assert_eq!(arithmetic, [1, 0, 0], "{expression} on {target:?}");
        }
        assert_eq!(count("pow(x, 0.5f)", "Sqrt", target), 1);
    }
    // The division is in the logarithm of the base.
    assert_eq!(count("pow(x, x)", "FDiv", Target::Avx2), 1);
    assert_eq!(count("pow(3.0f, x)", "FDiv", Target::Avx2), 0);
}

#[test]
fn a_sine_and_a_cosine_share_their_work() {
    assert_eq!(count("sin(x) + cos(x)", "Fma", Target::Avx512), count("sin(x)", "Fma", Target::Avx512));
}

#[test]
fn rare_paths_leave_a_kernel_on_its_fast_ones() {
    for target in [Target::Avx2, Target::Avx512] {
        let translation = translate("double", "sin(x) + pow(x, x) + log(x) + fmod(x, 3)", target);
        let kernel = &translation.metadata.kernels[0];
        assert!(kernel.tile.is_some() && kernel.cost.is_some());
        assert!(translation.reports[0].remarks.is_empty());
    }
}
