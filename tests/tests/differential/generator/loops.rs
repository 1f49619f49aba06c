//! Loops. Each has a counter that its body cannot change, and takes only a few turns.

use super::listing::{Operand, Operand::*, emit};
use super::values::Source;
use super::{Generator, IN};

/// `for (counter = start; counter COMPARISON limit; counter += step)`.
struct Range {
    start: Operand,
    limit: Operand,
    step: Operand,
    comparison: &'static str,
    signed: bool,
    /// The test holds at the start, or failing it there does no harm.
    may_skip_first_test: bool,
}

impl Generator {
    pub fn any_loop(&mut self) {
        let source = self.control_source();
        match self.random.u32(0..8) {
            0 | 1 => self.open_loop(source),
            2 => self.pointer_loop(source),
            3 if !source.same_for_group() => {
                let range = self.strided_range();
                self.counted_loop(source, range);
            }
            _ => {
                let range = self.short_range(source);
                self.counted_loop(source, range);
            }
        }
    }

    /// Either end of the range, or both, depend on `source`.
    fn short_range(&mut self, source: Source) -> Range {
        let step = self.pick(&[1, 1, 1, 2, 3, -1, -1, -2]);
        let comparison = self.pick(if step > 0 { &["lt", "lt", "le", "ne"] } else { &["gt", "gt", "ge", "ne"] });
        let signed = self.random.bool();
        // Signed ranges cross zero, and unsigned ones stay clear of it.
        let origin = if signed { self.random.i64(-4..3) } else { 32 };
        let start_source = self.pick(&[None, Some(Source::Uniform), Some(source)]);
        let start = match start_source {
            None => Number(origin),
            Some(start_source) => {
                let offset = self.masked(start_source, 3);
                self.code.s("add_u32", [offset, Number(origin)])
            }
        };
        let length_source = if start_source == Some(source) && self.random.bool() { Source::Uniform } else { source };
        let turns = if self.one_in(5) { self.number(0..5) } else { self.masked(length_source, 3) };
        let base = if comparison == "ne" || self.random.bool() { start } else { Number(origin + 2) };
        let limit = self.code.s("mad_s32", [turns, Number(step), base]);
        Range { start, limit, step: Number(step), comparison, signed, may_skip_first_test: comparison != "ne" }
    }

    /// From the work-item's ID to a uniform limit, in steps of the grid's size.
    fn strided_range(&mut self) -> Range {
        let (start, step) = if self.random.bool() {
            (self.id(0), self.code.s("gridsize_u32", [Number(0)]))
        } else {
            (self.flat_id(), Number(700))
        };
        let extra = self.masked(Source::Uniform, 3);
        let limit = self.code.s("mad_u32", [step, Number(2), extra]);
        Range { start, limit, step, comparison: "lt", signed: self.random.bool(), may_skip_first_test: true }
    }

    fn counted_loop(&mut self, source: Source, range: Range) {
        let [top, next, end] = [(); 3].map(|()| self.code.new_label());
        let wide = self.one_in(4);
        let kind = format!("{}{}", if range.signed { "s" } else { "u" }, if wide { 64 } else { 32 });
        let [counter, limit, step] = [range.start, range.limit, range.step]
            .map(|value| if wide { self.code.d("cvt_s64_s32", [value]) } else { self.code.s("mov_b32", [value]) });
        let (comparison, operands) = match (self.one_in(4), range.comparison) {
            (true, "lt") => ("gt", [limit, counter]),
            (true, "le") => ("ge", [limit, counter]),
            (true, "gt") => ("lt", [limit, counter]),
            (true, "ge") => ("le", [limit, counter]),
            (_, comparison) => (comparison, [counter, limit]),
        };
        let test = |this: &mut Generator| this.code.c(&format!("cmp_{comparison}_b1_{kind}"), operands);
        let narrow = |this: &mut Generator| if wide { this.code.s("cvt_u32_u64", [counter]) } else { counter };

        let tests_at_top = self.one_in(3);
        if tests_at_top {
            self.code.place(top);
        }
        if tests_at_top || !range.may_skip_first_test || self.random.bool() {
            let holds = test(self);
            let fails = self.code.c("not_b1", [holds]);
            emit!(self, "cbr_b1 {fails}, {end}");
        }
        if !tests_at_top {
            self.code.place(top);
        }
        let visible = narrow(self);
        self.construct(source, &[end, next], |this| this.loop_body(visible));
        self.code.place(next);
        emit!(self, "add_{kind} {counter}, {counter}, {step}");
        if tests_at_top {
            emit!(self, "br {top}");
        } else {
            let holds = test(self);
            emit!(self, "cbr_b1 {holds}, {top}");
        }
        self.code.place(end);
        if self.random.bool() {
            let last = narrow(self);
            self.absorb(last);
        }
    }

