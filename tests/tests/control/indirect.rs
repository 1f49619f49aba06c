//! `icall` and indirect functions.

use crate::recursion::{fibonacci, fibonacci_text};
use gangway_tests::{BARRIER, Buffer, Case, Config, Grid, Module, Program, call, function};
use hsa_sys::*;

const CALLER: &str = "signature &unary(arg_u32)(arg_u32); prog global_u64 &table[4];\n";

/// Passes `$s3` to the function in `&table` that `$s5` picks, for `$s2`.
const ICALL: &str = "cvt_u64_u32 $d6, $s5; shl_u64 $d6, $d6, 3; ld_global_u64 $d6, [&table][$d6];
    { arg_u32 %r; arg_u32 %x; st_arg_u32 $s3, [%x]; icall_u64 $d6(%r)(%x) &unary; ld_arg_u32 $s2, [%r]; }";

fn indirect(name: &str, body: &str) -> String {
    format!("prog indirect {}", function(name, 1, body))
}

fn handle(program: &Program, name: &str) -> u64 {
    program.attribute(name, HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT)
}

fn fill_table(program: &Program, handles: [u64; 4]) {
    let table = std::ptr::with_exposed_provenance_mut::<[u64; 4]>(program.variable_address("table") as usize);
    // SAFETY: the variable has this type, and no kernel is running.
    unsafe { table.write(handles) };
}

/// An indirect function that adds a variable of its own module.
fn adder(name: &str, amount: u32) -> String {
    let body = "ld_global_u32 $s1, [&amount]; add_u32 $s0, $s0, $s1;";
    format!("global_u32 &amount = {amount};\n{}", indirect(name, body))
}

#[test]
fn each_work_item_picks_a_function_of_any_code_object_or_executable() {
    let case = Case {
        name: "pick",
        body: &format!("and_b32 $s5, $s3, 3; {ICALL} mov_b32 $s3, $s2; {}", call("$s2", "own", &["$s3"])),
        expected: |scene| scene.word().wrapping_add([1, 20, 300, 300][scene.word() as usize % 4] + 1),
    };
    let finalize = |text: &str| Module::new(text).try_finalize(Config::best()).unwrap();
    // Both executables have the second code object, each with variables of its own.
    let library = finalize(&format!("prog {}", adder("other", 20).replace("&amount", "&step")));
    let program = finalize(&(CALLER.to_owned() + &adder("own", 1) + &case.text())).load_with(&[&library]);
    let foreign = finalize(&adder("own", 300)).load_with(&[&library]);
    // SAFETY: the variable has this type, and no kernel is running.
    unsafe { std::ptr::with_exposed_provenance_mut::<u32>(foreign.variable_address("step") as usize).write(300) };
    let handles = [(&program, "own"), (&program, "other"), (&foreign, "own"), (&foreign, "other")];
    fill_table(&program, handles.map(|(program, name)| handle(program, name)));
    case.check(&program.kernel_on_any_path("pick"));

    let attributes = [
        (HSA_EXECUTABLE_SYMBOL_INFO_TYPE, HSA_SYMBOL_KIND_INDIRECT_FUNCTION),
        (HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, 6),
        (HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE, HSA_SYMBOL_LINKAGE_PROGRAM),
        (HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION, 1),
        (HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION, 0),
    ];
    for (attribute, value) in attributes {
        assert_eq!(program.attribute("other", attribute), value.into(), "attribute {attribute}");
    }
    assert_eq!(program.attribute("pick", HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK), 1);
}

