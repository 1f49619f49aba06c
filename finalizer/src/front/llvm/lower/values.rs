//! Operands and constants, with their types checked.

use super::Decoder;
use crate::Result;
use crate::error::{invalid, one_line};
use crate::front::common::{Id, Integer, Parts, Pointer, Scalar, from_stored, null, one, to_stored};
use crate::front::llvm::lexer::{Lexer, Token, unescape};
use crate::front::llvm::literals;
use crate::front::llvm::module::{SymbolKind, VariableDefinition};
use crate::front::llvm::types::{Element, Type, is_type};
use crate::ir::{self, Builder, Segment, Value};

/// How deep constants may be made of others.
const MAX_DEPTH: u32 = 256;

/// The constants that are all zeros. An undefined narrow integer has to be extended with zeros, so those are too.
pub const ZEROS: [&str; 5] = ["zeroinitializer", "null", "undef", "poison", "false"];

/// The other words that can start a constant, apart from numbers.
#[rustfmt::skip]
const CONSTANT_WORDS: &[&str] = &[
    "true", "c", "splat", "getelementptr", "bitcast", "addrspacecast", "ptrtoint", "ptrtoaddr", "inttoptr", "trunc",
    "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "icmp", "fcmp", "select", "add", "sub",
    "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor", "fneg", "fadd", "fsub", "fmul",
    "fdiv", "frem", "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue",
];

/// Whether a word starts a value, and is not one of the attributes before it.
pub fn is_value(word: &str) -> bool {
    literals::is_number(word) || ZEROS.contains(&word) || CONSTANT_WORDS.contains(&word)
}

/// Its parts are as many, and of such types, as its own type says.
#[derive(Clone)]
pub struct Operand {
    pub ty: Type,
    pub parts: Parts,
}

impl Operand {
    /// Of a scalar or a vector.
    pub fn element(&self) -> Result<Element> {
        self.ty.elements().map(|(element, _)| element)
    }

    /// The parts of each element.
    pub fn elements(&self) -> Result<std::slice::Chunks<'_, Value>> {
        Ok(self.parts.chunks(self.element()?.parts()))
    }

    /// Each element as an integer. A pointer is its address in its segment.
    pub fn integers(&self, b: &mut Builder) -> Result<Vec<Integer>> {
        let element = self.element()?;
        self.elements()?.map(|limbs| to_integer(b, element, limbs)).collect()
    }

    pub fn integer(&self, b: &mut Builder) -> Result<Integer> {
        match self.ty {
            Type::Single(element) => to_integer(b, element, &self.parts),
            Type::Void | Type::Vector(..) | Type::Aggregate(_) => invalid("an operand is no integer"),
        }
    }

    /// An integer in the width of `ty`.
    pub fn index(&self, b: &mut Builder, ty: ir::Type, signed: bool) -> Result<Value> {
        Ok(self.integer(b)?.to_value(b, ty, signed))
    }
}

fn to_integer(b: &mut Builder, element: Element, limbs: &[Value]) -> Result<Integer> {
    match element {
        Element::BOOL => Ok(Integer::new(1, to_stored(b, limbs[0], Scalar::Bool))),
        Element::Int(bits) => Ok(Integer { bits, limbs: limbs.into() }),
        Element::Pointer(_) => Ok(Integer::new(element.scalar().ty().bits(), limbs[0])),
        Element::Float(_) => invalid("an operand is no integer"),
    }
}

/// The parts of an integer, which for `i1` is a condition.
pub fn integer_parts(b: &mut Builder, integer: Integer) -> Parts {
    if integer.bits == 1 { one(from_stored(b, integer.limbs[0], Scalar::Bool)) } else { integer.limbs }
}

/// Takes the bracket that opens an aggregate or a vector, and gives those that will close it.
pub fn open_list(lexer: &mut Lexer, ty: &Type) -> Result<&'static str> {
    let start = *lexer;
    Ok(match lexer.advance() {
        Token::Mark('[') => "]",
        Token::Mark('{') => "}",
        Token::Mark('<') if matches!(ty, Type::Aggregate(_)) && lexer.take_mark('{') => "}>",
        Token::Mark('<') => ">",
        _ => return start.refuse("a value"),
    })
}

/// Whether such a list has a further item. If not, this takes its closing brackets.
pub fn list_goes_on(lexer: &mut Lexer, closing: &str) -> Result<bool> {
    let mut brackets = closing.chars();
    if lexer.has_item(brackets.next().unwrap_or_default())? {
        return Ok(true);
    }
    brackets.try_for_each(|bracket| lexer.expect_mark(bracket)).map(|()| false)
}

