//! Follows the addresses of code through scalar registers, to find where jumps and calls go.
//!
//! A compiler computes one from the program counter, and may then move it or spill it to a lane of a vector register.
//! Only low words are followed. A call changes nothing that its caller still needs.

use super::{BasicBlock, Procedure};
use crate::front::amdgpu::decode::{Instruction, Operand};
use crate::front::amdgpu::table::{Control, Exchange, Meaning, Spread, Transfer};
use crate::ir::Op;
use gangway_code_object::amdgpu::{Object, Referent};
use std::collections::{BTreeMap, BTreeSet};

/// Where a function finds its return address.
const LINK_REGISTER: u16 = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    Address(u64),
    ReturnAddress,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Scalar(u16),
    Lane(u16, i32),
}

type State = BTreeMap<Holder, Known>;

#[derive(Default)]
pub struct Found {
    /// For the jumps and calls through a register whose operand is known, by their own addresses.
    pub targets: BTreeMap<u64, Known>,
    /// The addresses that go where they are not followed.
    pub taken: BTreeSet<u64>,
}

pub fn track(blocks: &BTreeMap<u64, BasicBlock>, entry: u64) -> Found {
    let mut found = Found::default();
    let mut states = BTreeMap::from([(entry, State::from([(Holder::Scalar(LINK_REGISTER), Known::ReturnAddress)]))]);
    let mut waiting = BTreeSet::from([entry]);
    while let Some(start) = waiting.pop_first() {
        let Some(block) = blocks.get(&start) else { continue };
        let mut state = states[&start].clone();
        block.instructions.iter().for_each(|instruction| found.step(&mut state, instruction));
        for next in block.exit.successors() {
            let merged = states.get(&next).map_or_else(|| state.clone(), |known| found.merge(known, &state));
            if states.insert(next, merged.clone()) != Some(merged) {
                waiting.insert(next);
            }
        }
    }
    found
}

/// The functions whose addresses any code or data of the object may hold.
pub fn pointed_to(object: &Object) -> Vec<u64> {
    let in_data = object.relocations.iter().filter(|relocation| relocation.target == Referent::Image);
    let mut taken = BTreeSet::from_iter(in_data.map(|relocation| relocation.addend));
    let functions = object.functions.iter().map(|function| function.address);
    for entry in functions.clone().chain(object.kernels.iter().map(|kernel| kernel.entry)) {
        // Code that cannot be read never runs, and so makes no pointer.
        taken.extend(Procedure::read(object, entry).into_iter().flat_map(|procedure| procedure.taken_addresses));
    }
    BTreeSet::from_iter(functions.filter(|entry| taken.contains(entry))).into_iter().collect()
}

impl Found {
    fn lose(&mut self, known: Option<Known>) {
        if let Some(Known::Address(address)) = known {
            self.taken.insert(address);
        }
    }

    fn merge(&mut self, first: &State, second: &State) -> State {
        let mut common = State::new();
        for (&holder, &known) in first.iter().chain(second) {
            if first.get(&holder) == second.get(&holder) {
                common.insert(holder, known);
            } else {
                self.lose(Some(known));
            }
        }
        common
    }

    fn step(&mut self, state: &mut State, instruction: &Instruction) {
        let sources = instruction.sources.map(|source| source.operand);
        let destination = instruction.destination.operand;
        let read = |operand| if let Operand::Scalar(number) = operand { state.get(&Holder::Scalar(number)) } else { None };
        let [first, second, _] = sources.map(|operand| read(operand).copied());
        let mut result = None;
        match (instruction.row.meaning, sources, destination) {
            (Meaning::Control(Control::GetPc), ..) => result = Some(Known::Address(instruction.next())),
            (Meaning::Control(Control::SetPc | Control::SwapPc), ..) => {
                self.targets.remove(&instruction.address);
                self.targets.extend(first.map(|known| (instruction.address, known)));
            }
            (Meaning::Move, ..) => result = first,
            (Meaning::ScalarCarry { op, takes_carry: false }, [_, Operand::Literal(distance), _], _) => {
                let distance = i64::from(distance as i32) * if op == Op::Sub { -1 } else { 1 };
                if let Some(Known::Address(address)) = first {
                    result = Some(Known::Address(address.wrapping_add_signed(distance)));
                }
            }
            (Meaning::Exchange(Exchange::WriteLane), [_, Operand::Integer(lane), _], Operand::Vector(register)) => {
                state.remove(&Holder::Lane(register, lane));
                state.extend(first.map(|known| (Holder::Lane(register, lane), known)));
            }
            (Meaning::Exchange(Exchange::ReadLane), [Operand::Vector(register), Operand::Integer(lane), _], _) => {
                result = state.get(&Holder::Lane(register, lane)).copied();
            }
            _ => [first, second].into_iter().for_each(|known| self.lose(known)),
        }
        if let Operand::Scalar(number) = instruction.carry {
            state.remove(&Holder::Scalar(number));
        }
        if let Operand::Scalar(first) = destination {
            for number in first..first + written_registers(instruction) {
                state.remove(&Holder::Scalar(number));
            }
            state.extend(result.map(|known| (Holder::Scalar(first), known)));
        }
    }
}

/// For an instruction whose destination is a scalar register.
fn written_registers(instruction: &Instruction) -> u16 {
    let row = instruction.row;
    if let Meaning::Memory(Transfer::Load(_, Spread::Run(count)) | Transfer::LoadFromBuffer(count)) = row.meaning {
        return count.into();
    }
    if let Meaning::Compare { writes_exec, .. } = row.meaning {
        return (!writes_exec).into();
    }
    row.result.map_or(0, |ty| ty.registers())
}
