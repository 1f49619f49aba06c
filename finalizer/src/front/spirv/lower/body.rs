//! The body of one kernel or function, and which decoder takes each opcode.

use super::values::Operand;
use super::{Lowering, Parts, Place};
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::{Id, Module, invalid};
use crate::ir::{self, Block, Builder, Function, Kind, Leaf, Location, Type, Value, Var};
use gangway_code_object::{Argument, Debug};
use rustc_hash::FxHashMap;

pub struct Body<'a, 'p> {
    pub lowering: &'a mut Lowering<'p>,
    pub module: &'p Module,
    pub module_index: usize,
    pub b: Builder<'a>,
    pub values: FxHashMap<Id, Operand>,
    /// The module's constants that the block in hand has computed, and how deep within one it is.
    pub constants: FxHashMap<Id, Operand>,
    pub depth: u32,
    pub labels: FxHashMap<Id, Block>,
    /// The variables through which each `OpPhi` gets its value.
    pub merges: FxHashMap<Id, Vec<Var>>,
    /// The type that a pointer had before it was cast.
    pub origins: FxHashMap<Id, Id>,
    /// What a work-item function gives for a dimension past the third, by the vector of the other three.
    pub beyond: FxHashMap<Id, u64>,
    /// The first free private address.
    pub stack: Value,
    /// Where the caller has put the arguments, and expects the result. A kernel has no caller.
    pub frame: Option<Value>,
}

/// A kernel has `kernargs`.
pub fn lower(lowering: &mut Lowering, place: Place, kernargs: Option<&[Argument]>) -> Result<Function> {
    let mut f = Function::default();
    let body = &mut Body::new(lowering, place.module, &mut f)?;
    let code = Vec::from_iter(body.module.instructions(place.id)?);
    let (head, blocks) = code.split_at(code.iter().position(|inst| inst.opcode == Opcode::Label).unwrap_or(code.len()));
    if blocks.is_empty() {
        return invalid("it has no body");
    }
    body.take_arguments(head, kernargs)?;
    body.blocks(blocks)?;
    match ir::check(&f) {
        Ok(()) => Ok(f),
        Err(_) => invalid("an operand has the wrong type, or is used where it is not defined"),
    }
}

impl<'a, 'p> Body<'a, 'p> {
    pub fn new(lowering: &'a mut Lowering<'p>, module_index: usize, f: &'a mut Function) -> Result<Body<'a, 'p>> {
        let (module, stack) = (lowering.module(module_index)?, f.leaf(Leaf::StackStart, Type::I32));
        let (values, constants, depth, labels, merges, origins, beyond, frame) = Default::default();
        let b = f.at(f.entry);
        Ok(Body {
            lowering,
            module,
            module_index,
            b,
            values,
            constants,
            depth,
            labels,
            merges,
            origins,
            beyond,
            stack,
            frame,
        })
    }

    pub fn checks(&self) -> bool {
        self.lowering.options.check
    }

    /// A number that no other instruction of the program has.
    pub fn number(&self) -> u64 {
        (self.module_index as u64) << 32 | u64::from(self.b.location.offset)
    }

    /// Any instruction inside a block, or its last.
    pub fn lower(&mut self, inst: &Instruction) -> Result<()> {
        self.b.location.offset = 4 * inst.offset as u32;
        crate::limits::check_growth(self.b.f.insts.len())?;
        self.statement(inst).map_err(|error| {
            error.within(&format!("Op{:?} at {}", inst.opcode, self.lowering.unit.place(self.b.location)))
        })
    }

    fn statement(&mut self, inst: &Instruction) -> Result<()> {
        use Opcode::*;
        match inst.opcode {
            Nop | NoLine | LoopMerge | SelectionMerge | LifetimeStart | LifetimeStop | AssumeTrueKHR => Ok(()),
            Line => self.line(inst),
            Store => self.store(inst),
            ImageWrite => self.write_image(inst),
            CopyMemory | CopyMemorySized => self.copy_memory(inst),
            AtomicStore | AtomicFlagClear => self.atomic_store(inst),
            ControlBarrier | MemoryBarrier | GroupWaitEvents => self.synchronize(inst),
            _ if inst.ends_block() => self.end_block(inst),
            _ => {
                let value = self.evaluate(inst)?;
                self.values.insert(inst.first::<2>()?[1], value);
                Ok(())
            }
        }
    }

    fn line(&mut self, inst: &Instruction) -> Result<()> {
        let [file, line] = inst.first()?;
        let file = self.lowering.unit.file(self.module.strings.get(&file).map_or("", |name| name));
        let before = self.b.location;
        self.b.location = Location { file, line, ..before };
        if self.lowering.options.debug == Debug::Full && (before.file, before.line) != (file, line) {
            self.b.effect(Kind::Mark, &[]);
        }
        Ok(())
    }

    /// An instruction with a result: its type, its ID, and then its operands.
    pub fn compute(&mut self, inst: &Instruction) -> Result<Parts> {
        use Opcode::*;
        match inst.opcode {
            Undef | ConstantNull | ConstantTrue | ConstantFalse | Constant | SpecConstantTrue | SpecConstantFalse
            | SpecConstant => self.literal(inst),
            Phi => self.merged(inst),
            Variable => self.variable(inst),
            Load => self.load(inst),
            FunctionCall => self.call(inst),
            ExtInst => self.extended(inst),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => self.access_chain(inst),
            PtrCastToGeneric | GenericCastToPtr | GenericCastToPtrExplicit | GenericPtrMemSemantics => {
                self.cast_pointer(inst)
            }
            PtrDiff => self.pointer_difference(inst),
            CopyObject | CopyLogical | ExpectKHR => Ok(self.argument(inst, 0)?.parts),
            CompositeConstruct | ConstantComposite | SpecConstantComposite | SampledImage => self.construct(inst),
            CompositeExtract | CompositeInsert => self.member(inst),
            VectorExtractDynamic | VectorInsertDynamic => self.dynamic_member(inst),
            VectorShuffle => self.shuffle(inst),
            Select => self.choose(inst),
            Any | All | Dot => self.reduce(inst),
            Bitcast => self.reinterpret(inst),
            UConvert | SConvert | FConvert | ConvertFToU | ConvertFToS | ConvertUToF | ConvertSToF | SatConvertSToU
            | SatConvertUToS | ConvertPtrToU | ConvertUToPtr => self.convert(inst),
            AtomicLoad
            | AtomicExchange
            | AtomicCompareExchange
            | AtomicCompareExchangeWeak
            | AtomicIIncrement
            | AtomicIDecrement
            | AtomicIAdd
            | AtomicISub
            | AtomicSMin
            | AtomicUMin
            | AtomicSMax
            | AtomicUMax
            | AtomicAnd
            | AtomicOr
            | AtomicXor
            | AtomicFlagTestAndSet => self.atomic(inst),
            ConstantSampler => self.constant_sampler(inst),
            ImageRead | ImageSampleExplicitLod => self.read_image(inst),
            Image | ImageQuerySize | ImageQuerySizeLod | ImageQueryFormat | ImageQueryOrder => self.query_image(inst),
            GroupAsyncCopy => self.group_copy(inst),
            _ => self.arithmetic(inst),
        }
    }
}
