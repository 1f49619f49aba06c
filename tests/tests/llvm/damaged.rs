//! Text that cannot be finalized gets a message, whatever is wrong with it.

use crate::language::{CASES, DECLARATIONS};
use crate::optimized::PRELUDE;
use gangway_code_object::{DefaultRounding, Profile};
use gangway_finalizer::{Module, Options, Program, Result};
use gangway_tests::{Buffer, Config, Grid};

fn translate(text: &[u8]) -> Result<()> {
    let mut program = Program::new(Profile::Full, DefaultRounding::Default);
    program.add_module(Module::parse(text.to_vec())?)?;
    program.translate(&Options::new("-fno-vectorize")?).map(drop)
}

#[test]
fn what_is_missing_is_named_with_its_line() {
    for (statement, cause) in [
        ("int f(int); *p = f(1);", ":2: no module defines f"),
        ("extern constant int absent; *p = absent;", ":2: no module defines absent"),
        ("__attribute__((overloadable)) int clz(float); *p = clz(1.0f);", "no built-in function clz takes"),
        ("__asm__ volatile(\"rdtsc\");", ":2: asm with instructions is not supported"),
        ("__attribute__((aligned(8192))) int x = 1; *p = x;", "past the limit of 4096"),
        ("__attribute__((overloadable)) int sub_group_reduce_gcd(int); *p = sub_group_reduce_gcd(1);", ":2: no module"),
    ] {
        let module =
            gangway_tests::Module::from_opencl(&format!("kernel void k(global int *p) {{\n{statement} }}"), "");
        let refusal = translate(module.brig()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_size_of_sub_group_that_we_lack_is_refused() {
    let module =
        gangway_tests::Module::from_opencl("__attribute__((intel_reqd_sub_group_size(64))) kernel void k() {}", "");
    let refusal = translate(module.brig()).unwrap_err().to_string();
    assert!(refusal.contains("kernel k: a size of sub-group that is 64, and none of [8, 16, 32]"), "{refusal}");
}

#[test]
fn bad_text_names_its_cause() {
    let kernel = |body: &str| format!("{PRELUDE}define spir_kernel void @k() {{\n{body}\nret void\n}}\n");
    let deep_type = format!("%p = alloca {}i8{}", "[1 x ".repeat(100_000), "]".repeat(100_000));
    let deep_constant = format!("%p = freeze i8 {}1", "add (i8 1, i8 ".repeat(100_000));
    for (text, cause) in [
        ("target triple = \"x86_64-pc-linux-gnu\"".to_owned(), "not spir64"),
        (kernel("").replace('}', ""), "truncated"),
        (kernel("%x = add i32 %y, 1"), "%y is not defined"),
        (kernel("%x = va_arg ptr null, i32"), "va_arg at code offset"),
        (kernel("%x = call i32 @llvm.novelty.i32(i32 1)"), "llvm.novelty: this intrinsic"),
        (kernel("%x = add i2000 1, 1"), "the type i2000"),
        (kernel("%x = load [20000 x i8], ptr null"), "more than 16384 scalars"),
        (kernel("%x = alloca %A") + "%A = type %B\n%B = type %A\n", "past the limit of 256 levels"),
        (kernel("%x = alloca %A") + "%A = type { i8, %A }\n", "past the limit of 256 levels"),
        (kernel(&deep_type), "past the limit of 256 levels"),
        (kernel(&deep_constant), "nested past the limit of 256"),
    ] {
        let refusal = translate(gangway_tests::Module::from_llvm(&text).brig()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn altered_words_never_cause_a_panic() {
    let mut random = fastrand::Rng::with_seed(11);
    let cases = std::env::var("GANGWAY_TEST_COUNT").map_or(40, |count| count.parse().unwrap());
    let declarations =
        DECLARATIONS.replace("X4(X4(X4(X4(X4(X4(X4(", "X4(X4(X4(X4(").replace("65536)))))))", "65536))))");
    let mut accepted = 0;
    for some in CASES.chunks(2) {
        let module = gangway_tests::Module::from_opencl(&(declarations.clone() + &crate::kernels(some)), "-w");
        let text = std::str::from_utf8(module.brig()).unwrap();
        let words = Vec::from_iter(text.split_inclusive([' ', ',', '(', '\n']));
        let code_end = words.iter().position(|word| word.starts_with("attributes")).unwrap();
        for _ in 0..cases {
            let mut altered = words.clone();
            for _ in 0..random.usize(1..3) {
                altered[random.usize(4..code_end)] = ["", words[random.usize(..code_end)]][random.usize(..4).min(1)];
            }
            match translate(altered.concat().as_bytes()) {
                Ok(()) => accepted += 1,
                Err(error) => assert!(!error.to_string().contains("internal error"), "{error}"),
            }
        }
    }
    assert!((1..cases * CASES.len() / 2).contains(&accepted));
}

#[test]
fn an_atomic_sum_of_floats_is_never_one_of_their_bits() {
    let source = "kernel void k(global float *p) { __atomic_fetch_add(p, 1.5f, __ATOMIC_RELAXED); }";
    for clang in gangway_tests::clangs() {
        let module = gangway_tests::Module::from_opencl_with(&clang, source, "-w");
        if let Err(refusal) = translate(module.brig()) {
            assert!(refusal.to_string().contains("atomic arithmetic on a float"), "{refusal}");
            continue;
        }
        let sum = Buffer::filled(1, 2.0_f32);
        module.finalize(Config::best()).kernel("k").run(Grid::new([40], [20]), &[0, 0, 0, 0, sum.address()]);
        assert_eq!(sum.to_vec(), [62.0]);
    }
}
