//! A module's text, and an index of where each of its definitions is.

use super::lexer::{Lexer, Modifiers, Token, unescape_text};
use super::types::{Type, is_type, segment};
use crate::error::invalid;
use crate::front::common::{Id, Linkage, VariableData};
use crate::ir::Segment;
use crate::{Error, Result};
use gangway_host::sync::SetOnce;
use rustc_hash::FxHashMap;
use std::ops::Range;

const MAGIC: &[u8] = b"; ModuleID";
/// The variable that lists a module's constructors.
const CONSTRUCTORS: &str = "llvm.global_ctors";
const MAX_SIZE: usize = 1 << 30;
/// From version 21 on, clang makes a kernel a wrapper around a function whose name starts with this.
const KERNEL_BODY_PREFIX: &str = "__clang_ocl_kern_imp_";

#[derive(Default)]
pub struct Module {
    pub(super) text: String,
    pub(super) symbols: Vec<Symbol>,
    /// By the name as the text has it.
    ids: FxHashMap<String, Id>,
    pub(super) kernels: Vec<(String, Id)>,
    pub(super) constructors: Vec<Id>,
    pub(super) types: FxHashMap<String, NamedType>,
    /// Where each numbered node of metadata is.
    pub(super) nodes: FxHashMap<u32, Range<usize>>,
    /// The texts of source files, by their nodes.
    pub(super) embedded: SetOnce<FxHashMap<u32, String>>,
    /// The named structures, by their size.
    structures: SetOnce<FxHashMap<u64, Vec<Type>>>,
}

pub struct NamedType {
    pub definition: Range<usize>,
    /// Once it has been read.
    pub ty: SetOnce<Type>,
}

/// A function, a variable, or an alias for one.
pub struct Symbol {
    pub name: String,
    /// `None` if other modules cannot see it.
    pub linkage: Option<Linkage>,
    /// Its first line.
    pub line: Range<usize>,
    pub kind: SymbolKind,
    /// Its own ID, or that of what an alias stands for.
    pub target: Id,
}

#[derive(Clone, PartialEq)]
pub enum SymbolKind {
    /// With the lines between its braces, of which a declaration has none.
    Function(Range<usize>),
    Variable,
    Alias,
}

pub struct VariableDefinition<'m> {
    pub data: VariableData,
    pub ty: Type,
    pub initializer: Lexer<'m>,
}

impl Symbol {
    /// The name that it has in OpenCL C.
    pub fn source_name(&self) -> &str {
        self.name.strip_prefix(KERNEL_BODY_PREFIX).unwrap_or(&self.name)
    }
}

/// The lines of part of a text, each with its place.
pub fn lines(text: &str, part: Range<usize>) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut end = part.start;
    text[part].split_inclusive('\n').map(move |line| {
        end += line.len();
        (end - line.len()..end, line)
    })
}

impl Module {
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    pub fn parse(bytes: &[u8]) -> Result<Module> {
        if bytes.len() > MAX_SIZE {
            return invalid(format!("its text is past the limit of {MAX_SIZE} bytes"));
        }
        let text = String::from_utf8_lossy(bytes).into_owned();
        let mut module = Module::default();
        module.index(&text)?;
        module.text = text;
        module.follow_aliases()?;
        module.find_constructors()?;
        Ok(module)
    }

    fn index(&mut self, text: &str) -> Result<()> {
        let mut target = "";
        let mut rest = lines(text, 0..text.len());
        while let Some((place, line)) = rest.next() {
            let mut lexer = Lexer::new(line);
            let after = |mark: &str| line.find(mark).map_or(place.end, |at| place.start + at + mark.len())..place.end;
            match lexer.advance() {
                Token::Word("target") if lexer.take(Token::Word("triple")) && lexer.take_mark('=') => {
                    target = lexer.text()?;
                }
                Token::Word("declare") => self.add_function(lexer, place, 0..0)?,
                Token::Word("define") => {
                    let Some((end, _)) = rest.find(|(_, line)| line.starts_with('}')) else {
                        return invalid("it is truncated: it lacks the end of a function");
                    };
                    self.add_function(lexer, place.clone(), place.end..end.start)?;
                }
                Token::Global(name) => self.add_variable(name, lexer, place)?,
                Token::Local(name) => {
                    let named = NamedType { definition: after(" = type "), ty: SetOnce::new() };
                    self.types.insert(name.into(), named);
                }
                Token::Metadata(name) => self.nodes.extend(name.parse().ok().map(|number: u32| (number, after("=")))),
                _ => {}
            }
        }
        if !["spir64", "spirv64"].contains(&target.split('-').next().unwrap_or_default()) {
            return Err(Error::IncompatibleModule(format!("its target is {target:?}, and not spir64")));
        }
        Ok(())
    }

    fn add_function(&mut self, mut lexer: Lexer, line: Range<usize>, body: Range<usize>) -> Result<()> {
        let modifiers = lexer.modifiers(is_type);
        let name = lexer.find_global()?;
        let linkage = if body.is_empty() { Some(Linkage::Import) } else { linkage(&modifiers) };
        if modifiers.has("spir_kernel") && !body.is_empty() {
            self.kernels.push((unescape_text(name), self.symbols.len() as Id));
        }
        self.add(name, linkage, line, SymbolKind::Function(body))
    }

