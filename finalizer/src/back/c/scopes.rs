//! A function whose source has variables, printed for a debugger.
//!
//! A debugger takes a name from the innermost block of C around the current instruction. So each scope of the source
//! becomes one block, which declares its variables and holds all its statements. A `goto` leads from a statement to the
//! next if that is in another scope. Our own names are declared outside all these blocks, and so lose to the source's.

use super::emit;
use super::shown::declare_variable;
use super::source_types::define_types;
use super::statements::Statements;
use super::values::At;
use crate::ir::{Block, Declarations, Function, Kind, Location, Shown, SourceScope, Type, Value};
use cranelift_entity::SecondaryMap;
use std::collections::{BTreeMap, BTreeSet};

/// The statements of each scope. `None` is for those before the first.
type Texts = BTreeMap<Option<SourceScope>, String>;

fn scope_entered(f: &Function, value: Value) -> Option<SourceScope> {
    if let Kind::Show(Shown::Scope(scope)) = f[value].kind { Some(scope) } else { None }
}

pub fn has_scopes(f: &Function) -> bool {
    f.contains(|kind| matches!(kind, Kind::Show(Shown::Scope(_))))
}

impl Statements<'_> {
    /// Returns the place of the last instruction. Control leaves the text at its end.
    pub fn function_in_scopes(&mut self) -> Location {
        let f = self.values.f;
        let names = self.declare_all_values();
        let (texts, last) = self.sort_statements();
        print_scopes(self.out, &self.source.unit.declarations, texts);
        names.iter().for_each(|name| emit!(self.out, "#undef {name}"));
        let last = last.unwrap_or(f.first_location());
        self.source.append(self.out, last, "end:;");
        last
    }

    /// A value may be used in another scope than its own. All are put behind one pointer, so that a debugger's list of
    /// local variables does not have them. Returns their names, which are macros.
    fn declare_all_values(&mut self) -> Vec<String> {
        let f = self.values.f;
        for block in f.reachable() {
            let values = f.blocks[block].params.iter().chain(&f.blocks[block].body);
            self.outer.extend(values.filter(|&&value| f[value].ty != Type::Void));
        }
        let members = self.declare(self.outer.iter().copied());
        let declaration = format!("struct {{ {members}}} *const values = __builtin_alloca(sizeof *values);");
        self.source.append(self.out, f.first_location(), &declaration);
        let names = Vec::from_iter(self.outer.iter().map(|&value| self.values.own(value, At::default())));
        names.iter().for_each(|name| emit!(self.out, "#define {name} values->{name}"));
        names
    }

    /// Also returns the place of the last instruction that has one.
    fn sort_statements(&mut self) -> (Texts, Option<Location>) {
        let f = self.values.f;
        let blocks = f.reachable();
        let mut texts = Texts::new();
        let mut last = None;
        // A block starts in the scope in which one that leads to it ends.
        let mut inherited = SecondaryMap::<Block, Option<SourceScope>>::new();
        for &block in &blocks {
            let body = &f.blocks[block].body;
            let mut scope = body.first().and_then(|&first| scope_entered(f, first)).or(inherited[block]);
            let mut add = |scope, location: Option<Location>, text: &str| {
                self.source.append(texts.entry(scope).or_default(), location.unwrap_or(f.first_location()), text);
            };
            if block == f.entry {
                add(None, last, &format!("goto {block};"));
            }
            add(scope, last, &format!("{block}:;"));
            for &value in body {
                if let Some(next) = scope_entered(f, value).filter(|&next| Some(next) != scope) {
                    add(scope, last, &format!("goto after_{value};"));
                    scope = Some(next);
                    add(scope, last, &format!("after_{value}:;"));
                }
                last = Some(f[value].location).filter(|&at| at != Location::default()).or(last);
                if self.is_out_of_scope(value, scope) {
                    continue;
                }
                let start = self.out.len();
                self.instruction(value);
                add(scope, last, &self.out.split_off(start));
            }
            let start = self.out.len();
            self.end(block, None);
            add(scope, last, &self.out.split_off(start));
            f.successors(block).for_each(|next| inherited[next] = inherited[next].or(scope));
        }
        (texts, last)
    }

    /// Whether an instruction shows a variable that the C does not have in a scope.
    fn is_out_of_scope(&self, value: Value, scope: Option<SourceScope>) -> bool {
        let Kind::Show(Shown::Variable(variable)) = self.values.f[value].kind else { return false };
        !scope.is_some_and(|scope| self.source.unit.declarations.is_visible(variable, scope))
    }
}

fn print_scopes(out: &mut String, declarations: &Declarations, mut texts: Texts) {
    let scopes = BTreeSet::from_iter(texts.keys().flatten().flat_map(|&scope| declarations.around(scope)));
    let variables = scopes.iter().flat_map(|&scope| &declarations.scopes[scope].variables);
    define_types(out, declarations, variables.map(|&variable| declarations.variables[variable].ty).collect());
    // A scope comes after the one around it, so its text is whole when its turn comes.
    for &scope in scopes.iter().rev() {
        let data = &declarations.scopes[scope];
        let variables = String::from_iter(data.variables.iter().map(|&it| declare_variable(declarations, it)));
        let statements = texts.remove(&Some(scope)).unwrap_or_default();
        emit!(texts.entry(data.parent).or_default(), "{{ {variables}\n{statements}}}");
    }
    out.push_str(&texts.remove(&None).unwrap_or_default());
}
