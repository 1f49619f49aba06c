//! A wave's registers, as variables.
//!
//! A scalar register may be a number or a mask, and nothing says which. So it has both forms, and the one that is not
//! used is dead code.

use super::Lifter;
use crate::front::amdgpu::decode::{EXEC, Operand, SCALAR_REGISTERS, VECTOR_REGISTERS};
use crate::ir::{Function, Type, Value, Var, WaveOp};
use std::collections::BTreeMap;

/// A scalar register's two forms.
#[derive(Clone, Copy)]
pub struct Dual<T = Value> {
    pub word: T,
    /// This lane's bit of it.
    pub bit: T,
}

pub struct Registers {
    scalars: Vec<Dual<Var>>,
    vectors: Vec<Var>,
    scc: Var,
    mode: Var,
    /// What was last spilled to each lane of a vector register.
    spills: BTreeMap<(u16, u64), Dual<Var>>,
    /// The variables that the block in hand has used, and whether it has changed them.
    current: BTreeMap<Var, (Value, bool)>,
}

fn dual_variable(f: &mut Function) -> Dual<Var> {
    Dual { word: f.vars.push(Type::I32), bit: f.vars.push(Type::Bool) }
}

impl Registers {
    pub fn new(f: &mut Function) -> Registers {
        Registers {
            scalars: (0..SCALAR_REGISTERS).map(|_| dual_variable(f)).collect(),
            vectors: (0..VECTOR_REGISTERS).map(|_| f.vars.push(Type::I32)).collect(),
            scc: f.vars.push(Type::Bool),
            mode: f.vars.push(Type::I32),
            spills: BTreeMap::new(),
            current: BTreeMap::new(),
        }
    }
}

impl Lifter<'_> {
    fn get(&mut self, var: Var) -> Value {
        self.registers.current.entry(var).or_insert_with(|| (self.b.get(var), false)).0
    }

    fn set(&mut self, var: Var, value: Value) {
        self.registers.current.insert(var, (value, true));
    }

    /// Before the end of each of the machine code's blocks.
    pub fn store_registers(&mut self) {
        for (var, (value, has_changed)) in std::mem::take(&mut self.registers.current) {
            if has_changed {
                self.b.set(var, value);
            }
        }
    }

    fn get_dual(&mut self, vars: Dual<Var>) -> Dual {
        Dual { word: self.get(vars.word), bit: self.get(vars.bit) }
    }

    fn set_dual(&mut self, vars: Dual<Var>, values: Dual) {
        self.set(vars.word, values.word);
        self.set(vars.bit, values.bit);
    }

    pub fn number(&mut self, word: Value) -> Dual {
        Dual { word, bit: self.b.wave(WaveOp::LaneBit, [word]) }
    }

    pub fn mask(&mut self, bit: Value) -> Dual {
        Dual { word: self.b.wave(WaveOp::Ballot, [bit]), bit }
    }

    pub fn choose(&mut self, condition: Value, yes: Dual, no: Dual) -> Dual {
        Dual { word: self.b.select(condition, yes.word, no.word), bit: self.b.select(condition, yes.bit, no.bit) }
    }

    pub fn scalar_word(&mut self, number: u16) -> Value {
        self.get(self.registers.scalars[usize::from(number)].word)
    }

    pub fn scalar_register(&mut self, number: u16) -> Dual {
        self.get_dual(self.registers.scalars[usize::from(number)])
    }

    /// Nothing happens for another operand than a scalar register.
    pub fn set_scalar(&mut self, operand: Operand, values: Dual) {
        if let Operand::Scalar(number) = operand {
            self.set_dual(self.registers.scalars[usize::from(number)], values);
        }
    }

    pub fn exec(&mut self) -> Value {
        self.get(self.registers.scalars[usize::from(EXEC)].bit)
    }

    pub fn vector_register(&mut self, number: u16) -> Value {
        self.get(self.registers.vectors[usize::from(number)])
    }

    /// For inactive lanes too.
    pub fn set_all_lanes(&mut self, number: u16, word: Value) {
        self.set(self.registers.vectors[usize::from(number)], word);
    }

    /// Writes registers from this one on: scalar ones, or the lanes of vector ones in which a condition holds.
    pub fn write_words(&mut self, first: Operand, words: &[Value], lanes: Value) {
        for (count, &word) in (0..).zip(words) {
            let register = first.plus(count);
            if let Operand::Vector(number) = register {
                let before = self.vector_register(number);
                let after = self.b.select(lanes, word, before);
                self.set_all_lanes(number, after);
            } else {
                let values = self.number(word);
                self.set_scalar(register, values);
            }
        }
    }

    fn spill_variables(&mut self, register: u16, lane: u64) -> Dual<Var> {
        *self.registers.spills.entry((register, lane)).or_insert_with(|| dual_variable(self.b.f))
    }

    pub fn spilled(&mut self, register: u16, lane: u64) -> Dual {
        let vars = self.spill_variables(register, lane);
        self.get_dual(vars)
    }

    pub fn set_spilled(&mut self, register: u16, lane: u64, values: Dual) {
        let vars = self.spill_variables(register, lane);
        self.set_dual(vars, values);
    }

    pub fn scc(&mut self) -> Value {
        self.get(self.registers.scc)
    }

    pub fn set_scc(&mut self, condition: Value) {
        self.set(self.registers.scc, condition);
    }

    pub fn mode(&mut self) -> Value {
        if self.changes_mode { self.get(self.registers.mode) } else { self.word(self.kernel.descriptor.float_mode) }
    }

    pub fn set_mode(&mut self, word: Value) {
        self.set(self.registers.mode, word);
    }
}
