//! LLVM's own atomic instructions, which clang makes of its `__sync`, `__atomic` and `__c11` built-ins.

use super::Decoder;
use crate::Result;
use crate::error::unsupported;
use crate::front::builtins::atomics::float_update;
use crate::front::builtins::group;
use crate::front::common::{Parts, Scalar, one};
use crate::front::llvm::lexer::{Lexer, Modifiers, Token};
use crate::front::llvm::types::Type;
use crate::ir::{AtomicOp, Builder, Op, Semantics, Value};

pub fn semantics(words: &Modifiers) -> Semantics {
    let acquires = words.has_any(&["acquire", "acq_rel", "seq_cst"]);
    Semantics { acquires, releases: words.has_any(&["release", "acq_rel", "seq_cst"]), is_narrow: false }
}

pub fn scalar(ty: &Type) -> Result<Scalar> {
    match ty.row() {
        Some(row) if row.length == 1 => Ok(row.scalar),
        _ => unsupported("an atomic access to more than 8 bytes, or to a vector,"),
    }
}

/// The update as one of the IR's, if it has that.
fn direct(name: &str) -> Option<AtomicOp> {
    Some(match name {
        "xchg" => AtomicOp::Exchange,
        "add" => AtomicOp::Apply(Op::Add),
        "sub" => AtomicOp::Apply(Op::Sub),
        "and" => AtomicOp::Apply(Op::And),
        "or" => AtomicOp::Apply(Op::Or),
        "xor" => AtomicOp::Apply(Op::Xor),
        "umin" => AtomicOp::Apply(Op::UMin),
        "umax" => AtomicOp::Apply(Op::UMax),
        "min" => AtomicOp::Apply(Op::SMin),
        "max" => AtomicOp::Apply(Op::SMax),
        "uinc_wrap" => AtomicOp::WrapIncrement,
        "udec_wrap" => AtomicOp::WrapDecrement,
        _ => return None,
    })
}

/// The new value for any other update.
fn updated(b: &mut Builder, name: &str, scalar: Scalar, operands: [Value; 2]) -> Result<Value> {
    Ok(match (name, scalar) {
        ("nand", Scalar::Int(bits)) => {
            let both = b.op(Op::And, operands);
            let inverted = b.not(both);
            b.extend_low(inverted, bits, false)
        }
        _ => return unsupported(&format!("an atomic {name} on this type")),
    })
}

impl<'m> Decoder<'m, '_> {
    pub(super) fn read_modify_write(&mut self, flags: &Modifiers, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let pointer = self.operand(lexer)?;
        let operand = self.next_operand(lexer)?;
        let scalar = scalar(&operand.ty)?;
        let at = pointer.pointer(scalar.bytes() as u32)?;
        let semantics = semantics(&lexer.last_modifiers());
        let name = flags.last();
        if let (Scalar::Float(bits), Some(op)) = (scalar, name.strip_prefix('f').and_then(float_update)) {
            return self.body.update_float(at, bits, op, semantics, operand.parts[0]).map(one);
        }
        let update = |b: &mut Builder, old| updated(b, name, scalar, [old, operand.parts[0]]);
        match direct(name) {
            Some(op) => self.body.atomic(at, scalar, op, semantics, &operand.parts).map(one),
            None => self.body.update_atomically(at, scalar, semantics, update).map(one),
        }
    }

    pub(super) fn compare_exchange(&mut self, lexer: &mut Lexer<'m>) -> Result<Parts> {
        let pointer = self.operand(lexer)?;
        let expected = self.next_operand(lexer)?;
        let new = self.next_operand(lexer)?;
        scalar(&expected.ty)?;
        let scalar = scalar(&new.ty)?;
        let at = pointer.pointer(scalar.bytes() as u32)?;
        let semantics = semantics(&lexer.last_modifiers());
        Ok(self.body.compare_exchange(at, scalar, semantics, [expected.parts[0], new.parts[0]])?.into_iter().collect())
    }

    pub(super) fn fence(&mut self, words: &Modifiers) -> Result<()> {
        self.body.note_fence(semantics(words));
        let scope = words.argument("syncscope").map(|place| place.peek());
        if scope != Some(Token::Text("singlethread")) {
            group::fence(&mut self.body.b);
        }
        Ok(())
    }
}
