//! Labels. Their names hold in a whole kernel or function, but no branch may enter or leave an arg block.

use super::Parser;
use crate::error::{Result, refuse};
use crate::lexer::{self, Token};
use crate::symbols::{Id, Linkage, Meaning, Symbol};
use crate::writer::{Kind, fields};
use std::collections::HashMap;

/// The offset of the arg block that something is in, if there is one.
type Block = Option<u32>;

/// Those of one kernel or function.
#[derive(Default)]
pub struct Labels<'t> {
    /// The one that is being read.
    pub arg_block: Block,
    definitions: HashMap<Id, Block>,
    branches: Vec<(Token<'t>, Id, Block)>,
}

impl Labels<'_> {
    pub fn check_branches(self) -> Result<()> {
        for (name, id, block) in self.branches {
            if self.definitions.get(&id).is_some_and(|&own| own != block) {
                refuse!(name.at, "a branch to {name} would enter or leave an arg block");
            }
        }
        Ok(())
    }
}

impl<'t> Parser<'t> {
    /// `@name:`
    pub(super) fn label_definition(&mut self) -> Result<()> {
        let name = self.advance()?;
        self.expect(":")?;
        let string = self.out.string(name.text);
        let offset = self.out.code(Kind::Label, fields().u32(string));
        let id = self.symbols.add(Symbol { is_definition: true, offset, ..declaration(name) })?;
        self.labels.definitions.insert(id, self.labels.arg_block);
        Ok(())
    }

    /// A use of a label declares it, so that it needs a definition.
    pub(super) fn label(&mut self) -> Result<(Token<'t>, Id)> {
        let name = self.expect_kind(lexer::Kind::Label, "a label")?;
        if self.scope == Linkage::Module {
            refuse!(name.at, "there are no labels outside kernels and functions");
        }
        Ok((name, self.symbols.add(declaration(name))?))
    }

    pub(super) fn branch_target(&mut self) -> Result<(Token<'t>, Id)> {
        let (name, id) = self.label()?;
        self.labels.branches.push((name, id, self.labels.arg_block));
        Ok((name, id))
    }

    pub(super) fn write_label(&mut self, (name, id): (Token, Id)) -> u32 {
        self.out.string(name.text);
        self.out.reference(Kind::CodeRef, Some(id), fields())
    }

    /// `[@a, @b]`
    pub(super) fn branch_table(&mut self) -> Result<u32> {
        self.expect("[")?;
        let (names, ids): (Vec<_>, Vec<_>) = self.items("]", Self::branch_target)?.into_iter().unzip();
        let offset = self.out.references(&ids);
        for name in names {
            self.out.string(name.text);
        }
        Ok(offset)
    }
}

fn declaration(name: Token) -> Symbol {
    Symbol { name, meaning: Meaning::Label, linkage: Linkage::Function, is_definition: false, offset: 0 }
}
