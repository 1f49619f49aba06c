//! The basic blocks of one kernel or function.

use super::addresses::{self, Known};
use crate::error::{invalid, one_line};
use crate::front::amdgpu::decode::{Instruction, Refusal, decode};
use crate::front::amdgpu::table::{Condition, Control, Meaning};
use crate::{Error, Result};
use gangway_code_object::amdgpu::Object;
use std::collections::{BTreeMap, BTreeSet};

/// The number of the trap that only a debugger would notice.
const BREAKPOINT: i32 = 3;

pub struct Procedure {
    pub entry: u64,
    /// By their addresses.
    pub blocks: BTreeMap<u64, BasicBlock>,
    /// The addresses in the image that it computes for more than a call.
    pub taken_addresses: BTreeSet<u64>,
}

pub struct BasicBlock {
    /// With the one that ends it.
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    End,
    Jump(u64),
    Branch { condition: Condition, if_true: u64, if_false: u64 },
    /// The callee is unknown if it is called through a pointer.
    Call { callee: Option<u64>, next: u64 },
    Return,
    /// A jump through a pointer.
    Computed,
    /// It runs into padding or into the next function, as after a call that does not return.
    Unreachable,
}

struct Reader<'a> {
    object: &'a Object,
    entry: u64,
    instructions: BTreeMap<u64, Instruction>,
    starts: BTreeSet<u64>,
    /// What is known of the operand of each jump and each call through a register.
    targets: BTreeMap<u64, Known>,
}

impl Procedure {
    pub fn read(object: &Object, entry: u64) -> Result<Procedure> {
        let mut reader =
            Reader { object, entry, instructions: BTreeMap::new(), starts: BTreeSet::new(), targets: BTreeMap::new() };
        reader.explore(entry)?;
        // A far jump goes through a register, and leads to more code. What was known may not hold for that too.
        loop {
            let blocks = reader.blocks();
            let found = addresses::track(&blocks, entry);
            let count = reader.starts.len();
            let is_settled = reader.targets == found.targets;
            reader.targets = found.targets;
            for exit in reader.blocks().into_values().map(|block| block.exit) {
                exit.successors().try_for_each(|address| reader.explore(address))?;
            }
            if is_settled && reader.starts.len() == count {
                return Ok(Procedure { entry, blocks, taken_addresses: found.taken });
            }
            crate::limits::check_step(reader.instructions.len())?;
        }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }
}

impl Exit {
    /// The blocks of the same procedure that may come next.
    pub fn successors(self) -> impl Iterator<Item = u64> {
        let both = match self {
            Exit::Jump(next) | Exit::Call { next, .. } => [Some(next), None],
            Exit::Branch { if_true, if_false, .. } => [Some(if_true), Some(if_false)],
            Exit::End | Exit::Return | Exit::Computed | Exit::Unreachable => [None; 2],
        };
        both.into_iter().flatten()
    }
}

impl Reader<'_> {
    /// Decodes all that can be reached from the start of a block.
    fn explore(&mut self, start: u64) -> Result<()> {
        let mut waiting = vec![start];
        while let Some(mut address) = waiting.pop() {
            self.starts.insert(address);
            while let Some(instruction) = self.fetch(address)? {
                let exit = self.exit(&instruction);
                let next = instruction.next();
                self.instructions.insert(address, instruction);
                address = next;
                if let Some(exit) = exit {
                    waiting.extend(exit.successors());
                    break;
                }
            }
        }
        Ok(())
    }

    /// `None` for one that has been read, and for zeros between functions.
    fn fetch(&mut self, address: u64) -> Result<Option<Instruction>> {
        if self.instructions.contains_key(&address) {
            self.starts.insert(address);
            return Ok(None);
        }
        let is_code = self.object.segment_at(address).is_some_and(|segment| segment.is_code);
        let Some(code) = self.object.contents_from(address).filter(|_| is_code && address.is_multiple_of(4)) else {
            return invalid(format!("it runs out of the code, to the address {address:#x}"));
        };
        let lacking = |what: &str| Err(Error::Failed(format!("{what} at {} is not supported", self.place(address))));
        match decode(code, address) {
            Ok(instruction) if matches!(instruction.row.meaning, Meaning::Lacking) => lacking(&instruction.row.name),
            Ok(instruction) => Ok(Some(instruction)),
            Err(Refusal::Unknown(0)) => Ok(None),
            Err(Refusal::Unusual(name, how)) => lacking(&format!("{name} {how}")),
            Err(Refusal::Unknown(word)) => invalid(format!("{word:#010x} at {} is no instruction", self.place(address))),
            Err(Refusal::CutShort) => invalid(format!("the instruction at {} is cut short", self.place(address))),
        }
    }

    fn place(&self, address: u64) -> String {
        let offset = address.wrapping_sub(self.entry) as i64;
        let function = self.object.functions.iter().find(|function| function.address == self.entry);
        let within = function.map_or(String::new(), |function| format!(" of function {}", one_line(&function.name)));
        format!("offset {}{:#x}{within}", if offset < 0 { "-" } else { "" }, offset.unsigned_abs())
    }

    fn is_other_function(&self, address: u64) -> bool {
        let functions = &self.object.functions;
        address != self.entry && functions.binary_search_by_key(&address, |function| function.address).is_ok()
    }

    /// `None` if the next instruction simply follows.
    fn exit(&self, instruction: &Instruction) -> Option<Exit> {
        let next = instruction.next();
        let runs_out = self.is_other_function(next).then_some(Exit::Unreachable);
        let Meaning::Control(control) = instruction.row.meaning else { return runs_out };
        let target = instruction.target();
        Some(match (control, self.targets.get(&instruction.address)) {
            (Control::End, _) => Exit::End,
            (Control::Trap, _) if instruction.immediate != BREAKPOINT => Exit::End,
            (Control::CodeEnd, _) => Exit::Unreachable,
            (Control::Jump, _) => Exit::Jump(target),
            (Control::Branch(condition, true), _) => Exit::Branch { condition, if_true: target, if_false: next },
            (Control::Branch(condition, false), _) => Exit::Branch { condition, if_true: next, if_false: target },
            (Control::Call, _) => Exit::Call { callee: Some(target), next },
            (Control::SwapPc, Some(&Known::Address(entry))) => Exit::Call { callee: Some(entry), next },
            (Control::SwapPc, Some(Known::ReturnAddress) | None) => Exit::Call { callee: None, next },
            (Control::SetPc, Some(&Known::Address(target))) => Exit::Jump(target),
            (Control::SetPc, Some(Known::ReturnAddress)) => Exit::Return,
            (Control::SetPc, None) => Exit::Computed,
            (Control::Trap | Control::GetPc | Control::Barrier | Control::WaitForStores | Control::SendMessage, _)
            | (Control::GetRegister | Control::SetRegister | Control::SetMode(_) | Control::Clock, _) => return runs_out,
        })
    }

    fn blocks(&self) -> BTreeMap<u64, BasicBlock> {
        self.starts.iter().map(|&start| (start, self.block(start))).collect()
    }

    fn block(&self, mut address: u64) -> BasicBlock {
        let mut instructions = Vec::new();
        while let Some(instruction) = self.instructions.get(&address) {
            instructions.push(instruction.clone());
            address = instruction.next();
            if let Some(exit) = self.exit(instruction).or(self.starts.contains(&address).then_some(Exit::Jump(address))) {
                return BasicBlock { instructions, exit };
            }
        }
        BasicBlock { instructions, exit: Exit::Unreachable }
    }
}
