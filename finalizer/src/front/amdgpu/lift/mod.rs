//! Makes IR of each instruction, as one lane of a wave sees it.
//!
//! The lane follows all of the wave's branches. EXEC is a condition: a write to a vector register is a choice by it, and
//! an access to memory is under a branch on it. What is lost that way, `recover` gets back.

mod buffers;
mod control;
mod exchange;
mod memory;
mod operands;
mod registers;
mod scalar;
mod start;
mod vector;

use super::alu::Alu;
use super::decode::{Instruction, Operand};
use super::flow::{BasicBlock, Flow, Site};
use super::table::{Control, Meaning, Ty};
use crate::front::lines::Lines;
use crate::ir::{Block, Builder, Function, Leaf, Location, Object, Type, Unit, Value};
use crate::{Result, limits};
use gangway_code_object::amdgpu::Kernel;
use registers::Registers;
use std::collections::BTreeMap;

struct Lifter<'a> {
    b: Builder<'a>,
    registers: Registers,
    kernel: &'a Kernel,
    flow: &'a Flow,
    blocks: BTreeMap<Site, Block>,
    /// The blocks that choose among ways, by their parameter.
    dispatches: BTreeMap<Vec<control::Way>, Block>,
    /// All of a work-item's private memory.
    private: Object,
    /// Whether any flat address may be in the group segment or in the private one.
    uses_apertures: bool,
    /// Whether the mode register is not what the descriptor says throughout.
    changes_mode: bool,
    is_checked: bool,
}

/// The result has variables for the registers.
pub fn lift(
    kernel: &Kernel,
    flow: &Flow,
    private: Object,
    lines: &Lines,
    unit: &mut Unit,
    is_checked: bool,
) -> Result<Function> {
    let mut f = Function::default();
    let registers = Registers::new(&mut f);
    let mut blocks = BTreeMap::new();
    for (activation, each) in flow.activations.iter().enumerate() {
        blocks.extend(each.procedure.blocks.keys().map(|&address| (Site { activation, address }, f.add_block())));
    }
    let uses_apertures = flow.instructions().any(control::reads_aperture);
    let changes_mode = flow.instructions().any(control::writes_mode);
    let entry = f.entry;
    let dispatches = BTreeMap::new();
    let mut lifter = Lifter {
        b: f.at(entry),
        registers,
        kernel,
        flow,
        blocks,
        dispatches,
        private,
        uses_apertures,
        changes_mode,
        is_checked,
    };
    lifter.start();
    for (site, block) in lifter.blocks.clone() {
        let machine = &flow.activations[site.activation].procedure.blocks[&site.address];
        lifter.b.block = block;
        for (index, instruction) in machine.instructions.iter().enumerate() {
            let offset = instruction.address as u32;
            let (file, line) = lines.at(offset).unwrap_or_default();
            lifter.b.location = Location { file: unit.file(file), line, offset };
            lifter.instruction(site, machine, index)?;
        }
        lifter.leave(site, machine);
        limits::check_growth(lifter.b.f.insts.len())?;
    }
    Ok(f)
}

impl<'a> Lifter<'a> {
    fn instruction(&mut self, site: Site, block: &BasicBlock, index: usize) -> Result<()> {
        let it = &block.instructions[index];
        match it.row.meaning {
            Meaning::Scalar(formula, scc) => self.scalar(it, formula, scc),
            Meaning::Move => self.copy(it),
            Meaning::MoveIfScc => self.copy_by_scc(it),
            Meaning::Logic(logic) => self.logic(it, logic),
            Meaning::SetExec { logic, gives_old } => self.set_exec(it, logic, gives_old),
            Meaning::ScalarCarry { op, takes_carry } => self.scalar_carry(it, op, takes_carry),
            Meaning::ScalarCompare(comparison) => self.scalar_compare(it, comparison),
            Meaning::Control(Control::WaitForStores) => self.wait_for_stores(site, block, index),
            Meaning::Control(control) => self.control(it, control)?,
            Meaning::Vector(formula) => self.vector(it, formula),
            Meaning::Packed(formula) => self.packed(it, formula),
            Meaning::Mixed(mix) => self.mixed(it, mix),
            Meaning::VectorCarry { op, takes_carry, is_reversed } => {
                self.vector_carry(it, op, takes_carry, is_reversed)
            }
            Meaning::WideMultiplyAdd => self.wide_multiply_add(it),
            Meaning::DivisionScale => self.division_scale(it),
            Meaning::Compare { comparison, writes_exec } => self.compare(it, comparison, writes_exec),
            Meaning::SelectByMask => self.select_by_mask(it),
            Meaning::Swap => self.swap(it),
            Meaning::MoveRelative { source, destination } => self.move_relative(it, source, destination),
            Meaning::Exchange(exchange) => self.exchange(it, exchange),
            Meaning::Memory(transfer) => self.memory(it, transfer),
            Meaning::Nothing => {}
            Meaning::Lacking => return crate::error::unsupported(&it.row.name),
        }
        if it.destination.operand == Operand::Scalar(memory::STACK_POINTER) {
            self.check_stack(site);
        }
        Ok(())
    }

    fn alu<'b>(&'b mut self, it: &Instruction) -> Alu<'b, 'a> {
        let mode = self.mode();
        let result = it.row.result.unwrap_or(Ty::U32);
        Alu { b: &mut self.b, mode, operands: it.row.operands, result, clamps: it.destination.clamps }
    }

    fn word(&mut self, bits: u32) -> Value {
        self.b.constant(Type::I32, bits.into())
    }

    fn undefined(&mut self) -> Value {
        self.b.leaf(Leaf::Undef, Type::I32)
    }

    /// Builds what happens only if a condition holds. Elsewhere its results are `otherwise`.
    fn only_if(
        &mut self,
        condition: Value,
        otherwise: Value,
        build: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        self.either(condition, build, |_, count| vec![otherwise; count])
    }

    /// Builds two ways that give as many words each, and use no registers.
    fn either(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Vec<Value>,
        otherwise: impl FnOnce(&mut Self, usize) -> Vec<Value>,
    ) -> Vec<Value> {
        let [yes, no, join] = [(); 3].map(|()| self.b.f.add_block());
        self.b.branch(condition, yes, no);
        self.b.block = yes;
        let results = then(self);
        let count = results.len();
        self.b.jump_with(join, &results);
        self.b.block = no;
        let results = otherwise(self, count);
        self.b.jump_with(join, &results);
        self.b.block = join;
        (0..count).map(|_| self.b.f.add_param(join, Type::I32)).collect()
    }
}
