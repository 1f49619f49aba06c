//! Branches, calls, barriers and the hardware's own registers.

use super::Lifter;
use crate::Result;
use crate::error::unsupported;
use crate::front::amdgpu::decode::{Instruction, M0, Operand, VCC};
use crate::front::amdgpu::flow::{BasicBlock, Exit, Site};
use crate::front::amdgpu::table::{Condition, Control, Meaning, Transfer, Ty};
use crate::ir::{End, Kind, Leaf, Op, Scope, Type, Value, WaveOp};
use gangway_code_object::abi::Request;
use gangway_code_object::amdgpu::{GROUP_APERTURE, PRIVATE_APERTURE};

const MAX_OWN_WAYS: usize = 3;

/// The numbers of hardware registers.
const MODE: u32 = 1;
const OLD_PLACE: u32 = 4;
const APERTURES: u32 = 15;
const FLAT_SCRATCH_LOW: u32 = 20;
const FLAT_SCRATCH_HIGH: u32 = 21;
const PLACE: u32 = 23;
const CYCLES: u32 = 29;

/// The message that wakes the host.
const INTERRUPT: i32 = 1;

/// The bits of a hardware register that an instruction names.
struct Field {
    register: u32,
    first: u32,
    bits: u32,
}

impl Field {
    fn of(it: &Instruction) -> Field {
        let code = it.immediate as u32;
        Field { register: code & 63, first: code >> 6 & 31, bits: (code >> 11 & 31) + 1 }
    }
}

pub fn reads_aperture(it: &Instruction) -> bool {
    matches!(it.row.meaning, Meaning::Control(Control::GetRegister)) && Field::of(it).register == APERTURES
        || it.sources.iter().any(|source| matches!(source.operand, Operand::Aperture { .. }))
}

pub fn writes_mode(it: &Instruction) -> bool {
    matches!(it.row.meaning, Meaning::Control(Control::SetRegister)) && Field::of(it).register == MODE
        || matches!(it.row.meaning, Meaning::Control(Control::SetMode(_)))
}

