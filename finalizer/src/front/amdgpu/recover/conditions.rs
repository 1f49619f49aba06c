//! The formula of each condition, and of what is known to hold in each block.
//!
//! A condition that a loop carries is first taken to stay as it is. If the loop's end does not bear that out, it is taken
//! to be the mask of the lanes that go on, or of those that have left. Failing that too, nothing is known of it.

use super::diagram::{ALWAYS, Diagram, Formula, NEVER};
use crate::ir::{Block, Cfg, Function, Kind, Leaf, Op, Type, Value, WaveOp};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// After so many wrong guesses, none is made.
const MAX_ROUNDS: usize = 12;

/// What a loop's parameter is taken to be.
#[derive(Clone, Copy, Default, PartialEq)]
enum Guess {
    #[default]
    Invariant,
    /// It holds only where it did at the start.
    Shrinking,
    /// It holds where this other parameter no longer does.
    LeftFrom(Value),
    Unknown,
}

/// An edge, by its source and its number among that one's.
pub type EdgeId = (Block, usize);

pub struct Conditions {
    pub diagram: Diagram,
    pub of: SecondaryMap<Value, Formula>,
    pub facts: SecondaryMap<Block, Formula>,
    /// How many atoms there are once a value is defined, and before a block's parameters are.
    pub atoms_at: SecondaryMap<Value, u32>,
    pub atoms_before: SecondaryMap<Block, u32>,
    /// The atom that says whether any lane has a formula.
    anywhere: FxHashMap<Formula, Formula>,
    /// The formula with which each parameter of a loop starts, if all ways in agree on it.
    starts: SecondaryMap<Value, Option<Formula>>,
}

pub fn edges_to(f: &Function, cfg: &Cfg, block: Block) -> Vec<EdgeId> {
    let numbers = |from| (0..).zip(f.successors(from)).filter(|&(_, to)| to == block).map(move |(number, _)| (from, number));
    cfg.predecessors[block].iter().copied().flat_map(numbers).collect()
}

fn argument(f: &Function, (from, number): EdgeId, index: usize) -> Value {
    f.blocks[from].end.edges()[number].args[index]
}

/// The conditions among a block's parameters, with their places.
pub fn condition_params(f: &Function, block: Block) -> impl Iterator<Item = (usize, Value)> {
    f.blocks[block].params.iter().copied().enumerate().filter(|&(_, param)| f[param].ty == Type::Bool)
}

impl Conditions {
    /// An undefined condition becomes false.
    pub fn find(f: &mut Function) -> (Cfg, Conditions) {
        let [never, undefined] = [Leaf::Const(0), Leaf::Undef].map(|leaf| f.leaf(leaf, Type::Bool));
        for block in f.reachable() {
            f.map_uses(block, |_, value| if value == undefined { never } else { value });
        }
        let always = f.leaf(Leaf::Const(1), Type::Bool);
        let cfg = Cfg::new(f);
        let mut guesses = SecondaryMap::new();
        for _ in 0..MAX_ROUNDS {
            let mut conditions = Conditions::under(f, &cfg, &guesses, always);
            if conditions.bear_out(f, &cfg, &mut guesses) {
                return (cfg, conditions);
            }
        }
        let conditions = Conditions::under(f, &cfg, &SecondaryMap::with_default(Guess::Unknown), always);
        (cfg, conditions)
    }

    fn under(f: &Function, cfg: &Cfg, guesses: &SecondaryMap<Value, Guess>, always: Value) -> Conditions {
        let mut this = Conditions {
            diagram: Diagram::new(),
            of: SecondaryMap::new(),
            facts: SecondaryMap::with_default(ALWAYS),
            atoms_at: SecondaryMap::new(),
            atoms_before: SecondaryMap::new(),
            anywhere: FxHashMap::from_iter([(NEVER, NEVER), (ALWAYS, ALWAYS)]),
            starts: SecondaryMap::new(),
        };
        this.of[always] = ALWAYS;
        for &block in &cfg.order {
            this.enter(f, cfg, block, guesses);
            for &value in &f.blocks[block].body {
                if f[value].ty == Type::Bool {
                    let formula = this.formula(f, value).and_then(|formula| this.diagram.if_small(formula));
                    this.of[value] = formula.unwrap_or_else(|| this.diagram.add_atom());
                }
                this.atoms_at[value] = this.diagram.atoms();
            }
        }
        this
    }

    fn enter(&mut self, f: &Function, cfg: &Cfg, block: Block, guesses: &SecondaryMap<Value, Guess>) {
        let edges = edges_to(f, cfg, block);
        self.facts[block] = if let [only] = edges[..] { self.on_edge(f, only) } else { self.facts[cfg.dominator[block]] };
        self.atoms_before[block] = self.diagram.atoms();
        let forward = Vec::from_iter(edges.iter().copied().filter(|&(from, _)| cfg.rank[from] < cfg.rank[block]));
        let heads_loop = forward.len() < edges.len();
        for (index, param) in condition_params(f, block) {
            self.starts[param] = self.common(f, &forward, index);
            let guess = if heads_loop { guesses[param] } else { Guess::Invariant };
            let formula = match (guess, self.starts[param]) {
                (Guess::Invariant | Guess::LeftFrom(_), Some(start)) => Some(start),
                (Guess::Shrinking, Some(start)) => {
                    let stays = self.diagram.add_atom();
                    let formula = self.diagram.and(start, stays);
                    self.diagram.if_small(formula)
                }
                (Guess::Unknown, _) | (_, None) => None,
            };
            self.of[param] = formula.unwrap_or_else(|| self.diagram.add_atom());
        }
        for (_, param) in condition_params(f, block).filter(|_| heads_loop) {
            if let (Guess::LeftFrom(other), Some(_)) = (guesses[param], self.starts[param]) {
                self.of[param] = self.diagram.choose([self.of[other], NEVER, self.starts[other].unwrap_or(NEVER)]);
            }
        }
        for &param in &f.blocks[block].params {
            self.atoms_at[param] = self.diagram.atoms();
        }
    }

