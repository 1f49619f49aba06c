//! A module's words, and an index of all that it declares outside its functions.

use super::instruction::{Instruction, Opcode};
use super::literals::Literals;
use super::types::Types;
use super::{Id, invalid, unsupported};
use crate::front::common::Linkage;
use crate::{Error, Result};
use ::spirv::{AddressingModel, BuiltIn, Decoration, ExecutionModel, FunctionParameterAttribute, LinkageType};
use gangway_host::sync::SetOnce;
use rustc_hash::FxHashMap;
use std::ops::Range;

const HEADER_WORDS: usize = 5;
const MAX_SIZE: usize = 1 << 30;

#[derive(Default)]
pub struct Module {
    pub(super) words: Vec<u32>,
    pub(super) types: Types,
    pub(super) literals: Literals,
    /// Where each constant and each variable outside a function is defined.
    globals: FxHashMap<Id, usize>,
    /// The words of each function, without its last instruction.
    functions: FxHashMap<Id, Range<usize>>,
    pub(super) kernels: Vec<(String, Id)>,
    pub(super) constructors: Vec<Id>,
    /// These never run.
    destructors: Vec<Id>,
    /// Where the execution modes of each kernel are.
    pub(super) modes: FxHashMap<Id, Vec<usize>>,
    /// The names of the sets of extended instructions, and the texts of `OpString`.
    pub(super) strings: FxHashMap<Id, String>,
    names: FxHashMap<Id, usize>,
    decorations: FxHashMap<Id, Decorations>,
}

#[derive(Clone, Default)]
pub struct Decorations {
    pub linkage: Option<(String, Linkage)>,
    pub built_in: Option<BuiltIn>,
    pub alignment: Option<u32>,
    pub rounding: Option<u32>,
    pub saturates: bool,
    pub is_packed: bool,
    pub is_by_value: bool,
    pub is_constant: bool,
}

impl Module {
    pub fn has_magic(bytes: &[u8]) -> bool {
        [u32::to_le_bytes, u32::to_be_bytes].iter().any(|order| bytes.starts_with(&order(::spirv::MAGIC_NUMBER)))
    }

    pub fn parse(bytes: &[u8]) -> Result<Module> {
        let (words, rest) = bytes.as_chunks();
        if !Module::has_magic(bytes) || !rest.is_empty() || !(4 * HEADER_WORDS..=MAX_SIZE).contains(&bytes.len()) {
            return invalid(format!(
                "SPIR-V is a header and whole words, up to {MAX_SIZE} bytes; this has {}",
                bytes.len()
            ));
        }
        let is_little = u32::from_le_bytes(words[0]) == ::spirv::MAGIC_NUMBER;
        let words: Vec<u32> = words
            .iter()
            .map(|&word| if is_little { u32::from_le_bytes(word) } else { u32::from_be_bytes(word) })
            .collect();
        if words[1] >> 16 != 1 {
            return invalid(format!("its SPIR-V version is {}.{}, not 1", words[1] >> 16, words[1] >> 8 & 0xff));
        }
        let mut module = Module::default();
        let mut offset = HEADER_WORDS;
        let mut open = None;
        let mut has_model = false;
        while offset < words.len() {
            let inst = Instruction::at(&words, offset)?;
            has_model |= inst.opcode == Opcode::MemoryModel;
            match (inst.opcode, open) {
                (Opcode::Function, None) => open = Some((inst.first::<2>()?[1], offset)),
                (Opcode::FunctionEnd, Some((id, start))) => {
                    module.functions.insert(id, start..offset);
                    open = None;
                }
                (_, None) => module.declare(inst, &words)?,
                _ => {}
            }
            offset = inst.end();
        }
        if open.is_some() || !has_model {
            return invalid("it is truncated: it lacks its memory model, or the end of a function");
        }
        module.kernels.retain(|(_, id)| !module.constructors.contains(id) && !module.destructors.contains(id));
        Ok(Module { words, ..module })
    }

