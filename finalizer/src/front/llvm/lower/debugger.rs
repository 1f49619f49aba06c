//! Tells a debugger in which scope of the source each instruction is, and when a variable may have changed.
//!
//! The variables stay in memory, and the debugger sees copies. Each is shown where it is declared, and again after every
//! instruction that can write it.

use super::declarations::{self, Declaration};
use super::mentions::{Mentions, stored_to};
use super::{Decoder, Instruction};
use crate::Result;
use crate::front::common::{Pointer, Scalar};
use crate::front::llvm::metadata::{self, Node};
use crate::front::llvm::module::SymbolKind;
use crate::front::llvm::signature::Header;
use crate::front::llvm::source_types::{Described, Form, TypeReader};
use crate::front::llvm::types::{Element, Type, is_type};
use crate::ir::{self, Kind, ScopeData, Segment, Showing, Shown, SourceScope, SourceVariable};
use crate::ir::{SourceVariableData, TypeData, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most bytes that are copied for a variable. A larger one is shown as a pointer to it.
const MAX_COPY: u64 = 1024;
/// How deep scopes may be nested. Clang allows 256 brackets, and has up to three scopes for each.
const MAX_DEPTH: u32 = 768;

/// What a function that has variables shows.
pub struct Debugger<'m> {
    mentions: Mentions<'m>,
    /// It has the variables that are not private, and is around all other scopes.
    outermost: SourceScope,
    /// The nodes of the scopes that have variables. Any other counts as the one around it.
    populated: FxHashSet<Node>,
    scopes: FxHashMap<Node, SourceScope>,
    types: FxHashMap<Node, Option<Described>>,
    /// The private variables, by the names of their addresses.
    private: FxHashMap<&'m str, Vec<Watched<'m>>>,
    /// The variables that any pointer may reach.
    exposed: Vec<Watched<'m>>,
    /// That of the last instruction, and whether its block has been told.
    scope: SourceScope,
    is_scope_shown: bool,
}

#[derive(Clone, Copy)]
struct Watched<'m> {
    variable: SourceVariable,
    home: Home<'m>,
    view: View,
}

#[derive(Clone, Copy)]
enum Home<'m> {
    /// The name of its address.
    Private(&'m str),
    Elsewhere(Segment, Value),
}

#[derive(Clone, Copy, PartialEq)]
enum View {
    Copy,
    /// It is a pointer into this segment, and is shown as a flat one.
    Flattened(Segment),
    /// It is shown as a pointer to itself, which no write changes.
    InPlace,
}

impl Home<'_> {
    fn segment(self) -> Segment {
        match self {
            Home::Private(_) => Segment::Private,
            Home::Elsewhere(segment, _) => segment,
        }
    }
}

impl Debugger<'_> {
    /// Blocks are not lowered in the order in which they run.
    pub fn start_block(&mut self) {
        self.is_scope_shown = false;
    }
}

