//! Which variables an instruction can write, as far as a function's text shows.

use super::{Instruction, declarations};
use crate::front::llvm::lexer::{Lexer, Token};
use rustc_hash::{FxHashMap, FxHashSet};

/// Variables are known by the names of their addresses.
#[derive(Default)]
pub struct Mentions<'m> {
    /// For each address that is sure to be in one private variable, that variable.
    homes: FxHashMap<&'m str, &'m str>,
    /// The variables that other pointers may reach.
    exposed: FxHashSet<&'m str>,
    /// Each `@name` in the function, in the order of the text.
    pub globals: Vec<&'m str>,
}

fn tokens(mut lexer: Lexer<'_>) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || Some(lexer.advance()).filter(|&token| token != Token::End))
}

/// The operand of a `store` that is its address.
pub fn stored_to<'m>(store: &Instruction<'m>) -> Lexer<'m> {
    let mut lexer = store.rest;
    lexer.skip_item();
    lexer.take_mark(',');
    lexer
}

impl<'m> Mentions<'m> {
    pub fn find(code: &[&Instruction<'m>], parameters: impl Iterator<Item = &'m str>) -> Mentions<'m> {
        let mut mentions = Mentions::default();
        // Other pointers may reach what a parameter points to.
        mentions.exposed.extend(parameters);
        code.iter().for_each(|inst| mentions.note_home(inst));
        code.iter().for_each(|inst| mentions.note_exposures(inst));
        let mut seen = FxHashSet::default();
        for token in code.iter().flat_map(|inst| tokens(inst.rest)) {
            if let Token::Global(name) = token
                && seen.insert(name)
            {
                mentions.globals.push(name);
            }
        }
        mentions
    }

    /// The variables of the addresses in the rest of an instruction.
    pub fn homes_in(&self, rest: Lexer<'m>) -> impl Iterator<Item = &'m str> {
        tokens(rest)
            .filter_map(|token| if let Token::Local(name) = token { self.homes.get(name).copied() } else { None })
    }

    pub fn is_exposed(&self, variable: &str) -> bool {
        self.exposed.contains(variable)
    }

    fn note_home(&mut self, inst: &Instruction<'m>) {
        let home = match inst.opcode {
            "alloca" => Some(inst.name),
            "getelementptr" | "bitcast" | "addrspacecast" => self.homes_in(inst.rest).next(),
            _ => None,
        };
        self.homes.extend(home.map(|home| (inst.name, home)));
    }

    fn note_exposures(&mut self, inst: &Instruction<'m>) {
        if self.homes.contains_key(inst.name) || matches!(inst.opcode, "load" | declarations::OPCODE) {
            return;
        }
        let mut exposed = Vec::from_iter(self.homes_in(inst.rest));
        // A store exposes only what it stores, and its address comes last.
        if inst.opcode == "store" && self.homes_in(stored_to(inst)).next().is_some() {
            exposed.pop();
        }
        self.exposed.extend(exposed);
    }
}
