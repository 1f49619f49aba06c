//! `gangway compile` and `gangway explain`.

use crate::sandbox::{Sandbox, assert_has};
use serde_json::json;

#[test]
fn a_code_object_runs_where_there_are_no_tools() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("gangway compile vector_add.hsail --target portable -o 'a b.co'");
    assert_eq!((&report["target"], &report["kernels"][0]["name"]), (&json!("portable"), &json!("&vector_add")));
    sandbox.ok("rm *.hsail");
    let bare = "PATH=${PATH%%:*} GANGWAY_CACHE_DIR=none gangway";
    let report = sandbox.json(&format!("{bare} run 'a b.co' --grid 3 zeros:f32 range:f32 range:f32 -p sum"));
    assert_eq!((&report["target"], &report["buffers"]["sum"]["values"]), (&json!("portable"), &json!([0.0, 2.0, 4.0])));

    assert_eq!(sandbox.json("gangway explain 'a b.co'")["target"], "portable");
    assert_has(&sandbox.ok("gangway compile 'a b.co' --target avx512"), "Wrote a b.hsaco: 1 kernel for avx512");
}

#[test]
fn a_code_object_keeps_its_lines_and_its_checks() {
    let sandbox = Sandbox::new();
    sandbox.ok("gangway compile lookup.hsail && gangway compile lookup.hsail --check -o checked.hsaco");
    for start in ["gangway run lookup.hsaco --check", "GANGWAY_CC=none gangway run checked.hsaco"] {
        let outcome = sandbox.shell(&format!("{start} --grid 1 zeros:f32 zeros:f32 list:u32:1 1"));
        assert_eq!(outcome.status, 3, "{}", outcome.errors);
        assert_has(&outcome.errors, "/lookup.hsail:17");
    }
    assert_has(&sandbox.ok("gangway explain lookup.hsaco"), "/lookup.hsail:17: gather");
    sandbox.ok("gangway compile lookup.hsail --no-vectorize");
    assert_eq!(sandbox.json("gangway explain lookup.hsaco")["kernels"][0]["path"], "scalar");
}

#[test]
fn each_stage_is_shown() {
    let sandbox = Sandbox::new();
    let compile = "gangway compile vector_add.hsail --target avx2 --emit";
    assert_has(&sandbox.ok(&format!("{compile} ir")), "kernel &vector_add");
    assert_has(sandbox.json(&format!("{compile} asm"))["text"].as_str().unwrap(), "vaddps\t");
    sandbox.ok(&format!("{compile} c -o kernel.c && gcc -fsyntax-only -w -mavx2 -mfma -mf16c kernel.c"));
    assert!(!sandbox.path("vector_add.hsaco").exists());
}

#[test]
fn explain_names_each_path_and_each_slow_line() {
    let sandbox = Sandbox::empty();
    sandbox.module(
        "slow",
        "prog kernel &slow(kernarg_u64 %p) {
            workitemabsid_u32 $s0, 0; mul_u32 $s1, $s0, $s0; cvt_u64_u32 $d0, $s1;
            ld_kernarg_u64 $d1, [%p]; mad_u64 $d0, $d0, 4, $d1;
            ld_global_u32 $s1, [$d0];
            @again: shr_u32 $s1, $s1, 1; add_u32 $s0, $s0, 3; cmp_gt_b1_u32 $c0, $s1, 5; cbr_b1 $c0, @again;
            st_global_u32 $s0, [$d0];
            atomic_exch_global_rlx_agent_b32 $s0, [$d0 + 64], $s1;
            ret;
        };
        prog kernel &spin(kernarg_u64 %p) {
            ld_kernarg_u64 $d0, [%p];
            @wait: atomic_ld_global_scacq_agent_b32 $s0, [$d0]; cmp_eq_b1_u32 $c0, $s0, 0; cbr_b1 $c0, @wait;
            ret;
        };
        prog kernel &meet() { fbarrier %all; waitfbar %all; ret; };",
    );
    let kernels = sandbox.json("gangway explain slow.hsail --target avx2")["kernels"].take();
    let remarks = kernels[0]["remarks"].as_array().unwrap().iter().map(|it| json!([it["line"], it["kind"]]));
    let expected = json!([[5, "gather"], [6, "divergent loop"], [7, "scatter"], [8, "lane by lane"]]);
    assert_eq!(json!(Vec::from_iter(remarks)), expected);
    assert_eq!([0, 1, 2].map(|kernel| kernels[kernel]["path"].as_str().unwrap()), ["gangs", "gangs", "scalar"]);

    let text = sandbox.ok("gangway explain slow.hsail -k spin");
    assert!(text.starts_with("&spin(u64 p)\n") && text.contains("spin loop") && !text.contains("&slow"), "{text}");
    assert_has(&sandbox.ok("gangway explain slow.hsail -k meet"), "because it waits at an fbarrier");
}

#[test]
fn a_kernel_may_have_no_instruction() {
    let sandbox = Sandbox::empty();
    sandbox.module("bare", "prog kernel &bare() { };");
    assert_has(&sandbox.ok("gangway explain bare.hsail"), "&bare()");
}
