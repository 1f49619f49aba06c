//! Bounds on 32-bit integers, as code that a work-group can evaluate before it starts.
//!
//! The bounds hold for the *exact* value: what sums, differences, products and loop counters would come to if nothing
//! wrapped around. The real value is equal to that modulo 2^32, so where the bounds fit, the two are the same.

use super::Loop;
use super::induction::{Count, Counting, Induction, Test};
use crate::ir::{Builder, Function, Kind, Leaf, Op, Type, Value, Width};
use crate::target::MAX_GANG_SIZE;
use gangway_code_object::collective::MAX_GROUP_ITEMS;
use rustc_hash::FxHashMap;

const MAX_DEPTH: u32 = 64;

/// Values of the guard function. The bounds are 64-bit, and if `holds`, they are true and within 32 signed bits.
#[derive(Clone, Copy)]
pub struct Range {
    pub low: Value,
    pub high: Value,
    pub holds: Value,
}

/// How the exact value is computed in 64 bits.
#[derive(Clone, Copy)]
pub enum Exact {
    /// It is the real one, extended by sign or by zero.
    Extended {
        signed: bool,
    },
    /// By the same operation on the exact operands.
    Arithmetic,
    Counter(Loop, Induction),
}

pub struct Ranges<'a> {
    counting: Counting<'a>,
    pub guard: Function,
    pub known: FxHashMap<Value, Option<(Range, Exact)>>,
    depth: u32,
}

impl<'a> Ranges<'a> {
    pub fn new(counting: Counting<'a>) -> Ranges<'a> {
        Ranges { counting, guard: Function::default(), known: FxHashMap::default(), depth: 0 }
    }

    pub fn b(&mut self) -> Builder<'_> {
        self.guard.at(self.guard.entry)
    }

    pub fn of(&mut self, value: Value) -> Option<Range> {
        if !self.known.contains_key(&value) && self.depth < MAX_DEPTH && self.counting.f[value].ty == Type::I32 {
            self.known.insert(value, None);
            self.depth += 1;
            let found = self.find(value);
            self.depth -= 1;
            self.known.insert(value, found);
        }
        self.known.get(&value)?.map(|(range, _)| range)
    }

    fn is_constant(&self, value: Value) -> bool {
        self.counting.f.is_formula(value, &mut 16, &Leaf::is_dispatch_constant)
    }

    fn find(&mut self, value: Value) -> Option<(Range, Exact)> {
        let f = self.counting.f;
        if self.is_constant(value) {
            let b = &mut self.b();
            let narrow = b.import(f, value);
            let wide = b.resize(Type::I64, narrow, true);
            let holds = b.constant(Type::Bool, 1);
            return Some((Range { low: wide, high: wide, holds }, Exact::Extended { signed: true }));
        }
        let constant = f[value].args.last().and_then(|&arg| f.as_signed(arg));
        let range = match (f[value].kind, f[value].args.as_slice()) {
            (Kind::Param, _) => return self.counter(value),
            (Kind::Op(op @ (Op::Add | Op::Sub | Op::Mul)), &[a, b]) => {
                let a = self.of(a)?;
                let b = self.of(b)?;
                return Some((self.apply(op, a, b), Exact::Arithmetic));
            }
            (Kind::Op(Op::Shl), &[a, _]) => {
                let by = constant.filter(|by| (0..31).contains(by))?;
                let a = self.of(a)?;
                let factor = self.between(1 << by, 1 << by);
                return Some((self.apply(Op::Mul, a, factor), Exact::Arithmetic));
            }
            (Kind::Leaf(Leaf::AbsoluteId(d)), _) => self.counted(Leaf::GroupOrigin(d), Leaf::GroupExtent(d)),
            (Kind::Leaf(Leaf::LocalId(d)), _) => self.counted(Leaf::Const(0), Leaf::GroupSize(d)),
            (Kind::Leaf(Leaf::GroupId(d)), _) => self.counted(Leaf::Const(0), Leaf::GroupCount(d)),
            (Kind::Leaf(Leaf::GroupExtent(d)), _) => self.counted(Leaf::Const(1), Leaf::GroupSize(d)),
            (Kind::Leaf(Leaf::SubGroupId), _) => self.between(0, MAX_GROUP_ITEMS.into()),
            (Kind::Leaf(Leaf::Lane | Leaf::SubGroupLane), _) => self.between(0, MAX_GANG_SIZE.into()),
            (Kind::Load(access), _) if access.width == Width::U8 => self.between(0, 255),
            _ => return None,
        };
        Some((range, Exact::Extended { signed: false }))
    }

    fn between(&mut self, low: i64, high: i64) -> Range {
        let b = &mut self.b();
        let [low, high] = [low, high].map(|bound| b.constant(Type::I64, bound as u64));
        Range { low, high, holds: b.constant(Type::Bool, 1) }
    }

    /// The `count` numbers from `first` on.
    fn counted(&mut self, first: Leaf, count: Leaf) -> Range {
        let b = &mut self.b();
        let [low, count] = [first, count].map(|leaf| {
            let narrow = b.leaf(leaf, Type::I32);
            b.resize(Type::I64, narrow, false)
        });
        let end = b.op(Op::Add, [low, count]);
        let high = b.imm(Op::Add, end, u64::MAX);
        self.checked(low, high, &[])
    }