    fn add_variable(&mut self, name: &str, mut lexer: Lexer, line: Range<usize>) -> Result<()> {
        lexer.expect_mark('=')?;
        let modifiers = lexer.modifiers(is_type);
        let kind = if modifiers.has("alias") { SymbolKind::Alias } else { SymbolKind::Variable };
        self.add(name, linkage(&modifiers), line, kind)
    }

    fn add(&mut self, name: &str, linkage: Option<Linkage>, line: Range<usize>, kind: SymbolKind) -> Result<()> {
        let id = self.symbols.len() as Id;
        if self.ids.insert(name.into(), id).is_some() {
            return invalid(format!("{} is defined twice", unescape_text(name)));
        }
        self.symbols.push(Symbol { name: unescape_text(name), linkage, line, kind, target: id });
        Ok(())
    }

    /// Makes each alias lead straight to a function or a variable.
    fn follow_aliases(&mut self) -> Result<()> {
        const MAX_STEPS: usize = 64;
        for first in 0..self.symbols.len() {
            let mut id = first as Id;
            for _ in 0..MAX_STEPS {
                if self.symbol(id).kind == SymbolKind::Alias {
                    let mut lexer = self.first_line(id);
                    lexer.advance();
                    id = self.find(lexer.find_global()?)?;
                }
            }
            self.symbols[first].target = id;
        }
        Ok(())
    }

    /// Clang makes kernels of them, which are none of the program's.
    fn find_constructors(&mut self) -> Result<()> {
        let Some(&list) = self.ids.get(CONSTRUCTORS) else { return Ok(()) };
        let mut lexer = self.first_line(list);
        lexer.advance();
        let mut by_priority = Vec::new();
        let mut priority = 0u32;
        loop {
            match lexer.advance() {
                Token::Word("i32") if let Ok(number) = lexer.clone().number() => priority = number,
                Token::Global(name) => by_priority.push((priority, self.find(name)?)),
                Token::End => break,
                _ => {}
            }
        }
        // An entry may also name the variable that it is for.
        by_priority.retain(|&(_, id)| self.symbol(id).kind != SymbolKind::Variable);
        by_priority.sort_by_key(|&(priority, _)| priority);
        self.constructors = by_priority.into_iter().map(|(_, id)| id).collect();
        self.kernels.retain(|(_, id)| !self.constructors.contains(id));
        Ok(())
    }

    /// What `@name` stands for.
    pub(super) fn find(&self, name: &str) -> Result<Id> {
        match self.ids.get(name) {
            Some(&id) => Ok(self.symbol(id).target),
            None => invalid(format!("@{} is not declared", unescape_text(name))),
        }
    }

    pub(super) fn symbol(&self, id: Id) -> &Symbol {
        &self.symbols[id as usize]
    }

    pub(super) fn first_line(&self, id: Id) -> Lexer<'_> {
        Lexer::new(&self.text[self.symbol(id).line.clone()])
    }

    /// Whether it is declared `weak`. If no module defines it, its address is null.
    pub(super) fn may_be_absent(&self, id: Id) -> bool {
        let symbol = self.symbol(id);
        symbol.linkage == Some(Linkage::Import) && self.text[symbol.line.clone()].contains(" extern_weak ")
    }

    pub(super) fn variable_definition(&self, id: Id) -> Result<VariableDefinition<'_>> {
        if self.symbol(id).kind != SymbolKind::Variable {
            return Err(Error::SymbolMismatch(format!("{} is no variable", self.symbol(id).name)));
        }
        let mut lexer = self.first_line(id);
        lexer.advance();
        lexer.expect_mark('=')?;
        let modifiers = lexer.modifiers(is_type);
        let space = modifiers.argument("addrspace").map_or(Ok(0), |mut place| place.number())?;
        let ty = self.read_type(&mut lexer)?;
        let initializer = lexer;
        lexer.skip_item();
        let alignment = lexer.last_modifiers().alignment(ty.alignment())?;
        let is_const = modifiers.has("constant");
        // OpenCL has no private variables outside functions, but older versions of clang keep initializers there.
        let segment = if space == 0 && modifiers.has("private") { Segment::Constant } else { segment(space)? };
        let data = VariableData { segment, size: ty.size(), alignment, is_const };
        Ok(VariableDefinition { data, ty, initializer })
    }

    /// The named structures of a size, in the order of their definitions.
    pub(super) fn structures_of_size(&self, size: u64) -> &[Type] {
        self.structures.get_or_init(|| self.sort_structures()).get(&size).map_or(&[], Vec::as_slice)
    }

    fn sort_structures(&self) -> FxHashMap<u64, Vec<Type>> {
        let mut names = Vec::from_iter(self.types.iter().map(|(name, named)| (named.definition.start, name)));
        names.sort();
        let mut by_size = FxHashMap::<u64, Vec<Type>>::default();
        for ty in names.into_iter().filter_map(|(_, name)| self.named_type(name, 0).ok()) {
            by_size.entry(ty.size()).or_default().push(ty);
        }
        by_size
    }
}

fn linkage(modifiers: &Modifiers) -> Option<Linkage> {
    Some(if modifiers.has_any(&["private", "internal", "appending"]) {
        return None;
    } else if modifiers.has_any(&["external", "extern_weak"]) {
        Linkage::Import
    } else if modifiers.has("available_externally") {
        Linkage::Inline
    } else if modifiers.has_any(&["weak", "weak_odr", "linkonce", "linkonce_odr", "common"]) {
        Linkage::Weak
    } else {
        Linkage::Export
    })
}
