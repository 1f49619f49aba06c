//! The instructions that reach the runtime: signals, queue indexes and the clock.

use super::body::Body;
use crate::Result;
use crate::front::brig::entries::Instruction;
use crate::front::brig::format::{DataType, Space, kind};
use crate::front::brig::invalid;
use crate::ir::{Kind, Type, Value};
use gangway_code_object::abi::Request;

impl Body<'_, '_> {
    pub fn clock(&mut self, inst: &Instruction) -> Result<()> {
        let [destination] = inst.operands()?;
        let time = self.request(Request::Timestamp, Vec::new());
        self.write(destination, inst.ty, time)
    }

    pub fn signal(&mut self, inst: &Instruction) -> Result<()> {
        use Request::*;
        const WAITS: [Request; 4] = [WaitEqual, WaitNotEqual, WaitLess, WaitGreaterOrEqual];
        let (request, count) = match inst.format(kind::INST_SIGNAL)?.u8(15) {
            0 => (SignalAdd, 1),
            1 => (SignalAnd, 1),
            2 => (SignalCompareExchange, 2),
            3 | 8 => (SignalExchange, 1),
            4 => (SignalLoad, 0),
            7 => (SignalOr, 1),
            9 => (SignalSubtract, 1),
            12 => (SignalXor, 1),
            wait @ 13..17 => (WAITS[usize::from(wait - 13)], 1),
            timed @ 17..21 => (WAITS[usize::from(timed - 17)], 2),
            other => return invalid(format!("there is no signal operation {other}")),
        };
        let results = usize::from(inst.name == "signal");
        inst.split(results + count)?;
        let (destination, sources) = inst.operands.split_at(results);
        let args = sources.iter().map(|source| self.read(source, DataType::U64)).collect::<Result<_>>()?;
        let value = self.request(request, args);
        destination.iter().try_for_each(|destination| self.write(destination, inst.ty, value))
    }

    pub fn queue_index(&mut self, inst: &Instruction) -> Result<()> {
        let (request, results, count) = match inst.name {
            "ldqueuereadindex" => (Request::LoadReadIndex, 1, 0),
            "stqueuereadindex" => (Request::StoreReadIndex, 0, 1),
            "ldqueuewriteindex" => (Request::LoadWriteIndex, 1, 0),
            "stqueuewriteindex" => (Request::StoreWriteIndex, 0, 1),
            "addqueuewriteindex" => (Request::AddWriteIndex, 1, 1),
            _ => (Request::CompareExchangeWriteIndex, 1, 2),
        };
        let space @ (Space::Flat | Space::Global) = Space::decode(inst.format(kind::INST_QUEUE)?.u8(12))? else {
            return invalid("a queue is in the global segment");
        };
        inst.split(results + count)?;
        let (destination, sources) = inst.operands.split_at(results);
        let mut args = vec![self.address(&sources[0], space)?];
        for source in &sources[1..] {
            args.push(self.read(source, DataType::U64)?);
        }
        let value = self.request(request, args);
        destination.iter().try_for_each(|destination| self.write(destination, inst.ty, value))
    }

    /// Operands that are left out have all ones, which as a timeout never ends.
    pub fn request(&mut self, request: Request, mut args: Vec<Value>) -> Value {
        args.resize(3, self.b.constant(Type::I64, u64::MAX));
        self.b.push(Kind::Request(request), Type::I64, &args)
    }
}