impl<'m> Decoder<'m, '_> {
    /// Before a function's first block, whose instructions are `first`.
    pub(super) fn start_debugger(&mut self, header: &Header<'m>, first: &[Instruction<'m>], all: &[&Instruction<'m>]) {
        let Some(function) = header.attached("dbg") else { return };
        let parameters = header.parameters.iter().map(|parameter| parameter.name);
        // Only these values can be used all over the function.
        let addresses = FxHashSet::from_iter(parameters.clone().chain(first.iter().map(|inst| inst.name)));
        let declared = all.iter().filter_map(|inst| Declaration::of(inst));
        let declared = Vec::from_iter(declared.filter(|declaration| addresses.contains(declaration.address)));
        if declared.is_empty() {
            return;
        }
        let outermost = self.body.declarations().scopes.push(ScopeData { parent: None, variables: Vec::new() });
        let mut debugger = Debugger {
            mentions: Mentions::find(all, parameters),
            outermost,
            populated: declared.iter().filter_map(|it| self.module.node_in(it.variable, "scope")).collect(),
            scopes: FxHashMap::default(),
            types: FxHashMap::default(),
            private: FxHashMap::default(),
            exposed: Vec::new(),
            scope: outermost,
            is_scope_shown: false,
        };
        for declaration in declared {
            self.watch_private(&mut debugger, &declaration);
        }
        debugger.scope = self.scope(&mut debugger, Some(function), 0);
        self.show_scope(debugger.scope);
        for name in std::mem::take(&mut debugger.mentions.globals) {
            if let Some(watched) = self.watch_global(&mut debugger, name) {
                self.show(watched);
            }
        }
        self.debugger = Some(debugger);
    }

    fn watch_private(&mut self, debugger: &mut Debugger<'m>, &Declaration { address, variable }: &Declaration<'m>) {
        let scope = self.scope(debugger, self.module.node_in(variable, "scope"), 0);
        let Some(watched) = self.describe(debugger, variable, scope, Home::Private(address)) else { return };
        debugger.private.entry(address).or_default().push(watched);
        if debugger.mentions.is_exposed(address) && watched.view != View::InPlace {
            debugger.exposed.push(watched);
        }
    }

    /// `local` and `constant` variables are global ones to LLVM, even inside a kernel.
    fn watch_global(&mut self, debugger: &mut Debugger<'m>, name: &str) -> Option<Watched<'m>> {
        let id = self.module.find(name).ok().filter(|&id| self.module.symbol(id).kind == SymbolKind::Variable)?;
        let expression = metadata::attached(self.module.first_line(id), "dbg")?;
        let variable = self.module.node_in(expression, "var")?;
        let data = self.module.variable_definition(id).ok()?.data;
        let home = Home::Elsewhere(data.segment, self.body.variable_address(id).ok()?);
        let watched = self.describe(debugger, variable, debugger.outermost, home)?;
        if !data.is_const && watched.view != View::InPlace {
            debugger.exposed.push(watched);
        }
        Some(watched)
    }

    /// Adds a variable to its scope.
    fn describe(
        &mut self,
        debugger: &mut Debugger<'m>,
        node: Node,
        scope: SourceScope,
        home: Home<'m>,
    ) -> Option<Watched<'m>> {
        let name = self.module.name_of(node)?;
        let declarations = self.body.declarations();
        let described = TypeReader { module: self.module, declarations, known: &mut debugger.types }.type_of(node)?;
        let mut pointer_to = |pointee| declarations.types.push(TypeData::Pointer(pointee));
        let (view, ty) = match described.form {
            Form::Offset { segment, pointee } => (View::Flattened(segment), pointer_to(pointee)),
            Form::Array { element } => (View::InPlace, pointer_to(Some(element))),
            Form::Other if described.size > MAX_COPY => (View::InPlace, pointer_to(Some(described.ty))),
            Form::Other => (View::Copy, described.ty),
        };
        let showing = if view == View::Copy { Showing::Contents } else { Showing::Address };
        let variable = declarations.variables.push(SourceVariableData { name, ty, scope, showing });
        declarations.scopes[scope].variables.push(variable);
        Some(Watched { variable, home, view })
    }

    fn scope(&mut self, debugger: &mut Debugger<'m>, node: Option<Node>, depth: u32) -> SourceScope {
        let Some(node) = node.filter(|_| depth < MAX_DEPTH) else { return debugger.outermost };
        if let Some(&known) = debugger.scopes.get(&node) {
            return known;
        }
        let mut scope = self.scope(debugger, self.module.node_in(node, "scope"), depth + 1);
        if debugger.populated.contains(&node) {
            scope = self.body.declarations().scopes.push(ScopeData { parent: Some(scope), variables: Vec::new() });
        }
        debugger.scopes.insert(node, scope);
        scope
    }

    /// Before an instruction. One with no location stays in the scope of the one before.
    pub(super) fn enter_scope(&mut self, location: Option<Node>) {
        let Some(mut debugger) = self.debugger.take_if(|_| location.is_some()) else { return };
        let scope = self.scope(&mut debugger, location, 0);
        if scope != debugger.scope || !debugger.is_scope_shown {
            self.show_scope(scope);
        }
        debugger.scope = scope;
        debugger.is_scope_shown = true;
        self.debugger = Some(debugger);
    }

    /// This belongs to no line, since it comes between two.
    fn show_scope(&mut self, scope: SourceScope) {
        let b = &mut self.body.b;
        let location = std::mem::take(&mut b.location);
        let nothing = b.constant(ir::Type::I32, 0);
        b.effect(Kind::Show(Shown::Scope(scope)), &[nothing]);
        b.location = location;
    }

    /// After an instruction.
    pub(super) fn show_changes(&mut self, inst: &Instruction<'m>) -> Result<()> {
        let Some(debugger) = &self.debugger else { return Ok(()) };
        let at = |address: &str| debugger.private.get(address).cloned().unwrap_or_default();
        let exposed_in = |segment: Segment| {
            let is_reached = |watched: &&Watched| segment == Segment::Flat || watched.home.segment() == segment;
            Vec::from_iter(debugger.exposed.iter().filter(is_reached).copied())
        };
        let changed = match inst.opcode {
            declarations::OPCODE => {
                Declaration::of(inst).map(|declaration| at(declaration.address)).unwrap_or_default()
            }
            "store" => match debugger.mentions.homes_in(stored_to(inst)).next() {
                Some(address) => {
                    Vec::from_iter(at(address).into_iter().filter(|watched| watched.view != View::InPlace))
                }
                None => exposed_in(self.segment_of_store(inst)?),
            },
            "call" | "atomicrmw" | "cmpxchg" => exposed_in(Segment::Flat),
            _ => Vec::new(),
        };
        let scope = debugger.scope;
        for watched in changed {
            if self.body.declarations().is_visible(watched.variable, scope) {
                self.show(watched);
            }
        }
        Ok(())
    }

    fn segment_of_store(&self, store: &Instruction<'m>) -> Result<Segment> {
        let mut address = stored_to(store);
        address.modifiers(is_type);
        let Type::Single(Element::Pointer(segment)) = self.module.read_type(&mut address)? else {
            return Ok(Segment::Flat);
        };
        Ok(segment)
    }

    fn show(&mut self, Watched { variable, home, view }: Watched<'m>) {
        let address = match home {
            Home::Elsewhere(_, address) => address,
            Home::Private(name) => match self.values.get(name).map(|parts| &parts[..]) {
                Some(&[address]) => address,
                // The first block has not come that far.
                _ => return,
            },
        };
        let mut pointer = Pointer { segment: home.segment(), address, alignment: 1 };
        if self.body.b.ty(address) != Scalar::Pointer(pointer.segment).ty() {
            return;
        }
        if let View::Flattened(segment) = view {
            let address = self.body.read(Pointer { alignment: 8, ..pointer }, &Scalar::Pointer(segment).row(1))[0];
            pointer = Pointer { segment, address, alignment: 1 };
        }
        let flat = self.body.flat(pointer);
        self.body.b.effect(Kind::Show(Shown::Variable(variable)), &[flat]);
    }
}