/// The caller is finalized without them, so it cannot know what they do.
#[test]
fn callees_may_wait_recurse_and_call_on() {
    let callees = [
        fibonacci_text(),
        indirect("recurse", &format!("rem_u32 $s0, $s0, 10; {}", call("$s0", "fibonacci", &["$s0"]))),
        // The argument is the group address of a word for each work-item.
        indirect(
            "wait",
            &format!(
                "currentworkitemflatid_u32 $s1; mad_u32 $s1, $s1, 4, $s0; workitemflatabsid_u32 $s2;
                st_group_u32 $s2, [$s1]; {BARRIER}
                currentworkgroupsize_u32 $s2, 0; mad_u32 $s0, $s2, 4, $s0; ld_group_u32 $s0, [$s0-4];"
            ),
        ),
        indirect(
            "allocate",
            "private_u32 %own[4]; and_b32 $s1, $s0, 12; st_private_u32 $s0, [%own][$s1];
            alloca_align(4)_u32 $s2, 16; add_u32 $s2, $s2, $s1; st_private_u32 3, [$s2];
            ld_private_u32 $s0, [%own][$s1]; ld_private_u32 $s3, [$s2]; mul_u32 $s0, $s0, $s3;",
        ),
        "decl prog global_u64 &table[4]; signature &unary(arg_u32)(arg_u32);".into(),
        indirect("call_on", &format!("add_u32 $s3, $s0, 1; mov_b32 $s5, 2; {ICALL} mov_b32 $s0, $s2;")),
    ];
    let cases = [
        Case {
            name: "recursion",
            body: &format!("mov_b32 $s5, 0; {ICALL}"),
            expected: |scene| fibonacci(scene.word() % 10),
        },
        Case {
            name: "barrier_inside",
            body: &format!("group_u32 %slots[256]; lda_group_u32 $s3, [%slots]; mov_b32 $s5, 1; {ICALL}"),
            expected: |scene| scene.of_rank(scene.item.group_size[0] - 1).item.id,
        },
        Case {
            name: "frames_do_not_overlap",
            body: &format!(
                "private_u32 %kept[4]; and_b32 $s7, $s3, 12; st_private_u32 $s0, [%kept][$s7];
                mov_b32 $s5, 3; {ICALL} ld_private_u32 $s7, [%kept][$s7]; xor_b32 $s2, $s2, $s7;"
            ),
            expected: |scene| scene.word().wrapping_add(1).wrapping_mul(3) ^ scene.item.id,
        },
    ];
    let callers = CALLER.to_owned() + &cases.iter().map(Case::text).collect::<String>();
    let [callers, callees] =
        [callers, callees.concat()].map(|text| Module::new(&text).try_finalize(Config::best()).unwrap());
    let program = callers.load_with(&[&callees]);

    let words = Buffer::filled(4, 0_u32);
    let run =
        || program.kernel_on_any_path("recursion").try_run(Grid::new([4], [2]), &[words.address(), words.address(), 0]);
    assert_eq!(run(), Err(HSA_STATUS_ERROR_EXCEPTION), "the handle is null");

    fill_table(&program, ["recurse", "wait", "allocate", "call_on"].map(|name| handle(&program, name)));
    cases.iter().for_each(|case| case.check(&program.kernel_on_any_path(case.name)));

    fill_table(&program, [handle(&program, "call_on"); 4]);
    assert_eq!(run(), Err(HSA_STATUS_ERROR_OUT_OF_RESOURCES), "the calls have no end");
}

/// Work-items take turns at the barriers, some inside the callee and some outside it.
#[test]
fn a_callee_keeps_the_default_rounding_of_its_own_program() {
    let convert = |to: &str, from: &str| format!("or_b32 {to}, {from}, 0x800000ff; cvt_f32_u32 {to}, {to};");
    let callee = indirect(
        "convert",
        &format!("{} barrier; {} add_u32 $s0, $s0, $s1;", convert("$s1", "$s0"), convert("$s0", "$s0")),
    );
    let body = format!(
        "{} st_global_u32 $s6, [$d4]; mov_b32 $s5, 0; {ICALL}
        ld_global_u32 $s6, [$d4]; ld_global_u32 $s7, [$d5]; {} add_u32 $s6, $s6, $s7; mad_u32 $s2, $s6, 3, $s2;",
        convert("$s6", "$s3"),
        convert("$s7", "$s7")
    );
    // The caller's two conversions count three times as much as the callee's.
    fn mixed(word: u32, weights: [u32; 2]) -> u32 {
        let [near, zero] = [word | 0x8000_00ff, word & !0xff | 0x8000_0000].map(|number| (number as f32).to_bits());
        near.wrapping_mul(2 * weights[0]).wrapping_add(zero.wrapping_mul(2 * weights[1]))
    }
    let name = "caller";
    let body = &body;
    let [near, zero] = [HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO];
    let trials = [
        (near, zero, Case { name, body, expected: |scene| mixed(scene.word(), [3, 1]) }),
        (zero, near, Case { name, body, expected: |scene| mixed(scene.word(), [1, 3]) }),
    ];
    for (outer, inner, case) in trials {
        let program = Module::new(&(CALLER.to_owned() + &case.text())).with_rounding(outer).finalize(Config::best());
        let library = Module::new(&callee).with_rounding(inner).finalize(Config::best());
        fill_table(&program, [handle(&library, "convert"); 4]);
        case.check(&program.kernel_on_any_path("caller"));
    }
}
