//! Signals, queues, questions about the machine and the dispatch, and the less usual segments.

use super::listing::{Operand, Operand::*, emit};
use super::{Generator, LONG, WORDS};

const TABLE_WORDS: usize = 8;

impl Generator {
    pub fn define_system_variables(&mut self) {
        let words = Vec::from_iter((0..TABLE_WORDS).map(|_| self.random.u32(..).to_string())).join(", ");
        self.code.define(&format!("readonly_u32 %fixed[{TABLE_WORDS}] = u32[]({words})"));
        self.code.define(&format!("global_u32 %filled[{TABLE_WORDS}] = u32[]({words})"));
        self.code.define("spill_u32 %spilled");
        emit!(self, "st_spill_u32 {}, [%spilled]", self.pick(&WORDS));
    }

    pub fn system_statement(&mut self) {
        match self.random.u32(0..8) {
            0 => self.signal_update(),
            1 => self.queue_update(),
            2 => self.machine_question(),
            3 => self.dispatch_question(),
            4 => self.spill_exchange(),
            // Each turn of a loop takes more of the frame.
            5 if self.counters.len() < 2 => self.allocation(),
            _ => self.variable_load(),
        }
    }

    fn kernel_argument(&mut self, name: &str) -> Operand {
        let value = self.code.new_d();
        emit!(self, "ld_kernarg_u64 {value}, [%{name}]");
        value
    }

    /// Only the sum of all work-items' updates can be compared.
    fn signal_update(&mut self) {
        let signal = self.kernel_argument("signal");
        let old = self.code.new_d();
        let operation = self.pick(&["add", "sub"]);
        let order = self.pick(&["rlx", "screl", "scar"]);
        let amount = if self.random.bool() { LONG } else { self.number(1..9) };
        if self.random.bool() {
            emit!(self, "signalnoret_{operation}_{order}_u64_sig64 {signal}, {amount}");
        } else {
            self.may_be_scalar |= !self.counters.is_empty();
            emit!(self, "signal_{operation}_{order}_s64_sig64 {old}, {signal}, {amount}");
        }
    }

    fn queue_update(&mut self) {
        self.may_be_scalar |= !self.counters.is_empty();
        let queue = self.kernel_argument("queue");
        let index = self.code.new_d();
        let source = self.any_source();
        let amount = self.masked(source, 3);
        let amount = self.code.d("cvt_u64_u32", [amount]);
        emit!(self, "addqueuewriteindex_global_{}_u64 {index}, [{queue}], {amount}", self.pick(&["rlx", "scar"]));
        emit!(self, "ldqueuereadindex_global_{}_u64 {index}, [{queue}]", self.pick(&["rlx", "scacq"]));
        emit!(self, "mad_u64 {LONG}, {LONG}, 3, {index}");
    }

    /// The answers differ from run to run, but the first of each pair is never above the second.
    fn machine_question(&mut self) {
        let is_ordered = match self.pick(&[Some("cuid"), Some("waveid"), None]) {
            Some(id) => {
                let pair = ["", "max"].map(|most| self.code.s(&format!("{most}{id}_u32"), []));
                self.code.s("cmp_le_u32_u32", pair)
            }
            None => {
                self.may_be_scalar |= !self.counters.is_empty();
                let pair = [(); 2].map(|()| self.code.d("clock_u64", []));
                self.code.s("cmp_le_u32_u64", pair)
            }
        };
        self.absorb(is_ordered);
    }

    fn dispatch_question(&mut self) {
        let answer = match self.random.u32(0..4) {
            0 => self.code.s("dim_u32", []),
            1 => {
                let base = self.code.d("kernargbaseptr_u64", []);
                let word = self.code.new_s();
                emit!(self, "ld_kernarg_u32 {word}, [{base}+{}]", self.pick(&[16, 24]));
                word
            }
            _ => {
                let dimension = self.number(0..3);
                let question = self.pick(&["gridgroups_u32", "workgroupsize_u32"]);
                self.code.s(question, [dimension])
            }
        };
        self.absorb(answer);
    }

    fn spill_exchange(&mut self) {
        let new = self.any_value();
        let old = self.code.new_s();
        emit!(self, "ld_spill_u32 {old}, [%spilled]; st_spill_u32 {new}, [%spilled]");
        self.absorb(old);
    }

    fn allocation(&mut self) {
        let values = [(); 2].map(|()| self.any_value());
        let source = self.any_source();
        let start = self.code.s("alloca_align(4)_u32", [Number(8)]);
        let word = self.code.new_s();
        emit!(self, "st_v2_private_u32 ({}, {}), [{start}]", values[0], values[1]);
        let offset = self.masked(source, 4);
        let address = self.code.s("add_u32", [start, offset]);
        emit!(self, "ld_private_u32 {word}, [{address}]");
        self.absorb(word);
    }

    fn variable_load(&mut self) {
        let (segment, name) = self.pick(&[("readonly", "fixed"), ("global", "filled")]);
        let source = self.any_source();
        let offset = self.masked(source, 4 * (TABLE_WORDS as i64 - 1));
        let offset = self.code.d("cvt_u64_u32", [offset]);
        let word = self.code.new_s();
        emit!(self, "ld_{segment}_u32 {word}, [%{name}][{offset}]");
        self.absorb(word);
    }
}