impl Lifter<'_> {
    /// All but the way on, which is left to [`Lifter::leave`].
    pub fn control(&mut self, it: &Instruction, control: Control) -> Result<()> {
        match control {
            Control::GetPc => {
                let address = self.image_address(it.next());
                self.write_scalar_result(it, address);
            }
            Control::Barrier => self.b.effect(Kind::Barrier, &[]),
            Control::SendMessage if it.immediate & 15 == INTERRUPT => self.interrupt(),
            Control::SendMessage => return unsupported(&format!("s_sendmsg with the message {}", it.immediate)),
            Control::GetRegister => self.get_register(it)?,
            Control::SetRegister => {
                let word = self.read_word(it.sources[0].operand, Ty::U32);
                self.set_register(&Field::of(it), word)?;
            }
            Control::SetMode(first) => {
                let word = self.word(it.immediate as u32);
                self.set_register(&Field { register: MODE, first, bits: 4 }, word)?;
            }
            Control::Clock => {
                let words = self.ask(Request::Timestamp);
                let lanes = self.exec();
                self.write_words(it.destination.operand, &words, lanes);
            }
            Control::End | Control::Jump | Control::Branch(..) | Control::SetPc | Control::SwapPc | Control::Call => {}
            Control::Trap | Control::CodeEnd | Control::WaitForStores => {}
        }
        Ok(())
    }

    fn image_address(&mut self, address: u64) -> Value {
        let image = self.b.leaf(Leaf::Image, Type::I64);
        self.b.imm(Op::Add, image, address)
    }

    fn write_scalar_result(&mut self, it: &Instruction, bits: Value) {
        let words = self.split(bits);
        let lanes = self.exec();
        self.write_words(it.destination.operand, &words, lanes);
    }

    /// The words of what the agent answers the first lane.
    fn ask(&mut self, request: Request) -> [Value; 2] {
        let zero = self.b.constant(Type::I64, 0);
        let answer = self.b.push(Kind::Request(request), Type::I64, &[zero; 3]);
        let first = self.word(0);
        self.b.words(answer).map(|word| self.b.wave(WaveOp::Shuffle, [word, first]))
    }

    fn interrupt(&mut self) {
        let event = self.scalar_word(M0);
        let lanes = self.exec();
        self.only_if(lanes, event, |this| {
            let event = this.b.resize(Type::I64, event, false);
            let zero = this.b.constant(Type::I64, 0);
            this.b.push(Kind::Request(Request::Interrupt), Type::I64, &[event, zero, zero]);
            Vec::new()
        });
    }

    fn get_register(&mut self, it: &Instruction) -> Result<()> {
        let field = Field::of(it);
        let whole = match field.register {
            MODE => self.mode(),
            APERTURES => self.word(GROUP_APERTURE | PRIVATE_APERTURE >> 16),
            CYCLES => {
                let [low, _] = self.ask(Request::Timestamp);
                self.b.extend_low(low, 20, false)
            }
            OLD_PLACE | PLACE => {
                let [unit, _] = self.ask(Request::ComputeUnit);
                // The unit's low four bits have a field of their own, and the others go into the shader engine's.
                let [first, engine] = if field.register == PLACE { [10, 18] } else { [8, 13] };
                let within = self.b.extend_low(unit, 4, false);
                let above = self.b.imm(Op::UShr, unit, 4);
                let fields = [self.b.imm(Op::Shl, within, first), self.b.imm(Op::Shl, above, engine)];
                self.b.op(Op::Or, fields)
            }
            other => return unsupported(&format!("s_getreg_b32 of the hardware register {other}")),
        };
        let shifted = self.b.imm(Op::UShr, whole, field.first.into());
        let word = self.b.extend_low(shifted, field.bits, false);
        self.write_scalar_result(it, word);
        Ok(())
    }

    fn set_register(&mut self, field: &Field, word: Value) -> Result<()> {
        match field.register {
            MODE => {
                let mask = (u32::MAX >> (32 - field.bits)) << field.first;
                let before = self.mode();
                let others = self.b.imm(Op::And, before, (!mask).into());
                let placed = self.b.imm(Op::Shl, word, field.first.into());
                let own = self.b.imm(Op::And, placed, mask.into());
                let after = self.b.op(Op::Or, [others, own]);
                self.set_mode(after);
            }
            // A private address needs no base here.
            FLAT_SCRATCH_LOW | FLAT_SCRATCH_HIGH => {}
            other => return unsupported(&format!("s_setreg_b32 of the hardware register {other}")),
        }
        Ok(())
    }

    /// This is a release fence, unless it only belongs to a function's start or end, or to a fence or barrier after it.
    pub fn wait_for_stores(&mut self, site: Site, block: &BasicBlock, index: usize) {
        let opens_function = index <= 1 && site.address == self.flow.activations[site.activation].procedure.entry;
        let mut later = block.instructions[index + 1..].iter().map(|it| it.row.meaning);
        let next = later.find(|meaning| matches!(meaning, Meaning::Control(_) | Meaning::Memory(_)));
        let is_covered = matches!(
            next,
            Some(Meaning::Control(Control::Barrier | Control::SetPc) | Meaning::Memory(Transfer::Acquire(_)))
        );
        if !opens_function && !is_covered {
            self.b.effect(Kind::Fence(Scope::System), &[]);
        }
    }

    /// A return address is only ever compared, so it is the number of its block.
    fn return_address(&mut self, site: Site) -> Value {
        self.word(self.blocks[&site].as_u32())
    }

    pub fn leave(&mut self, site: Site, block: &BasicBlock) {
        let last = block.instructions.last();
        let within = |address| Site { address, ..site };
        let operand = last.map_or(Operand::None, |it| it.sources[0].operand);
        match block.exit {
            Exit::End => {
                if let Some(it) = last.filter(|it| matches!(it.row.meaning, Meaning::Control(Control::Trap))) {
                    let number = self.word(it.immediate as u32);
                    self.b.report(Request::Trap, number, 0);
                }
                self.store_registers();
                self.b.end(End::Return);
            }
            Exit::Jump(next) => self.jump_to(within(next)),
            Exit::Branch { condition, if_true, if_false } => {
                let holds = self.condition(condition);
                self.store_registers();
                self.b.branch(holds, self.blocks[&within(if_true)], self.blocks[&within(if_false)]);
            }
            Exit::Call { callee, next } => {
                let target = callee.is_none().then(|| self.read_word(operand, Ty::U32));
                let link = [self.return_address(within(next)), self.word(0)];
                let lanes = self.exec();
                self.write_words(last.map_or(Operand::None, |it| it.destination.operand), &link, lanes);
                let callees = self.callees(site);
                match target {
                    Some(target) => self.dispatch(target, callees),
                    None => self.jump_to(callees[0].site()),
                }
            }
            Exit::Return => {
                let target = self.read_word(operand, Ty::U32);
                let mut ways = self.ways_back(site);
                ways.last_mut().into_iter().for_each(|last| *last = Way::Otherwise(last.site()));
                self.dispatch(target, ways);
            }
            Exit::Computed => {
                let target = self.read_word(operand, Ty::U32);
                let ways = [self.ways_back(site), self.callees(site)].concat();
                self.dispatch(target, ways);
            }
            Exit::Unreachable => {
                let address = self.image_address(last.map_or(site.address, Instruction::next));
                self.store_registers();
                self.take_way(address, &[]);
            }
        }
    }

    fn condition(&mut self, condition: Condition) -> Value {
        match condition {
            Condition::Scc => self.scc(),
            Condition::AnyInVcc => {
                let vcc = self.scalar_register(VCC);
                self.is_not_zero(vcc)
            }
            Condition::AnyInExec => {
                let exec = self.exec();
                self.b.wave(WaveOp::AnyInExec, [exec])
            }
        }
    }

    fn ways_back(&self, site: Site) -> Vec<Way> {
        self.flow.activations[site.activation].returns.iter().copied().map(Way::Back).collect()
    }

    fn callees(&self, site: Site) -> Vec<Way> {
        let start =
            |&activation: &usize| Site { activation, address: self.flow.activations[activation].procedure.entry };
        self.flow.callees[&site].iter().map(start).map(Way::Into).collect()
    }

    fn jump_to(&mut self, site: Site) {
        self.store_registers();
        self.b.jump(self.blocks[&site]);
    }

    /// Jumps with the same many ways share their comparisons, or n calls of n functions would need n * n.
    fn dispatch(&mut self, target: Value, ways: Vec<Way>) {
        self.store_registers();
        if ways.len() <= MAX_OWN_WAYS {
            return self.take_way(target, &ways);
        }
        if let Some(&shared) = self.dispatches.get(&ways) {
            return self.b.jump_with(shared, &[target]);
        }
        let shared = self.b.f.add_block();
        self.b.jump_with(shared, &[target]);
        self.b.block = shared;
        let target = self.b.f.add_param(shared, Type::I32);
        self.take_way(target, &ways);
        self.dispatches.insert(ways, shared);
    }

    /// Takes the first way that fits the low word of the target, and faults if there is none.
    fn take_way(&mut self, target: Value, ways: &[Way]) {
        for &way in ways {
            let expected = match way {
                Way::Back(site) => self.return_address(site),
                Way::Into(site) => {
                    let pointer = self.image_address(site.address);
                    self.b.resize(Type::I32, pointer, false)
                }
                Way::Otherwise(site) => return self.b.jump(self.blocks[&site]),
            };
            let is_meant = self.b.op(Op::Eq, [target, expected]);
            let next = self.b.f.add_block();
            self.b.branch(is_meant, self.blocks[&way.site()], next);
            self.b.block = next;
        }
        self.b.report(Request::WildJump, target, 0);
        self.b.end(End::Return);
    }
}

/// Where a jump through a register may go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    /// To the place after a call.
    Back(Site),
    /// To the start of a function.
    Into(Site),
    /// Whatever the register holds.
    Otherwise(Site),
}

impl Way {
    fn site(self) -> Site {
        let (Way::Back(site) | Way::Into(site) | Way::Otherwise(site)) = self;
        site
    }
}
