//! From LLVM IR to ours. This file says which decoder takes each opcode, and each family of instructions has a file.
//!
//! A decoder gets the lexer after the opcode and its flags, and reads the operands itself.

mod arithmetic;
mod atomics;
mod calls;
mod composite;
mod control;
mod convert;
mod debugger;
mod declarations;
mod initializer;
mod intrinsics;
mod memory;
mod mentions;
mod values;

use super::Module;
use super::lexer::{Lexer, Modifiers, Token};
use super::metadata::{self, Node};
use super::types::{Type, is_type};
use crate::Result;
use crate::error::unsupported;
use crate::front::common::{Body, Id, Parts};
use crate::ir::{Block, Value, Var};
use debugger::Debugger;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use values::Operand;

/// Decodes one function, or one initializer.
pub struct Decoder<'m, 'a> {
    module: &'m Module,
    body: Body<'a>,
    values: FxHashMap<&'m str, Parts>,
    labels: FxHashMap<&'m str, Block>,
    is_in_first_block: bool,
    /// The variables through which each `phi` gets its value.
    merges: FxHashMap<&'m str, Vec<Var>>,
    /// The types that are known to lie at an address.
    pointees: FxHashMap<Value, SmallVec<[Type; 1]>>,
    /// The array or structure of each size that the function has last used.
    latest_of_size: FxHashMap<u64, Type>,
    /// What each pointer was before a `bitcast` changed its address space.
    miscast: FxHashMap<Value, Operand>,
    /// The integers that were loaded from a variable that is a float.
    punned: FxHashSet<Value>,
    /// The products that may be fused with a sum.
    contractible: FxHashSet<Value>,
    /// How deep within a constant it is.
    depth: u32,
    /// The last location that an instruction had, and the unit's index for each file.
    location: Option<Node>,
    files: FxHashMap<Node, u32>,
    /// The addresses at which the source has declared a variable.
    declared: FxHashSet<Value>,
    /// In a debug build of a function that has variables.
    debugger: Option<Debugger<'m>>,
}

/// One instruction, read as far as its operands.
struct Instruction<'m> {
    /// In the module's text.
    offset: usize,
    location: Option<Node>,
    /// Empty if it has no result.
    name: &'m str,
    opcode: &'m str,
    /// At its flags.
    rest: Lexer<'m>,
}

impl<'m> Instruction<'m> {
    fn read(text: &'m str, offset: usize) -> Result<Instruction<'m>> {
        if let Some(declaration) = declarations::read(text, offset) {
            return Ok(declaration);
        }
        let mut rest = Lexer::new(text);
        let mut name = "";
        if let Token::Local(result) = rest.peek() {
            name = result;
            rest.advance();
            rest.expect_mark('=')?;
        }
        let mut opcode = rest.word()?;
        if matches!(opcode, "tail" | "musttail" | "notail") {
            opcode = rest.word()?;
        }
        Ok(Instruction { offset, location: metadata::location_of(text), name, opcode, rest })
    }
}

impl<'m, 'a> Decoder<'m, 'a> {
    pub fn new(module: &'m Module, body: Body<'a>) -> Decoder<'m, 'a> {
        Decoder {
            module,
            body,
            values: FxHashMap::default(),
            labels: FxHashMap::default(),
            is_in_first_block: true,
            merges: FxHashMap::default(),
            pointees: FxHashMap::default(),
            latest_of_size: FxHashMap::default(),
            miscast: FxHashMap::default(),
            punned: FxHashSet::default(),
            contractible: FxHashSet::default(),
            depth: 0,
            location: None,
            files: FxHashMap::default(),
            declared: FxHashSet::default(),
            debugger: None,
        }
    }

    pub fn function(&mut self, id: Id) -> Result<()> {
        let header = self.module.header(id)?;
        self.body.start_instruction(self.module.symbol(id).line.start)?;
        self.move_to(header.attached("dbg"));
        self.take_arguments(&header)?;
        self.blocks(id, &header)
    }

    /// An instruction with no line keeps that of the one before.
    fn move_to(&mut self, location: Option<Node>) {
        if std::mem::replace(&mut self.location, location) == location {
            return;
        }
        if let Some((line, file)) = location.and_then(|node| self.module.line(node)) {
            let index = self.file(file);
            self.body.set_line(index, line);
        }
    }

    /// The unit's index for a file.
    fn file(&mut self, file: Node) -> u32 {
        if let Some(&index) = self.files.get(&file) {
            return index;
        }
        let index = self.body.file(&self.module.file_name(file));
        // Two modules may give different texts one name, as all sources without a file have.
        if self.body.options().check
            && self.body.is_only_module()
            && let Some(text) = self.module.embedded_text(file)
        {
            self.body.carry_source(index, || text.into());
        }
        self.files.insert(file, index);
        index
    }

    /// Any instruction inside a block, or its last.
    fn lower(&mut self, inst: &Instruction<'m>) -> Result<()> {
        self.body.start_instruction(inst.offset)?;
        self.enter_scope(inst.location);
        self.move_to(inst.location);
        let lowered = self.statement(inst).and_then(|()| self.show_changes(inst));
        lowered.map_err(|error| self.body.blame(error, inst.opcode))
    }

    fn statement(&mut self, inst: &Instruction<'m>) -> Result<()> {
        let lexer = &mut inst.rest.clone();
        let flags = lexer.modifiers(is_type);
        let parts = match inst.opcode {
            declarations::OPCODE => {
                self.declare(inst);
                return Ok(());
            }
            "br" => return self.branch(lexer),
            "switch" => return self.switch(lexer),
            "ret" => return self.give_result(lexer),
            "unreachable" => return self.body.give_result(&[]),
            "store" => return self.store(&flags, lexer),
            "fence" => return self.fence(&flags),
            "phi" => self.merged(inst.name),
            "alloca" => self.alloca(lexer)?,
            "load" => self.load(&flags, lexer)?,
            "atomicrmw" => self.read_modify_write(&flags, lexer)?,
            "cmpxchg" => self.compare_exchange(lexer)?,
            "call" => self.call(lexer)?,
            opcode => self.compute(opcode, &flags, lexer)?,
        };
        self.values.insert(inst.name, parts);
        Ok(())
    }

    /// The instructions that can also be constant expressions.
    fn compute(&mut self, opcode: &str, flags: &Modifiers, lexer: &mut Lexer<'m>) -> Result<Parts> {
        match opcode {
            "getelementptr" => self.element_pointer(lexer),
            "icmp" => self.compare_integers(flags.last(), lexer),
            "fcmp" => self.compare_floats(flags.last(), lexer),
            "fneg" => self.negate_float(lexer),
            // No value of ours is poison.
            "freeze" => self.operand(lexer).map(|operand| operand.parts),
            "select" => self.select(lexer),
            "extractelement" => self.extract_element(lexer),
            "insertelement" => self.insert_element(lexer),
            "shufflevector" => self.shuffle(lexer),
            "extractvalue" => self.extract_member(lexer),
            "insertvalue" => self.insert_member(lexer),
            "bitcast" | "addrspacecast" | "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi"
            | "uitofp" | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" => self.cast(opcode, lexer),
            _ if let Some(op) = arithmetic::integer_operation(opcode) => self.integer_arithmetic(op, lexer),
            "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => self.float_arithmetic(opcode, flags, lexer),
            _ => unsupported("this instruction"),
        }
    }
}