    /// What holds for a lane that takes an edge.
    pub fn on_edge(&mut self, f: &Function, (from, number): EdgeId) -> Formula {
        let Some(condition) = f.blocks[from].end.condition() else { return self.facts[from] };
        let mut news = self.of[condition];
        if number == 1 {
            if let Some((WaveOp::AnyInExec | WaveOp::AnyActive | WaveOp::AnyInMask, &[bit, ..])) = f.as_wave(condition) {
                news = self.diagram.or(news, self.of[bit]);
            }
            news = self.diagram.not(news);
        }
        let all = self.diagram.and(self.facts[from], news);
        self.diagram.if_small(all).or(self.diagram.if_small(news)).unwrap_or(ALWAYS)
    }

    /// Whether an edge passes a value that has this formula for the lanes that take it.
    fn passes(&mut self, f: &Function, edge: EdgeId, index: usize, formula: Formula) -> bool {
        let differs = self.diagram.xor(self.of[argument(f, edge, index)], formula);
        let facts = self.on_edge(f, edge);
        self.diagram.and(facts, differs) == NEVER
    }

    /// A formula that all these edges pass.
    fn common(&mut self, f: &Function, edges: &[EdgeId], index: usize) -> Option<Formula> {
        let passed = Vec::from_iter(edges.iter().take(4).map(|&edge| self.of[argument(f, edge, index)]));
        // One that all edges pass as it is has a value, and says more than a constant that fits for want of lanes.
        let is_plain = passed.iter().all(|&formula| formula == passed[0]);
        let constants = [NEVER, ALWAYS].into_iter().filter(|_| !is_plain);
        constants.chain(passed).find(|&formula| edges.iter().all(|&edge| self.passes(f, edge, index, formula)))
    }

    fn formula(&mut self, f: &Function, value: Value) -> Option<Formula> {
        let operand = |index: usize| self.of[f[value].args[index]];
        Some(match f[value].kind {
            Kind::Op(Op::Not) => self.diagram.not(operand(0)),
            Kind::Op(Op::And) => self.diagram.and(operand(0), operand(1)),
            Kind::Op(Op::Or) => self.diagram.or(operand(0), operand(1)),
            Kind::Op(Op::Xor) => self.diagram.xor(operand(0), operand(1)),
            Kind::Wave(WaveOp::AnyInExec | WaveOp::AnyActive | WaveOp::AnyInMask) => {
                *self.anywhere.entry(operand(0)).or_insert_with(|| self.diagram.add_atom())
            }
            Kind::Wave(WaveOp::Exists) => {
                let exists = self.diagram.add_atom();
                self.anywhere.insert(exists, ALWAYS);
                exists
            }
            _ => return None,
        })
    }

    /// Checks the guesses at the ends of their loops, and weakens those that are wrong.
    fn bear_out(&mut self, f: &Function, cfg: &Cfg, guesses: &mut SecondaryMap<Value, Guess>) -> bool {
        let mut weakened = Vec::new();
        for &block in &cfg.order {
            let back = edges_to(f, cfg, block).into_iter().filter(|&(from, _)| cfg.rank[from] >= cfg.rank[block]);
            for edge in back {
                for (index, param) in condition_params(f, block) {
                    let wrong = self.check(f, block, edge, index, guesses[param]);
                    weakened.extend(wrong.map(|guess| (param, guess)));
                }
            }
        }
        weakened.iter().for_each(|&(param, guess)| guesses[param] = guess);
        weakened.is_empty()
    }

    /// The next guess, if this one is wrong.
    fn check(&mut self, f: &Function, header: Block, edge: EdgeId, index: usize, guess: Guess) -> Option<Guess> {
        let params = &f.blocks[header].params;
        let start = self.starts[params[index]]?;
        let next = argument(f, edge, index);
        match guess {
            Guess::Invariant if self.passes(f, edge, index, start) => None,
            Guess::Invariant if start != NEVER => Some(Guess::Shrinking),
            Guess::Invariant => {
                let mut others = condition_params(f, header);
                let going_on = others.find(|&(other, _)| excludes(f, argument(f, edge, other), next));
                Some(going_on.map_or(Guess::Unknown, |(_, param)| Guess::LeftFrom(param)))
            }
            Guess::Shrinking => {
                let facts = self.on_edge(f, edge);
                let passed = self.diagram.and(facts, self.of[next]);
                (!self.diagram.implies(passed, start)).then_some(Guess::Unknown)
            }
            Guess::LeftFrom(other) => {
                let place = params.iter().position(|&param| param == other)?;
                let going_on = self.of[argument(f, edge, place)];
                let left = self.diagram.choose([going_on, NEVER, self.starts[other].unwrap_or(NEVER)]);
                let starts_empty = start == NEVER && self.starts[other].is_some_and(|start| start != NEVER);
                (!starts_empty || !self.passes(f, edge, index, left)).then_some(Guess::Unknown)
            }
            Guess::Unknown => None,
        }
    }
}

/// Whether a mask is written as some lanes without those of another.
fn excludes(f: &Function, mask: Value, other: Value) -> bool {
    let is_opposite = |&operand: &Value| f.as_op(operand) == Some((Op::Not, &[other][..]));
    is_opposite(&mask) || matches!(f.as_op(mask), Some((Op::And, operands)) if operands.iter().any(is_opposite))
}
