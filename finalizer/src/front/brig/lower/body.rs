//! The body of one kernel or function: its blocks, and which decoder takes each opcode.

use super::exceptions::Policy;
use super::{Lowering, Source, Subnormals};
use crate::Result;
use crate::front::brig::directives::Executable;
use crate::front::brig::entries::{Instruction, Register};
use crate::front::brig::format::kind;
use crate::front::brig::invalid;
use crate::front::brig::module::Module;
use crate::ir::{Block, Builder, End, Function, Kind, Leaf, Location, Type, Value, Var};
use gangway_code_object::{Argument, Debug, Profile};
use rustc_hash::FxHashMap;

/// Where an argument of the kernel or function is.
#[derive(Clone, Copy)]
pub enum Formal {
    Kernarg {
        offset: u32,
        size: u32,
    },
    /// The variable holds the private address of the caller's argument.
    Reference(Var),
}

pub struct Body<'a, 'p> {
    pub lowering: &'a mut Lowering<'p>,
    pub module: &'p Module,
    pub module_index: usize,
    pub b: Builder<'a>,
    /// A 128-bit register has two variables.
    pub registers: FxHashMap<(Register, usize), Var>,
    /// These two are by offset in the code section.
    pub labels: FxHashMap<u32, Block>,
    pub formals: FxHashMap<u32, Formal>,
    /// The first free private address.
    pub stack: Var,
    pub policy: Policy,
    pub subnormals: Subnormals,
    /// The exceptions that the instruction in hand raises.
    pub raised: Vec<Value>,
}

pub fn lower(lowering: &mut Lowering, source: &Source) -> Result<(Function, Subnormals)> {
    let &Source { module: module_index, ref code, policy, ref kernargs, subnormals } = source;
    let module = &lowering.program.modules[module_index];
    let mut f = Function::default();
    let labels = module.entries(code.body.clone()).filter(|entry| entry.kind == kind::LABEL);
    let labels = labels.map(|label| (label.offset, f.add_block())).collect();
    let mut b = f.at(f.entry);
    let stack = b.f.vars.push(Type::I32);
    let free =
        if code.kind == kind::KERNEL { b.leaf(Leaf::StackStart, Type::I32) } else { b.f.add_param(b.block, Type::I32) };
    b.set(stack, free);
    let mut formals = FxHashMap::default();
    for (index, argument) in code.arguments.iter().enumerate() {
        let formal = match kernargs.get(index) {
            Some(&Argument { offset, size, .. }) => Formal::Kernarg { offset, size },
            None => {
                let address = b.f.add_param(b.block, Type::I32);
                let var = b.f.vars.push(Type::I32);
                b.set(var, address);
                Formal::Reference(var)
            }
        };
        formals.insert(argument.offset, formal);
    }

    let mut body = Body {
        lowering,
        module,
        module_index,
        b,
        registers: Default::default(),
        labels,
        formals,
        stack,
        policy,
        subnormals,
        raised: Default::default(),
    };
    body.lower(code)?;
    body.unset_registers();
    let subnormals = body.subnormals;
    Ok((f, subnormals))
}

