//! The assembler, from HSAIL 1.0 text to a BRIG 1.0 module.
//!
//! It makes one pass. `lexer` cuts the text into tokens, and `parser` checks each statement and hands it to `writer` at
//! once. `instruction` knows what each opcode takes. References to names are filled in at the end, from `symbols`.

mod error;
mod instruction;
mod lexer;
mod literal;
mod parser;
mod segment;
mod symbols;
mod types;
mod writer;

pub use error::Error;

use error::Fault;

/// The most bytes of text. A module is at most about eight times as long as its text, so its offsets fit 32 bits.
pub const MAX_TEXT_SIZE: usize = 128 << 20;

/// Makes a module that does not say where its instructions were in the text.
pub fn assemble(text: &str) -> Result<Vec<u8>, Error> {
    run(text, None)
}

/// Makes a module with `loc` directives, which say that the text is in `file`. In each kernel or function, they end
/// where the text's own begin.
pub fn assemble_with_lines(text: &str, file: &[u8]) -> Result<Vec<u8>, Error> {
    run(text, Some(file))
}

fn run(text: &str, file: Option<&[u8]>) -> Result<Vec<u8>, Error> {
    if text.len() > MAX_TEXT_SIZE {
        let message = format!("the text is longer than the limit of {} MiB", MAX_TEXT_SIZE >> 20);
        return Err(Error::new(text, Fault { at: 0, message }));
    }
    parser::parse(text, file).map_err(|fault| Error::new(text, fault))
}
