//! Makes 64-bit values of pairs of words: an addition and one with a carry, three multiplications, two choices, two
//! parameters. This only adds code, and what computed the words is dead unless they are needed alone.

use super::conditions::edges_to;
use crate::ir::{Block, Builder, Cfg, Function, Kind, Leaf, Op, Rewrite, Type, Value, WaveOp, Width};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// How many operations of one value are looked through before its words are simply put together.
const MAX_DEPTH: u32 = 100;

/// The low word and the high one.
type Pair = [Value; 2];

/// How the words of a pair came about.
enum Origin {
    Whole(Value),
    Constant,
    Extended(Op),
    Params(Block),
    Choice(Value, Pair, Pair),
    Operation(Op, Pair, Pair),
    /// An operation on the high word alone, with this operand.
    OnHigh(Op, Pair, Value),
    Product(Product),
    Unrelated,
}

/// A product of two words and perhaps a 64-bit term, with more words added to its upper half.
struct Product {
    factors: [Value; 2],
    extension: Op,
    term: Option<Value>,
    upper_terms: Vec<Value>,
}

struct Joiner<'f> {
    f: &'f mut Function,
    cfg: Cfg,
    /// For each value, its block's rank and how many of the block's instructions there are once it is defined.
    places: SecondaryMap<Value, (usize, usize)>,
    /// What is to be inserted at such places.
    added: BTreeMap<(usize, usize), Vec<Value>>,
    scratch: Block,
    known: FxHashMap<Pair, Value>,
}

pub fn join(f: &mut Function) {
    let cfg = Cfg::new(f);
    let mut places = SecondaryMap::new();
    for (rank, &block) in cfg.order.iter().enumerate() {
        f.blocks[block].params.iter().for_each(|&param| places[param] = (rank, 0));
        (1..).zip(&f.blocks[block].body).for_each(|(count, &value)| places[value] = (rank, count));
    }
    let instructions = Vec::from_iter(f.instructions(&cfg.order));
    let scratch = f.add_block();
    let mut joiner = Joiner { f, cfg, places, added: BTreeMap::new(), scratch, known: FxHashMap::default() };
    let mut joined = FxHashMap::default();
    let mut split_stores = FxHashMap::default();
    for value in instructions {
        if let Some((WaveOp::Join, &[low, high])) = joiner.f.as_wave(value) {
            joined.insert(value, joiner.wide([low, high], 0));
        }
        if matches!(joiner.f[value].kind, Kind::Store(_))
            && let Some((WaveOp::Join, &[low, high])) = joiner.f.as_wave(joiner.f[value].args[2])
            && !joiner.belong_together([low, high])
        {
            split_stores.insert(value, [low, high]);
        }
    }
    joiner.insert();
    f.rewrite(|b, value| match split_stores.get(&value) {
        Some(&words) => store_apart(b, value, words),
        None => Rewrite::Keep,
    });
    for block in f.reachable() {
        f.map_uses(block, |_, value| {
            std::iter::successors(Some(value), |it| joined.get(it).copied()).last().unwrap_or(value)
        });
    }
}

fn store_apart(b: &mut Builder, store: Value, words: Pair) -> Rewrite {
    for (offset, word) in [0, 4].into_iter().zip(words) {
        let (access, [base, index]) = super::words::part_of(b, store, offset, Width::Word);
        b.effect(Kind::Store(access), &[base, index, word]);
    }
    Rewrite::Remove
}