    fn declare(&mut self, inst: Instruction, words: &[u32]) -> Result<()> {
        use Opcode::*;
        match inst.opcode {
            MemoryModel if inst.first()? != [AddressingModel::Physical64 as u32] => {
                return Err(Error::IncompatibleModule("it is not for OpenCL with 64-bit addresses".into()));
            }
            EntryPoint => match inst.first()? {
                [model, id] if model == ExecutionModel::Kernel as u32 => self.kernels.push((inst.string(2)?.0, id)),
                _ => return unsupported("an entry point that is no kernel"),
            },
            ExecutionMode if inst.from(1) == [::spirv::ExecutionMode::Initializer as u32] => {
                self.constructors.extend(inst.first::<1>()?);
            }
            ExecutionMode if inst.from(1) == [::spirv::ExecutionMode::Finalizer as u32] => {
                self.destructors.extend(inst.first::<1>()?);
            }
            ExecutionMode | ExecutionModeId => self.modes.entry(inst.first::<2>()?[0]).or_default().push(inst.offset),
            ExtInstImport | String => drop(self.strings.insert(inst.first::<1>()?[0], inst.string(1)?.0)),
            Name => drop(self.names.insert(inst.first::<1>()?[0], inst.offset)),
            Decorate => self.decorate(inst)?,
            GroupDecorate => {
                let group = self.decorations(inst.first::<1>()?[0]).clone();
                inst.from(1).iter().for_each(|&id| self.decorations.entry(id).or_default().add(&group));
            }
            Undef
            | Variable
            | ConstantTrue
            | ConstantFalse
            | Constant
            | ConstantComposite
            | ConstantNull
            | ConstantSampler
            | SpecConstantTrue
            | SpecConstantFalse
            | SpecConstant
            | SpecConstantComposite
            | SpecConstantOp => {
                self.globals.insert(inst.first::<2>()?[1], inst.offset);
                self.literals.declare(inst, &self.types, words)?;
            }
            opcode if opcode.is_type() || opcode == TypeForwardPointer => {
                let is_packed = self.decorations(inst.first::<1>()?[0]).is_packed;
                self.types.declare(inst, is_packed, |id| self.literals.get(id))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, inst: Instruction) -> Result<()> {
        let [id, decoration] = inst.first()?;
        let own = self.decorations.entry(id).or_default();
        let operand = inst.from(2).first().copied();
        match Decoration::from_u32(decoration) {
            Some(Decoration::LinkageAttributes) => {
                let (name, rest) = inst.string(2)?;
                own.linkage = rest.first().copied().and_then(LinkageType::from_u32).map(|kind| (name, linkage(kind)));
            }
            Some(Decoration::BuiltIn) => own.built_in = operand.and_then(BuiltIn::from_u32),
            Some(Decoration::Alignment) => own.alignment = operand.filter(|bytes| bytes.is_power_of_two()),
            Some(Decoration::FPRoundingMode) => own.rounding = operand,
            Some(Decoration::SaturatedConversion) => own.saturates = true,
            Some(Decoration::CPacked) => own.is_packed = true,
            Some(Decoration::Constant) => own.is_constant = true,
            Some(Decoration::FuncParamAttr) => {
                own.is_by_value |= operand == Some(FunctionParameterAttribute::ByVal as u32)
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn at(&self, offset: usize) -> Result<Instruction<'_>> {
        Instruction::at(&self.words, offset)
    }

    /// Those of a function.
    pub(super) fn instructions(&self, id: Id) -> Result<impl Iterator<Item = Instruction<'_>>> {
        let Some(range) = self.functions.get(&id) else { return invalid(format!("%{id} is no function")) };
        let all = std::iter::successors(self.at(range.start).ok(), |inst| self.at(inst.end()).ok());
        Ok(all.take_while(|inst| inst.offset < range.end))
    }

    /// The definition of a constant, or of a variable outside any function.
    pub(super) fn global(&self, id: Id) -> Result<Instruction<'_>> {
        self.globals.get(&id).map_or_else(|| invalid(format!("%{id} is not defined")), |&offset| self.at(offset))
    }

    /// Empty if it has none.
    pub(super) fn debug_name(&self, id: Id) -> String {
        let own = self.names.get(&id).and_then(|&offset| Some(self.at(offset).ok()?.string(1).ok()?.0));
        own.or_else(|| Some(self.decorations(id).linkage.clone()?.0)).unwrap_or_default()
    }

    pub(super) fn decorations(&self, id: Id) -> &Decorations {
        static NONE: SetOnce<Decorations> = SetOnce::new();
        self.decorations.get(&id).unwrap_or_else(|| NONE.get_or_init(Decorations::default))
    }

    pub(super) fn linkages(&self) -> impl Iterator<Item = (&str, Linkage, Id)> {
        self.decorations
            .iter()
            .filter_map(|(&id, own)| own.linkage.as_ref().map(|(name, kind)| (name.as_str(), *kind, id)))
    }
}

impl Decorations {
    fn add(&mut self, group: &Decorations) {
        self.alignment = self.alignment.or(group.alignment);
        self.rounding = self.rounding.or(group.rounding);
        self.saturates |= group.saturates;
        self.is_packed |= group.is_packed;
        self.is_by_value |= group.is_by_value;
        self.is_constant |= group.is_constant;
    }
}

fn linkage(kind: LinkageType) -> Linkage {
    match kind {
        LinkageType::Export => Linkage::Export,
        LinkageType::Import => Linkage::Import,
        LinkageType::LinkOnceODR => Linkage::Weak,
    }
}
