//! Kernels that have to stop their dispatch, and what is said about them.

use crate::kernel::{Case, Runner, Suite};

/// Code, and a part of its message.
pub const FAULTS: [(&str, &str); 7] = [
    ("s_trap 2", "s_trap 2"),
    ("s_code_end", "cases"),
    ("v_mullit_f32 v2, v13, v14, v15", "v_mullit_f32"),
    ("image_load v[2:5], v[10:11], s[40:47] dmask:0xf dim:SQ_RSRC_IMG_2D", "image_load"),
    ("image_bvh_intersect_ray v[2:5], v[10:20], s[40:43]", "image_bvh_intersect_ray"),
    ("ds_add_u32 v1, v10 gds", "ds_add_u32"),
    (".long 0xffffffff", "ffffffff"),
];

/// Returns what the program has printed.
fn message(runner: &Runner, code: &str, edit: fn(String) -> String, flags: &[&str]) -> String {
    let suite = Suite { items: 32, ..Suite::new("refused") };
    let cases = [Case::new(code, 0)];
    let source = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::write(&source, edit(suite.source(&cases))).unwrap();
    let output = runner.apply(&suite, source.path(), flags, &mut vec![0; suite.record_words(&cases)]);
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("the queue has stopped"), "{code}: {}\n{message}", output.status);
    message
}

#[test]
fn a_fault_names_its_instruction_and_its_kernel() {
    let runner = Runner::new();
    for (code, cause) in FAULTS {
        let message = message(&runner, code, |source| source, &[]);
        assert!(message.contains(cause) && message.contains("cases"), "{code}: {message}");
    }
}

#[test]
fn what_is_lacking_is_named_with_its_offset() {
    let at_the_start = |source: String| source.replace("cases:\n", "cases:\ns_nop 0\ns_wqm_b32 s40, s41\n");
    let message = message(&Runner::new(), "", at_the_start, &[]);
    assert!(message.contains("s_wqm_b32 at offset 0x4"), "{message}");
}

#[test]
fn waves_of_64_are_refused() {
    let widen = |source: String| {
        let source = source.replace("wavefront_size32 1", "wavefront_size32 0").replace("size: 32", "size: 64");
        source.replace("v_cmp_ne_u32 s8", "v_cmp_ne_u32 vcc").replace("v_cmp_ne_u32 s7", "v_cmp_ne_u32 vcc")
    };
    let message = message(&Runner::new(), "", widen, &["-mattr=+wavefrontsize64"]);
    assert!(message.contains("wave64") && message.contains("cases"), "{message}");
}