impl Body<'_, '_> {
    fn lower(&mut self, code: &Executable) -> Result<()> {
        // A compiler's own lines say more than those of the HSAIL that it wrote.
        let mut named: Option<(u32, u32)> = None;
        for entry in self.module.entries(code.body.clone()) {
            match entry.kind {
                kind::LABEL => {
                    let block = self.labels[&entry.offset];
                    self.b.jump(block);
                    self.b.block = block;
                }
                kind::LOC => {
                    let file = self.lowering.unit.file(&self.module.string(entry.u32(4))?);
                    named = Some((named.filter(|_| file == 0).map_or(file, |(last, _)| last), entry.u32(8)));
                }
                _ if entry.is_instruction() => {
                    let assembled =
                        || self.module.lines.at(entry.offset).map(|(file, line)| (self.lowering.unit.file(file), line));
                    let (file, line) = named.or_else(assembled).unwrap_or_default();
                    self.b.location = Location { file, line, offset: entry.offset };
                    if self.lowering.options.debug == Debug::Full {
                        self.b.effect(Kind::Mark, &[]);
                    }
                    crate::limits::check_growth(self.b.f.insts.len())?;
                    let inst = self.module.instruction(entry)?;
                    self.instruction(&inst).map_err(|error| error.within(&self.describe(&inst)))?;
                    self.apply_policy();
                }
                // Decoding refuses a type that the profile lacks, even if nothing uses the variable.
                kind::VARIABLE if self.module.profile == Profile::Base => drop(self.module.variable(entry)?),
                _ if entry.is_executable() => return invalid("its body holds another kernel or function"),
                _ => {}
            }
        }
        Ok(())
    }

    fn describe(&self, inst: &Instruction) -> String {
        let name = if inst.ty.bits == 0 { inst.name.to_owned() } else { format!("{}_{}", inst.name, inst.ty) };
        format!("{name} at {}", self.lowering.unit.place(self.b.location))
    }

    /// Ends the current block. What follows is reached only through a label, unless `end` leads to the new block.
    pub fn end_block(&mut self, end: impl FnOnce(Block) -> End) {
        let next = self.b.f.add_block();
        self.b.end(end(next));
        self.b.block = next;
    }

    fn instruction(&mut self, inst: &Instruction) -> Result<()> {
        self.module.check_profile(inst)?;
        match inst.name {
            "ld" => self.load(inst),
            "st" => self.store(inst),
            "mov" => self.copy(inst),
            "nop" | "wavebarrier" => Ok(()),
            "shuffle" | "unpacklo" | "unpackhi" | "pack" | "unpack" => self.rearrange(inst),
            "bitalign" | "bytealign" => self.align(inst),
            "lerp" => self.lerp(inst),
            "packcvt" => self.pack_and_convert(inst),
            "unpackcvt" => self.unpack_and_convert(inst),
            "sad" | "sadhi" => self.sum_differences(inst),
            "activelanecount" | "activelanemask" => self.count_lanes(inst),
            "activelanepermute" => self.permute_lanes(inst),
            "cmov" if inst.ty.elements > 1 => self.choose_elements(inst),
            "cmov" => self.choose(inst),
            "combine" | "expand" => self.regroup(inst),
            "cmp" => self.compare(inst),
            "class" => self.classify(inst),
            "cvt" => self.convert(inst),
            "lda" => self.load_address(inst),
            "atomic" | "atomicnoret" => self.atomic(inst),
            "signal" | "signalnoret" => self.signal(inst),
            "clock" => self.clock(inst),
            name if name.contains("queue") => self.queue_index(inst),
            "rdimage" | "ldimage" | "stimage" => self.access_image(inst),
            "queryimage" => self.query_image(inst),
            "querysampler" => self.query_sampler(inst),
            "imagefence" => self.fence_images(),
            "memfence" => self.fence(inst),
            "segmentp" | "ftos" | "stof" => self.convert_address(inst),
            "br" | "cbr" | "sbr" | "ret" | "barrier" => self.control(inst),
            "call" | "scall" | "icall" => self.call(inst),
            "alloca" => self.allocate(inst),
            "ldf" => self.load_fbarrier(inst),
            name if name.ends_with("fbar") => self.fbarrier(inst),
            name if name.ends_with("detectexcept") => self.exception_flags(inst),
            "debugtrap" => self.trap(inst),
            "popcount" | "firstbit" | "lastbit" => self.count_bits(inst),
            "bitextract" | "bitinsert" | "bitmask" => self.bit_field(inst),
            _ if inst.ty.is_float() => self.float_arithmetic(inst),
            name => match super::integer::arity(name) {
                Some(arity) => self.integer_arithmetic(inst, arity),
                None => self.query(inst),
            },
        }
    }
}
