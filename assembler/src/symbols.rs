//! Names, their scopes, and what they stand for.

use crate::error::{Result, refuse};
use crate::lexer::{Kind, Token};
use crate::segment::Segment;
use crate::types::Type;
use std::collections::HashMap;

/// A symbol, however often it is declared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(usize);

/// With BRIG's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    None,
    Program,
    Module,
    Function,
    Arg,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable {
    pub segment: Segment,
    pub ty: Type,
    /// That of an array, or 0 if it is left open.
    pub length: Option<u64>,
    pub alignment: u64,
    pub is_const: bool,
    pub is_per_agent: bool,
}

impl Variable {
    /// Whether the two are the same, but for a length that this one leaves open.
    pub fn covers(&self, other: &Variable) -> bool {
        let is_open = self.length == Some(0) && other.length.is_some();
        let length = if is_open { other.length } else { self.length };
        Variable { length, ..*self } == *other
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Formals {
    pub results: Vec<Variable>,
    pub arguments: Vec<Variable>,
}

/// Equal formals have equal numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FormalsId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Module,
    Variable(Variable),
    Fbarrier,
    Kernel(FormalsId),
    Function(FormalsId),
    IndirectFunction(FormalsId),
    Signature(FormalsId),
    Label,
}

impl Meaning {
    pub fn noun(self) -> &'static str {
        match self {
            Meaning::Module => "the module",
            Meaning::Variable(_) => "a variable",
            Meaning::Fbarrier => "an fbarrier",
            Meaning::Kernel(_) => "a kernel",
            Meaning::Function(_) => "a function",
            Meaning::IndirectFunction(_) => "an indirect function",
            Meaning::Signature(_) => "a signature",
            Meaning::Label => "a label",
        }
    }

    fn agrees_with(self, other: Meaning) -> bool {
        match (self, other) {
            (Meaning::Variable(one), Meaning::Variable(other)) => one.covers(&other) || other.covers(&one),
            _ => self == other,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Symbol<'t> {
    pub name: Token<'t>,
    pub meaning: Meaning,
    pub linkage: Linkage,
    pub is_definition: bool,
    /// Of its directive in the code section: the definition, or else the first declaration.
    pub offset: u32,
}

/// The names of the module, of a kernel or function, or of an arg block.
type Scope<'t> = HashMap<&'t str, Id>;

pub struct Symbols<'t> {
    text: &'t str,
    all: Vec<Symbol<'t>>,
    /// The open ones, from the outside in.
    scopes: Vec<Scope<'t>>,
    formals: Vec<Formals>,
    formals_ids: HashMap<Formals, FormalsId>,
}

impl<'t> Symbols<'t> {
    pub fn new(text: &'t str) -> Symbols<'t> {
        Symbols { text, all: Vec::new(), scopes: vec![Scope::new()], formals: Vec::new(), formals_ids: HashMap::new() }
    }

    pub fn get(&self, id: Id) -> &Symbol<'t> {
        &self.all[id.0]
    }

    pub fn formals(&self, id: FormalsId) -> &Formals {
        &self.formals[id.0]
    }

    pub fn add_formals(&mut self, formals: Formals) -> FormalsId {
        let new = FormalsId(self.formals.len());
        let id = *self.formals_ids.entry(formals.clone()).or_insert(new);
        if id == new {
            self.formals.push(formals);
        }
        id
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Scope::new());
    }

    /// Everything in it needs a definition by now, unless another module can have that.
    pub fn close_scope(&mut self) -> Result<()> {
        let scope = self.scopes.pop().unwrap_or_default();
        let symbols = scope.values().map(|&id| self.get(id));
        let missing = symbols.filter(|symbol| !symbol.is_definition && symbol.linkage != Linkage::Program);
        let Some(&Symbol { name, meaning, .. }) = missing.min_by_key(|symbol| symbol.name.at) else { return Ok(()) };
        if meaning == Meaning::Label {
            refuse!(name.at, "the label {name} is not defined in this kernel or function");
        }
        refuse!(name.at, "{name} is never defined; write `decl prog` if another module has it")
    }

    /// Declares or defines a name, in the scope that its linkage gives it.
    pub fn add(&mut self, new: Symbol<'t>) -> Result<Id> {
        let depth = match new.linkage {
            _ if new.name.kind == Kind::Global => 0,
            Linkage::Program | Linkage::Module => 0,
            Linkage::None | Linkage::Function => 1,
            Linkage::Arg => 2,
        };
        let unused = Id(self.all.len());
        let id = *self.scopes[depth].entry(new.name.text).or_insert(unused);
        if id == unused {
            self.all.push(new);
        } else {
            self.check_repeat(self.get(id), &new)?;
            if new.is_definition {
                self.all[id.0] = new;
            }
        }
        Ok(id)
    }

    fn check_repeat(&self, old: &Symbol, new: &Symbol) -> Result<()> {
        let name = new.name;
        let line = || self.text[..old.name.at].matches('\n').count() + 1;
        if old.is_definition && new.is_definition {
            refuse!(name.at, "{name} is already defined, on line {}", line());
        }
        if old.meaning.noun() != new.meaning.noun() {
            refuse!(name.at, "{name} is already {}, on line {}", old.meaning.noun(), line());
        }
        if old.linkage != new.linkage {
            refuse!(name.at, "{name} needs `prog` both here and on line {}, or in neither place", line());
        }
        if !old.meaning.agrees_with(new.meaning) {
            refuse!(name.at, "{name} does not match what line {} says of it", line());
        }
        Ok(())
    }

    pub fn find(&self, name: Token) -> Result<Id> {
        match self.scopes.iter().rev().find_map(|scope| scope.get(name.text)) {
            Some(&id) => Ok(id),
            None => refuse!(name.at, "{name} is not defined or declared before this use"),
        }
    }
}
