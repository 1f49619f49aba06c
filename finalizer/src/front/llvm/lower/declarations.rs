//! The notes that say at which address a variable of the source is. They have two forms, the second from clang 19 on:
//!
//! ```text
//! call void @llvm.dbg.declare(metadata ptr %5, metadata !33, metadata !DIExpression()), !dbg !81
//! #dbg_declare(ptr %5, !33, !DIExpression(), !81)
//! ```
//!
//! Like other metadata, a note that has some other form tells nothing, and is no error.

use super::{Decoder, Instruction};
use crate::front::llvm::lexer::{Lexer, Token};
use crate::front::llvm::metadata::{self, Node};

/// What either form has as an [`Instruction`].
pub const OPCODE: &str = "dbg.declare";

/// The operations of an expression that only says in which address space a variable is. With any other, the variable is
/// not simply at the address: it is a part of what is there, or behind a pointer.
const ADDRESS_SPACE_OPERATIONS: [&str; 3] = ["DW_OP_constu", "DW_OP_swap", "DW_OP_xderef"];

pub struct Declaration<'m> {
    /// The name of the value that is the variable's address.
    pub address: &'m str,
    /// Its `DILocalVariable`.
    pub variable: Node,
}

/// A line as an instruction that goes on at its opening parenthesis, if it is such a note.
pub fn read(line: &str, offset: usize) -> Option<Instruction<'_>> {
    let line = line.trim_ascii_start();
    let (operands, location) = match line.strip_prefix("#dbg_declare") {
        Some(operands) => (operands, metadata::reference(Lexer::new(operands.rsplit_once(',')?.1))),
        None => {
            let operands = line.trim_start_matches("tail ").strip_prefix("call void @llvm.dbg.declare")?;
            (operands, metadata::location_of(operands))
        }
    };
    Some(Instruction { offset, location, name: "", opcode: OPCODE, rest: Lexer::new(operands) })
}

impl<'m> Declaration<'m> {
    pub fn of(inst: &Instruction<'m>) -> Option<Declaration<'m>> {
        let mut lexer = inst.rest;
        if inst.opcode != OPCODE || !lexer.take_mark('(') {
            return None;
        }
        let Token::Local(address) = last_of_operand(&mut lexer) else { return None };
        let Token::Metadata(variable) = last_of_operand(&mut lexer) else { return None };
        is_plain_expression(lexer).then_some(Declaration { address, variable: variable.parse().ok()? })
    }
}

/// Takes an operand and its comma, and gives its last token outside brackets.
fn last_of_operand<'m>(lexer: &mut Lexer<'m>) -> Token<'m> {
    let mut last = Token::End;
    while lexer.peek() != Token::End && !lexer.take_mark(',') {
        last = lexer.peek();
        lexer.skip_group();
    }
    last
}

fn is_plain_expression(mut lexer: Lexer) -> bool {
    loop {
        match lexer.advance() {
            Token::Mark(')') => return true,
            Token::End => return false,
            Token::Word(word) if word.starts_with("DW_OP_") && !ADDRESS_SPACE_OPERATIONS.contains(&word) => {
                return false;
            }
            _ => {}
        }
    }
}

impl<'m> Decoder<'m, '_> {
    /// Tells a checked run of the variable.
    pub(super) fn declare(&mut self, inst: &Instruction<'m>) {
        let Some(declaration) = Declaration::of(inst).filter(|_| self.body.options().check) else { return };
        let Some(name) = self.module.name_of(declaration.variable) else { return };
        let Some(&[address]) = self.values.get(declaration.address).map(|parts| &parts[..]) else { return };
        // The members of an anonymous union share an address.
        if !self.declared.insert(address) {
            return;
        }
        let is_parameter = self.module.field(declaration.variable, "arg").is_some();
        if is_parameter {
            self.body.name_variable(address, &name);
        } else {
            self.body.declare(address, &name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Declaration, read};

    /// The address, the variable and the location.
    fn parse(line: &str) -> Option<(&str, u32, u32)> {
        let inst = read(line, 0)?;
        let Declaration { address, variable } = Declaration::of(&inst)?;
        Some((address, variable, inst.location?))
    }

    #[test]
    fn both_forms_are_read() {
        let space = "!DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef)";
        let call = format!(
            "  call void @llvm.dbg.declare(metadata {{ i32, %s }}* %5, metadata !33, metadata {space}), !dbg !81"
        );
        assert_eq!(parse(&call), Some(("5", 33, 81)));
        assert_eq!(parse(&format!("    #dbg_declare(ptr %5, !33, {space}, !81)\n")), Some(("5", 33, 81)));
    }

    #[test]
    fn other_notes_declare_nothing() {
        assert_eq!(parse("#dbg_declare(ptr %5, !33, !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 16), !81)"), None);
        assert_eq!(parse("#dbg_declare(ptr poison, !33, !DIExpression(), !81)"), None);
        assert_eq!(parse("#dbg_value(i32 %5, !33, !DIExpression(), !81)"), None);
    }
}
