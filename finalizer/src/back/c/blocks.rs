//! The control flow of one function, on either path.

use super::emit;
use super::parts::{Parts, Piece};
use super::scopes::has_scopes;
use super::shown::declare_registers;
use super::source::Source;
use super::statements::Statements;
use super::values::{At, Values, declare_fixed};
use crate::gang::Formula;
use crate::ir::{Block, Edge, End, Function, Kind, Location, Value};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use gangway_code_object::Debug;
use std::collections::BTreeSet;

/// How many instructions a block weighs in a [`Piece`].
const BLOCK_WEIGHT: usize = 6;

/// The most instructions that GCC sees as one block. On a thousand, its combiner can take a minute.
const MAX_RUN: usize = 300;

/// An instruction in its block, or the block's end.
type Step = (Block, Option<Value>);

/// Prints the C function `name` on the scalar path. `opening` is its header and the first statements,
/// and `closing` comes before it returns.
pub fn scalar_function(
    out: &mut String,
    source: &Source,
    [owner, name]: [&str; 2],
    f: &Function,
    [opening, closing]: [&str; 2],
) {
    source.append(out, f.first_location(), &(opening.to_owned() + &declare_registers(f)));
    let values = Values::scalar_path(f);
    let slots = &PrimaryMap::new();
    let mut code =
        Statements { values, slots, label: String::new(), outer: BTreeSet::new(), owner, callees: &[], source, out };
    let last = if has_scopes(f) { code.function_in_scopes() } else { code.function(name) };
    source.append(out, last, &format!("{closing}return STATUS_DONE;\n}}\n"));
    source.line(out, Location::default());
}

/// Prints the statements that compute a formula from `launch` and `group`, and returns the C of its results.
pub fn formula(out: &mut String, source: &Source, formula: &Formula) -> Vec<String> {
    let f = &formula.function;
    out.push_str(&declare_fixed([f], &formula.results));
    let values = Values::scalar_path(f);
    let slots = &PrimaryMap::new();
    let mut code = Statements {
        values,
        slots,
        label: String::new(),
        outer: BTreeSet::new(),
        owner: "",
        callees: &[],
        source,
        out,
    };
    f.blocks[f.entry].body.iter().for_each(|&value| code.instruction(value));
    formula.results.iter().map(|&result| code.values.own(result, At::default())).collect()
}

/// The weight of a function in a [`Piece`].
pub fn weight(values: &Values) -> usize {
    steps(values.f).into_iter().map(|step| step_weight(values, step)).sum()
}

fn steps(f: &Function) -> Vec<Step> {
    let within = |block| f.blocks[block].body.iter().copied().map(Some).chain([None]).map(move |value| (block, value));
    f.reachable().into_iter().flat_map(within).skip(prologue(f).len()).collect()
}

/// The instructions of a region that come before its loop over gangs.
pub fn prologue(f: &Function) -> &[Value] {
    let first = &f.blocks[f.entry].body;
    &first[..first.iter().position(|&value| f[value].kind == Kind::EachGang).unwrap_or(0)]
}

fn step_weight(values: &Values, (_, value): Step) -> usize {
    value.map_or(BLOCK_WEIGHT, |value| values.copies(value).len())
}

