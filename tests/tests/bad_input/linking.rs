//! Declarations that have no definition, or one that differs.

use crate::child::Child;
use gangway_tests::{Config, Module, kernel};
use hsa_sys::*;

#[test]
fn declarations_that_nothing_uses_need_no_definition() {
    let declarations =
        "decl prog global_u32 &a; decl prog alloc(agent) global_u8 &b[0x20000000000]; decl prog readonly_f32 &c[];
        decl prog group_u32 &d; decl prog private_u32 &e; decl prog fbarrier &f;
        decl prog function &g()(); decl prog indirect function &h()(); decl prog kernel &i();
        function &never_called()() { ld_global_u32 $s0, [&a]; ld_group_u32 $s0, [&d]; { call &g()(); } ret; };";
    let module = Module::new(&(declarations.to_owned() + &kernel("squares", crate::child::SQUARES)));
    Child::running(&module).report().assert_success();
}

#[test]
fn only_global_and_readonly_variables_can_be_left_to_the_executable() {
    let uses = [
        ("group_u32 &missing[]", "ld_group_u32 $s0, [&missing];"),
        ("private_u32 &missing", "st_private_u32 0, [&missing];"),
        ("fbarrier &missing", "initfbar &missing;"),
        ("function &missing()()", "{ call &missing()(); }"),
    ];
    for (declaration, body) in uses {
        let module = Module::new(&format!("decl prog {declaration}; {}", kernel("user", body)));
        let report = Child::finalizing(&[module.brig().to_vec()]).report();
        report.assert_refusal(HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED, &["&user", "&missing", "no module defines"]);
    }
}

#[test]
fn a_declaration_must_match_the_definition() {
    let status = |texts: &[&str]| {
        let module = texts[1..].iter().fold(Module::new(texts[0]), |module, text| module.linked_with(text));
        module.try_finalize(Config::Scalar).err().map(|refusal| refusal.status)
    };
    let open = "decl prog global_u32 &x[];";
    let four = "decl prog global_u32 &x[4];";
    assert_eq!(status(&[open, four, "prog global_u32 &x[4];", open, four]), None);
    let mismatches: [&[&str]; 6] = [
        &[four, "prog global_u32 &x[5];"],
        &["prog global_u32 &x[3];", four],
        &[open, four, "prog global_u32 &x[5];"],
        &[open, "prog global_u32 &x;"],
        &[four, "prog alloc(agent) global_u32 &x[4];"],
        &[four, "prog const global_u32 &x[4] = u32[](1, 2, 3, 4);"],
    ];
    for texts in mismatches {
        assert_eq!(status(texts), Some(HSA_EXT_STATUS_ERROR_SYMBOL_MISMATCH), "{texts:?}");
    }
}
