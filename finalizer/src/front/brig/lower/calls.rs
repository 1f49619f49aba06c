//! Calls, and `alloca`.

use super::Subnormals;
use super::body::Body;
use crate::Result;
use crate::front::brig::directives::Executable;
use crate::front::brig::entries::{Instruction, Operand};
use crate::front::brig::format::{self, DataType, Space, kind};
use crate::front::brig::invalid;
use crate::front::brig::link::Place;
use crate::front::brig::module::Entry;
use crate::ir::{Block, Kind, Leaf, Op, Type, Value};
use gangway_code_object::abi::Request;

impl Body<'_, '_> {
    /// `call`, `scall` and `icall`
    pub fn call(&mut self, inst: &Instruction) -> Result<()> {
        let [Operand::CodeList(results), target, Operand::CodeList(arguments), rest @ ..] = inst.operands.as_slice()
        else {
            return invalid("it has the wrong operands");
        };
        let lists = [*results, *arguments];
        match (inst.name, target, rest) {
            ("call", Operand::Code(callee), []) => self.call_directly(*callee, lists),
            ("scall", index, [Operand::CodeList(callees)]) => {
                let callees = self.code_list(*callees)?;
                let targets: Vec<Block> = callees.iter().map(|_| self.b.f.add_block()).collect();
                self.switch(inst, index, &targets)?;
                let after = self.b.block;
                for (callee, target) in callees.into_iter().zip(targets) {
                    self.b.block = target;
                    self.call_directly(callee, lists)?;
                    self.b.jump(after);
                }
                self.b.block = after;
                Ok(())
            }
            ("icall", handle, [Operand::Code(signature)]) if signature.kind == kind::SIGNATURE => {
                let handle = self.read(handle, DataType::U64)?;
                self.subnormals = Subnormals::Kept;
                let is_null = self.b.imm(Op::Eq, handle, 0);
                self.b.fault_if(is_null, Request::NullCall, handle);
                let mut operands = self.call_operands(&self.module.executable(*signature)?, lists)?;
                operands.insert(0, handle);
                self.b.effect(Kind::CallIndirect, &operands);
                Ok(())
            }
            _ => invalid("it has the wrong operands"),
        }
    }

    fn call_directly(&mut self, callee: Entry, lists: [u32; 2]) -> Result<()> {
        let declared = self.module.executable(callee)?;
        if !matches!(declared.kind, kind::FUNCTION | kind::INDIRECT_FUNCTION) {
            return invalid(format!("{} is no function", declared.name));
        }
        let operands = self.call_operands(&declared, lists)?;
        let place = Place { module: self.module_index, offset: callee.offset };
        let function = self.lowering.function(place, &declared, self.policy)?;
        self.b.effect(Kind::Call(function), &operands);
        Ok(())
    }

    /// The callee gets the address of each of the caller's arg variables.
    fn call_operands(&mut self, declared: &Executable, [results, arguments]: [u32; 2]) -> Result<Vec<Value>> {
        let results = self.code_list(results)?;
        let arguments = self.code_list(arguments)?;
        if results.len() != declared.results || results.len() + arguments.len() != declared.arguments.len() {
            return invalid(format!("it passes the wrong number of arguments to {}", declared.name));
        }
        let mut operands = vec![self.b.get(self.stack)];
        for (actual, formal) in results.into_iter().chain(arguments).zip(&declared.arguments) {
            if self.module.variable(actual)?.size < formal.size {
                return invalid(format!("its argument for {} of {} is too small", formal.name, declared.name));
            }
            operands.push(self.variable_address(actual, Space::Arg)?);
        }
        Ok(operands)
    }

    /// `alloca`. The caller has its own copy of the stack's top, so returning frees the memory.
    pub fn allocate(&mut self, inst: &Instruction) -> Result<()> {
        let [destination, size] = inst.operands()?;
        let alignment = format::alignment(inst.format(kind::INST_MEM)?.u8(13))?;
        let size = self.read(size, DataType::U32)?;
        let b = &mut self.b;
        let free = b.get(self.stack);
        let limit = b.leaf(Leaf::PrivateSegmentSize, Type::I32);
        let start = b.align_up(free, alignment);
        let end = b.op(Op::Add, [start, size]);
        let room = b.op(Op::Sub, [limit, start]);
        b.set(self.stack, end);
        let overflows = b.op(Op::ULt, [room, size]);
        self.write(destination, inst.ty, start)?;
        self.b.fault_if(overflows, Request::StackOverflow, size);
        if self.lowering.options.check {
            self.b.forget(start, size);
        }
        Ok(())
    }
}
