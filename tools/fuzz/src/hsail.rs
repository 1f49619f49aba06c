//! HSAIL text, through the assembler and then as a BRIG module.

use crate::module;
use gangway_finalizer::Module;

pub fn run(input: &[u8], compiles: bool) -> bool {
    let text = String::from_utf8_lossy(input);
    match gangway_assembler::assemble_with_lines(&text, b"input.hsail") {
        Ok(brig) => {
            Module::parse(brig.clone()).expect("the finalizer reads all that the assembler writes");
            module::brig(&brig, compiles)
        }
        Err(error) => {
            let line = text.split('\n').nth(error.line - 1).expect("the error is on a line of the text");
            assert!(error.column <= line.chars().count() + 1, "{error}");
            assert_eq!(error.to_string().lines().count(), 3, "{error}");
            false
        }
    }
}
