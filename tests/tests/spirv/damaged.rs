//! Modules that cannot be finalized get a message, whatever is wrong with them.

use gangway_code_object::{DefaultRounding, Profile};
use gangway_finalizer::{Module, Options, Program, Result};

fn spirv(source: &str) -> Vec<u8> {
    gangway_tests::Module::from_opencl_through_spirv(source, "-cl-std=CL3.0").brig().to_vec()
}

fn translate(modules: &[&[u8]], options: &Options) -> Result<()> {
    let mut program = Program::new(Profile::Full, DefaultRounding::Default);
    modules.iter().try_for_each(|bytes| program.add_module(Module::parse(bytes.to_vec())?))?;
    program.translate(options).map(drop)
}

#[test]
fn a_failure_names_its_cause() {
    let options = Options::new("").unwrap();
    let refusal = |modules: &[&[u8]]| translate(modules, &options).unwrap_err().to_string();
    let calls = spirv("int f(int);\nkernel void k(global int *p) { *p = f(1); }");
    let defines = spirv("int f(int x) { return x; }");
    let brig = gangway_tests::Module::new("");
    for (modules, cause) in [
        (&[&calls[..]][..], ":2: no module defines f"),
        (&[&calls, &spirv("int f(long x) { return x; }")], "f takes other arguments"),
        (&[&defines, &defines], "f is already defined"),
        (&[&defines, brig.brig()], "either BRIG, or SPIR-V"),
        (&[&calls[..calls.len() - 4]], "truncated"),
    ] {
        assert!(refusal(modules).contains(cause), "{}", refusal(modules));
    }
    let swapped = Vec::from_iter(defines.chunks(4).flat_map(|word| word.iter().rev().copied()));
    assert_eq!(translate(&[&calls, &swapped], &options), Ok(()));
}

#[test]
fn altered_words_never_cause_a_panic() {
    let module = spirv(
        "typedef struct { char c; float3 v; int a[3]; } S; constant char *constant names[] = {\"ab\"};
        S make(int i) { S s = {1, (float3)1, {i}}; return s; }
        kernel void k(global int *out, local float4 *l, S s, short3 v) {
            int i = get_global_id(0); S t = make(i); barrier(CLK_LOCAL_MEM_FENCE);
            switch (i) { case 1: atomic_inc(out); break; default: l[i].wy = fmax(l[0], 1).xy; }
            for (int k = 0; k < i && out[k]; k++) out[i] = t.a[k] + s.c + names[0][k] + add_sat(v, v)[k] + convert_int_sat(l[k].x);
            vstore_half4(l[1], i, (global half *)out); printf(\"%d\", i);
        }",
    );
    let options = Options::new("").unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    let cases = std::env::var("GANGWAY_TEST_COUNT").map_or(400, |count| count.parse().unwrap());
    for _ in 0..cases {
        let mut words: Vec<u32> = module.chunks(4).map(bytemuck::pod_read_unaligned).collect();
        for _ in 0..random.usize(1..3) {
            let at = random.usize(5..words.len());
            words[at] = [words[at] ^ 1 << random.u32(..32), words[random.usize(..words.len())], random.u32(..200)]
                [random.usize(..3)];
        }
        match translate(&[bytemuck::cast_slice(&words)], &options) {
            Ok(()) => accepted += 1,
            Err(error) => assert!(!error.to_string().contains("internal error"), "{error}"),
        }
    }
    assert!((1..cases).contains(&accepted));
}