    /// A loop with several exits on any conditions, and a last resort after five turns.
    fn open_loop(&mut self, source: Source) {
        let [top, other_end, end] = [(); 3].map(|()| self.code.new_label());
        let counter = self.code.s("mov_b32", [Number(0)]);
        self.code.place(top);
        emit!(self, "add_u32 {counter}, {counter}, 1");
        let spent = self.code.c("cmp_gt_b1_u32", [counter, Number(5)]);
        emit!(self, "cbr_b1 {spent}, {end}");
        self.construct(source, &[end, other_end, top], |this| {
            this.loop_body(counter);
            this.counters.push(counter);
            this.jump_if(source, top);
            this.counters.pop();
        });
        self.code.place(other_end);
        self.assignment();
        self.code.place(end);
        self.absorb(counter);
    }

    /// Walks a pointer through the input.
    fn pointer_loop(&mut self, source: Source) {
        let [top, next, end] = [(); 3].map(|()| self.code.new_label());
        let stride = self.pick(&[4, 4, 12, 1024, -4]);
        let index = if self.one_in(3) { self.masked(Source::Uniform, 63) } else { self.flat_id() };
        let pointer = self.element_address(IN, index, 4, true);
        let turns = self.masked(source, 3);
        let turns = self.code.d("cvt_u64_u32", [turns]);
        let last = self.code.d("mad_s64", [turns, Number(stride), pointer]);
        let counter = self.code.s("mov_b32", [Number(0)]);
        self.code.place(top);
        let loaded = self.code.new_s();
        emit!(self, "ld_global_u32 {loaded}, [{pointer}]");
        self.absorb(loaded);
        self.construct(source, &[end, next], |this| this.loop_body(counter));
        self.code.place(next);
        let comparison = self.pick(&["cmp_ne_b1_u64", if stride > 0 { "cmp_lt_b1_u64" } else { "cmp_gt_b1_u64" }]);
        let more = self.code.c(comparison, [pointer, last]);
        emit!(self, "add_u64 {pointer}, {pointer}, {stride}");
        emit!(self, "add_u32 {counter}, {counter}, 1");
        emit!(self, "cbr_b1 {more}, {top}");
        self.code.place(end);
        emit!(self, "ld_global_u32 {loaded}, [{pointer}]");
        self.absorb(loaded);
    }

    /// A loop with two entries.
    pub fn irreducible_loop(&mut self) {
        self.may_be_scalar = true;
        let [top, middle, end] = [(); 3].map(|()| self.code.new_label());
        let counter = self.code.s("mov_b32", [Number(0)]);
        let source = self.control_source();
        self.jump_if(source, middle);
        self.construct(source, &[end], |this| {
            this.code.place(top);
            this.loop_body(counter);
            this.code.place(middle);
            this.loop_body(counter);
        });
        emit!(self, "add_u32 {counter}, {counter}, 1");
        let more = self.code.c("cmp_lt_b1_u32", [counter, Number(3)]);
        emit!(self, "cbr_b1 {more}, {top}");
        self.code.place(end);
    }

    fn loop_body(&mut self, counter: Operand) {
        self.counters.push(counter);
        self.block();
        self.counters.pop();
    }
}
