//! Blocks, branches and `phi`.

use super::debugger::Debugger;
use super::{Decoder, Instruction, declarations};
use crate::Result;
use crate::error::{invalid, one_line};
use crate::front::common::{Comparison, Id, Integer, Parts, switch};
use crate::front::llvm::lexer::{Lexer, Token};
use crate::front::llvm::metadata;
use crate::front::llvm::module::{SymbolKind, lines};
use crate::front::llvm::signature::Header;
use crate::front::llvm::types::{Type, is_type};
use crate::ir::Block;
use crate::ir::Kind;
use gangway_code_object::Debug;
use rustc_hash::FxHashMap;
use std::ops::Range;

struct SourceBlock<'m> {
    /// Only the first block can be without one.
    label: Option<&'m str>,
    code: Vec<Instruction<'m>>,
}

/// What a block passes to a `phi`.
struct Passed<'m> {
    phi: &'m str,
    ty: Type,
    value: Lexer<'m>,
}

fn read_blocks(text: &str, body: Range<usize>) -> Result<Vec<SourceBlock<'_>>> {
    let mut blocks = Vec::new();
    let mut block = SourceBlock { label: None, code: Vec::new() };
    let mut rest = lines(text, body);
    while let Some((mut place, line)) = rest.next() {
        let mut lexer = Lexer::new(line);
        match lexer.advance() {
            Token::End => {}
            // A note for debuggers.
            Token::Mark('#') => block.code.extend(declarations::read(line, place.start)),
            Token::Word(label) | Token::Text(label) if lexer.take_mark(':') => {
                blocks.push(std::mem::replace(&mut block, SourceBlock { label: Some(label), code: Vec::new() }));
            }
            first => {
                // A switch has a line for each case.
                if first == Token::Word("switch") && !line.contains(']') {
                    place.end = rest.find(|(_, line)| line.contains(']')).map_or(place.end, |(last, _)| last.end);
                }
                block.code.push(Instruction::read(&text[place.clone()], place.start)?);
            }
        }
    }
    blocks.push(block);
    blocks.retain(|block| block.label.is_some() || !block.code.is_empty());
    Ok(blocks)
}