impl Joiner<'_> {
    fn insert(self) {
        for ((rank, count), values) in self.added.into_iter().rev() {
            self.f.blocks[self.cfg.order[rank]].body.splice(count..count, values);
        }
    }

    fn origin(&self, pair @ [low, high]: Pair) -> Origin {
        let f = &*self.f;
        let is_constant = |word| f.as_const(word).is_some() || f.is_undef(word);
        if is_constant(low) && is_constant(high) {
            return Origin::Constant;
        }
        if f.as_const(high) == Some(0) || f.is_undef(high) {
            return Origin::Extended(Op::ZExt);
        }
        if pair.iter().all(|&word| f[word].kind == Kind::Param) && self.places[low] == self.places[high] {
            return Origin::Params(self.cfg.order[self.places[low].0]);
        }
        match (f.as_wave(low), f.as_wave(high)) {
            (Some((WaveOp::Low, &[wide, _])), Some((WaveOp::High, &[same]))) if wide == same => {
                return Origin::Whole(wide);
            }
            (Some((WaveOp::Sum(op), lows)), Some((WaveOp::SumWithCarry(same), &[x, y, carry])))
                if op == same && f.as_wave(carry) == Some((WaveOp::Carry(op), lows)) =>
            {
                let [x, y] = if op == Op::Add && self.are_crossed(lows, [x, y]) { [y, x] } else { [x, y] };
                return Origin::Operation(op, [lows[0], x], [lows[1], y]);
            }
            _ => {}
        }
        match (f.as_op(low), f.as_op(high)) {
            (_, Some((Op::SShr, &[signed, by]))) if signed == low && f.as_const(by) == Some(31) => {
                Origin::Extended(Op::SExt)
            }
            (Some((Op::Select, &[condition, a, b])), Some((Op::Select, &[same, c, d]))) if condition == same => {
                Origin::Choice(condition, [a, c], [b, d])
            }
            (Some((op @ (Op::And | Op::Or | Op::Xor), &[a, b])), Some((same, &[c, d])))
                if op == same && (self.is_plainly_wide([a, c]) || self.is_plainly_wide([b, d])) =>
            {
                Origin::Operation(op, [a, c], [b, d])
            }
            _ if let Some(product) = self.product(pair) => Origin::Product(product),
            (_, Some((op @ (Op::And | Op::Or | Op::Xor | Op::Add), &[own, other])))
                if self.is_plainly_wide([low, own]) =>
            {
                Origin::OnHigh(op, [low, own], other)
            }
            _ => Origin::Unrelated,
        }
    }

    /// Whether the words are the two of one value, or of one pair of parameters.
    fn is_plainly_wide(&self, [low, high]: Pair) -> bool {
        let f = &*self.f;
        match (f.as_wave(low), f.as_wave(high), f.as_op(high)) {
            (Some((WaveOp::Low, &[wide, _])), Some((WaveOp::High, &[same])), _) => wide == same,
            (Some((WaveOp::Sum(_), lows)), Some((WaveOp::SumWithCarry(_), &[.., carry])), _) => {
                f.as_wave(carry).is_some_and(|(_, operands)| operands == lows)
            }
            (_, _, Some((Op::SShr, &[signed, _]))) => signed == low,
            _ => f[low].kind == Kind::Param && f[high].kind == Kind::Param && self.places[low] == self.places[high],
        }
    }

    /// Whether a compiler has exchanged the operands of one of the two additions. The sum is the same either way.
    fn are_crossed(&self, lows: &[Value], [x, y]: [Value; 2]) -> bool {
        let fit = |pair: Pair| {
            let is_constant = |word: Value| self.f.as_const(word).is_some();
            2 * u32::from(self.is_plainly_wide(pair)) + u32::from(pair.into_iter().all(is_constant))
        };
        fit([lows[0], y]) + fit([lows[1], x]) > fit([lows[0], x]) + fit([lows[1], y])
    }

    /// A word without the claim that it is part of a wider value.
    fn alone(&self, word: Value) -> Value {
        if let Some((WaveOp::Low, &[_, narrow])) = self.f.as_wave(word) { narrow } else { word }
    }

    fn collect_terms(&self, word: Value, depth: u32, terms: &mut Vec<Value>) {
        match self.f.as_op(self.alone(word)) {
            Some((Op::Add, operands)) if depth > 0 => {
                operands.iter().for_each(|&operand| self.collect_terms(operand, depth - 1, terms));
            }
            _ => terms.push(word),
        }
    }

    fn product(&self, [low, high]: Pair) -> Option<Product> {
        let mut terms = Vec::new();
        self.collect_terms(high, 3, &mut terms);
        let (index, product) =
            terms.iter().enumerate().find_map(|(index, &term)| Some((index, self.upper_half(low, term)?)))?;
        terms.remove(index);
        Some(Product { upper_terms: terms, ..product })
    }

    /// The product of which the words are the two halves.
    fn upper_half(&self, low: Value, high: Value) -> Option<Product> {
        let f = &*self.f;
        let product = |factors, extension, term| Some(Product { factors, extension, term, upper_terms: Vec::new() });
        if let Some((op @ (Op::UMulHigh | Op::SMulHigh), &[x, y])) = f.as_op(high) {
            let extension = if op == Op::UMulHigh { Op::ZExt } else { Op::SExt };
            return product([x, y], extension, None).filter(|_| self.other_factor(low, x) == Some(y));
        }
        let ((WaveOp::Low, &[wide, _]), (WaveOp::High, &[same])) = (f.as_wave(low)?, f.as_wave(high)?) else {
            return None;
        };
        let (multiplied, term) = match f.as_op(wide).filter(|_| wide == same)? {
            (Op::Add, &[multiplied, term]) => (multiplied, Some(term)),
            _ => (wide, None),
        };
        let (Op::Mul, &[x, y]) = f.as_op(multiplied)? else { return None };
        // The low word's own formula has the factors as words.
        let narrow = self.alone(low);
        let narrow = if term.is_some() { *f.as_op(narrow)?.1.first()? } else { narrow };
        let (Op::Mul, &[a, b]) = f.as_op(narrow)? else { return None };
        let extends = |wide, word| {
            f.as_op(wide) == Some((Op::ZExt, &[word][..]))
                || f.as_const(wide).is_some() && f.as_const(wide) == f.as_const(word)
        };
        product([a, b], Op::ZExt, term).filter(|_| extends(x, a) && extends(y, b))
    }

    fn other_factor(&self, product: Value, factor: Value) -> Option<Value> {
        match self.f.as_op(self.alone(product))? {
            (Op::Mul, &[x, y]) if x == factor => Some(y),
            (Op::Mul, &[x, y]) if y == factor => Some(x),
            _ => None,
        }
    }

    /// Whether the words are more than neighbours in memory.
    fn belong_together(&self, pair: Pair) -> bool {
        let mut seen = FxHashSet::default();
        let mut waiting = vec![pair];
        while let Some(next) = waiting.pop().filter(|_| seen.len() < MAX_DEPTH as usize) {
            match self.origin(next) {
                _ if !seen.insert(next) => {}
                Origin::Params(block) => waiting.extend(self.passed(block, next).into_iter().map(|(_, pair)| pair)),
                Origin::Choice(_, yes, no) => waiting.extend([yes, no]),
                Origin::Constant if next != pair => {}
                Origin::Extended(_) if self.f.as_op(next[0]).is_some_and(|(op, _)| op == Op::Bitcast) => {}
                Origin::Unrelated => {}
                Origin::Whole(_) | Origin::Constant | Origin::Extended(_) => return true,
                Origin::Operation(..) | Origin::OnHigh(..) | Origin::Product(_) => return true,
            }
        }
        false
    }

    /// What each edge passes for a pair of parameters.
    fn passed(&self, block: Block, pair: Pair) -> Vec<((Block, usize), Pair)> {
        let params = &self.f.blocks[block].params;
        let places = pair.map(|word| params.iter().position(|&param| param == word).unwrap_or(0));
        let of_edge = |id @ (from, number): (Block, usize)| {
            let args = &self.f.blocks[from].end.edges()[number].args;
            (id, places.map(|place| args[place]))
        };
        edges_to(self.f, &self.cfg, block).into_iter().map(of_edge).collect()
    }

    fn wide(&mut self, pair: Pair, depth: u32) -> Value {
        if let Some(&known) = self.known.get(&pair) {
            return known;
        }
        let origin = if depth < MAX_DEPTH { self.origin(pair) } else { Origin::Unrelated };
        let wide = match origin {
            Origin::Whole(wide) => wide,
            Origin::Params(block) => return self.add_param(block, pair, depth),
            Origin::Constant if pair.iter().all(|&word| self.f.is_undef(word)) => self.f.leaf(Leaf::Undef, Type::I64),
            Origin::Constant => {
                let [low, high] = pair.map(|word| self.f.as_const(word).unwrap_or(0));
                self.f.leaf(Leaf::Const(high << 32 | low), Type::I64)
            }
            Origin::Extended(op) => self.build(pair, |b| b.convert(op, Type::I64, pair[0])),
            Origin::Choice(condition, yes, no) => {
                let [yes, no] = [yes, no].map(|arm| self.wide(arm, depth + 1));
                self.build(pair, |b| b.select(condition, yes, no))
            }
            Origin::Operation(op, x, y) => {
                let operands = [x, y].map(|operand| self.wide(operand, depth + 1));
                self.build(pair, |b| b.op(op, operands))
            }
            Origin::OnHigh(op, own, other) => {
                let own = self.wide(own, depth + 1);
                self.build(pair, |b| {
                    let neutral = b.constant(Type::I32, if op == Op::And { u64::MAX } else { 0 });
                    let operand = b.join_halves([neutral, other]);
                    b.op(op, [own, operand])
                })
            }
            Origin::Product(product) => self.multiply(pair, product, depth),
            Origin::Unrelated => self.build(pair, |b| b.join_halves(pair)),
        };
        self.known.insert(pair, wide);
        wide
    }

    /// Puts what is built right after the later of the two words.
    fn build(&mut self, [low, high]: Pair, build: impl FnOnce(&mut Builder) -> Value) -> Value {
        let later = if self.places[low] > self.places[high] { low } else { high };
        let location = self.f[later].location;
        let built = build(&mut Builder { f: self.f, block: self.scratch, location });
        self.added.entry(self.places[later]).or_default().append(&mut self.f.blocks[self.scratch].body);
        built
    }

    fn add_param(&mut self, block: Block, pair: Pair, depth: u32) -> Value {
        let index = self.f.blocks[block].params.len();
        let param = self.f.add_param(block, Type::I64);
        self.known.insert(pair, param);
        let passed = self.passed(block, pair);
        // The arguments may need more parameters of this block, so each edge first gets a place for its own.
        for &((from, number), _) in &passed {
            self.f.blocks[from].end.edges_mut()[number].args.push(param);
        }
        for ((from, number), words) in passed {
            self.f.blocks[from].end.edges_mut()[number].args[index] = self.wide(words, depth + 1);
        }
        param
    }

    /// A term that is one factor times another word makes that word the high one of the other factor.
    fn multiply(&mut self, pair: Pair, product: Product, depth: u32) -> Value {
        let Product { factors: [x, y], extension, term, mut upper_terms } = product;
        let factors = [[x, y], [y, x]].map(|[own, other]| {
            let mut crosses = upper_terms.iter().enumerate().filter(|_| extension == Op::ZExt);
            match crosses.find_map(|(index, &term)| Some((index, self.other_factor(term, other)?))) {
                Some((index, high)) => {
                    upper_terms.remove(index);
                    self.wide([own, high], depth + 1)
                }
                None => self.build(pair, |b| b.convert(extension, Type::I64, own)),
            }
        });
        self.build(pair, |b| {
            let zero = b.constant(Type::I32, 0);
            let uppers = Vec::from_iter(upper_terms.into_iter().map(|word| b.join_halves([zero, word])));
            let product = b.op(Op::Mul, factors);
            term.into_iter().chain(uppers).fold(product, |sum, term| b.op(Op::Add, [sum, term]))
        })
    }
}
