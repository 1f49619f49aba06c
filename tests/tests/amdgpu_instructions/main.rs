//! Every gfx1030 instruction that the finalizer supports, run on edge values and compared with a model of the chip.
//!
//! A case is a few lines of assembly. `kernel` has LLVM assemble many of them and runs that on the agent, and the `model`
//! interprets the same text with the `definitions`. They share no code with the finalizer. `GANGWAY_TEST_SEED` picks other
//! modifiers and other random inputs. A kernel that fails stays in `target/tmp/amdgpu_instructions/`.

#[allow(dead_code, reason = "these tests build their program against our headers")]
#[path = "../c_support/mod.rs"]
mod c_support;
mod cases;
mod definitions;
mod float;
mod inputs;
mod kernel;
mod model;
mod refusals;
#[allow(dead_code, reason = "the rest of it is for HSAIL's exceptions")]
#[path = "../instructions/softfloat.rs"]
mod softfloat;
mod syntax;

use cases::{control, lanes, memory, modes, scalar, vector};
use kernel::{Case, Suite};
use std::collections::BTreeSet;

fn seed() -> u64 {
    std::env::var("GANGWAY_TEST_SEED").map_or(0, |text| text.parse().expect("GANGWAY_TEST_SEED is a number"))
}

/// These have each instruction at least once.
fn plain_cases() -> Vec<Case> {
    let groups = [vector::plain(), scalar::plain(), lanes::all(), memory::all(), memory::scalar(), control::all()];
    [groups.concat(), modes::changes(), memory::sharing()].concat()
}

#[test]
fn each_supported_instruction_has_a_case() {
    let mut texts = Vec::from_iter(plain_cases().into_iter().map(|case| case.code + "\n" + &case.functions));
    texts.extend(refusals::FAULTS.map(|(code, _)| code.to_owned()));
    let tested = BTreeSet::from_iter(texts.iter().flat_map(|text| syntax::statements(text)).map(syntax::mnemonic));
    let supported = gangway_finalizer::amdgpu_instructions();
    let untested = Vec::from_iter(supported.iter().filter(|name| !tested.contains(*name)));
    assert!(untested.is_empty(), "there is no case for {untested:?}");
}

/// Kernels of several kinds of case would all become whole waves, and slow to compile.
fn check_sample(suite: Suite, turn: u64) {
    suite.check(&cases::pick(vector::plain(), turn, 60));
    suite.check(&cases::pick(scalar::plain(), turn, 20));
    suite.check(&cases::pick(memory::all(), turn, 8));
    suite.check(&cases::pick(lanes::all(), turn, 8));
}

#[test]
fn a_sample_runs_in_whole_waves() {
    check_sample(Suite { has_whole_waves: true, ..Suite::new("whole-waves") }, 0);
}

#[test]
fn a_sample_runs_on_the_other_targets() {
    let settings = [("GANGWAY_CPU", "avx2"), ("GANGWAY_CPU", "portable"), ("GANGWAY_VECTORIZE", "0")];
    for (turn, setting) in (1..).zip(settings) {
        check_sample(Suite { setting: Some(setting), ..Suite::new(&format!("target-{turn}")) }, turn);
    }
}
