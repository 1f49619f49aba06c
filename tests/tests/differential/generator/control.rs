//! Branches, jumps and barriers.

use super::Generator;
use super::listing::{Label, Operand::Number, emit};
use super::values::Source;

/// A label ahead: the end of a construct, or a loop's next turn.
#[derive(Clone, Copy)]
pub struct Exit {
    pub label: Label,
    /// The construct may hold barriers, so only the whole group may jump.
    pub together: bool,
}

impl Generator {
    /// Makes a construct whose own conditions come from `source`, and from whose inside jumps may go to `labels`.
    pub fn construct(&mut self, source: Source, labels: &[Label], inside: impl FnOnce(&mut Generator)) {
        let converged = self.converged;
        let exits = self.exits.len();
        // Some constructs with uniform conditions let single work-items jump out.
        let stays_together = labels.is_empty() || self.random.u32(0..4) < if self.features.barriers { 3 } else { 1 };
        self.converged &= source.same_for_group() && stays_together;
        let together = self.converged;
        self.exits.extend(labels.iter().map(|&label| Exit { label, together }));
        inside(self);
        self.exits.truncate(exits);
        self.converged = converged;
    }

    pub fn jump_if(&mut self, source: Source, label: Label) {
        let condition = self.condition(source);
        emit!(self, "cbr_b1 {condition}, {label}");
    }

    /// `if`, with or without `else`, and with up to three short-circuit conditions.
    pub fn branch(&mut self) {
        let [then, otherwise, end] = [(); 3].map(|()| self.code.new_label());
        let mut source = self.control_source();
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]) {
            let first = self.control_source();
            let label = self.pick(&[then, otherwise]);
            self.jump_if(first, label);
            if !first.same_for_group() && source.same_for_group() {
                self.jump_if(source, otherwise);
                source = first;
            }
        }
        self.jump_if(source, otherwise);
        self.construct(source, &[], |this| {
            this.code.place(then);
            this.block();
            emit!(this, "br {end}");
            this.code.place(otherwise);
            if this.random.bool() {
                this.block();
            }
        });
        self.code.place(end);
    }

    /// A row of blocks, each of which may jump to any later one.
    pub fn ladder(&mut self) {
        let labels: Vec<Label> = (0..self.random.u32(2..4)).map(|_| self.code.new_label()).collect();
        self.construct(Source::Uniform, &labels, |this| {
            for &label in labels.iter().rev() {
                this.jump();
                this.block();
                this.code.place(label);
                this.exits.pop();
            }
        });
    }

    /// `sbr`, with repeated labels and cases that fall through.
    pub fn switch(&mut self) {
        let source = self.control_source();
        let end = self.code.new_label();
        let cases = [(); 3].map(|()| self.code.new_label());
        let mut table = [cases[0], cases[1], cases[2], self.pick(&[cases[0], cases[2], end])];
        table.rotate_left(self.random.u32(0..4) as usize);
        let table: Vec<String> = table.iter().map(Label::to_string).collect();
        let index = self.masked(source, 3);
        emit!(self, "sbr_u32 {index} [{}]", table.join(", "));
        self.construct(source, &[end], |this| {
            for case in cases {
                this.code.place(case);
                this.block();
                if !this.one_in(3) {
                    emit!(this, "br {end}");
                }
            }
        });
        self.code.place(end);
    }

    /// A conditional break, continue or forward jump, over any number of levels.
    pub fn jump(&mut self) {
        let open: Vec<Exit> = self.exits.iter().copied().filter(|exit| self.converged || !exit.together).collect();
        if open.is_empty() {
            return self.assignment();
        }
        let exit = self.pick(&open);
        let source = if exit.together { self.group_source() } else { self.any_source() };
        let stay = self.code.new_label();
        match self.random.u32(0..4) {
            // A uniform exit under a condition that may diverge.
            0 => {
                self.jump_if(source, stay);
                self.assignment();
                self.jump_if(Source::Uniform, exit.label);
            }
            // An exit with work of its own.
            1 => {
                self.jump_if(source, stay);
                self.assignment();
                emit!(self, "br {}", exit.label);
            }
            _ => self.jump_if(source, exit.label),
        }
        self.code.place(stay);
    }

    /// Work-items that return take no part in later barriers. Two conditions keep most of them in the kernel.
    pub fn early_return(&mut self) {
        let stay = self.code.new_label();
        for _ in 0..2 {
            let source = self.any_source();
            self.jump_if(source, stay);
        }
        if self.random.bool() {
            self.return_now();
        } else {
            emit!(self, "br @end");
        }
        self.code.place(stay);
    }

    pub fn barrier(&mut self) {
        emit!(self, "memfence_screl_wg");
        emit!(self, "barrier");
        emit!(self, "memfence_scacq_wg");
    }

    /// A lone barrier, or a pair between which work-items read what the others wrote to group memory.
    pub fn barrier_statement(&mut self) {
        if self.reading_phase || self.one_in(3) {
            return self.barrier();
        }
        self.group_store();
        self.barrier();
        let exits = std::mem::take(&mut self.exits);
        self.reading_phase = true;
        self.group_access();
        if self.depth < 4 && self.random.bool() {
            self.block();
        }
        self.reading_phase = false;
        self.exits = exits;
        self.barrier();
    }

    /// The group's first work-item runs the instructions, and the others wait for it.
    pub fn once_for_the_group(&mut self, instructions: &str) {
        let id = self.code.s("workitemflatid_u32", []);
        let done = self.code.new_label();
        let other = self.code.c("cmp_ne_b1_u32", [id, Number(0)]);
        emit!(self, "cbr_b1 {other}, {done}");
        emit!(self, "{instructions}");
        self.code.place(done);
        self.barrier();
    }

    /// An fbarrier's whole life, in which work-items read what the others wrote to group memory.
    pub fn fbarrier_statement(&mut self) {
        self.may_be_scalar = true;
        self.once_for_the_group("initfbar %meeting");
        emit!(self, "joinfbar %meeting");
        self.barrier();
        self.group_store();
        emit!(self, "memfence_screl_wg; waitfbar %meeting; memfence_scacq_wg");
        self.read_from_others();
        emit!(self, "waitfbar %meeting; leavefbar %meeting");
        self.barrier();
        self.once_for_the_group("releasefbar %meeting");
    }

    /// The flags are the whole group's, so nobody computes while they are read or changed.
    pub fn exception_flags(&mut self) {
        self.barrier();
        let flags = self.code.s("getdetectexcept_u32", []);
        self.absorb(flags);
        self.barrier();
        emit!(self, "{}detectexcept_u32 {}", self.pick(&["clear", "clear", "set"]), self.random.u32(1..32));
        self.barrier();
    }
}
