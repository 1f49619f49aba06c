//! From SPIR-V to IR. This file says which decoder takes each opcode, and each family of instructions has a file.

mod arithmetic;
mod atomics;
mod calls;
mod collectives;
mod composite;
mod control;
mod convert;
mod extended;
mod group;
mod images;
mod memory;
mod pointers;
mod values;

use super::instruction::{Instruction, Opcode};
use super::{Id, Module, invalid};
use crate::Result;
use crate::front::common::{Body, Parts};
use crate::ir::{Block, Var};
use rustc_hash::FxHashMap;
use values::Operand;

/// Decodes one function, or one initializer.
pub struct Decoder<'m, 'a> {
    module: &'m Module,
    body: Body<'a>,
    values: FxHashMap<Id, Operand>,
    /// The module's constants that the block in hand has computed, and how deep within one it is.
    constants: FxHashMap<Id, Operand>,
    depth: u32,
    labels: FxHashMap<Id, Block>,
    /// The variables through which each `OpPhi` gets its value.
    merges: FxHashMap<Id, Vec<Var>>,
    /// The type that a pointer had before it was cast.
    origins: FxHashMap<Id, Id>,
    /// What a work-item function gives for a dimension past the third, by the vector of the other three.
    beyond: FxHashMap<Id, u64>,
}

impl<'m, 'a> Decoder<'m, 'a> {
    pub fn new(module: &'m Module, body: Body<'a>) -> Decoder<'m, 'a> {
        Decoder {
            module,
            body,
            values: FxHashMap::default(),
            constants: FxHashMap::default(),
            depth: 0,
            labels: FxHashMap::default(),
            merges: FxHashMap::default(),
            origins: FxHashMap::default(),
            beyond: FxHashMap::default(),
        }
    }

    pub fn function(&mut self, id: Id) -> Result<()> {
        let code = Vec::from_iter(self.module.instructions(id)?);
        let Some(first_label) = code.iter().position(|inst| inst.opcode == Opcode::Label) else {
            return invalid("it has no body");
        };
        let (head, blocks) = code.split_at(first_label);
        self.take_arguments(head)?;
        self.blocks(blocks)
    }

    /// Any instruction inside a block, or its last.
    fn lower(&mut self, inst: &Instruction) -> Result<()> {
        self.body.start_instruction(4 * inst.offset)?;
        self.statement(inst).map_err(|error| self.body.blame(error, &format!("Op{:?}", inst.opcode)))
    }

    fn statement(&mut self, inst: &Instruction) -> Result<()> {
        use Opcode::*;
        match inst.opcode {
            Nop | NoLine | LoopMerge | SelectionMerge | LifetimeStop | AssumeTrueKHR => Ok(()),
            LoopControlINTEL | SubgroupBlockPrefetchINTEL => Ok(()),
            SubgroupBlockWriteINTEL | SubgroupImageBlockWriteINTEL => self.write_block(inst),
            LifetimeStart => self.start_lifetime(inst),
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
        let file = self.body.file(self.module.strings.get(&file).map_or("", |name| name));
        self.body.set_line(file, line);
        Ok(())
    }

    /// An instruction with a result: its type, its ID, and then its operands.
    fn compute(&mut self, inst: &Instruction) -> Result<Parts> {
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
            SizeOf => self.size_of(inst),
            CopyObject | CopyLogical | ExpectKHR | ArithmeticFenceEXT => Ok(self.argument(inst, 0)?.parts),
            CompositeConstruct | ConstantComposite | SpecConstantComposite | SampledImage => self.construct(inst),
            CompositeExtract | CompositeInsert => self.member(inst),
            VectorExtractDynamic | VectorInsertDynamic => self.dynamic_member(inst),
            VectorShuffle => self.shuffle(inst),
            Select => self.choose(inst),
            Any | All => self.reduce(inst),
            Dot => self.built_in_function("dot", inst),
            IsNan => self.built_in_function("isnan", inst),
            IsInf => self.built_in_function("isinf", inst),
            IsFinite => self.built_in_function("isfinite", inst),
            IsNormal => self.built_in_function("isnormal", inst),
            SignBitSet => self.built_in_function("signbit", inst),
            BitFieldInsert => self.built_in_function("bitfield_insert", inst),
            BitFieldSExtract => self.built_in_function("bitfield_extract_signed", inst),
            BitFieldUExtract => self.built_in_function("bitfield_extract_unsigned", inst),
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => self.integer_dot(inst),
            ConvertFToBF16INTEL | ConvertBF16ToFINTEL => self.convert_bfloat(inst),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => self.with_high_part(inst),
            Bitcast => self.reinterpret(inst),
            UConvert | SConvert | FConvert | ConvertFToU | ConvertFToS | ConvertUToF | ConvertSToF | SatConvertSToU
            | SatConvertUToS | ConvertPtrToU | ConvertUToPtr => self.convert(inst),
            ConstantSampler => self.constant_sampler(inst),
            ImageRead | ImageSampleExplicitLod => self.read_image(inst),
            Image | ImageQuerySize | ImageQuerySizeLod | ImageQueryFormat | ImageQueryOrder => self.query_image(inst),
            GroupAsyncCopy => self.group_copy(inst),
            opcode if let Some(form) = collectives::collective(opcode) => self.collective(inst, form),
            opcode if let Some(op) = atomics::operation(opcode) => self.atomic(inst, op),
            _ => self.arithmetic(inst),
        }
    }
}
