//! Binary decision diagrams: formulas over conditions, in a form in which equal ones are the same node.
//!
//! Atoms are numbered in the order of their definitions, and later ones are nearer the root. So narrowing a mask by a new
//! condition takes one step, and so does forgetting the latest one.

use rustc_hash::FxHashMap;

/// The most nodes that a formula may have as a tree. Masks nest, so theirs are small.
const MAX_SIZE: u32 = 160;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula(u32);

pub const NEVER: Formula = Formula(0);
pub const ALWAYS: Formula = Formula(1);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    /// From 1 on. The two constants have 0.
    atom: u32,
    if_true: Formula,
    if_false: Formula,
}

pub struct Diagram {
    nodes: Vec<(Node, u32)>,
    numbers: FxHashMap<Node, Formula>,
    choices: FxHashMap<[Formula; 3], Formula>,
    atoms: u32,
}

impl Diagram {
    pub fn new() -> Diagram {
        let constant = (Node { atom: 0, if_true: NEVER, if_false: NEVER }, 0);
        Diagram { nodes: vec![constant; 2], numbers: FxHashMap::default(), choices: FxHashMap::default(), atoms: 0 }
    }

    /// How many there are so far.
    pub fn atoms(&self) -> u32 {
        self.atoms
    }

    /// A condition of which nothing is known.
    pub fn add_atom(&mut self) -> Formula {
        self.atoms += 1;
        self.make(Node { atom: self.atoms, if_true: ALWAYS, if_false: NEVER })
    }

    /// The formula, unless it is too large to work with.
    pub fn if_small(&self, formula: Formula) -> Option<Formula> {
        (self.size(formula) <= MAX_SIZE).then_some(formula)
    }

    fn size(&self, formula: Formula) -> u32 {
        self.nodes[formula.0 as usize].1
    }

    fn node(&self, formula: Formula) -> Node {
        self.nodes[formula.0 as usize].0
    }

    fn make(&mut self, node: Node) -> Formula {
        if node.if_true == node.if_false {
            return node.if_true;
        }
        let size = self.size(node.if_true).saturating_add(self.size(node.if_false)).saturating_add(1);
        *self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push((node, size));
            Formula(self.nodes.len() as u32 - 1)
        })
    }

    /// The second formula where the first holds, and the third elsewhere.
    pub fn choose(&mut self, operands: [Formula; 3]) -> Formula {
        match operands {
            [ALWAYS, result, _] | [NEVER, _, result] | [result, ALWAYS, NEVER] => return result,
            [_, yes, no] if yes == no => return yes,
            _ => {}
        }
        if let Some(&known) = self.choices.get(&operands) {
            return known;
        }
        let nodes = operands.map(|operand| self.node(operand));
        let atom = nodes.iter().map(|node| node.atom).fold(0, u32::max);
        let side = |pick: fn(Node) -> Formula| {
            std::array::from_fn(|index| if nodes[index].atom == atom { pick(nodes[index]) } else { operands[index] })
        };
        let if_true = self.choose(side(|node| node.if_true));
        let if_false = self.choose(side(|node| node.if_false));
        let result = self.make(Node { atom, if_true, if_false });
        self.choices.insert(operands, result);
        result
    }

    pub fn not(&mut self, formula: Formula) -> Formula {
        self.choose([formula, NEVER, ALWAYS])
    }

    pub fn and(&mut self, first: Formula, second: Formula) -> Formula {
        self.choose([first, second, NEVER])
    }

    pub fn or(&mut self, first: Formula, second: Formula) -> Formula {
        self.choose([first, ALWAYS, second])
    }

    pub fn xor(&mut self, first: Formula, second: Formula) -> Formula {
        let opposite = self.not(second);
        self.choose([first, opposite, second])
    }

    pub fn implies(&mut self, premise: Formula, conclusion: Formula) -> bool {
        self.and(premise, conclusion) == premise
    }

    /// The value that a formula has wherever the premise holds, if it has one.
    pub fn decide(&mut self, premise: Formula, formula: Formula) -> Option<bool> {
        match self.and(premise, formula) {
            NEVER => Some(false),
            both => (both == premise).then_some(true),
        }
    }

    /// What a formula still says of the first `count` atoms, whatever the later ones are.
    pub fn keep_atoms(&mut self, formula: Formula, count: u32) -> Formula {
        let node = self.node(formula);
        if node.atom <= count {
            return formula;
        }
        let [if_true, if_false] = [node.if_true, node.if_false].map(|side| self.keep_atoms(side, count));
        let either = self.or(if_true, if_false);
        self.if_small(either).unwrap_or(ALWAYS)
    }
}
