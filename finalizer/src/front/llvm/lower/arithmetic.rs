//! The operations and comparisons that work element by element.

use super::Decoder;
use super::convert::convert;
use super::values::{Operand, integer_parts};
use crate::Result;
use crate::error::invalid;
use crate::front::common::{Comparison, FloatComparison, IntegerOp, Parts, compare_floats, convert_float};
use crate::front::llvm::lexer::{Lexer, Modifiers};
use crate::front::llvm::types::{self, Element};
use crate::ir::{Builder, Math, Op, Type, Value};

pub fn integer_operation(opcode: &str) -> Option<IntegerOp> {
    Some(match opcode {
        "add" => IntegerOp::Add,
        "sub" => IntegerOp::Sub,
        "mul" => IntegerOp::Mul,
        "udiv" => IntegerOp::UDiv,
        "sdiv" => IntegerOp::SDiv,
        "urem" => IntegerOp::URem,
        "srem" => IntegerOp::SRem,
        "and" => IntegerOp::And,
        "or" => IntegerOp::Or,
        "xor" => IntegerOp::Xor,
        "shl" => IntegerOp::Shl,
        "lshr" => IntegerOp::UShr,
        "ashr" => IntegerOp::SShr,
        _ => return None,
    })
}

/// The operation that does the same to conditions, if there is one.
fn logical(op: IntegerOp) -> Option<Op> {
    let pairs = [(IntegerOp::And, Op::And), (IntegerOp::Or, Op::Or), (IntegerOp::Xor, Op::Xor)];
    pairs.into_iter().find(|&(own, _)| own == op).map(|(_, logical)| logical)
}

/// The elements of a float or a vector of them. A half is computed with as a `float`.
pub fn floats(b: &mut Builder, operand: &Operand) -> Result<Parts> {
    let Element::Float(bits) = operand.element()? else { return invalid("an operand is no float") };
    Ok(operand.parts.iter().map(|&part| convert_float(b, part, bits.max(32), None)).collect())
}

/// The other way. Results that are no floats stay as they are.
pub fn rounded(b: &mut Builder, results: Parts, element: Element) -> Parts {
    let round = |result| if b.ty(result).is_float() { convert_float(b, result, element.bits(), None) } else { result };
    results.into_iter().map(round).collect()
}

/// Pointers as 64-bit integers.
fn address_bits(b: &mut Builder, pointers: &Operand) -> Result<Operand> {
    let parts = convert(b, pointers, Element::Int(64), false)?;
    Ok(Operand { ty: types::Type::Vector(Element::Int(64), parts.len() as u64), parts })
}