impl<'m> Decoder<'m, '_> {
    /// Lowers each block that can be reached, after one that leads to it and so after all that dominate it.
    pub(super) fn blocks(&mut self, function: Id, header: &Header<'m>) -> Result<()> {
        let SymbolKind::Function(body) = self.module.symbol(function).kind.clone() else {
            return invalid("it is no function");
        };
        let source = read_blocks(&self.module.text, body)?;
        let mut passed = self.read_phis(&source)?;
        // What has no name is numbered, and the parameters come first.
        let numbered = header.parameters.iter().filter(|parameter| parameter.name.parse::<u32>().is_ok());
        let first_label = numbered.count().to_string();
        let own = Vec::from_iter(source.iter().map(|_| self.body.b.f.add_block()));
        self.labels.extend(source.iter().zip(&own).filter_map(|(block, &own)| Some((block.label?, own))));
        let Some(&first) = own.first() else { return invalid("it has no body") };
        if self.body.options().debug == Debug::Full {
            let all = Vec::from_iter(source.iter().flat_map(|block| &block.code));
            self.start_debugger(header, &source[0].code, &all);
        }
        self.body.b.jump(first);

        let mut remaining = FxHashMap::from_iter(own.into_iter().zip(&source));
        let mut waiting = vec![first];
        while let Some(own) = waiting.pop() {
            let Some(block) = remaining.remove(&own) else { continue };
            self.body.b.block = own;
            self.is_in_first_block = own == first;
            self.debugger.iter_mut().for_each(Debugger::start_block);
            let passes = passed.remove(block.label.unwrap_or(&first_label)).unwrap_or_default();
            waiting.extend(self.block(&block.code, passes)?);
        }
        Ok(())
    }

    /// Returns the blocks that it leads to.
    fn block(&mut self, code: &[Instruction<'m>], passes: Vec<Passed<'m>>) -> Result<Vec<Block>> {
        let is_end = |inst: &Instruction| matches!(inst.opcode, "br" | "switch" | "ret" | "unreachable");
        let end = code.iter().position(is_end).unwrap_or(code.len());
        code[..end].iter().try_for_each(|inst| self.lower(inst))?;
        let Some(end) = code.get(end) else { return invalid("a block has no end") };
        for Passed { phi, ty, mut value } in passes {
            let parts = self.value(&mut value, ty)?.parts;
            self.merges[phi].iter().zip(parts).for_each(|(&var, part)| self.body.b.set(var, part));
        }
        // A switch leaves through blocks of its own.
        let last = self.body.b.block;
        let before = self.body.b.f.blocks.len();
        self.lower(end)?;
        let f = &*self.body.b.f;
        Ok(f.blocks.keys().skip(before).chain([last]).flat_map(|from| f.successors(from)).collect())
    }

    /// Gives each `phi` its variables, and returns what each block passes, by its label.
    fn read_phis(&mut self, blocks: &[SourceBlock<'m>]) -> Result<FxHashMap<&'m str, Vec<Passed<'m>>>> {
        let mut passed = FxHashMap::<&str, Vec<Passed>>::default();
        for phi in blocks.iter().flat_map(|block| &block.code).filter(|inst| inst.opcode == "phi") {
            let lexer = &mut phi.rest.clone();
            lexer.modifiers(is_type);
            let ty = self.module.read_type(lexer)?;
            let vars = ty.cells()?.iter().map(|(_, scalar)| self.body.b.f.vars.push(scalar.ty())).collect();
            self.merges.insert(phi.name, vars);
            crate::limits::check_growth(self.body.b.f.vars.len())?;
            while lexer.take_mark('[') {
                let value = *lexer;
                lexer.skip_item();
                lexer.expect_mark(',')?;
                passed.entry(lexer.local()?).or_default().push(Passed { phi: phi.name, ty: ty.clone(), value });
                lexer.expect_mark(']')?;
                lexer.take_mark(',');
            }
        }
        Ok(passed)
    }

    pub(super) fn merged(&mut self, phi: &str) -> Parts {
        self.merges[phi].iter().map(|&var| self.body.b.get(var)).collect()
    }

    /// Takes a comma too, if one is before it.
    fn label(&self, lexer: &mut Lexer) -> Result<Block> {
        lexer.take_mark(',');
        lexer.expect(Token::Word("label"))?;
        let name = lexer.local()?;
        let block = self.labels.get(name).copied();
        block.map_or_else(|| invalid(format!("%{} is no block of this function", one_line(name))), Ok)
    }

    pub(super) fn branch(&mut self, lexer: &mut Lexer<'m>) -> Result<()> {
        if metadata::attached(*lexer, "llvm.loop").is_some_and(|node| self.module.asks_to_unroll(node)) {
            self.body.b.effect(Kind::UnrollHint, &[]);
        }
        if lexer.peek() == Token::Word("label") {
            self.body.b.jump(self.label(lexer)?);
            return Ok(());
        }
        let [condition] = self.operand(lexer)?.parts[..] else { return invalid("its condition is no scalar") };
        let yes = self.label(lexer)?;
        let no = self.label(lexer)?;
        self.body.b.branch(condition, yes, no);
        Ok(())
    }

    pub(super) fn switch(&mut self, lexer: &mut Lexer<'m>) -> Result<()> {
        let selector = self.operand(lexer)?.integer(&mut self.body.b)?;
        let default = self.label(lexer)?;
        let mut cases = Vec::new();
        lexer.expect_mark('[')?;
        while lexer.has_item(']')? {
            let value = self.operand(lexer)?.integer(&mut self.body.b)?;
            cases.push((value.resize(&mut self.body.b, selector.bits, false), self.label(lexer)?));
        }
        if selector.bits > 64 {
            self.compare_in_turn(&selector, &cases, default);
            return Ok(());
        }
        let number = |(value, target): (Integer, Block)| Some((self.body.b.f.as_const(value.limbs[0])?, target));
        let Some(cases) = cases.into_iter().map(number).collect() else { return invalid("a case is no constant") };
        switch(&mut self.body.b, selector.limbs[0], cases, default);
        Ok(())
    }

    fn compare_in_turn(&mut self, selector: &Integer, cases: &[(Integer, Block)], default: Block) {
        let b = &mut self.body.b;
        for (value, target) in cases {
            let matches = selector.compare(b, Comparison::Equal, false, value);
            let next = b.f.add_block();
            b.branch(matches, *target, next);
            b.block = next;
        }
        b.jump(default);
    }

    pub(super) fn give_result(&mut self, lexer: &mut Lexer<'m>) -> Result<()> {
        let parts = match self.module.read_type(lexer)? {
            Type::Void => Parts::new(),
            ty => self.value(lexer, ty)?.parts,
        };
        self.body.give_result(&parts)
    }
}