    /// A range that holds if it fits and the given conditions do.
    fn checked(&mut self, low: Value, high: Value, conditions: &[Value]) -> Range {
        let b = &mut self.b();
        let least = b.constant(Type::I64, (i64::from(i32::MIN) - 1) as u64);
        let fits = [b.op(Op::SLt, [least, low]), b.imm(Op::SLt, high, 1 << 31)];
        let fits = b.op(Op::And, fits);
        Range { low, high, holds: conditions.iter().fold(fits, |all, &condition| b.op(Op::And, [all, condition])) }
    }

    pub fn at_least(&mut self, bound: Value, least: i64) -> Value {
        let b = &mut self.b();
        let below = b.imm(Op::SLt, bound, least as u64);
        b.not(below)
    }

    fn apply(&mut self, op: Op, x: Range, y: Range) -> Range {
        let b = &mut self.b();
        let (low, high) = match op {
            Op::Add => (b.op(op, [x.low, y.low]), b.op(op, [x.high, y.high])),
            Op::Sub => (b.op(op, [x.low, y.high]), b.op(op, [x.high, y.low])),
            _ if y.low == y.high && b.f.as_signed(y.low).is_some_and(|factor| factor >= 0) => {
                (b.op(op, [x.low, y.low]), b.op(op, [x.high, y.low]))
            }
            _ => {
                let corners =
                    [[x.low, y.low], [x.low, y.high], [x.high, y.low], [x.high, y.high]].map(|pair| b.op(op, pair));
                [Op::SMin, Op::SMax]
                    .map(|pick| corners[1..].iter().fold(corners[0], |best, &c| b.op(pick, [best, c])))
                    .into()
            }
        };
        self.checked(low, high, &[x.holds, y.holds])
    }

    fn negate(&mut self, range: Range) -> Range {
        let zero = self.between(0, 0);
        self.apply(Op::Sub, zero, range)
    }

    fn step(&mut self, counter: Induction) -> Option<Range> {
        let step = self.of(counter.step)?;
        Some(if counter.subtracts { self.negate(step) } else { step })
    }

    fn counter(&mut self, param: Value) -> Option<(Range, Exact)> {
        let of = self.counting.loops.headed_by(self.counting.homes[param]?)?;
        let counter =
            Induction::all(self.counting.f, self.counting.loops, of).into_iter().find(|c| c.param == param)?;
        let count = self.counting.count(of)?;
        // Two ends that both move with the work-item would give a bound on the turns far above the truth. That still
        // serves for the tested counter itself.
        let is_tight = self.is_constant(count.limit) || self.is_constant(count.counter.start);
        if !is_tight && (count.counter.param != param || count.test == Test::Differs) {
            return None;
        }
        let start = self.of(counter.start)?;
        let step = self.step(counter)?;
        let turns = self.turns(count)?;
        let way = self.apply(Op::Mul, turns, step);
        Some((self.apply(Op::Add, start, way), Exact::Counter(of, counter)))
    }

    /// How many turns a loop may have behind it at its header.
    fn turns(&mut self, count: Count) -> Option<Range> {
        let mut first = self.of(count.counter.start)?;
        let mut step = self.step(count.counter)?;
        let mut limit = self.of(count.limit)?;
        if count.tests_next {
            first = self.apply(Op::Add, first, step);
        }
        // The counter stops less than a step past the limit, and must not wrap around before.
        let last = self.apply(Op::Add, limit, step);
        let mut conditions = vec![last.holds];
        let (rises, inclusive) = match count.test {
            Test::Differs => (count.counter.constant_step(self.counting.f)? > 0, false),
            Test::Order { below, signed, inclusive } => {
                if !signed {
                    let bounds = [(first.low, 0), (limit.low, 0), (last.low, i64::from(inclusive) - 1)];
                    conditions.extend(bounds.map(|(bound, least)| self.at_least(bound, least)));
                }
                (below, inclusive)
            }
        };
        if !rises {
            [first, step, limit] = [first, step, limit].map(|range| self.negate(range));
        }
        let distance = self.apply(Op::Sub, limit, first);
        conditions.extend([distance.holds, step.holds, self.at_least(step.low, 1)]);
        if count.test == Test::Differs {
            conditions.push(self.at_least(distance.low, 0));
            if count.counter.constant_step(self.counting.f)?.unsigned_abs() != 1 {
                (self.is_constant(count.limit) && self.is_constant(count.counter.start)).then_some(())?;
                let b = &mut self.b();
                let rest = b.remainder(distance.low, step.low, true);
                conditions.push(b.imm(Op::Eq, rest, 0));
            }
        }
        let b = &mut self.b();
        let rounded_up = b.op(Op::Add, [distance.high, step.low]);
        let rounded_up = b.imm(Op::Add, rounded_up, u64::from(inclusive).wrapping_sub(1));
        let turns = b.op(Op::SDiv, [rounded_up, step.low]);
        let zero = b.constant(Type::I64, 0);
        let most = b.op(Op::SMax, [turns, zero]);
        Some(self.checked(zero, most, &conditions))
    }
}