impl<'m> Decoder<'m, '_> {
    pub(super) fn integer_arithmetic(&mut self, op: IntegerOp, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let [xs, ys] = self.operand_pair(lexer)?;
        let b = &mut self.body.b;
        if let (Element::BOOL, Some(op)) = (xs.element()?, logical(op)) {
            return Ok(xs.parts.into_iter().zip(ys.parts).map(|(x, y)| b.op(op, [x, y])).collect());
        }
        let mut parts = Parts::new();
        for (x, y) in xs.integers(b)?.into_iter().zip(ys.integers(b)?) {
            let result = x.apply(b, op, &y);
            parts.extend(integer_parts(b, result));
        }
        Ok(parts)
    }

    pub(super) fn compare_integers(&mut self, predicate: &str, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let comparison = match predicate {
            "eq" => Comparison::Equal,
            "ne" => Comparison::NotEqual,
            "ult" | "slt" => Comparison::Less,
            "ule" | "sle" => Comparison::LessOrEqual,
            "ugt" | "sgt" => Comparison::Greater,
            "uge" | "sge" => Comparison::GreaterOrEqual,
            _ => return invalid("it has an unknown predicate"),
        };
        let [mut xs, mut ys] = self.operand_pair(lexer)?;
        let b = &mut self.body.b;
        // An offset wraps around before its segment's first variable, and a pointer as an integer does not.
        if let (Element::Pointer(_), false) = (xs.element()?, matches!(predicate, "eq" | "ne")) {
            xs = address_bits(b, &xs)?;
            ys = address_bits(b, &ys)?;
        }
        let pairs = xs.integers(b)?.into_iter().zip(ys.integers(b)?);
        Ok(pairs.map(|(x, y)| x.compare(b, comparison, predicate.starts_with('s'), &y)).collect())
    }

    pub(super) fn compare_floats(&mut self, predicate: &str, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let [xs, ys] = self.operand_pair(lexer)?;
        let b = &mut self.body.b;
        // Each predicate that holds for NaN is the opposite of the one beside it.
        let comparison = match predicate {
            "oeq" | "une" => FloatComparison::Equal,
            "one" | "ueq" => FloatComparison::LessOrGreater,
            "olt" | "uge" => FloatComparison::Less,
            "ole" | "ugt" => FloatComparison::LessOrEqual,
            "ogt" | "ule" => FloatComparison::Greater,
            "oge" | "ult" => FloatComparison::GreaterOrEqual,
            "ord" | "uno" => FloatComparison::Ordered,
            "true" | "false" => {
                return Ok(Parts::from_elem(b.constant(Type::Bool, (predicate == "true").into()), xs.parts.len()));
            }
            _ => return invalid("it has an unknown predicate"),
        };
        let pairs = floats(b, &xs)?.into_iter().zip(floats(b, &ys)?);
        Ok(pairs.map(|(x, y)| compare_floats(b, comparison, predicate.starts_with('u'), [x, y])).collect())
    }

    pub(super) fn negate_float(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let xs = self.operand(lexer)?;
        let b = &mut self.body.b;
        let results = floats(b, &xs)?.into_iter().map(|x| b.op(Op::FNeg, [x])).collect();
        Ok(rounded(b, results, xs.element()?))
    }

    pub(super) fn float_arithmetic(&mut self, opcode: &str, flags: &Modifiers, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let [xs, ys] = self.operand_pair(lexer)?;
        let may_contract = flags.has_any(&["contract", "fast"]);
        let pairs = floats(&mut self.body.b, &xs)?.into_iter().zip(floats(&mut self.body.b, &ys)?);
        let results = pairs.map(|(x, y)| self.float_operation(opcode, [x, y], may_contract)).collect();
        Ok(rounded(&mut self.body.b, results, xs.element()?))
    }

    fn float_operation(&mut self, opcode: &str, operands: [Value; 2], may_contract: bool) -> Value {
        let b = &mut self.body.b;
        match opcode {
            "fmul" => {
                let product = b.op(Op::FMul, operands);
                self.contractible.extend(may_contract.then_some(product));
                product
            }
            "fdiv" => b.op(Op::FDiv, operands),
            "frem" => b.math(Math::Fmod, &operands),
            _ => {
                let subtracts = opcode == "fsub";
                let fused = may_contract.then(|| self.fuse(operands, subtracts)).flatten();
                fused.unwrap_or_else(|| self.body.b.op(if subtracts { Op::FSub } else { Op::FAdd }, operands))
            }
        }
    }

    /// A sum or a difference as one operation with a product, if either term is one that allows it.
    fn fuse(&mut self, terms: [Value; 2], subtracts: bool) -> Option<Value> {
        let side = terms.iter().position(|term| self.contractible.contains(term))?;
        let b = &mut self.body.b;
        let (Op::FMul, &[x, y]) = b.f.as_op(terms[side])? else { return None };
        let addend = terms[1 - side];
        let operands = match (subtracts, side) {
            (false, _) => [x, y, addend],
            (true, 0) => [x, y, b.op(Op::FNeg, [addend])],
            (true, _) => [b.op(Op::FNeg, [x]), y, addend],
        };
        Some(self.body.multiply_add(operands))
    }
}
