//! Switches, and the branches and loops that a front end makes itself.

use crate::ir::{Block, Builder, Op, Value, Var};

/// Ends the block with a jump to the case that has the selector's value.
pub fn switch(b: &mut Builder, selector: Value, mut cases: Vec<(u64, Block)>, default: Block) {
    cases.sort();
    search(b, selector, &cases, default);
}

/// A binary search among sorted cases.
fn search(b: &mut Builder, selector: Value, cases: &[(u64, Block)], default: Block) {
    match *cases {
        [] => b.jump(default),
        [(value, target)] => {
            let matches = b.imm(Op::Eq, selector, value);
            b.branch(matches, target, default);
        }
        _ => {
            let (low, high) = cases.split_at(cases.len() / 2);
            let is_low = b.imm(Op::ULt, selector, high[0].0);
            let low_block = b.f.add_block();
            let high_block = b.f.add_block();
            b.branch(is_low, low_block, high_block);
            b.block = low_block;
            search(b, selector, low, default);
            b.block = high_block;
            search(b, selector, high, default);
        }
    }
}

/// What is built between `open` and `close` runs only where a condition holds.
#[must_use]
pub struct Conditional {
    next: Block,
}

impl Conditional {
    pub fn open(b: &mut Builder, condition: Value) -> Conditional {
        let [inside, next] = [(); 2].map(|()| b.f.add_block());
        b.branch(condition, inside, next);
        b.block = inside;
        Conditional { next }
    }

    pub fn close(self, b: &mut Builder) {
        b.jump(self.next);
        b.block = self.next;
    }
}

/// A loop that counts upwards. What is built between `open` and `close` is its body.
#[must_use]
pub struct CountedLoop {
    pub index: Value,
    counter: Var,
    header: Block,
    exit: Block,
}

impl CountedLoop {
    /// The index starts at `first`, and stays below `end`.
    pub fn open(b: &mut Builder, first: Value, end: Value) -> CountedLoop {
        let counter = b.f.vars.push(b.ty(first));
        let [header, body, exit] = [(); 3].map(|()| b.f.add_block());
        b.set(counter, first);
        b.jump(header);
        b.block = header;
        let index = b.get(counter);
        let goes_on = b.op(Op::ULt, [index, end]);
        b.branch(goes_on, body, exit);
        b.block = body;
        CountedLoop { index, counter, header, exit }
    }

    /// The index starts at 0.
    pub fn up_to(b: &mut Builder, end: Value) -> CountedLoop {
        let zero = b.constant(b.ty(end), 0);
        CountedLoop::open(b, zero, end)
    }

    pub fn close_with_step(self, b: &mut Builder, step: Value) {
        let next = b.op(Op::Add, [self.index, step]);
        b.set(self.counter, next);
        b.jump(self.header);
        b.block = self.exit;
    }

    /// The step is 1.
    pub fn close(self, b: &mut Builder) {
        let step = b.constant(b.ty(self.index), 1);
        self.close_with_step(b, step);
    }
}