impl Statements<'_> {
    /// Prints the function within the C function `name`, and returns the place of its last instruction. Control leaves
    /// the text at its end.
    pub fn function(&mut self, name: &str) -> Location {
        let f = self.values.f;
        let steps = steps(f);
        let mut location = f.first_location();
        let mut starts = SecondaryMap::new();
        steps.iter().enumerate().rev().for_each(|(index, &(block, _))| starts[block] = index);
        let parts = Parts::new(name, &self.label, self.pieces(&steps, &starts));
        if !parts.is_whole() {
            self.find_outer(&steps, &starts, &parts);
        }
        let outer = self.declare(self.outer.iter().copied());
        self.source.append(self.out, location, &outer);
        let mut run = 0;
        for (index, &(block, value)) in steps.iter().enumerate() {
            let start = self.out.len();
            self.out.push_str(&parts.before(index, |part| {
                let firsts = part.filter_map(|at| steps.get(at).filter(|&&(block, _)| starts[block] == at));
                let params = firsts.flat_map(|&(block, _)| &f.blocks[block].params);
                self.declare(params.copied().filter(|param| !self.outer.contains(param)))
            }));
            match value {
                Some(value) => {
                    location = Some(f[value].location).filter(|&at| at != Location::default()).unwrap_or(location);
                    self.instruction(value);
                    run += step_weight(&self.values, (block, Some(value)));
                    if run >= MAX_RUN && self.source.debug != Debug::Full {
                        emit!(self.out, "END_BLOCK;");
                        run = 0;
                    }
                }
                None => {
                    self.end(block, steps.get(index + 1).map(|&(next, _)| next));
                    run = 0;
                }
            }
            let text = self.out.split_off(start) + &parts.after(index);
            self.source.append(self.out, location, &text);
        }
        self.source.append(
            self.out,
            location,
            &(parts.before(steps.len(), |_| String::new()) + &parts.after(steps.len())),
        );
        location
    }

    /// One for each step, and one for the end.
    fn pieces(&self, steps: &[Step], starts: &SecondaryMap<Block, usize>) -> Vec<Piece> {
        let f = self.values.f;
        let label = &self.label;
        let piece = |(index, &(block, value)): (usize, &Step)| Piece {
            label: (starts[block] == index && block != f.entry).then(|| format!("{label}{block}")),
            // Unoptimized code takes no more than its share of time, and a debugger should see one function.
            weight: if self.source.debug == Debug::Full { 0 } else { step_weight(&self.values, (block, value)) },
            targets: match (value, &f.blocks[block].end) {
                (Some(_), _) => Vec::new(),
                (_, End::Return) => vec![steps.len()],
                _ => f.successors(block).map(|to| starts[to]).collect(),
            },
        };
        let end = Piece { label: Some(format!("{label}end")), ..Piece::default() };
        steps.iter().enumerate().map(piece).chain([end]).collect()
    }

    /// Finds the values that have to outlive a call of their part.
    fn find_outer(&mut self, steps: &[Step], starts: &SecondaryMap<Block, usize>, parts: &Parts) {
        let f = self.values.f;
        let mut homes = SecondaryMap::<Value, Option<usize>>::new();
        for (index, &(block, value)) in steps.iter().enumerate() {
            match value {
                Some(value) => homes[value] = Some(index),
                None => f.blocks[block].params.iter().for_each(|&param| homes[param] = Some(starts[block])),
            }
        }
        for (index, &(block, value)) in steps.iter().enumerate() {
            let is_outer = |&used: &Value| {
                let is_away = |home| !parts.around(home).contains(&index);
                homes[used].is_some_and(|home| is_away(home) || steps[home].0 != block && parts.returns_after(home))
            };
            let assigned = f.successors(block).flat_map(|to| f.blocks[to].params.iter().copied());
            match value {
                Some(value) => self.outer.extend(f[value].operands().filter(is_outer)),
                None => self.outer.extend(f.blocks[block].end.operands().chain(assigned).filter(is_outer)),
            }
        }
    }

    pub fn declare(&self, values: impl Iterator<Item = Value>) -> String {
        let declaration = |value| {
            let names = Vec::from_iter(self.values.copies(value).into_iter().map(|at| self.values.own(value, at)));
            format!("{} {};\n", self.type_of(value), names.join(", "))
        };
        values.map(declaration).collect()
    }

    pub fn end(&mut self, block: Block, next: Option<Block>) {
        match &self.values.f.blocks[block].end {
            End::Jump(edge) => emit!(self.out, "{}", self.edge(edge, next)),
            End::Branch(condition, [yes, no]) => {
                let condition = self.values.own(*condition, At::default());
                emit!(self.out, "if ({condition}) {{ {} }} else {{ {} }}", self.edge(yes, next), self.edge(no, next))
            }
            End::Return => emit!(self.out, "goto {}end;", self.label),
        }
    }

    fn edge(&self, edge: &Edge, next: Option<Block>) -> String {
        let params = &self.values.f.blocks[edge.block].params;
        let mut reads = String::new();
        let mut writes = String::new();
        for (&arg, &param) in edge.args.iter().zip(params).filter(|(arg, param)| arg != param) {
            for at in self.values.copies(param) {
                let name = self.values.own(param, at);
                let mut source = self.values.like(arg, self.values.shape(param), at);
                if params.contains(&arg) {
                    reads += &format!("{} next_{name} = {source}; ", self.type_of(param));
                    source = format!("next_{name}");
                }
                writes += &format!("{name} = {source}; ");
            }
        }
        let jump = if next == Some(edge.block) { String::new() } else { format!("goto {}{};", self.label, edge.block) };
        if reads.is_empty() { writes + &jump } else { format!("{{ {reads}{writes}}} {jump}") }
    }
}