impl<'m> Decoder<'m, '_> {
    /// A type and a value.
    pub(super) fn operand(&mut self, lexer: &mut Lexer<'m>) -> Result<Operand> {
        let ty = self.module.read_type(lexer)?;
        self.value(lexer, ty)
    }

    /// The same after a comma.
    pub(super) fn next_operand(&mut self, lexer: &mut Lexer<'m>) -> Result<Operand> {
        lexer.expect_mark(',')?;
        self.operand(lexer)
    }

    /// Two operands of one type, which only a constant expression repeats.
    pub(super) fn operand_pair(&mut self, lexer: &mut Lexer<'m>) -> Result<[Operand; 2]> {
        let first = self.operand(lexer)?;
        lexer.expect_mark(',')?;
        if self.depth > 0 {
            self.module.read_type(lexer)?;
        }
        let second = self.value(lexer, first.ty.clone())?;
        Ok([first, second])
    }

    pub(super) fn value(&mut self, lexer: &mut Lexer<'m>, ty: Type) -> Result<Operand> {
        let parts = match lexer.peek() {
            Token::Local(name) => {
                lexer.advance();
                let known = self.values.get(name).cloned();
                known.map_or_else(|| invalid(format!("%{} is not defined", one_line(name))), Ok)?
            }
            _ if self.depth == MAX_DEPTH => {
                return invalid(format!("its constants are nested past the limit of {MAX_DEPTH}"));
            }
            _ => {
                self.depth += 1;
                let constant = self.constant(lexer, &ty)?;
                self.depth -= 1;
                constant
            }
        };
        if !ty.cells()?.iter().map(|(_, scalar)| scalar.ty()).eq(parts.iter().map(|&part| self.body.b.ty(part))) {
            return invalid("an operand does not fit its type");
        }
        Ok(Operand { ty, parts })
    }

    pub(super) fn zeros(&mut self, ty: &Type) -> Result<Parts> {
        Ok(ty.cells()?.into_iter().map(|(_, scalar)| null(&mut self.body.b, scalar)).collect())
    }

    fn constant(&mut self, lexer: &mut Lexer<'m>, ty: &Type) -> Result<Parts> {
        match lexer.peek() {
            Token::Word(word) if literals::is_number(word) => self.number(lexer, ty),
            Token::Word(word) if is_value(word) => {
                lexer.advance();
                self.keyword_constant(word, lexer, ty)
            }
            Token::Global(name) => {
                lexer.advance();
                self.address(name, ty).map(one)
            }
            _ => {
                let closing = open_list(lexer, ty)?;
                let mut parts = Parts::new();
                while parts.len() as u64 <= ty.parts() && list_goes_on(lexer, closing)? {
                    parts.extend(self.operand(lexer)?.parts);
                }
                Ok(parts)
            }
        }
    }

    fn number(&mut self, lexer: &mut Lexer, ty: &Type) -> Result<Parts> {
        let b = &mut self.body.b;
        match *ty {
            Type::Single(element @ Element::Int(bits)) => {
                let limbs = literals::integer(lexer, element.parts())?;
                let limbs: Parts = limbs.into_iter().map(|limb| b.constant(ir::Type::I64, limb)).collect();
                let integer = Integer::from_limbs(b, bits, &limbs);
                Ok(integer_parts(b, integer))
            }
            Type::Single(element @ Element::Float(bits)) => {
                Ok(one(b.constant(element.scalar().ty(), literals::float(lexer, bits)?)))
            }
            Type::Single(Element::Pointer(_)) | Type::Void | Type::Vector(..) | Type::Aggregate(_) => {
                lexer.refuse("a value that is no number")
            }
        }
    }

    fn keyword_constant(&mut self, word: &str, lexer: &mut Lexer<'m>, ty: &Type) -> Result<Parts> {
        let b = &mut self.body.b;
        match word {
            _ if ZEROS.contains(&word) => self.zeros(ty),
            "true" => Ok(one(b.constant(ir::Type::Bool, 1))),
            "c" => Ok(unescape(lexer.text()?).into_iter().map(|byte| b.constant(ir::Type::I32, byte.into())).collect()),
            _ => {
                let flags = lexer.modifiers(is_type);
                lexer.expect_mark('(')?;
                let parts = match word {
                    "splat" => self.operand(lexer)?.parts.repeat(ty.elements()?.1 as usize).into(),
                    opcode => self.compute(opcode, &flags, lexer)?,
                };
                lexer.expect_mark(')').map(|()| parts)
            }
        }
    }

    fn address(&mut self, name: &str, ty: &Type) -> Result<Value> {
        let id = self.module.find(name)?;
        match self.module.symbol(id).kind {
            _ if self.module.may_be_absent(id) && self.body.find_definition(id).is_err() => {
                Ok(null(&mut self.body.b, ty.elements()?.0.scalar()))
            }
            // Nothing calls through it, but a block's literal holds it. So it only has to differ from others.
            SymbolKind::Function(_) => Ok(self.body.b.constant(ty.elements()?.0.scalar().ty(), u64::from(id) + 1)),
            SymbolKind::Variable | SymbolKind::Alias => self.variable_address(id, ty),
        }
    }

    /// A constant whose address has to be a private one is copied there, for each use.
    fn variable_address(&mut self, id: Id, ty: &Type) -> Result<Value> {
        let address = self.body.variable_address(id)?;
        if !matches!(ty, Type::Single(Element::Pointer(Segment::Private))) {
            return Ok(address);
        }
        let VariableDefinition { data, ty, .. } = self.module.variable_definition(id)?;
        let copy = self.body.allocate(data.size, data.alignment)?;
        let original = Pointer { segment: data.segment, address, alignment: data.alignment };
        self.body.copy(copy, original, &ty.extent(data.size))?;
        Ok(copy.address)
    }
}
